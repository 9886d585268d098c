//! Spreadsheets. A sheet has no tables of its own, so they are found by the gaps between cells.

mod csv;
mod xlsx;

use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use proviso_domain::{Block, Position, Style};
use regex::Regex;

pub use self::csv::read_csv;
pub use self::xlsx::read_xlsx;
use crate::error::Read;
use crate::flow::Flow;
use crate::table;
use crate::text::Text;

static ITEM: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^\s*(?:[-*•]|\d{1,2}[.)])\s+").unwrap());

/// A cell that shows something.
struct Value {
    rows: Range<usize>,
    columns: Range<usize>,
    text: String,
    is_bold: bool,
}

/// `sheet` is empty, or a name and `!`.
fn blocks(sheet: &str, mut values: Vec<Value>) -> Read<Vec<Block>> {
    values.retain(|value| !value.text.trim().is_empty());
    values.sort_by_key(|value| (value.rows.start, value.columns.start));
    let mut stacks: Vec<Vec<Value>> = Vec::new();
    for band in between_gaps(values, |value| &value.rows) {
        match stacks.last_mut().filter(|above| continues(above, &band)) {
            Some(above) => above.extend(band),
            None => stacks.push(band),
        }
    }
    let mut blocks = Vec::new();
    for values in stacks.into_iter().flat_map(side_by_side) {
        blocks.extend(table::blocks(values.into_iter().map(|value| cell(sheet, value)).collect())?);
    }
    Ok(blocks)
}

/// Cuts wherever no value covers a row, or a column. The values come in that order.
fn between_gaps(values: Vec<Value>, extent: fn(&Value) -> &Range<usize>) -> Vec<Vec<Value>> {
    let (mut groups, mut end) = (Vec::<Vec<Value>>::new(), 0);
    for value in values {
        let is_apart = extent(&value).start > end;
        end = end.max(extent(&value).end);
        match groups.last_mut().filter(|_| !is_apart) {
            Some(group) => group.push(value),
            None => groups.push(vec![value]),
        }
    }
    groups
}

fn first_row(values: &[Value]) -> &[Value] {
    &values[..values.partition_point(|value| value.rows.start == values[0].rows.start)]
}

/// Whether the rows under a gap are more of the table above it, rather than a note or a table with its own header.
fn continues(above: &[Value], band: &[Value]) -> bool {
    let (top, row) = (first_row(band), above.last().map_or(0, |last| last.rows.start));
    let last = &above[above.partition_point(|value| value.rows.start < row)..];
    let has_figure = |value: &Value| value.text.contains(|c: char| c.is_ascii_digit());
    let is_header = top.iter().all(|value| value.is_bold)
        || !top.iter().any(has_figure) && last.iter().any(has_figure) && band[top.len()..].iter().any(has_figure);
    let known = |column: usize| above.iter().take(1000).any(|value| value.columns.contains(&column));
    top.len() > 1 && last.len() > 1 && !is_header && top.iter().all(|value| known(value.columns.start))
}

/// An empty column divides tables only where they start or end on different rows.
fn side_by_side(mut values: Vec<Value>) -> Vec<Vec<Value>> {
    values.sort_by_key(|value| value.columns.start);
    let rows = |values: &[Value]| values.iter().map(|value| value.rows.start).minmax().into_option();
    let is_wide = |values: &[Value]| !values.iter().map(|value| value.columns.start).all_equal();
    let groups = between_gaps(values, |value| &value.columns).into_iter().coalesce(|mut left, right| {
        if is_wide(&left) && is_wide(&right) && rows(&left) != rows(&right) {
            return Err((left, right));
        }
        left.extend(right);
        Ok(left)
    });
    groups.collect()
}

fn cell(sheet: &str, Value { rows, columns, text, is_bold }: Value) -> table::Cell {
    let at = Position::Cell(format!("{sheet}{}{}", column_name(columns.start), rows.start + 1));
    let mut flow = Flow::default();
    for line in text.lines() {
        let item = ITEM.find(line).filter(|_| line != text).map(|marker| &line[marker.end()..]);
        let mut words = Text::new(at.clone());
        words.push(item.unwrap_or(line), is_bold.then_some(Style::Strong));
        let paragraph = vec![Block::Paragraph(words.finish())];
        if item.is_some() { flow.item(0, String::new(), paragraph) } else { flow.extend(paragraph) }
    }
    table::Cell { rows, columns, at, is_header: false, blocks: flow.finish() }
}

fn column_name(index: usize) -> String {
    let before = (index / 26).checked_sub(1).map(column_name).unwrap_or_default();
    format!("{before}{}", char::from(b'A' + (index % 26) as u8))
}
