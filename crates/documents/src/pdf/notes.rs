//! Footnotes: text at the foot of a column, opening with a mark that stands raised in the text above.

use std::collections::HashSet;

use itertools::Itertools;
use proviso_domain::Block;

use super::Norm;
use super::columns::{Column, Item};
use super::lines::{Glyph, Line};

/// Takes the footnotes out of a page.
pub(super) fn take(columns: &mut [Column], norm: &Norm) -> Vec<Block> {
    let is_small = |line: &Line| line.size < 0.97 * norm.size;
    let opens_raised = |line: &Line| line.glyphs().next().is_some_and(|glyph| glyph.is_raised);
    let body =
        columns.iter().flat_map(|column| &column.items).filter_map(Item::line).filter(|line| !opens_raised(line));
    let marks: HashSet<String> = body.flat_map(|line| &line.fragments).flat_map(|it| raised(&it.glyphs)).collect();
    let label = |line: &Line| {
        let label: String = line.text().chars().take_while(|c| c.is_ascii_digit() || "*†‡".contains(*c)).collect();
        marks.contains(&label).then_some(label)
    };
    let mut notes: Vec<(String, Vec<(u32, Line)>)> = Vec::new();
    for Column { page, items, .. } in columns {
        let small = items.iter().rev().take_while(|item| item.line().is_some_and(is_small)).count();
        let text = items.iter().rev().take_while(|item| item.line().is_some()).count();
        let start = (items.len() - text..items.len()).find(|at| {
            items[*at]
                .line()
                .is_some_and(|line| label(line).is_some() && (*at >= items.len() - small || opens_raised(line)))
        });
        for item in items.split_off(start.unwrap_or(items.len())) {
            let Item::Line(mut line) = item else { continue };
            if let Some(label) = label(&line) {
                line.drop_start(label.len());
                notes.push((label, Vec::new()));
            }
            notes.last_mut().into_iter().for_each(|(_, lines)| lines.push((*page, line.clone())));
        }
    }
    let block = |(label, lines): (String, Vec<(u32, Line)>)| Block::Footnote {
        label,
        blocks: vec![Block::Paragraph(norm.words.join(&lines, lines[0].0))],
    };
    notes.into_iter().map(block).collect()
}

/// Takes the marks out of a line, and their footnotes out of `notes`.
pub fn referred_to(line: &mut Line, notes: &mut Vec<Block>) -> Vec<Block> {
    let marks = line.fragments.iter().flat_map(|it| raised(&it.glyphs)).collect_vec();
    let own = notes.extract_if(.., |note| matches!(note, Block::Footnote { label, .. } if marks.contains(label)));
    let own = own.collect_vec();
    if !own.is_empty() {
        line.fragments.iter_mut().for_each(|it| it.glyphs.retain(|glyph| !glyph.is_raised || glyph.text == " "));
    }
    own
}

fn raised(glyphs: &[Glyph]) -> Vec<String> {
    let runs = glyphs.split(|glyph| !glyph.is_raised || glyph.text == " ").filter(|run| !run.is_empty());
    runs.map(|run| run.iter().map(|glyph| glyph.text.as_str()).collect()).collect()
}
