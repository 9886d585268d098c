//! The world that a sandboxed job sees.

use std::path::Path;
use std::process::Command;

use crate::Job;

/// Programs, libraries and headers. All of `/usr` would be too much: applications keep data in `/usr/src` and
/// `/usr/local`.
const SYSTEM: &[&str] = &[
    "/bin",
    "/lib",
    "/lib64",
    "/usr/bin",
    "/usr/include",
    "/usr/lib",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/share",
    "/usr/local/include",
    "/usr/local/lib",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/nix/store",
];

/// A command that starts a shell in the sandbox, and lacks only the shell's arguments.
pub fn command(program: &Path, job: &Job) -> Command {
    let mut command = Command::new(program);
    command.args(["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]);
    for path in SYSTEM.iter().map(Path::new) {
        match path.read_link() {
            Ok(target) => command.arg("--symlink").arg(target).arg(path),
            Err(_) => command.arg("--ro-bind-try").arg(path).arg(path),
        };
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
