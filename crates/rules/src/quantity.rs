//! Exact amounts with units.

use std::fmt;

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
            Self::Plain | Self::Money(_) | Self::Named(_) => Decimal::ONE,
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
                // 90 minutes, not 1.5 hours: a smaller unit is always exact.
                let mut units = TimeUnit::ALL.into_iter().rev().filter(|smaller| smaller <= unit);
                let unit = units.find(|unit| (self.base % unit.seconds()).is_zero()).unwrap_or(TimeUnit::Second);
                let count = (self.base / unit.seconds()).normalize();
                write!(f, "{count} {}{}", unit.word(), if count == Decimal::ONE { "" } else { "s" })
            }
            Unit::Clock => {
                let minutes = i64::try_from(self.base / TimeUnit::Minute.seconds()).unwrap_or_default();
                write!(f, "{:02}:{:02}", minutes / 60, minutes % 60)
            }
        }
    }
}
