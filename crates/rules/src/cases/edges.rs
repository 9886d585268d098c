//! Boundaries that show only when other inputs are set for them.

use itertools::Itertools;

use super::axis::{is_test, lone_tests};
use super::{Space, combinations, with};
use crate::{Expr, Inputs, Row, Value};

/// The most alternatives of one condition whose boundaries are each tried in their own setting.
const MAX_BRANCHES: usize = 24;

impl Space<'_> {
    /// Each boundary, where it matters: with the other inputs as the alternative that it stands in asks for them.
    pub(super) fn frontier(&self) -> &[Inputs] {
        let around = |row: &Row, when: &Expr, branch: &Expr| {
            let others = self.failing(|other| other.label != row.label && !self.table.beats(row, &other.label));
            let siblings = when.conjuncts().into_iter().filter(|part| part.disjuncts().contains(&branch));
            let siblings =
                siblings.flat_map(Expr::disjuncts).filter(|own| *own != branch).map(|own| (own, false)).collect_vec();
            let own = [self.standing(row), vec![(branch, true)]].concat();
            let found = |conditions: &[(&Expr, bool)]| self.find_plain(conditions, |inputs| Some(inputs.clone())).ok();
            let base = found(&[own.clone(), siblings, others].concat()).or_else(|| found(&own))?;
            let tests = lone_tests([branch].into_iter());
            let moves =
                tests.iter().filter_map(|(name, test)| Some((name, self.slot(name)?.axis.as_ref()?.edges_of(test))));
            let moved = moves
                .flat_map(|(name, values)| values.into_iter().map(|value| with(&base, name, Value::Amount(value))));
            Some(moved.collect_vec())
        };
        self.frontier.get_or_init(|| {
            let rows = self.table.rows.iter().filter(|row| !row.clause.is_relation());
            let conditions = rows.filter_map(|row| Some((row, row.clause.when.as_ref()?)));
            let branches = conditions.flat_map(|(row, when)| {
                let branches = when.conjuncts().into_iter().flat_map(Expr::disjuncts);
                branches
                    .filter(|branch| branch.parts().into_iter().any(is_test))
                    .take(MAX_BRANCHES)
                    .map(move |own| (row, when, own))
            });
            branches.filter_map(|(row, when, branch)| around(row, when, branch)).flatten().unique().collect()
        })
    }

    /// A limit that an `if` takes from a member or a yes/no is a boundary for each of them.
    pub(super) fn moving_edges(&self) -> &[Inputs] {
        let around = |row: &Row, test: &Expr| {
            let (base, names) = (self.example(row)?.inputs, test.names());
            let mut pool = self.pool(|slot| &slot.classes);
            pool.retain(|(name, values)| names.contains(name) && values[0].choice().is_some());
            pool.truncate(
                pool.iter()
                    .scan(1, |size, (_, values)| Some(*size * values.len()).inspect(|next| *size = *next))
                    .take_while(|size| *size <= MAX_BRANCHES)
                    .count(),
            );
            let edges = combinations(&pool, &base).into_iter().flat_map(|inputs| {
                let places = self.places(&inputs).into_iter().filter(|place| names.contains(&place.slot.input));
                let turns = places.cartesian_product([-1, 1]).flat_map(|(place, way)| {
                    let values = self.walk(&inputs, place, way, Some(test)).unwrap_or_default();
                    values.into_iter().map(|value| place.with(&inputs, value)).collect_vec()
                });
                turns.collect_vec()
            });
            Some(edges.collect_vec())
        };
        self.moving_edges.get_or_init(|| {
            let moves = |part: &&Expr| is_test(part) && part.parts().iter().any(|own| matches!(own, Expr::If(_)));
            let tests = self.table.rows.iter().flat_map(|row| {
                row.clause.when.iter().flat_map(Expr::parts).filter(moves).map(move |test| (row, test))
            });
            tests.take(MAX_BRANCHES).filter_map(|(row, test)| around(row, test)).flatten().unique().collect()
        })
    }
}
