//! What a type is made of: its sort, its fields and its methods, with those that it embeds.

use itertools::Itertools;
use proviso_domain::{CodeIndex, CodeType, CodeValue, Function, Method, Prototype, Shape, Symbol};

use crate::names::Names;

/// The sorts of plain value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Bool,
    Integer,
    Float,
    Text,
    Instant,
    Duration,
}

/// The methods of an interface that code in one package can write.
pub struct Methods<'a> {
    pub known: Vec<&'a Method>,
    /// It has others: a library's, or ones that are private to another package.
    pub is_partial: bool,
}

pub struct Member<'a> {
    pub name: &'a str,
    pub is_visible: bool,
    pub role: Role<'a>,
}

pub enum Role<'a> {
    Field(&'a CodeType),
    Method(&'a Function),
    /// A method of an interface.
    Promise(&'a Prototype),
}

impl Sort {
    pub fn of(index: &CodeIndex, ty: &CodeType) -> Option<Self> {
        let underlying = index.underlying(ty);
        Some(match (underlying, index.shape(underlying)) {
            (_, Some(Shape::Enum(_))) if index.has_classes => Self::Text,
            (CodeType::Named(symbol), Some(Shape::Enum(members))) => {
                let symbols = members.iter().map(|name| Symbol { name: name.clone(), ..symbol.clone() });
                match { symbols }.find_map(|member| index.constants.get(&member)?.value.as_ref()) {
                    Some(CodeValue::Text(_)) => Self::Text,
                    Some(CodeValue::Bool(_)) => Self::Bool,
                    _ => Self::Integer,
                }
            }
            (CodeType::Bool, _) => Self::Bool,
            (CodeType::Integer(_), _) => Self::Integer,
            (CodeType::Float(_), _) => Self::Float,
            (CodeType::Text, _) => Self::Text,
            (CodeType::Instant, _) => Self::Instant,
            (CodeType::Duration, _) => Self::Duration,
            _ => return None,
        })
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Integer | Self::Float)
    }
}

/// `None` for a type that is no interface.
pub fn interface_methods<'a>(index: &'a CodeIndex, ty: &'a CodeType, package: &str) -> Option<Methods<'a>> {
    let ty = index.underlying(ty);
    let Some(Shape::Interface(_)) = index.shape(ty) else { return None };
    let mut methods = Methods { known: Vec::new(), is_partial: false };
    for part in with_embedded(index, ty) {
        let (CodeType::Named(symbol), Some(Shape::Interface(own))) = (part, index.shape(part)) else {
            methods.is_partial = true;
            continue;
        };
        methods.known.extend(own.iter().filter(|method| method.public || symbol.package == package));
        methods.is_partial |= symbol.package != package && own.iter().any(|method| !method.public);
    }
    methods.known = methods.known.into_iter().unique_by(|method| &method.name).collect();
    Some(methods)
}

/// What a pointer points at, or the type itself.
pub fn pointee(ty: &CodeType) -> &CodeType {
    if let CodeType::Pointer(target) = ty { target } else { ty }
}

/// A type and those that it embeds, nearest first.
fn with_embedded<'t>(index: &'t CodeIndex, ty: &'t CodeType) -> Vec<&'t CodeType> {
    let (mut found, mut next) = (vec![pointee(ty)], 0);
    while let Some(&ty) = found.get(next) {
        let definition =
            if let CodeType::Named(symbol) = index.underlying(ty) { index.types.get(symbol) } else { None };
        for inner in definition.iter().flat_map(|definition| &definition.embeds).map(pointee) {
            if !found.contains(&inner) {
                found.push(inner);
            }
        }
        next += 1;
    }
    found
}

impl<'a> Names<'a> {
    /// Nearest first, so the first of a name is the one that counts.
    pub(crate) fn members<'t>(&self, ty: &'t CodeType) -> Vec<Member<'t>>
    where
        'a: 't,
    {
        let (index, mut members) = (self.index, Vec::new());
        for part in with_embedded(index, ty) {
            let underlying = index.underlying(part);
            let is_home = matches!(underlying, CodeType::Named(symbol) if self.is_home(symbol));
            let mut add = |name: &'t String, is_visible, role| members.push(Member { name, is_visible, role });
            match (underlying, index.shape(underlying)) {
                (CodeType::Record(fields), _) => fields.iter().for_each(|it| add(&it.name, true, Role::Field(&it.ty))),
                (_, Some(Shape::Struct(fields))) => {
                    fields.iter().for_each(|it| add(&it.name, it.public || is_home, Role::Field(&it.ty)));
                }
                (_, Some(Shape::Interface(methods))) => {
                    methods.iter().for_each(|it| add(&it.name, it.public || is_home, Role::Promise(&it.prototype)));
                }
                _ => {}
            }
            let is_own = |function: &&Function| function.receiver.as_ref().is_some_and(|it| pointee(&it.ty) == part);
            for function in index.functions.values().filter(is_own) {
                add(&function.symbol.name, function.public || self.is_home(&function.symbol), Role::Method(function));
            }
        }
        members
    }

    /// Whether it may have members that the index does not know.
    pub(crate) fn is_foreign(&self, ty: &CodeType) -> bool {
        use CodeType::{Ambient, Duration, Error, Instant, Opaque};
        let is_foreign = |ty: &CodeType| matches!(ty, Opaque(_) | Instant | Duration | Error | Ambient(_));
        let is_built_in = self.index.has_classes
            && (Sort::of(self.index, pointee(ty)).is_some() || matches!(pointee(ty), CodeType::List(_)));
        matches!(self.index.underlying(ty), Opaque(_)) || is_foreign(pointee(ty)) || is_built_in
    }

    pub(crate) fn method(&self, ty: &CodeType, name: &str) -> Option<Prototype> {
        self.members(ty).into_iter().find_map(|member| match member.role {
            Role::Method(function) if member.name == name => Some(function.prototype()),
            _ => None,
        })
    }

    pub(crate) fn is_kind_of(&self, ty: &CodeType, base: &CodeType) -> bool {
        !matches!(ty, CodeType::Pointer(_)) && with_embedded(self.index, ty).contains(&base)
    }

    pub(crate) fn embeds_foreign(&self, ty: &CodeType) -> bool {
        with_embedded(self.index, ty).into_iter().any(|part| self.is_foreign(part))
    }
}
