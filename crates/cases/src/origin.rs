//! Says where in the knowledge a case, a scenario or a question belongs.

use std::collections::HashMap;

use itertools::Itertools;
use proviso_domain::{Citation, FunctionalityId, Knowledge, Origin, RequirementId, RuleId};
use proviso_review::Rulebook;
use proviso_rules::{Row, Table};

/// For what cites no requirement of any functionality.
const OTHER: (&str, &str) = ("other", "Other");

pub struct Origins<'a> {
    knowledge: &'a Knowledge,
    book: &'a Rulebook<'a>,
    /// The position of each requirement's functionality, and of each functionality.
    by_requirement: HashMap<&'a RequirementId, usize>,
    by_id: HashMap<&'a FunctionalityId, usize>,
}

impl<'a> Origins<'a> {
    pub fn new(knowledge: &'a Knowledge, book: &'a Rulebook<'a>) -> Self {
        let standing = knowledge.functionalities.iter().enumerate().filter(|(_, it)| !it.review.is_rejected());
        let members = standing.clone().rev().flat_map(|(at, it)| it.requirements.iter().map(move |id| (id, at)));
        Self {
            knowledge,
            book,
            by_requirement: members.collect(),
            by_id: standing.map(|(at, it)| (&it.id, at)).collect(),
        }
    }

    /// A rule is never split between functionalities: it goes with the first requirement that it cites.
    pub fn of_rule(&self, id: &RuleId, table: &Table) -> Origin {
        Origin { rule: table.name.clone(), rule_id: id.clone(), ..self.placed(&table.cites()) }
    }

    pub fn of_row(&self, rule: &Origin, table: &Table, row: &Row) -> Origin {
        let givens = table.givens.iter().flat_map(|given| given.cites.iter().cloned());
        let cites = row.clause.all_cites().into_iter().chain(givens).unique().collect_vec();
        Origin { row: row.label.clone(), requirements: self.cited(&cites), ..rule.clone() }
    }

    pub fn of_requirements(&self, rule: Option<&RuleId>, cites: &[RequirementId]) -> Origin {
        let rule = rule.and_then(|id| self.book.get(id));
        let place = rule.map_or_else(|| self.placed(cites), |(rule, table)| self.of_rule(&rule.id, table));
        Origin { requirements: self.cited(cites), ..place }
    }

    /// Sorts by functionality, in the knowledge's order.
    pub fn rank(&self, origin: &Origin) -> usize {
        self.by_id.get(&origin.functionality_id).copied().unwrap_or(usize::MAX)
    }

    fn placed(&self, cites: &[RequirementId]) -> Origin {
        let found =
            cites.iter().find_map(|id| self.by_requirement.get(id)).map(|at| &self.knowledge.functionalities[*at]);
        let (id, name) = found.map_or(OTHER, |it| (it.id.as_str(), &it.name));
        Origin { functionality: name.into(), functionality_id: id.into(), ..Origin::default() }
    }

    fn cited(&self, cites: &[RequirementId]) -> Vec<Citation> {
        let cited = self.book.cited(cites).into_iter().map(|it| Citation {
            id: it.id.clone(),
            quote: it.quote.clone(),
            document: it.place.document.clone(),
            at: it.place.at.clone(),
        });
        cited.collect()
    }
}
