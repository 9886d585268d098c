//! Takes files in: which document each one revises, and what it changes.

use std::collections::HashSet;
use std::path::Path;

use proviso_domain::{Changes, Document, Knowledge, Requirement};
use proviso_engine::{File, Source};
use proviso_records::{Caller, Deed, DocumentHistory};
use proviso_store::{ProjectTx, Stored};

use crate::documents::{Reading, analyse, current_documents, files_of};
use crate::webhooks::announce;
use crate::{Error, Result, Service, blocking};

const MAX_NAME_BYTES: usize = 255;
/// What people add to a file's name from one version to the next.
const VERSION_WORDS: [&str; 9] = ["copy", "draft", "final", "new", "r", "rev", "updated", "v", "version"];

/// Files, with what the project would be if they were stored.
pub(crate) struct Intake {
    /// Each with the id of the document that it revises.
    revised: Vec<(Option<String>, Source)>,
    /// The ids of the documents that came again as they are.
    unchanged: Vec<String>,
    knowledge: Knowledge,
    changes: Changes,
}

impl Service {
    /// Stores all the files or none, and returns their documents. With `revises`, the one document among them is the
    /// next revision of the document with that id.
    pub async fn upload(
        &self,
        caller: &Caller,
        project: &str,
        files: Vec<File>,
        revises: Option<&str>,
    ) -> Result<Vec<DocumentHistory>> {
        self.store_sources(caller, project, blocking(move || read(files)).await?, revises).await
    }

    /// Makes an earlier revision the next one.
    pub async fn restore_revision(
        &self,
        caller: &Caller,
        project: &str,
        id: &str,
        number: i64,
    ) -> Result<Vec<DocumentHistory>> {
        let stored = self.store.read(project).await?.revision(id, number).await?;
        let (File { content, .. }, pictures) = files_of(stored.ok_or(Error::NotFound("revision"))?);
        let document = self.reading(project, id, number).await?.document.clone();
        self.store_sources(
            caller,
            project,
            vec![Source { document, content, pictures, is_incidental: false }],
            Some(id),
        )
        .await
    }

    async fn store_sources(
        &self,
        caller: &Caller,
        project: &str,
        sources: Vec<Source>,
        revises: Option<&str>,
    ) -> Result<Vec<DocumentHistory>> {
        let mut tx = self.store.write(project).await?;
        let intake = Intake::of(self, &mut tx, sources, revises).await?;
        let is_news = intake.is_news();
        let ids = intake.store(&mut tx, caller.name()).await?;
        if is_news {
            self.queue_run_if_ready(&mut tx).await?;
        }
        let mut stored = tx.documents().await?;
        stored.retain(|document| ids.contains(&document.id));
        self.commit(tx).await?;
        Ok(stored)
    }

    /// What [`Self::upload`] would change.
    pub async fn preview_upload(&self, project: &str, files: Vec<File>, revises: Option<&str>) -> Result<Changes> {
        let sources = blocking(move || read(files)).await?;
        Ok(Intake::of(self, &mut self.store.read(project).await?, sources, revises).await?.changes)
    }
}

fn read(mut files: Vec<File>) -> Result<Vec<Source>> {
    if files.is_empty() {
        return Err(Error::refused("choose at least one file to upload"));
    }
    files.iter_mut().for_each(|file| file.name = file.name.trim().into());
    proviso_engine::read_files(files).map_err(Error::refused)
}

fn check_names(sources: &[Source]) -> Result<()> {
    let mut names = HashSet::new();
    for Source { document: Document { name, .. }, .. } in sources {
        if name.is_empty() || name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
            return Err(Error::refused(format!("a document's name is one line of 1 to {MAX_NAME_BYTES} bytes")));
        } else if !names.insert(name) {
            return Err(Error::refused(format!("two of the files are named {name}; rename one")));
        }
    }
    Ok(())
}

impl Intake {
    pub async fn of(
        service: &Service,
        tx: &mut ProjectTx,
        mut sources: Vec<Source>,
        revises: Option<&str>,
    ) -> Result<Self> {
        check_names(&sources)?;
        let has_model = service.has_model(tx).await?;
        let (known, before, mut documents) =
            (tx.documents().await?, tx.knowledge().await?, current_documents(tx).await?);
        let homes = match revises {
            Some(id) => vec![Some(chosen_home(id, &mut sources, &known)?)],
            None => homes(&sources, &known, &before),
        };
        let (mut revised, mut unchanged) = (Vec::new(), Vec::new());
        for (home, source) in homes.into_iter().zip(sources) {
            match home {
                Some(it) if it.name == source.document.name && it.revisions[0].digest == source.document.digest => {
                    unchanged.push(it.id.clone())
                }
                _ => {
                    documents.retain(|document| home.is_none_or(|it| it.name != document.name));
                    documents.push(source.document.clone());
                    revised.push((home.map(|it| it.id.clone()), source));
                }
            }
        }
        if revised.is_empty() {
            return Ok(Self { revised, unchanged, knowledge: before, changes: Changes::default() });
        }
        documents.sort_by(|a, b| a.name.cmp(&b.name));
        let mut knowledge = analyse(documents.clone(), before.clone()).await?;

        let is_barren = |source: &Source| {
            let is_own = |it: &Requirement| it.place.document == source.document.name && !it.place.spans.is_empty();
            let awaits_model = has_model && source.document.figures().iter().any(|figure| figure.image.is_ok());
            !knowledge.requirements.iter().any(is_own) && !awaits_model
        };
        // An export holds index pages and notes beside the PRD.
        let skipped =
            Vec::from_iter(revised.extract_if(.., |(home, it)| home.is_none() && it.is_incidental && is_barren(it)));
        let refused = revised.iter().find(|(_, source)| is_barren(source) && !source.is_incidental);
        if let Some((_, source)) = refused.or(skipped.first().filter(|_| revised.is_empty() && unchanged.is_empty())) {
            let cause = source.document.problems().into_iter().next();
            let cause = cause.unwrap_or("none of its sentences or table rows says what the product must do".into());
            return Err(Error::refused(format!("{} holds no requirement: {cause}", source.document.name)));
        }
        if !skipped.is_empty() {
            documents.retain(|document| skipped.iter().all(|(_, source)| source.document.name != document.name));
            knowledge = analyse(documents, before.clone()).await?;
        }
        blocking(move || {
            Ok(Self { revised, unchanged, changes: proviso_engine::changes(&before, &knowledge), knowledge })
        })
        .await
    }

    pub fn is_news(&self) -> bool {
        !self.revised.is_empty()
    }

    /// Returns the ids of all its documents.
    pub async fn store(self, tx: &mut ProjectTx, author: &str) -> Result<Vec<String>> {
        if self.is_news() {
            tx.save_knowledge(&self.knowledge).await?;
            tx.advance_version().await?;
        }
        let (known, is_alone, mut ids) = (tx.documents().await?, self.revised.len() == 1, self.unchanged);
        for (home, Source { document, content, pictures, .. }) in self.revised {
            let former = known.iter().find(|it| Some(&it.id) == home.as_ref()).map_or("", |it| &it.name);
            let changes = if is_alone {
                self.changes.clone()
            } else {
                share_of([&document.name, former], &self.changes, &self.knowledge)
            };
            let summary = format!("{} {}", if home.is_some() { "revised" } else { "added" }, document.name);
            announce(
                tx,
                "document_revised",
                format!("{author} {summary}"),
                [("document", document.name.clone().into())],
            )
            .await?;
            tx.record(author, &Deed::noted(summary)).await?;
            let id = match home {
                Some(id) => id,
                None => tx.add_document(&document.name).await?,
            };
            let pictures = pictures.into_iter().map(|it| (it.name, it.content)).collect();
            let (stored, digest) = (Stored { name: document.name.clone(), content, pictures }, document.digest.clone());
            tx.add_revision(&id, &stored, &digest, &changes).await?;
            Reading::of(&id, &stored, &digest, document).remember();
            ids.push(id);
        }
        Ok(ids)
    }
}

/// The document keeps its name, unless the format changes.
fn chosen_home<'k>(id: &str, sources: &mut [Source], known: &'k [DocumentHistory]) -> Result<&'k DocumentHistory> {
    let home = known.iter().find(|it| it.id == id).ok_or(Error::NotFound("document"))?;
    let [Source { document, is_incidental, .. }] = sources else {
        return Err(Error::refused(format!("a revision is one document, and these files hold {}", sources.len())));
    };
    let extension = Path::new(&document.name).extension().unwrap_or_default();
    document.name = Path::new(&home.name).with_extension(extension).to_string_lossy().into();
    *is_incidental = false;
    match known.iter().any(|other| other.id != id && other.name == document.name) {
        true => Err(Error::refused(format!("another document is named {}; remove it first", document.name))),
        false => Ok(home),
    }
}

/// A file revises the document of its name, or one whose name differs only in format or version and whose
/// requirements it mostly holds.
fn homes<'k>(
    sources: &[Source],
    known: &'k [DocumentHistory],
    knowledge: &Knowledge,
) -> Vec<Option<&'k DocumentHistory>> {
    let mut free =
        Vec::from_iter(known.iter().filter(|it| sources.iter().all(|source| source.document.name != it.name)));
    let homes = sources.iter().map(|Source { document, .. }| {
        let is_earlier = |it: &&DocumentHistory| {
            let own = Vec::from_iter(knowledge.requirements.iter().filter(|own| own.place.document == it.name));
            bare_name(&it.name) == bare_name(&document.name) && proviso_engine::is_revision_of(document, &own)
        };
        known
            .iter()
            .find(|it| it.name == document.name)
            .or_else(|| Some(free.remove(free.iter().position(is_earlier)?)))
    });
    homes.collect()
}

fn bare_name(name: &str) -> Vec<String> {
    let stem = Path::new(name).file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let words =
        stem.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty() && !VERSION_WORDS.contains(word));
    words.map(String::from).collect()
}

/// The changes to one document, under its new name or its old.
fn share_of(names: [&str; 2], changes: &Changes, knowledge: &Knowledge) -> Changes {
    let here = |requirement: &Requirement| names.contains(&requirement.place.document.as_str());
    let mut own = changes.clone();
    own.added.retain(here);
    own.changed.retain(|(_, after)| here(after));
    own.removed.retain(here);
    own.superseded.retain(|(_, note)| here(note));
    let touched =
        own.changed.iter().chain(&own.superseded).map(|(before, _)| before).chain(&own.removed).chain(&own.added);
    let touched: HashSet<_> = touched.map(|it| it.id.clone()).collect();
    own.impact.retain(|impact| {
        match knowledge.rule(&impact.rule).and_then(|rule| proviso_engine::view_rule(&rule.text).ok()) {
            Some(rule) => rule.cites.iter().any(|id| touched.contains(id)),
            None => !own.removed.is_empty() || !own.changed.is_empty(),
        }
    });
    own
}
