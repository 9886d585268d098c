//! The types that a driver takes and returns, and which values fit them. Probes and tests agree through this.

use std::ops::RangeInclusive;

use jiff::civil::DateTime;
use proviso_domain::{Arguments, CodeIndex, CodeType, CodeValue, Decimal, Shape, Symbol};

pub const NANOSECONDS: i64 = 1_000_000_000;

#[derive(Clone)]
pub struct Scalar {
    pub ty: CodeType,
    pub kind: Kind,
    /// An enumeration's constants, with what each is stored as.
    members: Vec<(Symbol, Stored)>,
}

#[derive(Clone, PartialEq)]
pub enum Kind {
    Bool,
    Integer(RangeInclusive<i128>),
    Float { single: bool },
    Text,
    Instant,
    Duration,
}

/// A value as Go holds it.
#[derive(Clone, PartialEq)]
pub enum Stored {
    Bool(bool),
    Integer(i128),
    Float(Decimal),
    Text(String),
    Instant(DateTime),
    Nanoseconds(i64),
}

impl Scalar {
    pub fn of(index: &CodeIndex, ty: &CodeType) -> Result<Self, String> {
        let underlying = index.underlying(ty);
        let kind = match (underlying, index.shape(underlying)) {
            (CodeType::Named(symbol), Some(Shape::Enum(names))) => {
                return Ok(Self::enumeration(index, ty, symbol, names));
            }
            (CodeType::Bool, _) => Kind::Bool,
            (CodeType::Integer(name), _) => Kind::Integer(range_of(name)),
            (CodeType::Float(name), _) => Kind::Float { single: name == "float32" },
            (CodeType::Text, _) => Kind::Text,
            (CodeType::Instant, _) => Kind::Instant,
            (CodeType::Duration, _) => Kind::Duration,
            _ => return Err(format!("a driver takes and returns single values, and {} is not one", describe(ty))),
        };
        Ok(Self { ty: ty.clone(), kind, members: Vec::new() })
    }

    fn enumeration(index: &CodeIndex, ty: &CodeType, symbol: &Symbol, names: &[String]) -> Self {
        let symbols = names.iter().map(|name| Symbol { package: symbol.package.clone(), name: name.clone() });
        let values: Vec<_> =
            symbols.filter_map(|member| Some((index.constants.get(&member)?.value.as_ref()?, member))).collect();
        let kind = match values.first() {
            Some((CodeValue::Text(_), _)) => Kind::Text,
            Some((CodeValue::Bool(_), _)) => Kind::Bool,
            // The index does not keep the width. The probe or the compiler checks it.
            _ => Kind::Integer(i64::MIN.into()..=u64::MAX.into()),
        };
        let plain = Self { ty: ty.clone(), kind, members: Vec::new() };
        let members =
            values.into_iter().filter_map(|(value, member)| Some((member, plain.store(value).ok()?))).collect();
        Self { members, ..plain }
    }

    /// Never rounds and never wraps.
    pub fn store(&self, value: &CodeValue) -> Result<Stored, String> {
        let whole = |number: Decimal| number.is_integer().then(|| number.normalize().mantissa());
        let stored = match (&self.kind, value) {
            (_, CodeValue::Member(name)) => {
                self.members.iter().find(|(member, _)| member.name == *name).map(|(_, stored)| stored.clone())
            }
            (Kind::Bool, CodeValue::Bool(value)) => Some(Stored::Bool(*value)),
            (Kind::Integer(range), CodeValue::Number(number)) => {
                whole(*number).filter(|number| range.contains(number)).map(Stored::Integer)
            }
            (Kind::Float { .. }, CodeValue::Number(number)) => Some(Stored::Float(number.normalize())),
            (Kind::Text, CodeValue::Text(text)) => Some(Stored::Text(text.clone())),
            (Kind::Instant, CodeValue::Instant(instant)) if instant.year() >= 0 => Some(Stored::Instant(*instant)),
            (Kind::Duration, CodeValue::Seconds(seconds)) => {
                let nanoseconds = seconds.checked_mul(NANOSECONDS.into()).and_then(whole);
                nanoseconds.and_then(|count| count.try_into().ok()).map(Stored::Nanoseconds)
            }
            _ => None,
        };
        stored.ok_or_else(|| format!("{value} does not fit {}", describe(&self.ty)))
    }

    pub fn argument(&self, name: &str, arguments: &Arguments) -> Result<Stored, String> {
        let value = arguments.get(name).ok_or_else(|| format!("no value was given for {name}"))?;
        self.store(value).map_err(|cause| format!("{name}: {cause}"))
    }

    /// The type of one of its values less another, if they can be subtracted.
    pub fn difference(&self) -> Option<Self> {
        let (ty, kind) = match &self.kind {
            Kind::Bool | Kind::Text => return None,
            Kind::Instant => (CodeType::Duration, Kind::Duration),
            Kind::Integer(range) if *range.start() == 0 => {
                (CodeType::Integer("int64".into()), Kind::Integer(range_of("int64")))
            }
            kind => (self.ty.clone(), kind.clone()),
        };
        Some(Self { ty, kind, members: Vec::new() })
    }

    pub fn member(&self, stored: &Stored) -> Option<&Symbol> {
        self.members.iter().find(|(_, value)| value == stored).map(|(member, _)| member)
    }

    /// Reads what a probe printed. A value that a `CodeValue` cannot hold, such as NaN, stays text.
    pub fn read(&self, text: &str) -> CodeValue {
        let value = match self.kind {
            Kind::Bool => Some(CodeValue::Bool(text == "true")),
            Kind::Integer(_) | Kind::Float { .. } => text.parse().ok().map(CodeValue::Number),
            Kind::Text => None,
            Kind::Instant => text.parse().ok().map(CodeValue::Instant),
            Kind::Duration => text.parse().ok().map(|count| CodeValue::Seconds(Decimal::new(count, 9).normalize())),
        };
        let value = value.unwrap_or_else(|| CodeValue::Text(text.to_owned()));
        let member = self.store(&value).ok().and_then(|stored| self.member(&stored));
        member.map_or(value, |member| CodeValue::Member(member.name.clone()))
    }
}

impl Stored {
    /// As a probe reads it.
    pub fn into_text(self) -> String {
        match self {
            Self::Bool(value) => value.to_string(),
            Self::Integer(number) => number.to_string(),
            Self::Float(number) => number.to_string(),
            Self::Text(text) => text,
            Self::Instant(instant) => instant.to_string(),
            Self::Nanoseconds(count) => count.to_string(),
        }
    }
}

fn range_of(integer: &str) -> RangeInclusive<i128> {
    let bits = match integer {
        "byte" => 8,
        "rune" => 32,
        _ => integer.trim_start_matches(char::is_alphabetic).parse().map_or(usize::BITS, |bits: u32| bits.clamp(8, 64)),
    };
    if integer.starts_with(['u', 'b']) { 0..=(1 << bits) - 1 } else { -(1 << (bits - 1))..=(1 << (bits - 1)) - 1 }
}

fn describe(ty: &CodeType) -> &str {
    match ty {
        CodeType::Bool => "bool",
        CodeType::Text => "string",
        CodeType::Instant => "time.Time",
        CodeType::Duration => "time.Duration",
        CodeType::Error => "error",
        CodeType::List(_) | CodeType::Records(_) => "a slice",
        CodeType::Pointer(_) => "a pointer",
        CodeType::Map(..) => "a map",
        CodeType::Function(_) => "a function",
        CodeType::Record(_) => "a record",
        CodeType::Named(Symbol { name, .. })
        | CodeType::Integer(name)
        | CodeType::Float(name)
        | CodeType::Ambient(name)
        | CodeType::Opaque(name) => name,
    }
}
