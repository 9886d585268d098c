//! One module for each screen. A page takes the `Page`, and whatever else the server loaded for it.

mod bindings;
mod cases;
mod coverage;
mod documents;
mod findings;
mod functionalities;
mod knowledge;
mod oracles;
mod outside;
mod overview;
mod rules;
mod runs;
mod scenarios;
mod search;

pub use bindings::bindings;
pub use cases::cases;
pub use coverage::{coverage, covered_document};
pub use documents::{changes, document, documents};
pub use findings::findings;
pub use functionalities::functionalities;
pub use knowledge::{glossary, knowledge_file, questions, requirement};
pub use oracles::oracles;
pub use outside::{problem, projects, sign_in};
pub use overview::overview;
pub use rules::{new_rule, rules};
pub use runs::runs;
pub use scenarios::scenarios;
pub use search::search;
