//! The knowledge file: what the documents say, how it meets the code, and what people decided.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::{
    Answer, Binding, BindingId, FindingId, FunctionalityId, Place, RequirementId, Review, RuleId, Scenario, ScenarioId,
    Term,
};

pub const KNOWLEDGE_FORMAT: u32 = 1;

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
}

/// One promise of expected behaviour.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Requirement {
    pub id: RequirementId,
    pub quote: String,
    #[serde(default)]
    pub place: Place,
    /// The later note that changes this requirement's figure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub superseded_by: Option<RequirementId>,
    #[serde(default)]
    pub review: Review,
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
    pub line: u32,
    pub excerpt: String,
}

/// Requirements in checkable form. It is kept as text, which is what people read, edit and diff.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub id: RuleId,
    #[serde(with = "lines")]
    pub text: String,
    #[serde(default)]
    pub review: Review,
}

/// What a new revision of the documents did to the requirements.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Changes {
    pub added: Vec<Requirement>,
    /// Before and after.
    pub changed: Vec<(Requirement, Requirement)>,
    pub removed: Vec<Requirement>,
}

/// What a person decided about a finding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Triage {
    pub finding: FindingId,
    #[serde(flatten)]
    pub decision: Decision,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "decision", rename_all = "snake_case")]
pub enum Decision {
    Bug,
    Known { ticket: String, expires: Date },
    Intended { reason: String },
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
        }
    }
}

impl Knowledge {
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
