//! Finds a call whose result shows a figure, in such a way that another figure in its place would show too.

use itertools::Itertools;
use proviso_domain::{Arguments, Binding, CodeValue, Decimal, Observation, OutputBinding};
use proviso_rules::{Expected, Quantity, Unit, Value};

use super::super::survey::{amount, overlaid, with};
use super::super::{Trial, schedules, slot_scales};
use super::number;
use crate::harness::{Contrast, Kind, Slot};
use crate::translate::{Translator, meets};
use crate::units::{is_everyday, spellings};

/// With these for arguments, a product shows the digits of its one other factor.
const POWERS: [i64; 4] = [1, 100, 10_000, 1_000_000];
const MAX_SETTINGS: usize = 24;
/// Of the calls that show the figure, those that are examined.
const MAX_SIGHTINGS: usize = 12;
const MAX_FIGURES: usize = 8;

/// `both` are the new figure and the old, which the binding must tell apart.
pub(super) fn find(trial: &mut Trial<'_, '_>, figure: &Quantity, both: [&Quantity; 2]) -> Option<Binding> {
    let calls = calls(trial);
    let scaled = |trial: &Trial<'_, '_>, (call, scale)| trial.binding(call, OutputBinding::Scaled { scale });
    as_result(trial, figure, both, &calls)
        .or_else(|| as_ceiling(trial, figure, &calls).map(|found| scaled(trial, found)))
        .or_else(|| as_first_step(trial, figure, &calls).map(|found| scaled(trial, found)))
        .or_else(|| as_difference(trial, figure, &calls))
}

/// The result is the figure, a share by it, or its product with a round amount.
fn as_result(
    trial: &mut Trial<'_, '_>,
    figure: &Quantity,
    [current, former]: [&Quantity; 2],
    calls: &[Arguments],
) -> Option<Binding> {
    let (observed, mut binding) = (trial.survey.observe(calls), trial.sketch().binding);
    let (forms, mut sightings) = (schedules::forms(&trial.sketch(), trial.output), Vec::new());
    for (call, seen) in calls.iter().zip(&observed).filter(|(call, seen)| is_own_work(call, seen)) {
        let mut forms = forms.iter().cloned().chain(as_factor(trial, figure, seen));
        let form = forms.find(|form| {
            binding.output = form.clone();
            let translator = Translator { index: trial.subject.index, table: trial.subject.table, binding: &binding };
            let assertion = |it: &Quantity| translator.assertion(&Expected::Value(Value::Amount(it.base)), call).ok();
            assertion(figure).is_some_and(|own| meets(&own, seen, None))
                && assertion(current).zip(assertion(former)).is_some_and(|(new, old)| new != old)
        });
        sightings.extend(form.map(|form| (call, form)));
    }
    let slots = &trial.harness.slots;
    let (call, form) = trial.survey.find(
        sightings.into_iter().take(MAX_SIGHTINGS),
        |(call, _)| [(*call).clone()].into_iter().chain(halved_and_doubled(slots, call)).collect(),
        |_, seen| is_steady(seen),
    )?;
    Some(trial.binding(call.clone(), form))
}

/// Past an allowance, one unit more gives the figure and two give twice that. Both are figures of the code, or 1.
fn as_first_step(trial: &mut Trial<'_, '_>, figure: &Quantity, calls: &[Arguments]) -> Option<(Arguments, Decimal)> {
    let (harness, scales) = (trial.harness, slot_scales(trial.output.slot.as_ref()?, &figure.unit));
    let own = |slot: &Slot| {
        let held = harness.reach.figures.iter().sorted_by_key(|(_, depth)| **depth).map(|(it, _)| *it);
        let like = held.filter(|it| matches!(it, CodeValue::Seconds(_)) == (slot.kind == Kind::Duration));
        like.filter_map(CodeValue::amount)
            .filter(|it| *it > Decimal::ONE && *it < Decimal::from(u32::MAX))
            .take(MAX_FIGURES)
            .collect_vec()
    };
    let measures = harness.slots.iter().filter(|it| it.is_number() && !it.holds_money() || it.kind == Kind::Duration);
    let stairs = measures.flat_map(|slot| {
        let units = [Decimal::ONE].into_iter().chain(own(slot)).cartesian_product(own(slot));
        units.filter(|(unit, free)| unit <= free).map(move |(unit, free)| (slot, free, unit)).collect_vec()
    });
    let is_large = |call: &&Arguments| call.values().all(|it| it.amount().is_none_or(|it| it >= POWERS[3].into()));
    let ample = calls.iter().filter(is_large).chain(calls.first()).take(MAX_SIGHTINGS).filter(|_| !harness.has_fakes);
    let climb = |(call, (slot, free, unit)): &(&Arguments, (&Slot, Decimal, Decimal))| {
        let value = if slot.kind == Kind::Duration { CodeValue::Seconds } else { CodeValue::Number };
        [0, 1, 2].map(|units| with(call, slot.name(), value(free + unit * Decimal::from(units)))).to_vec()
    };
    let scale = |seen: &[Observation]| {
        let [none, one, two] = seen.iter().filter_map(amount).collect_array()?;
        let is_straight = none.is_zero() && two == one * Decimal::TWO;
        scales.iter().copied().find(|scale| is_straight && Some(one) == figure.amount().checked_mul(*scale))
    };
    let found = climb(
        &trial.survey.find(ample.cartesian_product(stairs.collect_vec()), climb, |_, seen| scale(seen).is_some())?,
    );
    Some((found[1].clone(), scale(&trial.survey.observe(&found))?))
}

/// A yes/no adds the figure to a total, or takes it off.
fn as_difference(trial: &mut Trial<'_, '_>, figure: &Quantity, calls: &[Arguments]) -> Option<Binding> {
    let (harness, scales) = (trial.harness, slot_scales(trial.output.slot.as_ref()?, &figure.unit));
    let flags =
        harness.slots.iter().filter(|it| it.is_flag() && it.is_option() && matches!(figure.unit, Unit::Money(_)));
    let sides = |(call, slot): &(&Arguments, &Slot)| {
        [true, false].map(|it| with(call, slot.name(), CodeValue::Bool(it))).to_vec()
    };
    let scale = |seen: &[Observation]| {
        let [on, off] = seen.iter().filter_map(amount).filter(|it| !it.is_zero()).collect_array()?;
        scales.iter().find(|it| figure.amount().checked_mul(**it) == Some((on - off).abs())).map(|it| (*it, on > off))
    };
    let candidates = calls.iter().take(MAX_SETTINGS * 4).cartesian_product(flags.collect_vec());
    let found @ (call, slot) = trial.survey.find(candidates, sides, |_, seen| scale(seen).is_some())?;
    let (scale, adds) = scale(&trial.survey.observe(&sides(&found)))?;
    let contrast =
        Contrast { parameter: slot.parameter.clone(), greater: CodeValue::Bool(adds), lesser: CodeValue::Bool(!adds) };
    let mut binding = trial.binding(call.clone(), OutputBinding::Scaled { scale });
    binding.driver = harness.contrasting_driver(trial.output, &contrast);
    binding.defaults.remove(slot.name());
    Some(binding)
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

/// What the figure is multiplied by: a power of ten, or for a percentage another of the code's figures.
fn as_factor(trial: &Trial<'_, '_>, figure: &Quantity, seen: &Observation) -> Option<OutputBinding> {
    let is_power = |it: &Decimal| it.normalize().mantissa().to_string().trim_end_matches('0') == "1";
    let is_base = |it: &Decimal| {
        let base = CodeValue::Number((it * Decimal::ONE_HUNDRED).normalize());
        let is_another = !is_everyday(&base) && !spellings(figure).contains(&base);
        figure.unit == Unit::Percent && is_another && trial.harness.reach.figures.contains_key(&base)
    };
    let is_rate = matches!(figure.unit, Unit::Percent | Unit::Money(_) | Unit::Named(_) | Unit::Plain);
    let scale = amount(seen)?.checked_div(figure.amount()).filter(|it| is_power(it) || is_base(it))?.normalize();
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
