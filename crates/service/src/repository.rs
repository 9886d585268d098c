//! Connecting a repository, and getting at its files.

use std::path::{Path, PathBuf};

use proviso_domain::digest;
use proviso_records::Repository;

use crate::git::Checkout;
use crate::location::{Location, Remote, without_credentials};
use crate::{Error, Result, Service, blocking};

/// A repository's files on this machine.
pub(crate) struct Files {
    pub folder: PathBuf,
    pub commit: Option<String>,
}

impl Service {
    /// Takes a folder or a git URL in place of the current repository, once it has shown to hold supported code.
    pub async fn connect_repository(&self, project: &str, location: &str) -> Result<Repository> {
        let current = self.store.read(project).await?.repository().await?;
        let location = match parse(location.trim())? {
            Location::Folder(path) => absolute(&path)?.display().to_string(),
            Location::Git(_) => location.trim().to_owned(),
        };
        let is_new = current.as_ref().is_none_or(|current| current.location != location);
        let language = match self.language_at(project, &location).await {
            Ok(language) => language,
            Err(error) => {
                if is_new {
                    tokio::fs::remove_dir_all(self.checkout(project, &location).root).await.ok();
                }
                return Err(error);
            }
        };
        if let Some(current) = current.filter(|_| !is_new) {
            return Ok(for_showing(current));
        }

        let mut tx = self.store.write(project).await?;
        let repository = tx.connect_repository(&location, language).await?;
        tx.advance_version().await?;
        self.queue_run_if_ready(&mut tx).await?;
        self.commit(tx).await?;
        Ok(for_showing(repository))
    }

    /// The newest files: a git URL is fetched first.
    pub(crate) async fn fetch(&self, project: &str, location: &str) -> Result<Files> {
        match parse(location)? {
            Location::Folder(path) => Ok(Files { folder: absolute(&path)?, commit: None }),
            Location::Git(remote) => {
                let _fetching = self.fetching.lock().await;
                let checkout = self.checkout(project, location);
                let commit = checkout.refresh(&remote).await.map_err(|cause| {
                    Error::refused(format!("{} could not be fetched\n{cause}", without_credentials(location)))
                })?;
                Ok(Files { folder: within(&checkout, &remote)?, commit: Some(commit) })
            }
        }
    }

    /// The files as the last run saw them, without waiting for the network.
    pub(crate) async fn folder(&self, project: &str) -> Result<PathBuf> {
        let repository = self.store.read(project).await?.repository().await?.ok_or_else(not_connected)?;
        match (parse(&repository.location)?, self.checkout(project, &repository.location)) {
            (Location::Git(remote), checkout) if checkout.tree().is_dir() => within(&checkout, &remote),
            _ => Ok(self.fetch(project, &repository.location).await?.folder),
        }
    }

    async fn language_at(&self, project: &str, location: &str) -> Result<&'static str> {
        let Files { folder, .. } = self.fetch(project, location).await?;
        let shown = without_credentials(location);
        blocking(move || {
            // The user knows the repository by its URL, and has never seen the checkout's path.
            proviso_engine::supported_language(&folder)
                .map_err(|error| Error::refused(error.to_string().replace(&folder.display().to_string(), &shown)))
        })
        .await
    }

    fn checkout(&self, project: &str, location: &str) -> Checkout {
        Checkout { root: self.checkouts.join(project).join(digest([location])) }
    }
}

pub(crate) fn for_showing(repository: Repository) -> Repository {
    Repository { location: without_credentials(&repository.location), ..repository }
}

pub(crate) fn not_connected() -> Error {
    Error::refused("connect a repository first")
}

fn parse(location: &str) -> Result<Location> {
    Location::parse(location).map_err(Error::Refused)
}

/// The remote's folder. Neither `..` nor a link in the repository can lead out of the checkout.
fn within(checkout: &Checkout, remote: &Remote) -> Result<PathBuf> {
    let tree = checkout.tree().canonicalize().map_err(Error::refused)?;
    let folder = tree.join(&remote.folder).canonicalize().ok().filter(|it| it.starts_with(&tree) && it.is_dir());
    folder.ok_or_else(|| Error::refused(format!("the repository has no folder {}", remote.folder)))
}

fn absolute(folder: &Path) -> Result<PathBuf> {
    let expanded = match (folder.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => folder.to_owned(),
    };
    match expanded.canonicalize() {
        Ok(path) if path.is_dir() => Ok(path),
        Ok(_) => Err(Error::refused(format!("{} is a file; give the repository's folder", folder.display()))),
        Err(error) => Err(Error::refused(format!("{} cannot be opened on the server: {error}", folder.display()))),
    }
}
