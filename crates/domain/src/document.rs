//! A document as every reader delivers it, whatever its file format.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Diagram;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    Heading { level: u8, text: Passage },
    Paragraph(Passage),
    List { first_number: Option<u64>, items: Vec<Vec<Block>> },
    Table { header: Vec<Passage>, rows: Vec<Vec<Passage>> },
    Quote(Vec<Block>),
    Code { language: String, text: String },
    Diagram(Diagram),
}

/// A run of plain text: a heading, a paragraph or a table cell.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Passage {
    /// Counts up through the document.
    pub id: u32,
    pub text: String,
    /// The source line on which the text starts, from 1.
    pub line: u32,
    /// The byte offsets at which the source went on to its next line.
    pub wraps: Vec<usize>,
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
    pub line: u32,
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
        fn within(blocks: &[Block]) -> Vec<&String> {
            let problems = blocks.iter().flat_map(|block| match block {
                Block::Diagram(diagram) => diagram.problem.iter().collect(),
                Block::Quote(inner) => within(inner),
                Block::List { items, .. } => items.iter().flat_map(|item| within(item)).collect(),
                _ => Vec::new(),
            });
            problems.collect()
        }
        within(&self.blocks)
            .iter()
            .map(|problem| format!("a diagram in {} was not read: {problem}", self.name))
            .collect()
    }
}

impl Passage {
    pub fn line_at(&self, offset: usize) -> u32 {
        self.line + self.wraps.partition_point(|wrap| *wrap <= offset) as u32
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        Span { passage: self.id, start: range.start, end: range.end }
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.document, self.line)
    }
}
