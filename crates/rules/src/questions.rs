//! What a rule leaves open, each point with a concrete example.

use itertools::Itertools;
use proviso_domain::RequirementId;

use crate::cases::Space;
use crate::{Case, Grains, ReadingKind, Row, Ruling, Table, Type};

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
        let mut possible = row.readings.iter().filter(|reading| reading.kind == ReadingKind::Possible);
        possible.any(|reading| {
            let other = self.reading(&row.label, &reading.clause);
            match other.row(&row.label).filter(|row| row.clause.is_relation()) {
                Some(row) => !other.space(&Grains::new()).cases(row).contains(case),
                None => other.expects(&case.inputs).as_ref() != Some(&case.expected),
            }
        })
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
        row.readings.iter().find(|reading| reading.kind == ReadingKind::Possible)?;
        let case = self.cases(row).into_iter().find(|case| self.table.is_unclear(row, case))?;
        Some(OpenPoint {
            question: format!(
                "Does the sentence still apply with exactly {}? Its wording does not say on which side the limit itself falls.",
                self.table.show_inputs(&case.inputs)
            ),
            cites: row.clause.cites.clone(),
        })
    }

    /// A limit or a single conditional row does not claim to cover everything, so only a schedule has gaps.
    fn gap(&self) -> Option<OpenPoint> {
        let table = self.table;
        if table.rows.len() < 2 || matches!(table.output.ty, Type::Verdict | Type::Any) {
            return None;
        }
        let inputs = self.search(&[]).find(|inputs| table.decide(inputs) == Ruling::Open)?;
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
