//! What people leave for each other: comments, and the history of their changes.

use jiff::Timestamp;
use proviso_domain::{FindingId, Item, QuestionId};
use serde::Serialize;

use crate::{Caller, Duty};

/// Something that has a page of its own, and so can be commented on.
#[derive(Clone, Debug, PartialEq)]
pub enum Topic {
    Item(Item),
    Question(QuestionId),
    Finding(FindingId),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Comment {
    pub id: String,
    #[cfg_attr(feature = "openapi", schema(value_type = Object))]
    pub topic: Topic,
    pub author: String,
    /// None for the operator, and once the account has gone.
    #[serde(skip)]
    pub account: Option<String>,
    pub text: String,
    #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
    pub created_at: Timestamp,
}

/// One thing that a person did.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Change {
    /// Counts from 1 in each project.
    pub number: i64,
    pub author: String,
    #[serde(flatten)]
    pub deed: Deed,
    #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Deed {
    /// It follows the author's name: "approved 3 rules".
    pub summary: String,
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    pub topic: Option<Topic>,
    /// It rules on what someone else wrote.
    #[serde(skip)]
    pub is_decision: bool,
    /// What it takes to restore what it replaced. With none, that cannot be done.
    #[serde(skip)]
    pub duties: Vec<Duty>,
}

/// An item of the knowledge file before and after a change, as JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Difference {
    /// The name of its list.
    pub kind: String,
    pub id: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// What has been said of a topic and done to it, oldest first.
#[derive(Clone, Debug, Default)]
pub struct Activity {
    pub comments: Vec<Comment>,
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Webhook {
    /// Without its path, which for many services is the secret.
    pub host: String,
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
    pub last_attempt_at: Option<Timestamp>,
    /// Why that attempt failed, if it did.
    pub problem: Option<String>,
}

impl Topic {
    pub fn parts(&self) -> (&'static str, &str) {
        match self {
            Self::Item(item) => item.parts(),
            Self::Question(id) => ("question", id.as_str()),
            Self::Finding(id) => ("finding", id.as_str()),
        }
    }

    pub fn from_parts(kind: &str, id: &str) -> Option<Self> {
        Some(match kind {
            "requirement" => Item::Requirement(id.into()).into(),
            "functionality" => Item::Functionality(id.into()).into(),
            "term" => Item::Term(id.into()).into(),
            "rule" => Item::Rule(id.into()).into(),
            "binding" => Item::Binding(id.into()).into(),
            "scenario" => Item::Scenario(id.into()).into(),
            "template" => Item::Template(id.into()).into(),
            "question" => Self::Question(id.into()),
            "finding" => Self::Finding(id.into()),
            _ => return None,
        })
    }
}

impl From<Item> for Topic {
    fn from(item: Item) -> Self {
        Self::Item(item)
    }
}

impl Serialize for Topic {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (kind, id) = self.parts();
        serializer.collect_map([("kind", kind), ("id", id)])
    }
}

impl Comment {
    pub fn is_by(&self, caller: &Caller) -> bool {
        caller.account().is_some_and(|account| self.account.as_ref() == Some(&account.id))
    }
}

impl Deed {
    /// One that is only on record.
    pub fn noted(summary: String) -> Self {
        Self { summary, ..Self::default() }
    }
}
