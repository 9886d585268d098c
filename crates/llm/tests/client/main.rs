//! The client against a local fake that injects each failure, and on request against real servers.

mod conversations;
mod failures;
mod providers;
mod real;

use std::path::Path;
use std::sync::{Arc, Mutex};

use proviso_domain::{ModelChoice, Monitor, RunEvent};
use proviso_fake_model::{Answer, FakeModel};
use proviso_llm::{Model, ModelError, Request, Settings, Tool};
use serde::Deserialize;
use serde_json::json;

const KEY: &str = "sk-test-0123456789";

#[derive(Debug, PartialEq, Deserialize)]
struct Colour {
    colour: String,
}

type Events = Arc<Mutex<Vec<RunEvent>>>;

fn choice(fake: &FakeModel) -> ModelChoice {
    ModelChoice { name: "fake".into(), url: fake.url.clone(), ..ModelChoice::default() }
}

fn watched(choice: ModelChoice, cache: Option<&Path>) -> (Model, Events) {
    let events = Events::default();
    let log = events.clone();
    let monitor = Monitor::new(move |event| log.lock().unwrap().push(event));
    (Model::new(Settings::new(choice, KEY).unwrap(), cache, monitor), events)
}

fn model(choice: ModelChoice) -> Model {
    watched(choice, None).0
}

fn request() -> Request {
    let (instructions, text) = ("Name the colour.".into(), "What colour is grass?".into());
    Request { purpose: "colours", instructions, text, answer: json!({"colour": ""}), ..Request::default() }
}

fn with_tool() -> Request {
    let look = Tool { name: "look", description: "Gives the colour of a thing.", arguments: json!({"thing": ""}) };
    Request { tools: vec![look], ..request() }
}

fn green() -> Answer {
    Answer::text(json!({"colour": "green"}))
}

fn ask(model: &Model) -> Result<String, ModelError> {
    model.ask::<Colour>(&request()).map(|answer| answer.colour)
}
