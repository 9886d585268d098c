//! Keeps the knowledge: re-analysis that spares people's work, their edits, coverage, and the knowledge file.

mod analysis;
mod basis;
mod coverage;
mod edits;
mod file;
mod revisions;
mod runs;
mod views;

pub use analysis::{NoRequirements, analyse};
pub use basis::{Rulebook, binding_basis, refresh, scenario_basis};
pub use coverage::coverage;
pub use edits::{EditError, apply};
pub use file::{KnowledgeError, read_knowledge, write_knowledge};
pub use revisions::changes;
pub use runs::{BINDING_MOVED, absorb, carry_scenarios, retriage};
pub use views::{questions, rule_template, view_rule};
