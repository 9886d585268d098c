//! What a rule leaves open, each point with a concrete example.

use itertools::Itertools;
use proviso_domain::RequirementId;

use crate::cases::Space;
use crate::{Case, Clause, Expr, Grains, Inputs, Row, Ruling, Table, Type};

/// More than these say nothing new: the first answers usually settle the rest.
const MAX_CONFLICTS: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub struct OpenPoint {
    pub question: String,
    pub cites: Vec<RequirementId>,
}

impl Table {
    pub fn open_points(&self) -> Vec<OpenPoint> {
        let space = self.space(&Grains::new());
        let unclear = self.rows.iter().filter_map(|row| space.unclear(row));
        space.conflicts().into_iter().chain(unclear).chain(space.gap()).collect()
    }

    /// Whether the wording also allows a reading under which this case of the row is wrong or not covered.
    pub fn is_unclear(&self, row: &Row, case: &Case) -> bool {
        let differs = |clause| self.reading(&row.label, clause).expects(&case.inputs).as_ref() != Some(&case.expected);
        !row.clause.is_relation() && row.possible_readings().any(differs)
    }
}

impl Space<'_> {
    fn conflicts(&self) -> Vec<OpenPoint> {
        let table = self.table;
        let rows = table.rows.iter().filter(|row| row.clause.when.is_some() && !row.clause.is_relation());
        let pairs = rows.tuple_combinations().filter(|(a, b)| !table.beats(a, &b.label) && !table.beats(b, &a.label));
        let conflict = |(a, b): (&Row, &Row)| {
            let clauses = [&a.clause, &b.clause];
            let inputs = self.search(&clauses).take(8).find(|inputs| table.decide(inputs) == Ruling::Conflict(a, b))?;
            let [first, second] =
                clauses.map(|clause| clause.expects(&inputs).map(|expected| table.show_expected(&expected)));
            Some(OpenPoint {
                question: format!(
                    "With {}, is the {} {} or {}? Both are stated, and neither is said to come first.",
                    table.show_inputs(&inputs),
                    table.output.name,
                    first?,
                    second?
                ),
                cites: clauses.iter().flat_map(|clause| clause.cites.first().cloned()).unique().collect(),
            })
        };
        pairs.filter_map(conflict).take(MAX_CONFLICTS).collect()
    }

    fn unclear(&self, row: &Row) -> Option<OpenPoint> {
        let (table, stated) = (self.table, &row.clause);
        let other = row.possible_readings().next()?;
        let disputed = |inputs: &Inputs| {
            stated.holds(inputs) != other.holds(inputs) || stated.expects(inputs) != other.expects(inputs)
        };
        let inputs = self.search(&[stated]).chain(self.search(&[other])).find(disputed)?;
        let outcome = |clause: &Clause| clause.expects(&inputs).map(|expected| table.show_expected(&expected));
        let example = table.show_inputs(&inputs);
        let question = match (outcome(stated), outcome(other)) {
            (Some(a), Some(b)) if a != b => format!("With {example}, is the {} {a} or {b}?", table.output.name),
            _ => format!("Does the sentence apply with exactly {example}? Its wording allows either answer."),
        };
        Some(OpenPoint { question, cites: stated.cites.iter().chain(&other.cites).unique().cloned().collect() })
    }

    /// A limit or a single conditional row does not claim to cover everything, so only a schedule has gaps.
    fn gap(&self) -> Option<OpenPoint> {
        let table = self.table;
        let deciding = table.rows.iter().filter(|row| !row.clause.is_relation());
        if deciding.count() < 2 || matches!(table.output.ty, Type::Verdict | Type::Any) {
            return None;
        }
        // What every row asks for is the rule's subject, and outside its subject it has no gap.
        let conjuncts = |row: &Row| row.clause.when.iter().flat_map(Expr::conjuncts).cloned().collect_vec();
        let subject = conjuncts(&table.rows[0])
            .into_iter()
            .filter(|part| table.rows.iter().all(|row| conjuncts(row).contains(part)));
        let subject = Clause { when: Expr::all(subject), ..table.rows[0].clause.clone() };
        let inputs = self.search(&[&subject]).find(|inputs| table.decide(inputs) == Ruling::Open)?;
        Some(OpenPoint {
            question: format!(
                "What is the {} with {}? No sentence covers it.",
                table.output.name,
                table.show_inputs(&inputs)
            ),
            cites: table.rows[0].clause.cites.clone(),
        })
    }
}
