//! Reads documents into one tree of blocks and passages.

mod diagram;
mod figure;
mod folder;
mod markdown;
mod plain;
mod print;

use std::path::{Path, PathBuf};

pub use folder::read_documents;
pub use print::to_markdown;
use proviso_domain::{Block, Document, digest};

use crate::diagram::Language;

/// About ten times a PRD of 120,000 tokens.
pub const MAX_DOCUMENT_BYTES: usize = 5 * 1024 * 1024;

#[derive(Debug, thiserror::Error)]
pub enum DocumentError {
    #[error("{0} is empty")]
    Empty(String),
    #[error("{0} is a binary file, not text")]
    Binary(String),
    #[error("{name} is not UTF-8 (first at line {line}); save it as UTF-8")]
    Encoding { name: String, line: usize },
    #[error("{0} is larger than the limit of {limit} MiB", limit = MAX_DOCUMENT_BYTES >> 20)]
    TooLarge(String),
    #[error("{0} nests lists and quotes more than {limit} deep", limit = markdown::MAX_NESTING)]
    TooDeep(String),
    #[error(
        "{0} is not in a format that Proviso reads; save it as Markdown (.md) or plain text (.txt), or a diagram as .mmd or .puml"
    )]
    Unsupported(String),
    #[error("{} holds no Markdown (.md) or plain-text (.txt) document", .0.display())]
    NoDocuments(PathBuf),
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: std::io::Error },
}

#[derive(Clone, Copy)]
enum Format {
    Markdown,
    Plain,
    Diagram(Language),
}

impl Format {
    fn of(name: &Path) -> Option<Self> {
        match name.extension()?.to_str()?.to_lowercase().as_str() {
            "md" | "markdown" | "mdown" => Some(Self::Markdown),
            "txt" | "text" => Some(Self::Plain),
            "mmd" | "mermaid" => Some(Self::Diagram(Language::Mermaid)),
            "puml" | "plantuml" | "pu" => Some(Self::Diagram(Language::PlantUml)),
            _ => None,
        }
    }
}

/// Reads a document in the format that its name gives. A name with no extension is taken as Markdown.
pub fn read_document(name: &str, bytes: &[u8]) -> Result<Document, DocumentError> {
    let path = Path::new(name);
    let format = Format::of(path).or_else(|| path.extension().is_none().then_some(Format::Markdown));
    let format = format.ok_or_else(|| DocumentError::Unsupported(name.into()))?;
    let text = decode(name, bytes)?;
    let source = match format {
        Format::Markdown | Format::Diagram(_) => text,
        Format::Plain => plain::as_markdown(&text),
    };
    let blocks = match format {
        Format::Diagram(language) => {
            diagram::read(language, &source, 1, &mut 0).into_iter().map(Block::Diagram).collect()
        }
        _ => markdown::parse(&source).ok_or_else(|| DocumentError::TooDeep(name.into()))?,
    };
    if blocks.is_empty() {
        return Err(DocumentError::Empty(name.into()));
    }
    Ok(Document { name: name.into(), digest: digest([source]), blocks })
}

fn decode(name: &str, bytes: &[u8]) -> Result<String, DocumentError> {
    if bytes.len() > MAX_DOCUMENT_BYTES {
        return Err(DocumentError::TooLarge(name.into()));
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\0') {
        return Err(DocumentError::Binary(name.into()));
    }
    if malformed {
        let line = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)).unwrap_or(0) + 1;
        return Err(DocumentError::Encoding { name: name.into(), line });
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
