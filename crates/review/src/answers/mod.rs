//! Turns a person's answer into a requirement, and keeps its effect on the rules in step with it.

mod changes;

use proviso_domain::{
    ANSWERS, Answer, Author, Knowledge, Place, Position, QuestionId, Requirement, RequirementId, Review, ReviewState,
    Role, Rule,
};

use crate::basis::{Rulebook, by_id, refresh, text_basis};
use crate::edits::{Edited, invalid, missing, required};
use crate::questions::{Settlement, open};

const MAX_ANSWER_CHARS: usize = 1000;
const SENTENCES_CHANGED: &str = "A sentence that the question was about was changed, superseded or removed.";

pub fn answer(knowledge: &mut Knowledge, id: &QuestionId, text: &str) -> Edited {
    let text = required(&text.split_whitespace().collect::<Vec<_>>().join(" "), "an answer needs some text")?;
    if text.chars().count() > MAX_ANSWER_CHARS {
        return Err(invalid(&format!("an answer has at most {MAX_ANSWER_CHARS} characters")));
    }
    // A new answer takes the place of an earlier one, and is given to the question as it first stood.
    let mut answered = knowledge.clone();
    if answered.answers.iter().any(|answer| answer.question.id == *id) {
        withdraw(&mut answered, id)?;
    }
    let requirement = RequirementId::from(id.as_str().replacen('Q', "A", 1));
    let (question, Settlement { sentence, changes }) = {
        let book = Rulebook::new(&answered);
        let found = open(&answered, &book).into_iter().find(|open| open.question.id == *id);
        found.map(|open| (open.question, (open.settle)(&text, &requirement))).ok_or_else(|| missing("the question"))?
    };
    let basis = text_basis(&question.requirements, &by_id(&answered.requirements));
    let line = answered
        .requirements
        .iter()
        .filter(|item| item.is_answer())
        .filter_map(|item| item.place.at.line())
        .max()
        .unwrap_or(0)
        + 1;
    answered.requirements.push(Requirement {
        id: requirement.clone(),
        quote: sentence.unwrap_or_else(|| {
            format!("{} Answer: {text}", question.text.split_inclusive('?').next().unwrap_or_default())
        }),
        place: Place { document: ANSWERS.into(), at: Position::Line(line), ..Place::default() },
        role: Role::Promise,
        superseded_by: None,
        review: Review { state: ReviewState::Approved, basis, ..Review::default() },
    });
    let answer = Answer { question, text, requirement, changes };
    changes::make(&mut answered, &answer, |_| true)
        .map_err(|cause| invalid(&format!("this answer would break the rule: {}", cause.message)))?;
    answered.answers.push(answer);
    file_answers(&mut answered);
    *knowledge = answered;
    Ok(())
}

pub fn withdraw(knowledge: &mut Knowledge, id: &QuestionId) -> Edited {
    let at =
        knowledge.answers.iter().position(|answer| answer.question.id == *id).ok_or_else(|| missing("the answer"))?;
    let answer = knowledge.answers.remove(at);
    changes::undo(knowledge, &answer, |_| true);
    knowledge.requirements.retain(|requirement| requirement.id != answer.requirement);
    for functionality in &mut knowledge.functionalities {
        functionality.requirements.retain(|id| *id != answer.requirement);
    }
    Ok(())
}

/// An answer counts until it is rejected, or its sentences change and nobody has looked at it since.
pub fn stands(knowledge: &Knowledge, answer: &Answer) -> bool {
    knowledge.requirement(&answer.requirement).is_some_and(|requirement| requirement.review.is_vouched_for())
}

/// The requirements of the answers, marked stale where `requirements` no longer say what was asked about.
pub fn carry(previous: &Knowledge, requirements: &[Requirement]) -> Vec<Requirement> {
    let mut known = by_id(requirements);
    known.extend(previous.requirements.iter().filter(|item| item.is_answer()).map(|item| (&item.id, item)));
    let carried = previous.answers.iter().filter_map(|answer| {
        let mut requirement = previous.requirement(&answer.requirement)?.clone();
        refresh(&mut requirement.review, text_basis(&answer.question.requirements, &known), SENTENCES_CHANGED);
        Some(requirement)
    });
    carried.collect()
}

/// After an analysis, brings the engine's rules in line with the answers. A person's rule is theirs to change.
pub fn settle(knowledge: &mut Knowledge) {
    for answer in knowledge.answers.clone() {
        follow(knowledge, &answer, |rule| rule.review.author != Author::Person);
    }
    file_answers(knowledge);
}

/// After a decision on a requirement, brings every rule in line with it, if it is an answer.
pub fn decided(knowledge: &mut Knowledge, requirement: &RequirementId) {
    if let Some(answer) = knowledge.answer_behind(requirement).cloned() {
        follow(knowledge, &answer, |_| true);
    }
}

fn follow(knowledge: &mut Knowledge, answer: &Answer, may_change: fn(&Rule) -> bool) {
    // A change that no longer fits its rule is left out, and the question opens again.
    if !stands(knowledge, answer) || changes::make(knowledge, answer, may_change).is_err() {
        changes::undo(knowledge, answer, may_change);
    }
}

/// An answer belongs with the first sentence that it is about.
fn file_answers(knowledge: &mut Knowledge) {
    for Answer { question, requirement, .. } in &knowledge.answers {
        let holding = |id| knowledge.functionalities.iter().position(|item| item.requirements.contains(id));
        if let (None, Some(home)) = (holding(requirement), question.requirements.iter().find_map(holding)) {
            knowledge.functionalities[home].requirements.push(requirement.clone());
        }
    }
}
