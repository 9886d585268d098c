use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::*;

#[test]
fn the_answer_is_the_last_block_that_validates() {
    for reply in [
        "<think>{\"colour\": \"red\"}</think>\n```json\n{\"colour\": \"green\"}\n```",
        "```json\n{\"colour\": \"red\"}\n```\nNo, {rather}:\n```json\n{\"colour\": \"green\"}\n```\n```\n{\"note\": 1}\n```",
    ] {
        let fake = FakeModel::scripted([Answer::text(reply)]);
        assert_eq!(ask(&model(choice(&fake))).unwrap(), "green");
    }
}

#[test]
fn nonsense_goes_back_twice_and_is_never_cached() {
    let cache = tempfile::tempdir().unwrap();
    let draft = Answer::text("<think>{\"colour\": \"red\"}");
    let fake = FakeModel::scripted([Answer::text("{\"hue\": 1}"), Answer::text(""), draft, green()]);
    let (model, _) = watched(choice(&fake), Some(cache.path()));
    assert_eq!(ask(&model), Err(ModelError::Nonsense("it holds no JSON object".into())));
    assert!(fake.take()[1].message(3).contains("missing field `colour`"));
    assert_eq!(ask(&model).unwrap(), "green");
}

#[test]
fn tool_arguments_come_as_text_or_as_an_object_and_broken_ones_go_back() {
    let fake = FakeModel::scripted([
        Answer::call("look", r#"{"thing": "grass"}"#),
        Answer::call("look", json!({"thing": "moss"})),
        Answer::call("look", r#"{"thing": "#),
        Answer::call("submit", json!({"colour": "green"})),
    ]);
    let look = |_: &str, arguments: &serde_json::Value| format!("{} is green", arguments["thing"]);
    assert_eq!(model(choice(&fake)).converse::<Colour>(&with_tool(), &look, &|_| None).unwrap().colour, "green");
    let last = fake.take().pop().unwrap();
    assert_eq!([last.message(3), last.message(5)], ["\"grass\" is green", "\"moss\" is green"]);
    assert_eq!(last.body["messages"][6]["tool_calls"][0]["function"]["arguments"], "{}");
    assert!(last.message(7).contains("not JSON"));
}

#[test]
fn a_conversation_ends_after_fifty_steps() {
    let fake = FakeModel::scripted([Answer::call("look", json!({"thing": "grass"}))]);
    assert!(matches!(model(choice(&fake)).ask::<Colour>(&with_tool()), Err(ModelError::Nonsense(_))));
    assert_eq!(fake.take().len(), 50);
}

#[test]
fn a_cached_reply_costs_nothing_and_belongs_to_its_model() {
    let (cache, fake) = (tempfile::tempdir().unwrap(), FakeModel::scripted([green()]));
    let run = |name: &str| {
        let (model, _) = watched(ModelChoice { name: name.into(), ..choice(&fake) }, Some(cache.path()));
        ask(&model).unwrap();
        (model.spent().calls, model.spent().cached, fake.take().len())
    };
    assert_eq!([run("a"), run("a"), run("b")], [(1, 0, 1), (0, 1, 0), (1, 0, 1)]);
}

#[test]
fn as_many_calls_run_at_once_as_are_allowed_and_no_more() {
    let (open, most, pair) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)), Barrier::new(2));
    let seen = most.clone();
    let fake = FakeModel::start(move |asked| {
        seen.fetch_max(open.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
        pair.wait();
        open.fetch_sub(1, Ordering::SeqCst);
        Answer::text(json!({"colour": asked.message(1)}))
    });
    let model = model(ModelChoice { concurrency: 2, ..choice(&fake) });
    let names = ["a", "b", "c", "d", "e", "f"];
    let answers = model
        .each(&names, |name| model.ask::<Colour>(&Request { text: name.to_string(), ..request() }).unwrap().colour);
    assert_eq!(answers, names);
    assert_eq!(most.load(Ordering::SeqCst), 2);
}
