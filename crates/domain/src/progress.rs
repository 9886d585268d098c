//! The one stream of events that the terminal and the run page both read.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Read,
    Index,
    Prepare,
    Study,
    Examine,
    Grow,
    Select,
    Bind,
    Evolve,
    Probe,
    Test,
    Mutate,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum RunEvent {
    Started {
        stage: Stage,
    },
    Advanced {
        stage: Stage,
        done: usize,
        total: usize,
    },
    Finished {
        stage: Stage,
        summary: String,
    },
    /// A line for the log. It may come from the repository's code, so it is only ever shown as text.
    Log {
        line: String,
    },
    /// A search has covered more of a file, or has ended.
    Reached {
        point: crate::Reached,
    },
    /// A call to the model, for the transcript.
    Consulted {
        exchange: Box<crate::Exchange>,
    },
}

/// Takes a run's events, and tells it when to stop.
#[derive(Clone)]
pub struct Monitor {
    listener: Arc<dyn Fn(RunEvent) + Send + Sync>,
    cancelled: Arc<AtomicBool>,
}

/// `1 rule`, `2 rules`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Stage {
    pub const ALL: [Self; 12] = {
        use Stage::*;
        [Read, Index, Prepare, Study, Examine, Grow, Select, Bind, Evolve, Probe, Test, Mutate]
    };

    /// A run without a model has no such stage.
    pub fn needs_model(self) -> bool {
        matches!(self, Self::Read | Self::Study)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Read => "The model reads the documents",
            Self::Study => "The model studies the code",
            Self::Index => "Indexing the code",
            Self::Prepare => "Preparing the repository",
            Self::Examine => "Reading the existing tests",
            Self::Grow => "Trying their variations",
            Self::Select => "Keeping those that add something",
            Self::Evolve => "Searching for tests",
            Self::Bind => "Binding rules to functions",
            Self::Probe => "Probing the cases",
            Self::Test => "Running the tests",
            Self::Mutate => "Checking their strength",
        }
    }
}

impl Monitor {
    pub fn new(listener: impl Fn(RunEvent) + Send + Sync + 'static) -> Self {
        Self { listener: Arc::new(listener), cancelled: Arc::default() }
    }

    /// Another listener to the same run, which is cancelled with it.
    pub fn with_listener(&self, listener: impl Fn(RunEvent) + Send + Sync + 'static) -> Self {
        Self { cancelled: self.cancelled.clone(), ..Self::new(listener) }
    }

    pub fn silent() -> Self {
        Self::new(|_| {})
    }

    pub fn emit(&self, event: RunEvent) {
        (self.listener)(event);
    }

    pub fn log(&self, line: impl Into<String>) {
        self.emit(RunEvent::Log { line: line.into() });
    }

    pub fn advance(&self, stage: Stage, done: usize, total: usize) {
        self.emit(RunEvent::Advanced { stage, done, total });
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}
