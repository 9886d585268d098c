//! Acceptance cases: what a tester does and should see, worked out from the documents alone.

use std::collections::HashMap;
use std::fmt;

use serde::{Deserialize, Serialize, Serializer};

use crate::{CaseId, FunctionalityId, Position, QuestionId, QuestionKind, RequirementId, RuleId};

/// The cases of a whole project, with what they leave out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Acceptance {
    /// By functionality, then rule, then row.
    pub cases: Vec<AcceptanceCase>,
    pub scenarios: Vec<BusinessScenario>,
    pub questions: Vec<OpenQuestion>,
    /// Where the cases are fewer or poorer than was asked for, and why.
    pub notes: Vec<CaseNote>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AcceptanceCase {
    /// It rests on the rule and the inputs, so it outlives a change to the expected value.
    pub id: CaseId,
    pub title: String,
    pub kind: CaseKind,
    #[serde(flatten)]
    pub origin: Origin,
    /// The row in the rule's own words.
    pub statement: String,
    pub inputs: Named<Shown>,
    pub expected: Named<Shown>,
    /// For each amount, the values that this one stands for.
    pub classes: Named<ValueClass>,
    /// The whole procedure, from the earliest step to the check.
    pub steps: Vec<CaseStep>,
    /// The wording allows another reading, under which this case is wrong.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unclear: bool,
}

/// Where in the knowledge something comes from. What does not apply is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Origin {
    pub functionality: String,
    pub functionality_id: FunctionalityId,
    pub rule: String,
    pub rule_id: RuleId,
    pub row: String,
    pub requirements: Vec<Citation>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Citation {
    pub id: RequirementId,
    pub quote: String,
    pub document: String,
    #[serde(flatten)]
    pub at: Position,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CaseKind {
    Ordinary,
    Boundary,
    /// A row that this one overrides holds too.
    Overlap,
    Rejection,
    Transition,
    Relation,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct CaseStep {
    pub role: StepRole,
    pub action: String,
    pub inputs: Named<Shown>,
    /// Empty for a step whose result is only noted.
    pub expected: Named<Shown>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum StepRole {
    Earlier,
    Action,
    Comparison,
}

/// Values by name, in the rule's order. In JSON it is an object.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Named<T>(pub Vec<(String, T)>);

/// A value as a person reads it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(untagged)]
pub enum Shown {
    Text(String),
    List(Vec<Named<Shown>>),
}

/// The values of one amount that the case's row decides, while the other inputs stay as they are.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ValueClass {
    pub text: String,
    pub within: Vec<Interval>,
    /// The rest, which other rows decide or none does.
    pub outside: Vec<Interval>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub multiple_of: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_multiple_of: Vec<String>,
}

/// With no `from` or no `to`, it has no end on that side.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Interval {
    pub from: Option<IntervalEnd>,
    pub to: Option<IntervalEnd>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct IntervalEnd {
    pub value: String,
    pub included: bool,
}

/// One path through the rules, or a place where the documents should have given one.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BusinessScenario {
    pub name: String,
    pub status: ScenarioStatus,
    /// Why it has no case.
    pub reason: String,
    pub cases: Vec<CaseId>,
    #[serde(flatten)]
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ScenarioStatus {
    Covered,
    NoCase,
    Conflict,
    Gap,
    NoRule,
    /// A path that no input takes. It is listed and not counted.
    Impossible,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct OpenQuestion {
    pub id: QuestionId,
    pub kind: QuestionKind,
    pub text: String,
    pub example: String,
    #[serde(flatten)]
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct CaseNote {
    /// Empty for a note on the whole project.
    pub rule: String,
    pub rule_id: RuleId,
    pub text: String,
}

/// How many business scenarios have a case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Share {
    pub covered: usize,
    pub total: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FunctionalityShare {
    pub id: FunctionalityId,
    pub name: String,
    #[serde(flatten)]
    pub share: Share,
}

/// How the values of a row's inputs are put together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Combine {
    #[default]
    Pairwise,
    Full,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaseFormat {
    Json,
    Csv,
    TestRail,
    Xray,
    Xlsx,
    Gherkin,
}

/// Picks some of the cases. An empty field picks all.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CaseFilter {
    pub functionality: FunctionalityId,
    pub rule: RuleId,
    pub kind: Option<CaseKind>,
    /// Each must stand in the case's id, title, requirements or values.
    pub words: String,
}

impl Acceptance {
    pub fn share(&self) -> Share {
        self.scenarios.iter().fold(Share::default(), Share::with)
    }

    pub fn by_functionality(&self) -> Vec<FunctionalityShare> {
        let mut shares = Vec::new();
        let mut positions = HashMap::new();
        for scenario in &self.scenarios {
            let Origin { functionality_id: id, functionality: name, .. } = &scenario.origin;
            let position = *positions.entry(id).or_insert_with(|| {
                shares.push(FunctionalityShare { id: id.clone(), name: name.clone(), share: Share::default() });
                shares.len() - 1
            });
            shares[position].share = shares[position].share.with(scenario);
        }
        shares
    }

    pub fn picked(&self, filter: &CaseFilter) -> Vec<&AcceptanceCase> {
        self.cases.iter().filter(|case| filter.admits(case)).collect()
    }

    pub fn uncovered(&self) -> impl Iterator<Item = &BusinessScenario> {
        self.scenarios.iter().filter(|it| !matches!(it.status, ScenarioStatus::Covered | ScenarioStatus::Impossible))
    }
}

impl Share {
    fn with(self, scenario: &BusinessScenario) -> Self {
        Self {
            covered: self.covered + usize::from(scenario.status == ScenarioStatus::Covered),
            total: self.total + usize::from(scenario.status != ScenarioStatus::Impossible),
        }
    }

    /// Rounded down, so that 100 means all.
    pub fn percent(self) -> usize {
        (self.covered * 100).checked_div(self.total).unwrap_or(0)
    }
}

impl CaseKind {
    pub const ALL: [Self; 6] =
        [Self::Ordinary, Self::Boundary, Self::Overlap, Self::Rejection, Self::Transition, Self::Relation];

    pub fn label(self) -> &'static str {
        match self {
            Self::Ordinary => "ordinary",
            Self::Boundary => "boundary",
            Self::Overlap => "overlap",
            Self::Rejection => "rejection",
            Self::Transition => "transition",
            Self::Relation => "relation",
        }
    }
}

impl ScenarioStatus {
    pub const COUNTED: [Self; 5] = [Self::Covered, Self::NoCase, Self::Conflict, Self::Gap, Self::NoRule];

    pub fn label(self) -> &'static str {
        match self {
            Self::Covered => "covered",
            Self::NoCase => "no case",
            Self::Conflict => "conflict",
            Self::Gap => "gap",
            Self::NoRule => "no rule",
            Self::Impossible => "cannot occur",
        }
    }
}

impl CaseFormat {
    pub const ALL: [Self; 6] = [Self::Json, Self::Csv, Self::TestRail, Self::Xray, Self::Xlsx, Self::Gherkin];
    /// The most tests that Xray takes in one import.
    pub const XRAY_PART: usize = 1000;

    pub fn name(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Csv => "csv",
            Self::TestRail => "testrail",
            Self::Xray => "xray",
            Self::Xlsx => "xlsx",
            Self::Gherkin => "gherkin",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|format| format.name() == name)
    }

    /// How many files it takes to hold this many cases.
    pub fn parts(self, cases: usize) -> usize {
        if self == Self::Xray { cases.div_ceil(Self::XRAY_PART).max(1) } else { 1 }
    }
}

impl CaseFilter {
    pub fn admits(&self, case: &AcceptanceCase) -> bool {
        self.reaches(&case.origin) && self.kind.is_none_or(|kind| kind == case.kind) && self.finds_words(case)
    }

    pub fn reaches(&self, origin: &Origin) -> bool {
        (self.functionality.as_str().is_empty() || self.functionality == origin.functionality_id)
            && (self.rule.as_str().is_empty() || self.rule == origin.rule_id)
    }

    fn finds_words(&self, case: &AcceptanceCase) -> bool {
        if self.words.is_empty() {
            return true;
        }
        let cited = Vec::from_iter(case.origin.requirements.iter().map(Citation::to_string)).join(" ");
        let text = format!("{} {} {cited} {} {}", case.id, case.title, case.inputs, case.expected).to_lowercase();
        self.words.to_lowercase().split_whitespace().all(|word| text.contains(word))
    }
}

impl<T> Named<T> {
    pub fn get(&self, name: &str) -> Option<&T> {
        self.0.iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<T> Default for Named<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> FromIterator<(String, T)> for Named<T> {
    fn from_iter<I: IntoIterator<Item = (String, T)>>(entries: I) -> Self {
        Self(entries.into_iter().collect())
    }
}

impl<T: Serialize> Serialize for Named<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl fmt::Display for Named<Shown> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.0.iter().map(|(name, value)| format!("{name}: {value}"))).join(", "))
    }
}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::List(records) if records.is_empty() => f.write_str("(none)"),
            Self::List(records) => f.write_str(&Vec::from_iter(records.iter().map(|it| format!("({it})"))).join(", ")),
        }
    }
}

impl fmt::Display for Citation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: “{}”", self.id, self.quote)
    }
}

impl fmt::Display for CaseNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.rule.is_empty() { f.write_str(&self.text) } else { write!(f, "{}: {}", self.rule, self.text) }
    }
}
