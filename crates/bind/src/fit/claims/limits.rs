//! Binds floors and ceilings, and looks for what the code applies after them although the documents put it before.

use itertools::Itertools;
use proviso_domain::{Arguments, CodeValue, Decimal, Observation, OutputBinding};
use proviso_rules::{Gist, Outcome, Quantity};

use super::super::landmarks::Landmarks;
use super::super::survey::{amount, overlaid, single, with};
use super::super::{Fit, Subject, Trial, slot_scales};
use super::naming::Wording;
use super::{Pair, differ, flips, number};
use crate::harness::{Harness, Output, Slot};
use crate::mentions::Stated;
use crate::units::announced_scale;

const MAX_SETTINGS: usize = 12;
/// An amount that any limit holds back, and a limit to hold it.
const HUGE: i64 = 10_000_000;
const LIMIT: i64 = 50_000;

pub fn suits(subject: &Subject<'_>, harness: &Harness<'_>, output: &Output, landmarks: &Landmarks<'_>) -> bool {
    let has_figure = || figure(subject).is_some_and(|it| landmarks.has(it) && !landmarks.is_rivalled(it, |_| true));
    output.is_number()
        && match subject.gist {
            Some(Gist::Bound { before, after }) => {
                has_figure() && !earlier(harness, before.as_deref(), after).is_empty()
            }
            Some(Gist::Limit { limit, before, after }) => {
                let is_held = limit.as_ref().map_or_else(has_figure, |limit| !limits(harness, limit).is_empty());
                is_held && !earlier(harness, Some(before), after).is_empty()
            }
            _ => false,
        }
}

/// Finds where the result stands at the bound, and then a change that takes it past.
pub(super) fn fit_bound(trial: &mut Trial<'_, '_>, before: Option<&str>, after: &str) -> Option<Fit> {
    let (figure, steps) = (figure(trial.subject)?, earlier(trial.harness, before, after));
    let is_floor = matches!(trial.subject.table.rows[0].clause.then, Outcome::AtLeast(_));
    let (scale, at_bound) = reaching(trial, figure)?;
    let bound = figure.amount() * scale;
    // Nothing at all is an exemption, and another known figure is another bound.
    let is_past = |seen: &[Observation]| {
        let is_own = |it: &Decimal| {
            let is_like = |other: &Stated<'_>| other.mention.figure.unit.goes_with(&figure.unit);
            trial.harness.reach.figures.keys().any(|own| own.amount() == Some(*it))
                || trial.subject.mentions.of(&CodeValue::Number(*it)).any(is_like)
        };
        amount(&seen[0]).is_some_and(|it| !it.is_zero() && it != bound && (it < bound) == is_floor && !is_own(&it))
    };
    // A yes/no that is switched off takes the case out of the bound's reach, as often as not.
    let further = |setting: &Arguments| {
        let mut flips = flips(steps.clone(), setting);
        flips.retain(|flip| before.is_none() || flip.values().all(|it| *it != CodeValue::Bool(false)));
        flips
    };
    let changed = at_bound.iter().flat_map(|it| further(it).into_iter().map(|flip| overlaid(it, &flip)));
    let past = trial.survey.find(changed, |it| vec![it.clone()], |_, seen| is_past(seen));
    let departs = past.is_some();
    let setting = match past {
        Some(past) => trial.survey.simplest(
            past,
            &trial.harness.plain_arguments(),
            |it| vec![it.clone()],
            |_, seen| is_past(seen),
        ),
        // With all that could take it past, so that the test notices if that comes to pass.
        None => further(&at_bound[0]).iter().fold(at_bound[0].clone(), |setting, flip| {
            let harder = [overlaid(&setting, flip)];
            trial
                .survey
                .find(harder, |it| vec![it.clone()], |_, seen| amount(&seen[0]) == Some(bound))
                .unwrap_or(setting)
        }),
    };
    Some(trial.fitted(trial.binding(setting, OutputBinding::Scaled { scale }), departs))
}

/// Finds where a ceiling holds the result back, and then an earlier step that still moves it.
pub(super) fn fit_last(trial: &mut Trial<'_, '_>, limit: Option<&str>, before: &str, after: &str) -> Option<Fit> {
    let (harness, mut pairs) = (trial.harness, Vec::new());
    let ceilings = limit.map(|limit| limits(harness, limit)).unwrap_or_default();
    let is_ceiling = |slot: &Slot| ceilings.iter().any(|it| it.name() == slot.name());
    let steps = earlier(harness, Some(before), after).into_iter().filter(|slot| !is_ceiling(slot)).collect_vec();
    let (settings, bound) = match limit {
        Some(_) => (
            trial.settings_and_flips().into_iter().filter(|it| is_round(harness, it)).take(2 * MAX_SETTINGS).collect(),
            None,
        ),
        None => {
            let figure = figure(trial.subject)?;
            reaching(trial, figure).map(|(scale, settings)| (settings, Some(figure.amount() * scale)))?
        }
    };
    let sizes = harness.slots.iter().filter(|slot| slot.is_number() && !is_ceiling(slot));
    for (setting, size) in settings.iter().cartesian_product(sizes.collect_vec()) {
        let held = ceilings.iter().fold(setting.clone(), |all, it| with(&all, it.name(), number(LIMIT)));
        let (subject, others) = (single(size.name(), number(HUGE)), steps.iter().filter(|it| it.name() != size.name()));
        let amounts =
            others.clone().filter(|it| it.is_number()).map(|it| [0, 20].map(|to| single(it.name(), number(to))));
        let switches = flips(others.copied(), &held).into_iter().map(|flip| [Arguments::new(), flip]);
        let sides = amounts.chain(switches);
        pairs.extend(sides.map(|sides| Pair { setting: held.clone(), subject: subject.clone(), sides }));
    }
    // On both sides, more of the amount changes nothing, and less of it or another ceiling does.
    let around = |pair: &Pair| {
        let size = pair.subject.keys().next().expect("it is one amount");
        let around = |call: Arguments| {
            let raised = ceilings.iter().fold(call.clone(), |all, it| with(&all, it.name(), number(LIMIT * 2)));
            [with(&call, size, number(HUGE * 2)), with(&call, size, number(1)), raised, call]
        };
        pair.calls().into_iter().flat_map(around).collect_vec()
    };
    let is_held = |_: &Pair, seen: &[Observation]| {
        let amounts = seen.iter().map(amount).collect_vec();
        let is_held = |(more, less, raised, own): (_, _, &Option<Decimal>, &Option<Decimal>)| {
            own.is_some_and(|it| !it.is_zero()) && more == own && less < own && (bound.is_some() || raised > own)
        };
        let results = [amounts[3], amounts[7]];
        let is_another = |it: Decimal| Some(it) != bound && harness.reach.figures.contains_key(&CodeValue::Number(it));
        amounts.iter().tuples().all(is_held)
            && (bound.is_none() || results.contains(&bound) && !results.into_iter().flatten().any(is_another))
    };
    let held = trial.survey.filter(pairs, around, is_held);
    trial.fit_pairs(held, differ)
}

fn figure<'a>(subject: &Subject<'a>) -> Option<&'a Quantity> {
    subject.table.figures().into_iter().next()
}

/// The amounts that the words for a limit name.
fn limits<'h>(harness: &'h Harness<'_>, limit: &str) -> Vec<&'h Slot> {
    Wording::new(limit).slots(&harness.slots).into_iter().filter(|slot| slot.is_number()).collect()
}

/// The slots that the text `before` a limit names, or all of them, but for those that the text after it names.
fn earlier<'h>(harness: &'h Harness<'_>, before: Option<&str>, after: &str) -> Vec<&'h Slot> {
    let (before, after) = (before.map(Wording::new), Wording::new(after));
    let movable = harness.slots.iter().filter(|slot| slot.is_number() || slot.is_option());
    movable.filter(|slot| before.as_ref().is_none_or(|it| it.mentions(slot)) && !after.mentions(slot)).collect()
}

fn is_round(harness: &Harness<'_>, setting: &Arguments) -> bool {
    harness.slots.iter().filter(|slot| slot.is_number()).all(|slot| setting.get(slot.name()) == Some(&slot.default))
}

/// The scale at which the result is the figure in some settings and not in others, and the first of those settings.
fn reaching(trial: &mut Trial<'_, '_>, figure: &Quantity) -> Option<(Decimal, Vec<Arguments>)> {
    let (slots, explored) = (&trial.harness.slots, trial.settings());
    let sized = |setting: &Arguments| {
        let sizes = slots.iter().filter(|slot| slot.is_number()).map(|it| with(setting, it.name(), number(HUGE)));
        sizes.chain(flips(slots, setting).iter().map(|flip| overlaid(setting, flip))).collect_vec()
    };
    let settings = explored.iter().cloned().chain(explored.iter().take(2 * MAX_SETTINGS).flat_map(sized)).collect_vec();
    let observed = trial.survey.observe(&settings).iter().map(amount).collect_vec();
    let result = trial.output.slot.as_ref()?;
    let scales = slot_scales(result, &figure.unit);
    scales.into_iter().filter(|_| !observed.iter().flatten().all_equal()).find_map(|scale| {
        // Results of 1 and 2 come about by chance, unless a name says what they count.
        let is_told = |it: &Decimal| *it > Decimal::TWO || announced_scale(&figure.unit, &result.words).is_some();
        let bound = Some(figure.amount().checked_mul(scale).filter(is_told)?);
        let is_copied = |setting: &Arguments| setting.values().any(|it| it.amount() == bound);
        let at_bound = settings.iter().zip(&observed).filter(|(setting, seen)| **seen == bound && !is_copied(setting));
        let at_bound = at_bound.map(|(setting, _)| setting.clone()).unique().take(MAX_SETTINGS).collect_vec();
        (!at_bound.is_empty()).then_some((scale, at_bound))
    })
}
