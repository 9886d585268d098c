//! A scripted model server on loopback. Tests use it to play a model, and to inject each way in which one fails.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value as Json, json};
use tiny_http::{Header, Response, Server};

pub struct FakeModel {
    pub url: String,
    server: Arc<Server>,
    asked: Arc<Mutex<Vec<Asked>>>,
}

#[derive(Clone, Debug)]
pub struct Asked {
    pub path: String,
    /// By their names in lower case.
    pub headers: HashMap<String, String>,
    pub body: Json,
}

#[derive(Clone, Debug)]
pub enum Answer {
    Http {
        status: u16,
        headers: Vec<(&'static str, String)>,
        body: String,
    },
    /// The request is left open for as long as the server lives.
    Silence,
}

impl FakeModel {
    pub fn start(answer: impl Fn(&Asked) -> Answer + Send + Sync + 'static) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").expect("loopback has a free port"));
        let fake =
            Self { url: format!("http://{}", server.server_addr()), server: server.clone(), asked: Arc::default() };
        let (log, answer, held) = (fake.asked.clone(), Arc::new(answer), Arc::new(Mutex::new(Vec::new())));
        thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let (log, answer, held) = (log.clone(), answer.clone(), held.clone());
                thread::spawn(move || {
                    let headers = request.headers().iter();
                    let headers =
                        headers.map(|it| (it.field.to_string().to_lowercase(), it.value.to_string())).collect();
                    let body = serde_json::from_reader(request.as_reader()).unwrap_or_default();
                    let asked = Asked { path: request.url().into(), headers, body };
                    log.lock().unwrap().push(asked.clone());
                    let Answer::Http { status, headers, body } = answer(&asked) else {
                        return held.lock().unwrap().push(request);
                    };
                    let headers = headers.into_iter().map(|(name, value)| Header::from_bytes(name, value).unwrap());
                    let response = Response::from_string(body).with_status_code(status);
                    request.respond(headers.fold(response, Response::with_header)).ok();
                });
            }
        });
        fake
    }

    /// Gives these answers in turn, and the last for ever.
    pub fn scripted(answers: impl IntoIterator<Item = Answer>) -> Self {
        let answers = Mutex::new(VecDeque::from_iter(answers));
        Self::start(move |_| {
            let mut left = answers.lock().unwrap();
            if left.len() > 1 { left.pop_front().unwrap() } else { left[0].clone() }
        })
    }

    /// The requests since this was last called.
    pub fn take(&self) -> Vec<Asked> {
        std::mem::take(&mut self.asked.lock().unwrap())
    }
}

impl Drop for FakeModel {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

impl Asked {
    /// The text of the message at this place. The instructions are the first.
    pub fn message(&self, at: usize) -> &str {
        self.body["messages"][at]["content"].as_str().unwrap_or_default()
    }
}

impl Answer {
    pub fn status(status: u16, body: impl ToString) -> Self {
        Self::Http { status, headers: Vec::new(), body: body.to_string() }
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::status(status, json!({"error": {"message": message}}))
    }

    /// In OpenAI's format.
    pub fn text(content: impl ToString) -> Self {
        Self::status(200, json!({"choices": [{"message": {"content": content.to_string()}, "finish_reason": "stop"}]}))
    }

    pub fn call(name: &str, arguments: impl Into<Json>) -> Self {
        let call = json!({"id": "c1", "type": "function", "function": {"name": name, "arguments": arguments.into()}});
        Self::status(200, json!({"choices": [{"message": {"tool_calls": [call]}, "finish_reason": "tool_calls"}]}))
    }

    pub fn with_header(mut self, name: &'static str, value: &str) -> Self {
        if let Self::Http { headers, .. } = &mut self {
            headers.push((name, value.into()));
        }
        self
    }
}
