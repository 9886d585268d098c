//! Follows requirements from one revision of the documents to the next.

mod changes;
mod preview;
mod shift;

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use proviso_domain::{Author, Document, Functionality, Knowledge, Requirement, RequirementId};
use proviso_extract::{Corpus, wording_of};
use proviso_words::{folded, likeness, stems};

pub use self::changes::changes;
pub use self::preview::preview_change;
pub use self::shift::Shift;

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
            // A new figure reopens the rules that hold it, and leaves the sentence a requirement.
            let is_reworded =
                || old.quote != requirement.quote && wording_of(&old.quote) != wording_of(&requirement.quote);
            if old.review.is_curated() && !old.review.is_rejected() && is_reworded() {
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
    let (mut pairs, mut used) = (HashMap::new(), HashSet::new());
    let mut unmatched = (0..fresh.len()).collect_vec();
    // Words count before ids, since a word processor renumbers all that follows an insertion.
    let keys: [fn(&Requirement) -> String; 5] = [
        |it| format!("{} {:?} {}", it.place.document, it.place.section.last(), it.quote),
        |it| format!("{} {}", it.id, folded(&it.quote)),
        |it| folded(&it.quote),
        |it| it.id.to_string(),
        |it| wording_of(&it.quote),
    ];
    for key in keys {
        let left = (0..previous.len()).rev().filter(|old| !unmatched.is_empty() && !used.contains(old));
        let mut olds = left.map(|old| (key(&previous[old]), old)).into_group_map();
        unmatched.retain(|new| {
            let old = (!olds.is_empty()).then(|| olds.get_mut(&key(&fresh[*new]))?.pop()).flatten();
            used.extend(old);
            pairs.extend(old.map(|old| (*new, old)));
            old.is_none()
        });
    }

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

/// The knowledge, with each document that has gone known by the name of the new one that holds most of its sentences.
pub fn follow_renames<'k>(previous: &'k Knowledge, documents: &[Document]) -> Cow<'k, Knowledge> {
    let quoted = previous.requirements.iter().filter(|it| !it.is_answer()).into_group_map_by(|it| &it.place.document);
    let gone =
        quoted.iter().filter(|(name, _)| documents.iter().all(|document| document.name != ***name)).collect_vec();
    let mut knowledge = Cow::Borrowed(previous);
    for new in documents.iter().filter(|document| !gone.is_empty() && !quoted.contains_key(&document.name)) {
        let Some((old, _)) = gone.iter().sorted_by_key(|(name, _)| *name).find(|(_, own)| is_revision_of(new, own))
        else {
            continue;
        };
        let Knowledge { requirements, glossary, figures, .. } = knowledge.to_mut();
        let places =
            requirements.iter_mut().map(|it| &mut it.place).chain(glossary.iter_mut().flat_map(|it| &mut it.place));
        let names = places.map(|place| &mut place.document).chain(figures.iter_mut().map(|it| &mut it.document));
        names.filter(|name| **name == ***old).for_each(|name| name.clone_from(&new.name));
    }
    knowledge
}

/// Whether the document holds at least half of these requirements, word for word.
pub fn is_revision_of(document: &Document, requirements: &[&Requirement]) -> bool {
    let sections = Corpus::new(std::slice::from_ref(document)).sections();
    let sentences: HashSet<_> = sections.iter().flat_map(|it| &it.sentences).map(|it| folded(&it.quote)).collect();
    let kept = requirements.iter().filter(|requirement| sentences.contains(&folded(&requirement.quote))).count();
    kept > 0 && 2 * kept >= requirements.len()
}

/// A functionality's id comes from its file's name and its headings. Where those changed, it takes the id that most
/// of its requirements stood under.
pub fn keep_ids(fresh: &mut [Functionality], previous: &[Functionality]) {
    let (old_ids, new_ids): (HashSet<_>, HashSet<_>) =
        (previous.iter().map(|it| it.id.clone()).collect(), fresh.iter().map(|it| it.id.clone()).collect());
    let orphans = previous.iter().filter(|old| !new_ids.contains(&old.id) && !old.review.is_by_model());
    let homes: HashMap<_, _> = orphans.flat_map(|old| old.requirements.iter().map(move |id| (id, &old.id))).collect();
    let mut taken = HashSet::new();
    for new in fresh.iter_mut().filter(|new| !old_ids.contains(&new.id)) {
        let counts = new.requirements.iter().filter_map(|id| homes.get(id).copied()).counts();
        let most = counts.into_iter().find(|(_, count)| 2 * count > new.requirements.len());
        if let Some((id, _)) = most.filter(|(id, _)| taken.insert(*id)) {
            new.id = id.clone();
        }
    }
}
