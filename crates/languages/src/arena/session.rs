//! The arena as a bench provides it: one file instrumented in the copy, and a probe in the worker that runs scripts.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use itertools::Itertools;
use proviso_domain::{Arguments, Driver, Observation, TestFile, TestName};
use proviso_plans::expectation::{Fact, Refusal};
use proviso_plans::script::{Script, Step, Term, words_of};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use super::api::{Api, Reflected, ReflectedShape, files_of_types};
use super::branches::instrument;
use super::harvest::harvest;
use super::*;
use crate::common::{CommonBench, Placement, Reply, Writer};
use crate::scripts::parse;
use crate::text::{Names, in_folder};
use crate::{Bench, Probe, is_incidental, with_clocks_moved};

/// Of the files round the target that are loaded with it.
const MAX_FILES: usize = 24;
const MAX_SEED_FILES: usize = 12;
const MAX_BATCH_BYTES: usize = 36_000;
const MAX_BATCH: usize = 32;
const BATCH_TIME: Duration = Duration::from_secs(6);
const LOAD_TIME: Duration = Duration::from_secs(180);
const EXPORT_ROUNDS: usize = 4;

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

#[derive(Deserialize)]
struct Answer<T> {
    answer: T,
    /// Those that the runtime has not described before.
    shapes: BTreeMap<String, ReflectedShape>,
}

/// What a name stands for: a function with its static methods, or a value of some shape. Nothing if it does not load.
type Binding = Option<(Vec<Reflected>, String)>;
type RawTrace = (Vec<GoalId>, Vec<(GoalId, f64, Json, Json)>);
/// For each step: a letter for how it ended, whether it ran any of the file, and a shape or a member.
type RawSteps = Vec<(char, bool, String)>;
type RawFacts = Vec<(String, String)>;
/// For each step whether it was awaited, its refusal and its facts; then the changes.
type RawSighting = (Vec<(bool, Option<(String, String)>, RawFacts)>, RawFacts);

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

    fn binding<'i>(&self, imports: impl Iterator<Item = &'i Import>) -> Json {
        json!(["bind", imports.map(|it| json!([it.local, self.habitat.address(&it.from), it.member])).collect_vec()])
    }

    /// A worker that has died is replaced first. The inner error is what the runtime said, or why it said nothing.
    fn ask<T: DeserializeOwned>(
        &mut self,
        request: Json,
        patience: Duration,
    ) -> Result<Result<T, String>, LanguageError> {
        let send = |request: &Json, patience| {
            self.bench.ask_within(&self.placement, &self.runtime, Some(("call", &[request.to_string()])), patience)
        };
        if !self.bench.has_loaded(&self.placement, &self.runtime) {
            let root = self.bench.workshop.path("");
            send(
                &json!(["open", self.target.goals.len(), root, self.bench.workshop.path(&self.originals[0].path)]),
                LOAD_TIME,
            )?;
            for imports in &self.imports.values().chunks(100) {
                send(&self.binding(imports), LOAD_TIME)?;
            }
        }
        let text = match send(&request, patience)? {
            Reply::Said(mut texts) if texts[0] == "returned" => texts.swap_remove(1),
            Reply::Said(texts) => return Ok(Err(self.bench.message(texts.get(1).map_or("", String::as_str)))),
            Reply::Died(words) => return Ok(Err(words)),
            Reply::Silence => return Ok(Err("it takes too long".into())),
        };
        let Ok(Answer { answer, shapes }) = serde_json::from_str(&text) else {
            return Ok(Err("the answer was too long".into()));
        };
        if !shapes.is_empty() {
            let api = Api::new(&self.bench.catalog, &*self.habitat, &self.near);
            self.target.shapes.extend(shapes.into_iter().map(|(name, shape)| (name, api.shape(shape))));
        }
        Ok(Ok(answer))
    }

    /// For each step its names, its text, whether it is a statement, and the places of the steps that it needs.
    fn program(&self, script: &[Step], is_later: bool) -> String {
        let (mut places, mut used) = (HashMap::new(), Vec::new());
        let steps = script.iter().enumerate().map(|(at, step)| {
            let needs = step.term.names().filter_map(|name| places.get(name).copied()).unique().collect::<Vec<usize>>();
            used.extend(
                step.term
                    .names()
                    .filter_map(|it| self.imports.get_key_value(it.split('.').next()?))
                    .map(|(name, _)| name),
            );
            places.extend(step.names.iter().map(|name| (name.as_str(), at)));
            let text = self.habitat.spelling().flat(&step.term);
            let text = is_later.then(|| with_clocks_moved(&self.originals[0].path, &text)).flatten().unwrap_or(text);
            json!([step.names, text, step.is_statement, needs])
        });
        let steps = steps.collect_vec();
        json!([used.into_iter().unique().filter(|it| !places.contains_key(it.as_str())).collect_vec(), steps])
            .to_string()
    }

    /// In batches. One that kills the worker is tried again a script at a time.
    fn each<T: DeserializeOwned>(
        &mut self,
        verb: &str,
        scripts: &[&[Step]],
        is_later: bool,
    ) -> Result<Vec<Option<T>>, LanguageError> {
        let programs = scripts.iter().map(|it| self.program(it, is_later)).collect_vec();
        let (mut answers, mut singly) = (Vec::new(), 0);
        while answers.len() < programs.len() {
            let (rest, mut size) = (&programs[answers.len()..], 0);
            let fitting = rest
                .iter()
                .take(if answers.len() < singly || verb == "observe" { 1 } else { MAX_BATCH })
                .take_while(|it| {
                    size += it.len() + it.matches(['"', '\\']).count();
                    size < MAX_BATCH_BYTES
                });
            let batch = &rest[..fitting.count().max(1)];
            match self.ask::<Vec<Option<T>>>(json!([verb, batch]), BATCH_TIME)? {
                Ok(own) if own.len() == batch.len() => answers.extend(own),
                _ if batch.len() == 1 => answers.push(None),
                _ => singly = answers.len() + batch.len(),
            }
        }
        Ok(answers)
    }

    fn read_seeds(&mut self, file: &SourceFile) -> Result<Vec<Script>, LanguageError> {
        let (mut scripts, mut renames, mut fresh) = (seeds::seeds(file), HashMap::new(), Vec::new());
        let used: HashSet<_> = scripts.iter().flatten().flat_map(|it| it.term.names()).map(String::from).collect();
        let mut names = Names(self.imports.keys().cloned().collect());
        for import in self.habitat.imports(file).into_iter().filter(|it| used.contains(&it.local)) {
            let known = self
                .imports
                .values()
                .find(|it| (&it.from, &it.member) == (&import.from, &import.member) && !it.local.is_empty());
            let local = known.map_or_else(|| names.claim(&import.local), |it| it.local.clone());
            renames.insert(import.local.clone(), Term::name(&local));
            fresh.extend(known.is_none().then(|| Import { local, ..import }));
        }
        let (own, foreign): (Vec<_>, Vec<_>) =
            fresh.into_iter().partition(|it| self.bench.catalog.index.files.contains(&it.from));
        self.bind(foreign, false)?;
        self.bind(own.clone(), true)?;
        // What else the tests' helpers offer is as useful as what this one takes.
        for from in own.into_iter().map(|it| it.from).filter(|it| crate::common::is_in_tests(it)).unique() {
            self.exports_of(&from)?.ok();
        }
        scripts.iter_mut().flatten().for_each(|step| step.term.substitute(&renames));
        Ok(scripts)
    }

    fn restore(&mut self) -> Result<(), LanguageError> {
        self.bench.dismiss_workers();
        self.originals.iter().try_for_each(|file| self.bench.workshop.write(file))
    }

    fn write(&self, tests: &[(String, &Evolved)]) -> Written {
        let (path, source) = (&self.placement.file, &self.originals[0].path);
        let about = format!("Tests of {source}, found by Proviso's search. They expect what the code did.");
        let bare = self.habitat.file(path, &about, &[], tests);
        let words: HashSet<_> = words_of(&bare).collect();
        let is_used = |it: &&Import| {
            it.local.is_empty()
                || words.contains(it.local.as_str()) && !tests.is_empty()
                || tests.is_empty() && it.from == *source
        };
        let text =
            self.habitat.file(path, &about, &self.imports.values().filter(is_used).cloned().collect_vec(), tests);
        let tests = tests.iter().map(|(name, _)| TestName { file: path.clone(), name: name.clone() }).collect();
        Written { file: TestFile { path: path.clone(), text }, tests }
    }
}

impl Arena for Session<'_> {
    fn target(&self) -> &Target {
        &self.target
    }

    fn own_seeds(&mut self) -> Result<Vec<Script>, LanguageError> {
        let (index, target) = (&self.bench.catalog.index, &self.originals[0].path);
        let holders: HashSet<_> = index.functions.values().map(|it| &it.listing.file).collect();
        let names = index.functions.values().filter(|it| it.listing.file == *target).map(|it| it.name()).collect_vec();
        let tests = index.files.iter().filter(|it| !holders.contains(it) && !it.contains("evolved"));
        // First those that import the file, then those that call its names. The rest may show how its objects are made.
        let stem = crate::text::name_of(target).split('.').next().unwrap_or_default();
        let shared = |text: &str| names.iter().filter(|name| text.contains(&format!("{name}("))).count();
        let read = tests.map(|path| (path, self.bench.workshop.read(path)));
        let near = read.k_largest_by_key(4 * MAX_SEED_FILES, |(path, text)| (text.contains(stem), shared(text), *path));
        let ranked = near.filter_map(|(path, text)| {
            let file = parse(path, &text)?;
            let imports = self.habitat.imports(&file);
            let is_related =
                imports.iter().any(|it| self.near.contains(&it.from) || crate::common::is_in_tests(&it.from));
            let rank = (imports.iter().any(|it| it.from == *target), shared(&text));
            (is_related || rank.1 > 0).then_some((std::cmp::Reverse(rank), file))
        });
        let files = ranked.sorted_by_key(|(rank, _)| *rank).take(MAX_SEED_FILES).map(|(_, file)| file).collect_vec();
        files.iter().map(|file| self.read_seeds(file)).flatten_ok().collect()
    }

    fn seeds_in(&mut self, text: &str) -> Result<Vec<Script>, LanguageError> {
        parse(&self.placement.file, text).map_or(Ok(Vec::new()), |file| self.read_seeds(&file))
    }

    fn seed_of(&mut self, driver: usize, arguments: &Arguments) -> Result<Option<Script>, LanguageError> {
        let (driver, bench) = (&self.drivers[driver].0, &*self.bench);
        let written = bench.function(driver).ok().and_then(|function| {
            let dialect = bench.kit.dialect(function);
            let mut w = Writer::new(&bench.catalog, &*dialect, function, &self.placement.file);
            let name = w.top.claim("drive");
            let closure = w.driver(&name, driver).ok()?;
            let (source, body) = (
                dialect.driver(&mut w, closure),
                w.test_body(&name, driver, arguments, &proviso_domain::Assertion::Accepted).ok()?,
            );
            let test = crate::common::Test {
                comments: Vec::new(),
                name: dialect.test_name("seed", "case", 1),
                body,
                skipped: None,
            };
            Some(dialect.file(&mut w, "", &[("seed".into(), source, vec![test])]))
        });
        Ok(written.map(|text| self.seeds_in(&text)).transpose()?.and_then(|mut all| all.pop()))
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

    fn export(&mut self, all: &[Evolved]) -> Result<Option<(Written, Vec<usize>)>, LanguageError> {
        self.restore()?;
        let mut names = HashSet::new();
        let mut name = |it: &Evolved| {
            (1..)
                .map(|copy| self.habitat.test_name(&it.function, &it.label, copy))
                .find(|name| names.insert(name.clone()))
        };
        let mut tests = all.iter().filter_map(|it| Some((name(it)?, it))).collect_vec();
        let places: HashMap<_, _> = tests.iter().map(|(name, _)| name.clone()).zip(0..).collect();
        // Without one test, another may start from a different state.
        for _ in 0..if tests.is_empty() { 0 } else { EXPORT_ROUNDS } {
            let mut written = self.write(&tests);
            written.file = self.bench.format(written.file)?;
            let run = self.bench.run_whole(std::slice::from_ref(&written), LOAD_TIME)?;
            let before = tests.len();
            tests.retain(|(name, _)| run.results.get(name) == Some(&None));
            if tests.len() == before {
                written.file.path = in_folder(&self.folder, &written.file.path);
                written.tests.iter_mut().for_each(|test| test.file.clone_from(&written.file.path));
                return Ok(Some((written, tests.iter().map(|(name, _)| places[name]).collect())));
            } else if tests.is_empty() {
                run.output.lines().for_each(|line| self.bench.workshop.monitor.log(line));
                break;
            }
        }
        Ok(None)
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        // A copy that cannot be written to fails the next step that needs it, with its cause.
        self.restore().ok();
    }
}

fn trace((mut hits, misses): RawTrace) -> Trace {
    let term = |value: Json| match value {
        Json::Number(number) => Some(Term::number(number)),
        Json::String(text) => Some(Term::text(text)),
        _ => None,
    };
    let miss = |(goal, distance, a, b): (GoalId, f64, Json, Json)| Miss {
        goal,
        distance,
        operands: term(a).zip(term(b)).map(Into::into),
    };
    hits.sort_unstable();
    Trace { hits, misses: misses.into_iter().map(miss).collect() }
}

fn sighting((steps, changes): RawSighting) -> Sighting {
    let facts = |raw: RawFacts| {
        raw.into_iter()
            .filter(|(_, literal)| !is_incidental(literal))
            .map(|(subject, literal)| Fact { subject, literal })
            .collect()
    };
    let refusal = |(kind, message): (String, String)| Refusal {
        kind,
        message: if is_incidental(&message) { String::new() } else { message },
    };
    let steps = steps.into_iter().map(|(is_awaited, refused, raw)| Seen {
        is_awaited,
        refusal: refused.map(refusal),
        facts: facts(raw),
    });
    Sighting { steps: steps.collect(), changes: facts(changes) }
}

/// Nothing if a step ends in another way.
fn shared(mut one: Sighting, other: &Sighting) -> Option<Sighting> {
    one.changes.retain(|fact| other.changes.contains(fact));
    for (own, theirs) in one.steps.iter_mut().zip(&other.steps) {
        own.facts.retain(|fact| theirs.facts.contains(fact));
        match (&mut own.refusal, &theirs.refusal) {
            (Some(own), Some(theirs)) if own.kind == theirs.kind && own.message != theirs.message => {
                own.message.clear()
            }
            (own, theirs) if own != theirs => return None,
            _ => {}
        }
    }
    Some(one)
}
