//! What helps a reviewer to choose where to look.

use crate::Item;

/// How much speaks for a proposal. It is read from the evidence, and is no probability.
#[derive(Clone, Debug, PartialEq)]
pub struct Certainty {
    pub level: Level,
    pub reason: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Unsure,
    FairlySure,
    Sure,
}

/// Two requirements, or two functionalities, that seem to be one.
#[derive(Clone, Debug, PartialEq)]
pub struct Duplicate(pub Item, pub Item);

impl Level {
    pub const ALL: [Self; 3] = [Self::Unsure, Self::FairlySure, Self::Sure];

    pub fn label(self) -> &'static str {
        match self {
            Self::Unsure => "unsure",
            Self::FairlySure => "fairly sure",
            Self::Sure => "sure",
        }
    }
}
