//! What git knows of the folders that a command is given.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow, ensure};
use proviso_engine::{Base, Repositories};
use tempfile::TempDir;

use super::documents::Sources;
use super::warn;

/// A work tree, and a copy of it as it was at the base.
struct Earlier {
    top: PathBuf,
    commit: String,
    copy: TempDir,
}

/// The base's files last as long as this does.
pub struct Past {
    pub base: Base,
    _copies: Vec<Earlier>,
}

impl Past {
    /// `revision` is looked up in each repository. Documents and knowledge that none of them holds count as unchanged.
    pub fn at(revision: &str, code: &Repositories, sources: &Sources) -> Result<Self> {
        let (mut copies, mut folders, mut changed_files) = (Vec::<Earlier>::new(), Vec::new(), Vec::new());
        for (name, folder) in code.tops() {
            let top = git(folder, &["rev-parse", "--show-toplevel"], None);
            let top =
                PathBuf::from(top.map_err(|error| {
                    anyhow!("--base needs {} to be in a git repository: {error}", folder.display())
                })?);
            if copies.iter().all(|known| known.top != top) {
                copies.push(Earlier::of(top.clone(), revision)?);
            }
            let earlier = copies.iter().find(|known| known.top == top).expect("it was just added");
            folders.push((name.to_owned(), earlier.copy.path().join("tree").join(prefix(folder))));
            let edited =
                git(folder, &["diff", "--name-only", "--no-renames", "--relative", "-z", &earlier.commit, "--"], None)?;
            let added = git(folder, &["ls-files", "--others", "--exclude-standard", "-z"], None)?;
            let files = edited.split('\0').chain(added.split('\0')).filter(|file| !file.is_empty());
            changed_files.extend(files.map(|file| Path::new(name).join(file).display().to_string()));
        }
        // A document that the change adds, or that could not be read before, asked nothing of the base.
        let then = sources.moved(|path| copies.iter().find_map(|it| it.place_of(path)).unwrap_or(path.into())).read();
        let knowledge = then.ok().and_then(|(documents, previous)| proviso_engine::analyse(&documents, &previous).ok());
        let (commit, repositories) = (copies[0].commit.clone(), Repositories::named(folders));
        let base = Base { commit, repositories, knowledge: knowledge.unwrap_or_default(), changed_files };
        Ok(Self { base, _copies: copies })
    }
}

impl Earlier {
    fn of(top: PathBuf, revision: &str) -> Result<Self> {
        let named = git(
            &top,
            &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")],
            None,
        );
        let named = named
            .ok()
            .with_context(|| format!("{} has no revision {revision}; in CI, fetch it first", top.display()))?;
        // What the target branch has gained since this one left it is no part of the change.
        let commit = git(&top, &["merge-base", &named, "HEAD"], None).unwrap_or_else(|_| {
            warn(format_args!(
                "the history that was fetched does not join {revision} to HEAD, so it is compared as it is"
            ));
            named
        });
        let copy = TempDir::with_prefix("proviso-base-")?;
        // An index of its own leaves the user's untouched.
        let index = copy.path().join("index");
        git(&top, &["-c", "core.splitIndex=false", "read-tree", &commit], Some(&index))?;
        git(&top, &["checkout-index", "--all", &format!("--prefix={}/tree/", copy.path().display())], Some(&index))?;
        Ok(Self { top, commit, copy })
    }

    /// Nothing for a file that lies elsewhere, or that git ignores.
    fn place_of(&self, path: &Path) -> Option<PathBuf> {
        let path = path.canonicalize().ok()?;
        let inside = path.strip_prefix(&self.top).ok()?;
        let is_ignored = git(&self.top, &["check-ignore".as_ref(), "--".as_ref(), path.as_os_str()], None).is_ok();
        (!is_ignored).then(|| self.copy.path().join("tree").join(inside))
    }
}

/// Turns a path of a report into one from the top of its git repository.
pub fn locator(code: &Repositories) -> impl Fn(&str) -> String + use<> {
    let prefixes = Vec::from_iter(code.tops().map(|(name, folder)| (PathBuf::from(name), prefix(folder))));
    move |file| {
        let moved =
            prefixes.iter().find_map(|(name, prefix)| Some(prefix.join(Path::new(file).strip_prefix(name).ok()?)));
        moved.map_or(file.into(), |path| path.display().to_string())
    }
}

/// With `-modified` where a tracked file differs from it.
pub fn commit_of(folder: &Path) -> Option<String> {
    let (commit, is_clean) = (
        git(folder, &["rev-parse", "HEAD"], None).ok()?,
        git(folder, &["diff", "--quiet", "HEAD", "--", "."], None).is_ok(),
    );
    Some(if is_clean { commit } else { commit + "-modified" })
}

fn prefix(folder: &Path) -> PathBuf {
    git(folder, &["rev-parse", "--show-prefix"], None).unwrap_or_default().into()
}

fn git(folder: &Path, arguments: &[impl AsRef<OsStr>], index: Option<&Path>) -> Result<String> {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder).args(["--no-optional-locks", "-c", "core.fsmonitor=false"]).args(arguments);
    let output = command.envs(index.map(|index| ("GIT_INDEX_FILE", index))).output();
    let output = output.map_err(|error| anyhow!("git did not start: {error}"))?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').into())
}
