//! Documents that live in a connected repository, and get a revision whenever their files change.

use std::path::Path;
use std::time::Duration;

use proviso_engine::Source;
use proviso_records::FollowedPath;
use proviso_store::ProjectTx;

use crate::documents::reanalyse;
use crate::uploads::Intake;
use crate::{Error, Result, Service, blocking};

const LOOK_EVERY: Duration = Duration::from_secs(120);

impl Service {
    /// Never returns. Each reading is one transaction, so it can be dropped at any moment.
    pub async fn keep_following(self) {
        loop {
            for project in self.store.projects_that_follow().await.unwrap_or_default() {
                // No fetch may change the files under a run, which reads the documents itself.
                let Ok(_turn) = self.turn(&project).await.try_lock_owned() else { continue };
                if let Err(error) = self.catch_up(&project, false).await {
                    tracing::warn!(project, %error, "followed documents were not read");
                }
            }
            tokio::time::sleep(LOOK_EVERY).await;
        }
    }

    /// Reads the file or folder at once, and is refused if that fails.
    pub async fn follow(&self, project: &str, repository: &str, path: &str) -> Result<FollowedPath> {
        let path = Some(path.trim().trim_matches('/')).filter(|path| !path.is_empty()).unwrap_or(".");
        let folder = self.folder_of(project, repository, true).await?;
        let (stamp, sources) = (stamp(&folder, path).await?, read(&folder, path).await?);
        let mut tx = self.store.write(project).await?;
        let id = tx.follow(repository, path).await?;
        self.take_in(&mut tx, &id, sources, &stamp).await?;
        self.queue_run_if_ready(&mut tx).await?;
        self.commit(tx).await?;
        Ok(FollowedPath { id, repository: repository.into(), path: path.into(), problem: None })
    }

    pub async fn followed_paths(&self, project: &str) -> Result<Vec<FollowedPath>> {
        Ok(self.store.read(project).await?.followed_paths().await?)
    }

    /// Its documents stay as they are.
    pub async fn unfollow(&self, project: &str, id: &str) -> Result<()> {
        let mut tx = self.store.write(project).await?;
        tx.followed_paths().await?.iter().find(|it| it.id == id).ok_or(Error::NotFound("followed path"))?;
        tx.unfollow(id).await?;
        self.commit(tx).await
    }

    /// Takes in what changed. A path that cannot be read keeps its revisions, and records why. A run has fetched the
    /// repositories itself, and needs no other run queued.
    pub(crate) async fn catch_up(&self, project: &str, is_in_run: bool) -> Result<Vec<String>> {
        let mut problems = Vec::new();
        for followed in self.followed_paths(project).await? {
            match self.catch_up_with(project, &followed, is_in_run).await {
                Err(Error::Refused(problem)) => {
                    let mut tx = self.store.write(project).await?;
                    tx.record_reading(&followed.id, "", Some(&problem)).await?;
                    tx.commit().await?;
                    problems.push(format!("The documents at {} stay as they were: {problem}", followed.path));
                }
                other => other?,
            }
        }
        Ok(problems)
    }

    async fn catch_up_with(&self, project: &str, followed: &FollowedPath, is_in_run: bool) -> Result<()> {
        let folder = self.folder_of(project, &followed.repository, !is_in_run).await?;
        let stamp = stamp(&folder, &followed.path).await?;
        if self.store.read(project).await?.followed_stamp(&followed.id).await?.is_none_or(|last| last == stamp) {
            return Ok(());
        }
        let sources = read(&folder, &followed.path).await?;
        let mut tx = self.store.write(project).await?;
        let is_still_followed = tx.followed_stamp(&followed.id).await?.is_some();
        if is_still_followed && self.take_in(&mut tx, &followed.id, sources, &stamp).await? && !is_in_run {
            self.queue_run_if_ready(&mut tx).await?;
        }
        self.commit(tx).await
    }

    /// Says whether any document changed.
    async fn take_in(&self, tx: &mut ProjectTx, followed: &str, sources: Vec<Source>, stamp: &str) -> Result<bool> {
        let known = tx.documents().await?;
        let elsewhere = known.iter().filter(|it| it.followed.as_ref().is_some_and(|other| other != followed));
        if let Some(taken) =
            elsewhere.into_iter().find(|it| sources.iter().any(|source| source.document.name == it.name))
        {
            return Err(Error::refused(format!("another followed path has a document named {}", taken.name)));
        }
        let intake = Intake::of(self, tx, sources, None).await?;
        let is_news = intake.is_news();
        let ids = intake.store(tx, "A followed repository").await?;
        for id in &ids {
            tx.mark_followed(id, followed).await?;
        }
        let gone =
            Vec::from_iter(known.iter().filter(|it| it.followed.as_deref() == Some(followed) && !ids.contains(&it.id)));
        for document in &gone {
            tx.remove_document(&document.id).await?;
        }
        if !gone.is_empty() {
            let stored = tx.knowledge().await?;
            let knowledge = reanalyse(tx, stored).await?;
            tx.save_knowledge(&knowledge).await?;
            tx.advance_version().await?;
        }
        tx.record_reading(followed, stamp, None).await?;
        Ok(is_news || !gone.is_empty())
    }
}

async fn stamp(folder: &Path, path: &str) -> Result<String> {
    let (fence, path) = (folder.to_owned(), folder.join(path));
    blocking(move || {
        Ok(path
            .canonicalize()
            .ok()
            .filter(|it| it.starts_with(fence))
            .map_or("none".into(), |it| proviso_engine::stamp(&it)))
    })
    .await
}

async fn read(folder: &Path, path: &str) -> Result<Vec<Source>> {
    let (folder, path) = (folder.to_owned(), path.to_owned());
    blocking(move || proviso_engine::read_within(&folder, &path).map_err(Error::refused)).await
}
