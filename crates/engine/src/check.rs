//! One run: index, prepare, bind, probe, test, judge.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use proviso_author::Workplace;
use proviso_bind::show_arguments;
use proviso_domain::{
    Binding, BindingResult, Candidate, CaseResult, Checked, Code, Document, EvolveOptions, Finding, Knowledge, Monitor,
    Observation, REPORT_FORMAT, Report, RunEvent, RunOptions, Scenario, ScenarioResult, Stage, Verdict, counted,
};
use proviso_languages::{Bench, Codebase, LanguageError, Repositories, Setup, Shortcuts, TestOutcome};
use proviso_retrieval::Meanings;
use proviso_review::{Rulebook, carry_scenarios, coverage, fingerprint, follow_renames, retriage};
use proviso_rules::Claim;
use proviso_solver::Z3;

use crate::binder::{Binder, Bindings, Bound, translator};
use crate::causes::merge_repeats;
use crate::change::{Base, Focus};
use crate::evolving::{Evolving, Surroundings};
use crate::findings::Judge;
use crate::growing::Sources;
use crate::oracles::{candidates, show_actual, show_assertion};
use crate::plan::{Departure, Expanded, Plan};
use crate::probing::Observations;
use crate::reach::Reach;
use crate::{Aides, EngineError, index_code, scenarios, strength};

const MAX_MUTANTS: usize = 1000;
const MAX_EVALUATIONS: usize = 100_000_000;

/// A plan, with what its driver did and each of its scenarios' candidates.
struct Probed<'a> {
    plan: Plan<'a>,
    seen: Observations,
    candidates: Vec<Vec<Candidate>>,
}

/// Checks a repository against the knowledge, with the built-in engine alone. The repository is only read.
pub fn check(
    knowledge: &Knowledge,
    repositories: &Repositories,
    setup: &Setup,
    monitor: &Monitor,
) -> Result<Checked, EngineError> {
    let (aides, options) = (&Aides::default(), &RunOptions::default());
    Check { aides, documents: &[], repositories, base: None, setup, options, monitor }.run(knowledge)
}

/// A run, with all that it may call on.
pub struct Check<'a> {
    pub aides: &'a Aides,
    pub documents: &'a [Document],
    pub repositories: &'a Repositories,
    /// With one, only the change since then is checked.
    pub base: Option<&'a Base>,
    pub setup: &'a Setup,
    pub options: &'a RunOptions,
    pub monitor: &'a Monitor,
}

impl Check<'_> {
    /// A model adds what it can first. From there on it is the same run as one without a model.
    pub fn run(&self, knowledge: &Knowledge) -> Result<Checked, EngineError> {
        let Self { aides, documents, repositories, base, setup, options, monitor } = *self;
        check_options(options)?;
        let (code, mut bench) = open(repositories, setup, !knowledge.scenarios.is_empty(), monitor)?;
        let (mut knowledge, meanings) = (knowledge.clone(), Meanings::new(aides.embedder.as_deref()));
        // A base that has no code yet makes all of it new.
        let earlier = base.map(|base| index_code(&base.repositories).unwrap_or_default());
        let renames = follow_renames(&mut knowledge, &code, earlier.as_ref());
        if let Some(author) = aides.author.as_ref().filter(|_| !documents.is_empty()) {
            stage(monitor, Stage::Study, || {
                let before = author.model.spent();
                let workplace = Workplace { code: &code, bench: bench.as_mut(), isolation: setup.isolation };
                author.study(documents, &mut knowledge, workplace, &meanings)?;
                let bindings = knowledge.bindings.iter().filter(|binding| binding.review.is_by_model()).count();
                let found =
                    format!("{}, {}", counted(knowledge.suspicions.len(), "suspicion"), counted(bindings, "driver"));
                Ok((format!("{found}; {}", author.model.spent().since(before)), ()))
            })?;
            // Its new rules may displace some of the engine's, now as in any later run.
            knowledge = crate::analyse(documents, &knowledge)?;
        }
        let change =
            base.zip(earlier).map(|(base, earlier)| (base, Reach::between(&earlier, &code, &base.changed_files)));
        let focus = change.as_ref().map(|(base, reach)| Focus::on_change(reach, &knowledge, &base.knowledge));

        let mut evolving = Evolving::choose(&code, options.evolve.as_ref())?;
        let sources = Sources::read(&code, &knowledge, options.generalize.as_ref())?;
        let mut growth = sources.grow(aides, &mut knowledge, bench.as_mut(), monitor)?;
        let mut explore = |expanded: &[Expanded<'_>], bench: &mut dyn Bench| {
            let mut departures = growth.link(expanded, &knowledge, bench)?;
            let around = Surroundings { aides, code: &code, knowledge: &knowledge, monitor };
            departures.extend(evolving.run(around, expanded, bench)?);
            Ok(departures)
        };
        let (claims, focus) = (&proviso_review::claims(documents, &knowledge), &focus.unwrap_or_default());
        let testing = Testing { code: &code, claims, meanings: &meanings, options, focus, monitor };
        let mut checked = match knowledge.rules.is_empty()
            && claims.is_empty()
            && (options.needs_no_documents() || !knowledge.templates.is_empty())
        {
            true => explore(&[], bench.as_mut()).map(|_| testing.without_rules(&knowledge))?,
            false => testing.run(&knowledge, bench.as_mut(), &mut explore)?,
        };
        let renamed = renames.iter().map(|it| format!("{} is now {}, and its tests have followed it.", it.from, it.to));
        checked.report.warnings.extend(renamed);
        checked.report.renames = renames;
        if let Some((base, reach)) = change {
            base.compare(&mut checked, reach, setup, monitor)?;
        }
        growth.finish(&mut checked, bench.as_mut(), monitor)?;
        evolving.finish(&mut checked);
        retriage(&mut checked.report, &checked.knowledge, crate::today());
        let unranked = meanings
            .failure()
            .map(|cause| format!("Functions were found by their words alone, with no embeddings: {cause}"));
        checked.report.warnings.splice(..0, aides.warnings().into_iter().chain(unranked));
        checked.report.model = aides.spent();
        Ok(checked)
    }
}

/// Refuses now what no run could do.
pub fn check_options(options: &RunOptions) -> Result<(), EngineError> {
    let refuse = |what: &str, most: usize| Err(EngineError::Invalid(format!("{what} must be from 1 to {most}")));
    let (mutants, search) = (options.generalize.as_ref().and_then(|it| it.mutants), options.evolve.as_ref());
    if mutants.is_some_and(|count| !(1..=MAX_MUTANTS).contains(&count)) {
        refuse("the mutants of a function", MAX_MUTANTS)
    } else if search.is_some_and(|it| !(1..=EvolveOptions::MAX_SECONDS).contains(&it.seconds)) {
        refuse("the seconds for a file", EvolveOptions::MAX_SECONDS as usize)
    } else if search.and_then(|it| it.evaluations).is_some_and(|count| !(1..=MAX_EVALUATIONS).contains(&count)) {
        refuse("the evaluations for a file", MAX_EVALUATIONS)
    } else {
        Ok(())
    }
}

/// The stages that test the rules.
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
    fn without_rules(&self, knowledge: &Knowledge) -> Checked {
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
        let Bindings { bound, links, tried } = stage(monitor, Stage::Bind, || {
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
        let mut probed = stage(monitor, Stage::Probe, || {
            let probed = probe(&book, &expanded, &scenarios, bench, monitor)?;
            Ok((counted(probed.iter().map(|probed| probed.plan.parts.len()).sum(), "scenario"), probed))
        })?;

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
        let scenarios = scenarios.iter().filter(|it| !untouched.contains(&it.binding));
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

/// Indexes the repositories and prepares scratch copies of them.
pub fn open(
    repositories: &Repositories,
    setup: &Setup,
    has_run_before: bool,
    monitor: &Monitor,
) -> Result<(Code, Box<dyn Bench>), LanguageError> {
    let shortcuts = &Shortcuts { cache_dir: Some(setup.cache_dir.clone()), has_run_before };
    let codebase =
        stage(monitor, Stage::Index, || Codebase::read_with(repositories, shortcuts).map(|it| (it.summary(), it)))?;
    stage(monitor, Stage::Prepare, || codebase.prepare(setup, monitor).map(|it| (it.1.summary(), it)))
}

pub(crate) fn stage<T>(
    monitor: &Monitor,
    stage: Stage,
    work: impl FnOnce() -> Result<(String, T), LanguageError>,
) -> Result<T, LanguageError> {
    if monitor.is_cancelled() {
        return Err(LanguageError::Cancelled);
    }
    monitor.emit(RunEvent::Started { stage });
    let (summary, result) = work()?;
    monitor.emit(RunEvent::Finished { stage, summary });
    Ok(result)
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
        seen.gather(bench, plan.all_cases().map(|planned| &planned.call))?;
        let candidates = plan.parts.iter().map(|part| candidates(&plan, part, bench, &mut seen)).try_collect()?;
        if !plan.parts.is_empty() {
            all.push(Probed { plan, seen, candidates });
        }
    }
    Ok(all)
}

fn judge(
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
    for (part, candidates) in plan.parts.iter().zip(candidates.drain(..)) {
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

fn is_relied_on(scenario: &Scenario) -> bool {
    (scenario.review.is_curated() || scenario.oracle.is_some()) && !scenario.review.is_rejected()
}

/// The engine's own bindings go when their functions do, which must not take a reviewed scenario with them unseen.
fn note_lost_tests(
    report: &mut Report,
    dropped: &[&Binding],
    code: &Code,
    book: &Rulebook<'_>,
    scenarios: &[Scenario],
) {
    let relied_on: HashSet<_> = scenarios.iter().filter(|it| is_relied_on(it)).map(|it| &it.binding).collect();
    for binding in dropped.iter().filter(|it| !it.review.is_rejected()) {
        let (Some((_, table)), function) = (book.get(&binding.rule), &binding.driver.function) else { continue };
        let problem = format!("the test of “{}” on {function} can no longer run", table.name);
        if relied_on.contains(&binding.id) {
            report.errors.push(format!("{problem}: bind the rule again"));
        } else if code.function(function).is_none() {
            report.warnings.push(format!("{problem}, because the function has gone"));
        }
    }
}

/// A test that a person relies on and that gave no answer makes the run an error; any other is a warning.
fn note_problems(report: &mut Report, bound: &[Bound], book: &Rulebook<'_>, scenarios: &[Scenario]) {
    let by_binding = scenarios.iter().into_group_map_by(|scenario| &scenario.binding);
    let verdicts: HashMap<_, _> =
        report.scenarios.iter().map(|result| (result.scenario.clone(), result.verdict)).collect();
    for Bound { binding, probe } in bound {
        let Some((rule, table)) = book.get(&binding.rule) else { continue };
        let own = by_binding.get(&binding.id).map_or(&[][..], Vec::as_slice);
        let silent = own
            .iter()
            .filter_map(|scenario| verdicts.get(&scenario.id))
            .find(|verdict| **verdict != Verdict::Agrees && !verdict.is_failure());
        let test = format!("the test of “{}” on {}", table.name, binding.driver.function);
        let problem = match (probe, silent) {
            (Err(message), _) => Some(format!("{test} no longer builds: {message}")),
            (_, Some(verdict)) => Some(format!("{test} gave no answer: {}", verdict.label())),
            _ => None,
        };
        let approved = binding.review.is_curated() || own.iter().any(|scenario| is_relied_on(scenario));
        if approved { &mut report.errors } else { &mut report.warnings }.extend(problem);
        let stale = rule.review.stale.as_ref().filter(|_| rule.review.is_kept());
        report.warnings.extend(stale.map(|why| format!("{test} fails no build until its rule is reviewed. {why}")));
    }
}
