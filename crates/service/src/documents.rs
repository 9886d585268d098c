//! Uploads, and the analysis that follows every change to the documents.

use std::collections::BTreeMap;

use proviso_domain::{Changes, Document, Knowledge, Requirement};
use proviso_records::DocumentHistory;
use proviso_store::ProjectTx;

use crate::{Error, Result, Service, blocking};

const MAX_NAME_BYTES: usize = 255;

pub struct Upload {
    pub name: String,
    pub content: Vec<u8>,
}

impl Service {
    /// Stores all the files or none. A known name makes a new revision, unless the text is the same.
    /// Returns the documents that were named.
    pub async fn upload(&self, project: &str, uploads: Vec<Upload>) -> Result<Vec<DocumentHistory>> {
        let uploads = blocking(move || read_uploads(uploads)).await?;
        let names: Vec<String> = uploads.keys().cloned().collect();

        let mut tx = self.store.write(project).await?;
        let mut documents = current_documents(&mut tx).await?;
        let mut revised = Vec::new();
        for (name, (document, content)) in uploads {
            if !documents.iter().any(|known| known.name == name && known.digest == document.digest) {
                documents.retain(|known| known.name != name);
                revised.push((name, document.digest.clone(), content));
                documents.push(document);
            }
        }
        documents.sort_by(|a, b| a.name.cmp(&b.name));

        if !revised.is_empty() {
            let before = tx.knowledge().await?;
            let problems: Vec<_> =
                documents.iter().map(|document| (document.name.clone(), document.problems())).collect();
            let after = analyse(documents, before.clone()).await?;
            let changes = proviso_engine::changes(&before, &after);
            for (name, digest, content) in &revised {
                if !after.requirements.iter().any(|item| item.place.document == *name && !item.place.spans.is_empty()) {
                    let problem = problems.iter().find(|(own, _)| own == name).and_then(|(_, all)| all.first());
                    let cause = problem
                        .map_or("none of its sentences or table rows says what the product must do", String::as_str);
                    return Err(Error::refused(format!("{name} holds no requirement: {cause}")));
                }
                tx.add_revision(name, content, digest, &changes_to(name, &changes)).await?;
            }
            tx.save_knowledge(&after).await?;
            tx.advance_version().await?;
            self.queue_run_if_ready(&mut tx).await?;
        }
        let mut stored = tx.documents().await?;
        stored.retain(|document| names.contains(&document.name));
        self.commit(tx).await?;
        Ok(stored)
    }

    /// What people curated from the document is kept, and marked stale.
    pub async fn remove_document(&self, project: &str, document: &str) -> Result<()> {
        let mut tx = self.store.write(project).await?;
        if !tx.remove_document(document).await? {
            return Err(Error::NotFound("document"));
        }
        let knowledge = analyse(current_documents(&mut tx).await?, tx.knowledge().await?).await?;
        tx.save_knowledge(&knowledge).await?;
        tx.advance_version().await?;
        self.commit(tx).await
    }

    /// A revision as it was uploaded.
    pub async fn original(&self, project: &str, document: &str, revision: i64) -> Result<Upload> {
        let found = self.store.read(project).await?.revision_content(document, revision).await?;
        found.map(|(name, content)| Upload { name, content }).ok_or(Error::NotFound("revision"))
    }

    /// A revision as Proviso reads it, with the words for its figures.
    pub async fn document(&self, project: &str, document: &str, revision: i64) -> Result<Document> {
        let Upload { name, content } = self.original(project, document, revision).await?;
        let figures = self.knowledge(project).await?.figures;
        blocking(move || Ok(read(&name, &content)?.described(&figures))).await
    }

    pub async fn changes(&self, project: &str, document: &str, revision: i64) -> Result<Changes> {
        self.store.read(project).await?.revision_changes(document, revision).await?.ok_or(Error::NotFound("revision"))
    }
}

pub(crate) async fn current_documents(tx: &mut ProjectTx) -> Result<Vec<Document>> {
    let contents = tx.current_contents().await?;
    blocking(move || contents.iter().map(|(name, content)| read(name, content)).collect()).await
}

/// Brings `knowledge` up to date with the project's documents. An imported file can stand without any.
pub(crate) async fn reanalyse(tx: &mut ProjectTx, knowledge: Knowledge) -> Result<Knowledge> {
    let documents = current_documents(tx).await?;
    if documents.is_empty() { Ok(knowledge) } else { analyse(documents, knowledge).await }
}

async fn analyse(documents: Vec<Document>, previous: Knowledge) -> Result<Knowledge> {
    blocking(move || proviso_engine::analyse(&documents, &previous).map_err(Error::refused)).await
}

fn read(name: &str, content: &[u8]) -> Result<Document> {
    proviso_engine::read_document(name, content).map_err(Error::refused)
}

fn read_uploads(uploads: Vec<Upload>) -> Result<BTreeMap<String, (Document, Vec<u8>)>> {
    if uploads.is_empty() {
        return Err(Error::refused("choose at least one file to upload"));
    }
    let mut by_name = BTreeMap::new();
    for Upload { name, content } in uploads {
        let name = name.trim();
        if name.is_empty() || name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
            return Err(Error::refused(format!("a document's name is one line of 1 to {MAX_NAME_BYTES} bytes")));
        }
        if by_name.insert(name.to_owned(), (read(name, &content)?, content)).is_some() {
            return Err(Error::refused(format!("two of the files are named {name}; rename one")));
        }
    }
    Ok(by_name)
}

fn changes_to(document: &str, changes: &Changes) -> Changes {
    let here = |requirement: &Requirement| requirement.place.document == document;
    let mut changes = changes.clone();
    changes.added.retain(here);
    changes.changed.retain(|(_, after)| here(after));
    changes.removed.retain(here);
    changes
}
