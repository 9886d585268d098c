//! Finds the slots that a stretch of a sentence names.

use itertools::Itertools;
use proviso_domain::{CodeType, CodeValue};
use proviso_rules::OTHER;
use proviso_words::{akin, roots, words};

use crate::harness::{Kind, Slot};

/// Words in a name that say what sort of thing it is, not what it is about.
const UNTOPICAL: &str = "cents pence bps id flag get check validate compute calculate";
const NEGATIONS: [&str; 6] = ["no", "non", "not", "without", "never", "unless"];
/// The names of the two ends of a change.
const ENDS: [[&str; 4]; 2] = [["from", "old", "current", "before"], ["to", "new", "next", "target"]];

pub struct Wording {
    words: Vec<String>,
    roots: Vec<String>,
}

impl Wording {
    pub fn new(text: &str) -> Self {
        Self { words: words(text), roots: roots(text) }
    }

    /// How many of a name's words it has, and how many it lacks.
    pub fn overlap(&self, name: &str) -> (usize, usize) {
        self.overlap_without(name, "")
    }

    /// Whether it has half of the name's words.
    pub fn names(&self, name: &str) -> bool {
        is_enough(self.overlap(name))
    }

    pub fn covers(&self, name: &str) -> bool {
        matches!(self.overlap(name), (1.., 0))
    }

    pub fn has_any(&self, words: &[&str]) -> bool {
        self.words.iter().any(|word| words.contains(&word.as_str()))
    }

    pub fn is_negative(&self) -> bool {
        self.has_any(&NEGATIONS)
    }

    /// How many things it lists with "and" and "or".
    pub fn listed(&self) -> usize {
        1 + self.words.iter().filter(|word| ["and", "or"].contains(&word.as_str())).count()
    }

    /// Whether it names the slot itself, or one of its values.
    pub fn mentions(&self, slot: &Slot) -> bool {
        self.names(&slot.own_name) || !self.values(slot).is_empty()
    }

    /// Each switch that it names a value of, with that value.
    pub fn switches<'s>(&self, slots: &'s [Slot]) -> Vec<(&'s Slot, CodeValue)> {
        slots.iter().flat_map(|slot| self.values(slot).into_iter().map(move |value| (slot, value))).collect()
    }

    /// The slots, other than ids, whose own names it fits best.
    pub fn slots<'s>(&self, slots: &'s [Slot]) -> Vec<&'s Slot> {
        let named = slots.iter().filter(|it| !matches!(it.kind, Kind::Text | Kind::Length) && self.names(&it.own_name));
        named.max_set_by_key(|slot| self.overlap(&slot.own_name).0)
    }

    /// The values of a switch that it names best.
    pub fn values(&self, slot: &Slot) -> Vec<CodeValue> {
        if let Some(end) = self.end_for(slot) {
            return end.values(slot);
        }
        if slot.is_flag() {
            let is_named = |name: &&String| if slot.is_presence { self.covers(name) } else { self.names(name) };
            let name = [&slot.own_name, &slot.comment].into_iter().find(is_named);
            let is_negative = Self::new(&slot.own_name).is_negative();
            return name.map(|name| CodeValue::Bool(self.denies(name) == is_negative)).into_iter().collect();
        }
        let scored =
            slot.values().iter().map(|value| (value, self.score(slot, value))).filter(|(_, it)| is_enough(*it));
        let whole = scored.max_set_by_key(|(_, (_, lacking))| *lacking == 0);
        whole.into_iter().filter(|(value, _)| !self.denies(member(value))).map(|(value, _)| value.clone()).collect()
    }

    /// The overlap with one of an enumeration's members, leaving out what all of them have.
    pub fn score(&self, slot: &Slot, value: &CodeValue) -> (usize, usize) {
        let type_name = if let CodeType::Named(symbol) = &slot.parameter.ty { symbol.name.as_str() } else { "" };
        self.overlap_without(member(value), type_name)
    }

    fn overlap_without(&self, name: &str, shared: &str) -> (usize, usize) {
        let passed_over = roots(&format!("{UNTOPICAL} {shared}"));
        let own = roots(name).into_iter().filter(|word| word.len() > 1 && !passed_over.contains(word)).collect_vec();
        let found = own.iter().filter(|word| self.roots.iter().any(|other| akin(word, other))).count();
        (found, own.len() - found)
    }

    /// Whether a negation stands just before the name.
    fn denies(&self, name: &str) -> bool {
        let at = self.words.iter().position(|word| Self::new(word).overlap(name).0 > 0).unwrap_or(0);
        self.words[at.saturating_sub(3)..at].iter().any(|word| NEGATIONS.contains(&word.as_str()))
    }

    /// In "from A to B", the part that is about a slot which is named as one end.
    fn end_for(&self, slot: &Slot) -> Option<Self> {
        let name = Self::new(&format!("{} {}", slot.holder, slot.own_name));
        let end = ENDS.iter().position(|names| name.has_any(names))?;
        let from = self.words.iter().position(|word| word == "from")?;
        let to = from + self.words[from..].iter().position(|word| word == "to")?;
        let part = [&self.words[from + 1..to], &self.words[to + 1..self.words.len().min(to + 4)]][end];
        Some(Self::new(&part.join(" ")))
    }
}

pub fn is_enough((found, lacking): (usize, usize)) -> bool {
    found > 0 && found >= lacking
}

fn member(value: &CodeValue) -> &str {
    match value {
        CodeValue::Member(name) | CodeValue::Text(name) if name != OTHER => name,
        _ => "",
    }
}
