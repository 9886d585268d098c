//! A driver's parameters, and the values worth giving them.

use itertools::Itertools;
use jiff::civil::datetime;
use proviso_domain::{Arguments, CodeType, CodeValue, Decimal, Parameter, Shape, Variable};
use proviso_plans::PLAIN_INSTANT;
use proviso_words::{camel_case, words};

use super::Builder;

const MAX_TEXTS: usize = 12;

/// One of a driver's parameters.
#[derive(Clone, Debug)]
pub(crate) struct Slot {
    pub parameter: Parameter,
    pub kind: Kind,
    pub default: CodeValue,
    /// The name that the code gives it.
    pub own_name: String,
    /// The name of the parameter, field or method that holds its record.
    pub holder: String,
    pub comment: String,
    /// The words of its name, its type's name and their comments.
    pub words: Vec<String>,
    /// The slot for the length of the list that it is in.
    pub list: Option<String>,
    /// The function never reads it. It is here in case a rule says that it should.
    pub unread: bool,
    /// It is another slot's field, in the records after the first.
    pub is_twin: bool,
    /// It says whether an optional field is there at all.
    pub is_presence: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    /// A yes/no, an enumeration, or a text that the code compares with known values.
    Switch(Vec<CodeValue>),
    Number {
        whole: bool,
    },
    /// How many items a list has.
    Length,
    Duration,
    Instant,
    /// An id or a label.
    Text,
}

impl Slot {
    pub fn name(&self) -> &str {
        &self.parameter.name
    }

    pub fn values(&self) -> &[CodeValue] {
        if let Kind::Switch(values) = &self.kind { values } else { &[] }
    }

    pub fn is_flag(&self) -> bool {
        matches!(self.default, CodeValue::Bool(_))
    }

    /// A switch that the code declares and the function reads.
    pub fn is_option(&self) -> bool {
        !self.values().is_empty() && !self.unread && !self.is_presence && !self.is_twin
    }

    pub fn is_number(&self) -> bool {
        matches!(self.kind, Kind::Number { .. })
    }

    /// Other values for an amount or an instant that no rule speaks of, in case the default is one that the code refuses.
    pub fn levels(&self) -> Vec<CodeValue> {
        let numbers = |levels: &[i64]| levels.iter().map(|level| CodeValue::Number((*level).into())).collect();
        match self.kind {
            Kind::Number { .. } => numbers(&[0, 1, 30, 1000, 1_000_000]),
            Kind::Duration => [0, 3600].map(|seconds| CodeValue::Seconds(seconds.into())).into(),
            Kind::Length => numbers(&[1, 10]),
            Kind::Instant => {
                [datetime(2025, 7, 16, 10, 0, 0, 0), datetime(1985, 1, 16, 10, 0, 0, 0)].map(CodeValue::Instant).into()
            }
            _ => Vec::new(),
        }
    }

    pub fn holds_money(&self) -> bool {
        let money = ["money", "cents", "pence", "amount", "price", "total", "subtotal", "cost", "balance", "value"];
        self.words.iter().any(|word| money.contains(&word.as_str()))
    }

    pub fn holds_a_rate(&self) -> bool {
        let rates = ["rate", "percent", "percentage", "pct", "bps", "share", "ratio", "factor", "fraction"];
        self.words.iter().any(|word| rates.contains(&word.as_str()))
    }

    /// The same field in the rest of a list.
    pub fn twin(&self) -> Self {
        let name = camel_case(&format!("{} of rest", self.name()));
        Self { parameter: Parameter { name, ..self.parameter.clone() }, is_twin: true, ..self.clone() }
    }
}

pub(crate) fn defaults(slots: &[Slot]) -> Arguments {
    slots.iter().map(|slot| (slot.name().to_owned(), slot.default.clone())).collect()
}

impl Builder<'_> {
    /// `owner` is the name of the type that has the variable, for telling two fields of one name apart.
    pub(super) fn slot(&self, variable: &Variable, ty: &CodeType, owner: &str) -> Option<Slot> {
        let def =
            if let CodeType::Named(symbol) = ty { self.index.types.get(symbol).map(|def| (symbol, def)) } else { None };
        if def.is_some_and(|(symbol, def)| !def.public && symbol.package != self.function.symbol.package) {
            return None;
        }
        let (type_name, type_doc) = def.map_or(("", ""), |(symbol, def)| (&symbol.name, &def.doc));
        let own_name = if variable.name.len() > 1 || type_name.is_empty() { variable.name.as_str() } else { type_name };
        let (kind, default) = self.kind(ty, own_name)?;
        let names = [identifier(own_name), identifier(&format!("{owner} {own_name}"))]
            .into_iter()
            .chain((2..).map(|copy| format!("{}{copy}", identifier(own_name))));
        let name = names.into_iter().find(|name| self.slots.iter().all(|slot| slot.name() != name))?;
        let mut slot = Slot {
            parameter: Parameter { name, ty: ty.clone() },
            kind,
            default,
            own_name: own_name.into(),
            holder: self.holders.last().cloned().unwrap_or_default(),
            comment: variable.doc.clone(),
            words: [own_name, type_name, &variable.doc, type_doc].into_iter().flat_map(words).collect(),
            list: None,
            unread: false,
            is_twin: false,
            is_presence: false,
        };
        // Not 100, of which a share could be mistaken for the percentage itself.
        if let (Kind::Number { whole }, true) = (&slot.kind, slot.holds_money()) {
            slot.default = CodeValue::Number(Decimal::from(if *whole { 20_000 } else { 200 }));
        }
        Some(slot)
    }

    fn kind(&self, ty: &CodeType, name: &str) -> Option<(Kind, CodeValue)> {
        let switch =
            |values: Vec<CodeValue>, plain: usize| Some((Kind::Switch(values.clone()), values.get(plain)?.clone()));
        let ty = self.index.underlying(ty);
        if let (CodeType::Named(symbol), Some(Shape::Enum(members))) = (ty, self.index.shape(ty)) {
            let mentioned = |member: &String| {
                self.reach
                    .constants
                    .iter()
                    .any(|used| used.name == *member && used.package.starts_with(&symbol.package))
            };
            let blank = |member: &String| {
                words(member)
                    .iter()
                    .any(|word| ["unknown", "unspecified", "invalid", "undefined"].contains(&word.as_str()))
            };
            // A member that the code never names takes its default branch, which is the plainest.
            let plain = members
                .iter()
                .position(|member| !mentioned(member) && !blank(member))
                .or(members.iter().position(|member| !blank(member)));
            return switch(members.iter().cloned().map(CodeValue::Member).collect(), plain.unwrap_or(0));
        }
        let label = CodeValue::Text(words(name).join("-"));
        match ty {
            CodeType::Bool => switch(vec![CodeValue::Bool(false), CodeValue::Bool(true)], 0),
            CodeType::Integer(_) => Some((Kind::Number { whole: true }, CodeValue::Number(Decimal::ONE))),
            CodeType::Float(_) => Some((Kind::Number { whole: false }, CodeValue::Number(Decimal::ONE))),
            CodeType::Duration => Some((Kind::Duration, CodeValue::Seconds(Decimal::ZERO))),
            CodeType::Instant => Some((Kind::Instant, CodeValue::Instant(PLAIN_INSTANT))),
            CodeType::Text => {
                let known = self
                    .reach
                    .texts
                    .iter()
                    .filter(|text| !text.is_empty())
                    .take(MAX_TEXTS)
                    .map(|text| CodeValue::Text((*text).into()));
                let values = [CodeValue::Text("other".into())].into_iter().chain(known).unique().collect_vec();
                let is_id = words(name).iter().any(|word| ["id", "by"].contains(&word.as_str()));
                if values.len() > 1 && !is_id { switch(values, 0) } else { Some((Kind::Text, label)) }
            }
            _ => None,
        }
    }
}

pub(super) fn identifier(name: &str) -> String {
    Some(camel_case(name)).filter(|name| name.starts_with(char::is_alphabetic)).unwrap_or_else(|| "value".into())
}
