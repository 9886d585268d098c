//! Makes tests of minimised scripts: names for the variables, and the few steady facts that are worth asserting.

use std::collections::HashSet;

use itertools::Itertools;
use proviso_languages::LanguageError;
use proviso_languages::arena::{Evolved, Goal, GoalId, Outcome, Seen, Sighting};
use proviso_plans::expectation::Fact;
use proviso_plans::script::{Form, Step, Term, words_of};
use proviso_words::{capitalised, words};

use crate::genome::{Genome, Line, renamed, script, shape_of};
use crate::lore::is_object;
use crate::{Scripts, Search};

/// Of the last call's result, of an earlier one's, and of what the calls changed.
const MAX_FACTS: [usize; 3] = [12, 2, 10];
/// A longer call is not written inside its assertion.
const MAX_INLINE_TERMS: usize = 12;
const MAX_QUERIES: usize = 2;
const MAKING_WORDS: [&str; 7] = ["a", "an", "make", "create", "new", "build", "get"];
const QUERY_VERBS: [&str; 6] = ["get", "is", "has", "to", "size", "count"];
/// Keywords and built-in names of the languages that are searched, which no variable may hide.
const RESERVED: &str = "arguments assert async await case class continue date default def del delete describe dict else error expect export \
    for from function global if import in is it lambda len list map module new not object pass pytest re require return self set str super \
    switch test this try tuple type var while with yield";

pub struct Found {
    pub test: Evolved,
    pub hits: Vec<GoalId>,
}

impl Scripts<'_> {
    /// No script can be run afterwards.
    pub fn tests(mut self, search: &Search<Genome>) -> Result<Vec<Found>, LanguageError> {
        let minimised = self.minimised(search)?;
        let mut all = Vec::new();
        for (_, tried) in &minimised {
            let lines = self.with_queries(&tried.candidate)?;
            all.push(self.named(lines));
        }
        let scripts = all.iter().map(|it| script(it)).collect_vec();
        let sightings = self.arena.observe(&scripts.iter().map(Vec::as_slice).collect_vec())?;
        let found = minimised.into_iter().zip(all).zip(sightings).filter_map(|(((path, tried), lines), sighting)| {
            let goals = path.iter().map(|it| &self.arena.target().goals[*it]).collect_vec();
            let test = asserted(&goals, lines, tried.candidate.len().checked_sub(1)?, sighting?)?;
            Some(Found { test, hits: tried.trace.hits })
        });
        Ok(found.collect())
    }

    /// What a call did to an object with private state shows only in its queries.
    fn with_queries(&mut self, lines: &[Line]) -> Result<Genome, LanguageError> {
        let last =
            lines.last().filter(|it| it.variable().is_some_and(|(_, shape)| shape == "nothing" || is_object(shape)));
        let receiver = last.and_then(|it| it.receiver().or(Some(it.variable()?.0)));
        let shape = receiver.and_then(|it| self.arena.target().shapes.get(shape_of(lines, it)?));
        let methods = shape.into_iter().flat_map(|it| &it.methods).filter(|it| {
            let is_query = words(&it.name).first().is_some_and(|verb| QUERY_VERBS.contains(&verb.as_str()));
            it.is_property || is_query && it.slots.iter().all(|it| it.is_optional)
        });
        let queries =
            methods.zip(std::iter::repeat(receiver).flatten()).take(3 * MAX_QUERIES).map(|(method, receiver)| {
                let member = Term::name(receiver).member(&method.name);
                let term = if method.is_property { member } else { member.call([]) };
                Line::new(Step::value(Some(format!("_q{}", method.name)), term), "")
            });
        let whole = lines.iter().cloned().chain(queries).collect();
        let tried = self.run(vec![whole])?.remove(0).candidate;
        let plain = tried
            .into_iter()
            .skip(lines.len())
            .filter(|it| it.variable().is_some_and(|(_, it)| it != "nothing" && it != "function"));
        Ok(lines.iter().cloned().chain(plain.take(MAX_QUERIES)).collect())
    }

    fn named(&self, lines: Genome) -> Genome {
        let is_snake = self.arena.spelling().has_named_arguments;
        let spelled = lines.iter().map(|it| self.arena.spelling().flat(&it.step.term)).join(" ");
        let members: HashSet<_> = lines
            .iter()
            .flat_map(|it| it.step.term.all())
            .filter_map(|it| match &it.form {
                Form::Member(name) | Form::Named(name) | Form::Text(name) => Some(name.as_str()),
                _ => None,
            })
            .collect();
        let names = lines.iter().flat_map(|it| it.step.term.names());
        // Verbatim text may use any of its words as a name.
        let mut taken: HashSet<_> =
            words_of(&spelled).filter(|it| !members.contains(it)).chain(names).map(String::from).collect();
        let target = self.arena.target();
        taken.extend(target.functions.iter().map(|it| it.name.clone()).chain(words_of(RESERVED).map(String::from)));
        taken.extend(target.values.iter().filter_map(|(it, _)| it.root().map(String::from)));
        renamed(lines, |line| {
            let class =
                line.variable().map(|it| it.1).filter(|it| is_object(it) && it.starts_with(char::is_alphabetic));
            let is_standard = class.is_some_and(|it| !target.shapes.contains_key(it));
            // `aBasket()` and `makeBasket()` give a basket.
            let callee = words(line.step.term.last_name().unwrap_or_default());
            let made =
                callee.split_first().filter(|(verb, rest)| MAKING_WORDS.contains(&verb.as_str()) && !rest.is_empty());
            let own = match class
                .filter(|_| !is_standard)
                .map(words)
                .or(made.map(|(_, rest)| rest.to_vec()))
                .unwrap_or(vec!["result".into()])
            {
                _ if !line.step.head.is_empty() => line.step.head.clone(),
                all if is_snake => all.join("_"),
                all => {
                    all.iter().enumerate().map(|(at, it)| if at == 0 { it.clone() } else { capitalised(it) }).collect()
                }
            };
            let copies = (2..).map(|copy| format!("{own}{copy}"));
            [own.clone()].into_iter().chain(copies).find(|it| taken.insert(it.clone())).unwrap_or(own)
        })
    }
}

/// Nothing if there is nothing steady to assert. `focal` is the place of the call that the test is about.
fn asserted(
    goals: &[&Goal],
    lines: Genome,
    focal: usize,
    Sighting { steps, mut changes }: Sighting,
) -> Option<Evolved> {
    let [of_focal, of_others, of_changes] = MAX_FACTS;
    let depth = |it: &Fact| words_of(&it.subject).count();
    let shallowest = |facts: &mut Vec<Fact>, most: usize| {
        let places = (0..facts.len()).k_smallest_by_key(most, |at| (depth(&facts[*at]), *at)).sorted();
        *facts = places.map(|at| facts[at].clone()).collect();
    };
    shallowest(&mut changes, of_changes);
    let mut all = Vec::<(Step, Seen)>::new();
    for (at, (line, mut seen)) in lines.iter().zip(steps).enumerate() {
        let is_used = lines[at + 1..].iter().any(|it| it.needs(line));
        let is_void = line.variable().is_some_and(|(_, shape)| shape == "nothing");
        let most = match () {
            () if at == focal && !(is_void && (!changes.is_empty() || lines.len() > focal + 1)) => of_focal,
            () if at > focal => of_changes,
            () if line.is_inside() && !is_void && (line.receiver().is_some() || !is_used) => of_others,
            () => 0,
        };
        shallowest(&mut seen.facts, most);
        let (mut step, name) = (line.step.clone(), line.variable().map_or("", |it| it.0));
        let is_watched = changes.iter().any(|it| words_of(&it.subject).contains(&name));
        let is_one_value = seen.facts.len() <= 1 && seen.facts.iter().all(|it| it.subject == name);
        let is_short = seen.facts.is_empty() || step.term.all().count() <= MAX_INLINE_TERMS;
        if !step.is_statement && !is_used && !is_watched && is_one_value && is_short {
            step.names.clear();
            seen.facts.iter_mut().for_each(|it| it.subject = Fact::UNNAMED.into());
        }
        all.push((step, seen));
    }
    let asserts = !changes.is_empty() || all.iter().any(|(_, it)| it.refusal.is_some() || !it.facts.is_empty());
    // A path is named by its last conditions that held.
    let held = goals.iter().filter(|it| it.outcome == Outcome::True).tail(2).map(|it| label(it)).join(" and ");
    let label = if held.is_empty() { label(goals.last()?) } else { held.replace(" and when ", " and ") };
    asserts.then(|| Evolved { function: goals[0].function.1.clone(), label, steps: all, changes })
}

/// The goal in words, since a test's name may hold no sign.
fn label(goal: &Goal) -> String {
    const SIGNS: [(&str, &str, &str); 8] = [
        (" === ", " is ", " is not "),
        (" !== ", " is not ", " is "),
        (" == ", " is ", " is not "),
        (" != ", " is not ", " is "),
        (" <= ", " is at most ", " is above "),
        (" >= ", " is at least ", " is below "),
        (" < ", " is below ", " is at least "),
        (" > ", " is above ", " is at most "),
    ];
    let condition = goal.condition.replace("this.", "").replace("self.", "");
    let text = match (SIGNS.iter().find(|it| condition.contains(it.0)), goal.outcome) {
        (_, Outcome::Reached) if condition.is_empty() => return "can be called".into(),
        (_, Outcome::Reached) => return format!("reaches {}", words_of(&condition).take(6).join(" ")),
        (Some((sign, ..)), Outcome::Edge) => condition.replacen(sign, " equals ", 1),
        (Some((sign, yes, _)), Outcome::True) => condition.replacen(sign, yes, 1),
        (Some((sign, _, no)), _) => condition.replacen(sign, no, 1),
        (None, Outcome::False) => format!("not {condition}"),
        (None, _) => condition,
    };
    format!("when {}", words_of(&text).take(12).join(" "))
}
