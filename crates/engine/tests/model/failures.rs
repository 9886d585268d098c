use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use proviso_engine::Embedder;

use super::*;

/// A wording that the built-in engine reads.
fn plain(project: &mut Project) {
    let fines = "If the delay is more than 3 days, the fine is $2. If the delay is 3 days or less, the fine is $0.";
    project.upload(&format!("# Library\n\n## Fines\n\n{fines}\n"));
}

#[test]
fn a_model_that_fails_in_any_way_is_replaced_by_the_engine_and_the_report_says_so() {
    let cut = json!({"choices": [{"message": {"content": "{\"functionalities\": ["}, "finish_reason": "length"}]});
    let failures = [
        (Answer::error(401, "bad key"), "answered 401: bad key"),
        (Answer::text("Roses are red."), "could not be used"),
        (Answer::status(200, cut), "cut short"),
        (Answer::Silence, "no answer in 1 s"),
    ];
    for (answer, cause) in failures {
        let is_slow = matches!(answer, Answer::Silence);
        let mut project = Project::with(move |_, _| Some(answer.clone()));
        project.choice.timeout_seconds = if is_slow { 1 } else { 600 };
        plain(&mut project);
        let checked = project.run();
        assert_eq!(findings(&checked), ["library.Fine: delay = 3 days"], "{cause}");
        assert_has(&checked.report.warnings[0], "so the built-in engine did");
        assert_has(&checked.report.warnings[0], cause);
    }
}

#[test]
fn what_was_finished_before_a_failure_is_not_asked_again() {
    let is_down = Arc::new(AtomicBool::new(true));
    let mut project = Project::with({
        let is_down = is_down.clone();
        move |step, _| {
            (step == Step::Bindings && is_down.load(Ordering::Relaxed)).then(|| Answer::error(403, "no credit"))
        }
    });
    assert_has(&project.run().report.warnings.join("\n"), "did not write a driver");
    project.model.take();

    is_down.store(false, Ordering::Relaxed);
    assert_eq!(findings(&project.run()), BOTH_BUGS);
    assert_eq!(project.steps(), [Step::Bindings]);
}

#[test]
fn a_request_that_is_too_long_is_halved() {
    let mut project = Project::with(|step, asked| {
        let is_long = step == Step::Rules && inside(asked, "tasks").lines().count() > 1;
        is_long.then(|| Answer::error(400, "This model's maximum context length is 4096 tokens."))
    });
    assert_eq!(project.read(), "");
    assert_eq!(project.model_rules(), ["rule Deposit kept", "rule Late fine"]);
}

#[test]
fn the_engine_goes_on_without_embeddings_and_says_so() {
    struct Missing;
    impl Embedder for Missing {
        fn embed(&self, _: &[&str]) -> Result<Vec<Vec<f32>>, String> {
            Err("the folder is empty".into())
        }
    }
    let mut project = Project::new();
    plain(&mut project);
    let checked =
        project.run_with(&Aides::new(None, Some(Arc::new(Missing)), project.replies.path(), &Monitor::silent()));
    assert_eq!(findings(&checked).len(), 1);
    assert_has(&checked.report.warnings[0], "with no embeddings: the folder is empty");
}
