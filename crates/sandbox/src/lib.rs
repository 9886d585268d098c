//! Runs untrusted code with limits and without a network.

mod bubblewrap;
mod job;
mod supervise;
mod tree;

use std::io::{self, Seek, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use proviso_domain::Monitor;

use bubblewrap::Bubblewrap;
pub use job::{Ending, Job, Limits, Outcome};

/// How a repository's code is kept from the rest of the machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Isolation {
    #[default]
    Sandboxed,
    /// Limits still hold, but the code sees what the user sees.
    None,
}

#[derive(Clone, Debug)]
pub struct Sandbox {
    bubblewrap: Option<Bubblewrap>,
}

#[derive(Debug, thiserror::Error)]
pub enum SandboxError {
    #[error(
        "no sandbox can start here: {0}. To run the repository's code without one, with all of your access, \
         pass --no-sandbox"
    )]
    Unavailable(String),
    #[error("cannot run {0}: {1}")]
    Io(PathBuf, io::Error),
    #[error("the run was cancelled")]
    Cancelled,
}

impl Sandbox {
    /// Fails unless the isolation really works on this machine.
    pub fn new(isolation: Isolation) -> Result<Self, SandboxError> {
        let missing = |_| SandboxError::Unavailable("`bwrap` is not on PATH (install the package bubblewrap)".into());
        match isolation {
            Isolation::Sandboxed => Self::with_bubblewrap(which::which("bwrap").map_err(missing)?),
            Isolation::None => Ok(Self::limits_only()),
        }
    }

    pub fn with_bubblewrap(program: PathBuf) -> Result<Self, SandboxError> {
        let sandbox = Self { bubblewrap: Some(Bubblewrap::new(program)?) };
        let trial = sandbox.run(&Job::new("true", Path::new("/")), &Monitor::silent())?;
        if !trial.succeeded() {
            return Err(SandboxError::Unavailable(format!(
                "bubblewrap needs user namespaces, which containers and AppArmor often forbid, and said \"{}\"",
                trial.complaint()
            )));
        }
        Ok(sandbox)
    }

    /// For trusted programs that need the network, such as a package manager.
    pub fn limits_only() -> Self {
        Self { bubblewrap: None }
    }

    /// Runs a job to its end. However that comes, the processes that it started end with it.
    pub fn run(&self, job: &Job, monitor: &Monitor) -> Result<Outcome, SandboxError> {
        let outcome = self.start_and_watch(job, monitor).map_err(|cause| SandboxError::Io(job.program.clone(), cause));
        outcome?.ok_or(SandboxError::Cancelled)
    }

    fn start_and_watch(&self, job: &Job, monitor: &Monitor) -> io::Result<Option<Outcome>> {
        let own_home = self.bubblewrap.is_none().then(tempfile::tempdir).transpose()?;
        let home = own_home.as_ref().map_or(Path::new("/tmp"), |home| home.path());
        let mut command = match &self.bubblewrap {
            Some(bubblewrap) => bubblewrap.command(job),
            None => Command::new("/bin/sh"),
        };
        let mut input = tempfile::tempfile()?;
        input.write_all(&job.input)?;
        input.rewind()?;
        command
            .args(["-c", &limit_script(&job.limits, self.bubblewrap.is_some()), "sandbox"])
            .arg(&job.program)
            .args(&job.arguments)
            .current_dir(&job.folder)
            .env_clear()
            .envs([("PATH", "/usr/bin:/bin"), ("TZ", "UTC"), ("LANG", "C.UTF-8")])
            .envs([("HOME", home), ("TMPDIR", home)])
            .envs(job.environment.iter().cloned())
            .stdin(input)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .process_group(0);
        supervise::watch(command.spawn()?, &job.limits, monitor)
    }
}

/// The limits that the kernel keeps for each process. They hold between the supervisor's looks, and if it dies.
fn limit_script(limits: &Limits, has_own_user: bool) -> String {
    let cores = std::thread::available_parallelism().map_or(1, usize::from) as u64;
    let mut script = format!(
        "ulimit -c 0; ulimit -d {}; ulimit -f {}; ulimit -t {}",
        // Twice the limit, so that the supervisor, which can name the cause, usually comes first.
        2 * limits.memory_bytes / 1024,
        limits.file_bytes / 512,
        (limits.time.as_secs() + 1) * cores,
    );
    if has_own_user {
        // This counts threads too, and all of a user's. Shells disagree on its letter.
        script += &format!("; ulimit -u {0} || ulimit -p {0}", limits.processes * 32);
    }
    // A limit cannot be set where a lower one is already in force.
    format!("{{ {script}; }} 2>/dev/null; exec \"$@\"")
}
