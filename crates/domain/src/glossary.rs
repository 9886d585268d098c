//! The typed glossary: what the domain's words mean, and how they relate.

use serde::{Deserialize, Serialize};

use crate::{Place, Review};

/// A word of the domain. Its name identifies it, whatever the case.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Term {
    pub name: String,
    #[serde(default)]
    pub meaning: String,
    /// Is-a: the kinds that the term stands for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<String>,
    /// Has-a: what each one is made of, or must include.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub synonyms: Vec<String>,
    /// The initial one first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub states: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<String>,
    /// Which event leads from which state to which. It puts rules about those events in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub moves: Vec<Move>,
    /// Where it is defined. An imported term has its file's name and no spans; a typed one has no place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
    #[serde(default)]
    pub review: Review,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Move {
    pub from: String,
    pub to: String,
    #[serde(alias = "trigger")]
    pub event: String,
}

impl Term {
    /// All that a search looks through.
    pub fn words(&self) -> String {
        let lists = [&self.members, &self.parts, &self.synonyms, &self.states, &self.events];
        format!("{} {} {}", self.name, self.meaning, lists.map(|list| list.join(" ")).join(" "))
    }

    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// What two spellings of one name share.
    pub fn key(name: &str) -> String {
        name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
    }

    /// Adds what another definition of the same word says. The first meaning and place stay.
    pub fn absorb(&mut self, other: Self) {
        if self.meaning.is_empty() {
            self.meaning = other.meaning;
        }
        self.place = self.place.take().or(other.place);
        self.members.extend(other.members);
        self.parts.extend(other.parts);
        self.synonyms.extend(other.synonyms);
        self.states.extend(other.states);
        self.events.extend(other.events);
        self.moves.extend(other.moves);
    }

    /// Without stray spaces, blanks and repeats.
    pub fn tidied(mut self) -> Self {
        let spaced = |text: &str| text.replace(char::is_control, " ").split_whitespace().collect::<Vec<_>>().join(" ");
        (self.name, self.meaning) = (spaced(&self.name), spaced(&self.meaning));
        let own = Self::key(&self.name);
        self.synonyms.retain(|name| Self::key(name) != own);
        self.members.retain(|name| Self::key(name) != own);
        for list in [&mut self.members, &mut self.parts, &mut self.synonyms, &mut self.states, &mut self.events] {
            let mut seen = std::collections::HashSet::from([String::new()]);
            *list = list.iter().filter(|item| seen.insert(Self::key(item))).map(|item| spaced(item)).collect();
        }
        let mut seen = std::collections::HashSet::new();
        self.moves.retain(|step| seen.insert(step.clone()));
        self
    }

    /// One tidy term for each name, in the order in which the names first come.
    pub fn merged(terms: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut merged: Vec<Self> = Vec::new();
        let mut positions = std::collections::HashMap::new();
        for term in terms {
            let at = *positions.entry(Self::key(&term.name)).or_insert(merged.len());
            match merged.get_mut(at) {
                Some(known) => known.absorb(term),
                None => merged.push(term),
            }
        }
        merged.into_iter().map(Self::tidied).collect()
    }
}
