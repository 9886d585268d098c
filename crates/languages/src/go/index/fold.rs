//! The arithmetic of constant expressions. What overflows or is not known folds to nothing.

use proviso_domain::{CodeType, CodeValue, Decimal};

/// Constants that double one another would otherwise grow without bound.
const MAX_TEXT_BYTES: usize = 4096;
const NANOSECONDS: i128 = 1_000_000_000;

#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Folded {
    Bool(bool),
    /// Also a duration, in nanoseconds.
    Integer(i128),
    Float(Decimal),
    Text(String),
}

impl Folded {
    pub fn literal(kind: &str, text: &str) -> Option<Self> {
        match kind {
            "true" | "false" => Some(Self::Bool(kind == "true")),
            "int_literal" => integer(&text.replace('_', "").to_lowercase()).map(Self::Integer),
            "float_literal" => float(&text.replace('_', "").to_lowercase()).map(Self::Float),
            "rune_literal" => unquote(text)?.chars().next().map(|rune| Self::Integer(u32::from(rune).into())),
            "interpreted_string_literal" => unquote(text).map(Self::Text),
            "raw_string_literal" => Some(Self::Text(text.trim_matches('`').replace('\r', ""))),
            _ => None,
        }
    }

    /// One of the `time` package's units.
    pub fn time_unit(name: &str) -> Option<Self> {
        Some(Self::Integer(match name {
            "Nanosecond" => 1,
            "Microsecond" => 1_000,
            "Millisecond" => 1_000_000,
            "Second" => NANOSECONDS,
            "Minute" => 60 * NANOSECONDS,
            "Hour" => 3600 * NANOSECONDS,
            _ => return None,
        }))
    }

    pub fn unary(&self, operator: &str) -> Option<Self> {
        match (operator, self) {
            ("+", Self::Integer(_) | Self::Float(_)) => Some(self.clone()),
            ("-", Self::Integer(number)) => number.checked_neg().map(Self::Integer),
            ("-", Self::Float(number)) => Some(Self::Float(-number)),
            ("!", Self::Bool(value)) => Some(Self::Bool(!value)),
            _ => None,
        }
    }

    pub fn binary(&self, operator: &str, other: &Self) -> Option<Self> {
        match (self, other) {
            (Self::Text(left), Self::Text(right)) => (operator == "+" && left.len() + right.len() <= MAX_TEXT_BYTES)
                .then(|| Self::Text(left.clone() + right)),
            (&Self::Integer(left), &Self::Integer(right)) => match operator {
                "+" => left.checked_add(right),
                "-" => left.checked_sub(right),
                "*" => left.checked_mul(right),
                "/" => left.checked_div(right),
                "%" => left.checked_rem(right),
                "<<" => left.checked_mul(2_i128.checked_pow(right.try_into().ok()?)?),
                ">>" => left.checked_shr(right.try_into().ok()?),
                "&" => Some(left & right),
                "|" => Some(left | right),
                "^" => Some(left ^ right),
                "&^" => Some(left & !right),
                _ => None,
            }
            .map(Self::Integer),
            _ => {
                let (left, right) = (self.number()?, other.number()?);
                match operator {
                    "+" => left.checked_add(right),
                    "-" => left.checked_sub(right),
                    "*" => left.checked_mul(right),
                    "/" => left.checked_div(right),
                    _ => None,
                }
                .map(Self::Float)
            }
        }
    }

    /// As a value of an underlying type, which decides how it divides.
    pub fn convert(self, underlying: &CodeType) -> Option<Self> {
        match (underlying, &self) {
            (CodeType::Integer(_) | CodeType::Duration, Self::Float(number)) => {
                number.trunc().try_into().ok().map(Self::Integer)
            }
            (CodeType::Float(_), Self::Integer(_)) => self.number().map(Self::Float),
            (CodeType::Text, Self::Integer(_)) | (CodeType::List(_), _) => None,
            _ => Some(self),
        }
    }

    pub fn value(&self, underlying: Option<&CodeType>) -> Option<CodeValue> {
        Some(match self {
            Self::Bool(value) => CodeValue::Bool(*value),
            Self::Text(text) => CodeValue::Text(text.clone()),
            _ if underlying == Some(&CodeType::Duration) => {
                CodeValue::Seconds((self.number()? / Decimal::from(NANOSECONDS)).normalize())
            }
            _ => CodeValue::Number(self.number()?.normalize()),
        })
    }

    fn number(&self) -> Option<Decimal> {
        match self {
            Self::Integer(number) => Decimal::try_from_i128_with_scale(*number, 0).ok(),
            Self::Float(number) => Some(*number),
            _ => None,
        }
    }
}

fn integer(text: &str) -> Option<i128> {
    let prefixed = [("0x", 16), ("0b", 2), ("0o", 8), ("0", 8)]
        .into_iter()
        .find_map(|(prefix, radix)| Some((text.strip_prefix(prefix).filter(|rest| !rest.is_empty())?, radix)));
    let (digits, radix) = prefixed.unwrap_or((text, 10));
    i128::from_str_radix(digits, radix).ok()
}

fn float(text: &str) -> Option<Decimal> {
    if text.contains('e') { Decimal::from_scientific(text).ok() } else { text.parse().ok() }
}

fn unquote(literal: &str) -> Option<String> {
    let mut rest = literal.get(1..literal.len().checked_sub(1)?)?;
    let mut bytes = Vec::new();
    while let Some((plain, escaped)) = rest.split_once('\\') {
        bytes.extend(plain.as_bytes());
        let number = |digits, radix| u32::from_str_radix(escaped.get(digits)?, radix).ok();
        let (length, code) = match escaped.chars().next()? {
            'x' => (3, number(1..3, 16)?),
            '0'..='7' => (3, number(0..3, 8)?),
            'u' => (5, number(1..5, 16)?),
            'U' => (9, number(1..9, 16)?),
            letter => (letter.len_utf8(), "abtnvfr".find(letter).map_or(letter.into(), |place| 7 + place as u32)),
        };
        match length {
            3 => bytes.push(code.try_into().ok()?),
            _ => bytes.extend(char::from_u32(code)?.to_string().bytes()),
        }
        rest = &escaped[length..];
    }
    bytes.extend(rest.as_bytes());
    String::from_utf8(bytes).ok()
}
