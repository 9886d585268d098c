//! Evaluates a rule on concrete inputs.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;
use proviso_domain::Decimal;
use rust_decimal::RoundingStrategy;

use crate::{Builtin, Clause, Expr, NO, Operator, Outcome, Row, Table, YES};

pub type Inputs = BTreeMap<String, Value>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    /// A member of an enumeration, `yes` or `no`.
    Choice(String),
    /// In its unit's base.
    Amount(Decimal),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expected {
    Value(Value),
    Accepted,
    Rejected,
    /// Not the outcome that this one input, changed to this value, gives.
    DiffersFrom(String, Value),
}

#[derive(Debug, PartialEq)]
pub enum Ruling<'a> {
    Decided(&'a Row, Expected),
    /// Two rows hold, disagree, and neither overrides the other.
    Conflict(&'a Row, &'a Row),
    /// No row covers the inputs, or the formula has no value on them.
    Open,
}

impl Table {
    /// Relations say nothing about a single input, so they take no part.
    pub fn decide(&self, inputs: &Inputs) -> Ruling<'_> {
        let rows = self.rows.iter().filter(|row| !row.clause.is_relation() && row.clause.holds(inputs));
        let (specific, fallback): (Vec<&Row>, _) = rows.partition(|row| row.clause.when.is_some());
        let holding = if specific.is_empty() { fallback } else { specific };
        let standing = holding.iter().filter(|row| !holding.iter().any(|other| self.beats(other, &row.label)));
        let mut outcomes = standing.map(|row| (*row, row.clause.expects(inputs)));
        let Some((first, Some(expected))) = outcomes.next() else { return Ruling::Open };
        match outcomes.find(|(_, other)| other.as_ref() != Some(&expected)) {
            Some((second, _)) => Ruling::Conflict(first, second),
            None => Ruling::Decided(first, expected),
        }
    }

    pub fn expects(&self, inputs: &Inputs) -> Option<Expected> {
        match self.decide(inputs) {
            Ruling::Decided(_, expected) => Some(expected),
            _ => None,
        }
    }

    /// Whether `row` overrides the row `label`, directly or through others.
    pub fn beats(&self, row: &Row, label: &str) -> bool {
        let mut seen = HashSet::new();
        let mut pending: Vec<&String> = row.overrides.iter().collect();
        while let Some(next) = pending.pop() {
            if next == label {
                return true;
            }
            if seen.insert(next) {
                pending.extend(self.row(next).into_iter().flat_map(|row| &row.overrides));
            }
        }
        false
    }
}

impl Clause {
    pub fn holds(&self, inputs: &Inputs) -> bool {
        self.when.as_ref().is_none_or(|when| when.holds(inputs))
    }

    pub fn expects(&self, inputs: &Inputs) -> Option<Expected> {
        match &self.then {
            Outcome::Is(formula) => formula.evaluate(inputs).map(Expected::Value),
            Outcome::Accepted => Some(Expected::Accepted),
            Outcome::Rejected => Some(Expected::Rejected),
            Outcome::ChangesWith(_) => None,
        }
    }
}

impl Expr {
    pub fn holds(&self, inputs: &Inputs) -> bool {
        matches!(self.evaluate(inputs), Some(Value::Choice(answer)) if answer == YES)
    }

    /// `None` on overflow or a division by zero.
    pub fn evaluate(&self, inputs: &Inputs) -> Option<Value> {
        match self {
            Self::Literal(quantity) => Some(Value::Amount(quantity.base)),
            Self::Name(name) => Some(inputs.get(name).cloned().unwrap_or_else(|| Value::Choice(name.clone()))),
            Self::Is(input, members) => {
                Some(matches!(inputs.get(input)?, Value::Choice(member) if members.contains(member)).into())
            }
            Self::Not(inner) => Some((!inner.holds(inputs)).into()),
            Self::Binary(Operator::And, left, right) => Some((left.holds(inputs) && right.holds(inputs)).into()),
            Self::Binary(Operator::Or, left, right) => Some((left.holds(inputs) || right.holds(inputs)).into()),
            Self::Binary(operator, left, right) => operator.apply(left.amount(inputs)?, right.amount(inputs)?),
            Self::Call(builtin, arguments) => {
                let amounts: Vec<Decimal> =
                    arguments.iter().map(|argument| argument.amount(inputs)).collect::<Option<_>>()?;
                builtin.apply(&amounts).map(Value::Amount)
            }
        }
    }

    pub fn amount(&self, inputs: &Inputs) -> Option<Decimal> {
        self.evaluate(inputs)?.amount()
    }
}

impl Operator {
    fn apply(self, left: Decimal, right: Decimal) -> Option<Value> {
        Some(match self {
            Self::Less => (left < right).into(),
            Self::AtMost => (left <= right).into(),
            Self::Equal => (left == right).into(),
            Self::AtLeast => (left >= right).into(),
            Self::Greater => (left > right).into(),
            Self::MultipleOf => left.checked_rem(right)?.is_zero().into(),
            Self::Add => Value::Amount(left.checked_add(right)?),
            Self::Subtract => Value::Amount(left.checked_sub(right)?),
            Self::Multiply => Value::Amount(left.checked_mul(right)?),
            Self::Divide => Value::Amount(left.checked_div(right)?),
            Self::And | Self::Or => return None,
        })
    }
}

impl Builtin {
    fn apply(self, amounts: &[Decimal]) -> Option<Decimal> {
        let strategy = match self {
            Self::Min => return amounts.iter().copied().min(),
            Self::Max => return amounts.iter().copied().max(),
            Self::Floor => RoundingStrategy::ToNegativeInfinity,
            Self::Ceil => RoundingStrategy::ToPositiveInfinity,
            Self::Round => RoundingStrategy::MidpointAwayFromZero,
        };
        let (amount, step) = amounts.iter().copied().chain([Decimal::ONE]).next_tuple()?;
        amount.checked_div(step)?.round_dp_with_strategy(0, strategy).checked_mul(step)
    }
}

impl Value {
    pub fn amount(&self) -> Option<Decimal> {
        match self {
            Self::Amount(amount) => Some(*amount),
            Self::Choice(_) => None,
        }
    }
}

impl From<bool> for Value {
    fn from(answer: bool) -> Self {
        Self::Choice(if answer { YES } else { NO }.into())
    }
}
