//! What is said to the runtime in the worker, and how its answers are read.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use itertools::Itertools;
use proviso_plans::expectation::{Fact, Refusal};
use proviso_plans::script::{Step, Term};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use super::{BATCH_TIME, LOAD_TIME, Session};
use crate::arena::api::{Api, ReflectedShape};
use crate::arena::{GoalId, Import, Miss, Seen, Sighting, Trace};
use crate::common::Reply;
use crate::{LanguageError, is_incidental, with_clocks_moved};

const MAX_BATCH_BYTES: usize = 36_000;
const MAX_BATCH: usize = 32;

#[derive(Deserialize)]
struct Answer<T> {
    answer: T,
    /// Those that the runtime has not described before.
    shapes: BTreeMap<String, ReflectedShape>,
}

pub(super) type RawTrace = (Vec<GoalId>, Vec<(GoalId, f64, Json, Json)>);
/// For each step: a letter for how it ended, whether it ran any of the file, and a shape or a member.
pub(super) type RawSteps = Vec<(char, bool, String)>;
pub(super) type RawFacts = Vec<(String, String)>;
/// For each step whether it was awaited, its refusal and its facts; then the changes.
pub(super) type RawSighting = (Vec<(bool, Option<(String, String)>, RawFacts)>, RawFacts);

impl Session<'_> {
    pub(super) fn binding<'i>(&self, imports: impl Iterator<Item = &'i Import>) -> Json {
        json!(["bind", imports.map(|it| json!([it.local, self.habitat.address(&it.from), it.member])).collect_vec()])
    }

    /// A worker that has died is replaced first. The inner error is what the runtime said, or why it said nothing.
    pub(super) fn ask<T: DeserializeOwned>(
        &mut self,
        request: Json,
        patience: Duration,
    ) -> Result<Result<T, String>, LanguageError> {
        let send = |request: &Json, patience| {
            self.bench.ask_within(&self.placement, &self.runtime, Some(("call", &[request.to_string()])), patience)
        };
        if !self.bench.has_loaded(&self.placement, &self.runtime) {
            let root = self.bench.workshop.path("");
            send(
                &json!(["open", self.target.goals.len(), root, self.bench.workshop.path(&self.originals[0].path)]),
                LOAD_TIME,
            )?;
            for imports in &self.imports.values().chunks(100) {
                send(&self.binding(imports), LOAD_TIME)?;
            }
        }
        let text = match send(&request, patience)? {
            Reply::Said(mut texts) if texts[0] == "returned" => texts.swap_remove(1),
            Reply::Said(texts) => return Ok(Err(self.bench.message(texts.get(1).map_or("", String::as_str)))),
            Reply::Died(words) => return Ok(Err(words)),
            Reply::Silence => return Ok(Err("it takes too long".into())),
        };
        let Ok(Answer { answer, shapes }) = serde_json::from_str(&text) else {
            return Ok(Err("the answer was too long".into()));
        };
        if !shapes.is_empty() {
            let api = Api::new(&self.bench.catalog, &*self.habitat, &self.near);
            self.target.shapes.extend(shapes.into_iter().map(|(name, shape)| (name, api.shape(shape))));
        }
        Ok(Ok(answer))
    }

    /// For each step its names, its text, whether it is a statement, and the places of the steps that it needs.
    fn program(&self, script: &[Step], is_later: bool) -> String {
        let (mut places, mut used) = (HashMap::new(), Vec::new());
        let steps = script.iter().enumerate().map(|(at, step)| {
            let needs = step.term.names().filter_map(|name| places.get(name).copied()).unique().collect::<Vec<usize>>();
            used.extend(
                step.term
                    .names()
                    .filter_map(|it| self.imports.get_key_value(it.split('.').next()?))
                    .map(|(name, _)| name),
            );
            places.extend(step.names.iter().map(|name| (name.as_str(), at)));
            let text = self.habitat.spelling().flat(&step.term);
            let text = is_later.then(|| with_clocks_moved(&self.originals[0].path, &text)).flatten().unwrap_or(text);
            json!([step.names, text, step.is_statement, needs])
        });
        let steps = steps.collect_vec();
        json!([used.into_iter().unique().filter(|it| !places.contains_key(it.as_str())).collect_vec(), steps])
            .to_string()
    }

    /// In batches. One that kills the worker is tried again a script at a time.
    pub(super) fn each<T: DeserializeOwned>(
        &mut self,
        verb: &str,
        scripts: &[&[Step]],
        is_later: bool,
    ) -> Result<Vec<Option<T>>, LanguageError> {
        let programs = scripts.iter().map(|it| self.program(it, is_later)).collect_vec();
        let (mut answers, mut singly) = (Vec::new(), 0);
        while answers.len() < programs.len() {
            let (rest, mut size) = (&programs[answers.len()..], 0);
            let fitting = rest
                .iter()
                .take(if answers.len() < singly || verb == "observe" { 1 } else { MAX_BATCH })
                .take_while(|it| {
                    size += it.len() + it.matches(['"', '\\']).count();
                    size < MAX_BATCH_BYTES
                });
            let batch = &rest[..fitting.count().max(1)];
            match self.ask::<Vec<Option<T>>>(json!([verb, batch]), BATCH_TIME)? {
                Ok(own) if own.len() == batch.len() => answers.extend(own),
                _ if batch.len() == 1 => answers.push(None),
                _ => singly = answers.len() + batch.len(),
            }
        }
        Ok(answers)
    }
}

pub(super) fn trace((mut hits, misses): RawTrace) -> Trace {
    let term = |value: Json| match value {
        Json::Number(number) => Some(Term::number(number)),
        Json::String(text) => Some(Term::text(text)),
        _ => None,
    };
    let miss = |(goal, distance, a, b): (GoalId, f64, Json, Json)| Miss {
        goal,
        distance,
        operands: term(a).zip(term(b)).map(Into::into),
    };
    hits.sort_unstable();
    Trace { hits, misses: misses.into_iter().map(miss).collect() }
}

pub(super) fn sighting((steps, changes): RawSighting) -> Sighting {
    let facts = |raw: RawFacts| {
        raw.into_iter()
            .filter(|(_, literal)| !is_incidental(literal))
            .map(|(subject, literal)| Fact { subject, literal })
            .collect()
    };
    let refusal = |(kind, message): (String, String)| Refusal {
        kind,
        message: if is_incidental(&message) { String::new() } else { message },
    };
    let steps = steps.into_iter().map(|(is_awaited, refused, raw)| Seen {
        is_awaited,
        refusal: refused.map(refusal),
        facts: facts(raw),
    });
    Sighting { steps: steps.collect(), changes: facts(changes) }
}

/// Nothing if a step ends in another way.
pub(super) fn shared(mut one: Sighting, other: &Sighting) -> Option<Sighting> {
    one.changes.retain(|fact| other.changes.contains(fact));
    for (own, theirs) in one.steps.iter_mut().zip(&other.steps) {
        own.facts.retain(|fact| theirs.facts.contains(fact));
        match (&mut own.refusal, &theirs.refusal) {
            (Some(own), Some(theirs)) if own.kind == theirs.kind && own.message != theirs.message => {
                own.message.clear()
            }
            (own, theirs) if own != theirs => return None,
            _ => {}
        }
    }
    Some(one)
}
