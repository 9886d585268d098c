//! What the documents leave open.

use proviso_domain::{Knowledge, Question, QuestionId, QuestionKind};

use crate::basis::Rulebook;

/// The questions that nobody has answered.
pub fn questions(knowledge: &Knowledge) -> Vec<Question> {
    let book = Rulebook::new(knowledge);
    let points =
        book.rules.iter().flat_map(|(rule, table)| table.open_points().into_iter().map(move |point| (rule, point)));
    points
        .map(|(rule, point)| Question {
            id: QuestionId::derive([rule.id.as_str(), &point.question]),
            kind: if point.cites.len() > 1 { QuestionKind::Conflict } else { QuestionKind::Gap },
            rule: Some(rule.id.clone()),
            requirements: point.cites,
            text: point.question,
            example: String::new(),
            answers: Vec::new(),
        })
        .filter(|question| knowledge.answers.iter().all(|answer| answer.question.id != question.id))
        .collect()
}
