//! A case as the cells of a table.

use itertools::Itertools;
use proviso_domain::{AcceptanceCase, CaseStep, Named, Origin, Shown, StepRole};

/// The most that Excel holds in a cell, in UTF-16 units.
pub const MAX_CELL: usize = 32_767;

pub struct Column<T> {
    pub heading: &'static str,
    /// In characters.
    pub width: u8,
    pub cell: fn(&T) -> String,
}

pub const fn column<T>(heading: &'static str, width: u8, cell: fn(&T) -> String) -> Column<T> {
    Column { heading, width, cell }
}

pub const CASE_COLUMNS: [Column<AcceptanceCase>; 12] = [
    column("ID", 13, |case| case.id.to_string()),
    column("Functionality", 20, |case| case.origin.functionality.clone()),
    column("Rule", 22, |case| case.origin.rule.clone()),
    column("Row", 7, |case| case.origin.row.clone()),
    column("Title", 44, |case| case.title.clone()),
    column("Kind", 11, |case| case.kind.label().into()),
    column("Earlier steps", 36, |case| numbered(earlier(case))),
    column("Inputs", 36, inputs),
    column("Expected", 28, |case| lines(&case.expected)),
    column("Stands for", 36, |case| case.classes.0.iter().map(|(name, it)| format!("{name}: {}", it.text)).join("\n")),
    column("Requirements", 70, |case| quotes(&case.origin)),
    column("Remark", 30, |case| remark(case).unwrap_or_default().into()),
];

pub fn lines(values: &Named<Shown>) -> String {
    values.0.iter().map(|(name, value)| format!("{name}: {value}")).join("\n")
}

pub fn quotes(origin: &Origin) -> String {
    origin.requirements.iter().join("\n")
}

pub fn remark(case: &AcceptanceCase) -> Option<&'static str> {
    case.unclear.then_some("The wording allows another reading, with another result.")
}

pub fn earlier(case: &AcceptanceCase) -> impl Iterator<Item = &CaseStep> {
    case.steps.iter().filter(|step| step.role == StepRole::Earlier)
}

/// One line for each step. The result of a later step has a cell of its own.
pub fn numbered<'a>(steps: impl Iterator<Item = &'a CaseStep>) -> String {
    let line = |(index, step): (usize, &CaseStep)| {
        let mut line = format!("{}. {}", index + 1, step.action);
        if !step.inputs.is_empty() {
            line += &format!(", with {}", step.inputs);
        }
        if step.role == StepRole::Earlier && !step.expected.is_empty() {
            line += &format!(" → {}", step.expected);
        }
        line
    };
    steps.enumerate().map(line).join("\n")
}

/// A relation has two sets of inputs.
fn inputs(case: &AcceptanceCase) -> String {
    match case.steps.iter().filter(|step| step.role == StepRole::Action).collect_vec()[..] {
        [only] => lines(&only.inputs),
        ref actions => numbered(actions.iter().copied()),
    }
}
