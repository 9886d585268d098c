//! Who survives a generation: for each objective whoever is nearest to it, and then by non-dominated sorting.

use std::cmp::Reverse;
use std::rc::Rc;

use itertools::Itertools;
use proviso_languages::arena::{Goal, GoalId};

use crate::Tried;

/// Beyond this many levels above a goal, all are as far from it.
const MAX_APPROACH: usize = 5;

pub struct Ranking<C> {
    /// Best first.
    pub population: Vec<Rc<Tried<C>>>,
    pub champions: Vec<(GoalId, Rc<Tried<C>>)>,
}

impl<C> Default for Ranking<C> {
    fn default() -> Self {
        Self { population: Vec::new(), champions: Vec::new() }
    }
}

/// The approach level and the normalised branch distance, for each objective.
fn fitness<C>(tried: &Tried<C>, goals: &[Goal], objectives: &[GoalId]) -> Vec<f64> {
    fn approach(goal: GoalId, goals: &[Goal], seen: &[f64], levels: usize) -> f64 {
        if seen[goal].is_finite() || levels == 0 {
            return seen[goal].min(1.0);
        }
        let above = goals[goal].parents.iter().map(|it| approach(*it, goals, seen, levels - 1));
        1.0 + above.fold(levels as f64, f64::min)
    }
    let mut seen = vec![f64::INFINITY; goals.len()];
    // The logarithm keeps large distances apart.
    tried.trace.misses.iter().for_each(|it| seen[it.goal] = 1.0 - 1.0 / (1.0 + it.distance.ln_1p()));
    tried.trace.hits.iter().for_each(|goal| seen[*goal] = 0.0);
    objectives.iter().map(|goal| approach(*goal, goals, &seen, MAX_APPROACH)).collect()
}

pub fn rank<C>(all: Vec<Rc<Tried<C>>>, goals: &[Goal], objectives: &[GoalId], size: usize) -> Ranking<C> {
    let scores = all.iter().map(|it| fitness(it, goals, objectives)).collect_vec();
    let mut champions = Vec::new();
    for (column, goal) in objectives.iter().enumerate() {
        let nearest = (0..all.len()).min_set_by(|a, b| scores[*a][column].total_cmp(&scores[*b][column]));
        // The cheapest is the easiest to steer, and the one that does most has the state that a deep branch needs.
        let cheapest = nearest.iter().min_by_key(|at| all[**at].cost);
        let richest = nearest.iter().min_by_key(|at| Reverse(all[**at].trace.hits.len()));
        champions.extend(cheapest.into_iter().chain(richest).map(|at| (*goal, *at)));
    }
    let dominates = |a: &Vec<f64>, b: &Vec<f64>| a.iter().zip(b).all(|(a, b)| a <= b) && a != b;
    let mut places = champions.iter().map(|(_, at)| *at).unique().collect_vec();
    let mut rest = (0..all.len()).filter(|at| !places.contains(at)).collect_vec();
    while places.len() < size && !rest.is_empty() {
        let is_undominated = |at: &usize| !rest.iter().any(|other| dominates(&scores[*other], &scores[*at]));
        let (front, behind): (Vec<_>, Vec<_>) = rest.iter().copied().partition(is_undominated);
        // In place of crowding distance, which says little with so many objectives: unlike paths come first.
        let varied = front.iter().copied().unique_by(|at| &all[*at].trace.hits).chain(front.clone()).unique();
        places.extend(varied.take(size - places.len()));
        rest = behind;
    }
    Ranking {
        population: places.iter().take(size).map(|at| all[*at].clone()).collect(),
        champions: champions.into_iter().map(|(goal, at)| (goal, all[at].clone())).collect(),
    }
}
