//! Calls a language model. It knows the providers and their failures, and nothing of what is asked.

mod cache;
mod client;
mod dialect;
mod json;
mod message;
mod model;
mod settings;
mod wire;

use std::time::Duration;

pub use message::{Request, Tool, tokens_in};
pub use model::{MAX_STEPS, Model, test_connection};
pub use settings::{Settings, SettingsError};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ModelError {
    #[error("the model at {url} cannot be reached: {cause}")]
    Down { url: String, cause: String },
    #[error("the model gave no answer in {} s; raise PROVISO_MODEL_TIMEOUT or the timeout in the settings", .0.as_secs())]
    Slow(Duration),
    #[error("the model's server answered {status}: {message}")]
    Refused { status: u16, message: String },
    #[error("the model's server asks to wait {} s, which is longer than the timeout", .0.as_secs())]
    Busy(Duration),
    #[error("the budget of {0} tokens is used up; raise PROVISO_MODEL_BUDGET or the budget in the settings")]
    OverBudget(u64),
    #[error("the request is too long for this model: {0}")]
    TooLong(String),
    #[error("the server read only {read} of about {sent} tokens; give the model a longer context")]
    PromptCut { read: u64, sent: u64 },
    #[error("the model's reply was cut short")]
    ReplyCut,
    #[error("the model's reply could not be used: {0}")]
    Nonsense(String),
    #[error("the run was cancelled")]
    Cancelled,
}

impl ModelError {
    /// Whether less in one request might go through.
    pub fn is_about_size(&self) -> bool {
        matches!(self, Self::TooLong(_) | Self::PromptCut { .. } | Self::ReplyCut)
    }

    /// Whether any other request would meet it too.
    fn is_lasting(&self) -> bool {
        !self.is_about_size() && !matches!(self, Self::Nonsense(_) | Self::Refused { status: 400 | 415 | 422, .. })
    }
}
