//! A Go module on disk: its go.mod, and the files that belong to it.

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use super::constraints;
use super::syntax::SourceFile;
use crate::LanguageError;

/// Only generated files are larger.
const MAX_FILE_BYTES: u64 = 8 << 20;
/// A folder that holds one of these is another module, or the output of an earlier run.
const FOREIGN_MARKS: [&str; 2] = ["go.mod", ".proviso-out"];

#[derive(Clone)]
pub struct Module {
    pub root: PathBuf,
    /// The import path of its root.
    pub path: String,
    /// The oldest Go that builds it.
    pub go_version: Option<String>,
    pub has_requirements: bool,
}

impl Module {
    pub fn open(root: &Path) -> Result<Self, LanguageError> {
        let file = root.join("go.mod");
        if file.is_symlink() {
            return Err(LanguageError::Manifest(file, "it is a symbolic link, and links are not followed".into()));
        }
        if !file.exists() {
            return Err(LanguageError::Toolchain {
                language: "Go",
                cause: "the folder has no go.mod; name the one that has".into(),
            });
        }
        let manifest = fs::read_to_string(&file).map_err(LanguageError::io(&file))?;
        let path = directive(&manifest, "module");
        let path = path.ok_or_else(|| LanguageError::Manifest(file, "it has no `module` line".into()))?;
        Ok(Self {
            root: root.to_owned(),
            path: path.to_owned(),
            go_version: directive(&manifest, "go").map(str::to_owned),
            has_requirements: manifest.lines().any(|line| line.trim_start().starts_with("require")),
        })
    }

    /// The import path of the package in a folder of the module.
    pub fn import_path(&self, folder: &str) -> String {
        if folder.is_empty() { self.path.clone() } else { format!("{}/{folder}", self.path) }
    }

    /// Parses the wanted files that the toolchain would build here, in the order of their paths.
    /// One that cannot be read gives a warning in its place.
    pub fn parse(&self, wanted: impl Fn(&str) -> bool + Sync) -> Vec<Result<SourceFile, String>> {
        let paths = self.paths().into_par_iter().filter(|path| path.as_deref().map_or(true, &wanted));
        paths.filter_map(|path| path.and_then(|path| self.read(path)).transpose()).collect()
    }

    pub fn paths(&self) -> Vec<Result<String, String>> {
        let walk = WalkDir::new(&self.root).sort_by_file_name().into_iter();
        walk.filter_entry(|entry| entry.depth() == 0 || belongs(entry))
            .filter_map(|entry| match entry {
                Ok(entry) if entry.file_type().is_file() => {
                    let path = entry.path().strip_prefix(&self.root).ok()?.to_str()?;
                    let is_source = path.ends_with(".go") && constraints::allow_name(path);
                    is_source.then(|| Ok(path.to_owned()))
                }
                Ok(_) => None,
                Err(cause) => Some(Err(cause.to_string())),
            })
            .collect()
    }

    fn read(&self, path: String) -> Result<Option<SourceFile>, String> {
        let file = self.root.join(&path);
        if fs::metadata(&file).is_ok_and(|metadata| metadata.len() > MAX_FILE_BYTES) {
            return Err(format!("{path} was skipped: it is larger than {} MB", MAX_FILE_BYTES >> 20));
        }
        let text = fs::read_to_string(file).map_err(|cause| format!("{path} was skipped: {cause}"))?;
        Ok(constraints::allow_text(&text).then(|| crate::go::syntax::parse(path, text)))
    }
}

/// What `./...` covers.
fn belongs(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_foreign =
        || matches!(&*name, "vendor" | "testdata") || FOREIGN_MARKS.iter().any(|mark| entry.path().join(mark).exists());
    !(name.starts_with(['.', '_']) || entry.file_type().is_dir() && is_foreign())
}

/// The argument of a directive of go.mod that occurs once.
fn directive<'a>(manifest: &'a str, name: &str) -> Option<&'a str> {
    let mut lines = manifest.lines().map(|line| line.split("//").next().unwrap_or(line).split_whitespace());
    let mut words = lines.find_map(|mut words| (words.next() == Some(name)).then_some(words))?;
    let argument = match words.next()? {
        "(" => lines.flatten().next()?,
        word => word,
    };
    Some(argument.trim_matches(['"', '`']))
}
