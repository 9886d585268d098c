//! Turns failing cases into findings: one for each cause, confirmed only when the driver is shown to be sound.

use itertools::Itertools;
use proviso_bind::{Call, other_settings, overlaid, show_arguments};
use proviso_domain::{
    Arguments, Assertion, Candidate, Control, Finding, Knowledge, Observation, Rule, ScenarioResult, TriageSubject,
    Verdict,
};
use proviso_languages::{Bench, LanguageError};
use proviso_rules::{Case, Expected, Inputs, Space};

use crate::causes::{Cause, Failure};
use crate::oracles::{FORMER_FIGURE, OTHER_EDGE, show_actual};
use crate::plan::{Plan, Planned};
use crate::probing::{Observations, compared_with};

pub(crate) const WRONG_EDGE: &str =
    "The code puts the limit itself on the other side; look for < in place of <=, or the reverse.";

/// Failing cases of one cause that are examined before it is left unconfirmed.
const MAX_EXAMINED: usize = 6;

pub struct Judge<'a> {
    pub plan: &'a Plan<'a>,
    pub rule: &'a Rule,
    pub knowledge: &'a Knowledge,
    /// One for each of the plan's parts.
    pub results: &'a [ScenarioResult],
    pub bench: &'a dyn Bench,
    pub seen: &'a mut Observations,
}

impl<'a> Judge<'a> {
    pub fn findings(&mut self) -> Result<Vec<Finding>, LanguageError> {
        let space = self.plan.chosen.space(&self.plan.translator().grains());
        let mut findings = Vec::new();
        for cause in self.causes(&space)? {
            let mut examined = Vec::new();
            for failure in cause.failures.iter().take(MAX_EXAMINED) {
                let control = self.control(&space, failure)?;
                let doubt = self.doubt(&space, failure, control.is_some())?;
                let confirmed = doubt.is_none();
                examined.push(self.finding(&cause, failure, control, doubt));
                if confirmed {
                    break;
                }
            }
            findings.extend(examined.into_iter().find_or_first(|finding| finding.doubt.is_none()));
        }
        Ok(findings)
    }

    fn finding(
        &self,
        cause: &Cause<'_>,
        failure: &Failure<'_>,
        control: Option<Control>,
        doubt: Option<String>,
    ) -> Finding {
        let (function, case) = (&self.plan.binding.driver.function, failure.result);
        let subject = &self.plan.documented.output.name;
        let name = function.as_str().rsplit('/').next().unwrap_or_default();
        let title = match (&failure.planned.case.expected, &failure.planned.call.assertion) {
            _ if case.verdict == Verdict::Crashed => format!("{name} crashes on a documented input"),
            _ if case.verdict == Verdict::TimedOut => format!("{name} does not return on a documented input"),
            (Expected::DiffersFrom(input, _), Assertion::DiffersFrom(_)) => {
                format!("{name} does not change at the documented {input}")
            }
            (Expected::SameAs(input, _), Assertion::SameAs(_)) => {
                format!("{name} gives another {subject} when only “{input}” differs")
            }
            (_, Assertion::RefusedWith(_))
                if matches!(self.seen.of(&failure.planned.call.arguments), Observation::Refused(_)) =>
            {
                format!("{name} rejects for the wrong reason")
            }
            (Expected::Rejected(_), _) => format!("{name} accepts what should be rejected"),
            (Expected::Accepted, _) => format!("{name} rejects what should be accepted"),
            _ => format!("{name} gives the wrong {subject}"),
        };
        // The engine names its rules after their output, which the title has already.
        let title =
            if self.rule.review.is_by_engine() { title } else { format!("{}: {title}", self.plan.documented.name) };
        let scenarios = [failure].into_iter().chain(&cause.failures).map(|failure| failure.part.scenario.id.clone());
        let suspect = cause.suspicion.map(|it| it.function.clone());
        let requirement = cause.failures[0].sentence().cloned().unwrap_or_default();
        let subject = TriageSubject { rule: self.rule.id.clone(), function: function.clone(), requirement, suspect };
        let guess =
            cause.suspicion.filter(|it| !it.reason.is_empty()).map(|it| format!("{} (a model's guess)", it.reason));
        Finding {
            id: subject.finding(),
            function: function.clone(),
            suspect: subject.suspect,
            title,
            rule: self.rule.id.clone(),
            scenarios: scenarios.unique().collect(),
            quotes: failure.part.quotes.clone(),
            tests: vec![case.test.clone()],
            command: self.bench.command(function, &case.test),
            case: case.clone(),
            failing_cases: cause.failures.len(),
            control,
            hint: guess.or_else(|| self.hint(failure).filter(|_| case.verdict == Verdict::Disagrees)),
            doubt,
            triage: None,
        }
    }

    fn hint(&self, failure: &Failure<'_>) -> Option<String> {
        let (table, Planned { case, call }) = (self.plan.documented, failure.planned);
        let mut beaten = table.rows.iter().filter(|row| {
            row.label != failure.part.row.label
                && !row.clause.is_relation()
                && row.clause.when.is_some()
                && row.clause.holds(&case.inputs)
        });
        if agreeing(failure, FORMER_FIGURE).is_some() {
            let note = failure.part.quotes.first()?;
            Some(format!("The code still has the figure that {} replaced.", note.at.cite(&note.document)))
        } else if agreeing(failure, OTHER_EDGE).is_some() {
            Some(WRONG_EDGE.into())
        } else {
            let other = beaten.find(|row| {
                row.clause.expects(&case.inputs).is_some_and(|expected| self.gives(&expected, &call.arguments))
            })?;
            Some(format!("The code answers as if “{}” came first.", table.show_clause(&other.clause)))
        }
    }

    pub(crate) fn gives(&self, expected: &Expected, arguments: &Arguments) -> bool {
        let assertion = self.plan.translator().assertion(expected, arguments);
        assertion.is_ok_and(|assertion| self.seen.satisfy(&Call { arguments: arguments.clone(), assertion }))
    }

    /// A passing case through the same driver that differs in one input.
    fn control(&mut self, space: &Space<'_>, failure: &Failure<'_>) -> Result<Option<Control>, LanguageError> {
        let (plan, Planned { case, call }) = (self.plan, failure.planned);
        let tested = plan.all_cases().filter(|other| one_apart(&other.case.inputs, &case.inputs)).cloned();
        let nearby = self
            .neighbours(space, failure)
            .into_iter()
            .filter_map(|case| Some(Planned { call: plan.translator().call(&case).ok()?, case }));
        let candidates = tested.chain(nearby).collect_vec();
        // Inputs that the rule leaves open prove nothing, but can show that the driver has a second answer.
        let around =
            space.neighbours(&case.inputs).into_iter().filter_map(|inputs| plan.translator().arguments(&inputs).ok());
        let around = around.map(|arguments| Call { arguments, assertion: Assertion::Accepted }).collect_vec();
        self.seen.gather(self.bench, candidates.iter().map(|planned| &planned.call).chain(&around))?;
        let passing = candidates.iter().filter(|other| other.call != *call && self.seen.satisfy(&other.call));
        if let Some(control) = passing.into_iter().find_or_first(|other| other.case.expected != case.expected) {
            let mut inputs = plan.documented.show_inputs(&control.case.inputs);
            if let Some((input, value)) = control.case.expected.compared_with() {
                inputs +=
                    &format!(" against {}", plan.documented.show_inputs(&[(input.clone(), value.clone())].into()));
            }
            // A model's driver is a sequence in which this input was put on purpose. If the code ignores it, the
            // driver has one answer, and it is enough that this is not a refusal, which any broken set-up gives.
            let is_sequence = plan.binding.review.is_by_model()
                && matches!(self.seen.of(&control.call.arguments), Observation::Returned(_));
            return Ok((self.seen.vary() || is_sequence)
                .then(|| Control { inputs, actual: show_actual(plan, &control.call, self.seen) }));
        }
        // Two calls that should agree, and that each answer, are one input apart.
        if let (Assertion::SameAs(other), Some((input, value)), true) =
            (&call.assertion, case.expected.compared_with(), self.is_unconditional())
        {
            let inputs = plan.documented.show_inputs(&[(input.clone(), value.clone())].into());
            let other = Call { arguments: other.clone(), assertion: Assertion::Accepted };
            return Ok(self.seen.vary().then(|| Control { inputs, actual: show_actual(plan, &other, self.seen) }));
        }
        // A lone row with one answer has no second case that could pass. All that can be shown is that the code
        // gives the very figure that was superseded, or answers otherwise once the row's situation is left.
        let answers = plan.all_cases().map(|planned| &planned.case.expected);
        let mut answers = answers.filter(|expected| expected.compared_with().is_none());
        if compared_with(&call.assertion).is_some() || !answers.all_equal() {
            return Ok(None);
        }
        let moved =
            other_settings(&plan.translator(), &Arguments::new()).into_iter().filter(|setting| setting.len() == 1);
        let moved = moved.map(|setting| Call { assertion: Assertion::Accepted, ..changed(call, &setting) });
        let calls = around.into_iter().chain(moved).collect_vec();
        self.seen.gather(self.bench, &calls)?;
        let is_refusal = |other: &Call| matches!(self.seen.of(&other.arguments), Observation::Refused(_));
        let answers = |other: &Call| self.seen.satisfy(other) || self.is_unconditional() && is_refusal(other);
        let control = calls
            .iter()
            .find(|other| answers(other) && self.seen.of(&other.arguments) != self.seen.of(&call.arguments));
        let outside = control.map(|control| Control {
            inputs: show_arguments(&control.arguments),
            actual: show_actual(plan, control, self.seen),
        });
        let former = agreeing(failure, FORMER_FIGURE).map(|former| Control {
            inputs: "the same call, held to the earlier figure".into(),
            actual: former.example_expected.clone(),
        });
        Ok(outside.or(former))
    }

    /// Cases that differ from the failing one in one value. For a comparison, either side may move.
    pub(crate) fn neighbours(&self, space: &Space<'_>, failure: &Failure<'_>) -> Vec<Case> {
        let (table, case) = (&self.plan.chosen, &failure.planned.case);
        let holds = |inputs: &Inputs| table.row(&failure.part.row.label).is_some_and(|row| row.clause.holds(inputs));
        let neighbour = |inputs: Inputs| match &case.expected {
            Expected::DiffersFrom(..) if holds(&inputs) => Some(Case { inputs, expected: case.expected.clone() }),
            Expected::DiffersFrom(input, _) => {
                let moved = inputs.get(input).filter(|value| case.inputs.get(input) != Some(value))?;
                Some(Case {
                    inputs: case.inputs.clone(),
                    expected: Expected::DiffersFrom(input.clone(), moved.clone()),
                })
            }
            _ => {
                let row = table.row(&failure.part.row.label).filter(|row| row.clause.is_relation());
                row.and_then(|row| space.case(row, &inputs))
                    .or(table.expects(&inputs).map(|expected| Case { inputs, expected }))
            }
        };
        space.neighbours(&case.inputs).into_iter().filter_map(neighbour).collect()
    }
}

/// The candidate of this title, if the code meets it on every case.
pub(crate) fn agreeing<'f>(failure: &Failure<'f>, title: &str) -> Option<&'f Candidate> {
    failure.scenario.candidates.iter().find(|candidate| candidate.agrees && candidate.title == title)
}

/// The call, and the one that it is compared with, under other settings.
pub(crate) fn changed(call: &Call, setting: &Arguments) -> Call {
    let assertion = match &call.assertion {
        Assertion::DiffersFrom(other) => Assertion::DiffersFrom(overlaid(other, setting)),
        Assertion::SameAs(other) => Assertion::SameAs(overlaid(other, setting)),
        Assertion::DiffersBy(other, by) => Assertion::DiffersBy(overlaid(other, setting), by.clone()),
        plain => plain.clone(),
    };
    Call { arguments: overlaid(&call.arguments, setting), assertion }
}

fn one_apart(a: &Inputs, b: &Inputs) -> bool {
    a.values().zip(b.values()).filter(|(a, b)| a != b).count() == 1
}
