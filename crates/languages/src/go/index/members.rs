//! Finds fields and methods, promoted ones included.

use std::collections::{HashSet, VecDeque};

use proviso_domain::{CodeType, FunctionId, Shape, Symbol};

use super::Declarations;

impl Declarations<'_> {
    pub fn method(&self, owner: &CodeType, name: &str) -> Option<&FunctionId> {
        let methods = self.methods.get(name)?;
        self.with_embedded(owner).find_map(|ty| methods.get(ty))
    }

    /// The method of this name, if the module has just one.
    pub fn only_method(&self, name: &str) -> Option<&FunctionId> {
        self.methods.get(name).filter(|methods| methods.len() == 1)?.values().next()
    }

    pub fn field(&self, owner: &CodeType, name: &str) -> Option<&CodeType> {
        self.with_embedded(owner).find_map(|ty| self.fields.get(ty)?.get(name))
    }

    pub fn is_interface(&self, owner: &CodeType) -> bool {
        self.with_embedded(owner)
            .any(|ty| self.index.types.get(ty).is_some_and(|def| matches!(def.shape, Shape::Interface(_))))
    }

    /// A type and those that it embeds, nearest first.
    fn with_embedded<'s>(&'s self, owner: &'s CodeType) -> impl Iterator<Item = &'s Symbol> {
        let mut pending = VecDeque::from_iter(named(owner));
        let mut seen = HashSet::new();
        std::iter::from_fn(move || {
            let ty = pending.pop_front()?;
            let embedded = self.index.types.get(ty).into_iter().flat_map(|def| &def.embeds).filter_map(named);
            pending.extend(embedded.filter(|inner| seen.insert(*inner)));
            Some(ty)
        })
    }
}

/// The named type that a value is or points at.
fn named(ty: &CodeType) -> Option<&Symbol> {
    match ty {
        CodeType::Named(symbol) => Some(symbol),
        CodeType::Pointer(inner) => named(inner),
        _ => None,
    }
}
