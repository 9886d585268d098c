//! Binds what is said to make no difference: "whatever the …", "does not change the …".

use itertools::Itertools;
use proviso_domain::{Arguments, CodeValue, Decimal, Observation};
use proviso_rules::{Gist, Mention, Operator, Quantity};

use super::super::explore::days_from_plain;
use super::super::landmarks::{CLOSE, Landmarks};
use super::super::survey::{amount, overlaid, single};
use super::super::{Fit, Trial, slot_scales};
use super::naming::Wording;
use super::{MAX_PAIRS, Pair, RELATED, ample, differ, flips, number, returns};
use crate::harness::{Harness, Kind, Output, Slot};

const ANYTHING: [&str; 4] = ["else", "other", "otherwise", "anything"];
const TIME_WORDS: [&str; 10] =
    ["when", "time", "ago", "old", "late", "later", "early", "earlier", "recent", "recently"];

/// How a sentence's words meet a function's slots.
struct Roles<'h> {
    /// The ways to make the claim apply.
    subjects: Vec<Arguments>,
    factors: Vec<&'h Slot>,
    /// The values of the factor that the sentence names.
    named: Vec<CodeValue>,
    evidence: Evidence<'h>,
}

/// What would show that the function is the one that the sentence is about.
enum Evidence<'h> {
    /// It gives one of these.
    Figures(Vec<Decimal>),
    /// It gives one of these for the subject, and not without it.
    Brings(Vec<Decimal>),
    /// Its name is the sentence's word for the result.
    Name,
    /// The subject changes its result.
    Subject,
    /// The date that is said to count does.
    Date(&'h Slot),
}

pub fn suits(gist: &Gist, harness: &Harness<'_>, output: &Output, landmarks: &Landmarks<'_>) -> bool {
    Roles::cast(gist, harness, output, landmarks).is_some()
}

pub(super) fn fit(trial: &mut Trial<'_, '_>, gist: &Gist) -> Option<Fit> {
    let Roles { subjects, factors, named, evidence } = Roles::cast(gist, trial.harness, trial.output, trial.landmarks)?;
    let (plain, ample) = (trial.harness.plain_arguments(), ample(trial.harness, &factors));
    let near = flips(&trial.harness.slots, &plain).into_iter().map(|flip| overlaid(&overlaid(&plain, &ample), &flip));
    let kept = if factors.iter().any(|slot| slot.is_number()) { ample.clone() } else { Arguments::new() };
    let explored = trial.settings().iter().map(|setting| overlaid(setting, &kept));
    let settings = explored.chain(near.filter(|_| !trial.harness.has_fakes)).unique().collect_vec();
    let sides = factors.iter().flat_map(|slot| sides(slot, &named)).collect_vec();
    let pairs = itertools::iproduct!(&settings, &subjects, &sides).take(MAX_PAIRS).map(|(setting, subject, sides)| {
        Pair { setting: setting.clone(), subject: subject.clone(), sides: sides.clone() }
    });
    let mut pairs = pairs.collect_vec();
    let slots = &trial.harness.slots;
    // Each pair's first call, and that call without what is said to count.
    let mut matters = |changes: &dyn Fn(&Pair) -> Vec<Arguments>, pairs: Vec<Pair>| {
        let calls = |pair: &Pair| {
            let calls = pair.calls().into_iter().cartesian_product(changes(pair));
            calls.flat_map(|(call, change)| [overlaid(&call, &change), call]).collect()
        };
        trial.survey.filter(pairs, calls, |_, seen| seen.chunks(2).any(differ))
    };
    match &evidence {
        Evidence::Name => {}
        Evidence::Subject => {
            let undone =
                |pair: &Pair| flips(slots.iter().filter(|it| pair.subject.contains_key(it.name())), &pair.subject);
            pairs = matters(&undone, pairs);
            // What the subject is refused for, no factor may excuse.
            let calls = |pair: &Pair| {
                let calls = pair.calls().into_iter().cartesian_product(undone(pair));
                calls.flat_map(|(call, change)| [overlaid(&call, &change), call]).collect()
            };
            let is_barred = |seen: &[Observation]| matches!(seen, [Observation::Returned(_), Observation::Refused(_)]);
            let barred = trial.survey.filter(pairs.clone(), calls, |_, seen| seen.chunks(2).any(is_barred));
            if trial.output.slot.is_none() && !trial.harness.has_fakes && !barred.is_empty() {
                return trial.fit_pairs(barred, differ);
            }
        }
        Evidence::Date(date) => {
            pairs = matters(&|_| [-14_600, 800].map(|days| single(date.name(), days_from_plain(days))).into(), pairs);
        }
        Evidence::Brings(figures) => {
            let shows = |seen: &Observation| amount(seen).is_some_and(|it| figures.contains(&it));
            let undone = |(name, value): (&String, &CodeValue)| match value {
                CodeValue::Seconds(at) => (name.clone(), CodeValue::Seconds(at * Decimal::from(4))),
                CodeValue::Number(at) => (name.clone(), CodeValue::Number(at * Decimal::from(4))),
                _ => (name.clone(), CodeValue::Bool(false)),
            };
            let calls = |pair: &Pair| {
                let without = pair.subject.iter().map(undone).collect();
                pair.calls().into_iter().flat_map(|call| [overlaid(&call, &without), call]).collect()
            };
            let is_brought = |seen: &[Observation]| returns(&seen[0]) && !shows(&seen[0]) && shows(&seen[1]);
            let bringing = trial.survey.filter(&pairs, |it| calls(it), |_, seen| seen.chunks(2).any(is_brought));
            let subject = bringing.into_iter().map(|pair| pair.subject.clone()).all_equal_value().ok()?;
            pairs.retain(|pair| pair.subject == subject);
        }
        Evidence::Figures(figures) => {
            let shows = |seen: &Observation| amount(seen).is_some_and(|it| figures.contains(&it));
            pairs = trial.survey.filter(pairs, Pair::calls, |_, seen| seen.iter().any(shows));
        }
    }
    // A factor may well be refused for a reason of its own.
    trial.fit_pairs(pairs, |seen| seen.iter().all(returns) && differ(seen))
}

impl<'h> Roles<'h> {
    fn cast(gist: &Gist, harness: &'h Harness<'_>, output: &Output, landmarks: &Landmarks<'_>) -> Option<Self> {
        let Gist::Indifference { subject, factor, result, figures } = gist else { return None };
        let (slots, subject, factor) = (&harness.slots, Wording::new(subject), Wording::new(factor));
        let (mut factors, named): (Vec<&Slot>, Vec<_>) = factor.switches(slots).into_iter().unzip();
        if factors.is_empty() {
            factors = factor.slots(slots);
        }
        let mut conditions = subject.switches(slots);
        conditions.retain(|(slot, _)| factors.iter().all(|it| it.name() != slot.name()));
        let dates = slots.iter().filter(|slot| slot.kind == Kind::Instant);
        let date = dates.clone().filter(|slot| subject.names(&slot.own_name)).exactly_one().ok();
        let is_timed = factor.has_any(&TIME_WORDS) && factors.iter().all(|slot| slot.kind != Kind::Instant);
        if is_timed {
            // "However long ago" is the date of the record that the sentence is about.
            let anchor = date.or(conditions.first().map(|(slot, _)| *slot))?;
            let others = dates.filter(|slot| slot.holder == anchor.holder && slot.name() != anchor.name());
            factors = vec![others.exactly_one().ok()?];
        }

        let shown = shown(figures, output, landmarks);
        let is_spare = |slot: &&Slot| {
            let cast = factors.iter().chain(conditions.iter().map(|(slot, _)| slot));
            slot.is_flag() && slot.is_option() && !cast.map(|it| it.name()).contains(slot.name())
        };
        let spare = slots.iter().filter(is_spare).collect_vec();
        let is_other = |slot: &&Slot| conditions.iter().all(|(own, _)| own.name() != slot.name());
        let others = slots.iter().filter(|it| it.is_option() || it.is_presence).filter(is_other).collect_vec();
        let is_result = output.slot.as_ref().is_some_and(|it| Wording::new(result).covers(&it.own_name));
        let mut subjects = Vec::new();
        match (&spare[..], factors.is_empty(), conditions.is_empty()) {
            // "Whatever else applies" is every other switch.
            (_, true, false) if factor.has_any(&ANYTHING) && !shown.is_empty() => factors.extend(others),
            // With a figure to go by, the only yes/no that is left is the word that no name matches.
            ([only], true, false) if shown.iter().any(|it| *it != Decimal::ONE) => factors.push(only),
            // So are as many switches as the sentence lists, in a function that has nothing else.
            (_, true, false) if others.len() == factor.listed() && others.len() + 1 == slots.len() => {
                factors.extend(others)
            }
            ([only], false, true)
                if !is_result
                    && (!shown.is_empty()
                        || landmarks.kinship() >= CLOSE && !output.is_number() && factors[0].is_number()) =>
            {
                conditions.push((only, CodeValue::Bool(true)));
            }
            // Of several, it is the one that brings the figure about.
            (_, false, true) if !shown.is_empty() => {
                subjects.extend(spare.iter().map(|it| single(it.name(), CodeValue::Bool(true))))
            }
            // "Within an hour it costs nothing, whatever the table says."
            (_, true, true) if shown.contains(&Decimal::ZERO) && factor.has_any(&["whatever", "regardless"]) => {
                subjects = within(figures, slots, landmarks);
                factors.extend(slots.iter().filter(|slot| slot.is_option()));
            }
            _ => {}
        }
        factors.retain(|slot| !slot.unread);
        let is_discrete = !output.is_number() || factors.iter().all(|slot| !slot.values().is_empty());
        let evidence = match date.filter(|_| is_timed) {
            _ if factors.is_empty() => return None,
            _ if !subjects.is_empty() && landmarks.kinship() >= RELATED => Evidence::Brings(shown),
            _ if shown.iter().any(|it| *it > Decimal::ONE) && !conditions.is_empty() => Evidence::Figures(shown),
            _ if landmarks.kinship() < RELATED => return None,
            Some(date) => Evidence::Date(date),
            _ if is_result => Evidence::Name,
            _ if is_discrete && !conditions.is_empty() => Evidence::Subject,
            _ => return None,
        };
        let by_slot = conditions.into_iter().map(|(slot, value)| (slot.name().to_owned(), value)).into_group_map();
        let choices = by_slot
            .into_iter()
            .sorted()
            .map(|(name, values)| values.into_iter().map(|value| (name.clone(), value)).collect_vec());
        if !matches!(evidence, Evidence::Brings(_)) {
            subjects = choices.multi_cartesian_product().map(Arguments::from_iter).collect();
        }
        Some(Self { subjects, factors: factors.into_iter().unique_by(|it| it.name()).collect(), named, evidence })
    }
}

/// The results that would be one of the sentence's figures.
fn shown(figures: &[Mention], output: &Output, landmarks: &Landmarks<'_>) -> Vec<Decimal> {
    // A result may well lie beyond a floor or short of a ceiling.
    let values = figures.iter().filter(|it| it.operator != Some(Operator::AtLeast)).map(|it| &it.figure);
    let held = values.filter(|figure| figure.base.is_zero() || landmarks.has(figure));
    let scaled = |(figure, slot): (&Quantity, &Slot)| {
        let scales = if figure.base.is_zero() && slot.is_number() {
            vec![Decimal::ONE]
        } else {
            slot_scales(slot, &figure.unit)
        };
        scales.into_iter().map(|scale| scale * figure.amount()).collect_vec()
    };
    held.cartesian_product(&output.slot).flat_map(scaled).collect()
}

/// Each amount at half of the sentence's one upper bound.
fn within(figures: &[Mention], slots: &[Slot], landmarks: &Landmarks<'_>) -> Vec<Arguments> {
    let bound = figures.iter().filter(|it| it.operator.is_some()).exactly_one().ok();
    let bound =
        bound.filter(|it| matches!(it.operator, Some(Operator::AtMost | Operator::Less)) && landmarks.has(&it.figure));
    let half = |(slot, Mention { figure, .. }): (&Slot, &Mention)| {
        let half = figure.amount() * slot_scales(slot, &figure.unit).first()? / Decimal::TWO;
        let value = if slot.kind == Kind::Duration { CodeValue::Seconds(half) } else { CodeValue::Number(half.ceil()) };
        Some(single(slot.name(), value))
    };
    slots.iter().cartesian_product(bound).filter_map(half).collect()
}

/// The pairs of values that a factor is tried with.
fn sides(slot: &Slot, named: &[CodeValue]) -> Vec<[Arguments; 2]> {
    let pairs = match slot.kind {
        Kind::Number { .. } => vec![[number(0), number(100)]],
        Kind::Duration => vec![[0, 40 * 86_400].map(|seconds| CodeValue::Seconds(seconds.into()))],
        Kind::Instant => [-14_600, -400, 40].map(|days| [days_from_plain(-2), days_from_plain(days)]).into(),
        _ => {
            let pairs = slot.values().iter().cloned().array_combinations();
            let is_free = slot.values().iter().all(|value| !named.contains(value));
            pairs.filter(|pair: &[_; 2]| is_free || pair.iter().any(|value| named.contains(value))).collect()
        }
    };
    pairs.into_iter().map(|pair| pair.map(|value| single(slot.name(), value))).collect()
}
