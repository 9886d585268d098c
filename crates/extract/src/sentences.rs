//! Pairs each requirement with its statement, read into tokens.

use std::collections::HashMap;
use std::rc::Rc;

use itertools::Itertools;
use proviso_domain::Requirement;

use crate::figures;
use crate::outline::Statement;
use crate::tokens::{Figure, Token, position};

/// A longer run of text is a dump of data, not a sentence, and gets no rule.
const MAX_SENTENCE_BYTES: usize = 1500;

pub struct Sentence<'a> {
    pub requirement: &'a Requirement,
    pub statement: &'a Statement<'a>,
    /// One list for prose, one for each cell of a row.
    pub cells: Vec<Vec<Token>>,
    /// Counts the passages that hold requirements, so neighbours differ by one.
    pub paragraph: usize,
    /// The document's currency symbol.
    pub currency: &'static str,
}

/// Where a figure stands: the sentence, its cell and its token.
pub type Address = (usize, usize, usize);

impl Sentence<'_> {
    pub fn is_row(&self) -> bool {
        self.statement.header.is_some()
    }

    pub fn is_too_long(&self) -> bool {
        self.requirement.quote.len() > MAX_SENTENCE_BYTES
    }

    /// Each figure with its cell and position.
    pub fn figures(&self) -> impl Iterator<Item = (usize, usize, &Figure)> {
        let cells = self.cells.iter().enumerate();
        cells.flat_map(|(cell, tokens)| {
            tokens.iter().enumerate().filter_map(move |(at, token)| Some((cell, at, token.figure()?)))
        })
    }

    /// In the same paragraph as `before`, or the next item of the same list.
    pub fn follows_on(&self, before: &Self) -> bool {
        self.statement.block == before.statement.block && self.paragraph <= before.paragraph + 1
    }

    /// Whether the two are in one table, or in the prose of one section.
    pub fn is_read_with(&self, other: &Self) -> bool {
        let table = |sentence: &Self| sentence.is_row().then_some(sentence.statement.block);
        Rc::ptr_eq(&self.statement.section, &other.statement.section) && table(self) == table(other)
    }
}

/// In document order. Rejected requirements, and those that have left their document, are passed over.
pub fn parse<'a>(statements: &'a [Statement<'a>], requirements: &'a [Requirement]) -> Vec<Sentence<'a>> {
    let standing = requirements.iter().filter(|requirement| !requirement.review.is_rejected());
    let placed = standing.filter_map(|requirement| Some((requirement, requirement.place.spans.first()?)));
    let mut by_passage = placed
        .map(|(requirement, span)| ((requirement.place.document.as_str(), span.passage), (span.start, requirement)))
        .into_group_map();
    by_passage.values_mut().for_each(|found| found.sort_by_key(|(start, _)| *start));
    let currencies = currencies(statements);
    let mut sentences: Vec<Sentence<'a>> = Vec::new();
    for statement in statements {
        let name = statement.document.name.as_str();
        let currency = currencies.get(name).copied().unwrap_or("$");
        for (passage, range) in &statement.parts {
            let found = by_passage.get(&(name, passage.id)).map_or(&[][..], Vec::as_slice);
            let from = found.partition_point(|(start, _)| *start < range.start);
            for (_, requirement) in found[from..].iter().take_while(|(start, _)| *start < range.end.max(1)) {
                let texts = if statement.header.is_some() {
                    statement.cells().collect()
                } else {
                    vec![requirement.quote.as_str()]
                };
                let read = |text: &str| {
                    without_action(figures::read(if text.len() > MAX_SENTENCE_BYTES { "" } else { text }, currency))
                };
                let is_new = |last: &Sentence<'_>| {
                    statement.own_id.is_some() || !std::ptr::eq(last.statement.passage(), statement.passage())
                };
                let paragraph = sentences.last().map_or(0, |last| last.paragraph + usize::from(is_new(last)));
                sentences.push(Sentence {
                    requirement,
                    statement,
                    cells: texts.into_iter().map(read).collect(),
                    paragraph,
                    currency,
                });
            }
        }
    }
    sentences
}

/// In "Given …, when …, then …" the middle part is the action under test, and no condition unless it has a figure.
fn without_action(mut tokens: Vec<Token>) -> Vec<Token> {
    let [given, when, then] = ["given", "when", "then"].map(|word| position(&tokens, word));
    if let (Some(0), Some(when), Some(then)) = (given, when, then)
        && when < then
        && tokens[when..then].iter().all(|token| token.figure().is_none())
    {
        tokens.drain(when..then);
    }
    tokens
}

/// The first currency symbol in each document.
fn currencies<'a>(statements: &[Statement<'a>]) -> HashMap<&'a str, &'static str> {
    let mut found = HashMap::new();
    for statement in statements {
        let mut symbols = ["$", "€", "£", "¥", "₹"].into_iter();
        if let Some(symbol) = symbols.find(|symbol| statement.cells().any(|cell| cell.contains(symbol))) {
            found.entry(statement.document.name.as_str()).or_insert(symbol);
        }
    }
    found
}
