//! The figures at which a function may step, and the values around each that show whether it does.

use itertools::Itertools;
use proviso_domain::{Arguments, Decimal, Observation};
use proviso_rules::{Clause, Expr, Field, Operator, Quantity, ReadingKind, TimeUnit, Unit, Value};

use super::Sketch;
use super::landmarks::Landmarks;
use super::survey::overlaid;
use crate::translate::same;

#[derive(Clone)]
pub struct Ladder {
    /// The input that moves.
    pub measure: String,
    pub figure: Quantity,
    /// The figure in the middle, with a near and a far value on either side.
    pub rungs: [Decimal; 5],
    pub rank: Rank,
    /// The comparisons that the wording allows.
    pub operators: Vec<Operator>,
}

/// In falling order of what a step there proves.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Stated,
    Superseded,
    /// No document has it.
    Stray,
}

/// Flat below, flat above, and different: a step, as opposed to a slope.
pub fn steps(seen: &[Observation]) -> bool {
    matches!(seen, [lowest, low, _, high, highest] if same(lowest, low) && same(high, highest) && !same(low, high))
}

impl Ladder {
    /// There are none if the code's units cannot hold one of the amounts.
    pub(super) fn calls(&self, sketch: &Sketch<'_>, setting: &Arguments, amounts: &[Decimal]) -> Vec<Arguments> {
        let (translator, measure) = (sketch.translator(), sketch.table.input(&self.measure));
        let call = |amount: &Decimal| {
            let sets = translator.settings_over(measure?, &Value::Amount(*amount), setting).ok()?;
            Some(overlaid(setting, &sets))
        };
        amounts.iter().map(call).collect::<Option<_>>().unwrap_or_default()
    }

    /// Whether the figure itself falls on the side where the rule puts it.
    pub fn is_met_by(&self, seen: &[Observation]) -> bool {
        let goes_with_lower = matches!(seen, [_, low, own, ..] if same(low, own));
        self.rank == Rank::Stated && self.operators.iter().any(|it| keeps_with_lower(*it) == goes_with_lower)
    }

    pub fn has_edge_of(&self, other: Operator) -> bool {
        self.operators.iter().any(|it| keeps_with_lower(*it) == keeps_with_lower(other))
    }
}

fn keeps_with_lower(operator: Operator) -> bool {
    matches!(operator, Operator::AtMost | Operator::Greater)
}

pub(super) fn ladders(sketch: &Sketch<'_>, measure: &Field, landmarks: &Landmarks<'_>) -> Vec<Ladder> {
    let (table, unit) = (sketch.table, measure.ty.unit().expect("a measure is an amount"));
    let Some(step) = table.space(&sketch.translator().grains()).step(&measure.name) else { return Vec::new() };
    let tests = |clauses: Vec<&Clause>| {
        let test = |part: &Expr| match part {
            Expr::Binary(operator, left, right) if left.names() == [measure.name.as_str()] => {
                Some((*operator, right.literal()?.clone()))
            }
            _ => None,
        };
        clauses.into_iter().flat_map(Clause::parts).filter_map(test).collect_vec()
    };
    let stated = tests(table.rows.iter().flat_map(|row| row.possible_readings().chain([&row.clause])).collect());
    let former = table.rows.iter().flat_map(|row| &row.readings).filter(|it| it.kind == ReadingKind::Former);
    let former = tests(former.map(|it| &it.clause).collect());
    let multiple = stated.iter().rfind(|(operator, _)| *operator == Operator::MultipleOf).map(|(_, it)| it.base);
    let limits = |tests: &[(Operator, Quantity)]| {
        let limits = tests.iter().filter(|(operator, _)| operator.other_edge().is_some());
        limits.map(|(_, figure)| figure.clone()).unique_by(|it| it.base).collect_vec()
    };
    let strays = limits(&stated).into_iter().flat_map(|figure| landmarks.stand_ins(&figure));
    let strays = strays.filter(|(_, named)| *named).map(|(figure, _)| figure).collect();
    let ranked = [(Rank::Stated, limits(&stated)), (Rank::Superseded, limits(&former)), (Rank::Stray, strays)];
    let ranked = ranked.into_iter().flat_map(|(rank, figures)| figures.into_iter().map(move |it| (rank, it)));

    // Code that compares whole hours or days steps a whole unit late when it is off by one.
    let coarse = match unit {
        Unit::Clock => Some(TimeUnit::Hour.seconds()),
        Unit::Money(_) => Some(Decimal::ONE),
        _ => None,
    };
    let mut ladders = Vec::new();
    for (rank, figure) in ranked.filter(|(_, it)| it.base > Decimal::ZERO && it.base < Decimal::from(i64::MAX)) {
        let (at, fine) = (figure.base, multiple.unwrap_or(step));
        if ![Decimal::ZERO, step, -step].iter().any(|off| landmarks.has(&unit.of(at + off))) {
            continue;
        }
        let operators = stated.iter().filter(|(it, own)| it.other_edge().is_some() && own.base == at);
        let operators = operators.map(|(operator, _)| *operator).collect_vec();
        for near in [fine].into_iter().chain(coarse.filter(|coarse| *coarse > fine && (at % coarse).is_zero())) {
            // Far enough out that a slope, rounded to whole units, would show.
            let slope = matches!(unit, Unit::Money(_)).then(|| (at / Decimal::from(20) / near).floor() * near);
            let far = slope.unwrap_or_default().max(near * Decimal::TWO);
            let rungs = [if at > far { at - far } else { at - near }, at - near, at, at + near, at + far];
            let (measure, figure, operators) = (measure.name.clone(), figure.clone(), operators.clone());
            ladders.push(Ladder { measure, figure, rungs, rank, operators });
        }
    }
    ladders
}
