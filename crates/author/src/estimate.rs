//! What a run will cost, worked out without a call.

use proviso_domain::{Code, Document, Estimate, Knowledge};
use proviso_extract::{Corpus, Section};
use proviso_llm::tokens_in;
use serde::de::IgnoredAny;

use crate::ModelAuthor;
use crate::code::{INTENTS, Unread, is_worth_reading};
use crate::documents::{FIGURES, FUNCTIONALITIES};
use crate::tasks::{Step, Task};

/// Tokens in and out for each token of unread text, fitted to the runs in docs/figures.md. Text costs more when there
/// is code, because each of its rules needs a driver.
const TO_READ: u64 = 5;
const TO_BIND: u64 = 10;
const TO_REVIEW: u64 = 5;
/// The instructions of one pass through every step.
const OVERHEAD: u64 = 8000;
const FIGURE: u64 = 2000;
/// The most tokens of code that are reviewed for one token of text. The rest of a large repository is never read.
const CODE_REACH: u64 = 6;

impl ModelAuthor {
    pub fn estimate(&self, documents: &[Document], knowledge: &Knowledge, code: Option<&Code>) -> Estimate {
        let size = |section: &Section| section.pieces()[0].1;
        let sections = Corpus::new(&knowledge.described(documents)).sections();
        let unread = sections
            .iter()
            .filter(|it| !FUNCTIONALITIES.is_done(knowledge, it.key()) && !self.has(&FUNCTIONALITIES, *it));
        let (text, whole) = (unread.map(size).sum::<u64>(), sections.iter().map(size).sum::<u64>());

        let functions = code
            .iter()
            .flat_map(|code| code.functions())
            .map(|(_, it)| it)
            .filter(|it| is_worth_reading(it))
            .map(Unread::new);
        let (new, known): (Vec<_>, Vec<_>) =
            functions.partition(|it| it.known(knowledge).is_none() && !self.has(&INTENTS, it));
        let [new, known] =
            [new, known].map(|all| all.iter().map(|it| tokens_in(&it.function.listing.source)).sum::<u64>());
        let unread = new.min((CODE_REACH * whole).saturating_sub(known));

        let figures =
            documents.iter().flat_map(|document| document.figures().into_iter().map(|it| (&document.name, it)));
        let figures = figures.filter(|(name, figure)| {
            let is_cached = |key: String| self.model.recall::<IgnoredAny>(&FIGURES.cache_key_of(&key)).is_some();
            figure.image.as_ref().ok().map(|image| image.digest.clone()).is_some_and(|key| !is_cached(key))
                && !knowledge.figures.iter().any(|own| own.is_of(name, figure))
        });
        // Rules that were read before there was code have yet to be bound.
        let to_bind = if code.is_none() {
            0
        } else if known == 0 {
            whole
        } else {
            text
        };
        let work = text * TO_READ + to_bind * TO_BIND + unread * TO_REVIEW + figures.count() as u64 * FIGURE;
        let choice = &self.model.settings().choice;
        let tokens = if work == 0 { 0 } else { (work + OVERHEAD).next_multiple_of(1000) };
        Estimate { model: choice.name.clone(), tokens, budget: choice.budget }
    }

    fn has(&self, step: &Step, task: &impl Task) -> bool {
        self.model.recall::<IgnoredAny>(&step.cache_key(task)).is_some()
    }
}
