//! Chooses, from the sample, the cases that tell a rule from the ways in which code is likely to get it wrong.

use std::cell::Cell;
use std::cmp::Ordering;

use itertools::Itertools;
use proviso_domain::Decimal;

use super::axis::{is_test, lone_tests};
use super::moves::without;
use super::sample::MAX_RECORDS;
use super::{Case, Space, with};
use crate::meaning::Scope;
use crate::{Builtin, Expr, Fold, Inputs, Operator, Over, Row, Ruling, Table, TimeUnit, Type, Unit, Value};

const MAX_MISREADINGS: usize = 160;
/// The most inputs tried against one misreading.
const MAX_TRIALS: usize = 300;
/// Cases spread over the sample, for the mistakes that nobody thought of.
const ASSORTED: usize = 6;

pub struct Misreading {
    /// The part of the rule that is got wrong.
    part: Expr,
    slip: Slip,
}

enum Slip {
    /// The code implements this table instead.
    Reads(Box<Table>),
    /// The same, to be shown as near as can be to the part's boundary, on this side of it.
    Near(Box<Table>, Ordering),
    /// The code stops at the first record that it should only have skipped.
    StopsEarly(Over),
    /// The code loses this record of a full list.
    Loses(String, usize),
}

impl Space<'_> {
    /// Adds the row's telling cases. One that is already there may serve for several misreadings.
    pub(super) fn add_telling(&self, row: &Row, cases: &mut Vec<Case>) {
        let sample = self.sample().iter().filter_map(|inputs| self.case(row, inputs)).collect_vec();
        let conditions =
            self.table.rows.iter().filter(|other| !other.clause.is_relation()).flat_map(|other| &other.clause.when);
        let bearing = conditions.chain(row.clause.then.expression()).flat_map(Expr::parts).collect_vec();
        let misreadings = self.misreadings.get_or_init(|| misreadings(self.table));
        for misreading in misreadings.iter().filter(|own| !row.clause.is_relation() && bearing.contains(&&own.part)) {
            let shown = |case: &Case| self.margin(misreading, case).filter(|_| self.tells(misreading, row, case));
            let known = cases.iter().filter_map(shown).min();
            if known == Some(Decimal::ZERO) {
                continue;
            }
            let nearer = sample.iter().filter_map(|case| Some((self.margin(misreading, case)?, case)));
            let nearer = nearer
                .filter(|(gap, _)| known.is_none_or(|known| *gap < known))
                .sorted_by_key(|(gap, _)| *gap)
                .collect_vec();
            // The head holds the simplest and nearest; the rest is thinned out, but long lists are still reached.
            let (head, tail) = nearer.split_at(nearer.len().min(MAX_TRIALS / 2));
            let mut tried = head.iter().chain(tail.iter().step_by(1 + 2 * tail.len() / MAX_TRIALS));
            if let Some((gap, case)) = tried.find(|(_, case)| self.tells(misreading, row, case)) {
                let serves = |inputs: &Inputs| {
                    self.case(row, inputs).and_then(|case| shown(&case)).is_some_and(|own| own <= *gap)
                };
                cases.extend(self.case(row, &self.shrunk(case.inputs.clone(), serves)));
            }
        }
        let is_rich = |ty: &Type| ty.is_list() || ty.unit().is_some_and(Unit::is_on_calendar);
        if row.clause.is_relation()
            || self.table.inputs.iter().any(|input| is_rich(&input.ty) && self.is_free(&input.name))
        {
            let stride = sample.len() / ASSORTED + 1;
            cases.extend(sample.into_iter().skip(stride / 2).step_by(stride));
        }
    }

    /// How far from the boundary the case is, if it is on the wanted side. Where that is of no concern, zero.
    fn margin(&self, misreading: &Misreading, case: &Case) -> Option<Decimal> {
        let Slip::Near(_, side) = &misreading.slip else { return Some(Decimal::ZERO) };
        let nearest = Cell::new(None::<Decimal>);
        self.trace(&case.inputs, &|part, gap| {
            if gap.cmp(&Decimal::ZERO) == *side && *part == misreading.part {
                nearest.set(Some(nearest.get().map_or(gap.abs(), |own| own.min(gap.abs()))));
            }
        });
        nearest.get()
    }

    fn tells(&self, misreading: &Misreading, row: &Row, case: &Case) -> bool {
        let differs = |table: &Table, inputs: &Inputs| match table.decide_in(Scope::new(inputs)) {
            Some(Ruling::Decided(_, expected)) => expected != case.expected,
            Some(_) => true,
            // A formula that merely has no value says nothing about what code would return.
            None => {
                table.row(&row.label).and_then(|row| Scope::new(inputs).truth(row.clause.when.as_ref()?)) == Some(false)
            }
        };
        match &misreading.slip {
            Slip::Reads(table) | Slip::Near(table, _) => differs(table, &case.inputs),
            Slip::StopsEarly(over) => {
                let skipped =
                    Scope::new(&case.inputs).each(over).and_then(|each| each.iter().position(Option::is_none));
                let seen = skipped.and_then(|count| case.inputs[&over.list].records().get(..count));
                seen.is_some_and(|seen| differs(self.table, &with(&case.inputs, &over.list, Value::List(seen.into()))))
            }
            Slip::Loses(list, index) => {
                case.inputs[list].records().len() == MAX_RECORDS
                    && differs(self.table, &without(&case.inputs, list, *index))
            }
        }
    }
}

fn misreadings(table: &Table) -> Vec<Misreading> {
    // Where only formulas are intricate, boundaries and pairs have already seen to the conditions.
    let conditions = || table.rows.iter().flat_map(|row| &row.clause.when);
    let is_flat = |part: &Expr| !matches!(part, Expr::Over(_) | Expr::Call(..) | Expr::If(_));
    let are_plain = conditions().flat_map(Expr::parts).all(is_flat)
        && conditions().flat_map(Expr::parts).filter(|part| is_test(part)).count() == lone_tests(conditions()).len()
        && table.givens.is_empty()
        && !table.inputs.iter().any(|input| input.ty.is_list());
    let clauses = table.rows.iter().map(|row| &row.clause).filter(|clause| !clause.is_relation());
    let mut parts: Vec<&Expr> = Vec::new();
    for part in clauses
        .flat_map(|clause| clause.expressions().skip(usize::from(are_plain && clause.when.is_some())))
        .flat_map(Expr::parts)
    {
        if !parts.contains(&part) && parts.len() < 4 * MAX_MISREADINGS {
            parts.push(part);
        }
    }
    let slips = parts
        .into_iter()
        .flat_map(|part| slips(table, part).into_iter().map(move |slip| Misreading { part: part.clone(), slip }));
    slips.take(MAX_MISREADINGS).collect()
}

fn slips(table: &Table, part: &Expr) -> Vec<Slip> {
    let reading = |instead: &Expr| {
        let mut misread = table.clone();
        for row in &mut misread.rows {
            row.clause = row.clause.rewritten(&|own| (own == part).then(|| instead.clone()));
        }
        Box::new(misread)
    };
    let mut slips = look_alikes(table, part).iter().map(|instead| Slip::Reads(reading(instead))).collect_vec();
    match part {
        Expr::Binary(operator, ..) if operator.compares() => {
            let opposite = reading(&part.clone().negated());
            slips.extend(
                [Ordering::Equal, Ordering::Less, Ordering::Greater].map(|side| Slip::Near(opposite.clone(), side)),
            );
        }
        Expr::Call(Builtin::Min | Builtin::Max, sides) => {
            slips.extend(
                [Ordering::Less, Ordering::Greater]
                    .into_iter()
                    .cartesian_product(sides.iter().take(2))
                    .map(|(way, side)| Slip::Near(reading(side), way)),
            );
        }
        Expr::Over(over) if over.grouped_by.is_none() => {
            slips.extend(over.filter.as_ref().map(|_| Slip::StopsEarly(Over::clone(over))));
            slips.extend((0..MAX_RECORDS).map(|index| Slip::Loses(over.list.clone(), index)));
        }
        _ => {}
    }
    slips
}

/// What code might do in the place of this part.
fn look_alikes(table: &Table, part: &Expr) -> Vec<Expr> {
    let ty = table.type_of(part).ok();
    let mut alikes = match part {
        Expr::Is(subject, members) => {
            let all = table.type_of(subject).unwrap_or(Type::YesNo);
            let toggled = |member: &str| match members.iter().any(|own| own == member) {
                true => members.iter().filter(|own| *own != member).cloned().collect(),
                false => [members.as_slice(), &[member.into()]].concat(),
            };
            all.choices().into_iter().take(16).map(|member| Expr::Is(subject.clone(), toggled(member))).collect()
        }
        Expr::Binary(Operator::Add | Operator::Subtract, left, right) => vec![(**left).clone(), (**right).clone()],
        Expr::Binary(Operator::Shift(months), left, right) => {
            let days = i64::from(*months) * 365 / 12;
            let days = Expr::Literal(Unit::Time(TimeUnit::Day).of(TimeUnit::Day.seconds() * Decimal::from(days)));
            vec![Expr::binary(
                Operator::Add,
                (**left).clone(),
                Expr::binary(Operator::Multiply, (**right).clone(), days),
            )]
        }
        Expr::Call(builtin, arguments) => calls_like(*builtin, arguments),
        Expr::Over(over) => folds_like(over).into_iter().map(|over| Expr::Over(Box::new(over))).collect(),
        _ => Vec::new(),
    };
    let is_atom = is_test(part) || matches!(part, Expr::Name(_) | Expr::Field { .. } | Expr::Call(..) | Expr::Over(_));
    if is_atom && ty == Some(Type::YesNo) {
        alikes
            .extend([true, false].map(|answer| Expr::Member(Value::from(answer).choice().unwrap_or_default().into())));
    }
    alikes
}

fn calls_like(builtin: Builtin, arguments: &[Expr]) -> Vec<Expr> {
    let first = arguments[0].clone();
    let figure = |amount: Decimal| Expr::Literal(Unit::Plain.of(amount));
    let mut alikes = match builtin {
        Builtin::Min | Builtin::Max => arguments.into(),
        Builtin::Abs | Builtin::Date | Builtin::Upper | Builtin::Lower | Builtin::Trim => vec![first],
        Builtin::StartsWith | Builtin::EndsWith => vec![Expr::Call(Builtin::Contains, arguments.into())],
        Builtin::WorkingDaysAfter => {
            let days = Expr::binary(Operator::Multiply, arguments[1].clone(), figure(TimeUnit::Day.seconds()));
            vec![Expr::binary(Operator::Add, Expr::Call(Builtin::Date, vec![first]), days)]
        }
        _ if builtin.rounds() => {
            let step = arguments.get(1).cloned().unwrap_or(figure(Decimal::ONE));
            let half = Expr::binary(Operator::Divide, step.clone(), figure(Decimal::TWO));
            let halves_down = Expr::Call(Builtin::Ceil, vec![Expr::binary(Operator::Subtract, first, half), step]);
            let others = Builtin::ROUNDINGS.into_iter().filter(|other| *other != builtin);
            others.map(|other| Expr::Call(other, arguments.into())).chain([halves_down]).collect()
        }
        _ => Vec::new(),
    };
    for index in builtin.days_off_from().map_or(0..0, |first| first..arguments.len()) {
        alikes.push(Expr::Call(builtin, [&arguments[..index], &arguments[index + 1..]].concat()));
    }
    alikes
}

fn folds_like(over: &Over) -> Vec<Over> {
    let others: &[Fold] = match over.fold {
        Fold::Sum | Fold::Min | Fold::Max => &[Fold::First, Fold::Last, Fold::Min, Fold::Max],
        Fold::First | Fold::Last => &[Fold::First, Fold::Last],
        Fold::Any | Fold::All => &[Fold::Any, Fold::All],
        Fold::Each | Fold::Count => &[],
    };
    let refolded = others.iter().filter(|fold| **fold != over.fold).map(|fold| Over { fold: *fold, ..over.clone() });
    let unfiltered = over.filter.as_ref().map(|_| Over { filter: None, ..over.clone() });
    let ungrouped = over.grouped_by.as_ref().map(|_| Over { grouped_by: None, ..over.clone() });
    refolded.chain(unfiltered).chain(ungrouped).collect()
}
