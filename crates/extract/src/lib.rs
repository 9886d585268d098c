//! The built-in author of requirements, functionalities and rules. It sees documents and never code.

mod amendments;
mod chinese;
mod figures;
mod filter;
mod functionalities;
mod glossary;
mod outline;
mod requirements;
mod rules;
mod sentences;
mod tokens;

use std::collections::HashMap;

use proviso_domain::{Document, Functionality, Place, Requirement, RequirementId, Rule, Term};

pub use crate::filter::{Filtered, SentenceKind};
use crate::outline::Statement;

/// The documents of a project, cut into sentences and table rows.
pub struct Corpus<'a> {
    statements: Vec<Statement<'a>>,
    glossary: Vec<Term>,
}

/// What the engine makes of a set of requirements.
pub struct Proposal {
    pub functionalities: Vec<Functionality>,
    pub rules: Vec<Rule>,
    /// Each superseded requirement, with the note that changes it.
    pub superseded: Vec<(RequirementId, RequirementId)>,
}

/// Numbers the repeats of a text, so that each gets an id of its own.
#[derive(Default)]
struct Copies(HashMap<String, usize>);

impl Copies {
    fn next(&mut self, text: String) -> [String; 2] {
        let copy = *self.0.entry(text.clone()).and_modify(|count| *count += 1).or_default();
        [text, copy.to_string()]
    }
}

/// Every figure in a text, whether or not a rule can use it.
pub fn figures_in(text: &str) -> Vec<proviso_rules::Quantity> {
    figures::read(text, "$").iter().filter_map(tokens::Token::figure).map(|figure| figure.quantity.clone()).collect()
}

impl<'a> Corpus<'a> {
    pub fn new(documents: &'a [Document]) -> Self {
        let statements: Vec<_> = documents.iter().flat_map(outline::statements).collect();
        Self { glossary: glossary::terms(&statements), statements }
    }

    pub fn glossary(&self) -> &[Term] {
        &self.glossary
    }

    /// Puts the glossary as it stands after review in place of the one that the documents give.
    pub fn use_glossary(&mut self, terms: &[Term]) {
        self.glossary = terms.iter().filter(|term| !term.review.is_rejected()).cloned().collect();
    }

    /// Every statement, as testable, domain knowledge or neither.
    pub fn filtered(&self) -> Vec<Filtered> {
        filter::sort(&self.statements)
    }

    /// The statements that promise behaviour. Everything else is background.
    pub fn requirements(&self) -> Vec<Requirement> {
        requirements::find(&self.statements)
    }

    /// Where a quote stands in a document, however it is spaced.
    pub fn locate(&self, document: &str, quote: &str) -> Option<(String, Place)> {
        requirements::locate(&self.statements, document, quote)
    }

    /// Takes the requirements as they stand after review, so that rules cite their lasting ids.
    pub fn propose(&self, requirements: &[Requirement]) -> Proposal {
        let mut sentences = sentences::parse(&self.statements, requirements);
        let amendments = amendments::find(&sentences);
        let superseded = amendments::superseded(&sentences, &amendments);
        let functionalities = functionalities::group(&sentences, &amendments, &self.statements, &self.glossary);
        let rules = rules::write(&mut sentences, &amendments, &self.glossary);
        Proposal { functionalities, rules, superseded }
    }
}
