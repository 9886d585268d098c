//! `proviso read` and `proviso extract`.

use std::io::stdout;
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use clap::Args;
use proviso_domain::{Document, Knowledge};
use proviso_engine::EngineError;

use super::{print, warn};

#[derive(Args)]
pub struct Read {
    /// A Markdown or plain-text file
    file: PathBuf,
}

#[derive(Args)]
pub struct Sources {
    /// A requirement document, or a folder of them; may repeat
    #[arg(long, value_name = "PATH", required = true)]
    docs: Vec<PathBuf>,
    /// A knowledge file, whose edits and decisions are kept
    #[arg(long, value_name = "FILE")]
    knowledge: Option<PathBuf>,
}

impl Read {
    pub fn run(self) -> Result<()> {
        ensure!(!self.file.is_dir(), "{} is a folder; `read` takes one file", self.file.display());
        let documents = proviso_engine::read_documents(&[self.file])?;
        documents.iter().try_for_each(|document| print(stdout(), &proviso_engine::to_markdown(document)))
    }
}

impl Sources {
    pub fn extract(self) -> Result<()> {
        let (documents, previous) = self.read()?;
        print(stdout(), &proviso_engine::write_knowledge(&analyse(&documents, &previous)?))
    }

    pub fn read(&self) -> Result<(Vec<Document>, Knowledge)> {
        let documents = proviso_engine::read_documents(&self.docs)?;
        let Some(path) = &self.knowledge else { return Ok((documents, Knowledge::default())) };
        let bytes = std::fs::read(path).map_err(|error| anyhow!("cannot read {}: {error}", path.display()))?;
        let previous =
            proviso_engine::read_knowledge(&bytes).map_err(|error| anyhow!("{}: {error}", path.display()))?;
        Ok((documents, previous))
    }
}

/// A folder may hold notes beside the PRD, so one document without requirements is only a warning.
pub fn analyse(documents: &[Document], previous: &Knowledge) -> Result<Knowledge, EngineError> {
    let knowledge = proviso_engine::analyse(documents, previous)?;
    for Document { name, .. } in documents {
        if !knowledge.requirements.iter().any(|requirement| requirement.place.document == *name) {
            warn(format_args!("{name} holds no requirement"));
        }
    }
    Ok(knowledge)
}
