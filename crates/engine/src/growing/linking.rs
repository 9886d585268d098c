//! Finds what a document says of an instance. Its values are put to a binding's driver by their names, and only if the
//! driver then sees what the instance saw is it taken for a case of that rule.

use std::collections::HashMap;

use itertools::Itertools;
use proviso_bind::meets;
use proviso_domain::{
    Arguments, CodeType, CodeValue, Decimal, InputBinding, Knowledge, Observation, Parameter, Quote, Shape,
};
use proviso_languages::{Bench, Body, LanguageError, Sketch};
use proviso_plans::script::{Form, Term, words_of};
use proviso_rules::Ruling;
use proviso_words::words;

use super::Growth;
use super::scenarios::Grown;
use crate::plan::{Departure, Expanded};

const MAX_DEPTH: usize = 6;

pub struct Documented {
    pub quote: Quote,
    /// In the rule's words.
    pub inputs: String,
    pub expected: String,
    pub agrees: bool,
}

impl Growth<'_> {
    pub fn link(
        &mut self,
        expanded: &[Expanded<'_>],
        knowledge: &Knowledge,
        bench: &dyn Bench,
    ) -> Result<Vec<Departure>, LanguageError> {
        let mut departures = Vec::new();
        for grown in &mut self.grown {
            let own =
                expanded.iter().filter(|it| it.bound.binding.driver.function == grown.origin.function.id).collect_vec();
            let given = if own.is_empty() { None } else { given(grown) }.unwrap_or_default();
            for bound in own {
                let Some((documented, row)) = documented(grown, &given, bound, knowledge, bench)? else { continue };
                let binding = bound.bound.binding.id.clone();
                departures.extend((!documented.agrees).then(|| Departure {
                    binding,
                    row,
                    case: documented.inputs.clone(),
                }));
                if grown.documented.as_ref().is_none_or(|it| it.agrees) {
                    grown.documented = Some(documented);
                }
            }
        }
        Ok(departures)
    }
}

fn documented(
    grown: &Grown<'_>,
    given: &[(Vec<String>, Term)],
    Expanded { bound, translator, space }: &Expanded<'_>,
    knowledge: &Knowledge,
    bench: &dyn Bench,
) -> Result<Option<(Documented, String)>, LanguageError> {
    let (binding, table) = (&bound.binding, translator.table);
    let value = |Parameter { name, ty }: &Parameter| {
        let (_, term) = given.iter().filter(|(path, _)| path.ends_with(&words(name))).exactly_one().ok()?;
        Some((name.clone(), value_of(grown, term, ty)?))
    };
    let found: Arguments = binding.driver.parameters.iter().filter_map(value).collect();
    // What a record leaves out is off, but an amount that is not given cannot be guessed.
    let is_given = |it: &InputBinding| {
        matches!(it, InputBinding::Choices(_)) || it.parameters().iter().all(|name| found.contains_key(*name))
    };
    let arguments = proviso_bind::overlaid(&binding.defaults, &found);
    let inputs = translator.inputs(&arguments).filter(|_| !found.is_empty() && binding.inputs.values().all(is_given));
    let (Some(inputs), Ok(probe)) = (inputs, &bound.probe) else { return Ok(None) };
    let Ruling::Decided(row, _) = table.decide(&inputs) else { return Ok(None) };
    let planned = space.case(row, &inputs).and_then(|case| Some((translator.call(&case).ok()?, case)));
    let requirement = row.clause.cites.first().and_then(|id| knowledge.requirement(id));
    let (Some((call, case)), Some(requirement)) =
        (planned.filter(|(call, _)| call.assertion.other().is_none()), requirement)
    else {
        return Ok(None);
    };

    // The rule's own test fills in what the rule leaves free, so it must see the same too.
    let seen = bench.observe(*probe, &[arguments, call.arguments.clone()])?;
    let is_alike = |seen: &Observation| match (seen, &grown.instance.observed) {
        (Observation::Refused(_), own) => own.refusal.is_some(),
        (Observation::Returned(value), own) => {
            own.refusal.is_none() && value.iter().all(|it| own.facts.iter().any(|fact| spells(&fact.literal, it)))
        }
        _ => false,
    };
    let place = &requirement.place;
    let quote = Quote {
        requirement: requirement.id.clone(),
        text: requirement.quote.clone(),
        document: place.document.clone(),
        at: place.at.clone(),
    };
    let (inputs, expected) = (table.show_inputs(&case.inputs), table.show_expected(&case.expected));
    let documented = Documented { quote, inputs, expected, agrees: meets(&call.assertion, &seen[1], None) };
    Ok(seen.iter().all(is_alike).then(|| (documented, row.label.clone())))
}

/// The plain values that go into the focal call, each with the words of the parameters and fields that lead to it.
fn given(grown: &Grown<'_>) -> Option<Vec<(Vec<String>, Term)>> {
    let Grown { origin, instance, .. } = grown;
    let body = Body::Test(instance.filled.clone(), Default::default());
    let name = origin.source.test_name(&origin.test().name, "read", 1);
    let script =
        origin.source.script_of(origin.index, &Sketch { origin: origin.at, name, comments: Vec::new(), body })?;
    let variables: HashMap<_, _> =
        script.iter().filter_map(|it| Some((it.names.first()?.as_str(), &it.term))).collect();
    let call = script
        .iter()
        .flat_map(|it| it.term.all())
        .filter(|it| it.is_call() && it.last_name() == Some(origin.function.name()))
        .last()?;
    let arguments = call.parts[1..].iter().zip(&origin.function.parameters);
    let mut pending = arguments
        .map(|(term, it)| (if let Form::Named(_) = term.form { Vec::new() } else { words(&it.name) }, term.clone(), 0))
        .collect_vec();
    let mut leaves = Vec::new();
    while let Some((path, term, depth)) = pending.pop() {
        let inner = match &term.form {
            _ if depth == MAX_DEPTH => continue,
            Form::Alias(_) => vec![(path, term.opened())],
            Form::Name(name) if let Some(value) = variables.get(name.as_str()) => vec![(path, (*value).clone())],
            Form::Named(name) => vec![([path, words(name)].concat(), term.parts[0].clone())],
            Form::Record(_) | Form::Verbatim(_) if term.parts.len() == 1 || matches!(term.form, Form::Record(_)) => {
                term.parts.iter().map(|it| (path.clone(), it.clone())).collect()
            }
            Form::Call | Form::New => term.parts[1..]
                .iter()
                .filter(|it| term.parts.len() == 2 || matches!(it.form, Form::Named(_)))
                .map(|it| (path.clone(), it.clone()))
                .collect(),
            _ => {
                leaves.push((path, term));
                continue;
            }
        };
        pending.extend(inner.into_iter().map(|(path, term)| (path, term, depth + 1)));
    }
    Some(leaves)
}

fn value_of(grown: &Grown<'_>, term: &Term, ty: &CodeType) -> Option<CodeValue> {
    let (index, number) = (grown.origin.index, |text: &str| {
        text.replace('_', "").trim_end_matches('L').parse().ok().map(CodeValue::Number)
    });
    match (&term.form, index.underlying(ty), index.shape(index.underlying(ty))) {
        (Form::Text(name) | Form::Name(name) | Form::Member(name), _, Some(Shape::Enum(members))) => {
            members.contains(name).then(|| CodeValue::Member(name.clone()))
        }
        (Form::Bool(value), CodeType::Bool, _) => Some(CodeValue::Bool(*value)),
        (Form::Number(text) | Form::Text(text), CodeType::Integer(_) | CodeType::Float(_), _) => number(text),
        (Form::Text(text), CodeType::Text, _) => Some(CodeValue::Text(text.clone())),
        _ => None,
    }
}

/// Whether a literal is this value, however the language wraps it.
fn spells(literal: &str, value: &CodeValue) -> bool {
    match value.amount() {
        Some(amount) => {
            let number = literal.trim_matches(|it: char| !it.is_ascii_digit() && it != '-').parse::<Decimal>();
            number.is_ok_and(|it| {
                it == amount || matches!(value, CodeValue::Seconds(_)) && it == amount * Decimal::from(1_000_000_000)
            })
        }
        None => words_of(literal)
            .next_back()
            .is_some_and(|word| words_of(&value.to_string()).any(|it| it.eq_ignore_ascii_case(word))),
    }
}
