//! Calls that start from tests and not from documents, after TestGeneralizer and LSET.

mod exam;
mod lookup;
mod seeds;
mod templates;
mod tuning;

use proviso_domain::{CodeIndex, Function};
use proviso_plans::template::Template;
pub use tuning::{Epoch, Tuning};

/// An initial test.
pub struct Initial<'a> {
    pub index: &'a CodeIndex,
    pub function: &'a Function,
    pub name: String,
    pub source: String,
    /// Its file's imports, hooks and helpers.
    pub surroundings: String,
    /// Its steps, with no variation point.
    pub plain: Template,
    /// The names of the definitions that have been fetched for it.
    pub definitions: Vec<String>,
}
