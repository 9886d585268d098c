//! Binds what a table of permissions forbids.

use std::cmp::Reverse;

use itertools::Itertools;
use proviso_domain::{Arguments, CodeValue, Ground, Observation};
use proviso_rules::{SIDES, Table};

use super::super::explore::distinct_ids;
use super::super::survey::{overlaid, single, with};
use super::super::{Fit, Subject, Trial};
use super::naming::{Wording, is_enough};
use super::{allows, verdict};
use crate::harness::{Harness, Output, Slot};

const MAX_SETTINGS: usize = 24;

/// The members of a side of the table that the code has a word for, and what each sets.
type Side = Vec<(String, Arguments)>;

pub fn suits(subject: &Subject<'_>, harness: &Harness<'_>, output: &Output) -> bool {
    output.is_verdict() && sides(subject.table, harness).is_some()
}

pub(super) fn fit(trial: &mut Trial<'_, '_>, permitted: &[[String; 2]]) -> Option<Fit> {
    let (table, harness) = (trial.subject.table, trial.harness);
    let [rows, columns] = sides(table, harness)?;
    // What each cell sets, and whether it is forbidden.
    let cells = rows.iter().cartesian_product(&columns).map(|((row, across), (column, down))| {
        (overlaid(across, down), !permitted.contains(&[row.clone(), column.clone()]))
    });
    let cells = cells.collect_vec();
    let set = cells.iter().fold(Arguments::new(), |all, (sets, _)| overlaid(&all, sets));
    // Someone may be allowed as the owner what their role alone does not allow.
    let settings = trial.settings_and_flips().into_iter().map(|it| distinct_ids(harness, &it));
    let settings = settings.unique_by(|it| overlaid(it, &set)).take(MAX_SETTINGS).collect_vec();

    let grid = |setting: &Arguments| cells.iter().map(|(sets, _)| overlaid(setting, sets)).collect_vec();
    let count = |seen: &[Observation], is_banned: bool, is_allowed: bool| {
        cells.iter().zip(seen).filter(|(cell, seen)| cell.1 == is_banned && allows(seen) == Some(is_allowed)).count()
    };
    let is_this_table =
        |seen: &[Observation]| count(seen, false, true) > 0 && count(seen, true, false) > count(seen, true, true);
    let known = trial.survey.find(&settings, |it| grid(it), |_, seen| is_this_table(seen))?;
    // A service that grants everything in some setting may have nothing to do there.
    let is_breached =
        |seen: &[Observation]| count(seen, true, true) > 0 && (!harness.has_fakes || count(seen, true, false) > 0);
    let breached = trial.survey.find(&settings, |it| grid(it), |_, seen| is_breached(seen));
    let plain = distinct_ids(harness, &harness.plain_arguments());
    let setting = breached.map(|it| trial.survey.simplest(it.clone(), &plain, grid, |_, seen| is_breached(seen)));

    let mut sketch = trial.sketch();
    for (input, side) in SIDES.into_iter().zip([rows, columns]) {
        side.into_iter().for_each(|(member, sets)| sketch.bind(&(input.into(), member), sets, Ground::Name));
    }
    (sketch.binding.defaults, sketch.binding.output) = (setting.unwrap_or(known.clone()), verdict(trial.output));
    Some(trial.fitted(sketch.binding, breached.is_some()))
}

/// One side is an enumeration. The other is another, or has a yes/no or a function for each member.
fn sides(table: &Table, harness: &Harness<'_>) -> Option<[Side; 2]> {
    let members = SIDES.map(|side| table.input(side).map(|input| input.ty.choices()).unwrap_or_default());
    let best = |members: &[&str], taken: &Side| {
        let free = harness
            .slots
            .iter()
            .filter(|it| !it.is_flag() && taken.iter().all(|(_, sets)| !sets.contains_key(it.name())));
        free.rev().map(|slot| by_value(members, slot)).max_by_key(Vec::len).filter(|side| side.len() > 1)
    };
    let first = (0..2).rev().max_by_key(|at| best(&members[*at], &Vec::new()).map(|side| side.len()))?;
    let named = best(&members[first], &Vec::new())?;
    let other = best(&members[1 - first], &named).unwrap_or_else(|| by_flag_or_function(&members[1 - first], harness));
    (!other.is_empty()).then_some(if first == 0 { [named, other] } else { [other, named] })
}

/// The closest matches are made first, and one that is tied is not made.
fn by_value(members: &[&str], slot: &Slot) -> Side {
    let matches = members.iter().cartesian_product(slot.values()).map(|(member, value)| {
        let (found, lacking) = Wording::new(member).score(slot, value);
        ((Reverse(found), lacking), is_enough((found, lacking)), *member, value)
    });
    let mut open = matches.filter(|it| it.1).sorted_by_key(|it| it.0).collect_vec();
    let mut side = Side::new();
    while let Some(&(score, _, member, value)) = open.first() {
        let is_tied = open[1..].iter().any(|it| it.0 == score && (it.2 == member || it.3 == value));
        side.extend((!is_tied).then(|| (member.into(), single(slot.name(), value.clone()))));
        let tied = open.iter().filter(|it| it.0 == score && it.3 == value).map(|it| it.2).collect_vec();
        open.retain(|it| !tied.contains(&it.2) && (is_tied || it.3 != value));
    }
    side
}

fn by_flag_or_function(members: &[&str], harness: &Harness<'_>) -> Side {
    let flags = members.iter().filter_map(|member| {
        let named = harness.slots.iter().filter(|slot| slot.is_flag() && Wording::new(member).covers(&slot.own_name));
        Some((*member, named.exactly_one().ok()?))
    });
    let flags = flags.collect_vec();
    let off: Arguments = flags.iter().map(|(_, slot)| (slot.name().into(), CodeValue::Bool(false))).collect();
    let overlap = |member: &str| Wording::new(member).overlap(harness.function.name());
    let rest = members.iter().filter(|it| flags.iter().all(|(member, _)| member != *it));
    let own = rest.filter(|it| members.len() == 1 || is_enough(overlap(it))).max_set_by_key(|it| overlap(it).0);
    let own = own.into_iter().exactly_one().ok().map(|member| ((*member).to_owned(), off.clone()));
    let flagged =
        flags.iter().map(|(member, slot)| ((*member).to_owned(), with(&off, slot.name(), CodeValue::Bool(true))));
    flagged.chain(own).collect()
}
