//! Knowledge construction: figures, functionalities and rules. No call here sees any code.

mod figures;
mod functionalities;
mod grouping;
mod library;
mod rule_writer;
mod rules;

pub(crate) use figures::FIGURES;
pub(crate) use functionalities::FUNCTIONALITIES;
pub(crate) use library::{Library, Selection};
use proviso_domain::{Document, Knowledge};
use proviso_review::{NoRequirements, analyse};
pub(crate) use rules::Situation;

use crate::ModelAuthor;

impl ModelAuthor {
    /// Reads what the knowledge has no reading of yet. Whatever the model fails at stays the built-in engine's.
    pub fn read(&self, documents: &[Document], previous: &Knowledge) -> Result<Knowledge, NoRequirements> {
        let mut knowledge = previous.clone();
        self.describe_figures(documents, &mut knowledge);
        // The model may find requirements where the engine finds none.
        let mut knowledge = analyse(documents, &knowledge).unwrap_or(knowledge);
        self.extract_functionalities(documents, &mut knowledge);
        let mut knowledge = analyse(documents, &knowledge)?;
        self.write_rules(documents, &mut knowledge);
        analyse(documents, &knowledge)
    }
}
