//! Rule filtering: each sentence is testable, domain knowledge or neither.

use std::collections::HashSet;

use proviso_domain::Place;
use proviso_words::is_chinese;

use crate::outline::{Purpose, Statement, pattern};
use crate::{chinese, figures, requirements};

pattern!(
    DEFINES,
    r"(?i)^[^,;]{2,50} (means|refers to|(is|are) (defined|known) as|stands for|consists? of|(is|are) made up of|is a (kind|type) of) |"
    r"^there are (two|three|four|five|six|seven|eight|[0-9]) [a-z -]+[:(–—]"
);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SentenceKind {
    /// It promises behaviour.
    Testable,
    /// It defines a word, or lists its kinds or its parts.
    Knowledge,
    Neither,
}

/// A sentence or a table row, with what the filter makes of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Filtered {
    pub kind: SentenceKind,
    pub quote: String,
    pub place: Place,
}

impl SentenceKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Testable => "testable",
            Self::Knowledge => "knowledge",
            Self::Neither => "neither",
        }
    }
}

pub fn sort(statements: &[Statement<'_>]) -> Vec<Filtered> {
    let promises: HashSet<_> = requirements::find(statements).into_iter().map(|found| key(&found.place)).collect();
    let filtered = |statement: &Statement<'_>| {
        let (quote, place) = (statement.text(), statement.place());
        let promised = promises.contains(&key(&place));
        let kind = match promised {
            _ if is_knowledge(statement) => SentenceKind::Knowledge,
            true => SentenceKind::Testable,
            false if statement.section.purpose == Purpose::Glossary => SentenceKind::Knowledge,
            false => SentenceKind::Neither,
        };
        Filtered { kind, quote, place }
    };
    statements.iter().map(filtered).collect()
}

/// Whether its wording is that of a definition, wherever it stands.
pub fn is_knowledge(statement: &Statement<'_>) -> bool {
    let text = statement.text();
    match is_chinese(&text) {
        true => chinese::filter::kind(&text) == SentenceKind::Knowledge,
        false => DEFINES.find(&text).is_some_and(|cue| !figures::has_figure(&text[cue.end()..])),
    }
}

fn key(place: &Place) -> (String, Option<proviso_domain::Span>) {
    (place.document.clone(), place.spans.first().copied())
}
