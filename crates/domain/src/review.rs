//! Who wrote an item, and what people have decided about it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Review {
    pub author: Author,
    pub state: ReviewState,
    /// A digest of what the item rested on when it was last written or approved.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub basis: String,
    /// Why the item needs another look.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stale: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Author {
    Engine,
    Model,
    /// The default, because an item that names no author was typed into a knowledge file.
    #[default]
    Person,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ReviewState {
    #[default]
    Proposed,
    Approved,
    Rejected,
}

impl Author {
    pub const ALL: [Self; 3] = [Self::Engine, Self::Model, Self::Person];

    pub fn label(self) -> &'static str {
        match self {
            Self::Engine => "the engine",
            Self::Model => "the model",
            Self::Person => "a person",
        }
    }
}

impl Review {
    pub const LABELS: [&str; 4] = ["proposed", "approved", "rejected", "stale"];

    pub fn label(&self) -> &'static str {
        match self.state {
            _ if self.stale.is_some() => "stale",
            ReviewState::Proposed => "proposed",
            ReviewState::Approved => "approved",
            ReviewState::Rejected => "rejected",
        }
    }

    pub fn proposed_by_engine() -> Self {
        Self { author: Author::Engine, ..Self::default() }
    }

    pub fn by_model() -> Self {
        Self { author: Author::Model, ..Self::default() }
    }

    pub fn is_by_engine(&self) -> bool {
        self.author == Author::Engine
    }

    pub fn is_by_model(&self) -> bool {
        self.author == Author::Model
    }

    /// Unlike the engine's proposals, it cannot be written again for nothing.
    pub fn is_kept(&self) -> bool {
        self.is_curated() || self.is_by_model()
    }

    /// A person wrote or ruled on the item, so re-analysis must keep it.
    pub fn is_curated(&self) -> bool {
        self.author == Author::Person || self.state != ReviewState::Proposed
    }

    pub fn is_approved(&self) -> bool {
        self.state == ReviewState::Approved && self.stale.is_none()
    }

    /// A person wrote or approved the item as it now stands.
    pub fn is_vouched_for(&self) -> bool {
        self.is_curated() && !self.is_rejected() && self.stale.is_none()
    }

    /// Nobody has ruled on it as it now stands.
    pub fn is_waiting(&self) -> bool {
        self.state == ReviewState::Proposed || self.stale.is_some()
    }

    pub fn is_rejected(&self) -> bool {
        self.state == ReviewState::Rejected
    }
}
