//! Binds what people may do only to their own, and what nobody may do to their own. One's own is where two ids are one.

use itertools::Itertools;
use proviso_domain::{Arguments, CodeValue, Ground, Observation};
use proviso_rules::{Gist, NO, OWN, Quantity, YES};

use super::super::explore::{SAME, distinct_ids, ids, one_id};
use super::super::survey::{overlaid, single, with};
use super::super::{Fit, Trial};
use super::naming::Wording;
use super::{allows, flips, verdict};
use crate::harness::{Harness, Output, Slot};

const MAX_SETTINGS: usize = 24;

pub fn suits(gist: &Gist, harness: &Harness<'_>, output: &Output) -> bool {
    let has_role = match gist {
        Gist::OwnOnly { who, .. } => roles(who, harness).is_some(),
        _ => harness.slots.iter().any(Slot::is_option),
    };
    output.is_verdict() && has_role && (ids(harness).count() > 1 || ids(harness).any(|id| id.unread))
}

/// Finds a named role that is let in as a stranger, in a function that is seen to be the sentence's.
pub(super) fn fit_own_only(
    trial: &mut Trial<'_, '_>,
    who: &str,
    free: Option<&str>,
    figures: &[Quantity],
) -> Option<Fit> {
    let (harness, (slot, mut tied)) = (trial.harness, roles(who, trial.harness)?);
    let free = free.map(|text| Wording::new(text).values(slot)).unwrap_or_default();
    let unnamed = slot.values().iter().filter(|it| !free.contains(it) && !tied.contains(it)).collect_vec();
    let own = one_id(harness, &Arguments::new());
    // Where each role is a yes/no, another of them might let the person in.
    let others = harness.slots.iter().filter(|it| slot.is_flag() && it.is_flag() && it.holder == slot.holder);
    let plain = others.map(|it| (it.name().into(), it.default.clone())).collect();
    let settings = trial.settings_and_flips().into_iter().map(|it| distinct_ids(harness, &overlaid(&it, &plain)));
    let settings = settings.unique().collect_vec();
    let calls = |setting: &Arguments| vec![setting.clone(), overlaid(setting, &own)];
    let mut find = |roles: &[&CodeValue], allowed: [bool; 2]| {
        let all =
            settings.iter().cartesian_product(roles).map(|(setting, role)| with(setting, slot.name(), (*role).clone()));
        trial.survey.find(all.unique(), calls, |_, seen| gives(seen, allowed))
    };
    if find(&slot.values().iter().collect_vec(), [false, true]).is_some() {
        // One member that the sentence has no word for must be one that it calls something else.
        tied.extend(unnamed.into_iter().exactly_one().ok().filter(|_| !free.is_empty()).cloned());
    } else {
        // With no check of ownership at all, the sentence's figure or its whole list of roles must be the function's.
        let is_listed = !free.is_empty() && find(&unnamed, [true, true]).is_none();
        let has_figure = figures.iter().any(|it| trial.landmarks.has_telling(it));
        let is_forgotten = ids(harness).any(|id| id.unread && Wording::new(trial.subject.prose).covers(&id.own_name));
        find(&unnamed, [false, false]).filter(|_| is_forgotten && (is_listed || has_figure))?;
    }
    let tied = tied.iter().collect_vec();
    let breached = find(&tied, [true, true]);
    let departs = breached.is_some();
    let setting = breached.or_else(|| find(&tied, [false, true]))?;
    let role = single(slot.name(), setting.get(slot.name())?.clone());
    Some(trial.fit_owner(setting, &role, own.clone(), [departs, true]))
}

/// Finds two ids whose being one is refused, and then someone for whom it is not.
pub(super) fn fit_self_dealing(trial: &mut Trial<'_, '_>) -> Option<Fit> {
    let harness = trial.harness;
    // Whoever acts is an argument of the call, or a field of one.
    let is_given =
        |id: &&Slot| harness.function.parameters.iter().any(|it| [&id.holder, &id.own_name].contains(&&it.name));
    let is_person = |id: &&Slot| is_given(id) && !id.words.iter().any(|word| word == "by");
    let read = ids(harness).filter(|id| !id.unread).collect_vec();
    let links = read.iter().copied().filter(is_person).cartesian_product(read.iter().copied());
    let links = links.filter(|(person, other)| person.holder != other.holder).collect_vec();
    let explored =
        trial.settings_and_flips().into_iter().unique_by(|it| one_id(harness, it)).take(MAX_SETTINGS).collect_vec();
    // Other checks may want other ids to match, so all of them do or none.
    let candidates = explored.iter().cartesian_product(&links).flat_map(|(setting, (person, other))| {
        let alike = with(&one_id(harness, setting), other.name(), CodeValue::Text(other.name().into()));
        [(distinct_ids(harness, setting), person.name()), (alike, SAME)]
            .map(|(setting, id)| (setting, single(other.name(), CodeValue::Text(id.into())), *person))
    });
    let calls = |setting: &Arguments, own: &Arguments| vec![setting.clone(), overlaid(setting, own)];
    let upheld = trial.survey.filter(candidates, |(it, own, _)| calls(it, own), |_, seen| gives(seen, [true, false]));
    let others = upheld.iter().take(4).flat_map(|(setting, own, person)| {
        // What the call is about may make it one that does nothing, so only the person changes.
        let roles =
            harness.slots.iter().filter(|it| it.is_option() && (it.holder == person.holder || it.holder.is_empty()));
        flips(roles, setting).into_iter().map(move |flip| (overlaid(setting, &flip), own))
    });
    let breached = trial.survey.find(others, |(it, own)| calls(it, own), |_, seen| gives(seen, [true, true]));
    let departs = breached.is_some();
    let (setting, own) = breached.or_else(|| upheld.first().map(|(setting, own, _)| (setting.clone(), own)))?;
    Some(trial.fit_owner(setting, &Arguments::new(), own.clone(), [true, departs]))
}

impl Trial<'_, '_> {
    /// `allowed` is what the function says to a stranger and to an owner.
    fn fit_owner(&mut self, setting: Arguments, role: &Arguments, own: Arguments, allowed: [bool; 2]) -> Fit {
        let mut plain = overlaid(&self.harness.plain_arguments(), role);
        plain.retain(|name, _| ids(self.harness).all(|id| id.name() != name));
        let calls = |setting: &Arguments| vec![setting.clone(), overlaid(setting, &own)];
        let mut sketch = self.sketch();
        sketch.binding.defaults = self.survey.simplest(setting, &plain, calls, |_, seen| gives(seen, allowed));
        sketch.binding.output = verdict(self.output);
        sketch.bind(&(OWN.into(), NO.into()), Arguments::new(), Ground::Type);
        sketch.bind(&(OWN.into(), YES.into()), own, Ground::Type);
        self.fitted(sketch.binding, allowed == [true, true])
    }
}

/// The switch that the words name the most values of. An enumeration goes before a yes/no.
fn roles<'h>(who: &str, harness: &'h Harness<'_>) -> Option<(&'h Slot, Vec<CodeValue>)> {
    // Whoever acts is an argument of the call. What a collaborator hands back is what they act on.
    let is_given =
        |slot: &Slot| slot.holder.is_empty() || harness.function.parameters.iter().any(|it| it.name == slot.holder);
    let (who, switches) = (Wording::new(who), harness.slots.iter().filter(|slot| slot.is_option() && is_given(slot)));
    let named = switches.map(|slot| (slot, who.values(slot))).filter(|(_, values)| !values.is_empty());
    let named =
        named.filter(|(slot, values)| !slot.is_flag() || !slot.holder.is_empty() && values[0] == CodeValue::Bool(true));
    named.rev().max_by_key(|(slot, values)| (!slot.is_flag(), values.len()))
}

fn gives(seen: &[Observation], allowed: [bool; 2]) -> bool {
    seen.iter().map(allows).eq(allowed.map(Some))
}
