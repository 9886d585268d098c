//! A document as every reader delivers it, whatever its file format.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Description, Diagram, Figure, Position};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Document {
    /// Unique among the documents of a project.
    pub name: String,
    /// Identifies the revision. It covers the text as read, so line ends and encoding do not change it.
    pub digest: String,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Block {
    Heading {
        level: u8,
        text: Passage,
    },
    Paragraph(Passage),
    /// `labels` are what the author saw before each item, unless that is a bullet or a plain count.
    List {
        first_number: Option<u64>,
        labels: Vec<String>,
        items: Vec<Vec<Block>>,
    },
    Table {
        header: Vec<Passage>,
        rows: Vec<Vec<Passage>>,
    },
    Quote(Vec<Block>),
    Code {
        language: String,
        text: String,
    },
    Diagram(Diagram),
    Figure(Figure),
    /// It follows the block that refers to it.
    Footnote {
        label: String,
        blocks: Vec<Block>,
    },
}

/// A run of plain text: a heading, a paragraph or a table cell.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Passage {
    /// Counts up through the document.
    pub id: u32,
    pub text: String,
    pub at: Position,
    /// The byte offsets at which the source went on to its next line.
    pub wraps: Vec<usize>,
    /// Those at which it went on to its next page.
    pub turns: Vec<usize>,
    /// Byte ranges of `text`, in order and never overlapping.
    pub styles: Vec<(Range<usize>, Style)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Style {
    Strong,
    Emphasis,
    Code,
}

/// Where a quote stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub document: String,
    #[serde(flatten)]
    pub at: Position,
    /// The headings above it, outermost first.
    pub section: Vec<String>,
    /// One span for a sentence, one for each cell of a table row, none once the quote has left the document.
    pub spans: Vec<Span>,
}

/// Bytes `start..end` of a passage's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    pub passage: u32,
    pub start: usize,
    pub end: usize,
}

impl Document {
    /// Says, for each state diagram that could not be read, where it is and why.
    pub fn problems(&self) -> Vec<String> {
        let problems = leaves(&self.blocks).into_iter().filter_map(|block| match block {
            Block::Diagram(diagram) => diagram.problem.as_ref(),
            _ => None,
        });
        problems.map(|problem| format!("a diagram in {} was not read: {problem}", self.name)).collect()
    }

    pub fn figures(&self) -> Vec<&Figure> {
        let blocks = leaves(&self.blocks).into_iter();
        blocks.filter_map(|block| if let Block::Figure(figure) = block { Some(figure) } else { None }).collect()
    }

    pub fn change_figures(&mut self, change: &mut dyn FnMut(&mut Figure)) {
        for block in self.leaves_mut() {
            if let Block::Figure(figure) = block {
                change(figure);
            }
        }
    }

    /// Those of paragraphs, table rows and figures, in no order.
    pub fn passages_mut(&mut self) -> Vec<&mut Passage> {
        let passages = self.leaves_mut().into_iter().flat_map(|block| match block {
            Block::Paragraph(text) => vec![text],
            Block::Table { rows, .. } => rows.iter_mut().flatten().collect(),
            Block::Figure(figure) => vec![&mut figure.description],
            _ => Vec::new(),
        });
        passages.collect()
    }

    fn leaves_mut(&mut self) -> Vec<&mut Block> {
        let (mut pending, mut leaves) = (Vec::from_iter(&mut self.blocks), Vec::new());
        while let Some(block) = pending.pop() {
            match block {
                Block::Quote(inner) | Block::Footnote { blocks: inner, .. } => pending.extend(inner),
                Block::List { items, .. } => pending.extend(items.iter_mut().flatten()),
                leaf => leaves.push(leaf),
            }
        }
        leaves
    }

    pub fn described(&self, descriptions: &[Description]) -> Self {
        let mut document = self.clone();
        document.change_figures(&mut |figure| {
            if let Some(known) = descriptions.iter().find(|known| known.is_of(&self.name, figure)) {
                figure.description.text.clone_from(&known.text);
            }
        });
        document
    }
}

/// The blocks that hold no others, in order.
fn leaves(blocks: &[Block]) -> Vec<&Block> {
    let inside = blocks.iter().flat_map(|block| match block {
        Block::Quote(inner) | Block::Footnote { blocks: inner, .. } => leaves(inner),
        Block::List { items, .. } => items.iter().flat_map(|item| leaves(item)).collect(),
        leaf => vec![leaf],
    });
    inside.collect()
}

impl Passage {
    pub fn position_at(&self, offset: usize) -> Position {
        let passed = |breaks: &[usize]| breaks.partition_point(|at| *at <= offset) as u32;
        match &self.at {
            Position::Line(line) => Position::Line(line + passed(&self.wraps)),
            Position::Page(page) => Position::Page(page + passed(&self.turns)),
            other => other.clone(),
        }
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        Span { passage: self.id, start: range.start, end: range.end }
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.at.cite(&self.document))
    }
}
