//! A project's documents as they are stored, and the analysis that follows every change to them.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use proviso_domain::{Changes, Document, Image, Knowledge};
use proviso_engine::File;
use proviso_store::{ProjectTx, Stored};

use crate::{Error, Result, Service, blocking};

/// Every edit analyses again, and a PDF takes seconds to read. These are the newest, by the bytes of their files.
static READ: Mutex<VecDeque<(Key, usize, Document)>> = Mutex::new(VecDeque::new());
const MAX_KEPT_BYTES: usize = 256 << 20;
const MAX_KEPT: usize = 500;

/// A document's id, and a revision's digest and name.
type Key = [String; 3];

impl Service {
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
    pub async fn original(&self, project: &str, document: &str, revision: i64) -> Result<File> {
        let found = self.store.read(project).await?.revision(document, revision).await?;
        found.map(|Stored { name, content, .. }| File { name, content }).ok_or(Error::NotFound("revision"))
    }

    /// A revision as Proviso reads it, with the words for its figures.
    pub async fn document(&self, project: &str, document: &str, revision: i64) -> Result<Document> {
        let mut tx = self.store.read(project).await?;
        Ok(read_revision(&mut tx, document, revision).await?.described(&tx.knowledge().await?.figures))
    }

    pub async fn picture(&self, project: &str, document: &str, revision: i64, digest: &str) -> Result<Image> {
        let document = read_revision(&mut self.store.read(project).await?, document, revision).await?;
        let mut images = document.figures().into_iter().flat_map(|figure| &figure.image);
        images.find(|image| image.digest == digest).cloned().ok_or(Error::NotFound("figure"))
    }

    pub async fn changes(&self, project: &str, document: &str, revision: i64) -> Result<Changes> {
        self.store.read(project).await?.revision_changes(document, revision).await?.ok_or(Error::NotFound("revision"))
    }

    /// Stores nothing.
    pub async fn preview_change(&self, project: &str, text: String) -> Result<Changes> {
        let mut tx = self.store.read(project).await?;
        let (documents, knowledge) = (current_documents(&mut tx).await?, tx.knowledge().await?);
        drop(tx);
        if documents.is_empty() {
            return Err(Error::refused("upload a document first"));
        }
        blocking(move || proviso_engine::preview_change(&documents, &knowledge, &text).map_err(Error::refused)).await
    }
}

pub(crate) async fn current_documents(tx: &mut ProjectTx) -> Result<Vec<Document>> {
    let mut documents = Vec::new();
    for history in tx.documents().await? {
        let newest = &history.revisions[0];
        documents.push(
            read_or_recall(tx, [history.id.clone(), newest.digest.clone(), history.name.clone()], newest.number)
                .await?,
        );
    }
    Ok(documents)
}

async fn read_revision(tx: &mut ProjectTx, document: &str, number: i64) -> Result<Document> {
    let history = tx.documents().await?.into_iter().find(|it| it.id == document && it.revisions[0].number == number);
    match history {
        Some(it) => read_or_recall(tx, [it.id, it.revisions[0].digest.clone(), it.name], number).await,
        None => Ok(read(tx, document, number).await?.1),
    }
}

async fn read_or_recall(tx: &mut ProjectTx, key: Key, number: i64) -> Result<Document> {
    let known =
        READ.lock().unwrap_or_else(PoisonError::into_inner).iter().find(|it| it.0 == key).map(|it| it.2.clone());
    if let Some(document) = known {
        return Ok(document);
    }
    let (bytes, document) = read(tx, &key[0], number).await?;
    remember(key, bytes, document.clone());
    Ok(document)
}

pub(crate) fn remember(key: Key, bytes: usize, document: Document) {
    let mut read = READ.lock().unwrap_or_else(PoisonError::into_inner);
    while read.len() >= MAX_KEPT || read.iter().map(|it| it.1).sum::<usize>() > MAX_KEPT_BYTES {
        read.pop_front();
    }
    read.push_back((key, bytes, document));
}

async fn read(tx: &mut ProjectTx, document: &str, number: i64) -> Result<(usize, Document)> {
    let Stored { name, content, pictures } = tx.revision(document, number).await?.ok_or(Error::NotFound("revision"))?;
    let pictures = Vec::from_iter(pictures.into_iter().map(|(name, content)| File { name, content }));
    let bytes = content.len() + pictures.iter().map(|it| it.content.len()).sum::<usize>();
    let read = move || proviso_engine::read_with_pictures(&File { name, content }, &pictures).map_err(Error::refused);
    Ok((bytes, blocking(read).await?))
}

/// Brings `knowledge` up to date with the project's documents. An imported file can stand without any.
pub(crate) async fn reanalyse(tx: &mut ProjectTx, knowledge: Knowledge) -> Result<Knowledge> {
    let documents = current_documents(tx).await?;
    if documents.is_empty() { Ok(knowledge) } else { analyse(documents, knowledge).await }
}

pub(crate) async fn analyse(documents: Vec<Document>, previous: Knowledge) -> Result<Knowledge> {
    blocking(move || proviso_engine::analyse(&documents, &previous).map_err(Error::refused)).await
}
