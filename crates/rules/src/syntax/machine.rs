//! A state machine is a table whose inputs include its state and an event, and whose output is the next state.

use std::collections::VecDeque;

use itertools::Itertools;

use crate::{Clause, Expr, Outcome, Table};

pub const STATE: &str = "state";
pub const EVENT: &str = "event";
/// The history that leads to a case's state. Its records have the one field `event`.
pub const EARLIER_EVENTS: &str = "earlier events";

#[derive(Clone, Debug, PartialEq)]
pub struct Machine {
    /// The first is the initial one.
    pub states: Vec<String>,
    pub transitions: Vec<Transition>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Transition {
    pub from: String,
    pub to: String,
    pub event: String,
    pub guard: Option<Expr>,
    /// The label of its row.
    pub row: String,
}

/// A row that can be written as `from -> to on event when guard`.
pub(crate) struct Arrow {
    pub from: Vec<String>,
    pub to: String,
    pub events: Vec<String>,
    pub guard: Option<Expr>,
}

impl Arrow {
    pub fn of(clause: &Clause) -> Option<Self> {
        let Outcome::Is(Expr::Member(to)) = &clause.then else { return None };
        let conjuncts = clause.when.as_ref()?.conjuncts();
        let [from, events] = [0, 1].map(|index| Some(conjuncts.get(index)?.membership()?.1.clone()));
        let guard = Expr::all(conjuncts.iter().skip(2).copied().cloned());
        let arrow = Self { from: from?, to: to.clone(), events: events?, guard };
        (arrow.condition() == clause.when).then_some(arrow)
    }

    pub fn condition(&self) -> Option<Expr> {
        let guard = self.guard.iter().flat_map(Expr::conjuncts).cloned();
        Expr::all([Expr::is(STATE, self.from.clone()), Expr::is(EVENT, self.events.clone())].into_iter().chain(guard))
    }
}

impl Table {
    /// Its arrows, if it is a state machine.
    pub fn machine(&self) -> Option<Machine> {
        let arrows = self.rows.iter().filter_map(|row| Some((row, Arrow::of(&row.clause)?)));
        let transitions = arrows.flat_map(|(row, Arrow { from, to, events, guard })| {
            from.into_iter().cartesian_product(events).map(move |(from, event)| Transition {
                from,
                to: to.clone(),
                event,
                guard: guard.clone(),
                row: row.label.clone(),
            })
        });
        let states = self.output.ty.choices().into_iter().map(str::to_owned);
        self.is_machine.then(|| Machine { states: states.collect(), transitions: transitions.collect() })
    }
}

impl Machine {
    /// The fewest of the `open` transitions that lead from the initial state to `goal`.
    pub fn way_to(&self, goal: &str, open: impl Fn(&Transition) -> bool) -> Option<Vec<&Transition>> {
        let mut reached = vec![self.states.first()?];
        let mut pending = VecDeque::from([(reached[0], Vec::new())]);
        while let Some((state, way)) = pending.pop_front() {
            if state == goal {
                return Some(way);
            }
            for transition in self.transitions.iter().filter(|transition| transition.from == *state) {
                if !reached.contains(&&transition.to) && open(transition) {
                    reached.push(&transition.to);
                    pending.push_back((&transition.to, [way.as_slice(), &[transition]].concat()));
                }
            }
        }
        None
    }
}
