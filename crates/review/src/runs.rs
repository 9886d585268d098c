//! Brings what a run produced together with what people decided.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use jiff::civil::Date;
use proviso_domain::{Author, Decision, Finding, FindingId, Knowledge, Mark, Oracle, Report, Scenario, TriageSubject};

use crate::analysis::rule_basis;
use crate::basis::{by_id, refresh};

/// Of one scenario. A few show a cause as well as many.
const MAX_FOUND_CASES: usize = 5;

/// Takes a finished run's bindings and scenarios, without losing edits that were made while it ran.
pub fn absorb(current: &mut Knowledge, run: Knowledge) {
    take_claims(current, &run);
    current.tried = run.tried;
    let rules: HashSet<_> = current.rules.iter().map(|rule| &rule.id).collect();
    let mut curated: Vec<_> = current.bindings.iter().filter(|binding| binding.review.is_curated()).cloned().collect();
    let mut bindings = Vec::new();
    for ran in run.bindings.into_iter().filter(|binding| rules.contains(&binding.rule)) {
        bindings.push(match curated.iter().position(|own| own.id == ran.id).map(|at| curated.remove(at)) {
            Some(mut own) => {
                if own.driver == ran.driver {
                    refresh(&mut own.review, ran.review.basis, ran.review.stale.as_deref().unwrap_or(BINDING_MOVED));
                    own.fingerprint = ran.fingerprint;
                }
                own
            }
            None => ran,
        });
    }
    bindings.extend(curated);
    let bound: HashSet<_> = bindings.iter().map(|binding| &binding.id).collect();
    let scenarios = run.scenarios.into_iter().filter(|it| it.growth.is_some() || bound.contains(&it.binding)).collect();
    current.scenarios = carry_scenarios(scenarios, &current.scenarios);
    current.bindings = bindings;
    current.templates = crate::templates::absorb(std::mem::take(&mut current.templates), run.templates);
}

/// The claims that the run bound, in place of those that nobody has reviewed.
fn take_claims(current: &mut Knowledge, run: &Knowledge) {
    let bound: HashSet<_> = run.rules.iter().map(|rule| &rule.id).collect();
    current.rules.retain(|rule| !rule.is_claim || rule.review.is_kept() || bound.contains(&rule.id));
    let known: HashSet<_> = current.rules.iter().map(|rule| rule.id.clone()).collect();
    // A sentence that was edited meanwhile may claim something else.
    let new = run.rules.iter().filter(|rule| rule.is_claim && !known.contains(&rule.id));
    let requirements = by_id(&current.requirements);
    let new = new.filter(|rule| rule_basis(rule, &requirements) == rule.review.basis).cloned().collect_vec();
    current.rules.extend(new);
}

pub const BINDING_MOVED: &str = "The function's signature, or the rule's inputs or output, changed.";

/// `fresh` with the words, oracles and decisions that people gave the same scenarios before.
pub fn carry_scenarios(fresh: Vec<Scenario>, previous: &[Scenario]) -> Vec<Scenario> {
    let mut olds: HashMap<_, _> = previous.iter().map(|old| (&old.id, old)).collect();
    let mut scenarios = Vec::new();
    for scenario in fresh {
        let Some(old) = olds.remove(&scenario.id) else {
            scenarios.push(scenario);
            continue;
        };
        let mut review = old.review.clone();
        if old.review.is_curated() || old.oracle.is_some() {
            refresh(&mut review, scenario.review.basis.clone(), "Its row of the rule changed.");
        } else {
            review.basis.clone_from(&scenario.review.basis);
        }
        let Scenario { functionality, requirement, constraints, suspected_cases, growth, .. } = scenario.clone();
        let found = old.found_cases.iter().chain(&scenario.found_cases).unique().cloned();
        let found_cases = found.take(MAX_FOUND_CASES).collect();
        let words = if old.review.author == Author::Person { old.clone() } else { scenario };
        scenarios.push(Scenario {
            functionality,
            requirement,
            constraints,
            suspected_cases,
            found_cases,
            growth,
            oracle: old.oracle.clone(),
            review,
            ..words
        });
    }
    for mut orphan in previous.iter().filter(|old| olds.contains_key(&old.id) && holds_work(old)).cloned() {
        orphan.review.stale = Some(match orphan.growth {
            Some(_) => "Its template no longer gives this instance, so it has no test.".into(),
            None => "Its row is no longer bound to this function, so it has no test.".into(),
        });
        scenarios.push(orphan);
    }
    scenarios
}

/// Whether dropping the scenario would lose something that a person wrote or chose.
pub(crate) fn holds_work(scenario: &Scenario) -> bool {
    scenario.review.author == Author::Person
        || scenario.oracle.as_ref().is_some_and(|it| it.oracle != Oracle::Documented)
}

/// Sorts the confirmed findings into those that fail a build and those that are waived.
pub fn retriage(report: &mut Report, knowledge: &Knowledge, today: Date) {
    let mut confirmed = [std::mem::take(&mut report.findings), std::mem::take(&mut report.waived)].concat();
    let present: HashSet<_> = confirmed.iter().chain(&report.unconfirmed).map(|finding| finding.id.clone()).collect();
    for finding in confirmed.iter_mut().chain(&mut report.unconfirmed) {
        finding.triage = knowledge.decision(&finding.id).or_else(|| inherited(knowledge, finding, &present)).cloned();
    }
    confirmed.sort_by(|a, b| (&a.function, &a.id).cmp(&(&b.function, &b.id)));
    let later = knowledge.markings.iter().filter(|it| it.mark == Mark::NotInRelease);
    let later: HashSet<_> = later.map(|it| &it.requirement).collect();
    (report.waived, report.findings) = confirmed.into_iter().partition(|finding| {
        finding.triage.as_ref().is_some_and(|decision| decision.waives(today))
            || finding.quotes.first().is_some_and(|quote| later.contains(&quote.requirement))
    });
}

/// What a finding is about, going by the scenarios that could give it.
pub(crate) fn subject_of(knowledge: &Knowledge, finding: &FindingId) -> Option<TriageSubject> {
    let subjects = knowledge.scenarios.iter().filter_map(|scenario| {
        let (binding, requirement) = (knowledge.binding(&scenario.binding)?, scenario.requirement.as_ref()?);
        let suspects =
            knowledge.suspicions.iter().filter(|it| it.rule == binding.rule).map(|it| Some(it.function.clone()));
        Some(suspects.chain([None]).map(|suspect| TriageSubject {
            rule: binding.rule.clone(),
            function: binding.driver.function.clone(),
            requirement: requirement.clone(),
            suspect,
        }))
    });
    subjects.flatten().find(|subject| subject.finding() == *finding)
}

/// "Intended" is said of a function and a sentence, so it holds when their rule has been written anew, and when a model
/// has come to suspect what it did not before.
fn inherited<'k>(knowledge: &'k Knowledge, finding: &Finding, present: &HashSet<FindingId>) -> Option<&'k Decision> {
    let is_about = |subject: &TriageSubject| {
        let (rule, suspect) = (finding.rule.clone(), finding.suspect.clone());
        (subject.rule == rule || knowledge.rule(&subject.rule).is_none())
            && subject.suspect.iter().zip(&suspect).all(|(then, now)| then == now)
            && !present.contains(&subject.finding())
            && TriageSubject { rule, suspect, ..subject.clone() }.finding() == finding.id
    };
    let mut intended = knowledge.triage.iter().filter(|triage| matches!(triage.decision, Decision::Intended { .. }));
    intended.find(|triage| triage.subject.as_ref().is_some_and(is_about)).map(|triage| &triage.decision)
}
