//! Everything that a person can do to the knowledge. Pages and the REST API send the same edits.

use serde::{Deserialize, Serialize};

use crate::{
    BindingId, Decision, FindingId, FunctionalityId, Mark, Oracle, QuestionId, RequirementId, ReviewState, RuleId,
    ScenarioId, TemplateId, Term,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "edit", rename_all = "snake_case")]
pub enum Edit {
    /// Approves, rejects or reopens. Approving a stale item accepts what it now rests on.
    Decide {
        item: Item,
        state: ReviewState,
    },
    /// Adds a missed requirement. The quote must stand in the document.
    AddRequirement {
        document: String,
        quote: String,
    },
    EditFunctionality {
        id: FunctionalityId,
        name: String,
        intent: String,
        workflow: Vec<String>,
    },
    MergeFunctionalities {
        from: FunctionalityId,
        into: FunctionalityId,
    },
    SplitFunctionality {
        id: FunctionalityId,
        requirements: Vec<RequirementId>,
        name: String,
    },
    MoveRequirements {
        requirements: Vec<RequirementId>,
        into: FunctionalityId,
    },
    /// Without a mark, clears it.
    MarkRequirement {
        requirement: RequirementId,
        mark: Option<Mark>,
        #[serde(default)]
        note: String,
    },
    /// Adds a term, or rewrites the one named by `replaces`. The term's `place` and `review` are ignored, and without
    /// `moves` it keeps those that it had.
    WriteTerm {
        replaces: Option<String>,
        #[cfg_attr(feature = "openapi", schema(value_type = Object))]
        term: Box<Term>,
    },
    /// Removes a term that a person added. One that the documents define is rejected instead.
    RemoveTerm {
        name: String,
    },
    /// Adds the terms of a CSV or JSON file, given by its name and text.
    ImportGlossary {
        name: String,
        text: String,
    },
    /// One of the question's suggested answers, or any other text.
    Answer {
        question: QuestionId,
        answer: String,
    },
    /// Takes an answer back, with what it did to the rules.
    WithdrawAnswer {
        question: QuestionId,
    },
    /// Without an id, adds a rule.
    WriteRule {
        id: Option<RuleId>,
        text: String,
    },
    EditScenario {
        id: ScenarioId,
        name: String,
        preconditions: Vec<String>,
        action: String,
        expected_outcome: String,
        extra_cases: Vec<String>,
    },
    /// `driver` is the whole driver as text, from its header on; without it the driver stays as it is.
    EditBinding {
        id: BindingId,
        text: String,
        driver: Option<String>,
    },
    /// Also rewrites each of the package's drivers that says `use fixture`. Without steps, removes the fixture.
    WriteFixture {
        package: String,
        steps: String,
    },
    EditTemplate {
        id: TemplateId,
        text: String,
    },
    /// Replaces what a model is told about variation points.
    WriteVariationRules {
        rules: Vec<String>,
    },
    /// Without an oracle, undoes the choice.
    ChooseOracle {
        scenario: ScenarioId,
        oracle: Option<Oracle>,
    },
    /// The product manager accepts that the scenario departs from the document.
    ConfirmDrift {
        scenario: ScenarioId,
    },
    /// Replaces the team's conventions.
    WriteConventions {
        conventions: Vec<String>,
    },
    /// Without a decision, clears it.
    Triage {
        finding: FindingId,
        decision: Option<Decision>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "kind", content = "id", rename_all = "snake_case")]
pub enum Item {
    Requirement(RequirementId),
    Functionality(FunctionalityId),
    /// By its name.
    Term(String),
    Rule(RuleId),
    Binding(BindingId),
    Scenario(ScenarioId),
    Template(TemplateId),
}

impl Edit {
    /// Whether it is checked against the code.
    pub fn needs_code(&self) -> bool {
        matches!(self, Self::EditBinding { driver: Some(_), .. } | Self::WriteFixture { .. })
    }
}

impl Item {
    /// Its kind, as JSON names it, and its id.
    pub fn parts(&self) -> (&'static str, &str) {
        match self {
            Self::Requirement(id) => ("requirement", id.as_str()),
            Self::Functionality(id) => ("functionality", id.as_str()),
            Self::Term(name) => ("term", name),
            Self::Rule(id) => ("rule", id.as_str()),
            Self::Binding(id) => ("binding", id.as_str()),
            Self::Scenario(id) => ("scenario", id.as_str()),
            Self::Template(id) => ("template", id.as_str()),
        }
    }
}
