//! Expands a row into cases: boundary values, equivalence classes, its overlaps with other rows, and combinations.

mod axis;
mod edges;
mod misreadings;
mod moves;
mod pairwise;
mod relations;
mod sample;
mod search;
mod slot;
mod smt;
mod terms;

use std::cell::OnceCell;
use std::collections::BTreeMap;

use itertools::Itertools;
use proviso_domain::Decimal;
pub(crate) use search::{Miss, holding};
pub use smt::{Answer, Problem, Solver};
pub use terms::Term;

use self::axis::is_test;
use self::misreadings::Misreading;
use self::search::{Pool, may_meet, narrowed};
use self::slot::Slot;
use crate::{
    EARLIER_EVENTS, EVENT, Expected, Expr, Inputs, Machine, Outcome, REPEATED, Row, Ruling, STATE, Table, Transition,
    Type, Value,
};

/// Up to this many combinations are all tried, unless all are asked for.
const FULL_PRODUCT: usize = 24;
/// Of one row.
pub const MAX_CASES: usize = 1000;

/// For some amounts, the finest step that the code can tell apart, in the unit's base. A field is `list.field`.
pub type Grains = BTreeMap<String, Decimal>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Combining {
    #[default]
    Pairwise,
    Full,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Case {
    pub inputs: Inputs,
    pub expected: Expected,
}

impl Case {
    /// For a relation, the inputs of the call that it is compared with.
    pub fn compared_inputs(&self) -> Option<Inputs> {
        self.expected.compared_with().map(|(input, value)| with(&self.inputs, input, value.clone()))
    }
}

#[derive(Clone, Default)]
struct Expansion {
    cases: Vec<Case>,
    notes: Vec<String>,
}

/// A table with the values of its inputs worked out. It remembers what it has expanded, so keep it while it is needed.
pub struct Space<'a> {
    pub(crate) table: &'a Table,
    pub(crate) machine: Option<Machine>,
    /// Whether it has lists, calendars, texts, rounding or comparisons of several inputs.
    pub(crate) is_intricate: bool,
    slots: Vec<Slot<'a>>,
    combining: Combining,
    solver: Option<&'a dyn Solver>,
    sample: OnceCell<Vec<Inputs>>,
    misreadings: OnceCell<Vec<Misreading>>,
    frontier: OnceCell<Vec<Inputs>>,
    moving_edges: OnceCell<Vec<Inputs>>,
    expansions: Vec<OnceCell<Expansion>>,
}

impl Table {
    pub fn space(&self, grains: &Grains) -> Space<'_> {
        let is_intricate = |part: &Expr| match part {
            Expr::Over(_) | Expr::If(_) | Expr::Binary(crate::Operator::Shift(_), ..) => true,
            Expr::Call(builtin, _) => !builtin.is_arithmetic() || builtin.rounds() || part.names().len() > 1,
            _ => {
                is_test(part)
                    && (part.names().len() > 1
                        || part.parts().iter().any(|own| matches!(own, Expr::Call(..) | Expr::Text(_))))
            }
        };
        let has_list =
            self.inputs.iter().any(|input| input.ty.is_list() && !(self.is_machine && input.name == EARLIER_EVENTS));
        Space {
            table: self,
            machine: self.machine(),
            is_intricate: has_list || self.expressions().flat_map(Expr::parts).any(is_intricate),
            slots: slot::slots(self, grains),
            combining: Combining::default(),
            solver: None,
            sample: OnceCell::new(),
            misreadings: OnceCell::new(),
            frontier: OnceCell::new(),
            moving_edges: OnceCell::new(),
            expansions: vec![OnceCell::new(); self.rows.len()],
        }
    }

    pub(crate) fn plain_inputs(&self) -> Inputs {
        self.space(&Grains::new()).plain()
    }
}

impl<'a> Space<'a> {
    pub fn solved_by(self, solver: &'a dyn Solver) -> Self {
        Self { solver: Some(solver), ..self }
    }

    pub fn combining(self, combining: Combining) -> Self {
        Self { combining, ..self }
    }

    /// Chooses telling cases from these inputs instead of a sample of its own, which is far quicker.
    pub fn among(self, inputs: Vec<Inputs>) -> Self {
        Self { sample: inputs.into(), ..self }
    }

    pub fn table(&self) -> &'a Table {
        self.table
    }

    /// The row's cases, the plainest first. Each is one that this row, and no other, decides.
    pub fn cases(&self, row: &Row) -> Vec<Case> {
        self.expansion(row).map(|own| own.cases.clone()).unwrap_or_default()
    }

    /// Where the row's cases fall short, and why.
    pub fn notes(&self, row: &Row) -> Vec<String> {
        self.expansion(row).map(|own| own.notes.clone()).unwrap_or_default()
    }

    /// One ordinary case of the row: away from boundaries and other rows and, where it can be, from a formula's limits.
    pub fn example(&self, row: &Row) -> Option<Case> {
        self.ordinary(row).ok()
    }

    /// Whether it is certain that the row has no case, as against none having been found.
    pub fn is_impossible(&self, row: &Row) -> bool {
        matches!(self.ordinary(row), Err(Miss::Impossible))
    }

    /// The same as `step`, for a field of a list.
    pub fn field_step(&self, list: &str, field: &str) -> Option<Decimal> {
        Some(self.slots.iter().find(|slot| slot.input == list && slot.field == Some(field))?.axis.as_ref()?.step)
    }

    /// The row's case on these inputs, if it is the row that speaks of them.
    pub fn case(&self, row: &Row, inputs: &Inputs) -> Option<Case> {
        let expected = match self.table.decide(inputs) {
            _ if row.clause.is_relation() => self.related(row, inputs)?,
            Ruling::Decided(decider, expected) if decider.label == row.label => expected,
            _ => return None,
        };
        let is_stray = |slot: &Slot<'_>| {
            slot.places(inputs).filter_map(|place| place.get(inputs)).any(|value| slot.is_stray_zero(value))
        };
        if !expected.is_rejection() && self.slots.iter().any(is_stray) || self.is_stray_repeat(row, inputs) {
            return None;
        }
        Some(Case { inputs: self.with_history(inputs.clone())?, expected })
    }

    /// Inputs that differ from these in one value or one record, some of them by a long way.
    pub fn neighbours(&self, inputs: &Inputs) -> Vec<Inputs> {
        let places = self.places(inputs);
        let near =
            places.iter().flat_map(|place| place.slot.values.iter().map(|value| place.with(inputs, value.clone())));
        let distant = places.iter().flat_map(|place| {
            let values = place.slot.axis.iter().zip(place.get(inputs).and_then(Value::amount));
            values
                .flat_map(|(axis, amount)| axis.distant_from(amount))
                .map(|value| place.with(inputs, Value::Amount(value)))
        });
        let lists = inputs.iter().filter(|(name, _)| self.is_free(name));
        let shorter =
            lists.flat_map(|(name, value)| (0..value.records().len()).map(|index| moves::without(inputs, name, index)));
        let others = near.chain(distant).chain(shorter).filter_map(|other| self.with_history(other));
        others.filter(|other| other != inputs && self.table.admits(other)).unique().collect()
    }

    /// The step between neighbouring values of an amount, in its unit's base.
    pub fn step(&self, input: &str) -> Option<Decimal> {
        self.slot(input)?.axis.as_ref().map(|axis| axis.step)
    }

    fn slot(&self, input: &str) -> Option<&Slot<'a>> {
        self.slots.iter().find(|slot| slot.input == input && slot.field.is_none())
    }

    fn pool(&self, values: impl for<'s> Fn(&'s Slot<'a>) -> &'s Vec<Value>) -> Pool<'a> {
        let own = |slot: &Slot<'a>| {
            if self.is_free(slot.input) { values(slot).clone() } else { vec![Value::List(Vec::new())] }
        };
        self.slots.iter().filter(|slot| slot.field.is_none()).map(|slot| (slot.input, own(slot))).collect()
    }

    fn plain(&self) -> Inputs {
        self.pool(|slot| &slot.classes)
            .into_iter()
            .map(|(name, mut values)| (name.into(), values.swap_remove(0)))
            .collect()
    }

    fn expansion(&self, row: &Row) -> Option<&Expansion> {
        let index = self.table.rows.iter().position(|own| own.label == row.label)?;
        Some(self.expansions[index].get_or_init(|| self.expand(&self.table.rows[index])))
    }

    fn expand(&self, row: &Row) -> Expansion {
        if let Outcome::ChangesWith(input) = &row.clause.then {
            return Expansion { cases: self.edge_cases(row, input), notes: Vec::new() };
        }
        let example = match self.ordinary(row) {
            Ok(example) => example,
            Err(miss) => {
                let why =
                    if let Miss::Unknown(cause) = miss { cause } else { "no input is left for it to decide".into() };
                return Expansion { cases: Vec::new(), notes: vec![format!("Row {} has no case: {why}.", row.label)] };
            }
        };
        let beaten = self.table.rows.iter().filter(|other| self.table.beats(row, &other.label));
        let overlaps = beaten.filter_map(|other| {
            let conditions = [self.deciding(row), holding([&other.clause])].concat();
            self.find(&conditions, |inputs| self.case(row, inputs).filter(|_| other.clause.holds(inputs))).ok()
        });
        let mut cases = [example.clone()].into_iter().chain(overlaps).collect_vec();
        let mut notes = self.add_combinations(row, &example.inputs, &mut cases);
        if self.is_intricate {
            cases.extend(self.moving_edges().iter().filter_map(|inputs| self.case(row, inputs)));
            self.add_telling(row, &mut cases);
        }
        let cases =
            cases.into_iter().unique().sorted_by_key(|case| distance(&case.inputs, &example.inputs)).collect_vec();
        if cases.len() > MAX_CASES {
            notes.push(format!(
                "Row {} has {} cases, and only the first {MAX_CASES} are kept.",
                row.label,
                cases.len()
            ));
        }
        Expansion { cases: cases.into_iter().take(MAX_CASES).collect(), notes }
    }

    fn add_combinations(&self, row: &Row, example: &Inputs, cases: &mut Vec<Case>) -> Vec<String> {
        // A refusal is tried where no other refuses too, and at its own boundaries only: the others' would not show.
        let rejects = |row: &Row| matches!(row.clause.then, Outcome::Rejected(_)) && self.combining != Combining::Full;
        let mut rivals = self
            .failing(|other| rejects(row) && rejects(other) && other != row && !self.table.beats(row, &other.label));
        if !may_meet(&rivals, example) {
            rivals.clear();
        }
        let conditions = [self.deciding(row), rivals.clone()].concat();
        let accept = |inputs: &Inputs| self.case(row, inputs).filter(|_| may_meet(&rivals, inputs));
        let named = row.clause.when.as_ref().filter(|_| !rivals.is_empty()).map(Expr::names);
        let bears = |slot: &Slot<'_>| named.as_ref().is_none_or(|named| named.contains(&slot.input));
        let including = |mut pool: Pool<'a>, turns: bool| {
            for (name, values) in &mut pool {
                let axis = self.slot(name).and_then(|slot| slot.axis.as_ref()).filter(|_| turns);
                let (between, at) = axis
                    .zip(row.clause.then.expression())
                    .map(|(axis, own)| axis.turns(own, example))
                    .unwrap_or_default();
                let more = between
                    .into_iter()
                    .chain(at)
                    .map(Value::Amount)
                    .chain(self.is_free(name).then(|| example[*name].clone()));
                *values = values.drain(..).chain(more).unique().collect_vec();
            }
            let mut pool = narrowed(pool, &conditions);
            pool.sort_by_key(|(name, _)| self.table.inputs.iter().position(|input| input.name == *name));
            pool
        };
        let (values, classes) = (
            including(self.pool(|slot| if bears(slot) { &slot.values } else { &slot.classes }), true),
            including(self.pool(|slot| &slot.classes), false),
        );
        let mut notes = Vec::new();
        let limit = if self.combining == Combining::Full { MAX_CASES } else { FULL_PRODUCT };
        if size(&values) <= limit {
            cases.extend(combinations(&values, example).iter().filter_map(accept));
            return notes;
        } else if self.combining == Combining::Full {
            notes.push(format!(
                "Row {} has more than {MAX_CASES} combinations, so it is reduced to pairwise.",
                row.label
            ));
        }
        // The other inputs' classes come up in the combinations below, several to a case.
        let bearing = values.into_iter().filter(|(name, _)| self.slot(name).is_none_or(bears)).collect_vec();
        let single = one_at_a_time(&bearing, example).chain(self.frontier().iter().cloned());
        cases.extend(single.unique().filter_map(|inputs| accept(&inputs)));
        if size(&classes) <= FULL_PRODUCT {
            cases.extend(combinations(&classes, example).iter().filter_map(accept));
        } else if !pairwise::cover(&narrowed(classes, &conditions), &conditions, cases, &accept) {
            notes.push(format!("Row {} has too many pairs of values to cover them all.", row.label));
        }
        notes
    }

    fn ordinary(&self, row: &Row) -> Result<Case, Miss> {
        let (conditions, accept) = (self.deciding(row), |inputs: &Inputs| self.case(row, inputs));
        // Where another row rejects as well, code that lacks this one would pass.
        let is_limit = matches!(row.clause.then, Outcome::Rejected(_));
        let others = self.failing(|other| is_limit && other.label != row.label && !self.table.beats(row, &other.label));
        let alone = self.find_by_trial(&[conditions.clone(), others].concat(), accept);
        let plain = alone.or_else(|_| self.find(&conditions, accept))?;
        let unlimited = row.clause.formula().into_iter().flat_map(|formula| {
            let slots = self.slots.iter().filter(|slot| slot.field.is_none()).sorted_by_key(|slot| slot.input);
            slots.filter_map(|slot| Some((slot.input, slot.axis.as_ref()?))).flat_map(|(name, axis)| {
                // Between a floor and a ceiling it is the last class but one; above a floor alone, the last.
                axis.turns(formula, &plain.inputs).0.into_iter().rev().map(move |value| (name, value))
            })
        });
        let moves = |(name, value): (&str, Decimal)| {
            let case = accept(&with(&plain.inputs, name, Value::Amount(value)))?;
            let nearby = with(&plain.inputs, name, Value::Amount(value * Decimal::new(99, 2)));
            (row.clause.expects(&nearby).as_ref() != Some(&case.expected)).then_some(case)
        };
        Ok(unlimited.into_iter().find_map(moves).unwrap_or(plain.clone()))
    }

    /// What a repeat does is known only to the rows that speak of it.
    fn is_stray_repeat(&self, row: &Row, inputs: &Inputs) -> bool {
        let repeats = |row: &Row| matches!(&row.clause.then, Outcome::UnchangedBy(input) if input == REPEATED);
        self.table.input(REPEATED).is_some_and(|input| input.ty == Type::YesNo)
            && inputs.get(REPEATED) == Some(&true.into())
            && !repeats(row)
            && self.table.rows.iter().any(repeats)
            && !self.table.expressions().any(|expr| expr.names().contains(&REPEATED))
    }

    /// For a state machine, the inputs with the events that lead to their state, if any do under these inputs.
    pub fn with_history(&self, mut inputs: Inputs) -> Option<Inputs> {
        let Some(machine) = &self.machine else { return Some(inputs) };
        let choice = |member: &String| Value::Choice(member.clone());
        let is_open = |step: &Transition| {
            let at = with(&with(&inputs, STATE, choice(&step.from)), EVENT, choice(&step.event));
            self.table.expects(&at) == Some(Expected::Value(choice(&step.to)))
        };
        let way = machine.way_to(inputs.get(STATE)?.choice()?, is_open)?;
        let events = way.iter().map(|step| Inputs::from([(EVENT.into(), choice(&step.event))])).collect();
        inputs.insert(EARLIER_EVENTS.into(), Value::List(events));
        Some(inputs)
    }
}

pub(crate) fn with(inputs: &Inputs, name: &str, value: Value) -> Inputs {
    let mut changed = inputs.clone();
    changed.insert(name.into(), value);
    changed
}

fn size(pool: &Pool<'_>) -> usize {
    pool.iter().fold(1, |size, (_, values)| size.saturating_mul(values.len()))
}

fn combinations(pool: &Pool<'_>, base: &Inputs) -> Vec<Inputs> {
    let settings = pool.iter().map(|(name, values)| values.iter().map(|value| ((*name).to_owned(), value.clone())));
    settings.multi_cartesian_product().map(|changes| base.clone().into_iter().chain(changes).collect()).collect()
}

fn one_at_a_time<'p>(pool: &'p Pool<'_>, base: &'p Inputs) -> impl Iterator<Item = Inputs> {
    pool.iter().flat_map(move |(name, values)| values.iter().map(move |value| with(base, name, value.clone())))
}

/// How many inputs differ, and how many records there are to read.
fn distance(a: &Inputs, b: &Inputs) -> usize {
    a.values().zip(b.values()).filter(|(a, b)| a != b).map(|(a, _)| a.records().len().max(1)).sum()
}
