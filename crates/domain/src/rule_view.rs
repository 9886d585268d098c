//! A rule laid out for reading.

use serde::{Deserialize, Serialize};

use crate::RequirementId;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RuleView {
    pub name: String,
    /// The rules whose actions come first, by name.
    pub after: Vec<String>,
    /// Each input's name and type. A state machine's state and earlier events go without saying.
    pub inputs: Vec<(String, String)>,
    pub output: (String, String),
    pub derived: Vec<LineView>,
    pub givens: Vec<LineView>,
    pub examples: Vec<LineView>,
    pub rows: Vec<RowView>,
    pub machine: Option<MachineView>,
    /// Every requirement that any line cites.
    pub cites: Vec<RequirementId>,
}

/// A line other than a row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineView {
    pub text: String,
    pub cites: Vec<RequirementId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowView {
    pub label: String,
    pub when: String,
    pub then: String,
    /// It is checked beside whatever the other rows decide.
    pub is_relation: bool,
    pub overrides: Vec<String>,
    pub cites: Vec<RequirementId>,
    /// Its other readings, such as `formerly when … then …`.
    pub readings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MachineView {
    /// The initial one first.
    pub states: Vec<String>,
    pub transitions: Vec<TransitionView>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TransitionView {
    pub from: String,
    pub to: String,
    pub event: String,
    pub guard: Option<String>,
}

/// A rule with what follows from it, which takes far longer to work out than the rule takes to read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RulePreview {
    #[serde(flatten)]
    pub rule: RuleView,
    pub cases: Vec<CaseView>,
    /// Why cases are missing or fewer than they might be.
    pub notes: Vec<String>,
    /// What it leaves open, each with a concrete example.
    pub questions: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CaseView {
    pub row: String,
    pub inputs: String,
    pub expected: String,
}
