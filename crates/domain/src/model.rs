//! A language model: which one, what it was asked, and what that cost.

use serde::{Deserialize, Serialize};

/// Everything about the model but its key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct ModelChoice {
    pub name: String,
    pub api: Api,
    /// Empty for the provider's own.
    pub url: String,
    pub timeout_seconds: u64,
    /// Calls at once.
    pub concurrency: u64,
    /// Tokens for one run, in and out.
    pub budget: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Api {
    OpenAi,
    Anthropic,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Spending {
    pub calls: usize,
    /// Calls that the cache answered, for nothing.
    pub cached: usize,
    pub tokens: Tokens,
}

/// What the next run should cost.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Estimate {
    pub model: String,
    pub tokens: u64,
    pub budget: u64,
}

/// One call, as the transcript has it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Exchange {
    /// The step that asked.
    pub purpose: String,
    pub subject: String,
    /// Empty after the first call of a conversation.
    pub instructions: String,
    /// What was new in this call.
    pub prompt: String,
    pub reply: String,
    pub tokens: Tokens,
    pub cached: bool,
    pub milliseconds: u64,
    /// Why the call failed, or its reply was not used.
    pub problem: Option<String>,
}

impl Default for ModelChoice {
    fn default() -> Self {
        let (name, url) = Default::default();
        Self { name, api: Api::OpenAi, url, timeout_seconds: 600, concurrency: 4, budget: 1_000_000 }
    }
}

impl Api {
    pub const ALL: [Self; 2] = [Self::OpenAi, Self::Anthropic];

    pub fn name(self) -> &'static str {
        match self {
            Self::OpenAi => "openai",
            Self::Anthropic => "anthropic",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|api| api.name().eq_ignore_ascii_case(name.trim()))
    }
}

impl Tokens {
    pub fn total(self) -> u64 {
        self.input.saturating_add(self.output)
    }
}

impl Spending {
    pub fn add(&mut self, tokens: Tokens) {
        self.calls += 1;
        self.tokens.input = self.tokens.input.saturating_add(tokens.input);
        self.tokens.output = self.tokens.output.saturating_add(tokens.output);
    }

    /// What was spent after `earlier`.
    pub fn since(self, earlier: Self) -> Self {
        let tokens = Tokens {
            input: self.tokens.input - earlier.tokens.input,
            output: self.tokens.output - earlier.tokens.output,
        };
        Self { calls: self.calls - earlier.calls, cached: self.cached - earlier.cached, tokens }
    }
}

impl std::fmt::Display for Spending {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.calls, self.tokens) {
            (0, _) => f.write_str("no call"),
            (calls, Tokens { input, output }) => {
                write!(f, "{}, {input} tokens in and {output} out", crate::counted(calls, "call"))
            }
        }
    }
}

impl std::fmt::Display for Estimate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { model, tokens, budget } = self;
        match tokens {
            0 => write!(f, "{model} has nothing new to read"),
            _ if tokens > budget => {
                write!(f, "{model} should take about {tokens} tokens, and will stop at the budget of {budget}")
            }
            _ => write!(f, "{model} should take about {tokens} tokens, of a budget of {budget}"),
        }
    }
}
