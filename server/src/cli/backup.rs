//! `proviso backup` and `proviso restore`. A backup is an SQLite database, whatever it was taken from.

use std::io::stdout;
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use clap::Args;
use proviso_domain::counted;
use proviso_service::Store;

use super::installation::Storage;
use super::print;

#[derive(Args)]
#[command(
    after_help = "To move from SQLite to PostgreSQL, stop the server and restore its proviso.db into the new database."
)]
pub struct Backup {
    /// The backup
    file: PathBuf,
    #[command(flatten)]
    storage: Storage,
}

impl Backup {
    pub async fn save(self) -> Result<()> {
        let (file, shown) = (std::path::absolute(&self.file)?, self.file.display());
        ensure!(!file.exists(), "{shown} exists already; choose another name");
        let own = self.storage.database_url.is_none().then(|| self.storage.data_dir()).transpose()?;
        ensure!(own.is_none_or(|folder| folder.join("proviso.db").exists()), "the data folder holds no database");
        let unwritable = |error| anyhow!("cannot write {shown}: {error}");
        // It takes its name only once it is whole.
        let unfinished = tempfile::NamedTempFile::new_in(file.with_file_name("")).map_err(unwritable)?;
        let rows = Store::copy(&self.storage.url()?, &Store::file_url(unfinished.path())).await?;
        unfinished.persist_noclobber(&file).map_err(|error| unwritable(error.error))?;
        print(stdout(), &format!("Wrote {} to {shown}. Keep the secret key too, somewhere else.", counted(rows, "row")))
    }

    pub async fn restore(self) -> Result<()> {
        ensure!(self.file.is_file(), "there is no file {}", self.file.display());
        let rows = Store::copy(&Store::file_url(&self.file), &self.storage.url()?).await?;
        print(stdout(), &format!("Restored {}.", counted(rows, "row")))
    }
}
