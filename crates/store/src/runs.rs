//! A project's runs, and what they left behind.

use std::collections::BTreeMap;

use proviso_domain::{Exchange, Report, RunEvent, RunOptions, TestFile};
use proviso_records::{CoveragePoint, Run, RunNotes, RunSummary};
use sqlx::any::AnyRow;
use sqlx::{Row, query, query_as, query_scalar};

use crate::queue::append_events;
use crate::{ProjectTx, Result, new_id, now, parsed, timestamp, variant_name, variant_named};

impl ProjectTx {
    /// Newest first.
    pub async fn runs(&mut self) -> Result<Vec<Run>> {
        let rows = query("SELECT * FROM runs WHERE project_id = $1 ORDER BY number DESC")
            .bind(&self.project.id)
            .fetch_all(&mut *self.tx)
            .await?;
        rows.iter().map(read_run).collect()
    }

    pub async fn run(&mut self, number: i64) -> Result<Option<Run>> {
        let row = query("SELECT * FROM runs WHERE project_id = $1 AND number = $2")
            .bind(&self.project.id)
            .bind(number)
            .fetch_optional(&mut *self.tx)
            .await?;
        row.as_ref().map(read_run).transpose()
    }

    /// A run reads the project when it starts, so one that is still waiting serves every later request too.
    /// Without options, it keeps those that were asked for.
    pub async fn queue_run(&mut self, has_code: bool, options: Option<&RunOptions>) -> Result<Run> {
        let options = options.map(serde_json::to_string).transpose()?;
        let waiting = query(
            "UPDATE runs SET has_code = $2, options = COALESCE($3, options) WHERE project_id = $1 AND state = 'queued'
             RETURNING *",
        );
        let waiting = waiting.bind(&self.project.id).bind(i64::from(has_code)).bind(options.as_deref());
        let waiting = waiting.fetch_optional(&mut *self.tx).await?;
        if let Some(row) = waiting {
            return read_run(&row);
        }
        let row = query(
            "INSERT INTO runs (id, project_id, number, has_code, state, attempts, commits, created_at, options)
             SELECT $1, $2, COALESCE(MAX(number), 0) + 1, $3, 'queued', 0, '{}', $4, $5 FROM runs WHERE project_id = $2
             RETURNING *",
        )
        .bind(new_id())
        .bind(&self.project.id)
        .bind(i64::from(has_code))
        .bind(now())
        .bind(options.as_deref().unwrap_or("{}"))
        .fetch_one(&mut *self.tx)
        .await?;
        read_run(&row)
    }

    /// A run that was carried out elsewhere, for this transaction to finish.
    pub async fn add_uploaded_run(&mut self, commits: &BTreeMap<String, String>, log: String) -> Result<Run> {
        let add = query(
            "INSERT INTO runs (id, project_id, number, has_code, state, attempts, commits, created_at, options)
             SELECT $1, $2, COALESCE(MAX(number), 0) + 1, 1, 'finished', 0, $3, $4, '{}' FROM runs WHERE project_id = $2
             RETURNING *",
        );
        let add = add.bind(new_id()).bind(&self.project.id).bind(serde_json::to_string(commits)?).bind(now());
        let run = read_run(&add.fetch_one(&mut *self.tx).await?)?;
        append_events(&mut self.tx, &run.id, &[RunEvent::Log { line: log }]).await?;
        Ok(run)
    }

    /// Ends a waiting run, and asks the worker to end one that is under way.
    pub async fn cancel_run(&mut self, run: &str) -> Result<()> {
        for sql in [
            "UPDATE runs SET state = 'cancelled', ended_at = $1 WHERE id = $2 AND state = 'queued'",
            "UPDATE runs SET cancel_requested_at = $1 WHERE id = $2 AND state = 'running'",
        ] {
            query(sql).bind(now()).bind(run).execute(&mut *self.tx).await?;
        }
        Ok(())
    }

    /// Stores the results of a run that checked `version` of the project, or knowledge that it never had.
    pub async fn finish_run(
        &mut self,
        run: &str,
        version: Option<i64>,
        report: &Report,
        tests: &[TestFile],
    ) -> Result<()> {
        query("UPDATE runs SET state = 'finished', project_version = $1, summary = $2, ended_at = $3 WHERE id = $4")
            .bind(version)
            .bind(serde_json::to_string(&RunSummary::of(report))?)
            .bind(now())
            .bind(run)
            .execute(&mut *self.tx)
            .await?;
        let notes = RunNotes {
            errors: report.errors.clone(),
            warnings: report.warnings.clone(),
            model: report.model,
            evolved: report.evolved.clone(),
            files: tests.iter().map(|test| test.path.clone()).collect(),
        };
        query("INSERT INTO run_reports (run_id, notes, body) VALUES ($1, $2, $3)")
            .bind(run)
            .bind(serde_json::to_string(&notes)?)
            .bind(serde_json::to_string(report)?)
            .execute(&mut *self.tx)
            .await?;
        for test in tests {
            query("INSERT INTO run_tests (run_id, path, content) VALUES ($1, $2, $3)")
                .bind(run)
                .bind(&test.path)
                .bind(&test.text)
                .execute(&mut *self.tx)
                .await?;
        }
        for (status, requirements) in proviso_records::tally(&report.coverage) {
            query("INSERT INTO run_coverage (run_id, status, requirements) VALUES ($1, $2, $3)")
                .bind(run)
                .bind(variant_name(status)?)
                .bind(requirements as i64)
                .execute(&mut *self.tx)
                .await?;
        }
        Ok(())
    }

    pub async fn run_events(&mut self, run: &str) -> Result<Vec<RunEvent>> {
        let bodies: Vec<String> = query_scalar("SELECT body FROM run_events WHERE run_id = $1 ORDER BY position")
            .bind(run)
            .fetch_all(&mut *self.tx)
            .await?;
        parsed(bodies)
    }

    pub async fn run_transcript(&mut self, run: &str) -> Result<Vec<Exchange>> {
        let bodies: Vec<String> = query_scalar("SELECT body FROM run_exchanges WHERE run_id = $1 ORDER BY position")
            .bind(run)
            .fetch_all(&mut *self.tx)
            .await?;
        parsed(bodies)
    }

    pub async fn run_report(&mut self, run: &str) -> Result<Option<Report>> {
        let body: Option<String> = query_scalar("SELECT body FROM run_reports WHERE run_id = $1")
            .bind(run)
            .fetch_optional(&mut *self.tx)
            .await?;
        Ok(body.as_deref().map(serde_json::from_str).transpose()?)
    }

    /// Empty until it has finished.
    pub async fn run_notes(&mut self, run: &str) -> Result<RunNotes> {
        let notes = query_scalar("SELECT notes FROM run_reports WHERE run_id = $1").bind(run);
        Ok(parsed(notes.fetch_all(&mut *self.tx).await?)?.pop().unwrap_or_default())
    }

    pub async fn run_test(&mut self, run: &str, path: &str) -> Result<Option<TestFile>> {
        let text = query_scalar("SELECT content FROM run_tests WHERE run_id = $1 AND path = $2").bind(run).bind(path);
        Ok(text.fetch_optional(&mut *self.tx).await?.map(|text| TestFile { path: path.into(), text }))
    }

    pub async fn run_tests(&mut self, run: &str) -> Result<Vec<TestFile>> {
        let rows: Vec<(String, String)> =
            query_as("SELECT path, content FROM run_tests WHERE run_id = $1 ORDER BY path")
                .bind(run)
                .fetch_all(&mut *self.tx)
                .await?;
        Ok(rows.into_iter().map(|(path, text)| TestFile { path, text }).collect())
    }

    /// Oldest first.
    pub async fn coverage_history(&mut self) -> Result<Vec<CoveragePoint>> {
        let rows: Vec<(i64, i64, String, i64)> = query_as(
            "SELECT r.number, r.ended_at, c.status, c.requirements
             FROM runs r JOIN run_coverage c ON c.run_id = r.id WHERE r.project_id = $1 ORDER BY r.number",
        )
        .bind(&self.project.id)
        .fetch_all(&mut *self.tx)
        .await?;
        (rows.chunk_by(|a, b| a.0 == b.0))
            .map(|rows| {
                let counts = rows.iter().map(|(_, _, status, n)| Ok((variant_named(status.clone())?, *n as usize)));
                Ok(CoveragePoint { run: rows[0].0, at: timestamp(rows[0].1), counts: counts.collect::<Result<_>>()? })
            })
            .collect()
    }
}

fn read_run(row: &AnyRow) -> Result<Run> {
    let time = |column| row.try_get::<Option<i64>, _>(column).map(|time| time.map(timestamp));
    let summary: Option<String> = row.try_get("summary")?;
    Ok(Run {
        id: row.try_get("id")?,
        number: row.try_get("number")?,
        state: variant_named(row.try_get("state")?)?,
        has_code: row.try_get::<i64, _>("has_code")? != 0,
        options: serde_json::from_str(&row.try_get::<String, _>("options")?)?,
        worker: row.try_get("worker")?,
        cancel_requested: time("cancel_requested_at")?.is_some(),
        project_version: row.try_get("project_version")?,
        commits: serde_json::from_str(&row.try_get::<String, _>("commits")?)?,
        summary: summary.as_deref().map(serde_json::from_str).transpose()?,
        error: row.try_get("error")?,
        created_at: timestamp(row.try_get("created_at")?),
        started_at: time("started_at")?,
        ended_at: time("ended_at")?,
    })
}
