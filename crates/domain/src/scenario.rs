//! Scenarios, and the choice of what each should expect.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Assertion, BindingId, FunctionalityId, Growth, RequirementId, Review, ScenarioId};

/// One behaviour of one focal function: a row of a rule through a binding, or an instance of a template.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scenario {
    pub id: ScenarioId,
    /// Empty for an instance, as its row is.
    pub binding: BindingId,
    /// The label of the rule's row.
    pub row: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub growth: Option<Growth>,
    pub name: String,
    pub functionality: Option<FunctionalityId>,
    pub requirement: Option<RequirementId>,
    pub preconditions: Vec<String>,
    pub action: String,
    pub expected_outcome: String,
    pub constraints: Vec<Constraint>,
    /// Cases that a person added, in the rule's words: `permit = resident, length = 45 minutes`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub extra_cases: Vec<String>,
    /// Cases that a model suspected, written the same way.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub suspected_cases: Vec<String>,
    /// Cases on which a grown test or a search saw the code depart from the rule.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub found_cases: Vec<String>,
    /// Until someone chooses, the scenario expects what is documented, or without a document what is implemented.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub oracle: Option<OracleChoice>,
    #[serde(default)]
    pub review: Review,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Constraint {
    #[serde(rename = "type")]
    pub kind: ConstraintKind,
    pub description: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ConstraintKind {
    /// On an argument of the call.
    Parameter,
    /// On what the call returns.
    Result,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OracleChoice {
    pub oracle: Oracle,
    /// A product manager has accepted this departure from the document.
    #[serde(default)]
    pub confirmed: bool,
}

/// One candidate for what a scenario should expect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Oracle {
    Documented,
    /// Another reading of the sentence, as a row: `when length >= 20 minutes then charge = $2`.
    Reading {
        row: String,
    },
    /// What a probe observed, by case. It is frozen here, or the test could never fail.
    Implemented {
        #[cfg_attr(feature = "openapi", schema(value_type = Object))]
        observed: BTreeMap<String, Assertion>,
    },
    /// An outcome that a person wrote: `charge = $3`, or `rejected`.
    Custom {
        outcome: String,
    },
}

impl std::fmt::Display for Oracle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Documented => f.write_str("As documented"),
            Self::Reading { row } => write!(f, "Another reading: {row}"),
            Self::Implemented { .. } => f.write_str("As implemented"),
            Self::Custom { outcome } => write!(f, "Custom: {outcome}"),
        }
    }
}

impl Scenario {
    pub fn chosen_oracle(&self) -> &Oracle {
        static IMPLEMENTED: Oracle = Oracle::Implemented { observed: BTreeMap::new() };
        let default = if self.has_document() { &Oracle::Documented } else { &IMPLEMENTED };
        self.oracle.as_ref().map_or(default, |choice| &choice.oracle)
    }

    pub fn has_document(&self) -> bool {
        self.growth.is_none() || self.requirement.is_some()
    }

    /// It expects something other than the document, and no product manager has agreed.
    pub fn is_drifted(&self) -> bool {
        self.has_document()
            && self.oracle.as_ref().is_some_and(|choice| choice.oracle != Oracle::Documented && !choice.confirmed)
    }
}
