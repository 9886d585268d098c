//! Finds inputs that meet conditions: among the values in hand, then in the sample, then by the solver.

use std::cell::Cell;
use std::collections::HashSet;

use itertools::Itertools;

use super::Space;
use crate::meaning::Scope;
use crate::{Clause, Expr, Inputs, Outcome, Row, Value};

/// The most values set in search of one input.
const EFFORT: usize = 3000;

/// Each condition with the answer that it must give.
pub type Conditions<'e> = Vec<(&'e Expr, bool)>;

/// The values to try for each input, the plainest first.
pub type Pool<'a> = Vec<(&'a str, Vec<Value>)>;

/// Why a search came back empty.
#[derive(Clone, Debug, PartialEq)]
pub enum Miss {
    Impossible,
    /// With the cause, as the end of a sentence.
    Unknown(String),
}

pub fn holding<'e>(clauses: impl IntoIterator<Item = &'e Clause>) -> Conditions<'e> {
    clauses.into_iter().flat_map(|clause| &clause.when).flat_map(Expr::conjuncts).map(|part| (part, true)).collect()
}

/// Inputs that are not set yet count against nothing.
pub fn may_meet(conditions: &[(&Expr, bool)], inputs: &Inputs) -> bool {
    conditions.iter().all(|(condition, wanted)| Scope::new(inputs).truth(condition) != Some(!wanted))
}

/// Sets one input after another, and turns back as soon as a condition fails.
pub struct Walk<'w> {
    pub conditions: &'w [(&'w Expr, bool)],
    pub effort: Cell<usize>,
}

impl<'w> Walk<'w> {
    pub fn new(conditions: &'w [(&'w Expr, bool)]) -> Self {
        Self { conditions, effort: Cell::new(EFFORT) }
    }

    /// `rank` orders an input's values, given those that are already set.
    pub fn complete<T>(
        &self,
        inputs: &mut Inputs,
        open: &[&(&str, Vec<Value>)],
        rank: &dyn Fn(&Inputs, &str, &Value) -> usize,
        accept: &mut dyn FnMut(&Inputs) -> Option<T>,
    ) -> Option<T> {
        let Some(((name, values), rest)) = open.split_first() else { return accept(inputs) };
        let mut ranked = values.iter().collect_vec();
        ranked.sort_by_cached_key(|value| rank(inputs, name, value));
        for value in ranked {
            let Some(left) = self.effort.get().checked_sub(1) else { break };
            self.effort.set(left);
            inputs.insert((*name).into(), value.clone());
            if let Some(found) =
                may_meet(self.conditions, inputs).then(|| self.complete(inputs, rest, rank, accept)).flatten()
            {
                return Some(found);
            }
        }
        inputs.remove(*name);
        None
    }
}

/// The pool without the values that a condition rules out by itself, and with the inputs that conditions name first.
pub fn narrowed<'a>(mut pool: Pool<'a>, conditions: &[(&Expr, bool)]) -> Pool<'a> {
    let names = conditions.iter().map(|(condition, _)| condition.names()).collect_vec();
    for (name, values) in &mut pool {
        let own =
            conditions.iter().zip(&names).filter(|(_, names)| names.contains(name)).map(|(own, _)| *own).collect_vec();
        values.retain(|value| may_meet(&own, &Inputs::from([((*name).into(), value.clone())])));
    }
    pool.sort_by_key(|(name, values)| (!values.is_empty(), !names.iter().any(|names| names.contains(name))));
    pool
}

impl<'a> Space<'a> {
    pub(crate) fn givens(&self) -> Conditions<'a> {
        self.table.givens.iter().flat_map(|given| given.condition.conjuncts()).map(|part| (part, true)).collect()
    }

    /// What the rows that `rivals` picks must not do: hold.
    pub(crate) fn failing(&self, rivals: impl Fn(&Row) -> bool) -> Conditions<'a> {
        let rows = self.table.rows.iter().filter(|other| !other.clause.is_relation() && rivals(other));
        rows.flat_map(|other| &other.clause.when).map(|when| (when, false)).collect()
    }

    /// What must be so for the row to stand: it holds, and nothing that overrides it does.
    pub(crate) fn standing<'e>(&self, row: &'e Row) -> Conditions<'e>
    where
        'a: 'e,
    {
        let yields = !row.clause.is_relation() && row.clause.when.is_none();
        [holding([&row.clause]), self.givens(), self.failing(|other| yields || self.table.beats(other, &row.label))]
            .concat()
    }

    /// The same, and no row holds that would take the case from it or make it a conflict.
    pub(crate) fn deciding<'e>(&self, row: &'e Row) -> Conditions<'e>
    where
        'a: 'e,
    {
        let rows = &self.table.rows;
        let earlier: HashSet<_> = rows.iter().map(|own| &own.label).take_while(|label| **label != row.label).collect();
        let overridden: HashSet<_> = rows.iter().flat_map(|own| &own.overrides).collect();
        let is_fixed = |row: &Row| row.clause.then.expression().is_none_or(|own| own.names().is_empty());
        let clashes = |other: &Row| {
            let answers = [row, other].map(|own| own.clause.expects(&Inputs::new()));
            let both_reject = [row, other].iter().all(|own| matches!(own.clause.then, Outcome::Rejected(_)));
            is_fixed(row)
                && is_fixed(other)
                && answers.iter().all(Option::is_some)
                && answers[0] != answers[1]
                && !both_reject
        };
        let rival = |other: &Row| {
            !row.clause.is_relation()
                && !overridden.contains(&other.label)
                && (earlier.contains(&other.label) || clashes(other))
        };
        [self.standing(row), self.failing(rival)].concat()
    }

    /// The plainest inputs, among the values in hand, that meet the conditions and that `accept` makes something of.
    pub(crate) fn find_plain<T>(
        &self,
        conditions: &[(&Expr, bool)],
        mut accept: impl FnMut(&Inputs) -> Option<T>,
    ) -> Result<T, Miss> {
        let (pool, walk) = (narrowed(self.pool(|slot| &slot.values), conditions), Walk::new(conditions));
        let mut reached = false;
        let mut accept = |inputs: &Inputs| {
            reached = true;
            accept(inputs)
        };
        let found = walk.complete(&mut Inputs::new(), &pool.iter().collect_vec(), &|_, _, _| 0, &mut accept);
        // With one amount in each comparison, its boundaries and classes stand for all of its values.
        let exhaustive = !reached && walk.effort.get() > 0 && !self.is_intricate && !self.has_multiples();
        found.ok_or_else(|| if exhaustive { Miss::Impossible } else { Miss::Unknown("none was found by trial".into()) })
    }

    /// The same, going on to the sample.
    pub(crate) fn find_by_trial<T>(
        &self,
        conditions: &[(&Expr, bool)],
        mut accept: impl FnMut(&Inputs) -> Option<T>,
    ) -> Result<T, Miss> {
        self.find_plain(conditions, &mut accept).or_else(|miss| {
            let mut sample = self.sample().iter().filter(|inputs| may_meet(conditions, inputs));
            let found = sample.find(|inputs| accept(inputs).is_some()).ok_or(miss.clone())?;
            let shrunk = self.shrunk(found.clone(), |inputs| may_meet(conditions, inputs) && accept(inputs).is_some());
            accept(&shrunk).ok_or(miss)
        })
    }

    /// The same, going on to the solver.
    pub(crate) fn find<T>(
        &self,
        conditions: &[(&Expr, bool)],
        mut accept: impl FnMut(&Inputs) -> Option<T>,
    ) -> Result<T, Miss> {
        match self.find_by_trial(conditions, &mut accept) {
            Err(Miss::Unknown(_)) => {
                let solved = self.solve(conditions)?;
                let shrunk = self.shrunk(solved, |inputs| may_meet(conditions, inputs) && accept(inputs).is_some());
                accept(&shrunk).ok_or(Miss::Unknown("the solver's has no single expected outcome".into()))
            }
            settled => settled,
        }
    }

    fn has_multiples(&self) -> bool {
        let mut parts = self.table.expressions().flat_map(Expr::parts);
        parts.any(|part| matches!(part, Expr::Binary(crate::Operator::MultipleOf, ..)))
    }
}
