//! Matches a rule's words with the code's names. A match made here is never revised by what the code returns.

use std::collections::BTreeMap;

use itertools::Itertools;
use proviso_domain::{Arguments, CodeType, CodeValue};
use proviso_rules::{Field, OTHER, Table, Type, YES};
use proviso_words::{akin, stem, stems, words};

use crate::harness::Slot;

/// An input, and one of its choices.
pub type Word = (String, String);

const NEGATIONS: [&str; 6] = ["no", "non", "not", "without", "except", "than"];

/// The arguments that each choice stands for, where names tell.
pub fn named_choices(table: &Table, slots: &[Slot]) -> BTreeMap<Word, Arguments> {
    let mut named = BTreeMap::new();
    for input in &table.inputs {
        for (choice, phrase) in phrases(input) {
            let sets: Arguments =
                slots.iter().filter_map(|slot| Some((slot.name().to_owned(), value_named(&phrase, slot)?))).collect();
            if !sets.is_empty() {
                named.insert((input.name.clone(), choice), sets);
            }
        }
    }
    // Two members of one input cannot both be the same thing in code.
    let claims = named.iter().map(|((input, _), sets)| (input.clone(), sets.clone())).counts();
    named.retain(|(input, _), sets| claims[&(input.clone(), sets.clone())] == 1);
    named
}

/// The value of a switch that a phrase names, if it names just one best.
pub fn value_named(phrase: &str, slot: &Slot) -> Option<CodeValue> {
    let negated = |text: &str| words(text).iter().any(|word| NEGATIONS.contains(&word.as_str()));
    if slot.values().contains(&CodeValue::Bool(true)) {
        let (said, own) = (stems(phrase), stems(&slot.own_name));
        let matches = covers(&said, &own) || covers(&own, &said) || covers(&stems(&slot.comment), &said);
        return matches.then(|| CodeValue::Bool(negated(phrase) == negated(&slot.own_name)));
    }
    let spelt_alike = |value: &&CodeValue| match value {
        CodeValue::Member(name) | CodeValue::Text(name) => words(name).concat() == words(phrase).concat(),
        _ => false,
    };
    if let Some(value) = slot.values().iter().find(spelt_alike) {
        return Some(value.clone());
    }
    let type_words = if let CodeType::Named(symbol) = &slot.parameter.ty { terms(&symbol.name) } else { Vec::new() };
    let bare = |text: &str| {
        terms(text)
            .into_iter()
            .filter(|word| !type_words.contains(word) && *word != stem(&slot.own_name.to_lowercase()))
            .collect_vec()
    };
    let said = bare(phrase);
    let matching = slot.values().iter().filter_map(|value| {
        let (CodeValue::Member(name) | CodeValue::Text(name)) = value else { return None };
        let own = bare(name);
        (negated(phrase) == negated(name) && name != OTHER && (covers(&said, &own) || covers(&own, &said)))
            .then_some((own.len().abs_diff(said.len()), value))
    });
    matching.min_set_by_key(|(distance, _)| *distance).into_iter().exactly_one().ok().map(|(_, value)| value.clone())
}

/// Whether the rule's name for an amount is also the slot's.
pub fn names_amount(input: &str, slot: &Slot) -> bool {
    let (said, own) = (stems(input), stems(&slot.own_name));
    said.iter().any(|word| own.iter().any(|other| akin(word, other)))
}

pub fn covers(whole: &[String], part: &[String]) -> bool {
    !part.is_empty() && part.iter().all(|word| whole.iter().any(|other| akin(word, other)))
}

/// Stems, keeping a closing letter such as the A of "grade A".
fn terms(text: &str) -> Vec<String> {
    let mut terms = stems(text);
    terms.extend(words(text).pop().filter(|last| matches!(last.as_str(), "a" | "i" | "none")));
    terms
}

fn phrases(input: &Field) -> Vec<(String, String)> {
    match &input.ty {
        Type::YesNo => vec![(YES.into(), input.name.clone())],
        Type::Enumeration(members) => {
            members.iter().filter(|member| *member != OTHER).map(|member| (member.clone(), member.clone())).collect()
        }
        _ => Vec::new(),
    }
}
