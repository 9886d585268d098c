//! What a person can do with a project. Pages and REST routes call these same functions.
//!
//! Each change is one transaction, so one that fails leaves the project as it was.

mod accounts;
mod cases;
mod comments;
mod deeds;
mod documents;
mod followed;
mod git;
mod history;
mod location;
mod model;
mod passwords;
mod projects;
mod releases;
mod repository;
mod review;
mod runs;
mod standings;
mod uploads;
mod webhooks;
mod worker;

use std::path::PathBuf;
use std::sync::Arc;

use proviso_engine::{Embedder, ModelSettings, Setup};
use proviso_store::{Store, StoreError};
use tokio::sync::{Mutex, Notify};

pub use accounts::{SESSION_LIFE, new_secret, permit};
pub use documents::Reading;
pub use location::without_credentials;
pub use model::ModelForm;
pub use proviso_engine::File as Upload;
pub use review::preview_rule;

#[derive(Clone)]
pub struct Service {
    store: Store,
    /// Where repositories that are given as git URLs are kept.
    checkouts: PathBuf,
    setup: Setup,
    model: model::ModelSource,
    embedder: Option<Arc<dyn Embedder>>,
    run_queued: Arc<Notify>,
    event_queued: Arc<Notify>,
    /// Held while git writes to a checkout.
    fetching: Arc<Mutex<()>>,
    standings: Arc<standings::Standings>,
    passwords: Arc<passwords::Passwords>,
}

pub struct Config {
    pub data_dir: PathBuf,
    /// By default, an SQLite file in `data_dir`.
    pub database_url: Option<String>,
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
        let url = config.database_url.unwrap_or_else(|| Store::file_url(&config.data_dir.join("proviso.db")));
        Ok(Self {
            store: Store::open(&url).await?,
            checkouts: config.data_dir.join("checkouts"),
            setup: config.setup,
            model: config
                .model
                .map_or(model::ModelSource::File(config.data_dir.join("model.json")), model::ModelSource::Environment),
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
            other => Self::Store(other),
        }
    }
}

/// The engine blocks, so it is kept off the threads that serve requests.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await?
}
