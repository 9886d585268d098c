//! These call the server that `PROVISO_MODEL` and its companions name. docs/development.md says how to start one.

use super::*;

fn settings() -> Settings {
    Settings::from_variables(|name| std::env::var(name).ok()).unwrap().expect("PROVISO_MODEL names a model")
}

fn real() -> Model {
    let mut settings = settings();
    // A tiny model can ramble for as long as it is let.
    settings.choice.budget = 1200;
    Model::new(settings, None, Monitor::silent())
}

#[test]
#[ignore = "needs a real model server"]
fn it_answers_in_the_schema_and_reports_its_usage() {
    proviso_llm::test_connection(&settings()).unwrap();
    let model = real();
    ask(&model).unwrap();
    let tokens = model.spent().tokens;
    assert!(tokens.input > 10 && tokens.output > 0, "{tokens:?}");
}

#[test]
#[ignore = "needs a real model server"]
fn it_takes_a_request_with_tools() {
    let model = real();
    let answer = model.converse::<Colour>(&with_tool(), &|_, _| "It is green.".into(), &|_| None);
    // A tiny model may never find the form. The server must still take every turn of the conversation.
    assert!(matches!(answer, Ok(_) | Err(ModelError::Nonsense(_) | ModelError::OverBudget(_))), "{answer:?}");
    assert!(model.spent().calls > 0);
}

#[test]
#[ignore = "needs a real model server"]
fn a_prompt_beyond_a_small_context_is_noticed() {
    let text = (0..6000).map(|number| format!("blade {number} is green.")).collect::<Vec<_>>().join(" ");
    let error =
        Model::new(settings(), None, Monitor::silent()).ask::<Colour>(&Request { text, ..request() }).unwrap_err();
    assert!(matches!(error, ModelError::PromptCut { .. } | ModelError::TooLong(_)), "{error}");
}
