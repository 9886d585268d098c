//! Every figure that the documents state, by the ways in which code could write it.

use std::collections::HashMap;

use proviso_domain::{CodeValue, Requirement, RequirementId};
use proviso_rules::Mention;
use proviso_words::stems;

use crate::units::spellings;

/// Past this many, a figure is so common that the rest would tell nothing more.
const MAX_PER_FIGURE: usize = 40;

#[derive(Default)]
pub struct Mentions<'a> {
    all: Vec<Stated<'a>>,
    by_spelling: HashMap<CodeValue, Vec<usize>>,
    sections: HashMap<&'a RequirementId, &'a [String]>,
}

pub(crate) struct Stated<'a> {
    pub requirement: &'a RequirementId,
    pub mention: Mention,
    /// The stems of its sentence and its heading.
    pub topic: Vec<String>,
}

impl<'a> Mentions<'a> {
    pub fn new(requirements: &'a [Requirement], read: impl Fn(&str) -> Vec<Mention>) -> Self {
        let mut mentions = Self::default();
        for Requirement { id, quote, place, .. } in requirements {
            mentions.sections.insert(id, &place.section);
            for mention in read(quote) {
                for spelling in spellings(&mention.figure) {
                    let known = mentions.by_spelling.entry(spelling).or_default();
                    let is_new = known.len() < MAX_PER_FIGURE && known.last() != Some(&mentions.all.len());
                    known.extend(is_new.then_some(mentions.all.len()));
                }
                let topic = stems(&format!("{} {quote}", place.section.last().map_or("", String::as_str)));
                mentions.all.push(Stated { requirement: id, mention, topic });
            }
        }
        mentions
    }

    /// How many of these figures the section of a requirement states.
    pub(crate) fn count_beside(&self, requirement: &RequirementId, figures: &[&CodeValue]) -> usize {
        let is_beside = |it: &Stated<'_>| self.sections.get(it.requirement) == self.sections.get(requirement);
        figures.iter().filter(|figure| self.of(figure).any(is_beside)).count()
    }

    pub(crate) fn of(&self, spelling: &CodeValue) -> impl Iterator<Item = &Stated<'a>> {
        self.by_spelling.get(spelling).into_iter().flatten().map(|at| &self.all[*at])
    }
}
