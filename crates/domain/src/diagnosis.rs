//! Whether a repository can be checked on this machine, step by step.

use serde::Serialize;

#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Diagnosis {
    /// Those of each part stop at the first that fails, since each needs those before it.
    pub checks: Vec<Checkup>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Checkup {
    pub subject: String,
    pub health: Health,
    /// What was found, and for a failure what to do about it.
    pub finding: String,
    /// What the tools said.
    pub details: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    Warning,
    Failure,
}

impl Diagnosis {
    pub fn has_failed(&self) -> bool {
        self.checks.iter().any(|check| check.health == Health::Failure)
    }
}

impl Health {
    pub fn label(self) -> &'static str {
        ["ok", "warning", "failure"][self as usize]
    }
}
