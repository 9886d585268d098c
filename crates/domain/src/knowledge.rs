//! The knowledge file: what the documents say, how it meets the code, and what people decided.

use std::borrow::Cow;
use std::collections::BTreeSet;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::{
    Answer, Binding, BindingId, Description, Document, FindingId, FunctionId, FunctionalityId, Item, Link, Marking,
    Place, Position, RequirementId, Review, RuleId, Scenario, ScenarioId, Template, TemplateId, Term,
};

pub const KNOWLEDGE_FORMAT: u32 = 1;
/// The step in which a model picks a section's requirements.
pub const READING: &str = "functionalities";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Knowledge {
    pub format: u32,
    #[serde(default)]
    pub requirements: Vec<Requirement>,
    #[serde(default)]
    pub functionalities: Vec<Functionality>,
    #[serde(default)]
    pub glossary: Vec<Term>,
    #[serde(default)]
    pub rules: Vec<Rule>,
    #[serde(default)]
    pub answers: Vec<Answer>,
    #[serde(default)]
    pub bindings: Vec<Binding>,
    #[serde(default)]
    pub scenarios: Vec<Scenario>,
    #[serde(default)]
    pub triage: Vec<Triage>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub markings: Vec<Marking>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fixtures: Vec<Fixture>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub templates: Vec<Template>,
    /// What a model is told about variation points. Tuning writes them, and people may.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variation_rules: Vec<String>,
    /// What the team takes for granted and no document says. A model is told all of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conventions: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub figures: Vec<Description>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub intents: Vec<Intent>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub suspicions: Vec<Suspicion>,
    /// The rules that a model could not bind, and why.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub obstacles: Vec<Link>,
    /// A mark for each thing that a model has been asked about, so that it is not asked again.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub consulted: BTreeSet<String>,
    /// A mark for each rule that the engine could not bind, so that it tries again only when the rule or its leads change.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub tried: BTreeSet<String>,
}

/// One promise of expected behaviour.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Requirement {
    pub id: RequirementId,
    pub quote: String,
    #[serde(default)]
    pub place: Place,
    #[serde(default, skip_serializing_if = "Role::is_promise")]
    pub role: Role,
    /// The later note that changes this requirement's figure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub superseded_by: Option<RequirementId>,
    #[serde(default)]
    pub review: Review,
}

/// How a requirement bears on others, where a model has said.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    #[default]
    Promise,
    /// It holds throughout, as a way of rounding does.
    Convention,
    /// It alters another.
    Amendment,
}

/// Requirements under one business intent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Functionality {
    pub id: FunctionalityId,
    pub name: String,
    pub intent: String,
    pub requirements: Vec<RequirementId>,
    /// The passages that the requirements were taken from.
    #[serde(default)]
    pub evidence: Vec<Evidence>,
    /// Names of glossary terms.
    #[serde(default)]
    pub terms: Vec<String>,
    #[serde(default)]
    pub workflow: Vec<String>,
    #[serde(default)]
    pub review: Review,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub document: String,
    #[serde(flatten)]
    pub at: Position,
    pub excerpt: String,
}

/// Requirements in checkable form. It is kept as text, which is what people read, edit and diff.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub id: RuleId,
    #[serde(with = "lines")]
    pub text: String,
    /// What a test does and observes, for whoever writes its driver. It holds no expected value.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub action: String,
    /// The id of the section that a model wrote it for. It stays through a person's edits.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub section: String,
    /// It is the least that one sentence says, and stands only while it is bound.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_claim: bool,
    #[serde(default)]
    pub review: Review,
}

/// The steps that a package's drivers share. Each driver holds a copy, so a run needs nothing else.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fixture {
    pub package: String,
    #[serde(with = "lines")]
    pub steps: String,
}

/// What a function is for, in a model's words. It is empty for plumbing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Intent {
    pub function: FunctionId,
    /// A digest of the source that was summarised.
    pub basis: String,
    pub summary: String,
}

/// A situation in which a model thinks that the code may depart from a rule. It holds no expected value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suspicion {
    pub rule: RuleId,
    pub function: FunctionId,
    /// Inputs in the rule's words. It is empty where the rule itself was written for the situation.
    pub case: String,
    pub reason: String,
}

/// What a person decided about a finding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Triage {
    pub finding: FindingId,
    #[serde(flatten)]
    pub decision: Decision,
    /// It lets the decision outlive the rule that the finding came from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<TriageSubject>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TriageSubject {
    pub rule: RuleId,
    pub function: FunctionId,
    pub requirement: RequirementId,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suspect: Option<FunctionId>,
}

impl TriageSubject {
    pub fn finding(&self) -> FindingId {
        let parts = [self.rule.as_str(), self.function.as_str(), self.requirement.as_str()];
        FindingId::derive(parts.into_iter().chain(self.suspect.as_ref().map(FunctionId::as_str)))
    }
}

impl Requirement {
    /// As the engine finds it.
    pub fn proposed(id: RequirementId, quote: String, place: Place) -> Self {
        Self { id, quote, place, role: Role::Promise, superseded_by: None, review: Review::proposed_by_engine() }
    }
}

impl Role {
    fn is_promise(&self) -> bool {
        *self == Self::Promise
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "decision", rename_all = "snake_case")]
pub enum Decision {
    Bug,
    Known {
        ticket: String,
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = Date))]
        expires: Date,
    },
    Intended {
        reason: String,
    },
    OutdatedDocument,
}

impl Decision {
    /// Whether the finding should stop failing builds.
    pub fn waives(&self, today: Date) -> bool {
        match self {
            Self::Bug => false,
            Self::Known { expires, .. } => today <= *expires,
            Self::Intended { .. } | Self::OutdatedDocument => true,
        }
    }
}

impl std::fmt::Display for Decision {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Bug => f.write_str("a bug"),
            Self::Known { ticket, expires } => write!(f, "known until {expires} ({ticket})"),
            Self::Intended { reason } => write!(f, "intended ({reason})"),
            Self::OutdatedDocument => f.write_str("an outdated document"),
        }
    }
}

impl Default for Knowledge {
    fn default() -> Self {
        Self {
            format: KNOWLEDGE_FORMAT,
            requirements: Vec::new(),
            functionalities: Vec::new(),
            glossary: Vec::new(),
            rules: Vec::new(),
            answers: Vec::new(),
            bindings: Vec::new(),
            scenarios: Vec::new(),
            triage: Vec::new(),
            markings: Vec::new(),
            fixtures: Vec::new(),
            templates: Vec::new(),
            variation_rules: Vec::new(),
            conventions: Vec::new(),
            figures: Vec::new(),
            intents: Vec::new(),
            suspicions: Vec::new(),
            obstacles: Vec::new(),
            consulted: BTreeSet::new(),
            tried: BTreeSet::new(),
        }
    }
}

impl Knowledge {
    /// An entry of `consulted`.
    pub fn mark(step: &str, digest: &str) -> String {
        format!("{step} {digest}")
    }

    /// The documents with the words for each figure in its place.
    pub fn described<'d>(&self, documents: &'d [Document]) -> Cow<'d, [Document]> {
        match self.figures.is_empty() {
            true => documents.into(),
            false => documents.iter().map(|document| document.described(&self.figures)).collect(),
        }
    }

    pub fn requirement(&self, id: &RequirementId) -> Option<&Requirement> {
        self.requirements.iter().find(|item| item.id == *id)
    }

    pub fn functionality(&self, id: &FunctionalityId) -> Option<&Functionality> {
        self.functionalities.iter().find(|item| item.id == *id)
    }

    pub fn functionality_of(&self, requirement: &RequirementId) -> Option<&Functionality> {
        self.functionalities.iter().find(|item| item.requirements.contains(requirement))
    }

    pub fn term(&self, name: &str) -> Option<&Term> {
        let key = Term::key(name);
        self.glossary.iter().find(|term| Term::key(&term.name) == key)
    }

    /// The answer that a requirement came from, if no document holds it.
    pub fn answer_behind(&self, requirement: &RequirementId) -> Option<&Answer> {
        self.answers.iter().find(|answer| answer.requirement == *requirement)
    }

    pub fn rule(&self, id: &RuleId) -> Option<&Rule> {
        self.rules.iter().find(|item| item.id == *id)
    }

    pub fn binding(&self, id: &BindingId) -> Option<&Binding> {
        self.bindings.iter().find(|item| item.id == *id)
    }

    pub fn scenario(&self, id: &ScenarioId) -> Option<&Scenario> {
        self.scenarios.iter().find(|item| item.id == *id)
    }

    pub fn template(&self, id: &TemplateId) -> Option<&Template> {
        self.templates.iter().find(|item| item.id == *id)
    }

    pub fn marking(&self, requirement: &RequirementId) -> Option<&Marking> {
        self.markings.iter().find(|item| item.requirement == *requirement)
    }

    pub fn fixture(&self, package: &str) -> Option<&Fixture> {
        self.fixtures.iter().find(|item| item.package == package)
    }

    /// Everything that can be approved or rejected.
    pub fn reviews(&self) -> impl Iterator<Item = (Item, &Review)> {
        (self.requirements.iter().map(|it| (Item::Requirement(it.id.clone()), &it.review)))
            .chain(self.functionalities.iter().map(|it| (Item::Functionality(it.id.clone()), &it.review)))
            .chain(self.glossary.iter().map(|it| (Item::Term(it.name.clone()), &it.review)))
            .chain(self.rules.iter().map(|it| (Item::Rule(it.id.clone()), &it.review)))
            .chain(self.bindings.iter().map(|it| (Item::Binding(it.id.clone()), &it.review)))
            .chain(self.scenarios.iter().map(|it| (Item::Scenario(it.id.clone()), &it.review)))
            .chain(self.templates.iter().map(|it| (Item::Template(it.id.clone()), &it.review)))
    }

    pub fn decision(&self, finding: &FindingId) -> Option<&Decision> {
        self.triage.iter().find(|item| item.finding == *finding).map(|item| &item.decision)
    }
}

/// Writes text as a JSON list of lines, so that a diff shows the line that changed.
pub(crate) mod lines {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(text.lines())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
        Ok(Vec::<String>::deserialize(deserializer)?.join("\n"))
    }
}
