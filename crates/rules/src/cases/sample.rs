//! A seeded sample of inputs, for rules whose boundaries cannot be read off one input at a time.
//!
//! It grows like a fuzzer's corpus: a draw or a small change, then a walk along one amount to the nearest point where
//! some comparison turns. Each row's inputs are as likely to be built on as any other's, so rare rows fill up too.

use std::collections::{BTreeMap, HashSet};

use fastrand::Rng;
use itertools::Itertools;
use proviso_domain::Decimal;

use super::Space;
use super::axis::{Axis, DAY, floor};
use super::slot::Slot;
use crate::meaning::Scope;
use crate::{Builtin, Expr, Inputs, Operator, Quantity, Ruling, Unit, Value};

pub const MAX_RECORDS: usize = 3;
const DRAWS: usize = 160;
const CHANGES: usize = 400;
const CLIMBS: usize = 100;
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

impl Space<'_> {
    /// The simplest first. All of it meets the givens. A rule that is not intricate needs none.
    pub(super) fn sample(&self) -> &[Inputs] {
        self.sample.get_or_init(|| if self.is_intricate { Sampler::new(self).run() } else { Vec::new() })
    }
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
                self.reach_missing_rows();
            }
            let inputs = if round < DRAWS { self.drawn() } else { self.changed() };
            let amounts = space.places(&inputs).into_iter().filter(|place| place.slot.axis.is_some()).collect_vec();
            if let Some(place) = self.pick(&amounts).filter(|_| round % 2 == 0) {
                let turns = space.walk(&inputs, *place, self.way(), None);
                turns.into_iter().flatten().for_each(|value| self.keep(place.with(&inputs, value)));
            }
            self.keep(inputs);
        }
        let mut sample = self.corpus.into_values().flatten().filter(|inputs| space.table.admits(inputs)).collect_vec();
        sample.sort_by_cached_key(|inputs| space.intricacy(inputs));
        sample
    }

    /// The rows that no draw reached need something to build on.
    fn reach_missing_rows(&mut self) {
        let space = self.space;
        for row in space.table.rows.iter().filter(|row| !row.clause.is_relation()) {
            if !self.corpus.contains_key(&Some(row.label.as_str())) {
                let conditions = space.deciding(row);
                let found = self.climb(&conditions).or_else(|| space.solve(&conditions).ok());
                found.into_iter().for_each(|inputs| self.keep(inputs));
            }
        }
    }

    /// Mends one unmet condition at a time, and keeps each move that leaves no more of them unmet.
    fn climb(&mut self, conditions: &[(&Expr, bool)]) -> Option<Inputs> {
        let unmet = |inputs: &Inputs| {
            let unmet = conditions.iter().filter(|(own, wanted)| Scope::new(inputs).truth(own) != Some(*wanted));
            unmet.map(|(own, _)| *own).collect_vec()
        };
        let mut inputs = self.space.plain();
        for _ in 0..CLIMBS {
            let before = unmet(&inputs);
            let Some(condition) = self.pick(&before) else { return Some(inputs) };
            let named = condition.names();
            let mut moved = inputs.clone();
            let lists = self.lists().into_iter().filter(|list| named.contains(list)).collect_vec();
            if let Some(list) = self.pick(&lists).filter(|_| self.random.u8(..4) == 0) {
                self.add_record(&mut moved, list);
            }
            let mut places = self.space.places(&moved);
            places.retain(|place| named.contains(&place.slot.input));
            let Some(place) = self.pick(&places) else { continue };
            let turns = self.space.walk(&moved, *place, self.way(), Some(condition)).unwrap_or_default();
            let values = [self.value(place.slot)].into_iter().chain(turns.into_iter().skip(1));
            let tried = values.filter(|value| !place.slot.is_stray_zero(value)).map(|value| place.with(&moved, value));
            let best = tried.map(|own| (unmet(&own).len(), own)).min_by_key(|(count, _)| *count);
            inputs = best.filter(|(count, _)| *count <= before.len()).map_or(inputs, |(_, best)| best);
        }
        None
    }

    fn way(&mut self) -> i64 {
        if self.random.bool() { 1 } else { -1 }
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
            self.add_record(&mut inputs, list);
        }
        let places = self.space.places(&inputs);
        for _ in 0..self.random.u8(1..3) {
            self.pick(&places).into_iter().for_each(|place| place.set(&mut inputs, self.value(place.slot)));
        }
        inputs
    }

    /// A full list loses one to make room.
    fn add_record(&mut self, inputs: &mut Inputs, list: &str) {
        let mut records = inputs[list].records().to_vec();
        if records.len() >= MAX_RECORDS {
            records.remove(self.index(records.len()));
        }
        // A copy keeps the keys equal, which groups and matches need.
        let record = self.pick(&records).filter(|_| self.random.bool()).cloned().unwrap_or_else(|| self.record(list));
        records.insert(self.index(records.len() + 1), record);
        inputs.insert(list.into(), Value::List(records));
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
