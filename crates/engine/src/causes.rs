//! Sorts a binding's failing cases by what is likely to cause them.

use std::collections::BTreeSet;

use itertools::Itertools;
use proviso_domain::{CaseResult, Finding, Knowledge, Report, RequirementId, ScenarioResult, Suspicion};
use proviso_languages::LanguageError;
use proviso_rules::{NO, OTHER, Space, Value};

use crate::findings::Judge;
use crate::plan::{Part, Planned};

pub struct Cause<'a> {
    /// Never empty, and the one to show first.
    pub failures: Vec<Failure<'a>>,
    pub suspicion: Option<&'a Suspicion>,
}

#[derive(Clone, Copy)]
pub struct Failure<'a> {
    pub part: &'a Part<'a>,
    pub planned: &'a Planned,
    pub scenario: &'a ScenarioResult,
    pub result: &'a CaseResult,
}

type Marks = BTreeSet<(String, Value)>;

impl<'a> Judge<'a> {
    pub(crate) fn causes(&mut self, space: &Space<'_>) -> Result<Vec<Cause<'a>>, LanguageError> {
        let mut causes = Vec::new();
        for failures in self.by_sentence() {
            causes.extend(self.by_suspect(space, failures)?);
        }
        Ok(causes)
    }

    /// Failures go together when one sentence decides them, or when one and the same input marks them all.
    fn by_sentence(&self) -> Vec<Vec<Failure<'a>>> {
        let failures = self.plan.parts.iter().zip(self.results).flat_map(|(part, scenario)| {
            part.cases.iter().zip(&scenario.cases).map(move |(planned, result)| Failure {
                part,
                planned,
                scenario,
                result,
            })
        });
        let failures = failures.filter(|failure| failure.result.verdict.is_failure()).collect_vec();
        let passing = self.plan.all_cases().filter(|planned| self.seen.satisfy(&planned.call)).collect_vec();
        let marks = |group: &[Failure<'_>]| -> Marks {
            let mut shared = group[0].planned.case.inputs.clone();
            shared.retain(|input, value| {
                let holds = |planned: &Planned| planned.case.inputs.get(input) == Some(value);
                group.iter().all(|failure| holds(failure.planned))
                    && !passing.iter().any(|planned| holds(planned))
                    && !matches!(value, Value::Choice(choice) if choice == NO || choice == OTHER)
            });
            shared.into_iter().collect()
        };
        let mut groups: Vec<Vec<Failure<'a>>> = Vec::new();
        for cite in failures.iter().map(Failure::sentence).unique() {
            let group = failures.iter().filter(|failure| failure.sentence() == cite).copied().collect_vec();
            match groups.iter_mut().find(|known| !marks(known).is_disjoint(&marks(&group))) {
                Some(known) => known.extend(group),
                None => groups.push(group),
            }
        }
        groups
    }

    /// One sentence can be broken in several places. Each function whose suspected case fails is a cause, with the
    /// failures that are like that case, and the rest are one more.
    fn by_suspect(&mut self, space: &Space<'_>, failures: Vec<Failure<'a>>) -> Result<Vec<Cause<'a>>, LanguageError> {
        let suspicions = self.knowledge.suspicions.iter().filter(|it| it.rule == self.rule.id).collect_vec();
        let suspicion_of =
            |failure: &Failure<'_>| suspicions.iter().copied().find(|it| it.case == failure.result.inputs);
        let mut suspects = Vec::new();
        for (suspicion, failure) in
            failures.iter().filter_map(|it| Some((suspicion_of(it)?, *it))).unique_by(|(it, _)| &it.function)
        {
            suspects.push((suspicion, failure, self.needed_choices(space, &failure)?));
        }
        let owner = |failure: &Failure<'_>| match suspicion_of(failure) {
            Some(own) => suspects.iter().position(|(suspicion, ..)| suspicion.function == own.function),
            None => {
                let has = |(input, value): &(String, Value)| failure.planned.case.inputs.get(input) == Some(value);
                let alike = suspects.iter().enumerate().filter(|(_, (.., needed))| needed.iter().all(has));
                alike.max_by_key(|(_, (.., needed))| needed.len()).map(|(at, _)| at)
            }
        };
        let groups = failures.into_iter().into_group_map_by(owner).into_iter().sorted_by_key(|(owner, _)| *owner);
        let causes = groups.map(|(owner, mut failures)| match owner.map(|at| &suspects[at]) {
            Some((suspicion, suspected, _)) => {
                failures.sort_by_key(|failure| failure.result.inputs != suspected.result.inputs);
                Cause { failures, suspicion: Some(suspicion) }
            }
            // A suspicion without a case is the one that the whole rule was written for.
            None => Cause { failures, suspicion: suspicions.iter().copied().find(|it| it.case.is_empty()) },
        });
        Ok(causes.collect())
    }

    /// The failure's choices without which it mostly passes.
    fn needed_choices(&mut self, space: &Space<'_>, failure: &Failure<'_>) -> Result<Marks, LanguageError> {
        let (translator, own) = (self.plan.translator(), &failure.planned.case.inputs);
        let others = self.neighbours(space, failure).into_iter().filter_map(|case| {
            let moved = own.iter().find(|(input, value)| case.inputs.get(*input) != Some(value))?;
            matches!(moved.1, Value::Choice(_)).then_some((moved, translator.call(&case).ok()?))
        });
        let others = others.into_group_map();
        self.seen.gather(self.bench, others.values().flatten())?;
        let needed = others
            .into_iter()
            .filter(|(_, calls)| 2 * calls.iter().filter(|call| self.seen.satisfy(call)).count() > calls.len());
        Ok(needed.map(|((input, value), _)| (input.clone(), value.clone())).collect())
    }
}

/// A claim that fails where a rule of the same sentence does is the same finding.
pub(crate) fn merge_repeats(report: &mut Report, knowledge: &Knowledge) {
    let is_claim = |finding: &Finding| knowledge.rule(&finding.rule).is_some_and(|rule| rule.is_claim);
    let mut kept: Vec<Finding> = Vec::new();
    for finding in std::mem::take(&mut report.findings).into_iter().sorted_by_key(is_claim) {
        let shares_a_sentence = |other: &Finding| other.quotes.iter().any(|quote| finding.quotes.contains(quote));
        // Two rows of a table state the edge between them twice.
        let section = |it: &Finding| {
            it.quotes.first().and_then(|it| knowledge.requirement(&it.requirement)).map(|it| &it.place.section)
        };
        let is_twin = |other: &Finding| section(other) == section(&finding) && other.case.actual == finding.case.actual;
        let is_same = |other: &&mut Finding| {
            other.function == finding.function
                && (other.rule == finding.rule || shares_a_sentence(other) || is_twin(other))
        };
        match kept.iter_mut().filter(|_| is_claim(&finding)).find(is_same) {
            Some(first) => {
                first.failing_cases += finding.failing_cases;
                first.scenarios.extend(finding.scenarios);
            }
            None => kept.push(finding),
        }
    }
    report.findings = kept;
}

impl<'a> Failure<'a> {
    pub fn sentence(&self) -> Option<&'a RequirementId> {
        self.part.row.clause.cites.first()
    }
}
