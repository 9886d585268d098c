//! Reads documents, whatever their format, into one tree of blocks and passages.

mod archive;
mod bundle;
mod diagram;
mod docx;
mod error;
mod figure;
mod flow;
mod folder;
mod gherkin;
mod html;
mod markdown;
mod markup;
mod pdf;
mod plain;
mod print;
mod reqif;
mod sheets;
mod table;
mod text;
mod tree;

use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use proviso_domain::{Block, Document, Position, digest};

pub use crate::bundle::{File, Source, read_files, read_with_pictures};
use crate::diagram::Language;
pub use crate::error::{DocumentError, Fault, MAX_FILE_BYTES, MAX_TEXT_BYTES};
use crate::error::{Read, limit_bytes};
pub use crate::folder::{read_documents, read_within, stamp};
pub use crate::pdf::{READ_PDF, read_pdf_for_parent, read_pdfs_in};
pub use crate::print::to_markdown;

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Markdown,
    Plain,
    Diagram(Language),
    Gherkin,
    Csv,
    Html,
    /// A web page with its pictures, as Confluence exports "to Word".
    Mime,
    Reqif,
    Docx,
    Xlsx,
    Pdf,
    /// Of other documents.
    Zip,
}

impl Format {
    fn of(name: impl AsRef<Path>) -> Option<Self> {
        Some(match name.as_ref().extension()?.to_str()?.to_lowercase().as_str() {
            "md" | "markdown" | "mdown" => Self::Markdown,
            "txt" | "text" => Self::Plain,
            "mmd" | "mermaid" => Self::Diagram(Language::Mermaid),
            "puml" | "plantuml" | "pu" => Self::Diagram(Language::PlantUml),
            "feature" => Self::Gherkin,
            "csv" | "tsv" => Self::Csv,
            "html" | "htm" | "xhtml" => Self::Html,
            "doc" | "mht" | "mhtml" => Self::Mime,
            "reqif" => Self::Reqif,
            "docx" | "docm" => Self::Docx,
            "xlsx" | "xlsm" => Self::Xlsx,
            "pdf" => Self::Pdf,
            "zip" | "reqifz" => Self::Zip,
            _ => return None,
        })
    }
}

/// Reads a document in the format that its name gives. A name with no extension is taken as Markdown.
pub fn read_document(name: &str, bytes: &[u8]) -> Result<Document, DocumentError> {
    let format = Format::of(name).or_else(|| Path::new(name).extension().is_none().then_some(Format::Markdown));
    let read = format.ok_or(Fault::Unsupported).and_then(|format| read(format, bytes));
    read.map(|(blocks, digest)| Document { name: name.into(), digest, blocks }).map_err(|fault| fault.of(name))
}

/// The blocks, and a digest that line ends and encoding do not change.
fn read(format: Format, bytes: &[u8]) -> Read<(Vec<Block>, String)> {
    if bytes.is_empty() {
        return Err(Fault::Empty);
    }
    limit_bytes(bytes.len(), MAX_FILE_BYTES, "for a file")?;
    let binary = |reader: fn(&[u8]) -> Read<Vec<Block>>| Ok((reader(bytes)?, digest([bytes])));
    let markup = |encoding, reader: &dyn Fn(&str) -> Read<Vec<Block>>| {
        let text = decode(bytes, encoding)?;
        Ok((reader(&text)?, digest([text])))
    };
    let text = |reader: &dyn Fn(&str) -> Read<Vec<Block>>| {
        limit_bytes(bytes.len(), MAX_TEXT_BYTES, "of text").and_then(|()| markup(UTF_8, reader))
    };
    let (blocks, digest) = match format {
        Format::Markdown => text(&markdown::read),
        Format::Plain => text(&|text| markdown::read(&plain::as_markdown(text))),
        Format::Diagram(language) => text(&|text| Ok(diagram::read(language, text, &Position::Line(1)))),
        Format::Gherkin => text(&gherkin::read),
        Format::Csv => text(&sheets::read_csv),
        Format::Html => markup(html::declared_encoding(bytes), &html::read),
        Format::Reqif => markup(UTF_8, &reqif::read),
        Format::Mime => binary(html::read_mime),
        Format::Docx => binary(docx::read),
        Format::Xlsx => binary(sheets::read_xlsx),
        Format::Pdf => binary(pdf::read),
        Format::Zip => Err(Fault::Unsupported),
    }?;
    Ok((tree::finish(blocks)?, digest))
}

fn decode(bytes: &[u8], encoding: &'static Encoding) -> Read<String> {
    let (text, _, malformed) = encoding.decode(bytes);
    if text.contains('\0') {
        return Err(Fault::Binary);
    }
    if malformed {
        let line = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)).unwrap_or(0) + 1;
        return Err(Fault::Encoding(line));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
