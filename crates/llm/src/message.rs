//! Requests and replies, the same for every provider.

use itertools::Itertools;
use proviso_domain::{Image, Tokens};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

/// About what providers charge for a picture.
const IMAGE_TOKENS: u64 = 1500;

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// For the transcript: which step asks, and about what.
    pub purpose: &'static str,
    pub subject: String,
    pub instructions: String,
    pub text: String,
    pub image: Option<Image>,
    /// An example of the answer, with every field. Its schema is derived from it.
    pub answer: Json,
    pub tools: Vec<Tool>,
}

#[derive(Clone, Debug)]
pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    /// An example, as for an answer.
    pub arguments: Json,
}

/// What follows the request in a conversation.
#[derive(Clone, Debug)]
pub enum Turn {
    Model(Reply),
    User(String),
    /// Each with the id of its call.
    Results(Vec<(String, String)>),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// As the provider sent it, because some want their signed reasoning back.
    pub native: Json,
    pub is_cut: bool,
    pub tokens: Option<Tokens>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// Meant to be JSON.
    pub arguments: String,
}

/// An estimate: four characters of English or code to a token, and one of any other script.
pub fn tokens_in(text: &str) -> u64 {
    text.chars().map(|c| if c.is_ascii() { 1 } else { 4 }).sum::<u64>().div_ceil(4)
}

impl Request {
    pub(crate) fn tokens(&self, turns: &[Turn]) -> u64 {
        let said: u64 = turns.iter().map(|turn| tokens_in(&turn.shown())).sum();
        tokens_in(&self.instructions) + tokens_in(&self.text) + said + self.image.as_ref().map_or(0, |_| IMAGE_TOKENS)
    }

    /// No tokeniser makes fewer than this of the request, so a server that reports fewer has cut it.
    pub(crate) fn fewest_tokens(&self, turns: &[Turn]) -> u64 {
        let given = turns.iter().filter(|turn| !matches!(turn, Turn::Model(_))).map(Turn::shown);
        let text = [self.instructions.clone(), self.text.clone()].into_iter().chain(given).join(" ");
        let words = text.split_whitespace().filter(|word| word.len() > 2);
        words.map(|word| (word.len() as u64 / 8).max(1)).sum()
    }
}

impl Turn {
    pub fn shown(&self) -> String {
        match self {
            Self::Model(reply) => reply.shown(),
            Self::User(text) => text.clone(),
            Self::Results(results) => results.iter().map(|(_, result)| result).join("\n\n"),
        }
    }
}

impl Reply {
    pub fn shown(&self) -> String {
        let calls = self.calls.iter().map(|call| format!("{}({})", call.name, call.arguments));
        [self.text.clone()].into_iter().chain(calls).filter(|part| !part.is_empty()).join("\n")
    }
}
