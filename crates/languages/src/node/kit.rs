//! Installs a repository's packages, and says where its tests go and how they run.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use proviso_domain::{Function, TestFile, TestName};
use proviso_sandbox::Job;
use serde_json::Value as Json;

use super::dialect::NodeDialect;
use super::habitat::NodeHabitat;
use super::outline::IS_MODULE;
use super::package::{Package, Runner};
use super::{is_case, is_typed, split};
use crate::LanguageError;
use crate::arena::Habitat;
use crate::common::{
    Catalog, Dialect, Kit, Placement, Results, Sources, Workshop, is_aside, is_in_tests, junit_results, literal_text,
};
use crate::syntax::folder_of;
use crate::text::{below, command_in, in_folder, literally, nearness};

const REPORT: &str = ".proviso/results";
const WORKER: &str = "proviso-worker";
/// A worker is one test that lasts as long as the run.
const FOREVER_MS: u32 = 86_400_000;

pub struct NodeKit {
    node: PathBuf,
    /// The root first.
    packages: Vec<Package>,
    tests: Vec<String>,
    /// The files that are ES modules.
    modules: Vec<String>,
    extension: &'static str,
}

impl NodeKit {
    pub fn prepare(workshop: &mut Workshop, sources: &Sources) -> Result<(Self, String), LanguageError> {
        let missing = "`node` is not on PATH. Install it from https://nodejs.org";
        let node =
            workshop.find("node").ok_or(LanguageError::Toolchain { language: "Node.js", cause: missing.into() })?;
        let path = format!("{}:/usr/bin:/bin:node_modules/.bin", node.parent().unwrap_or(&node).display());
        workshop.environment.extend(
            [("PATH", path.as_str()), ("CI", "1"), ("NO_COLOR", "1")].map(|(name, value)| (name.into(), value.into())),
        );

        let manifests =
            sources.files.iter().filter(|it| it.ends_with("/package.json") && !is_in_tests(it)).map(|it| folder_of(it));
        let packages = [""].into_iter().chain(manifests).map(|folder| {
            Package::read(workshop, folder)
                .map_err(|cause| LanguageError::Manifest(in_folder(folder, "package.json").into(), cause.to_string()))
        });
        let mut packages: Vec<_> = packages.try_collect()?;
        for package in outermost(workshop, &packages) {
            install(workshop, package)?;
        }
        workshop.generate()?;
        packages.retain(|it| it.folder.is_empty() || it.runner.is_some());

        let is_test = |file: &&String| is_case(file) || is_in_tests(file) && workshop.read(file).contains("describe(");
        let tests = sources.outlines.iter().map(|it| &it.file).filter(is_test).cloned().collect_vec();
        let modules = sources
            .outlines
            .iter()
            .filter(|it| it.imports.contains_key(IS_MODULE))
            .map(|it| it.file.clone())
            .collect_vec();
        let sample = modules
            .iter()
            .filter(|it| is_typed(it))
            .take(50)
            .map(|it| workshop.read(it).replace('\'', "\""))
            .join("\n");
        let relative = sample.lines().filter(|line| line.contains("from \".")).collect_vec();
        let extension = [".js", ".ts"]
            .into_iter()
            .find(|it| relative.iter().any(|line| line.contains(&format!("{it}\""))))
            .unwrap_or("");
        let kit = Self { node, packages, tests, modules, extension };

        kit.check_types_can_run(workshop, sources)?;

        let mut baseline =
            if workshop.has_run_before { crate::NOT_RUN } else { "there is no existing test to run" }.to_owned();
        // One may test a bundle that only a build writes.
        for test in kit.tests.iter().take(2).filter(|_| !workshop.has_run_before) {
            let outcome = workshop.run(&kit.job(workshop, kit.package_of(test), &[test])?)?;
            baseline = workshop.baseline(test, &outcome);
            if outcome.succeeded() {
                break;
            }
        }
        let runners = kit.packages.iter().filter_map(|it| it.runner).map(Runner::name).unique().join(" and ");
        Ok((
            kit,
            format!("Tests run with {}; {baseline}", if runners.is_empty() { Runner::Node.name() } else { &runners }),
        ))
    }

    /// With no loader, TypeScript runs only where Node.js strips the types itself.
    fn check_types_can_run(&self, workshop: &Workshop, sources: &Sources) -> Result<(), LanguageError> {
        let is_bare = |file: &str| {
            let package = self.package_of(file);
            is_typed(file) && package.runner() == Runner::Node && package.options.is_empty()
        };
        let mut own = sources.outlines.iter().filter(|it| !it.is_test && !it.routines.is_empty()).peekable();
        if own.peek().is_none() || workshop.options.test.is_some() || !own.all(|it| is_bare(&it.file)) {
            return Ok(());
        }
        let asked = workshop.job(&self.node, "").arguments(["--eval", "process.exit(+!process.features.typescript)"]);
        let cause = "this one cannot run TypeScript by itself, and the package names no runner that can. Put \
            Node.js 22.18 or later on PATH, or set `test = \"node --import tsx\"` under [node] in proviso.toml";
        match workshop.run(&asked)?.succeeded() {
            true => Ok(()),
            false => Err(LanguageError::Toolchain { language: "Node.js", cause: cause.into() }),
        }
    }

    fn package_of(&self, file: &str) -> &Package {
        let round =
            self.packages.iter().filter(|it| it.folder.is_empty() || file.starts_with(&format!("{}/", it.folder)));
        round.max_by_key(|it| it.folder.len()).expect("the root is one")
    }

    /// Runs these files, and writes a report.
    fn job(&self, workshop: &Workshop, package: &Package, files: &[&String]) -> Result<Job, LanguageError> {
        let (runner, report) = (package.runner(), workshop.path(REPORT).display().to_string());
        workshop.write(&TestFile { path: REPORT.into(), text: String::new() })?;
        let missing = || {
            LanguageError::Dependencies(format!(
                "{} is not installed; run your package manager's install first",
                runner.name()
            ))
        };
        let program = if runner == Runner::Node || workshop.options.test.is_some() {
            self.node.clone()
        } else {
            package.program(workshop, runner.name()).ok_or_else(missing)?
        };
        let options = match runner {
            Runner::Vitest => {
                format!("run --coverage.enabled=false --reporter=default --reporter=json --outputFile.json={report}")
            }
            Runner::Jest => {
                format!("--runInBand --coverage=false --forceExit --json --outputFile={report} --runTestsByPath")
            }
            Runner::Mocha => format!("--exit --timeout=20000 --reporter=xunit --reporter-option=output={report}"),
            Runner::Node => format!("--test --test-reporter=junit --test-reporter-destination={report}"),
        };
        let job = workshop.job(&program, &package.folder).arguments(
            options.split(" --").enumerate().map(|(at, it)| format!("{}{it}", if at > 0 { "--" } else { "" })),
        );
        let job = job.arguments(files.iter().map(|file| workshop.path(file)));
        let job = match (&workshop.options.test, runner) {
            (Some(script), _) => {
                // A command that says `vitest run` itself must not be told again.
                let is_said = |word: &OsString| script.0.split(' ').any(|own| own == word);
                script
                    .instead_of(Job { arguments: job.arguments.into_iter().filter(|it| !is_said(it)).collect(), ..job })
            }
            (_, Runner::Node) => {
                Job { arguments: package.options.iter().map(Into::into).chain(job.arguments).collect(), ..job }
            }
            _ => job.arguments(&package.options),
        };
        Ok(if package.needs_vm_modules { job.variable("NODE_OPTIONS", "--experimental-vm-modules") } else { job })
    }

    fn dialect_of(&self, source: &str) -> NodeDialect {
        let is_module = is_typed(source) || self.modules.iter().any(|it| it == source);
        NodeDialect {
            runner: self.package_of(source).runner(),
            is_typed: is_typed(source),
            is_module,
            extension: self.extension,
        }
    }
}

/// Those that no other installs. A top package that only holds tools does not install the others.
fn outermost<'p>(workshop: &Workshop, packages: &'p [Package]) -> Vec<&'p Package> {
    if workshop.options.install.is_some() {
        return vec![&packages[0]];
    }
    let is_member = |package: &Package| {
        packages.iter().any(|it| {
            it.is_workspace && it.folder != package.folder && Path::new(&package.folder).starts_with(&it.folder)
        })
    };
    let is_sample = |package: &Package| is_aside(&format!("{}/", package.folder));
    packages.iter().filter(|it| it.has_dependencies && !is_member(it) && !is_sample(it)).collect()
}

/// Unless they are there already. Install scripts do not run.
fn install(workshop: &mut Workshop, package: &Package) -> Result<(), LanguageError> {
    let has = |file: &str| workshop.path(&in_folder(&package.folder, file)).exists();
    let (manager, arguments): (_, &[&str]) = match () {
        () if has("node_modules") => return Ok(()),
        () if has("pnpm-lock.yaml") => (
            "npx",
            &["--yes", "pnpm@10", "install", "--ignore-scripts", "--config.manage-package-manager-versions=false"],
        ),
        () if has("yarn.lock") && !has(".yarnrc.yml") => {
            ("npx", &["--yes", "yarn@1", "install", "--ignore-scripts", "--ignore-engines"])
        }
        () => ("npm", &["install", "--ignore-scripts", "--no-audit", "--no-fund", "--force"]),
    };
    let missing = || LanguageError::Toolchain { language: "Node.js", cause: format!("`{manager}` is not on PATH") };
    let (program, cache) = (workshop.find(manager).ok_or_else(missing)?, workshop.cache.join("npm"));
    let (job, shown) = match &workshop.options.install {
        Some(script) => (script.instead_of(workshop.shell("")), script.0.clone()),
        None => {
            let words = arguments.iter().take_while(|it| !it.starts_with("--ignore")).join(" ");
            (workshop.job(&program, &package.folder).arguments(arguments), format!("{manager} {words}"))
        }
    };
    workshop.monitor.log(format!("Fetching dependencies with `{shown}`"));
    let job = workshop.online(job, &[".npmrc", ".yarnrc", ".yarnrc.yml"], &cache)?;
    let job = ["npm_config_cache", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"]
        .into_iter()
        .fold(job, |job, name| job.variable(name, &cache));
    let outcome = workshop.run(&job)?;
    let advice = "To install them yourself, do so in the repository; its node_modules is then used. Or set `install` in proviso.toml.";
    if outcome.succeeded() {
        Ok(())
    } else {
        Err(LanguageError::Dependencies(format!("{}\n{advice}", workshop.complaint(&outcome))))
    }
}

impl Kit for NodeKit {
    fn dialect(&self, function: &Function) -> Box<dyn Dialect> {
        Box::new(self.dialect_of(&function.listing.file))
    }

    /// As the package's nearest test is: beside the code or in a folder of tests, and with the same ending.
    fn place(&self, source: &str, mark: &str) -> Placement {
        let package = self.package_of(source);
        let own = self.tests.iter().rev().filter(|test| self.package_of(test).folder == package.folder);
        let nearest = own.max_by_key(|test| nearness(test, source));
        let folder = match nearest {
            Some(test) if is_in_tests(test) => folder_of(test).to_owned(),
            None if matches!(package.runner(), Runner::Mocha | Runner::Node) => in_folder(&package.folder, "test"),
            _ => folder_of(source).to_owned(),
        };
        let (stem, extension) = split(source);
        let parts = stem.rsplit('/').take(if folder == folder_of(source) { 1 } else { 2 }).collect_vec();
        let name = parts.into_iter().rev().filter(|part| !["src", "lib"].contains(part)).join("-");
        let kind = if nearest.is_some_and(|test| test.contains(".spec.")) { "spec" } else { "test" };
        Placement {
            unit: package.folder.clone(),
            file: in_folder(&folder, &format!("{name}.{mark}.{kind}.{}", extension.trim_end_matches('x'))),
        }
    }

    fn probe_path(&self, placement: &Placement, number: usize) -> String {
        in_folder(folder_of(&placement.file), &format!(".proviso-probe-{number}.{}", split(&placement.file).1))
    }

    fn worker(&self, workshop: &Workshop, placement: &Placement) -> Result<Job, LanguageError> {
        let (package, folder) = (self.package_of(&placement.file), folder_of(&placement.file));
        let (stem, extension) = split(&placement.file);
        let path = in_folder(folder, &format!("{WORKER}.{}.{extension}", split(stem).1));
        let is_native = extension.starts_with('m') || package.is_module && !extension.starts_with('c');
        let (runner, is_required) =
            (package.runner(), !is_native && package.runner() != Runner::Vitest && !package.needs_vm_modules);
        let import = |names: &str, from: &str| match is_required {
            true => format!("const {{ {names} }} = require({});", literal_text(from)),
            false => format!("import {{ {names} }} from {};", literal_text(from)),
        };
        let serve = format!("serve((path) => {}(path))", if is_required { "require" } else { "import" });
        let test = match runner {
            Runner::Vitest => format!("{}\nit(\"{WORKER}\", () => {serve}, {FOREVER_MS});", import("it", "vitest")),
            Runner::Jest => format!("it(\"{WORKER}\", () => {serve}, {FOREVER_MS});"),
            Runner::Mocha => format!("it(\"{WORKER}\", () => {serve}).timeout(0);"),
            Runner::Node => format!("{serve};"),
        };
        workshop.write(&TestFile {
            path: in_folder(folder, ".proviso-serve.cjs"),
            text: include_str!("worker.cjs").into(),
        })?;
        workshop.write(&TestFile {
            path: path.clone(),
            text: format!("// @ts-nocheck\n{}\n{test}\n", import("serve", "./.proviso-serve.cjs")),
        })?;
        let job = self.job(workshop, package, &[&path])?;
        // Mocha adds the files that its settings name.
        Ok(if runner == Runner::Mocha { job.arguments(["--fgrep", WORKER]) } else { job })
    }

    fn run(
        &self,
        workshop: &Workshop,
        _: &str,
        files: &[&TestFile],
    ) -> Result<Option<(Results, String)>, LanguageError> {
        let package = self.package_of(&files[0].path);
        let mut job = self.job(workshop, package, &files.iter().map(|it| &it.path).collect_vec())?;
        if package.runner() == Runner::Mocha {
            job = job.arguments(["--fgrep", WORKER, "--invert"]);
        }
        let outcome = workshop.run(&job)?;
        let report = workshop.read(REPORT);
        let results = serde_json::from_str(&report).map_or_else(|_| junit_results(&report), |json| jest_results(&json));
        Ok(Some((results, workshop.complaint(&outcome))))
    }

    fn habitat(&self, workshop: &Workshop, catalog: &Catalog, source: &str) -> Option<Box<dyn Habitat>> {
        let (package, files) = (self.package_of(source), catalog.index.files.clone());
        let entry = package.entry(workshop, &files, source);
        Some(Box::new(NodeHabitat {
            dialect: self.dialect_of(source),
            root: workshop.path(""),
            folder: folder_of(&self.place(source, "").file).into(),
            files,
            entry,
        }))
    }

    fn command(&self, _: &Workshop, unit: &str, test: &TestName) -> String {
        let package = self.package_of(&test.file);
        let start: &[&str] = match package.runner() {
            Runner::Vitest => &["npx", "vitest", "run", "-t"],
            Runner::Jest if package.needs_vm_modules => {
                &["npx", "--node-options=--experimental-vm-modules", "jest", "-t"]
            }
            Runner::Jest => &["npx", "jest", "-t"],
            Runner::Mocha => &["npx", "mocha", "--grep"],
            Runner::Node => &["node", "--test", "--test-name-pattern"],
        };
        let (pattern, options) =
            (literally(&test.name) + "$", package.options.iter().map(String::as_str).collect_vec());
        command_in(unit, &[start, &[&pattern], &options, &[below(unit, &test.file)]].concat())
    }

    fn formatter(&self, workshop: &Workshop, file: &TestFile) -> Option<Job> {
        let package = self.package_of(&file.path);
        Some(workshop.job(&package.program(workshop, "prettier")?, "").arguments(["--stdin-filepath", &file.path]))
    }
}

/// Vitest writes the same format.
fn jest_results(report: &Json) -> Results {
    let items = |json: &'_ Json| json.as_array().cloned().unwrap_or_default();
    let cases = items(&report["testResults"]).into_iter().flat_map(|file| items(&file["assertionResults"]));
    let result = |case: Json| {
        let message =
            case["failureMessages"][0].as_str().unwrap_or_default().split("\n    at ").next().map(str::to_owned);
        let failure = match case["status"].as_str()? {
            "passed" => None,
            "failed" => message,
            _ => return None,
        };
        Some((case["title"].as_str()?.to_owned(), failure))
    };
    cases.filter_map(result).collect()
}
