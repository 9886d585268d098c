//! Says why a failing case may not be the code's fault, which leaves its finding unconfirmed.

use itertools::Itertools;
use proviso_bind::{Gap, has_figure, other_settings, show_arguments};
use proviso_domain::{Arguments, Assertion, Observation, Oracle, RequirementId};
use proviso_languages::LanguageError;
use proviso_rules::{Clause, Expected, Expr, Outcome, Row, Space, Table, Type};

use crate::causes::Failure;
use crate::findings::{Judge, agreeing, changed};
use crate::oracles::FORMER_FIGURE;
use crate::plan::Planned;

impl Judge<'_> {
    pub(crate) fn doubt(
        &mut self,
        space: &Space<'_>,
        failure: &Failure<'_>,
        controlled: bool,
    ) -> Result<Option<String>, LanguageError> {
        let (plan, Planned { case, call }) = (self.plan, failure.planned);
        let (review, translator) = (&plan.binding.review, plan.translator());
        // What a person chose to expect may be out of date; what the engine reads from today's text is not.
        let scenario = failure.part.scenario;
        let stale_rule = self.rule.review.stale.as_ref().filter(|_| self.rule.review.is_kept());
        let stale_choice = scenario.review.stale.as_ref().filter(|_| *scenario.chosen_oracle() != Oracle::Documented);
        if let Some(why) = stale_rule.or(stale_choice) {
            return Ok(Some(format!("It awaits review. {why}")));
        }
        if scenario.oracle.is_none() && plan.documented.is_unclear(failure.part.row, case) {
            return Ok(Some("The sentence can be read either way on this input; choose an oracle.".into()));
        }
        if review.is_vouched_for() {
            return Ok(None);
        }
        let uncontrolled = (!controlled)
            .then(|| "No neighbouring case passes, so the driver may be at fault; try it, then approve it.".into());
        // The rest of these doubts are about the engine's guesses.
        if review.is_by_model() {
            return Ok(review.stale.as_ref().map(|why| format!("It awaits review. {why}")).or(uncontrolled));
        }
        if self.is_passed_over() {
            return Ok(Some(
                "A model wrote this section's rules, and none from this sentence; review the engine's.".into(),
            ));
        }
        // It holds whatever the other arguments, and its binding was chosen with that in mind.
        if self.is_unconditional() {
            return Ok(uncontrolled);
        }
        if translator.cannot_tell(failure.part.row, &case.inputs) {
            return Ok(Some("What sets this row apart from the others sets nothing in the code.".into()));
        }
        if let Some(parameter) = translator.running_count().filter(|_| case.expected == Expected::Accepted) {
            return Ok(Some(format!("`{parameter}` may count those before this one, and then the code is right.")));
        }
        for inputs in space.neighbours(&case.inputs) {
            if let (Err(Gap::Unbound(word)), Some(expected)) =
                (translator.arguments(&inputs), plan.chosen.expects(&inputs))
                && self.gives(&expected, &call.arguments)
            {
                return Ok(Some(format!("“{word}” is unbound, and the code's answer is the documented one for it.")));
            }
        }
        if let Some(doubt) = self.misplaced_figure(failure) {
            return Ok(Some(doubt));
        }
        if let Some(word) = self.unbound_exception(failure) {
            return Ok(Some(format!("“{word}” is unbound, and the code's answer is that of its exception.")));
        }
        if let Some(setting) = self.excusing_setting(failure)? {
            return Ok(Some(format!(
                "The code agrees with {}, which the rule does not speak of.",
                show_arguments(&setting)
            )));
        }
        Ok(uncontrolled)
    }

    /// In a rule that the function was recognised by other rows of, a row that none of its cases bears out.
    fn misplaced_figure(&self, failure: &Failure<'_>) -> Option<String> {
        let (plan, row) = (self.plan, failure.part.row);
        let own = plan.parts.iter().filter(|part| part.row.label == row.label).flat_map(|part| &part.cases);
        let has_values = plan.documented.rows.iter().any(|it| it.label != row.label && it.clause.formula().is_some());
        let is_former = agreeing(failure, FORMER_FIGURE).is_some();
        (has_values && !is_former && !own.into_iter().any(|it| self.seen.satisfy(&it.call))).then_some(())?;
        let index = plan.translator().index;
        let has = |figure| has_figure(index, index.functions.get(&plan.binding.driver.function)?, figure);
        match &row.clause.then {
            Outcome::Is(Expr::Literal(figure)) if row.clause.when.is_none() && has(figure)? => Some(format!(
                "The code has {figure} but never gives it, so the sentence may mean something else by it."
            )),
            Outcome::ChangesWith(_) if row.clauses().flat_map(Clause::figures).all(|it| has(it) == Some(false)) => {
                Some("The code has none of this row's figures, so the row may be another function's.".into())
            }
            _ => None,
        }
    }

    /// A word that no argument stands for, in a row that overrides the failing one and gives what the code does.
    fn unbound_exception(&self, failure: &Failure<'_>) -> Option<String> {
        let (table, Planned { case, call }) = (&self.plan.chosen, failure.planned);
        let stronger = table.rows.iter().filter(|row| row.overrides.contains(&failure.part.row.label));
        let matching = stronger.filter(|row| {
            let unconditional = Clause { when: None, ..row.clause.clone() };
            unconditional.expects(&case.inputs).is_some_and(|expected| self.gives(&expected, &call.arguments))
        });
        let mut asked =
            matching.flat_map(|row| row.clause.when.iter().flat_map(Expr::names)).filter_map(|it| table.input(it));
        let translator = self.plan.translator();
        asked
            .find(|it| it.ty == Type::YesNo && translator.settings(it, &true.into()).is_err())
            .map(|it| it.name.clone())
    }

    /// Whether the rule is a claim that holds whatever the arguments that it does not speak of.
    pub(crate) fn is_unconditional(&self) -> bool {
        let is_qualified = |row: &Row| matches!(row.clause.then, Outcome::Is(_) | Outcome::ChangesWith(_));
        self.rule.is_claim && self.rule.review.is_by_engine() && !self.plan.documented.rows.iter().any(is_qualified)
    }

    /// Whether the rule is the engine's, unreviewed, in a section that a model has written rules for.
    fn is_passed_over(&self) -> bool {
        let place =
            |id: &RequirementId| self.knowledge.requirement(id).map(|it| (&it.place.document, &it.place.section));
        let own = self.plan.documented.cites().first().and_then(place);
        let by_model = self.knowledge.rules.iter().filter(|rule| rule.review.is_by_model());
        let mut cited = by_model.filter_map(|rule| rule.text.parse::<Table>().ok()?.cites().first().and_then(place));
        !self.rule.review.is_kept() && !self.plan.documented.is_machine && cited.any(|theirs| Some(theirs) == own)
    }

    /// Other values for the parameters that the rule leaves free, under which this case passes and others still do.
    fn excusing_setting(&mut self, failure: &Failure<'_>) -> Result<Option<Arguments>, LanguageError> {
        let (plan, translator) = (self.plan, self.plan.translator());
        let own = |planned: &Planned| -> Arguments {
            let settings = plan
                .documented
                .inputs
                .iter()
                .filter_map(|input| translator.settings(input, planned.case.inputs.get(&input.name)?).ok());
            settings.flatten().collect()
        };
        // A setting that makes the code refuse everything, or answer nothing, meets some assertions by accident.
        let assertion = &failure.planned.call.assertion;
        let telling = match assertion {
            Assertion::Returns(value) => value.amount().is_some_and(|amount| !amount.is_zero()),
            _ => matches!(assertion, Assertion::DiffersFrom(_)),
        };
        let differs = |other: &&Planned| other.call.assertion != *assertion && self.seen.satisfy(&other.call);
        let witness = plan.all_cases().find(differs).filter(|_| !telling);
        let settings = other_settings(&translator, &own(failure.planned));
        let calls = |setting: &Arguments| {
            [Some(failure.planned), witness]
                .into_iter()
                .flatten()
                .map(|planned| {
                    changed(
                        &changed(&planned.call, setting),
                        &own(planned).into_iter().filter(|(name, _)| setting.contains_key(name)).collect(),
                    )
                })
                .collect_vec()
        };
        self.seen.gather(self.bench, &settings.iter().flat_map(calls).collect_vec())?;
        let answered = !matches!(self.seen.of(&failure.planned.call.arguments), Observation::NotRun);
        Ok(settings.into_iter().find(|setting| {
            answered && !setting.is_empty() && calls(setting).iter().all(|call| self.seen.satisfy(call))
        }))
    }
}
