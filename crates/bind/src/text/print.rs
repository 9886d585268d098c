//! Writes a binding's text.

use std::collections::BTreeMap;

use itertools::Itertools;
use proviso_domain::{Binding, Choice, CodeValue, Decimal, Ground, InputBinding, OutputBinding};

use super::{BECAUSE, DEFAULTS};

pub fn binding_text(binding: &Binding) -> String {
    let mut lines = input_lines(&binding.inputs, "", "");
    for (parameter, value) in &binding.defaults {
        match value {
            CodeValue::Records(records) => {
                lines.extend(
                    records
                        .iter()
                        .take(1)
                        .flatten()
                        .map(|(field, value)| format!("default {parameter}.{field} = {value}")),
                );
            }
            _ => lines.push(format!("default {parameter} = {value}")),
        }
    }
    lines.extend(
        binding.reasons.iter().map(|(reason, part)| format!("{BECAUSE}{reason} -> {}", CodeValue::Text(part.clone()))),
    );
    match &binding.output {
        OutputBinding::Choices(values) => {
            lines.extend(values.iter().map(|(choice, value)| format!("output is {choice} -> {value}")))
        }
        OutputBinding::Scaled { scale } => lines.push(format!("output -> {}", times("result", *scale))),
        OutputBinding::ShareOf { whole } => lines.push(format!("output -> share of {}", whole.join(" * "))),
        OutputBinding::TakenFrom { whole, scale } => {
            lines.push(format!("output -> taken from {}", times(&whole.join(" * "), *scale)))
        }
        OutputBinding::AddedTo { whole, scale } => {
            lines.push(format!("output -> added to {}", times(&whole.join(" * "), *scale)))
        }
        OutputBinding::Refusal => lines.push("output -> refusal".into()),
        OutputBinding::Opaque => lines.push("output -> any".into()),
    }
    lines.join("\n")
}

fn times(name: &str, scale: Decimal) -> String {
    if scale == Decimal::ONE { name.into() } else { format!("{name} * {}", scale.normalize()) }
}

/// For a list's fields, `list` and `records` are its name and its parameter's, each with a dot.
fn input_lines(inputs: &BTreeMap<String, InputBinding>, list: &str, records: &str) -> Vec<String> {
    let line = |word: &str, code: String, ground: &Ground| {
        let why = match ground {
            Ground::Name => "  # by name",
            Ground::Type => "  # by type",
            Ground::Figure => "  # by figure",
            Ground::Model | Ground::Person => "",
        };
        format!("{list}{word} -> {code}{why}")
    };
    let lines = |(input, bound): (&String, &InputBinding)| match bound {
        InputBinding::Choices(choices) => {
            let choice = |(choice, Choice { sets, ground }): (&String, &Choice)| {
                let sets = sets.iter().map(|(name, value)| format!("{records}{name} = {value}")).join(", ");
                line(&format!("{input} is {choice}"), if sets.is_empty() { DEFAULTS.into() } else { sets }, ground)
            };
            choices.iter().map(choice).collect()
        }
        InputBinding::Scaled { parameter, scale, ground } => {
            vec![line(input, times(&format!("{records}{parameter}"), *scale), ground)]
        }
        InputBinding::LengthOf { parameter, ground } => {
            vec![line(input, format!("length of {records}{parameter}"), ground)]
        }
        InputBinding::ClockOf { parameter, ground } => {
            vec![line(input, format!("time of {records}{parameter}"), ground)]
        }
        InputBinding::Elapsed { from, to, ground } => {
            vec![line(input, format!("time from {records}{from} to {records}{to}"), ground)]
        }
        InputBinding::Records { parameter, fields } => {
            let own = line(input, parameter.clone(), &Ground::Person);
            [vec![own], input_lines(fields, &format!("{input}."), &format!("{parameter}."))].concat()
        }
    };
    inputs.iter().flat_map(lines).collect()
}
