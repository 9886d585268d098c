//! The database. Queries go through sqlx's `Any` driver and keep to the SQL that SQLite and PostgreSQL share.

mod accounts;
mod comments;
mod copy;
mod documents;
mod error;
mod followed;
mod history;
mod knowledge;
mod projects;
mod queue;
mod releases;
mod repositories;
mod roles;
mod runs;
mod secrets;
mod settings;
mod webhooks;

use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use proviso_records::Project;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::any::AnyPoolOptions;
use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::{Any, AnyPool, SqlSafeStr, Transaction};

pub use documents::Stored;
pub use error::StoreError;
pub use queue::{Ending, Hold, Job};
pub use repositories::Connection;
pub use secrets::SecretKind;
pub use webhooks::Delivery;

/// Listed by hand, because `sqlx::migrate!` would build sqlx and SQLite a second time, as a macro.
const MIGRATIONS: &[(&str, &str)] = &[
    ("projects", include_str!("../../../migrations/0001_projects.sql")),
    ("accounts", include_str!("../../../migrations/0002_accounts.sql")),
    ("teamwork", include_str!("../../../migrations/0003_teamwork.sql")),
    ("workers", include_str!("../../../migrations/0004_workers.sql")),
];

const SQLITE_SETTINGS: &str = "PRAGMA busy_timeout = 30000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL";
/// A worker that vanishes in the middle of a transaction must not keep its project locked.
const POSTGRES_SETTINGS: &str =
    "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3";

#[derive(Clone)]
pub struct Store {
    pool: AnyPool,
    is_postgres: bool,
}

/// A transaction on one project. Dropped without `commit`, it changes nothing.
pub struct ProjectTx {
    tx: Transaction<'static, Any>,
    project: Project,
    /// The rows that the last save of the knowledge replaced.
    replaced: Vec<knowledge::Replaced>,
}

type Result<T, E = StoreError> = std::result::Result<T, E>;

impl Store {
    /// The URL of an SQLite file, which is created if it is missing.
    pub fn file_url(path: &Path) -> String {
        format!("sqlite:{}?mode=rwc", percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC))
    }

    /// Connects, and applies the migrations that the database lacks.
    pub async fn open(url: &str) -> Result<Self> {
        let store = Self::connect(url).await?;
        store.migrate(MIGRATIONS.len()).await?;
        Ok(store)
    }

    async fn connect(url: &str) -> Result<Self> {
        let (is_postgres, settings, patience) = match url.split(':').next() {
            Some("sqlite") => (false, SQLITE_SETTINGS, 30),
            Some("postgres" | "postgresql") => (true, POSTGRES_SETTINGS, 10),
            _ => return Err(StoreError::UnsupportedUrl),
        };
        sqlx::any::install_default_drivers();
        let pool =
            AnyPoolOptions::new().acquire_timeout(Duration::from_secs(patience)).after_connect(move |connection, _| {
                Box::pin(async move { sqlx::raw_sql(settings).execute(connection).await.map(drop) })
            });
        Ok(Self { pool: pool.connect(url).await?, is_postgres })
    }

    async fn migrate(&self, count: usize) -> Result<()> {
        let migrations = (1..).zip(&MIGRATIONS[..count]).map(|(version, &(name, sql))| {
            Migration::new(version, name.into(), MigrationType::Simple, sql.into_sql_str(), false)
        });
        Ok(Migrator::with_migrations(migrations.collect()).run(&self.pool).await?)
    }

    /// A transaction that sees the database as it was at one moment, as all of SQLite's do.
    async fn snapshot(&self) -> Result<Transaction<'static, Any>> {
        Ok(self
            .pool
            .begin_with(if self.is_postgres { "BEGIN ISOLATION LEVEL REPEATABLE READ" } else { "BEGIN" })
            .await?)
    }

    pub async fn ping(&self) -> Result<()> {
        sqlx::query("SELECT 1").execute(&self.pool).await?;
        Ok(())
    }

    pub async fn read(&self, project: &str) -> Result<ProjectTx> {
        ProjectTx::load(self.snapshot().await?, project).await
    }

    /// Waits for the project's other writers, so that what it reads still holds when it commits.
    pub async fn write(&self, project: &str) -> Result<ProjectTx> {
        let mut tx = self.pool.begin().await?;
        // As a first statement this takes SQLite's write lock, or PostgreSQL's lock on the row.
        sqlx::query("UPDATE projects SET version = version WHERE id = $1").bind(project).execute(&mut *tx).await?;
        ProjectTx::load(tx, project).await
    }
}

impl ProjectTx {
    pub fn project(&self) -> &Project {
        &self.project
    }

    pub async fn commit(self) -> Result<()> {
        Ok(self.tx.commit().await?)
    }
}

/// Made here, because the two databases spell generated keys differently.
fn new_id() -> String {
    format!("{:012x}", fastrand::u64(..1 << 48))
}

fn parsed<T: DeserializeOwned>(bodies: Vec<String>) -> Result<Vec<T>> {
    Ok(bodies.iter().map(|body| serde_json::from_str(body)).collect::<Result<_, _>>()?)
}

fn now() -> i64 {
    Timestamp::now().as_millisecond()
}

fn timestamp(milliseconds: i64) -> Timestamp {
    Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}

/// A unit variant is stored under the name that JSON gives it.
fn variant_name(variant: impl Serialize) -> Result<String> {
    Ok(serde_json::from_value(serde_json::to_value(variant)?)?)
}

fn variant_named<T: DeserializeOwned>(name: String) -> Result<T> {
    Ok(serde_json::from_value(name.into())?)
}
