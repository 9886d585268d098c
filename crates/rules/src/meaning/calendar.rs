//! Dates, months and working days.

use jiff::civil::{Date, DateTime};
use jiff::{Span, Unit as Largest};
use proviso_domain::Decimal;

use crate::{Builtin, Quantity, TimeUnit, Unit, Value, WEEKDAYS};

/// Working days are counted one by one, for at most about this many days.
const MAX_DAYS: usize = 4000;

pub fn shifted(base: Decimal, months: Decimal) -> Option<Decimal> {
    let span = Span::new().try_months(whole(months)?).ok()?;
    Some(base_of(Quantity::moment(base)?.checked_add(span).ok()?))
}

pub fn apply(builtin: Builtin, arguments: &[Value]) -> Option<Value> {
    let moment = |index: usize| Quantity::moment(arguments.get(index)?.amount()?);
    let (start, days_off) = (moment(0)?, DaysOff::new(arguments.get(builtin.days_off_from().unwrap_or(0)..)?));
    let day = start.date();
    Some(Value::Amount(match builtin {
        Builtin::Weekday => return Some(Value::Choice(weekday(day).into())),
        Builtin::WorkingDay => return Some(days_off.is_worked(day).into()),
        Builtin::Date => base_of(day.into()),
        Builtin::Time => base_of(start) % TimeUnit::Day.seconds(),
        Builtin::Day => day.day().into(),
        Builtin::Month => day.month().into(),
        Builtin::Year => day.year().into(),
        Builtin::StartOfMonth => base_of(day.first_of_month().into()),
        Builtin::EndOfMonth => base_of(day.last_of_month().into()),
        Builtin::MonthsBetween => start.until((Largest::Month, moment(1)?)).ok()?.get_months().into(),
        Builtin::YearsBetween => start.until((Largest::Year, moment(1)?)).ok()?.get_years().into(),
        Builtin::WorkingDaysAfter => base_of(days_off.after(day, whole(arguments.get(1)?.amount()?)?)?.into()),
        Builtin::WorkingDaysBetween => days_off.between(day, moment(1)?.date())?.into(),
        _ => return None,
    }))
}

struct DaysOff<'a> {
    weekdays: Vec<&'a str>,
    dates: Vec<Date>,
}

impl<'a> DaysOff<'a> {
    fn new(values: &'a [Value]) -> Self {
        let weekdays: Vec<&str> = values.iter().filter_map(Value::choice).collect();
        let dates = values.iter().filter_map(|value| Some(Quantity::moment(value.amount()?)?.date())).collect();
        Self { weekdays: if weekdays.is_empty() { WEEKDAYS[5..].into() } else { weekdays }, dates }
    }

    fn is_worked(&self, day: Date) -> bool {
        !self.weekdays.contains(&weekday(day)) && !self.dates.contains(&day)
    }

    fn after(&self, day: Date, count: i64) -> Option<Date> {
        let Some(skipped) = usize::try_from(count.unsigned_abs()).ok()?.checked_sub(1) else { return Some(day) };
        let days = day.series(Span::new().days(count.signum())).skip(1).take(MAX_DAYS);
        days.filter(|day| self.is_worked(*day)).nth(skipped)
    }

    fn between(&self, from: Date, to: Date) -> Option<i64> {
        let length = usize::try_from(from.until(to).ok()?.get_days().abs()).ok().filter(|days| *days <= MAX_DAYS)?;
        let days = from.min(to).series(Span::new().days(1)).skip(1).take(length);
        let count = i64::try_from(days.filter(|day| self.is_worked(*day)).count()).ok()?;
        Some(if from <= to { count } else { -count })
    }
}

fn weekday(day: Date) -> &'static str {
    WEEKDAYS[usize::from(day.weekday().to_monday_zero_offset().unsigned_abs())]
}

fn base_of(moment: DateTime) -> Decimal {
    Quantity::on_calendar(moment, Unit::Moment).base
}

fn whole(amount: Decimal) -> Option<i64> {
    amount.is_integer().then(|| amount.try_into().ok())?
}
