//! Rules laid out for the people who review them.

use itertools::Itertools;
use proviso_domain::{CaseView, LineView, MachineView, Requirement, RowView, RulePreview, RuleView, TransitionView};
use proviso_rules::{EARLIER_EVENTS, Grains, Row, RuleError, STATE, Table, Type};

/// A preview lists no more cases than this.
const MAX_SHOWN: usize = 500;

pub fn view_rule(text: &str) -> Result<RuleView, RuleError> {
    Ok(view(&text.parse()?))
}

pub fn preview_rule(text: &str) -> Result<RulePreview, RuleError> {
    let table: Table = text.parse()?;
    let space = table.space(&Grains::new()).solved_by(&proviso_solver::Z3);
    let (mut cases, mut notes) = (Vec::new(), Vec::new());
    for row in &table.rows {
        cases.extend(space.cases(row).into_iter().map(|case| CaseView {
            row: row.label.clone(),
            inputs: table.show_inputs(&case.inputs),
            expected: table.show_expected(&case.expected),
        }));
        notes.extend(space.notes(row).into_iter().map(|note| format!("Row {}: {note}", row.label)));
        if cases.len() > MAX_SHOWN {
            cases.truncate(MAX_SHOWN);
            notes.push(format!("Only the first {MAX_SHOWN} cases are shown here. A run tests them all."));
            break;
        }
    }
    let questions = space.open_points().into_iter().map(|point| point.question).collect();
    Ok(RulePreview { rule: view(&table), cases, notes, questions })
}

fn view(table: &Table) -> RuleView {
    let row = |row: &Row| RowView {
        label: row.label.clone(),
        when: match &row.clause.when {
            Some(condition) => condition.to_string(),
            None => if row.clause.is_relation() { "always" } else { "otherwise" }.into(),
        },
        then: table.show_outcome(&row.clause.then),
        is_relation: row.clause.is_relation(),
        overrides: row.overrides.clone(),
        cites: row.clause.cites.clone(),
        readings: row.readings.iter().map(|reading| table.show_reading(reading)).collect(),
    };
    let line = |text, cites: &[_]| LineView { text, cites: cites.to_vec() };
    let examples = table.examples.iter().filter_map(|examples| table.show_examples(examples));
    let inputs = table.inputs.iter().filter(|it| !table.is_machine || ![STATE, EARLIER_EVENTS].contains(&&*it.name));
    let machine = table.machine().map(|machine| MachineView {
        states: machine.states,
        transitions: (machine.transitions.into_iter())
            .map(|it| TransitionView {
                guard: it.guard.map(|it| it.to_string()),
                from: it.from,
                to: it.to,
                event: it.event,
            })
            .collect(),
    });
    RuleView {
        name: table.name.clone(),
        after: table.after.clone(),
        inputs: inputs.map(|input| (input.name.clone(), input.ty.to_string())).collect(),
        output: (table.output.name.clone(), table.output.ty.to_string()),
        derived: table.derived.iter().map(|it| line(format!("{} = {}", it.name, it.formula), &it.cites)).collect(),
        givens: table.givens.iter().map(|given| line(given.condition.to_string(), &given.cites)).collect(),
        examples: examples.map(|text| line(text.trim_start_matches("examples ").into(), &[])).collect(),
        rows: table.rows.iter().sorted_by_key(|row| row.clause.when.is_none()).map(row).collect(),
        machine,
        cites: table.cites(),
    }
}

/// A valid rule that cites the requirement and uses its first figure, to be rewritten.
pub fn rule_template(requirement: &Requirement) -> String {
    let (input, condition) = match proviso_extract::figures_in(&requirement.quote).into_iter().next() {
        Some(figure) => (format!("value: {}", Type::Amount(figure.unit.clone())), format!("value > {figure}")),
        None => ("condition: yes/no".into(), "condition".into()),
    };
    let (name, id) = (name_for(requirement), &requirement.id);
    format!(
        "rule {name}\n  inputs  {input}\n  output  outcome: verdict\n  a: when {condition} then rejected  # {id}\n  b: otherwise accepted  # {id}"
    )
}

/// The same, for a state machine.
pub fn machine_template(requirement: &Requirement) -> String {
    let (name, id) = (name_for(requirement), &requirement.id);
    format!("rule {name}\n  states  new | done\n  a: new -> done on finish  # {id}")
}

/// The quote's first words, or its first characters in a script without spaces.
fn name_for(requirement: &Requirement) -> String {
    let words = requirement.quote.split_whitespace().take(5).join(" ");
    let limit = if proviso_words::is_chinese(&words) { 12 } else { 60 };
    words.chars().take(limit).collect::<String>().trim_end().into()
}
