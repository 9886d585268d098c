//! Looks for arguments under which a function does different things, as a fuzzer would.
//!
//! A service refuses nearly all arguments. Each new refusal shows that one more of its checks was passed, so a call that
//! gives a new answer is varied further. It is seeded, and knows nothing of any rule.

use std::collections::BTreeMap;

use itertools::Itertools;
use jiff::civil::DateTime;
use jiff::{SignedDuration, ToSpan};
use proviso_domain::{Arguments, CodeValue, Decimal, Observation};
use proviso_plans::PLAIN_INSTANT;

use super::survey::{Survey, overlaid, with};
use crate::harness::{Harness, Kind, Output, Slot};

const ROUNDS: usize = 4;
const CALLS_PER_SLOT: usize = 10;
const MAX_CALLS_PER_ROUND: usize = 160;
const MAX_FIGURES: usize = 6;
const KEPT_PER_ANSWER: usize = 16;
const MAX_SETTINGS: usize = 48;
/// Two texts that both have this value are one id.
pub const SAME: &str = "same";

/// Whole sets of arguments, the plainest first, with as many different answers among them as were seen.
pub fn settings<'o>(harness: &Harness<'_>, output: &'o Output, survey: &mut Survey<'_>) -> &'o [Arguments] {
    output.settings.get_or_init(|| {
        let (plain, mut random) = (harness.plain_arguments(), fastrand::Rng::with_seed(0));
        let read = harness.slots.iter().filter(|slot| !slot.unread);
        let choices = read.map(|slot| (slot.name(), candidates(harness, slot))).collect_vec();
        let changes = choices.iter().flat_map(|(name, values)| values.iter().map(|it| with(&plain, name, it.clone())));
        let mut calls = [plain.clone(), one_id(harness, &plain)].into_iter().chain(changes).collect_vec();
        let mut answers = BTreeMap::<Observation, Vec<Arguments>>::new();
        for _ in 0..=ROUNDS {
            for (seen, call) in survey.observe(&calls).into_iter().zip(calls) {
                let kept = answers.entry(without_particulars(seen)).or_default();
                kept.extend((kept.len() < KEPT_PER_ANSWER && !kept.contains(&call)).then_some(call));
            }
            // The rarer an answer, the further into the function it lies.
            let parents =
                answers.values().flat_map(|kept| vec![kept; if kept.len() < KEPT_PER_ANSWER { 3 } else { 1 }]);
            let parents = parents.collect_vec();
            let varied = |_| {
                let kept = parents[random.usize(..parents.len())];
                let mut call = kept[random.usize(..kept.len())].clone();
                let most = if random.bool() { 3 } else { choices.len() };
                for _ in 0..random.usize(1..=most) {
                    let (name, values) = &choices[random.usize(..choices.len())];
                    call.insert((*name).into(), values[random.usize(..values.len())].clone());
                }
                call
            };
            calls = (0..MAX_CALLS_PER_ROUND.min(CALLS_PER_SLOT * choices.len())).map(varied).collect();
        }
        spread(answers, &plain)
    })
}

/// The arguments with every id the same, as when people act on what is their own.
pub fn one_id(harness: &Harness<'_>, arguments: &Arguments) -> Arguments {
    overlaid(arguments, &ids(harness).map(|slot| (slot.name().into(), CodeValue::Text(SAME.into()))).collect())
}

/// The arguments with no two ids alike.
pub fn distinct_ids(harness: &Harness<'_>, arguments: &Arguments) -> Arguments {
    overlaid(arguments, &ids(harness).map(|slot| (slot.name().into(), CodeValue::Text(slot.name().into()))).collect())
}

pub fn ids<'h>(harness: &'h Harness<'_>) -> impl Iterator<Item = &'h Slot> {
    harness.slots.iter().filter(|slot| slot.kind == Kind::Text)
}

pub fn days_from_plain(days: i64) -> CodeValue {
    CodeValue::Instant(PLAIN_INSTANT.saturating_add(days.days()))
}

pub fn candidates(harness: &Harness<'_>, slot: &Slot) -> Vec<CodeValue> {
    let numbers = |numbers: &[i64]| numbers.iter().map(|it| CodeValue::Number((*it).into())).collect_vec();
    // Just past the function's own figures, the nearest first, lie its branches.
    let figures = harness.reach.figures.iter().sorted_by_key(|(_, depth)| **depth).map(|(figure, _)| *figure);
    let past = figures.filter_map(|figure| match (figure, &slot.kind) {
        (CodeValue::Number(it), Kind::Number { .. }) if *it > Decimal::TWO => {
            Some(CodeValue::Number(it.floor().checked_add(Decimal::TWO)?))
        }
        (CodeValue::Seconds(it), Kind::Duration) => Some(CodeValue::Seconds(it.checked_mul(Decimal::TWO)?)),
        _ => None,
    });
    let own = match slot.kind {
        Kind::Switch(_) => slot.values().to_vec(),
        Kind::Number { .. } if slot.holds_money() => numbers(&[0, 100, 1000, 1_000_000]),
        Kind::Number { .. } => numbers(&[0, 2, 30, 1000, 20_000]),
        Kind::Length => numbers(&[0, 2, 3]),
        Kind::Duration => [1, 1000].map(|hours| CodeValue::Seconds(Decimal::from(hours * 3600))).into(),
        Kind::Instant => {
            let later = CodeValue::Instant(PLAIN_INSTANT + SignedDuration::from_hours(5));
            // Go writes "never" as its first instant.
            let never = harness.reach.fields.contains("IsZero").then(|| DateTime::constant(1, 1, 1, 0, 0, 0, 0));
            let days = [-14_600, -400, -40, -2, 2, 40, 182, 800].map(days_from_plain);
            days.into_iter().chain([later]).chain(never.map(CodeValue::Instant)).collect()
        }
        Kind::Text => vec![CodeValue::Text(SAME.into()), CodeValue::Text(slot.name().into())],
    };
    own.into_iter().chain(past.take(MAX_FIGURES)).chain([slot.default.clone()]).unique().collect()
}

/// A message that quotes its arguments is still one refusal.
fn without_particulars(seen: Observation) -> Observation {
    let opening = |message: &str| {
        let words = message.split_whitespace().filter(|word| !word.contains(|it: char| it.is_ascii_digit()));
        words.take(6).join(" ")
    };
    match seen {
        Observation::Refused(message) => Observation::Refused(opening(&message)),
        Observation::Crashed { message, in_focal } => Observation::Crashed { message: opening(&message), in_focal },
        other => other,
    }
}

/// One setting for each answer, then a second for each, and so on. Of many amounts, the extremes are kept.
fn spread(answers: BTreeMap<Observation, Vec<Arguments>>, plain: &Arguments) -> Vec<Arguments> {
    let changes = |call: &Arguments| call.iter().filter(|(name, value)| plain.get(*name) != Some(value)).count();
    let returned = answers.into_iter().filter(|(seen, _)| matches!(seen, Observation::Returned(_))).collect_vec();
    let count = returned.len();
    let ranked = returned.into_iter().enumerate().flat_map(|(place, (_, kept))| {
        let is_inner = place >= 4 && place + 4 < count;
        kept.into_iter().enumerate().map(move |(turn, call)| ((turn, is_inner), call))
    });
    let chosen = ranked.sorted_by_key(|(rank, call)| (*rank, changes(call))).take(MAX_SETTINGS).map(|(_, call)| call);
    [plain.clone()].into_iter().chain(chosen).unique().sorted_by_key(changes).collect()
}
