//! How far each requirement is really checked.

use serde::{Deserialize, Serialize};

use crate::{FindingId, RequirementId, Strength};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Coverage {
    pub requirement: RequirementId,
    pub status: CoverageStatus,
    /// Why, in words for someone who does not read code.
    pub reason: String,
    pub next_step: Option<String>,
    /// How many cases ran for it.
    pub cases: usize,
    pub findings: Vec<FindingId>,
    /// Only after a strength check.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub strength: Option<Strength>,
}

impl Coverage {
    /// The reason of a requirement that passes with nothing to add.
    pub const AS_WRITTEN: &str = "Every row written from it has passing tests.";
}

/// What a product manager says of a requirement that no test here is meant to settle.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Marking {
    pub requirement: RequirementId,
    pub mark: Mark,
    /// How it was verified, who owns it, or when it is due.
    pub note: String,
    /// A digest of the sentence as it then stood.
    #[serde(default)]
    pub basis: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    VerifiedByHand,
    OwnedElsewhere,
    NotInRelease,
}

impl Mark {
    pub const ALL: [Self; 3] = [Self::VerifiedByHand, Self::OwnedElsewhere, Self::NotInRelease];

    pub fn status(self) -> CoverageStatus {
        match self {
            Self::VerifiedByHand => CoverageStatus::VerifiedByHand,
            Self::OwnedElsewhere => CoverageStatus::OwnedElsewhere,
            Self::NotInRelease => CoverageStatus::NotInRelease,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum CoverageStatus {
    Failing,
    Drifted,
    AwaitingReview,
    PartlyChecked,
    Passing,
    VerifiedByHand,
    OwnedElsewhere,
    NotInRelease,
    Untested,
}

impl CoverageStatus {
    pub const ALL: [Self; 9] = [
        Self::Failing,
        Self::Drifted,
        Self::AwaitingReview,
        Self::PartlyChecked,
        Self::Passing,
        Self::VerifiedByHand,
        Self::OwnedElsewhere,
        Self::NotInRelease,
        Self::Untested,
    ];

    pub fn label(self) -> &'static str {
        match self {
            Self::Failing => "failing",
            Self::Drifted => "drifted",
            Self::AwaitingReview => "awaiting review",
            Self::PartlyChecked => "partly checked",
            Self::Passing => "passing",
            Self::VerifiedByHand => "verified by hand",
            Self::OwnedElsewhere => "owned elsewhere",
            Self::NotInRelease => "not in this release",
            Self::Untested => "untested",
        }
    }
}
