//! A sandbox made of namespaces.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use tempfile::NamedTempFile;

use crate::world::{NETWORK, SYSTEM};
use crate::{Job, SandboxError};

#[derive(Clone, Debug)]
pub struct Bubblewrap {
    program: PathBuf,
    /// Names the sandbox's own loopback, which some test runners look up. The machine's file would name its network.
    hosts: Arc<NamedTempFile>,
}

impl Bubblewrap {
    pub fn new(program: PathBuf) -> Result<Self, SandboxError> {
        let hosts = NamedTempFile::new().and_then(|mut file| writeln!(file, "127.0.0.1 localhost").map(|()| file));
        Ok(Self { hosts: hosts.map_err(|cause| SandboxError::Io(program.clone(), cause))?.into(), program })
    }

    /// A command that starts a shell in the sandbox, and lacks only the shell's arguments.
    pub fn command(&self, job: &Job) -> Command {
        let mut command = Command::new(&self.program);
        command.args(["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]);
        for path in SYSTEM.iter().map(Path::new) {
            match path.read_link() {
                Ok(target) => command.arg("--symlink").arg(target).arg(path),
                Err(_) => command.arg("--ro-bind-try").arg(path).arg(path),
            };
        }
        if job.is_online {
            command.arg("--share-net").args(NETWORK.iter().flat_map(|path| ["--ro-bind-try", path, path]));
        } else {
            command.arg("--ro-bind").arg(self.hosts.path()).arg("/etc/hosts");
        }
        command.args(["--proc", "/proc", "--dev", "/dev"]);
        command.args(["--size", &job.limits.file_bytes.to_string(), "--tmpfs", "/tmp"]);
        for (option, paths) in [("--ro-bind", &job.readable), ("--bind", &job.writable)] {
            for path in paths {
                command.arg(option).arg(path).arg(path);
            }
        }
        // Root could otherwise change the kernel's settings through /proc, and anyone could fill the other two.
        for mount in ["/proc", "/dev", "/"] {
            command.args(["--remount-ro", mount]);
        }
        command.arg("--chdir").arg(&job.folder).args(["--", "/bin/sh"]);
        command
    }
}
