//! Finds the new claims that would only repeat a rule's finding, so that nobody settles one dispute twice.

use std::collections::HashSet;

use itertools::Itertools;
use proviso_domain::{BindingId, Knowledge, Oracle, Quote, Report, TestName, Verdict};
use proviso_languages::{Bench, LanguageError, TestOutcome};
use proviso_review::Rulebook;

use crate::plan::Part;
use crate::testing::{Probed, judge};

/// Those that fail in a function where a rule of their sentence has a confirmed finding, or another oracle.
pub(crate) fn repeating_claims(
    probed: &mut [Probed<'_>],
    book: &Rulebook<'_>,
    knowledge: &Knowledge,
    bench: &dyn Bench,
) -> Result<HashSet<BindingId>, LanguageError> {
    let earlier: HashSet<_> = knowledge.bindings.iter().map(|binding| &binding.id).collect();
    let is_claim = |it: &Probed<'_>| book.get(&it.plan.binding.rule).is_some_and(|(rule, _)| rule.is_claim);
    let fails = |it: &Probed<'_>| it.plan.all_cases().any(|planned| !it.seen.satisfy(&planned.call));
    let (claims, rules): (Vec<_>, Vec<_>) = probed.iter_mut().partition(|it| is_claim(it));
    let failing = claims.into_iter().filter(|it| !earlier.contains(&it.plan.binding.id) && fails(it));
    let failing = failing.into_group_map_by(|it| it.plan.binding.driver.function.clone());
    let mut repeating = HashSet::new();
    for rule in rules {
        let Some(claims) = failing.get(&rule.plan.binding.driver.function) else { continue };
        let disputed = disputed_quotes(rule, book, knowledge, bench)?;
        let repeats =
            claims.iter().filter(|it| it.plan.parts.iter().flat_map(|it| &it.quotes).any(|it| disputed.contains(it)));
        repeating.extend(repeats.map(|claim| claim.plan.binding.id.clone()));
    }
    Ok(repeating)
}

/// The probes stand in for the tests, which have not been written yet.
fn disputed_quotes(
    rule: &mut Probed<'_>,
    book: &Rulebook<'_>,
    knowledge: &Knowledge,
    bench: &dyn Bench,
) -> Result<Vec<Quote>, LanguageError> {
    let foreseen = rule.plan.all_cases().map(|planned| TestOutcome {
        test: TestName::default(),
        verdict: if rule.seen.satisfy(&planned.call) { Verdict::Agrees } else { Verdict::Disagrees },
        output: String::new(),
    });
    let (foreseen, mut report) = (foreseen.collect(), Report::default());
    judge(rule, foreseen, book, knowledge, bench, &mut report)?;
    let is_disputed = |part: &&Part<'_>| {
        *part.scenario.chosen_oracle() != Oracle::Documented
            || report.findings.iter().any(|finding| finding.scenarios.contains(&part.scenario.id))
    };
    let disputed = rule.plan.parts.iter().filter(is_disputed).collect_vec();
    // Two rows state the edge between them, and a claim may come from either's sentence.
    let figures = disputed.iter().flat_map(|part| part.row.clause.figures()).collect_vec();
    let shares_a_figure = |part: &&Part<'_>| part.row.clause.figures().into_iter().any(|it| figures.contains(&it));
    let neighbours = rule.plan.parts.iter().filter(shares_a_figure);
    Ok(neighbours.chain(disputed).flat_map(|part| part.quotes.clone()).collect())
}
