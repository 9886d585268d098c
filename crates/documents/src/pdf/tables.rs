//! Tables, whether lines rule them or only the alignment of their text does.

use std::ops::Range;

use itertools::Itertools;
use pdfplumber::{BBox, Color, Orientation, TableSettings};
use proviso_domain::{Block, Position, Style};

use super::Norm;
use super::lines::{Fragment, Glyph, Line};
use crate::table::Cell;

pub struct Ruled {
    pub bounds: BBox,
    cells: Vec<(BBox, Vec<Glyph>)>,
}

/// A table on one page. The next page may have more of it.
pub struct Part {
    pub cells: Vec<Cell>,
    /// Where each column starts.
    starts: Vec<f64>,
}

impl Ruled {
    pub fn find(page: BBox, rules: &[BBox]) -> Vec<Self> {
        let lines = rules.iter().map(|rule| {
            let BBox { x0, top, x1, bottom } = *rule;
            let (x0, top, x1, bottom, orientation) = match rule.width() > rule.height() {
                true => (x0, top.midpoint(bottom), x1, top.midpoint(bottom), Orientation::Horizontal),
                false => (x0.midpoint(x1), top, x0.midpoint(x1), bottom, Orientation::Vertical),
            };
            pdfplumber::Line { x0, top, x1, bottom, line_width: 1.0, stroke_color: Color::black(), orientation }
        });
        let bare =
            pdfplumber::Page::with_geometry(0, page.width(), page.height(), vec![], lines.collect(), vec![], vec![]);
        // One column is a box around text.
        let tables = bare
            .find_tables(&TableSettings::default())
            .into_iter()
            .filter(|it| edges(it.cells.iter().map(|it| it.bbox.x0)).len() > 1);
        tables
            .map(|it| Self { bounds: it.bbox, cells: it.cells.iter().map(|cell| (cell.bbox, Vec::new())).collect() })
            .collect()
    }

    pub fn cell_at(&mut self, glyph: &BBox) -> Option<&mut Vec<Glyph>> {
        let (x, y) = (glyph.x0.midpoint(glyph.x1), glyph.top.midpoint(glyph.bottom));
        let holds = |it: &BBox| (it.x0..it.x1).contains(&x) && (it.top..it.bottom).contains(&y);
        let cells = holds(&self.bounds).then_some(&mut self.cells)?;
        cells.iter_mut().find(|(bounds, _)| holds(bounds)).map(|(_, glyphs)| glyphs)
    }

    pub fn read(self, page: u32, norm: &Norm) -> Part {
        let starts = edges(self.cells.iter().map(|(it, _)| it.x0));
        let tops = edges(self.cells.iter().map(|(it, _)| it.top));
        let covered = |edges: &[f64], from: f64, to: f64| {
            edges.partition_point(|edge| *edge < from - 1.0)..edges.partition_point(|edge| *edge < to - 1.0)
        };
        let cells = self.cells.into_iter().map(|(it, glyphs)| {
            let (rows, columns) = (covered(&tops, it.top, it.bottom), covered(&starts, it.x0, it.x1));
            cell(rows, columns, Fragment::all(glyphs), page, norm)
        });
        Part { cells: cells.collect(), starts }
    }
}

fn edges(all: impl Iterator<Item = f64>) -> Vec<f64> {
    all.sorted_by(f64::total_cmp).dedup_by(|a, b| b - a < 1.0).collect()
}

fn cell(rows: Range<usize>, columns: Range<usize>, fragments: Vec<Fragment>, page: u32, norm: &Norm) -> Cell {
    let lines = Line::all(fragments).into_iter().map(|line| (page, line)).collect_vec();
    let blocks = vec![Block::Paragraph(norm.words.join(&lines, page))];
    Cell { rows, columns, at: Position::Page(page), is_header: false, blocks }
}

impl Part {
    /// The table with no rules that starts at the first line, and how many lines it takes. One that may be the rest
    /// of a table needs only one row.
    pub fn aligned(lines: &[&Line], may_go_on: bool, page: u32, norm: &Norm) -> Option<(Self, usize)> {
        // Cells that are centred from top to bottom have lines that overlap, side by side.
        let is_beside = |a: &Line, b: &Line| {
            b.gap_under(a) < -0.1 && (a.bounds.x1 < b.fragments[0].bounds.x0 || b.fragments[0].bounds.x1 < a.bounds.x0)
        };
        let has_cells = |at: usize| {
            lines[at].fragments.len() > 1
                || lines.get(at + 1).is_some_and(|next| is_beside(lines[at], next))
                || at > 0 && is_beside(lines[at - 1], lines[at])
        };
        let first = lines.first().filter(|first| has_cells(0) && first.size < 1.15 * norm.size)?;
        let mut columns = first.fragments.iter().map(|it| it.bounds.x0..it.bounds.x1).collect_vec();
        let mut length = 1;
        while let Some(widened) =
            lines.get(length).and_then(|line| fit(&columns, line, has_cells(length), lines[length - 1], norm))
        {
            (columns, length) = (widened, length + 1);
        }
        let (rows, lines) = ((0..length).filter(|at| has_cells(*at)).count(), &lines[..length]);
        if rows + usize::from(may_go_on) < 2 || lines.iter().all(|it| it.is_all(Style::Code)) {
            return None;
        }
        // A centred title may not overlap the short texts under it.
        let uses = |lines: &[&Line], column: &Range<f64>| {
            lines.iter().flat_map(|line| &line.fragments).any(|it| column.contains(&it.bounds.x0))
        };
        let (head, body) = lines.split_at(1);
        let is_title_of = |title: &Range<f64>, texts: &Range<f64>| {
            !uses(body, title) && !uses(head, texts) && head[0].fragments.len() > 1
        };
        let columns = columns
            .into_iter()
            .coalesce(|a, b| if is_title_of(&a, &b) || is_title_of(&b, &a) { Ok(a.start..b.end) } else { Err((a, b)) });
        let columns = columns.collect_vec();
        let is_padded = |at: usize| lines[at].gap_under(lines[at - 1]) > norm.leading + 0.15;
        let has_padding = (2..length).any(is_padded) || (1..length).any(|at| is_beside(lines[at - 1], lines[at]));
        let mut row = 0;
        let placed = lines.iter().enumerate().flat_map(|(at, line)| {
            let opens = line.bounds.x0 < columns[0].end && line.fragments.len() > 1;
            let runs_on = line.fragments.iter().all(|it| it.text().starts_with(char::is_lowercase));
            row += usize::from(at > 0 && (is_padded(at) || !has_padding && opens && !runs_on));
            let column = |it: &Fragment| columns.partition_point(|column| column.end <= it.bounds.x0);
            line.fragments.iter().map(|it| ((row, column(it)), it.clone())).collect_vec()
        });
        let cells = placed.into_group_map().into_iter();
        let cells = cells.map(|((row, column), own)| cell(row..row + 1, column..column + 1, own, page, norm)).collect();
        Some((Self { cells, starts: columns.iter().map(|column| column.start).collect() }, length))
    }

    /// The texts of a row, each with its column.
    fn row(&self, row: usize) -> impl Iterator<Item = (usize, &str)> {
        let texts =
            self.cells.iter().filter(|cell| cell.rows.start == row).filter_map(|cell| match cell.blocks.first()? {
                Block::Paragraph(own) if !own.text.is_empty() => Some((cell.columns.start, own.text.as_str())),
                _ => None,
            });
        texts.sorted()
    }

    /// Takes in the table that opens the next page, if it has the same columns.
    pub fn go_on(&mut self, mut next: Self) -> Option<Self> {
        let is_same = self.starts.len() == next.starts.len()
            && self.starts.iter().zip(&next.starts).all(|(a, b)| (a - b).abs() < 30.0);
        if !is_same {
            return Some(next);
        }
        let rows = self.cells.iter().map(|cell| cell.rows.end).max().unwrap_or(0);
        let is_header = self.row(0).eq(next.row(0));
        next.cells.retain(|cell| !is_header || cell.rows.start > 0);
        let mut first = usize::from(is_header);
        // The page may have ended inside a row.
        if next.row(first).any(|(_, text)| text.starts_with(char::is_lowercase))
            && next.row(first).all(|(column, _)| column > 0)
        {
            for rest in next.cells.extract_if(.., |cell| cell.rows.start == first) {
                let start = self.cells.iter_mut().find(|cell| cell.rows.end == rows && cell.columns == rest.columns);
                start.into_iter().for_each(|start| start.blocks.extend(rest.blocks.clone()));
            }
            first += 1;
        }
        next.cells.iter_mut().for_each(|cell| cell.rows = cell.rows.start + rows - first..cell.rows.end + rows - first);
        self.cells.extend(next.cells);
        None
    }
}

/// The columns once they hold the line, if it belongs to the table.
fn fit(columns: &[Range<f64>], line: &Line, has_cells: bool, above: &Line, norm: &Norm) -> Option<Vec<Range<f64>>> {
    let is_alone = !has_cells;
    // A lone text in the first column is a cell only if it runs on from the line above.
    let widest_gap = if is_alone && line.bounds.x0 < columns[0].end { norm.leading + 0.15 } else { 2.2 };
    let is_next_header = line.is_all(Style::Strong) && !above.is_all(Style::Strong);
    if line.gap_under(above) > widest_gap || line.size > 1.15 * above.size || is_next_header {
        return None;
    }
    let mut columns = columns.to_vec();
    for BBox { x0, x1, .. } in line.fragments.iter().map(|it| it.bounds) {
        let (from, to) = (columns.partition_point(|it| it.end <= x0), columns.partition_point(|it| it.start < x1));
        match to.saturating_sub(from) {
            0 if !is_alone => columns.insert(from, x0..x1),
            1 => columns[from] = columns[from].start.min(x0)..columns[from].end.max(x1),
            _ => return None,
        }
    }
    Some(columns)
}
