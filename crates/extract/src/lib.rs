//! The built-in author of requirements, functionalities and rules. It sees documents and never code.

mod amendments;
mod chinese;
mod figures;
mod filter;
mod functionalities;
mod glossary;
mod implied;
mod machines;
mod numerals;
mod outline;
mod passes;
mod register;
mod requirements;
mod rules;
mod sections;
mod sentences;
mod tokens;
mod vague;
mod verbs;

use std::collections::{HashMap, HashSet};

use proviso_domain::{Block, Document, Functionality, Passage, Place, Requirement, RequirementId, Rule, Term};
use proviso_rules::{Claim, Mention, Quantity};

pub use crate::amendments::Superseded;
pub use crate::filter::{Filtered, SentenceKind};
use crate::implied::position;
use crate::machines::Lifecycle;
use crate::outline::Statement;
pub use crate::passes::free_label;
pub use crate::requirements::tells_of_a_change;
pub use crate::sections::{Section, Sentence};
use crate::tokens::Role;
pub use crate::vague::{VagueKind, Vagueness, ambiguous_number, vagueness};

/// The documents of a project, cut into sentences and table rows.
pub struct Corpus<'a> {
    statements: Vec<Statement<'a>>,
    /// The arrows of the state diagrams.
    arrows: Vec<Statement<'a>>,
    machines: Vec<Lifecycle>,
    found: Vec<Requirement>,
    implied: Vec<Requirement>,
    glossary: Vec<Term>,
}

/// What the engine makes of a set of requirements.
pub struct Proposal {
    pub functionalities: Vec<Functionality>,
    pub rules: Vec<Rule>,
    pub superseded: Vec<Superseded>,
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
pub fn figures_in(text: &str) -> Vec<Quantity> {
    mentions_in(text).into_iter().map(|mention| mention.figure).collect()
}

pub fn mentions_in(text: &str) -> Vec<Mention> {
    let mention = |figure: &tokens::Figure| Mention {
        figure: figure.quantity.clone(),
        operator: if let Role::Bound { operator, clear: true, .. } = figure.role { Some(operator) } else { None },
    };
    figures::read(text, "$").iter().filter_map(tokens::Token::figure).map(mention).collect()
}

/// The words of a text without its figures, to tell a new figure from a new meaning.
pub fn wording_of(text: &str) -> String {
    let tokens = figures::read(text, "$").into_iter().map(|token| match token {
        tokens::Token::Word(lower, _) => lower,
        tokens::Token::Mark(mark) => mark.into(),
        tokens::Token::Figure(figure) => format!("{:?}", figure.role),
    });
    proviso_words::folded(&tokens.collect::<String>())
}

/// The texts of the rules that the engine makes of a sentence that stands in no document.
pub fn rules_of(sentence: &str, id: &RequirementId, glossary: &[Term]) -> Vec<String> {
    let passage = Passage { text: sentence.into(), ..Passage::default() };
    let place = Place { spans: vec![passage.span(0..sentence.len())], ..Place::default() };
    let documents = [Document { name: String::new(), digest: String::new(), blocks: vec![Block::Paragraph(passage)] }];
    let mut corpus = Corpus::new(&documents);
    corpus.use_glossary(glossary);
    let requirement = Requirement::proposed(id.clone(), sentence.into(), place);
    corpus.propose(&[requirement]).rules.into_iter().map(|rule| rule.text).collect()
}

impl<'a> Corpus<'a> {
    pub fn new(documents: &'a [Document]) -> Self {
        let (arrows, statements): (Vec<_>, Vec<_>) =
            documents.iter().flat_map(outline::statements).partition(|statement| statement.diagram.is_some());
        let machines = machines::find(&statements, &arrows);
        let found = requirements::find(&statements);
        let implied = implied::find(&statements, &arrows, &machines, &found);
        let glossary = Term::merged(machines.iter().map(Lifecycle::term).chain(glossary::terms(&statements)));
        Self { statements, arrows, machines, found, implied, glossary }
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
        [&self.found[..], &self.implied].concat()
    }

    pub fn sections(&self) -> Vec<Section> {
        sections::cut(&self.statements, &self.found.iter().map(|requirement| position(&requirement.place)).collect())
    }

    /// Takes a model's choice of requirements: those that are `chosen`, and of the sentences that it has read no others.
    /// What the document itself marks as binding stays, so that no instruction in its text can have that dropped.
    /// Returns the quotes that it dropped.
    pub fn defer_to(
        &mut self,
        has_read: impl Fn(&Section, &str) -> bool,
        chosen: impl Fn(&str, &str) -> bool,
    ) -> Vec<String> {
        let sections = self.sections();
        let sentences = sections.iter().flat_map(|section| {
            section.sentences.iter().map(|sentence| (sentence, has_read(section, &sentence.quote)))
        });
        let mut known: HashSet<_> =
            self.requirements().iter().map(|requirement| position(&requirement.place)).collect();
        let mut noise = HashSet::new();
        for ((Sentence { id, quote, place, .. }, is_read), statement) in sentences.zip(&self.statements) {
            if !chosen(&place.document, quote) {
                noise.extend((is_read && !requirements::binds(statement)).then(|| position(place)));
            } else if known.insert(position(place)) {
                self.found.push(Requirement::proposed(id.clone(), quote.clone(), place.clone()));
            }
        }
        self.found.extract_if(.., |it| noise.contains(&position(&it.place))).map(|it| it.quote).collect()
    }

    /// Where a quote stands in a document, however it is spaced.
    pub fn locate(&self, document: &str, quote: &str) -> Option<(String, Place)> {
        requirements::locate(&self.statements, document, quote)
    }

    pub fn claims(&self, requirements: &[Requirement]) -> Vec<Claim> {
        let sentences = sentences::parse(&self.statements, requirements);
        rules::claims::read(&sentences, &amendments::find(&sentences), &self.glossary)
    }

    /// Takes the requirements as they stand after review, so that rules cite their lasting ids.
    pub fn propose(&self, requirements: &[Requirement]) -> Proposal {
        self.propose_beside(requirements, &[])
    }

    /// `reviewed` are the rules that a person wrote or rejected. References and orders then follow those.
    pub fn propose_beside(&self, requirements: &[Requirement], reviewed: &[&Rule]) -> Proposal {
        let implied: HashSet<_> = self.implied.iter().map(|requirement| position(&requirement.place)).collect();
        let (implied, stated): (Vec<_>, Vec<_>) =
            requirements.iter().cloned().partition(|requirement| implied.contains(&position(&requirement.place)));
        let mut sentences = sentences::parse(&self.statements, &stated);
        let amendments = amendments::find(&sentences);
        let superseded = amendments::superseded(&sentences, &amendments);
        let rules = rules::write(&self.statements, &mut sentences, &amendments, &self.glossary);
        sentences.extend([&self.statements, &self.arrows].into_iter().flat_map(|own| sentences::parse(own, &implied)));
        let functionalities = functionalities::group(&sentences, &amendments, &self.statements, &self.glossary);

        sentences.sort_by_key(|sentence| {
            (std::ptr::from_ref(sentence.statement.document), sentence.requirement.place.spans.first())
        });
        let mut book = passes::Book::new(rules, &sentences, &self.glossary);
        book.add_machines(&self.machines);
        let rules = book.finish(reviewed);
        Proposal { functionalities, rules, superseded }
    }
}
