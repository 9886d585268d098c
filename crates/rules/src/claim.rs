//! A claim: the least that one sentence says, in a form that survives wording which no fuller reading does.
//!
//! Documents give many, most of them about nothing that a function returns. One becomes a rule only when it is bound.

use proviso_domain::Rule;

use crate::{Operator, Quantity};

/// The input that stands for the conditions of a claim's sentence.
pub const APPLIES: &str = "applies";
/// The input that says whether someone acts on what is their own.
pub const OWN: &str = "own";
/// The two inputs of a table of who may do what.
pub const SIDES: [&str; 2] = ["row", "column"];

#[derive(Clone, Debug)]
pub struct Claim {
    pub rule: Rule,
    pub gist: Gist,
    /// Its sentence, with the heading and the neighbours that say what it is about.
    pub topic: String,
}

/// What a binder must know besides the rule. Its texts are the document's words, to be matched with the code's names.
#[derive(Clone, Debug, PartialEq)]
pub enum Gist {
    /// A note gave a new figure.
    Figure,
    /// The result changes at a figure.
    Threshold,
    /// The same, when the amount comes in two parts.
    Total,
    /// The figure itself is on the side where the result is level, although it slopes on the other.
    Edge,
    /// A day of the month, or of the year, is the first or the last of a period.
    Calendar(CalendarEdge),
    /// Each unit past a figure has a price of its own, so the first of them costs what the second does.
    Margin { figure: Quantity },
    /// Nothing takes the result past a figure, or at least nothing that comes `before` it.
    Bound { before: Option<String>, after: String },
    /// A limit comes last, so the result reaches it in spite of the steps `before`.
    Limit { limit: Option<String>, before: String, after: String },
    /// `factor` makes no difference to `result` where `subject` holds.
    Indifference { subject: String, factor: String, result: String, figures: Vec<Mention> },
    /// Of two things that apply, only the greater counts. One is `among` its paragraph's words, and one at least `nearby`.
    Best { among: String, nearby: String, figures: Vec<Quantity> },
    /// A step that is only started counts in full. The sentence's figures may give its size.
    Rounding { figures: Vec<Quantity> },
    /// Each of these conditions settles the answer by itself: by failing if all are `needed`, or else by holding.
    Checklist { conditions: Vec<Item>, needed: bool },
    /// Such a record adds nothing to a total.
    Exclusion { record: String },
    /// What a table forbids. `permitted` are its pairs that are not forbidden outright.
    Ban { permitted: Vec<[String; 2]> },
    /// Those `who` may do this only to what is their own. If the sentence lists everyone who may, `free` are the rest.
    OwnOnly { who: String, free: Option<String>, figures: Vec<Quantity> },
    /// Nobody may do this to what is their own.
    SelfDealing,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CalendarEdge {
    pub month: Option<i8>,
    pub day: i8,
    pub is_last: bool,
}

/// One condition of a checklist.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub words: String,
    pub figure: Option<Quantity>,
}

/// A figure as one sentence states it.
#[derive(Clone, Debug, PartialEq)]
pub struct Mention {
    pub figure: Quantity,
    /// The comparison, where the wording clearly makes it a bound.
    pub operator: Option<Operator>,
}

impl Gist {
    /// The figures that the code would have, besides those of the rule.
    pub fn figures(&self) -> Vec<&Quantity> {
        match self {
            Self::Margin { figure } => vec![figure],
            Self::Indifference { figures, .. } => figures.iter().map(|it| &it.figure).collect(),
            Self::Rounding { figures } | Self::Best { figures, .. } | Self::OwnOnly { figures, .. } => {
                figures.iter().collect()
            }
            Self::Checklist { conditions, .. } => conditions.iter().flat_map(|it| &it.figure).collect(),
            _ => Vec::new(),
        }
    }
}
