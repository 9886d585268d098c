//! The two databases' failures, sorted by what a caller can do about them.

use sqlx::migrate::MigrateError;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("there is no such project")]
    NoProject,
    #[error("the database URL must start with `sqlite:` or `postgres://`")]
    UnsupportedUrl,
    #[error("the database was written by a newer release of Proviso; upgrade to open it")]
    FromNewerRelease,
    #[error("that is not a Proviso database")]
    Foreign,
    #[error("the database is in use already; restore into a new one")]
    NotEmpty,
    #[error("the database's disk is full, so nothing was stored; free some space, and try again")]
    Full,
    /// Trying again may help.
    #[error("the database does not answer: {0}")]
    Unavailable(sqlx::Error),
    #[error("a name holds a NUL character, or is too long for the database")]
    Unstorable,
    #[error("the database could not be brought up to date: {0}")]
    Migration(MigrateError),
    #[error("the database failed: {0}")]
    Database(sqlx::Error),
    #[error("the database holds a record that cannot be read: {0}")]
    Record(#[from] serde_json::Error),
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        let code = error.as_database_error().and_then(|it| it.code()).unwrap_or_default().into_owned();
        // SQLite's codes are the short ones.
        match (&error, code.as_str()) {
            (_, "13" | "4874" | "53100") => Self::Full,
            (_, "22021" | "54000") => Self::Unstorable,
            (_, "5" | "517" | "08006" | "40001" | "40P01" | "53300" | "57P01" | "57P02" | "57P03")
            | (sqlx::Error::Io(_) | sqlx::Error::PoolTimedOut, _) => Self::Unavailable(error),
            _ => Self::Database(error),
        }
    }
}

impl From<MigrateError> for StoreError {
    fn from(error: MigrateError) -> Self {
        match error {
            MigrateError::VersionMissing(_) => Self::FromNewerRelease,
            other => Self::Migration(other),
        }
    }
}
