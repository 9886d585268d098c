//! Keeps the glossary: people's terms outrank the engine's, and outlive re-analysis.

mod import;

use std::collections::HashMap;

pub use import::{GlossaryError, MAX_GLOSSARY_BYTES, read_glossary};
use proviso_domain::{Author, Knowledge, Review, ReviewState, Term, digest};

use crate::basis::refresh;
use crate::edits::{Edited, invalid, missing};

const REDEFINED: &str = "The documents' definition of it was changed or removed.";

/// The terms that the documents define now, with those that people wrote or ruled on in their place.
pub fn carry(fresh: &[Term], previous: &[Term]) -> Vec<Term> {
    let curated = || previous.iter().filter(|old| old.review.is_curated());
    let mut kept: HashMap<String, &Term> = curated().map(|old| (Term::key(&old.name), old)).collect();
    let mut terms = Vec::new();
    for found in fresh {
        let old = kept.remove(&Term::key(&found.name));
        let mut term = match old {
            Some(old) if old.review.author == Author::Person => {
                let imported = old.place.clone().filter(|place| place.spans.is_empty());
                Term { place: imported.or_else(|| found.place.clone()), ..old.clone() }
            }
            Some(old) => Term { review: old.review.clone(), ..found.clone() },
            None => found.clone(),
        };
        refresh(&mut term.review, basis(found), REDEFINED);
        terms.push(term);
    }
    for old in curated().filter(|old| old.review.author == Author::Person) {
        if kept.remove(&Term::key(&old.name)).is_some() {
            let mut term = old.clone();
            term.place = term.place.filter(|place| place.spans.is_empty());
            refresh(&mut term.review, String::new(), REDEFINED);
            terms.push(term);
        }
    }
    terms
}

fn basis(term: &Term) -> String {
    let lists = [&term.members, &term.parts, &term.synonyms, &term.states, &term.events];
    digest([term.meaning.clone()].into_iter().chain(lists.map(|list| list.join("\n"))))
}

pub fn write(knowledge: &mut Knowledge, replaces: Option<&str>, term: Term) -> Edited {
    let mut term = term.tidied();
    if term.name.is_empty() {
        return Err(invalid("a term needs a name"));
    }
    let own = replaces.map(|name| position(knowledge, name).ok_or_else(|| missing("the term"))).transpose()?;
    let namesake = position(knowledge, &term.name);
    let is_taken = |at: usize| Some(at) != own && !knowledge.glossary[at].review.is_rejected();
    if namesake.is_some_and(is_taken) {
        return Err(invalid(&format!("the glossary already has “{}”; edit that term instead", term.name)));
    }
    (term.place, term.review) = (None, Review::default());
    if let Some(old) = own.map(|at| &knowledge.glossary[at]).filter(|_| term.moves.is_empty()) {
        let stands = |state: &String| term.states.contains(state);
        term.moves = old.moves.iter().filter(|step| stands(&step.from) && stands(&step.to)).cloned().collect();
    }
    match namesake {
        Some(at) => {
            let old = &knowledge.glossary[at];
            (term.place, term.review.basis) = (old.place.clone(), old.review.basis.clone());
            knowledge.glossary[at] = term;
        }
        None => knowledge.glossary.push(term),
    }
    match replaces {
        Some(renamed) if own != namesake => remove(knowledge, renamed),
        _ => Ok(()),
    }
}

/// A term that the documents define would come back, so it stays, rejected.
pub fn remove(knowledge: &mut Knowledge, name: &str) -> Edited {
    let at = position(knowledge, name).ok_or_else(|| missing("the term"))?;
    let review = &mut knowledge.glossary[at].review;
    if review.author != Author::Person || !review.basis.is_empty() {
        (review.state, review.stale) = (ReviewState::Rejected, None);
    } else {
        knowledge.glossary.remove(at);
    }
    Ok(())
}

/// The file's terms take the place of those with the same names.
pub fn import_glossary(knowledge: &mut Knowledge, name: &str, bytes: &[u8]) -> Result<(), GlossaryError> {
    let imported = read_glossary(name, bytes)?;
    let known: HashMap<String, usize> = knowledge.glossary.iter().map(|term| Term::key(&term.name)).zip(0..).collect();
    for term in imported {
        match known.get(&Term::key(&term.name)) {
            Some(at) => knowledge.glossary[*at] = term,
            None => knowledge.glossary.push(term),
        }
    }
    Ok(())
}

pub fn position(knowledge: &Knowledge, name: &str) -> Option<usize> {
    let key = Term::key(name);
    knowledge.glossary.iter().position(|term| Term::key(&term.name) == key)
}
