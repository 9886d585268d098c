//! Finds the Python that runs the code: the project's own environment, or one that is made for its dependencies.

use std::path::{Path, PathBuf};
use std::{env, fs};

use itertools::Itertools;
use proviso_domain::digest;
use proviso_sandbox::{Job, Sandbox};
use toml::Value as Toml;

use crate::LanguageError;
use crate::common::Workshop;

const OWN_ENVIRONMENTS: [&str; 3] = [".venv", "venv", "env"];
const TEST_GROUPS: [&str; 3] = ["test", "tests", "testing"];
const PIP_SETTINGS: [&str; 4] = [".config/pip", ".pip", ".netrc", "/etc/pip.conf"];
/// Written when everything is installed, so that a half-made environment is made again.
const READY: &str = "proviso-ready";
const DESCRIBE: &str = "import importlib.util as u, platform, sys
print(sys.executable, sys.base_prefix, sys.prefix, platform.python_version(), bool(u.find_spec('pytest')), sep='\\n')";

/// The interpreter, and a line on where it and the dependencies come from.
pub fn prepare(
    workshop: &mut Workshop,
    files: &[String],
    needs_pytest: bool,
) -> Result<(PathBuf, String), LanguageError> {
    if let Some((python, name)) =
        OWN_ENVIRONMENTS.iter().find_map(|name| Some((own_environment(workshop, name)?, name)))
    {
        return Ok((python, format!("Python is the project's own, in {name}")));
    }
    let unusable = |cause: String| LanguageError::Toolchain { language: "Python", cause };
    let found = which::which("python3")
        .map_err(|_| unusable("`python3` is not on PATH. Install it from https://www.python.org".into()))?;
    // It may be a version manager's shim, which needs the user's environment. None of the repository's code runs here.
    let job =
        Job { environment: env::vars_os().collect(), ..Job::new(found, Path::new("/")) }.arguments(["-c", DESCRIBE]);
    let outcome = Sandbox::limits_only().run(&job, &workshop.monitor)?;
    let described = outcome.stdout.lines().collect_tuple();
    let (python, base, prefix, version, has_pytest) = described.ok_or_else(|| unusable(outcome.complaint()))?;
    [base, prefix].into_iter().for_each(|folder| workshop.admit(Path::new(folder)));

    let mut wanted = requirements(workshop, files);
    let is_only_pytest = wanted.iter().all(|it| it.starts_with("pytest") && !it.starts_with("pytest-"));
    // An environment that the user has activated is theirs to fill.
    let is_enough = is_only_pytest && (has_pytest == "True" || !needs_pytest)
        || base != prefix && env::var_os("VIRTUAL_ENV").is_some();
    if is_enough && workshop.options.install.is_none() {
        return Ok((python.into(), format!("Python {version} is the one on PATH")));
    }
    wanted.extend(needs_pytest.then(|| "pytest".into()));
    let manifests = files.iter().filter(|it| {
        it.contains("requirements")
            || it.ends_with(".lock")
            || ["setup.py", "setup.cfg", "pyproject.toml"].contains(&it.as_str())
    });
    let key = digest(
        [python.to_owned(), version.into()]
            .into_iter()
            .chain(wanted.clone())
            .chain(workshop.options.install.iter().map(|script| script.0.clone()))
            .chain(workshop.options.env.iter().map(|(name, value)| format!("{name}={value}")))
            .chain(manifests.map(|it| workshop.read(it))),
    );
    let folder = workshop.cache.join("python").join(key);
    install(workshop, Path::new(python), &folder, &wanted)?;
    workshop.readable.push(folder.clone());
    Ok((
        folder.join("bin/python"),
        format!("Python {version}, with the project's dependencies in an environment of their own"),
    ))
}

pub fn path_with(python: &Path) -> String {
    format!("{}:/usr/bin:/bin", python.parent().unwrap_or(python).display())
}

/// Its settings are the repository's to write, so the installation that they name is shown only if it is a Python.
fn own_environment(workshop: &mut Workshop, name: &str) -> Option<PathBuf> {
    let folder = workshop.original.join(name);
    let settings = fs::read_to_string(folder.join("pyvenv.cfg")).ok().filter(|_| !folder.is_symlink())?;
    let home =
        Path::new(settings.lines().find_map(|line| line.strip_prefix("home"))?.trim_start_matches([' ', '=']).trim());
    let python = Some(folder.join("bin/python")).filter(|python| python.exists())?;
    let real = python.canonicalize().ok()?;
    let is_python = |base: &&Path| {
        fs::read_dir(base.join("lib")).into_iter().flatten().flatten().any(|it| it.path().join("os.py").is_file())
    };
    [home.parent(), real.ancestors().nth(2)]
        .into_iter()
        .flatten()
        .filter(is_python)
        .for_each(|base| workshop.admit(base));
    workshop.readable.push(folder);
    Some(python)
}

/// As arguments of `pip install`.
fn requirements(workshop: &Workshop, files: &[String]) -> Vec<String> {
    let project = toml::from_str(&workshop.read("pyproject.toml")).map_or(Toml::Boolean(false), Toml::Table);
    let at = |path: &[&str]| path.iter().try_fold(&project, |value, key| value.get(key));
    let groups = TEST_GROUPS
        .iter()
        .flat_map(|group| [at(&["project", "optional-dependencies", group]), at(&["dependency-groups", group])]);
    let listed =
        [at(&["project", "dependencies"])].into_iter().chain(groups).flatten().filter_map(Toml::as_array).flatten();
    let listed = listed.filter_map(Toml::as_str).filter(|it| !it.starts_with('-')).map(str::to_owned);

    let is_wanted = |file: &&String| {
        let rest = file.to_lowercase().replace("requirements", "").replace(['-', '_', '/'], "");
        file.contains("requirements")
            && ["", "base", "test", "tests"].iter().any(|group| rest == format!("{group}.txt"))
    };
    // Only a build can say what these depend on.
    let is_dynamic = at(&["project", "dynamic"]).is_some_and(|it| it.to_string().contains("dependencies"));
    let is_built = is_dynamic
        || at(&["project"]).is_none() && (at(&["tool", "poetry"]).is_some() || files.iter().any(|it| it == "setup.py"));
    listed
        .chain(files.iter().filter(is_wanted).map(|file| format!("--requirement={file}")))
        .chain(is_built.then(|| ".".into()))
        .collect()
}

fn install(workshop: &Workshop, python: &Path, folder: &Path, wanted: &[String]) -> Result<(), LanguageError> {
    fs::create_dir_all(folder).map_err(LanguageError::io(folder))?;
    let lock = fs::File::create(folder.with_extension("lock"))
        .and_then(|lock| lock.lock().map(|()| lock))
        .map_err(LanguageError::io(folder))?;
    if folder.join(READY).exists() {
        return Ok(());
    }
    let script = workshop.options.install.as_ref();
    workshop.monitor.log(format!("Fetching dependencies with `{}`", script.map_or("pip install", |it| &it.0)));
    let pip =
        || workshop.job(&folder.join("bin/python"), "").arguments(["-m", "pip", "install", "--quiet", "--no-input"]);
    // The copy has no git history for a build to take its version from.
    let run = |job: Job| {
        workshop.run(&workshop.online(
            job.variable("SETUPTOOLS_SCM_PRETEND_VERSION", "0.0.0"),
            &PIP_SETTINGS,
            folder,
        )?)
    };
    let activated =
        workshop.shell("").variable("PATH", path_with(&folder.join("bin/python"))).variable("VIRTUAL_ENV", folder);
    let fetch = script.map_or_else(|| pip().arguments(wanted), |script| script.instead_of(activated));
    for job in [workshop.job(python, "").arguments(["-I", "-m", "venv"]).arguments([folder]), fetch] {
        let outcome = run(job)?;
        if !outcome.succeeded() {
            let advice = "To install them yourself, make an environment called .venv in the repository, or set `install` in proviso.toml.";
            return Err(LanguageError::Dependencies(format!("{}\n{advice}", workshop.complaint(&outcome))));
        }
    }
    // Some packages look up their own version. An application cannot be installed, and needs no such thing.
    if script.is_none() && !workshop.read("pyproject.toml").is_empty() && !wanted.iter().any(|it| it == ".") {
        run(pip().arguments(["--no-deps", "."]))?;
    }
    fs::write(folder.join(READY), "").and_then(|()| lock.unlock()).map_err(LanguageError::io(folder))
}
