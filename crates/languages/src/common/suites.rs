//! Writes suites as test files, and runs them.
//!
//! The runner says whether a test passes. The probe, which has made the same call, says why it does not, and which
//! calls would hang the runner or kill it.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;
use proviso_domain::{Observation, TestFile, TestName, Verdict};

use super::bench::{CommonBench, DIED};
use super::worker::Reply;
use super::{Placement, Results, Test, Writer, literal_text, messages};
use crate::{Bench, LanguageError, Probe, Suite, TestOutcome, TestRun};

/// A file, with the place of each test that is to run among the outcomes.
struct Draft {
    placement: Placement,
    file: TestFile,
    tests: Vec<(usize, usize)>,
}

impl CommonBench {
    pub(super) fn test(&self, suites: &[Suite], probes: Vec<Result<Probe, String>>) -> Result<TestRun, LanguageError> {
        let (mut outcomes, mut by_file) = (Vec::new(), BTreeMap::<String, Vec<usize>>::new());
        for (at, (suite, probe)) in suites.iter().zip(probes).enumerate() {
            outcomes.push(self.forecast(suite, &probe)?);
            if let (Ok(_), Ok(function)) = (probe, self.function(&suite.driver)) {
                by_file.entry(self.place(function).file).or_default().push(at);
            }
        }
        let mut names = HashSet::new();
        let mut drafts = by_file.values().map(|own| self.file(suites, own, &mut outcomes, &mut names)).collect_vec();
        self.format(drafts.iter_mut().map(|draft| &mut draft.file))?;
        drafts.iter().try_for_each(|draft| self.workshop.write(&draft.file))?;
        let mut files = Vec::new();
        for (unit, drafts) in drafts.iter().into_group_map_by(|draft| &draft.placement.unit) {
            let errors = self.kit.compile(&self.workshop, unit, &drafts.iter().map(|it| &it.file).collect_vec())?;
            let built = drafts.iter().map(|it| &it.file).filter(|it| !errors.contains_key(&it.path)).collect_vec();
            let ran = if built.is_empty() { None } else { self.kit.run(&self.workshop, unit, &built)? };
            for draft in drafts {
                let error = errors.get(&draft.file.path);
                let mut has_run = draft.tests.is_empty();
                for (suite, case) in &draft.tests {
                    let outcome = &mut outcomes[*suite][*case];
                    match error
                        .is_none()
                        .then(|| self.result(draft, &outcome.test.name, ran.as_ref().map(|it| &it.0)))
                        .transpose()?
                        .flatten()
                    {
                        Some(None) => {
                            (outcome.verdict, outcome.output, has_run) = (Verdict::Agrees, String::new(), true)
                        }
                        Some(Some(message)) => (outcome.output, has_run) = (self.message(&message), true),
                        None if error.is_some() => {
                            (outcome.verdict, outcome.output) =
                                (Verdict::DidNotBuild, self.message(&messages(&errors[&draft.file.path])))
                        }
                        None => {
                            (outcome.verdict, outcome.output) =
                                (Verdict::DidNotRun, ran.as_ref().map(|it| it.1.clone()).unwrap_or_default())
                        }
                    }
                }
                files.extend(has_run.then(|| draft.file.clone()));
            }
        }
        Ok(TestRun { files: files.into_iter().sorted_by(|a, b| a.path.cmp(&b.path)).collect(), outcomes })
    }

    /// For each case, its verdict if it fails. One that has an output already must not run.
    fn forecast(&self, suite: &Suite, probe: &Result<Probe, String>) -> Result<Vec<TestOutcome>, LanguageError> {
        let cases = suite.groups.iter().flat_map(|group| &group.cases).collect_vec();
        let outcome = |verdict, output: &str| TestOutcome { test: TestName::default(), verdict, output: output.into() };
        let probe = match probe {
            Ok(probe) => *probe,
            Err(error) => return Ok(vec![outcome(Verdict::DidNotBuild, error); cases.len()]),
        };
        let calls = |case: &&'_ crate::TestCase| {
            [Some(&case.arguments), case.assertion.other()].into_iter().flatten().cloned().collect_vec()
        };
        let mut observed = self.observe(probe, &cases.iter().flat_map(calls).collect_vec())?.into_iter();
        let foreseen = |seen: Observation| match seen {
            Observation::TimedOut => Some(outcome(Verdict::TimedOut, "the call does not return")),
            Observation::NotRun => Some(outcome(Verdict::DidNotRun, "earlier calls hung, or ended the process")),
            Observation::Crashed { message, .. } if message.starts_with(DIED) => {
                Some(outcome(Verdict::FailedInSetUp, &message))
            }
            Observation::Crashed { in_focal, .. } => {
                Some(outcome(if in_focal { Verdict::Crashed } else { Verdict::FailedInSetUp }, ""))
            }
            _ => None,
        };
        let each = cases.iter().map(|case| {
            observed.by_ref().take(calls(case).len()).filter_map(foreseen).max_by_key(|it| it.output.len())
        });
        Ok(each.map(|worst| worst.unwrap_or(outcome(Verdict::Disagrees, ""))).collect())
    }

    fn file(
        &self,
        all: &[Suite],
        own: &[usize],
        outcomes: &mut [Vec<TestOutcome>],
        names: &mut HashSet<String>,
    ) -> Draft {
        let function = |at: usize| self.function(&all[at].driver).expect("its probe was built");
        let (placement, dialect) = (self.place(function(own[0])), self.kit.dialect(function(own[0])));
        let mut w = Writer::new(&self.catalog, &*dialect, function(own[0]), &placement.file);
        let (mut suites, mut running) = (Vec::new(), Vec::new());
        for (at, suite) in own.iter().map(|at| (*at, &all[*at])) {
            w.focal = function(at);
            let name = w.top.claim(&dialect.variable(&format!("drive {}", suite.title)));
            let Ok(closure) = w.driver(&name, &suite.driver) else { continue };
            let (driver, mut tests, mut comments) = (dialect.driver(&mut w, closure), Vec::new(), Vec::new());
            let cases = suite
                .groups
                .iter()
                .flat_map(|group| group.cases.iter().enumerate().map(move |(at, case)| (group, at == 0, case)));
            for (number, ((group, is_first, case), outcome)) in cases.zip(&mut outcomes[at]).enumerate() {
                let mut candidates = (1..).map(|copy| dialect.test_name(&suite.title, &case.label, copy));
                let test = candidates.find(|name| names.insert(name.clone())).expect("the names never end");
                outcome.test = TestName { file: placement.file.clone(), name: test.clone() };
                if is_first {
                    comments.clone_from(&group.comments);
                }
                match w.test_body(&name, &suite.driver, &case.arguments, &case.assertion) {
                    Ok(body) => {
                        let skipped = outcome.output.lines().next().map(literal_text);
                        running.extend(skipped.is_none().then_some((at, number)));
                        tests.push(Test { comments: std::mem::take(&mut comments), name: test, body, skipped });
                    }
                    Err(cause) => (outcome.verdict, outcome.output) = (Verdict::FailedInSetUp, cause),
                }
            }
            suites.extend((!tests.is_empty()).then(|| (suite.title.clone(), driver, tests)));
        }
        let about = format!(
            "Tests of {}, written by Proviso from the requirements that they quote.",
            function(own[0]).listing.file
        );
        let file = TestFile { path: placement.file.clone(), text: dialect.file(&mut w, &about, &suites) };
        Draft { placement, file, tests: running }
    }

    /// Nothing for a test that did not run.
    fn result(
        &self,
        draft: &Draft,
        test: &str,
        results: Option<&Results>,
    ) -> Result<Option<Option<String>>, LanguageError> {
        if let Some(results) = results {
            return Ok(results.get(test).cloned());
        }
        Ok(match self.ask(&draft.placement, &draft.file.path, Some(("test", &[test.into()])))? {
            Reply::Said(texts) if texts[0] == "passed" => Some(None),
            Reply::Said(texts) if texts[0] == "failed" => Some(Some(texts.into_iter().nth(1).unwrap_or_default())),
            _ => None,
        })
    }
}
