//! The arena as a bench provides it: one file instrumented in the copy, and a probe in the worker that runs scripts.

mod exporting;
mod protocol;
mod seeding;

use std::collections::BTreeMap;
use std::time::Duration;

use itertools::Itertools;
use proviso_domain::{Arguments, Driver, Observation, TestFile};
use proviso_plans::script::{Script, Step, Term};
use serde_json::json;

use self::protocol::{RawSighting, RawSteps, RawTrace, shared, sighting, trace};
use super::api::{Api, Reflected, files_of_types};
use super::branches::instrument;
use super::harvest::harvest;
use super::*;
use crate::common::{CommonBench, Placement};
use crate::scripts::parse;
use crate::{Bench, Probe, with_clocks_moved};

/// Of the files round the target that are loaded with it.
const MAX_FILES: usize = 24;
const BATCH_TIME: Duration = Duration::from_secs(6);
const LOAD_TIME: Duration = Duration::from_secs(180);

pub struct Session<'b> {
    bench: &'b mut CommonBench,
    habitat: Box<dyn Habitat>,
    /// What the paths that are handed out start with.
    folder: String,
    /// The files that are changed in the copy, as they were. The first is the target.
    originals: Vec<TestFile>,
    placement: Placement,
    runtime: String,
    /// Nearest first.
    near: Vec<String>,
    /// By local name. The one without a name is only loaded, and first.
    imports: BTreeMap<String, Import>,
    drivers: Vec<(Driver, Option<Probe>)>,
    target: Target,
}

/// What a name stands for: a function with its static methods, or a value of some shape. Nothing if it does not load.
type Binding = Option<(Vec<Reflected>, String)>;

impl<'b> Session<'b> {
    /// The inner error says why this file cannot be searched.
    pub fn open(
        bench: &'b mut CommonBench,
        folder: &str,
        path: &str,
        drivers: &[Driver],
    ) -> Result<Result<Self, String>, LanguageError> {
        let habitat = bench.kit.habitat(&bench.workshop, &bench.catalog, path);
        let (Some(habitat), Some(file)) = (habitat, parse(path, &bench.workshop.read(path))) else {
            return Ok(Err("search is for JavaScript, TypeScript and Python".into()));
        };
        let probes = bench.build_probes(drivers)?.into_iter().map(Result::ok);
        let ((text, goals), runtime) = (instrument(&file), habitat.runtime());
        let originals = vec![TestFile { path: path.into(), text: bench.workshop.read(path) }];
        bench.dismiss_workers();
        bench.workshop.write(&runtime)?;
        let mut session = Self {
            placement: bench.place_as(path, "evolved"),
            drivers: drivers.iter().cloned().zip(probes).collect(),
            target: Target {
                goals,
                is_loosely_typed: path.ends_with("js") || path.ends_with("jsx"),
                ..Target::default()
            },
            runtime: runtime.path,
            folder: folder.into(),
            near: Vec::new(),
            imports: BTreeMap::new(),
            bench,
            habitat,
            originals,
        };
        session.bench.workshop.write(&TestFile { path: path.into(), text })?;
        Ok(session.survey(file)?.map(|()| session))
    }

    /// Loads the file and those round it, and names all that they export.
    fn survey(&mut self, file: SourceFile) -> Result<Result<(), String>, LanguageError> {
        let (catalog, path) = (&self.bench.catalog, file.path.clone());
        let imported =
            self.habitat.imports(&file).into_iter().map(|it| it.from).filter(|it| catalog.index.files.contains(it));
        let (entry, own) = (self.habitat.entry().filter(|it| *it != path), harvest(std::slice::from_ref(&file)));
        self.near = files_of_types(catalog, &path, &own)
            .into_iter()
            .chain(entry.clone())
            .chain(imported)
            .unique()
            .take(MAX_FILES)
            .collect();
        let others = self.near[1..].iter().filter_map(|it| parse(it, &self.bench.workshop.read(it)));
        self.target.harvest = harvest(&[file].into_iter().chain(others).collect_vec());
        self.target.records = Api::new(catalog, &*self.habitat, &self.near).records();

        let first = entry.map(|from| Import { local: String::new(), from, member: None });
        self.bind(first.into_iter().chain(self.habitat.standard()).collect(), false)?;
        for (at, from) in self.near.clone().into_iter().enumerate() {
            match self.exports_of(&from)? {
                Err(cause) if at == 0 => return Ok(Err(format!("it does not load: {cause}"))),
                _ => {}
            }
        }
        Ok(Ok(()))
    }

    fn exports_of(&mut self, from: &str) -> Result<Result<(), String>, LanguageError> {
        let exports =
            self.ask::<Vec<(Option<String>, String)>>(json!(["exports", self.habitat.address(from)]), LOAD_TIME)?;
        let exports = match exports {
            Ok(exports) => exports,
            Err(cause) => return Ok(Err(cause)),
        };
        let stem = crate::text::camel_case(crate::text::name_of(from).split('.').next().unwrap_or(from));
        let import = |(member, local): (Option<String>, String)| Import {
            local: if local.is_empty() { stem.clone() } else { local },
            from: from.into(),
            member,
        };
        let free = exports
            .into_iter()
            .map(import)
            .filter(|it| !self.imports.contains_key(&it.local))
            .unique_by(|it| it.local.clone());
        self.bind(free.collect(), true).map(Ok)
    }

    /// With `are_offered`, search is told of them.
    fn bind(&mut self, imports: Vec<Import>, are_offered: bool) -> Result<(), LanguageError> {
        let bound = self.ask::<Vec<Binding>>(self.binding(imports.iter()), LOAD_TIME)?.unwrap_or_default();
        let api = Api::new(&self.bench.catalog, &*self.habitat, &self.near);
        for (import, (functions, shape)) in
            imports.into_iter().zip(bound).filter_map(|(import, it)| Some((import, it?)))
        {
            let name = |at: usize, it: &Reflected| {
                if at == 0 { import.local.clone() } else { format!("{}.{}", import.local, it.name) }
            };
            if are_offered {
                self.target
                    .functions
                    .extend(functions.iter().enumerate().map(|(at, it)| api.callable(name(at, it), it)));
                self.target.values.extend(functions.is_empty().then(|| (Term::name(&import.local), shape)));
            }
            self.imports.insert(import.local.clone(), import);
        }
        Ok(())
    }

    fn restore(&mut self) -> Result<(), LanguageError> {
        self.bench.dismiss_workers();
        self.originals.iter().try_for_each(|file| self.bench.workshop.write(file))
    }
}

impl Arena for Session<'_> {
    fn target(&self) -> &Target {
        &self.target
    }

    fn own_seeds(&mut self) -> Result<Vec<Script>, LanguageError> {
        self.seeds_of_tests()
    }

    fn seed_of(&mut self, driver: usize, arguments: &Arguments) -> Result<Option<Script>, LanguageError> {
        self.seed_of_driver(driver, arguments)
    }

    fn export(&mut self, tests: &[Evolved]) -> Result<Option<(Written, Vec<usize>)>, LanguageError> {
        self.passing(tests)
    }

    fn seeds_in(&mut self, text: &str) -> Result<Vec<Script>, LanguageError> {
        parse(&self.placement.file, text).map_or(Ok(Vec::new()), |file| self.read_seeds(&file))
    }

    fn run(&mut self, scripts: &[&[Step]]) -> Result<Vec<Execution>, LanguageError> {
        let ending = |(letter, is_inside, word): (char, bool, String)| match letter {
            'g' => Ending::Gave(word, is_inside),
            's' => Ending::Skipped,
            _ => Ending::Threw { is_meant: letter == 'r', is_inside, member: Some(word).filter(|it| !it.is_empty()) },
        };
        let execution = |(raw, steps): (RawTrace, RawSteps)| Execution {
            trace: trace(raw),
            steps: steps.into_iter().map(ending).collect(),
        };
        Ok(self.each("run", scripts, false)?.into_iter().map(|it| it.map(execution).unwrap_or_default()).collect())
    }

    fn follow(&mut self, driver: usize, arguments: &Arguments) -> Result<(Observation, Trace), LanguageError> {
        let (Some(probe), Ok(())) = (self.drivers[driver].1, self.ask(json!(["begin"]), BATCH_TIME)?) else {
            return Ok((Observation::NotRun, Trace::default()));
        };
        let seen = self.bench.observe(probe, std::slice::from_ref(arguments))?.remove(0);
        // Nothing if it was stopped for taking too many steps, which is no fault of the code's.
        Ok(self
            .ask(json!(["end"]), BATCH_TIME)?
            .ok()
            .flatten()
            .map_or((Observation::NotRun, Trace::default()), |raw| (seen, trace(raw))))
    }

    fn observe(&mut self, scripts: &[&[Step]]) -> Result<Vec<Option<Sighting>>, LanguageError> {
        let mut runs = vec![self.each::<Vec<RawSighting>>("observe", scripts, false)?];
        // The second run has a process of its own, and later clocks.
        self.restore()?;
        for path in &self.bench.catalog.index.files {
            let text = self.bench.workshop.read(path);
            if let Some(moved) = with_clocks_moved(path, &text) {
                self.originals.push(TestFile { path: path.clone(), text });
                self.bench.workshop.write(&TestFile { path: path.clone(), text: moved })?;
            }
        }
        runs.push(self.each("observe", scripts, true)?);
        self.restore()?;
        let common = |at: usize| {
            let all = runs.iter().map(|run| run[at].clone()).collect::<Option<Vec<_>>>()?;
            all.into_iter().flatten().map(|raw| Some(sighting(raw))).reduce(|a, b| shared(a?, &b?))?
        };
        Ok((0..scripts.len()).map(common).collect())
    }

    fn spelling(&self) -> &'static Spelling {
        self.habitat.spelling()
    }

    fn failing(&self, class: Option<&str>) -> Term {
        self.habitat.failing(class)
    }

    fn sample(&self) -> TestFile {
        self.write(&[]).file
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        // A copy that cannot be written to fails the next step that needs it, with its cause.
        self.restore().ok();
    }
}
