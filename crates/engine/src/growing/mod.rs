//! Grows the repository's own tests within a run. A run that is not asked to only tests the scenarios that earlier ones
//! grew.

mod linking;
mod scenarios;
mod templates;
mod tuning;

use std::collections::HashSet;

use itertools::Itertools;
use proviso_domain::{
    Author, Code, GeneralizeOptions, Knowledge, Monitor, Scenario, Skipped, Stage, TemplateResult, counted,
};
use proviso_generalize::{Explored, Instance, Lab, Origin, origins};
use proviso_languages::{Bench, LanguageError};
use proviso_plans::expectation::Expectation;
pub use tuning::tune;

use self::scenarios::Grown;
use crate::check::stage;
use crate::{Aides, EngineError};

/// For each focal function, unless the run says otherwise. Each costs a build.
const MUTANTS: usize = 24;

/// The existing tests that a run has to do with.
#[derive(Default)]
pub struct Sources<'c> {
    all: Vec<Origin<'c>>,
    /// The places of those to grow, and of those whose scenarios are only tested.
    chosen: Vec<usize>,
    resting: Vec<usize>,
    skipped: Vec<Skipped>,
    mutants: usize,
}

#[derive(Default)]
pub struct Growth<'o> {
    grown: Vec<Grown<'o>>,
    /// The grown scenarios that the knowledge had.
    earlier: Vec<Scenario>,
    results: Vec<TemplateResult>,
    skipped: Vec<Skipped>,
}

impl<'c> Sources<'c> {
    pub fn read(
        code: &'c Code,
        knowledge: &Knowledge,
        options: Option<&GeneralizeOptions>,
    ) -> Result<Self, EngineError> {
        if options.is_none() && knowledge.templates.is_empty() {
            return Ok(Self::default());
        }
        let (all, skipped): (Vec<_>, Vec<_>) = code.parts.iter().filter(|it| !it.is_unbuilt).map(origins).unzip();
        let (all, mut skipped) = (all.into_iter().flatten().collect_vec(), skipped.concat());
        let names = all.iter().map(Origin::name).chain(skipped.iter().map(|it| it.test.clone())).collect_vec();
        let mut asked = options.iter().flat_map(|it| &it.tests);
        if let Some(wanted) = asked.find(|wanted| !names.iter().any(|test| Origin::is_called(test, wanted))) {
            let examples = names.iter().take(3).map(|it| format!("“{}”", it.name)).join(", ");
            let advice = if names.is_empty() { "no test at all".into() } else { format!("tests such as {examples}") };
            return Err(EngineError::Invalid(format!("there is no test “{wanted}”; the repository has {advice}")));
        }
        let is_wanted = |test| {
            options.is_some_and(|it| it.tests.is_empty() || it.tests.iter().any(|name| Origin::is_called(&test, name)))
        };
        skipped.retain(|it| is_wanted(it.test.clone()));
        let stored = |at: &usize| knowledge.template(&all[*at].id());
        let live = (0..all.len()).filter(|at| stored(at).is_none_or(|it| !it.review.is_rejected()));
        let (chosen, others): (Vec<_>, Vec<_>) = live.partition(|at| is_wanted(all[*at].name()));
        let resting = others.into_iter().filter(|at| stored(at).is_some()).collect();
        Ok(Self { all, chosen, resting, skipped, mutants: options.and_then(|it| it.mutants).unwrap_or(MUTANTS) })
    }

    /// Writes the templates into the knowledge, and takes the grown scenarios out of it until `Growth::finish`.
    pub fn grow(
        &'c self,
        aides: &Aides,
        knowledge: &mut Knowledge,
        bench: &mut dyn Bench,
        monitor: &Monitor,
    ) -> Result<Growth<'c>, LanguageError> {
        let earlier = knowledge.scenarios.extract_if(.., |it| it.growth.is_some()).collect_vec();
        let mut growth = Growth { earlier, skipped: self.skipped.clone(), ..Growth::default() };
        let present: HashSet<_> = self.all.iter().map(Origin::id).collect();
        knowledge.templates.retain(|it| present.contains(&it.id) || it.review.is_curated());
        for gone in knowledge.templates.iter_mut().filter(|it| !present.contains(&it.id) && !it.review.is_rejected()) {
            gone.review.stale = Some("Its test has gone, or has another name.".into());
        }
        let lab = &mut Lab::new(bench, monitor);
        growth.retest(self.resting.iter().map(|at| &self.all[*at]), knowledge, lab)?;
        if self.chosen.is_empty() {
            return Ok(growth);
        }

        let (existing, mut explored, exams) = stage(monitor, Stage::Examine, || {
            let (chosen, existing) = self.vetted(lab, &mut growth.skipped)?;
            let (explored, exams) = templates::write(&chosen, aides, knowledge, &mut growth, lab)?;
            let summary = format!("{}, {} skipped", counted(explored.len(), "template"), growth.skipped.len());
            Ok((summary, (existing, explored, exams)))
        })?;
        stage(monitor, Stage::Grow, || {
            lab.explore(&mut explored.iter_mut().collect_vec())?;
            Ok((format!("{} ran", counted(explored.iter().map(|it| it.instances.len() - 1).sum(), "instance")), ()))
        })?;
        stage(monitor, Stage::Select, || {
            let selected = lab.select(&explored.iter().collect_vec(), &existing, self.mutants)?;
            for (explored, selected) in explored.iter().zip(selected) {
                let exam = exams.get(&explored.origin.id()).cloned();
                growth.results.push(TemplateResult { exam, ..selected.result });
                growth.grown.extend(templates::store(explored, selected.kept, knowledge));
            }
            Ok((format!("{} kept", counted(growth.results.iter().map(|it| it.kept).sum(), "scenario")), ()))
        })?;
        Ok(growth)
    }

    /// The chosen tests that pass every time, and all such tests of their functions.
    fn vetted(
        &'c self,
        lab: &mut Lab<'_>,
        skipped: &mut Vec<Skipped>,
    ) -> Result<(Vec<&'c Origin<'c>>, Vec<&'c Origin<'c>>), LanguageError> {
        let functions: HashSet<_> = self.chosen.iter().map(|at| &self.all[*at].function.id).collect();
        let places = self.all.iter().positions(|it| functions.contains(&it.function.id)).collect_vec();
        let verdicts = lab.vet(&places.iter().map(|at| &self.all[*at]).collect_vec())?;
        let (mut chosen, mut passing) = (Vec::new(), Vec::new());
        for (at, fault) in places.into_iter().zip(verdicts) {
            let (origin, is_chosen) = (&self.all[at], self.chosen.contains(&at));
            passing.extend(fault.is_none().then_some(origin));
            match fault {
                None if is_chosen => chosen.push(origin),
                Some(reason) if is_chosen => skipped.push(Skipped { test: origin.name(), reason }),
                _ => {}
            }
        }
        Ok((chosen, passing))
    }
}

impl<'o> Growth<'o> {
    fn earlier_of(&self, origin: &Origin<'_>) -> impl Iterator<Item = (&Scenario, &proviso_domain::Growth)> {
        let id = origin.id();
        self.earlier.iter().filter_map(|it| Some((it, it.growth.as_ref()?))).filter(move |(_, it)| it.template == id)
    }

    /// Observes the stored scenarios again, in the subjects that were found to be steady when they were grown.
    fn retest(
        &mut self,
        origins: impl Iterator<Item = &'o Origin<'o>>,
        knowledge: &Knowledge,
        lab: &mut Lab<'_>,
    ) -> Result<(), LanguageError> {
        let explored = origins.filter_map(|origin| {
            let pinned = self.earlier_of(origin).map(|(_, it)| it.settings.clone()).collect();
            Some(Explored::new(origin, knowledge.template(&origin.id())?.text.parse().ok()?, Author::Engine, pinned))
        });
        let mut explored = explored.collect_vec();
        lab.try_named(&mut explored.iter_mut().collect_vec())?;
        for explored in &explored {
            let again = self.earlier_of(explored.origin).filter_map(|(scenario, growth)| {
                let before: Expectation = scenario.constraints.last()?.description.parse().ok()?;
                let seen = explored.instances.iter().find(|it| it.settings == growth.settings);
                let mut primary = seen.map_or(before.clone(), |it| it.observed.clone());
                primary.facts.retain(|fact| before.literal_of(&fact.subject).is_some());
                let filled = explored.template.fill(&growth.settings).ok()?;
                let instance = Instance { settings: growth.settings.clone(), filled, observed: primary.clone() };
                let adds = scenario.constraints.first()?.description.clone();
                Some(Grown::new(explored, &explored.template, seen.cloned().unwrap_or(instance), primary, adds))
            });
            let again = again.collect_vec();
            self.grown.extend(again);
        }
        Ok(())
    }
}
