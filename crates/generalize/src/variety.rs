//! Instances that show a point at work. Mutants are a sample of small slips, and miss a rule that is absent or swapped.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use crate::explore::without;
use crate::{Explored, Instance};

/// Of a point with numbers or dates, whose every setting may have an outcome of its own.
const MAX_OF_RANGE: usize = 2;
const MAX_PAIRS: usize = 5;

/// A member, a switch, a size or a collaborator, and not one of a range.
fn is_choice(setting: &str) -> bool {
    setting.contains('«') || !setting.contains(char::is_numeric)
}

impl Explored<'_> {
    /// Out of instances with the simplest first, each with what it shows.
    pub(crate) fn variety<'i>(&'i self, lean: &[&'i Instance]) -> Vec<(&'i Instance, String)> {
        let outcomes = self.outcomes();
        let (mut shown, mut seen, mut counts) = (Vec::new(), HashSet::new(), HashMap::new());
        let mut pairs = Vec::new();
        for instance @ Instance { settings, observed, .. } in lean.iter().copied() {
            let is_needed = |point: &String| settings.keys().any(|it| self.needs(it).any(|(other, _)| other == point));
            let own = settings.iter().filter(|(point, _)| !is_needed(point)).collect_vec();
            let ending = observed.refusal.as_ref().map_or(Ok(&observed.facts), |_| Err(crate::select::cause(observed)));
            let is_refused_alone = |(other, _): &(&String, &String)| {
                outcomes.get(&without(settings, other)).is_some_and(|it| it.refusal.is_some())
            };
            let is_news = own.iter().find(|(point, setting)| {
                let matters = outcomes.get(&without(settings, point)) != Some(&observed);
                // With others, a point is shown only if it never got to matter alone.
                let is_due = match counts.get(point).copied().unwrap_or(0) {
                    count if own.len() > 1 => count == 0 && matters && observed.refusal.is_none(),
                    count => is_choice(setting) || matters && count < MAX_OF_RANGE,
                };
                is_due && seen.insert((*point, ending.clone())) && {
                    *counts.entry(*point).or_insert(0) += usize::from(matters && observed.refusal.is_none());
                    true
                }
            });
            if let Some((point, _)) = is_news {
                shown.push((instance, format!("No test before it has this outcome of “{point}”.")));
            } else if own.len() == 2
                && own.iter().all(|(_, setting)| is_choice(setting))
                && !own.iter().all(is_refused_alone)
            {
                pairs.push((own.iter().map(|(point, _)| *point).collect_vec(), ending, instance));
            }
        }
        // One of each pair of points before a second of any, and first those in which one setting wins over the other.
        let mut turns = HashMap::new();
        let pairs = pairs
            .into_iter()
            .sorted_by_key(|(.., it)| !self.is_precedence(it))
            .unique_by(|(points, ending, _)| (points.clone(), ending.clone()));
        let pairs = pairs.map(|(points, _, it)| (*turns.entry(points).and_modify(|turn| *turn += 1).or_insert(0), it));
        let pairs = pairs
            .sorted_by_key(|(turn, _)| *turn)
            .take(MAX_PAIRS)
            .map(|(_, it)| (it, "It shows how two settings act together.".into()));
        let extremes = self.extremes().into_iter().filter(|it| it.settings.len() > 1);
        let extremes = extremes.map(|it| (it, "No instance gives a result further out.".to_owned()));
        extremes.chain(pairs).chain(shown).unique_by(|(it, _)| &it.settings).collect()
    }

    /// Whether each of its two settings changes the outcome in its own way, and one of them wins.
    pub(crate) fn is_precedence(&self, Instance { settings, observed, .. }: &Instance) -> bool {
        if settings.len() != 2 || !settings.values().all(|it| is_choice(it)) {
            return false;
        }
        let alone = |point: &String| {
            self.instances.iter().find(|it| it.settings == without(settings, point)).map(|it| &it.observed)
        };
        let Some((Some(first), Some(second))) = settings.keys().map(alone).collect_tuple() else { return false };
        [first, second, &self.instances[0].observed].iter().all_unique() && [first, second].contains(&observed)
    }
}
