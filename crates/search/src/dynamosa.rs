//! DynaMOSA: every goal is an objective, but only once a goal that leads to it is covered.

use std::rc::Rc;

use fastrand::Rng;
use itertools::Itertools;
use proviso_languages::LanguageError;
use proviso_languages::arena::{Goal, GoalId, Miss, Trace};

use crate::ranking::{Ranking, rank};

const POPULATION: usize = 50;

/// What is searched: how candidates are made and tried.
pub trait Problem {
    type Candidate: Clone;

    fn random(&mut self, aim: Option<GoalId>, rng: &mut Rng) -> Self::Candidate;

    /// With an aim, the parent is the one that has come nearest to it.
    fn breed(&mut self, parents: [&Tried<Self::Candidate>; 2], aim: Option<GoalId>, rng: &mut Rng) -> Self::Candidate;

    fn evaluate(&mut self, all: Vec<Self::Candidate>) -> Result<Vec<Tried<Self::Candidate>>, LanguageError>;
}

pub struct Tried<C> {
    pub candidate: C,
    pub trace: Trace,
    /// Of two that cover a goal, the cheaper is the better test.
    pub cost: usize,
}

pub struct Search<C> {
    goals: Vec<Goal>,
    /// For each goal, the cheapest candidate that covers it.
    archive: Vec<Option<Rc<Tried<C>>>>,
    ranking: Ranking<C>,
    rng: Rng,
    evaluations: usize,
    /// The evaluations up to the last goal that was covered.
    last_news: usize,
}

impl<C> Tried<C> {
    pub fn hits(&self, goal: GoalId) -> bool {
        self.trace.hits.binary_search(&goal).is_ok()
    }

    pub fn miss(&self, goal: GoalId) -> Option<&Miss> {
        self.trace.misses.iter().find(|it| it.goal == goal)
    }
}

impl<C: Clone> Search<C> {
    /// Every seed is tried and may enter the archive. The best of them are half of the first population.
    pub fn seeded(
        problem: &mut impl Problem<Candidate = C>,
        goals: Vec<Goal>,
        seeds: Vec<C>,
        seed: u32,
    ) -> Result<Self, LanguageError> {
        let (archive, rng) = (vec![None; goals.len()], Rng::with_seed(seed.into()));
        let mut search = Self { goals, archive, ranking: Ranking::default(), rng, evaluations: 0, last_news: 0 };
        search.admit(problem.evaluate(seeds)?, POPULATION / 2);
        Ok(search)
    }

    pub fn advance(&mut self, problem: &mut impl Problem<Candidate = C>) -> Result<(), LanguageError> {
        let places = POPULATION.saturating_sub(self.ranking.population.len());
        let offspring = match places {
            0 => (0..POPULATION).map(|_| self.child(problem)).collect(),
            _ => (0..places).map(|_| problem.random(None, &mut self.rng)).collect(),
        };
        self.admit(problem.evaluate(offspring)?, POPULATION);
        Ok(())
    }

    fn child(&mut self, problem: &mut impl Problem<Candidate = C>) -> C {
        let Self { ranking: Ranking { population, champions }, archive, rng, .. } = self;
        // The population is in order of rank, so the lower of two places wins a tournament.
        let mut winner = || &population[rng.usize(..population.len()).min(rng.usize(..population.len()))];
        let (parent, mate) = (winner(), winner());
        let (champion, archived) = (rng.choice(&*champions), rng.choice(&*archive).and_then(Option::as_ref));
        match (rng.u8(..100), champion) {
            (..12, _) => problem.random(champion.map(|(goal, _)| *goal), rng),
            (..62, Some((goal, champion))) => problem.breed([champion, archived.unwrap_or(mate)], Some(*goal), rng),
            (..80, _) => problem.breed([archived.unwrap_or(parent), mate], None, rng),
            _ => problem.breed([parent, mate], None, rng),
        }
    }

    fn admit(&mut self, tried: Vec<Tried<C>>, size: usize) {
        let tried = tried.into_iter().map(Rc::new).collect_vec();
        self.evaluations += tried.len();
        for one in &tried {
            for goal in &one.trace.hits {
                let best = &mut self.archive[*goal];
                if best.is_none() {
                    self.last_news = self.evaluations;
                }
                if best.as_ref().is_none_or(|it| one.cost < it.cost) {
                    *best = Some(one.clone());
                }
            }
        }
        let is_covered = |goal: &GoalId| self.archive[*goal].is_some();
        let is_near = |it: &Goal| it.parents.is_empty() || it.parents.iter().any(is_covered);
        let objectives = self.goals.iter().positions(is_near).filter(|it| !is_covered(it)).collect_vec();
        // Offspring come first and so win ties, which lets the search drift across a plateau.
        let all = tried.into_iter().chain(std::mem::take(&mut self.ranking.population)).collect();
        self.ranking = rank(all, &self.goals, &objectives, size);
    }

    pub fn evaluations(&self) -> usize {
        self.evaluations
    }

    /// The evaluations since a goal was last covered.
    pub fn idle(&self) -> usize {
        self.evaluations - self.last_news
    }

    pub fn best(&self, goal: GoalId) -> Option<&Tried<C>> {
        self.archive[goal].as_deref()
    }

    pub fn covered_branches(&self) -> usize {
        self.goals.iter().zip(&self.archive).filter(|(goal, best)| goal.is_branch && best.is_some()).count()
    }

    pub fn has_covered_all(&self) -> bool {
        self.archive.iter().all(Option::is_some)
    }
}

#[cfg(test)]
mod tests {
    use proviso_languages::arena::Outcome;

    use super::*;

    const SECRETS: [i64; 3] = [731, -42, 9_005];

    /// Three nested conditions, each of which wants one number to be its secret.
    struct Lock;

    impl Problem for Lock {
        type Candidate = [i64; 3];

        fn random(&mut self, _: Option<GoalId>, rng: &mut Rng) -> [i64; 3] {
            [(); 3].map(|()| rng.i64(-20_000..20_000))
        }

        fn breed(&mut self, [parent, _]: [&Tried<[i64; 3]>; 2], _: Option<GoalId>, rng: &mut Rng) -> [i64; 3] {
            let (mut child, reach) = (parent.candidate, 1 << rng.u32(..14));
            child[rng.usize(..3)] += rng.i64(-reach..=reach);
            child
        }

        fn evaluate(&mut self, all: Vec<[i64; 3]>) -> Result<Vec<Tried<[i64; 3]>>, LanguageError> {
            let tried = |candidate: [i64; 3]| {
                let open = (0..3).take_while(|at| candidate[*at] == SECRETS[*at]).count();
                let miss =
                    |goal| Miss { goal, distance: candidate[open].abs_diff(SECRETS[open]) as f64, operands: None };
                let trace = Trace { hits: (0..open).collect(), misses: (open..3).take(1).map(miss).collect() };
                Tried { candidate, trace, cost: candidate[2].unsigned_abs() as usize }
            };
            Ok(all.into_iter().map(tried).collect())
        }
    }

    fn opened(seeds: Vec<[i64; 3]>, seed: u32) -> Search<[i64; 3]> {
        let goal = |at: usize| Goal {
            line: 1,
            function: (None, String::new()),
            condition: String::new(),
            outcome: Outcome::True,
            parents: Vec::from_iter(at.checked_sub(1)),
            is_branch: true,
        };
        let mut search = Search::seeded(&mut Lock, (0..3).map(goal).collect(), seeds, seed).unwrap();
        while !search.has_covered_all() && search.evaluations() < 20_000 {
            search.advance(&mut Lock).unwrap();
        }
        search
    }

    #[test]
    fn distance_leads_through_conditions_that_chance_would_not_pass() {
        for seed in 0..5 {
            assert_eq!(opened(Vec::new(), seed).best(2).map(|it| it.candidate), Some(SECRETS), "seed {seed}");
        }
    }

    #[test]
    fn a_seed_repeats_a_search() {
        let [first, again, other] = [7, 7, 8].map(|seed| opened(Vec::new(), seed).best(0).unwrap().candidate);
        assert_eq!(first, again);
        assert_ne!(first, other);
    }

    #[test]
    fn the_archive_keeps_the_cheapest_seed_of_each_goal() {
        let search = opened(vec![SECRETS, [731, 0, 5], [731, 0, 6]], 1);
        assert_eq!((search.evaluations(), search.best(0).unwrap().candidate), (3, [731, 0, 5]));
    }
}
