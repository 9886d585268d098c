//! Ranks texts for a query by their words (BM25) and, where an embedder can be had, by their meaning.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock, PoisonError};

use bm25::{SearchEngine, SearchEngineBuilder};
use itertools::Itertools;
use proviso_words::{is_han, stems};

pub type Vector = Vec<f32>;

pub trait Embedder: Send + Sync {
    /// A vector of length one for each text, or why there is none.
    fn embed(&self, texts: &[&str]) -> Result<Vec<Vector>, String>;
}

/// An embedder for the length of a run. It embeds no text twice, and after one failure is not asked again.
#[derive(Default)]
pub struct Meanings<'a> {
    embedder: Option<&'a dyn Embedder>,
    known: Mutex<HashMap<String, Vector>>,
    failure: OnceLock<String>,
}

/// Entries to rank. Each has several texts: all count for its words, and the nearest for its meaning.
pub struct Collection {
    entries: Vec<Vec<String>>,
    engine: SearchEngine<usize, u32, Stems>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub entry: usize,
    /// From 0 to 1: the mean of its BM25 and its similarity, each as a share of the best entry's.
    pub score: f32,
    /// The cosine, if there are embeddings.
    pub similarity: Option<f32>,
}

/// Embedding costs far more than BM25, so in a larger collection only this many of the best by words are embedded.
const MAX_EMBEDDED: usize = 150;
/// Unrelated sentences come to about this cosine.
const UNRELATED: f32 = 0.15;

struct Stems;

impl bm25::Tokenizer for Stems {
    /// Chinese has no spaces, so each pair of its characters counts as a word.
    fn tokenize(&self, text: &str) -> Vec<String> {
        let pairs = text.chars().tuple_windows().filter(|(a, b)| is_han(*a) && is_han(*b));
        pairs.map(|(a, b)| format!("{a}{b}")).chain(stems(&text.replace(is_han, " "))).collect()
    }
}

impl<'a> Meanings<'a> {
    pub fn new(embedder: Option<&'a dyn Embedder>) -> Self {
        Self { embedder, ..Self::default() }
    }

    /// Why ranking went on by words alone, if embeddings were wanted and could not be had.
    pub fn failure(&self) -> Option<&str> {
        self.failure.get().map(String::as_str)
    }

    pub fn are_at_hand(&self) -> bool {
        self.embedder.is_some() && self.failure().is_none()
    }

    /// The cosine of each text with the query.
    fn similarities(&self, query: &str, texts: &[&str]) -> Option<Vec<f32>> {
        let embedder = self.embedder.filter(|_| self.failure().is_none() && !texts.is_empty())?;
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let fresh =
            texts.iter().copied().chain([query]).filter(|text| !known.contains_key(*text)).unique().collect_vec();
        if !fresh.is_empty() {
            let vectors = embedder.embed(&fresh).map_err(|cause| self.failure.set(cause)).ok()?;
            known.extend(fresh.iter().map(|text| text.to_string()).zip(vectors));
        }
        let query = known.get(query)?;
        texts.iter().map(|text| Some(known.get(*text)?.iter().zip(query).map(|(a, b)| a * b).sum())).collect()
    }
}

impl Collection {
    pub fn new(entries: Vec<Vec<String>>) -> Self {
        let documents = entries.iter().enumerate().map(|(at, texts)| bm25::Document::new(at, texts.join("\n")));
        Self { engine: SearchEngineBuilder::with_tokenizer_and_documents(Stems, documents).build(), entries }
    }

    /// The entries that have anything to do with the query, the best first.
    pub fn rank(&self, query: &str, meanings: &Meanings<'_>) -> Vec<Hit> {
        let found = self.engine.search(query, None).into_iter().map(|found| (found.document.id, found.score));
        let found = found.sorted_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0))).collect_vec();
        let entries = match self.entries.len() {
            count @ ..=MAX_EMBEDDED => (0..count).collect_vec(),
            _ => found.iter().take(MAX_EMBEDDED).map(|(entry, _)| *entry).collect(),
        };
        let texts = entries.iter().flat_map(|entry| &self.entries[*entry]).map(String::as_str).collect_vec();
        let mut cosines = meanings.similarities(query, &texts).unwrap_or_default().into_iter();
        let nearest = |entry: &usize| cosines.by_ref().take(self.entries[*entry].len()).reduce(f32::max);
        let similarities = entries.iter().map(nearest).collect_vec();

        let most_words = found.first().map_or(1.0, |(_, score)| *score);
        let most_similar = similarities.iter().flatten().fold(2.0 * UNRELATED, |most, own| own.max(most));
        let by_words: HashMap<usize, f32> = found.into_iter().collect();
        let hits = entries.into_iter().zip(similarities).map(|(entry, similarity)| {
            let words = by_words.get(&entry).map_or(0.0, |score| score / most_words);
            let meaning = similarity.map(|own| (own - UNRELATED).max(0.0) / (most_similar - UNRELATED));
            Hit { entry, score: meaning.map_or(words, |meaning| words.midpoint(meaning)), similarity }
        });
        hits.filter(|hit| hit.score > 0.0)
            .sorted_by(|a, b| b.score.total_cmp(&a.score).then(a.entry.cmp(&b.entry)))
            .collect()
    }

    /// At most `limit` entries, each with at least `share` of the best one's score.
    pub fn closest(&self, query: &str, meanings: &Meanings<'_>, share: f32, limit: usize) -> Vec<Hit> {
        let mut hits = self.rank(query, meanings);
        let least = hits.first().map_or(0.0, |best| best.score * share);
        hits.retain(|hit| hit.score >= least);
        hits.truncate(limit);
        hits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Knows that a car is a vehicle, and nothing else.
    struct Thesaurus(Result<(), String>);

    impl Embedder for Thesaurus {
        fn embed(&self, texts: &[&str]) -> Result<Vec<Vector>, String> {
            let is_car = |text: &str| text.contains("car") || text.contains("vehicle");
            self.0
                .clone()
                .map(|()| texts.iter().map(|text| if is_car(text) { vec![1.0, 0.0] } else { vec![0.0, 1.0] }).collect())
        }
    }

    fn ranked(query: &str, meanings: &Meanings<'_>) -> Vec<usize> {
        let texts = ["a car needs a permit", "rooms are booked by the hour", "会议室按小时预订"];
        let collection = Collection::new(texts.map(|text| vec![text.into()]).into());
        collection.rank(query, meanings).iter().map(|hit| hit.entry).collect()
    }

    #[test]
    fn words_meet_identifiers_and_chinese() {
        assert_eq!(ranked("bookRoom", &Meanings::default()), [1]);
        assert_eq!(ranked("预订会议室", &Meanings::default()), [2]);
    }

    #[test]
    fn meaning_finds_what_shares_no_word() {
        assert!(ranked("vehicle", &Meanings::default()).is_empty());
        assert_eq!(ranked("vehicle", &Meanings::new(Some(&Thesaurus(Ok(()))))), [0]);
    }

    #[test]
    fn without_embeddings_it_goes_on_by_words_and_says_why() {
        let broken = Thesaurus(Err("no weights".into()));
        let meanings = Meanings::new(Some(&broken));
        assert_eq!((ranked("permits", &meanings), meanings.failure()), (vec![0], Some("no weights")));
    }
}
