//! Turns a person's answer into a requirement.

use proviso_domain::{ANSWERS, Answer, Knowledge, Place, QuestionId, Requirement, RequirementId, Review, ReviewState};

use crate::edits::{Edited, missing, required};

pub fn answer(knowledge: &mut Knowledge, id: &QuestionId, text: &str) -> Edited {
    let text = required(text, "an answer needs some text")?;
    let question =
        crate::questions(knowledge).into_iter().find(|own| own.id == *id).ok_or_else(|| missing("the question"))?;
    let requirement = Requirement {
        id: RequirementId::derive([id.as_str()]),
        quote: format!("With {}: {text}", question.example),
        place: Place { document: ANSWERS.into(), line: knowledge.answers.len() as u32 + 1, ..Place::default() },
        superseded_by: None,
        review: Review { state: ReviewState::Approved, ..Review::default() },
    };
    knowledge.answers.push(Answer { question, text, requirement: requirement.id.clone(), changes: Vec::new() });
    knowledge.requirements.push(requirement);
    Ok(())
}

pub fn withdraw(knowledge: &mut Knowledge, id: &QuestionId) -> Edited {
    let at =
        knowledge.answers.iter().position(|answer| answer.question.id == *id).ok_or_else(|| missing("the answer"))?;
    let answer = knowledge.answers.remove(at);
    knowledge.requirements.retain(|requirement| requirement.id != answer.requirement);
    Ok(())
}
