//! Writes a scenario for each row of a rule that a binding can express.

use itertools::Itertools;
use proviso_bind::{Translator, show_arguments};
use proviso_domain::{Constraint, ConstraintKind, Knowledge, Review, Scenario, ScenarioId};
use proviso_review::scenario_basis;
use proviso_rules::{Expr, Field, Inputs, NO, OTHER, Outcome, Row, Space, Table, Type, Value};

pub fn write(knowledge: &Knowledge, translator: &Translator<'_>, space: &Space<'_>, row: &Row) -> Option<Scenario> {
    let Translator { table, binding, .. } = translator;
    let calls = space.cases(row).iter().filter_map(|case| translator.call(case).ok()).collect_vec();
    let mut fixed = calls.first()?.arguments.clone();
    fixed.retain(|name, value| calls.iter().all(|call| call.arguments.get(name) == Some(value)));
    let varied = calls[0].arguments.keys().filter(|name| !fixed.contains_key(*name)).join(", ");

    let preconditions = row.clause.when.iter().flat_map(Expr::conjuncts).map(ToString::to_string).collect_vec();
    let expected_outcome = match &row.clause.then {
        Outcome::ChangesWith(input) => format!("the {} is different once {input} crosses the limit", table.output.name),
        outcome => table.show_outcome(outcome),
    };
    let situation = match (preconditions.is_empty(), table.rows.len()) {
        (true, count) if count == 1 || row.clause.is_relation() => "always".into(),
        (true, _) => "in every other case".into(),
        (false, _) => format!("when {}", preconditions.join(" and ")),
    };
    let constraints = [
        (ConstraintKind::Parameter, (!fixed.is_empty()).then(|| show_arguments(&fixed))),
        (ConstraintKind::Parameter, (!varied.is_empty()).then(|| format!("varied over the cases: {varied}"))),
        (
            ConstraintKind::Result,
            proviso_bind::binding_text(binding).lines().rfind(|line| line.starts_with("output")).map(str::to_owned),
        ),
    ];
    let suspected = knowledge.suspicions.iter().filter(|it| it.rule == binding.rule).map(|it| it.case.clone());
    let is_own = |case: &String| table.parse_inputs(case).is_ok_and(|inputs| space.case(row, &inputs).is_some());
    let requirement = row.clause.cites.first().cloned();
    Some(Scenario {
        id: ScenarioId::derive([binding.id.as_str(), &row.label]),
        binding: binding.id.clone(),
        row: row.label.clone(),
        growth: None,
        found_cases: Vec::new(),
        name: format!("{}, {situation}", table.name),
        functionality: requirement.as_ref().and_then(|id| knowledge.functionality_of(id)).map(|found| found.id.clone()),
        requirement,
        preconditions,
        action: format!("Call {}", binding.driver.function),
        expected_outcome,
        constraints: constraints
            .into_iter()
            .filter_map(|(kind, text)| Some(Constraint { kind, description: text? }))
            .collect(),
        extra_cases: Vec::new(),
        suspected_cases: suspected.filter(is_own).collect(),
        oracle: None,
        review: Review { basis: scenario_basis(table, row), ..Review::proposed_by_engine() },
    })
}

/// A case in a few words: what holds, without what does not.
pub fn label(table: &Table, inputs: &Inputs) -> String {
    Some(words(&table.inputs, inputs).join(", "))
        .filter(|label| !label.is_empty())
        .unwrap_or_else(|| "ordinary case".into())
}

fn words(fields: &[Field], values: &Inputs) -> Vec<String> {
    let word = |field: &Field| match (values.get(&field.name)?, &field.ty) {
        (Value::Choice(answer), Type::YesNo) => (answer != NO).then(|| field.name.clone()),
        (Value::Choice(member), _) if member == OTHER => Some(format!("{OTHER} {}", field.name)),
        (Value::Choice(member), ty) => (ty.choices().len() > 1).then(|| member.clone()),
        (Value::List(records), _) if records.is_empty() => Some(format!("no {}", field.name)),
        (Value::List(records), ty) => Some(format!(
            "{} {}",
            field.name,
            records.iter().map(|record| words(ty.fields(), record).join(" ")).join(" then ")
        )),
        (value, _) => {
            let shown = field.show(value);
            Some(if shown.ends_with(&field.name) { shown } else { format!("{} {shown}", field.name) })
        }
    };
    fields.iter().filter_map(word).collect()
}
