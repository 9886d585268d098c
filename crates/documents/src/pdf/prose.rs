//! Lines into paragraphs, headings, lists and footnotes.

use std::sync::LazyLock;

use itertools::Itertools;
use proviso_domain::{Block, Position, Style};
use regex::Regex;

use super::Norm;
use super::columns::{Column, Item};
use super::lines::Line;
use super::tables::Part;
use crate::error::Read;
use crate::flow::Flow;
use crate::{figure, table};

static CONTENTS_ENTRY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(\. ?){5,} ?\d+$").unwrap());
static SECTION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(\d{1,2}(?:\.\d{1,2})*)\.? \p{L}").unwrap());

enum Unit {
    Paragraph(Paragraph),
    Table(Part),
    Figure(Block),
}

struct Paragraph {
    /// Each with its page.
    lines: Vec<(u32, Line)>,
    /// From the left of its column.
    indent: f64,
    /// How much room its last line left.
    room: f64,
    notes: Vec<Block>,
}

pub(super) fn blocks(pages: Vec<Vec<Column>>, norm: &Norm) -> Read<Vec<Block>> {
    let mut units = Vec::new();
    for mut columns in pages {
        let mut notes = super::notes::take(&mut columns, norm);
        for column in columns {
            add_column(column, &mut notes, &mut units, norm);
        }
    }
    let sizes =
        units.iter().filter_map(|unit| if let Unit::Paragraph(own) = unit { own.heading_size(norm) } else { None });
    let sizes = sizes.sorted().rev().dedup().collect_vec();
    let mut flow = Flow::default();
    let mut indents: Vec<f64> = Vec::new();
    for unit in units {
        match unit {
            Unit::Paragraph(paragraph) => paragraph.place(&sizes, &mut indents, &mut flow, norm),
            Unit::Table(part) => flow.extend(table::blocks(part.cells)?),
            Unit::Figure(figure) => flow.extend([figure]),
        }
    }
    Ok(flow.finish())
}

fn add_column(Column { page, right, items }: Column, notes: &mut Vec<Block>, units: &mut Vec<Unit>, norm: &Norm) {
    let left = items.iter().filter_map(Item::line).map(|line| line.bounds.x0).fold(f64::MAX, f64::min);
    let left = if right.is_some() { left } else { 0.0 };
    let mut items = items.into_iter();
    let mut is_first = true;
    loop {
        let lines = items.as_slice().iter().map_while(Item::line).collect_vec();
        let unit = match Part::aligned(&lines, is_first && matches!(units.last(), Some(Unit::Table(_))), page, norm) {
            Some((part, length)) => items.nth(length - 1).map(|_| Unit::Table(part)),
            None => match items.next() {
                None => break,
                Some(Item::Table(ruled)) => Some(Unit::Table(ruled.read(page, norm))),
                Some(Item::Picture(it)) => {
                    Some(Unit::Figure(figure::held(it.picture, it.caption, Position::Page(page))))
                }
                Some(Item::Line(line)) if CONTENTS_ENTRY.is_match(&line.text()) => None,
                Some(Item::Line(mut line)) => {
                    let notes = super::notes::referred_to(&mut line, notes);
                    let (indent, room) = (line.bounds.x0 - left, right.unwrap_or(norm.right) - line.bounds.x1);
                    Some(Unit::Paragraph(Paragraph { lines: vec![(page, line)], indent, room, notes }))
                }
            },
        };
        match (units.last_mut(), unit) {
            (Some(Unit::Paragraph(above)), Some(Unit::Paragraph(next))) if above.runs_into(&next, is_first, norm) => {
                above.lines.extend(next.lines);
                above.notes.extend(next.notes);
                above.room = next.room;
            }
            (Some(Unit::Table(above)), Some(Unit::Table(next))) if is_first => {
                let apart = above.go_on(next);
                units.extend(apart.map(Unit::Table));
            }
            (_, unit) => units.extend(unit),
        }
        is_first = false;
    }
}

impl Paragraph {
    /// `next` is one line. After a break it opens a column or a page, so no gap says anything.
    fn runs_into(&self, next: &Self, after_break: bool, norm: &Norm) -> bool {
        let (above, below) = (&self.lines[self.lines.len() - 1].1, &next.lines[0].1);
        let (upper, lower) = (above.text(), below.text());
        let is_code = above.is_all(Style::Code) && below.is_all(Style::Code) && !norm.words.is_typewritten;
        let leading = if above.size > 1.1 * norm.size { norm.leading.max(0.4) } else { norm.leading };
        if (above.size - below.size).abs() > 0.6 || !after_break && below.gap_under(above) > leading + 0.22 {
            return false;
        }
        let first_word = below.glyphs().take_while(|glyph| glyph.text != " ").take(24).last();
        let needed = first_word.map_or(0.0, |last| last.bounds.x1 - below.bounds.x0) + below.size;
        let is_short = self.room
            > needed + if upper.ends_with(['.', ':', '!', '?', '。', '：']) { 0.0 } else { 6.0 * below.size };
        let is_closed = upper.ends_with(['.', ':', ';', '!', '?', '。', '；', '：']);
        let is_item = self.lines[0].1.marker().is_some();
        match below.marker() {
            _ if is_code => true,
            // A sentence can also break before a dash, or before its last figure and the full stop.
            Some(_) if is_short || is_closed || lower.starts_with('•') => false,
            Some(_) if is_item && (next.indent - self.indent).abs() < 0.8 * below.size => false,
            _ if lower.starts_with(char::is_lowercase) => true,
            _ if is_short || after_break && is_closed => false,
            _ if self.lines.iter().all(|(_, line)| line.is_all(Style::Strong)) && !below.is_all(Style::Strong) => {
                !is_closed && self.room < needed
            }
            // Books indent a paragraph's first line, and leave no gap.
            _ => {
                !(is_closed && !is_item && below.bounds.x0 - above.bounds.x0 > 0.7 * below.size && self.lines.len() > 1)
            }
        }
    }

    /// In half points.
    fn heading_size(&self, norm: &Norm) -> Option<i64> {
        let first = &self.lines[0].1;
        let is_bold = self.lines.iter().all(|(_, line)| line.is_all(Style::Strong));
        let stands_out =
            first.size > norm.size * if is_bold { 1.04 } else { 1.12 } || is_bold && SECTION.is_match(&first.text());
        let is_sentence = self.lines[self.lines.len() - 1].1.text().ends_with(['.', '。']);
        (stands_out && self.lines.len() <= 3 && !is_sentence).then_some((2.0 * first.size).round() as i64)
    }

    /// `sizes` are those of all headings, from the largest. `indents` are those of the lists so far.
    fn place(mut self, sizes: &[i64], indents: &mut Vec<f64>, flow: &mut Flow, norm: &Norm) {
        let (page, first) = (self.lines[0].0, &self.lines[0].1);
        if let Some(size) = self.heading_size(norm) {
            // Sections and subsections can be set in one size.
            let depth = SECTION.captures(&first.text()).map_or(0, |number| number[1].split('.').count() + 1);
            let level = (sizes.partition_point(|other| *other > size) + 1).max(depth);
            flow.extend([Block::Heading { level: level.min(6) as u8, text: norm.words.join(&self.lines, page) }]);
        } else if self.lines.iter().all(|(_, line)| line.is_all(Style::Code))
            && !norm.words.is_typewritten
            && first.marker().is_none()
        {
            let text = self.lines.iter().map(|(_, line)| line.text()).join("\n");
            flow.extend(crate::diagram::code("", &text, &Position::Page(page)));
        } else if let Some((label, bytes)) = first.marker() {
            // Numbers are set flush right, so the indents of one list differ a little.
            let known = indents.iter().copied().find(|known| (known - self.indent).abs() < 0.8 * first.size);
            indents.extend(known.is_none().then_some(self.indent));
            self.lines[0].1.drop_start(bytes);
            flow.item(
                known.unwrap_or(self.indent) as i32,
                label,
                vec![Block::Paragraph(norm.words.join(&self.lines, page))],
            );
        } else {
            indents.clear();
            flow.extend([Block::Paragraph(norm.words.join(&self.lines, page))]);
        }
        flow.attach(self.notes);
    }
}
