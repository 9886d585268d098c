//! Rules laid out for the people who review them.

use itertools::Itertools;
use proviso_domain::{CaseView, Requirement, RowView, RuleView};
use proviso_rules::{Grains, RuleError, Table, Type};

pub fn view_rule(text: &str) -> Result<RuleView, RuleError> {
    let table: Table = text.parse()?;
    let space = table.space(&Grains::new());
    let rows = table.rows.iter().sorted_by_key(|row| row.clause.when.is_none()).map(|row| RowView {
        label: row.label.clone(),
        when: row.clause.when.as_ref().map_or("otherwise".into(), ToString::to_string),
        then: table.show_outcome(&row.clause.then),
        overrides: row.overrides.clone(),
        cites: row.clause.cites.clone(),
        readings: row.readings.iter().map(|reading| table.show_reading(reading)).collect(),
    });
    let cases = table.rows.iter().flat_map(|row| {
        space.cases(row).into_iter().map(|case| CaseView {
            row: row.label.clone(),
            inputs: table.show_inputs(&case.inputs),
            expected: table.show_expected(&case.expected),
        })
    });
    Ok(RuleView {
        name: table.name.clone(),
        inputs: table.inputs.iter().map(|input| (input.name.clone(), input.ty.to_string())).collect(),
        output: (table.output.name.clone(), table.output.ty.to_string()),
        rows: rows.collect(),
        cases: cases.collect(),
        questions: table.open_points().into_iter().map(|point| point.question).collect(),
    })
}

/// A valid rule that cites the requirement and uses its first figure, to be rewritten.
pub fn rule_template(requirement: &Requirement) -> String {
    let name = requirement.quote.split_whitespace().take(5).collect::<Vec<_>>().join(" ");
    let (input, condition) = match proviso_extract::figures_in(&requirement.quote).into_iter().next() {
        Some(figure) => (format!("value: {}", Type::Amount(figure.unit.clone())), format!("value > {figure}")),
        None => ("condition: yes/no".into(), "condition".into()),
    };
    let id = &requirement.id;
    format!(
        "rule {name}\n  inputs  {input}\n  output  outcome: verdict\n  a: when {condition} then rejected  # {id}\n  b: otherwise accepted  # {id}"
    )
}
