//! Checks a change: tests only what it reaches, and tells new findings from those that its base has too.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use proviso_domain::{
    Binding, BindingId, Checked, Code, Decision, DriverBody, Finding, FunctionId, Knowledge, Monitor, Rename, Report,
    RuleId, RunOptions, ScenarioId, Scope,
};
use proviso_languages::{LanguageError, Repositories, Setup};
use proviso_retrieval::Meanings;
use proviso_review::{Rulebook, identifiers, rename};

use crate::check::open;
use crate::reach::Reach;
use crate::testing::Testing;

/// The project as it was before a change.
pub struct Base {
    pub commit: String,
    pub repositories: Repositories,
    /// Analysed from the documents and the knowledge file of that time.
    pub knowledge: Knowledge,
    /// The files that differ, under the paths that the project gives them.
    pub changed_files: Vec<String>,
}

/// What a run tests. By default, everything.
#[derive(Default)]
pub struct Focus(Option<Narrowed>);

#[derive(Default)]
struct Narrowed {
    functions: HashSet<FunctionId>,
    /// A driver that names one of these is tested, whatever its focal function.
    names: HashSet<String>,
    rules: HashSet<RuleId>,
    bindings: HashSet<BindingId>,
}

impl Focus {
    /// What the change to the code reaches, and what has changed in the documents or the knowledge.
    pub fn on_change(reach: &Reach, now: &Knowledge, before: &Knowledge) -> Self {
        fn rules(knowledge: &Knowledge) -> HashMap<&RuleId, (&String, Vec<&String>)> {
            let book = Rulebook::new(knowledge);
            let quotes = |cites: Vec<_>| book.cited(&cites).into_iter().map(|it| &it.quote).collect();
            book.rules.iter().map(|(rule, table)| (&rule.id, (&rule.text, quotes(table.cites())))).collect()
        }
        let earlier = rules(before);
        let rules = rules(now).into_iter().filter(|(id, rule)| earlier.get(id) != Some(rule));
        let earlier: HashMap<_, _> = before.bindings.iter().map(|it| (&it.id, it)).collect();
        let bindings = now.bindings.iter().filter(|it| {
            earlier
                .get(&it.id)
                .is_none_or(|old| Binding { fingerprint: it.fingerprint.clone(), ..(*old).clone() } != **it)
        });
        let earlier: HashMap<_, _> =
            before.scenarios.iter().map(|it| (&it.id, (it.chosen_oracle(), &it.extra_cases))).collect();
        let scenarios =
            now.scenarios.iter().filter(|it| earlier.get(&it.id) != Some(&(it.chosen_oracle(), &it.extra_cases)));
        Self(Some(Narrowed {
            functions: reach.functions.keys().cloned().collect(),
            names: reach.names.clone(),
            rules: rules.map(|(id, _)| id.clone()).collect(),
            bindings: bindings.map(|it| &it.id).chain(scenarios.map(|it| &it.binding)).cloned().collect(),
        }))
    }

    pub fn has_lead(&self, rule: &RuleId, function: &FunctionId) -> bool {
        self.0.as_ref().is_none_or(|own| own.rules.contains(rule) || own.functions.contains(function))
    }

    /// One whose function has gone is always in focus, so that it fails the check if anyone relies on it.
    pub fn has(&self, binding: &Binding, code: &Code) -> bool {
        let (DriverBody::Plan(text) | DriverBody::Source(text)) = &binding.driver.body;
        let is_named = |own: &Narrowed| {
            own.bindings.contains(&binding.id) || identifiers(text).any(|word| own.names.contains(word))
        };
        self.has_lead(&binding.rule, &binding.driver.function)
            || self.0.as_ref().is_some_and(is_named)
            || code.function(&binding.driver.function).is_none()
    }
}

impl Base {
    /// Runs the failing tests on the base's code, and moves those that fail there too out of the findings.
    pub(crate) fn compare(
        &self,
        checked: &mut Checked,
        reach: Reach,
        setup: &Setup,
        monitor: &Monitor,
    ) -> Result<(), LanguageError> {
        let earlier = match self.run_failing_tests(checked, setup, monitor) {
            Err(LanguageError::Cancelled) => return Err(LanguageError::Cancelled),
            Err(cause) => {
                checked.report.warnings.push(format!("Every finding counts as new, because at the base {cause}"));
                Report::default()
            }
            Ok(report) => report,
        };
        let report = &mut checked.report;
        let quoted: HashSet<_> = self.knowledge.requirements.iter().map(|it| &it.quote).collect();
        let (failed, failing) = (failures(&earlier), failures(report));
        let is_old = |finding: &Finding| {
            let has_failed = |scenario, inputs| failed.get(scenario).is_some_and(|all| all.contains(inputs));
            let has_all_failed = |id| failing.get(id).into_iter().flatten().all(|inputs| has_failed(id, inputs));
            // Its scenarios can hold a second finding, which may be the new one.
            let is_no_worse =
                [&earlier.findings, &earlier.waived, &earlier.unconfirmed].into_iter().flatten().any(|old| {
                    old.id == finding.id
                        && old.failing_cases >= finding.failing_cases
                        && old.case.inputs == finding.case.inputs
                });
            let has_expired = matches!(finding.triage, Some(Decision::Known { .. }));
            !has_expired
                && finding.quotes.iter().all(|quote| quoted.contains(&quote.text))
                && (is_no_worse || finding.scenarios.iter().all(has_all_failed))
        };
        let (preexisting, new) = report.findings.iter().cloned().partition(is_old);
        report.findings = new;
        report.scope = Some(Scope { base: self.commit.clone(), reached: reach.functions, preexisting });
        report.coverage.retain(|it| it.cases > 0);
        Ok(())
    }

    fn run_failing_tests(&self, checked: &Checked, setup: &Setup, monitor: &Monitor) -> Result<Report, LanguageError> {
        let Checked { report, .. } = checked;
        if report.findings.is_empty() {
            return Ok(Report::default());
        }
        monitor.log(format!("Trying the failing tests on {:.10}", self.commit));
        let mut knowledge = checked.knowledge.clone();
        let scenarios = report.findings.iter().flat_map(|it| &it.scenarios).filter_map(|id| knowledge.scenario(id));
        let bindings: HashSet<_> = scenarios.map(|it| it.binding.clone()).collect();
        let undone = report.renames.iter().map(|it| Rename { from: it.to.clone(), to: it.from.clone(), ..it.clone() });
        rename(&mut knowledge, &undone.collect_vec());
        knowledge.bindings.retain(|it| bindings.contains(&it.id));
        // A driver that followed a new signature would not build there.
        for binding in &mut knowledge.bindings {
            let earlier = self.knowledge.binding(&binding.id).filter(|old| old.review.basis != binding.review.basis);
            earlier.into_iter().for_each(|old| binding.clone_from(old));
        }
        let functions = knowledge.bindings.iter().map(|it| it.driver.function.clone()).collect();
        let (focus, quiet) =
            (Focus(Some(Narrowed { functions, ..Narrowed::default() })), monitor.with_listener(|_| {}));
        let (code, mut bench) = open(&self.repositories, setup, true, &quiet)?;
        let (meanings, options) = (&Meanings::new(None), &RunOptions::default());
        let testing = Testing { code: &code, claims: &[], meanings, options, focus: &focus, monitor: &quiet };
        Ok(testing.run(&knowledge, bench.as_mut(), &mut |_, _| Ok(Vec::new()))?.report)
    }
}

/// The inputs of each scenario's failing cases.
fn failures(report: &Report) -> HashMap<&ScenarioId, HashSet<&String>> {
    let results = report.scenarios.iter();
    results
        .map(|it| {
            (&it.scenario, it.cases.iter().filter(|case| case.verdict.is_failure()).map(|case| &case.inputs).collect())
        })
        .collect()
}
