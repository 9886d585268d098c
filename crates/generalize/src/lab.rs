//! Runs many sketches in a few builds. One that does not build costs the others nothing.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use itertools::Itertools;
use proviso_domain::{Monitor, TestFile};
use proviso_languages::{Bench, Body, FilesRun, LanguageError, Scouted, Sketch, Written, read_notes};

use crate::Origin;

/// A compiler finds some mistakes only once the others are gone.
const MAX_BUILDS: usize = 6;
const PATIENCE: Duration = Duration::from_secs(300);
/// Enough to see most tests that fail one time in two.
const STEADY_RUNS: usize = 4;
const MARK: &str = "grown";

pub struct Lab<'l> {
    pub bench: &'l mut dyn Bench,
    pub monitor: &'l Monitor,
    /// Of the names given out so far.
    serial: usize,
}

#[derive(Clone)]
pub struct Entry<'o> {
    pub origin: &'o Origin<'o>,
    pub sketch: Sketch,
}

#[derive(Default)]
pub struct Ran {
    results: HashMap<String, Option<String>>,
    pub scouted: Scouted,
    /// For a sketch that does not build: the line at fault, and the compiler's words.
    pub refused: HashMap<String, (String, String)>,
    pub output: String,
    pub took: Duration,
}

/// A file, with a function of the part that it is in.
pub(crate) type Built<'o> = (&'o Origin<'o>, Written);

impl Ran {
    /// Nothing if it did not run. A test with a table fails with any of its rows.
    pub fn passed(&self, name: &str) -> Option<bool> {
        match self.results.get(name) {
            Some(failure) => Some(failure.is_none()),
            None => self.rows(name).map(Option::is_none).min(),
        }
    }

    /// Why it did not pass.
    pub fn complaint(&self, name: &str) -> &str {
        let failure = self.results.get(name).into_iter().chain(self.rows(name)).flatten().next();
        failure.or(self.refused.get(name).map(|(_, message)| message)).unwrap_or(&self.output)
    }

    fn rows(&self, name: &str) -> impl Iterator<Item = &Option<String>> {
        self.results
            .iter()
            .filter(move |(own, _)| own.strip_prefix(name).is_some_and(|it| it.starts_with('[')))
            .map(|(_, it)| it)
    }

    fn add(&mut self, run: FilesRun) {
        self.results.extend(run.results);
        self.scouted.extend(read_notes(&run.notes));
        self.output += &run.output;
    }
}

impl<'l> Lab<'l> {
    pub fn new(bench: &'l mut dyn Bench, monitor: &'l Monitor) -> Self {
        Self { bench, monitor, serial: 0 }
    }

    /// Under a name that no other test has, and that nobody will read.
    pub fn entry<'o>(&mut self, origin: &'o Origin<'o>, body: Body) -> Entry<'o> {
        self.serial += 1;
        let name = origin.source.test_name(
            if origin.test().name.starts_with("Test") { "Test" } else { "test" },
            &format!("trial {}", self.serial),
            1,
        );
        Entry { origin, sketch: Sketch { origin: origin.at, name, comments: Vec::new(), body } }
    }

    pub fn run(&mut self, entries: &[Entry<'_>]) -> Result<Ran, LanguageError> {
        Ok(self.build_and_run(entries)?.0)
    }

    /// Also gives the files that built.
    pub(crate) fn build_and_run<'o>(&mut self, entries: &[Entry<'o>]) -> Result<(Ran, Vec<Built<'o>>), LanguageError> {
        let (mut ran, mut built) = (Ran::default(), Vec::new());
        let (mut pending, broken): (Vec<_>, Vec<_>) =
            entries.iter().partition(|it| it.origin.source.parses(it.origin.index, &it.sketch));
        ran.refused
            .extend(broken.iter().map(|it| (it.sketch.name.clone(), (String::new(), "it does not parse".into()))));
        for _ in 0..MAX_BUILDS {
            let (files, mut again) = (write(&pending), Vec::new());
            let start = Instant::now();
            for run in self.run_built(&files.iter().collect_vec(), PATIENCE)? {
                for (origin, written) in &files {
                    for fault in run.faults.get(&written.file.path).into_iter().flatten() {
                        let line =
                            written.file.text.lines().nth((fault.line as usize).wrapping_sub(1)).unwrap_or_default();
                        let blamed =
                            written.sketch_at(fault.line).map_or(&written.tests[..], |at| &written.tests[at..=at]);
                        for test in blamed {
                            ran.refused
                                .entry(test.name.clone())
                                .or_insert((line.trim().into(), fault.message.trim().into()));
                        }
                        again.push(&origin.source.path);
                    }
                }
                ran.add(run);
            }
            ran.took = ran.took.max(start.elapsed());
            // In Go, one file's fault keeps the others of its package from running.
            let is_stopped = |(origin, it): &Built| {
                again.contains(&&origin.source.path)
                    || !again.is_empty() && it.tests.iter().all(|it| ran.passed(&it.name).is_none())
            };
            let stopped = files.iter().filter(|it| is_stopped(it)).map(|(origin, _)| &origin.source.path).collect_vec();
            pending
                .retain(|it| stopped.contains(&&it.origin.source.path) && !ran.refused.contains_key(&it.sketch.name));
            built.extend(files.iter().filter(|(origin, _)| !stopped.contains(&&origin.source.path)).cloned());
            if pending.is_empty() {
                break;
            }
        }
        Ok((ran, built))
    }

    /// Files that are known to build.
    pub(crate) fn run_again(&mut self, files: &[&Built<'_>], patience: Duration) -> Result<Ran, LanguageError> {
        let mut ran = Ran::default();
        self.run_built(files, patience)?.into_iter().for_each(|run| ran.add(run));
        Ok(ran)
    }

    fn run_built(&mut self, files: &[&Built<'_>], patience: Duration) -> Result<Vec<FilesRun>, LanguageError> {
        if self.monitor.is_cancelled() {
            return Err(LanguageError::Cancelled);
        }
        let parts = files.iter().into_group_map_by(|(origin, _)| &origin.index.name).into_values();
        let run = |own: Vec<&&Built>| {
            self.bench.run_files(&own[0].0.function.id, &own.iter().map(|(_, it)| it.clone()).collect_vec(), patience)
        };
        parts.map(run).collect()
    }

    /// For each initial test, nothing if it passes every time, and else what is wrong with it.
    pub fn vet(&mut self, origins: &[&Origin<'_>]) -> Result<Vec<Option<String>>, LanguageError> {
        let entries = origins.iter().map(|origin| self.entry(origin, Body::AsIs)).collect_vec();
        let (first, files) = self.build_and_run(&entries)?;
        let later = (1..STEADY_RUNS).map(|_| self.run_again(&files.iter().collect_vec(), PATIENCE));
        let runs: Vec<_> = [Ok(first)].into_iter().chain(later).try_collect()?;
        let verdict = |Entry { sketch, .. }: &Entry| {
            let failed = runs.iter().filter(|run| run.passed(&sketch.name) != Some(true)).collect_vec();
            let said = failed.first()?.complaint(&sketch.name).lines().next().unwrap_or_default();
            Some(match (failed.len(), runs[0].passed(&sketch.name)) {
                (STEADY_RUNS, None) => format!("it does not run here: {said}"),
                (STEADY_RUNS, _) => format!("it fails: {said}"),
                (count, _) => format!("it is flaky: it failed in {count} of {STEADY_RUNS} runs"),
            })
        };
        Ok(entries.iter().map(verdict).collect())
    }

    /// The files of these tests, as they are handed over.
    pub fn files(&self, entries: &[&Entry<'_>]) -> Result<Vec<(TestFile, Vec<String>)>, LanguageError> {
        let finished = |(origin, written): Built| {
            Ok((
                self.bench.formatted(&origin.function.id, written.file)?,
                written.tests.into_iter().map(|it| it.name).collect(),
            ))
        };
        write(entries).into_iter().map(finished).collect()
    }
}

fn write<'o>(entries: &[&Entry<'o>]) -> Vec<Built<'o>> {
    let by_file =
        entries.iter().into_group_map_by(|it| &it.origin.source.path).into_iter().sorted_by_key(|(path, _)| *path);
    let file = |own: Vec<&&Entry<'o>>| {
        let origin = own[0].origin;
        (origin, origin.source.write(origin.index, MARK, &own.iter().map(|it| &it.sketch).collect_vec()))
    };
    by_file.map(|(_, own)| file(own)).collect()
}
