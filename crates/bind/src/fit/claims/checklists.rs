//! Binds a list of conditions: where one of them is seen to settle the answer, each of the others must too.

use itertools::Itertools;
use proviso_domain::{Arguments, CodeValue, Observation};
use proviso_rules::Item;

use super::super::explore::candidates;
use super::super::landmarks::Landmarks;
use super::super::survey::{overlaid, single};
use super::super::{Fit, Trial};
use super::naming::Wording;
use super::{Pair, allows, differ};
use crate::harness::{Harness, Kind, Output, Slot};

const MAX_SETTINGS: usize = 32;

pub fn suits(conditions: &[Item], harness: &Harness<'_>, output: &Output, landmarks: &Landmarks<'_>) -> bool {
    let (flags, figures) = (flags(conditions, harness).len(), usize::from(has_figure(conditions, landmarks)));
    output.is_verdict() && !harness.has_fakes && flags > 0 && flags + figures > 1
}

pub(super) fn fit(trial: &mut Trial<'_, '_>, conditions: &[Item], needed: bool) -> Option<Fit> {
    let (harness, flags) = (trial.harness, flags(conditions, trial.harness));
    let set = |(slot, holds): &(&Slot, bool), settles: bool| {
        single(slot.name(), CodeValue::Bool((holds != &needed) == settles))
    };
    let open = flags.iter().fold(Arguments::new(), |all, flag| overlaid(&all, &set(flag, false)));
    let settling = flags.iter().map(|flag| set(flag, true)).collect_vec();
    // A condition with a figure is settled by some amount.
    let amounts = harness.slots.iter().filter(|it| it.is_number() || matches!(it.kind, Kind::Instant | Kind::Duration));
    let amounts = amounts.filter(|_| has_figure(conditions, trial.landmarks));
    let moves = amounts.flat_map(|it| candidates(harness, it).into_iter().map(|value| single(it.name(), value)));
    let moves = settling.iter().cloned().chain(moves).collect_vec();

    let settings = trial.settings_and_flips().into_iter().map(|it| overlaid(&it, &open)).unique();
    let settings = settings.take(MAX_SETTINGS).collect_vec();
    let around = |(setting, change): &(&Arguments, &Arguments)| vec![(*setting).clone(), overlaid(setting, change)];
    // What is needed turns a yes into a no.
    let is_settled = |seen: &[Observation]| differ(seen) && (!needed || allows(&seen[0]) == Some(true));
    let settled = trial.survey.filter(settings.iter().cartesian_product(&moves), around, |_, seen| is_settled(seen));
    let is_flag = |change: &Arguments| settling.contains(change);
    let pairs = settled.into_iter().filter(|(_, first)| needed || is_flag(first)).unique_by(|(setting, _)| *setting);
    let pairs = pairs.cartesian_product(&settling).filter(|((_, first), second)| first != second).map(
        |((setting, first), second)| Pair {
            setting: setting.clone(),
            subject: Arguments::new(),
            sides: [first.clone(), second.clone()],
        },
    );
    trial.fit_pairs(pairs.collect(), differ)
}

fn has_figure(conditions: &[Item], landmarks: &Landmarks<'_>) -> bool {
    conditions.iter().flat_map(|it| &it.figure).any(|figure| landmarks.has_telling(figure))
}

/// Each yes/no that exactly one condition names, with the value at which that condition holds.
fn flags<'h>(conditions: &[Item], harness: &'h Harness<'_>) -> Vec<(&'h Slot, bool)> {
    let named = |item: &Item| {
        let wording = Wording::new(&item.words);
        let flags = harness.slots.iter().filter(|it| it.is_flag() && !it.is_presence && it.list.is_none());
        let slot = flags.filter(|it| wording.covers(&it.own_name)).exactly_one().ok()?;
        Some((slot, wording.is_negative() == Wording::new(&slot.own_name).is_negative()))
    };
    let named = conditions.iter().filter(|item| item.figure.is_none()).filter_map(named).collect_vec();
    let counts = named.iter().counts_by(|(slot, _)| slot.name());
    named.iter().filter(|(slot, _)| counts[slot.name()] == 1).copied().collect()
}
