//! Tests that gave no answer, which a run must not pass over in silence.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use proviso_domain::{Binding, Code, Report, Scenario, Verdict};
use proviso_review::Rulebook;

use crate::binder::Bound;

fn is_relied_on(scenario: &Scenario) -> bool {
    (scenario.review.is_curated() || scenario.oracle.is_some()) && !scenario.review.is_rejected()
}

/// The engine's own bindings go when their functions do, which must not take a reviewed scenario with them unseen.
pub(crate) fn note_lost_tests(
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
pub(crate) fn note_problems(report: &mut Report, bound: &[&Bound], book: &Rulebook<'_>, scenarios: &[Scenario]) {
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
