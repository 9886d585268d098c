//! `proviso read` and `proviso extract`.

use std::fs::File;
use std::io::{Read as _, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use clap::Args;
use proviso_domain::{Document, Knowledge, Monitor, Position};
use proviso_engine::{Aides, EngineError};

use super::{environment, print, progress, warn};

#[derive(Args)]
pub struct Read {
    /// A document or a state diagram, or a ZIP file of them
    file: PathBuf,
    /// Print each sentence instead, after its position and its kind: testable, knowledge or neither
    #[arg(long)]
    sentences: bool,
}

#[derive(Args)]
pub struct Sources {
    /// A requirement document, or a folder of them; may repeat
    #[arg(long, value_name = "PATH", required = true)]
    pub(super) docs: Vec<PathBuf>,
    /// A knowledge file, whose edits and decisions are kept
    #[arg(long, value_name = "FILE")]
    knowledge: Option<PathBuf>,
    /// A glossary to import, as CSV or JSON; may repeat
    #[arg(long, value_name = "FILE")]
    glossary: Vec<PathBuf>,
}

impl Read {
    pub fn run(self) -> Result<()> {
        ensure!(!self.file.is_dir(), "{} is a folder; `read` takes one file", self.file.display());
        let documents = proviso_engine::read_documents(&[self.file])?;
        if self.sentences {
            let lines = proviso_engine::filter_sentences(&documents).into_iter();
            let shown = |at: &Position| at.line().map_or(at.to_string(), |line| line.to_string());
            let lines =
                lines.map(|found| format!("{}\t{}\t{}\n", shown(&found.place.at), found.kind.name(), found.quote));
            return print(stdout(), &lines.collect::<String>());
        }
        documents.iter().try_for_each(|document| print(stdout(), &proviso_engine::to_markdown(document)))
    }
}

impl Sources {
    pub fn extract(self) -> Result<()> {
        let (documents, previous) = self.read()?;
        print(stdout(), &proviso_engine::write_knowledge(&consult(&documents, &previous)??))
    }

    /// Whether `file` is the knowledge file or one of the `documents` that were read, under this name or another.
    pub fn include(&self, file: &Path, documents: &[Document]) -> bool {
        let Ok(file) = file.canonicalize() else { return false };
        let is_document = documents.iter().any(|document| file.ends_with(&document.name));
        let mut named = self.docs.iter().chain(&self.knowledge).filter_map(|path| path.canonicalize().ok());
        named.any(|path| path == file || is_document && file.starts_with(path))
    }

    /// The same files in other places, without those that are missing there.
    pub fn moved(&self, place: impl Fn(&Path) -> PathBuf) -> Self {
        let all =
            |paths: &[PathBuf]| paths.iter().map(|path| place(path)).filter(|path| path.exists()).collect::<Vec<_>>();
        Self { docs: all(&self.docs), knowledge: all(self.knowledge.as_slice()).pop(), glossary: all(&self.glossary) }
    }

    pub fn read(&self) -> Result<(Vec<Document>, Knowledge)> {
        let documents = if self.docs.is_empty() { Vec::new() } else { proviso_engine::read_documents(&self.docs)? };
        let mut previous = self.knowledge.as_deref().map(read_knowledge).transpose()?.unwrap_or_default();
        for path in &self.glossary {
            let bytes = read_file(path, proviso_engine::MAX_GLOSSARY_BYTES as u64 + 1)?;
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            proviso_engine::import_glossary(&mut previous, &name, &bytes)?;
        }
        Ok((documents, previous))
    }
}

pub fn read_knowledge(path: &Path) -> Result<Knowledge> {
    proviso_engine::read_knowledge(&read_file(path, u64::MAX)?).map_err(|error| anyhow!("{}: {error}", path.display()))
}

pub fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes));
    read.map_err(|error| anyhow!("cannot read {}: {error}", path.display()))?;
    Ok(bytes)
}

/// Analysis with the environment's model, if it sets one. The outer error is one of set-up.
pub fn consult(documents: &[Document], previous: &Knowledge) -> Result<Result<Knowledge, EngineError>> {
    let monitor = progress::monitor();
    let aides = environment::reader(&monitor)?;
    if let Some(estimate) = aides.estimate(documents, previous, None)? {
        eprintln!("{estimate}");
    }
    Ok(analyse(&aides, documents, previous, &monitor))
}

/// A folder may hold notes beside the PRD, so one document without requirements is only a warning.
pub fn analyse(
    aides: &Aides,
    documents: &[Document],
    previous: &Knowledge,
    monitor: &Monitor,
) -> Result<Knowledge, EngineError> {
    documents.iter().flat_map(Document::problems).for_each(warn);
    let knowledge = aides.read(documents, previous, monitor)?;
    for Document { name, .. } in documents {
        if !knowledge.requirements.iter().any(|requirement| requirement.place.document == *name) {
            warn(format_args!("{name} holds no requirement"));
        }
    }
    // A model says itself which figures it could not be shown.
    for document in knowledge.described(documents).iter().filter(|_| aides.spent().is_none()) {
        for figure in document.figures().into_iter().filter(|figure| figure.description.text.is_empty()) {
            let why = figure.image.as_ref().err().map_or("no model is set", String::as_str);
            warn(format_args!("the figure at {} was not read: {why}", figure.description.at.cite(&document.name)));
        }
    }
    for requirement in &knowledge.requirements {
        if let Some(number) = proviso_engine::ambiguous_number(&requirement.quote) {
            warn(format_args!(
                "{}: the dot in {number} is read as a decimal point; if it groups thousands, leave it out",
                requirement.place
            ));
        }
    }
    Ok(knowledge)
}
