//! What a run found. `Report` is `report.json`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    BindingId, Coverage, Decision, Evolution, EvolveOptions, FindingId, FunctionId, GeneralizeOptions, Knowledge,
    Listing, Mutant, Oracle, Position, RequirementId, RuleId, ScenarioId, Skipped, TemplateResult,
};

pub const REPORT_FORMAT: u32 = 1;

/// What a run does besides checking every rule.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct RunOptions {
    /// Mutate the linked functions, and see which requirements' tests notice.
    pub strength: bool,
    /// Grow the repository's own tests into more scenarios.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generalize: Option<GeneralizeOptions>,
    /// Search for tests that reach every branch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evolve: Option<EvolveOptions>,
}

/// Everything that a finished run hands back.
#[derive(Clone, Debug)]
pub struct Checked {
    /// With the bindings and scenarios that the run used.
    pub knowledge: Knowledge,
    pub report: Report,
    pub tests: Vec<TestFile>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Report {
    pub format: u32,
    /// Confirmed, and failing the build.
    pub findings: Vec<Finding>,
    /// Shown for review; they fail no build.
    pub unconfirmed: Vec<Finding>,
    /// Confirmed, but triaged as known, intended or an outdated document, or not in this release.
    pub waived: Vec<Finding>,
    /// Set if only what a change reaches was checked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scope: Option<Scope>,
    /// The functions that took their bindings to a new name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub renames: Vec<Rename>,
    pub scenarios: Vec<ScenarioResult>,
    pub bindings: Vec<BindingResult>,
    /// For each rule, the functions most likely to implement it.
    pub links: Vec<Link>,
    pub coverage: Vec<Coverage>,
    /// What a strength check tried.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mutants: Vec<Mutant>,
    /// The existing tests that were grown, and those that could not be.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub templates: Vec<TemplateResult>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<Skipped>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evolved: Vec<Evolution>,
    /// The source of every function named above.
    pub functions: BTreeMap<FunctionId, Listing>,
    /// What the run asked of a model, if one was set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<crate::Spending>,
    /// What makes the run an error although it finished, such as an approved test that no longer builds.
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Scope {
    /// The commit that the code was compared with.
    pub base: String,
    /// The functions that the change reaches, each with the nearest line that changed.
    pub reached: BTreeMap<FunctionId, Line>,
    /// Confirmed findings that the base has too. They fail no build.
    pub preexisting: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Line {
    pub file: String,
    /// Counts from 1.
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Rename {
    pub from: FunctionId,
    pub to: FunctionId,
    /// No other function has the old name, so any call by it meant this one.
    pub is_unambiguous: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Finding {
    /// The same from run to run.
    pub id: FindingId,
    pub function: FunctionId,
    /// Where a model thinks that the fault is: the function, or one that it calls.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suspect: Option<FunctionId>,
    pub title: String,
    /// Empty where a person chose what a grown scenario expects.
    pub rule: RuleId,
    /// Every scenario that fails for this cause; the first holds `case`.
    pub scenarios: Vec<ScenarioId>,
    /// The sentences that set the expectation, the decisive one first.
    pub quotes: Vec<Quote>,
    /// The test of the simplest failing case, or of the one that a model suspected.
    pub tests: Vec<TestName>,
    /// A shell command that runs that test in the repository, once the run's tests are in it.
    #[serde(default)]
    pub command: String,
    pub case: CaseResult,
    pub failing_cases: usize,
    /// A neighbouring case that shows the driver to be sound.
    pub control: Option<Control>,
    /// A likely cause, such as a figure that a later note replaced.
    pub hint: Option<String>,
    /// Why it is unconfirmed.
    pub doubt: Option<String>,
    pub triage: Option<Decision>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Quote {
    pub requirement: RequirementId,
    pub text: String,
    pub document: String,
    #[serde(flatten)]
    pub at: Position,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TestName {
    /// Relative to the repository.
    pub file: String,
    /// As the runner prints it.
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Control {
    pub inputs: String,
    pub actual: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CaseResult {
    pub test: TestName,
    /// In the rule's words: `permit = resident, length = 45 minutes`.
    pub inputs: String,
    /// In the code's: `permit = Resident, minutes = 45`.
    pub arguments: String,
    pub expected: String,
    pub actual: String,
    pub verdict: Verdict,
    /// What the test printed when it did not pass.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub output: String,
}

/// In rising order of weight: a scenario's verdict is the greatest of its cases'.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Agrees,
    DidNotRun,
    Flaky,
    TimedOut,
    FailedInSetUp,
    DidNotBuild,
    Crashed,
    Disagrees,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ScenarioResult {
    pub scenario: ScenarioId,
    pub verdict: Verdict,
    /// The oracle that the tests were written from.
    pub oracle: Oracle,
    pub cases: Vec<CaseResult>,
    /// "As documented" first. A custom oracle is listed only while it is the chosen one.
    pub candidates: Vec<Candidate>,
}

/// An oracle as the queue offers it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Candidate {
    pub oracle: Oracle,
    pub title: String,
    pub reason: String,
    /// An input on which it differs from another candidate, where there is one, and what it expects there.
    pub example_inputs: String,
    pub example_expected: String,
    /// Whether the code, as probed, meets it on every case.
    pub agrees: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct BindingResult {
    pub binding: BindingId,
    /// The driver as source text: for showing, and as the start of a hand-written one.
    pub driver_source: String,
    /// The rule's words that meet nothing in the code.
    pub unbound: Vec<String>,
    /// Why it gave no test, such as the compiler's message.
    pub problem: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Link {
    pub rule: RuleId,
    pub function: FunctionId,
    /// The figures and words that they share.
    pub reason: String,
    /// Why the engine wrote no binding for it.
    pub obstacle: Option<String>,
}

/// A generated file, ready to be added to the repository.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TestFile {
    pub path: String,
    pub text: String,
}

/// What a binding observes when it is tried by itself. It holds no expected value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Trial {
    pub driver_source: String,
    pub problem: Option<String>,
    /// The rule's words that meet nothing in the code.
    pub unbound: Vec<String>,
    pub calls: Vec<TrialCall>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TrialCall {
    pub inputs: String,
    pub arguments: String,
    pub observed: String,
}

/// How a run ended. The numbers are the exit codes of `proviso check`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    Clean = 0,
    Findings = 1,
    Error = 2,
    NothingChecked = 3,
}

impl RunOptions {
    /// Whether it has work to do without any document.
    pub fn needs_no_documents(&self) -> bool {
        self.generalize.is_some() || self.evolve.is_some()
    }
}

impl Report {
    pub fn cases(&self) -> impl Iterator<Item = &CaseResult> {
        self.scenarios.iter().flat_map(|scenario| &scenario.cases)
    }

    pub fn preexisting(&self) -> &[Finding] {
        self.scope.as_ref().map_or(&[], |scope| &scope.preexisting)
    }

    /// The one line to point at: the change that reaches the finding, or else the start of its function.
    pub fn line_of(&self, finding: &Finding) -> Option<Line> {
        let reached = |id| self.scope.as_ref()?.reached.get(id).cloned();
        let start = || self.functions.get(finding.site()).map(|it| Line { file: it.file.clone(), line: it.line });
        reached(finding.site()).or_else(|| reached(&finding.function)).or_else(start)
    }

    pub fn conclusion(&self) -> Conclusion {
        if !self.errors.is_empty() {
            Conclusion::Error
        } else if !self.findings.is_empty() {
            Conclusion::Findings
        } else if self.scope.is_none()
            && self.waived.is_empty()
            && self.evolved.iter().all(|it| it.tests.is_empty())
            && self.cases().all(|case| case.verdict != Verdict::Agrees)
        {
            Conclusion::NothingChecked
        } else {
            Conclusion::Clean
        }
    }
}

impl ScenarioResult {
    /// Whether choosing another candidate would change the verdict.
    pub fn is_disputed(&self) -> bool {
        self.candidates.first().is_some_and(|documented| !documented.agrees)
    }
}

impl Verdict {
    /// Whether the code itself let the test down, as opposed to the test not getting that far.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Disagrees | Self::Crashed | Self::TimedOut)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Agrees => "agrees",
            Self::DidNotRun => "did not run",
            Self::Flaky => "flaky",
            Self::TimedOut => "timed out",
            Self::FailedInSetUp => "failed in set-up",
            Self::DidNotBuild => "did not build",
            Self::Crashed => "crashed",
            Self::Disagrees => "disagrees",
        }
    }
}

impl Finding {
    /// The function to read first.
    pub fn site(&self) -> &FunctionId {
        self.suspect.as_ref().unwrap_or(&self.function)
    }
}
