//! Search-based tests: what a run is asked to evolve, and what it reached.

use serde::{Deserialize, Serialize};

use crate::TestName;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct EvolveOptions {
    /// Source files or folders, relative to the repository. Without any, all of them.
    pub files: Vec<String>,
    /// For each file.
    pub seconds: u32,
    /// Stops after this many candidates instead, so that a run can be repeated exactly.
    pub evaluations: Option<usize>,
    pub seed: u32,
    /// Takes no seeds and no helpers from the repository's own tests.
    pub without_own_tests: bool,
}

/// What the search did for one source file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Evolution {
    pub file: String,
    /// Each way that a condition can go, and each function's start, with how many the exported tests take.
    pub branches: usize,
    pub covered: usize,
    /// How many seeds there were, and how many branches they took by themselves.
    pub seeds: usize,
    pub covered_by_seeds: usize,
    /// With `seed`, this repeats the search.
    pub evaluations: usize,
    pub seed: u32,
    pub milliseconds: u64,
    pub tests: Vec<TestName>,
    pub uncovered: Vec<Branch>,
    /// Branches of functions with a bound rule that tests take, and that no documented case does.
    pub undocumented: Vec<Branch>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Branch {
    pub line: u32,
    /// Such as "`size > 3` is false".
    pub description: String,
    /// One that takes it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
}

/// A point on a file's coverage curve.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Reached {
    pub file: String,
    pub milliseconds: u64,
    pub covered: usize,
    pub branches: usize,
}

impl EvolveOptions {
    pub const SECONDS: u32 = 20;
    pub const MAX_SECONDS: u32 = 3600;
}

impl Default for EvolveOptions {
    fn default() -> Self {
        Self { files: Vec::new(), seconds: Self::SECONDS, evaluations: None, seed: 1, without_own_tests: false }
    }
}
