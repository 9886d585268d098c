use std::collections::BTreeMap;

use proviso_domain::{
    BindingId, BindingResult, Coverage, Finding, FindingId, Knowledge, Question, Report, RequirementId, Rule, RuleId,
    RuleView, Scenario, ScenarioId, ScenarioResult,
};

use crate::{DocumentHistory, FollowedPath, Project, Repository, Run, RunProgress};

/// A project at one moment. Every page is drawn from one, so its counts agree.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub project: Project,
    pub repositories: Vec<Repository>,
    pub documents: Vec<DocumentHistory>,
    pub followed: Vec<FollowedPath>,
    pub knowledge: Knowledge,
    pub rules: BTreeMap<RuleId, RuleView>,
    pub questions: Vec<Question>,
    /// Newest first.
    pub runs: Vec<Run>,
    /// The run that is under way or next in line, without its log.
    pub active: Option<RunProgress>,
    /// From the last run that finished, under today's triage. Empty until one has.
    pub report: Report,
    pub coverage: Vec<Coverage>,
    pub has_model: bool,
}

impl Snapshot {
    pub fn rule_name(&self, id: &RuleId) -> String {
        self.rules.get(id).map_or_else(|| id.to_string(), |view| view.name.clone())
    }

    /// The rules that cite any of the requirements.
    pub fn rules_citing(&self, requirements: &[RequirementId]) -> Vec<&Rule> {
        let cites = |view: &RuleView| view.cites.iter().any(|id| requirements.contains(id));
        self.knowledge.rules.iter().filter(|rule| self.rules.get(&rule.id).is_some_and(cites)).collect()
    }

    /// The run that `report` came from.
    pub fn reported_run(&self) -> Option<&Run> {
        self.runs.iter().find(|run| run.summary.is_some())
    }

    /// Whether something that `report` rests on has changed since.
    pub fn is_report_outdated(&self) -> bool {
        self.reported_run().is_some_and(|run| run.project_version != Some(self.project.version))
    }

    pub fn can_run(&self) -> bool {
        (!self.repositories.is_empty() || self.has_model) && !self.knowledge.requirements.is_empty()
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.report.findings.iter().chain(&self.report.unconfirmed).chain(&self.report.waived)
    }

    pub fn finding(&self, id: &FindingId) -> Option<&Finding> {
        self.findings().find(|finding| finding.id == *id)
    }

    pub fn scenario_result(&self, id: &ScenarioId) -> Option<&ScenarioResult> {
        self.report.scenarios.iter().find(|result| result.scenario == *id)
    }

    pub fn binding_result(&self, id: &BindingId) -> Option<&BindingResult> {
        self.report.bindings.iter().find(|result| result.binding == *id)
    }

    pub fn coverage_of(&self, id: &RequirementId) -> Option<&Coverage> {
        self.coverage.iter().find(|coverage| coverage.requirement == *id)
    }

    /// The scenarios that depart from a requirement that still counts, with no product manager's consent.
    pub fn drifted(&self) -> impl Iterator<Item = &Scenario> {
        let counts =
            |scenario: &&Scenario| scenario.requirement.as_ref().is_none_or(|id| self.coverage_of(id).is_some());
        self.knowledge
            .scenarios
            .iter()
            .filter(|scenario| scenario.is_drifted() && !scenario.review.is_rejected())
            .filter(counts)
    }

    /// The scenarios that have candidates, those where the choice changes a verdict first.
    /// Choosing does not reorder it, so a reviewer keeps their place.
    pub fn oracle_queue(&self) -> Vec<OracleEntry<'_>> {
        let mut queue: Vec<_> = (self.knowledge.scenarios.iter())
            .filter(|scenario| !scenario.review.is_rejected())
            .filter_map(|scenario| Some(OracleEntry { scenario, result: self.scenario_result(&scenario.id)? }))
            .filter(|entry| !entry.result.candidates.is_empty())
            .collect();
        queue.sort_by_key(|entry| !entry.result.is_disputed());
        queue
    }
}

#[derive(Clone, Copy, Debug)]
pub struct OracleEntry<'a> {
    pub scenario: &'a Scenario,
    pub result: &'a ScenarioResult,
}

impl OracleEntry<'_> {
    pub fn is_waiting(&self) -> bool {
        self.scenario.oracle.is_none() || self.scenario.review.stale.is_some()
    }
}
