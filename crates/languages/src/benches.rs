//! The benches of all of a project's parts, as one. Each driver goes to the part that has its function.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use itertools::Itertools;
use proviso_domain::{Arguments, Driver, FunctionId, Observation, TestFile, TestName, Verdict};

use crate::text::{after_changing_to, below, in_folder};
use crate::{Bench, FilesRun, LanguageError, Opened, Probe, Suite, TestOutcome, TestRun, Written};

pub struct Benches {
    stations: Vec<Station>,
    /// Each with the place of its station.
    probes: Vec<(usize, Probe)>,
}

pub struct Station {
    pub name: String,
    pub folder: String,
    pub files: BTreeSet<String>,
    /// The id that its bench knows each function by.
    pub ids: HashMap<FunctionId, FunctionId>,
    /// Or why it could not be prepared.
    pub bench: Result<Box<dyn Bench>, String>,
}

impl Benches {
    pub fn new(stations: Vec<Station>) -> Self {
        Self { stations, probes: Vec::new() }
    }

    fn ready(&self) -> impl Iterator<Item = (&String, &dyn Bench)> {
        self.stations.iter().filter_map(|it| Some((&it.name, it.bench.as_deref().ok()?)))
    }

    fn station_of(&self, function: &FunctionId) -> Option<usize> {
        self.stations.iter().position(|it| it.ids.contains_key(function))
    }

    fn bench_of(&self, function: &FunctionId) -> Result<(&dyn Bench, &FunctionId), String> {
        let at = self.station_of(function).ok_or_else(|| format!("the repository has no function {function}"))?;
        Ok((self.stations[at].bench.as_deref()?, &self.stations[at].ids[function]))
    }

    fn obstacle(&self, driver: &Driver) -> String {
        self.bench_of(&driver.function).err().unwrap_or_default()
    }
}

impl Station {
    /// Those that are for its functions, with their places, as its bench knows them.
    fn own<'d>(&self, drivers: impl Iterator<Item = &'d Driver>) -> (Vec<usize>, Vec<Driver>) {
        let own =
            |driver: &Driver| Some(Driver { function: self.ids.get(&driver.function)?.clone(), ..driver.clone() });
        drivers.enumerate().filter_map(|(at, driver)| Some((at, own(driver)?))).unzip()
    }
}

impl Bench for Benches {
    fn summary(&self) -> String {
        match self.ready().collect_vec()[..] {
            [(_, only)] if self.stations.len() == 1 => only.summary(),
            ref several => several.iter().map(|(name, bench)| format!("{name}: {}", bench.summary())).join(". "),
        }
    }

    fn is_proven(&self) -> bool {
        self.ready().all(|(_, bench)| bench.is_proven())
    }

    fn fixtures(&self, function: &FunctionId) -> Vec<String> {
        self.bench_of(function).map(|(bench, own)| bench.fixtures(own)).unwrap_or_default()
    }

    fn driver_source(&self, driver: &Driver) -> Result<String, String> {
        let (bench, own) = self.bench_of(&driver.function)?;
        bench.driver_source(&Driver { function: own.clone(), ..driver.clone() })
    }

    fn build_probes(&mut self, drivers: &[Driver]) -> Result<Vec<Result<Probe, String>>, LanguageError> {
        let mut built = drivers.iter().map(|driver| Err(self.obstacle(driver))).collect_vec();
        for (number, station) in self.stations.iter_mut().enumerate() {
            let ((places, own), Ok(bench)) = (station.own(drivers.iter()), &mut station.bench) else { continue };
            for (at, probe) in places.into_iter().zip(bench.build_probes(&own)?) {
                built[at] = probe.map(|probe| {
                    self.probes.push((number, probe));
                    Probe(self.probes.len() - 1)
                });
            }
        }
        Ok(built)
    }

    fn observe(&self, probe: Probe, calls: &[Arguments]) -> Result<Vec<Observation>, LanguageError> {
        let (station, own) = self.probes[probe.0];
        self.stations[station].bench.as_ref().expect("it built the probe").observe(own, calls)
    }

    fn run_tests(&mut self, suites: &[Suite]) -> Result<TestRun, LanguageError> {
        let unbuilt = |suite: &Suite| {
            let output = self.obstacle(&suite.driver);
            let outcome = TestOutcome { test: TestName::default(), verdict: Verdict::DidNotBuild, output };
            vec![outcome; suite.groups.iter().map(|group| group.cases.len()).sum()]
        };
        let mut all = TestRun { files: Vec::new(), outcomes: suites.iter().map(unbuilt).collect() };
        for station in &mut self.stations {
            let (places, drivers) = station.own(suites.iter().map(|suite| &suite.driver));
            let own = places.iter().zip(drivers).map(|(at, driver)| Suite { driver, ..suites[*at].clone() });
            let Ok(bench) = &mut station.bench else { continue };
            let TestRun { files, outcomes } = bench.run_tests(&own.collect_vec())?;
            let moved = |path: &str| if path.is_empty() { String::new() } else { in_folder(&station.folder, path) };
            all.files.extend(files.into_iter().map(|file| TestFile { path: moved(&file.path), ..file }));
            for (at, mut outcomes) in places.into_iter().zip(outcomes) {
                outcomes.iter_mut().for_each(|outcome| outcome.test.file = moved(&outcome.test.file));
                all.outcomes[at] = outcomes;
            }
        }
        Ok(all)
    }

    fn run_files(
        &mut self,
        function: &FunctionId,
        files: &[Written],
        patience: Duration,
    ) -> Result<FilesRun, LanguageError> {
        let station = self.station_of(function).map(|at| &mut self.stations[at]);
        let Some(Station { folder, ids, bench: Ok(bench), .. }) = station else { return Ok(FilesRun::default()) };
        let mut own = files.to_vec();
        own.iter_mut().for_each(|it| it.file.path = below(folder, &it.file.path).into());
        let run = bench.run_files(&ids[function], &own, patience)?;
        Ok(FilesRun {
            faults: run.faults.into_iter().map(|(path, own)| (in_folder(folder, &path), own)).collect(),
            ..run
        })
    }

    fn formatted(&self, function: &FunctionId, file: TestFile) -> Result<TestFile, LanguageError> {
        let Some((at, (bench, own))) = self.station_of(function).zip(self.bench_of(function).ok()) else {
            return Ok(file);
        };
        let path = below(&self.stations[at].folder, &file.path).into();
        Ok(TestFile { text: bench.formatted(own, TestFile { path, text: file.text })?.text, path: file.path })
    }

    fn arena(&mut self, _: &str, file: &str, drivers: &[Driver]) -> Opened<'_> {
        let Some(station) = self.stations.iter_mut().find(|it| it.files.contains(file)) else {
            return Ok(Err("it is no source file of the repository".into()));
        };
        let (_, own) = station.own(drivers.iter());
        match &mut station.bench {
            Ok(bench) => bench.arena(&station.folder, below(&station.folder, file), &own),
            Err(cause) => Ok(Err(cause.clone())),
        }
    }

    fn command(&self, function: &FunctionId, test: &TestName) -> String {
        let Some((at, (bench, own))) = self.station_of(function).zip(self.bench_of(function).ok()) else {
            return String::new();
        };
        let folder = &self.stations[at].folder;
        let test = TestName { file: below(folder, &test.file).into(), name: test.name.clone() };
        after_changing_to(folder, &bench.command(own, &test))
    }

    fn rewrite(&mut self, function: &FunctionId, sources: &[TestFile]) -> Result<bool, LanguageError> {
        let station = self.station_of(function).map(|at| &mut self.stations[at]);
        let Some(Station { folder, ids, bench: Ok(bench), .. }) = station else { return Ok(false) };
        let own = sources.iter().map(|it| TestFile { path: below(folder, &it.path).into(), text: it.text.clone() });
        bench.rewrite(&ids[function], &own.collect_vec())
    }
}
