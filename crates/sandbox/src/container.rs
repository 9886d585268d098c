//! A sandbox that Docker or Podman makes. Its image is empty, and the machine's own toolchains are mounted into it, so
//! nothing is pulled and a job sees what it would under bubblewrap.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rustix::process::{Resource, getgid, getrlimit, getuid};
use tempfile::NamedTempFile;

use crate::world::{NETWORK, SYSTEM};
use crate::{Ending, Job, Outcome};

const IMAGE: &str = "localhost/proviso-empty";
const EMPTY_ARCHIVE: [u8; 1024] = [0; 1024];
/// Of open files, and of processes.
const PLENTY: u64 = 16_384;
const KILLED: Ending = Ending::Exited(137);

#[derive(Clone, Debug)]
pub struct Engine {
    program: PathBuf,
    is_podman: bool,
}

/// One job's container. It is no child of ours, so it is removed when this is dropped.
pub struct Container<'a> {
    engine: &'a Engine,
    /// In a file, because arguments are there for anyone to read.
    environment: NamedTempFile,
}

impl Engine {
    pub fn new(program: PathBuf, is_podman: bool) -> Result<Self, String> {
        let engine = Self { program, is_podman };
        engine
            .ask(&["image", "inspect", IMAGE], &[])
            .or_else(|_| engine.ask(&["import", "-", IMAGE], &EMPTY_ARCHIVE))?;
        Ok(engine)
    }

    pub fn name(&self) -> &'static str {
        if self.is_podman { "Podman" } else { "Docker" }
    }

    pub fn container(&self, environment: &[(OsString, OsString)]) -> io::Result<Container<'_>> {
        let mut file = NamedTempFile::with_prefix("proviso-")?;
        for (name, value) in environment.iter().filter(|(_, value)| !value.as_encoded_bytes().contains(&b'\n')) {
            file.write_all(&[name.as_encoded_bytes(), b"=", value.as_encoded_bytes(), b"\n"].concat())?;
        }
        Ok(Container { engine: self, environment: file })
    }

    fn ask(&self, arguments: &[&str], input: &[u8]) -> Result<String, String> {
        let mut command = Command::new(&self.program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let output = command.spawn().and_then(|mut child| {
            // If it does not read, its own message says why.
            child.stdin.take().map(|mut stdin| stdin.write_all(input));
            child.wait_with_output()
        });
        let (output, text) = (output.map_err(|it| it.to_string())?, |it| String::from_utf8_lossy(it).trim().to_owned());
        if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
    }
}

impl Container<'_> {
    /// A command that starts a shell in the container, and lacks only the shell's arguments.
    pub fn command(&self, job: &Job) -> Command {
        let (limits, mut command) = (job.limits, Command::new(&self.engine.program));
        command.args(["run", "--interactive", "--pull=never", "--read-only", "--cap-drop=ALL", "--log-driver=none"]);
        command.args(["--security-opt=no-new-privileges", "--security-opt=label=disable", "--name", &self.name()]);
        command.arg(if job.is_online { "--network=host" } else { "--network=none" });
        command.args(["--memory", "--memory-swap"].map(|option| format!("{option}={}", limits.memory_bytes)));
        command.arg(format!("--pids-limit={}", limits.processes * crate::THREADS));
        // An engine's own defaults can be more than it is allowed to grant.
        for (name, resource) in [("nofile", Resource::Nofile), ("nproc", Resource::Nproc)] {
            command.arg(format!(
                "--ulimit={name}={0}:{0}",
                getrlimit(resource).maximum.map_or(PLENTY, |it| it.min(PLENTY))
            ));
        }
        command.arg(format!("--tmpfs=/tmp:exec,mode=1777,size={}", limits.file_bytes));
        command.arg(format!("--user={}:{}", getuid().as_raw(), getgid().as_raw()));
        if self.engine.is_podman {
            command.arg("--http-proxy=false").args((!getuid().is_root()).then_some("--userns=keep-id"));
        }
        let shown = SYSTEM.iter().chain(if job.is_online { NETWORK } else { &[] }).map(Path::new);
        let readable = shown.filter(|path| path.exists()).chain(job.readable.iter().map(AsRef::as_ref));
        let writable = job.writable.iter().map(|path| (path.as_ref(), ""));
        for (path, access) in readable.map(|path| (path, ",readonly")).chain(writable).collect::<BTreeMap<_, _>>() {
            let path = path.to_string_lossy().replace('"', "\"\"");
            command.arg(format!("--mount=type=bind,\"source={path}\",\"target={path}\"{access}"));
        }
        command.arg("--env-file").arg(self.environment.path()).arg("--workdir").arg(&job.folder);
        command.args([IMAGE, "/bin/sh"]);
        command
    }

    /// The engine keeps the limit on memory, and only it knows why it killed.
    pub fn explain(&self, outcome: &mut Outcome) {
        let asked = ["inspect", "--format={{.State.OOMKilled}}", &self.name()];
        if outcome.ending == KILLED && self.engine.ask(&asked, &[]).is_ok_and(|said| said == "true") {
            outcome.ending = Ending::OutOfMemory;
        }
    }

    fn name(&self) -> String {
        self.environment.path().file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

impl Drop for Container<'_> {
    fn drop(&mut self) {
        // Podman would wait for it to stop by itself.
        let at_once = if self.engine.is_podman { "--time=0" } else { "--volumes" };
        _ = self.engine.ask(&["rm", "--force", at_once, &self.name()], &[]);
    }
}
