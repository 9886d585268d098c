//! Constrained pairwise combination: every pair of values that a row allows, in few cases.

use std::cell::RefCell;
use std::collections::HashSet;

use itertools::Itertools;

use super::search::{Pool, Walk, may_meet};
use super::{Case, MAX_CASES};
use crate::{Expr, Inputs, Value};

/// The most values set over all of one row's searches.
const EFFORT: usize = 300_000;

/// Two settings, each as the positions of its input and its value in the pool, the earlier input first.
type Pair = [(usize, usize); 2];

/// Adds to `cases` until each feasible pair is in one. It returns false if it had to stop short.
pub fn cover(
    pool: &Pool<'_>,
    conditions: &[(&Expr, bool)],
    cases: &mut Vec<Case>,
    accept: &dyn Fn(&Inputs) -> Option<Case>,
) -> bool {
    let setting = |name: &str, value: &Value| {
        let input = pool.iter().position(|(own, _)| *own == name)?;
        Some((input, pool[input].1.iter().position(|own| own == value)?))
    };
    let settings =
        |inputs: &Inputs| inputs.iter().filter_map(|(name, value)| setting(name, value)).sorted().collect_vec();
    let pairs = |inputs: &Inputs| settings(inputs).into_iter().tuple_combinations().map(|(a, b)| [a, b]).collect_vec();
    let covered: RefCell<HashSet<Pair>> = RefCell::new(cases.iter().flat_map(|case| pairs(&case.inputs)).collect());
    // The value that repeats the fewest pairs goes first.
    let rank = |inputs: &Inputs, name: &str, value: &Value| {
        let (Some(own), covered) = (setting(name, value), covered.borrow()) else { return 0 };
        settings(inputs).into_iter().filter(|other| covered.contains(&[own.min(*other), own.max(*other)])).count()
    };
    let (mut spent, mut whole) = (0, true);
    for (a, b) in (0..pool.len()).tuple_combinations() {
        let open = (0..pool.len()).filter(|index| *index != a && *index != b).map(|index| &pool[index]).collect_vec();
        for (x, y) in (0..pool[a].1.len()).cartesian_product(0..pool[b].1.len()) {
            if covered.borrow().contains(&[(a, x), (b, y)]) {
                continue;
            }
            if cases.len() >= MAX_CASES || spent > EFFORT {
                return false;
            }
            let pair = [(a, x), (b, y)].map(|(input, value)| (pool[input].0.to_owned(), pool[input].1[value].clone()));
            let (mut inputs, walk) = (Inputs::from(pair), Walk::new(conditions));
            let effort = walk.effort.get();
            let found = is_viable(&mut inputs, &open, conditions)
                .then(|| walk.complete(&mut inputs, &open, &rank, &mut |inputs| accept(inputs)));
            spent += 1 + effort - walk.effort.get();
            match found.flatten() {
                Some(case) => {
                    covered.borrow_mut().extend(pairs(&case.inputs));
                    cases.push(case);
                }
                None => whole &= walk.effort.get() > 0,
            }
        }
    }
    whole
}

/// Whether each open input has a value that goes with those set. Without this look ahead, a pair that the last input
/// rules out would be tried with every combination of the others.
fn is_viable(inputs: &mut Inputs, open: &[&(&str, Vec<Value>)], conditions: &[(&Expr, bool)]) -> bool {
    may_meet(conditions, inputs)
        && open.iter().all(|(name, values)| {
            let fits = values.iter().any(|value| {
                inputs.insert((*name).into(), value.clone());
                may_meet(conditions, inputs)
            });
            inputs.remove(*name);
            fits
        })
}
