//! One adapter for each programming language, behind one trait.

pub mod arena;
mod benches;
mod clocks;
mod codebase;
mod common;
mod go;
mod java;
mod language;
mod layout;
mod mutation;
mod node;
mod python;
mod scratch;
mod scripts;
mod settings;
mod syntax;
mod text;

pub use clocks::{draws_lots, is_incidental, with_clocks_moved};
pub use codebase::{Codebase, Repositories};
pub use language::*;
pub use layout::is_build_file;
pub use mutation::{Mutants, Mutation};
pub use scripts::{Body, ExistingTest, Scouted, Sketch, Spelling, TestSource, Written, read_notes};

const LANGUAGES: [&dyn Language; 4] = [&go::Go, &java::Java, &python::Python, &node::Node];

/// Whether search can be run on a source file.
pub fn is_searchable(path: &str) -> bool {
    python::Python.is_source(path) || node::Node.is_source(path)
}

fn language_of(path: &str) -> Option<&'static dyn Language> {
    LANGUAGES.into_iter().find(|language| language.is_source(path))
}
