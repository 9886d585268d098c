//! Excel workbooks, with each value as its format shows it: 15%, not 0.15.

use std::collections::HashMap;
use std::io::Cursor;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use itertools::Itertools;
use proviso_domain::{Block, Position};
use ssfmt::{DateSystem, FormatOptions};

use super::Value;
use crate::error::{Fault, MAX_CELLS, MAX_TEXT_BYTES, Read, limit, limit_bytes};
use crate::markup::{self, Xml, is_on};
use crate::text::passage;
use crate::{archive, figure};

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub fn read_xlsx(bytes: &[u8]) -> Read<Vec<Block>> {
    let members = archive::unpack_office(bytes)?;
    let mut unstruck = HashMap::new();
    for name in members.keys().filter(|name| *name == "xl/sharedStrings.xml" || name.starts_with("xl/worksheets/sheet"))
    {
        unstruck.extend(self::unstruck(&archive::text(&members, name)?)?);
    }
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(Fault::damaged)?;
    let mut pictures = workbook.pictures_with_metadata().into_iter().into_group_map_by(|it| it.sheet_name.clone());
    let sheets = workbook.sheets_metadata().iter();
    let sheets = sheets.filter(|sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet);
    let mut blocks = Vec::new();
    let mut totals = (0, 0);
    for name in sheets.map(|sheet| sheet.name.clone()).collect_vec() {
        let mut own = super::blocks(&format!("{name}!"), values(&mut workbook, &name, &unstruck, &mut totals)?)?;
        let at = |row: u32, column: u32| {
            Position::Cell(format!("{name}!{}{}", super::column_name(column as usize), row + 1))
        };
        let pictures = pictures.remove(&name).unwrap_or_default();
        own.extend(pictures.iter().map(|it| figure::held(figure::image(&it.data), "", at(it.row, it.col))));
        if !own.is_empty() {
            blocks.push(Block::Heading { level: 1, text: passage(&name, at(0, 0)) });
            blocks.extend(own);
        }
    }
    Ok(blocks)
}

/// `totals` counts the workbook's cells and their bytes.
fn values(
    workbook: &mut Workbook<'_>,
    sheet: &str,
    unstruck: &HashMap<String, String>,
    (count, bytes): &mut (usize, usize),
) -> Read<Vec<Value>> {
    let merges = workbook.merge_cells_by_sheet_name(sheet).map_err(Fault::damaged)?;
    let merges: HashMap<_, _> = merges.into_iter().map(|merge| (merge.start, merge.end)).collect();
    let date_system = if workbook.has_1904_epoch() { DateSystem::Date1904 } else { DateSystem::Date1900 };
    let options = FormatOptions { date_system, ..FormatOptions::default() };
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(Fault::damaged)?;
    let mut values = Vec::new();
    while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(Fault::damaged)? {
        let style = cells.styles().get(style);
        let font = style.and_then(|style| style.font.as_ref());
        let format = style.and_then(|style| style.number_format.as_ref());
        let number = |number: f64| {
            let code = match format.map(|format| (format.format_id, format.format_code.as_str())) {
                // The built-in short date follows the reader's locale.
                Some((Some(14), _)) => "yyyy-mm-dd",
                Some((_, code)) if !code.is_empty() => code,
                _ => "General",
            };
            ssfmt::format(number, code, &options).unwrap_or_else(|_| number.to_string())
        };
        let text = match cell.get_value() {
            _ if font.is_some_and(|font| font.has_strikethrough()) => continue,
            DataRef::Empty => continue,
            DataRef::SharedString(text) => unstruck.get(*text).cloned().unwrap_or_else(|| text.to_string()),
            DataRef::String(text) => unstruck.get(text).unwrap_or(text).clone(),
            DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
            DataRef::Int(value) => number(*value as f64),
            DataRef::Float(value) => number(*value),
            DataRef::DateTime(value) => number(value.as_f64()),
            DataRef::Bool(value) => value.to_string().to_uppercase(),
            DataRef::Error(error) => error.to_string(),
        };
        (*count, *bytes) = (*count + 1, *bytes + text.len());
        limit(*count, MAX_CELLS, "table cells").and(limit_bytes(*bytes, MAX_TEXT_BYTES, "of text"))?;
        let start = cell.get_position();
        let end = merges.get(&start).unwrap_or(&start);
        let range = |first: u32, last: u32| first as usize..last.max(first) as usize + 1;
        let is_bold = font.is_some_and(|font| font.is_bold());
        values.push(Value { rows: range(start.0, end.0), columns: range(start.1, end.1), text, is_bold });
    }
    Ok(values)
}

/// What is left of each text that is struck through in part. Calamine gives only the whole.
fn unstruck(part: &str) -> Read<HashMap<String, String>> {
    if !part.contains("strike ") && !part.contains("strike/") {
        return Ok(HashMap::new());
    }
    let tree = markup::parse(part)?;
    let texts = tree.descendants().filter(|it| matches!(it.name(), "si" | "is")).map(|string| {
        let runs = |with_struck: bool| {
            let kept = string.all("r").filter(|run| with_struck || !run.get("rPr/strike").is_some_and(is_on));
            kept.filter_map(|run| run.get("t")?.text()).collect::<String>()
        };
        (runs(true), runs(false))
    });
    Ok(texts.filter(|(whole, left)| whole != left).collect())
}
