use std::time::Duration;

use super::*;

fn busy(status: u16) -> Answer {
    Answer::error(status, "overloaded").with_header("Retry-After", "0")
}

#[test]
fn a_busy_server_is_tried_again_after_the_pause_that_it_names() {
    let finer = Answer::error(429, "slow down").with_header("retry-after-ms", "200").with_header("Retry-After", "1");
    let dated = Answer::error(503, "later").with_header("Retry-After", "Sun, 06 Nov 1994 08:49:37 GMT");
    let fake = FakeModel::scripted([finer, dated, busy(529), green()]);
    let (model, events) = watched(choice(&fake), None);
    assert_eq!(ask(&model).unwrap(), "green");
    let log = format!("{:?}", events.lock().unwrap());
    assert!(log.contains("in 0.2 s, because the model's server answered 429") && log.contains("in 0.0 s"), "{log}");
}

#[test]
fn a_wait_that_is_longer_than_the_timeout_is_an_error() {
    let fake = FakeModel::scripted([Answer::error(429, "tomorrow").with_header("Retry-After", "86400")]);
    assert_eq!(ask(&model(choice(&fake))), Err(ModelError::Busy(Duration::from_secs(86_400))));
}

#[test]
fn a_server_that_stays_down_is_given_up_on_for_the_whole_run() {
    let fake = FakeModel::scripted([busy(500)]);
    let model = model(choice(&fake));
    assert!(matches!(ask(&model), Err(ModelError::Refused { status: 500, .. })));
    assert_eq!(fake.take().len(), 5);
    assert!(ask(&model).is_err() && fake.take().is_empty());
}

#[test]
fn a_refused_key_is_not_tried_again_and_is_never_repeated() {
    let fake = FakeModel::scripted([Answer::error(401, &format!("Incorrect API key provided: {KEY}"))]);
    let (model, events) = watched(choice(&fake), None);
    assert_eq!(
        ask(&model).unwrap_err().to_string(),
        "the model's server answered 401: Incorrect API key provided: [key]"
    );
    assert_eq!(fake.take().len(), 1);
    assert!(!format!("{:?}", events.lock().unwrap()).contains(KEY));
}

#[test]
fn a_redirect_does_not_carry_the_key_elsewhere() {
    let other = FakeModel::scripted([green()]);
    let fake = FakeModel::scripted([Answer::error(307, "moved").with_header("Location", &other.url)]);
    assert!(matches!(ask(&model(choice(&fake))), Err(ModelError::Refused { status: 307, .. })));
    assert!(other.take().is_empty());
}

#[test]
fn silence_ends_at_the_timeout_or_when_the_run_is_cancelled() {
    let fake = FakeModel::scripted([Answer::Silence]);
    let slow = model(ModelChoice { timeout_seconds: 1, ..choice(&fake) });
    assert_eq!(ask(&slow), Err(ModelError::Slow(Duration::from_secs(1))));

    let monitor = Monitor::silent();
    let stop = monitor.clone();
    let fake = FakeModel::start(move |_| {
        stop.cancel();
        Answer::Silence
    });
    assert_eq!(ask(&Model::new(Settings::new(choice(&fake), "").unwrap(), None, monitor)), Err(ModelError::Cancelled));
}

#[test]
fn refused_parameters_give_way_to_those_that_the_model_takes() {
    let fake = FakeModel::start(|asked| match &asked.body {
        body if body.get("max_tokens").is_some() => {
            Answer::error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        }
        body if body.get("temperature").is_some() => Answer::error(400, "'temperature' does not support 0"),
        body if body.get("response_format").is_some() => Answer::error(400, "response_format is unavailable"),
        body if body.get("tools").is_some() => Answer::error(400, "this model does not support tools"),
        body if body["max_completion_tokens"].as_u64() > Some(8192) => Answer::error(400, "max_tokens is too large"),
        _ => green(),
    });
    let model = model(choice(&fake));
    assert_eq!(model.ask::<Colour>(&with_tool()).unwrap().colour, "green");
    fake.take();
    assert_eq!(ask(&model).unwrap(), "green");
    assert_eq!(fake.take().len(), 1);
}

#[test]
fn a_prompt_or_a_reply_that_was_cut_is_noticed() {
    let reply = |finish: &str, read: u64| {
        let choices = json!([{"message": {"content": r#"{"colour": "green"}"#}, "finish_reason": finish}]);
        Answer::status(200, json!({"choices": choices, "usage": {"prompt_tokens": read, "completion_tokens": 5}}))
    };
    let too_long = Answer::error(400, "This model's maximum context length is 512 tokens.");
    let fake = FakeModel::scripted([reply("stop", 512), reply("length", 4000), too_long, reply("stop", 4000)]);
    let (model, long) = (model(choice(&fake)), Request { text: "grass ".repeat(3000), ..request() });
    assert!(matches!(model.ask::<Colour>(&long), Err(ModelError::PromptCut { read: 512, .. })));
    assert_eq!(model.ask::<Colour>(&long), Err(ModelError::ReplyCut));
    assert!(matches!(model.ask::<Colour>(&long), Err(ModelError::TooLong(_))));
    assert!(model.ask::<Colour>(&long).is_ok());
}

#[test]
fn a_page_that_is_no_model_is_named_as_such() {
    let fake = FakeModel::scripted([Answer::status(200, "<html>Sign in</html>")]);
    let error = ask(&model(choice(&fake))).unwrap_err().to_string();
    assert!(error.ends_with("not in this API's format: <html>Sign in</html>"), "{error}");
}

#[test]
fn the_budget_limits_the_reply_and_then_stops_the_calls() {
    let fake = FakeModel::scripted([Answer::text(json!({"colour": "g".repeat(2000)}))]);
    let model = model(ModelChoice { budget: 900, ..choice(&fake) });
    assert!(ask(&model).is_ok());
    assert_eq!(ask(&model), Err(ModelError::OverBudget(900)));
    let asked = fake.take();
    assert!(asked.len() == 1 && asked[0].body["max_tokens"].as_u64() < Some(900));
}
