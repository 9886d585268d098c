//! Follows `after` lines: each earlier rule gives a step that it accepts.

use std::cmp::Reverse;
use std::collections::HashMap;

use itertools::Itertools;
use proviso_domain::{CaseStep, Term};
use proviso_rules::{Case, EVENT, Field, Inputs, Ruling, STATE, Table, Type, Value};

use crate::expand::Expansion;
use crate::history::{past, present};
use crate::shown::{earlier_step, outcome, values};

const MAX_EARLIER_RULES: usize = 20;
/// How many of an earlier rule's cases are tried with the values that it shares.
const TRIED: usize = 16;

pub struct Chains<'a> {
    rules: &'a [Expansion<'a>],
    by_name: HashMap<String, Vec<usize>>,
    /// By rule, and the values that it was asked to share.
    chosen: HashMap<(usize, Inputs), Option<Case>>,
}

/// The rules that come before one, the earliest first.
#[derive(Default)]
pub struct Chain {
    rules: Vec<usize>,
    pub notes: Vec<String>,
}

impl<'a> Chains<'a> {
    pub fn new(rules: &'a [Expansion<'a>]) -> Self {
        let by_name = rules.iter().enumerate().map(|(at, rule)| (Term::key(&rule.table.name), at)).into_group_map();
        Self { rules, by_name, chosen: HashMap::new() }
    }

    pub fn before(&self, rule: usize) -> Chain {
        let mut chain = Chain::default();
        self.follow(&mut vec![rule], &mut chain);
        chain
    }

    /// `trail` leads from the rule that is being tested to the one in hand.
    fn follow(&self, trail: &mut Vec<usize>, chain: &mut Chain) {
        let Some(table) = trail.last().map(|at| self.rules[*at].table) else { return };
        for name in &table.after {
            let named = self.by_name.get(&Term::key(name)).map_or(&[][..], Vec::as_slice);
            let accepting = named.iter().filter(|at| self.accepted(**at).next().is_some());
            let left_out = |why: &str| format!("The earlier step “{name}” is left out: {why}.");
            match accepting.min_by_key(|at| trail.contains(at)) {
                None if named.is_empty() => chain.notes.push(left_out("no rule in force has that name")),
                None => chain.notes.push(left_out("that rule has no case that it accepts")),
                Some(at) if trail.contains(at) => {
                    let circle = trail.iter().skip_while(|own| *own != at).chain([at]);
                    let circle = circle.map(|own| format!("“{}”", self.rules[*own].table.name)).join(" after ");
                    chain.notes.push(left_out(&format!("the order is a cycle, {circle}")));
                }
                Some(at) if chain.rules.contains(at) => {}
                Some(_) if chain.rules.len() + trail.len() > MAX_EARLIER_RULES => {
                    chain.notes.push(left_out(&format!("a case follows at most {MAX_EARLIER_RULES} earlier rules")));
                }
                Some(at) => {
                    trail.push(*at);
                    self.follow(trail, chain);
                    chain.rules.extend(trail.pop());
                }
            }
        }
    }

    /// Works backwards, so that each step agrees with all that come after it.
    pub fn steps(&mut self, chain: &mut Chain, table: &'a Table, case: &Case) -> Vec<CaseStep> {
        let mut settled: HashMap<&str, (&Field, Value)> = HashMap::new();
        let mut later = (table, case.inputs.clone());
        let mut steps = Vec::new();
        for &at in chain.rules.iter().rev() {
            for input in shareable(later.0) {
                settled.extend(later.1.remove(&input.name).map(|value| (&*input.name, (input, value))));
            }
            let table = self.rules[at].table;
            let shared = shareable(table).filter_map(|input| {
                let (other, value) = settled.get(&*input.name)?;
                fits(input, other, value).then(|| (input.name.clone(), value.clone()))
            });
            let key = (at, shared.collect());
            if !self.chosen.contains_key(&key) {
                self.chosen.insert(key.clone(), self.agreeing(at, &key.1));
            }
            let Some(case) = &self.chosen[&key] else { continue };
            for (name, _) in key.1.iter().filter(|(name, value)| case.inputs.get(*name) != Some(value)) {
                let note = format!(
                    "In some cases “{name}” differs between steps, because “{}” does not accept the later value.",
                    table.name
                );
                if !chain.notes.contains(&note) {
                    chain.notes.push(note);
                }
            }
            steps.push(earlier_step(
                &table.name,
                values(present(table, case), &case.inputs),
                outcome(table, &case.expected),
            ));
            steps.extend(past(table, case).into_iter().rev());
            later = (table, case.inputs.clone());
        }
        steps.reverse();
        steps
    }

    fn accepted(&self, rule: usize) -> impl Iterator<Item = &'a Case> + use<'a> {
        let cases = self.rules[rule].cases.iter();
        cases.filter(|(row, case)| !row.clause.is_relation() && !case.expected.is_rejection()).map(|(_, case)| case)
    }

    /// An accepted case of the rule, with as many of the `shared` values as it can take.
    fn agreeing(&self, rule: usize, shared: &Inputs) -> Option<Case> {
        let Expansion { table, space, .. } = &self.rules[rule];
        let with = |case: &Case, changes: Inputs| {
            let inputs: Inputs = case.inputs.clone().into_iter().chain(changes).collect();
            let Ruling::Decided(row, _) = table.decide(&inputs) else { return None };
            space.case(row, &inputs).filter(|case| !case.expected.is_rejection())
        };
        let agreement =
            |case: &Case| shared.iter().filter(|(name, value)| case.inputs.get(*name) == Some(value)).count();
        let nearest = self.accepted(rule).sorted_by_cached_key(|case| Reverse(agreement(case))).take(TRIED);
        let adapted = nearest.map(|case| {
            with(case, shared.clone()).unwrap_or_else(|| {
                let one = |case: Case, change| with(&case, Inputs::from([change])).unwrap_or(case);
                shared.clone().into_iter().fold(case.clone(), one)
            })
        });
        adapted.min_by_key(|case| Reverse(agreement(case)))
    }
}

/// A history, a state and an event belong to one moment, so they are not the same at another.
fn shareable(table: &Table) -> impl Iterator<Item = &Field> {
    let is_move = |input: &Field| table.is_machine && [STATE, EVENT].contains(&&*input.name);
    table.inputs.iter().filter(move |input| !matches!(input.ty, Type::History(_)) && !is_move(input))
}

/// Whether `input` can take a value of its namesake `other`.
fn fits(input: &Field, other: &Field, value: &Value) -> bool {
    match (value, input.ty.unit().zip(other.ty.unit())) {
        (Value::Choice(member), _) => input.ty.choices().contains(&member.as_str()),
        (_, Some((own, theirs))) => own.goes_with(theirs),
        _ => input.ty == other.ty,
    }
}
