//! Bindings: how a rule's words meet one focal function.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Arguments, BindingId, CodeValue, Decimal, Driver, Review, RuleId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    pub id: BindingId,
    pub rule: RuleId,
    /// By the name of the rule's input. An input that is missing here is unbound.
    pub inputs: BTreeMap<String, InputBinding>,
    /// The value of each of the driver's parameters until an input sets it.
    pub defaults: Arguments,
    pub output: OutputBinding,
    /// For a reason to reject, a part of the refusal's message. Any refusal will do for one that is missing.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub reasons: BTreeMap<String, String>,
    pub driver: Driver,
    /// Of its function when it was last seen, so that it is known again under another name.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub fingerprint: String,
    #[serde(default)]
    pub review: Review,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InputBinding {
    /// For each member of an enumeration, or for `yes` and `no`. One that is missing is unbound.
    Choices(BTreeMap<String, Choice>),
    /// The parameter is the input times `scale`: dollars are cents at 100. A date or a text is copied.
    Scaled { parameter: String, scale: Decimal, ground: Ground },
    /// The input is the number of characters in a text.
    LengthOf { parameter: String, ground: Ground },
    /// The input is the time of day of an instant.
    ClockOf { parameter: String, ground: Ground },
    /// The input is the time from one instant to another.
    Elapsed { from: String, to: String, ground: Ground },
    /// The parameter has a record for each of the list's, which starts as the one in its default. `fields` are by the
    /// name of the rule's field, and set the record's.
    Records { parameter: String, fields: BTreeMap<String, InputBinding> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    /// Empty when the defaults already say it.
    pub sets: Arguments,
    pub ground: Ground,
}

/// Why a word and a piece of code were taken to mean the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ground {
    Name,
    /// Nothing else of that type moves the output.
    Type,
    /// The code gives the figure that the document gives for that word.
    Figure,
    Model,
    Person,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OutputBinding {
    /// The observed value is the output times `scale`.
    Scaled { scale: Decimal },
    /// The output is a percentage, and the observed value is that share of the whole: the product of these
    /// parameters, such as a price and a quantity.
    ShareOf { whole: Vec<String> },
    /// The observed value is the whole less the output (times `scale`; a percentage is taken of the whole).
    TakenFrom { whole: Vec<String>, scale: Decimal },
    /// The same, added.
    AddedTo { whole: Vec<String>, scale: Decimal },
    /// The observed value for each member of an enumeration, `yes` and `no`, or `accepted` and `rejected`.
    Choices(BTreeMap<String, CodeValue>),
    /// Rejected means refused.
    Refusal,
    /// The value has no meaning in the rule's terms; only a change in it can be checked.
    Opaque,
}

impl OutputBinding {
    /// The parameters whose product the output is a part of.
    pub fn whole(&self) -> &[String] {
        match self {
            Self::ShareOf { whole } | Self::TakenFrom { whole, .. } | Self::AddedTo { whole, .. } => whole,
            _ => &[],
        }
    }
}

impl InputBinding {
    pub fn grounds(&self) -> Vec<Ground> {
        match self {
            Self::Choices(choices) => choices.values().map(|choice| choice.ground).collect(),
            Self::Scaled { ground, .. }
            | Self::LengthOf { ground, .. }
            | Self::ClockOf { ground, .. }
            | Self::Elapsed { ground, .. } => vec![*ground],
            Self::Records { fields, .. } => fields.values().flat_map(Self::grounds).collect(),
        }
    }

    pub fn set_ground(&mut self, new: Ground) {
        match self {
            Self::Choices(choices) => choices.values_mut().for_each(|choice| choice.ground = new),
            Self::Scaled { ground, .. }
            | Self::LengthOf { ground, .. }
            | Self::ClockOf { ground, .. }
            | Self::Elapsed { ground, .. } => *ground = new,
            Self::Records { fields, .. } => fields.values_mut().for_each(|field| field.set_ground(new)),
        }
    }

    /// The driver's parameters that this input sets.
    pub fn parameters(&self) -> Vec<&str> {
        match self {
            Self::Choices(choices) => {
                choices.values().flat_map(|choice| choice.sets.keys()).map(String::as_str).collect()
            }
            Self::Scaled { parameter, .. }
            | Self::LengthOf { parameter, .. }
            | Self::ClockOf { parameter, .. }
            | Self::Records { parameter, .. } => {
                vec![parameter]
            }
            Self::Elapsed { from, to, .. } => vec![from, to],
        }
    }
}
