//! One call over HTTP, tried again where that can help.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use proviso_domain::Monitor;
use ureq::http::HeaderMap;

use crate::dialect::{Dialect, is_about_length};
use crate::message::{Reply, Request, Turn};
use crate::{ModelError, Settings, wire};

const MAX_RETRIES: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const MAX_REPLY_BYTES: u64 = 4 << 20;
/// How often a wait looks whether the run was cancelled.
const TICK: Duration = Duration::from_millis(50);

pub struct Client {
    pub settings: Settings,
    pub monitor: Monitor,
    agent: ureq::Agent,
    dialect: Mutex<Dialect>,
}

struct Response {
    status: u16,
    retry_after: Option<Duration>,
    body: String,
}

impl Client {
    pub fn new(settings: Settings, monitor: Monitor) -> Self {
        let config = proviso_net::confiding_client(settings.timeout()).timeout_connect(Some(CONNECT_TIMEOUT));
        Self { agent: config.build().into(), settings, monitor, dialect: Mutex::default() }
    }

    /// The reply takes no more than `allowance` tokens.
    pub fn send(&self, request: &Request, turns: &[Turn], allowance: u64) -> Result<Reply, ModelError> {
        let shared = || self.dialect.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut dialect, mut retries) = (*shared(), 0);
        loop {
            let spoken = Dialect { reply_tokens: dialect.reply_tokens.min(allowance), ..dialect };
            let body = wire::body(&self.settings.choice, spoken, request, turns).to_string();
            let (error, pause) = match self.post(body) {
                Ok(Response { status: 200, body, .. }) => {
                    *shared() = dialect;
                    let cause = || format!("its answer is not in this API's format: {}", wire::complaint(&body));
                    return wire::reply(self.settings.choice.api, &body).ok_or_else(|| self.down(cause()));
                }
                Ok(Response { status, retry_after, body }) => {
                    let message = wire::complaint(&body);
                    let is_busy = matches!(status, 408 | 409 | 429 | 500..) && !body.contains("insufficient_quota");
                    match dialect.after(&message).filter(|_| matches!(status, 400 | 422 | 500)) {
                        Some(next) => {
                            dialect = next;
                            continue;
                        }
                        None if status == 413 || is_about_length(&message) => return Err(ModelError::TooLong(message)),
                        None if is_busy => (ModelError::Refused { status, message }, retry_after),
                        None => return Err(ModelError::Refused { status, message }),
                    }
                }
                Err(error @ ModelError::Down { .. }) => (error, None),
                Err(error @ ModelError::Slow(_)) if retries == 0 => (error, None),
                Err(error) => return Err(error),
            };
            if retries == MAX_RETRIES {
                return Err(error);
            } else if let Some(pause) = pause.filter(|pause| *pause > self.settings.timeout()) {
                return Err(ModelError::Busy(pause));
            }
            let pause = pause.unwrap_or(FIRST_PAUSE * 2_u32.pow(retries));
            self.monitor.log(format!("Trying again in {:.1} s, because {error}", pause.as_secs_f32()));
            self.wait(pause)?;
            retries += 1;
        }
    }

    /// On a thread of its own, so that a cancelled run does not wait for a slow model.
    fn post(&self, body: String) -> Result<Response, ModelError> {
        let post = self.agent.post(self.settings.endpoint()).content_type("application/json");
        let post = self.settings.headers().into_iter().fold(post, |post, (name, value)| post.header(name, value));
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            sender.send(post.send(body).and_then(|mut response| {
                let body =
                    response.body_mut().with_config().limit(MAX_REPLY_BYTES).lossy_utf8(true).read_to_string()?;
                Ok(Response { status: response.status().as_u16(), retry_after: retry_after(response.headers()), body })
            }))
        });
        loop {
            return match receiver.recv_timeout(TICK) {
                Ok(Ok(response)) => Ok(Response { body: self.settings.without_key(&response.body), ..response }),
                Ok(Err(ureq::Error::Timeout(ureq::Timeout::Global))) => Err(ModelError::Slow(self.settings.timeout())),
                Ok(Err(error)) => Err(self.down(error.to_string())),
                Err(RecvTimeoutError::Timeout) if self.monitor.is_cancelled() => Err(ModelError::Cancelled),
                Err(RecvTimeoutError::Timeout) => continue,
                Err(error) => Err(self.down(error.to_string())),
            };
        }
    }

    fn down(&self, cause: String) -> ModelError {
        ModelError::Down { url: self.settings.endpoint().to_string(), cause }
    }

    fn wait(&self, pause: Duration) -> Result<(), ModelError> {
        let end = Instant::now() + pause;
        while Instant::now() < end && !self.monitor.is_cancelled() {
            thread::sleep(TICK.min(pause));
        }
        if self.monitor.is_cancelled() { Err(ModelError::Cancelled) } else { Ok(()) }
    }
}

/// `Retry-After` is in seconds or a date. OpenAI and Azure add a finer one.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let lasting = |name, unit: f64| Duration::try_from_secs_f64(header(name)?.trim().parse::<f64>().ok()? * unit).ok();
    let date = header("retry-after").and_then(|date| httpdate::parse_http_date(date).ok());
    let until = date.map(|date| date.duration_since(SystemTime::now()).unwrap_or_default());
    lasting("retry-after-ms", 0.001).or(lasting("retry-after", 1.0)).or(until)
}
