//! CSV: plain, and as TestRail's and Xray's importers take it.

use csv::{QuoteStyle, Result, Terminator, WriterBuilder};
use itertools::Itertools;
use proviso_domain::{AcceptanceCase, StepRole};

use super::cells::{CASE_COLUMNS, MAX_CELL, earlier, lines, numbered, quotes, remark};
use crate::text::{clipped, one_line, one_word};

/// Without it, Excel reads the file in the machine's own code page.
const BYTE_ORDER_MARK: &str = "\u{feff}";
/// Within both TestRail's titles and Jira's summaries, with room for the mark that `inert` may add.
const MAX_TITLE: usize = 249;

pub fn plain(cases: &[AcceptanceCase]) -> Result<Vec<u8>> {
    let rows = cases.iter().map(|case| CASE_COLUMNS.map(|column| (column.cell)(case)));
    write(BYTE_ORDER_MARK, CASE_COLUMNS.map(|column| column.heading), rows)
}

/// One row for each case, for the "Test Case (Text)" template.
pub fn testrail(cases: &[AcceptanceCase]) -> Result<Vec<u8>> {
    let row = |case: &AcceptanceCase| {
        // TestRail starts a subsection at each `>`.
        let sections = [&case.origin.functionality, &case.origin.rule].map(|name| one_line(name).replace('>', "›"));
        let preconditions = [description(case), numbered(earlier(case))];
        [
            title(case),
            sections.join(" > "),
            "Acceptance".into(),
            preconditions.iter().filter(|part| !part.is_empty()).join("\n\n"),
            numbered(case.steps.iter().filter(|step| step.role != StepRole::Earlier)),
            lines(&case.expected),
            case.origin.requirements.iter().map(|cited| one_word(cited.id.as_str())).join(", "),
        ]
    };
    let headings = ["Title", "Section", "Type", "Preconditions", "Steps", "Expected Result", "References"];
    write("", headings, cases.iter().map(row))
}

/// One row for each step. Rows with the same id are one test, which the first of them describes.
pub fn xray(cases: &[AcceptanceCase]) -> Result<Vec<u8>> {
    let rows = cases.iter().flat_map(|case| {
        let labels = case.origin.requirements.iter().map(|cited| one_word(cited.id.as_str()));
        let mut about = Some([description(case), labels.chain([case.kind.label().into()]).join(";")]);
        case.steps.iter().map(move |step| {
            let [description, labels] = about.take().unwrap_or_default();
            let (action, data, result) = (step.action.clone(), lines(&step.inputs), lines(&step.expected));
            [case.id.to_string(), title(case), "Manual".into(), description, labels, action, data, result]
        })
    });
    write("", ["Test ID", "Summary", "Test Type", "Description", "Labels", "Action", "Data", "Result"], rows)
}

/// It starts with the id, which both tools would otherwise lose.
fn title(case: &AcceptanceCase) -> String {
    clipped(&one_line(&format!("{} {}", case.id, case.title)), MAX_TITLE).into_owned()
}

fn description(case: &AcceptanceCase) -> String {
    [quotes(&case.origin).as_str()].into_iter().chain(remark(case)).filter(|part| !part.is_empty()).join("\n")
}

fn write<const N: usize>(start: &str, headings: [&str; N], rows: impl Iterator<Item = [String; N]>) -> Result<Vec<u8>> {
    let mut builder = WriterBuilder::new();
    let mut writer = builder.quote_style(QuoteStyle::Always).terminator(Terminator::CRLF).from_writer(Vec::from(start));
    writer.write_record(headings)?;
    for row in rows {
        writer.write_record(row.map(|cell| clipped(&inert(cell), MAX_CELL).into_owned()))?;
    }
    Ok(writer.into_inner().map_err(csv::IntoInnerError::into_error)?)
}

/// A spreadsheet runs a cell that starts like a formula, quoted or not. After an apostrophe it is text.
fn inert(cell: String) -> String {
    let runs = cell.starts_with(['\t', '\r', '\n'])
        || cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if runs { format!("'{cell}") } else { cell }
}
