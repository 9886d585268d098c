//! Makes finished rules concrete and puts them in order. The passes see only tables, sentences and the glossary, so
//! they do not depend on how a rule was written.

mod kinds;
mod ordering;
mod others;
mod parts;
mod references;

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
pub use parts::demands_parts;
use proviso_domain::{RequirementId, Review, Rule, RuleId, Term};
use proviso_rules::{Expr, Row, Table};
pub use references::borrows;

use crate::glossary::Families;
use crate::implied::position;
use crate::machines::Lifecycle;
use crate::sentences::Sentence;

/// The rules of a project, and the sentences that they cite.
pub struct Book<'a> {
    entries: Vec<Entry>,
    /// In document order.
    sentences: &'a [Sentence<'a>],
    positions: HashMap<&'a RequirementId, usize>,
    glossary: &'a [Term],
    families: Families<'a>,
}

struct Entry {
    id: RuleId,
    table: Table,
    /// As proposed, if a person has since rewritten or rejected it. Their text is read and never changed.
    proposed: Option<String>,
    is_reviewed: bool,
}

impl<'a> Book<'a> {
    pub fn new(proposed: Vec<Rule>, sentences: &'a [Sentence<'a>], glossary: &'a [Term]) -> Self {
        let entries = proposed.into_iter().filter_map(|rule| Some(Entry::new(rule.id, rule.text.parse().ok()?)));
        let positions = sentences.iter().map(|sentence| &sentence.requirement.id).zip(0..).collect();
        Self { entries: entries.collect(), sentences, positions, glossary, families: Families::new(glossary) }
    }

    /// A machine takes the place of whatever else was made of its sentences, unless that has figures of its own.
    pub fn add_machines(&mut self, machines: &[Lifecycle]) {
        let standing = self.sentences.iter().map(|sentence| sentence.requirement);
        let ids: HashMap<_, _> = standing.map(|requirement| (position(&requirement.place), &requirement.id)).collect();
        let tables = machines
            .iter()
            .filter_map(|machine| machine.table(|place| ids.get(&position(place)).map(|id| (*id).clone())))
            .collect_vec();
        let taken: HashSet<RequirementId> = tables.iter().flat_map(Table::cites).collect();
        let (sentences, positions) = (self.sentences, &self.positions);
        self.entries.retain(|Entry { table, .. }| {
            let is_repeat = |id: &RequirementId| {
                taken.contains(id)
                    && (table.figures().is_empty() || positions.get(id).is_some_and(|at| sentences[*at].is_row()))
            };
            !table.cites().iter().all(is_repeat)
        });
        tables.into_iter().for_each(|table| self.add("machine", table));
    }

    /// Runs every pass. `reviewed` are the rules that a person wrote or rejected.
    pub fn finish(mut self, reviewed: &[&Rule]) -> Vec<Rule> {
        kinds::merge_synonyms(&mut self);
        others::name_the_rest(&mut self);
        kinds::open_parents(&mut self);
        parts::require_parts(&mut self);
        let order: HashMap<RuleId, usize> = self.entries.iter().map(|entry| entry.id.clone()).zip(0..).collect();
        let mut shelved = self.take_in(reviewed);
        references::resolve(&mut self);
        kinds::add_unpriced(&mut self);
        shelved.extend(self.take_in(reviewed));
        ordering::order(&mut self);
        let all =
            self.entries.into_iter().chain(shelved).sorted_by_key(|entry| order.get(&entry.id).unwrap_or(&usize::MAX));
        let proposed = all.filter_map(|entry| match entry.is_reviewed {
            true => Some((entry.id, entry.proposed?)),
            false => Some((entry.id, entry.table.to_string())),
        });
        let rules =
            proposed.map(|(id, text)| Rule { id, text, review: Review::proposed_by_engine(), ..Rule::default() });
        rules.collect()
    }

    /// Puts people's rules in place of those that they rewrote, and returns the rejected ones.
    fn take_in(&mut self, reviewed: &[&Rule]) -> Vec<Entry> {
        let mut shelved = Vec::new();
        for rule in reviewed {
            let at = self.entries.iter().position(|entry| entry.id == rule.id);
            match (at, rule.text.parse::<Table>()) {
                (Some(at), _) if rule.review.is_rejected() => shelved.push(self.entries.remove(at)),
                (Some(at), Ok(table)) if !self.entries[at].is_reviewed => {
                    let entry = &mut self.entries[at];
                    (entry.proposed, entry.is_reviewed) =
                        (Some(std::mem::replace(&mut entry.table, table).to_string()), true);
                }
                (None, Ok(table)) if !rule.review.is_rejected() => {
                    self.entries.push(Entry { is_reviewed: true, ..Entry::new(rule.id.clone(), table) });
                }
                _ => {}
            }
        }
        shelved
    }

    /// `origin` keeps apart the rules that different passes make of one sentence.
    fn add(&mut self, origin: &str, table: Table) {
        let source = table.rows.first().and_then(|row| row.clause.cites.first()).map_or("", RequirementId::as_str);
        let id = RuleId::derive([origin, source]);
        match self.entries.iter_mut().find(|entry| entry.id == id) {
            Some(rewritten) => rewritten.proposed = Some(table.to_string()),
            None => self.entries.extend(table.to_string().parse().ok().map(|table| Entry::new(id, table))),
        }
    }

    /// For each requirement, the rules with a row that cites it.
    fn citing(&self) -> HashMap<RequirementId, Vec<usize>> {
        let cites = self
            .entries
            .iter()
            .enumerate()
            .flat_map(|(at, entry)| entry.table.cites().into_iter().map(move |id| (id, at)));
        cites.into_group_map()
    }
}

impl Entry {
    fn new(id: RuleId, table: Table) -> Self {
        Self { id, table, proposed: None, is_reviewed: false }
    }

    /// The change stands only if the rule still passes every check. Says whether it does.
    fn change(&mut self, edit: impl FnOnce(&mut Table)) -> bool {
        if self.is_reviewed {
            return false;
        }
        let mut table = self.table.clone();
        edit(&mut table);
        table.to_string().parse().map(|table| self.table = table).is_ok()
    }
}

/// a, b, …, z, aa, ab, …
pub fn label(index: usize) -> String {
    let letter = char::from(b'a' + (index % 26) as u8);
    if index < 26 { letter.into() } else { format!("{}{letter}", label(index / 26 - 1)) }
}

/// The first label that no row has.
pub fn free_label(table: &Table) -> String {
    (table.rows.len()..).map(label).find(|label| table.row(label).is_none()).unwrap_or_default()
}

/// Rewrites every condition and formula; see [`Expr::rewritten`].
fn rewrite(table: &mut Table, change: &dyn Fn(&Expr) -> Option<Expr>) {
    table.rows.iter_mut().for_each(|row| rewrite_row(row, change));
    table.givens.iter_mut().for_each(|given| given.condition = given.condition.rewritten(change));
}

fn rewrite_row(row: &mut Row, change: &dyn Fn(&Expr) -> Option<Expr>) {
    row.clause = row.clause.rewritten(change);
    row.readings.iter_mut().for_each(|reading| reading.clause = reading.clause.rewritten(change));
}

/// Puts a condition before those of a row and of its readings.
fn narrow(row: &mut Row, condition: &Expr) {
    for clause in [&mut row.clause].into_iter().chain(row.readings.iter_mut().map(|reading| &mut reading.clause)) {
        let own = clause.when.iter().flat_map(Expr::conjuncts).cloned().collect_vec();
        clause.when = Expr::all([condition.clone()].into_iter().chain(own));
    }
}

fn conjuncts(row: &Row) -> Vec<&Expr> {
    row.clause.when.iter().flat_map(Expr::conjuncts).collect()
}

/// The members of an input that a row asks for.
fn asked<'r>(row: &'r Row, input: &str) -> Vec<&'r String> {
    let tests = conjuncts(row).into_iter().filter_map(Expr::membership);
    tests.filter(|(name, _)| *name == input).flat_map(|(_, members)| members).collect()
}

/// Each enumeration among the inputs, with its members. A machine's states and events are no kinds.
fn enumerations(table: &Table) -> Vec<(String, Vec<String>)> {
    let inputs = table.inputs.iter().filter(|_| !table.is_machine);
    let members = inputs.filter_map(|input| match &input.ty {
        proviso_rules::Type::Enumeration(members) => Some((input.name.clone(), members.clone())),
        _ => None,
    });
    members.collect()
}
