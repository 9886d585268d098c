//! Checkouts of remote repositories, made with the `git` program.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use jiff::Timestamp;
use tokio::process::Command;

use crate::location::{PROTOCOLS, Remote};

const PATIENCE: Duration = Duration::from_secs(600);

/// Git's own files are kept beside the tree and the URL is never written to them, so code under test sees neither.
pub(crate) struct Checkout {
    pub root: PathBuf,
}

impl Checkout {
    pub fn tree(&self) -> PathBuf {
        self.root.join("tree")
    }

    pub fn fetched_at(&self) -> Option<Timestamp> {
        self.root.join("git/index").metadata().ok()?.modified().ok()?.try_into().ok()
    }

    /// Makes the tree match the remote, and returns the commit.
    pub async fn refresh(&self, remote: &Remote, credentials: Option<&str>) -> Result<String, String> {
        let tree = self.tree();
        tokio::fs::create_dir_all(&tree).await.map_err(|error| format!("cannot create {}: {error}", tree.display()))?;
        // A git that was killed leaves its locks behind, and the caller makes sure that no other is at work.
        for lock in ["git/index.lock", "git/shallow.lock"] {
            tokio::fs::remove_file(self.root.join(lock)).await.ok();
        }
        let steps: [&[&str]; 4] = [
            &["init", "--quiet"],
            &["fetch", "--quiet", "--depth=1", "--no-tags", "--", &remote.url, &remote.reference],
            &["checkout", "--quiet", "--force", "--detach", "FETCH_HEAD"],
            &["clean", "--quiet", "-ffdx"],
        ];
        let variables = credentials.map(|credentials| signing_in(remote, credentials)).unwrap_or_default();
        for step in steps {
            git(&self.root, step, &variables).await.map_err(explained)?;
        }
        git(&self.root, &["rev-parse", "HEAD"], &[]).await
    }
}

/// Through the environment, since every user of the machine can read a command line. The empty helper first keeps the
/// token out of the machine's own keychain.
fn signing_in(remote: &Remote, credentials: &str) -> Vec<(&'static str, String)> {
    let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
    vec![
        ("GIT_CONFIG_COUNT", "2".into()),
        ("GIT_CONFIG_KEY_0", "credential.helper".into()),
        ("GIT_CONFIG_VALUE_0", String::new()),
        ("GIT_CONFIG_KEY_1", format!("credential.{}.helper", remote.origin())),
        ("GIT_CONFIG_VALUE_1", r#"!f() { printf '%s\n' "$PROVISO_GIT_LOGIN"; }; f"#.into()),
        ("PROVISO_GIT_LOGIN", format!("username={user}\npassword={password}")),
    ]
}

fn explained(message: String) -> String {
    match message.contains("terminal prompts disabled") {
        true => "it is private or does not exist; give an access token that may read it".into(),
        false => message,
    }
}

/// The commit that a folder is at, if it is in a repository, with `-modified` where its files differ from that.
pub(crate) async fn commit_of(folder: &Path) -> Option<String> {
    let commit = git_in(folder, &["rev-parse", "HEAD"], &[]).await.ok()?;
    let status = ["--no-optional-locks", "-c", "core.fsmonitor=false", "status", "--porcelain", "."];
    Some(if git_in(folder, &status, &[]).await.ok()?.is_empty() { commit } else { commit + "-modified" })
}

async fn git(root: &Path, arguments: &[&str], variables: &[(&str, String)]) -> Result<String, String> {
    git_in(&root.join("tree"), &[&["--git-dir=../git", "--work-tree=."], arguments].concat(), variables).await
}

async fn git_in(folder: &Path, arguments: &[&str], variables: &[(&str, String)]) -> Result<String, String> {
    let mut command = Command::new("git");
    command
        .current_dir(folder)
        .args(["-c", "core.askPass=", "-c", "core.hooksPath=/dev/null"])
        .args(arguments)
        .env("GIT_ALLOW_PROTOCOL", PROTOCOLS.join(":"))
        .envs(variables.iter().cloned())
        .env("LC_ALL", "C")
        // Nobody is there to answer a prompt.
        .env("GIT_TERMINAL_PROMPT", "0")
        .env("GCM_INTERACTIVE", "never")
        .env_remove("GIT_ASKPASS")
        .env_remove("SSH_ASKPASS")
        .env_remove("GIT_INDEX_FILE")
        .stdin(Stdio::null())
        .kill_on_drop(true);
    if std::env::var_os("GIT_SSH_COMMAND").is_none() {
        command.env("GIT_SSH_COMMAND", "ssh -o BatchMode=yes");
    }
    match tokio::time::timeout(PATIENCE, command.output()).await {
        Ok(Ok(output)) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned()),
        Ok(Ok(output)) => Err(String::from_utf8_lossy(&output.stderr).trim().to_owned()),
        Ok(Err(error)) if error.kind() == ErrorKind::NotFound => Err("git is not installed on the server".into()),
        Ok(Err(error)) => Err(format!("git did not start: {error}")),
        Err(_) => Err(format!("git did not finish in {} minutes", PATIENCE.as_secs() / 60)),
    }
}
