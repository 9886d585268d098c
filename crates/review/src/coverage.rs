//! Says of each requirement how far it is really checked, in words for someone who reads no code.

use std::collections::HashMap;

use itertools::Itertools;
use proviso_domain::CoverageStatus::{self, AwaitingReview, Drifted, Failing, PartlyChecked, Passing, Untested};
use proviso_domain::{
    Binding, Coverage, Decimal, Decision, Finding, Ground, InputBinding, Knowledge, Mark, Marking, Oracle, Report,
    Requirement, RequirementId, Rule, RuleId, Scenario, ScenarioResult, Strength, Verdict,
};
use proviso_rules::{Clause, Expr, Outcome, Quantity, Row, Table, Unit, Value};

use crate::basis::{Rulebook, scenario_basis, text_basis};
use crate::promises::unasserted;

/// A row that cites a requirement, with the scenarios that test it.
struct Claim<'a> {
    rule: &'a Rule,
    table: &'a Table,
    row: &'a Row,
    tests: Vec<Test<'a>>,
}

#[derive(Clone, Copy)]
struct Test<'a> {
    scenario: &'a Scenario,
    binding: &'a Binding,
    result: Option<&'a ScenarioResult>,
}

type Standing = (CoverageStatus, String, Option<&'static str>);

pub fn coverage(knowledge: &Knowledge, report: Option<&Report>) -> Vec<Coverage> {
    let book = Rulebook::new(knowledge);
    let bindings: HashMap<_, _> = knowledge
        .bindings
        .iter()
        .filter(|binding| !binding.review.is_rejected())
        .map(|binding| (&binding.id, binding))
        .collect();
    let results: HashMap<_, _> =
        report.iter().flat_map(|report| &report.scenarios).map(|result| (&result.scenario, result)).collect();
    let tests = knowledge.scenarios.iter().filter(|scenario| !scenario.review.is_rejected()).filter_map(|scenario| {
        let binding = *bindings.get(&scenario.binding)?;
        Some(((&binding.rule, &scenario.row), Test { scenario, binding, result: results.get(&scenario.id).copied() }))
    });
    let tests: HashMap<(&RuleId, &String), Vec<Test<'_>>> = tests.into_group_map();
    let mut claims: HashMap<RequirementId, Vec<Claim<'_>>> = HashMap::new();
    for (rule, table) in &book.rules {
        // A sentence that a note replaced is checked by the row that took its place.
        let cites = |row: &Row| row.clauses().flat_map(Clause::all_cites).unique().collect_vec();
        for (row, cite) in table.rows.iter().flat_map(|row| cites(row).into_iter().map(move |cite| (row, cite))) {
            let mut tests = tests.get(&(&rule.id, &row.label)).cloned().unwrap_or_default();
            // A result says nothing about a row that has been rewritten since.
            let basis = scenario_basis(table, row);
            tests.iter_mut().filter(|test| test.scenario.review.basis != basis).for_each(|test| test.result = None);
            claims.entry(cite).or_default().push(Claim { rule, table, row, tests });
        }
    }
    let findings = report.iter().flat_map(|report| [&report.findings, &report.waived, &report.unconfirmed]).flatten();
    let by_scenario =
        findings.flat_map(|finding| finding.scenarios.iter().map(move |id| (id, finding))).into_group_map();

    let markings: HashMap<_, _> = knowledge.markings.iter().map(|it| (&it.requirement, it)).collect();
    let mutants = report.iter().flat_map(|report| &report.mutants).into_group_map_by(|mutant| &mutant.function);

    let cover = |requirement: &Requirement| {
        let id = &requirement.id;
        let claims = claims.get(id).map_or(&[][..], Vec::as_slice);
        // A sentence that only lends a floor or a rounding to a failing row is not the one that is broken.
        let is_own = |first: &RequirementId| first == id || requirement.superseded_by.as_ref() == Some(first);
        let deciding = claims.iter().filter(|claim| claim.row.clause.cites.first().is_some_and(is_own));
        let own = deciding.flat_map(|claim| &claim.tests).filter(|test| test.is_current());
        let findings = own.filter_map(|test| by_scenario.get(&test.scenario.id)).flatten().copied();
        let findings = findings.unique_by(|finding| &finding.id).collect_vec();
        let standing = disputed(claims, &findings).unwrap_or_else(|| checked(requirement, claims, report));
        let marking = markings.get(id).and_then(|it| marked(it, standing.0, &book));
        let (status, reason, next_step) = marking.unwrap_or(standing);

        let tests = || claims.iter().flat_map(|claim| &claim.tests);
        let cases = tests().filter_map(|test| test.result).flat_map(|result| &result.cases);
        let functions = tests().filter(|test| test.is_current()).map(|test| &test.binding.driver.function).unique();
        let tried = functions.filter_map(|function| mutants.get(function)).flatten().collect_vec();
        let noticed = tried.iter().filter(|mutant| mutant.noticed_by.contains(id)).count();
        Coverage {
            requirement: id.clone(),
            status,
            reason,
            next_step: next_step.map(str::to_owned),
            cases: cases.filter(|case| case.verdict == Verdict::Agrees || case.verdict.is_failure()).count(),
            findings: findings.iter().map(|finding| finding.id.clone()).collect(),
            strength: (!tried.is_empty()).then_some(Strength { noticed, tried: tried.len() }),
        }
    };
    knowledge.requirements.iter().filter(|requirement| !book.is_set_aside(&requirement.id)).map(cover).collect()
}

impl Test<'_> {
    /// It ran with the oracle that is chosen now.
    fn is_current(&self) -> bool {
        self.result.is_some_and(|result| result.oracle == *self.scenario.chosen_oracle())
    }

    fn agrees(&self) -> bool {
        self.is_current() && self.result.is_some_and(|result| result.verdict == Verdict::Agrees)
    }

    /// Its words were matched to the code by the very figure that it expects, so its passing proves little.
    fn is_circular(&self, row: &Row) -> bool {
        let words = row.clause.when.iter().flat_map(Expr::conjuncts).filter_map(|conjunct| match conjunct {
            Expr::Name(input) => Some((input, None)),
            _ => conjunct.membership().map(|(input, members)| (input, Some(members))),
        });
        let mut choices = words
            .filter_map(|(input, members)| match self.binding.inputs.get(input)? {
                InputBinding::Choices(choices) => {
                    Some(choices.iter().filter(move |(name, _)| members.is_none_or(|members| members.contains(name))))
                }
                _ => None,
            })
            .flatten();
        !self.binding.review.is_vouched_for()
            && choices.any(|(_, choice)| choice.ground == Ground::Figure && !choice.sets.is_empty())
    }
}

/// A mark stands in for tests, and never hides what they found, unless the requirement is not due yet.
fn marked(marking: &Marking, tested: CoverageStatus, book: &Rulebook<'_>) -> Option<Standing> {
    let has_changed = !marking.basis.is_empty()
        && marking.basis != text_basis(std::slice::from_ref(&marking.requirement), &book.requirements);
    match marking.mark {
        Mark::VerifiedByHand | Mark::OwnedElsewhere if matches!(tested, Failing | Drifted | Passing) => None,
        Mark::VerifiedByHand if has_changed => Some((
            AwaitingReview,
            "The sentence has changed since it was verified by hand.".into(),
            Some("Verify it again."),
        )),
        mark if marking.note.is_empty() => Some((mark.status(), "Its findings fail no build.".into(), None)),
        mark => Some((mark.status(), marking.note.clone(), None)),
    }
}

fn disputed(claims: &[Claim<'_>], findings: &[&Finding]) -> Option<Standing> {
    let excused =
        |finding: &Finding| matches!(finding.triage, Some(Decision::Intended { .. } | Decision::OutdatedDocument));
    let example = |finding: &Finding| {
        let with = if finding.case.inputs.is_empty() { "Here".into() } else { format!("With {}", finding.case.inputs) };
        // What stands in brackets is the code's own value or message.
        let [expected, actual] =
            [&finding.case.expected, &finding.case.actual].map(|shown| shown.split(" (").next().unwrap_or(shown));
        format!("{with} the product should give {expected}, and gives {actual}.")
    };
    let mut tests = claims.iter().flat_map(|claim| &claim.tests);
    if let Some(finding) = findings.iter().find(|finding| finding.doubt.is_none() && !excused(finding)) {
        Some((Failing, example(finding), Some("A developer fixes the code or triages the finding.")))
    } else if findings.iter().any(|finding| excused(finding)) {
        Some((
            Drifted,
            "The product differs from this sentence, and the team has chosen to keep it so.".into(),
            Some("Update the document."),
        ))
    } else if tests.clone().any(|test| test.scenario.is_drifted()) {
        Some((
            Drifted,
            "A test was set to expect something other than this sentence.".into(),
            Some("A product manager confirms the change, or has it undone."),
        ))
    } else if let Some(finding) = findings.first() {
        Some((
            AwaitingReview,
            format!("A test disagrees, but may be set up wrongly. {}", example(finding)),
            Some("A developer reviews the unconfirmed finding."),
        ))
    } else if claims.iter().any(|claim| claim.rule.review.stale.is_some())
        || tests.any(|test| test.scenario.review.stale.is_some() || test.binding.review.stale.is_some())
    {
        Some((
            AwaitingReview,
            "The sentence or the code has changed since its test was reviewed.".into(),
            Some("Review what is marked stale."),
        ))
    } else {
        None
    }
}

fn checked(requirement: &Requirement, claims: &[Claim<'_>], report: Option<&Report>) -> Standing {
    let tests = || claims.iter().flat_map(|claim| &claim.tests);
    let passing = claims.iter().filter(|claim| claim.tests.iter().any(Test::agrees)).collect_vec();
    let stated = proviso_extract::figures_in(&requirement.quote);
    let used = passing.iter().flat_map(|claim| claim.row.clauses()).flat_map(|clause| clause.figures()).collect_vec();
    let examples =
        passing.iter().flat_map(|claim| &claim.table.examples).flat_map(|own| &own.values).filter_map(Value::amount);
    let examples = examples.collect_vec();
    // A rule may add 20% by taking 120%.
    let is = |own: &Quantity, figure: &Quantity| {
        let is_rest = own.unit == Unit::Percent
            && own.unit == figure.unit
            && (own.amount() - Decimal::ONE_HUNDRED).abs() == figure.amount();
        own.base == figure.base || own.amount() == figure.amount() || is_rest
    };
    let missed = stated
        .iter()
        .filter(|figure| !examples.contains(&figure.base) && !used.iter().any(|own| is(own, figure)))
        .join(", ");
    let broken = tests()
        .filter(|test| test.is_current())
        .filter_map(|test| test.result)
        .map(|result| result.verdict)
        .max()
        .filter(|verdict| *verdict != Verdict::Agrees);
    let (status, reason, next_step) = match () {
        () if claims.is_empty() => {
            (Untested, "No rule has been written from this sentence.".into(), "Write a rule for it.")
        }
        () if report.is_none() || tests().any(|test| !test.is_current()) => {
            (Untested, "Its tests have not been run as they now stand.".into(), "Start a run.")
        }
        () if broken.is_some_and(Verdict::is_failure) => (
            PartlyChecked,
            "A test that rests on it fails, in a finding about another sentence.".into(),
            "A developer settles that finding.",
        ),
        () if passing.is_empty() => match broken {
            Some(verdict) => (
                Untested,
                format!("Its test gave no answer of its own: {}.", verdict.label()),
                "A developer looks at the test in the run.",
            ),
            None => (
                Untested,
                format!("No code was found that the rule “{}” could be tried on.", claims[0].table.name),
                "A developer links the rule to a function.",
            ),
        },
        () if passing.len() < claims.len() || broken.is_some() => (
            PartlyChecked,
            format!(
                "{} of the {} rows written from it pass; the others have no passing test.",
                passing.len(),
                claims.len()
            ),
            "A developer completes the binding.",
        ),
        () if passing.iter().all(|claim| matches!(claim.row.clause.then, Outcome::ChangesWith(_))) => (
            PartlyChecked,
            "The result changes where this sentence says; what it changes to is not checked.".into(),
            "Add the outcome to its rule.",
        ),
        () if !missed.is_empty() => {
            (PartlyChecked, format!("Its tests pass, but none of them checks {missed}."), "Extend its rule.")
        }
        () if let Some(promise) = unasserted(&requirement.quote, passing.iter().map(|it| (it.table, it.row))) => (
            PartlyChecked,
            format!("Its tests pass, but none of them checks “{promise}”."),
            "Write a rule for that part.",
        ),
        () if passing.iter().any(|claim| claim.tests.iter().all(|test| test.is_circular(claim.row))) => (
            AwaitingReview,
            "Its tests pass, but a word was matched to the code only by its figure.".into(),
            "A developer approves the binding.",
        ),
        () if tests().any(|test| *test.scenario.chosen_oracle() != Oracle::Documented) => (
            Passing,
            "Its tests expect something other than this sentence, which a product manager has confirmed.".into(),
            "Update the document.",
        ),
        () if let Some(note) = &requirement.superseded_by => {
            return (Passing, format!("Its tests pass with the figure that {note} puts in its place."), None);
        }
        () => return (Passing, Coverage::AS_WRITTEN.into(), None),
    };
    (status, reason, Some(next_step))
}
