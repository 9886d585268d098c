//! A workbook with the cases, their coverage and the open questions. Users' text goes only into string cells.

use itertools::Itertools;
use proviso_domain::{Acceptance, BusinessScenario, CaseNote, OpenQuestion, Share};
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, FormatAlign, Workbook, Worksheet, XlsxError};

use super::cells::{CASE_COLUMNS, Column, MAX_CELL, column, quotes};
use crate::text::clipped;

type Result<T = ()> = std::result::Result<T, XlsxError>;

const SCENARIO_COLUMNS: [Column<BusinessScenario>; 8] = [
    column("Functionality", 22, |it| it.origin.functionality.clone()),
    column("Rule", 22, |it| it.origin.rule.clone()),
    column("Row", 7, |it| it.origin.row.clone()),
    column("Business scenario", 50, |it| it.name.clone()),
    column("Status", 11, |it| it.status.label().into()),
    column("Reason", 50, |it| it.reason.clone()),
    column("Cases", 40, |it| it.cases.iter().join(", ")),
    column("Requirements", 70, |it| quotes(&it.origin)),
];
const QUESTION_COLUMNS: [Column<OpenQuestion>; 7] = [
    column("ID", 12, |it| it.id.to_string()),
    column("Functionality", 22, |it| it.origin.functionality.clone()),
    column("Rule", 22, |it| it.origin.rule.clone()),
    column("Kind", 12, |it| it.kind.name().into()),
    column("Question", 70, |it| it.text.clone()),
    column("Example", 36, |it| it.example.clone()),
    column("Requirements", 70, |it| quotes(&it.origin)),
];
const NOTE_COLUMNS: [Column<CaseNote>; 2] =
    [column("Rule", 30, |it| it.rule.clone()), column("Note", 110, |it| it.text.clone())];

pub fn workbook(acceptance: &Acceptance) -> Result<Vec<u8>> {
    let mut workbook = Workbook::new();
    // The default is the present moment, which would make every export differ.
    workbook.set_properties(&DocProperties::new().set_creation_datetime(&ExcelDateTime::from_ymd(2000, 1, 1)?));
    sheet(&mut workbook, "Cases", &CASE_COLUMNS, &acceptance.cases)?;
    coverage(workbook.add_worksheet().set_name("Coverage")?, acceptance)?;
    sheet(&mut workbook, "Scenarios", &SCENARIO_COLUMNS, &acceptance.scenarios)?;
    sheet(&mut workbook, "Questions", &QUESTION_COLUMNS, &acceptance.questions)?;
    if !acceptance.notes.is_empty() {
        sheet(&mut workbook, "Notes", &NOTE_COLUMNS, &acceptance.notes)?;
    }
    workbook.save_to_buffer()
}

/// Adds a sheet with a row for each item.
pub fn sheet<T>(workbook: &mut Workbook, name: &str, columns: &[Column<T>], items: &[T]) -> Result {
    let sheet = workbook.add_worksheet().set_name(name)?;
    headings(sheet, columns.iter().map(|column| (column.heading, column.width)))?;
    let text = text_format();
    for (row, item) in (1..).zip(items) {
        for (at, column) in (0..).zip(columns) {
            sheet.write_string_with_format(row, at, clipped(&(column.cell)(item), MAX_CELL), &text)?;
        }
    }
    sheet.autofilter(0, 0, items.len() as u32, columns.len() as u16 - 1)?;
    Ok(())
}

fn coverage(sheet: &mut Worksheet, acceptance: &Acceptance) -> Result {
    headings(sheet, [("Functionality", 44), ("Business scenarios", 20), ("With a case", 14), ("Coverage", 12)])?;
    let (text, percent) = (text_format(), Format::new().set_num_format("0%"));
    let parts = acceptance.by_functionality().into_iter().map(|it| (it.name, it.share));
    for (row, (name, share)) in (1..).zip([("In all".to_owned(), acceptance.share())].into_iter().chain(parts)) {
        let Share { covered, total } = share;
        sheet.write_string_with_format(row, 0, clipped(&name, MAX_CELL), &text)?;
        sheet.write_number(row, 1, total as f64)?.write_number(row, 2, covered as f64)?;
        sheet.write_number_with_format(row, 3, share.percent() as f64 / 100.0, &percent)?;
    }
    Ok(())
}

fn headings(sheet: &mut Worksheet, columns: impl IntoIterator<Item = (&'static str, u8)>) -> Result {
    let format = Format::new().set_bold().set_background_color(0xEA_EA_F1);
    for (at, (heading, width)) in (0..).zip(columns) {
        sheet.set_column_width(at, width)?.write_string_with_format(0, at, heading, &format)?;
    }
    sheet.set_freeze_panes(1, 0)?;
    Ok(())
}

/// The quote prefix keeps a cell text after someone has edited it, too.
fn text_format() -> Format {
    Format::new().set_text_wrap().set_align(FormatAlign::Top).set_quote_prefix()
}
