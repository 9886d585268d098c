//! A rule's values as a person reads them.

use proviso_domain::{CaseStep, Named, Shown, StepRole};
use proviso_rules::{Expected, Field, Inputs, Table, Value};

/// Beside the output, the name of a rejection's reason.
const REASON: &str = "because";

pub fn values<'a>(fields: impl IntoIterator<Item = &'a Field>, inputs: &Inputs) -> Named<Shown> {
    fields.into_iter().filter_map(|field| Some((field.name.clone(), value(field, inputs.get(&field.name)?)))).collect()
}

fn value(field: &Field, value: &Value) -> Shown {
    match value {
        Value::Choice(member) => Shown::Text(member.clone()),
        // Quotes are kept only where the text could not be seen without them.
        Value::Text(text) if !text.is_empty() && text.trim() == text => Shown::Text(text.clone()),
        Value::List(records) => Shown::List(records.iter().map(|record| values(field.ty.fields(), record)).collect()),
        Value::Text(_) | Value::Amount(_) => Shown::Text(field.show(value)),
    }
}

pub fn outcome(table: &Table, expected: &Expected) -> Named<Shown> {
    let (result, reason) = match expected {
        Expected::Value(result) => (value(&table.output, result), None),
        Expected::Rejected(reason) => (Shown::Text("rejected".into()), reason.clone()),
        _ => (Shown::Text(table.show_expected(expected)), None),
    };
    let reason = reason.filter(|_| table.output.name != REASON).map(|reason| (REASON.into(), Shown::Text(reason)));
    [(table.output.name.clone(), result)].into_iter().chain(reason).collect()
}

pub fn earlier_step(action: &str, inputs: Named<Shown>, expected: Named<Shown>) -> CaseStep {
    CaseStep { role: StepRole::Earlier, action: action.into(), inputs, expected }
}
