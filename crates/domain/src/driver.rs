//! Drivers: the steps that take inputs, call the code and return what was observed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{CodeType, CodeValue, FunctionId};

/// A value for each of a driver's parameters.
pub type Arguments = BTreeMap<String, CodeValue>;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Driver {
    /// The focal function. The driver lives beside it, so it may use what is private there.
    pub function: FunctionId,
    pub parameters: Vec<Parameter>,
    /// The type of the observed value. Like a parameter's, it is one that a `CodeValue` can hold.
    pub returns: Option<CodeType>,
    /// Whether it also observes a refusal: a returned error, or an exception.
    pub can_refuse: bool,
    pub body: DriverBody,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Parameter {
    /// In lowerCamelCase. An adapter renames it where its language reserves the word.
    pub name: String,
    #[serde(rename = "type")]
    pub ty: CodeType,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DriverBody {
    /// The steps of a call plan, which every language can render, as the text that a person reads and edits.
    Plan(#[serde(with = "crate::knowledge::lines")] String),
    /// The escape hatch: the body of a function that takes the parameters and returns what is observed. After a line
    /// that says `declarations` come any that it needs at the top of the file.
    Source(#[serde(with = "crate::knowledge::lines")] String),
}

impl DriverBody {
    pub const DECLARATIONS: &str = "declarations";
}

/// What one call of a driver did.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Observation {
    /// With the observed value, if the driver returns one.
    Returned(Option<CodeValue>),
    /// With the error's message.
    Refused(String),
    Crashed {
        message: String,
        /// Whether the focal function was on the stack. If not, the driver's own set-up failed.
        in_focal: bool,
    },
    TimedOut,
    /// An earlier call ran out of time, so this one was not tried.
    NotRun,
}

/// What a test asserts, in the code's terms.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Assertion {
    /// Not refused, and this value. Floating-point values may be off by a billionth of their size.
    Returns(CodeValue),
    Accepted,
    Refused,
    /// Refused, with a message that contains this text.
    RefusedWith(String),
    /// Not refused, and this number, duration or instant, or a greater one.
    AtLeast(CodeValue),
    AtMost(CodeValue),
    /// Neither is refused, and this call's value less that of a second call with these arguments is this amount.
    DiffersBy(Arguments, CodeValue),
    /// A second call with these arguments gives another value, or only one of the two is refused.
    DiffersFrom(Arguments),
    /// The opposite of `DiffersFrom`.
    SameAs(Arguments),
}

impl Assertion {
    /// The arguments of the second call, if it makes one.
    pub fn other(&self) -> Option<&Arguments> {
        match self {
            Self::DiffersFrom(other) | Self::SameAs(other) | Self::DiffersBy(other, _) => Some(other),
            _ => None,
        }
    }
}
