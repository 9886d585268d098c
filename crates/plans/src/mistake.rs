//! A mistake in a driver's text, and where it is.

use std::fmt;

use itertools::Itertools;

const MAX_LISTED: usize = 30;

/// Lines and columns count from 1. All places are equal, so that trees compare by what they say.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    pub line: usize,
    pub column: usize,
}

impl PartialEq for Place {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone, Debug)]
pub struct Mistake {
    pub line: usize,
    pub column: usize,
    pub message: String,
    /// The line that holds it.
    pub text: String,
}

pub type Checked<T> = Result<T, Mistake>;

impl Place {
    pub fn mistake(self, message: impl Into<String>) -> Mistake {
        Mistake { line: self.line, column: self.column, message: message.into(), text: String::new() }
    }

    pub fn refuse<T>(self, message: impl Into<String>) -> Checked<T> {
        Err(self.mistake(message))
    }
}

impl Mistake {
    pub(crate) fn quoting(self, text: &str) -> Self {
        let line = text.lines().nth(self.line.saturating_sub(1)).unwrap_or_default();
        Self { text: line.replace('\t', " "), ..self }
    }

    /// The message, then the line with a mark under the mistake.
    pub fn explanation(&self) -> String {
        format!("{}\n{}\n{}^", self.message, self.text, " ".repeat(self.column.saturating_sub(1)))
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}: {}", self.line, self.column, self.explanation())
    }
}

impl std::error::Error for Mistake {}

/// Names for a message, or `none`.
pub fn listed<T: fmt::Display>(names: impl IntoIterator<Item = T>) -> String {
    let names = names.into_iter().map(|name| name.to_string()).filter(|name| !name.is_empty()).unique().collect_vec();
    match names.len() {
        0 => "none".into(),
        1..=MAX_LISTED => names.join(", "),
        count => format!("{} and {} more", names[..MAX_LISTED].join(", "), count - MAX_LISTED),
    }
}
