//! Finds requirements that say one thing twice, and functionalities of one name.

use std::collections::{BTreeSet, HashMap, HashSet};

use itertools::Itertools;
use proviso_domain::{Duplicate, Item, Knowledge, Review};
use proviso_words::{likeness, stems, words};

const ALIKE: f64 = 0.8;
/// A text is compared with the latest few that share a rare word, so that the cost stays linear.
const MAX_RIVALS: usize = 20;
/// They carry no topic, but turn a sentence into another.
const TURNING: &str = "no not never cannot only more less fewer least most above below over under before after";

struct Text<'a> {
    item: Item,
    review: &'a Review,
    stems: HashSet<String>,
    /// What must be the same in both.
    exact: BTreeSet<String>,
}

/// A pair is settled once one of the two is rejected, or both are approved.
pub fn duplicates(knowledge: &Knowledge) -> Vec<Duplicate> {
    let standing = knowledge.requirements.iter().filter(|it| it.superseded_by.is_none() && !it.is_answer());
    let requirements = standing.map(|it| {
        let quote = it.quote.strip_prefix(it.id.as_str()).unwrap_or(&it.quote);
        Text::of(Item::Requirement(it.id.clone()), &it.review, quote)
    });
    let names =
        knowledge.functionalities.iter().map(|it| Text::of(Item::Functionality(it.id.clone()), &it.review, &it.name));
    [pairs(names.collect()), pairs(requirements.collect())].concat()
}

impl<'a> Text<'a> {
    fn of(item: Item, review: &'a Review, text: &str) -> Self {
        let is_exact = |word: &String| word.contains(char::is_numeric) || TURNING.split(' ').contains(&word.as_str());
        let exact = words(text).into_iter().filter(is_exact).collect();
        Self { item, review, stems: stems(text).into_iter().collect(), exact }
    }

    /// Where each has a word that the other lacks, that word is likely the point: a small locker, and a large one.
    fn repeats(&self, other: &Self) -> bool {
        let is_within = self.stems.is_subset(&other.stems) || other.stems.is_subset(&self.stems);
        self.exact == other.exact && is_within && likeness(&self.stems, &other.stems) >= ALIKE
    }
}

fn pairs(mut texts: Vec<Text<'_>>) -> Vec<Duplicate> {
    texts.retain(|text| !text.review.is_rejected());
    let counts = texts.iter().flat_map(|text| &text.stems).counts();
    let (mut earlier, mut found) = (HashMap::<&String, Vec<&Text<'_>>>::new(), Vec::new());
    for text in &texts {
        let rarest = text.stems.iter().sorted_by_key(|stem| (counts[stem], *stem)).take(text.stems.len() / 5 + 1);
        let mut rivals = rarest.filter_map(|stem| earlier.get(stem)).flat_map(|all| all.iter().rev().take(MAX_RIVALS));
        let first = rivals.find(|it| it.repeats(text) && (it.review.is_waiting() || text.review.is_waiting()));
        found.extend(first.map(|first| Duplicate(first.item.clone(), text.item.clone())));
        text.stems.iter().for_each(|stem| earlier.entry(stem).or_default().push(text));
    }
    found
}
