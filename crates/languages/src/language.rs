//! What the pipeline needs from a language. Nothing outside this crate asks which language it serves.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use proviso_domain::{
    Arguments, Assertion, CodeIndex, Driver, FunctionId, Monitor, Observation, TestFile, TestName, Verdict,
};
use proviso_sandbox::{Isolation, SandboxError};

use crate::arena::Arena;
use crate::layout::Site;
use crate::scripts::{Idiom, Written};

/// Ends a bench's summary, after the name of an existing test.
pub(crate) const PASSES: &str = "passes";

/// Stands in a bench's summary where no existing test was run, although there may be one.
pub(crate) const NOT_RUN: &str = "its own tests were not run";

/// Names the file to which scouts add their notes.
pub(crate) const NOTES_VARIABLE: &str = "PROVISO_NOTES";

pub(crate) trait Language: Sync {
    fn ecosystem(&self) -> Ecosystem;

    fn is_source(&self, path: &str) -> bool;

    fn grammar(&self, path: &str) -> tree_sitter::Language;

    fn idiom(&self) -> &'static dyn Idiom;

    /// Reads the source and runs nothing. A file that does not parse is a warning.
    fn read(&self, site: Site) -> Result<Reading, LanguageError>;
}

pub(crate) struct Ecosystem {
    pub name: &'static str,
    /// Its table in `proviso.toml`, and the commands and options that this may set.
    pub table: &'static str,
    pub options: &'static [&'static str],
    /// The files that mark the top of a project.
    pub manifests: &'static [&'static str],
    /// Its projects refer to each other by relative paths, so those of one repository are built in one copy.
    pub shares_a_copy: bool,
}

pub(crate) struct Reading {
    pub index: CodeIndex,
    pub prepare: Prepare,
}

/// What a run may spare itself.
#[derive(Clone, Debug, Default)]
pub struct Shortcuts {
    /// Where the index of a large module is kept from one run to the next.
    pub cache_dir: Option<PathBuf>,
    /// Tests that ran before will show whether the code builds, so none of the repository's own is run for that.
    pub has_run_before: bool,
}

/// Copies the code, fetches its dependencies and shows that it builds. It is given back the reading's index.
pub(crate) type Prepare = Box<dyn FnOnce(CodeIndex, &Setup, &Monitor) -> Result<Box<dyn Bench>, LanguageError> + Send>;

#[derive(Clone, Debug)]
pub struct Setup {
    pub cache_dir: PathBuf,
    pub isolation: Isolation,
}

/// A prepared scratch copy of a repository, which is removed when this is dropped.
pub trait Bench {
    /// What the prepare step showed, in a line.
    fn summary(&self) -> String;

    /// Whether one of the repository's own tests passed in the sandbox.
    fn is_proven(&self) -> bool {
        self.summary().ends_with(PASSES)
    }

    /// What the tests round a function declare that a driver in source text may use, such as fakes, without bodies.
    fn fixtures(&self, function: &FunctionId) -> Vec<String>;

    /// The driver's body as source text, with its declarations. Used as a `DriverBody::Source`, it behaves the same.
    fn driver_source(&self, driver: &Driver) -> Result<String, String>;

    /// Builds drivers so that they can be called with any arguments. One that does not build gets the
    /// compiler's message and costs the others nothing.
    fn build_probes(&mut self, drivers: &[Driver]) -> Result<Vec<Result<Probe, String>>, LanguageError>;

    /// One observation for each set of arguments, in order. It builds nothing, so it is quick.
    fn observe(&self, probe: Probe, calls: &[Arguments]) -> Result<Vec<Observation>, LanguageError>;

    /// Writes the suites as the repository's own kind of test, and runs those very files.
    fn run_tests(&mut self, suites: &[Suite]) -> Result<TestRun, LanguageError>;

    /// Builds and runs whole test files in the function's part of the copy, and gives up on them after `patience`.
    fn run_files(
        &mut self,
        function: &FunctionId,
        files: &[Written],
        patience: Duration,
    ) -> Result<FilesRun, LanguageError>;

    /// A new test file of the function's part, as the repository's formatter leaves it.
    fn formatted(&self, function: &FunctionId, file: TestFile) -> Result<TestFile, LanguageError>;

    /// Sets a source file up for search, with these drivers of its functions. `folder` starts every path that it gives.
    fn arena(&mut self, _folder: &str, _file: &str, _drivers: &[Driver]) -> Opened<'_> {
        Ok(Err("search is for JavaScript, TypeScript and Python".into()))
    }

    /// A shell command that runs one of a function's tests, from the top of the repository.
    fn command(&self, function: &FunctionId, test: &TestName) -> String;

    /// Replaces source files in the function's part of the copy, and says whether they may build. That part's probes
    /// must be built again.
    fn rewrite(&mut self, function: &FunctionId, sources: &[TestFile]) -> Result<bool, LanguageError>;
}

/// The inner error says why the file cannot be searched.
pub type Opened<'b> = Result<Result<Box<dyn Arena + 'b>, String>, LanguageError>;

/// A built driver. It stays valid until its bench is dropped or rewritten.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Probe(pub usize);

/// A driver and a table of cases.
#[derive(Clone, Debug)]
pub struct Suite {
    /// The rule's name. Like every text here it comes from users, and must stay text.
    pub title: String,
    pub driver: Driver,
    pub groups: Vec<CaseGroup>,
}

/// The cases of one scenario.
#[derive(Clone, Debug)]
pub struct CaseGroup {
    /// The sentences that they check, with their places.
    pub comments: Vec<String>,
    pub cases: Vec<TestCase>,
}

#[derive(Clone, Debug)]
pub struct TestCase {
    /// In the rule's words. The adapter makes a unique name of it.
    pub label: String,
    pub arguments: Arguments,
    pub assertion: Assertion,
}

#[derive(Clone, Debug, Default)]
pub struct TestRun {
    /// New files only, which build together. A suite that did not build is left out.
    pub files: Vec<TestFile>,
    /// For each suite, its cases' outcomes in order, across its groups.
    pub outcomes: Vec<Vec<TestOutcome>>,
}

#[derive(Debug, Default)]
pub struct FilesRun {
    /// By a test's name: nothing if it passed, and else its message. One that did not run is missing.
    pub results: HashMap<String, Option<String>>,
    /// What the compiler refused, by file.
    pub faults: HashMap<String, Vec<Fault>>,
    /// What scouts wrote down.
    pub notes: String,
    /// The end of what the runner said.
    pub output: String,
}

#[derive(Clone, Debug)]
pub struct Fault {
    /// 0 if the compiler named none in this file.
    pub line: u32,
    pub message: String,
}

#[derive(Clone, Debug)]
pub struct TestOutcome {
    pub test: TestName,
    /// A case that did not pass was run again, and is flaky if it then did.
    pub verdict: Verdict,
    pub output: String,
}

#[derive(Debug, thiserror::Error)]
pub enum LanguageError {
    #[error("{0} holds no code that Proviso supports: it reads Go, Java, Python, TypeScript and JavaScript")]
    Unsupported(PathBuf),
    #[error("{0} holds no {1} code to check, apart from tests and generated files")]
    NoCode(PathBuf, &'static str),
    #[error("{0}: {1}")]
    InPart(String, Box<LanguageError>),
    #[error("{0} is not valid: {1}")]
    Manifest(PathBuf, String),
    #[error("cannot use {0}: {1}")]
    Io(PathBuf, std::io::Error),
    #[error("the {language} toolchain cannot be used: {cause}")]
    Toolchain { language: &'static str, cause: String },
    #[error("the repository needs {wanted}, but {installed} is installed: put a newer one on PATH")]
    ToolchainTooOld { wanted: String, installed: String },
    #[error("the repository's dependencies could not be fetched:\n{0}")]
    Dependencies(String),
    #[error("the repository does not build:\n{0}")]
    DoesNotBuild(String),
    #[error("`generate` of proviso.toml failed:\n{0}")]
    Generation(String),
    #[error(transparent)]
    Sandbox(SandboxError),
    #[error("the run was cancelled")]
    Cancelled,
}

impl LanguageError {
    pub(crate) fn io(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |cause| Self::Io(path.to_owned(), cause)
    }
}

impl From<SandboxError> for LanguageError {
    fn from(error: SandboxError) -> Self {
        match error {
            SandboxError::Cancelled => Self::Cancelled,
            other => Self::Sandbox(other),
        }
    }
}
