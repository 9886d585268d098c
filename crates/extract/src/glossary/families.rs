//! Looks words up in the glossary, however a sentence spells them.

use std::collections::HashMap;

use itertools::Itertools;
use proviso_domain::Term;
use proviso_words::{WordSet, akin, is_chinese, stem, word_set, words};

/// A name's stems. A Chinese name is one piece.
pub type Spelling = Vec<String>;

static CLASSIFIERS: WordSet = word_set!("categori class kind level of sort tier type");
const CHINESE_CLASSIFIERS: [&str; 4] = ["类型", "种类", "类别", "方式"];
/// Kinds of kinds go no deeper in any real glossary, and a circle must end.
const MAX_DEPTH: usize = 4;

pub struct Families<'a> {
    /// By name and by synonym.
    terms: HashMap<Spelling, &'a Term>,
    /// The terms that have members, by what they are kinds of.
    by_topic: HashMap<Spelling, Vec<&'a Term>>,
    by_member: HashMap<Spelling, Vec<&'a Term>>,
}

pub fn spelling(name: &str) -> Spelling {
    match is_chinese(name) {
        true => vec![name.replace(' ', "").to_lowercase()],
        false => words(name)
            .iter()
            .filter(|word| !["a", "an", "the"].contains(&word.as_str()))
            .map(|word| stem(word))
            .collect(),
    }
}

/// "Kinds of permit", "permit types" and "permits" have one topic.
pub fn topic(name: &str) -> Spelling {
    let bare = CHINESE_CLASSIFIERS.iter().find_map(|word| name.strip_suffix(word)).unwrap_or(name);
    let words =
        spelling(bare.trim_end_matches('的')).into_iter().filter(|word| !CLASSIFIERS.has(word) && !word.is_empty());
    // "Members" come in "membership types".
    let topic = words
        .map(|word| word.strip_suffix("ship").filter(|rest| rest.len() > 3).map_or(word.clone(), str::to_owned))
        .collect_vec();
    if topic.is_empty() { spelling(name) } else { topic }
}

impl<'a> Families<'a> {
    pub fn new(glossary: &'a [Term]) -> Self {
        let synonyms = glossary.iter().flat_map(|term| term.synonyms.iter().map(move |name| (spelling(name), term)));
        let names = glossary.iter().map(|term| (spelling(&term.name), term));
        let mut families =
            Self { terms: names.chain(synonyms).collect(), by_topic: HashMap::new(), by_member: HashMap::new() };
        for family in glossary.iter().filter(|term| term.members.len() > 1) {
            families.by_topic.entry(topic(&family.name)).or_default().push(family);
            for member in &family.members {
                for key in [families.key(member, family), spelling(member)].into_iter().dedup() {
                    families.by_member.entry(key).or_default().push(family);
                }
            }
        }
        families
    }

    /// By its name or one of its synonyms.
    pub fn term(&self, name: &str) -> Option<&'a Term> {
        self.terms.get(&spelling(name)).copied()
    }

    /// The families that a phrase names.
    pub fn called(&self, phrase: &str) -> &[&'a Term] {
        let name = self.term(phrase).map_or(phrase, |term| &term.name);
        self.by_topic.get(&topic(name)).map_or(&[], Vec::as_slice)
    }

    /// The families that hold a member of this name.
    pub fn holding(&self, name: &str) -> Vec<&'a Term> {
        let whole = spelling(self.term(name).map_or(name, |term| &term.name));
        let found = (1..=whole.len()).filter_map(|length| self.by_member.get(&whole[..length])).flatten().copied();
        found.unique_by(|family| &family.name).filter(|family| self.member(family, name).is_some()).collect()
    }

    /// The family's own spelling of a member: "residents" is the "resident permit" among permits.
    pub fn member(&self, family: &'a Term, name: &str) -> Option<&'a String> {
        let key = self.key(name, family);
        family.members.iter().find(|member| self.key(member, family) == key)
    }

    /// The members that a text speaks of.
    pub fn mentioned(&self, family: &'a Term, text: &str) -> Vec<&'a String> {
        let (said, chinese) = (spelling(text), is_chinese(text));
        let is_said = |key: Spelling| match chinese {
            true => said[0].contains(&key.concat()),
            false => !key.is_empty() && said.windows(key.len()).any(|words| words == key),
        };
        let synonyms = |member: &String| {
            self.term(member).into_iter().flat_map(|term| &term.synonyms).map(|name| spelling(name)).collect_vec()
        };
        family
            .members
            .iter()
            .filter(|member| is_said(self.key(member, family)) || synonyms(member).into_iter().any(is_said))
            .collect()
    }

    /// The kinds that a name stands for and that have none of their own. Any other name stands for itself.
    pub fn leaves(&self, name: &str) -> Vec<String> {
        const MAX_LEAVES: usize = 24;
        let mut leaves = vec![name.to_owned()];
        for _ in 0..MAX_DEPTH {
            let inner = |name: &String| match self.term(name).filter(|term| term.members.len() > 1) {
                Some(term) => term.members.clone(),
                None => vec![name.clone()],
            };
            match leaves.iter().flat_map(inner).unique().collect_vec() {
                next if next.len() <= MAX_LEAVES => leaves = next,
                _ => break,
            }
        }
        leaves
    }

    /// What tells a member from the others of its family.
    fn key(&self, name: &str, family: &Term) -> Spelling {
        let name = self.term(name).map_or(name, |term| &term.name);
        if is_chinese(name) {
            return topic(name);
        }
        let (whole, shared) = (spelling(name), spelling(&family.name));
        let own = whole.iter().filter(|word| !shared.iter().any(|other| akin(word, other))).cloned().collect_vec();
        if own.is_empty() { whole } else { own }
    }
}
