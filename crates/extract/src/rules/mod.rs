//! Writes rules from sentences and tables.

mod clamps;
mod draft;
mod formula;
mod limits;
mod offers;
mod phrases;
mod prose;
mod tables;

use std::collections::HashSet;

use proviso_domain::{Review, Rule, RuleId, Term};
use proviso_rules::{Reading, ReadingKind, Table};

use self::phrases::Lexicon;
use crate::Copies;
use crate::amendments::Amendment;
use crate::outline::Purpose;
use crate::sentences::Sentence;
use crate::tokens::Token;

/// Sentences that are read together. Each note on one of them has them all read again, so a long section is cut up.
const MAX_PROSE: usize = 60;

pub fn write(sentences: &mut [Sentence<'_>], amendments: &[Amendment], glossary: &[Term]) -> Vec<Rule> {
    let lexicon = Lexicon::new(sentences, glossary);
    let rounding = formula::Rounding::general(sentences);
    let notes: HashSet<usize> = amendments.iter().map(|amendment| amendment.note).collect();
    let mut rules = Vec::new();
    let mut copies = Copies::default();
    let mut start = 0;
    while start < sentences.len() {
        let first = &sentences[start];
        let most = if first.is_row() { usize::MAX } else { MAX_PROSE };
        let length = sentences[start..].iter().take(most).take_while(|other| other.is_read_with(first)).count();
        let block = start..start + length;
        start = block.end;
        let read = |sentences: &[Sentence<'_>]| {
            let body = block.clone().filter(|index| !notes.contains(index)).map(|index| &sentences[index]);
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
        for table in tables.into_iter().filter_map(|table| table.to_string().parse::<Table>().ok()) {
            let source = table.rows[0].clause.cites.last().map(ToString::to_string).unwrap_or_default();
            let id = RuleId::derive(copies.next(source));
            rules.push(Rule { id, text: table.to_string(), review: Review::proposed_by_engine() });
        }
    }
    rules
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
