//! What scouts wrote down: a line for each note, with tabs between the test's name, the kind of note and two texts.

use std::collections::HashMap;

use itertools::Itertools;
use proviso_plans::expectation::{Expectation, Fact, Refusal};

use crate::is_incidental;

/// What each scout observed, by its name. One that failed in set-up, crashed or hung is missing.
pub type Scouted = HashMap<String, Expectation>;

pub fn read_notes(notes: &str) -> Scouted {
    let (mut open, mut done) = (Scouted::new(), Scouted::new());
    for (test, kind, first, second) in notes.lines().filter_map(|line| line.split('\t').collect_tuple()) {
        let literal = if is_incidental(second) { "" } else { second };
        match (kind, open.get_mut(test)) {
            ("accepted", _) => _ = open.insert(test.into(), Expectation::default()),
            ("refused", None) => {
                let refusal = Some(Refusal { kind: first.into(), message: literal.into() });
                open.insert(test.into(), Expectation { refusal, facts: Vec::new() });
            }
            ("fact", Some(seen)) if !literal.is_empty() && seen.literal_of(first).is_none() => {
                seen.facts.push(Fact { subject: first.into(), literal: literal.into() })
            }
            ("fact", _) => {}
            ("done", _) => done.extend(open.remove_entry(test)),
            _ => _ = open.remove(test),
        }
    }
    done
}
