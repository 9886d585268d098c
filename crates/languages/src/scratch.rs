//! A temporary folder that holds a copy of a repository, so that the user's checkout is only ever read.

use std::path::{Path, PathBuf};
use std::{fs, io};

use proviso_domain::{Monitor, TestFile};
use tempfile::TempDir;
use walkdir::{DirEntry, WalkDir};

use crate::LanguageError;

pub struct Scratch {
    _owner: TempDir,
    pub root: PathBuf,
    pub repository: PathBuf,
}

impl Scratch {
    /// Leaves out `.git`, Python environments, Proviso's own folders, and links that lead out of the repository.
    pub fn copy_of(repository: &Path, cache: &Path, monitor: &Monitor) -> Result<Self, LanguageError> {
        let source = repository.canonicalize().map_err(LanguageError::io(repository))?;
        let owner = TempDir::with_prefix("proviso-").map_err(LanguageError::io(&std::env::temp_dir()))?;
        let root = owner.path().canonicalize().map_err(LanguageError::io(owner.path()))?;
        let copy = root.join("repository");
        let is_wanted = |entry: &DirEntry| {
            let is_environment =
                entry.depth() > 0 && entry.file_type().is_dir() && entry.path().join("pyvenv.cfg").exists();
            entry.file_name() != ".git" && !is_environment && ![&*root, cache].contains(&entry.path())
        };
        for entry in WalkDir::new(&source).into_iter().filter_entry(is_wanted) {
            if monitor.is_cancelled() {
                return Err(LanguageError::Cancelled);
            }
            // A checkout can hold what its owner cannot read, such as a database's volume. If the build needs it,
            // the build will say so.
            match entry.map_err(io::Error::from).and_then(|entry| copy_entry(&entry, &source, &copy)) {
                Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied => {
                    monitor.log(format!("Not copied: {cause}"))
                }
                other => other.map_err(LanguageError::io(repository))?,
            }
        }
        Ok(Self { _owner: owner, root, repository: copy })
    }

    /// The repository's code has had the copy to itself, so a path may lead anywhere by now.
    pub fn write(&self, file: &TestFile) -> Result<(), LanguageError> {
        let path = self.repository.join(&file.path);
        if path.ancestors().take_while(|it| *it != self.root).any(Path::is_symlink) {
            return Err(LanguageError::Manifest(
                file.path.clone().into(),
                "its path goes through a symbolic link".into(),
            ));
        }
        fs::create_dir_all(path.parent().unwrap_or(&path))
            .and_then(|()| fs::write(&path, &file.text))
            .map_err(LanguageError::io(&path))
    }

    /// A new, empty folder beside the copy.
    pub fn folder(&self) -> Result<TempDir, LanguageError> {
        TempDir::with_prefix_in("build-", &self.root).map_err(LanguageError::io(&self.root))
    }
}

fn copy_entry(entry: &DirEntry, source: &Path, copy: &Path) -> io::Result<()> {
    let in_copy = |path: &Path| Some(copy.join(path.strip_prefix(source).ok()?));
    let Some(target) = in_copy(entry.path()) else { return Ok(()) };
    if entry.file_type().is_dir() {
        fs::create_dir_all(target)
    } else if entry.file_type().is_file() {
        fs::copy(entry.path(), target).map(drop)
    } else if entry.file_type().is_symlink()
        && let Some(destination) = entry.path().canonicalize().ok().and_then(|path| in_copy(&path))
    {
        std::os::unix::fs::symlink(destination, target)
    } else {
        Ok(())
    }
}
