//! Finds a repository's source files, and outlines them on all cores.

use std::fs;
use std::path::Path;

use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use super::bench::CommonBench;
use super::{Catalog, Kit, Outline, Vocabulary, Workshop};
use crate::layout::Site;
use crate::syntax::SourceFile;
use crate::{Language, LanguageError, Reading};

/// Only generated files are larger.
const MAX_FILE_BYTES: u64 = 2 << 20;
const DEPENDENCIES: [&str; 5] = ["node_modules", "site-packages", "__pycache__", "vendor", "bower_components"];
/// Beside a manifest these hold what a build wrote. Elsewhere they may be the names of packages.
const OUTPUTS: [&str; 5] = ["build", "dist", "target", "out", "coverage"];
const MANIFESTS: [&str; 6] =
    ["package.json", "pom.xml", "build.gradle", "build.gradle.kts", "pyproject.toml", "setup.py"];
/// A folder that holds one of these is an environment, or the output of an earlier run.
const FOREIGN_MARKS: [&str; 3] = ["pyvenv.cfg", "conda-meta", ".proviso-out"];

/// In order, relative to the root, and without following links.
pub fn files_under(root: &Path) -> Vec<String> {
    let entries =
        WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(|entry| entry.depth() == 0 || belongs(entry));
    let files = entries.flatten().filter(|entry| entry.file_type().is_file());
    files.filter_map(|entry| Some(entry.path().strip_prefix(root).ok()?.to_str()?.to_owned())).collect()
}

fn belongs(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_output =
        || OUTPUTS.contains(&&*name) && MANIFESTS.iter().any(|manifest| entry.path().with_file_name(manifest).exists());
    let is_foreign =
        || DEPENDENCIES.contains(&&*name) || FOREIGN_MARKS.iter().any(|mark| entry.path().join(mark).exists());
    !(entry.file_type().is_dir() && (name.starts_with('.') || is_output() || is_foreign()))
}

/// Examples and tools beside a product are no part of it.
pub fn is_aside(path: &str) -> bool {
    path.split_once('/')
        .is_some_and(|(top, _)| ["example", "examples", "benchmark", "benchmarks", "docs"].contains(&top))
}

pub fn is_in_tests(path: &str) -> bool {
    path.split('/')
        .rev()
        .skip(1)
        .any(|folder| ["test", "tests", "spec", "__tests__", "__mocks__", "e2e"].contains(&folder))
}

/// A repository as one language sees it.
pub struct Sources {
    /// In any language.
    pub files: Vec<String>,
    pub outlines: Vec<Outline>,
    pub catalog: Catalog,
}

/// Gives the kit, and a line on what the prepare step showed.
type Fit<K> = fn(&mut Workshop, &Sources) -> Result<(K, String), LanguageError>;

impl Sources {
    pub fn into_reading<K: Kit + 'static>(mut self, site: Site, fit: Fit<K>) -> Reading {
        Reading {
            index: std::mem::take(&mut self.catalog.index),
            prepare: Box::new(move |index, setup, monitor| {
                self.catalog.index = index;
                let mut workshop = Workshop::open(site, setup, monitor)?;
                let (kit, summary) = fit(&mut workshop, &self)?;
                Ok(Box::new(CommonBench::new(workshop, kit, self.catalog, summary)))
            }),
        }
    }

    /// Each of the `files` that is the language's is parsed and outlined. One that cannot be is a warning.
    pub fn read(
        root: &Path,
        files: Vec<String>,
        language: &dyn Language,
        vocabulary: &Vocabulary,
        parse: impl Fn(String, String) -> SourceFile + Sync,
        outline: impl Fn(&SourceFile) -> Outline + Sync,
    ) -> Result<Self, LanguageError> {
        let read = |path: &String| {
            let file = root.join(path);
            if fs::metadata(&file).is_ok_and(|metadata| metadata.len() > MAX_FILE_BYTES) {
                return (None, vec![format!("{path} was skipped: it is larger than {} MB", MAX_FILE_BYTES >> 20)]);
            }
            match fs::read_to_string(file) {
                Ok(text) => {
                    let file = parse(path.clone(), text.trim_start_matches('\u{feff}').into());
                    (Some(outline(&file)), file.warnings)
                }
                Err(cause) => (None, vec![format!("{path} was skipped: {cause}")]),
            }
        };
        let wanted = files.par_iter().filter(|path| language.is_source(path) && !is_aside(path));
        let (outlines, warnings): (Vec<_>, Vec<_>) = wanted.map(read).unzip();
        let outlines = Vec::from_iter(outlines.into_iter().flatten());
        if outlines.iter().all(|outline| outline.is_test) {
            return Err(LanguageError::NoCode(root.into(), language.ecosystem().name));
        }
        Ok(Self { catalog: Catalog::build(&outlines, warnings.concat(), vocabulary), outlines, files })
    }
}
