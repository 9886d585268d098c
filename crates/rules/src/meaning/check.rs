//! Names and units. Every author's rule passes through here.

use itertools::Itertools;

use crate::{Builtin, Expr, Fold, NO, Operator, Over, Row, Table, TimeUnit, Type, Unit, WEEKDAYS, YES};

pub struct Mistake {
    /// The text to point at.
    pub culprit: String,
    pub message: String,
}

type Checked<T> = Result<T, Mistake>;

fn mistake<T>(culprit: impl ToString, message: String) -> Checked<T> {
    Err(Mistake { culprit: culprit.to_string(), message })
}

impl Table {
    pub(crate) fn check_overrides(&self, row: &Row) -> Checked<()> {
        match row.overrides.iter().find(|label| self.row(label).is_none()) {
            Some(label) => mistake("overrides", format!("there is no row `{label}`")),
            None if self.beats(row, &row.label) => mistake("overrides", "these rows override each other".into()),
            None => Ok(()),
        }
    }

    pub(crate) fn expect(&self, expr: &Expr, wanted: &Type) -> Checked<()> {
        match (expr, self.type_of(expr)?, wanted) {
            (Expr::Member(member), _, Type::Enumeration(members)) => check_member(member, members),
            (Expr::If(parts), ..) => self.expect(&parts[1], wanted).and_then(|()| self.expect(&parts[2], wanted)),
            (_, Type::Enumeration(found), Type::Enumeration(members)) => {
                found.iter().try_for_each(|member| check_member(member, members))
            }
            (_, Type::Amount(found), Type::Amount(unit)) if found.goes_with(unit) => Ok(()),
            (_, Type::Amount(Unit::Date), Type::Amount(Unit::Moment)) => Ok(()),
            (_, _, Type::Amount(unit)) if is_zero(expr) && !unit.is_on_calendar() => Ok(()),
            (_, found, _) if found == *wanted => Ok(()),
            (_, found, _) => self.unexpected(expr, &found, &wanted.to_string()),
        }
    }

    fn unexpected<T>(&self, expr: &Expr, found: &Type, wanted: &str) -> Checked<T> {
        let Expr::Member(name) = expr else {
            return mistake(expr, format!("expected {wanted}, but `{expr}` is {found}"));
        };
        let message = match self.inputs.iter().find(|input| input.field(name).is_some()) {
            _ if *found == Type::YesNo => format!("expected {wanted}, but `{name}` is {found}"),
            Some(list) => format!("`{name}` is a field of `{0}`; use it after `sum of {0}` or the like", list.name),
            None => format!("there is no input `{name}`"),
        };
        mistake(name, message)
    }

    pub(crate) fn unit_of(&self, expr: &Expr) -> Checked<Unit> {
        match self.type_of(expr)? {
            Type::Amount(unit) => Ok(unit),
            found => self.unexpected(expr, &found, "an amount"),
        }
    }

    pub(crate) fn type_of(&self, expr: &Expr) -> Checked<Type> {
        let declared = |field: Option<&crate::Field>| match field {
            Some(field) => Ok(field.ty.clone()),
            None => mistake(expr, format!("there is no input `{expr}`")),
        };
        match expr {
            Expr::Literal(quantity) => Ok(Type::Amount(quantity.unit.clone())),
            Expr::Text(_) => Ok(Type::Text),
            Expr::Member(name) if name == YES || name == NO => Ok(Type::YesNo),
            Expr::Member(name) => Ok(Type::Enumeration(vec![name.clone()])),
            Expr::Name(name) => declared(self.input(name)),
            Expr::Field { list, name } => declared(self.input(list).and_then(|list| list.field(name))),
            Expr::Derived(derived) => Ok(derived.ty.clone()),
            Expr::Is(subject, members) => self.type_of_test(subject, members),
            Expr::Not(inner) => self.expect(inner, &Type::YesNo).map(|()| Type::YesNo),
            Expr::Binary(operator, left, right) => self.type_of_binary(*operator, left, right),
            Expr::Call(builtin, arguments) => self.type_of_call(*builtin, arguments),
            Expr::If(parts) => self.expect(&parts[0], &Type::YesNo).and_then(|()| self.common_type(&parts[1..])),
            Expr::Over(over) if over.fold == Fold::Each => {
                mistake("each", "`each of` only lists days off, for a count of working days".into())
            }
            Expr::Over(over) => self.type_of_over(over),
        }
    }

    fn type_of_test(&self, subject: &Expr, members: &[String]) -> Checked<Type> {
        match self.type_of(subject)? {
            ty if matches!(subject, Expr::Member(_)) => self.unexpected(subject, &ty, "an input"),
            ty if ty.choices().is_empty() => {
                mistake(subject, format!("`{subject}` is {ty}; compare it with =, < or >"))
            }
            ty => members.iter().try_for_each(|member| check_member(member, &ty.choices())).map(|()| Type::YesNo),
        }
    }

    /// The one type of values that stand in for each other.
    fn common_type(&self, alternatives: &[Expr]) -> Checked<Type> {
        let types: Vec<Type> = alternatives.iter().map(|expr| self.type_of(expr)).try_collect()?;
        if types.iter().all(|ty| matches!(ty, Type::Enumeration(_))) {
            return Ok(Type::Enumeration(types.iter().flat_map(Type::choices).unique().map(str::to_owned).collect()));
        }
        // A bare zero, or a bare number beside a count, takes the other's unit.
        let vagueness = |(expr, ty): &(&Expr, &Type)| match ty {
            Type::Enumeration(_) => 3,
            Type::Amount(Unit::Plain) if is_zero(expr) => 2,
            Type::Amount(Unit::Plain | Unit::Date) => 1,
            _ => 0,
        };
        let ty = alternatives.iter().zip(&types).min_by_key(vagueness).map_or(&Type::Any, |(_, ty)| ty);
        let agree = |(expr, own): (&Expr, &Type)| if own == ty { Ok(()) } else { self.expect(expr, ty) };
        alternatives.iter().zip(&types).try_for_each(agree).map(|()| ty.clone())
    }

    fn type_of_over(&self, over: &Over) -> Checked<Type> {
        over.filter.iter().try_for_each(|filter| self.expect(filter, &Type::YesNo)).map_err(|mut mistake| {
            mistake.message += "; to compare a list formula that has `where`, put brackets round it";
            mistake
        })?;
        match (over.fold, &over.each) {
            (Fold::Count, _) => Ok(Type::Amount(Unit::Plain)),
            (Fold::Sum | Fold::Min | Fold::Max, Some(each)) => self.unit_of(each).map(Type::Amount),
            (_, Some(each)) => self.type_of(each),
            (_, None) => Ok(Type::YesNo),
        }
    }

    fn type_of_binary(&self, operator: Operator, left: &Expr, right: &Expr) -> Checked<Type> {
        use Operator::{Add, And, Divide, Equal, Multiply, NotEqual, Or, Shift, Subtract};
        use Unit::{Clock, Date, Moment, Named, Percent, Plain, Time};
        if matches!(operator, And | Or) {
            self.expect(left, &Type::YesNo)?;
            return self.expect(right, &Type::YesNo).map(|()| Type::YesNo);
        }
        let (a, b) = match (self.type_of(left)?, self.type_of(right)?) {
            (Type::Amount(a), Type::Amount(b)) => (a, b),
            (a, b) if matches!(operator, Equal | NotEqual) => return self.type_of_equality([(left, a), (right, b)]),
            (Type::Amount(a), b) => return self.unexpected(right, &b, &Type::Amount(a).to_string()),
            (a, _) => return self.unexpected(left, &a, "an amount"),
        };
        let unit = match (operator, a, b) {
            (Shift(_), unit, _) => unit,
            (Add, Date, Clock) | (Add | Subtract, Moment, Time(_)) => Moment,
            (Add | Subtract, Date, Time(unit)) => {
                if unit == TimeUnit::Day {
                    Date
                } else {
                    Moment
                }
            }
            (Add | Subtract, Clock, Time(_)) => Clock,
            (Subtract, Date, Date) => Time(TimeUnit::Day),
            (Subtract, Date | Moment, Date | Moment) | (Subtract, Clock, Clock) => Time(TimeUnit::Hour),
            (Add | Subtract | Multiply | Divide, Date | Moment, _) => {
                return mistake(
                    right,
                    "a date takes + or - with a duration, months or years; see also `working days after`".into(),
                );
            }
            (Multiply | Divide, unit, Plain) | (Multiply, Plain | Percent, unit) => unit,
            (Divide, a, b) if a.goes_with(&b) => Plain,
            (Multiply | Divide, unit, Percent) | (Multiply, unit, Named(_)) | (Multiply, Named(_), unit) => unit,
            (Divide, unit @ Unit::Money(_), Named(_)) => unit,
            (Multiply | Divide, a, b) => {
                let (a, b) = (Type::Amount(a), Type::Amount(b));
                return mistake(right, format!("{a} {} {b} has no unit; divide by one unit first", operator.symbol()));
            }
            (_, Date, Moment) | (_, Moment, Date) if operator.compares() => return Ok(Type::YesNo),
            (_, a, b) => {
                let unit = if a.goes_with(&b) || is_zero(right) && !a.is_on_calendar() {
                    a
                } else if is_zero(left) && !b.is_on_calendar() {
                    b
                } else {
                    return self.unexpected(right, &Type::Amount(b), &Type::Amount(a).to_string());
                };
                return Ok(if matches!(operator, Add | Subtract) { Type::Amount(unit) } else { Type::YesNo });
            }
        };
        Ok(Type::Amount(unit))
    }

    fn type_of_equality(&self, [(left, a), (right, b)]: [(&Expr, Type); 2]) -> Checked<Type> {
        match (left, right) {
            (Expr::Member(_), Expr::Member(_)) => self.unexpected(left, &a, "an input"),
            (Expr::Member(_), _) => self.expect(left, &b),
            (_, Expr::Member(_)) => self.expect(right, &a),
            _ if a == b || a.choices().iter().any(|member| b.choices().contains(member)) => Ok(()),
            _ => self.unexpected(right, &b, &a.to_string()),
        }
        .map(|()| Type::YesNo)
    }

    fn type_of_call(&self, builtin: Builtin, arguments: &[Expr]) -> Checked<Type> {
        use Builtin as B;
        let misused = |takes: &str| mistake(builtin.word(), format!("`{}` takes {takes}", builtin.word()));
        let (moment, number) = (Type::Amount(Unit::Moment), Type::Amount(Unit::Plain));
        let count = |what: &str| Type::Amount(Unit::Named(what.into()));
        let (takes, gives) = match (builtin, arguments.len()) {
            (B::Min | B::Max, 2..) | (B::Abs | B::Floor | B::Ceil | B::Round | B::RoundEven, 1) => {
                return self.common_amount(arguments);
            }
            (B::Floor | B::Ceil | B::Round | B::RoundEven, 2) => return self.type_of_rounding(arguments),
            (B::Min | B::Max, _) => return misused("two or more amounts"),
            (B::Abs, _) => return misused("one amount"),
            (B::Floor | B::Ceil | B::Round | B::RoundEven, _) => return misused("an amount and, if you like, a step"),
            (B::Date | B::StartOfMonth | B::EndOfMonth, _) => (vec![moment], Type::Amount(Unit::Date)),
            (B::Time, _) => (vec![moment], Type::Amount(Unit::Clock)),
            (B::Weekday, _) => (vec![moment], weekdays()),
            (B::Day | B::Month | B::Year, _) => (vec![moment], number),
            (B::MonthsBetween, _) => (vec![moment; 2], count("months")),
            (B::YearsBetween, _) => (vec![moment; 2], count("years")),
            (B::WorkingDay, _) => (vec![moment], Type::YesNo),
            (B::WorkingDaysAfter, _) => (vec![moment, count("working days")], Type::Amount(Unit::Date)),
            (B::WorkingDaysBetween, _) => (vec![moment; 2], count("working days")),
            (B::Length, _) => (vec![Type::Text], count("characters")),
            (B::Upper | B::Lower | B::Trim, _) => (vec![Type::Text], Type::Text),
            (B::StartsWith | B::EndsWith | B::Contains, _) => (vec![Type::Text; 2], Type::YesNo),
        };
        let split = arguments.split_at_checked(takes.len());
        let Some((own, days_off)) = split.filter(|(_, more)| more.is_empty() || builtin.days_off_from().is_some())
        else {
            return misused(&takes.iter().join(", then "));
        };
        own.iter().zip(&takes).try_for_each(|(argument, ty)| self.expect(argument, ty))?;
        days_off.iter().try_for_each(|day| self.check_day_off(day)).map(|()| gives)
    }

    fn common_amount(&self, arguments: &[Expr]) -> Checked<Type> {
        match self.common_type(arguments)? {
            ty @ Type::Amount(_) => Ok(ty),
            _ => self.unit_of(&arguments[0]).map(Type::Amount),
        }
    }

    fn type_of_rounding(&self, arguments: &[Expr]) -> Checked<Type> {
        let unit = self.unit_of(&arguments[0])?;
        let timed = unit.is_on_calendar() || unit == Unit::Clock;
        let step = if timed { Unit::Time(TimeUnit::Minute) } else { unit.clone() };
        self.expect(&arguments[1], &Type::Amount(step)).map(|()| Type::Amount(unit))
    }

    fn check_day_off(&self, day: &Expr) -> Checked<()> {
        let found = match day {
            Expr::Over(over) => self.type_of_over(over)?,
            _ => self.type_of(day)?,
        };
        match &found {
            Type::Amount(unit) if unit.is_on_calendar() => Ok(()),
            Type::Enumeration(members) => members.iter().try_for_each(|member| check_member(member, &WEEKDAYS)),
            _ => self.unexpected(day, &found, "a date or a weekday"),
        }
    }
}

fn weekdays() -> Type {
    Type::Enumeration(WEEKDAYS.map(str::to_owned).into())
}

fn is_zero(expr: &Expr) -> bool {
    expr.literal().is_some_and(|quantity| quantity.base.is_zero())
}

fn check_member(member: &str, members: &[impl AsRef<str>]) -> Checked<()> {
    if members.iter().any(|known| known.as_ref() == member) {
        return Ok(());
    }
    mistake(member, format!("`{member}` is not one of {}", members.iter().map(AsRef::as_ref).join(", ")))
}
