//! The runs table as a worker sees it: a queue of jobs that outlives the process.

use std::collections::BTreeMap;

use proviso_domain::{RunEvent, RunOptions};
use sqlx::{query, query_as, query_scalar};

use crate::{Result, Store, now};

/// A run that a worker has taken up.
#[derive(Clone, Debug)]
pub struct Job {
    pub run: String,
    pub project: String,
    pub number: i64,
    pub options: RunOptions,
    /// Counts from 1.
    pub attempt: i64,
}

/// How a run ends without a report.
#[derive(Debug)]
pub enum Ending {
    Cancelled,
    Failed(String),
}

impl Store {
    /// Takes up the run that has waited longest.
    pub async fn claim_run(&self) -> Result<Option<Job>> {
        let mut tx = self.pool.begin().await?;
        let claimed: Option<(String, String, i64, String, i64)> = query_as(
            "UPDATE runs SET state = 'running', attempts = attempts + 1, started_at = $1
             WHERE state = 'queued'
               AND id = (SELECT id FROM runs WHERE state = 'queued' ORDER BY created_at, number LIMIT 1)
             RETURNING id, project_id, number, options, attempts",
        )
        .bind(now())
        .fetch_optional(&mut *tx)
        .await?;
        let Some((run, project, number, options, attempt)) = claimed else { return Ok(None) };
        query("DELETE FROM run_events WHERE run_id = $1").bind(&run).execute(&mut *tx).await?;
        tx.commit().await?;
        Ok(Some(Job { run, project, number, options: serde_json::from_str(&options)?, attempt }))
    }

    /// Puts the runs that a stopped server left under way back in the queue.
    pub async fn requeue_interrupted_runs(&self) -> Result<()> {
        query(
            "UPDATE runs SET state = 'cancelled', ended_at = cancel_requested_at
             WHERE state = 'running' AND cancel_requested_at IS NOT NULL",
        )
        .execute(&self.pool)
        .await?;
        query("UPDATE runs SET state = 'queued', started_at = NULL WHERE state = 'running'")
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    /// Takes back the attempt of a run that an orderly shutdown stopped, since the run was not to blame.
    pub async fn excuse_attempt(&self, run: &str) -> Result<()> {
        query("UPDATE runs SET attempts = attempts - 1 WHERE id = $1").bind(run).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn is_cancel_requested(&self, run: &str) -> Result<bool> {
        let at: Option<i64> =
            query_scalar("SELECT cancel_requested_at FROM runs WHERE id = $1").bind(run).fetch_one(&self.pool).await?;
        Ok(at.is_some())
    }

    /// What the run is checking.
    pub async fn record_code(&self, run: &str, has_code: bool, commits: &BTreeMap<String, String>) -> Result<()> {
        query("UPDATE runs SET has_code = $1, commits = $2 WHERE id = $3")
            .bind(i64::from(has_code))
            .bind(serde_json::to_string(commits)?)
            .bind(run)
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    pub async fn append_events(&self, run: &str, events: &[RunEvent]) -> Result<()> {
        let mut tx = self.pool.begin().await?;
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
            query(sql).bind(run).bind(body).execute(&mut *tx).await?;
        }
        Ok(tx.commit().await?)
    }

    pub async fn end_run(&self, run: &str, ending: &Ending) -> Result<()> {
        let (state, error) = match ending {
            Ending::Cancelled => ("cancelled", None),
            // The message can quote a compiler, and PostgreSQL's text cannot hold NUL.
            Ending::Failed(error) => ("failed", Some(error.replace('\0', "\u{fffd}"))),
        };
        query("UPDATE runs SET state = $1, error = $2, ended_at = $3 WHERE id = $4 AND state = 'running'")
            .bind(state)
            .bind(error)
            .bind(now())
            .bind(run)
            .execute(&self.pool)
            .await?;
        Ok(())
    }
}
