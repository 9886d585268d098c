//! Expands a binding's scenarios into the calls that its test will make.

use std::collections::HashMap;

use itertools::Itertools;
use proviso_bind::{Call, Gap, Translator};
use proviso_domain::{Assertion, Binding, BindingId, CodeIndex, Oracle, Quote, Scenario};
use proviso_languages::{CaseGroup, Suite, TestCase};
use proviso_review::Rulebook;
use proviso_rules::{Case, Clause, Inputs, Row, Space, Table};
use proviso_solver::Z3;

use crate::binder::Bound;
use crate::probing::compared_with;
use crate::scenarios::label;

#[derive(Clone)]
pub struct Planned {
    pub case: Case,
    pub call: Call,
}

/// A case on which the code was seen to depart from its rule, outside the rule's own cases.
pub struct Departure {
    pub binding: BindingId,
    pub row: String,
    /// In the rule's words.
    pub case: String,
}

/// A binding with its rule's cases.
pub struct Expanded<'a> {
    pub bound: &'a Bound,
    pub translator: Translator<'a>,
    pub space: Space<'a>,
}

impl Expanded<'_> {
    /// Where a test that a person relies on has fewer cases than its rule.
    pub fn shortfalls(&self) -> Vec<String> {
        let (table, binding) = (self.translator.table, &self.bound.binding);
        let left_out = |row: &Row| {
            let cases = self.space.cases(row);
            let gaps = cases.iter().filter_map(|case| self.translator.call(case).err()).collect_vec();
            let why = match gaps.first().filter(|_| binding.review.is_curated() && gaps.len() * 2 > cases.len())? {
                Gap::Unbound(word) => format!("{word} is unbound"),
                Gap::Inexpressible => {
                    "the code's types cannot hold them exactly, or two words set one parameter".into()
                }
            };
            Some(format!("Row {} loses {} of its {} cases: {why}.", row.label, gaps.len(), cases.len()))
        };
        let notes = table.rows.iter().flat_map(|row| self.space.notes(row).into_iter().chain(left_out(row)));
        notes.map(|note| format!("“{}” on {}: {note}", table.name, binding.driver.function)).collect()
    }
}

/// One binding's test.
pub struct Plan<'a> {
    pub index: &'a CodeIndex,
    pub binding: &'a Binding,
    /// The rule as the documents give it.
    pub documented: &'a Table,
    /// Its cases, in steps that the binding can express.
    pub space: &'a Space<'a>,
    /// The rule with every chosen reading in place.
    pub chosen: Table,
    pub parts: Vec<Part<'a>>,
}

pub struct Part<'a> {
    pub scenario: &'a Scenario,
    pub row: &'a Row,
    pub quotes: Vec<Quote>,
    pub cases: Vec<Planned>,
}

impl<'a> Plan<'a> {
    pub fn new(
        index: &'a CodeIndex,
        book: &Rulebook<'_>,
        binding: &'a Binding,
        space: &'a Space<'a>,
        scenarios: &[&'a Scenario],
    ) -> Self {
        let table = space.table();
        let rows = scenarios.iter().filter_map(|scenario| Some((*scenario, table.row(&scenario.row)?))).collect_vec();
        let chosen =
            rows.iter().fold(table.clone(), |table, (scenario, row)| under(&table, row, scenario.chosen_oracle()));
        let mut plan = Self { index, binding, documented: table, space, chosen: chosen.clone(), parts: Vec::new() };
        let reread = (chosen != *table).then(|| chosen.space(&plan.translator().grains()).solved_by(&Z3));
        for (scenario, row) in rows {
            let quotes = book.cited(&row.clause.all_cites()).into_iter().map(|cited| Quote {
                requirement: cited.id.clone(),
                text: cited.quote.clone(),
                document: cited.place.document.clone(),
                at: cited.place.at.clone(),
            });
            let cases = plan.cases(reread.as_ref().unwrap_or(space), scenario, scenario.chosen_oracle());
            plan.parts.push(Part { scenario, row, quotes: quotes.collect(), cases });
        }
        plan.drop_contradictions();
        plan
    }

    pub fn translator(&self) -> Translator<'_> {
        Translator { index: self.index, table: self.documented, binding: self.binding }
    }

    pub fn documented_inputs(&self) -> Vec<Inputs> {
        self.documented.rows.iter().flat_map(|row| self.space.cases(row)).map(|case| case.inputs).collect()
    }

    /// The scenario's cases in `space`, whose table already reads its row as `oracle` does.
    pub fn cases(&self, space: &Space<'_>, scenario: &Scenario, oracle: &Oracle) -> Vec<Planned> {
        let (translator, table) = (self.translator(), space.table());
        let Some(row) = table.row(&scenario.row) else { return Vec::new() };
        let added = scenario.extra_cases.iter().filter_map(|text| table.parse_inputs(text).ok());
        let added = added
            .filter_map(|inputs| Some(Case { expected: table.expects(&inputs)?, inputs: space.with_history(inputs)? }));
        let suspected = scenario
            .suspected_cases
            .iter()
            .chain(&scenario.found_cases)
            .filter_map(|text| space.case(row, &table.parse_inputs(text).ok()?));
        let cases = space.cases(row).into_iter().chain(added).chain(suspected);
        let planned = cases.filter_map(|case| {
            let mut call = translator.call(&case).ok()?;
            if let Oracle::Implemented { observed } = oracle {
                call.assertion =
                    match (observed.get(&table.show_inputs(&case.inputs))?, compared_with(&call.assertion).cloned()) {
                        (Assertion::SameAs(_), Some(other)) => Assertion::SameAs(other),
                        (Assertion::DiffersFrom(_), Some(other)) => Assertion::DiffersFrom(other),
                        (frozen, _) => frozen.clone(),
                    };
            }
            Some(Planned { case, call })
        });
        planned
            .unique_by(|planned| (planned.call.arguments.clone(), compared_with(&planned.call.assertion).cloned()))
            .collect()
    }

    pub fn all_cases(&self) -> impl Iterator<Item = &Planned> {
        self.parts.iter().flat_map(|part| &part.cases)
    }

    pub fn suite(&self) -> Suite {
        let group = |part: &Part<'_>| {
            let quotes = part.quotes.iter().map(|quote| format!("{}: {}", quote.at.cite(&quote.document), quote.text));
            let departure = match part.scenario.chosen_oracle() {
                Oracle::Documented => None,
                Oracle::Reading { row: text } | Oracle::Custom { outcome: text } => {
                    Some(format!("A reviewer chose instead: {text}"))
                }
                Oracle::Implemented { .. } => {
                    Some("A reviewer chose to expect what the code did, not what is documented.".into())
                }
            };
            let cases = part.cases.iter().map(|Planned { case, call }| TestCase {
                label: label(self.documented, &case.inputs),
                arguments: call.arguments.clone(),
                assertion: call.assertion.clone(),
            });
            (quotes.collect_vec(), departure, cases.collect())
        };
        // A sentence that several rows rest on is quoted once.
        let mut quoted = Vec::new();
        let groups = self.parts.iter().map(group).map(|(mut comments, departure, cases)| {
            comments.retain(|comment| !quoted.contains(comment));
            quoted.extend(comments.clone());
            CaseGroup { comments: comments.into_iter().chain(departure).collect(), cases }
        });
        let title = self.documented.name.rsplit(": ").next().unwrap_or_default().into();
        Suite { title, driver: self.binding.driver.clone(), groups: groups.collect() }
    }

    /// Where the binding cannot tell two cases apart that expect different things, neither proves anything.
    fn drop_contradictions(&mut self) {
        let mut expected = HashMap::new();
        let decided = self.parts.iter().filter(|part| !part.row.clause.is_relation()).flat_map(|part| &part.cases);
        for Planned { call, .. } in decided {
            let entry = expected.entry(call.arguments.clone()).or_insert(Some(call.assertion.clone()));
            entry.take_if(|earlier| *earlier != call.assertion);
        }
        for part in &mut self.parts {
            part.cases.retain(|planned| expected.get(&planned.call.arguments).is_none_or(Option::is_some));
        }
        self.parts.retain(|part| !part.cases.is_empty());
    }
}

/// The table with one row read as the oracle reads it.
pub fn under(table: &Table, row: &Row, oracle: &Oracle) -> Table {
    let clause = match oracle {
        Oracle::Reading { row } => table.parse_clause(row).ok(),
        Oracle::Custom { outcome } => {
            table.parse_outcome(outcome).ok().map(|then| Clause { then, ..row.clause.clone() })
        }
        Oracle::Documented | Oracle::Implemented { .. } => None,
    };
    clause.map_or_else(|| table.clone(), |clause| table.reading(&row.label, &clause))
}
