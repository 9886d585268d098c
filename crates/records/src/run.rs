use std::collections::BTreeMap;

use jiff::Timestamp;
use proviso_domain::{
    Conclusion, Coverage, CoverageStatus, Evolution, Reached, Report, RunEvent, RunOptions, Spending, Stage,
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Run {
    pub id: String,
    /// Counts from 1 in each project.
    pub number: i64,
    pub state: RunState,
    /// Without code, a model only reads the documents.
    pub has_code: bool,
    pub options: RunOptions,
    /// The worker that last took it up.
    pub worker: Option<String>,
    pub cancel_requested: bool,
    /// The version of the project that it checked.
    pub project_version: Option<i64>,
    /// The commit that it checked in each repository that has commits, by the repository's name.
    pub commits: BTreeMap<String, String>,
    pub summary: Option<RunSummary>,
    /// Why it failed.
    pub error: Option<String>,
    #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
    pub created_at: Timestamp,
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
    pub started_at: Option<Timestamp>,
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
    pub ended_at: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum RunState {
    Queued,
    Running,
    Finished,
    Failed,
    Cancelled,
}

/// What a finished run found, before any later triage.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RunSummary {
    pub conclusion: Conclusion,
    pub findings: usize,
    pub unconfirmed: usize,
    pub cases: usize,
}

/// A run with its events added up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RunProgress {
    #[serde(flatten)]
    pub run: Run,
    /// The stages that have started.
    pub stages: Vec<StageProgress>,
    pub log: Vec<String>,
    /// The coverage curves of a search, file after file.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reached: Vec<Reached>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct StageProgress {
    /// `read`, `index`, `prepare`, `study`, `examine`, `grow`, `select`, `bind`, `evolve`, `probe`, `test` or `mutate`.
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    pub stage: Stage,
    pub done: usize,
    pub total: usize,
    /// Set once the stage has finished.
    pub summary: Option<String>,
}

/// What a run's page shows of its report, which can be large.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RunNotes {
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
    pub model: Option<Spending>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evolved: Vec<Evolution>,
    /// The paths of its tests.
    pub files: Vec<String>,
}

pub type Counts = BTreeMap<CoverageStatus, usize>;

/// How many requirements had each status when a run finished.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CoveragePoint {
    pub run: i64,
    #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
    pub at: Timestamp,
    #[cfg_attr(feature = "openapi", schema(value_type = BTreeMap<String, usize>))]
    pub counts: Counts,
}

impl RunState {
    pub fn is_active(self) -> bool {
        matches!(self, Self::Queued | Self::Running)
    }
}

impl RunSummary {
    pub fn of(report: &Report) -> Self {
        Self {
            conclusion: report.conclusion(),
            findings: report.findings.len(),
            unconfirmed: report.unconfirmed.len(),
            cases: report.cases().count(),
        }
    }
}

impl RunProgress {
    pub fn replay(run: Run, events: impl IntoIterator<Item = RunEvent>) -> Self {
        let mut progress = Self { run, stages: Vec::new(), log: Vec::new(), reached: Vec::new() };
        for event in events {
            match event {
                RunEvent::Started { stage } => progress.reach(stage).summary = None,
                RunEvent::Advanced { stage, done, total } => {
                    let reached = progress.reach(stage);
                    (reached.done, reached.total) = (done, total);
                }
                RunEvent::Finished { stage, summary } => progress.reach(stage).summary = Some(summary),
                RunEvent::Log { line } => progress.log.push(line),
                RunEvent::Reached { point } => progress.reached.push(point),
                RunEvent::Consulted { .. } => {}
            }
        }
        progress
    }

    /// The stages that this run has or will have.
    pub fn plan(&self) -> impl Iterator<Item = Stage> {
        let (has_model, has_code) = (self.stages.iter().any(|reached| reached.stage == Stage::Read), self.run.has_code);
        let RunOptions { strength, generalize, evolve } = &self.run.options;
        let is_asked = |stage: &Stage| match stage {
            _ if self.stages.iter().any(|reached| reached.stage == *stage) => true,
            // It was uploaded, or had no rule to check.
            _ if self.run.state == RunState::Finished => false,
            Stage::Mutate => *strength,
            Stage::Examine | Stage::Grow | Stage::Select => generalize.is_some(),
            Stage::Evolve => evolve.is_some(),
            _ => true,
        };
        Stage::ALL
            .into_iter()
            .filter(is_asked)
            .filter(move |stage| if has_code { has_model || !stage.needs_model() } else { *stage == Stage::Read })
    }

    fn reach(&mut self, stage: Stage) -> &mut StageProgress {
        let at = self.stages.iter().position(|known| known.stage == stage).unwrap_or_else(|| {
            self.stages.push(StageProgress { stage, done: 0, total: 0, summary: None });
            self.stages.len() - 1
        });
        &mut self.stages[at]
    }
}

/// How many requirements have each status.
pub fn tally<'a>(coverage: impl IntoIterator<Item = &'a Coverage>) -> Counts {
    let mut counts = BTreeMap::new();
    for item in coverage {
        *counts.entry(item.status).or_default() += 1;
    }
    counts
}
