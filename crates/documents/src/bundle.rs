//! Files that arrive together: documents, the pictures that they point at, and ZIP files of both.

use std::collections::HashMap;

use itertools::Itertools;
use proviso_domain::Document;

use crate::archive::{self, Members};
use crate::error::{DocumentError, Fault, MAX_FILE_BYTES, limit, limit_bytes};
use crate::{Format, figure, read_document};

/// Notion puts an export's ZIP files inside another.
const MAX_ARCHIVE_NESTING: usize = 2;

#[derive(Clone, Debug, PartialEq)]
pub struct File {
    pub name: String,
    pub content: Vec<u8>,
}

/// A document, with all that is needed to read it again.
#[derive(Debug)]
pub struct Source {
    pub document: Document,
    pub content: Vec<u8>,
    /// Each named by the address at which the document points.
    pub pictures: Vec<File>,
    /// It was found in a folder or a ZIP, where not every file is meant as a PRD.
    pub is_incidental: bool,
}

pub fn read_files(files: Vec<File>) -> Result<Vec<Source>, DocumentError> {
    let names = files.iter().map(|file| &file.name).join(", ");
    let (pictures, others): (Vec<_>, Vec<_>) = files.into_iter().partition(figure::is_picture);
    // A browser sends no folders, so a picture is known by its last name alone.
    let pictures: HashMap<_, _> = pictures.iter().map(|file| (last_name(&file.name), &file.content)).collect();
    let mut sources = Vec::new();
    for file in others {
        sources.extend(read_file(file, &|path| pictures.get(last_name(path)).map(|bytes| bytes.to_vec()))?);
    }
    if sources.is_empty() { Err(DocumentError::NoDocuments(names)) } else { Ok(sources) }
}

/// Reads again what a [`Source`] held.
pub fn read_with_pictures(file: &File, pictures: &[File]) -> Result<Document, DocumentError> {
    let mut document = read_document(&file.name, &file.content)?;
    figure::load(&mut document, &|path| Some(pictures.iter().find(|it| it.name == path)?.content.clone()));
    Ok(document)
}

/// One document, or those of a ZIP. `beside` gives the file at a path from the document's folder.
pub fn read_file(file: File, beside: figure::Beside<'_>) -> Result<Vec<Source>, DocumentError> {
    if Format::of(&file.name) != Some(Format::Zip) {
        return Ok(vec![source(file, beside)?]);
    }
    let members = members(&file.content, 1, &mut 0).map_err(|fault| fault.of(&file.name))?;
    let mut sources = Vec::new();
    for (name, content) in members.iter().filter(|(name, _)| is_document(name)) {
        let beside = |path: &str| members.get(&archive::resolve(name, path)).cloned();
        match source(File { name: name.clone(), content: content.clone() }, &beside) {
            Ok(source) => sources.push(Source { is_incidental: true, ..source }),
            Err(DocumentError::Refused { fault: Fault::Empty, .. }) => {}
            Err(DocumentError::Refused { fault, .. }) => return Err(fault.of(&format!("{name} in {}", file.name))),
            Err(other) => return Err(other),
        }
    }
    if sources.is_empty() { Err(DocumentError::NoDocuments(file.name)) } else { Ok(sources) }
}

fn source(file: File, beside: figure::Beside<'_>) -> Result<Source, DocumentError> {
    let mut document = read_document(&file.name, &file.content)?;
    let pictures = figure::load(&mut document, beside);
    Ok(Source { document, content: file.content, pictures, is_incidental: false })
}

/// Without a folder that holds them all, since its name changes from export to export.
fn members(bytes: &[u8], depth: usize, unpacked: &mut usize) -> Result<Members, Fault> {
    limit_bytes(bytes.len(), MAX_FILE_BYTES, "for a file").and(limit(
        depth,
        MAX_ARCHIVE_NESTING,
        "levels of ZIP files",
    ))?;
    let mut all = archive::unpack(bytes, unpacked)?;
    all.retain(|name, _| !name.split('/').any(is_hidden));
    // Beside documents, a ZIP is an attachment.
    if !all.keys().any(|name| is_document(name)) {
        for (_, inner) in all.extract_if(.., |name, _| Format::of(name) == Some(Format::Zip)).collect_vec() {
            all.extend(members(&inner, depth + 1, unpacked)?);
        }
    }
    let mut top = all.keys().map(|name| name.split_once('/').map(|(top, _)| top.len() + 1).map(|end| &name[..end]));
    let top = top.all_equal_value().ok().flatten().map_or(0, str::len);
    Ok(all.into_iter().map(|(name, content)| (name[top..].to_owned(), content)).collect())
}

fn is_document(name: &str) -> bool {
    Format::of(name).is_some_and(|format| format != Format::Zip)
}

/// What a system or Office leaves beside a person's files.
pub fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name.starts_with("~$") || name == "__MACOSX"
}

fn last_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
