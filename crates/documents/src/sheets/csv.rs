//! CSV, with whichever delimiter the spreadsheet program chose.

use std::cmp::Reverse;

use ::csv::{ReaderBuilder, StringRecord};
use itertools::Itertools;
use proviso_domain::Block;

use super::Value;
use crate::error::{Fault, MAX_CELLS, Read, limit};

/// Commas come last, since they also stand in sentences and figures.
const DELIMITERS: [u8; 4] = *b"\t;|,";
const SAMPLE_ROWS: usize = 100;

pub fn read_csv(source: &str) -> Read<Vec<Block>> {
    let (delimiter, source) = match source.strip_prefix("sep=").and_then(|rest| rest.split_once('\n')) {
        Some((declared, rest)) if declared.len() == 1 => (declared.as_bytes()[0], rest),
        _ => (DELIMITERS.into_iter().min_by_key(|it| Reverse(agreement(source, *it))).unwrap_or(b','), source),
    };
    let mut values = Vec::new();
    let mut row = 0;
    let mut records = records(source, delimiter).peekable();
    while let Some(record) = records.next() {
        let (start, line) = record.position().map_or((0, 1), |at| (at.byte() as usize, at.line()));
        let raw = &source[start..];
        // The reader skips empty lines, which a spreadsheet shows as rows.
        row += raw.bytes().take_while(|byte| *byte == b'\n').count();
        // An open quote swallows every row after it.
        let swallowed = record.iter().next_back().is_some_and(|last| last.trim_end().contains('\n'));
        if records.peek().is_none() && swallowed && raw.matches('"').count() % 2 == 1 {
            return Err(Fault::Damaged(format!("a quotation mark that opens on line {line} is never closed")));
        }
        let cells = record.iter().enumerate().filter(|(_, text)| !text.is_empty());
        values.extend(cells.map(|(at, text)| Value {
            rows: row..row + 1,
            columns: at..at + 1,
            text: text.into(),
            is_bold: false,
        }));
        limit(values.len(), MAX_CELLS, "table cells")?;
        row += 1;
    }
    super::blocks("", values)
}

fn records(source: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    // With rows of any length and text that is already decoded, no record can fail.
    ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(source.as_bytes())
        .into_records()
        .flatten()
}

/// How many rows have the commonest number of cells, of those that the delimiter divides.
fn agreement(source: &str, delimiter: u8) -> usize {
    let widths = records(source, delimiter).take(SAMPLE_ROWS).map(|record| record.len()).filter(|width| *width > 1);
    widths.counts().into_values().max().unwrap_or(0)
}
