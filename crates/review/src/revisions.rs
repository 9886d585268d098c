//! Follows requirements from one revision of the documents to the next.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use proviso_domain::{Author, Changes, Knowledge, Requirement, RequirementId};
use proviso_extract::Corpus;
use proviso_words::{likeness, stems};

use crate::basis::by_id;

/// The share of words that a reworded sentence keeps.
const SAME_SENTENCE: f64 = 0.6;
/// Past this many pairs the document was rewritten rather than revised, and only unchanged sentences are followed.
const MAX_PAIRS: usize = 1_000_000;

/// The corpus's requirements with the ids and reviews that they had before, and those that people added.
pub fn carry(corpus: &Corpus<'_>, previous: &[Requirement]) -> Vec<Requirement> {
    let mut fresh = corpus.requirements();
    let ancestors = ancestors(&fresh, previous);
    let inherited: HashSet<usize> = ancestors.values().copied().collect();
    let mut taken: HashSet<RequirementId> = previous.iter().map(|old| old.id.clone()).collect();
    for (index, requirement) in fresh.iter_mut().enumerate() {
        if let Some(old) = ancestors.get(&index).map(|at| &previous[*at]) {
            (requirement.id, requirement.role, requirement.review) = (old.id.clone(), old.role, old.review.clone());
            if old.quote != requirement.quote && old.review.is_curated() && !old.review.is_rejected() {
                requirement.review.stale = Some(format!("It was reworded. Before: “{}”", old.quote));
            }
        } else {
            while !taken.insert(requirement.id.clone()) {
                requirement.id = RequirementId::derive([requirement.id.as_str()]);
            }
        }
    }
    let left =
        previous.iter().enumerate().filter(|(at, old)| !inherited.contains(at) && old.review.author == Author::Person);
    for mut added in left.map(|(_, old)| old.clone()) {
        match corpus.locate(&added.place.document, &added.quote) {
            Some((_, place)) => added.place = place,
            None => {
                added.place.spans.clear();
                added.review.stale = Some("Its sentence is no longer in the document.".into());
            }
        }
        fresh.push(added);
    }
    let documents = fresh.iter().map(|item| item.place.document.clone()).unique().collect_vec();
    fresh.sort_by_cached_key(|item| {
        (documents.iter().position(|name| *name == item.place.document), item.place.spans.first().copied())
    });
    fresh
}

/// For each fresh requirement that is an old one, the old one's position.
fn ancestors(fresh: &[Requirement], previous: &[Requirement]) -> HashMap<usize, usize> {
    let mut pairs = HashMap::new();
    let mut used = HashSet::new();
    let mut pair =
        |new: usize, old: usize| !pairs.contains_key(&new) && used.insert(old) && pairs.insert(new, old).is_none();
    let mut by_quote = previous.iter().enumerate().rev().map(|(at, old)| (&old.quote, at)).into_group_map();
    let by_id: HashMap<_, _> = previous.iter().enumerate().map(|(at, old)| (&old.id, at)).collect();
    let mut unmatched = (0..fresh.len()).collect_vec();
    unmatched.retain(|new| !by_id.get(&fresh[*new].id).is_some_and(|old| pair(*new, *old)));
    unmatched.retain(|new| {
        !by_quote.get_mut(&fresh[*new].quote).is_some_and(|olds| olds.drain(..).rev().any(|old| pair(*new, old)))
    });

    let words = |requirement: &Requirement| {
        stems(&requirement.quote).into_iter().filter(|word| !word.starts_with(char::is_numeric)).collect::<HashSet<_>>()
    };
    let olds =
        (0..previous.len()).filter(|old| !used.contains(old)).map(|old| (old, words(&previous[old]))).collect_vec();
    if unmatched.len() * olds.len() <= MAX_PAIRS {
        let news = unmatched.into_iter().map(|new| (new, words(&fresh[new]))).collect_vec();
        let scored = news.iter().cartesian_product(&olds).map(|((new, a), (old, b))| (likeness(a, b), *new, *old));
        for (_, new, old) in scored.filter(|(score, ..)| *score >= SAME_SENTENCE).sorted_by(|a, b| b.0.total_cmp(&a.0))
        {
            if !pairs.contains_key(&new) && used.insert(old) {
                pairs.insert(new, old);
            }
        }
    }
    pairs
}

pub fn changes(before: &Knowledge, after: &Knowledge) -> Changes {
    let standing = |requirement: &&Requirement| !requirement.place.spans.is_empty();
    let (old, new) = (by_id(&before.requirements), by_id(&after.requirements));
    let mut changes = Changes::default();
    for requirement in after.requirements.iter().filter(standing) {
        match old.get(&requirement.id) {
            None => changes.added.push(requirement.clone()),
            Some(old) if old.quote != requirement.quote => changes.changed.push(((*old).clone(), requirement.clone())),
            Some(_) => {}
        }
    }
    let gone = before.requirements.iter().filter(standing).filter(|old| !new.get(&old.id).is_some_and(standing));
    changes.removed.extend(gone.cloned());
    changes
}
