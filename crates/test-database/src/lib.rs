//! A real PostgreSQL for one test. It listens on a socket in its own folder, and on no port.

use std::os::unix::fs::chown;
use std::os::unix::process::CommandExt;
use std::process::Command;

use tempfile::TempDir;

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

pub struct Postgres {
    folder: TempDir,
    user: Option<u32>,
}

impl Postgres {
    /// With `PROVISO_TEST_DATABASE=postgres`. Otherwise the test uses SQLite.
    pub fn if_chosen() -> Option<Self> {
        std::env::var("PROVISO_TEST_DATABASE").is_ok_and(|name| name == "postgres").then(Self::start)
    }

    fn start() -> Self {
        let folder = TempDir::new().expect("a temporary folder");
        let own = Self { folder, user: rustix::process::geteuid().is_root().then_some(NOBODY) };
        chown(&own.folder, own.user, own.user).expect("the folder is ours to give");
        succeed(own.tool("initdb").args(["--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8"]));
        own.resume();
        own
    }

    pub fn url(&self) -> String {
        format!("postgres://postgres@localhost/postgres?host={}", self.folder.path().display())
    }

    /// Without a checkpoint or a word to its clients, so that it has to recover.
    pub fn crash(&self) {
        succeed(&mut self.stopping());
    }

    pub fn resume(&self) {
        let options = format!("-c listen_addresses= -c fsync=off -k {}", self.folder.path().display());
        succeed(self.tool("pg_ctl").args(["start", "--log=log", "--options", &options]));
    }

    fn stopping(&self) -> Command {
        let mut command = self.tool("pg_ctl");
        command.args(["stop", "--mode=immediate"]);
        command
    }

    fn tool(&self, name: &str) -> Command {
        let mut command = Command::new(name);
        command.current_dir(&self.folder).env("PGDATA", "data").env("LC_ALL", "C").env_remove("PGPORT");
        if let Some(user) = self.user {
            command.uid(user).gid(user);
        }
        command
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.stopping().output().ok();
    }
}

fn succeed(command: &mut Command) {
    let output = command.output().expect("PostgreSQL's programs are on PATH, as scripts/test puts them");
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
}
