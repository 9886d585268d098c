//! The pipeline, and the one door to it: pages, routes and commands call what is exported here.

mod aides;
mod binder;
mod brief;
mod causes;
mod change;
mod check;
mod doctor;
mod doubts;
mod evolving;
mod findings;
mod growing;
mod impact;
mod oracles;
mod plan;
mod probing;
mod problems;
mod reach;
mod repeats;
mod scenarios;
mod sheets;
mod strength;
mod testing;
mod trial;

pub use aides::Aides;
pub use brief::{brief, requirements_about};
pub use change::Base;
pub use check::{Check, check, check_options};
pub use doctor::{SAMPLE, diagnose};
pub use growing::tune;
pub use impact::preview_change;
pub use proviso_author::{Epoch, Tuning};
pub use proviso_bind::binding_text;
pub use proviso_cases::{Export, ExportError, acceptance, coverage_summary, export};
pub use proviso_documents::{
    DocumentError, File, MAX_FILE_BYTES, READ_PDF, Source, read_document, read_documents, read_files,
    read_pdf_for_parent, read_pdfs_in, read_with_pictures, read_within, stamp, to_markdown,
};
use proviso_domain::{Code, Document, Knowledge, counted};
pub use proviso_extract::{Filtered, SentenceKind, ambiguous_number};
use proviso_languages::{Codebase, LanguageError};
pub use proviso_languages::{Repositories, Setup};
pub use proviso_llm::{ModelError, Settings as ModelSettings, SettingsError, test_connection};
pub use proviso_plans::driver_text;
pub use proviso_retrieval::Embedder;
pub use proviso_review::{
    Ancestor, Conflict, EditError, GlossaryError, KnowledgeError, MAX_GLOSSARY_BYTES, Side, Taken, absorb, ancestor,
    apply, apply_all, apply_with_code, certainties, changes, coverage, duplicates, editable_driver, import_glossary,
    is_revision_of, machine_template, merge, preview_rule, questions, read_knowledge, rename, retriage, rule_template,
    take_proposals, view_rule, write_knowledge,
};
pub use proviso_rules::RuleError;
pub use proviso_sandbox::Isolation;
pub use sheets::{Sheet, SheetMistake, bind_block, rule_name, rule_named, write_sheets};
pub use trial::{draft_binding, try_binding, try_bindings};

#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    #[error(transparent)]
    NoRequirements(#[from] proviso_review::NoRequirements),
    #[error(transparent)]
    Language(#[from] LanguageError),
    #[error("{0}")]
    Invalid(String),
    #[error("nothing was written, because of {}:\n\n{}", counted(.0.len(), "mistake"), itertools::join(.0, "\n\n"))]
    Sheets(Vec<SheetMistake>),
}

impl EngineError {
    pub fn is_cancelled(&self) -> bool {
        matches!(self, Self::Language(LanguageError::Cancelled))
    }
}

/// Reads the documents into knowledge. It runs no code, and keeps what people curated in `previous`.
pub fn analyse(documents: &[Document], previous: &Knowledge) -> Result<Knowledge, EngineError> {
    Ok(proviso_review::analyse(documents, previous)?)
}

/// Every sentence and table row, as testable, domain knowledge or neither.
pub fn filter_sentences(documents: &[Document]) -> Vec<Filtered> {
    proviso_extract::Corpus::new(documents).filtered()
}

/// Reads the repositories' source, and runs nothing.
pub fn index_code(repositories: &Repositories) -> Result<Code, EngineError> {
    Ok(Codebase::read(repositories)?.into_code())
}

/// In UTC, so that a waiver ends at the same moment everywhere.
pub fn today() -> jiff::civil::Date {
    jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date()
}
