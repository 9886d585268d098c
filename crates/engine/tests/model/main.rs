//! The pipeline with a model, which a scripted server plays.

mod cost;
mod failures;
mod reading;
mod script;
mod studying;

use std::fs;
use std::path::Path;

use itertools::Itertools;
use proviso_domain::{Checked, Document, Knowledge, ModelChoice, Monitor};
use proviso_engine::{Aides, Check, Isolation, ModelSettings, Repositories, Setup, read_document};
use proviso_fake_model::{Answer, Asked, FakeModel};
use script::*;
use serde_json::json;
use tempfile::TempDir;

struct Project {
    model: FakeModel,
    choice: ModelChoice,
    repository: TempDir,
    replies: TempDir,
    documents: Vec<Document>,
    knowledge: Knowledge,
}

fn setup() -> Setup {
    Setup { cache_dir: Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"), isolation: Isolation::Sandboxed }
}

impl Project {
    fn new() -> Self {
        Self::with(|_, _| None)
    }

    /// Where `depart` gives nothing, the model follows the script.
    fn with(depart: impl Fn(Step, &Asked) -> Option<Answer> + Send + Sync + 'static) -> Self {
        let model = FakeModel::start(move |asked| depart(step(asked), asked).or_else(|| say(reply(asked))).unwrap());
        let choice = ModelChoice { name: "fake".into(), url: model.url.clone(), ..ModelChoice::default() };
        let (repository, replies) = (TempDir::new().unwrap(), TempDir::new().unwrap());
        let (documents, knowledge) = Default::default();
        let mut project = Self { model, choice, repository, replies, documents, knowledge };
        project.write("go.mod", "module example.com/library\n\ngo 1.22\n");
        project.write("library.go", CODE);
        project.upload(PRD);
        project
    }

    fn write(&self, file: &str, text: &str) {
        fs::write(self.repository.path().join(file), text).unwrap();
    }

    fn upload(&mut self, prd: &str) {
        self.documents = vec![read_document("prd.md", prd.as_bytes()).unwrap()];
    }

    fn aides(&self) -> Aides {
        let settings = ModelSettings::new(self.choice.clone(), "").unwrap();
        Aides::new(Some(settings), None, self.replies.path(), &Monitor::silent())
    }

    /// Returns the warnings.
    fn read(&mut self) -> String {
        let aides = self.aides();
        self.knowledge = aides.read(&self.documents, &self.knowledge, &Monitor::silent()).unwrap();
        aides.warnings().join("\n")
    }

    fn run(&mut self) -> Checked {
        self.run_with(&self.aides())
    }

    fn run_with(&mut self, aides: &Aides) -> Checked {
        let (monitor, repository) = (Monitor::silent(), self.repository.path());
        let read = aides.read(&self.documents, &self.knowledge, &monitor).unwrap();
        let (documents, repositories) = (&self.documents, &Repositories::at(repository));
        let (setup, options) = (&setup(), &Default::default());
        let checked =
            Check { aides, documents, repositories, base: None, setup, options, monitor: &monitor }.run(&read).unwrap();
        self.knowledge =
            proviso_engine::read_knowledge(proviso_engine::write_knowledge(&checked.knowledge).as_bytes()).unwrap();
        checked
    }

    /// The requests of one step since any were last taken.
    fn asked(&self, wanted: Step) -> Vec<Asked> {
        self.model.take().into_iter().filter(|asked| step(asked) == wanted).collect()
    }

    fn steps(&self) -> Vec<Step> {
        self.model.take().iter().map(step).sorted().collect()
    }

    fn model_rules(&self) -> Vec<&str> {
        let rules = self.knowledge.rules.iter().filter(|rule| rule.review.is_by_model());
        rules.map(|rule| rule.text.lines().next().unwrap()).sorted().collect()
    }
}

const BOTH_BUGS: [&str; 2] = ["library.Desk.Lend: save fails = yes", "library.Fine: days = 3"];

fn findings(checked: &Checked) -> Vec<String> {
    checked.report.findings.iter().map(|it| format!("{}: {}", it.function, it.case.inputs)).sorted().collect()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "wanted {part:?} in:\n{text}");
}

#[test]
fn a_model_finds_what_needs_fakes_and_its_knowledge_finds_it_again_alone() {
    let mut project = Project::new();
    let first = project.run();
    assert_eq!(findings(&first), BOTH_BUGS);
    assert_eq!(first.report.warnings, [""; 0]);

    let again = project.run_with(&Aides::default());
    assert_eq!((&again.report.findings, &again.tests), (&first.report.findings, &first.tests));
    assert_eq!(again.knowledge, first.knowledge);

    project.write(
        "library.go",
        &CODE.replace(">=", ">").replace("\t\treturn err", "\t\td.wallet.Move(-1000)\n\t\treturn err"),
    );
    assert_eq!(findings(&project.run_with(&Aides::default())), [""; 0]);
}

#[test]
fn no_call_sees_both_the_code_and_a_chance_to_say_what_is_expected() {
    let mut project = Project::new();
    project.run();
    let asked = project.model.take();
    assert_eq!(asked.iter().map(step).unique().count(), 5);
    for asked in asked {
        let text = asked.message(1);
        match step(&asked) {
            Step::Functionalities | Step::Rules => {
                assert!(!text.contains("graceDays") && text.contains("$2"), "{text}")
            }
            Step::Bindings => {
                assert!(text.contains("graceDays") && !text.contains("$2") && !text.contains("$10"), "{text}")
            }
            _ => {}
        }
    }
}
