//! The documents in pieces that a model reads one at a time, so that an edit costs only its own piece.

use std::collections::HashSet;

use itertools::Itertools;
use proviso_domain::{Place, Requirement, RequirementId, digest};
use proviso_words::folded;

use crate::Copies;
use crate::implied::{Position, position};
use crate::outline::{Statement, bare_title};

/// In bytes of text. Past the first size, a section is cut where its own words say, and not at a count, so that an edit
/// moves no later cut.
const LONG: usize = 3000;
const TOO_LONG: usize = 8000;

/// What stands under one heading, or a part of that.
#[derive(Clone, Debug)]
pub struct Section {
    /// It outlives edits to the text.
    pub id: String,
    /// Of its heading and its text.
    pub digest: String,
    pub document: String,
    pub path: Vec<String>,
    pub sentences: Vec<Sentence>,
}

/// A sentence or a table row.
#[derive(Clone, Debug)]
pub struct Sentence {
    /// What to call it if it is no requirement yet.
    pub id: RequirementId,
    pub quote: String,
    pub place: Place,
    /// Those of its table, joined as its cells are.
    pub header: String,
    /// What opens its paragraph, such as `Article 4.2`.
    pub label: String,
    /// Whether the engine takes it for a requirement.
    pub is_promise: bool,
}

pub fn cut(statements: &[Statement<'_>], promises: &HashSet<Position>) -> Vec<Section> {
    let (mut sections, mut copies) = (Vec::new(), Copies::default());
    let is_together =
        |a: &Statement<'_>, b: &Statement<'_>| a.document.name == b.document.name && a.section.path == b.section.path;
    for under in statements.chunk_by(is_together) {
        let (document, path, mut size) = (&under[0].document.name, &under[0].section.path, 0);
        // A file's name, its title and its numbering change with its format, so none is part of a section's identity.
        let heading = path.last().map(|own| folded(&bare_title(own))).unwrap_or_default();
        let ends = |statement: &Statement<'_>| {
            let text = folded(&statement.text());
            size += text.len();
            let is_end = size > TOO_LONG || size > LONG && digest([text]).starts_with('0');
            size *= usize::from(!is_end);
            is_end
        };
        for part in under.split_inclusive(ends) {
            let sentences = part.iter().map(|statement| sentence(statement, promises)).collect_vec();
            let text = sentences.iter().flat_map(|own| [&own.header, &own.quote]).map(|text| folded(text));
            sections.push(Section {
                id: digest(copies.next(heading.clone())),
                digest: digest([heading.clone(), format!("{:?}", under[0].section.purpose)].into_iter().chain(text)),
                document: document.clone(),
                path: path.clone(),
                sentences,
            });
        }
    }
    sections
}

fn sentence(statement: &Statement<'_>, promises: &HashSet<Position>) -> Sentence {
    let (quote, place) = (statement.text(), statement.place());
    Sentence {
        id: statement.own_id.as_ref().map_or_else(|| RequirementId::derive([&folded(&quote), "0"]), Into::into),
        header: statement.header.into_iter().flatten().map(|cell| &cell.text).join(" | "),
        label: statement.article.unwrap_or(statement.label).into(),
        is_promise: promises.contains(&position(&place)),
        quote,
        place,
    }
}

impl Section {
    pub fn holds(&self, requirement: &Requirement) -> bool {
        self.document == requirement.place.document && self.sentences.iter().any(|sentence| sentence.is(requirement))
    }
}

impl Sentence {
    /// Whether the requirement starts in it. One that a person selected may be shorter or longer.
    pub fn is(&self, requirement: &Requirement) -> bool {
        let starts_within = |start: &proviso_domain::Span| {
            self.place
                .spans
                .iter()
                .any(|own| own.passage == start.passage && (own.start..=own.end.max(1) - 1).contains(&start.start))
        };
        self.place.document == requirement.place.document && requirement.place.spans.first().is_some_and(starts_within)
    }
}
