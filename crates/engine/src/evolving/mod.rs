//! Searches each source file for tests within a run, and for cases that break the rules that are bound there.

mod hunt;

use std::collections::BTreeSet;
use std::fs;
use std::time::{Duration, Instant};

use itertools::Itertools;
use proviso_domain::{
    Branch, Checked, Code, Evolution, EvolveOptions, Knowledge, Monitor, Reached, RunEvent, Stage, TestFile, counted,
};
use proviso_languages::arena::{Arena, Goal};
use proviso_languages::{Bench, LanguageError, is_searchable};
use proviso_plans::script::Script;
use proviso_search::{Found, Scripts};

use self::hunt::Hunted;
use crate::check::stage;
use crate::plan::{Departure, Expanded};
use crate::{Aides, EngineError};

/// Once all branches are covered, a search ends after this many candidates that cover no limit either.
const PATIENCE: usize = 4_000;
/// Once all goals are covered, it goes on for this many, which find plainer tests and more paths.
const POLISH: usize = 2_000;
const CURVE_STEP: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct Evolving {
    options: EvolveOptions,
    files: Vec<String>,
    results: Vec<Evolution>,
    tests: Vec<TestFile>,
    warnings: Vec<String>,
}

/// What a search may call on.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub aides: &'a Aides,
    pub code: &'a Code,
    pub knowledge: &'a Knowledge,
    pub monitor: &'a Monitor,
}

impl Evolving {
    pub fn choose(code: &Code, options: Option<&EvolveOptions>) -> Result<Self, EngineError> {
        let Some(options) = options else { return Ok(Self::default()) };
        let all: BTreeSet<_> =
            code.functions().map(|(_, it)| &it.listing.file).filter(|it| is_searchable(it)).collect();
        let is_under = |file: &str, wanted: &str| {
            let wanted = wanted.trim_start_matches("./").trim_end_matches('/');
            ["", ".", file].contains(&wanted) || file.strip_prefix(wanted).is_some_and(|it| it.starts_with('/'))
        };
        let refuse = |place: &str| {
            Err(EngineError::Invalid(format!("{place} has no JavaScript, TypeScript or Python function to search")))
        };
        if let Some(wanted) = options.files.iter().find(|wanted| !all.iter().any(|it| is_under(it, wanted))) {
            return refuse(&format!("“{wanted}”"));
        } else if all.is_empty() {
            return refuse("the repository");
        }
        let is_wanted = |file: &&String| options.files.is_empty() || options.files.iter().any(|it| is_under(file, it));
        Ok(Self {
            options: options.clone(),
            files: all.into_iter().filter(is_wanted).cloned().collect(),
            ..Self::default()
        })
    }

    pub fn run(
        &mut self,
        around: Surroundings<'_>,
        expanded: &[Expanded<'_>],
        bench: &mut dyn Bench,
    ) -> Result<Vec<Departure>, LanguageError> {
        if self.files.is_empty() {
            return Ok(Vec::new());
        }
        stage(around.monitor, Stage::Evolve, || {
            let (mut departures, files) = (Vec::new(), self.files.clone());
            for (done, file) in files.iter().enumerate() {
                around.monitor.advance(Stage::Evolve, done, files.len());
                let is_here = |it: &&Expanded| {
                    let function = around.code.function(&it.bound.binding.driver.function);
                    it.bound.probe.is_ok() && function.is_some_and(|(_, it)| it.listing.file == *file)
                };
                let bound = expanded.iter().filter(is_here).collect_vec();
                let drivers = bound.iter().map(|it| it.bound.binding.driver.clone()).collect_vec();
                match bench.arena("", file, &drivers)? {
                    Ok(mut arena) => departures.extend(self.search(around, file, &bound, arena.as_mut())?),
                    Err(cause) => self.warnings.push(format!("{file} was not searched, because {cause}")),
                }
            }
            let sum = |count: fn(&Evolution) -> usize| self.results.iter().map(count).sum::<usize>();
            let (tests, branches) = (counted(sum(|it| it.tests.len()), "test"), sum(|it| it.branches));
            Ok((format!("{tests}, covering {} of {branches} branches", sum(|it| it.covered)), departures))
        })
    }

    fn search(
        &mut self,
        around: Surroundings<'_>,
        file: &str,
        bound: &[&Expanded<'_>],
        arena: &mut dyn Arena,
    ) -> Result<Vec<Departure>, LanguageError> {
        let EvolveOptions { seconds, evaluations, seed, .. } = self.options;
        let (mut seeds, monitor, goals) =
            (self.seeds(around, file, arena)?, around.monitor, arena.target().goals.clone());
        let mut hunted = Hunted::default();
        for (driver, bound) in bound.iter().enumerate() {
            seeds.extend(hunt::approved(driver, bound, around.knowledge, arena)?);
            hunted.hunt(driver, bound, arena, seed)?;
        }

        let (start, branches) = (Instant::now(), goals.iter().filter(|it| it.is_branch).count());
        let mut result = Evolution { file: file.into(), branches, seeds: seeds.len(), seed, ..Evolution::default() };
        let mut scripts = Scripts::new(arena);
        let mut search = scripts.seeded(seeds, seed)?;
        result.covered_by_seeds = search.covered_branches();
        let mut drawn: Option<(Duration, usize)> = None;
        loop {
            let (now, covered) = (start.elapsed(), search.covered_branches());
            let is_spent = evaluations.map_or(now.as_secs() >= seconds.into(), |most| search.evaluations() >= most);
            let is_over = is_spent
                || covered == branches && search.idle() >= if search.has_covered_all() { POLISH } else { PATIENCE };
            if is_over || drawn.is_none_or(|(then, before)| covered > before && now > then + CURVE_STEP) {
                (drawn, result.milliseconds) = (Some((now, covered)), now.as_millis() as u64);
                let point = Reached { file: file.into(), milliseconds: result.milliseconds, covered, branches };
                monitor.emit(RunEvent::Reached { point });
            }
            if monitor.is_cancelled() {
                return Err(LanguageError::Cancelled);
            } else if is_over {
                break;
            }
            search.advance(&mut scripts)?;
        }
        result.evaluations = search.evaluations();
        let found = scripts.tests(&search)?;
        self.export(result, &goals, &found, &hunted, arena)?;
        Ok(hunted.departures)
    }

    fn seeds(
        &mut self,
        around: Surroundings<'_>,
        file: &str,
        arena: &mut dyn Arena,
    ) -> Result<Vec<Script>, LanguageError> {
        let mut seeds = if self.options.without_own_tests { Vec::new() } else { arena.own_seeds()? };
        let index = around.code.parts.iter().find(|it| it.files.iter().any(|it| it == file));
        if let Some((author, index)) = around.aides.author.as_ref().zip(index) {
            let written = fs::read_to_string(index.path_of(file)).map_err(|cause| cause.to_string()).and_then(|text| {
                let source = TestFile { path: file.into(), text };
                author.seed_tests(index, &source, &arena.sample()).map_err(|cause| cause.to_string())
            });
            match written {
                Ok(texts) => texts.iter().try_for_each(|it| arena.seeds_in(it).map(|own| seeds.extend(own)))?,
                Err(cause) => self.warnings.push(format!("{file} was searched without the model's seeds: {cause}")),
            }
        }
        Ok(seeds)
    }

    /// Only what the exported tests take counts as covered.
    fn export(
        &mut self,
        mut result: Evolution,
        goals: &[Goal],
        found: &[Found],
        hunted: &Hunted,
        arena: &mut dyn Arena,
    ) -> Result<(), LanguageError> {
        let exported = arena.export(&found.iter().map(|it| it.test.clone()).collect_vec())?;
        let kept = exported.iter().flat_map(|(written, places)| places.iter().zip(&written.tests)).collect_vec();
        for (id, goal) in goals.iter().enumerate().filter(|(_, it)| it.is_branch) {
            let test = kept.iter().find(|(at, _)| found[**at].hits.contains(&id)).map(|(_, it)| it.name.clone());
            let branch = Branch { line: goal.line, description: goal.description(), test };
            match branch.test {
                None => result.uncovered.push(branch),
                Some(_) if hunted.is_undocumented(id, goal) => result.undocumented.push(branch),
                Some(_) => {}
            }
        }
        result.covered = result.branches - result.uncovered.len();
        match exported {
            Some((written, _)) => {
                result.tests = written.tests;
                self.tests.push(written.file);
            }
            None if found.is_empty() => {}
            None => self
                .warnings
                .push(format!("None of the tests of {} passed in its runner; the log says why.", result.file)),
        }
        self.results.push(result);
        Ok(())
    }

    pub fn finish(self, checked: &mut Checked) {
        checked.report.evolved = self.results;
        checked.report.warnings.extend(self.warnings);
        checked.tests.extend(self.tests);
    }
}
