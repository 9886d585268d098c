//! Binds a figure that a note changed, to the function that has it or still has the one that it replaced.

use std::rc::Rc;

use itertools::Itertools;
use proviso_domain::CodeValue;
use proviso_rules::{Expr, Quantity, Table};

use super::super::landmarks::Landmarks;
use super::super::{Fit, Subject, Trial};
use super::{RELATED, sightings};
use crate::harness::{Harness, Kind, Output};
use crate::units::is_everyday;

/// The figure, and the one that it replaced.
fn figures(table: &Table) -> Option<[&Quantity; 2]> {
    table.rows[0].clauses().filter_map(|clause| clause.formula().and_then(Expr::literal)).collect_array()
}

fn holds(landmarks: &Landmarks<'_>, figure: &Quantity) -> bool {
    let is_rare = landmarks.has_telling(figure) && !is_everyday(&CodeValue::Number(figure.amount()));
    let is_evident = match is_rare {
        true => landmarks.has_alone(figure) || landmarks.kinship() > 0,
        false => landmarks.affinity >= RELATED && landmarks.kinship() > RELATED,
    };
    landmarks.has(figure) && is_evident && !landmarks.is_rivalled(figure, |_| true)
}

/// Whether the likeliest function that has either figure has the new one. The old is then suspect only where no
/// other sentence has it.
pub fn is_current<'h, 'a: 'h>(subject: &Subject<'_>, harnesses: impl Iterator<Item = &'h Rc<Harness<'a>>>) -> bool {
    let held = |harness: &Rc<Harness<'_>>| {
        let landmarks = Landmarks::new(subject, harness);
        figures(subject.table)?.into_iter().position(|figure| holds(&landmarks, figure))
    };
    harnesses.filter_map(held).next() == Some(0)
}

pub fn suits(subject: &Subject<'_>, output: &Output, landmarks: &Landmarks<'_>, is_current: bool) -> bool {
    let is_amount = output.is_number() || output.slot.as_ref().is_some_and(|slot| slot.kind == Kind::Instant);
    let is_held = |[current, former]: [&Quantity; 2]| {
        holds(landmarks, current) || holds(landmarks, former) && (!is_current || landmarks.has_alone(former))
    };
    is_amount && figures(subject.table).is_some_and(is_held)
}

pub(super) fn fit(trial: &mut Trial<'_, '_>) -> Option<Fit> {
    let both @ [_, former] = figures(trial.subject.table)?;
    let held = both.into_iter().filter(|figure| holds(trial.landmarks, figure)).collect_vec();
    held.into_iter().find_map(|figure| {
        let binding = sightings::find(trial, figure, both)?;
        Some(trial.fitted(binding, figure == former))
    })
}
