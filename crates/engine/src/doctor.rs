//! Goes through what a run needs, and says what stands in its way.

use std::sync::{Arc, Mutex, PoisonError};

use itertools::Itertools;
use proviso_bind::Harness;
use proviso_domain::{Checkup, CodeIndex, Diagnosis, Function, Health, Monitor, Observation, RunEvent, counted};
use proviso_languages::{Bench, Codebase, LanguageError, Repositories, Setup};
use proviso_sandbox::{Isolation, Sandbox};

/// How many functions are tried, unless someone asks for more.
pub const SAMPLE: usize = 10;
const SEED: u64 = 1;

/// `sample` is how many public functions to try the built-in drivers on. The monitor only cancels.
pub fn diagnose(repositories: &Repositories, setup: &Setup, sample: usize, monitor: &Monitor) -> Diagnosis {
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
    doctor.examine(repositories, setup, sample, &monitor);
    doctor.diagnosis
}

struct Doctor {
    diagnosis: Diagnosis,
    /// What has been said since the last check.
    log: Arc<Mutex<Vec<String>>>,
}

impl Doctor {
    fn examine(&mut self, repositories: &Repositories, setup: &Setup, sample: usize, monitor: &Monitor) -> Option<()> {
        self.check("Sandbox", Sandbox::new(setup.isolation), |sandbox| match setup.isolation {
            Isolation::None => (Health::Warning, "there is none, so the code can do whatever you can".into()),
            _ => (Health::Ok, format!("{} starts", sandbox.name())),
        })?;
        let codebase = Codebase::read(repositories);
        codebase.iter().flat_map(|it| it.warnings.iter().chain(&it.notes)).for_each(|line| monitor.log(line));
        let codebase = self.check("Language", codebase, |it| {
            (health(it.warnings.is_empty()), it.indexes().map(|index| &index.name).join("; "))
        })?;
        let is_several = codebase.indexes().count() > 1;
        for part in codebase.split() {
            self.examine_part(part, is_several, setup, sample, monitor);
        }
        Some(())
    }

    fn examine_part(
        &mut self,
        part: Codebase,
        is_named: bool,
        setup: &Setup,
        sample: usize,
        monitor: &Monitor,
    ) -> Option<()> {
        let index = part.indexes().next()?;
        let of = if is_named { format!(" of the {}", index.name) } else { String::new() };
        index.warnings.iter().for_each(|warning| monitor.log(warning));
        let found = format!("{} in {}", counted(index.functions.len(), "function"), counted(index.files.len(), "file"));
        self.note(&format!("Code{of}"), health(index.warnings.is_empty()), found);
        let (code, mut bench) = self.check(&format!("Build{of}"), part.prepare(setup, monitor), |(_, bench)| {
            (health(bench.is_proven()), bench.summary())
        })?;
        let tried = try_drivers(&code.parts[0], bench.as_mut(), sample, monitor);
        self.check(&format!("Drivers{of}"), tried, |(reached, tried)| {
            let finding =
                format!("{reached} of {} get a built-in driver that reaches them", counted(*tried, "public function"));
            (health(*reached > 0 || *tried == 0), finding)
        })?;
        Some(())
    }

    fn check<T>(
        &mut self,
        subject: &str,
        result: Result<T, impl ToString>,
        judge: impl FnOnce(&T) -> (Health, String),
    ) -> Option<T> {
        let (health, finding) = result.as_ref().map_or_else(|error| (Health::Failure, error.to_string()), judge);
        self.note(subject, health, finding);
        result.ok()
    }

    fn note(&mut self, subject: &str, health: Health, finding: String) {
        let details = std::mem::take(&mut *self.log.lock().unwrap_or_else(PoisonError::into_inner));
        self.diagnosis.checks.push(Checkup { subject: subject.into(), health, finding, details });
    }
}

fn health(is_well: bool) -> Health {
    if is_well { Health::Ok } else { Health::Warning }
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
    for (harness, (call, set_up)) in harnesses.iter().zip(bench.build_probes(&drivers)?.into_iter().tuples()) {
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
