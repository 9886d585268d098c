//! One adapter for each programming language, behind one trait.

mod benches;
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
mod settings;
mod syntax;
mod text;

pub use codebase::{Codebase, Repositories};
pub use language::*;
pub use layout::is_build_file;
pub use mutation::{Mutation, mutations};

const LANGUAGES: [&dyn Language; 4] = [&go::Go, &java::Java, &python::Python, &node::Node];
