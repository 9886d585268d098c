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
    Figure(Figure),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    /// Its path or address, or for one that the document holds, a digest.
    pub source: String,
    pub caption: String,
    /// The picture, or why it cannot be had.
    pub image: Result<Image, String>,
    /// Empty until a model has described it.
    pub description: Passage,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Image {
    pub media_type: String,
    pub bytes: Vec<u8>,
}

/// What a model saw in a figure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Description {
    pub document: String,
    pub source: String,
    /// A digest of the picture.
    pub image: String,
    pub text: String,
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
        let mut pending = Vec::from_iter(&mut self.blocks);
        while let Some(block) = pending.pop() {
            match block {
                Block::Figure(figure) => change(figure),
                Block::Quote(inner) => pending.extend(inner),
                Block::List { items, .. } => pending.extend(items.iter_mut().flatten()),
                _ => {}
            }
        }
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
        Block::Quote(inner) => leaves(inner),
        Block::List { items, .. } => items.iter().flat_map(|item| leaves(item)).collect(),
        leaf => vec![leaf],
    });
    inside.collect()
}

impl Figure {
    pub fn digest(&self) -> Option<String> {
        self.image.as_ref().ok().map(|image| crate::digest([&image.bytes]))
    }
}

impl Description {
    /// Where the picture is not at hand, its description is taken on trust.
    pub fn is_of(&self, document: &str, figure: &Figure) -> bool {
        self.document == document && self.source == figure.source && figure.digest().is_none_or(|own| own == self.image)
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
