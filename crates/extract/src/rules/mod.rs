//! Writes rules from sentences and tables.

pub mod assembly;
pub mod claims;
mod clamps;
mod draft;
pub mod elements;
mod english;
mod formula;
mod limits;
mod offers;
mod phrases;
mod prose;
mod tables;

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use proviso_domain::{Review, Rule, RuleId, Term};
use proviso_rules::{Reading, ReadingKind, Table, Type};
use proviso_words::is_chinese;

use self::assembly::{Setting, assemble};
use self::phrases::Lexicon;
use crate::Copies;
use crate::amendments::Amendment;
use crate::outline::{Purpose, Statement};
use crate::sentences::Sentence;
use crate::tokens::Token;

/// Sentences that are read together. Each note on one of them has them all read again, so a long section is cut up.
const MAX_PROSE: usize = 60;

pub fn write(
    statements: &[Statement<'_>],
    sentences: &mut [Sentence<'_>],
    amendments: &[Amendment],
    glossary: &[Term],
) -> Vec<Rule> {
    let mut tables = from_figures(sentences, amendments, glossary);
    let cited: HashSet<_> = tables.iter().filter(|table| table.output.ty != Type::Any).flat_map(Table::cites).collect();
    // Only the reader of figures keeps a superseded figure beside the new one.
    let amended: HashSet<usize> = amendments.iter().flat_map(|own| [own.note, own.target.0]).collect();
    let standing = sentences.iter().enumerate().filter(|(at, _)| !amended.contains(at)).map(|(_, sentence)| sentence);
    let prose =
        standing.filter(|it| !it.is_row() && !it.is_too_long() && it.statement.section.purpose != Purpose::History);
    let mut prose = prose.into_group_map_by(|sentence| sentence.statement.document.name.as_str());
    for document in statements.chunk_by(|a, b| a.document.name == b.document.name) {
        let own = prose.remove(document[0].document.name.as_str()).unwrap_or_default();
        let (chinese, english): (Vec<_>, Vec<_>) = own.into_iter().partition(|it| is_chinese(&it.requirement.quote));
        // A sentence whose figures gave it an outcome needs another rule only for what that reader cannot see.
        let provisions = english.into_iter().flat_map(english::read);
        let provisions = provisions.filter(|own| !cited.contains(&own.cite) || english::compares_inputs(own));
        tables.extend(assemble(&provisions.collect_vec(), &Setting::default()));
        if !chinese.is_empty() {
            tables.extend(crate::chinese::rules(document, &chinese, glossary));
        }
    }
    let order: HashMap<_, _> = sentences.iter().enumerate().map(|(at, it)| (&it.requirement.id, at)).collect();
    let mut copies = Copies::default();
    let rules = tables.iter().map(|table| {
        let source = table.rows[0].clause.cites.last();
        let id = RuleId::derive(copies.next(source.map(ToString::to_string).unwrap_or_default()));
        (
            source.and_then(|source| order.get(source)),
            Rule { id, text: table.to_string(), review: Review::proposed_by_engine(), ..Rule::default() },
        )
    });
    rules.sorted_by_key(|(at, _)| *at).map(|(_, rule)| rule).collect()
}

/// The rules of tables, and of English sentences that give figures.
fn from_figures(sentences: &mut [Sentence<'_>], amendments: &[Amendment], glossary: &[Term]) -> Vec<Table> {
    let lexicon = Lexicon::new(sentences, glossary);
    let rounding = formula::Rounding::general(sentences);
    let notes: HashSet<usize> = amendments.iter().map(|amendment| amendment.note).collect();
    let mut all = Vec::new();
    let mut start = 0;
    while start < sentences.len() {
        let first = &sentences[start];
        let most = if first.is_row() { usize::MAX } else { MAX_PROSE };
        let length = sentences[start..].iter().take(most).take_while(|other| other.is_read_with(first)).count();
        let block = start..start + length;
        start = block.end;
        let read = |sentences: &[Sentence<'_>]| {
            let body = block.clone().filter(|index| !notes.contains(index)).map(|index| &sentences[index]);
            let body = body.filter(|sentence| sentence.is_row() || !is_chinese(&sentence.requirement.quote));
            let body: Vec<_> = body.filter(|sentence| sentence.statement.section.purpose != Purpose::History).collect();
            match body.first().is_some_and(|first| first.is_row()) {
                true => tables::read(&body, rounding.as_ref()),
                false => prose::read(&body, &lexicon, rounding.as_ref()),
            }
        };
        // Reading the block again with a note's figure in place shows which rows the note changes.
        let mut tables = read(sentences);
        let mut before = tables.clone();
        for amendment in amendments.iter().filter(|amendment| block.contains(&amendment.target.0)) {
            let (sentence, cell, at) = amendment.target;
            let old =
                std::mem::replace(&mut sentences[sentence].cells[cell][at], Token::Figure(amendment.figure.clone()));
            let after = read(sentences);
            for ((table, before), after) in tables.iter_mut().zip(&before).zip(&after) {
                amend(table, before, after, amendment.certain, &sentences[amendment.note]);
            }
            if amendment.certain {
                before = after;
            } else {
                sentences[sentence].cells[cell][at] = old;
            }
        }
        // The engine's rules pass the same checks as anyone's.
        all.extend(tables.into_iter().filter_map(|table| table.to_string().parse::<Table>().ok()));
    }
    all
}

fn amend(table: &mut Table, before: &Table, after: &Table, certain: bool, note: &Sentence<'_>) {
    for ((row, before), mut after) in table.rows.iter_mut().zip(&before.rows).zip(after.rows.iter().cloned()) {
        if before.clause == after.clause {
            continue;
        }
        after.clause.cites.insert(0, note.requirement.id.clone());
        if certain {
            let former =
                Reading { kind: ReadingKind::Former, clause: std::mem::replace(&mut row.clause, after.clause) };
            row.readings.retain(|reading| reading.kind == ReadingKind::Former);
            row.readings.extend(after.readings.into_iter().chain([former]));
        } else {
            row.readings.push(Reading { kind: ReadingKind::Possible, clause: after.clause });
        }
    }
}
