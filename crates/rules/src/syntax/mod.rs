//! A rule as a tree. `str::parse` reads one and `Display` writes it.

mod builtin;
mod expr;
mod machine;
mod quantity;

use std::sync::Arc;

pub use builtin::Builtin;
pub use expr::{Derived, Expr, Fold, Operator, Over};
use itertools::Itertools;
pub(crate) use machine::Arrow;
pub use machine::{EARLIER_EVENTS, EVENT, Machine, STATE, Transition};
use proviso_domain::RequirementId;
pub use quantity::{Quantity, TimeUnit, Unit};

use crate::Value;

pub const YES: &str = "yes";
pub const NO: &str = "no";
/// By convention, the member of an enumeration that stands for every kind that the rule does not name.
pub const OTHER: &str = "other";
/// The input that `is the same when repeated` adds.
pub const REPEATED: &str = "repeated";
pub const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// A rule's decision table.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub name: String,
    /// The names of the rules whose actions come first.
    pub after: Vec<String>,
    pub inputs: Vec<Field>,
    pub output: Field,
    /// Whether it was written with `states`; see [`Table::machine`].
    pub is_machine: bool,
    pub derived: Vec<Arc<Derived>>,
    pub givens: Vec<Given>,
    pub examples: Vec<Examples>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    YesNo,
    Enumeration(Vec<String>),
    Amount(Unit),
    Text,
    List(Vec<Field>),
    /// A list of events that happened before, the oldest first.
    History(Vec<Field>),
    /// Accepted or rejected. Only an output has this type.
    Verdict,
    /// An output of which the documents only compare two results.
    Any,
}

/// What holds in every case.
#[derive(Clone, Debug, PartialEq)]
pub struct Given {
    pub condition: Expr,
    pub cites: Vec<RequirementId>,
}

/// Values that the author wants tried for an input, or for a field of a list.
#[derive(Clone, Debug, PartialEq)]
pub struct Examples {
    pub input: String,
    pub field: Option<String>,
    pub values: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub label: String,
    pub clause: Clause,
    pub overrides: Vec<String>,
    pub readings: Vec<Reading>,
}

/// `when … then …`, with the requirements that say so, the decisive one first.
#[derive(Clone, Debug, PartialEq)]
pub struct Clause {
    /// `None` is `otherwise`: it holds where no other row does. A relation with `otherwise` holds everywhere.
    pub when: Option<Expr>,
    pub then: Outcome,
    pub cites: Vec<RequirementId>,
}

/// Another way to take a row's sentence.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    pub kind: ReadingKind,
    pub clause: Clause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadingKind {
    /// Before a later note changed it.
    Former,
    /// The wording allows this too, so a case on which the two differ proves nothing.
    Possible,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Is(Expr),
    Accepted,
    /// With its reason, if the documents give one.
    Rejected(Option<String>),
    /// `before` is the input that holds the state before. Without one, the change itself is observed.
    Effect {
        change: Change,
        before: Option<String>,
    },
    AtLeast(Expr),
    AtMost(Expr),
    /// The output on the row's edge is not the output one step of this input outside it.
    ChangesWith(String),
    UnchangedBy(String),
    /// The output less the output with `input` set to `value`.
    DiffersBy {
        by: Expr,
        input: String,
        value: Value,
    },
    SameInAnyOrder(String),
    SameInAnySplit {
        list: String,
        field: String,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    RisesBy(Expr),
    FallsBy(Expr),
    None,
}

impl Table {
    pub fn new(name: String, inputs: Vec<Field>, output: Field, rows: Vec<Row>) -> Self {
        let (after, derived, givens, examples) = Default::default();
        Self { name, after, inputs, output, is_machine: false, derived, givens, examples, rows }
    }

    pub fn input(&self, name: &str) -> Option<&Field> {
        self.inputs.iter().find(|input| input.name == name)
    }

    pub fn row(&self, label: &str) -> Option<&Row> {
        self.rows.iter().find(|row| row.label == label)
    }

    /// Every requirement that a line cites, once each.
    pub fn cites(&self) -> Vec<RequirementId> {
        let rows = self.rows.iter().flat_map(Row::clauses).flat_map(|clause| &clause.cites);
        let derived = self.derived.iter().flat_map(|derived| &derived.cites);
        rows.chain(derived).chain(self.givens.iter().flat_map(|given| &given.cites)).unique().cloned().collect()
    }

    /// Every figure in the rows and their readings.
    pub fn figures(&self) -> Vec<&Quantity> {
        self.rows.iter().flat_map(Row::clauses).flat_map(Clause::figures).collect()
    }

    /// Every condition and formula: of the rows, their readings and the givens.
    pub(crate) fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let rows = self.rows.iter().flat_map(Row::clauses).flat_map(Clause::expressions);
        rows.chain(self.givens.iter().map(|given| &given.condition))
    }

    /// The table with one row read another way. Where the new reading reaches further, it wins.
    pub fn reading(&self, label: &str, clause: &Clause) -> Self {
        let mut table = self.clone();
        let beaten = self.rows.iter().filter(|row| row.label != label && !self.beats(row, label));
        let beaten: Vec<String> = beaten.map(|row| row.label.clone()).collect();
        if let Some(row) = table.rows.iter_mut().find(|row| row.label == label) {
            if clause.when != row.clause.when {
                row.overrides = beaten;
            }
            row.clause.when.clone_from(&clause.when);
            row.clause.then = clause.then.clone();
            row.readings.retain(|reading| reading.kind == ReadingKind::Former);
        }
        table
    }
}

impl Row {
    pub fn possible_readings(&self) -> impl Iterator<Item = &Clause> {
        self.readings.iter().filter(|reading| reading.kind == ReadingKind::Possible).map(|reading| &reading.clause)
    }

    pub fn clauses(&self) -> impl Iterator<Item = &Clause> {
        std::iter::once(&self.clause).chain(self.readings.iter().map(|reading| &reading.clause))
    }
}

impl Clause {
    /// What the output is, where the clause says so outright.
    pub fn formula(&self) -> Option<&Expr> {
        match &self.then {
            Outcome::Is(formula) => Some(formula),
            _ => None,
        }
    }

    pub(crate) fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.when.iter().chain(self.then.expression())
    }

    /// Every part of the condition and the outcome.
    pub fn parts(&self) -> Vec<&Expr> {
        self.expressions().flat_map(Expr::parts).collect()
    }

    pub fn figures(&self) -> Vec<&Quantity> {
        self.parts().into_iter().filter_map(Expr::literal).collect()
    }

    /// Its own requirements, then those of the derived values that it uses.
    pub fn all_cites(&self) -> Vec<RequirementId> {
        let derived = self.parts().into_iter().flat_map(|part| match part {
            Expr::Derived(derived) => derived.cites.as_slice(),
            _ => &[],
        });
        self.cites.iter().chain(derived).unique().cloned().collect()
    }

    /// A relation does not say what the output is, so it takes no part in deciding.
    pub fn is_relation(&self) -> bool {
        !matches!(self.then, Outcome::Is(_) | Outcome::Accepted | Outcome::Rejected(_) | Outcome::Effect { .. })
    }

    /// The clause with one limit moved to the other side of its boundary, for each limit that it has.
    pub fn with_boundaries_flipped(&self) -> Vec<Self> {
        let conjuncts = self.when.iter().flat_map(Expr::conjuncts).cloned().collect::<Vec<_>>();
        let flip = |(index, conjunct): (usize, &Expr)| {
            let Expr::Binary(operator, left, right) = conjunct else { return None };
            let mut flipped = conjuncts.clone();
            flipped[index] = Expr::Binary(operator.other_edge()?, left.clone(), right.clone());
            Some(Self { when: Expr::all(flipped), ..self.clone() })
        };
        conjuncts.iter().enumerate().filter_map(flip).collect()
    }

    /// See [`Expr::rewritten`].
    pub fn rewritten(&self, change: &dyn Fn(&Expr) -> Option<Expr>) -> Self {
        let mut clause = self.clone();
        let (Self { when, then, .. }, rewrite) = (&mut clause, |expr: &mut Expr| *expr = expr.rewritten(change));
        when.iter_mut().for_each(rewrite);
        if let Outcome::Is(expr)
        | Outcome::AtLeast(expr)
        | Outcome::AtMost(expr)
        | Outcome::DiffersBy { by: expr, .. }
        | Outcome::Effect { change: Change::RisesBy(expr) | Change::FallsBy(expr), .. } = then
        {
            rewrite(expr);
        }
        clause
    }
}

impl Outcome {
    pub fn expression(&self) -> Option<&Expr> {
        match self {
            Self::Is(expr)
            | Self::AtLeast(expr)
            | Self::AtMost(expr)
            | Self::DiffersBy { by: expr, .. }
            | Self::Effect { change: Change::RisesBy(expr) | Change::FallsBy(expr), .. } => Some(expr),
            _ => None,
        }
    }
}

impl Field {
    pub fn field(&self, name: &str) -> Option<&Self> {
        self.ty.fields().iter().find(|field| field.name == name)
    }
}

impl Type {
    /// The values of a yes/no or an enumeration, the plainest first.
    pub fn choices(&self) -> Vec<&str> {
        match self {
            Self::YesNo => vec![NO, YES],
            Self::Enumeration(members) => members.iter().map(String::as_str).collect(),
            _ => Vec::new(),
        }
    }

    pub fn unit(&self) -> Option<&Unit> {
        match self {
            Self::Amount(unit) => Some(unit),
            _ => None,
        }
    }

    /// The fields of a list's records. Any other type has none.
    pub fn fields(&self) -> &[Field] {
        match self {
            Self::List(fields) | Self::History(fields) => fields,
            _ => &[],
        }
    }

    pub fn is_list(&self) -> bool {
        !self.fields().is_empty()
    }
}
