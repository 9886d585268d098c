//! `proviso worker`.

use anyhow::{Result, ensure};
use clap::Args;

use super::installation::Installation;

#[derive(Args)]
#[command(
    after_help = "It shares nothing with the server but the database, and PROVISO_SECRET_KEY if secrets are stored."
)]
pub struct Work {
    #[command(flatten)]
    installation: Installation,
}

impl Work {
    pub async fn run(self) -> Result<()> {
        ensure!(self.installation.storage.database_url.is_some(), "a worker needs the server's --database-url");
        ensure!(self.installation.runs > 0, "with --runs 0 a worker would do nothing");
        self.installation.start().await?.work().await
    }
}
