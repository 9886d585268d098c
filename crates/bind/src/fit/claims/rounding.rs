//! Binds "a started step counts in full": finds the staircase, and sees where on a stair the result rises.

use itertools::{Itertools, iproduct};
use proviso_domain::{Arguments, CodeValue, Decimal, Observation};
use proviso_plans::PLAIN_INSTANT;
use proviso_rules::Quantity;

use super::super::landmarks::Landmarks;
use super::super::survey::{amount, overlaid, single, with};
use super::super::{Fit, Trial, slot_scales};
use super::{Pair, RELATED, differ};
use crate::harness::{Harness, Kind, Output, Slot};
use crate::translate::later;

/// How many small units make a large one, where a sentence names only the large.
const CONVERSIONS: [i64; 7] = [7, 24, 60, 1000, 1024, 1440, 3600];
const PERIODS: [i64; 6] = [60, 900, 1800, 3600, 86_400, 604_800];
/// The stairs that are tried. The first few are often free, and the last capped.
const STAIRS: [i64; 5] = [4, 2, 10, 25, 100];
const MAX_CANDIDATES: usize = 400;
const MAX_SETTINGS: usize = 16;

pub fn suits(figures: &[Quantity], harness: &Harness<'_>, output: &Output, landmarks: &Landmarks<'_>) -> bool {
    let is_held = figures.iter().any(|figure| landmarks.has_telling(figure));
    output.is_number()
        && (figures.is_empty() || figures.iter().any(|figure| landmarks.has(figure)))
        && !harness.has_fakes
        && landmarks.kinship() + usize::from(is_held) > RELATED
        && harness.slots.iter().any(|slot| !sizes(figures, harness, slot).is_empty())
}

pub(super) fn fit(trial: &mut Trial<'_, '_>, figures: &[Quantity]) -> Option<Fit> {
    let (harness, settings) = (trial.harness, trial.settings_and_flips());
    let steps = harness.slots.iter().flat_map(|it| sizes(figures, harness, it).into_iter().map(move |size| (it, size)));
    let candidates = steps.flat_map(|(slot, size)| {
        let unlike = settings.iter().unique_by(|it| with(it, slot.name(), slot.default.clone()));
        iproduct!(unlike.take(MAX_SETTINGS).collect_vec(), [(slot, size)], STAIRS)
    });
    let calls = |(setting, (slot, size), stair): &(&Arguments, (&Slot, Decimal), i64)| {
        treads(slot, *size, *stair).iter().map(|tread| overlaid(setting, tread)).collect()
    };
    let (setting, (slot, size), stair) =
        trial.survey.find(candidates.take(MAX_CANDIDATES), calls, |_, seen| is_staircase(seen))?;
    let [_, started, _, _, _, full, _] = treads(slot, size, stair).try_into().ok()?;
    // A helper that only counts whole steps is there for its callers to round with.
    let counts = amount(&trial.survey.observe(&[overlaid(setting, &started)])[0]) == Some(stair.into());
    (!counts).then_some(())?;
    trial.fit_pairs(vec![Pair { setting: setting.clone(), subject: Arguments::new(), sides: [full, started] }], differ)
}

/// The sizes that a step could have in this slot.
fn sizes(figures: &[Quantity], harness: &Harness<'_>, slot: &Slot) -> Vec<Decimal> {
    let scaled = |it: &Quantity| {
        slot_scales(slot, &it.unit).into_iter().filter_map(|scale| it.amount().checked_mul(scale)).collect_vec()
    };
    let held = CONVERSIONS
        .map(Decimal::from)
        .into_iter()
        .filter(|it| harness.reach.figures.contains_key(&CodeValue::Number(*it)));
    let usual = match slot.kind {
        Kind::Number { whole } => held.chain((!whole).then_some(Decimal::ONE)).collect(),
        Kind::Duration | Kind::Instant => PERIODS.map(Decimal::from).into(),
        _ => return Vec::new(),
    };
    let smallest = if slot.kind == (Kind::Number { whole: false }) { Decimal::new(1, 1) } else { Decimal::from(5) };
    let fitting = smallest..Decimal::from(u32::MAX);
    figures.iter().flat_map(scaled).chain::<Vec<_>>(usual).filter(|it| fitting.contains(it)).unique().collect()
}

/// A stair's foot, just past it, either side of its middle, just short of its end, its end, and the next one's.
fn treads(slot: &Slot, size: Decimal, stair: i64) -> Vec<Arguments> {
    let (little, half) = match slot.kind {
        Kind::Number { whole: false } => (size / Decimal::TEN, size / Decimal::TWO),
        _ => ((size / Decimal::from(15)).ceil(), (size / Decimal::TWO).floor()),
    };
    let offsets = [Decimal::ZERO, little, half - little, half + little, size - little, size, size * Decimal::TWO];
    let value = |at: Decimal| match slot.kind {
        Kind::Duration => Some(CodeValue::Seconds(at)),
        Kind::Instant => later(PLAIN_INSTANT, at),
        _ => Some(CodeValue::Number(at.normalize())),
    };
    let values = offsets.into_iter().filter_map(|offset| value(size * Decimal::from(stair) + offset));
    values.map(|value| single(slot.name(), value)).collect()
}

/// One rise on each stair, at its foot, its middle or its end. Anywhere else, the stairs start from another figure.
fn is_staircase(seen: &[Observation]) -> bool {
    let Some(amounts) = seen.iter().map(amount).collect::<Option<Vec<_>>>() else { return false };
    let rises = amounts.iter().tuple_windows().positions(|(lower, upper)| lower != upper).collect_vec();
    amounts.is_sorted() && matches!(rises[..], [0 | 2 | 4, 5])
}
