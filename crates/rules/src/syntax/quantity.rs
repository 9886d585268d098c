//! Exact amounts with units.

use std::fmt;

use jiff::SignedDuration;
use jiff::civil::DateTime;
use proviso_domain::Decimal;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quantity {
    /// In the dimension's base: seconds for time, a fraction for a percentage.
    pub base: Decimal,
    pub unit: Unit,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unit {
    Plain,
    Percent,
    /// With its symbol or code.
    Money(String),
    Time(TimeUnit),
    /// A time of day.
    Clock,
    /// A day, as the seconds from the start of year 0 to its midnight.
    Date,
    /// A date and time, counted in the same way.
    Moment,
    /// Anything else that is counted or measured. Months and years belong here, having no fixed length.
    Named(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TimeUnit {
    Second = 1,
    Minute = 60,
    Hour = 3600,
    Day = 86_400,
}

impl TimeUnit {
    pub const ALL: [Self; 4] = [Self::Second, Self::Minute, Self::Hour, Self::Day];

    pub fn from_word(word: &str) -> Option<Self> {
        Some(match word {
            "s" | "sec" | "secs" | "second" | "seconds" => Self::Second,
            "min" | "mins" | "minute" | "minutes" => Self::Minute,
            "h" | "hr" | "hrs" | "hour" | "hours" => Self::Hour,
            "d" | "day" | "days" => Self::Day,
            _ => return None,
        })
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Second => "second",
            Self::Minute => "minute",
            Self::Hour => "hour",
            Self::Day => "day",
        }
    }

    /// 90 minutes, not 1.5 hours: a smaller unit is always exact.
    pub(crate) fn exact_for(self, seconds: Decimal) -> Self {
        let mut units = Self::ALL.into_iter().rev().filter(|smaller| *smaller <= self);
        units.find(|unit| (seconds % unit.seconds()).is_zero()).unwrap_or(Self::Second)
    }

    pub fn seconds(self) -> Decimal {
        Decimal::from(self as u32)
    }
}

impl Unit {
    /// The size of one of this unit in its base. A time of day counts hours.
    pub fn size(&self) -> Decimal {
        match self {
            Self::Percent => Decimal::new(1, 2),
            Self::Time(unit) => unit.seconds(),
            Self::Clock => TimeUnit::Hour.seconds(),
            Self::Plain | Self::Money(_) | Self::Named(_) | Self::Date | Self::Moment => Decimal::ONE,
        }
    }

    /// Whether amounts in the two can be compared. A bare number goes with any count.
    pub fn goes_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Time(_), Self::Time(_)) | (Self::Plain, Self::Named(_)) | (Self::Named(_), Self::Plain) => true,
            (Self::Named(a), Self::Named(b)) => a.trim_end_matches(['e', 's']) == b.trim_end_matches(['e', 's']),
            _ => self == other,
        }
    }

    pub fn is_on_calendar(&self) -> bool {
        matches!(self, Self::Date | Self::Moment)
    }

    /// How many months one of it is, for months and years.
    pub(crate) fn months(&self) -> Option<i8> {
        match self {
            Self::Named(name) if name.trim_end_matches('s') == "month" => Some(1),
            Self::Named(name) if name.trim_end_matches('s') == "year" => Some(12),
            _ => None,
        }
    }

    pub fn of(&self, base: Decimal) -> Quantity {
        Quantity { base, unit: self.clone() }
    }
}

impl Quantity {
    /// `amount` is as written: 10 for 10%.
    pub fn new(amount: Decimal, unit: Unit) -> Self {
        Self { base: amount.saturating_mul(unit.size()), unit }
    }

    pub fn clock(hour: u32, minute: u32) -> Option<Self> {
        (minute < 60 && hour <= 24 && hour * 60 + minute <= 24 * 60)
            .then(|| Unit::Clock.of(Decimal::from(hour * 3600 + minute * 60)))
    }

    pub fn on_calendar(moment: DateTime, unit: Unit) -> Self {
        unit.of(moment.duration_since(DateTime::ZERO).as_secs().into())
    }

    /// The date and time that a base stands for, in the years that have four digits.
    pub fn moment(base: Decimal) -> Option<DateTime> {
        let seconds = i64::try_from(base.floor()).ok().filter(|seconds| *seconds >= 0)?;
        DateTime::ZERO.checked_add(SignedDuration::from_secs(seconds)).ok()
    }

    /// As written.
    pub fn amount(&self) -> Decimal {
        self.base.checked_div(self.unit.size()).unwrap_or(Decimal::MAX).normalize()
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut amount = self.amount();
        match &self.unit {
            Unit::Plain => write!(f, "{amount}"),
            Unit::Percent => write!(f, "{amount}%"),
            Unit::Named(name) => write!(f, "{amount} {name}"),
            Unit::Money(currency) => {
                if amount.scale() == 1 {
                    amount.rescale(2);
                }
                let sign = if amount.is_sign_negative() { "-" } else { "" };
                match currency.chars().all(char::is_alphabetic) {
                    true => write!(f, "{amount} {currency}"),
                    false => write!(f, "{sign}{currency}{}", amount.abs()),
                }
            }
            Unit::Time(unit) => {
                let unit = unit.exact_for(self.base);
                let count = (self.base / unit.seconds()).normalize();
                write!(f, "{count} {}{}", unit.word(), if count == Decimal::ONE { "" } else { "s" })
            }
            Unit::Clock => {
                let seconds = i64::try_from(self.base).unwrap_or_default();
                write!(f, "{:02}:{:02}", seconds / 3600, seconds / 60 % 60)?;
                if seconds % 60 == 0 { Ok(()) } else { write!(f, ":{:02}", seconds % 60) }
            }
            Unit::Date | Unit::Moment => {
                let Some(moment) = Self::moment(self.base) else { return f.write_str("a day outside the calendar") };
                let time = Unit::Clock.of(self.base % TimeUnit::Day.seconds());
                match self.unit == Unit::Date && time.base.is_zero() {
                    true => write!(f, "{}", moment.date()),
                    false => write!(f, "{} {time}", moment.date()),
                }
            }
        }
    }
}
