//! Mutations that use what a run showed: the two sides of a comparison, and the member that a crash missed.

use itertools::Itertools;
use proviso_languages::arena::{Ending, Kind};
use proviso_plans::script::{Form, Route, Term};

use crate::builder::Builder;
use crate::genome::linked;
use crate::literals::{amount, is_date, is_literal, later, with_amount};

const MILLISECONDS_A_DAY: f64 = 86_400_000.0;

impl Builder<'_> {
    fn places(&self, lines: impl IntoIterator<Item = usize>, is_wanted: impl Fn(&Term) -> bool) -> Vec<(usize, Route)> {
        let routes =
            lines.into_iter().flat_map(|at| self.lines[at].step.term.routes().into_iter().map(move |it| (at, it)));
        routes.filter(|(_, (_, term))| is_wanted(term)).map(|(at, (route, _))| (at, route)).collect()
    }

    /// Moves one literal so that the two sides meet or just cross. It says whether there was one to move.
    pub fn steer(&mut self, operands: &[Term; 2]) -> bool {
        let side = usize::from(self.chance(25));
        let (from, to) = (&operands[side], &operands[1 - side]);
        let is_source = |it: &Term| match (&from.form, &it.form) {
            (Form::Text(name), Form::Text(own) | Form::Member(own)) => name == own,
            _ => amount(it).is_some() && amount(it) == from.as_number(),
        };
        let mut places = self.places(0..self.lines.len(), is_source);
        // A value that is worked out has no literal of its own, so any may be behind it.
        if places.is_empty() || self.chance(20) {
            let is_moved = |it: &Term| amount(it).is_some() || is_date(it);
            places = self.places(0..self.lines.len(), |it| {
                if from.as_number().is_some() { is_moved(it) } else { is_literal(it) }
            });
        }
        let Some((at, route)) = self.rng.choice(places) else { return false };
        let own = self.lines[at].step.term.at(&route).clone();
        let steered = match (from.as_number().zip(to.as_number()), &own.form, &to.form) {
            (Some((from, to)), ..) => self.moved(&own, from, to),
            (_, Form::Member(_), Form::Text(name)) => Some(own.parts[0].clone().member(name)),
            _ => Some(to.clone()),
        };
        steered.map(|it| *self.lines[at].step.term.at_mut(&route) = it).is_some()
    }

    /// As if the side grew with the literal or against it, by a sum or by a factor.
    fn moved(&mut self, literal: &Term, from: f64, to: f64) -> Option<Term> {
        let (gap, past) = (to - from, [0.0, 0.0, 1.0, -1.0][self.rng.usize(..4)]);
        let sign = if self.chance(60) { 1.0 } else { -1.0 };
        let Some(own) = amount(literal) else {
            let scale =
                if gap.abs() > 1e5 { MILLISECONDS_A_DAY } else { [1.0, 1.0, 24.0, 1.0 / 365.25][self.rng.usize(..4)] };
            return later(literal, sign * gap / scale + past);
        };
        let moved = match self.rng.u8(..10) {
            _ if own == from => to,
            ..6 => own + sign * gap,
            _ => own * (to / from).powf(sign),
        };
        let is_whole = own.fract() == 0.0 && own != from && self.chance(80);
        let step = if to.fract() == 0.0 { 1.0 } else { 0.01 };
        Some(with_amount(literal, if is_whole { moved.round() } else { moved } + past * step))
    }

    /// Gives the member that a crash missed to one of the values that the crashing call was given.
    pub fn repair(&mut self) -> bool {
        let missed = self.lines.iter().enumerate().filter_map(|(at, line)| match &line.ending {
            Ending::Threw { is_meant: false, member: Some(member), .. } => Some((at, member.clone())),
            _ => None,
        });
        let Some((crash, member)) = self.rng.choice(missed.collect_vec()) else { return false };
        let is_plain = |it: &Term| {
            is_literal(it) || matches!(it.form, Form::Record(_) | Form::Null) || *it == Term::name("undefined")
        };
        let places = self.places(linked(&self.lines[..=crash], false), is_plain);
        let Some((at, route)) = self.rng.choice(places) else { return false };
        self.cursor = at;
        let is_called = self.target.harvest.uses.values().flatten().any(|it| it.0 == member && it.1);
        let value = self.value(&member, &if is_called { Kind::Function(Kind::Any.into()) } else { Kind::Any });
        let mut record = Some(self.lines[self.cursor].step.term.at(&route).clone())
            .filter(|it| matches!(it.form, Form::Record(_)))
            .unwrap_or(Form::record().into());
        self.set_field(&mut record, &member, value);
        *self.lines[self.cursor].step.term.at_mut(&route) = record;
        true
    }
}
