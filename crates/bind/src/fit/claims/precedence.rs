//! Binds "only the greater applies": finds two things that move the result the same way, and tries both at once.

use itertools::Itertools;
use proviso_domain::{Arguments, CodeValue, Observation};

use super::super::explore::candidates;
use super::super::landmarks::Landmarks;
use super::super::survey::{amount, overlaid, single};
use super::super::{Fit, Trial};
use super::naming::Wording;
use super::{MAX_PAIRS, Pair, RELATED, ample, differ, flips, number, returns};
use crate::harness::{Harness, Kind, Output, Slot};

/// In a function of more, an amount may do anything.
const FEW_SLOTS: usize = 3;

pub fn suits(texts: [&str; 2], harness: &Harness<'_>, output: &Output, landmarks: &Landmarks<'_>) -> bool {
    output.slot.as_ref().is_some_and(|it| it.values().is_empty() && it.kind != Kind::Text)
        && !rivals(harness, texts, landmarks).is_empty()
}

pub(super) fn fit(trial: &mut Trial<'_, '_>, texts: [&str; 2]) -> Option<Fit> {
    let rivals = rivals(trial.harness, texts, trial.landmarks);
    let (with_amounts, switches): (Vec<_>, Vec<_>) = rivals.into_iter().partition(|[_, other]| other.is_number());
    let pairs = [switches, with_amounts].iter().flat_map(|rivals| ordered(trial, rivals)).collect();
    trial.fit_pairs(pairs, |seen| seen.iter().all(returns) && differ(seen))
}

/// Each greater change, with and without a lesser one.
fn ordered(trial: &mut Trial<'_, '_>, rivals: &[[&Slot; 2]]) -> Vec<Pair> {
    let (harness, mut pairs) = (trial.harness, Vec::new());
    let plain = harness.plain_arguments();
    let is_rival = |slot: &Slot| rivals.iter().flatten().any(|own| own.name() == slot.name());
    let values = |slot: &Slot| candidates(harness, slot).into_iter().map(|it| single(slot.name(), it)).collect_vec();
    let near = [Arguments::new()].into_iter().chain(flips(harness.slots.iter().filter(|it| !is_rival(it)), &plain));
    let near = near.map(|flip| overlaid(&overlaid(&plain, &ample(harness, &[])), &flip));
    // An amount that is itself a rival may start out at any of its values.
    let starts = harness.slots.iter().filter(|it| it.is_number() && is_rival(it)).flat_map(values).collect_vec();
    let starts = [Arguments::new()].into_iter().chain(starts).collect_vec();
    for setting in near.cartesian_product(&starts).map(|(setting, start)| overlaid(&setting, start)) {
        for [one, other] in rivals {
            let changes = values(one).into_iter().cartesian_product(values(other));
            let both_ways = changes.flat_map(|(a, b)| [(a.clone(), b.clone()), (b, a)]);
            pairs.extend(both_ways.map(|(subject, lesser)| Pair {
                setting: setting.clone(),
                subject,
                sides: [Arguments::new(), lesser],
            }));
        }
    }
    let alone =
        |pair: &Pair| [&pair.sides[0], &pair.subject, &pair.sides[1]].map(|it| overlaid(&pair.setting, it)).to_vec();
    let is_ordered = |_: &Pair, seen: &[Observation]| match seen.iter().filter(|it| returns(it)).collect_array() {
        Some([neither, greater, lesser]) => {
            neither < lesser && lesser <= greater || neither > lesser && lesser >= greater
        }
        None => false,
    };
    let is_a_change =
        |pair: &Pair| [&pair.subject, &pair.sides[1]].iter().all(|it| overlaid(&pair.setting, it) != pair.setting);
    let mut pairs = trial.survey.filter(pairs.into_iter().filter(is_a_change).take(MAX_PAIRS), alone, is_ordered);
    // Where an amount takes part, nothing gives nothing, and each of the two gives a figure of the sentence's section.
    let (cites, mentions) = (trial.subject.table.cites(), trial.subject.mentions);
    let are_stated = |seen: &[Observation]| {
        let results = seen.iter().filter_map(amount).map(|it| CodeValue::Number(it.normalize())).collect_vec();
        matches!(&results[..], [none, a, b] if *none == number(0) && mentions.count_beside(&cites[0], &[a, b]) == 2)
    };
    if starts.len() > 1 {
        pairs = trial.survey.filter(pairs, alone, |_, seen| are_stated(seen));
        // Two that add up may be two that the sentence is not about.
        let with_both = |pair: &Pair| [alone(pair), pair.calls()].concat();
        pairs = trial.survey.filter(pairs, with_both, |_, seen| seen[1..3].contains(&seen[4]));
    }
    pairs
}

/// The pairs of slots of which each text names one.
fn rivals<'h>(harness: &'h Harness<'_>, texts: [&str; 2], landmarks: &Landmarks<'_>) -> Vec<[&'h Slot; 2]> {
    let [among, nearby] = texts.map(Wording::new);
    let switches = harness.slots.iter().filter(|slot| slot.is_option() && slot.list.is_none()).collect_vec();
    // In a function of two yes/nos, naming one is enough.
    let are_alone = switches.len() == 2 && switches.iter().all(|slot| slot.is_flag());
    let named = switches.iter().copied().filter(|slot| are_alone || !nearby.values(slot).is_empty());
    let pairs =
        named.array_combinations().filter(|pair: &[&Slot; 2]| pair.iter().any(|it| !among.values(it).is_empty()));
    let is_small = harness.slots.len() <= FEW_SLOTS && landmarks.kinship() >= RELATED;
    let amounts = harness.slots.iter().filter(|it| is_small && it.is_number() && !it.holds_money());
    let with_amounts = switches.iter().copied().cartesian_product(amounts).map(|(switch, amount)| [switch, amount]);
    pairs.chain(with_amounts).collect()
}
