//! The prepare step, and the bench that it yields.

use std::collections::BTreeSet;
use std::time::Duration;

use itertools::Itertools;
use proviso_domain::{Arguments, CodeIndex, Driver, FunctionId, Monitor, Observation, TestFile, TestName};
use serde::Deserialize;

use super::module::Module;
use super::probe::{self, BuiltProbe};
use super::render::{Namespace, RenderedDriver, Signature};
use super::survey::Survey;
use super::test_run;
use super::workshop::{OwnTests, Workshop};
use crate::syntax::folder_of;
use crate::text::{below, command_in, literally};
use crate::{Bench, FilesRun, LanguageError, Probe, Setup, Suite, TestRun, Written};

pub struct GoBench {
    probes: Vec<BuiltProbe>,
    workshop: Workshop,
    survey: Survey,
    index: CodeIndex,
    summary: String,
}

/// A package as `go list` describes it.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Listed {
    import_path: String,
    /// Present once it has been compiled.
    export: Option<String>,
    error: Option<ListedError>,
    #[serde(default)]
    deps_errors: Vec<ListedError>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct ListedError {
    #[serde(default)]
    pos: String,
    err: String,
}

impl GoBench {
    pub fn prepare(module: &Module, index: CodeIndex, setup: &Setup, monitor: &Monitor) -> Result<Self, LanguageError> {
        let workshop = Workshop::open(module, setup, monitor)?;
        let survey = Survey::of(&workshop.module);
        let total = survey.0.values().filter(|package| !package.name.is_empty()).count();
        if total == 0 {
            return Err(LanguageError::NoCode(module.root.clone(), "Go"));
        }
        let built = build_packages(&workshop)?;
        let packages = match built.len() {
            1 if total == 1 => "the package".to_owned(),
            count if count >= total => format!("all {count} packages"),
            count => format!("{count} of {total} packages"),
        };
        let baseline = match module.site.shortcuts.has_run_before {
            true => crate::NOT_RUN.into(),
            false => run_one_test(&workshop, &survey, &built)?,
        };
        let summary = format!("Go {} built {packages}; {baseline}", workshop.toolchain.version());
        Ok(Self { probes: Vec::new(), workshop, survey, index, summary })
    }
}

impl Bench for GoBench {
    fn summary(&self) -> String {
        self.summary.clone()
    }

    fn fixtures(&self, function: &FunctionId) -> Vec<String> {
        let package = self.index.functions.get(function).and_then(|it| self.survey.0.get(&it.symbol.package));
        package.map(|package| package.fixtures.clone()).unwrap_or_default()
    }

    fn driver_source(&self, driver: &Driver) -> Result<String, String> {
        let namespace = Namespace::of_driver(&self.index, &self.survey, driver)?;
        let (signature, mut top) = (Signature::of(&namespace, driver)?, namespace.top_names());
        Ok(RenderedDriver::new(&namespace, driver, &signature, &Arguments::new(), &mut top)?.into_source())
    }

    fn build_probes(&mut self, drivers: &[Driver]) -> Result<Vec<Result<Probe, String>>, LanguageError> {
        let mut keep = |built| {
            self.probes.push(built);
            Probe(self.probes.len() - 1)
        };
        Ok(probe::build(&self.workshop, &self.survey, &self.index, drivers)?
            .into_iter()
            .map(|built| built.map(&mut keep))
            .collect())
    }

    fn observe(&self, probe: Probe, calls: &[Arguments]) -> Result<Vec<Observation>, LanguageError> {
        self.probes[probe.0].observe(&self.workshop, calls)
    }

    fn run_tests(&mut self, suites: &[Suite]) -> Result<TestRun, LanguageError> {
        test_run::run(&self.workshop, &self.survey, &self.index, suites)
    }

    fn run_files(&mut self, _: &FunctionId, files: &[Written], patience: Duration) -> Result<FilesRun, LanguageError> {
        super::files::run(&self.workshop, &self.survey, files, patience)
    }

    fn formatted(&self, _: &FunctionId, file: TestFile) -> Result<TestFile, LanguageError> {
        Ok(TestFile { text: self.workshop.format(file.text.clone())?.unwrap_or(file.text), ..file })
    }

    fn command(&self, _: &FunctionId, test: &TestName) -> String {
        let (module, folder) = (&self.workshop.module, folder_of(&test.file));
        let member = &module.member_of(folder).folder;
        let package = format!("./{}", below(member, folder));
        let pattern = test.name.split('/').map(|part| format!("^{}$", literally(part))).join("/");
        let tags = module.site.options.tags.join(",");
        let tags = if tags.is_empty() { &[][..] } else { &["-tags", &tags] };
        command_in(member, &[&["go", "test", &package, "-run", &pattern], tags].concat())
    }

    fn rewrite(&mut self, _: &FunctionId, sources: &[TestFile]) -> Result<bool, LanguageError> {
        self.probes.clear();
        sources.iter().try_for_each(|source| self.workshop.scratch.write(source)).map(|()| true)
    }
}

/// The import paths of the packages that compile. It is an error when none does.
fn build_packages(workshop: &Workshop) -> Result<BTreeSet<String>, LanguageError> {
    workshop.monitor.log("Compiling; with an empty cache this includes Go's standard library");
    let list = |member| {
        workshop.run(&workshop.go(member).arguments([
            "list",
            "-e",
            "-export",
            "-json=ImportPath,Export,Error,DepsErrors",
            "./...",
        ]))
    };
    let outcomes: Vec<_> = workshop.module.members.iter().map(list).try_collect()?;
    let listed: Vec<Listed> = outcomes
        .iter()
        .flat_map(|it| serde_json::Deserializer::from_str(&it.stdout).into_iter().map_while(Result::ok))
        .collect();
    let errors = listed.iter().flat_map(|package| package.error.iter().chain(&package.deps_errors));
    let errors = errors.map(|error| [&error.pos, error.err.trim()].iter().filter(|part| !part.is_empty()).join(": "));
    let errors = workshop.excerpt(&errors.unique().join("\n"));
    let built: BTreeSet<String> =
        listed.into_iter().filter_map(|package| package.export.and(Some(package.import_path))).collect();
    if built.is_empty() {
        let message = if errors.is_empty() { workshop.excerpt(&outcomes[0].complaint()) } else { errors };
        return Err(LanguageError::DoesNotBuild(message));
    }
    errors.lines().for_each(|line| workshop.monitor.log(line));
    Ok(built)
}

/// Says how one of the repository's tests fares. A failure stops nothing: the test may only want a network.
fn run_one_test(workshop: &Workshop, survey: &Survey, built: &BTreeSet<String>) -> Result<String, LanguageError> {
    let mut packages = survey.0.values().filter(|package| built.contains(&package.path));
    let Some((package, test)) = packages.find_map(|package| Some((package, package.tests.first()?))) else {
        return Ok("there is no existing test to run".into());
    };
    let (result, output) = match workshop.compile(package, [], OwnTests::Included)? {
        Ok(binary) => match workshop.run(&workshop.job(&binary).arguments([format!("-test.run=^{test}$")]))? {
            outcome if outcome.succeeded() => (crate::PASSES, String::new()),
            outcome => ("fails", outcome.stdout.clone() + &outcome.complaint()),
        },
        Err(output) => ("does not build", output),
    };
    workshop.excerpt(&output).lines().for_each(|line| workshop.monitor.log(line));
    Ok(format!("the existing test {test} {result}"))
}
