//! The installed Go, and the two things that it does outside the sandbox: describe itself, and fetch dependencies.

use std::env;
use std::path::{Path, PathBuf};

use proviso_domain::Monitor;
use proviso_sandbox::{Job, Limits, Sandbox};
use serde::Deserialize;

use super::module::{Member, Module};
use crate::LanguageError;

/// The first whose test binaries report each subtest as it ends.
const OLDEST_GO: &str = "1.20";

#[derive(Deserialize)]
pub struct Toolchain {
    #[serde(rename = "GOROOT")]
    pub root: PathBuf,
    #[serde(rename = "GOMODCACHE")]
    pub module_cache: PathBuf,
    #[serde(rename = "GOVERSION")]
    version: String,
    #[serde(rename = "CGO_ENABLED")]
    pub cgo: String,
}

impl Toolchain {
    /// The Go on PATH, if it is new enough for the module.
    pub fn find(module: &Module, monitor: &Monitor) -> Result<Self, LanguageError> {
        let unusable = |cause: String| LanguageError::Toolchain { language: "Go", cause };
        let go = which::which("go")
            .map_err(|_| unusable("`go` is not on PATH. Install it from https://go.dev/dl".into()))?;
        let job =
            as_user(go, Path::new("/")).arguments(["env", "-json", "GOROOT", "GOMODCACHE", "GOVERSION", "CGO_ENABLED"]);
        let outcome = Sandbox::limits_only().run(&job, monitor)?;
        let toolchain: Self = serde_json::from_str(&outcome.stdout)
            .map_err(|_| unusable(format!("`go env` failed: {}", outcome.complaint())))?;

        let installed = format!("Go {}", toolchain.version());
        if is_older(toolchain.version(), OLDEST_GO) {
            return Err(unusable(format!("Proviso needs Go {OLDEST_GO} or later, and found {installed}")));
        }
        match &module.members[0].go_version {
            Some(wanted) if is_older(toolchain.version(), wanted) => {
                Err(LanguageError::ToolchainTooOld { wanted: format!("Go {wanted}"), installed })
            }
            _ => Ok(toolchain),
        }
    }

    pub fn version(&self) -> &str {
        self.version.split(' ').find_map(|word| word.strip_prefix("go")).unwrap_or(&self.version)
    }

    pub fn program(&self, name: &str) -> PathBuf {
        self.root.join("bin").join(name)
    }

    /// Downloading runs none of the repository's code.
    pub fn download(&self, module: &Module, member: &Member, monitor: &Monitor) -> Result<(), LanguageError> {
        let folder = module.root.join(&member.folder);
        if !member.has_requirements || folder.join("vendor/modules.txt").is_file() {
            return Ok(());
        }
        monitor.log("Fetching dependencies with `go mod download`");
        let job = as_user(self.program("go"), &folder)
            .variable("GOWORK", module.work_file(member))
            .arguments(["mod", "download"]);
        let outcome = Sandbox::limits_only().run(&job, monitor)?;
        if outcome.succeeded() { Ok(()) } else { Err(LanguageError::Dependencies(outcome.complaint())) }
    }
}

/// With the user's proxies and credentials, but never with a toolchain that the repository names.
fn as_user(go: PathBuf, folder: &Path) -> Job {
    let environment = env::vars_os().filter(|(name, _)| !name.to_string_lossy().starts_with("PROVISO_")).collect();
    Job { environment, limits: Limits::BUILD, ..Job::new(go, folder) }
        .variable("GOTOOLCHAIN", "local")
        .variable("GOWORK", "off")
        .variable("GIT_TERMINAL_PROMPT", "0")
}

pub fn is_older(version: &str, than: &str) -> bool {
    numbers(version) < numbers(than)
}

/// `1.22rc1` counts as 1.22.0.
fn numbers(version: &str) -> [u32; 3] {
    let release = version.split(|character: char| !character.is_ascii_digit() && character != '.').next();
    let mut parts = release.unwrap_or_default().split('.').map(|part| part.parse().unwrap_or(0));
    std::array::from_fn(|_| parts.next().unwrap_or(0))
}
