//! Binds two neighbouring values at which the result, or what the last unit adds to it, must be the same.

use itertools::Itertools;
use proviso_domain::{Arguments, Decimal, InputBinding, Observation};
use proviso_rules::{Expr, Operator, Quantity};

use super::super::edges::{Step, measure, ways};
use super::super::ladders::Ladder;
use super::super::landmarks::Landmarks;
use super::super::survey::{amount, overlaid};
use super::super::{Fit, Sketch, Subject, Trial};
use super::{RELATED, differ};
use crate::harness::{Harness, Output};

/// The figure, and the way to the side on which the result is level.
fn figure(subject: &Subject<'_>) -> Option<(Quantity, Decimal)> {
    let [first, second] =
        subject.table.rows[0].clause.when.as_ref()?.parts().into_iter().filter_map(Expr::literal).collect_array()?;
    Some((subject.gist?.figures().pop().unwrap_or(first).clone(), second.base - first.base))
}

pub fn suits(subject: &Subject<'_>, harness: &Harness<'_>, output: &Output, landmarks: &Landmarks<'_>) -> bool {
    let is_held = |(figure, _): (Quantity, _)| {
        landmarks.has_telling(&figure) || landmarks.has(&figure) && landmarks.kinship() > RELATED
    };
    output.is_number() && !harness.has_fakes && landmarks.kinship() > 0 && figure(subject).is_some_and(is_held)
}

/// Level from one step past the figure on, and not on the other side: where is the figure itself?
pub(super) fn fit_edge(trial: &mut Trial<'_, '_>) -> Option<Fit> {
    let (figure, step) = figure(trial.subject)?;
    let operator = if step.is_sign_negative() { Operator::AtMost } else { Operator::AtLeast };
    let rungs = [2, 1, 0, -1, -2].map(|steps| figure.base + step * Decimal::from(steps));
    // A slope that is rounded is level here and there too, but it never jumps.
    let has_a_knee = |seen: &[Observation]| match seen.iter().filter_map(amount).collect_array() {
        Some([level, near, _, sloped, further]) => {
            level == near && sloped != further && (sloped - level).abs() > (further - sloped).abs() * Decimal::from(4)
        }
        None => false,
    };
    let found = climb(trial, Ladder::of(trial, figure, rungs, operator)?, has_a_knee)?;
    let departs = differ(&found.seen[1..3]);
    let Step { mut sketch, setting, .. } = (!departs || !found.is_explained(trial)).then_some(found)?;
    sketch.binding.defaults = setting;
    Some(trial.fitted(sketch.binding, departs))
}

/// Units past the figure add another amount than those before it: what does the first of them add?
pub(super) fn fit_margin(trial: &mut Trial<'_, '_>) -> Option<Fit> {
    let (figure, step) = figure(trial.subject)?;
    let rungs = [-1, 0, 1, 2, 3].map(|steps| figure.base + step * Decimal::from(steps));
    let gains = |seen: &[Observation]| {
        let amounts: Option<Vec<_>> = seen.iter().map(amount).collect();
        amounts?.into_iter().tuple_windows().map(|(less, more)| more - less).collect_array::<4>()
    };
    let has_a_knee = |seen: &[Observation]| {
        gains(seen).is_some_and(|[before, _, second, third]| second == third && second != before && !second.is_zero())
    };
    let Step { mut sketch, setting, seen, .. } =
        climb(trial, Ladder::of(trial, figure, rungs, Operator::Greater)?, has_a_knee)?;
    let [_, first, second, _] = gains(&seen)?;
    let Some(InputBinding::Scaled { parameter, scale, .. }) = sketch.binding.inputs.values().next() else {
        return None;
    };
    // A difference of one may be rounding.
    (*scale == Decimal::ONE && (first == second || (first - second).abs() > Decimal::ONE)).then_some(())?;
    sketch.binding.driver = trial.harness.marginal_driver(trial.output, parameter);
    sketch.binding.defaults = setting;
    Some(trial.fitted(sketch.binding, first != second))
}

fn climb<'t>(
    trial: &mut Trial<'t, '_>,
    ladder: Ladder,
    has_a_knee: impl Fn(&[Observation]) -> bool,
) -> Option<Step<'t>> {
    let (start, plain) = (trial.sketch(), trial.harness.plain_arguments());
    let ample = overlaid(&plain, &super::ample(trial.harness, &[]));
    let settings = [ample].into_iter().chain(trial.settings_and_flips()).collect_vec();
    ways(&start, trial.landmarks).collect_vec().into_iter().find_map(|sketch: Sketch<'t>| {
        let calls = |setting: &Arguments| ladder.calls(&sketch, setting, &ladder.rungs);
        let found = trial.survey.find(&settings, |it| calls(it), |_, seen| seen.len() == 5 && has_a_knee(seen))?;
        let seen = trial.survey.observe(&calls(found));
        let step = Step { sketch: sketch.clone(), ladder: ladder.clone(), setting: found.clone(), seen };
        (!step.is_tied(trial)).then_some(step)
    })
}

impl Ladder {
    fn of(trial: &Trial<'_, '_>, figure: Quantity, rungs: [Decimal; 5], operator: Operator) -> Option<Self> {
        let measure = measure(&trial.sketch())?.name.clone();
        Some(Self { measure, figure, rungs, rank: super::super::ladders::Rank::Stated, operators: vec![operator] })
    }
}
