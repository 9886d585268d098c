//! Ways through a function. Tests that take each branch once still miss two rules in the wrong order, or one that
//! undoes another, so a few more are kept that take branches together.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;
use proviso_languages::arena::{Goal, GoalId};
use proviso_plans::script::Form;

use crate::Tried;
use crate::genome::{Genome, flaws};

/// For each function.
const MAX_NOTED: usize = 200;
const MAX_EXTRA_TESTS: usize = 5;

/// The branches that one script takes in one function.
pub type Path = Vec<GoalId>;

/// By a function's first goal: each path, with the cheapest script that takes it and throws nothing.
#[derive(Default)]
pub struct Paths(BTreeMap<GoalId, BTreeMap<Path, (usize, Genome)>>);

fn pairs(path: &[GoalId]) -> impl Iterator<Item = (GoalId, GoalId)> {
    path.iter().copied().tuple_combinations()
}

fn paths<'h>(goals: &'h [Goal], hits: &'h [GoalId]) -> impl Iterator<Item = (GoalId, Path)> {
    let branches = hits.iter().copied().filter(|it| goals[*it].is_branch);
    branches.filter_map(|it| Some((goals[it].function.0?, it))).into_group_map().into_iter()
}

impl Paths {
    pub fn note(&mut self, goals: &[Goal], tried: &Tried<Genome>) {
        // Two calls of a plain function are two paths, and not one.
        let plain = tried
            .candidate
            .iter()
            .filter(|it| it.is_inside() && it.receiver().is_none() && it.step.term.form == Form::Call);
        if flaws(&tried.candidate) > 0 || !plain.map(|it| it.step.term.last_name()).all_unique() {
            return;
        }
        for (function, path) in paths(goals, &tried.trace.hits) {
            let known = self.0.entry(function).or_default();
            if known.get(&path).map_or(known.len() < MAX_NOTED, |(cost, _)| tried.cost < *cost) {
                known.insert(path, (tried.cost, tried.candidate.clone()));
            }
        }
    }

    /// Those that add pairs of branches to what these tests take, the most for their cost first.
    pub fn beyond<'t>(&self, goals: &[Goal], tests: impl Iterator<Item = &'t [GoalId]>) -> Vec<(Path, Genome)> {
        let mut taken = HashSet::new();
        tests.flat_map(|hits| paths(goals, hits)).for_each(|(_, path)| taken.extend(pairs(&path)));
        let mut chosen = Vec::new();
        for known in self.0.values().flat_map(|it| [it; MAX_EXTRA_TESTS]) {
            let news = |path: &Path| pairs(path).filter(|it| !taken.contains(it)).count();
            let worthy = known.iter().filter(|(path, _)| news(path) > 0);
            if let Some((path, (_, lines))) = worthy.min_by_key(|(path, (cost, _))| cost * cost / news(path)) {
                taken.extend(pairs(path));
                chosen.push((path.clone(), lines.clone()));
            }
        }
        chosen
    }
}
