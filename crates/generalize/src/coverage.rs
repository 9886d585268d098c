//! Mutation-based scenario coverage: a scenario is known by the changes to the code that its test notices.

use std::collections::BTreeSet;

use pathfinding::kuhn_munkres::kuhn_munkres;
use pathfinding::matrix::Matrix;

/// The numbers of the mutants that a test notices.
pub type Kills = BTreeSet<usize>;

/// The matching takes whole numbers.
const SCALE: f64 = 1e9;

/// From 0 to 1. Each wanted test is matched with another of those given, so that the sum of the shares of their kills
/// that they have in common is greatest. A wanted test that notices nothing says nothing, and is left out.
pub fn scenario_coverage(wanted: &[&Kills], given: &[&Kills]) -> Option<f64> {
    let wanted = Vec::from_iter(wanted.iter().filter(|kills| !kills.is_empty()));
    let share = |(row, column): (usize, usize)| {
        let shared = given.get(column).map_or(0, |kills| wanted[row].intersection(kills).count());
        (shared as f64 / wanted[row].len() as f64 * SCALE) as i64
    };
    // The matching wants a column for every row, so empty tests make up the number.
    let weights = (!wanted.is_empty()).then(|| Matrix::from_fn(wanted.len(), given.len().max(wanted.len()), share))?;
    Some(kuhn_munkres(&weights).0 as f64 / SCALE / wanted.len() as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn coverage(wanted: &[&[usize]], given: &[&[usize]]) -> Option<f64> {
        let [wanted, given] =
            [wanted, given].map(|all| Vec::from_iter(all.iter().map(|it| Kills::from_iter(it.to_vec()))));
        scenario_coverage(&Vec::from_iter(&wanted), &Vec::from_iter(&given))
    }

    #[test]
    fn one_test_stands_for_one_scenario() {
        assert_eq!(coverage(&[&[1], &[2]], &[&[1, 2]]), Some(0.5));
        assert_eq!(coverage(&[&[1, 2, 3, 4]], &[&[1], &[2, 3], &[9]]), Some(0.5));
    }

    #[test]
    fn the_matching_is_not_greedy() {
        // Giving the first its best match would leave the second with nothing.
        assert_eq!(coverage(&[&[1, 2], &[3]], &[&[1, 2, 3], &[1]]), Some(0.75));
    }

    #[test]
    fn a_test_that_notices_nothing_is_no_scenario() {
        assert_eq!(coverage(&[&[]], &[&[1]]), None);
        assert_eq!(coverage(&[&[], &[1]], &[]), Some(0.0));
    }
}
