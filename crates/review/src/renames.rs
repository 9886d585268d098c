//! A function that has only been renamed keeps its bindings, and its findings keep their triage.

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use itertools::Itertools;
use proviso_domain::{Code, DriverBody, Function, FunctionId, Knowledge, Rename, digest};
use proviso_rules::Table;
use regex::{Captures, Regex};

use crate::basis::binding_basis;
use crate::runs::subject_of;

/// With the bracket that makes it a call, if there is one.
static IDENTIFIER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"([\w$]+)(\s*\()?").expect("a valid pattern"));

pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && !"_$".contains(letter)).filter(|word| !word.is_empty())
}

/// Changes with anything in its source but its own name and its spacing.
pub fn fingerprint(function: &Function) -> String {
    let nameless = with_calls_renamed(&function.listing.source, function.id.owner_and_name().1, "");
    let own_name = |word: &&str| *word == function.id.owner_and_name().1;
    digest([nameless.split_whitespace().filter(|word| !own_name(word)).collect::<String>()])
}

/// A rename is certain when a function has gone, and one other of the same owner has its fingerprint. `base` is the code
/// before the change, where that is known.
pub fn follow_renames(knowledge: &mut Knowledge, code: &Code, base: Option<&Code>) -> Vec<Rename> {
    let is_gone = |id: &FunctionId| code.function(id).is_none();
    let bound = knowledge.bindings.iter().map(|it| (&it.driver.function, it.fingerprint.clone()));
    let earlier = base.iter().flat_map(|base| base.functions()).filter(|(_, it)| is_gone(&it.id));
    let earlier = earlier.map(|(_, it)| (&it.id, fingerprint(it)));
    let gone: BTreeMap<_, _> = bound.filter(|(id, _)| is_gone(id)).chain(earlier).collect();
    if gone.is_empty() {
        return Vec::new();
    }

    let owners: HashSet<_> = gone.keys().map(|id| id.owner_and_name().0).collect();
    let heirs = code.functions().map(|(_, it)| it).filter(|it| owners.contains(it.id.owner_and_name().0));
    let heirs = heirs.filter(|it| base.is_none_or(|base| base.function(&it.id).is_none()));
    let heirs = heirs.into_group_map_by(|it| (it.id.owner_and_name().0, fingerprint(it)));
    let names: HashSet<_> = code.functions().map(|(_, it)| it.id.owner_and_name().1).collect();
    let rules_on = |id: &FunctionId| {
        HashSet::<_>::from_iter(knowledge.bindings.iter().filter(|it| it.driver.function == *id).map(|it| &it.rule))
    };
    let twins = gone.iter().into_group_map_by(|(id, print)| (id.owner_and_name().0, (*print).clone()));
    let renames = twins.iter().filter_map(|(key, gone)| {
        let (&[(&from, _)], &[heir]) = (&gone[..], &heirs.get(key)?[..]) else { return None };
        let is_unambiguous = !names.contains(from.owner_and_name().1);
        let rename = Rename { from: from.clone(), to: heir.id.clone(), is_unambiguous };
        rules_on(from).is_disjoint(&rules_on(&heir.id)).then_some(rename)
    });
    let mut renames = renames.sorted_by(|a, b| a.from.cmp(&b.from)).collect_vec();

    let subjects = knowledge.triage.iter().map(|it| it.subject.clone().or_else(|| subject_of(knowledge, &it.finding)));
    // A decision that was typed into the file names only its finding, whose id is about to change.
    for (subject, triage) in subjects.collect_vec().into_iter().zip(&mut knowledge.triage) {
        triage.subject = subject;
    }
    let before = knowledge.clone();
    renames.retain(|it| rename(knowledge, std::slice::from_ref(it)));
    for (new, old) in knowledge.bindings.iter_mut().zip(&before.bindings) {
        let Some((_, function)) = code.function(&new.driver.function).filter(|_| is_gone(&old.driver.function)) else {
            continue;
        };
        // A rule whose inputs changed at the same time still sends the binding back for review.
        let [from, to] = [&old.driver.function, &function.id].map(|id| id.owner_and_name().1);
        let table = before.rule(&old.rule).and_then(|rule| rule.text.parse::<Table>().ok());
        let held = table
            .filter(|it| binding_basis(it, &with_calls_renamed(&function.signature, to, from)) == old.review.basis);
        new.review.basis = held.map_or(old.review.basis.clone(), |table| binding_basis(&table, &function.signature));
    }
    renames
}

/// Says whether any binding changed. Those of the function take their basis from the next run.
pub fn rename(knowledge: &mut Knowledge, renames: &[Rename]) -> bool {
    let mut has_changed = false;
    for Rename { from, to, is_unambiguous } in renames {
        let in_text = |text: &str| with_calls_renamed(text, from.owner_and_name().1, to.owner_and_name().1);
        for binding in &mut knowledge.bindings {
            let (is_own, before) = (binding.driver.function == *from, binding.driver.clone());
            if is_own || *is_unambiguous {
                let (DriverBody::Plan(text) | DriverBody::Source(text)) = &mut binding.driver.body;
                *text = in_text(text);
            }
            if is_own {
                binding.driver.function = to.clone();
                binding.review.basis.clear();
            }
            has_changed |= binding.driver != before;
        }
        for fixture in knowledge.fixtures.iter_mut().filter(|_| *is_unambiguous) {
            fixture.steps = in_text(&fixture.steps);
        }
        let follow = |id: &mut FunctionId| {
            if id == from {
                id.clone_from(to);
            }
        };
        knowledge.suspicions.iter_mut().for_each(|it| follow(&mut it.function));
        for triage in &mut knowledge.triage {
            let Some(subject) = triage.subject.as_mut().filter(|it| it.finding() == triage.finding) else { continue };
            [&mut subject.function].into_iter().chain(&mut subject.suspect).for_each(follow);
            triage.finding = subject.finding();
        }
    }
    knowledge.triage = std::mem::take(&mut knowledge.triage).into_iter().unique_by(|it| it.finding.clone()).collect();
    has_changed
}

/// A declaration reads like a call, so it is renamed too.
fn with_calls_renamed(text: &str, from: &str, to: &str) -> String {
    let renamed = |found: &Captures<'_>| match found.get(2) {
        Some(bracket) if &found[1] == from => format!("{to}{}", bracket.as_str()),
        _ => found[0].to_owned(),
    };
    IDENTIFIER.replace_all(text, renamed).into_owned()
}
