use std::ops::Deref;
use std::sync::Arc;

use crate::{DocumentHistory, FollowedPath, Project, Repository, Run, RunProgress, Standing};

/// A project at one moment. Every page is drawn from one, so its counts agree.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub project: Project,
    pub repositories: Vec<Repository>,
    pub documents: Vec<DocumentHistory>,
    pub followed: Vec<FollowedPath>,
    /// Newest first.
    pub runs: Vec<Run>,
    /// The run that is under way or next in line, without its log.
    pub active: Option<RunProgress>,
    pub has_model: bool,
    /// Changes whenever the standing does.
    pub stamp: String,
    pub standing: Arc<Standing>,
}

impl Deref for Snapshot {
    type Target = Standing;

    fn deref(&self) -> &Standing {
        &self.standing
    }
}

impl Snapshot {
    /// The run that `report` came from.
    pub fn reported_run(&self) -> Option<&Run> {
        self.runs.iter().find(|run| run.summary.is_some())
    }

    /// Whether something that `report` rests on has changed since.
    pub fn is_report_outdated(&self) -> bool {
        self.reported_run().is_some_and(|run| run.project_version != Some(self.project.version))
    }

    pub fn can_run(&self) -> bool {
        (!self.repositories.is_empty() || self.has_model)
            && !(self.knowledge.requirements.is_empty() && self.knowledge.templates.is_empty())
    }

    /// The run that a release would rest on, or why there is none.
    pub fn run_to_sign(&self) -> Result<&Run, &'static str> {
        match self.reported_run().filter(|run| run.has_code) {
            None => Err("no run has checked the code yet"),
            Some(_) if self.is_report_outdated() => Err("the project has changed since its last run; run it again"),
            Some(run) => Ok(run),
        }
    }
}
