//! Finds the documents that a command line names.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use proviso_domain::Document;
use walkdir::WalkDir;

use crate::{DocumentError, Format, MAX_DOCUMENT_BYTES, read_document};

/// Reads files, and the documents below folders in name order. Each is named by its path below what was given.
pub fn read_documents(paths: &[PathBuf]) -> Result<Vec<Document>, DocumentError> {
    let mut documents = Vec::new();
    let (mut files, mut names) = (HashSet::new(), HashSet::new());
    for path in paths {
        for (file, short) in find(path)? {
            let unreadable = |cause| DocumentError::Unreadable { path: file.clone(), cause };
            if !files.insert(file.canonicalize().map_err(unreadable)?) {
                continue;
            }
            let mut bytes = Vec::new();
            let mut reader = File::open(&file).map_err(unreadable)?.take(MAX_DOCUMENT_BYTES as u64 + 1);
            reader.read_to_end(&mut bytes).map_err(unreadable)?;
            let name = if names.insert(short.clone()) { &short } else { &file };
            let mut document = read_document(&name.to_string_lossy(), &bytes)?;
            crate::figure::load(&mut document, &Path::new(".").join(&file).with_file_name(""));
            documents.push(document);
        }
    }
    Ok(documents)
}

/// Each file with its short name.
fn find(path: &Path) -> Result<Vec<(PathBuf, PathBuf)>, DocumentError> {
    if !path.is_dir() {
        return Ok(vec![(path.to_owned(), path.file_name().unwrap_or_default().into())]);
    }
    let mut found = Vec::new();
    let walk = WalkDir::new(path).min_depth(1).sort_by_file_name().into_iter();
    for entry in walk.filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
        let entry = entry.map_err(|cause| DocumentError::Unreadable { path: path.to_owned(), cause: cause.into() })?;
        if entry.path().is_file() && Format::of(entry.path()).is_some() {
            let short = entry.path().strip_prefix(path).unwrap_or(entry.path()).to_owned();
            found.push((entry.into_path(), short));
        }
    }
    if found.is_empty() { Err(DocumentError::NoDocuments(path.to_owned())) } else { Ok(found) }
}
