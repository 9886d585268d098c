//! Connecting repositories, and getting at their files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use proviso_domain::digest;
use proviso_engine::Repositories;
use proviso_records::{Caller, Repository};
use proviso_store::Connection;

use crate::git::{Checkout, commit_of};
use crate::location::{Location, Remote, split_credentials};
use crate::standings::reported;
use crate::{Error, Result, Service, blocking};

/// A repository's files on this machine.
pub(crate) struct Files {
    pub folder: PathBuf,
    pub commit: Option<String>,
}

impl Service {
    /// Adds a folder or a git URL, once it has shown to hold supported code. A URL that is connected already gets
    /// the new branch or token.
    pub async fn connect_repository(
        &self,
        caller: &Caller,
        project: &str,
        location: &str,
        token: Option<&str>,
    ) -> Result<Repository> {
        let (location, credentials) = split_credentials(location.trim(), token).map_err(Error::Refused)?;
        // Any other kind is opened with the server's own files and keys, which may reach other teams' code.
        if !caller.is_admin() && !location.starts_with("https://") {
            return Err(Error::refused(
                "only an admin can connect a folder on the server, or a URL that is not https://",
            ));
        }
        let location = match parse(&location)? {
            Location::Folder(path) => absolute(&path)?.display().to_string(),
            Location::Git(_) => location,
        };
        let (place, known) = (parse(&location)?, self.store.read(project).await?.connections().await?);
        let is_same = |known: &Repository| parse(&known.location).is_ok_and(|other| other.is_same(&place));
        let former = known.iter().find(|it| is_same(&it.repository));
        let credentials =
            credentials.map(|it| self.vault.seal(&it)).transpose()?.or_else(|| former?.credentials.clone());
        let has_token = credentials.is_some();
        let repository = Repository { id: String::new(), name: place.name(), location, languages: vec![], has_token };
        let mut new = Connection { repository, credentials };

        let is_moved = former.is_none_or(|it| it.repository.location != new.repository.location);
        match self.languages_of(project, &new).await {
            Ok(languages) => new.repository.languages = languages,
            Err(error) if is_moved => {
                self.discard_checkout(project, &new.repository).await;
                return Err(error);
            }
            Err(error) => return Err(error),
        }

        let mut tx = self.store.write(project).await?;
        let others = tx.repositories().await?;
        let mut names = (1..).map(|copy| if copy == 1 { place.name() } else { format!("{}-{copy}", place.name()) });
        let free = names.find(|name| others.iter().all(|other| other.name != *name)).unwrap_or_default();
        new.repository.name = others.iter().find(|it| is_same(it)).map_or(free, |it| it.name.clone());
        new.repository.id = tx.connect_repository(&new).await?;
        if is_moved {
            tx.advance_version().await?;
            self.queue_run_if_ready(&mut tx).await?;
        }
        self.commit(tx).await?;
        if let Some(former) = former.filter(|_| is_moved) {
            self.discard_checkout(project, &former.repository).await;
        }
        Ok(new.repository)
    }

    /// Its token and checkout go. Bindings to its functions stay, in case it comes back.
    pub async fn disconnect_repository(&self, project: &str, id: &str) -> Result<()> {
        let mut tx = self.store.write(project).await?;
        let found = tx.repositories().await?.into_iter().find(|it| it.id == id);
        let repository = found.ok_or(Error::NotFound("repository"))?;
        tx.disconnect_repository(id).await?;
        tx.advance_version().await?;
        self.commit(tx).await?;
        self.discard_checkout(project, &repository).await;
        Ok(())
    }

    /// The newest files of each repository, and the commits of those that have any.
    pub(crate) async fn fetch_all(&self, project: &str) -> Result<(Option<Repositories>, BTreeMap<String, String>)> {
        let (mut folders, mut commits) = (Vec::new(), BTreeMap::new());
        let connections = self.store.read(project).await?.connections().await?;
        for connection in connections {
            let Files { folder, commit } = self.fetch(project, &connection).await?;
            let commit = if commit.is_some() { commit } else { commit_of(&folder).await };
            commits.extend(commit.map(|commit| (connection.repository.name.clone(), commit)));
            folders.push((connection.repository.name, folder));
        }
        Ok(((!folders.is_empty()).then(|| Repositories::named(folders)), commits))
    }

    /// Files no older than those that the last run saw, mostly without waiting for the network.
    pub(crate) async fn repositories(&self, project: &str) -> Result<Repositories> {
        let mut folders = Vec::new();
        let connections = self.store.read(project).await?.connections().await?;
        for connection in connections {
            folders.push((connection.repository.name.clone(), self.last_fetched(project, &connection).await?));
        }
        if folders.is_empty() { Err(not_connected()) } else { Ok(Repositories::named(folders)) }
    }

    pub(crate) async fn folder_of(&self, project: &str, repository: &str, fetches: bool) -> Result<PathBuf> {
        let connections = self.store.read(project).await?.connections().await?;
        let connection =
            connections.iter().find(|it| it.repository.id == repository).ok_or(Error::NotFound("repository"))?;
        if fetches {
            Ok(self.fetch(project, connection).await?.folder)
        } else {
            self.last_fetched(project, connection).await
        }
    }

    /// A run on another machine has seen newer files than this one's checkout holds.
    async fn last_fetched(&self, project: &str, connection: &Connection) -> Result<PathBuf> {
        let runs = self.store.read(project).await?.runs().await?;
        let last_run = reported(&runs).map(|run| run.started_at.unwrap_or(run.created_at));
        let is_current = |checkout: &Checkout| checkout.fetched_at().is_some_and(|at| Some(at) >= last_run);
        match (parse(&connection.repository.location)?, self.checkout(project, &connection.repository)) {
            (Location::Git(remote), checkout) if is_current(&checkout) => within(&checkout, &remote),
            _ => Ok(self.fetch(project, connection).await?.folder),
        }
    }

    pub(crate) async fn fetch(&self, project: &str, connection: &Connection) -> Result<Files> {
        let Connection { repository, credentials } = connection;
        match parse(&repository.location)? {
            Location::Folder(path) => Ok(Files { folder: absolute(&path)?, commit: None }),
            Location::Git(remote) => {
                let what = format!("the token of {}", repository.location);
                let credentials = credentials.as_ref().map(|sealed| self.vault.open(sealed, &what)).transpose()?;
                let _fetching = self.fetching.lock().await;
                let checkout = self.checkout(project, repository);
                let commit = (checkout.refresh(&remote, credentials.as_deref()).await).map_err(|cause| {
                    Error::refused(format!("{} could not be fetched\n{cause}", repository.location))
                })?;
                Ok(Files { folder: within(&checkout, &remote)?, commit: Some(commit) })
            }
        }
    }

    async fn languages_of(&self, project: &str, connection: &Connection) -> Result<Vec<String>> {
        let Files { folder, .. } = self.fetch(project, connection).await?;
        let shown = connection.repository.location.clone();
        blocking(move || match Repositories::at(&folder).languages() {
            Ok(languages) => Ok(languages.into_iter().map(str::to_owned).collect()),
            // The user knows the repository by its URL, and has never seen the checkout's path.
            Err(error) => Err(Error::refused(error.to_string().replace(&folder.display().to_string(), &shown))),
        })
        .await
    }

    fn checkout(&self, project: &str, repository: &Repository) -> Checkout {
        Checkout { root: self.checkouts.join(project).join(digest([&repository.location])) }
    }

    async fn discard_checkout(&self, project: &str, repository: &Repository) {
        tokio::fs::remove_dir_all(self.checkout(project, repository).root).await.ok();
    }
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
