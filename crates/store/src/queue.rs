//! The runs table as workers see it: a queue of jobs under leases, which outlives any process.

use std::collections::BTreeMap;
use std::time::Duration;

use proviso_domain::{RunEvent, RunOptions};
use sqlx::{AnyConnection, query, query_as, query_scalar};

use crate::{ProjectTx, Result, Store, new_id, now};

/// A run that a worker has taken up.
#[derive(Clone, Debug)]
pub struct Job {
    pub run: String,
    pub project: String,
    pub number: i64,
    pub options: RunOptions,
    /// Counts from 1.
    pub attempt: i64,
    lease: String,
    term: Duration,
}

/// Where a worker stands with its job.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hold {
    Kept,
    /// It is kept, and someone has asked for it to be cancelled.
    Cancelled,
    /// The run has ended, or is another worker's.
    Lost,
}

/// How an attempt ends without a report.
#[derive(Debug)]
pub enum Ending {
    Cancelled,
    Failed(String),
    /// It is tried again after this pause.
    Postponed(Duration),
    /// Its worker is stopping, so the attempt does not count.
    HandedBack,
}

impl Store {
    /// A project has one run at a time, in order, and the project that was served longest ago goes first.
    pub async fn claim_run(&self, worker: &str, term: Duration) -> Result<Option<Job>> {
        let (mut tx, lease) = (self.pool.begin().await?, new_id());
        let claim = query_as(
            "UPDATE runs SET state = 'running', attempts = attempts + 1, started_at = $1, worker = $2, lease = $3, due_at = $4
             WHERE state = 'queued' AND id = (
                 SELECT r.id FROM runs r WHERE r.state = 'queued' AND COALESCE(r.due_at, 0) <= $1 AND NOT EXISTS (
                     SELECT 1 FROM runs o WHERE o.project_id = r.project_id
                         AND (o.state = 'running' OR o.state = 'queued' AND o.number < r.number))
                 ORDER BY (SELECT COALESCE(MAX(o.started_at), 0) FROM runs o WHERE o.project_id = r.project_id), r.created_at
                 LIMIT 1)
             RETURNING id, project_id, number, options, attempts",
        );
        let claim = claim.bind(now()).bind(worker).bind(&lease).bind(after(term));
        let claimed: Option<(String, String, i64, String, i64)> = match claim.fetch_optional(&mut *tx).await {
            // Another worker took a run of the same project at that moment.
            Err(sqlx::Error::Database(error)) if error.is_unique_violation() => None,
            other => other?,
        };
        let Some((run, project, number, options, attempt)) = claimed else { return Ok(None) };
        query("DELETE FROM run_events WHERE run_id = $1").bind(&run).execute(&mut *tx).await?;
        tx.commit().await?;
        Ok(Some(Job { run, project, number, options: serde_json::from_str(&options)?, attempt, lease, term }))
    }

    /// Puts back the runs whose leases have run out, and those of a worker that is known to have `stopped`.
    pub async fn reclaim_runs(&self, stopped: Option<&str>) -> Result<()> {
        let reclaim = query(
            "UPDATE runs SET state = CASE WHEN cancel_requested_at IS NULL THEN 'queued' ELSE 'cancelled' END,
                 ended_at = cancel_requested_at, started_at = NULL, due_at = NULL
             WHERE state = 'running' AND (COALESCE(due_at, 0) < $1 OR worker = $2)",
        );
        reclaim.bind(now()).bind(stopped.unwrap_or_default()).execute(&self.pool).await?;
        Ok(())
    }

    /// Renews the lease, and stores what has happened since the last time.
    pub async fn report_progress(&self, job: &Job, events: &[RunEvent]) -> Result<Hold> {
        let mut tx = self.pool.begin().await?;
        let hold = renew(&mut tx, job).await?;
        if hold != Hold::Lost {
            append_events(&mut tx, &job.run, events).await?;
        }
        tx.commit().await?;
        Ok(hold)
    }

    /// What the run is checking.
    pub async fn record_code(&self, job: &Job, has_code: bool, commits: &BTreeMap<String, String>) -> Result<()> {
        query("UPDATE runs SET has_code = $1, commits = $2 WHERE id = $3 AND lease = $4")
            .bind(i64::from(has_code))
            .bind(serde_json::to_string(commits)?)
            .bind(&job.run)
            .bind(&job.lease)
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    /// How many runs are queued, and how many are under way.
    pub async fn count_active_runs(&self) -> Result<(i64, i64)> {
        let count = "SELECT (SELECT COUNT(*) FROM runs WHERE state = 'queued'), (SELECT COUNT(*) FROM runs WHERE state = 'running')";
        Ok(query_as(count).fetch_one(&self.pool).await?)
    }
}

impl ProjectTx {
    /// Unless the job is lost, nobody can take it until this transaction ends.
    pub async fn hold(&mut self, job: &Job) -> Result<Hold> {
        renew(&mut self.tx, job).await
    }

    /// The job must be held.
    pub async fn end_attempt(&mut self, job: &Job, ending: &Ending) -> Result<()> {
        let end = "UPDATE runs SET state = $1, error = $2, ended_at = $3 WHERE id = $4";
        let put_back =
            "UPDATE runs SET state = 'queued', started_at = NULL, due_at = $1, attempts = attempts - $2 WHERE id = $3";
        let update = match ending {
            Ending::Cancelled => query(end).bind("cancelled").bind(None::<String>).bind(now()),
            // The message can quote a compiler, and PostgreSQL's text cannot hold NUL.
            Ending::Failed(error) => query(end).bind("failed").bind(error.replace('\0', "\u{fffd}")).bind(now()),
            Ending::Postponed(pause) => query(put_back).bind(after(*pause)).bind(0_i64),
            Ending::HandedBack => query(put_back).bind(now()).bind(1_i64),
        };
        update.bind(&job.run).execute(&mut *self.tx).await?;
        Ok(())
    }
}

fn after(duration: Duration) -> i64 {
    now() + duration.as_millis() as i64
}

async fn renew(connection: &mut AnyConnection, job: &Job) -> Result<Hold> {
    let sql =
        "UPDATE runs SET due_at = $1 WHERE id = $2 AND lease = $3 AND state = 'running' RETURNING cancel_requested_at";
    let renewal = query_scalar::<_, Option<i64>>(sql).bind(after(job.term)).bind(&job.run).bind(&job.lease);
    Ok(match renewal.fetch_optional(connection).await? {
        Some(None) => Hold::Kept,
        Some(Some(_)) => Hold::Cancelled,
        None => Hold::Lost,
    })
}

pub(crate) async fn append_events(connection: &mut AnyConnection, run: &str, events: &[RunEvent]) -> Result<()> {
    for event in events {
        let (sql, body) = match event {
            RunEvent::Consulted { exchange } => (
                "INSERT INTO run_exchanges (run_id, position, body)
                 VALUES ($1, (SELECT COALESCE(MAX(position), 0) + 1 FROM run_exchanges WHERE run_id = $1), $2)",
                serde_json::to_string(exchange)?,
            ),
            _ => (
                "INSERT INTO run_events (run_id, position, body)
                 VALUES ($1, (SELECT COALESCE(MAX(position), 0) + 1 FROM run_events WHERE run_id = $1), $2)",
                serde_json::to_string(event)?,
            ),
        };
        query(sql).bind(run).bind(body).execute(&mut *connection).await?;
    }
    Ok(())
}
