//! `proviso check`: the whole pipeline, with no server.

use std::io::stdout;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use clap::Args;
use clap::builder::styling::AnsiColor;
use proviso_domain::{Conclusion, Exchange, Monitor, RunOptions};
use proviso_engine::{Aides, EngineError, Repositories};
use proviso_reports::Subject;

use super::checkout::{Past, locator};
use super::documents::{Sources, analyse};
use super::{Running, cancel_on_stop, complain, environment, print, progress};

#[derive(Args)]
#[command(after_help = "Exit codes: 0 nothing found, 1 findings, 2 error, 3 nothing could be checked.")]
pub struct Check {
    #[command(flatten)]
    sources: Sources,
    /// A repository to test, which is never written to; may repeat
    #[arg(long, value_name = "DIR", required = true)]
    repo: Vec<PathBuf>,
    /// Where the tests, the reports and knowledge.json go
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Test only what has changed since this git revision, and fail only on new findings
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Also mutate the linked functions, and report which requirements' tests notice
    #[arg(long)]
    strength: bool,
    /// Print what the model should cost, and stop
    #[arg(long)]
    estimate: bool,
    #[command(flatten)]
    running: Running,
}

impl Check {
    pub async fn run(self) -> Result<Conclusion> {
        let transcript = Arc::default();
        let monitor = progress::recording(Arc::clone(&transcript));
        cancel_on_stop(&monitor)?;
        tokio::task::spawn_blocking(move || self.check(&monitor, &transcript)).await?
    }

    fn check(&self, monitor: &Monitor, transcript: &Mutex<Vec<Exchange>>) -> Result<Conclusion> {
        let ((documents, previous), setup) = (self.sources.read()?, self.running.setup()?);
        let aides = Aides::new(environment::model()?, environment::embedder()?, &setup.cache_dir, monitor);
        let code = Repositories::of(&self.repo);
        let past = self.base.as_ref().map(|revision| Past::at(revision, &code, &self.sources)).transpose()?;
        let estimate = aides.estimate(&documents, &previous, Some(&code))?;
        if self.estimate {
            print(
                stdout(),
                &estimate.context("no model is set, so a run costs nothing; set PROVISO_MODEL")?.to_string(),
            )?;
            return Ok(Conclusion::Clean);
        }
        // Whatever would fail after the model has been paid fails now.
        let prepare = || -> Result<()> {
            code.languages()?;
            Ok(code.folders().try_for_each(|folder| proviso_reports::prepare_out(&self.out, folder))?)
        };
        if let Some(estimate) = &estimate {
            prepare()?;
            eprintln!("{estimate}");
        }
        let checked = match analyse(&aides, &documents, &previous, monitor) {
            Err(error @ EngineError::NoRequirements(_)) => {
                complain(AnsiColor::Red, "error", error);
                return Ok(Conclusion::NothingChecked);
            }
            Err(error) => Err(error),
            Ok(knowledge) => {
                prepare()?;
                let options = RunOptions { strength: self.strength };
                progress::analysed(documents.len(), &knowledge);
                let (base, documents) = (past.as_ref().map(|past| &past.base), &documents);
                proviso_engine::Check {
                    aides: &aides,
                    documents,
                    repositories: &code,
                    base,
                    setup: &setup,
                    options: &options,
                    monitor,
                }
                .run(&knowledge)
            }
        };
        proviso_reports::write_transcript(&self.out, &transcript.lock().unwrap_or_else(PoisonError::into_inner))?;
        let checked = checked?;
        proviso_reports::write_out(&self.out, &checked, &proviso_engine::write_knowledge(&checked.knowledge))?;
        let (report, knowledge) = (&checked.report, &checked.knowledge);
        proviso_reports::write_reports(&self.out, Subject { report, knowledge, locate: &locator(&code) })?;
        eprintln!("Wrote the tests and reports to {}\n", self.out.display());
        print(anstream::stdout(), &proviso_reports::terminal(report, knowledge))?;
        Ok(checked.report.conclusion())
    }
}
