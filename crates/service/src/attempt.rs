//! One attempt at a run: fetch the code, read the documents, check.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use proviso_domain::{Checked, Monitor, RunEvent};
use proviso_engine::{Aides, Check, Repositories};
use proviso_store::Job;
use tokio::sync::mpsc;

use crate::documents::{current_documents, reanalyse};
use crate::repository::not_connected;
use crate::results::with_proposals;
use crate::{Error, Result, Service, blocking};

const MAX_LOG_LINES: usize = 5_000;
/// For a request to cancel, while git fetches.
const LOOK_EVERY: Duration = Duration::from_millis(200);

pub(crate) struct Outcome {
    /// Of the project, as it was checked.
    pub version: i64,
    pub checked: Checked,
}

impl Service {
    pub(crate) async fn attempt(self, job: Job, monitor: Monitor) -> Result<Outcome> {
        let _turn = self.turn(&job.project).await.lock_owned().await;
        let code = self.fetch_for(&job, &monitor).await?;
        if code.is_none() && self.model_status().await?.model.is_none() {
            return Err(not_connected());
        }
        self.catch_up(&job.project, true).await?.into_iter().for_each(|problem| monitor.log(problem));
        // Analysed afresh, as `proviso check` does, so that the two agree after an upgrade too.
        let mut tx = self.store.write(&job.project).await?;
        let (stored, documents) = (tx.knowledge().await?, current_documents(&mut tx).await?);
        let mut knowledge = reanalyse(&mut tx, stored).await?;
        tx.save_knowledge(&knowledge).await?;
        let version = tx.project().version;
        tx.commit().await?;

        // An imported knowledge file can stand without documents, and then a model has nothing to go on.
        let is_idle = documents.is_empty() && !job.options.needs_no_documents();
        let aides = if is_idle { Aides::default() } else { self.aides(&monitor).await.map_err(setback)? };
        let work = Arc::new((aides, documents, code, monitor));
        if work.0.spent().is_some() && !work.1.is_empty() {
            let work = work.clone();
            knowledge = blocking(move || {
                let (aides, documents, code, monitor) = &*work;
                let estimate = aides.estimate(documents, &knowledge, code.as_ref()).map_err(Error::refused)?;
                estimate.into_iter().for_each(|estimate| monitor.log(estimate.to_string()));
                aides.read(documents, &knowledge, monitor).map_err(Error::refused)
            })
            .await?;
            // Stored now, so that code that does not build does not cost the reading.
            let mut tx = self.store.write(&job.project).await?;
            let current = with_proposals(&mut tx, &knowledge, true).await?;
            tx.save_knowledge(&current).await?;
            tx.commit().await?;
        }
        let (setup, options) = (self.setup.clone(), job.options);
        let checked = blocking(move || match &*work {
            (aides, documents, Some(repositories), monitor) => {
                let check =
                    Check { aides, documents, repositories, base: None, setup: &setup, options: &options, monitor };
                check.run(&knowledge).map_err(Error::refused)
            }
            (aides, ..) => Ok(aides.without_code(knowledge)),
        });
        Ok(Outcome { version, checked: checked.await? })
    }

    async fn fetch_for(&self, job: &Job, monitor: &Monitor) -> Result<Option<Repositories>> {
        let repositories = self.store.read(&job.project).await?.repositories().await?;
        repositories.iter().for_each(|repository| monitor.log(format!("Checking {}", repository.location)));
        let mut fetch = pin!(self.fetch_all(&job.project));
        let (code, commits) = loop {
            match tokio::time::timeout(LOOK_EVERY, &mut fetch).await {
                Ok(files) => break files.map_err(setback)?,
                Err(_) if monitor.is_cancelled() => return Err(Error::refused("the run was cancelled")),
                Err(_) => {}
            }
        };
        self.store.record_code(job, code.is_some(), &commits).await?;
        Ok(code)
    }
}

/// The network may be back soon, and another worker may have the folder or the key.
fn setback(error: Error) -> Error {
    if let Error::Refused(cause) = error { Error::Setback(cause) } else { error }
}

pub(crate) fn monitor() -> (Monitor, mpsc::UnboundedReceiver<RunEvent>) {
    let (sender, events) = mpsc::unbounded_channel();
    let logged = AtomicUsize::new(0);
    let monitor = Monitor::new(move |event| {
        let event = match event {
            RunEvent::Log { line } => match logged.fetch_add(1, Ordering::Relaxed) {
                ..MAX_LOG_LINES => RunEvent::Log { line },
                MAX_LOG_LINES => RunEvent::Log { line: format!("The log stops here, at {MAX_LOG_LINES} lines.") },
                _ => return,
            },
            other => other,
        };
        sender.send(event).ok();
    });
    (monitor, events)
}
