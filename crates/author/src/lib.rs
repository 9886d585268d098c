//! A language model as an author, after SeGa (Yang and Chen). It proposes the same things as the built-in engine, and
//! they pass the same checks.
//!
//! What decides an expected value is in `documents`, which cannot name the code. What reads the code is in `code`, and
//! can write only inputs and drivers.

mod code;
mod documents;
mod estimate;
mod prompt;
mod tasks;
mod testing;

use std::sync::{Mutex, PoisonError};

pub use code::Workplace;
use proviso_domain::Monitor;
use proviso_llm::Model;
pub use testing::{Epoch, Initial, Tuning};

/// The model, for the length of one run.
pub struct ModelAuthor {
    pub model: Model,
    monitor: Monitor,
    warnings: Mutex<Vec<String>>,
}

impl ModelAuthor {
    pub fn new(model: Model, monitor: Monitor) -> Self {
        Self { model, monitor, warnings: Mutex::default() }
    }

    /// Everything that the model failed at, and what was done instead.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn warn(&self, warning: String) {
        self.monitor.log(&warning);
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).push(warning);
    }
}
