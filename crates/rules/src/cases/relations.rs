//! Cases for relations, most of which compare two calls.

use itertools::Itertools;
use proviso_domain::Decimal;

use super::axis::floor;
use super::search::{holding, narrowed};
use super::{Case, FULL_PRODUCT, Space, combinations, size, with};
use crate::{Expected, Expr, Inputs, Outcome, Row, Ruling, Value};

impl Space<'_> {
    /// What a relation expects on these inputs. Both of its calls must be ones that the rule does not reject.
    pub(super) fn related(&self, row: &Row, inputs: &Inputs) -> Option<Expected> {
        let is_answered = |inputs: &Inputs| match self.table.decide(inputs) {
            Ruling::Decided(_, expected) => !expected.is_rejection(),
            Ruling::Conflict(..) => false,
            Ruling::Open => self.table.admits(inputs),
        };
        let is_inside = |inputs: &Inputs| row.clause.holds(inputs) && is_answered(inputs);
        let same_as = |input: &String, value: Value| {
            let other = with(inputs, input, value.clone());
            (other != *inputs && is_inside(&other)).then(|| Expected::SameAs(input.clone(), value))
        };
        match Some(&row.clause.then).filter(|_| is_inside(inputs))? {
            // Each value is compared with the plainest that comes before it, so no pair is tried twice.
            Outcome::UnchangedBy(input) => {
                let slot = self.slot(input)?;
                let earlier = slot.values.iter().take_while(|value| inputs.get(input) != Some(value));
                earlier.filter(|value| !slot.is_stray_zero(value)).find_map(|value| same_as(input, value.clone()))
            }
            Outcome::SameInAnyOrder(list) => {
                let mut records = inputs.get(list)?.records().to_vec();
                (!records.is_empty()).then(|| records.rotate_left(1));
                same_as(list, Value::List(records))
            }
            Outcome::SameInAnySplit { list, field } => same_as(list, self.split(inputs.get(list)?, list, field)?),
            Outcome::DiffersBy { input, value, .. } => {
                let other = with(inputs, input, value.clone());
                (other != *inputs && is_answered(&other)).then(|| row.clause.expects(inputs))?
            }
            _ => row.clause.expects(inputs),
        }
    }

    /// The list with its first record cut into a third and the rest.
    fn split(&self, value: &Value, list: &str, field: &str) -> Option<Value> {
        let slot = self.slots.iter().find(|slot| slot.input == list && slot.field == Some(field))?;
        let (step, (first, rest)) = (slot.axis.as_ref()?.step, value.records().split_first()?);
        let whole = first.get(field)?.amount().filter(|whole| *whole > step && rest.len() < 2)?;
        let part = floor(whole / Decimal::from(3), step).max(step);
        let parts = [part, whole - part].map(|part| with(first, field, Value::Amount(part)));
        Some(Value::List([&parts, rest].concat()))
    }

    /// For each edge of the row, the last value inside it against the first outside. A value that another possible
    /// reading puts on the other side is stepped over.
    pub(super) fn edge_cases(&self, row: &Row, input: &str) -> Vec<Case> {
        let clauses = [&row.clause].into_iter().chain(row.possible_readings()).collect_vec();
        let conditions = [holding(clauses.iter().copied()), self.givens()].concat();
        let inside = |inputs: &Inputs| clauses.iter().all(|clause| clause.holds(inputs)).then(|| inputs.clone());
        let Ok(plain) = self.find(&conditions, inside) else { return Vec::new() };
        let named = row.clause.when.iter().flat_map(Expr::names).collect_vec();
        let mut pool = narrowed(self.pool(|slot| &slot.values), &conditions);
        pool.retain(|(name, _)| *name != input && named.contains(name) && self.step(name).is_none());
        let contexts = match size(&pool) <= FULL_PRODUCT {
            true => combinations(&pool, &plain),
            false => super::one_at_a_time(&pool, &plain).collect(),
        };
        let mut cases = Vec::new();
        for context in contexts {
            let side = |value: &Value| {
                let inputs = Some(with(&context, input, value.clone())).filter(|inputs| self.table.admits(inputs))?;
                clauses.iter().map(|clause| clause.holds(&inputs)).all_equal_value().ok()
            };
            let own = self.slot(input).into_iter().flat_map(|slot| slot.values.iter().cloned());
            let values = own.chain(self.turns_around(&context, input)).sorted().dedup().collect_vec();
            let sides = values.iter().filter_map(|value| Some((value, side(value)?)));
            for ((low, low_inside), (high, _)) in sides.tuple_windows().filter(|(a, b)| a.1 != b.1) {
                let (inside, outside) = if low_inside { (low, high) } else { (high, low) };
                let expected = Expected::DiffersFrom(input.into(), outside.clone());
                cases.push(Case { inputs: with(&context, input, inside.clone()), expected });
            }
        }
        cases
    }
}
