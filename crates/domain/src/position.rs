//! Where in its file a text starts, in the terms of that file's format.

use std::fmt;

use serde::{Deserialize, Serialize};

/// All count from 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Position {
    Line(u32),
    Page(u32),
    /// For formats that have neither lines nor fixed pages. A table's row counts as one.
    Paragraph(u32),
    /// Such as `C12` or `Fees!C12`.
    Cell(String),
}

impl Position {
    /// `prd.md:12`, which editors can open, or `prd.pdf, page 3`.
    pub fn cite(&self, document: &str) -> String {
        match self {
            Self::Line(line) => format!("{document}:{line}"),
            other => format!("{document}, {other}"),
        }
    }

    pub fn line(&self) -> Option<u32> {
        if let Self::Line(line) = self { Some(*line) } else { None }
    }
}

impl Default for Position {
    fn default() -> Self {
        Self::Line(0)
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(f, "line {line}"),
            Self::Page(page) => write!(f, "page {page}"),
            Self::Paragraph(paragraph) => write!(f, "paragraph {paragraph}"),
            Self::Cell(cell) => write!(f, "cell {cell}"),
        }
    }
}
