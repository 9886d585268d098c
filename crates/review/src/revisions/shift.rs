//! How far a change reaches. A sentence can hold several figures, and a new one touches only what held the old.

use std::collections::HashMap;

use itertools::Itertools;
use proviso_domain::{Knowledge, RequirementId, Rule, Scenario};
use proviso_extract::{Superseded, figures_in, wording_of};
use proviso_rules::{Quantity, Table};

use crate::basis::{Requirements, by_id, scenario_basis, text_basis};

const ROW_CHANGED: &str = "Its row of the rule, or a sentence that the row rests on, changed.";

pub struct Shift<'a> {
    previous: &'a Knowledge,
    before: Requirements<'a>,
    pub after: &'a Requirements<'a>,
    /// For each requirement that changed, the figures that went. `None` where more than figures changed.
    changed: HashMap<&'a RequirementId, Option<Vec<Quantity>>>,
    /// The figures of the rules that cite each of those.
    held: HashMap<RequirementId, Vec<Quantity>>,
}

fn holds(figures: &[impl std::borrow::Borrow<Quantity>], figure: &Quantity) -> bool {
    figures.iter().any(|own| own.borrow().base == figure.base)
}

impl<'a> Shift<'a> {
    pub fn new(previous: &'a Knowledge, after: &'a Requirements<'a>, superseded: &[Superseded]) -> Self {
        let before = by_id(&previous.requirements);
        let differs = |id: &RequirementId| {
            text_basis(std::slice::from_ref(id), &before) != text_basis(std::slice::from_ref(id), after)
        };
        let changed = previous.requirements.iter().filter(|old| differs(&old.id)).map(|old| {
            let new = after
                .get(&old.id)
                .filter(|new| !new.place.spans.is_empty() && wording_of(&new.quote) == wording_of(&old.quote));
            let gone = new.map(|new| {
                let edited =
                    figures_in(&old.quote).into_iter().zip(figures_in(&new.quote)).filter(|(old, new)| old != new);
                let overridden = superseded.iter().filter(|it| it.requirement == old.id).map(|it| it.figure.clone());
                edited.map(|(old, _)| old).chain(overridden).collect_vec()
            });
            // With no figure gone, either one is written otherwise, or its note has changed.
            let has_note = old.superseded_by.is_some();
            (&old.id, gone.filter(|gone| !gone.is_empty() || !has_note))
        });
        let changed: HashMap<_, _> = changed.collect();
        let mut held: HashMap<_, Vec<_>> = HashMap::new();
        for table in previous.rules.iter().filter(|_| !changed.is_empty()).filter_map(table_of) {
            for id in table.cites().into_iter().filter(|id| changed.contains_key(id)) {
                held.entry(id).or_default().extend(table.figures().into_iter().cloned());
            }
        }
        Self { previous, before, after, changed, held }
    }

    /// Whether an item that rested on `basis` can stay as it is: only figures changed, and none of its own.
    pub fn spares(&self, cites: &[RequirementId], basis: &str, own: &[Quantity]) -> bool {
        let mut changes = cites.iter().filter_map(|id| self.changed.get(id));
        basis == text_basis(cites, &self.before)
            && changes.all(|gone| gone.as_ref().is_some_and(|gone| !gone.iter().any(|figure| holds(own, figure))))
    }

    /// Whether a rule or a row with these figures rests on what changed. A figure that no rule holds as written may
    /// be in any of them in another form.
    pub fn reaches(&self, cites: &[RequirementId], own: &[&Quantity]) -> bool {
        cites.iter().any(|id| {
            let is_elsewhere =
                |figure| !holds(own, figure) && self.held.get(id).is_some_and(|held| holds(held, figure));
            self.changed.get(id).is_some_and(|gone| !gone.as_ref().is_some_and(|gone| gone.iter().all(is_elsewhere)))
        })
    }

    pub fn spares_rule(&self, rule: &Rule) -> bool {
        table_of(rule).is_some_and(|table| {
            rule.review.basis == text_basis(&table.cites(), &self.before)
                && !self.reaches(&table.cites(), &table.figures())
        })
    }

    /// `rule` is the one that the scenario's rule has become.
    pub fn reaches_scenario(&self, scenario: &Scenario, rule: Option<&Rule>) -> bool {
        let old = self.previous.binding(&scenario.binding).and_then(|binding| self.previous.rule(&binding.rule));
        let Some((old, rule)) = old.zip(rule) else { return old.is_some() };
        let (Some(before), Some(after)) = (table_of(old), table_of(rule)) else { return false };
        match (before.row(&scenario.row), after.row(&scenario.row)) {
            (Some(old), Some(new)) if rule.review.is_by_engine() => {
                scenario_basis(&before, old) != scenario_basis(&after, new)
            }
            (Some(old), Some(_)) => self.reaches(&old.clause.all_cites(), &old.clause.figures()),
            (old, _) => old.is_some(),
        }
    }

    /// A run would notice a new row, but not a new sentence under a row that a person wrote.
    pub fn reopen_scenarios(&self, knowledge: &mut Knowledge) {
        if self.changed.is_empty() {
            return;
        }
        let is_reached = |scenario: &Scenario| {
            (scenario.review.is_curated() || scenario.oracle.is_some())
                && !scenario.review.is_rejected()
                && self.reaches_scenario(
                    scenario,
                    knowledge.binding(&scenario.binding).and_then(|it| knowledge.rule(&it.rule)),
                )
        };
        for at in knowledge.scenarios.iter().positions(is_reached).collect_vec() {
            let review = &mut knowledge.scenarios[at].review;
            // With no basis, the next run does not ask again about a row that was approved meanwhile.
            (review.stale, review.basis) = (Some(ROW_CHANGED.into()), String::new());
        }
    }
}

pub fn table_of(rule: &Rule) -> Option<Table> {
    rule.text.parse().ok()
}
