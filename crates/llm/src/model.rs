//! A model for the length of one run: conversations, the cache, the budget and the transcript.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::thread;
use std::time::Instant;

use itertools::Itertools;
use proviso_domain::{Exchange, Monitor, RunEvent, Spending, Tokens, digest};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::cache::Cache;
use crate::client::Client;
use crate::json::answer_in;
use crate::message::{Reply, Request, Turn, tokens_in};
use crate::wire::SUBMIT;
use crate::{ModelError, Settings};

/// The most calls in one conversation, as in SeGa.
pub const MAX_STEPS: usize = 50;
/// The most unusable replies in one conversation that are answered with what was wrong.
const MAX_CORRECTIONS: usize = 2;
/// With less than this left for the reply, a call would be wasted.
const LEAST_ALLOWANCE: u64 = 500;

pub struct Model {
    client: Client,
    cache: Option<Cache>,
    account: Mutex<Account>,
    cache_warning: Once,
}

#[derive(Default)]
struct Account {
    spent: Spending,
    /// The prompts that are under way.
    reserved: u64,
    /// What stopped the run's calls. The cache still serves.
    failure: Option<ModelError>,
}

type Check<'a, T> = &'a dyn Fn(&T) -> Option<String>;

/// What a reply amounts to.
enum Move<T> {
    Answer(T),
    Calls,
    Unusable(String),
}

/// Asks for one small structured answer, past the cache, and says how it went.
pub fn test_connection(settings: &Settings) -> Result<String, ModelError> {
    #[derive(Deserialize)]
    struct Answer {
        #[serde(rename = "ready")]
        _ready: bool,
    }
    let (model, start) = (Model::new(settings.clone(), None, Monitor::silent()), Instant::now());
    let (instructions, text) = ("This is a test of the connection.".into(), "Are you ready?".into());
    model.ask::<Answer>(&Request { instructions, text, answer: json!({"ready": true}), ..Request::default() })?;
    Ok(format!("{} answered in {:.1} s.", settings.choice.name, start.elapsed().as_secs_f32()))
}

impl Model {
    /// Every call goes to `monitor` as an exchange.
    pub fn new(settings: Settings, cache_dir: Option<&Path>, monitor: Monitor) -> Self {
        let cache = cache_dir.map(|folder| Cache::new(folder, &settings));
        Self { client: Client::new(settings, monitor), cache, account: Mutex::default(), cache_warning: Once::new() }
    }

    pub fn settings(&self) -> &Settings {
        &self.client.settings
    }

    pub fn spent(&self) -> Spending {
        self.account().spent
    }

    pub fn ask<T: DeserializeOwned>(&self, request: &Request) -> Result<T, ModelError> {
        self.ask_for(request, &|_| None)
    }

    /// An answer in which `check` finds a fault goes back like one that cannot be read, and is not cached.
    pub fn ask_for<T: DeserializeOwned>(&self, request: &Request, check: Check<'_, T>) -> Result<T, ModelError> {
        self.converse(request, &|_, _| String::new(), check)
    }

    /// Lets the model call the request's tools, through `use_tool`, until it answers.
    pub fn converse<T: DeserializeOwned>(
        &self,
        request: &Request,
        use_tool: &dyn Fn(&str, &Json) -> String,
        check: Check<'_, T>,
    ) -> Result<T, ModelError> {
        let (mut turns, mut corrections) = (Vec::new(), 0);
        for step in 1..=MAX_STEPS {
            let (reply, meaning) = self.step(request, &turns, check)?;
            let correction = match meaning {
                Move::Answer(answer) => return Ok(answer),
                Move::Unusable(problem) if corrections == MAX_CORRECTIONS => return Err(ModelError::Nonsense(problem)),
                Move::Unusable(problem) => {
                    Some(format!("That could not be used: {problem}. Try again, in the form asked for."))
                }
                Move::Calls => None,
            };
            corrections += usize::from(correction.is_some());
            let results = reply.calls.iter().map(|call| {
                let used = || use_tool(&call.name, &serde_json::from_str(&call.arguments).unwrap_or_default());
                let reminder = if step + 1 == MAX_STEPS { "\nOne step is left: submit now." } else { "" };
                (call.id.clone(), correction.clone().unwrap_or_else(used) + reminder)
            });
            let next = match results.collect_vec() {
                results if results.is_empty() => Turn::User(correction.unwrap_or_default()),
                results => Turn::Results(results),
            };
            turns.extend([Turn::Model(reply), next]);
        }
        Err(ModelError::Nonsense(format!("it gave no answer in {MAX_STEPS} steps")))
    }

    /// Does the work on as many threads as the model may have calls at once. The results keep their order.
    pub fn each<I: Sync, T: Send>(&self, items: &[I], work: impl Fn(&I) -> T + Sync) -> Vec<T> {
        let (next, results) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
        let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|at| *at < items.len());
        thread::scope(|scope| {
            for _ in 0..self.settings().choice.concurrency.min(items.len() as u64) {
                scope.spawn(|| {
                    while let Some(at) = take() {
                        let result = work(&items[at]);
                        results.lock().unwrap_or_else(PoisonError::into_inner).push((at, result));
                    }
                });
            }
        });
        let results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
        results.into_iter().sorted_by_key(|(at, _)| *at).map(|(_, result)| result).collect()
    }

    /// What `remember` was given under this digest, in this run or an earlier one with the same model.
    pub fn recall<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        self.cache.as_ref()?.get(key)
    }

    pub fn remember(&self, key: &str, value: &impl Serialize) {
        if let Some(Err(cause)) = self.cache.as_ref().map(|cache| cache.put(key, value)) {
            self.cache_warning.call_once(|| self.client.monitor.log(format!("Replies cannot be cached: {cause}")));
        }
    }

    fn step<T: DeserializeOwned>(
        &self,
        request: &Request,
        turns: &[Turn],
        check: Check<'_, T>,
    ) -> Result<(Reply, Move<T>), ModelError> {
        let (key, start) = (key(request, turns), Instant::now());
        let mut exchange = Exchange {
            purpose: request.purpose.into(),
            subject: request.subject.clone(),
            instructions: if turns.is_empty() { request.instructions.clone() } else { String::new() },
            prompt: turns.last().map_or(request.text.clone(), Turn::shown),
            ..Exchange::default()
        };
        let reply = match self.recall::<Reply>(&key) {
            Some(reply) => {
                self.account().spent.cached += 1;
                exchange.cached = true;
                Ok(reply)
            }
            None => {
                let reserved = self.reserve(request.tokens(turns))?;
                self.call(request, turns, reserved, &mut exchange)
            }
        };
        let outcome = reply.map(|reply| {
            let meaning = match meaning(request, &reply) {
                Move::Answer(answer) => check(&answer).map_or(Move::Answer(answer), Move::Unusable),
                other => other,
            };
            (reply, meaning)
        });
        match &outcome {
            Ok((reply, Move::Unusable(problem))) => {
                (exchange.reply, exchange.problem) = (reply.shown(), Some(problem.clone()))
            }
            Ok((reply, _)) => {
                self.remember(&key, reply);
                exchange.reply = reply.shown();
            }
            Err(error) => exchange.problem = Some(error.to_string()),
        }
        exchange.milliseconds = start.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
        self.client.monitor.emit(RunEvent::Consulted { exchange: Box::new(exchange) });
        outcome
    }

    /// Sets the prompt's tokens aside, and gives them with what is left for the reply.
    fn reserve(&self, input: u64) -> Result<Tokens, ModelError> {
        let (mut account, budget) = (self.account(), self.settings().choice.budget);
        let output = budget.saturating_sub(account.spent.tokens.total().saturating_add(account.reserved + input));
        if let Some(failure) =
            account.failure.clone().or(self.client.monitor.is_cancelled().then_some(ModelError::Cancelled))
        {
            return Err(failure);
        } else if output < LEAST_ALLOWANCE {
            return Err(ModelError::OverBudget(budget));
        }
        account.reserved += input;
        Ok(Tokens { input, output })
    }

    fn call(
        &self,
        request: &Request,
        turns: &[Turn],
        reserved: Tokens,
        exchange: &mut Exchange,
    ) -> Result<Reply, ModelError> {
        let sent = self.client.send(request, turns, reserved.output);
        let mut account = self.account();
        account.reserved -= reserved.input;
        let reply = sent.inspect_err(|error| {
            if error.is_lasting() {
                account.failure = Some(error.clone());
            }
        })?;
        // Some servers report no usage, or zeros.
        let reported = reply.tokens.filter(|tokens| tokens.input > 0);
        exchange.reply = reply.shown();
        exchange.tokens = reported.unwrap_or(Tokens { input: reserved.input, output: tokens_in(&exchange.reply) });
        account.spent.add(exchange.tokens);
        match reported.filter(|tokens| tokens.input < request.fewest_tokens(turns)) {
            Some(tokens) => Err(ModelError::PromptCut { read: tokens.input, sent: reserved.input }),
            None if !reply.is_cut => Ok(reply),
            None if exchange.tokens.output >= reserved.output => {
                Err(ModelError::OverBudget(self.settings().choice.budget))
            }
            None => Err(ModelError::ReplyCut),
        }
    }

    fn account(&self) -> MutexGuard<'_, Account> {
        self.account.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn meaning<T: DeserializeOwned>(request: &Request, reply: &Reply) -> Move<T> {
    let submitted = reply.calls.iter().rfind(|call| call.name == SUBMIT).map(|call| &call.arguments);
    if let Some(text) = submitted.or(reply.calls.is_empty().then_some(&reply.text)) {
        return answer_in(text).map_or_else(Move::Unusable, Move::Answer);
    }
    let problem = reply.calls.iter().find_map(|call| match serde_json::from_str::<Json>(&call.arguments) {
        _ if !request.tools.iter().any(|tool| tool.name == call.name) => {
            Some(format!("there is no tool {}", call.name))
        }
        Ok(_) => None,
        Err(error) => Some(format!("the arguments of {} are not JSON: {error}", call.name)),
    });
    problem.map_or(Move::Calls, Move::Unusable)
}

fn key(request: &Request, turns: &[Turn]) -> String {
    let tools = request.tools.iter().map(|tool| format!("{} {} {}", tool.name, tool.description, tool.arguments));
    let opening = [request.instructions.clone(), request.text.clone(), request.answer.to_string()];
    let image = request.image.iter().map(|image| digest([&image.bytes]));
    digest(opening.into_iter().chain(image).chain(tools).chain(turns.iter().map(Turn::shown)))
}
