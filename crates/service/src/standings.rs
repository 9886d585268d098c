//! Snapshots. The costly part of one is kept for as long as the database says that nothing has changed.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use proviso_domain::{Acceptance, Knowledge, Report, Review};
use proviso_engine::{certainties, coverage, duplicates, questions, retriage, today, view_rule};
use proviso_records::{Run, RunProgress, Snapshot, Standing};
use proviso_store::ProjectTx;

use crate::{Result, Service, blocking};

const MAX_PROJECTS: usize = 32;

/// Requests for one project take turns at its slot, so that only one of them does the work.
type Slot = Arc<tokio::sync::Mutex<Option<Kept>>>;

/// The most recently used last.
#[derive(Default)]
pub(crate) struct Standings(Mutex<VecDeque<(String, Slot)>>);

#[derive(Clone)]
pub(crate) struct Kept {
    stamp: String,
    run: Option<String>,
    pub standing: Arc<Standing>,
    /// Pairwise and in full, once someone has asked.
    pub cases: Arc<[OnceLock<Arc<Acceptance>>; 2]>,
}

impl Standings {
    fn slot(&self, project: &str) -> Slot {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = all.iter().position(|(id, _)| id == project).and_then(|at| all.remove(at));
        let (id, slot) = known.unwrap_or_else(|| (project.into(), Slot::default()));
        all.push_back((id, slot.clone()));
        if all.len() > MAX_PROJECTS {
            all.pop_front();
        }
        slot
    }

    pub fn forget(&self, project: &str) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).retain(|(id, _)| id != project);
    }

    /// `runs` are the project's.
    pub async fn current(&self, tx: &mut ProjectTx, runs: &[Run]) -> Result<Kept> {
        let (stamp, slot) = (stamp(tx, runs).await?, self.slot(&tx.project().id));
        let mut slot = slot.lock().await;
        if let Some(kept) = slot.as_ref().filter(|kept| kept.stamp == stamp) {
            return Ok(kept.clone());
        }
        let (former, run) = (slot.clone(), reported(runs).map(|run| run.id.clone()));
        let report = match (&former, &run) {
            (_, None) => None,
            (Some(former), _) if former.run == run => Some(former.standing.report.clone()),
            (_, Some(run)) => tx.run_report(run).await?,
        };
        let knowledge = tx.knowledge().await?;
        let kept = blocking(move || {
            let former = former.filter(|it| specified(&it.standing.knowledge) == specified(&knowledge));
            let standing = work_out(knowledge, report, former.as_ref().map(|it| &*it.standing));
            Ok(Kept { stamp, run, standing: standing.into(), cases: former.map(|it| it.cases).unwrap_or_default() })
        });
        Ok(slot.insert(kept.await?).clone())
    }
}

impl Service {
    pub async fn snapshot(&self, project: &str) -> Result<Snapshot> {
        self.snapshot_in(&mut self.store.read(project).await?).await
    }

    pub(crate) async fn snapshot_in(&self, tx: &mut ProjectTx) -> Result<Snapshot> {
        let runs = tx.runs().await?;
        let Kept { stamp, standing, .. } = self.standings.current(tx, &runs).await?;
        let active = match runs.iter().rfind(|run| run.state.is_active()) {
            Some(run) => Some(RunProgress::replay(run.clone(), tx.run_events(&run.id).await?)),
            None => None,
        };
        Ok(Snapshot {
            project: tx.project().clone(),
            repositories: tx.repositories().await?,
            documents: tx.documents().await?,
            followed: tx.followed_paths().await?,
            active: active.map(|progress| RunProgress { log: Vec::new(), ..progress }),
            has_model: self.has_model(tx).await?,
            runs,
            stamp,
            standing,
        })
    }
}

pub(crate) fn reported(runs: &[Run]) -> Option<&Run> {
    runs.iter().find(|run| run.summary.is_some())
}

/// The date is in it because waivers expire.
async fn stamp(tx: &mut ProjectTx, runs: &[Run]) -> Result<String> {
    Ok(format!("{}.{}.{}", tx.edition().await?, reported(runs).map_or(0, |run| run.number), today()))
}

/// `alike` has the same rules and requirements.
fn work_out(knowledge: Knowledge, mut report: Option<Report>, alike: Option<&Standing>) -> Standing {
    report.iter_mut().for_each(|report| retriage(report, &knowledge, today()));
    let views = || knowledge.rules.iter().filter_map(|rule| Some((rule.id.clone(), view_rule(&rule.text).ok()?)));
    let questions = alike.map_or_else(|| questions(&knowledge), |it| it.questions.clone());
    Standing {
        rules: alike.map_or_else(|| views().collect(), |it| it.rules.clone()),
        duplicates: duplicates(&knowledge),
        certainties: certainties(&knowledge, &questions),
        coverage: coverage(&knowledge, report.as_ref()),
        report: report.unwrap_or_default(),
        index: OnceLock::new(),
        questions,
        knowledge,
    }
}

/// All that questions and acceptance cases rest on. Bindings, triage and approving a requirement are no part of it.
fn specified(knowledge: &Knowledge) -> impl PartialEq + '_ {
    let force = |review: &Review| (review.is_rejected(), review.stale.is_some(), review.author);
    let Knowledge { requirements, functionalities, rules, glossary, answers, .. } = knowledge;
    (
        Vec::from_iter(
            requirements.iter().map(|it| (&it.id, &it.quote, &it.place, &it.superseded_by, it.role, force(&it.review))),
        ),
        Vec::from_iter(
            functionalities.iter().map(|it| (&it.id, &it.name, &it.requirements, &it.workflow, force(&it.review))),
        ),
        Vec::from_iter(rules.iter().map(|it| (&it.id, &it.text, &it.action, &it.section, &it.review))),
        Vec::from_iter(requirements.iter().filter(|it| it.is_answer())),
        (glossary, answers),
    )
}
