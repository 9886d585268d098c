//! Gives each initial test a template: the one that the knowledge keeps, or else the model's, or else the engine's.

use std::collections::HashMap;

use itertools::Itertools;
use proviso_author::Initial;
use proviso_domain::{Author, ExamResult, Knowledge, Review, Skipped, TemplateId, digest};
use proviso_generalize::{Explored, Instance, Lab, Origin, propose_points};
use proviso_languages::LanguageError;
use proviso_plans::expectation::Expectation;
use proviso_plans::template::{self, Template};
use proviso_review::refresh;

use super::Growth;
use super::scenarios::{Grown, label};
use crate::Aides;

const MAX_REPAIRS: usize = 2;
/// Of one of the engine's points, besides those that a scenario uses. It finds the rest again when it is run.
const MAX_STORED_SETTINGS: usize = 6;

pub fn initial<'o>(origin: &Origin<'o>) -> Initial<'o> {
    Initial {
        index: origin.index,
        function: origin.function,
        name: origin.test().name.clone(),
        source: origin.test().source.clone(),
        surroundings: origin.source.surroundings(),
        plain: origin.plain_template(),
        definitions: Vec::new(),
    }
}

/// Those whose initial test runs as it was read, with their named instances tried.
pub fn write<'o>(
    origins: &[&'o Origin<'o>],
    aides: &Aides,
    knowledge: &Knowledge,
    growth: &mut Growth<'o>,
    lab: &mut Lab<'_>,
) -> Result<(Vec<Explored<'o>>, HashMap<TemplateId, ExamResult>), LanguageError> {
    let (mut all, mut fresh, mut exams) = (Vec::new(), Vec::new(), HashMap::new());
    for origin in origins {
        let stored = knowledge.template(&origin.id());
        let kept =
            stored.filter(|it| it.review.is_curated() || it.review.is_kept() && it.source == origin.test().source);
        let decided = growth.earlier_of(origin).filter(|(it, _)| it.oracle.is_some() || it.review.is_curated());
        let pinned = decided.map(|(_, it)| it.settings.clone()).collect();
        all.push(match kept.and_then(|it| Some((it.text.parse().ok()?, it.review.author))) {
            Some((template, author)) => Explored::new(origin, template, author, pinned),
            // People's choices name the stored points, so a template that has any keeps these.
            None if let Some(template) = stored.filter(|_| !pinned.is_empty()).and_then(|it| it.text.parse().ok()) => {
                Explored::new(origin, template, Author::Engine, pinned)
            }
            None => {
                fresh.push(all.len());
                Explored::new(origin, propose_points(origin), Author::Engine, pinned)
            }
        });
    }
    lab.try_named(&mut all.iter_mut().collect_vec())?;
    fresh.retain(|at| all[*at].initial().is_some());

    if let Some(author) = aides.author.as_ref().filter(|_| !fresh.is_empty()) {
        let origins = fresh.iter().map(|at| all[*at].origin).collect_vec();
        let mut initials = origins.iter().map(|it| initial(it)).collect_vec();
        let written = author.write_templates(&mut initials, &lab.set_exams(&origins)?, &knowledge.variation_rules);
        let mut changed = Vec::new();
        for (at, (exam, template)) in fresh.iter().zip(written) {
            exams.extend(exam.map(|exam| (all[*at].origin.id(), exam)));
            changed.extend(template.map(|template| (*at, template)));
        }
        for repairs in 0..=MAX_REPAIRS {
            let places = changed.iter().map(|(at, _)| *at).collect_vec();
            changed
                .into_iter()
                .for_each(|(at, template)| (all[at].template, all[at].author) = (template, Author::Model));
            lab.try_named(
                &mut all.iter_mut().enumerate().filter(|(at, _)| places.contains(at)).map(|(_, it)| it).collect_vec(),
            )?;
            let is_broken = |at: &usize| places.contains(at) && !all[*at].problems.is_empty() && repairs < MAX_REPAIRS;
            let broken = fresh.iter().zip(&mut initials).filter(|(at, _)| is_broken(at));
            let (places, asked): (Vec<_>, _) =
                broken.map(|(at, it)| (*at, (it, &all[*at].template, &all[*at].problems[..]))).unzip();
            let mended = places.into_iter().zip(author.mend_templates(asked, &knowledge.variation_rules));
            changed = mended.filter_map(|(at, template)| Some((at, template?))).collect();
        }
    }
    for explored in &all {
        let reason = match (explored.initial(), explored.problems.join("; ")) {
            (None, problems) => format!("it does not run as Proviso read it: {problems}"),
            (_, problems) if explored.author == Author::Person && !problems.is_empty() => {
                format!("some of its instances do not run: {problems}")
            }
            _ => continue,
        };
        growth.skipped.push(Skipped { test: explored.origin.name(), reason });
    }
    all.retain(|it| it.initial().is_some());
    Ok((all, exams))
}

/// Puts the template into the knowledge. The engine's keeps only the points that were seen to matter.
pub fn store<'o>(
    explored: &Explored<'o>,
    kept: Vec<(Instance, Expectation, String)>,
    knowledge: &mut Knowledge,
) -> Vec<Grown<'o>> {
    let (origin, mut template) = (explored.origin, explored.template.clone());
    let is_curated = knowledge.template(&origin.id()).is_some_and(|it| it.review.is_curated());
    let mut settings = kept.iter().map(|(it, ..)| it.settings.clone()).collect_vec();
    if explored.author == Author::Engine && !is_curated && explored.pinned.is_empty() {
        template.instances =
            settings.drain(..).map(|settings| template::Instance { settings, ..Default::default() }).collect();
        trim(&mut template, explored);
        settings = template.instances.iter().map(|it| it.settings.clone()).collect();
        let names = settings.iter().map(|it| label(&template, it)).collect_vec();
        template.instances.iter_mut().zip(names).for_each(|(instance, name)| instance.name = name);
    }

    let (source, basis) = (origin.test().source.clone(), digest([&origin.test().source]));
    let stored = knowledge.templates.iter().position(|it| it.id == origin.id());
    let review = Review { author: explored.author, basis: basis.clone(), ..Review::default() };
    let (text, function) = (template.to_string().trim_end().into(), origin.function.id.clone());
    let new = proviso_domain::Template { id: origin.id(), test: origin.name(), source, function, text, review };
    match stored.map(|at| &mut knowledge.templates[at]) {
        Some(own) if is_curated => {
            refresh(&mut own.review, basis, "Its test has changed.");
            own.source = new.source;
        }
        Some(own) => *own = new,
        None => knowledge.templates.push(new),
    }
    let grown = kept.into_iter().zip(settings);
    grown
        .map(|((instance, primary, adds), settings)| {
            Grown::new(explored, &template, Instance { settings, ..instance }, primary, adds)
        })
        .collect()
}

fn trim(template: &mut Template, explored: &Explored<'_>) {
    let telling = explored.telling_points();
    for point in &mut template.points {
        let ran = |setting: &String| explored.instances.iter().any(|it| it.settings.get(&point.name) == Some(setting));
        let is_used =
            |setting: &String| template.instances.iter().any(|it| it.settings.get(&point.name) == Some(setting));
        let room = if telling.contains(point.name.as_str()) { MAX_STORED_SETTINGS } else { 0 };
        let (used, others): (Vec<_>, Vec<_>) = point.settings.iter().filter(|it| ran(it)).cloned().partition(is_used);
        point.settings = used.into_iter().chain(others.into_iter().take(room)).collect();
    }
    template.drop_idle_points();
}
