//! What to run, and how it ended.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(Clone, Debug)]
pub struct Job {
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
    /// Where it starts. Like the program, it must lie in a system folder or a listed one.
    pub folder: PathBuf,
    /// Nothing else is inherited.
    pub environment: Vec<(OsString, OsString)>,
    /// Variables that a repository asks for. They are set inside the sandbox, so they cannot sway what starts it.
    pub settings: Vec<(String, String)>,
    pub input: Vec<u8>,
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
    /// Only for fetching dependencies.
    pub is_online: bool,
    pub limits: Limits,
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub time: Duration,
    /// How long it may go without printing, which gives each step of a talkative program a deadline.
    pub silence: Option<Duration>,
    /// Of all its processes together.
    pub memory_bytes: u64,
    pub processes: usize,
    pub output_bytes: usize,
    /// Of any one file, and of the temporary folder.
    pub file_bytes: u64,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub ending: Ending,
    pub stdout: String,
    pub stderr: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// As in a shell, a signal gives 128 plus its number.
    Exited(i32),
    TimedOut,
    Flooded,
    OutOfMemory,
    TooManyProcesses,
}

impl Job {
    pub fn new(program: impl Into<PathBuf>, folder: &Path) -> Self {
        Self {
            program: program.into(),
            arguments: Vec::new(),
            folder: folder.to_owned(),
            environment: Vec::new(),
            settings: Vec::new(),
            input: Vec::new(),
            readable: Vec::new(),
            writable: Vec::new(),
            is_online: false,
            limits: Limits::default(),
        }
    }

    pub fn arguments(mut self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(Into::into));
        self
    }

    pub fn variable(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.environment.push((name.into(), value.into()));
        self
    }
}

impl Limits {
    /// For a repository's own code.
    pub const RUN: Self = Self {
        time: Duration::from_secs(60),
        silence: None,
        memory_bytes: 2 << 30,
        processes: 128,
        output_bytes: 16 << 20,
        file_bytes: 256 << 20,
    };

    /// For compilers and package managers.
    pub const BUILD: Self = Self {
        time: Duration::from_secs(20 * 60),
        memory_bytes: 8 << 30,
        processes: 1024,
        file_bytes: 4 << 30,
        ..Self::RUN
    };
}

impl Default for Limits {
    fn default() -> Self {
        Self::RUN
    }
}

impl Outcome {
    pub fn succeeded(&self) -> bool {
        self.ending == Ending::Exited(0)
    }

    /// Why it failed: in its own words, unless it was stopped or said nothing.
    pub fn complaint(&self) -> String {
        match (self.ending, self.stderr.trim()) {
            (Ending::Exited(_), words) if !words.is_empty() => words.to_owned(),
            (ending, _) => ending.to_string(),
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(status) => write!(f, "the process exited with status {status}"),
            Self::TimedOut => f.write_str("the process ran out of time"),
            Self::Flooded => f.write_str("the process flooded its output"),
            Self::OutOfMemory => f.write_str("the process ran out of memory"),
            Self::TooManyProcesses => f.write_str("the process started too many others"),
        }
    }
}
