//! What the documents leave open, and what people answered.

use serde::{Deserialize, Serialize};

use crate::{QuestionId, Requirement, RequirementId, RuleId};

/// The `document` in the place of a requirement that is an answer.
pub const ANSWERS: &str = "Answers";

/// Something the documents leave open, for the product manager.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Question {
    /// The same for as long as the same point is open.
    pub id: QuestionId,
    pub kind: QuestionKind,
    /// None for a vague sentence that gave no rule.
    pub rule: Option<RuleId>,
    /// Those whose quotes it shows.
    pub requirements: Vec<RequirementId>,
    pub text: String,
    /// The input that shows the point, or for a vague sentence a case that it does not settle.
    pub example: String,
    /// Suggestions, to be sent as they are. Any other text may be sent instead.
    pub answers: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum QuestionKind {
    Conflict,
    Gap,
    Unreachable,
    Unclear,
    Vague,
}

/// A question that a person settled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// As it was asked.
    pub question: Question,
    /// As it was given.
    pub text: String,
    /// The requirement that it became, which holds its review.
    pub requirement: RequirementId,
    /// What it does to the rules. With none, it is only on record, and a person has to change the rule.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<RuleChange>,
}

/// A change that can be made again after re-analysis, and taken back. A row is known by its `when … then …`, which
/// unlike its label stays the same when other rows come and go.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "change", rename_all = "snake_case")]
pub enum RuleChange {
    /// `row` wins over the row `over`.
    Override {
        rule: RuleId,
        row: String,
        over: String,
    },
    DropOverride {
        rule: RuleId,
        row: String,
        over: String,
    },
    AddRow {
        rule: RuleId,
        clause: String,
        overrides: Vec<String>,
    },
    /// `row` now says `clause`.
    Reword {
        rule: RuleId,
        row: String,
        clause: String,
    },
    /// `row` no longer has the other reading `clause`.
    DropReading {
        rule: RuleId,
        row: String,
        clause: String,
        cites: Vec<RequirementId>,
    },
    /// A rule from a sentence that only the answer made checkable.
    AddRule {
        rule: RuleId,
        text: String,
    },
}

impl Requirement {
    /// Whether a person's answer says it, and no document.
    pub fn is_answer(&self) -> bool {
        self.place.document == ANSWERS && self.place.spans.is_empty()
    }

    /// Where it comes from, in words.
    pub fn origin(&self) -> String {
        if self.is_answer() { "Answer to a question".into() } else { self.place.to_string() }
    }
}

impl RuleChange {
    pub fn rule(&self) -> &RuleId {
        match self {
            Self::Override { rule, .. }
            | Self::DropOverride { rule, .. }
            | Self::AddRule { rule, .. }
            | Self::AddRow { rule, .. }
            | Self::Reword { rule, .. }
            | Self::DropReading { rule, .. } => rule,
        }
    }
}

impl QuestionKind {
    pub const ALL: [Self; 5] = [Self::Conflict, Self::Gap, Self::Unreachable, Self::Unclear, Self::Vague];

    pub fn name(self) -> &'static str {
        match self {
            Self::Conflict => "conflict",
            Self::Gap => "gap",
            Self::Unreachable => "unreachable",
            Self::Unclear => "unclear",
            Self::Vague => "vague",
        }
    }
}
