//! Moves from one set of inputs to another: to where a comparison turns, or to something plainer.

use std::cell::RefCell;
use std::cmp::Ordering;

use proviso_domain::Decimal;

use super::axis::{Axis, floor};
use super::slot::Place;
use super::{Space, with};
use crate::meaning::Scope;
use crate::{EARLIER_EVENTS, Expr, Inputs, Unit, Value};
use itertools::Itertools;

/// A walk gives up after this many steps.
const REACH: i64 = 1 << 32;

impl Space<'_> {
    /// Every place in the inputs that holds a single value.
    pub(super) fn places(&self, inputs: &Inputs) -> Vec<Place<'_>> {
        let single =
            self.slots.iter().filter(|slot| !matches!(slot.classes[0], Value::List(_)) && self.is_free(slot.input));
        single.flat_map(|slot| slot.places(inputs)).collect()
    }

    /// A state machine's history follows from its state.
    pub(super) fn is_free(&self, input: &str) -> bool {
        self.machine.is_none() || input != EARLIER_EVENTS
    }

    /// Shows `watch` each comparison that the rule makes on these inputs, with the gap between its sides.
    pub(super) fn trace(&self, inputs: &Inputs, watch: &dyn Fn(&Expr, Decimal)) {
        let scope = Scope::new(inputs).watched(watch);
        self.table.decide_in(scope);
        for row in self.table.rows.iter().filter(|row| row.clause.is_relation()) {
            row.clause.expressions().for_each(|expr| drop(scope.result(expr)));
        }
    }

    /// The values of an amount on either side of the nearest turns, up and down.
    pub(super) fn turns_around(&self, inputs: &Inputs, input: &str) -> Vec<Value> {
        let place = self.slot(input).filter(|_| self.is_intricate).map(|slot| Place { slot, record: 0 });
        place
            .into_iter()
            .flat_map(|place| [-1, 1].map(|way| self.walk(inputs, place, way, None)))
            .flatten()
            .flatten()
            .collect()
    }

    /// The last value before some comparison changes sides, and the two after it. It watches the whole rule, or only `within`.
    pub(super) fn walk(
        &self,
        inputs: &Inputs,
        place: Place<'_>,
        way: i64,
        within: Option<&Expr>,
    ) -> Option<Vec<Value>> {
        let (axis, start) = (place.slot.axis.as_ref()?, place.get(inputs)?.amount()?);
        let at = |steps: i64| Value::Amount(start.saturating_add(axis.step.saturating_mul(Decimal::from(steps * way))));
        let moved = RefCell::new(inputs.clone());
        let sides = |steps: i64| {
            place.set(&mut moved.borrow_mut(), at(steps));
            let sides: RefCell<Vec<Ordering>> = RefCell::default();
            let watch = |_: &Expr, gap: Decimal| sides.borrow_mut().push(gap.cmp(&Decimal::ZERO));
            match within {
                Some(condition) => drop(Scope::new(&moved.borrow()).watched(&watch).result(condition)),
                None => self.trace(&moved.borrow(), &watch),
            }
            sides.take()
        };
        let (first, (least, most)) = (sides(0), axis.range());
        let room =
            (if way < 0 { start.checked_sub(least) } else { most.checked_sub(start) })?.checked_div(axis.step)?;
        let room = i64::try_from(room.floor()).unwrap_or(REACH).min(REACH);
        let strides = std::iter::successors(Some(1), |steps| (*steps < room).then(|| room.min(steps * 4)));
        let (mut same, mut turned) =
            [0].into_iter().chain(strides).tuple_windows().find(|(_, far)| sides(*far) != first)?;
        while turned - same > 1 {
            let middle = same.midpoint(turned);
            if sides(middle) == first { same = middle } else { turned = middle }
        }
        Some((same..=room.min(turned + 1)).map(at).collect())
    }

    /// Fewer records, then plainer values, then rounder ones.
    pub(super) fn intricacy(&self, inputs: &Inputs) -> usize {
        let oddness = |place: Place<'_>| match place.get(inputs) {
            Some(value) if *value == place.slot.classes[0] => 1,
            Some(Value::Amount(amount)) if !place.slot.classes.contains(&Value::Amount(*amount)) => {
                2 + amount.normalize().mantissa().to_string().trim_end_matches('0').len().min(4)
            }
            _ => 2,
        };
        self.places(inputs).into_iter().map(oddness).sum()
    }

    /// As plain as the inputs can be made, one change at a time, while `serves` holds.
    pub(crate) fn shrunk(&self, mut inputs: Inputs, mut serves: impl FnMut(&Inputs) -> bool) -> Inputs {
        for list in self.table.inputs.iter().filter(|input| input.ty.is_list() && self.is_free(&input.name)) {
            for index in (0..inputs[&list.name].records().len()).rev() {
                let shorter = without(&inputs, &list.name, index);
                // An empty list meets many conditions without showing anything.
                if !shorter[&list.name].records().is_empty() && serves(&shorter) {
                    inputs = shorter;
                }
            }
        }
        for place in self.places(&inputs) {
            let Some(value) = place.get(&inputs).cloned() else { continue };
            let plainer = place.slot.classes.iter().take_while(|class| **class != value).take(4).cloned();
            let rounder = place.slot.axis.iter().zip(value.amount()).flat_map(|(axis, amount)| rounder(axis, amount));
            let mut tried = plainer.chain(rounder).map(|value| place.with(&inputs, value));
            if let Some(simpler) = tried.find(|simpler| serves(simpler)) {
                inputs = simpler;
            }
        }
        inputs
    }
}

/// The inputs with one record taken out.
pub fn without(inputs: &Inputs, list: &str, index: usize) -> Inputs {
    let kept = inputs[list].records().iter().enumerate().filter(|(own, _)| *own != index);
    with(inputs, list, Value::List(kept.map(|(_, record)| record.clone()).collect()))
}

fn rounder(axis: &Axis<'_>, amount: Decimal) -> Vec<Value> {
    let grains: Vec<Decimal> = match axis.unit {
        Unit::Date => Vec::new(),
        Unit::Clock | Unit::Moment | Unit::Time(_) => vec![3600.into()],
        _ => [10_000, 1000, 100, 10].map(|times| axis.step.saturating_mul(times.into())).into(),
    };
    let rounded = grains.into_iter().map(|grain| floor(amount, grain));
    rounded.filter(|own| !own.is_zero() && (own % axis.step).is_zero()).map(Value::Amount).collect()
}
