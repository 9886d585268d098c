//! Binds what a table of permissions forbids, and the ban on acting on what is one's own.

use std::cmp::Reverse;

use itertools::Itertools;
use proviso_domain::{Arguments, CodeValue, Ground, Observation, OutputBinding};
use proviso_rules::{Expected, Inputs, NO, OWN, SIDES, Table, Value, YES};

use super::super::explore::{distinct_ids, ids, one_id};
use super::super::survey::{overlaid, single, with};
use super::super::{Fit, Subject, Trial};
use super::flips;
use super::naming::{Wording, is_enough};
use crate::harness::{Harness, Output, Slot};
use crate::translate::{ACCEPTED, REJECTED};

const MAX_SETTINGS: usize = 24;

/// The members of a side of the table that the code has a word for, and what each sets.
type Side = Vec<(String, Arguments)>;

/// A cell of the table, as a call.
struct Cell {
    sets: Arguments,
    is_banned: bool,
    /// It is forbidden only to those whose own it is not.
    is_for_owners: bool,
}

pub fn suits(subject: &Subject<'_>, harness: &Harness<'_>, output: &Output) -> bool {
    output.is_verdict()
        && match subject.table.input(SIDES[0]) {
            Some(_) => sides(subject.table, harness).is_some(),
            None => ids(harness).count() > 1 && harness.slots.iter().any(|slot| slot.values().len() > 1),
        }
}

pub(super) fn fit(trial: &mut Trial<'_, '_>, permitted: &[[String; 2]]) -> Option<Fit> {
    let (table, harness) = (trial.subject.table, trial.harness);
    let [rows, columns] = sides(table, harness)?;
    let cells = rows.iter().cartesian_product(&columns).filter_map(|((row, across), (column, down))| {
        let is_banned = |own: bool| {
            let choices =
                SIDES.into_iter().zip([row, column]).map(|(side, it)| (side.into(), Value::Choice(it.clone())));
            table.expects(&Inputs::from_iter(choices.chain([(OWN.into(), own.into())])))
                == Some(Expected::Rejected(None))
        };
        let cell = Cell { sets: overlaid(across, down), is_banned: is_banned(false), is_for_owners: !is_banned(true) };
        (cell.is_banned || permitted.contains(&[row.clone(), column.clone()])).then_some(cell)
    });
    let cells = cells.collect_vec();
    let set = cells.iter().fold(Arguments::new(), |all, cell| overlaid(&all, &cell.sets));
    let (plain, explored) = (harness.plain_arguments(), trial.settings());
    let near =
        flips(&harness.slots, &plain).into_iter().map(|flip| overlaid(&plain, &flip)).filter(|_| !harness.has_fakes);
    let settings = [plain.clone()].into_iter().chain(near).chain(explored.iter().cloned());
    let settings = settings.map(|it| distinct_ids(harness, &it)).unique_by(|it| overlaid(it, &set)).take(MAX_SETTINGS);
    let settings = settings.collect_vec();

    // For each cell, a stranger's call and an owner's.
    let grid = |setting: &Arguments| {
        let calls = cells.iter().map(|cell| overlaid(setting, &cell.sets));
        calls.flat_map(|call| [call.clone(), one_id(harness, &call)]).collect_vec()
    };
    let tally = |seen: &[Observation], is_counted: &dyn Fn(&Cell, [Option<bool>; 2]) -> bool| {
        let verdicts = seen.iter().map(allows).tuples().map(|(stranger, owner)| [stranger, owner]);
        cells.iter().zip(verdicts).filter(|(cell, verdicts)| is_counted(cell, *verdicts)).count()
    };
    let breaches = |seen: &[Observation]| tally(seen, &|cell, [stranger, _]| cell.is_banned && stranger == Some(true));
    let upheld = |seen: &[Observation]| tally(seen, &|cell, [stranger, _]| cell.is_banned && stranger == Some(false));
    let is_this_table = |_: &&Arguments, seen: &[Observation]| {
        let granted = tally(seen, &|cell, both| (!cell.is_banned || cell.is_for_owners) && both.contains(&Some(true)));
        let outright =
            tally(seen, &|cell, [stranger, _]| cell.is_banned && !cell.is_for_owners && stranger == Some(true));
        granted > 0
            && (upheld(seen) > outright || outright == 0 && cells.iter().any(|it| it.is_banned && it.is_for_owners))
    };
    let known = trial.survey.find(&settings, |it| grid(it), is_this_table)?;
    // With no ban upheld, it is only this table if the function tells owners from strangers at all.
    let others = flips(harness.slots.iter().filter(|slot| set.contains_key(slot.name())), known);
    let as_owner = |flip: &Arguments| vec![overlaid(known, flip), one_id(harness, &overlaid(known, flip))];
    let knows_owners =
        trial.survey.find(others.into_iter().chain([Arguments::new()]), as_owner, |_, seen| seen[0] != seen[1]);
    (upheld(&trial.survey.observe(&grid(known))) > 0 || knows_owners.is_some()).then_some(())?;

    // A service that grants everything in some setting may have nothing to do there.
    let is_breached = |seen: &[Observation]| breaches(seen) > 0 && (!harness.has_fakes || upheld(seen) > 0);
    let breached = trial.survey.find(&settings, |it| grid(it), |_, seen| is_breached(seen));
    let setting = breached.map_or_else(
        || known.clone(),
        |it| trial.survey.simplest(it.clone(), &distinct_ids(harness, &plain), grid, |_, seen| is_breached(seen)),
    );
    let mut sketch = trial.sketch();
    for (input, side) in SIDES.into_iter().zip([rows, columns]) {
        side.into_iter().for_each(|(member, sets)| sketch.bind(&(input.into(), member), sets, Ground::Name));
    }
    if table.input(OWN).is_some() {
        sketch.bind(&(OWN.into(), NO.into()), Arguments::new(), Ground::Type);
        sketch.bind(&(OWN.into(), YES.into()), one_id(harness, &Arguments::new()), Ground::Type);
    }
    (sketch.binding.defaults, sketch.binding.output) = (setting, verdict(trial.output));
    Some(trial.fitted(sketch.binding, breached.is_some()))
}

/// Finds two ids whose being one is refused, and then someone for whom it is not.
pub(super) fn fit_self_dealing(trial: &mut Trial<'_, '_>) -> Option<Fit> {
    let harness = trial.harness;
    let is_role = |slot: &Slot, id: &Slot| slot.holder == id.holder && !slot.holder.is_empty() && slot.is_option();
    // Whoever acts is an argument of the call, whose record holds an id and a role.
    let is_given = |id: &Slot| harness.function.parameters.iter().any(|it| it.name == id.holder);
    let is_own = |id: &Slot| !id.words.iter().any(|word| word == "by");
    let people = ids(harness).filter(|id| is_given(id) && is_own(id) && harness.slots.iter().any(|it| is_role(it, id)));
    let links =
        people.cartesian_product(ids(harness).collect_vec()).filter(|(person, other)| person.holder != other.holder);
    let settings = trial.settings().iter().take(MAX_SETTINGS).map(|it| distinct_ids(harness, it)).unique();
    let candidates = settings.cartesian_product(links.collect_vec());
    let own = |(person, other): (&Slot, &Slot)| single(other.name(), CodeValue::Text(person.name().into()));
    let calls = |setting: &Arguments, link| vec![setting.clone(), overlaid(setting, &own(link))];
    let gives = |seen: &[Observation], as_owner| seen.iter().map(allows).eq([Some(true), Some(as_owner)]);
    let (known, link) = trial.survey.find(candidates, |(it, link)| calls(it, *link), |_, seen| gives(seen, false))?;
    let roles = flips(harness.slots.iter().filter(|slot| is_role(slot, link.0)), &known);
    let others = roles.iter().map(|flip| overlaid(&known, flip));
    let breached = trial.survey.find(others, |it| calls(it, link), |_, seen| gives(seen, true));
    let departs = breached.is_some();
    let plain = distinct_ids(harness, &harness.plain_arguments());
    let setting =
        trial.survey.simplest(breached.unwrap_or(known), &plain, |it| calls(it, link), |_, seen| gives(seen, departs));

    let mut sketch = trial.sketch();
    sketch.bind(&(OWN.into(), NO.into()), Arguments::new(), Ground::Type);
    sketch.bind(&(OWN.into(), YES.into()), own(link), Ground::Type);
    (sketch.binding.defaults, sketch.binding.output) = (setting, verdict(trial.output));
    Some(trial.fitted(sketch.binding, departs))
}

fn allows(seen: &Observation) -> Option<bool> {
    match seen {
        Observation::Returned(value) => Some(*value != Some(CodeValue::Bool(false))),
        Observation::Refused(_) => Some(false),
        _ => None,
    }
}

fn verdict(output: &Output) -> OutputBinding {
    let answers = [(ACCEPTED.into(), CodeValue::Bool(true)), (REJECTED.into(), CodeValue::Bool(false))];
    if output.slot.is_some() { OutputBinding::Choices(answers.into()) } else { OutputBinding::Refusal }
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
    (!other.is_empty()).then(|| if first == 0 { [named, other] } else { [other, named] })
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
