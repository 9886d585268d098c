//! The strength check: changes each focal function a little, and sees whose passing cases then fail.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::RangeInclusive;

use itertools::Itertools;
use proviso_domain::{CodeIndex, FunctionId, Monitor, Mutant, Observation, RequirementId, RunEvent, Stage, TestFile};
use proviso_languages::{Bench, LanguageError, Mutation, mutations};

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
        let (sources, changes) = changes(tests[0].0.index, function);
        for (at, mutation) in changes {
            let mut changed = sources.clone();
            changed[at].text = mutation.applied_to(&sources[at].text);
            let noticed = if bench.rewrite(function, &changed)? { noticed_by(tests, bench)? } else { None };
            let Some(noticed_by) = noticed else { continue };
            let line = |file: &TestFile| file.text.lines().nth(mutation.line as usize - 1).unwrap_or("").trim().into();
            let (file, before, after) = (sources[at].path.clone(), line(&sources[at]), line(&changed[at]));
            mutants.push(Mutant { function: function.clone(), file, line: mutation.line, before, after, noticed_by });
        }
        bench.rewrite(function, &sources)?;
    }
    Ok(mutants)
}

/// The files of a function, its callees and their constants, and an even spread of changes, each with its file's place.
fn changes(index: &CodeIndex, id: &FunctionId) -> (Vec<TestFile>, Vec<(usize, Mutation)>) {
    let focal = &index.functions[id];
    let mut lines = BTreeMap::<&String, Vec<RangeInclusive<u32>>>::new();
    for function in [focal].into_iter().chain(focal.uses.calls.iter().filter_map(|id| index.functions.get(id))) {
        let (first, count) = (function.listing.line, function.listing.source.lines().count() as u32);
        lines.entry(&function.listing.file).or_default().push(first..=first + count.saturating_sub(1));
        for constant in function.uses.constants.iter().filter_map(|symbol| index.constants.get(symbol)) {
            lines.entry(&constant.extent.file).or_default().push(constant.extent.first..=constant.extent.last);
        }
    }
    let read =
        |path: &&String| Some(TestFile { path: (*path).clone(), text: fs::read_to_string(index.path_of(path)).ok()? });
    let sources = lines.keys().filter_map(read).collect_vec();
    let all = sources.iter().enumerate().flat_map(|(at, TestFile { path, text })| {
        mutations(path, text, &lines[path]).into_iter().map(move |mutation| (at, mutation))
    });
    let (all, mut chosen) = (all.collect_vec(), Vec::new());
    let count = all.len().min(MAX_MUTANTS);
    chosen.extend((0..count).map(|step| all[step * all.len() / count].clone()));
    (sources, chosen)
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
