//! Makes a value fit the type that its place wants, where that loses nothing.

use itertools::Itertools;
use proviso_domain::{CodeType, CodeValue, Decimal, Shape};

use super::Checker;
use crate::members::{Role, Sort, interface_methods};
use crate::mistake::{Checked, Place, listed};
use crate::names::UNKNOWN;
use crate::typed::{Kind, Value};

impl Checker<'_> {
    pub(super) fn fit(&self, value: Value, wanted: &CodeType, at: Place) -> Checked<Value> {
        if value.ty == *wanted || value.ty == UNKNOWN {
            return Ok(value);
        }
        let (from, to) = (self.underlying(&value.ty), self.underlying(wanted));
        let is_kind_of = |ty| {
            self.index.has_classes
                && matches!(self.index.shape(&to), Some(Shape::Struct(_)))
                && self.names.is_kind_of(ty, &to)
        };
        if is_kind_of(&from) {
            return Ok(value);
        }
        if let Some(methods) = interface_methods(self.index, wanted, &self.names.focal.symbol.package) {
            return self.implement(value, &methods.known.iter().map(|it| it.name.as_str()).collect_vec(), wanted, at);
        }
        match (&from, &to) {
            (CodeType::Text, CodeType::Error) if !self.names.members(&value.ty).iter().any(|it| it.name == "Error") => {
                Ok(self.fit(value, &CodeType::Text, at)?.within(CodeType::Error, Kind::Error))
            }
            (_, CodeType::Error) => self.implement(value, &["Error"], wanted, at),
            (CodeType::Pointer(_), CodeType::Pointer(_)) => self.converted(value, wanted, at),
            (_, CodeType::Pointer(target)) => Ok(self.fit(value, target, at)?.within(to.clone(), Kind::PointerTo)),
            (CodeType::Pointer(target), _)
                if **target == *wanted || self.sort(target).is_some() || self.index.has_classes =>
            {
                self.fit(self.followed(value), wanted, at)
            }
            (CodeType::Opaque(_), _) | (_, CodeType::Opaque(_)) => Ok(value),
            _ => self.converted(value, wanted, at),
        }
    }

    /// What it points at, if it is a pointer.
    pub(super) fn followed(&self, value: Value) -> Value {
        match self.underlying(&value.ty) {
            CodeType::Pointer(target) => value.within(*target, Kind::Target),
            _ => value,
        }
    }

    fn converted(&self, value: Value, wanted: &CodeType, at: Place) -> Checked<Value> {
        let (from, to) = (self.underlying(&value.ty), self.underlying(wanted));
        let constant = match &value.kind {
            Kind::Literal(CodeValue::Number(number)) if number.is_zero() && to == CodeType::Duration => {
                return Ok(Value::new(wanted.clone(), Kind::Literal(CodeValue::Seconds(Decimal::ZERO))));
            }
            Kind::Literal(literal) => Some(literal),
            Kind::Untyped(symbol) => self.index.constants.get(symbol).and_then(|constant| constant.value.as_ref()),
            _ => None,
        };
        if constant.is_some_and(|constant| self.literal_type(constant, Some(wanted)) == *wanted) {
            return Ok(Value { ty: wanted.clone(), ..value });
        }
        // Two named types mean different things, whatever they are stored as.
        let has_plain_side = [&value.ty, wanted].iter().any(|ty| !matches!(ty, CodeType::Named(_)));
        let sorts = (self.sort(&from), self.sort(&to));
        let is_lossless = match (&from, &to) {
            (CodeType::Integer(narrow), CodeType::Integer(wide)) => holds(wide, narrow),
            (CodeType::Float(_), CodeType::Float(wide)) if wide == "float64" => true,
            // JavaScript has one kind of number.
            (CodeType::Float(width), CodeType::Integer(_)) => width == "number",
            (CodeType::Integer(_) | CodeType::Float(_), CodeType::Float(_)) if self.index.has_classes => true,
            _ => from == to || sorts == (Some(Sort::Text), Some(Sort::Text)),
        };
        if has_plain_side && is_lossless {
            return Ok(value.within(wanted.clone(), Kind::Convert));
        }
        let (wanted, found) = (self.show(wanted), self.show(&value.ty));
        let advice =
            if self.can_convert(&from, &to) { format!("; convert it with `{wanted}(…)`") } else { String::new() };
        at.refuse(format!("expected {wanted}, and this is {found}{advice}"))
    }

    pub(super) fn can_convert(&self, from: &CodeType, to: &CodeType) -> bool {
        match (self.sort(from), self.sort(to)) {
            (Some(from), Some(to)) => from == to || from.is_number() && to.is_number() || to == Sort::Text,
            _ => self.underlying(from) == self.underlying(to) || self.is_opaque(from) || self.is_opaque(to),
        }
    }

    /// The value, or a pointer to it if only that has the methods.
    fn implement(&self, value: Value, methods: &[&str], wanted: &CodeType, at: Place) -> Checked<Value> {
        let members = self.names.members(&value.ty);
        let found = |name: &str| members.iter().find(|member| member.name == name).map(|member| &member.role);
        let missing = methods.iter().filter(|name| matches!(found(name), None | Some(Role::Field(_)))).collect_vec();
        if !missing.is_empty() && !self.names.embeds_foreign(&value.ty) {
            let (wanted, found) = (self.show(wanted), self.show(&value.ty));
            return at.refuse(format!("expected {wanted}, and this is {found}, which lacks {}", listed(missing)));
        }
        let is_pointer = |ty: &CodeType| matches!(ty, CodeType::Pointer(_));
        let needs_pointer = methods.iter().any(|name| {
            matches!(found(name), Some(Role::Method(it)) if it.receiver.as_ref().is_some_and(|it| is_pointer(&it.ty)))
        });
        let pointer = CodeType::Pointer(value.ty.clone().into());
        Ok(if needs_pointer && !is_pointer(&value.ty) { value.within(pointer, Kind::PointerTo) } else { value })
    }
}

/// Whether one type of integer holds every value of another.
fn holds(wide: &str, narrow: &str) -> bool {
    let bits = |name: &str| match name {
        "byte" => 8,
        "rune" => 32,
        _ => name.trim_start_matches(char::is_alphabetic).parse().unwrap_or(64),
    };
    match [wide, narrow].map(|name| name.starts_with(['u', 'b'])) {
        [true, false] => false,
        [false, true] => bits(wide) > bits(narrow),
        _ => bits(wide) >= bits(narrow),
    }
}
