//! A project's documents as they are stored, and the analysis that follows every change to them.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use proviso_domain::{Changes, Document, Image, Knowledge, Place};
use proviso_engine::{File, SentenceKind, filter_sentences};
use proviso_records::{Caller, Deed};
use proviso_store::{ProjectTx, Stored};

use crate::{Error, Result, Service, blocking};

/// Every edit analyses again, and a PDF takes seconds to read. These are the newest, by the bytes of their files.
static READ: Mutex<VecDeque<Arc<Reading>>> = Mutex::new(VecDeque::new());
const MAX_KEPT_BYTES: usize = 256 << 20;
const MAX_KEPT: usize = 500;

/// A revision as Proviso reads it.
pub struct Reading {
    pub document: Document,
    /// The document's id, and the revision's digest and name.
    key: [String; 3],
    bytes: usize,
    definitions: OnceLock<Vec<Place>>,
}

impl Reading {
    pub(crate) fn of(id: &str, stored: &Stored, digest: &str, document: Document) -> Self {
        let bytes = stored.content.len() + stored.pictures.iter().map(|(_, content)| content.len()).sum::<usize>();
        Self { key: [id, digest, &stored.name].map(String::from), bytes, document, definitions: OnceLock::new() }
    }

    /// Where the sentences stand that define a word, or list its kinds or its parts.
    pub fn definitions(&self) -> &[Place] {
        self.definitions.get_or_init(|| {
            let sentences = filter_sentences(std::slice::from_ref(&self.document)).into_iter();
            sentences.filter(|it| it.kind == SentenceKind::Knowledge).map(|it| it.place).collect()
        })
    }

    pub(crate) fn remember(self) -> Arc<Self> {
        let (mut read, own) = (READ.lock().unwrap_or_else(PoisonError::into_inner), Arc::new(self));
        while read.len() >= MAX_KEPT || read.iter().map(|it| it.bytes).sum::<usize>() > MAX_KEPT_BYTES {
            read.pop_front();
        }
        read.push_back(own.clone());
        own
    }
}

impl Service {
    /// What people curated from the document is kept, and marked stale. With its name as a confirmation, its revisions
    /// are deleted too.
    pub async fn remove_document(
        &self,
        caller: &Caller,
        project: &str,
        id: &str,
        confirmation: Option<&str>,
    ) -> Result<()> {
        let mut tx = self.store.write(project).await?;
        let name = tx.documents().await?.into_iter().find(|it| it.id == id).ok_or(Error::NotFound("document"))?.name;
        let summary = match confirmation {
            None => tx.remove_document(id).await.map(|()| format!("removed {name}"))?,
            Some(typed) if typed.trim() == name => tx.erase_document(id).await.map(|()| format!("deleted {name}"))?,
            Some(_) => return Err(Error::refused("that is not the document's name")),
        };
        let knowledge = analyse(current_documents(&mut tx).await?, tx.knowledge().await?).await?;
        tx.save_knowledge(&knowledge).await?;
        tx.advance_version().await?;
        tx.record(caller.name(), &Deed::noted(summary)).await?;
        self.commit(tx).await
    }

    /// A revision as it was uploaded.
    pub async fn original(&self, project: &str, document: &str, revision: i64) -> Result<File> {
        let found = self.store.read(project).await?.revision(document, revision).await?;
        found.map(|Stored { name, content, .. }| File { name, content }).ok_or(Error::NotFound("revision"))
    }

    pub async fn reading(&self, project: &str, document: &str, revision: i64) -> Result<Arc<Reading>> {
        read(&mut self.store.read(project).await?, document, revision).await
    }

    pub async fn picture(&self, project: &str, document: &str, revision: i64, digest: &str) -> Result<Image> {
        let reading = self.reading(project, document, revision).await?;
        let mut images = reading.document.figures().into_iter().flat_map(|figure| &figure.image);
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
        documents.push(read(tx, &history.id, history.revisions[0].number).await?.document.clone());
    }
    Ok(documents)
}

async fn read(tx: &mut ProjectTx, id: &str, number: i64) -> Result<Arc<Reading>> {
    let (digest, name) = tx.revision_label(id, number).await?.ok_or(Error::NotFound("revision"))?;
    let known =
        READ.lock().unwrap_or_else(PoisonError::into_inner).iter().find(|it| it.key == [id, &digest, &name]).cloned();
    if let Some(known) = known {
        return Ok(known);
    }
    let (stored, id) = (tx.revision(id, number).await?.ok_or(Error::NotFound("revision"))?, id.to_owned());
    blocking(move || {
        let (file, pictures) = files_of(stored.clone());
        let document = proviso_engine::read_with_pictures(&file, &pictures).map_err(Error::refused)?;
        Ok(Reading::of(&id, &stored, &digest, document).remember())
    })
    .await
}

/// The document, and its pictures.
pub(crate) fn files_of(Stored { name, content, pictures }: Stored) -> (File, Vec<File>) {
    (File { name, content }, pictures.into_iter().map(|(name, content)| File { name, content }).collect())
}

/// Brings `knowledge` up to date with the project's documents. An imported file can stand without any.
pub(crate) async fn reanalyse(tx: &mut ProjectTx, knowledge: Knowledge) -> Result<Knowledge> {
    let documents = current_documents(tx).await?;
    if documents.is_empty() { Ok(knowledge) } else { analyse(documents, knowledge).await }
}

pub(crate) async fn analyse(documents: Vec<Document>, previous: Knowledge) -> Result<Knowledge> {
    blocking(move || proviso_engine::analyse(&documents, &previous).map_err(Error::refused)).await
}
