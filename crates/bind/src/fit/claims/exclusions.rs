//! Binds "such records are left out": putting one in front of an ordinary record must change nothing.

use itertools::Itertools;
use proviso_domain::{Arguments, CodeValue, Observation};

use super::super::landmarks::{CLOSE, Landmarks};
use super::super::survey::{overlaid, with};
use super::super::{Fit, Trial};
use super::naming::Wording;
use super::{Pair, differ, flips, number, returns};
use crate::harness::{Harness, Slot};

const MAX_PAIRS: usize = 600;

/// The fields of listed records that mark one as left out, each with its value.
pub fn marks<'h>(record: &str, harness: &'h Harness<'_>, landmarks: &Landmarks<'_>) -> Vec<(&'h Slot, CodeValue)> {
    let is_listed = |slot: &Slot| slot.list.is_some() && !slot.unread && !slot.is_twin;
    let mut marks = Wording::new(record).switches(&harness.slots);
    marks.retain(|(slot, _)| is_listed(slot));
    // A record's only yes/no, in a function that the other words point at, needs no name.
    let flags = harness.slots.iter().filter(|slot| is_listed(slot) && slot.default == CodeValue::Bool(false));
    let lone = flags.exactly_one().ok().filter(|_| marks.is_empty() && landmarks.affinity >= CLOSE - 1);
    marks.extend(lone.map(|slot| (slot, CodeValue::Bool(true))));
    marks
}

pub(super) fn fit(trial: &mut Trial<'_, '_>, record: &str) -> Option<Fit> {
    let (harness, mut pairs) = (trial.harness, Vec::new());
    let by_value = marks(record, harness, trial.landmarks).into_iter().into_group_map_by(|(_, value)| value.clone());
    for (value, marked) in by_value.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)) {
        let mut own = Vec::new();
        for setting in trial.settings() {
            let others = harness.slots.iter().filter(|slot| slot.list.is_some());
            let near = flips(others, setting).into_iter().map(|flip| overlaid(setting, &flip));
            for setting in [setting.clone()].into_iter().chain(near) {
                own.extend(marked.iter().filter_map(|(slot, _)| pair(slot, &value, &setting)));
            }
        }
        own.truncate(MAX_PAIRS);
        // An ordinary record in its place does change the result, or the pair would show nothing.
        let calls = |pair: &Pair| {
            let ordinary = pair.sides[1].iter().filter(|(_, it)| it.amount().is_some());
            let ordinary = ordinary.map(|(name, count)| (name.clone(), count.clone())).collect();
            [pair.calls(), vec![overlaid(&pair.calls()[0], &ordinary)]].concat()
        };
        let counts = |seen: &[Observation]| seen.iter().all(returns) && seen[0] != seen[2];
        let own = trial.survey.filter(own, calls, |_, seen| counts(seen));
        // The function is about the claim if it leaves such a record out somewhere, or stops at one.
        let is_left_out = |pair: &&Pair| {
            let calls = pair.calls();
            let count = pair.sides[0].iter().find(|(_, it)| it.amount().is_some()).map(|(name, _)| name);
            count.map_or(Vec::new(), |count| vec![with(&calls[0], count, number(0)), with(&calls[1], count, number(1))])
        };
        let is_honoured =
            trial.survey.find(&own, is_left_out, |_, seen| seen.len() == 2 && seen[0] == seen[1]).is_some();
        pairs.extend(own.into_iter().filter(|_| is_honoured));
    }
    trial.fit_pairs(pairs, differ)
}

/// One ordinary record, against a marked one followed by that.
fn pair(slot: &Slot, mark: &CodeValue, setting: &Arguments) -> Option<Pair> {
    let (twin, list) = (slot.twin(), slot.list.as_ref()?);
    let ordinary = setting.get(twin.name()).filter(|value| *value != mark)?;
    let side = |first: &CodeValue, count| [(slot.name().into(), first.clone()), (list.clone(), number(count))].into();
    Some(Pair { setting: setting.clone(), subject: Arguments::new(), sides: [side(ordinary, 1), side(mark, 2)] })
}
