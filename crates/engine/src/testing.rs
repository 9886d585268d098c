//! The stages of a run that test the rules: bind, probe, test and judge.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use proviso_bind::show_arguments;
use proviso_domain::{
    Binding, BindingResult, Candidate, CaseResult, Checked, Code, Finding, Knowledge, Monitor, Observation,
    REPORT_FORMAT, Report, RunEvent, RunOptions, Scenario, ScenarioResult, Stage, Verdict, counted,
};
use proviso_languages::{Bench, LanguageError, TestOutcome};
use proviso_retrieval::Meanings;
use proviso_review::{Rulebook, carry_scenarios, coverage, fingerprint, retriage};
use proviso_rules::Claim;
use proviso_solver::Z3;

use crate::binder::{Binder, Bindings, Bound, translator};
use crate::causes::merge_repeats;
use crate::change::Focus;
use crate::check::stage;
use crate::findings::Judge;
use crate::oracles::{candidates, show_actual, show_assertion};
use crate::plan::{Departure, Expanded, Plan};
use crate::probing::Observations;
use crate::problems::{note_lost_tests, note_problems};
use crate::repeats::repeating_claims;
use crate::{scenarios, strength};

/// A plan, with what its driver did and each of its scenarios' candidates.
pub(crate) struct Probed<'a> {
    pub plan: Plan<'a>,
    pub seen: Observations,
    candidates: Vec<Vec<Candidate>>,
}

pub(crate) struct Testing<'a> {
    pub code: &'a Code,
    pub claims: &'a [Claim],
    pub meanings: &'a Meanings<'a>,
    pub options: &'a RunOptions,
    pub focus: &'a Focus,
    pub monitor: &'a Monitor,
}

/// Looks for more cases once the rules are bound.
type Explore<'e> = &'e mut dyn FnMut(&[Expanded<'_>], &mut dyn Bench) -> Result<Vec<Departure>, LanguageError>;

impl Testing<'_> {
    pub fn without_rules(&self, knowledge: &Knowledge) -> Checked {
        let warnings = self.code.parts.iter().flat_map(|index| index.warnings.clone()).collect();
        let report =
            Report { format: REPORT_FORMAT, coverage: coverage(knowledge, None), warnings, ..Report::default() };
        Checked { knowledge: knowledge.clone(), report, tests: Vec::new() }
    }

    pub fn run(
        &self,
        knowledge: &Knowledge,
        bench: &mut dyn Bench,
        explore: Explore<'_>,
    ) -> Result<Checked, LanguageError> {
        let Self { code, claims, meanings, options, focus, monitor } = *self;
        let known: HashSet<_> = knowledge.rules.iter().map(|rule| &rule.id).collect();
        let new = claims.iter().map(|claim| &claim.rule).filter(|rule| !known.contains(&rule.id));
        let knowledge = &Knowledge { rules: knowledge.rules.iter().chain(new).cloned().collect(), ..knowledge.clone() };
        let book = Rulebook::new(knowledge);
        let Bindings { bound, mut links, tried } = stage(monitor, Stage::Bind, || {
            let mut found = Binder { code, knowledge, book: &book, claims, meanings, focus, monitor }.bind(bench)?;
            for Bound { binding, .. } in &mut found.bound {
                let function = code.function(&binding.driver.function);
                function.into_iter().for_each(|(_, function)| binding.fingerprint = fingerprint(function));
            }
            found.bound.sort_by(|a, b| order(&a.binding, &b.binding));
            let bound: HashSet<_> = found.bound.iter().map(|bound| &bound.binding.rule).collect();
            let rules = book.rules.iter().filter(|(rule, _)| !rule.is_claim || bound.contains(&rule.id)).count();
            Ok((format!("{} of {} bound", bound.len(), counted(rules, "rule")), found))
        })?;
        let spaces = bound.iter().filter_map(|bound| {
            let translator = translator(code, &book.get(&bound.binding.rule)?.1, &bound.binding);
            let space = translator.table.space(&translator.grains()).solved_by(&Z3);
            Some(Expanded { bound, translator, space })
        });
        let expanded = spaces.collect_vec();
        let scenarios = all_scenarios(knowledge, &book, &expanded, &explore(&expanded, bench)?);
        let (mut probed, repeating) = stage(monitor, Stage::Probe, || {
            let mut probed = probe(&book, &expanded, &scenarios, bench, monitor)?;
            let repeating = repeating_claims(&mut probed, &book, knowledge, bench)?;
            probed.retain(|probed| !repeating.contains(&probed.plan.binding.id));
            Ok((counted(probed.iter().map(|probed| probed.plan.parts.len()).sum(), "scenario"), (probed, repeating)))
        })?;
        let (repeats, bound): (Vec<_>, Vec<_>) = bound.iter().partition(|it| repeating.contains(&it.binding.id));
        let repeats: HashSet<_> = repeats.iter().map(|it| (&it.binding.rule, &it.binding.driver.function)).collect();
        links.retain(|link| !repeats.contains(&(&link.rule, &link.function)));

        let warnings = code.parts.iter().flat_map(|index| index.warnings.clone()).collect();
        let mut report = Report { format: REPORT_FORMAT, links, warnings, ..Report::default() };
        let tests = stage(monitor, Stage::Test, || {
            let run = bench.run_tests(&probed.iter().map(|probed| probed.plan.suite()).collect_vec())?;
            for (probed, outcomes) in probed.iter_mut().zip(run.outcomes) {
                judge(probed, outcomes, &book, knowledge, bench, &mut report)?;
            }
            merge_repeats(&mut report, &book, code);
            let agreeing = report.cases().filter(|case| case.verdict == Verdict::Agrees).count();
            Ok((format!("{agreeing} of {} agree", counted(report.cases().count(), "case")), run.files))
        })?;
        report.bindings = bound.iter().map(|bound| binding_result(bound, code, &book, &probed, bench)).collect();
        if options.strength {
            report.mutants = stage(monitor, Stage::Mutate, || {
                let tests = probed.iter().map(|probed| (&probed.plan, &probed.seen));
                let mutants = strength::mutants(tests, bench, monitor)?;
                let noticed = mutants.iter().filter(|mutant| !mutant.noticed_by.is_empty()).count();
                Ok((format!("{noticed} of {} noticed", counted(mutants.len(), "change")), mutants))
            })?;
        }
        note_problems(&mut report, &bound, &book, &scenarios);
        report.warnings.extend(expanded.iter().flat_map(Expanded::shortfalls));
        let named = bound
            .iter()
            .map(|bound| &bound.binding.driver.function)
            .chain(report.links.iter().map(|link| &link.function));
        let named = named.chain(report.findings.iter().chain(&report.unconfirmed).map(Finding::site));
        report.functions = named.filter_map(|id| Some((id.clone(), code.function(id)?.1.listing.clone()))).collect();

        let used: HashSet<_> = bound.iter().map(|bound| &bound.binding.id).collect();
        let (dropped, skipped): (Vec<_>, Vec<_>) =
            knowledge.bindings.iter().filter(|it| !used.contains(&it.id)).partition(|it| focus.has(it, code));
        note_lost_tests(&mut report, &dropped, code, &book, &knowledge.scenarios);
        let untouched: HashSet<_> = skipped.iter().map(|it| &it.id).collect();
        let scenarios =
            scenarios.iter().filter(|it| !untouched.contains(&it.binding) && !repeating.contains(&it.binding));
        let scenarios = scenarios.chain(knowledge.scenarios.iter().filter(|it| untouched.contains(&it.binding)));
        let resting = dropped.iter().filter(|it| it.review.is_kept()).chain(&skipped).copied();
        let bindings = bound.iter().map(|bound| &bound.binding).chain(resting).cloned().sorted_by(order).collect_vec();
        let places: HashMap<_, _> = bindings.iter().map(|it| &it.id).zip(0..).collect();
        let scenarios =
            scenarios.cloned().sorted_by_key(|it| places.get(&it.binding).copied().unwrap_or(usize::MAX)).collect();
        let ruled: HashSet<_> = bindings.iter().map(|binding| &binding.rule).collect();
        let rules = knowledge.rules.iter().filter(|it| !it.is_claim || it.review.is_kept() || ruled.contains(&it.id));
        // Without documents there are no claims, whose marks must not be lost.
        let tried = if claims.is_empty() { &knowledge.tried | &tried } else { tried };
        let knowledge = Knowledge { rules: rules.cloned().collect(), bindings, scenarios, tried, ..knowledge.clone() };
        retriage(&mut report, &knowledge, crate::today());
        report.coverage = coverage(&knowledge, Some(&report));
        Ok(Checked { knowledge, report, tests })
    }
}

fn order(a: &Binding, b: &Binding) -> Ordering {
    (&a.driver.function, &a.id).cmp(&(&b.driver.function, &b.id))
}

fn all_scenarios(
    knowledge: &Knowledge,
    book: &Rulebook<'_>,
    expanded: &[Expanded<'_>],
    found: &[Departure],
) -> Vec<Scenario> {
    let fresh = expanded.iter().flat_map(|Expanded { translator, space, .. }| {
        let rows = translator.table.rows.iter().filter(|row| book.is_in_force(row));
        rows.filter_map(|row| scenarios::write(knowledge, translator, space, row))
    });
    let with_found = |scenario: Scenario| {
        let own = found.iter().filter(|it| it.binding == scenario.binding && it.row == scenario.row);
        Scenario { found_cases: own.map(|it| it.case.clone()).collect(), ..scenario }
    };
    carry_scenarios(fresh.map(with_found).collect(), &knowledge.scenarios)
}

fn probe<'a>(
    book: &Rulebook<'_>,
    expanded: &'a [Expanded<'a>],
    scenarios: &'a [Scenario],
    bench: &dyn Bench,
    monitor: &Monitor,
) -> Result<Vec<Probed<'a>>, LanguageError> {
    let by_binding = scenarios
        .iter()
        .filter(|scenario| !scenario.review.is_rejected())
        .into_group_map_by(|scenario| &scenario.binding);
    let mut all = Vec::new();
    for (done, Expanded { bound: Bound { binding, probe }, translator, space }) in expanded.iter().enumerate() {
        monitor.emit(RunEvent::Advanced { stage: Stage::Probe, done, total: expanded.len() });
        let (Ok(probe), Some(own)) = (probe, by_binding.get(&binding.id)) else { continue };
        let (plan, mut seen) = (Plan::new(translator.index, book, binding, space, own), Observations::new(*probe));
        let candidates = candidates(&plan, bench, &mut seen)?;
        if !plan.parts.is_empty() {
            all.push(Probed { plan, seen, candidates });
        }
    }
    Ok(all)
}

pub(crate) fn judge(
    probed: &mut Probed<'_>,
    outcomes: Vec<TestOutcome>,
    book: &Rulebook<'_>,
    knowledge: &Knowledge,
    bench: &dyn Bench,
    report: &mut Report,
) -> Result<(), LanguageError> {
    let Probed { plan, seen, candidates } = probed;
    let mut outcomes = outcomes.into_iter();
    let mut results = Vec::new();
    for (part, candidates) in plan.parts.iter().zip(candidates.iter().cloned()) {
        let cases = part.cases.iter().zip(outcomes.by_ref()).map(|(planned, outcome)| CaseResult {
            test: outcome.test,
            inputs: plan.documented.show_inputs(&planned.case.inputs),
            arguments: show_arguments(&planned.call.arguments),
            expected: show_assertion(plan, planned),
            actual: match outcome.verdict {
                // A flood of output ends a test, although a probe only waits for it in vain.
                Verdict::Crashed if *seen.of(&planned.call.arguments) == Observation::TimedOut => {
                    format!("a crash ({})", outcome.output.lines().next().unwrap_or_default())
                }
                _ => show_actual(plan, &planned.call, seen),
            },
            // The probe was a run too: a case that it passed does not fail every time.
            verdict: if matches!(outcome.verdict, Verdict::Disagrees | Verdict::TimedOut) && seen.satisfy(&planned.call)
            {
                Verdict::Flaky
            } else {
                outcome.verdict
            },
            output: outcome.output,
        });
        let cases = cases.collect_vec();
        let verdict = cases.iter().map(|case| case.verdict).max().unwrap_or(Verdict::DidNotRun);
        results.push(ScenarioResult {
            scenario: part.scenario.id.clone(),
            verdict,
            oracle: part.scenario.chosen_oracle().clone(),
            cases,
            candidates,
        });
    }
    if let Some((rule, _)) = book.get(&plan.binding.rule) {
        for finding in (Judge { plan, rule, knowledge, results: &results, bench, seen }).findings()? {
            if finding.doubt.is_none() { &mut report.findings } else { &mut report.unconfirmed }.push(finding);
        }
    }
    report.scenarios.extend(results);
    Ok(())
}

fn binding_result(
    bound: &Bound,
    code: &Code,
    book: &Rulebook<'_>,
    probed: &[Probed<'_>],
    bench: &dyn Bench,
) -> BindingResult {
    let binding = &bound.binding;
    let unbound =
        book.get(&binding.rule).map(|(_, table)| translator(code, table, binding).unbound()).unwrap_or_default();
    let idle = probed
        .iter()
        .all(|probed| probed.plan.binding.id != binding.id)
        .then(|| "It expresses none of the rule's cases, or they were all rejected.".into());
    BindingResult {
        binding: binding.id.clone(),
        driver_source: bench.driver_source(&binding.driver).unwrap_or_default(),
        unbound,
        problem: bound.probe.clone().err().or(idle),
    }
}
