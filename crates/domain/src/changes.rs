//! What a revision of the documents did, or what a proposed change would do.

use serde::{Deserialize, Serialize};

use crate::{FunctionId, Requirement, RuleId, ScenarioId};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Changes {
    pub added: Vec<Requirement>,
    /// Before and after.
    pub changed: Vec<(Requirement, Requirement)>,
    pub removed: Vec<Requirement>,
    /// A sentence that still stands, and the note that now overrides it.
    pub superseded: Vec<(Requirement, Requirement)>,
    pub impact: Vec<Impact>,
}

/// A rule that rests on what changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Impact {
    pub rule: RuleId,
    pub name: String,
    pub fate: Fate,
    /// A case that the rule decides otherwise than before, in words.
    pub example: Option<String>,
    /// Those that it is bound to.
    pub functions: Vec<FunctionId>,
    pub tests: Vec<AffectedTest>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Rewritten,
    /// Its text is kept, and waits for review.
    Reopened,
    Removed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AffectedTest {
    pub scenario: ScenarioId,
    pub name: String,
    /// A person had chosen what it expects, and must choose again.
    pub has_oracle: bool,
}

impl Fate {
    pub fn name(self) -> &'static str {
        match self {
            Self::Rewritten => "rewritten",
            Self::Reopened => "kept, to be reviewed",
            Self::Removed => "removed",
        }
    }
}
