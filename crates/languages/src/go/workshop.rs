//! Builds and runs inside the sandbox.
//!
//! The build cache is shared between repositories, so only the compiler, which runs none of their code, sees it.
//! Generated files reach the compiler through an overlay, so the scratch copy stays as it was for every build.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use itertools::Itertools;
use proviso_domain::{Monitor, TestFile};
use proviso_sandbox::{Job, Limits, Outcome, Sandbox};
use tempfile::TempDir;

use super::module::{Member, Module};
use super::survey::Package;
use super::toolchain::Toolchain;
use crate::scratch::Scratch;
use crate::{LanguageError, Setup};

const MAX_MESSAGE_LINES: usize = 20;

pub struct Workshop {
    /// The scratch copy.
    pub module: Module,
    /// The user's checkout.
    pub original: PathBuf,
    pub toolchain: Toolchain,
    pub monitor: Monitor,
    sandbox: Sandbox,
    pub scratch: Scratch,
    build_cache: PathBuf,
}

/// A package's test binary.
pub struct Binary {
    home: TempDir,
    package_folder: PathBuf,
}

/// Whether the repository's own test files are built too.
#[derive(Clone, Copy, PartialEq)]
pub enum OwnTests {
    Included,
    Hidden,
}

/// What came of building files that may each be at fault.
pub struct Sifted {
    /// Of those without an error.
    pub binary: Option<Binary>,
    /// By each file's place. A line of that file is cited as `line 3`.
    pub errors: BTreeMap<usize, String>,
}

impl Workshop {
    pub fn open(module: &Module, setup: &Setup, monitor: &Monitor) -> Result<Self, LanguageError> {
        let toolchain = Toolchain::find(module, monitor)?;
        let sandbox = Sandbox::new(setup.isolation)?;
        let cache = fs::create_dir_all(setup.cache_dir.join("go-build")).and_then(|()| setup.cache_dir.canonicalize());
        let cache = cache.map_err(LanguageError::io(&setup.cache_dir))?;
        let scratch = Scratch::copy_of(&module.root, &cache, monitor)?;
        let original = module.root.clone();
        let module = Module { root: scratch.repository.clone(), ..module.clone() };
        for (at, member) in module.members.iter().enumerate() {
            // One of tools or examples must not cost the outermost its check.
            match toolchain.download(&module, member, monitor) {
                Err(LanguageError::Dependencies(cause)) if at > 0 => monitor.log(format!("{}: {cause}", member.folder)),
                other => other?,
            }
        }
        let workshop = Self {
            module,
            original,
            toolchain,
            monitor: monitor.clone(),
            sandbox,
            scratch,
            build_cache: cache.join("go-build"),
        };
        workshop.generate()?;
        Ok(workshop)
    }

    /// This runs the repository's code, so it gets a build cache of its own.
    fn generate(&self) -> Result<(), LanguageError> {
        let Some(script) = &self.module.site.options.generate else { return Ok(()) };
        let (cache, path) = (self.scratch.folder()?, format!("{}:/usr/bin:/bin", self.toolchain.program("").display()));
        let mut job = Job { folder: self.module.root.clone(), ..self.go(&self.module.members[0]) }
            .variable("GOCACHE", cache.path())
            .variable("PATH", path);
        (job.writable, job.settings) = (vec![self.module.root.clone(), cache.path().into()], self.variables());
        let outcome = self.run(&script.instead_of(job))?;
        if outcome.succeeded() { Ok(()) } else { Err(LanguageError::Generation(self.excerpt(&outcome.complaint()))) }
    }

    /// The compiler is never given these: GOFLAGS could have it run any program, with the shared cache in reach.
    fn variables(&self) -> Vec<(String, String)> {
        self.module.site.options.env.clone().into_iter().collect()
    }

    pub fn go(&self, member: &Member) -> Job {
        Job { folder: self.module.root.join(&member.folder), ..self.tool("go") }
            .variable("GOWORK", self.module.work_file(member))
    }

    /// The text as gofmt leaves it, or gofmt's complaint.
    pub fn format(&self, text: String) -> Result<Result<String, String>, LanguageError> {
        let outcome = self.run(&Job { input: text.into_bytes(), ..self.tool("gofmt") })?;
        Ok(if outcome.succeeded() { Ok(outcome.stdout) } else { Err(self.excerpt(&outcome.complaint())) })
    }

    /// The package's test binary with these files added, or the compiler's output.
    pub fn compile<'a>(
        &self,
        package: &Package,
        files: impl IntoIterator<Item = &'a TestFile>,
        own_tests: OwnTests,
    ) -> Result<Result<Binary, String>, LanguageError> {
        let home = self.scratch.folder()?;
        let hidden = package.test_files.iter().filter(|_| own_tests == OwnTests::Hidden);
        let mut overlay: BTreeMap<PathBuf, PathBuf> =
            hidden.map(|path| (self.module.root.join(path), PathBuf::new())).collect();
        for file in files {
            let stand_in = home.path().join(file_name(file));
            fs::write(&stand_in, &file.text).map_err(LanguageError::io(&stand_in))?;
            overlay.insert(self.module.root.join(&file.path), stand_in);
        }
        let overlay_file = home.path().join("overlay.json");
        let overlay = serde_json::to_vec(&BTreeMap::from([("Replace", overlay)])).map_err(std::io::Error::from);
        overlay.and_then(|json| fs::write(&overlay_file, json)).map_err(LanguageError::io(&overlay_file))?;

        let binary = Binary { home, package_folder: self.module.root.join(&package.folder) };
        let mut job = self
            .go(self.module.member_of(&package.folder))
            .arguments(["test", "-c", "-vet=off", "-gcflags=-e", "-ldflags=-s -w"])
            .arguments(["-overlay".into(), overlay_file, "-o".into(), binary.path()])
            .arguments([&binary.package_folder]);
        job.writable.push(binary.home.path().to_owned());
        let outcome = self.run(&job)?;
        Ok(if outcome.succeeded() { Ok(binary) } else { Err(outcome.complaint()) })
    }

    /// Builds `files` with `support`, dropping those that the compiler blames until the rest build.
    pub fn sift(
        &self,
        package: &Package,
        files: &[TestFile],
        support: &[TestFile],
        own_tests: OwnTests,
    ) -> Result<Sifted, LanguageError> {
        let mut errors = BTreeMap::new();
        loop {
            let left = files.iter().enumerate().filter(|(place, _)| !errors.contains_key(place)).collect_vec();
            if left.is_empty() {
                return Ok(Sifted { binary: None, errors });
            }
            let output = match self.compile(package, left.iter().map(|(_, file)| *file).chain(support), own_tests)? {
                Ok(binary) => return Ok(Sifted { binary: Some(binary), errors }),
                Err(output) => output,
            };
            let mut blamed =
                left.iter().filter_map(|(place, file)| Some((*place, blame(&output, file)?))).collect_vec();
            if blamed.is_empty() {
                blamed = left.iter().map(|(place, _)| (*place, self.excerpt(&output))).collect();
            }
            errors.extend(blamed);
        }
    }

    /// A job that runs a binary as `go test` would, in its package's folder, and can write only to `/tmp`.
    pub fn job(&self, binary: &Binary) -> Job {
        let readable = vec![self.module.root.clone(), binary.home.path().to_owned()];
        Job { readable, settings: self.variables(), ..Job::new(binary.path(), &binary.package_folder) }
    }

    pub fn run(&self, job: &Job) -> Result<Outcome, LanguageError> {
        Ok(self.sandbox.run(job, &self.monitor)?)
    }

    /// The start of a tool's output, with paths as the user knows them.
    pub fn excerpt(&self, output: &str) -> String {
        let output = output.replace(&format!("{}/", self.module.root.display()), "");
        output
            .lines()
            .filter(|line| !line.starts_with("# ") && !line.starts_with("FAIL"))
            .take(MAX_MESSAGE_LINES)
            .join("\n")
    }

    fn tool(&self, name: &str) -> Job {
        let Toolchain { root, module_cache, cgo, .. } = &self.toolchain;
        let readable =
            [root, module_cache, &self.module.root].into_iter().filter(|path| path.exists()).cloned().collect();
        let writable = vec![self.build_cache.clone()];
        Job { readable, writable, limits: Limits::BUILD, ..Job::new(self.toolchain.program(name), &self.module.root) }
            .variable("GOROOT", root)
            .variable("GOMODCACHE", module_cache)
            .variable("GOCACHE", &self.build_cache)
            // Without -trimpath the cache's keys would hold the scratch folder's name, and never match again.
            .variable("GOFLAGS", format!("-trimpath -buildvcs=false -tags={}", self.module.site.options.tags.join(",")))
            .variable("GOPROXY", "off")
            .variable("GOTOOLCHAIN", "local")
            .variable("GOWORK", "off")
            .variable("CGO_ENABLED", if std::path::Path::new("/usr/bin/gcc").exists() { cgo } else { "0" })
    }
}

impl Binary {
    fn path(&self) -> PathBuf {
        self.home.path().join("package.test")
    }
}

fn file_name(file: &TestFile) -> &str {
    file.path.rsplit('/').next().unwrap_or(&file.path)
}

/// The compiler's messages about one file, each with the indented lines that go on from it.
fn blame(output: &str, file: &TestFile) -> Option<String> {
    let marker = format!("{}:", file_name(file));
    let (mut lines, mut is_ours) = (Vec::new(), false);
    for line in output.lines() {
        if let Some((place, message)) = line.split_once(&marker).and_then(|(_, rest)| rest.split_once(": ")) {
            lines.push(format!("line {}: {message}", place.split(':').next().unwrap_or(place)));
            is_ours = true;
        } else if is_ours && line.starts_with('\t') {
            lines.push(line.to_owned());
        } else {
            is_ours = false;
        }
    }
    (!lines.is_empty()).then(|| lines.iter().take(MAX_MESSAGE_LINES).join("\n"))
}
