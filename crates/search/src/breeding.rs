//! The search for scripts, as a problem for DynaMOSA.

use fastrand::Rng;
use itertools::Itertools;
use proviso_languages::LanguageError;
use proviso_languages::arena::{Arena, Ending, GoalId};
use proviso_plans::script::Script;

use crate::builder::Builder;
use crate::genome::{Genome, Line, cost, script, without};
use crate::lore::Lore;
use crate::paths::Paths;
use crate::{Problem, Search, Tried};

pub struct Scripts<'a> {
    pub(crate) arena: &'a mut dyn Arena,
    lore: Lore,
    pub(crate) paths: Paths,
    /// People and models write more realistic values than chance, so more is learnt from seeds.
    is_seeding: bool,
}

impl<'a> Scripts<'a> {
    pub fn new(arena: &'a mut dyn Arena) -> Self {
        Self { lore: Lore::new(arena), arena, paths: Paths::default(), is_seeding: false }
    }

    pub fn seeded(&mut self, seeds: Vec<Script>, seed: u32) -> Result<Search<Genome>, LanguageError> {
        let seeds = seeds.into_iter().unique().map(|it| it.into_iter().map(|step| Line::new(step, "")).collect());
        self.is_seeding = true;
        let search = Search::seeded(self, self.arena.target().goals.clone(), seeds.collect(), seed);
        self.is_seeding = false;
        search
    }

    fn builder<'b>(&'b self, lines: Genome, rng: &'b mut Rng) -> Builder<'b> {
        let (target, spelling) = (self.arena.target(), self.arena.spelling());
        Builder { target, lore: &self.lore, spelling, rng, cursor: lines.len(), lines, depth: 0, serial: 0 }
    }

    /// Runs them, and learns nothing.
    pub(crate) fn run(&mut self, all: Vec<Genome>) -> Result<Vec<Tried<Genome>>, LanguageError> {
        let scripts = all.iter().map(|it| script(it)).collect_vec();
        let executions = self.arena.run(&scripts.iter().map(Vec::as_slice).collect_vec())?;
        let tried = all.into_iter().zip(executions).map(|(mut lines, execution)| {
            let endings = execution.steps.into_iter().chain(std::iter::repeat(Ending::Skipped));
            lines.iter_mut().zip(endings).for_each(|(line, ending)| line.ending = ending);
            Tried { cost: cost(&lines, self.arena.target()), candidate: lines, trace: execution.trace }
        });
        Ok(tried.collect())
    }
}

impl Problem for Scripts<'_> {
    type Candidate = Genome;

    fn random(&mut self, aim: Option<GoalId>, rng: &mut Rng) -> Genome {
        let mut builder = self.builder(Vec::new(), rng);
        (0..[1, 1, 2, 3, 6][builder.rng.usize(..5)]).for_each(|_| builder.add_call(aim));
        builder.finish()
    }

    fn breed(&mut self, [parent, mate]: [&Tried<Genome>; 2], aim: Option<GoalId>, rng: &mut Rng) -> Genome {
        let lines = &parent.candidate;
        // What fails outside the file mostly leads nowhere.
        let is_idle = |at: usize| lines[at].variable().is_none() && lines[at].has_thrown() && !lines[at].is_inside();
        let mut builder = self.builder(if rng.bool() { without(lines, is_idle) } else { lines.clone() }, rng);
        let miss = aim.and_then(|goal| parent.miss(goal)).or_else(|| builder.rng.choice(&parent.trace.misses));
        let is_guided = match (miss.and_then(|it| it.operands.as_ref()), builder.rng.u8(..100)) {
            (Some(operands), ..30) => builder.steer(operands),
            (_, 85..) => builder.repair(),
            _ => false,
        };
        if !is_guided {
            (0..[1, 1, 1, 2, 2, 4][builder.rng.usize(..6)]).for_each(|_| builder.mutate(&mate.candidate, aim));
        }
        builder.finish()
    }

    fn evaluate(&mut self, all: Vec<Genome>) -> Result<Vec<Tried<Genome>>, LanguageError> {
        let tried = self.run(all)?;
        for one in &tried {
            self.lore.learn(self.arena.target(), &one.candidate, &one.trace, self.is_seeding);
            self.paths.note(&self.arena.target().goals, one);
        }
        Ok(tried)
    }
}
