//! Stores what a run found, whether a worker carried it out or CI did.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use itertools::Itertools;
use proviso_domain::{Checked, Knowledge, REPORT_FORMAT, Report, TestFile, counted};
use proviso_records::{Caller, Run, RunSummary};
use proviso_store::ProjectTx;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::documents::reanalyse;
use crate::review::tests_alike;
use crate::webhooks::announce;
use crate::{Error, Result, Service, blocking};

/// What `proviso check` wrote.
#[derive(Serialize, Deserialize)]
pub struct Results {
    pub report: Report,
    pub knowledge: serde_json::Value,
    #[serde(default)]
    pub tests: Vec<TestFile>,
    /// By the repository's name.
    #[serde(default)]
    pub commits: BTreeMap<String, String>,
}

impl Service {
    /// The run counts as current only if it tested what the project's own knowledge would.
    pub async fn upload_results(&self, caller: &Caller, project: &str, results: Results) -> Result<Run> {
        let Results { report, knowledge, tests, mut commits } = results;
        let is_plain = |path: &str| Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
        if report.format != REPORT_FORMAT {
            return Err(Error::refused(format!("this server reads reports of format {REPORT_FORMAT}")));
        } else if report.scope.is_some() {
            return Err(Error::refused("a check with --base covers only a change; upload one of the whole code"));
        } else if !tests.iter().map(|it| &it.path).all_unique() || !tests.iter().all(|it| is_plain(&it.path)) {
            return Err(Error::refused("each test file needs a path of its own, inside the repository"));
        }
        let read = move || proviso_engine::read_knowledge(knowledge.to_string().as_bytes()).map_err(Error::refused);
        let tested = blocking(read).await?;

        let mut tx = self.store.write(project).await?;
        let (mut current, mut knowledge) = (tx.knowledge().await?, tested.clone());
        if !tested.requirements.iter().any(|it| current.requirement(&it.id).is_some()) {
            return Err(Error::refused("these results are about none of this project's requirements"));
        }
        // CI knows a repository by its folder's name.
        if let ([only], Ok(commit)) = (&tx.repositories().await?[..], commits.values().exactly_one().cloned()) {
            commits = [(only.name.clone(), commit)].into();
        }
        // What people chose comes by a push, which checks their roles.
        knowledge.scenarios.iter_mut().for_each(|scenario| scenario.oracle = None);
        proviso_engine::rename(&mut current, &report.renames);
        proviso_engine::absorb(&mut current, knowledge);
        let version = tests_alike(&current, &tested).then_some(tx.project().version);
        tx.save_knowledge(&current).await?;
        let run = tx.add_uploaded_run(&commits, format!("{} uploaded these results.", caller.name())).await?;
        finish(&mut tx, &run.id, run.number, version, &report, &tests).await?;
        let run = tx.run(run.number).await?.unwrap_or(run);
        self.commit(tx).await.map(|()| run)
    }

    /// Edits that were made while the run was under way are kept.
    pub(crate) async fn store_results(
        &self,
        tx: &mut ProjectTx,
        run: &str,
        number: i64,
        version: Option<i64>,
        Checked { knowledge, report, tests }: &Checked,
    ) -> Result<()> {
        let mut current = with_proposals(tx, knowledge, report.model.is_some()).await?;
        let (knowledge, renames) = (knowledge.clone(), report.renames.clone());
        let absorbed = blocking(move || {
            proviso_engine::rename(&mut current, &renames);
            proviso_engine::absorb(&mut current, knowledge);
            Ok(current)
        });
        tx.save_knowledge(&absorbed.await?).await?;
        finish(tx, run, number, version, report, tests).await
    }
}

async fn finish(
    tx: &mut ProjectTx,
    run: &str,
    number: i64,
    version: Option<i64>,
    report: &Report,
    tests: &[TestFile],
) -> Result<()> {
    tx.finish_run(run, version, report, tests).await?;
    let summary = RunSummary::of(report);
    let text =
        format!("run {number} has {} in {}", counted(summary.findings, "finding"), counted(summary.cases, "case"));
    announce(tx, "run_finished", text, [("run", number.into()), ("summary", json!(summary))]).await
}

/// The project's knowledge as it now is, with what the run's model proposed.
pub(crate) async fn with_proposals(tx: &mut ProjectTx, run: &Knowledge, has_model: bool) -> Result<Knowledge> {
    let mut current = tx.knowledge().await?;
    if !has_model {
        return Ok(current);
    }
    proviso_engine::take_proposals(&mut current, run);
    reanalyse(tx, current).await
}
