//! The functions that a formula can call.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Min,
    Max,
    Abs,
    Floor,
    Ceil,
    /// Halves go away from zero.
    Round,
    RoundEven,
    Date,
    Time,
    Weekday,
    Day,
    Month,
    Year,
    StartOfMonth,
    EndOfMonth,
    MonthsBetween,
    YearsBetween,
    WorkingDay,
    WorkingDaysAfter,
    WorkingDaysBetween,
    Length,
    Upper,
    Lower,
    Trim,
    StartsWith,
    EndsWith,
    Contains,
}

impl Builtin {
    pub const WORDS: [(Self, &str); 27] = [
        (Self::Min, "min"),
        (Self::Max, "max"),
        (Self::Abs, "abs"),
        (Self::Floor, "floor"),
        (Self::Ceil, "ceil"),
        (Self::Round, "round"),
        (Self::RoundEven, "round even"),
        (Self::Date, "date"),
        (Self::Time, "time"),
        (Self::Weekday, "weekday"),
        (Self::Day, "day"),
        (Self::Month, "month"),
        (Self::Year, "year"),
        (Self::StartOfMonth, "start of month"),
        (Self::EndOfMonth, "end of month"),
        (Self::MonthsBetween, "months between"),
        (Self::YearsBetween, "years between"),
        (Self::WorkingDay, "working day"),
        (Self::WorkingDaysAfter, "working days after"),
        (Self::WorkingDaysBetween, "working days between"),
        (Self::Length, "length"),
        (Self::Upper, "upper"),
        (Self::Lower, "lower"),
        (Self::Trim, "trim"),
        (Self::StartsWith, "starts with"),
        (Self::EndsWith, "ends with"),
        (Self::Contains, "contains"),
    ];
    pub const ROUNDINGS: [Self; 4] = [Self::Floor, Self::Ceil, Self::Round, Self::RoundEven];

    pub fn word(self) -> &'static str {
        Self::WORDS.iter().find(|(builtin, _)| *builtin == self).map_or("", |(_, word)| word)
    }

    pub fn rounds(self) -> bool {
        Self::ROUNDINGS.contains(&self)
    }

    /// Whether it is plain arithmetic, with no calendar or text in it.
    pub fn is_arithmetic(self) -> bool {
        self.rounds() || matches!(self, Self::Min | Self::Max | Self::Abs)
    }

    /// For those that count working days, how many arguments come before the days off.
    pub(crate) fn days_off_from(self) -> Option<usize> {
        match self {
            Self::WorkingDay => Some(1),
            Self::WorkingDaysAfter | Self::WorkingDaysBetween => Some(2),
            _ => None,
        }
    }
}
