//! The knowledge, the last report, and all that follows from the two. It is worked out once for each change, and
//! indexed, so that a page costs what it shows and not what the project holds.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::sync::OnceLock;

use proviso_domain::{
    Binding, BindingId, BindingResult, Certainty, Coverage, Duplicate, Finding, FindingId, Functionality,
    FunctionalityId, Item, Knowledge, Question, Report, Requirement, RequirementId, Rule, RuleId, RuleView, Scenario,
    ScenarioId, ScenarioResult,
};

use crate::{Counts, Topic, tally};

#[derive(Debug, Default)]
pub struct Standing {
    pub knowledge: Knowledge,
    pub rules: BTreeMap<RuleId, RuleView>,
    pub questions: Vec<Question>,
    pub duplicates: Vec<Duplicate>,
    pub certainties: HashMap<Item, Certainty>,
    /// From the last run that finished, under today's triage. Empty until one has.
    pub report: Report,
    pub coverage: Vec<Coverage>,
    pub index: OnceLock<Index>,
}

/// Places in the lists of a standing.
#[derive(Debug)]
pub struct Index {
    requirements: HashMap<RequirementId, usize>,
    functionalities: HashMap<FunctionalityId, usize>,
    rules: HashMap<RuleId, usize>,
    bindings: HashMap<BindingId, usize>,
    scenarios: HashMap<ScenarioId, usize>,
    results: HashMap<ScenarioId, usize>,
    coverage: HashMap<RequirementId, usize>,
    homes: HashMap<RequirementId, usize>,
    citing: HashMap<RequirementId, Vec<usize>>,
    scenarios_of: HashMap<RuleId, Vec<usize>>,
    bindings_of: HashMap<RuleId, Vec<usize>>,
    /// Each scenario with its result.
    queue: Vec<(usize, usize)>,
    stale: Vec<(Item, String)>,
    counts: Counts,
    counts_by_document: HashMap<String, Counts>,
    pub(crate) searched: OnceLock<Vec<(Topic, String)>>,
}

#[derive(Clone, Copy, Debug)]
pub struct OracleEntry<'a> {
    pub scenario: &'a Scenario,
    pub result: &'a ScenarioResult,
}

fn places<T, K: Clone + Eq + Hash>(items: &[T], key: impl Fn(&T) -> &K) -> HashMap<K, usize> {
    items.iter().enumerate().map(|(at, item)| (key(item).clone(), at)).collect()
}

fn grouped<'k, K: 'k + Clone + Eq + Hash>(pairs: impl Iterator<Item = (&'k K, usize)>) -> HashMap<K, Vec<usize>> {
    let mut groups = HashMap::<K, Vec<usize>>::new();
    pairs.for_each(|(key, at)| groups.entry(key.clone()).or_default().push(at));
    groups
}

impl Index {
    fn of(standing: &Standing) -> Self {
        let Knowledge { requirements, functionalities, rules, bindings, scenarios, .. } = &standing.knowledge;
        let (results, bound) = (places(&standing.report.scenarios, |it| &it.scenario), places(bindings, |it| &it.id));
        let live = || scenarios.iter().zip(0..).filter(|(scenario, _)| !scenario.review.is_rejected());
        let mut queue = Vec::from_iter(live().filter_map(|(scenario, at)| Some((at, *results.get(&scenario.id)?))));
        queue.retain(|(_, result)| !standing.report.scenarios[*result].candidates.is_empty());
        queue.sort_by_key(|(_, result)| !standing.report.scenarios[*result].is_disputed());
        let homes =
            functionalities.iter().zip(0..).flat_map(|(it, at)| it.requirements.iter().map(move |id| (id.clone(), at)));
        let views = rules.iter().zip(0..).filter_map(|(rule, at)| Some((standing.rules.get(&rule.id)?, at)));
        let (quoted, mut counts_by_document) = (places(requirements, |it| &it.id), HashMap::<_, Counts>::new());
        for it in &standing.coverage {
            let document = requirements[quoted[&it.requirement]].place.document.clone();
            *counts_by_document.entry(document).or_default().entry(it.status).or_default() += 1;
        }
        Self {
            requirements: quoted,
            counts_by_document,
            functionalities: places(functionalities, |it| &it.id),
            rules: places(rules, |it| &it.id),
            scenarios: places(scenarios, |it| &it.id),
            coverage: places(&standing.coverage, |it| &it.requirement),
            homes: homes.collect(),
            citing: grouped(views.flat_map(|(view, at)| view.cites.iter().map(move |id| (id, at)))),
            scenarios_of: grouped(live().filter_map(|(it, at)| Some((&bindings[*bound.get(&it.binding)?].rule, at)))),
            bindings_of: grouped(bindings.iter().map(|it| &it.rule).zip(0..)),
            stale: standing.knowledge.reviews().filter_map(|(item, it)| Some((item, it.stale.clone()?))).collect(),
            counts: tally(&standing.coverage),
            searched: OnceLock::new(),
            bindings: bound,
            results,
            queue,
        }
    }
}

impl Standing {
    pub(crate) fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::of(self))
    }

    pub fn requirement(&self, id: &RequirementId) -> Option<&Requirement> {
        self.knowledge.requirements.get(*self.index().requirements.get(id)?)
    }

    pub fn functionality(&self, id: &FunctionalityId) -> Option<&Functionality> {
        self.knowledge.functionalities.get(*self.index().functionalities.get(id)?)
    }

    pub fn functionality_of(&self, id: &RequirementId) -> Option<&Functionality> {
        self.knowledge.functionalities.get(*self.index().homes.get(id)?)
    }

    pub fn rule(&self, id: &RuleId) -> Option<&Rule> {
        self.knowledge.rules.get(*self.index().rules.get(id)?)
    }

    pub fn binding(&self, id: &BindingId) -> Option<&Binding> {
        self.knowledge.bindings.get(*self.index().bindings.get(id)?)
    }

    pub fn scenario(&self, id: &ScenarioId) -> Option<&Scenario> {
        self.knowledge.scenarios.get(*self.index().scenarios.get(id)?)
    }

    pub fn scenario_result(&self, id: &ScenarioId) -> Option<&ScenarioResult> {
        self.report.scenarios.get(*self.index().results.get(id)?)
    }

    pub fn coverage_of(&self, id: &RequirementId) -> Option<&Coverage> {
        self.coverage.get(*self.index().coverage.get(id)?)
    }

    pub fn binding_result(&self, id: &BindingId) -> Option<&BindingResult> {
        self.report.bindings.iter().find(|result| result.binding == *id)
    }

    pub fn bindings_of(&self, rule: &RuleId) -> Vec<&Binding> {
        self.index().bindings_of.get(rule).into_iter().flatten().map(|at| &self.knowledge.bindings[*at]).collect()
    }

    /// The rules in force that have no binding.
    pub fn unbound_rules(&self) -> Vec<&Rule> {
        let is_unbound = |rule: &&Rule| !rule.review.is_rejected() && !self.index().bindings_of.contains_key(&rule.id);
        self.knowledge.rules.iter().filter(is_unbound).collect()
    }

    pub fn rule_name(&self, id: &RuleId) -> String {
        self.rules.get(id).map_or_else(|| id.to_string(), |view| view.name.clone())
    }

    /// The rules that cite any of the requirements.
    pub fn rules_citing(&self, requirements: &[RequirementId]) -> Vec<&Rule> {
        let mut places = Vec::from_iter(requirements.iter().filter_map(|id| self.index().citing.get(id)).flatten());
        places.sort();
        places.dedup();
        places.into_iter().map(|at| &self.knowledge.rules[*at]).collect()
    }

    /// Those of the rows that rest on the requirement.
    pub fn scenarios_testing(&self, id: &RequirementId) -> Vec<&Scenario> {
        let rules = self.rules_citing(std::slice::from_ref(id)).into_iter().filter(|it| !it.review.is_rejected());
        let scenarios = rules.flat_map(|rule| {
            let rows = || self.rules[&rule.id].rows.iter().filter(|row| row.cites.contains(id));
            // A sentence that no row cites gives a value that they all derive.
            let rests = move |it: &&Scenario| rows().next().is_none() || rows().any(|row| row.label == it.row);
            let own = self.index().scenarios_of.get(&rule.id).into_iter().flatten();
            own.map(|at| &self.knowledge.scenarios[*at]).filter(rests)
        });
        scenarios.collect()
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.report.findings.iter().chain(&self.report.unconfirmed).chain(&self.report.waived)
    }

    pub fn finding(&self, id: &FindingId) -> Option<&Finding> {
        self.findings().find(|finding| finding.id == *id)
    }

    /// How many requirements have each status.
    pub fn counts(&self) -> &Counts {
        &self.index().counts
    }

    pub fn counts_in(&self, document: &str) -> Counts {
        self.index().counts_by_document.get(document).cloned().unwrap_or_default()
    }

    /// Every item that rests on something that has changed, with the reason.
    pub fn stale(&self) -> &[(Item, String)] {
        &self.index().stale
    }

    /// The scenarios that depart from a requirement that still counts, with no product manager's consent.
    pub fn drifted(&self) -> Vec<&Scenario> {
        let counts = |it: &&Scenario| it.requirement.as_ref().is_none_or(|id| self.coverage_of(id).is_some());
        self.knowledge
            .scenarios
            .iter()
            .filter(|it| it.is_drifted() && !it.review.is_rejected())
            .filter(counts)
            .collect()
    }

    /// The scenarios that have candidates, those where the choice changes a verdict first.
    /// Choosing does not reorder it, so a reviewer keeps their place.
    pub fn oracle_queue(&self) -> Vec<OracleEntry<'_>> {
        self.queue().collect()
    }

    /// The start of the queue, as far as nobody has chosen.
    pub fn disputed(&self) -> Vec<OracleEntry<'_>> {
        self.queue().take_while(|entry| entry.result.is_disputed()).filter(OracleEntry::is_waiting).collect()
    }

    /// Those where no choice changes the verdict, and none has been made.
    pub fn undisputed(&self) -> Vec<OracleEntry<'_>> {
        let agreed = self.queue().skip_while(|entry| entry.result.is_disputed());
        agreed.filter(|entry| entry.scenario.oracle.is_none()).collect()
    }

    fn queue(&self) -> impl Iterator<Item = OracleEntry<'_>> {
        self.index().queue.iter().map(|&(scenario, result)| OracleEntry {
            scenario: &self.knowledge.scenarios[scenario],
            result: &self.report.scenarios[result],
        })
    }
}

impl OracleEntry<'_> {
    pub fn is_waiting(&self) -> bool {
        self.scenario.oracle.is_none() || self.scenario.review.stale.is_some()
    }
}
