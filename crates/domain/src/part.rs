//! Cuts a stretch out of a document, so that a page need not hold all of a long one.

use std::ops::Range;

use crate::{Block, Document, Passage};

impl Document {
    /// One more than the greatest id of a passage.
    pub fn length(&self) -> u32 {
        self.blocks.iter().rev().find_map(ids).map_or(0, |ids| ids.end)
    }

    /// The blocks that reach into these passages. Of a table or a list, only the rows or items that do.
    pub fn part(&self, wanted: &Range<u32>) -> Self {
        let reaches = |ids: Option<Range<u32>>| ids.is_some_and(|ids| ids.start < wanted.end && wanted.start < ids.end);
        let (mut blocks, mut last) = (Vec::new(), 0);
        for block in &self.blocks {
            // A listing has no passage, and goes with the one before it.
            let own = ids(block).unwrap_or(last..last + 1);
            last = own.end - 1;
            blocks.extend(reaches(Some(own)).then(|| match block {
                Block::Table { header, rows } => {
                    let rows = rows.iter().filter(|row| reaches(of_passages(row)));
                    Block::Table { header: header.clone(), rows: rows.cloned().collect() }
                }
                Block::List { first_number, labels, items } => {
                    let is_wanted = |item: &Vec<Block>| reaches(of_blocks(item));
                    let first = items.iter().position(is_wanted).unwrap_or(0);
                    let kept = first..items.iter().rposition(is_wanted).map_or(0, |last| last + 1);
                    Block::List {
                        first_number: first_number.map(|number| number + first as u64),
                        labels: labels.get(kept.clone()).unwrap_or_default().into(),
                        items: items[kept].into(),
                    }
                }
                whole => whole.clone(),
            }));
        }
        Self { name: self.name.clone(), digest: self.digest.clone(), blocks }
    }
}

fn ids(block: &Block) -> Option<Range<u32>> {
    match block {
        Block::Heading { text, .. } | Block::Paragraph(text) => Some(text.id..text.id + 1),
        Block::Figure(figure) => of_passages(std::slice::from_ref(&figure.description)),
        Block::Diagram(diagram) => of_passages(&diagram.lines),
        Block::Table { header, rows } => spanning([header].into_iter().chain(rows).filter_map(|row| of_passages(row))),
        Block::List { items, .. } => spanning(items.iter().filter_map(|item| of_blocks(item))),
        Block::Quote(blocks) | Block::Footnote { blocks, .. } => of_blocks(blocks),
        Block::Code { .. } => None,
    }
}

fn of_passages(passages: &[Passage]) -> Option<Range<u32>> {
    Some(passages.first()?.id..passages.last()?.id + 1)
}

fn of_blocks(blocks: &[Block]) -> Option<Range<u32>> {
    spanning(blocks.iter().filter_map(ids))
}

fn spanning(mut all: impl DoubleEndedIterator<Item = Range<u32>>) -> Option<Range<u32>> {
    let first = all.next()?;
    Some(first.start..all.next_back().unwrap_or(first).end)
}
