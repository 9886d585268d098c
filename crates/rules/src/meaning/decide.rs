//! Which row decides on concrete inputs, and what it expects.

use std::collections::HashSet;

use proviso_domain::Decimal;

use super::Scope;
use crate::{Change, Clause, Inputs, Outcome, Row, Table, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expected {
    Value(Value),
    Accepted,
    /// With its reason, where there is just one.
    Rejected(Option<String>),
    /// The state after, less the state before.
    Change(Decimal),
    AtLeast(Decimal),
    AtMost(Decimal),
    /// Not the outcome that this one input, changed to this value, gives.
    DiffersFrom(String, Value),
    /// The very outcome that it gives.
    SameAs(String, Value),
    /// That outcome, plus this much.
    DiffersBy(String, Value, Decimal),
}

#[derive(Debug, PartialEq)]
pub enum Ruling<'a> {
    Decided(&'a Row, Expected),
    /// Two rows hold, disagree, and neither overrides the other.
    Conflict(&'a Row, &'a Row),
    /// No row covers the inputs, they break a `given`, or a formula has no value on them.
    Open,
}

impl Expected {
    pub fn is_rejection(&self) -> bool {
        matches!(self, Self::Rejected(_))
    }

    /// For a comparison of two results, the input that the second call changes, and its value there.
    pub fn compared_with(&self) -> Option<(&String, &Value)> {
        match self {
            Self::DiffersFrom(input, value) | Self::SameAs(input, value) | Self::DiffersBy(input, value, _) => {
                Some((input, value))
            }
            _ => None,
        }
    }
}

impl Table {
    /// Relations take no part.
    pub fn decide(&self, inputs: &Inputs) -> Ruling<'_> {
        self.decide_in(Scope::new(inputs)).unwrap_or(Ruling::Open)
    }

    pub(crate) fn decide_in<'t: 's, 's>(&'t self, scope: Scope<'s>) -> Option<Ruling<'t>> {
        let mut holding = Vec::new();
        if !self.givens.iter().all(|given| scope.truth(&given.condition) == Some(true)) {
            return None;
        }
        let deciding = || self.rows.iter().filter(|row| !row.clause.is_relation());
        for (row, when) in deciding().filter_map(|row| Some((row, row.clause.when.as_ref()?))) {
            holding.extend(scope.truth(when)?.then_some(row));
        }
        if holding.is_empty() {
            holding.extend(deciding().filter(|row| row.clause.when.is_none()));
        }
        let mut standing = holding.iter().filter(|row| !holding.iter().any(|other| self.beats(other, &row.label)));
        let first = standing.next()?;
        let mut expected = first.clause.expects_in(scope)?;
        for second in standing {
            match second.clause.expects_in(scope) {
                Some(other) if other == expected => {}
                // The documents do not say which reason is given first.
                Some(other) if other.is_rejection() && expected.is_rejection() => expected = Expected::Rejected(None),
                _ => return Some(Ruling::Conflict(first, second)),
            }
        }
        Some(Ruling::Decided(first, expected))
    }

    pub fn expects(&self, inputs: &Inputs) -> Option<Expected> {
        match self.decide(inputs) {
            Ruling::Decided(_, expected) => Some(expected),
            _ => None,
        }
    }

    /// Whether the inputs meet every `given`.
    pub fn admits(&self, inputs: &Inputs) -> bool {
        self.givens.iter().all(|given| given.condition.holds(inputs))
    }

    /// Whether `row` overrides the row `label`, directly or through others.
    pub fn beats(&self, row: &Row, label: &str) -> bool {
        if row.overrides.is_empty() {
            return false;
        }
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

    /// Nothing for a relation whose second call is still to be chosen.
    pub fn expects(&self, inputs: &Inputs) -> Option<Expected> {
        self.expects_in(Scope::new(inputs))
    }

    pub(crate) fn expects_in<'s>(&'s self, scope: Scope<'s>) -> Option<Expected> {
        let amount = |expr| scope.result(expr)?.amount();
        Some(match &self.then {
            Outcome::Is(formula) => Expected::Value(scope.result(formula)?),
            Outcome::Accepted => Expected::Accepted,
            Outcome::Rejected(reason) => Expected::Rejected(reason.clone()),
            Outcome::Effect { change, before } => {
                let by = match change {
                    Change::RisesBy(by) => amount(by)?,
                    Change::FallsBy(by) => Decimal::ZERO - amount(by)?,
                    Change::None => Decimal::ZERO,
                };
                let Some(before) = before else { return Some(Expected::Change(by)) };
                Expected::Value(match scope.inputs.get(before)? {
                    Value::Amount(before) => Value::Amount(before.checked_add(by)?),
                    other => other.clone(),
                })
            }
            Outcome::AtLeast(bound) => Expected::AtLeast(amount(bound)?),
            Outcome::AtMost(bound) => Expected::AtMost(amount(bound)?),
            Outcome::DiffersBy { by, input, value } => Expected::DiffersBy(input.clone(), value.clone(), amount(by)?),
            _ => return None,
        })
    }
}
