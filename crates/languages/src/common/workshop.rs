//! The scratch copy, and the two ways to run a program on it: cut off, or with the network, to fetch dependencies.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use itertools::Itertools;
use proviso_domain::{Monitor, TestFile};
use proviso_sandbox::{Job, Limits, Outcome, Sandbox};

use crate::layout::Site;
use crate::scratch::Scratch;
use crate::settings::Options;
use crate::{LanguageError, NOTES_VARIABLE, Setup};

pub const NOTES: &str = ".proviso/notes";
const MAX_EXCERPT_LINES: usize = 30;
/// What tells a package manager how to reach its registry, by the start of the name in lower case.
const REGISTRY_VARIABLES: &str = "http_proxy https_proxy no_proxy ssl_cert requests_ca curl_ca node_extra_ca pip_ npm_ yarn_ corepack_ maven_ gradle_";

pub struct Workshop {
    pub scratch: Scratch,
    pub original: PathBuf,
    pub options: Options,
    pub has_run_before: bool,
    pub cache: PathBuf,
    pub monitor: Monitor,
    pub sandbox: Sandbox,
    /// The toolchain and the dependencies.
    pub readable: Vec<PathBuf>,
    pub environment: Vec<(OsString, OsString)>,
    /// How long a job may take.
    pub patience: Duration,
}

impl Workshop {
    pub fn open(site: Site, setup: &Setup, monitor: &Monitor) -> Result<Self, LanguageError> {
        let (repository, options) = (&site.root, site.options);
        let sandbox = Sandbox::new(setup.isolation)?;
        fs::create_dir_all(&setup.cache_dir).map_err(LanguageError::io(&setup.cache_dir))?;
        let cache = setup.cache_dir.canonicalize().map_err(LanguageError::io(&setup.cache_dir))?;
        let original = repository.canonicalize().map_err(LanguageError::io(repository))?;
        let scratch = Scratch::copy_of(repository, &cache, monitor)?;
        Ok(Self {
            environment: vec![(NOTES_VARIABLE.into(), scratch.repository.join(NOTES).into())],
            scratch,
            original,
            options,
            has_run_before: site.shortcuts.has_run_before,
            cache,
            monitor: monitor.clone(),
            sandbox,
            readable: Vec::new(),
            patience: Limits::BUILD.time / 2,
        })
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.scratch.repository.join(relative)
    }

    /// Empty for anything but a file of the copy.
    pub fn read(&self, relative: &str) -> String {
        let inside = self
            .path(relative)
            .canonicalize()
            .ok()
            .filter(|path| path.starts_with(&self.scratch.repository) && path.is_file());
        inside.and_then(|path| fs::read_to_string(path).ok()).unwrap_or_default()
    }

    pub fn write(&self, file: &TestFile) -> Result<(), LanguageError> {
        self.scratch.write(file)
    }

    /// A program on the user's PATH. The sandbox is shown the installation that it is part of.
    pub fn find(&mut self, name: &str) -> Option<PathBuf> {
        let program = which::which(name).ok()?.canonicalize().ok()?;
        self.admit(program.ancestors().nth(2)?);
        Some(program)
    }

    /// Lets every job read a folder, unless that is a home or holds all of the system's programs.
    pub fn admit(&mut self, folder: &Path) {
        let is_home = |folder: &Path| {
            env::home_dir().is_some_and(|home| home.starts_with(folder) || folder == home.join(".local"))
        };
        let is_wide = is_home(folder) || ["/usr", "/usr/local"].iter().any(|wide| folder == Path::new(wide));
        let parts = if is_wide { vec![folder.join("bin"), folder.join("lib")] } else { vec![folder.to_owned()] };
        self.readable.extend(
            parts
                .into_iter()
                .filter(|part| part.exists() && !part.starts_with("/usr/bin") && !part.starts_with("/usr/lib")),
        );
    }

    /// It can write to the copy, since test runners keep caches there.
    pub fn job(&self, program: &Path, folder: &str) -> Job {
        Job {
            environment: self.environment.clone(),
            settings: self.options.env.clone().into_iter().collect(),
            readable: self.readable.iter().unique().cloned().collect(),
            writable: vec![self.scratch.repository.clone()],
            limits: Limits { processes: 512, memory_bytes: 4 << 30, time: self.patience, ..Limits::RUN },
            ..Job::new(program, &self.path(folder))
        }
    }

    /// For a script of `proviso.toml`.
    pub fn shell(&self, folder: &str) -> Job {
        self.job(Path::new("sh"), folder)
    }

    /// Writes what the repository does not commit, if it says how.
    pub fn generate(&self) -> Result<(), LanguageError> {
        let Some(script) = &self.options.generate else { return Ok(()) };
        let outcome = self.run(&Job { limits: Limits::BUILD, ..script.instead_of(self.shell("")) })?;
        if outcome.succeeded() { Ok(()) } else { Err(LanguageError::Generation(self.complaint(&outcome))) }
    }

    /// With the network, the user's registry settings, and these files of the user's home and the system.
    pub fn online(&self, mut job: Job, settings: &[&str], cache: &Path) -> Result<Job, LanguageError> {
        fs::create_dir_all(cache).map_err(LanguageError::io(cache))?;
        let is_wanted = |name: &OsString| {
            REGISTRY_VARIABLES.split(' ').any(|start| name.to_string_lossy().to_lowercase().starts_with(start))
        };
        let variables = env::vars_os().filter(|(name, _)| is_wanted(name)).collect_vec();
        let home = env::home_dir().unwrap_or_default();
        let named = variables
            .iter()
            .map(|(_, value)| PathBuf::from(value))
            .filter(|path| path.is_absolute() && !home.starts_with(path));
        job.readable.extend(settings.iter().map(|path| home.join(path)).chain(named).filter(|path| path.exists()));
        job.readable.retain(|path| path != cache);
        job.writable.push(cache.into());
        job.environment.splice(..0, variables);
        Ok(Job { is_online: true, limits: Limits::BUILD, ..job }.variable("HOME", home))
    }

    pub fn run(&self, job: &Job) -> Result<Outcome, LanguageError> {
        Ok(self.sandbox.run(job, &self.monitor)?)
    }

    /// Says how one of the repository's own tests fared. A failure stops nothing: the test may only want a network.
    pub fn baseline(&self, test: &str, outcome: &Outcome) -> String {
        if !outcome.succeeded() {
            self.complaint(outcome).lines().for_each(|line| self.monitor.log(line));
        }
        format!("the existing test {test} {}", if outcome.succeeded() { crate::PASSES } else { "fails" })
    }

    /// The end of what a failed program said, without its stack.
    pub fn complaint(&self, outcome: &Outcome) -> String {
        let said = self.tidied(&format!("{}\n{}", outcome.stdout, outcome.complaint()));
        said.lines()
            .filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with("at "))
            .collect_vec()
            .into_iter()
            .tail(MAX_EXCERPT_LINES)
            .join("\n")
    }

    /// Without colours and the scratch folder's name, which differs on every run.
    pub fn tidied(&self, text: &str) -> String {
        let text = text.replace("file://", "").replace(&format!("{}/", self.scratch.repository.display()), "");
        anstream::adapter::strip_str(&text).to_string()
    }
}
