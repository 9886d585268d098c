//! Expands a row into cases: boundary values, equivalence classes and its overlaps with other rows.

use std::collections::BTreeMap;

use itertools::Itertools;
use proviso_domain::Decimal;

use crate::values::Axis;
use crate::{Clause, Expected, Expr, Field, Inputs, Outcome, Row, Ruling, Table, Value};

/// Up to this many combinations are all tried; past it, one input varies at a time.
const FULL_PRODUCT: usize = 24;
/// The most combinations looked at in search of an input that satisfies a condition.
const SEARCH: usize = 2000;

/// For some inputs, the finest step that the code can tell apart, in the unit's base.
pub type Grains = BTreeMap<String, Decimal>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Case {
    pub inputs: Inputs,
    pub expected: Expected,
}

impl Case {
    /// For a relation, the inputs of the call that it is compared with.
    pub fn compared_inputs(&self) -> Option<Inputs> {
        let Expected::DiffersFrom(input, value) = &self.expected else { return None };
        Some(with(&self.inputs, input, value.clone()))
    }
}

/// The values to try for each input, the plainest first.
type Pool = Vec<(String, Vec<Value>)>;

/// A table with the values of its inputs worked out.
pub struct Space<'a> {
    pub(crate) table: &'a Table,
    axes: BTreeMap<&'a str, Axis<'a>>,
    pool: Pool,
}

impl Table {
    pub fn space(&self, grains: &Grains) -> Space<'_> {
        let amounts = self.inputs.iter().filter_map(|input| Some((input, input.ty.unit()?)));
        let axes: BTreeMap<_, _> = amounts
            .map(|(input, unit)| (input.name.as_str(), Axis::new(self, input, unit, grains.get(&input.name).copied())))
            .collect();
        let values = |input: &Field| match axes.get(input.name.as_str()) {
            Some(axis) => axis.representatives().into_iter().chain(axis.edges()).unique().map(Value::Amount).collect(),
            None => input.ty.choices().into_iter().map(|choice| Value::Choice(choice.into())).collect(),
        };
        let pool = self.inputs.iter().map(|input| (input.name.clone(), values(input))).collect();
        Space { table: self, axes, pool }
    }

    pub(crate) fn plain_inputs(&self) -> Inputs {
        combinations(&self.space(&Grains::new()).pool).next().unwrap_or_default()
    }
}

impl Space<'_> {
    /// The row's cases, the plainest first. Each is one that this row, and no other, decides.
    pub fn cases(&self, row: &Row) -> Vec<Case> {
        if let Outcome::ChangesWith(input) = &row.clause.then {
            return self.edge_cases(row, input);
        }
        let Some(example) = self.example(row) else { return Vec::new() };
        let pool = self.widened(self.satisfying(&[&row.clause]), &row.clause, &example.inputs);
        let beaten = self.table.rows.iter().filter(|other| self.table.beats(row, &other.label));
        let overlaps = beaten
            .filter_map(|other| self.search(&[&row.clause, &other.clause]).find_map(|inputs| self.case(row, inputs)));
        let varied = vary(&pool, &example.inputs).into_iter().filter_map(|inputs| self.case(row, inputs));
        let cases = [example.clone()].into_iter().chain(overlaps).chain(varied).unique();
        cases.sorted_by_key(|case| distance(&case.inputs, &example.inputs)).collect()
    }

    /// One ordinary case of the row: away from boundaries and, where it can be, from a formula's limits.
    pub fn example(&self, row: &Row) -> Option<Case> {
        let plain = self.search(&[&row.clause]).find_map(|inputs| self.case(row, inputs))?;
        let unlimited = row.clause.formula().into_iter().flat_map(|formula| {
            self.axes.iter().flat_map(|(name, axis)| {
                let between = axis.turns(formula, &plain.inputs).0;
                // Between a floor and a ceiling it is the last class but one; above a floor alone, the last.
                between.into_iter().rev().map(|value| (*name, value)).collect_vec()
            })
        });
        let moves = |(name, value): (&str, Decimal)| {
            let case = self.case(row, with(&plain.inputs, name, Value::Amount(value)))?;
            let nearby = with(&plain.inputs, name, Value::Amount(value * Decimal::new(99, 2)));
            (row.clause.expects(&nearby).as_ref() != Some(&case.expected)).then_some(case)
        };
        unlimited.into_iter().find_map(moves).or(Some(plain.clone()))
    }

    /// Inputs that differ from these in one value, some of them by a long way.
    pub fn neighbours(&self, inputs: &Inputs) -> Vec<Inputs> {
        let distant =
            self.axes.iter().filter_map(|(name, axis)| Some((name, axis.distant_from(inputs.get(*name)?.amount()?))));
        let distant =
            distant.flat_map(|(name, values)| values.into_iter().map(|value| with(inputs, name, Value::Amount(value))));
        one_at_a_time(&self.pool, inputs).chain(distant).filter(|other| other != inputs).unique().collect()
    }

    /// The step between neighbouring values of an amount, in its unit's base.
    pub fn step(&self, input: &str) -> Option<Decimal> {
        self.axes.get(input).map(|axis| axis.step)
    }

    /// Inputs on which all the clauses hold, the plainest first.
    pub(crate) fn search(&self, clauses: &[&Clause]) -> impl Iterator<Item = Inputs> + use<> {
        let found = combinations(&self.satisfying(clauses)).take(SEARCH);
        let clauses: Vec<Clause> = clauses.iter().map(|clause| (*clause).clone()).collect();
        found.filter(move |inputs| clauses.iter().all(|clause| clause.holds(inputs)))
    }

    fn case(&self, row: &Row, inputs: Inputs) -> Option<Case> {
        let Ruling::Decided(decider, expected) = self.table.decide(&inputs) else { return None };
        // "Up to 5" seldom means to include nothing at all, which code often refuses.
        let stray_zero = expected != Expected::Rejected
            && self.axes.iter().any(|(name, axis)| {
                inputs.get(*name) == Some(&Value::Amount(Decimal::ZERO)) && !axis.is_boundary(Decimal::ZERO)
            });
        (decider.label == row.label && !stray_zero).then_some(Case { inputs, expected })
    }

    /// For each edge of the row, the last value inside it against the first outside. A value that another possible
    /// reading puts on the other side is stepped over.
    fn edge_cases(&self, row: &Row, input: &str) -> Vec<Case> {
        let clauses = [&row.clause].into_iter().chain(row.possible_readings()).collect_vec();
        let Some(plain) = self.search(&clauses).next() else { return Vec::new() };
        let named = row.clause.when.iter().flat_map(Expr::names).collect_vec();
        let mut pool = self.satisfying(&clauses);
        pool.retain(|(name, _)| name != input && named.contains(&name.as_str()) && self.step(name).is_none());
        let values =
            self.pool.iter().filter(|(name, _)| name == input).flat_map(|(_, values)| values).sorted().collect_vec();
        let mut cases = Vec::new();
        for context in vary(&pool, &plain) {
            let side = |value: &Value| {
                clauses.iter().map(|clause| clause.holds(&with(&context, input, value.clone()))).all_equal_value().ok()
            };
            let sides = values.iter().filter_map(|value| Some((*value, side(value)?)));
            for ((low, low_inside), (high, _)) in sides.tuple_windows().filter(|(a, b)| a.1 != b.1) {
                let (inside, outside) = if low_inside { (low, high) } else { (high, low) };
                let expected = Expected::DiffersFrom(input.into(), outside.clone());
                cases.push(Case { inputs: with(&context, input, inside.clone()), expected });
            }
        }
        cases
    }

    /// The pool without the values that a part of some condition rules out by itself.
    fn satisfying(&self, clauses: &[&Clause]) -> Pool {
        let conjuncts = clauses.iter().flat_map(|clause| &clause.when).flat_map(Expr::conjuncts).collect_vec();
        let narrowed = self.pool.iter().map(|(name, values)| {
            let own = conjuncts.iter().filter(|conjunct| conjunct.names() == [name.as_str()]).collect_vec();
            let fits =
                |value: &&Value| own.iter().all(|part| part.holds(&with(&Inputs::new(), name, (*value).clone())));
            (name.clone(), values.iter().filter(fits).cloned().collect())
        });
        narrowed.collect()
    }

    /// Adds the values at which the clause's own formula turns.
    fn widened(&self, mut pool: Pool, clause: &Clause, example: &Inputs) -> Pool {
        for (name, values) in &mut pool {
            if let (Some(axis), Some(formula)) = (self.axes.get(name.as_str()), clause.formula()) {
                let (between, turns) = axis.turns(formula, example);
                let all = values.drain(..).chain(between.into_iter().chain(turns).map(Value::Amount));
                *values = all.unique().collect_vec();
            }
        }
        pool
    }
}

pub(crate) fn with(inputs: &Inputs, name: &str, value: Value) -> Inputs {
    let mut changed = inputs.clone();
    changed.insert(name.into(), value);
    changed
}

fn combinations(pool: &Pool) -> impl Iterator<Item = Inputs> + use<> {
    let settings =
        pool.iter().map(|(name, values)| values.iter().map(|value| (name.clone(), value.clone())).collect_vec());
    settings.collect_vec().into_iter().multi_cartesian_product().map(Inputs::from_iter)
}

fn one_at_a_time<'a>(pool: &'a Pool, base: &'a Inputs) -> impl Iterator<Item = Inputs> {
    pool.iter().flat_map(move |(name, values)| values.iter().map(move |value| with(base, name, value.clone())))
}

fn vary(pool: &Pool, base: &Inputs) -> Vec<Inputs> {
    if pool.iter().fold(1_usize, |size, (_, values)| size.saturating_mul(values.len())) > FULL_PRODUCT {
        return one_at_a_time(pool, base).collect();
    }
    combinations(pool).map(|changes| base.clone().into_iter().chain(changes).collect()).collect()
}

fn distance(a: &Inputs, b: &Inputs) -> usize {
    a.values().zip(b.values()).filter(|(a, b)| a != b).count()
}
