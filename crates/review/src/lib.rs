//! Keeps the knowledge: re-analysis that spares people's work, their edits, coverage, and the knowledge file.

mod analysis;
mod answers;
mod basis;
mod bindings;
mod certainty;
mod coverage;
mod duplicates;
mod edits;
mod file;
mod glossary;
mod grouping;
mod merge;
mod model;
mod promises;
mod questions;
mod renames;
mod revisions;
mod runs;
mod templates;
mod views;

pub use analysis::{NoRequirements, analyse, claims, rule_basis_in};
pub use basis::{Rulebook, binding_basis, refresh, scenario_basis};
pub use bindings::{editable_driver, written_binding};
pub use certainty::certainties;
pub use coverage::coverage;
pub use duplicates::duplicates;
pub use edits::{EditError, apply, apply_all, apply_with_code, checked_rule};
pub use file::{KnowledgeError, read_knowledge, write_knowledge};
pub use glossary::{GlossaryError, MAX_GLOSSARY_BYTES, import_glossary, read_glossary};
pub use merge::{Ancestor, Conflict, Merged, Side, Taken, ancestor, merge};
pub use model::take_proposals;
pub use questions::questions;
pub use renames::{fingerprint, follow_renames, identifiers, rename};
pub use revisions::{changes, is_revision_of, preview_change};
pub use runs::{BINDING_MOVED, absorb, carry_scenarios, retriage};
pub use views::{machine_template, preview_rule, rule_template, view_rule};
