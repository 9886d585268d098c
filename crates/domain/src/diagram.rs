//! A state diagram, whatever it was drawn with.

use serde::{Deserialize, Serialize};

use crate::Passage;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Diagram {
    /// `mermaid` or `plantuml`.
    pub language: String,
    pub title: String,
    /// The source, a passage for each line.
    pub lines: Vec<Passage>,
    /// Why it could not be read. It then has no states.
    pub problem: Option<String>,
    /// The initial one first. A composite state is here as the states inside it.
    pub states: Vec<String>,
    /// The position in `lines` of the arrow that marks the initial state.
    pub start: Option<usize>,
    /// Each final state, with the position in `lines` of the arrow that marks it.
    pub ends: Vec<(String, usize)>,
    pub arrows: Vec<Arrow>,
}

/// A move. One that passes through a choice is drawn as several arrows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Arrow {
    pub from: Vec<String>,
    pub to: String,
    /// Empty where the arrow has no label.
    pub event: String,
    /// All must hold.
    pub guards: Vec<Guard>,
    /// Positions in the diagram's `lines`, the decisive one first.
    pub lines: Vec<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Guard {
    pub text: String,
    /// The name of the choice that it leaves. It is empty for a guard in an ordinary label.
    pub choice: String,
}

impl Diagram {
    /// The positions in `lines` of every arrow, in order.
    pub fn arrow_lines(&self) -> std::collections::BTreeSet<usize> {
        let moves = self.arrows.iter().flat_map(|arrow| arrow.lines.iter().copied());
        moves.chain(self.start).chain(self.ends.iter().map(|(_, line)| *line)).collect()
    }
}
