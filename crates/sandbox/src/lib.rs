//! Runs untrusted code with limits and without a network.

mod bubblewrap;
mod container;
mod job;
#[cfg(target_os = "linux")]
mod landlock;
mod supervise;
mod tree;
mod world;

use std::ffi::OsString;
use std::io::{self, Seek, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use proviso_domain::Monitor;

use bubblewrap::Bubblewrap;
use container::Engine;
pub use job::{Ending, Job, Limits, Outcome};

/// The kernel counts threads, where a job's limit counts processes.
const THREADS: usize = 32;

/// How a repository's code is kept from the rest of the machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Isolation {
    /// Bubblewrap, or Landlock where that cannot start.
    #[default]
    Sandboxed,
    Bubblewrap,
    Landlock,
    Docker,
    Podman,
    /// Limits still hold, but the code sees what the user sees.
    None,
}

#[derive(Clone, Debug)]
pub struct Sandbox(Kind);

#[derive(Clone, Debug)]
enum Kind {
    Bubblewrap(Bubblewrap),
    Landlock,
    Container(Engine),
    LimitsOnly,
}

#[derive(Debug, thiserror::Error)]
pub enum SandboxError {
    #[error(
        "no sandbox can start here:\n{0}\nChoose another with --sandbox. To run the repository's code without one, with \
         all of your access, pass --no-sandbox"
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
        Self::start(isolation).map_err(SandboxError::Unavailable)
    }

    /// For trusted programs that need the network, such as a package manager.
    pub fn limits_only() -> Self {
        Self(Kind::LimitsOnly)
    }

    pub fn name(&self) -> &'static str {
        match &self.0 {
            Kind::Bubblewrap(_) => "bubblewrap",
            Kind::Landlock => "Landlock",
            Kind::Container(engine) => engine.name(),
            Kind::LimitsOnly => "no sandbox",
        }
    }

    /// Runs a job to its end. However that comes, the processes that it started end with it.
    pub fn run(&self, job: &Job, monitor: &Monitor) -> Result<Outcome, SandboxError> {
        let outcome = self.start_and_watch(job, monitor).map_err(|cause| SandboxError::Io(job.program.clone(), cause));
        outcome?.ok_or(SandboxError::Cancelled)
    }

    fn start(isolation: Isolation) -> Result<Self, String> {
        let found = |name: &str| which::which(name).map_err(|_| format!("`{name}` is not on PATH"));
        let sandbox = Self(match isolation {
            Isolation::None => return Ok(Self::limits_only()),
            _ if !cfg!(target_os = "linux") => return Err("each needs Linux; run Proviso in a Linux container".into()),
            Isolation::Sandboxed => {
                let otherwise = |first| Self::start(Isolation::Landlock).map_err(|second| format!("{first}\n{second}"));
                return Self::start(Isolation::Bubblewrap).or_else(otherwise);
            }
            Isolation::Bubblewrap => Kind::Bubblewrap(Bubblewrap::new(found("bwrap")?).map_err(|it| it.to_string())?),
            Isolation::Landlock => Kind::Landlock,
            Isolation::Docker => Kind::Container(Engine::new(found("docker")?, false)?),
            Isolation::Podman => Kind::Container(Engine::new(found("podman")?, true)?),
        });
        let cause = match sandbox.start_and_watch(&Job::new("true", Path::new("/")), &Monitor::silent()) {
            Ok(Some(trial)) if !trial.succeeded() => trial.complaint(),
            Ok(_) => return Ok(sandbox),
            Err(cause) => cause.to_string(),
        };
        Err(format!("{} does not start: {cause}", sandbox.name()))
    }

    fn start_and_watch(&self, job: &Job, monitor: &Monitor) -> io::Result<Option<Outcome>> {
        let own_home = matches!(self.0, Kind::Landlock | Kind::LimitsOnly).then(tempfile::tempdir).transpose()?;
        let home = own_home.as_ref().map_or(Path::new("/tmp"), |home| home.path());
        let environment = environment(job, home);
        let container =
            if let Kind::Container(engine) = &self.0 { Some(engine.container(&environment)?) } else { None };
        let mut command = match (&self.0, &container) {
            (Kind::Bubblewrap(bubblewrap), _) => bubblewrap.command(job),
            (_, Some(container)) => container.command(job),
            _ => Command::new("/bin/sh"),
        };
        if container.is_none() {
            command.env_clear().envs(environment);
        }
        command.args(["-c", &limit_script(&job.limits, matches!(self.0, Kind::Bubblewrap(_))), "sandbox"]);
        if !job.settings.is_empty() {
            command
                .args(["/usr/bin/env", "--"])
                .args(job.settings.iter().map(|(name, value)| format!("{name}={value}")));
        }
        let mut input = tempfile::tempfile()?;
        input.write_all(&job.input)?;
        input.rewind()?;
        command.arg(&job.program).args(&job.arguments).current_dir(&job.folder);
        command.stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
        let child = match self.0 {
            #[cfg(target_os = "linux")]
            Kind::Landlock => landlock::spawn(&mut command, job, home)?,
            _ => command.spawn()?,
        };
        let mut outcome = supervise::watch(child, &job.limits, monitor)?;
        if let (Some(container), Some(outcome)) = (&container, &mut outcome) {
            container.explain(outcome);
        }
        Ok(outcome)
    }
}

fn environment(job: &Job, home: &Path) -> Vec<(OsString, OsString)> {
    let plain = [("PATH", "/usr/bin:/bin"), ("TZ", "UTC"), ("LANG", "C.UTF-8")].map(|it| (it.0.into(), it.1.into()));
    let homes = ["HOME", "TMPDIR"].map(|name| (name.into(), home.into()));
    plain.into_iter().chain(homes).chain(job.environment.iter().cloned()).collect()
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
        // This counts all of a user's. Shells disagree on its letter.
        script += &format!("; ulimit -u {0} || ulimit -p {0}", limits.processes * THREADS);
    }
    // A limit cannot be set where a lower one is already in force.
    format!("{{ {script}; }} 2>/dev/null; exec \"$@\"")
}
