//! Carries out queued runs, one at a time. The run's row is the only state, so a restart loses no run.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use proviso_domain::{Checked, Knowledge, Monitor, RunEvent, counted};
use proviso_engine::{Aides, Repositories};
use proviso_records::RunSummary;
use proviso_store::{Ending, Job, ProjectTx};
use serde_json::json;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep, sleep_until};

use crate::documents::{current_documents, reanalyse};
use crate::repository::not_connected;
use crate::webhooks::announce;
use crate::{Error, Result, Service, blocking};

/// A run that keeps taking the server down with it must not be tried for ever.
const MAX_ATTEMPTS: i64 = 3;
const MAX_LOG_LINES: usize = 5_000;
/// How often a run's events are stored, and a request to cancel is looked for.
const TICK: Duration = Duration::from_millis(200);
const FOLLOW_EVERY: Duration = Duration::from_secs(120);
const PAUSE_AFTER_ERROR: Duration = Duration::from_secs(5);

impl Service {
    /// Works until `stopping` turns true. A run that this interrupts starts again with the next server.
    pub async fn work(self, mut stopping: watch::Receiver<bool>) {
        let mut next_look = Instant::now();
        while !*stopping.borrow() {
            let outcome = self.drain_queue(&stopping).await;
            if let Err(error) = &outcome {
                eprintln!("error: {error}; runs will be tried again shortly");
            }
            tokio::select! {
                () = self.run_queued.notified() => {}
                () = sleep(PAUSE_AFTER_ERROR), if outcome.is_err() => {}
                () = sleep_until(next_look) => {}
                _ = stopping.wait_for(|stopping| *stopping) => return,
            }
            // Between runs, so that no fetch changes the files under a check.
            if Instant::now() >= next_look {
                tokio::select! {
                    () = self.follow_all() => next_look = Instant::now() + FOLLOW_EVERY,
                    _ = stopping.wait_for(|stopping| *stopping) => return,
                }
            }
        }
    }

    async fn follow_all(&self) {
        for project in self.store.projects_that_follow().await.unwrap_or_default() {
            if let Err(error) = self.catch_up(&project, false).await {
                eprintln!("error: {error}; followed documents will be read again shortly");
            }
        }
    }

    async fn drain_queue(&self, stopping: &watch::Receiver<bool>) -> Result<()> {
        // This is the only worker, so whatever is marked as running now was interrupted.
        self.store.requeue_interrupted_runs().await?;
        while !*stopping.borrow()
            && let Some(job) = self.store.claim_run().await?
        {
            let outcome = self.supervise(&job, stopping).await;
            let ending = match outcome {
                Ok(()) => continue,
                Err(_) if self.store.is_cancel_requested(&job.run).await? => Ending::Cancelled,
                Err(_) if *stopping.borrow() => return Ok(self.store.excuse_attempt(&job.run).await?),
                Err(error) => Ending::Failed(error.to_string()),
            };
            self.store.end_run(&job.run, &ending).await?;
            if let Ending::Failed(_) = ending {
                let mut tx = self.store.write(&job.project).await?;
                announce(&mut tx, "run_failed", format!("run {} failed", job.number), [("run", job.number.into())])
                    .await?;
                self.commit(tx).await?;
            }
        }
        Ok(())
    }

    /// Runs the job while storing its events and passing on any request to stop, then stores its results.
    async fn supervise(&self, job: &Job, stopping: &watch::Receiver<bool>) -> Result<()> {
        if job.attempt > MAX_ATTEMPTS {
            return Err(Error::refused(format!("the server went down {MAX_ATTEMPTS} times during this run")));
        }
        let (monitor, mut events) = monitor();
        if job.attempt > 1 {
            monitor.log("The server stopped during this run, so it has started again.");
        }
        // A task of its own, so that a transaction of the check never waits on this loop's writes.
        let mut check = tokio::spawn(self.clone().check(job.clone(), monitor.clone()));
        let outcome = loop {
            let outcome = tokio::time::timeout(TICK, &mut check).await.ok();
            let batch: Vec<RunEvent> = std::iter::from_fn(|| events.try_recv().ok()).collect();
            // Progress is not worth failing a run for: a lasting fault will show when the results are stored.
            if !batch.is_empty() {
                self.store.append_events(&job.run, &batch).await.ok();
            }
            if let Some(outcome) = outcome {
                break outcome;
            }
            if *stopping.borrow() || self.store.is_cancel_requested(&job.run).await.unwrap_or(false) {
                monitor.cancel();
            }
        };
        let (version, Checked { knowledge, report, tests }) = outcome??;

        let mut tx = self.store.write(&job.project).await?;
        let mut current = with_proposals(&mut tx, &knowledge, report.model.is_some()).await?;
        let absorbed = blocking(move || {
            proviso_engine::absorb(&mut current, knowledge);
            Ok(current)
        });
        tx.save_knowledge(&absorbed.await?).await?;
        tx.finish_run(&job.run, version, &report, &tests).await?;
        let summary = RunSummary::of(&report);
        let text = format!(
            "run {} has {} in {}",
            job.number,
            counted(summary.findings, "finding"),
            counted(summary.cases, "case")
        );
        announce(&mut tx, "run_finished", text, [("run", job.number.into()), ("summary", json!(summary))]).await?;
        self.commit(tx).await
    }

    /// Returns the version of the project that it checked, too.
    async fn check(self, job: Job, monitor: Monitor) -> Result<(i64, Checked)> {
        let code = self.fetch_for(&job, &monitor).await?;
        if code.is_none() && !self.has_model() {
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
        let aides = if documents.is_empty() { Aides::default() } else { self.aides(&monitor)? };
        let work = Arc::new((aides, documents, code, monitor));
        if work.0.spent().is_some() {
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
            (aides, documents, Some(code), monitor) => {
                proviso_engine::check_with(aides, documents, &knowledge, code, &setup, &options, monitor)
                    .map_err(Error::refused)
            }
            (aides, ..) => Ok(aides.without_code(knowledge)),
        });
        Ok((version, checked.await?))
    }

    async fn fetch_for(&self, job: &Job, monitor: &Monitor) -> Result<Option<Repositories>> {
        let repositories = self.store.read(&job.project).await?.repositories().await?;
        repositories.iter().for_each(|repository| monitor.log(format!("Checking {}", repository.location)));
        let mut fetch = pin!(self.fetch_all(&job.project));
        let (code, commits) = loop {
            match tokio::time::timeout(TICK, &mut fetch).await {
                Ok(files) => break files?,
                Err(_) if monitor.is_cancelled() => return Err(Error::refused("the run was cancelled")),
                Err(_) => {}
            }
        };
        self.store.record_code(&job.run, code.is_some(), &commits).await?;
        Ok(code)
    }
}

/// The project's knowledge as it now is, with what the run's model proposed.
async fn with_proposals(tx: &mut ProjectTx, run: &Knowledge, has_model: bool) -> Result<Knowledge> {
    let mut current = tx.knowledge().await?;
    if !has_model {
        return Ok(current);
    }
    proviso_engine::take_proposals(&mut current, run);
    reanalyse(tx, current).await
}

fn monitor() -> (Monitor, mpsc::UnboundedReceiver<RunEvent>) {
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
