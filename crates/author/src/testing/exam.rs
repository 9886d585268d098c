//! Examines the model on an initial test, to learn which definitions it takes to understand it.

use itertools::Itertools;
use proviso_domain::ExamResult;
use proviso_llm::{ModelError, Request};
use proviso_plans::template::Exam;
use serde::Deserialize;
use serde_json::json;

use super::Initial;
use crate::ModelAuthor;
use crate::prompt::{instructions, tagged};

const MAX_ROUNDS: usize = 3;

#[derive(Deserialize)]
struct Answer {
    #[serde(default)]
    choices: Vec<usize>,
    #[serde(default)]
    definitions: Vec<String>,
}

impl ModelAuthor {
    /// Adds to the initial test's definitions. Nothing for an exam with no question.
    pub(super) fn examine(&self, initial: &mut Initial<'_>, exam: &Exam) -> Result<Option<ExamResult>, ModelError> {
        let mut result = ExamResult { questions: exam.questions.len(), ..ExamResult::default() };
        while result.right < result.questions && result.rounds < MAX_ROUNDS {
            result.rounds += 1;
            let questions = (1..).zip(&exam.questions).map(|(number, question)| {
                let options =
                    (1..).zip(&question.options).map(|(number, option)| format!("{number}. {option}")).join("\n");
                tagged("question", &format!("Question {number}\n{options}"))
            });
            let Answer { choices, definitions } = self.model.ask(&Request {
                purpose: "exam",
                subject: initial.name.clone(),
                instructions: instructions(&[include_str!("../../prompts/exam.md")]),
                text: [initial.code(), tagged("test", &exam.test)].into_iter().chain(questions).collect(),
                answer: json!({"choices": [1], "definitions": [""]}),
                ..Request::default()
            })?;
            let marked = exam
                .questions
                .iter()
                .zip(&choices)
                .map(|(question, choice)| (question.right + 1, *choice))
                .collect_vec();
            result.right = marked.iter().filter(|(right, choice)| right == choice).count();
            let is_mistaken = marked.iter().any(|(right, choice)| right != choice && *choice != 0);
            let has_asked = initial.fetch(definitions);
            let needed = (result.right < result.questions && (is_mistaken || !has_asked))
                .then(|| initial.referred_to(result.rounds));
            // With nothing new to go on, it would only be asked the same again.
            if !(initial.fetch(needed.unwrap_or_default()) || has_asked) {
                break;
            }
        }
        Ok(Some(ExamResult { definitions: initial.definitions.clone(), ..result }).filter(|it| it.questions > 0))
    }
}
