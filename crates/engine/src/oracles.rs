//! The candidates for what a scenario should expect.

use itertools::Itertools;
use proviso_bind::Call;
use proviso_domain::{Assertion, Candidate, Observation, Oracle};
use proviso_languages::{Bench, LanguageError};
use proviso_rules::{Expected, Inputs, ReadingKind, Table};

use crate::plan::{Part, Plan, Planned, under};
use crate::probing::{Observations, compared_with};

pub const FORMER_FIGURE: &str = "The earlier figure";
pub const OTHER_EDGE: &str = "The limit on the other side";

/// A candidate that the rule's own language can state.
struct Stated {
    oracle: Oracle,
    title: &'static str,
    reason: String,
    table: Table,
    cases: Vec<Planned>,
}

/// Those of each part. The plan's cases and every candidate's are observed together, since each batch may cost a process.
pub fn candidates(
    plan: &Plan<'_>,
    bench: &dyn Bench,
    seen: &mut Observations,
) -> Result<Vec<Vec<Candidate>>, LanguageError> {
    let stated = plan.parts.iter().map(|part| stated(plan, part)).collect_vec();
    let theirs = stated.iter().flatten().flat_map(|stated| &stated.cases);
    seen.gather(bench, plan.all_cases().chain(theirs).map(|planned| &planned.call))?;
    Ok(plan.parts.iter().zip(&stated).map(|(part, stated)| offered(plan, part, stated, seen)).collect())
}

fn offered(plan: &Plan<'_>, part: &Part<'_>, stated: &[Stated], seen: &Observations) -> Vec<Candidate> {
    let documented = &stated[0];
    let disputed = documented.cases.iter().find(|planned| !seen.satisfy(&planned.call));
    let Some(witness) = disputed.or(documented.cases.first()) else { return Vec::new() };

    let mut candidates = Vec::new();
    for candidate in stated {
        // The input on which the code disagrees, if it also tells this candidate from the document.
        let examples =
            [witness].into_iter().chain(&documented.cases).chain(&candidate.cases).map(|planned| &planned.case.inputs);
        let example = examples
            .into_iter()
            .find(|inputs| candidate.says(inputs) != documented.says(inputs))
            .unwrap_or(&witness.case.inputs);
        candidates.push(Candidate {
            oracle: candidate.oracle.clone(),
            title: candidate.title.into(),
            reason: candidate.reason.clone(),
            example_inputs: plan.documented.show_inputs(example),
            example_expected: candidate.says(example),
            agrees: candidate.cases.iter().all(|planned| seen.satisfy(&planned.call)),
        });
    }
    // Code that crashes or hangs on a case has no behaviour there to expect.
    let snapshot = |planned: &Planned| {
        Some((plan.documented.show_inputs(&planned.case.inputs), as_observed(&planned.call, seen)?))
    };
    let fresh =
        documented.cases.iter().map(snapshot).collect::<Option<_>>().map(|observed| Oracle::Implemented { observed });
    // A chosen snapshot stays on offer as it was taken; a fresh one beside it shows what has changed since.
    let frozen = Some(part.scenario.chosen_oracle())
        .filter(|chosen| matches!(chosen, Oracle::Implemented { .. }) && Some(*chosen) != fresh.as_ref());
    let snapshots = [(frozen, "As implemented when chosen"), (fresh.as_ref(), "As implemented")];
    for (oracle, title) in snapshots.into_iter().filter_map(|(oracle, title)| Some((oracle?, title))) {
        let cases = plan.cases(plan.space, part.scenario, oracle);
        let Some(example) = cases.iter().find_or_first(|planned| planned.case == witness.case) else { continue };
        candidates.push(Candidate {
            oracle: oracle.clone(),
            title: title.into(),
            reason:
                "What the code returned on each case. It guards against change, and says nothing about being right."
                    .into(),
            example_inputs: plan.documented.show_inputs(&example.case.inputs),
            example_expected: match &example.call.assertion {
                Assertion::Returns(value) => plan.translator().meaning(value, &example.call.arguments),
                _ => None,
            }
            .unwrap_or_else(|| show_assertion(plan, example)),
            agrees: cases.iter().all(|planned| seen.satisfy(&planned.call)),
        });
    }
    candidates
}

/// What a planned case expects, in the rule's words with the code's value beside them.
pub fn show_assertion(plan: &Plan<'_>, Planned { case, call }: &Planned) -> String {
    match &call.assertion {
        Assertion::Returns(value) => plan.translator().show_value(value, &call.arguments),
        Assertion::Accepted => plan.documented.show_expected(&Expected::Accepted),
        Assertion::Refused => plan.documented.show_expected(&Expected::Rejected(None)),
        Assertion::DiffersFrom(_) | Assertion::SameAs(_) => {
            let Some((input, value)) = case.expected.compared_with() else {
                return plan.documented.show_expected(&case.expected);
            };
            let relation =
                if matches!(call.assertion, Assertion::SameAs(_)) { Expected::SameAs } else { Expected::DiffersFrom };
            plan.documented.show_expected(&relation(input.clone(), value.clone()))
        }
        Assertion::RefusedWith(_) | Assertion::AtLeast(_) | Assertion::AtMost(_) | Assertion::DiffersBy(..) => {
            plan.documented.show_expected(&case.expected)
        }
    }
}

/// What the code did on a planned case.
pub fn show_actual(plan: &Plan<'_>, call: &Call, seen: &Observations) -> String {
    let show = |arguments| plan.translator().show_observed(seen.of(arguments), arguments);
    match compared_with(&call.assertion).map(|other| (show(&call.arguments), show(other))) {
        Some((one, other)) if one == other => format!("{one} on both"),
        Some((one, other)) => format!("{one} against {other}"),
        None => show(&call.arguments),
    }
}

fn as_observed(call: &Call, seen: &Observations) -> Option<Assertion> {
    Some(match (seen.of(&call.arguments), &call.assertion) {
        _ if seen.satisfy(call) => call.assertion.clone(),
        (Observation::Returned(_) | Observation::Refused(_), Assertion::DiffersFrom(other)) => {
            Assertion::SameAs(other.clone())
        }
        (Observation::Returned(_) | Observation::Refused(_), Assertion::SameAs(other)) => {
            Assertion::DiffersFrom(other.clone())
        }
        (Observation::Returned(Some(value)), _) => Assertion::Returns(value.clone()),
        (Observation::Returned(None), _) => Assertion::Accepted,
        (Observation::Refused(_), _) => Assertion::Refused,
        _ => return None,
    })
}

/// "As documented" first.
fn stated(plan: &Plan<'_>, part: &Part<'_>) -> Vec<Stated> {
    let (table, row) = (plan.documented, part.row);
    let place = part.quotes.first().map_or("the rule".into(), |quote| quote.at.cite(&quote.document));
    let reading = |clause| Oracle::Reading { row: table.show_clause(clause) };
    let mut offers =
        vec![(Oracle::Documented, "As documented", format!("What {place} says: {}.", table.show_clause(&row.clause)))];
    offers.extend(row.readings.iter().map(|other| {
        let text = table.show_clause(&other.clause);
        match other.kind {
            ReadingKind::Former => {
                (reading(&other.clause), FORMER_FIGURE, format!("What held before {place} changed it: {text}."))
            }
            ReadingKind::Possible => {
                (reading(&other.clause), "Another reading", format!("The wording also allows: {text}."))
            }
        }
    }));
    let flipped = row.clause.with_boundaries_flipped();
    offers.extend(
        flipped.iter().map(|clause| {
            (reading(clause), OTHER_EDGE, format!("If the author meant: {}.", table.show_clause(clause)))
        }),
    );
    if let chosen @ (Oracle::Custom { outcome: text } | Oracle::Reading { row: text }) = part.scenario.chosen_oracle() {
        offers.push((chosen.clone(), "Custom", format!("A reviewer wrote: {text}.")));
    }
    let mut stated: Vec<Stated> = Vec::new();
    for (oracle, title, reason) in offers {
        let table = under(table, row, &oracle);
        let cases = match oracle {
            Oracle::Documented => plan.cases(plan.space, part.scenario, &oracle),
            _ => plan.cases(
                &table.space(&plan.translator().grains()).among(plan.documented_inputs()),
                part.scenario,
                &oracle,
            ),
        };
        if stated.is_empty() || !cases.is_empty() && stated.iter().all(|earlier| earlier.oracle != oracle) {
            stated.push(Stated { oracle, title, reason, table, cases });
        }
    }
    stated
}

impl Stated {
    fn says(&self, inputs: &Inputs) -> String {
        let own = self
            .cases
            .iter()
            .find(|planned| planned.case.inputs == *inputs)
            .map(|planned| planned.case.expected.clone());
        own.or_else(|| self.table.expects(inputs))
            .map_or("nothing in particular".into(), |expected| self.table.show_expected(&expected))
    }
}
