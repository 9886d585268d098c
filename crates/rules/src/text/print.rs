//! Writes rules, and their values, as the text that the parser reads.

use std::borrow::Cow;
use std::fmt::{self, Display, Formatter};

use itertools::Itertools;
use proviso_domain::{Decimal, RequirementId};

use super::lex::{KEYWORDS, is_word};
use super::outcome::difference;
use crate::syntax::Arrow;
use crate::{
    Change, Clause, EARLIER_EVENTS, EVENT, Examples, Expected, Expr, Field, Fold, Inputs, Operator, Outcome, Over,
    REPEATED, Reading, ReadingKind, Row, STATE, Table, TimeUnit, Type, Unit, Value,
};

const LINE_WIDTH: usize = 100;

/// A name as a rule writes it: bare where it can be, otherwise in quotes.
pub fn written(name: &str) -> Cow<'_, str> {
    let mut openings = Fold::WORDS.into_iter().map(|(_, words)| words).chain(["a multiple of", "one of"]);
    let bare = name.split(' ').all(|word| is_word(word) && !KEYWORDS.contains(&word))
        && !openings.any(|opening| name.starts_with(opening));
    if bare { name.into() } else { quoted(name).into() }
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "'"))
}

fn quoted_text(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

fn listed(members: &[impl AsRef<str>]) -> String {
    members.iter().map(|member| written(member.as_ref())).join(" | ")
}

fn cited(cites: &[RequirementId]) -> String {
    if cites.is_empty() { String::new() } else { format!("  # {}", cites.iter().join(", ")) }
}

impl Display for Table {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut lines = self.after.iter().map(|earlier| format!("after {earlier}")).collect_vec();
        let inputs = self.inputs.iter().filter(|input| !self.goes_without_saying(input)).map(Field::to_string);
        let inputs =
            inputs.coalesce(|a, b| if a.len() + b.len() < LINE_WIDTH { Ok(format!("{a}, {b}")) } else { Err((a, b)) });
        lines.extend(inputs.map(|line| format!("inputs  {line}")));
        lines.push(match self.is_machine {
            true => format!("states  {}", listed(&self.output.ty.choices())),
            false => format!("output  {}", self.output),
        });
        let derived = self.derived.iter();
        lines.extend(derived.map(|own| format!("let {} = {}{}", written(&own.name), own.formula, cited(&own.cites))));
        lines.extend(self.givens.iter().map(|given| format!("given {}{}", given.condition, cited(&given.cites))));
        lines.extend(self.examples.iter().filter_map(|examples| self.show_examples(examples)));
        for row in &self.rows {
            lines.push(self.show_row(row));
            let readings = row.readings.iter();
            lines.extend(readings.map(|own| format!("   {}{}", self.show_reading(own), cited(&own.clause.cites))));
        }
        write!(f, "rule {}\n  {}", self.name, lines.join("\n  "))
    }
}

impl Table {
    /// A machine's own inputs follow from its states and arrows.
    fn goes_without_saying(&self, input: &Field) -> bool {
        let arrows_say_all = || {
            let arrows = self.rows.iter().filter_map(|row| Arrow::of(&row.clause)).collect_vec();
            let tests = self.expressions().flat_map(Expr::parts).filter(|part| **part == Expr::Name(EVENT.into()));
            let only_arrows = tests.count() == arrows.len() && self.derived.is_empty() && self.examples.is_empty();
            only_arrows && arrows.iter().flat_map(|arrow| &arrow.events).unique().eq(input.ty.choices())
        };
        self.is_machine && ([STATE, EARLIER_EVENTS].contains(&&*input.name) || input.name == EVENT && arrows_say_all())
    }

    pub fn show_examples(&self, examples: &Examples) -> Option<String> {
        let input = self.input(&examples.input)?;
        let field = examples.field.as_ref().and_then(|name| input.field(name));
        let name = [input].into_iter().chain(field).map(|own| written(&own.name)).join(".");
        Some(format!(
            "examples {name} = {}",
            examples.values.iter().map(|own| field.unwrap_or(input).show(own)).join(", ")
        ))
    }

    fn show_row(&self, row: &Row) -> String {
        let clause = match Arrow::of(&row.clause).filter(|_| self.is_machine) {
            Some(Arrow { from, to, events, guard }) => {
                let to = if to.split(' ').skip(1).contains(&"on") { quoted(&to) } else { written(&to).into() };
                let guard = guard.map(|guard| format!(" when {guard}")).unwrap_or_default();
                format!("{} -> {to} on {}{guard}", listed(&from), listed(&events))
            }
            None => self.show_clause(&row.clause),
        };
        let beaten = row.overrides.iter().map(|label| written(label)).join(", ");
        let overrides = if beaten.is_empty() { beaten } else { format!(", overrides {beaten}") };
        let label = if row.label.contains(' ') || row.label == "after" {
            quoted(&row.label)
        } else {
            written(&row.label).into()
        };
        format!("{label}: {clause}{overrides}{}", cited(&row.clause.cites))
    }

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
        let said = match outcome {
            Outcome::Accepted => return "accepted".into(),
            Outcome::Rejected(None) => return "rejected".into(),
            Outcome::Rejected(Some(reason)) => return format!("rejected because {}", written(reason)),
            Outcome::Is(formula) => format!("= {formula}"),
            Outcome::Effect { change: Change::RisesBy(amount), .. } => format!("rises by {amount}"),
            Outcome::Effect { change: Change::FallsBy(amount), .. } => format!("falls by {amount}"),
            Outcome::Effect { change: Change::None, .. } => "is unchanged".into(),
            Outcome::AtLeast(bound) => format!("is at least {bound}"),
            Outcome::AtMost(bound) => format!("is at most {bound}"),
            Outcome::ChangesWith(input) => format!("changes with {}", written(input)),
            Outcome::UnchangedBy(input) if input == REPEATED => "is the same when repeated".into(),
            Outcome::UnchangedBy(input) => format!("is unchanged by {}", written(input)),
            Outcome::DiffersBy { by, input, value } => {
                format!("differs by {by} against {}", self.show_one(input, value))
            }
            Outcome::SameInAnyOrder(list) => format!("is the same in any order of {}", written(list)),
            Outcome::SameInAnySplit { list, field } => {
                format!("is the same in any split of {}.{}", written(list), written(field))
            }
        };
        format!("{} {said}", written(&self.output.name))
    }

    /// In the order of declaration, and in the form that `parse_inputs` reads.
    pub fn show_inputs(&self, inputs: &Inputs) -> String {
        show_settings(&self.inputs, inputs)
    }

    fn show_one(&self, input: &str, value: &Value) -> String {
        self.show_inputs(&Inputs::from([(input.to_owned(), value.clone())]))
    }

    pub fn show_expected(&self, expected: &Expected) -> String {
        let (name, amount) = (&self.output.name, |base: &Decimal| self.output.show(&Value::Amount(*base)));
        let step = |by: &Decimal| difference(self.output.ty.unit().unwrap_or(&Unit::Plain)).of(by.abs());
        match expected {
            Expected::Value(value) => self.output.show(value),
            Expected::Accepted => "accepted".into(),
            Expected::Rejected(None) => "rejected".into(),
            Expected::Rejected(Some(reason)) => format!("rejected because {reason}"),
            Expected::Change(by) if by.is_zero() => "unchanged".into(),
            Expected::Change(by) => format!("{} by {}", if by.is_sign_negative() { "down" } else { "up" }, step(by)),
            Expected::AtLeast(bound) => format!("at least {}", amount(bound)),
            Expected::AtMost(bound) => format!("at most {}", amount(bound)),
            Expected::DiffersFrom(input, value) => {
                format!("a different {name} than with {}", self.show_one(input, value))
            }
            Expected::SameAs(input, value) => format!("the same {name} as with {}", self.show_one(input, value)),
            Expected::DiffersBy(input, value, by) => {
                let direction = if by.is_sign_negative() { "less" } else { "more" };
                format!("{} {direction} than with {}", step(by), self.show_one(input, value))
            }
        }
    }
}

fn show_settings(fields: &[Field], values: &Inputs) -> String {
    let shown = |field: &Field| Some(format!("{} = {}", written(&field.name), field.show(values.get(&field.name)?)));
    fields.iter().filter_map(shown).join(", ")
}

impl Field {
    pub fn show(&self, value: &Value) -> String {
        match value {
            Value::Choice(member) => written(member).into(),
            Value::Text(text) => quoted_text(text),
            Value::List(records) => {
                format!(
                    "[{}]",
                    records.iter().map(|own| format!("({})", show_settings(self.ty.fields(), own))).join(", ")
                )
            }
            Value::Amount(base) => match self.ty.unit().unwrap_or(&Unit::Plain) {
                Unit::Named(name) if *base == Decimal::ONE && name.len() > 3 => {
                    format!("1 {}", name.strip_suffix('s').unwrap_or(name))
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
            Self::Enumeration(members) if members.len() == 1 => write!(f, "one of {}", listed(members)),
            Self::Enumeration(members) => f.write_str(&listed(members)),
            Self::Text => f.write_str("text"),
            Self::List(fields) => write!(f, "list of ({})", fields.iter().join(", ")),
            Self::History(fields) => write!(f, "history of ({})", fields.iter().join(", ")),
            Self::Verdict => f.write_str("verdict"),
            Self::Any => f.write_str("any"),
            Self::Amount(Unit::Plain) => f.write_str("number"),
            Self::Amount(Unit::Percent) => f.write_str("percentage"),
            Self::Amount(Unit::Clock) => f.write_str("time of day"),
            Self::Amount(Unit::Date) => f.write_str("date"),
            Self::Amount(Unit::Moment) => f.write_str("date and time"),
            Self::Amount(Unit::Money(currency)) => write!(f, "money in {currency}"),
            Self::Amount(Unit::Time(unit)) => write!(f, "duration in {}s", unit.word()),
            Self::Amount(Unit::Named(name)) => write!(f, "number of {name}"),
        }
    }
}

impl Expr {
    /// How tightly it binds. What takes everything to its right binds least.
    fn precedence(&self) -> u8 {
        match self {
            Self::If(_) => 0,
            Self::Over(over) if over.filter.is_some() => 0,
            Self::Binary(Operator::Or, ..) => 1,
            Self::Binary(Operator::And, ..) => 2,
            Self::Not(_) => 3,
            Self::Binary(Operator::Add | Operator::Subtract | Operator::Shift(_), ..) => 5,
            Self::Binary(Operator::Multiply | Operator::Divide, ..) => 6,
            Self::Binary(..) | Self::Is(..) => 4,
            _ => 7,
        }
    }

    fn within(&self, precedence: u8) -> String {
        if self.precedence() < precedence { format!("({self})") } else { self.to_string() }
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Literal(quantity) => quantity.fmt(f),
            Self::Text(text) => f.write_str(&quoted_text(text)),
            Self::Name(name) | Self::Member(name) | Self::Field { name, .. } => f.write_str(&written(name)),
            Self::Derived(derived) => f.write_str(&written(&derived.name)),
            Self::Is(subject, members) => write!(f, "{} is {}", subject.within(5), listed(members)),
            Self::Not(inner) => match &**inner {
                Self::Is(subject, members) => write!(f, "{} is not {}", subject.within(5), listed(members)),
                Self::Binary(Operator::MultipleOf, left, right) => {
                    write!(f, "{} is not a multiple of {}", left.within(5), right.within(5))
                }
                _ => write!(f, "not {}", inner.within(3)),
            },
            Self::Binary(operator, left, right) => {
                // Comparisons do not chain, so one on the left needs brackets too.
                let precedence = self.precedence();
                let left = left.within(precedence + u8::from(precedence == 4));
                write!(f, "{left} {} {}", operator.symbol(), right.within(precedence + 1))
            }
            Self::Call(builtin, arguments) => write!(f, "{}({})", builtin.word(), arguments.iter().join(", ")),
            Self::If(parts) => write!(f, "if {} then {} else {}", parts[0], parts[1].within(1), parts[2]),
            Self::Over(over) => over.fmt(f),
        }
    }
}

impl Display for Over {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.fold.word(), written(&self.list))?;
        self.grouped_by.iter().try_for_each(|key| write!(f, " grouped by {}", written(key)))?;
        self.each.iter().try_for_each(|each| match each {
            Expr::Field { list, .. } if *list == self.list => write!(f, ".{each}"),
            _ => write!(f, ".({each})"),
        })?;
        let word = if self.fold == Fold::All { "have" } else { "where" };
        self.filter.iter().try_for_each(|filter| write!(f, " {word} {filter}"))
    }
}
