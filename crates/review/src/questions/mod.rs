//! The document checks: what the documents leave open, and what each answer would do to the rules.

mod across;
mod outcomes;
mod topics;
mod vague;
mod within;

use itertools::Itertools;
use proviso_domain::{Knowledge, Question, QuestionKind, RequirementId, RuleChange};

pub(crate) use self::within::show as show_inputs;
use crate::answers::stands;
use crate::basis::Rulebook;

/// A question, and the way to settle it.
pub struct Open<'a> {
    pub question: Question,
    pub settle: Settle<'a>,
}

/// Takes an answer's text and the id of the requirement that it becomes.
pub type Settle<'a> = Box<dyn Fn(&str, &RequirementId) -> Settlement + 'a>;

#[derive(Default)]
pub struct Settlement {
    /// The answer as a sentence, where more can be made of it than its own words.
    pub sentence: Option<String>,
    pub changes: Vec<RuleChange>,
}

/// The questions that nobody has answered: rule by rule, then those about wording.
pub fn questions(knowledge: &Knowledge) -> Vec<Question> {
    open(knowledge, &Rulebook::new(knowledge)).into_iter().map(|open| open.question).collect()
}

pub fn open<'a>(knowledge: &'a Knowledge, book: &'a Rulebook<'a>) -> Vec<Open<'a>> {
    let within = book.without_claims().flat_map(|(rule, table)| within::points(book, &rule.id, table));
    let mut open = within.chain(across::contradictions(book, &knowledge.glossary)).collect_vec();
    open.sort_by_cached_key(|open| book.position(open.question.rule.as_ref()?));
    open.extend(vague::wording(knowledge, book));
    // An answer that changed a rule closes its question by that change, or not at all.
    let is_on_record = |question: &Question| {
        let mut answers = knowledge.answers.iter().filter(|answer| answer.question.id == question.id);
        answers.any(|answer| {
            stands(knowledge, answer) && (answer.changes.is_empty() || question.kind == QuestionKind::Vague)
        })
    };
    let is_set_aside = |question: &Question| question.requirements.iter().any(|id| book.is_set_aside(id));
    let open = open.into_iter().filter(|open| !is_on_record(&open.question) && !is_set_aside(&open.question));
    open.unique_by(|open| open.question.id.clone()).collect()
}

impl From<Vec<RuleChange>> for Settlement {
    fn from(changes: Vec<RuleChange>) -> Self {
        Self { sentence: None, changes }
    }
}
