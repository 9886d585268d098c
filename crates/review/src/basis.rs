//! What each item rests on, so that a change underneath it can send it back for review.

use std::collections::{HashMap, HashSet};

use proviso_domain::{Knowledge, Requirement, RequirementId, Review, Rule, RuleId, digest};
use proviso_rules::{Expr, Row, Table};
use proviso_words::folded;

pub(crate) type Requirements<'a> = HashMap<&'a RequirementId, &'a Requirement>;

/// The rules that are in force, parsed, with quick access to what they cite.
pub struct Rulebook<'a> {
    pub requirements: HashMap<&'a RequirementId, &'a Requirement>,
    /// In the knowledge's order.
    pub rules: Vec<(&'a Rule, Table)>,
    positions: HashMap<&'a RuleId, usize>,
    /// Rejected, by themselves or with their functionality.
    set_aside: HashSet<&'a RequirementId>,
}

impl<'a> Rulebook<'a> {
    pub fn new(knowledge: &'a Knowledge) -> Self {
        let rejected = knowledge.requirements.iter().filter(|item| item.review.is_rejected()).map(|item| &item.id);
        let shelved = knowledge
            .functionalities
            .iter()
            .filter(|item| item.review.is_rejected())
            .flat_map(|item| &item.requirements);
        let mut book = Self {
            requirements: by_id(&knowledge.requirements),
            rules: Vec::new(),
            positions: HashMap::new(),
            set_aside: rejected.chain(shelved).collect(),
        };
        let standing = knowledge.rules.iter().filter(|rule| !rule.review.is_rejected());
        for (rule, table) in standing.filter_map(|rule| Some((rule, rule.text.parse::<Table>().ok()?))) {
            if table.rows.iter().any(|row| book.is_in_force(row)) {
                book.positions.insert(&rule.id, book.rules.len());
                book.rules.push((rule, table));
            }
        }
        book
    }

    /// A claim leaves nearly everything open on purpose, so it gives people neither questions nor cases.
    pub fn without_claims(&self) -> impl Iterator<Item = &(&'a Rule, Table)> {
        self.rules.iter().filter(|(rule, _)| !rule.is_claim)
    }

    pub fn get(&self, id: &RuleId) -> Option<&(&'a Rule, Table)> {
        self.rules.get(self.position(id)?)
    }

    pub fn position(&self, id: &RuleId) -> Option<usize> {
        self.positions.get(id).copied()
    }

    pub fn is_set_aside(&self, requirement: &RequirementId) -> bool {
        self.set_aside.contains(requirement)
    }

    pub fn is_in_force(&self, row: &Row) -> bool {
        !row.clause.cites.first().is_some_and(|cite| self.is_set_aside(cite))
    }

    pub fn cited(&self, cites: &[RequirementId]) -> Vec<&'a Requirement> {
        cites.iter().filter_map(|id| self.requirements.get(id).copied()).collect()
    }
}

pub(crate) fn by_id(requirements: &[Requirement]) -> HashMap<&RequirementId, &Requirement> {
    requirements.iter().map(|requirement| (&requirement.id, requirement)).collect()
}

/// Changes when one of the requirements is reworded, superseded or removed. Answers have reviews of their own.
pub(crate) fn text_basis(ids: &[RequirementId], requirements: &HashMap<&RequirementId, &Requirement>) -> String {
    let quoted =
        ids.iter().map(|id| requirements.get(id)).filter(|found| !found.is_some_and(|found| found.is_answer()));
    let standing = quoted.map(|found| found.filter(|found| !found.place.spans.is_empty()));
    digest(standing.flat_map(|found| match found {
        Some(found) => {
            let note = found.superseded_by.as_ref().and_then(|note| requirements.get(note));
            [folded(&found.quote), note.map(|note| folded(&note.quote)).unwrap_or_default()]
        }
        None => Default::default(),
    }))
}

/// Changes with the function's signature, or with the rule's inputs and output. Its figures are no part of it.
pub fn binding_basis(table: &Table, signature: &str) -> String {
    let fields = table.inputs.iter().chain([&table.output]).map(ToString::to_string);
    digest(fields.chain([signature.to_owned()]))
}

/// Changes with what the row says, the derived values that it uses included.
pub fn scenario_basis(table: &Table, row: &Row) -> String {
    let derived = row.clause.parts().into_iter().filter_map(|part| match part {
        Expr::Derived(derived) => Some(derived.formula.to_string()),
        _ => None,
    });
    digest([table.show_clause(&row.clause)].into_iter().chain(derived))
}

/// Records what an item now rests on, and marks it stale if that is not what a person saw.
pub fn refresh(review: &mut Review, basis: String, why: &str) {
    if !review.basis.is_empty() && review.basis != basis && !review.is_rejected() {
        review.stale = Some(why.into());
    }
    review.basis = basis;
}
