//! One adapter for each programming language, behind one trait.

mod common;
mod go;
mod java;
mod language;
mod node;
mod python;
mod scratch;
mod syntax;
mod text;

use std::path::Path;

pub use language::*;

/// Each with the files that mark the top of one of its projects.
const LANGUAGES: [(&dyn Language, &[&str]); 4] = [
    (&go::Go, &["go.mod", "go.work"]),
    (&java::Java, &["pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"]),
    (&python::Python, &["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt"]),
    (&node::Node, &["package.json"]),
];

/// The adapter for the code in a folder: of those whose manifest is at its top, or else of all, the one with most files.
pub fn detect(repository: &Path) -> Result<&'static dyn Language, LanguageError> {
    repository.read_dir().map_err(LanguageError::io(repository))?;
    let files = common::files_under(repository);
    let weighed = LANGUAGES.iter().rev().map(|(language, manifests)| {
        let (is_marked, count) = (
            manifests.iter().any(|it| repository.join(it).exists()),
            files.iter().filter(|it| language.is_source(it)).count(),
        );
        ((is_marked && count > 0, count, is_marked), *language)
    });
    let best = weighed.max_by_key(|(weight, _)| *weight).filter(|((_, count, is_marked), _)| *count > 0 || *is_marked);
    best.map(|(_, language)| language).ok_or_else(|| LanguageError::Unsupported(repository.to_owned()))
}
