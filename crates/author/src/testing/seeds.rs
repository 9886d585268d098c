//! Tests that seed a search, by Self-Refine as LSET does it: write, reflect, refine.

use itertools::Itertools;
use proviso_domain::{CodeIndex, TestFile};
use proviso_llm::{ModelError, Request};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::ModelAuthor;
use crate::prompt::{instructions, tagged};

const MAX_SOURCE_CHARS: usize = 40_000;
const MAX_NEIGHBOURS: usize = 40;

#[derive(Deserialize)]
struct Suite {
    tests: String,
}

#[derive(Deserialize)]
struct Feedback {
    feedback: Vec<String>,
}

impl ModelAuthor {
    /// Both the first suite and the refined one, since a refinement may lose a branch. `sample` is where they will stand.
    pub fn seed_tests(
        &self,
        index: &CodeIndex,
        source: &TestFile,
        sample: &TestFile,
    ) -> Result<Vec<String>, ModelError> {
        let own = index.functions.values().filter(|it| it.listing.file == source.path);
        let reached = own.flat_map(|it| index.reach(it, 1)).filter(|it| it.listing.file != source.path);
        let mut neighbours =
            reached.map(|it| format!("{}: {}", it.listing.file, it.signature)).unique().take(MAX_NEIGHBOURS);
        let code = [
            tagged("source_path", &source.path),
            tagged("source", &source.text.chars().take(MAX_SOURCE_CHARS).collect::<String>()),
            tagged("functions_it_calls", &neighbours.join("\n")),
            tagged("test_path", &sample.path),
            tagged("empty_test_file", &sample.text),
        ];
        let (code, path, shape) = (code.concat(), &source.path, json!({"tests": ""}));
        let [write, reflect, refine] = [
            include_str!("../../prompts/seeds.md"),
            include_str!("../../prompts/seeds-reflect.md"),
            include_str!("../../prompts/seeds-refine.md"),
        ];
        let Suite { tests } = self.ask_about(path, "seed tests", &[write], code.clone(), shape.clone())?;
        let text = code + &tagged("tests", &tests);
        let Feedback { feedback } =
            self.ask_about(path, "reflection", &[reflect], text.clone(), json!({"feedback": [""]}))?;
        if feedback.is_empty() {
            return Ok(vec![tests]);
        }
        let text = text + &tagged("feedback", &feedback.join("\n"));
        let refined: Suite = self.ask_about(path, "refined seed tests", &[write, refine], text, shape)?;
        Ok(vec![tests, refined.tests])
    }

    fn ask_about<T: DeserializeOwned>(
        &self,
        path: &str,
        purpose: &'static str,
        prompts: &[&str],
        text: String,
        answer: Value,
    ) -> Result<T, ModelError> {
        let (subject, instructions) = (path.into(), instructions(prompts));
        self.model.ask(&Request { purpose, subject, instructions, text, answer, ..Request::default() })
    }
}
