//! Retrieval, suspicion and binding. Calls here see the code, so they write only inputs and drivers.

mod bindings;
mod drafts;
mod implied;
mod intents;
mod repair;
pub(crate) mod source;
mod suspicions;
mod tools;

pub(crate) use intents::{INTENTS, Unread, is_worth_reading};
use proviso_domain::{Code, Document, Knowledge};
use proviso_languages::{Bench, LanguageError};
use proviso_retrieval::Meanings;
use proviso_sandbox::Isolation;

use self::source::Sources;
use crate::ModelAuthor;
use crate::documents::Library;

pub struct Workplace<'a> {
    pub code: &'a Code,
    pub bench: &'a mut dyn Bench,
    pub isolation: Isolation,
}

impl ModelAuthor {
    /// Adds suspicions, rules for those that fit none, and a binding for each rule that lacks one.
    pub fn study(
        &self,
        documents: &[Document],
        knowledge: &mut Knowledge,
        workplace: Workplace<'_>,
        meanings: &Meanings<'_>,
    ) -> Result<(), LanguageError> {
        let (sources, library) = (Sources::new(workplace.code), Library::new(documents, knowledge));
        let relevance = self.retrieve(&sources, knowledge, meanings);
        self.suspect(&sources, &library, &relevance, knowledge);
        self.bind(&sources, &relevance, knowledge, workplace)
    }
}
