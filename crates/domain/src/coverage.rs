//! How far each requirement is really checked.

use serde::{Deserialize, Serialize};

use crate::{FindingId, RequirementId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    pub requirement: RequirementId,
    pub status: CoverageStatus,
    /// Why, in words for someone who does not read code.
    pub reason: String,
    pub next_step: Option<String>,
    /// How many cases ran for it.
    pub cases: usize,
    pub findings: Vec<FindingId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CoverageStatus {
    Failing,
    Drifted,
    AwaitingReview,
    PartlyChecked,
    Passing,
    Untested,
}

impl CoverageStatus {
    pub const ALL: [Self; 6] =
        [Self::Failing, Self::Drifted, Self::AwaitingReview, Self::PartlyChecked, Self::Passing, Self::Untested];

    pub fn label(self) -> &'static str {
        match self {
            Self::Failing => "failing",
            Self::Drifted => "drifted",
            Self::AwaitingReview => "awaiting review",
            Self::PartlyChecked => "partly checked",
            Self::Passing => "passing",
            Self::Untested => "untested",
        }
    }
}
