//! One adapter for each programming language, behind one trait.

mod go;
mod language;
mod scratch;

use std::path::Path;

pub use language::*;

const LANGUAGES: &[&dyn Language] = &[&go::Go];

/// The adapter for the code in a folder.
pub fn detect(repository: &Path) -> Result<&'static dyn Language, LanguageError> {
    repository.read_dir().map_err(|cause| LanguageError::Io(repository.to_owned(), cause))?;
    let found = LANGUAGES.iter().find(|language| language.recognises(repository));
    found.copied().ok_or_else(|| LanguageError::Unsupported(repository.to_owned()))
}
