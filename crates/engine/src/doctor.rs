//! Goes through what a run needs, and says what stands in its way.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use itertools::Itertools;
use proviso_bind::Harness;
use proviso_domain::{Checkup, CodeIndex, Diagnosis, Function, Health, Monitor, Observation, RunEvent, counted};
use proviso_languages::{Bench, LanguageError, Setup};
use proviso_sandbox::{Isolation, Sandbox};

/// How many functions are tried, unless someone asks for more.
pub const SAMPLE: usize = 10;
const SEED: u64 = 1;

/// `sample` is how many public functions to try the built-in drivers on. The monitor only cancels.
pub fn diagnose(repository: &Path, setup: &Setup, sample: usize, monitor: &Monitor) -> Diagnosis {
    let log = Arc::new(Mutex::new(Vec::new()));
    let monitor = monitor.with_listener({
        let log = log.clone();
        move |event| {
            if let RunEvent::Log { line } = event {
                log.lock().unwrap_or_else(PoisonError::into_inner).push(line);
            }
        }
    });
    let mut doctor = Doctor { diagnosis: Diagnosis::default(), log };
    doctor.examine(repository, setup, sample, &monitor);
    doctor.diagnosis
}

struct Doctor {
    diagnosis: Diagnosis,
    /// What has been said since the last check.
    log: Arc<Mutex<Vec<String>>>,
}

impl Doctor {
    fn examine(&mut self, repository: &Path, setup: &Setup, sample: usize, monitor: &Monitor) -> Option<()> {
        self.check("Sandbox", Sandbox::new(setup.isolation), |_| match setup.isolation {
            Isolation::Sandboxed => (Health::Ok, "bubblewrap starts".into()),
            Isolation::None => (Health::Warning, "there is none, so the code can do whatever you can".into()),
        })?;
        let language =
            self.check("Language", proviso_languages::detect(repository), |it| (Health::Ok, it.name().into()))?;
        let index = language.index(repository);
        index.iter().flat_map(|index| &index.warnings).for_each(|warning| monitor.log(warning));
        let index = self.check("Code", index, |index| {
            let found =
                format!("{} in {}", counted(index.functions.len(), "function"), counted(index.files.len(), "file"));
            (if index.warnings.is_empty() { Health::Ok } else { Health::Warning }, found)
        })?;
        let mut bench = self.check("Build", language.prepare(repository, setup, monitor), |bench| {
            (if bench.is_proven() { Health::Ok } else { Health::Warning }, bench.summary())
        })?;
        let tried = try_drivers(&index, bench.as_mut(), sample, monitor);
        self.check("Drivers", tried, |(reached, tried)| {
            let finding =
                format!("{reached} of {} get a built-in driver that reaches them", counted(*tried, "public function"));
            (if *reached == 0 && *tried > 0 { Health::Warning } else { Health::Ok }, finding)
        })?;
        Some(())
    }

    fn check<T>(
        &mut self,
        subject: &'static str,
        result: Result<T, impl ToString>,
        judge: impl FnOnce(&T) -> (Health, String),
    ) -> Option<T> {
        let (health, finding) = result.as_ref().map_or_else(|error| (Health::Failure, error.to_string()), judge);
        let details = std::mem::take(&mut *self.log.lock().unwrap_or_else(PoisonError::into_inner));
        self.diagnosis.checks.push(Checkup { subject, health, finding, details });
        result.ok()
    }
}

/// How many of a seeded sample are reached, and its size. Each that is not is logged with the reason.
fn try_drivers(
    index: &CodeIndex,
    bench: &mut dyn Bench,
    count: usize,
    monitor: &Monitor,
) -> Result<(usize, usize), LanguageError> {
    let mut functions = index.functions.values().filter(|function| function.public).collect_vec();
    fastrand::Rng::with_seed(SEED).shuffle(&mut functions);
    functions.truncate(count);
    let missed =
        |function: &Function, why: &str| monitor.log(format!("{}: {}", function.id, why.lines().take(3).join(" ")));
    let harnesses = functions
        .iter()
        .filter_map(|it| Harness::lenient(index, it).inspect_err(|why| missed(it, why)).ok())
        .collect_vec();
    let drivers = harnesses.iter().flat_map(|it| [it.driver(&it.outputs[0]), it.set_up()]).collect_vec();
    let mut reached = 0;
    for (harness, (call, set_up)) in harnesses.iter().zip(bench.build_probes(index, &drivers)?.into_iter().tuples()) {
        let observe = |probe| Ok::<_, LanguageError>(bench.observe(probe, &[harness.plain_arguments()])?.remove(0));
        let seen = call.map_or_else(|message| Ok(Observation::Crashed { message, in_focal: false }), observe)?;
        match seen {
            Observation::Returned(_) | Observation::Crashed { in_focal: true, .. } => reached += 1,
            // A constructor can refuse too.
            Observation::Refused(_) if matches!(set_up.map(observe), Ok(Ok(Observation::Returned(_)))) => reached += 1,
            Observation::Refused(why) | Observation::Crashed { message: why, .. } => missed(harness.function, &why),
            Observation::TimedOut | Observation::NotRun => missed(harness.function, "no answer in time"),
        }
    }
    Ok((reached, functions.len()))
}
