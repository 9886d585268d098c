//! Puts conditions across inputs to a solver, as SMT-LIB terms over whole numbers.

use itertools::Itertools;
use proviso_domain::Decimal;

use super::Space;
use super::sample::MAX_RECORDS;
use super::search::Miss;
use super::slot::{Place, Slot};
use super::terms::{Ratio, Term, alike, atom, call, one_if, picked, whole};
use crate::{Expr, Fold, Inputs, NO, Operator, Over, Value, YES};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    /// All of sort `Int`.
    pub variables: Vec<String>,
    pub assertions: Vec<Term>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// A value for each variable, in order.
    Model(Vec<i64>),
    Impossible,
    /// With the cause, as the end of a sentence.
    Unknown(String),
}

pub trait Solver {
    fn solve(&self, problem: &Problem) -> Answer;
}

/// A variable counts an amount's steps, a list's records, or a member's position.
struct Encoder<'s> {
    variables: Vec<Place<'s>>,
    /// Every member that has come up. Its position here is its value in a term.
    members: Vec<String>,
    /// The records in hand, the innermost last.
    records: Vec<(&'s str, usize)>,
}

impl Space<'_> {
    pub(crate) fn solve(&self, conditions: &[(&Expr, bool)]) -> Result<Inputs, Miss> {
        let unknown = |cause: &str| Miss::Unknown(format!("none was found by trial, and {cause}"));
        let solver = self.solver.ok_or_else(|| unknown("no solver was asked"))?;
        let mut encoder = Encoder { variables: Vec::new(), members: vec![NO.into(), YES.into()], records: Vec::new() };
        let mut assertions = Vec::new();
        for (condition, wanted) in conditions {
            let term = encoder
                .truth(self, condition)
                .ok_or_else(|| unknown("the solver knows no calendars, texts, groups or division by an input"))?;
            assertions.push(if *wanted { term } else { call("not", [term]) });
        }
        let variables = (0..encoder.variables.len()).map(|index| format!("v{index}")).collect_vec();
        let bounds = encoder.variables.iter().zip(&variables).map(|(place, name)| bounds(place.slot, name));
        let (ranges, nonzero): (Vec<Term>, Vec<Option<Term>>) = bounds.unzip();
        assertions.extend(ranges);
        let ask = |more: Vec<Term>| {
            solver.solve(&Problem { variables: variables.clone(), assertions: [assertions.clone(), more].concat() })
        };
        let answer = match ask(nonzero.into_iter().flatten().collect()) {
            Answer::Impossible => ask(Vec::new()),
            answer => answer,
        };
        match answer {
            Answer::Model(model) => Ok(self.decoded(&encoder.variables, &model)),
            Answer::Impossible => Err(Miss::Impossible),
            Answer::Unknown(cause) => Err(unknown(&cause)),
        }
    }

    fn decoded(&self, variables: &[Place<'_>], model: &[i64]) -> Inputs {
        let mut inputs = self.plain();
        // Lists get their lengths before their fields get values.
        for (place, number) in variables.iter().zip(model).sorted_by_key(|(place, _)| place.slot.field.is_some()) {
            let (slot, index) = (place.slot, usize::try_from(*number).unwrap_or_default());
            let value = match (&slot.axis, slot.classes.iter().rev().find_map(|class| class.records().first())) {
                (Some(axis), _) => Value::Amount(axis.step.saturating_mul((*number).into()).normalize()),
                (_, Some(record)) => Value::List(vec![record.clone(); index]),
                _ => slot.classes.get(index).unwrap_or(&slot.classes[0]).clone(),
            };
            if place.get(&inputs).is_some() {
                place.set(&mut inputs, value);
            }
        }
        inputs
    }
}

/// A variable's range, and what would keep it from a zero that the documents do not speak of.
fn bounds(slot: &Slot<'_>, name: &str) -> (Term, Option<Term>) {
    let (least, most) = match (&slot.axis, &slot.classes[0]) {
        (Some(axis), _) => {
            let steps = |amount: Decimal| amount.checked_div(axis.step).unwrap_or_default().trunc().normalize();
            let most = Decimal::from(1_i64 << 50);
            (steps(axis.range().0).max(-most), steps(axis.range().1).min(most))
        }
        (_, Value::List(_)) => (Decimal::ZERO, MAX_RECORDS.into()),
        _ => (Decimal::ZERO, (slot.classes.len() - 1).into()),
    };
    let nonzero = slot.is_stray_zero(&Value::Amount(Decimal::ZERO)).then(|| call("distinct", [atom(name), whole(0)]));
    (call("<=", [whole(least.mantissa()), atom(name), whole(most.mantissa())]), nonzero)
}

impl<'s> Encoder<'s> {
    fn truth(&mut self, space: &'s Space<'_>, expr: &'s Expr) -> Option<Term> {
        Some(match expr {
            Expr::Not(inner) => call("not", [self.truth(space, inner)?]),
            Expr::Is(subject, members) => {
                let subject = self.number(space, subject)?.term;
                call("or", members.iter().map(|member| call("=", [subject.clone(), self.member(member)])))
            }
            Expr::Binary(operator @ (Operator::And | Operator::Or), left, right) => {
                call(operator.symbol(), [self.truth(space, left)?, self.truth(space, right)?])
            }
            Expr::Binary(operator, left, right) => {
                let (sides, _) = alike(vec![self.number(space, left)?, self.number(space, right)?])?;
                match operator {
                    Operator::MultipleOf => call("=", [call("mod", sides), whole(0)]),
                    Operator::NotEqual => call("distinct", sides),
                    _ => call(operator.symbol(), sides),
                }
            }
            _ => call("=", [self.number(space, expr)?.term, self.member(YES)]),
        })
    }

    fn number(&mut self, space: &'s Space<'_>, expr: &'s Expr) -> Option<Ratio> {
        Some(match expr {
            Expr::Literal(quantity) => Ratio::from(whole(1)).times(quantity.base)?,
            Expr::Member(member) => self.member(member).into(),
            Expr::Name(input) => self.value(Place { slot: space.slot(input)?, record: 0 })?,
            Expr::Field { list, name } => {
                let slot = space.slots.iter().find(|slot| slot.input == list && slot.field == Some(name))?;
                self.value(Place { slot, record: self.records.iter().rfind(|(own, _)| own == list)?.1 })?
            }
            Expr::Derived(derived) => self.number(space, &derived.formula)?,
            Expr::If(parts) => {
                let (values, over) = alike(vec![self.number(space, &parts[1])?, self.number(space, &parts[2])?])?;
                Ratio { term: call("ite", [self.truth(space, &parts[0])?].into_iter().chain(values)), over }
            }
            Expr::Text(_) | Expr::Binary(Operator::Shift(_), ..) => return None,
            Expr::Binary(operator @ (Operator::Add | Operator::Subtract), left, right) => {
                let (sides, over) = alike(vec![self.number(space, left)?, self.number(space, right)?])?;
                Ratio { term: call(operator.symbol(), sides), over }
            }
            Expr::Binary(Operator::Multiply, left, right) => {
                let (left, right) = (self.number(space, left)?, self.number(space, right)?);
                Ratio { term: call("*", [left.term, right.term]), over: left.over.checked_mul(right.over)? }
            }
            Expr::Binary(Operator::Divide, left, right) => self.number(space, left)?.divided_by(constant(right)?)?,
            Expr::Is(..) | Expr::Not(_) | Expr::Binary(..) => one_if(self.truth(space, expr)?),
            Expr::Call(builtin, arguments) if builtin.rounds() => {
                let step = arguments.get(1).map_or(Some(Decimal::ONE), constant)?;
                self.number(space, &arguments[0])?.divided_by(step)?.rounded(*builtin)?.times(step)?
            }
            Expr::Call(builtin, arguments) => {
                picked(*builtin, arguments.iter().map(|argument| self.number(space, argument)).collect::<Option<_>>()?)?
            }
            Expr::Over(over) => self.fold(space, over)?,
        })
    }

    fn fold(&mut self, space: &'s Space<'_>, over: &'s Over) -> Option<Ratio> {
        let length =
            self.variable(Place { slot: space.slot(&over.list).filter(|_| over.grouped_by.is_none())?, record: 0 });
        let mut shares = Vec::new();
        for record in 0..MAX_RECORDS {
            self.records.push((&over.list, record));
            let passes = over.filter.as_ref().map_or(Some(atom("true")), |filter| self.truth(space, filter))?;
            let each = over.each.as_ref().map_or(Some(whole(1).into()), |each| self.number(space, each))?;
            self.records.pop();
            let counts = call("and", [call("<", [whole(record as i128), length.clone()]), passes]);
            shares.push(Ratio { term: call("ite", [counts, each.term, whole(0)]), over: each.over });
        }
        let (shares, divisor) = alike(shares)?;
        match (over.fold, call("+", shares)) {
            (Fold::Sum | Fold::Count, term) => Some(Ratio { term, over: divisor }),
            (Fold::Any, count) => Some(one_if(call(">", [count, whole(0)]))),
            (Fold::All, count) => Some(one_if(call("=", [count, length]))),
            _ => None,
        }
    }

    fn value(&mut self, place: Place<'s>) -> Option<Ratio> {
        let variable = self.variable(place);
        if let Some(axis) = &place.slot.axis {
            return Ratio::from(variable).times(axis.step);
        }
        let member = (0..).zip(&place.slot.classes).try_fold(whole(0), |rest, (index, member)| {
            Some(call("ite", [call("=", [variable.clone(), whole(index)]), self.member(member.choice()?), rest]))
        });
        member.map(Ratio::from)
    }

    fn variable(&mut self, place: Place<'s>) -> Term {
        let known =
            self.variables.iter().position(|own| std::ptr::eq(own.slot, place.slot) && own.record == place.record);
        let index = known.unwrap_or(self.variables.len());
        self.variables.extend(known.is_none().then_some(place));
        atom(&format!("v{index}"))
    }

    fn member(&mut self, member: &str) -> Term {
        let known = self.members.iter().position(|own| own == member);
        let index = known.unwrap_or(self.members.len());
        self.members.extend(known.is_none().then(|| member.to_owned()));
        whole(index as i128)
    }
}

fn constant(expr: &Expr) -> Option<Decimal> {
    expr.amount(&Inputs::new()).filter(|amount| *amount > Decimal::ZERO)
}
