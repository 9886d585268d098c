//! Brings the members of enumerations in line with the glossary.

use std::collections::HashMap;

use itertools::Itertools;
use proviso_domain::Term;
use proviso_rules::{Expr, OTHER, Row, Table, Type};

use super::{Book, asked, conjuncts, enumerations, rewrite};
use crate::glossary::{Families, spelling};

/// Where the rules call one thing by two names, all use the term's own.
pub fn merge_synonyms(book: &mut Book<'_>) {
    let words = |table: &Table| {
        let flags = table.inputs.iter().filter(|input| input.ty == Type::YesNo).map(|input| input.name.clone());
        enumerations(table).into_iter().flat_map(|(_, members)| members).chain(flags).collect_vec()
    };
    let used = book.entries.iter().flat_map(|entry| words(&entry.table)).unique();
    let by_term = used.filter_map(|word| Some((&book.families.term(&word)?.name, word))).into_group_map();
    let divided = by_term.into_iter().filter(|(_, words)| !words.iter().map(|word| spelling(word)).all_equal());
    let names: HashMap<String, String> =
        divided.flat_map(|(name, words)| words.into_iter().map(move |word| (word, name.to_lowercase()))).collect();
    for entry in book.entries.iter_mut().filter(|entry| words(&entry.table).iter().any(|word| names.contains_key(word)))
    {
        entry.change(|table| {
            for (input, _) in enumerations(table) {
                replace_members(table, &input, &|member| vec![names.get(member).unwrap_or(member).clone()]);
            }
            let flags = table.inputs.iter_mut().filter(|input| input.ty == Type::YesNo);
            let renamed: HashMap<String, &String> = flags
                .filter_map(|flag| {
                    names.get(&flag.name).map(|name| (std::mem::replace(&mut flag.name, name.clone()), name))
                })
                .collect();
            table.inputs = table.inputs.drain(..).unique_by(|input| input.name.clone()).collect();
            rewrite(table, &|part| match part {
                Expr::Name(name) => renamed.get(name).map(|name| Expr::Name((*name).clone())),
                _ => None,
            });
        });
    }
}

/// Where a rule tells kinds apart, a parent stands for its members. A row about one of them wins over the parent's.
pub fn open_parents(book: &mut Book<'_>) {
    for entry in &mut book.entries {
        for (input, members) in enumerations(&entry.table).into_iter().filter(|(_, members)| members.len() > 1) {
            let spelt =
                |leaf: String| members.iter().find(|own| spelling(own) == spelling(&leaf)).cloned().unwrap_or(leaf);
            let leaves = |member: &String| book.families.leaves(member).into_iter().map(spelt).collect_vec();
            if members.iter().all(|member| leaves(member).len() == 1) {
                continue;
            }
            entry.change(|table| {
                replace_members(table, &input, &leaves);
                let pairs = (0..table.rows.len()).cartesian_product(0..table.rows.len());
                for (narrow, wide) in pairs {
                    let (a, b) = (&table.rows[narrow], &table.rows[wide]);
                    if is_exception(a, b, &input) && !table.beats(a, &b.label) && !table.beats(b, &a.label) {
                        let label = b.label.clone();
                        table.rows[narrow].overrides.push(label);
                    }
                }
            });
        }
    }
}

fn is_exception(narrow: &Row, wide: &Row, input: &str) -> bool {
    let (few, many) = (asked(narrow, input), asked(wide, input));
    let besides = conjuncts(wide).into_iter().filter(|part| part.membership().is_none_or(|(name, _)| name != input));
    !few.is_empty()
        && few.len() < many.len()
        && few.iter().all(|member| many.contains(member))
        && besides.into_iter().all(|part| conjuncts(narrow).contains(&part))
        && narrow.clause.then != wide.clause.then
        && !(narrow.clause.is_relation() || wide.clause.is_relation())
}

/// A schedule that goes through most of a family also gets the members that it leaves out, so that they show as a gap.
pub fn add_unpriced(book: &mut Book<'_>) {
    for entry in book.entries.iter_mut().filter(|entry| !matches!(entry.table.output.ty, Type::Verdict | Type::Any)) {
        for (input, members) in enumerations(&entry.table) {
            let mut picks = entry.table.rows.iter().map(|row| asked(row, &input));
            let is_schedule = picks.clone().all(|pick| !pick.is_empty()) && !picks.all_equal();
            let family =
                family_of(&book.families, &members).filter(|_| is_schedule && !members.iter().any(|own| own == OTHER));
            let Some(family) = family.filter(|family| 2 * members.len() >= family.members.len()) else { continue };
            let left_out = unnamed(&book.families, family, &members);
            entry.change(|table| set_members(table, &input, [members, left_out].concat()));
        }
    }
}

/// The smallest family that holds all of them.
pub fn family_of<'a>(families: &Families<'a>, members: &[String]) -> Option<&'a Term> {
    let holds_all = |family: &&'a Term| members.iter().all(|member| families.member(family, member).is_some());
    families.holding(members.first()?).into_iter().filter(holds_all).min_by_key(|family| family.members.len())
}

pub fn unnamed<'a>(families: &Families<'a>, family: &'a Term, named: &[String]) -> Vec<String> {
    let spoken_for = named.iter().flat_map(|name| [vec![name.clone()], families.leaves(name)].concat());
    let named = spoken_for.filter_map(|name| families.member(family, &name)).collect_vec();
    family.members.iter().filter(|member| !named.contains(member)).cloned().collect()
}

pub fn set_members(table: &mut Table, input: &str, members: Vec<String>) {
    if let Some(field) = table.inputs.iter_mut().find(|field| field.name == input) {
        field.ty = Type::Enumeration(members.into_iter().unique().collect());
    }
}

pub fn replace_members(table: &mut Table, input: &str, by: &dyn Fn(&String) -> Vec<String>) {
    let replaced = |members: &[String]| members.iter().flat_map(by).unique().collect_vec();
    let declared =
        table.input(input).map_or(Vec::new(), |field| field.ty.choices()).into_iter().map(str::to_owned).collect_vec();
    if replaced(&declared) != declared {
        table.examples.retain(|examples| examples.input != input);
        set_members(table, input, replaced(&declared));
        rewrite(table, &|part| {
            part.membership().filter(|(name, _)| *name == input).map(|(_, members)| Expr::is(input, replaced(members)))
        });
    }
}
