//! A seeded sample of inputs, for rules whose boundaries cannot be read off one input at a time.
//!
//! It grows like a fuzzer's corpus: a draw or a small change, then a walk along one amount to the nearest point where
//! some comparison turns. Each row's inputs are as likely to be built on as any other's, so rare rows fill up too.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::collections::{BTreeMap, HashSet};

use fastrand::Rng;
use itertools::Itertools;
use proviso_domain::Decimal;

use super::axis::{Axis, DAY, floor};
use super::slot::{Place, Slot};
use super::{Space, with};
use crate::meaning::Scope;
use crate::{Builtin, EARLIER_EVENTS, Expr, Inputs, Operator, Quantity, Ruling, Unit, Value};

pub const MAX_RECORDS: usize = 3;
const DRAWS: usize = 160;
const CHANGES: usize = 400;
/// A walk gives up after this many steps.
const REACH: i64 = 1 << 32;
/// Days from the ordinary one to 2024-02-29, 2025-01-31, 2025-03-31, 2025-04-01 and 2025-12-31.
const AWKWARD_DAYS: [i64; 5] = [-377, -40, 19, 20, 294];

struct Sampler<'s, 'a> {
    space: &'s Space<'a>,
    random: Rng,
    figures: Vec<&'a Quantity>,
    counts_months: bool,
    /// By the row that decides them.
    corpus: BTreeMap<Option<&'a str>, Vec<Inputs>>,
    seen: HashSet<Inputs>,
}

impl<'a> Space<'a> {
    /// The simplest first. All of it meets the givens. A rule that is not intricate needs none.
    pub(super) fn sample(&self) -> &[Inputs] {
        self.sample.get_or_init(|| if self.is_intricate { Sampler::new(self).run() } else { Vec::new() })
    }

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
            .flat_map(|place| [-1, 1].map(|way| self.walk(inputs, place, way)))
            .flatten()
            .flatten()
            .collect()
    }

    /// The last value before some comparison changes sides, and the two after it.
    fn walk(&self, inputs: &Inputs, place: Place<'_>, way: i64) -> Option<Vec<Value>> {
        let (axis, start) = (place.slot.axis.as_ref()?, place.get(inputs)?.amount()?);
        let at = |steps: i64| Value::Amount(start.saturating_add(axis.step.saturating_mul(Decimal::from(steps * way))));
        let moved = RefCell::new(inputs.clone());
        let sides = |steps: i64| {
            place.set(&mut moved.borrow_mut(), at(steps));
            let sides: RefCell<Vec<Ordering>> = RefCell::default();
            self.trace(&moved.borrow(), &|_, gap| sides.borrow_mut().push(gap.cmp(&Decimal::ZERO)));
            sides.into_inner()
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
    fn intricacy(&self, inputs: &Inputs) -> usize {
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

impl<'s, 'a> Sampler<'s, 'a> {
    fn new(space: &'s Space<'a>) -> Self {
        let parts = space.table.expressions().flat_map(Expr::parts).collect_vec();
        let counts_months = parts.iter().any(|part| match part {
            Expr::Call(builtin, _) => {
                builtin.word().contains("month") || builtin.word().contains("year") || *builtin == Builtin::Day
            }
            _ => matches!(part, Expr::Binary(Operator::Shift(_), ..)),
        });
        let figures = parts.into_iter().filter_map(Expr::literal).collect();
        Self { space, random: Rng::with_seed(1), figures, counts_months, corpus: BTreeMap::new(), seen: HashSet::new() }
    }

    fn run(mut self) -> Vec<Inputs> {
        let space = self.space;
        for row in &space.table.rows {
            let plain = space.find_plain(&space.standing(row), |inputs| Some(inputs.clone()));
            plain.into_iter().for_each(|inputs| self.keep(inputs));
        }
        for round in 0..DRAWS + CHANGES {
            if round == DRAWS {
                self.ask_solver();
            }
            let inputs = if round < DRAWS { self.drawn() } else { self.changed() };
            let amounts = space.places(&inputs).into_iter().filter(|place| place.slot.axis.is_some()).collect_vec();
            if let Some(place) = self.pick(&amounts).filter(|_| round % 2 == 0) {
                let turns = space.walk(&inputs, *place, if self.random.bool() { 1 } else { -1 });
                turns.into_iter().flatten().for_each(|value| self.keep(place.with(&inputs, value)));
            }
            self.keep(inputs);
        }
        let mut sample = self.corpus.into_values().flatten().filter(|inputs| space.table.admits(inputs)).collect_vec();
        sample.sort_by_cached_key(|inputs| space.intricacy(inputs));
        sample
    }

    /// For the rows that no draw reached, so that there is something to build on.
    fn ask_solver(&mut self) {
        let space = self.space;
        for row in space.table.rows.iter().filter(|row| !row.clause.is_relation()) {
            if !self.corpus.contains_key(&Some(row.label.as_str())) {
                space.solve(&space.standing(row)).into_iter().for_each(|inputs| self.keep(inputs));
            }
        }
    }

    fn keep(&mut self, inputs: Inputs) {
        let row = match self.space.table.decide(&inputs) {
            Ruling::Decided(row, _) => Some(row.label.as_str()),
            _ if self.space.table.admits(&inputs) => Some(""),
            _ => None,
        };
        if self.seen.insert(inputs.clone()) {
            self.corpus.entry(row).or_default().push(inputs);
        }
    }

    fn drawn(&mut self) -> Inputs {
        let mut inputs = self.space.plain();
        for list in self.lists() {
            let records = (0..self.random.u8(..8).div_ceil(2).min(3)).map(|_| self.record(list)).collect();
            inputs.insert(list.into(), Value::List(records));
        }
        for place in self.space.places(&inputs).into_iter().filter(|place| place.slot.field.is_none()) {
            if self.random.u8(..4) > 0 {
                place.set(&mut inputs, self.value(place.slot));
            }
        }
        inputs
    }

    fn changed(&mut self) -> Inputs {
        let row = self.index(self.corpus.len());
        let count = self.corpus.values().nth(row).map_or(1, Vec::len);
        let index = self.index(count);
        let mut inputs = self.corpus.values().nth(row).map(|own| own[index].clone()).unwrap_or_default();
        let lists = self.lists();
        if let Some(list) = self.pick(&lists).filter(|_| self.random.u8(..3) == 0) {
            let mut records = inputs[*list].records().to_vec();
            if records.len() >= MAX_RECORDS {
                records.remove(self.index(records.len()));
            }
            // A copy keeps the keys equal, which groups and matches need.
            let record =
                self.pick(&records).filter(|_| self.random.bool()).cloned().unwrap_or_else(|| self.record(list));
            records.insert(self.index(records.len() + 1), record);
            inputs.insert((*list).into(), Value::List(records));
        }
        let places = self.space.places(&inputs);
        for _ in 0..self.random.u8(1..3) {
            self.pick(&places).into_iter().for_each(|place| place.set(&mut inputs, self.value(place.slot)));
        }
        inputs
    }

    fn lists(&self) -> Vec<&'a str> {
        let lists =
            self.space.table.inputs.iter().filter(|input| input.ty.is_list() && self.space.is_free(&input.name));
        lists.map(|input| input.name.as_str()).collect()
    }

    fn record(&mut self, list: &str) -> Inputs {
        let fields = self.space.slots.iter().filter(|slot| slot.input == list);
        fields.filter_map(|slot| Some((slot.field?.to_owned(), self.value(slot)))).collect()
    }

    fn value(&mut self, slot: &Slot<'_>) -> Value {
        let known = slot.values[self.index(slot.values.len())].clone();
        let (Some(axis), Some(amount)) = (&slot.axis, known.amount()) else { return known };
        let drawn = match axis.unit {
            _ if self.random.u8(..4) == 0 => return known,
            Unit::Date | Unit::Moment => self.day_near(amount) + self.time_of_day(),
            Unit::Clock => self.time_of_day(),
            _ => self.amount_near(axis, amount),
        };
        Some(floor(drawn, axis.step))
            .filter(|own| !own.is_zero() && axis.is_possible(*own))
            .map_or(known, Value::Amount)
    }

    fn day_near(&mut self, moment: Decimal) -> Decimal {
        let days = match self.counts_months && self.random.bool() {
            true => AWKWARD_DAYS[self.index(AWKWARD_DAYS.len())],
            false => self.random.i64(-2..=7),
        };
        floor(moment, DAY) + DAY * Decimal::from(days)
    }

    fn time_of_day(&mut self) -> Decimal {
        let stated =
            self.figures.iter().filter(|figure| figure.unit == Unit::Clock).map(|figure| figure.base).collect_vec();
        let hour = Decimal::from(3600 * self.random.u32(1..24));
        self.pick(&stated).filter(|_| self.random.bool()).map_or(hour, |time| time % DAY)
    }

    /// A part or a multiple of the amount or of a figure in the rule, at times with an uneven tail for rounding to bite on.
    fn amount_near(&mut self, axis: &Axis<'_>, amount: Decimal) -> Decimal {
        let stated = self.figures.iter().filter(|figure| figure.unit.goes_with(axis.unit) && figure.base > axis.step);
        let stated = stated.map(|figure| figure.base).collect_vec();
        let base = self.pick(&stated).filter(|_| self.random.u8(..3) == 0).copied().unwrap_or(amount);
        let tenths = [2, 3, 4, 5, 6, 8, 10, 15, 20, 30][self.index(10)];
        let grain = axis.step.saturating_mul([1, 1, 5, 10, 100][self.index(5)].into());
        let tail = Some(grain.saturating_mul(self.random.u32(1..20).into()))
            .filter(|tail| *tail <= base && self.random.bool());
        base.saturating_mul(Decimal::new(tenths, 1)).saturating_add(tail.unwrap_or_default())
    }

    /// Drawn as a `u32`, so that the sample is the same on every platform.
    fn index(&mut self, count: usize) -> usize {
        self.random.u32(..u32::try_from(count).unwrap_or(u32::MAX).max(1)) as usize
    }

    fn pick<'i, T>(&mut self, items: &'i [T]) -> Option<&'i T> {
        items.get(self.index(items.len()))
    }
}
