//! Scenario templates, which grow an existing test into the scenarios that its author meant.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::knowledge::lines;
use crate::{FunctionId, Review, TemplateId, TestName};

/// It is kept as text, which is what people read, edit and diff.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Template {
    pub id: TemplateId,
    /// The initial test, and its source when the template was written.
    pub test: TestName,
    #[serde(with = "lines")]
    pub source: String,
    pub function: FunctionId,
    #[serde(with = "lines")]
    pub text: String,
    #[serde(default)]
    pub review: Review,
}

/// What makes a scenario an instance of a template.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Growth {
    pub template: TemplateId,
    /// By variation point.
    pub settings: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct GeneralizeOptions {
    /// The initial tests, each by its name or as `FILE::NAME`. Without any, all of them.
    pub tests: Vec<String>,
    /// How many changes to each focal function tell its instances apart.
    pub mutants: Option<usize>,
}

/// What came of one initial test.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TemplateResult {
    pub template: TemplateId,
    pub test: TestName,
    pub function: FunctionId,
    /// How many instances ran, and how many of them became tests.
    pub tried: usize,
    pub kept: usize,
    /// The changes to the code that were tried, and those that were noticed by the initial test and with the new ones.
    pub mutants: usize,
    pub noticed_before: usize,
    pub noticed_after: usize,
    /// Against the function's other existing tests, if any of them notices a change.
    pub coverage: Option<ScenarioCoverage>,
    pub exam: Option<ExamResult>,
}

/// Mutation-based, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ScenarioCoverage {
    pub others: usize,
    /// By the initial test alone, by the new tests alone, and by both.
    pub initial: f64,
    pub grown: f64,
    pub together: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ExamResult {
    pub questions: usize,
    /// In the last round.
    pub right: usize,
    pub rounds: usize,
    /// The names of the definitions that were fetched.
    pub definitions: Vec<String>,
}

/// A test or a file that was left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Skipped {
    pub test: TestName,
    pub reason: String,
}
