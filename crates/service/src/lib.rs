//! What a person can do with a project. Pages and REST routes call these same functions.
//!
//! Each change is one transaction, so one that fails leaves the project as it was.

mod accounts;
mod attempt;
mod cases;
mod comments;
mod deeds;
mod documents;
mod followed;
mod git;
mod history;
mod location;
mod merges;
mod metrics;
mod model;
mod passwords;
mod projects;
mod releases;
mod repository;
mod results;
mod review;
mod runs;
mod standings;
mod uploads;
mod vault;
mod webhooks;
mod worker;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use proviso_engine::{Embedder, ModelSettings, Setup};
use tokio::sync::{Mutex, Notify};

pub use accounts::{SESSION_LIFE, new_secret, permit};
pub use documents::Reading;
pub use location::without_credentials;
pub use metrics::Metrics;
pub use model::ModelForm;
pub use proviso_engine::File as Upload;
pub use proviso_store::{Store, StoreError};
pub use results::Results;
pub use review::preview_rule;
pub use worker::Worker;

#[derive(Clone)]
pub struct Service {
    store: Store,
    /// Where repositories that are given as git URLs are kept.
    checkouts: PathBuf,
    setup: Setup,
    /// The environment's, which takes the place of the stored one.
    fixed_model: Option<ModelSettings>,
    vault: Arc<vault::Vault>,
    metrics: Arc<Metrics>,
    embedder: Option<Arc<dyn Embedder>>,
    run_queued: Arc<Notify>,
    event_queued: Arc<Notify>,
    /// Held while git writes to a checkout.
    fetching: Arc<Mutex<()>>,
    /// For each project, held while a run reads its checkouts.
    turns: Arc<Mutex<HashMap<String, Arc<Mutex<()>>>>>,
    standings: Arc<standings::Standings>,
    passwords: Arc<passwords::Passwords>,
}

pub struct Config {
    pub data_dir: PathBuf,
    pub database_url: String,
    /// Stored secrets are encrypted under it.
    pub secret_key: String,
    pub setup: Setup,
    /// From the environment. Without one, the settings page chooses.
    pub model: Option<ModelSettings>,
    pub embedder: Option<Arc<dyn Embedder>>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no such {0}")]
    NotFound(&'static str),
    /// The request cannot be met as it stands. The message says what to change.
    #[error("{0}")]
    Refused(String),
    /// A later attempt, or another worker, may not meet it.
    #[error("{0}")]
    Setback(String),
    #[error("{}", .0.refusal())]
    Forbidden(proviso_records::Duty),
    #[error("there were too many wrong passwords for this address; try again in a quarter of an hour")]
    Throttled,
    /// With the item as it now reads.
    #[error("someone changed this while you were editing it. Your text is below; save again to replace theirs:\n\n{0}")]
    Conflict(String),
    #[error(transparent)]
    Store(StoreError),
    #[error("Proviso hit a defect of its own: {0}")]
    Panicked(#[from] tokio::task::JoinError),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Service {
    pub async fn open(config: Config) -> Result<Self> {
        Ok(Self {
            store: Store::open(&config.database_url).await?,
            checkouts: config.data_dir.join("checkouts"),
            setup: config.setup,
            fixed_model: config.model,
            vault: vault::Vault::new(&config.secret_key).into(),
            metrics: Arc::default(),
            turns: Arc::default(),
            embedder: config.embedder,
            run_queued: Arc::default(),
            fetching: Arc::default(),
            standings: Arc::default(),
            event_queued: Arc::default(),
            passwords: Arc::default(),
        })
    }

    pub async fn check_health(&self) -> Result<()> {
        Ok(self.store.ping().await?)
    }

    async fn turn(&self, project: &str) -> Arc<Mutex<()>> {
        self.turns.lock().await.entry(project.into()).or_default().clone()
    }
}

impl Error {
    pub fn refused(cause: impl ToString) -> Self {
        Self::Refused(cause.to_string())
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::NoProject => Self::NotFound("project"),
            StoreError::Unstorable => Self::refused(error),
            other => Self::Store(other),
        }
    }
}

/// The engine blocks, so it is kept off the threads that serve requests.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await?
}
