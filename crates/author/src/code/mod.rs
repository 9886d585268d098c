//! Retrieval, suspicion and binding. Calls here see the code, so they write only inputs and drivers.

mod bindings;
mod drafts;
mod implied;
mod intents;
mod repair;
mod source;
mod suspicions;
mod tools;

use std::path::Path;

pub(crate) use intents::{INTENTS, Unread, is_worth_reading};
use proviso_domain::{CodeIndex, Document, Knowledge};
use proviso_languages::{Bench, LanguageError};
use proviso_retrieval::Meanings;
use proviso_sandbox::Isolation;

use self::source::Source;
use crate::ModelAuthor;
use crate::documents::Library;

pub struct Repository<'a> {
    pub root: &'a Path,
    pub index: &'a CodeIndex,
    pub bench: &'a mut dyn Bench,
    pub isolation: Isolation,
}

impl ModelAuthor {
    /// Adds suspicions, rules for those that fit none, and a binding for each rule that lacks one.
    pub fn study(
        &self,
        documents: &[Document],
        knowledge: &mut Knowledge,
        repository: Repository<'_>,
        meanings: &Meanings<'_>,
    ) -> Result<(), LanguageError> {
        let (source, library) = (Source::new(repository.root, repository.index), Library::new(documents, knowledge));
        let relevance = self.retrieve(&source, knowledge, meanings);
        self.suspect(&source, &library, &relevance, knowledge);
        self.bind(&source, &relevance, knowledge, repository)
    }
}
