//! The difference between two analyses: in the requirements, and in the rules and tests that rest on them.

use itertools::Itertools;
use proviso_domain::{AffectedTest, Changes, Fate, Impact, Knowledge, Requirement, Rule};
use proviso_extract::{Superseded, figures_in};
use proviso_rules::{Grains, Ruling, Table};
use proviso_words::folded;

use super::shift::{Shift, table_of};
use crate::basis::by_id;
use crate::questions::show_inputs;

pub fn changes(before: &Knowledge, after: &Knowledge) -> Changes {
    let standing = |requirement: &&Requirement| !requirement.place.spans.is_empty();
    let (old, new) = (by_id(&before.requirements), by_id(&after.requirements));
    let mut changes = Changes::default();
    for requirement in after.requirements.iter().filter(standing) {
        let was = old.get(&requirement.id);
        match was {
            None => changes.added.push(requirement.clone()),
            Some(was) if folded(&was.quote) != folded(&requirement.quote) => {
                changes.changed.push(((*was).clone(), requirement.clone()))
            }
            Some(_) => {}
        }
        let note = requirement
            .superseded_by
            .as_ref()
            .filter(|note| was.is_none_or(|was| was.superseded_by.as_ref() != Some(note)));
        changes.superseded.extend(note.and_then(|note| Some((requirement.clone(), (*new.get(note)?).clone()))));
    }
    changes.added.retain(|added| changes.superseded.iter().all(|(_, note)| note.id != added.id));
    let gone = before.requirements.iter().filter(standing).filter(|old| !new.get(&old.id).is_some_and(standing));
    changes.removed.extend(gone.cloned());

    let shift = Shift::new(before, &new, &overridden(after));
    changes.impact = before.rules.iter().filter_map(|rule| impact(rule, before, after, &shift)).collect();
    changes
}

/// The knowledge records the note and not the figure, so this takes every figure of the note's kind.
fn overridden(knowledge: &Knowledge) -> Vec<Superseded> {
    let pairs =
        knowledge.requirements.iter().filter_map(|it| Some((it, knowledge.requirement(it.superseded_by.as_ref()?)?)));
    let figures = pairs.flat_map(|(requirement, note)| {
        let new = figures_in(&note.quote);
        let old = figures_in(&requirement.quote)
            .into_iter()
            .filter(move |old| new.iter().any(|it| it.unit.goes_with(&old.unit)));
        old.map(|figure| Superseded { requirement: requirement.id.clone(), note: note.id.clone(), figure })
    });
    figures.collect()
}

fn impact(rule: &Rule, before: &Knowledge, after: &Knowledge, shift: &Shift<'_>) -> Option<Impact> {
    let now = after.rule(&rule.id);
    let fate = match now {
        _ if rule.review.is_rejected() => return None,
        None => Fate::Removed,
        Some(now) if now.text != rule.text => Fate::Rewritten,
        Some(now) if now.review.stale.is_some() && now.review.basis != rule.review.basis => Fate::Reopened,
        Some(_) => return None,
    };
    let table = table_of(rule)?;
    let bindings = before.bindings.iter().filter(|it| it.rule == rule.id && !it.review.is_rejected()).collect_vec();
    let own = before.scenarios.iter().filter(|it| bindings.iter().any(|binding| binding.id == it.binding));
    let tests = own.filter(|it| !it.review.is_rejected() && shift.reaches_scenario(it, now));
    Some(Impact {
        rule: rule.id.clone(),
        fate,
        example: now.filter(|_| fate == Fate::Rewritten).and_then(|now| example(&table, &table_of(now)?)),
        functions: bindings.iter().map(|binding| binding.driver.function.clone()).unique().collect(),
        tests: tests
            .map(|it| AffectedTest { scenario: it.id.clone(), name: it.name.clone(), has_oracle: it.oracle.is_some() })
            .collect(),
        name: table.name,
    })
}

fn example(before: &Table, after: &Table) -> Option<String> {
    let expected = |table: &Table, inputs| match table.decide(inputs) {
        Ruling::Decided(_, expected) => Some(table.show_expected(&expected)),
        _ => None,
    };
    let cases = [before, after].into_iter().filter(|_| before.inputs == after.inputs).flat_map(|table| {
        let space = table.space(&Grains::new());
        table.rows.iter().filter(|row| !row.clause.is_relation()).flat_map(|row| space.cases(row)).collect_vec()
    });
    cases.collect_vec().iter().find_map(|case| {
        let (old, new) =
            expected(before, &case.inputs).zip(expected(after, &case.inputs)).filter(|(old, new)| old != new)?;
        let (inputs, output) = (show_inputs(before, &case.inputs), &before.output.name);
        let opening = if inputs.is_empty() { "The".into() } else { format!("With {inputs}, the") };
        Some(format!("{opening} {output} goes from {old} to {new}."))
    })
}
