//! One feature file: a `Rule` for each rule, and a `Scenario Outline` for the cases of a row that take the same steps.

use std::collections::HashSet;

use itertools::Itertools;
use proviso_domain::{Acceptance, AcceptanceCase, CaseStep, Named, Shown, StepRole};

use super::cells::remark;
use crate::text::{one_line, one_word};

pub fn feature(acceptance: &Acceptance) -> String {
    let mut lines = vec!["Feature: Acceptance cases".to_owned()];
    lines.extend(acceptance.notes.iter().map(|note| format!("  # Note: {}", one_line(&note.to_string()))));
    for rule in acceptance.cases.chunk_by(|a, b| a.origin.rule_id == b.origin.rule_id) {
        let origin = &rule[0].origin;
        lines.push(format!("\n  # Functionality: {}", one_line(&origin.functionality)));
        lines.push(format!("  Rule: {}", one_line(&origin.rule)));
        for row in rule.chunk_by(|a, b| a.origin.row == b.origin.row) {
            let mut alike = row.iter().into_group_map_by(|case| shape(case));
            for cases in row.iter().filter_map(|case| alike.remove(&shape(case))) {
                lines.extend(Outline::new(&cases).write());
            }
        }
    }
    lines.join("\n") + "\n"
}

/// What the cases of one outline have in common: all but their values.
fn shape(case: &AcceptanceCase) -> impl std::hash::Hash + Eq + '_ {
    let names = |values: &Named<Shown>| values.0.iter().map(|(name, _)| name.clone()).collect_vec();
    let steps = case.steps.iter().map(|step| (step.role, &step.action, names(&step.inputs), names(&step.expected)));
    (steps.collect_vec(), case.origin.requirements.iter().map(|cited| &cited.id).collect_vec(), case.unclear)
}

struct Outline<'a> {
    cases: &'a [&'a AcceptanceCase],
    /// What users wrote between `<` and `>`. Cucumber would fill it in, so no column gets such a name.
    taken: HashSet<String>,
    /// The `Examples` table, each column with its heading first.
    columns: Vec<Vec<String>>,
}

impl<'a> Outline<'a> {
    fn new(cases: &'a [&'a AcceptanceCase]) -> Self {
        let steps = cases.iter().flat_map(|case| &case.steps);
        let texts = steps.map(|step| format!("{} {} {}", step.action, step.inputs, step.expected));
        let text = one_line(&texts.chain([cases[0].statement.clone()]).join(" "));
        let taken = text.split('<').skip(1).filter_map(|rest| Some(rest.split_once('>')?.0.to_owned())).collect();
        Self { cases, taken, columns: Vec::new() }
    }

    fn write(mut self) -> Vec<String> {
        let first = self.cases[0];
        let id = self.column("case", self.cases.iter().map(|case| case.id.to_string()).collect());
        self.column("kind", self.cases.iter().map(|case| case.kind.label().into()).collect());

        let cited = &first.origin.requirements;
        let mut lines = vec![String::new()];
        lines.extend(cited.iter().map(|cited| format!("    # {}", one_line(&cited.to_string()))));
        lines.extend(remark(first).map(|remark| format!("    # {remark}")));
        let tags = cited.iter().map(|cited| one_word(cited.id.as_str())).chain(first.unclear.then(|| "unclear".into()));
        lines.extend(Some(tags.map(|tag| format!("@{tag}")).join(" ")).filter(|it| !it.is_empty()).map(indent(4)));
        lines.push(format!("    Scenario Outline: {id} {}", one_line(&first.statement)));

        let mut previous = "";
        for index in 0..first.steps.len() {
            for (keyword, text, table) in self.step(index) {
                lines.push(format!("      {} {text}", if keyword == previous { "And" } else { keyword }));
                lines.extend(aligned(&table).map(indent(8)));
                previous = keyword;
            }
        }
        let rows = (0..=self.cases.len()).map(|row| self.columns.iter().map(|it| it[row].clone()).collect_vec());
        lines.push("\n      Examples:".into());
        lines.extend(aligned(&rows.collect_vec()).map(indent(8)));
        lines
    }

    /// Each line's keyword, text and data table.
    fn step(&mut self, index: usize) -> Vec<(&'static str, String, Vec<Vec<String>>)> {
        let CaseStep { role, action, .. } = &self.cases[0].steps[index];
        let inputs = self.values(index, |step| &step.inputs).into_iter().map(Vec::from).collect_vec();
        let action = format!("\"{}\"", one_line(action).replace('"', "\\\""));
        let with = if inputs.is_empty() { "" } else { " with:" };
        let (mut lines, outcome) = match role {
            StepRole::Earlier => (vec![("Given", format!("{action} was done{with}"), inputs)], "Given"),
            StepRole::Action => (vec![("When", format!("{action} is done{with}"), inputs)], "Then"),
            StepRole::Comparison => (Vec::new(), "Then"),
        };
        for [name, value] in self.values(index, |step| &step.expected) {
            lines.push((outcome, format!("\"{}\" is \"{}\"", one_line(&name), one_line(&value)), Vec::new()));
        }
        lines
    }

    /// Names with their placeholders. What an earlier step has in every case is written in place.
    fn values(&mut self, index: usize, part: fn(&CaseStep) -> &Named<Shown>) -> Vec<[String; 2]> {
        let cases = self.cases;
        let step = &cases[0].steps[index];
        let named = |(at, (name, _)): (usize, &(String, Shown))| {
            let mut values = cases.iter().map(|case| part(&case.steps[index]).0[at].1.to_string()).collect_vec();
            let value = match step.role {
                StepRole::Earlier if values.iter().all_equal() => values.swap_remove(0),
                StepRole::Earlier => self.column(&format!("earlier {name}"), values),
                _ => self.column(name, values),
            };
            [name.clone(), value]
        };
        part(step).0.iter().enumerate().map(named).collect()
    }

    /// Returns its placeholder. Some Cucumbers put a heading into a regular expression, so it has no punctuation.
    fn column(&mut self, name: &str, mut values: Vec<String>) -> String {
        let plain = one_line(&name.replace(|letter: char| !letter.is_alphanumeric(), " "));
        let plain = if plain.is_empty() { "value".to_owned() } else { plain };
        let mut heading = plain.clone();
        for number in 2.. {
            if self.taken.insert(heading.clone()) {
                break;
            }
            heading = format!("{plain} {number}");
        }
        let placeholder = format!("<{heading}>");
        values.insert(0, heading);
        self.columns.push(values);
        placeholder
    }
}

fn indent(width: usize) -> impl Fn(String) -> String {
    move |line| format!("{:width$}{line}", "")
}

fn aligned(rows: &[Vec<String>]) -> impl Iterator<Item = String> + use<> {
    /// One long value should not widen every line of the file.
    const WIDEST: usize = 60;
    let rows = rows.iter().map(|row| row.iter().map(|cell| escaped(cell)).collect_vec()).collect_vec();
    let width = |at: usize| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0).min(WIDEST);
    let widths = (0..rows.first().map_or(0, Vec::len)).map(width).collect_vec();
    rows.into_iter().map(move |row| {
        format!("| {} |", row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}")).join(" | "))
    })
}

fn escaped(cell: &str) -> String {
    let breaks = ['\r', '\n', '\u{85}', '\u{2028}', '\u{2029}'];
    cell.replace('\\', "\\\\").replace('|', "\\|").replace("\r\n", "\n").replace(breaks, "\\n")
}
