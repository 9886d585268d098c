//! Writes rules, and their values, as the text that the parser reads.

use std::borrow::Cow;
use std::fmt::{self, Display, Formatter};

use itertools::Itertools;
use proviso_domain::Decimal;

use crate::lex::{KEYWORDS, is_word};
use crate::{
    Clause, Expected, Expr, Field, Inputs, Operator, Outcome, Reading, ReadingKind, Table, TimeUnit, Type, Unit, Value,
};

const LINE_WIDTH: usize = 100;

/// A name as a rule writes it: bare where it can be, otherwise in quotes.
pub fn written(name: &str) -> Cow<'_, str> {
    let bare =
        name.split(' ').all(|word| is_word(word) && !KEYWORDS.contains(&word)) && !name.starts_with("a multiple of");
    if bare { name.into() } else { format!("\"{}\"", name.replace('"', "'")).into() }
}

impl Display for Table {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "rule {}", self.name)?;
        let inputs = self.inputs.iter().map(Field::to_string);
        for line in
            inputs.coalesce(|a, b| if a.len() + b.len() < LINE_WIDTH { Ok(format!("{a}, {b}")) } else { Err((a, b)) })
        {
            write!(f, "\n  inputs  {line}")?;
        }
        write!(f, "\n  output  {}", self.output)?;
        let cites = |clause: &Clause| match clause.cites.is_empty() {
            true => String::new(),
            false => format!("  # {}", clause.cites.iter().join(", ")),
        };
        for row in &self.rows {
            write!(f, "\n  {}: {}", row.label, self.show_clause(&row.clause))?;
            if !row.overrides.is_empty() {
                write!(f, ", overrides {}", row.overrides.join(", "))?;
            }
            f.write_str(&cites(&row.clause))?;
            for reading in &row.readings {
                write!(f, "\n     {}{}", self.show_reading(reading), cites(&reading.clause))?;
            }
        }
        Ok(())
    }
}

impl Table {
    pub fn show_clause(&self, clause: &Clause) -> String {
        let then = self.show_outcome(&clause.then);
        clause.when.as_ref().map_or_else(|| format!("otherwise {then}"), |when| format!("when {when} then {then}"))
    }

    pub fn show_reading(&self, reading: &Reading) -> String {
        let word = match reading.kind {
            ReadingKind::Former => "formerly",
            ReadingKind::Possible => "or",
        };
        format!("{word} {}", self.show_clause(&reading.clause))
    }

    pub fn show_outcome(&self, outcome: &Outcome) -> String {
        let output = written(&self.output.name);
        match outcome {
            Outcome::Is(formula) => format!("{output} = {formula}"),
            Outcome::Accepted => "accepted".into(),
            Outcome::Rejected => "rejected".into(),
            Outcome::ChangesWith(input) => format!("{output} changes with {}", written(input)),
        }
    }

    /// In the order of declaration, and in the form that `parse_inputs` reads.
    pub fn show_inputs(&self, inputs: &Inputs) -> String {
        let shown =
            |input: &Field| Some(format!("{} = {}", written(&input.name), input.show(inputs.get(&input.name)?)));
        self.inputs.iter().filter_map(shown).join(", ")
    }

    pub fn show_expected(&self, expected: &Expected) -> String {
        match expected {
            Expected::Value(value) => self.output.show(value),
            Expected::Accepted => "accepted".into(),
            Expected::Rejected => "rejected".into(),
            Expected::DiffersFrom(input, value) => {
                let other = Inputs::from([(input.clone(), value.clone())]);
                format!("a different {} than with {}", self.output.name, self.show_inputs(&other))
            }
        }
    }
}

impl Field {
    pub fn show(&self, value: &Value) -> String {
        match value {
            Value::Choice(member) => written(member).into(),
            Value::Amount(base) => match self.ty.unit().unwrap_or(&Unit::Plain) {
                Unit::Named(name) if *base == Decimal::ONE && name.len() > 3 => {
                    format!("1 {}", name.trim_end_matches('s'))
                }
                // Two days, not 2880 minutes.
                Unit::Time(own) if *base > own.seconds() * Decimal::from(120) => {
                    Unit::Time(TimeUnit::Day).of(*base).to_string()
                }
                unit => unit.of(*base).to_string(),
            },
        }
    }
}

impl Display for Field {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", written(&self.name), self.ty)
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::YesNo => f.write_str("yes/no"),
            Self::Enumeration(members) => f.write_str(&members.iter().map(|member| written(member)).join(" | ")),
            Self::Verdict => f.write_str("verdict"),
            Self::Any => f.write_str("any"),
            Self::Amount(Unit::Plain) => f.write_str("number"),
            Self::Amount(Unit::Percent) => f.write_str("percentage"),
            Self::Amount(Unit::Clock) => f.write_str("time of day"),
            Self::Amount(Unit::Money(currency)) => write!(f, "money in {currency}"),
            Self::Amount(Unit::Time(unit)) => write!(f, "duration in {}s", unit.word()),
            Self::Amount(Unit::Named(name)) => write!(f, "number of {name}"),
        }
    }
}

impl Expr {
    /// How tightly it binds.
    fn precedence(&self) -> u8 {
        match self {
            Self::Binary(Operator::Or, ..) => 0,
            Self::Binary(Operator::And, ..) => 1,
            Self::Not(_) => 2,
            Self::Binary(Operator::Add | Operator::Subtract, ..) => 4,
            Self::Binary(Operator::Multiply | Operator::Divide, ..) => 5,
            Self::Binary(..) | Self::Is(..) => 3,
            Self::Literal(_) | Self::Name(_) | Self::Call(..) => 6,
        }
    }

    fn within(&self, precedence: u8) -> String {
        if self.precedence() < precedence { format!("({self})") } else { self.to_string() }
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let listed = |members: &[String]| members.iter().map(|member| written(member)).join(" | ");
        match self {
            Self::Literal(quantity) => quantity.fmt(f),
            Self::Name(name) => f.write_str(&written(name)),
            Self::Is(input, members) => write!(f, "{} is {}", written(input), listed(members)),
            Self::Not(inner) => match &**inner {
                Self::Is(input, members) => write!(f, "{} is not {}", written(input), listed(members)),
                Self::Binary(Operator::MultipleOf, left, right) => write!(f, "{left} is not a multiple of {right}"),
                _ => write!(f, "not {}", inner.within(2)),
            },
            Self::Binary(operator, left, right) => {
                let precedence = self.precedence();
                write!(f, "{} {} {}", left.within(precedence), operator.symbol(), right.within(precedence + 1))
            }
            Self::Call(builtin, arguments) => write!(f, "{}({})", builtin.word(), arguments.iter().join(", ")),
        }
    }
}
