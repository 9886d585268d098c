//! Binds what people may do only to their own, and what nobody may do to their own. One's own is where two ids are one.

use itertools::Itertools;
use proviso_domain::{Arguments, CodeValue, Ground, Observation};
use proviso_rules::{Gist, NO, OWN, YES};

use super::super::explore::{SAME, distinct_ids, ids, one_id};
use super::super::survey::{overlaid, single, with};
use super::super::{Fit, Trial};
use super::naming::Wording;
use super::{allows, flips, verdict};
use crate::harness::{Harness, Output, Slot};

const MAX_SETTINGS: usize = 24;

pub fn suits(gist: &Gist, harness: &Harness<'_>, output: &Output) -> bool {
    let has_role = match gist {
        Gist::OwnOnly { who } => !roles(who, harness).is_empty(),
        _ => harness.slots.iter().any(Slot::is_option),
    };
    output.is_verdict() && has_role && ids(harness).count() > 1
}

/// Finds a role that is refused as a stranger only, and then a named one that is not refused at all.
pub(super) fn fit_own_only(trial: &mut Trial<'_, '_>, who: &str) -> Option<Fit> {
    let (harness, roles) = (trial.harness, roles(who, trial.harness));
    let own = one_id(harness, &Arguments::new());
    let settings = trial.settings_and_flips().into_iter().map(|it| distinct_ids(harness, &it)).unique().collect_vec();
    let as_each = |roles: &[Arguments]| {
        let all = settings.iter().cartesian_product(roles).map(|(setting, role)| overlaid(setting, role));
        all.unique().collect_vec()
    };
    let named = roles.iter().map(|(slot, value)| single(slot.name(), value.clone())).collect_vec();
    let any = flips(roles.iter().map(|(slot, _)| *slot).take(1), &Arguments::new());
    let calls = |setting: &Arguments| vec![setting.clone(), overlaid(setting, &own)];
    trial.survey.find(as_each(&any), calls, |_, seen| gives(seen, [false, true]))?;
    let breached = trial.survey.find(as_each(&named), calls, |_, seen| gives(seen, [true, true]));
    let departs = breached.is_some();
    let setting =
        breached.or_else(|| trial.survey.find(as_each(&named), calls, |_, seen| gives(seen, [false, true])))?;
    let role = named.into_iter().find(|role| overlaid(&setting, role) == setting)?;
    Some(trial.fit_owner(setting, &role, own.clone(), [departs, true]))
}

/// Finds two ids whose being one is refused, and then someone for whom it is not.
pub(super) fn fit_self_dealing(trial: &mut Trial<'_, '_>) -> Option<Fit> {
    let harness = trial.harness;
    // Whoever acts is an argument of the call, or a field of one.
    let is_given =
        |id: &&Slot| harness.function.parameters.iter().any(|it| [&id.holder, &id.own_name].contains(&&it.name));
    let is_person = |id: &&Slot| is_given(id) && !id.words.iter().any(|word| word == "by");
    let links = ids(harness).filter(is_person).cartesian_product(ids(harness).collect_vec());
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

/// The members of one enumeration that the words name.
fn roles<'h>(who: &str, harness: &'h Harness<'_>) -> Vec<(&'h Slot, CodeValue)> {
    let mut named = Wording::new(who).switches(&harness.slots);
    named.retain(|(slot, _)| slot.is_option() && !slot.is_flag());
    let most = named.chunk_by(|a, b| a.0.name() == b.0.name()).rev().max_by_key(|own| own.len());
    most.unwrap_or_default().to_vec()
}

fn gives(seen: &[Observation], allowed: [bool; 2]) -> bool {
    seen.iter().map(allows).eq(allowed.map(Some))
}
