//! The strength check: changes each focal function a little, and sees whose passing cases then fail.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use proviso_domain::{Monitor, Mutant, Observation, RequirementId, RunEvent, Stage, TestFile};
use proviso_languages::{Bench, LanguageError, Mutants};

use crate::plan::Plan;
use crate::probing::Observations;

/// For each function. Each costs a build.
const MAX_MUTANTS: usize = 20;

/// A plan, and what its driver did on the real code.
type Test<'a> = (&'a Plan<'a>, &'a Observations);

pub fn mutants<'a>(
    tests: impl Iterator<Item = Test<'a>>,
    bench: &mut dyn Bench,
    monitor: &Monitor,
) -> Result<Vec<Mutant>, LanguageError> {
    let telling = tests.filter(|(plan, seen)| plan.all_cases().any(|planned| seen.satisfy(&planned.call)));
    let by_function = BTreeMap::from_iter(telling.into_group_map_by(|(plan, _)| &plan.binding.driver.function));
    let mut mutants = Vec::new();
    for (done, (&function, tests)) in by_function.iter().enumerate() {
        monitor.emit(RunEvent::Advanced { stage: Stage::Mutate, done, total: by_function.len() });
        let index = tests[0].0.index;
        let possible = Mutants::of(index, &index.reach(&index.functions[function], 1), MAX_MUTANTS);
        for change in &possible.changes {
            let (changed, sources) = possible.with(&[change]);
            let noticed = if bench.rewrite(function, &changed)? { noticed_by(tests, bench)? } else { None };
            bench.rewrite(function, &sources)?;
            let Some(noticed_by) = noticed else { continue };
            let line = |file: &TestFile| file.text.lines().nth(change.line as usize - 1).unwrap_or("").trim().into();
            let (file, before, after) = (change.file.clone(), line(&sources[0]), line(&changed[0]));
            mutants.push(Mutant { function: function.clone(), file, line: change.line, before, after, noticed_by });
        }
    }
    Ok(mutants)
}

/// Nothing if the changed code does not build.
fn noticed_by(tests: &[Test<'_>], bench: &mut dyn Bench) -> Result<Option<Vec<RequirementId>>, LanguageError> {
    let probes = bench.build_probes(&tests.iter().map(|(plan, _)| plan.binding.driver.clone()).collect_vec())?;
    let mut noticed = BTreeSet::new();
    for ((plan, real), probe) in tests.iter().zip(probes) {
        let Ok(mut seen) = probe.map(Observations::new) else { return Ok(None) };
        seen.gather(bench, plan.all_cases().map(|planned| &planned.call).filter(|call| real.satisfy(call)))?;
        for part in &plan.parts {
            let mut passed = part.cases.iter().map(|planned| &planned.call).filter(|call| real.satisfy(call));
            if passed.any(|call| *seen.of(&call.arguments) != Observation::NotRun && !seen.satisfy(call)) {
                noticed.extend(part.quotes.iter().map(|quote| quote.requirement.clone()));
            }
        }
    }
    Ok(Some(noticed.into_iter().collect()))
}
