//! Starting and cancelling runs, and reading what they found. The worker carries them out.

use proviso_domain::{Exchange, Report, RunOptions, TestFile};
use proviso_records::{CoveragePoint, Run, RunNotes, RunProgress};
use proviso_store::ProjectTx;

use crate::repository::not_connected;
use crate::{Error, Result, Service};

impl Service {
    pub async fn start_run(&self, project: &str, options: &RunOptions) -> Result<Run> {
        let mut tx = self.store.write(project).await?;
        let has_code = !tx.repositories().await?.is_empty();
        proviso_engine::check_options(options).map_err(Error::refused)?;
        if !has_code && (options.needs_no_documents() || !self.has_model(&mut tx).await?) {
            return Err(not_connected());
        }
        let knowledge = tx.knowledge().await?;
        if knowledge.requirements.is_empty() && knowledge.templates.is_empty() && !options.needs_no_documents() {
            return Err(Error::refused("upload a document first: there is no requirement to check"));
        }
        let run = tx.queue_run(has_code, Some(options)).await?;
        self.commit(tx).await?;
        Ok(run)
    }

    /// Does nothing to a run that has ended.
    pub async fn cancel_run(&self, project: &str, number: i64) -> Result<Run> {
        let mut tx = self.store.write(project).await?;
        let run = find(&mut tx, number).await?;
        tx.cancel_run(&run.id).await?;
        let run = find(&mut tx, number).await?;
        self.commit(tx).await?;
        Ok(run)
    }

    pub async fn runs(&self, project: &str) -> Result<Vec<Run>> {
        Ok(self.store.read(project).await?.runs().await?)
    }

    pub async fn progress(&self, project: &str, number: i64) -> Result<RunProgress> {
        let mut tx = self.store.read(project).await?;
        let run = find(&mut tx, number).await?;
        let events = tx.run_events(&run.id).await?;
        Ok(RunProgress::replay(run, events))
    }

    /// The report as the run wrote it.
    pub async fn report(&self, project: &str, number: i64) -> Result<Report> {
        let mut tx = self.store.read(project).await?;
        let run = find(&mut tx, number).await?;
        tx.run_report(&run.id).await?.ok_or(Error::NotFound("report: the run has not finished"))
    }

    pub async fn tests(&self, project: &str, number: i64) -> Result<Vec<TestFile>> {
        let mut tx = self.store.read(project).await?;
        let run = find(&mut tx, number).await?;
        Ok(tx.run_tests(&run.id).await?)
    }

    pub async fn test_file(&self, project: &str, number: i64, path: &str) -> Result<Option<TestFile>> {
        let mut tx = self.store.read(project).await?;
        let run = find(&mut tx, number).await?;
        Ok(tx.run_test(&run.id, path).await?)
    }

    pub async fn run_notes(&self, project: &str, number: i64) -> Result<RunNotes> {
        let mut tx = self.store.read(project).await?;
        let run = find(&mut tx, number).await?;
        Ok(tx.run_notes(&run.id).await?)
    }

    pub async fn transcript(&self, project: &str, number: i64) -> Result<Vec<Exchange>> {
        let mut tx = self.store.read(project).await?;
        let run = find(&mut tx, number).await?;
        Ok(tx.run_transcript(&run.id).await?)
    }

    pub async fn coverage_history(&self, project: &str) -> Result<Vec<CoveragePoint>> {
        Ok(self.store.read(project).await?.coverage_history().await?)
    }

    /// Review never blocks a run: once there are documents and code, the first findings come unasked.
    /// A model costs money, so with one a person starts the run, having seen the estimate.
    pub(crate) async fn queue_run_if_ready(&self, tx: &mut ProjectTx) -> Result<()> {
        if !tx.repositories().await?.is_empty()
            && !self.has_model(tx).await?
            && !tx.knowledge().await?.requirements.is_empty()
        {
            tx.queue_run(true, None).await?;
        }
        Ok(())
    }

    /// Commits, and has the workers look for a run or an event that the change may have queued.
    pub(crate) async fn commit(&self, tx: ProjectTx) -> Result<()> {
        tx.commit().await?;
        self.run_queued.notify_one();
        self.event_queued.notify_one();
        Ok(())
    }
}

async fn find(tx: &mut ProjectTx, number: i64) -> Result<Run> {
    tx.run(number).await?.ok_or(Error::NotFound("run"))
}
