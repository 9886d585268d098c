//! Binds a figure that a note changed, by finding a call in which the result shows it, or the one that it replaced.

use std::rc::Rc;

use itertools::Itertools;
use proviso_domain::{Arguments, CodeValue, Decimal, Observation, OutputBinding};
use proviso_rules::{Expected, Expr, Quantity, Table, Unit, Value};

use super::super::landmarks::Landmarks;
use super::super::survey::{amount, overlaid, with};
use super::super::{Fit, Subject, Trial, schedules};
use super::number;
use crate::harness::{Harness, Kind, Output, Slot};
use crate::translate::{Translator, meets};

/// With these for arguments, a product shows the digits of its one other factor.
const POWERS: [i64; 4] = [1, 100, 10_000, 1_000_000];
const MAX_SETTINGS: usize = 24;
/// Of the calls that show the figure, those that are examined.
const MAX_SIGHTINGS: usize = 12;

/// The figure, and the one that it replaced.
fn figures(table: &Table) -> Option<[&Quantity; 2]> {
    table.rows[0].clauses().filter_map(|clause| clause.formula().and_then(Expr::literal)).collect_array()
}

fn holds(landmarks: &Landmarks<'_>, figure: &Quantity) -> bool {
    let is_evident =
        landmarks.has_alone(figure) || landmarks.kinship() >= if landmarks.has_telling(figure) { 1 } else { 3 };
    landmarks.has(figure) && is_evident && !landmarks.is_rivalled(figure, |_| true)
}

/// Whether the likeliest function that has either figure has the new one. The old is then suspect only where no
/// other sentence has it.
pub fn is_current<'h, 'a: 'h>(subject: &Subject<'_>, harnesses: impl Iterator<Item = &'h Rc<Harness<'a>>>) -> bool {
    let held = |harness: &Rc<Harness<'_>>| {
        let landmarks = Landmarks::new(subject, harness);
        figures(subject.table)?.into_iter().position(|figure| holds(&landmarks, figure))
    };
    harnesses.filter_map(held).next() == Some(0)
}

pub fn suits(subject: &Subject<'_>, output: &Output, landmarks: &Landmarks<'_>, is_current: bool) -> bool {
    let is_amount = output.is_number() || output.slot.as_ref().is_some_and(|slot| slot.kind == Kind::Instant);
    let is_held = |[current, former]: [&Quantity; 2]| {
        holds(landmarks, current) || holds(landmarks, former) && (!is_current || landmarks.has_alone(former))
    };
    is_amount && figures(subject.table).is_some_and(is_held)
}

pub(super) fn fit(trial: &mut Trial<'_, '_>) -> Option<Fit> {
    let ([current, former], calls) = (figures(trial.subject.table)?, calls(trial));
    let observed = trial.survey.observe(&calls);
    let mut binding = trial.sketch().binding;
    let forms = schedules::forms(&trial.sketch(), trial.output);
    for figure in [current, former].into_iter().filter(|figure| holds(trial.landmarks, figure)) {
        let mut sightings = Vec::new();
        for (call, seen) in calls.iter().zip(&observed).filter(|(call, seen)| is_own_work(call, seen)) {
            let mut forms = forms.iter().cloned().chain(as_factor(figure, seen));
            let form = forms.find(|form| {
                binding.output = form.clone();
                let translator =
                    Translator { index: trial.subject.index, table: trial.subject.table, binding: &binding };
                let assertion =
                    |it: &Quantity| translator.assertion(&Expected::Value(Value::Amount(it.base)), call).ok();
                assertion(figure).is_some_and(|own| meets(&own, seen, None))
                    && assertion(current).zip(assertion(former)).is_some_and(|(new, old)| new != old)
            });
            sightings.extend(form.map(|form| (call, form)));
        }
        let slots = &trial.harness.slots;
        let steady = trial.survey.find(
            sightings.into_iter().take(MAX_SIGHTINGS),
            |(call, _)| [(*call).clone()].into_iter().chain(halved_and_doubled(slots, call)).collect(),
            |_, seen| is_steady(seen),
        );
        if let Some((call, form)) = steady {
            return Some(trial.fitted(trial.binding(call.clone(), form), figure == former));
        }
        if let Some((call, scale)) = as_ceiling(trial, figure, &calls) {
            return Some(trial.fitted(trial.binding(call, OutputBinding::Scaled { scale }), figure == former));
        }
    }
    None
}

/// A call in which a count is cut down to the figure, with what each one of it gives.
fn as_ceiling(trial: &mut Trial<'_, '_>, figure: &Quantity, calls: &[Arguments]) -> Option<(Arguments, Decimal)> {
    let counts = trial.harness.slots.iter().filter(|slot| slot.is_number() && !slot.holds_money()).collect_vec();
    let levels =
        |(call, slot): &(&Arguments, &&Slot)| [1, 2, POWERS[2]].map(|it| with(call, slot.name(), number(it))).to_vec();
    let is_cut = |seen: &[Observation]| match seen.iter().filter_map(amount).collect_array() {
        Some([one, two, many]) => {
            !one.is_zero() && two == one * Decimal::TWO && Some(many) == one.checked_mul(figure.amount())
        }
        None => false,
    };
    let candidates =
        calls.iter().cartesian_product(&counts).take(MAX_SETTINGS * 8).filter(|_| figure.amount() > Decimal::TWO);
    let [one, _, many] =
        trial.survey.find(candidates, levels, |_, seen| is_cut(seen)).map(|it| levels(&it))?.try_into().ok()?;
    Some((many, amount(&trial.survey.observe(&[one])[0])?))
}

/// Round amounts and midnights, under each setting of the switches.
fn calls(trial: &mut Trial<'_, '_>) -> Vec<Arguments> {
    let slots = &trial.harness.slots;
    let at_midnight = |mut setting: Arguments| {
        for value in setting.values_mut() {
            if let CodeValue::Instant(instant) = value {
                *instant = instant.start_of_day();
            }
        }
        setting
    };
    let settings = trial.settings_and_flips().into_iter().flat_map(|it| [at_midnight(it.clone()), it]);
    let amounts = slots.iter().filter(|slot| slot.is_number() || slot.kind == Kind::Duration).collect_vec();
    let all_at = |power| amounts.iter().map(|slot| (slot.name().to_owned(), round(slot, power))).collect::<Arguments>();
    let one_large = amounts
        .iter()
        .cartesian_product([0, 1, 100])
        .map(|(slot, rest)| with(&all_at(rest), slot.name(), round(slot, if rest == 0 { 10_000 } else { POWERS[3] })));
    let mut levels = POWERS.map(all_at).into_iter().chain(one_large).collect_vec();
    // A service's other amounts must stay as they were found, or it refuses.
    levels.extend([Arguments::new()].into_iter().filter(|_| trial.harness.has_fakes));
    let settings = settings.unique_by(|it| overlaid(it, &levels[0])).take(MAX_SETTINGS).collect_vec();
    settings.iter().cartesian_product(&levels).map(|(setting, level)| overlaid(setting, level)).unique().collect()
}

/// A rate is seldom for less than an hour.
fn round(slot: &Slot, power: i64) -> CodeValue {
    let is_minutes = slot.words.iter().any(|word| word == "minutes");
    match slot.kind {
        Kind::Duration => CodeValue::Seconds(Decimal::from(power.min(10_000) * 3600)),
        _ => CodeValue::Number(Decimal::from(if is_minutes { power * 60 } else { power })),
    }
}

/// A function that hands back an argument shows nothing.
fn is_own_work(call: &Arguments, seen: &Observation) -> bool {
    matches!(seen, Observation::Returned(Some(value)) if !call.values().contains(value))
}

/// The power of ten that makes the result of the figure.
fn as_factor(figure: &Quantity, seen: &Observation) -> Option<OutputBinding> {
    let is_power = |it: &Decimal| it.normalize().mantissa().to_string().trim_end_matches('0') == "1";
    let is_rate = matches!(figure.unit, Unit::Percent | Unit::Money(_) | Unit::Named(_) | Unit::Plain);
    let scale = amount(seen)?.checked_div(figure.amount()).filter(is_power)?.normalize();
    (is_rate && !is_power(&figure.amount())).then_some(OutputBinding::Scaled { scale })
}

fn halved_and_doubled(slots: &[Slot], call: &Arguments) -> Vec<Arguments> {
    let amounts =
        slots.iter().filter(|slot| slot.is_number()).filter_map(|it| Some((it, call.get(it.name())?.amount()?)));
    let large = amounts.filter(|(_, at)| *at >= Decimal::ONE_HUNDRED);
    let moved = large.flat_map(|(slot, at)| [at / Decimal::TWO, at * Decimal::TWO].map(|to| (slot, to.floor())));
    moved.map(|(slot, to)| with(call, slot.name(), CodeValue::Number(to))).collect()
}

/// Near a floor or a ceiling, the other figure would not show in the same way. So each amount must move the result in
/// a straight line, or not at all.
fn is_steady(seen: &[Observation]) -> bool {
    let Some(own) = amount(&seen[0]) else { return true };
    let is_straight = |(half, double): (&Observation, &Observation)| {
        let bend = amount(half).zip(amount(double)).map(|(half, double)| double - own - Decimal::TWO * (own - half));
        bend.is_none_or(|bend| bend.abs() * Decimal::from(50) <= own.abs())
    };
    seen[1..].iter().tuples().all(is_straight)
}
