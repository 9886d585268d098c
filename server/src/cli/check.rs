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

pub const EXIT_CODES: &str = "Exit codes: 0 nothing found, 1 findings, 2 error, 3 nothing could be checked.";

#[derive(Args)]
#[command(after_help = EXIT_CODES, mut_arg("docs", |docs| docs.required(false).required_unless_present("knowledge")))]
pub struct Check {
    #[command(flatten)]
    run: Run,
    /// Test only what has changed since this git revision, and fail only on new findings
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Also mutate the linked functions, and report which requirements' tests notice
    #[arg(long)]
    strength: bool,
    /// Print what the model should cost, and stop
    #[arg(long)]
    estimate: bool,
}

/// What every command that writes tests is given.
#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    sources: Sources,
    /// A repository to test, which is never written to; may repeat
    #[arg(long, value_name = "DIR", required = true)]
    repo: Vec<PathBuf>,
    /// Where the tests, the reports and knowledge.json go
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    running: Running,
}

impl Check {
    pub async fn run(self) -> Result<Conclusion> {
        if !self.estimate {
            return self.run.start(RunOptions { strength: self.strength, ..RunOptions::default() }, self.base).await;
        }
        let ((documents, previous), cache) = (self.run.sources.read()?, environment::cache_dir()?);
        let aides = Aides::new(environment::model()?, None, &cache, &Monitor::silent());
        let estimate = aides.estimate(&documents, &previous, Some(&Repositories::of(&self.run.repo)))?;
        print(stdout(), &estimate.context("no model is set, so a run costs nothing; set PROVISO_MODEL")?.to_string())?;
        Ok(Conclusion::Clean)
    }
}

impl Run {
    pub async fn start(self, options: RunOptions, base: Option<String>) -> Result<Conclusion> {
        proviso_engine::check_options(&options)?;
        let transcript = Arc::default();
        let monitor = progress::recording(Arc::clone(&transcript));
        cancel_on_stop(&monitor)?;
        tokio::task::spawn_blocking(move || self.check(&options, base, &monitor, &transcript)).await?
    }

    fn check(
        &self,
        options: &RunOptions,
        base: Option<String>,
        monitor: &Monitor,
        transcript: &Mutex<Vec<Exchange>>,
    ) -> Result<Conclusion> {
        let ((documents, previous), setup) = (self.sources.read()?, self.running.setup()?);
        let aides = Aides::new(environment::model()?, environment::embedder()?, &setup.cache_dir, monitor);
        let code = Repositories::of(&self.repo);
        let past = base.map(|revision| Past::at(&revision, &code, &self.sources)).transpose()?;
        // Whatever would fail after the model has been paid fails now.
        let prepare = || -> Result<()> {
            code.languages()?;
            Ok(code.folders().try_for_each(|folder| proviso_reports::prepare_out(&self.out, folder))?)
        };
        let read = match self.sources.docs.is_empty() {
            true => Ok(previous),
            false => {
                if let Some(estimate) = aides.estimate(&documents, &previous, Some(&code))? {
                    prepare()?;
                    eprintln!("{estimate}");
                }
                analyse(&aides, &documents, &previous, monitor).inspect(|it| progress::analysed(documents.len(), it))
            }
        };
        let checked = match read {
            Err(error @ EngineError::NoRequirements(_)) => {
                complain(AnsiColor::Red, "error", error);
                return Ok(Conclusion::NothingChecked);
            }
            Err(error) => Err(error),
            Ok(knowledge) => {
                prepare()?;
                let (base, documents) = (past.as_ref().map(|past| &past.base), &documents);
                proviso_engine::Check {
                    aides: &aides,
                    documents,
                    repositories: &code,
                    base,
                    setup: &setup,
                    options,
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
