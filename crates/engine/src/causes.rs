//! Sorts a binding's failing cases by what is likely to cause them.

use std::collections::BTreeSet;

use itertools::Itertools;
use proviso_domain::{CaseResult, Code, Finding, Report, RequirementId, ScenarioResult, Suspicion};
use proviso_languages::LanguageError;
use proviso_review::Rulebook;
use proviso_rules::{NO, OTHER, Space, Value};

use crate::findings::{Judge, WRONG_EDGE};
use crate::plan::{Part, Planned};

const MAX_CALLS_APART: usize = 3;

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

/// A claim that fails where a rule of the same sentence does, or in a caller of that function, is the same finding.
/// So are the limits of one section that one function puts on the wrong side.
pub(crate) fn merge_repeats(report: &mut Report, book: &Rulebook<'_>, code: &Code) {
    let is_claim = |finding: &Finding| book.get(&finding.rule).is_some_and(|(rule, _)| rule.is_claim);
    let reached = |finding: &Finding| {
        let functions =
            code.function(&finding.function).map(|(index, function)| index.reach(function, MAX_CALLS_APART));
        functions.into_iter().flatten().map(|function| function.id.clone()).collect_vec()
    };
    let section = |it: &Finding| book.requirements.get(&it.quotes.first()?.requirement).map(|it| &it.place.section);
    let findings = std::mem::take(&mut report.findings).into_iter().map(|finding| (reached(&finding), finding));
    for (reached, finding) in findings.sorted_by_key(|(reached, finding)| (is_claim(finding), reached.len())) {
        let is_same = |first: &&mut Finding| {
            // Two rows of a table state the edge between them twice.
            let is_alike = section(first) == section(&finding) || first.case.inputs == finding.case.inputs;
            let is_twin = is_alike && first.case.actual == finding.case.actual;
            let shares_a_sentence = first.quotes.iter().any(|quote| finding.quotes.contains(quote));
            let is_repeat =
                reached.contains(&first.function) && (shares_a_sentence || is_twin || first.rule == finding.rule);
            let is_one_comparison = first.function == finding.function
                && section(first) == section(&finding)
                && [first, &finding].iter().all(|it| it.hint.as_deref() == Some(WRONG_EDGE));
            is_claim(&finding) && is_repeat || is_one_comparison
        };
        match report.findings.iter_mut().find(is_same) {
            Some(first) => {
                first.failing_cases += finding.failing_cases;
                first.scenarios.extend(finding.scenarios);
            }
            None => report.findings.push(finding),
        }
    }
}

impl<'a> Failure<'a> {
    pub fn sentence(&self) -> Option<&'a RequirementId> {
        self.part.row.clause.cites.first()
    }
}
