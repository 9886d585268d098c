//! One module for each screen. A page takes the `Page`, and whatever else the server loaded for it.

mod bindings;
mod cases;
mod coverage;
mod documents;
mod editor;
mod findings;
mod functionalities;
mod glossary;
mod knowledge;
mod oracles;
mod outside;
mod overview;
mod questions;
mod rules;
mod runs;
mod scenarios;
mod search;

pub use bindings::bindings;
pub use cases::cases;
pub use coverage::{coverage, covered_document};
pub use documents::{changes, document, documents};
pub use editor::{Editor, EditorIntent, Tab, edit_rule, new_rule, read_grid};
pub use findings::findings;
pub use functionalities::functionalities;
pub use glossary::{glossary, term};
pub use knowledge::{knowledge_file, requirement};
pub use oracles::oracles;
pub use outside::{problem, projects, sign_in};
pub use overview::overview;
pub use questions::questions;
pub use rules::rules;
pub use runs::runs;
pub use scenarios::scenarios;
pub use search::search;
