//! Binds "such records are left out": putting one in front of an ordinary record must change nothing.

use itertools::Itertools;
use proviso_domain::{Arguments, CodeValue, Observation};

use super::super::landmarks::{CLOSE, Landmarks};
use super::super::survey::{overlaid, with};
use super::super::{Fit, Trial};
use super::naming::Wording;
use super::{Pair, differ, flips, number, returns};
use crate::harness::{Harness, Slot};

const MAX_SETTINGS: usize = 24;

/// The fields of listed records that mark one as left out, each with its value.
pub fn marks<'h>(record: &str, harness: &'h Harness<'_>, landmarks: &Landmarks<'_>) -> Vec<(&'h Slot, CodeValue)> {
    let is_listed = |slot: &Slot| slot.list.is_some() && slot.is_option();
    let mut marks = Wording::new(record).switches(&harness.slots);
    marks.retain(|(slot, _)| is_listed(slot));
    // A record's only yes/no, in a function that the other words point at, needs no name.
    let flags = harness.slots.iter().filter(|slot| is_listed(slot) && slot.is_flag());
    let is_wanted = landmarks.kinship() >= CLOSE - 1 && marks.iter().all(|(slot, _)| !slot.is_flag());
    marks.extend(flags.exactly_one().ok().filter(|_| is_wanted).map(|slot| (slot, CodeValue::Bool(true))));
    marks
}

pub fn harness<'a>(record: &str, harness: &Harness<'a>, landmarks: &Landmarks<'_>) -> Harness<'a> {
    let marked = marks(record, harness, landmarks).into_iter().map(|(slot, _)| slot);
    harness.with_first_apart(&marked.unique_by(|slot| slot.name()).collect_vec())
}

pub(super) fn fit(trial: &mut Trial<'_, '_>, record: &str) -> Option<Fit> {
    let (harness, mut pairs) = (trial.harness, Vec::new());
    // A record whose amount is nothing is left out by any code.
    let listed = harness.slots.iter().filter(|slot| slot.list.is_some() && !slot.is_twin);
    let amounts =
        listed.clone().filter(|slot| slot.is_number()).map(|slot| (slot.name().into(), number(2000))).collect();
    let explored = trial.settings().iter().map(|setting| overlaid(setting, &amounts)).collect_vec();
    let others = flips(listed.clone(), &harness.plain_arguments());
    let plainest = others.iter().map(|flip| overlaid(&explored[0], flip)).collect_vec();
    let settings = explored.into_iter().chain(plainest).unique().collect_vec();
    let by_value = marks(record, harness, trial.landmarks).into_iter().into_group_map_by(|(_, value)| value.clone());
    for (value, marked) in by_value.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)) {
        let slots = marked.iter().map(|(slot, _)| *slot).collect_vec();
        // The list empty, with a marked record, and with an ordinary one.
        let alone = |(setting, slot): &(&Arguments, &Slot)| {
            let Some((pair, list)) = pair(&harness.slots, slot, &value, setting).zip(slot.list.as_ref()) else {
                return Vec::new();
            };
            let [ordinary, marked] = [0, 1].map(|at| pair.calls().swap_remove(at));
            vec![with(&ordinary, list, number(0)), with(&marked, list, number(1)), ordinary]
        };
        let is_left_out = |seen: &[Observation]| matches!(seen, [none, marked, ordinary] if none == marked && marked != ordinary && returns(ordinary));
        let candidates = settings.iter().cartesian_product(slots.iter().copied());
        let honoured = trial.survey.filter(candidates, alone, |_, seen| is_left_out(seen));
        for (setting, _) in honoured.into_iter().take(MAX_SETTINGS) {
            let around = [setting.clone()]
                .into_iter()
                .chain(flips(listed.clone(), setting).into_iter().map(|flip| overlaid(setting, &flip)));
            pairs.extend(
                around
                    .cartesian_product(&slots)
                    .filter_map(|(setting, slot)| pair(&harness.slots, slot, &value, &setting)),
            );
        }
    }
    trial.fit_pairs(pairs, |seen| seen.iter().all(returns) && differ(seen))
}

/// One ordinary record, against a marked one followed by that.
fn pair(slots: &[Slot], slot: &Slot, mark: &CodeValue, setting: &Arguments) -> Option<Pair> {
    let (list, ordinary) = (slot.list.as_ref()?, setting.get(slot.name()).filter(|value| *value != mark)?);
    // The second record is the first without its mark.
    let copies = slots.iter().map(|it| (it.twin().name().to_owned(), setting[it.name()].clone()));
    let setting = overlaid(setting, &copies.filter(|(name, _)| setting.contains_key(name)).collect());
    let side = |first: &CodeValue, count| [(slot.name().into(), first.clone()), (list.clone(), number(count))].into();
    Some(Pair { setting, subject: Arguments::new(), sides: [side(ordinary, 1), side(mark, 2)] })
}
