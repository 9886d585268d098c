//! Turns the histories among a case's inputs into earlier steps.

use itertools::Itertools;
use proviso_domain::{CaseStep, Named};
use proviso_rules::{Case, EARLIER_EVENTS, EVENT, Expected, Field, Inputs, Ruling, STATE, Table, Type, Value};

use crate::shown::{earlier_step, outcome, values};

pub fn past(table: &Table, case: &Case) -> Vec<CaseStep> {
    let steps = table.inputs.iter().filter(|input| is_past(input, case)).flat_map(|input| {
        let records = case.inputs.get(&input.name).map_or(&[][..], Value::records);
        let is_way = table.is_machine && input.name == EARLIER_EVENTS;
        is_way.then(|| way(table, records, case.inputs.clone())).flatten().unwrap_or_else(|| {
            let step = |record| earlier_step(&input.name, values(input.ty.fields(), record), Named::default());
            records.iter().map(step).collect()
        })
    });
    steps.collect()
}

/// The inputs of the action itself.
pub fn present<'a>(table: &'a Table, case: &Case) -> Vec<&'a Field> {
    table.inputs.iter().filter(|input| !is_past(input, case)).collect()
}

/// A history that a relation varies stays among the inputs, for each of its two actions has its own.
fn is_past(input: &Field, case: &Case) -> bool {
    matches!(input.ty, Type::History(_)) && case.expected.compared_with().is_none_or(|(name, _)| *name != input.name)
}

/// Runs a machine from its initial state. Each step has its event, what its guard reads, and the state that follows.
fn way(table: &Table, events: &[Inputs], mut inputs: Inputs) -> Option<Vec<CaseStep>> {
    inputs.insert(STATE.into(), Value::Choice((*table.output.ty.choices().first()?).into()));
    let step = |record: &Inputs| {
        inputs.insert(EVENT.into(), record.get(EVENT)?.clone());
        let Ruling::Decided(row, Expected::Value(next)) = table.decide(&inputs) else { return None };
        let named = row.clause.when.iter().flat_map(|when| when.names()).chain([EVENT]).collect_vec();
        let read = table.inputs.iter().filter(|input| input.name != STATE && named.contains(&&*input.name));
        let step = earlier_step(&table.name, values(read, &inputs), outcome(table, &Expected::Value(next.clone())));
        inputs.insert(STATE.into(), next);
        Some(step)
    };
    events.iter().map(step).collect()
}
