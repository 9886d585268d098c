//! Takes runs from the queue and sees each attempt to its end. apalis drives the slots, and the run's row is the only
//! state, so a worker can die at any moment.

use std::convert::Infallible;
use std::time::{Duration, Instant};

use apalis::prelude::{BackendBuilder, RandomId, TaskBuilder, TaskId, WorkerBuilder, WorkerBuilderExt, WorkerError};
use futures_util::{StreamExt, sink, stream};
use proviso_domain::RunEvent;
use proviso_store::{Ending, Hold, Job, StoreError};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tracing::{Instrument, info, info_span, warn};

use crate::attempt::{Outcome, monitor};
use crate::webhooks::announce;
use crate::{Error, Result, Service};

/// A run that keeps taking its worker down must not be tried for ever.
const MAX_ATTEMPTS: i64 = 3;
/// How often a run's events are stored.
const TICK: Duration = Duration::from_millis(200);
/// How often the queue is looked at, a lease is renewed, and a database that is away is tried.
const BEAT: Duration = Duration::from_secs(1);
/// Before the second attempt. The third waits four times as long.
const FIRST_PAUSE: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct Worker {
    /// No two live processes have the same.
    pub name: String,
    /// How many runs it carries out at once.
    pub slots: usize,
    /// How long it may be silent before its runs go to others.
    pub lease: Duration,
    /// When this turns true, it hands its runs back and returns.
    pub stopping: watch::Receiver<bool>,
}

impl Service {
    pub async fn work(self, worker: Worker) -> Result<()> {
        // Its last life's runs need not wait for their leases.
        self.store.reclaim_runs(Some(&worker.name)).await.ok();
        let queue = BackendBuilder::new().database((self.clone(), worker.clone())).fetcher(|own, _, _| {
            let next = |(service, worker): (Self, Worker)| async move {
                let task = TaskBuilder::new(service.next_job(&worker).await);
                let task = task.task_id(TaskId::String(RandomId::default().to_string())).build();
                Some((Ok::<_, Infallible>(Some(task)), (service, worker)))
            };
            stream::unfold(own.clone(), next).boxed()
        });
        // Runs are queued by the transactions that call for them, and never through apalis.
        let queue = queue.sink(|_, _| sink::drain()).build().map_err(Error::refused)?;
        let Worker { name, slots, mut stopping, .. } = worker.clone();
        let carry_out = move |job: Job| {
            let span = info_span!("run", project = job.project, number = job.number, attempt = job.attempt);
            self.clone().carry_out(job, worker.clone()).instrument(span)
        };
        let stopped = async move {
            stopping.wait_for(|stopping| *stopping).await.ok();
            Ok::<_, WorkerError>(())
        };
        let slots = WorkerBuilder::new(name).backend(queue).concurrency(slots).build(carry_out);
        slots.run_until(stopped).await.map_err(Error::refused)
    }

    async fn next_job(&self, worker: &Worker) -> Job {
        loop {
            let claim = async {
                self.store.reclaim_runs(None).await?;
                self.store.claim_run(&worker.name, worker.lease).await
            };
            match claim.await {
                Ok(Some(job)) => return job,
                Ok(None) => {}
                Err(error) => warn!(%error, "the queue could not be read"),
            }
            timeout(BEAT, self.run_queued.notified()).await.ok();
        }
    }

    async fn carry_out(self, job: Job, worker: Worker) {
        info!("started");
        let began = Instant::now();
        let mut outcome = self.supervise(&job, &worker).await;
        let ended = loop {
            match self.conclude(&job, &outcome, &worker).await {
                Ok(ended) => break ended,
                // The work is done, so it is worth waiting for the database.
                Err(Error::Store(StoreError::Unavailable(_))) if !*worker.stopping.borrow() => sleep(BEAT).await,
                Err(error) if outcome.is_ok() => outcome = Err(error),
                Err(error) => {
                    warn!(%error, "its end could not be stored, so its lease will run out");
                    break "abandoned";
                }
            }
        };
        self.metrics.count_attempt(ended, began.elapsed());
        let error = outcome.err().map(|error| error.to_string());
        info!(outcome = ended, milliseconds = began.elapsed().as_millis() as u64, error, "ended");
    }

    /// Runs the job while renewing its lease, storing its events and passing on any reason to stop.
    async fn supervise(&self, job: &Job, worker: &Worker) -> Result<Outcome> {
        if job.attempt > MAX_ATTEMPTS {
            return Err(Error::refused(format!("its worker went down {MAX_ATTEMPTS} times during this run")));
        }
        let (monitor, mut events) = monitor();
        if job.attempt > 1 {
            monitor.log("An earlier attempt was interrupted, so this run has started again.");
        }
        // A task of its own, so that a transaction of the check never waits on this loop's writes.
        let mut check = tokio::spawn(self.clone().attempt(job.clone(), monitor.clone()));
        let (mut unstored, mut renewed) = (Vec::<RunEvent>::new(), Instant::now());
        loop {
            let outcome = timeout(TICK, &mut check).await.ok();
            unstored.extend(std::iter::from_fn(|| events.try_recv().ok()));
            // Progress is not worth failing a run for: a lasting fault will show when the results are stored.
            if (!unstored.is_empty() || renewed.elapsed() >= BEAT.min(worker.lease / 4))
                && let Ok(hold) = self.store.report_progress(job, &unstored).await
            {
                (unstored, renewed) = (Vec::new(), Instant::now());
                if hold != Hold::Kept {
                    monitor.cancel();
                }
            }
            match outcome {
                Some(outcome) => return outcome?,
                None if *worker.stopping.borrow() => monitor.cancel(),
                None => {}
            }
        }
    }

    /// One transaction, and only for the holder of the lease, so a run ends once. Returns a word for how it ended.
    async fn conclude(&self, job: &Job, outcome: &Result<Outcome>, worker: &Worker) -> Result<&'static str> {
        let mut tx = self.store.write(&job.project).await?;
        let (word, ending) = match (tx.hold(job).await?, outcome) {
            (Hold::Lost, _) => return Ok("lost"),
            (_, Ok(Outcome { version, checked })) => {
                self.store_results(&mut tx, &job.run, job.number, Some(*version), checked).await?;
                return self.commit(tx).await.map(|()| "finished");
            }
            (Hold::Cancelled, _) => ("cancelled", Ending::Cancelled),
            _ if *worker.stopping.borrow() => ("handed_back", Ending::HandedBack),
            (_, Err(Error::Setback(_) | Error::Store(StoreError::Unavailable(_)))) if job.attempt < MAX_ATTEMPTS => {
                ("postponed", Ending::Postponed(FIRST_PAUSE * 4_u32.pow(job.attempt as u32 - 1)))
            }
            (_, Err(error)) => {
                announce(&mut tx, "run_failed", format!("run {} failed", job.number), [("run", job.number.into())])
                    .await?;
                ("failed", Ending::Failed(error.to_string()))
            }
        };
        tx.end_attempt(job, &ending).await?;
        self.commit(tx).await.map(|()| word)
    }
}
