//! Evaluates conditions and formulas.
//!
//! `None` means no value: an overflow, a division by zero, the first of no records, or an input that is not set yet.
//! `and` and `or` still answer when one side settles them, which lets a search give up on partial inputs early.

use std::borrow::Cow;
use std::collections::BTreeMap;

use itertools::Itertools;
use proviso_domain::Decimal;
use rust_decimal::RoundingStrategy;

use super::calendar;
use crate::{Builtin, Expr, Fold, NO, Operator, Over, YES};

/// A division keeps 28 digits, so a third times three is not quite one until it is cut to fewer.
const PLACES: u32 = 16;

/// A value for each input, or for each field of a record.
pub type Inputs = BTreeMap<String, Value>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    /// A member of an enumeration, `yes` or `no`.
    Choice(String),
    /// In its unit's base.
    Amount(Decimal),
    Text(String),
    List(Vec<Inputs>),
}

/// Told of each comparison, `min` and `max` that is evaluated, with its first side less its second.
type Watcher<'a> = &'a dyn Fn(&Expr, Decimal);

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub inputs: &'a Inputs,
    watcher: Option<Watcher<'a>>,
    frame: Option<&'a Frame<'a>>,
}

/// The record, or the group of records, in hand.
struct Frame<'a> {
    over: &'a Over,
    records: &'a [&'a Inputs],
    outer: Option<&'a Frame<'a>>,
}

impl Expr {
    pub fn holds(&self, inputs: &Inputs) -> bool {
        Scope::new(inputs).truth(self) == Some(true)
    }

    pub fn evaluate(&self, inputs: &Inputs) -> Option<Value> {
        Scope::new(inputs).result(self)
    }

    pub fn amount(&self, inputs: &Inputs) -> Option<Decimal> {
        self.evaluate(inputs)?.amount()
    }
}

impl<'a> Scope<'a> {
    pub fn new(inputs: &'a Inputs) -> Self {
        Self { inputs, watcher: None, frame: None }
    }

    pub fn watched(self, watcher: Watcher<'a>) -> Self {
        Self { watcher: Some(watcher), ..self }
    }

    pub fn result(self, expr: &'a Expr) -> Option<Value> {
        Some(match self.value(expr)?.into_owned() {
            Value::Amount(amount) => Value::Amount(settled(amount)),
            other => other,
        })
    }

    pub fn truth(self, expr: &'a Expr) -> Option<bool> {
        match expr {
            Expr::Is(subject, members) => {
                self.value(subject)?.choice().map(|choice| members.iter().any(|member| member == choice))
            }
            Expr::Not(inner) => self.truth(inner).map(|truth| !truth),
            Expr::Binary(operator @ (Operator::And | Operator::Or), left, right) => {
                let settling = Some(*operator == Operator::Or);
                let first = self.truth(left);
                let second = if first == settling { first } else { self.truth(right) };
                if second == settling { second } else { first.and(second) }
            }
            Expr::Binary(Operator::MultipleOf, left, right) => {
                Some(settled(self.amount(left)?).checked_rem(self.amount(right)?)?.is_zero())
            }
            Expr::Binary(operator, left, right) => self.compare(expr, *operator, left, right),
            _ => self.value(expr)?.choice().map(|choice| choice == YES),
        }
    }

    fn compare(self, whole: &Expr, operator: Operator, left: &'a Expr, right: &'a Expr) -> Option<bool> {
        let order = match (&*self.value(left)?, &*self.value(right)?) {
            (Value::Amount(left), Value::Amount(right)) => {
                let gap = settled(left.checked_sub(*right)?);
                self.watcher.inspect(|watch| watch(whole, gap));
                gap.cmp(&Decimal::ZERO)
            }
            (left, right) => left.cmp(right),
        };
        Some(match operator {
            Operator::Less => order.is_lt(),
            Operator::AtMost => order.is_le(),
            Operator::Equal => order.is_eq(),
            Operator::NotEqual => order.is_ne(),
            Operator::AtLeast => order.is_ge(),
            Operator::Greater => order.is_gt(),
            _ => return None,
        })
    }

    fn amount(self, expr: &'a Expr) -> Option<Decimal> {
        self.value(expr)?.amount()
    }

    fn value(self, expr: &'a Expr) -> Option<Cow<'a, Value>> {
        use Operator::{Add, Divide, Multiply, Shift, Subtract};
        Some(Cow::Owned(match expr {
            Expr::Name(name) => return self.inputs.get(name).map(Cow::Borrowed),
            Expr::Field { list, name } => {
                return self.frames().find(|frame| frame.over.list == *list)?.records[0].get(name).map(Cow::Borrowed);
            }
            Expr::Derived(derived) => return Self { frame: None, ..self }.value(&derived.formula),
            Expr::If(parts) => return self.value(&parts[if self.truth(&parts[0])? { 1 } else { 2 }]),
            Expr::Literal(quantity) => Value::Amount(quantity.base),
            Expr::Member(member) => Value::Choice(member.clone()),
            Expr::Text(text) => Value::Text(text.clone()),
            Expr::Binary(operator @ (Add | Subtract | Multiply | Divide | Shift(_)), left, right) => {
                let (left, right) = (self.amount(left)?, self.amount(right)?);
                Value::Amount(match operator {
                    Add => left.checked_add(right),
                    Subtract => left.checked_sub(right),
                    Multiply => left.checked_mul(right),
                    Shift(months) => calendar::shifted(left, right.checked_mul((*months).into())?),
                    _ => left.checked_div(right),
                }?)
            }
            Expr::Is(..) | Expr::Not(_) | Expr::Binary(..) => self.truth(expr)?.into(),
            Expr::Call(builtin, arguments) => self.call(expr, *builtin, arguments)?,
            Expr::Over(over) => self.fold(over)?,
        }))
    }

    fn call(self, whole: &Expr, builtin: Builtin, arguments: &'a [Expr]) -> Option<Value> {
        let mut values = Vec::new();
        for argument in arguments {
            match argument {
                Expr::Over(over) if over.fold == Fold::Each => values.extend(self.each(over)?.into_iter().flatten()),
                _ => values.push(self.value(argument)?.into_owned()),
            }
        }
        if !builtin.is_arithmetic() {
            return on_texts(builtin, &values).or_else(|| calendar::apply(builtin, &values));
        }
        let amounts: Vec<Decimal> = values.iter().map(Value::amount).collect::<Option<_>>()?;
        if let Some(watch) = self.watcher.filter(|_| matches!(builtin, Builtin::Min | Builtin::Max)) {
            amounts.iter().tuple_combinations().for_each(|(a, b)| watch(whole, settled(a.saturating_sub(*b))));
        }
        on_amounts(builtin, &amounts).map(Value::Amount)
    }

    fn fold(self, over: &'a Over) -> Option<Value> {
        let each = self.each(over)?;
        let (total, mut values) = (each.len(), each.into_iter().flatten());
        match over.fold {
            Fold::Sum => {
                values.try_fold(Decimal::ZERO, |sum, value| sum.checked_add(value.amount()?)).map(Value::Amount)
            }
            Fold::Min => values.min(),
            Fold::Max => values.max(),
            Fold::First => values.next(),
            Fold::Last => values.next_back(),
            Fold::Count => Some(Value::Amount(values.count().into())),
            Fold::Any => Some(values.next().is_some().into()),
            Fold::All => Some((values.count() == total).into()),
            Fold::Each => None,
        }
    }

    /// For each record or group in turn: its value, or nothing if the filter leaves it out.
    pub fn each(self, over: &'a Over) -> Option<Vec<Option<Value>>> {
        let group = self.frames().find(|frame| frame.over.list == over.list && frame.over.grouped_by.is_some());
        let records: Vec<&Inputs> = match group {
            Some(group) => group.records.into(),
            None => self.inputs.get(&over.list)?.records().iter().collect(),
        };
        let take = |records: &[&Inputs]| {
            let frame = Frame { over, records, outer: self.frame };
            let scope = Scope { frame: Some(&frame), ..self };
            if !over.filter.as_ref().map_or(Some(true), |filter| scope.truth(filter))? {
                return Some(None);
            }
            over.each.as_ref().map_or(Some(Value::List(Vec::new())), |each| scope.result(each)).map(Some)
        };
        let Some(key) = &over.grouped_by else { return records.chunks(1).map(take).collect() };
        let sharing = |value| records.iter().copied().filter(|record| record.get(key) == value).collect_vec();
        records.iter().map(|record| record.get(key)).unique().map(|value| take(&sharing(value))).collect()
    }

    fn frames(self) -> impl Iterator<Item = &'a Frame<'a>> {
        std::iter::successors(self.frame, |frame| frame.outer)
    }
}

fn settled(amount: Decimal) -> Decimal {
    if amount.scale() > PLACES { amount.round_dp(PLACES) } else { amount }
}

fn on_amounts(builtin: Builtin, amounts: &[Decimal]) -> Option<Decimal> {
    let strategy = match builtin {
        Builtin::Floor => RoundingStrategy::ToNegativeInfinity,
        Builtin::Ceil => RoundingStrategy::ToPositiveInfinity,
        Builtin::Round => RoundingStrategy::MidpointAwayFromZero,
        Builtin::RoundEven => RoundingStrategy::MidpointNearestEven,
        Builtin::Min => return amounts.iter().copied().min(),
        Builtin::Max => return amounts.iter().copied().max(),
        _ => return amounts.first().map(Decimal::abs),
    };
    let (amount, step) = amounts.iter().copied().chain([Decimal::ONE]).next_tuple()?;
    settled(amount.checked_div(step)?).round_dp_with_strategy(0, strategy).checked_mul(step)
}

fn on_texts(builtin: Builtin, values: &[Value]) -> Option<Value> {
    Some(match (builtin, values) {
        (Builtin::Length, [Value::Text(text)]) => Value::Amount(text.chars().count().into()),
        (Builtin::Upper, [Value::Text(text)]) => Value::Text(text.to_uppercase()),
        (Builtin::Lower, [Value::Text(text)]) => Value::Text(text.to_lowercase()),
        (Builtin::Trim, [Value::Text(text)]) => Value::Text(text.trim().into()),
        (Builtin::StartsWith, [Value::Text(text), Value::Text(part)]) => text.starts_with(part).into(),
        (Builtin::EndsWith, [Value::Text(text), Value::Text(part)]) => text.ends_with(part).into(),
        (Builtin::Contains, [Value::Text(text), Value::Text(part)]) => text.contains(part).into(),
        _ => return None,
    })
}

impl Value {
    pub fn amount(&self) -> Option<Decimal> {
        match self {
            Self::Amount(amount) => Some(*amount),
            _ => None,
        }
    }

    pub fn choice(&self) -> Option<&str> {
        match self {
            Self::Choice(choice) => Some(choice),
            _ => None,
        }
    }

    /// A list's records. Any other value has none.
    pub fn records(&self) -> &[Inputs] {
        match self {
            Self::List(records) => records,
            _ => &[],
        }
    }
}

impl From<bool> for Value {
    fn from(answer: bool) -> Self {
        Self::Choice(if answer { YES } else { NO }.into())
    }
}
