//! Turns cells that may be merged, nested or missing into plain tables, with a merged value in every cell it covers.

use std::collections::BTreeSet;
use std::ops::Range;

use itertools::Itertools;
use proviso_domain::{Block, Passage, Position, Style};

use crate::error::{MAX_CELLS, MAX_TEXT_BYTES, Read, limit, limit_bytes};
use crate::text::{BULLET, Text, is_bold};

pub struct Cell {
    pub rows: Range<usize>,
    pub columns: Range<usize>,
    pub at: Position,
    /// The format itself marks it as a header.
    pub is_header: bool,
    pub blocks: Vec<Block>,
}

struct Grid {
    cells: Vec<Cell>,
    texts: Vec<Passage>,
    /// The cell that covers each slot.
    rows: Vec<Vec<Option<usize>>>,
}

/// The tables, with the titles between them, and then the figures and footnotes of their cells.
pub fn blocks(mut cells: Vec<Cell>) -> Read<Vec<Block>> {
    cells.sort_by_key(|cell| (cell.rows.start, cell.columns.start));
    let is_page_layout = cells
        .iter()
        .any(|cell| cell.blocks.len() > 2 && cell.blocks.iter().any(|block| matches!(block, Block::Heading { .. })));
    let is_filled = |cell: &&Cell| !cell.blocks.iter().all(crate::tree::is_empty);
    if is_page_layout || cells.iter().filter(is_filled).map(|cell| cell.columns.start).all_equal() {
        return Ok(cells.into_iter().flat_map(|cell| cell.blocks).collect());
    }
    let mut after = Vec::new();
    let texts = cells.iter_mut().map(|cell| {
        let mut text = Text::new(cell.at.clone());
        flatten(std::mem::take(&mut cell.blocks), &mut text, &mut after);
        text.finish()
    });
    let texts = texts.collect_vec();
    Ok([Grid::new(cells, texts)?.blocks(), after].concat())
}

/// A cell is one passage, so what it holds is written out in order.
pub fn flatten(blocks: Vec<Block>, text: &mut Text, after: &mut Vec<Block>) {
    let next_line = |text: &mut Text| {
        if !text.as_str().is_empty() && !text.as_str().ends_with(' ') {
            text.wrap();
        }
    };
    for block in blocks {
        next_line(text);
        match block {
            Block::Heading { text: own, .. } | Block::Paragraph(own) => text.append(&own),
            Block::Quote(inner) => flatten(inner, text, after),
            Block::Code { text: code, .. } => text.push(&code, Some(Style::Code)),
            Block::List { items, .. } => {
                for item in items {
                    next_line(text);
                    text.push(BULLET, None);
                    flatten(item, text, after);
                }
            }
            Block::Table { header, rows } => {
                for row in [header].iter().chain(&rows).filter(|row| row.iter().any(|cell| !cell.text.is_empty())) {
                    next_line(text);
                    text.push(&format!("{BULLET}{}", row.iter().map(|cell| &cell.text).join(", ")), None);
                }
            }
            Block::Figure(_) | Block::Footnote { .. } | Block::Diagram(_) => after.push(block),
        }
    }
}

impl Grid {
    /// Without the rows and columns in which no text starts.
    fn new(cells: Vec<Cell>, texts: Vec<Passage>) -> Read<Self> {
        let kept = |start: fn(&Cell) -> usize| {
            let filled = cells.iter().zip(&texts).filter(|(_, text)| !text.text.is_empty());
            Vec::from_iter(filled.map(|(cell, _)| start(cell)).collect::<BTreeSet<_>>())
        };
        let (kept_rows, kept_columns) = (kept(|cell| cell.rows.start), kept(|cell| cell.columns.start));
        limit(kept_rows.len() * kept_columns.len(), MAX_CELLS, "table cells")?;
        let among = |kept: &[usize], range: &Range<usize>| {
            kept.partition_point(|it| *it < range.start)..kept.partition_point(|it| *it < range.end)
        };
        let mut rows = vec![vec![None; kept_columns.len()]; kept_rows.len()];
        let (mut slots, mut bytes) = (0, 0);
        for (index, cell) in cells.iter().enumerate() {
            let (down, across) = (among(&kept_rows, &cell.rows), among(&kept_columns, &cell.columns));
            slots += down.len() * across.len();
            bytes += down.len() * across.len() * texts[index].text.len();
            limit(slots, MAX_CELLS, "table cells").and(limit_bytes(bytes, MAX_TEXT_BYTES, "of text"))?;
            rows[down].iter_mut().for_each(|row| row[across.clone()].fill(Some(index)));
        }
        Ok(Self { cells, texts, rows })
    }

    fn blocks(&self) -> Vec<Block> {
        let mut blocks = Vec::new();
        let mut header: Option<Vec<Passage>> = None;
        let mut rest = self.rows.as_slice();
        while let Some(row) = rest.first() {
            if let Some(title) = self.title(row, header.is_none() && rest.len() > 2) {
                // Above the header it names the table, and heads no section.
                let styles = if header.is_none() { Vec::new() } else { title.styles.clone() };
                blocks.push(Block::Paragraph(Passage { styles, ..title.clone() }));
                rest = &rest[1..];
                continue;
            }
            let length = 1 + rest[1..].iter().take_while(|row| self.title(row, false).is_none()).count();
            let (own, later) = rest.split_at(length);
            let depth = if header.is_none() { self.header_depth(own) } else { 0 };
            let header = header.get_or_insert_with(|| self.header(&own[..depth], row));
            let rows = own[depth..].iter().map(|row| self.passages(row)).filter(|row| !same_text(row, header));
            let rows = rows.collect_vec();
            if !rows.is_empty() || later.is_empty() {
                blocks.push(Block::Table { header: header.clone(), rows });
            }
            rest = later;
        }
        blocks
    }

    /// A row that is one cell across the table, or above the header, a lone text in its first cell.
    fn title(&self, row: &[Option<usize>], above_header: bool) -> Option<&Passage> {
        let text = &self.texts[row[0]?];
        let is_alone = row[1..].iter().flatten().all(|cell| self.texts[*cell].text.is_empty());
        (row.iter().all_equal() || above_header && is_alone).then_some(text)
    }

    fn header_depth(&self, rows: &[Vec<Option<usize>>]) -> usize {
        let filled = |row: &'_ [Option<usize>]| {
            row.iter().flatten().copied().filter(|cell| !self.texts[*cell].text.is_empty()).collect_vec()
        };
        let stands_out = |cell: &usize| self.cells[*cell].is_header || is_bold(&self.texts[*cell]);
        let first = filled(&rows[0]);
        if !first.iter().all(stands_out) {
            let is_sentence = |text: &str| text.ends_with(['.', '。']) && text.len() > 30;
            // A name beside its value, a requirement beside its id, or only figures.
            let is_data = first.len() == 2 && stands_out(&first[0]) && rows[0].len() == 2
                || first.iter().any(|cell| is_sentence(&self.texts[*cell].text))
                || !first.iter().any(|cell| self.texts[*cell].text.contains(char::is_alphabetic));
            if is_data {
                return 0;
            }
        }
        // A merged title over several columns has their own titles under it.
        let has_groups = rows[0].iter().tuple_windows().any(|(a, b)| a.is_some() && a == b);
        let goes_on = |next: &Vec<Option<usize>>| {
            filled(next).iter().all(stands_out) || rows[0].iter().zip(next).any(|(a, b)| a.is_some() && a == b)
        };
        1 + usize::from(has_groups && rows.len() > 2 && goes_on(&rows[1]))
    }

    fn header(&self, rows: &[Vec<Option<usize>>], first: &[Option<usize>]) -> Vec<Passage> {
        let titles = self.passages(first).into_iter().enumerate().map(|(column, Passage { at, .. })| {
            let mut title = Text::new(at);
            for cell in rows.iter().filter_map(|row| row[column]).dedup() {
                title.push(" ", None);
                title.append(&self.texts[cell]);
            }
            title.finish()
        });
        titles.collect()
    }

    /// A merged value stands, for a citation, in the first cell of the row that is the row's own.
    fn passages(&self, row: &[Option<usize>]) -> Vec<Passage> {
        let own = row.iter().flatten().map(|cell| &self.cells[*cell]).min_by_key(|cell| usize::MAX - cell.rows.start);
        let passage = |slot: &Option<usize>| {
            let text = slot.map(|cell| self.texts[cell].clone()).unwrap_or_default();
            match own.filter(|own| slot.is_none_or(|cell| self.cells[cell].rows.start < own.rows.start)) {
                Some(own) => Passage { at: own.at.clone(), ..text },
                None => text,
            }
        };
        row.iter().map(passage).collect()
    }
}

/// As the header is, where it is repeated on a new page.
fn same_text(a: &[Passage], b: &[Passage]) -> bool {
    a.iter().map(|cell| &cell.text).eq(b.iter().map(|cell| &cell.text))
}
