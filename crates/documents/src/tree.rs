//! The last step of every reader: drops what is empty, numbers the passages and checks the limits.

use proviso_domain::{Block, Passage, Position, Style};

use crate::error::{Fault, MAX_NESTING, MAX_TEXT_BYTES, Read, limit, limit_bytes};

/// The level of a title that its format sets above all headings.
pub const TITLE: u8 = 0;
const MAX_FILLED_BYTES: usize = 60;

#[derive(Default)]
struct Finish {
    has_title: bool,
    passages: u32,
    paragraphs: u32,
    bytes: usize,
}

pub fn finish(mut blocks: Vec<Block>) -> Read<Vec<Block>> {
    let has_title =
        blocks.iter().any(|it| matches!(it, Block::Heading { level: TITLE, text } if !text.text.is_empty()));
    let mut finish = Finish { has_title, ..Finish::default() };
    finish.blocks(&mut blocks, 0)?;
    limit_bytes(finish.bytes, MAX_TEXT_BYTES, "of text")?;
    if blocks.is_empty() { Err(Fault::Empty) } else { Ok(blocks) }
}

pub fn check_nesting(depth: usize) -> Read<()> {
    limit(depth, MAX_NESTING, "levels of lists and quotes")
}

pub fn is_empty(block: &Block) -> bool {
    match block {
        Block::Heading { text, .. } | Block::Paragraph(text) => text.text.is_empty(),
        Block::List { items, .. } => items.iter().flatten().all(is_empty),
        Block::Quote(blocks) | Block::Footnote { blocks, .. } => blocks.iter().all(is_empty),
        Block::Code { text, .. } => text.trim().is_empty(),
        Block::Table { .. } | Block::Diagram(_) | Block::Figure(_) => false,
    }
}

impl Finish {
    fn blocks(&mut self, blocks: &mut Vec<Block>, depth: usize) -> Read<()> {
        check_nesting(depth)?;
        blocks.retain(|block| !is_empty(block));
        for block in blocks {
            match block {
                Block::Heading { level, text } => {
                    *level = (*level + u8::from(self.has_title)).clamp(1, 6);
                    self.title(text);
                }
                Block::Paragraph(text) => self.passage(text, true),
                Block::List { items, .. } => items.iter_mut().try_for_each(|item| self.blocks(item, depth + 1))?,
                Block::Quote(blocks) | Block::Footnote { blocks, .. } => self.blocks(blocks, depth + 1)?,
                Block::Table { header, rows } => {
                    header.iter_mut().for_each(|cell| cell.styles.retain(|(_, style)| *style != Style::Strong));
                    fill_down(rows);
                    for (column, cell) in [header].into_iter().chain(rows).flat_map(|row| row.iter_mut().enumerate()) {
                        self.passage(cell, column == 0);
                    }
                }
                Block::Diagram(diagram) => diagram.lines.iter_mut().for_each(|line| self.passage(line, true)),
                Block::Figure(figure) => self.passage(&mut figure.description, true),
                Block::Code { text, .. } => self.bytes += text.len(),
            }
        }
        Ok(())
    }

    fn title(&mut self, text: &mut Passage) {
        text.styles.retain(|(_, style)| *style != Style::Strong);
        self.passage(text, true);
    }

    /// The cells of a row count as one paragraph.
    fn passage(&mut self, passage: &mut Passage, opens_paragraph: bool) {
        self.passages += 1;
        self.paragraphs += u32::from(opens_paragraph);
        self.bytes += passage.text.len();
        passage.id = self.passages;
        if let Position::Paragraph(number) = &mut passage.at {
            *number = self.paragraphs;
        }
    }
}

/// Where cells cannot be merged, authors leave a row's first cells empty to say "as above".
fn fill_down(rows: &mut [Vec<Passage>]) {
    for at in 1..rows.len() {
        let (above, row) = rows.split_at_mut(at);
        let empty = row[0].iter().take_while(|cell| cell.text.is_empty()).count();
        let is_name = |cell: &Passage| cell.text.len() <= MAX_FILLED_BYTES;
        // A lone cell is a remark, or the rest of the row above.
        if row[0].iter().filter(|cell| !cell.text.is_empty()).count() > 1 {
            for (cell, upper) in row[0][..empty].iter_mut().zip(&above[at - 1]).filter(|(_, upper)| is_name(upper)) {
                *cell = Passage { at: cell.at.clone(), ..upper.clone() };
            }
        }
    }
}
