//! Finds the documents at a path.

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use proviso_domain::{Document, digest};
use walkdir::WalkDir;

use crate::bundle::{File, Source, is_hidden, read_file};
use crate::{DocumentError, Fault, Format, MAX_FILE_BYTES};

/// Reads files, and the documents below folders in name order. Each is named by its path below what was given.
pub fn read_documents(paths: &[PathBuf]) -> Result<Vec<Document>, DocumentError> {
    let mut documents = Vec::new();
    let (mut files, mut names) = (HashSet::new(), HashSet::new());
    for path in paths {
        for (file, short) in find(path)? {
            let real = file.canonicalize().map_err(|cause| DocumentError::Unreadable { path: file.clone(), cause })?;
            if !files.insert(real.clone()) {
                continue;
            }
            let fence = if path.is_dir() { path.canonicalize().ok() } else { real.parent().map(Path::to_owned) };
            for Source { mut document, .. } in read(&real, &short, &fence.unwrap_or_default(), path.is_dir())? {
                if !names.insert(document.name.clone()) {
                    document.name = file.with_file_name(&document.name).to_string_lossy().into();
                }
                documents.push(document);
            }
        }
    }
    let given = || paths.iter().map(|path| path.display()).join(", ");
    if documents.is_empty() && !paths.is_empty() { Err(DocumentError::NoDocuments(given())) } else { Ok(documents) }
}

/// Reads the file or folder at `path` in a repository. Nothing outside the repository is read, whatever links say.
pub fn read_within(repository: &Path, path: &str) -> Result<Vec<Source>, DocumentError> {
    let unreadable = |cause| DocumentError::Unreadable { path: path.into(), cause };
    let fence = repository.canonicalize().map_err(unreadable)?;
    let inside = |path: &Path| {
        let real = path.canonicalize()?;
        if real.starts_with(&fence) { Ok(real) } else { Err(io::Error::other("it leads out of the repository")) }
    };
    let start = inside(&fence.join(path)).map_err(unreadable)?;
    let mut sources = Vec::new();
    for (file, short) in find(&start).map_err(|_| DocumentError::NoDocuments(path.into()))? {
        if let Ok(real) = inside(&file) {
            sources.extend(read(&real, &short, &fence, start.is_dir())?);
        }
    }
    if sources.is_empty() { Err(DocumentError::NoDocuments(path.into())) } else { Ok(sources) }
}

/// Changes when a file at or below `path` does. It is far cheaper than reading them.
pub fn stamp(path: &Path) -> String {
    let entries = WalkDir::new(path).sort_by_file_name().into_iter();
    let entries = entries.filter_entry(|entry| entry.depth() == 0 || !is_hidden(&entry.file_name().to_string_lossy()));
    digest(entries.flatten().map(|entry| {
        let state = entry.path().metadata().ok().map(|it| (it.len(), it.modified().ok()));
        format!("{:?} {state:?}", entry.path())
    }))
}

/// Pictures are taken only from inside `fence`, so that a document cannot have any other file sent to a model.
fn read(path: &Path, name: &Path, fence: &Path, is_incidental: bool) -> Result<Vec<Source>, DocumentError> {
    let content = content(path).map_err(|cause| DocumentError::Unreadable { path: path.into(), cause })?;
    let beside = |address: &str| {
        let picture = path.parent()?.join(address).canonicalize().ok()?;
        (picture.starts_with(fence) && picture.is_file()).then(|| self::content(&picture).ok())?
    };
    match read_file(File { name: name.to_string_lossy().into(), content }, &beside) {
        Err(DocumentError::NoDocuments(_) | DocumentError::Refused { fault: Fault::Empty, .. }) if is_incidental => {
            Ok(Vec::new())
        }
        read => {
            Ok(read?.into_iter().map(|it| Source { is_incidental: is_incidental || it.is_incidental, ..it }).collect())
        }
    }
}

fn content(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Each file with its short name.
fn find(path: &Path) -> Result<Vec<(PathBuf, PathBuf)>, DocumentError> {
    if !path.is_dir() {
        return Ok(vec![(path.to_owned(), path.file_name().unwrap_or_default().into())]);
    }
    let mut found = Vec::new();
    let walk = WalkDir::new(path).min_depth(1).sort_by_file_name().into_iter();
    for entry in walk.filter_entry(|entry| !is_hidden(&entry.file_name().to_string_lossy())) {
        let entry = entry.map_err(|cause| DocumentError::Unreadable { path: path.to_owned(), cause: cause.into() })?;
        if entry.path().is_file() && Format::of(entry.path()).is_some() {
            let short = entry.path().strip_prefix(path).unwrap_or(entry.path()).to_owned();
            found.push((entry.into_path(), short));
        }
    }
    if found.is_empty() { Err(DocumentError::NoDocuments(path.display().to_string())) } else { Ok(found) }
}
