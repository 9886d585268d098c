//! Where Python tests go, and how they run.

use std::collections::BTreeMap;
use std::path::PathBuf;

use itertools::Itertools;
use proviso_domain::{Function, TestFile, TestName};
use proviso_sandbox::Job;

use super::dialect::PythonDialect;
use super::environment;
use super::habitat::PythonHabitat;
use super::testing::Runner;
use crate::LanguageError;
use crate::arena::Habitat;
use crate::common::{
    Catalog, Dialect, Kit, Outline, Placement, Results, Sources, Workshop, is_in_tests, junit_results,
};
use crate::syntax::folder_of;
use crate::text::{command_in, in_folder, name_of, nearness};

const WORKER: &str = ".proviso/worker.py";
const REPORT: &str = ".proviso/results.xml";

pub struct PythonKit {
    python: PathBuf,
    dialect: PythonDialect,
    /// The repository's test files, or what is known of where they would go.
    tests: Vec<String>,
    /// Each file's dotted name.
    modules: BTreeMap<String, String>,
    formatter: Option<&'static [&'static str]>,
}

impl PythonKit {
    pub fn prepare(workshop: &mut Workshop, sources: &Sources) -> Result<(Self, String), LanguageError> {
        let is_case = |outline: &&Outline| outline.is_test && name_of(&outline.file).contains("test");
        let tests = sources.outlines.iter().filter(is_case).collect_vec();
        let settings =
            ["pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini"].map(|file| workshop.read(file)).concat();
        let is_unittest = |outline: &&Outline| {
            !outline.imports.contains_key("pytest") && outline.routines.iter().all(|it| !it.name.starts_with("test"))
        };
        let has_pytest = workshop.options.test.is_some()
            || settings.contains("pytest")
            || sources.files.iter().any(|file| name_of(file) == "conftest.py")
            || !tests.iter().all(is_unittest);
        let runner = if has_pytest { Runner::Pytest } else { Runner::Unittest };

        // The copy comes first, so that an installed or editable build of the project does not stand in for it.
        let root_of = |it: &Outline| it.file[..it.file.rfind(it.package.as_str()).unwrap_or(0)].to_owned();
        let roots = sources.outlines.iter().sorted_by_key(|it| it.is_test).map(root_of).chain([String::new()]).unique();
        let path = roots.map(|root| workshop.path(&root).display().to_string()).join(":");
        let (python, origin) = environment::prepare(workshop, &sources.files, runner == Runner::Pytest)?;
        let programs = environment::path_with(&python);
        let variables = [
            ("PATH", programs.as_str()),
            ("PYTHONPATH", path.as_str()),
            ("PYTHONDONTWRITEBYTECODE", "1"),
            ("PYTHONHASHSEED", "0"),
        ];
        workshop.environment.extend(variables.map(|(name, value)| (name.into(), value.into())));
        workshop.generate()?;
        workshop.write(&TestFile { path: WORKER.into(), text: include_str!("worker.py").into() })?;

        let mut imported = sources.outlines.iter().flat_map(|it| &it.imports);
        let zones = ["timezone", "UTC", "ZoneInfo", "pytz", "zoneinfo"];
        let is_aware = imported.any(|(name, _)| zones.contains(&name.as_str()));
        let formatter = match () {
            () if settings.contains("[tool.black") => Some(&["-m", "black", "--quiet", "-"][..]),
            () if settings.contains("[tool.ruff") => Some(&["-m", "ruff", "format", "-"][..]),
            () => None,
        };
        let kit = Self {
            python,
            dialect: PythonDialect { runner, is_aware },
            tests: tests.iter().map(|it| it.file.clone()).collect(),
            modules: sources.outlines.iter().map(|it| (it.file.clone(), it.package.replace('/', "."))).collect(),
            formatter,
        };
        let baseline =
            if workshop.has_run_before { crate::NOT_RUN.into() } else { kit.run_one_test(workshop, &tests)? };
        Ok((kit, format!("{origin}; {baseline}")))
    }

    fn run_one_test(&self, workshop: &Workshop, tests: &[&Outline]) -> Result<String, LanguageError> {
        let first = |outline: &Outline| {
            let methods = outline.classes.iter().flat_map(|it| &it.methods);
            outline.routines.iter().chain(methods).map(|it| it.name.clone()).find(|name| name.starts_with("test"))
        };
        let Some((file, name)) = tests.iter().find_map(|it| Some((&it.file, first(it)?))) else {
            return Ok("there is no existing test to run".into());
        };
        let runner = match self.dialect.runner {
            Runner::Pytest => self.pytest(workshop).arguments(["-x"]),
            Runner::Unittest => self.job(workshop).arguments(["-m", "unittest"]),
        };
        let outcome = workshop.run(&runner.arguments([file, "-k", &name]))?;
        Ok(workshop.baseline(&name, &outcome))
    }

    fn pytest(&self, workshop: &Workshop) -> Job {
        match &workshop.options.test {
            Some(script) => script.instead_of(workshop.shell("")),
            // The project's own options mostly ask for coverage or workers, from plug-ins that may not be installed.
            None => self.job(workshop).arguments(["-m", "pytest", "-q", "-o", "addopts="]),
        }
    }

    fn job(&self, workshop: &Workshop) -> Job {
        workshop.job(&self.python, "")
    }
}

impl Kit for PythonKit {
    fn dialect(&self, _: &Function) -> Box<dyn Dialect> {
        Box::new(self.dialect)
    }

    /// Beside the module's own tests, or else the nearest ones.
    fn place(&self, source: &str, mark: &str) -> Placement {
        let stem = name_of(source.trim_end_matches(".py").trim_end_matches("/__init__"));
        let is_own = |test: &&String| {
            [format!("test_{stem}.py"), format!("{stem}_test.py")].iter().any(|name| name == name_of(test))
        };
        let nearest = self.tests.iter().rev().max_by_key(|test| (is_own(test), nearness(test, source)));
        let folder = match nearest {
            Some(test) if is_in_tests(test) || folder_of(test).is_empty() => folder_of(test),
            Some(_) => folder_of(source),
            None => "tests",
        };
        // Without packages, pytest knows a file by its name alone.
        let name = source.trim_end_matches(".py").trim_end_matches("/__init__").rsplit('/').take(2).collect_vec();
        let name = name.into_iter().rev().filter(|part| *part != "src").join("_").replace(['-', '.'], "_");
        let file = if nearest.is_some_and(|test| test.ends_with("_test.py")) {
            format!("{name}_{mark}_test.py")
        } else {
            format!("test_{name}_{mark}.py")
        };
        Placement { unit: String::new(), file: in_folder(folder, &file) }
    }

    fn probe_path(&self, _: &Placement, number: usize) -> String {
        format!(".proviso/probe_{number}.py")
    }

    fn worker(&self, workshop: &Workshop, _: &Placement) -> Result<Job, LanguageError> {
        Ok(self.job(workshop).arguments([WORKER]))
    }

    fn run(
        &self,
        workshop: &Workshop,
        _: &str,
        files: &[&TestFile],
    ) -> Result<Option<(Results, String)>, LanguageError> {
        if self.dialect.runner == Runner::Unittest {
            return Ok(None);
        }
        workshop.write(&TestFile { path: REPORT.into(), text: String::new() })?;
        let options = ["--tb=line", "--continue-on-collection-errors", "--junitxml", REPORT];
        let outcome =
            workshop.run(&self.pytest(workshop).arguments(options).arguments(files.iter().map(|file| &file.path)))?;
        Ok(Some((junit_results(&workshop.read(REPORT)), workshop.complaint(&outcome))))
    }

    fn habitat(&self, _: &Workshop, _: &Catalog, _: &str) -> Option<Box<dyn Habitat>> {
        Some(Box::new(PythonHabitat { dialect: self.dialect, modules: self.modules.clone() }))
    }

    fn command(&self, _: &Workshop, _: &str, TestName { file, name }: &TestName) -> String {
        match self.dialect.runner {
            Runner::Pytest => command_in("", &["python", "-m", "pytest", &format!("{file}::{name}")]),
            Runner::Unittest => command_in("", &["python", "-m", "unittest", "-k", &format!("*.{name}"), file]),
        }
    }

    fn formatter(&self, workshop: &Workshop, _: &TestFile) -> Option<Job> {
        Some(self.job(workshop).arguments(self.formatter?))
    }
}
