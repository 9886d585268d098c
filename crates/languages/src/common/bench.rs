//! Builds probes and calls them.

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::Duration;

use itertools::Itertools;
use proviso_domain::{Arguments, Driver, Function, FunctionId, Observation, TestFile, TestName};

use super::worker::{Reply, Worker};
use super::{Catalog, Kit, Placement, Workshop, Writer, messages, wire};
use crate::arena::{Arena, Session};
use crate::text::name_of;
use crate::{Bench, FilesRun, LanguageError, Opened, Probe, Suite, TestRun, Written};

const CALL_TIME: Duration = Duration::from_secs(5);
/// It may have to start a test runner, and compile all that the probe imports.
const LOAD_TIME: Duration = Duration::from_secs(180);
/// A call that kills the worker costs a new one. After this many, the remaining calls are not run.
const MAX_DEATHS: usize = 5;
const MAX_MESSAGE_BYTES: usize = 2000;
/// Starts the message of a call that took the whole process down.
pub(crate) const DIED: &str = "the process ended";

pub struct CommonBench {
    // Before the workshop, so that they end before their folder is removed.
    workers: RefCell<HashMap<String, Worker>>,
    pub(crate) workshop: Workshop,
    pub(crate) kit: Box<dyn Kit>,
    pub(crate) catalog: Catalog,
    probes: Vec<Built>,
    /// By the driver as JSON.
    known: HashMap<String, Result<Probe, String>>,
    /// The text of each whole test file as it was last compiled.
    pub(crate) compiled: HashMap<String, String>,
    summary: String,
}

struct Built {
    driver: Driver,
    placement: Placement,
    path: String,
}

impl CommonBench {
    pub fn new(workshop: Workshop, kit: impl Kit + 'static, catalog: Catalog, summary: String) -> Self {
        let (workers, probes, known, compiled) = Default::default();
        Self { workers, workshop, kit: Box::new(kit), catalog, probes, known, compiled, summary }
    }

    pub(crate) fn function(&self, driver: &Driver) -> Result<&Function, String> {
        self.catalog
            .index
            .functions
            .get(&driver.function)
            .ok_or_else(|| format!("the repository has no function {}", driver.function))
    }

    pub(crate) fn place(&self, function: &Function) -> Placement {
        self.place_as(&function.listing.file, "prd")
    }

    /// Under a name that the repository does not use.
    pub(crate) fn place_as(&self, source: &str, mark: &str) -> Placement {
        let marks = [mark.to_owned()].into_iter().chain((2..).map(|copy: u32| format!("{mark}{copy}")));
        let mut places = marks.map(|mark| self.kit.place(source, &mark));
        places
            .find(|it| self.workshop.original.join(&it.file).symlink_metadata().is_err())
            .expect("the numbers never end")
    }

    /// A new worker loads the code anew.
    pub(crate) fn dismiss_workers(&self) {
        self.workers.borrow_mut().clear();
    }

    /// Sends a request about a file to its unit's worker, which loads the file first.
    pub(crate) fn ask(
        &self,
        placement: &Placement,
        path: &str,
        request: Option<(&str, &[String])>,
    ) -> Result<Reply, LanguageError> {
        self.ask_within(placement, path, request, CALL_TIME)
    }

    pub(crate) fn has_loaded(&self, placement: &Placement, path: &str) -> bool {
        let file = self.workshop.path(path).display().to_string();
        self.workers.borrow().get(&placement.unit).is_some_and(|worker| worker.loaded.contains(&file))
    }

    pub(crate) fn ask_within(
        &self,
        placement: &Placement,
        path: &str,
        request: Option<(&str, &[String])>,
        patience: Duration,
    ) -> Result<Reply, LanguageError> {
        let (mut workers, file) = (self.workers.borrow_mut(), self.workshop.path(path).display().to_string());
        let mut worker = match workers.remove(&placement.unit) {
            Some(worker) => worker,
            None => Worker::start(&self.workshop, self.kit.worker(&self.workshop, placement)?)?,
        };
        let mut reply = Reply::Said(vec!["ready".into()]);
        if !worker.loaded.contains(&file) {
            reply = worker.ask(&self.workshop, &["load".into(), file.clone()], LOAD_TIME)?;
        }
        if matches!(&reply, Reply::Said(texts) if texts[0] == "ready") {
            worker.loaded.insert(file.clone());
            if let Some((verb, rest)) = request {
                reply = worker.ask(&self.workshop, &[&[verb.into(), file], rest].concat(), patience)?;
            }
        }
        if let Reply::Said(_) = reply {
            workers.insert(placement.unit.clone(), worker);
        }
        Ok(reply)
    }

    pub(crate) fn message(&self, text: &str) -> String {
        let text = self.workshop.tidied(text.trim());
        text[..text.floor_char_boundary(MAX_MESSAGE_BYTES)].into()
    }

    fn draft(&self, driver: &Driver, number: usize) -> Result<(Built, TestFile), String> {
        let function = self.function(driver)?;
        let (placement, dialect) = (self.place(function), self.kit.dialect(function));
        let path = self.kit.probe_path(&placement, number);
        let mut w = Writer::new(&self.catalog, &*dialect, function, &path);
        let name = w.top.claim("drive");
        let closure = w.driver(&name, driver)?;
        let (text, call) = (dialect.driver(&mut w, closure), w.probed(&name, driver));
        let text = dialect.probe(&mut w, &text, &call, driver.returns.as_ref());
        Ok((Built { driver: driver.clone(), placement, path: path.clone() }, TestFile { path, text }))
    }

    fn observation(&self, driver: &Driver, reply: Reply) -> Observation {
        let texts = match reply {
            Reply::Said(texts) => texts,
            Reply::Silence => return Observation::TimedOut,
            Reply::Died(words) => {
                return Observation::Crashed { message: self.message(&format!("{DIED}: {words}")), in_focal: false };
            }
        };
        let [kind, text, stack] = [0, 1, 2].map(|at| texts.get(at).map_or("", String::as_str));
        let is_on = |function: &Function| {
            let name = function.symbol.name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
            let file = name_of(&function.listing.file);
            // Source maps rename frames, so the innermost counts by its file alone, unless it is a constructor's.
            let innermost = stack.lines().find(|frame| frame.trim_start().starts_with("at "));
            stack.lines().any(|frame| frame.contains(file) && frame.contains(name))
                || innermost
                    .is_some_and(|frame| frame.contains(file) && !frame.contains("new ") && !frame.contains("<init>"))
        };
        match kind {
            "returned" => Observation::Returned(driver.returns.as_ref().map(|ty| wire::read(&self.catalog, text, ty))),
            "refused" if driver.can_refuse => Observation::Refused(self.message(text)),
            _ => Observation::Crashed {
                message: self.message(text),
                in_focal: kind == "crashed" && self.function(driver).is_ok_and(is_on),
            },
        }
    }
}

impl Bench for CommonBench {
    fn summary(&self) -> String {
        self.summary.clone()
    }

    fn fixtures(&self, _: &FunctionId) -> Vec<String> {
        self.catalog.fixtures.clone()
    }

    fn driver_source(&self, driver: &Driver) -> Result<String, String> {
        let function = self.function(driver)?;
        let (placement, dialect) = (self.place(function), self.kit.dialect(function));
        let mut w = Writer::new(&self.catalog, &*dialect, function, &placement.file);
        let closure = w.driver("drive", driver)?;
        // Source text knows its parameters by the header's names.
        let renamed = closure
            .signature
            .parameters
            .iter()
            .zip(&driver.parameters)
            .filter(|((own, _), given)| *own != given.name)
            .collect_vec();
        let first = w.apart(|w| {
            for ((own, ty), given) in renamed {
                let line = dialect.declare(w, own, ty, given.name.clone(), false);
                w.statement(&line);
            }
        });
        Ok(format!("{first}\n{}", closure.body).trim_start().into())
    }

    fn build_probes(&mut self, drivers: &[Driver]) -> Result<Vec<Result<Probe, String>>, LanguageError> {
        let key = |driver: &Driver| serde_json::to_string(driver).expect("a driver is plain data");
        let mut drafts = Vec::new();
        for driver in
            drivers.iter().unique_by(|it| key(it)).filter(|it| !self.known.contains_key(&key(it))).collect_vec()
        {
            match self.draft(driver, self.known.len() + drafts.len()) {
                Ok(draft) => drafts.push(draft),
                Err(cause) => _ = self.known.insert(key(driver), Err(cause)),
            }
        }
        drafts.iter().try_for_each(|(_, file)| self.workshop.write(file))?;
        let mut errors = HashMap::new();
        for (unit, own) in drafts.iter().map(|(built, file)| (&built.placement.unit, file)).into_group_map() {
            errors.extend(self.kit.compile(&self.workshop, unit, &own)?);
        }
        for (built, _) in drafts {
            let error = match errors.remove(&built.path) {
                Some(faults) => Some(messages(&faults)),
                None => match self.ask(&built.placement, &built.path, None)? {
                    Reply::Said(texts) => texts.into_iter().nth(1),
                    Reply::Silence => Some("loading the code took too long".into()),
                    Reply::Died(words) => Some(format!("{DIED} while the code was loaded: {words}")),
                },
            };
            let error = error.map(|error| self.message(&error).replace(&built.path, "the driver"));
            self.known.insert(key(&built.driver), error.map_or(Ok(Probe(self.probes.len())), Err));
            self.probes.push(built);
        }
        Ok(drivers.iter().map(|driver| self.known[&key(driver)].clone()).collect())
    }

    fn observe(&self, probe: Probe, calls: &[Arguments]) -> Result<Vec<Observation>, LanguageError> {
        let (Built { driver, placement, path }, mut deaths) = (&self.probes[probe.0], 0);
        let observe = |call: &Arguments| {
            let texts = match wire::encode(&self.catalog, &driver.parameters, call) {
                _ if deaths >= MAX_DEATHS => return Ok(Observation::NotRun),
                Ok(texts) => texts,
                Err(message) => return Ok(Observation::Crashed { message, in_focal: false }),
            };
            let reply = self.ask(placement, path, Some(("call", &texts)))?;
            deaths += match reply {
                Reply::Said(_) => 0,
                Reply::Died(_) => 1,
                Reply::Silence => MAX_DEATHS,
            };
            Ok(self.observation(driver, reply))
        };
        calls.iter().map(observe).collect()
    }

    fn run_tests(&mut self, suites: &[Suite]) -> Result<TestRun, LanguageError> {
        let probes = self.build_probes(&suites.iter().map(|suite| suite.driver.clone()).collect_vec())?;
        self.test(suites, probes)
    }

    fn run_files(&mut self, _: &FunctionId, files: &[Written], patience: Duration) -> Result<FilesRun, LanguageError> {
        self.run_whole(files, patience)
    }

    fn formatted(&self, _: &FunctionId, mut file: TestFile) -> Result<TestFile, LanguageError> {
        self.format([&mut file])?;
        Ok(file)
    }

    fn arena(&mut self, folder: &str, file: &str, drivers: &[Driver]) -> Opened<'_> {
        Ok(Session::open(self, folder, file, drivers)?.map(|session| Box::new(session) as Box<dyn Arena>))
    }

    fn command(&self, function: &FunctionId, test: &TestName) -> String {
        let unit = self.catalog.index.functions.get(function).map(|function| self.place(function).unit);
        self.kit.command(&self.workshop, &unit.unwrap_or_default(), test)
    }

    fn rewrite(&mut self, function: &FunctionId, sources: &[TestFile]) -> Result<bool, LanguageError> {
        self.dismiss_workers();
        sources.iter().try_for_each(|source| self.workshop.write(source))?;
        let unit = self.catalog.index.functions.get(function).map(|function| self.place(function).unit);
        Ok(self.kit.compile(&self.workshop, &unit.unwrap_or_default(), &sources.iter().collect_vec())?.is_empty())
    }
}
