//! What a type is to a dialect, once aliases are looked through.

use proviso_domain::{CodeType, Parameter, Prototype, Shape, Symbol};

use super::{Catalog, Class, Holder, Kind};

#[derive(Clone, Copy)]
pub enum Form<'c> {
    Bool,
    Whole(&'c str),
    Real(&'c str),
    Text,
    Instant,
    Duration,
    /// One of the vocabulary's, such as `date` or `BigDecimal`, with the type that it is reckoned in.
    Special(&'c str, &'c CodeType),
    Enum(&'c Symbol, &'c [String]),
    /// A union of string literals.
    Texts(&'c [String]),
    Object(&'c Symbol, &'c Class),
    Interface(&'c Symbol),
    List(&'c CodeType, Holder),
    Map(&'c CodeType, &'c CodeType, Holder),
    Optional(&'c CodeType),
    Function(&'c Prototype),
    Record(&'c [Parameter]),
    Records(&'c [Parameter]),
    Error,
    Unknown(&'c str),
}

impl Catalog {
    pub fn form<'c>(&'c self, mut ty: &'c CodeType) -> Form<'c> {
        let mut holder = Holder::Plain;
        // Bounded, because code that does not build can hold a cycle.
        for _ in 0..16 {
            let (CodeType::Named(symbol), Some(Shape::Wraps(inner))) = (ty, self.index.shape(ty)) else { break };
            match self.holders.get(symbol) {
                None if symbol.package.is_empty() && !self.classes.contains_key(symbol) => {
                    return Form::Special(&symbol.name, inner);
                }
                own => (holder, ty) = (own.copied().unwrap_or(holder), inner),
            }
        }
        match ty {
            CodeType::Bool => Form::Bool,
            CodeType::Integer(width) => Form::Whole(width),
            CodeType::Float(width) => Form::Real(width),
            CodeType::Text => Form::Text,
            CodeType::Instant => Form::Instant,
            CodeType::Duration => Form::Duration,
            CodeType::Error => Form::Error,
            CodeType::List(item) => Form::List(item, holder),
            CodeType::Map(key, item) => Form::Map(key, item, holder),
            CodeType::Pointer(target) => Form::Optional(target),
            CodeType::Function(prototype) => Form::Function(prototype),
            CodeType::Record(fields) => Form::Record(fields),
            CodeType::Records(fields) => Form::Records(fields),
            CodeType::Ambient(name) | CodeType::Opaque(name) => Form::Unknown(name),
            CodeType::Named(symbol) => match self.classes.get(symbol).map(|class| (class, &class.kind)) {
                Some((class, Kind::Object(_))) => Form::Object(symbol, class),
                Some((_, Kind::Enum(members))) => Form::Enum(symbol, members),
                Some((_, Kind::Texts(members))) => Form::Texts(members),
                Some((_, Kind::Interface)) => Form::Interface(symbol),
                _ => Form::Unknown(""),
            },
        }
    }

    /// The same for what an optional value holds.
    pub fn form_within<'c>(&'c self, ty: &'c CodeType) -> Form<'c> {
        if let Form::Optional(target) = self.form(ty) { self.form(target) } else { self.form(ty) }
    }
}

impl Form<'_> {
    /// Whether it is a value that the language writes as a literal.
    pub fn is_plain(self) -> bool {
        use Form::*;
        matches!(self, Bool | Whole(_) | Real(_) | Text | Instant | Duration | Special(..) | Enum(..) | Texts(_))
    }
}
