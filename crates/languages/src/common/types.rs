//! Finds what a written name means.
//!
//! It follows no module path. Of the declarations that have the name, it takes the one that best fits the import, so
//! re-exports, path aliases and workspaces need no rules of their own.

use std::collections::HashMap;

use itertools::Itertools;
use proviso_domain::{CodeType, Extent, Prototype, Shape, Symbol, TypeDef};
use proviso_plans::UNKNOWN;
use proviso_words::capitalised;

use super::indexing::Indexer;
use super::{Class, Holder, Kind, Outline, Written};

/// Declarations by their name.
#[derive(Default)]
pub struct Declared(pub HashMap<String, Vec<Symbol>>);

impl Declared {
    pub fn add(&mut self, symbol: &Symbol) {
        self.0.entry(symbol.name.clone()).or_default().push(symbol.clone());
    }

    /// `owner` is the name before the dot, if there is one.
    pub fn find(&self, outline: &Outline, owner: &str, name: &str) -> Option<&Symbol> {
        let imported = outline.imports.get(if owner.is_empty() { name } else { owner });
        let (from, name) = match imported {
            Some((from, original)) if owner.is_empty() => (from.clone(), original.as_str()),
            Some((from, original)) => (format!("{from}/{original}"), name),
            None => (format!("{}/{owner}", outline.package), name),
        };
        let fit = |symbol: &&Symbol| {
            let (wanted, own) = (
                from.split('/').filter(|part| !part.is_empty()).collect_vec(),
                symbol.package.split('/').collect_vec(),
            );
            let same_end = wanted.iter().rev().zip(own.iter().rev()).take_while(|(a, b)| a == b).count();
            (same_end, wanted.iter().filter(|part| own.contains(part)).count(), usize::MAX - own.len())
        };
        self.0.get(name)?.iter().rev().max_by_key(fit)
    }
}

impl Indexer<'_> {
    /// A type without a name is given one, after the `place` where it stands.
    pub(super) fn resolve(&mut self, written: &Written, outline: &Outline, place: &str, extent: &Extent) -> CodeType {
        let mut inner = |written: &Written| self.resolve(written, outline, place, extent);
        match written {
            Written::Unknown | Written::Nothing => UNKNOWN,
            Written::Known(ty) => ty.clone(),
            Written::Texts(_) => CodeType::Text,
            Written::Optional(target) => CodeType::Pointer(inner(target).into()),
            Written::List(item, holder) => {
                let list = CodeType::List(inner(item).into());
                self.held(list, *holder, extent)
            }
            Written::Map(key, item, holder) => {
                let map = CodeType::Map(inner(key).into(), inner(item).into());
                self.held(map, *holder, extent)
            }
            Written::Function(parameters, result) => {
                let results = (**result != Written::Nothing)
                    .then(|| inner(result))
                    .into_iter()
                    .chain([CodeType::Error])
                    .collect();
                CodeType::Function(Prototype {
                    parameters: parameters.iter().map(inner).collect(),
                    results,
                    ..Prototype::default()
                })
            }
            Written::Name(path) => self.named(path, outline),
            Written::Object(members, making) => {
                let place = place.split(|c: char| !c.is_alphanumeric()).map(capitalised).join("");
                let names = (1..)
                    .map(|copy| format!("{place}Shape{}", if copy == 1 { String::new() } else { copy.to_string() }));
                let mut symbols = names.map(|name| Symbol { package: outline.package.clone(), name });
                let symbol =
                    symbols.find(|symbol| !self.catalog.classes.contains_key(symbol)).expect("the names never end");
                let extent = Extent { last: extent.first, ..extent.clone() };
                let class = Class::new(&symbol.name, Kind::Object(making.clone()), extent);
                let class = Class { members: members.clone(), is_reachable: false, ..class };
                self.catalog.classes.insert(symbol.clone(), class.clone());
                self.define(&symbol, &class, outline);
                CodeType::Named(symbol)
            }
        }
    }

    pub(super) fn named(&self, path: &str, outline: &Outline) -> CodeType {
        let (owner, name) = path.rsplit_once('.').unwrap_or(("", path));
        let is_theirs = |symbol: &&Symbol| symbol.package == outline.package || !self.is_foreign(outline, owner, name);
        let own =
            self.classes.find(outline, owner, name).filter(is_theirs).map(|symbol| CodeType::Named(symbol.clone()));
        own.or_else(|| self.catalog.index.type_words.get(name).cloned())
            .unwrap_or_else(|| CodeType::Opaque(name.into()))
    }

    /// Whether it is a standard name, or is imported from a standard module.
    fn is_foreign(&self, outline: &Outline, owner: &str, name: &str) -> bool {
        match outline.imports.get(if owner.is_empty() { name } else { owner }) {
            Some((from, _)) => ["java", "javax", "datetime", "decimal", "typing", "pathlib"]
                .contains(&from.split('/').next().unwrap_or(from)),
            None => self.catalog.index.type_words.contains_key(name),
        }
    }

    /// A set or an array is a list under a name that says how it is held.
    fn held(&mut self, plain: CodeType, holder: Holder, extent: &Extent) -> CodeType {
        if holder == Holder::Plain {
            return plain;
        }
        let item = match &plain {
            CodeType::List(item) | CodeType::Map(_, item) => proviso_plans::show_type(item),
            _ => String::new(),
        };
        let mut symbol = Symbol { package: String::new(), name: format!("{holder:?} of {item}") };
        let shape = Shape::Wraps(plain);
        while self.catalog.index.types.get(&symbol).is_some_and(|known| known.shape != shape) {
            symbol.name += " ";
        }
        let definition =
            TypeDef { doc: String::new(), extent: extent.clone(), public: true, shape, embeds: Vec::new() };
        self.catalog.index.types.insert(symbol.clone(), definition);
        self.catalog.holders.insert(symbol.clone(), holder);
        CodeType::Named(symbol)
    }
}
