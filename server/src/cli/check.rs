//! `proviso check`: the whole pipeline, with no server.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clap::builder::styling::AnsiColor;
use proviso_domain::Conclusion;

use super::documents::{Sources, analyse};
use super::{Running, cancel_on_stop, complain, print, progress};

#[derive(Args)]
#[command(after_help = "Exit codes: 0 nothing found, 1 findings, 2 error, 3 nothing could be checked.")]
pub struct Check {
    #[command(flatten)]
    sources: Sources,
    /// The repository to test; it is never written to
    #[arg(long, value_name = "DIR")]
    repo: PathBuf,
    /// Where the tests, report.json and knowledge.json go
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    running: Running,
}

impl Check {
    pub async fn run(self) -> Result<Conclusion> {
        let (documents, previous) = self.sources.read()?;
        let knowledge = match analyse(&documents, &previous) {
            Ok(knowledge) => knowledge,
            Err(no_requirements) => {
                complain(AnsiColor::Red, "error", no_requirements);
                return Ok(Conclusion::NothingChecked);
            }
        };
        proviso_engine::supported_language(&self.repo)?;
        proviso_reports::prepare_out(&self.out, &self.repo)?;
        let setup = self.running.setup()?;
        progress::analysed(documents.len(), &knowledge);

        let monitor = progress::monitor();
        cancel_on_stop(&monitor)?;
        let repository = self.repo.clone();
        let checked =
            tokio::task::spawn_blocking(move || proviso_engine::check(&knowledge, &repository, &setup, &monitor));
        let checked = checked.await??;

        proviso_reports::write_out(&self.out, &checked, &proviso_engine::write_knowledge(&checked.knowledge))?;
        eprintln!("Wrote the tests and reports to {}\n", self.out.display());
        print(anstream::stdout(), &proviso_reports::terminal(&checked.report, &checked.knowledge))?;
        Ok(checked.report.conclusion())
    }
}
