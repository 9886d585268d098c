//! Why a file is refused, and the limits. A PRD of 120,000 tokens has about 0.5 MiB of text, on 300 pages.

use std::fmt::Display;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub const MAX_FILE_BYTES: usize = 200 << 20;
pub const MAX_TEXT_BYTES: usize = 5 << 20;
/// Of HTML or XML, without the pictures that it embeds.
pub const MAX_MARKUP_BYTES: usize = 64 << 20;
pub const MAX_UNPACKED_BYTES: usize = 500 << 20;
pub const MAX_MEMBERS: usize = 5000;
pub const MAX_PAGES: usize = 2000;
pub const MAX_CELLS: usize = 500_000;
/// Of lists and quotes.
pub const MAX_NESTING: usize = 32;
/// Of HTML or XML elements.
pub const MAX_MARKUP_NESTING: usize = 200;

const FORMATS: &str = "Markdown, text, DOCX, PDF, HTML, XLSX, CSV, ReqIF or Gherkin";

pub type Read<T> = Result<T, Fault>;

#[derive(Debug, thiserror::Error)]
pub enum DocumentError {
    #[error("{name} {fault}")]
    Refused { name: String, fault: Fault },
    #[error("{0} holds no document in {FORMATS}")]
    NoDocuments(String),
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: std::io::Error },
}

/// Each message follows the file's name.
#[derive(Debug, PartialEq, thiserror::Error, Serialize, Deserialize)]
pub enum Fault {
    #[error("is empty")]
    Empty,
    #[error("is a binary file, not text")]
    Binary,
    #[error("is not UTF-8 (first at line {0}); save it as UTF-8")]
    Encoding(usize),
    #[error("is past the limit of {0}")]
    Limit(String),
    #[error("is encrypted; save a copy without a password")]
    Encrypted,
    #[error("is damaged: {0}")]
    Damaged(String),
    #[error("could not be read: {0}")]
    Unread(String),
    #[error("is a scan: its pages are pictures with no text; run OCR on it, or use the original")]
    Scanned,
    #[error(
        "has fonts that do not say which letters they draw; export it again with its fonts embedded, or use the original"
    )]
    Unmapped,
    #[error("is in Word's old binary format; save it as DOCX")]
    OldWord,
    #[error("is not in a format that Proviso reads; save it as {FORMATS}")]
    Unsupported,
}

impl Fault {
    pub fn damaged(cause: impl Display) -> Self {
        Self::Damaged(cause.to_string())
    }

    pub fn of(self, name: &str) -> DocumentError {
        DocumentError::Refused { name: name.into(), fault: self }
    }
}

pub fn limit(count: usize, most: usize, what: &str) -> Read<()> {
    if count > most { Err(Fault::Limit(format!("{most} {what}"))) } else { Ok(()) }
}

pub fn limit_bytes(bytes: usize, most: usize, what: &str) -> Read<()> {
    if bytes > most { Err(Fault::Limit(format!("{} MiB {what}", most >> 20))) } else { Ok(()) }
}
