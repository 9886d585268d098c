//! Binds a day that begins or ends a period: it must be treated as its neighbour inside the period is.

use itertools::Itertools;
use jiff::ToSpan;
use proviso_domain::{Arguments, CodeValue};
use proviso_plans::PLAIN_INSTANT;
use proviso_rules::CalendarEdge;

use super::super::ladders::steps;
use super::super::survey::{overlaid, single};
use super::super::{Fit, Trial};
use super::{Pair, differ, number};
use crate::harness::{Harness, Kind, Slot};

const MAX_SETTINGS: usize = 12;

/// The first of a month is a step in all that counts months, so only its month's number could vouch for it.
pub fn suits(edge: &CalendarEdge, harness: &Harness<'_>) -> bool {
    let has = |figure: i8| harness.reach.figures.get(&number(figure.into())).is_some_and(|depth| *depth <= 1);
    let is_held = has(edge.day) && edge.month.map_or(edge.day > 3, has);
    is_held && !harness.has_fakes && harness.slots.iter().any(|slot| slot.kind == Kind::Instant)
}

pub(super) fn fit(trial: &mut Trial<'_, '_>, edge: &CalendarEdge) -> Option<Fit> {
    let day = PLAIN_INSTANT.with().month(edge.month.unwrap_or(3)).day(edge.day).build().ok()?;
    let on = |slot: &Slot, offset: i64| single(slot.name(), CodeValue::Instant(day.saturating_add(offset.days())));
    let (settings, dates) =
        (trial.settings_and_flips(), trial.harness.slots.iter().filter(|it| it.kind == Kind::Instant));
    let ladder = |(setting, slot): &(&Arguments, &Slot)| (-2..=2).map(|it| overlaid(setting, &on(slot, it))).collect();
    let candidates = settings.iter().take(MAX_SETTINGS).cartesian_product(dates);
    let (setting, slot) = trial.survey.find(candidates, ladder, |_, seen| steps(seen))?;
    let sides = [on(slot, if edge.is_last { -1 } else { 1 }), on(slot, 0)];
    trial.fit_pairs(vec![Pair { setting: setting.clone(), subject: Arguments::new(), sides }], differ)
}
