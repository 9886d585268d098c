//! Values, written as a person would write them.

use itertools::Itertools;
use jiff::civil::DateTime;
use proviso_domain::{CodeType, Shape};

use super::namespace::Namespace;
use super::plan::composite;
use super::text::{field_name, quote};
use crate::go::given::Held;
use crate::go::scalar::{Kind, NANOSECONDS, Scalar, Stored};

/// Whether the place where an expression stands gives a constant its type.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Typed,
    Untyped,
}

const UNITS: [(&str, u64); 6] = [
    ("Hour", 3600 * NANOSECONDS as u64),
    ("Minute", 60 * NANOSECONDS as u64),
    ("Second", NANOSECONDS as u64),
    ("Millisecond", 1_000_000),
    ("Microsecond", 1_000),
    ("Nanosecond", 1),
];

impl Namespace<'_> {
    pub(super) fn literal(&self, scalar: &Scalar, stored: &Stored, place: Place) -> String {
        if let Some(member) = scalar.member(stored).filter(|member| self.can_see(member)) {
            return self.symbol(member);
        }
        // With the type that it has by itself, and whether it is an untyped constant that can take another.
        let (text, own_type, adapts) = match stored {
            Stored::Bool(value) => (value.to_string(), CodeType::Bool, true),
            Stored::Integer(number) => (self.digits(*number), CodeType::Integer("int".into()), true),
            Stored::Float(number) if number.is_integer() => {
                (self.digits(number.mantissa()), CodeType::Integer("int".into()), true)
            }
            Stored::Float(number) => (number.to_string(), CodeType::Float("float64".into()), true),
            Stored::Text(text) => (quote(text), CodeType::Text, true),
            Stored::Instant(instant) => (self.instant(*instant), CodeType::Instant, false),
            Stored::Nanoseconds(0) => ("0".into(), CodeType::Integer("int".into()), true),
            Stored::Nanoseconds(count) => (self.duration(*count), CodeType::Duration, false),
        };
        if own_type == scalar.ty || adapts && place == Place::Typed {
            text
        } else {
            format!("{}({text})", self.ty(&scalar.ty))
        }
    }

    /// An argument, for a place of its own type, which Go knows as `ty`.
    pub(super) fn held(&self, held: &Held, ty: &str) -> String {
        let field = |(name, scalar, stored): &(&str, &Scalar, Stored)| {
            format!("{}: {}", field_name(name), self.literal(scalar, stored, Place::Typed))
        };
        match held {
            Held::One(scalar, stored) => self.literal(scalar, stored, Place::Typed),
            Held::Records(records) if records.is_empty() => "nil".into(),
            Held::Records(records) => {
                let record = |fields: &Vec<_>| format!("{{{}}}", fields.iter().map(field).join(", "));
                composite(ty, &records.iter().map(record).collect_vec())
            }
        }
    }

    /// A type's zero value, or for a context the empty one.
    pub(super) fn empty(&self, ty: &CodeType, place: Place) -> String {
        let name = self.ty(ty);
        let underlying = self.index.underlying(ty);
        let constant = match Scalar::of(self.index, ty).map(|scalar| scalar.kind) {
            Ok(Kind::Instant) => return format!("{name}{{}}"),
            Ok(Kind::Bool) => "false",
            Ok(Kind::Text) => "\"\"",
            Ok(_) => "0",
            Err(_) => match (underlying, self.index.shape(underlying)) {
                (CodeType::Ambient(_), _) => return self.qualify("context", "Background()"),
                (_, Some(Shape::Struct(_))) => return format!("{name}{{}}"),
                (CodeType::Opaque(text), _) if !can_be_nil(text) => return format!("*new({name})"),
                _ => "nil",
            },
        };
        match (place, constant) {
            (Place::Typed, _) => constant.to_owned(),
            (Place::Untyped, "nil") => format!("({name})(nil)"),
            (Place::Untyped, _) => format!("{name}({constant})"),
        }
    }

    fn digits(&self, number: i128) -> String {
        let digits = number.unsigned_abs().to_string();
        if digits.len() <= 4 || !self.package.has_digit_separators {
            return number.to_string();
        }
        let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join("_");
        if number < 0 { format!("-{groups}") } else { groups }
    }

    fn duration(&self, nanoseconds: i64) -> String {
        let (mut rest, mut terms) = (nanoseconds.unsigned_abs(), Vec::new());
        let day = 24 * UNITS[0].1;
        // Fewer than four days are usually spoken of in hours.
        if rest >= 4 * day {
            terms.push(format!("{}*24*{}", rest / day, self.qualify("time", "Hour")));
            rest %= day;
        }
        for (unit, size) in UNITS {
            match rest / size {
                0 => {}
                1 => terms.push(self.qualify("time", unit)),
                count => terms.push(format!("{count}*{}", self.qualify("time", unit))),
            }
            rest %= size;
        }
        if nanoseconds < 0 { format!("-{}", terms.join(" - ")) } else { terms.join(" + ") }
    }

    fn instant(&self, at: DateTime) -> String {
        let [date, month, utc] = ["Date", &at.strftime("%B").to_string(), "UTC"].map(|name| self.qualify("time", name));
        let (year, day, hour, minute, second) = (at.year(), at.day(), at.hour(), at.minute(), at.second());
        format!("{date}({year}, {month}, {day}, {hour}, {minute}, {second}, {}, {utc})", at.subsec_nanosecond())
    }
}

fn can_be_nil(written: &str) -> bool {
    let first_word = written.split(|character: char| !character.is_alphanumeric() && character != '.').next();
    matches!(first_word, Some("map" | "func" | "chan" | "interface" | "any")) || written.starts_with("<-")
}
