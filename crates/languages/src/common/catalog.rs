//! The index, with what only the adapter needs to know besides: how each thing is imported, built and called.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use proviso_domain::{CodeIndex, CodeType, Symbol};

use super::{Class, Holder, Kind, Outline, Routine};

/// What a language has built in.
pub struct Vocabulary {
    /// Its names for plain types. The one called `number` is given to code that is only seen to count.
    pub plain: Vec<(&'static str, CodeType)>,
    /// Its other kinds of instant, duration and number, each with the plain type that it is reckoned in.
    pub special: Vec<(&'static str, CodeType)>,
    /// Standard classes and modules that a plan may use, each with where it comes from.
    pub libraries: Vec<(&'static str, &'static str)>,
    pub is_duck_typed: bool,
    /// How a driver is written in it, for a model.
    pub guide: &'static str,
}

#[derive(Default)]
pub struct Catalog {
    pub index: CodeIndex,
    /// With the members and the methods of their bases.
    pub classes: HashMap<Symbol, Class>,
    /// For each abstract class, the subclasses that a test can build.
    pub stand_ins: HashMap<Symbol, Vec<Symbol>>,
    pub holders: HashMap<Symbol, Holder>,
    /// Functions and static methods.
    pub routines: HashMap<Symbol, Routine>,
    /// By class, and by the name that plans use, which tells overloads apart.
    pub methods: HashMap<(Symbol, String), Routine>,
    pub homes: HashMap<Symbol, Home>,
    /// Whatever can be imported, from tests too, by its name.
    pub importable: BTreeMap<String, Vec<Home>>,
    /// The signatures of what the repository's tests share.
    pub fixtures: Vec<String>,
}

/// Where a name is imported from.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Home {
    pub file: String,
    pub package: String,
    /// The name at the top of that file.
    pub name: String,
    /// What follows that name, such as `.Inner.CONSTANT`.
    pub rest: String,
    pub is_default: bool,
}

impl Home {
    pub fn of(outline: &Outline, path: &str) -> Self {
        let (name, rest) = path.split_at(path.find('.').unwrap_or(path.len()));
        let is_default = outline.default_export.as_deref() == Some(name);
        Self {
            file: outline.file.clone(),
            package: outline.package.clone(),
            name: name.into(),
            rest: rest.into(),
            is_default,
        }
    }
}

impl Catalog {
    /// A method of the type, or of one of its bases.
    pub fn method(&self, ty: &CodeType, name: &str) -> Option<&Routine> {
        self.lineage(ty).into_iter().find_map(|symbol| self.methods.get(&(symbol.clone(), name.into())))
    }

    /// The class and its bases, nearest first.
    pub fn lineage<'c>(&'c self, ty: &'c CodeType) -> Vec<&'c Symbol> {
        let named = |ty: &'c CodeType| {
            let ty = if let CodeType::Pointer(target) = ty { target } else { ty };
            if let CodeType::Named(symbol) = self.index.underlying(ty) { Some(symbol) } else { None }
        };
        let (mut found, mut next) = (Vec::from_iter(named(ty)), 0);
        while let Some(symbol) = found.get(next) {
            for base in self.index.types.get(symbol).iter().flat_map(|it| &it.embeds).filter_map(named) {
                if !found.contains(&base) {
                    found.push(base);
                }
            }
            next += 1;
        }
        found
    }

    pub(super) fn find_stand_ins(&mut self) {
        let concrete = self.classes.iter().filter(|(_, it)| it.is_reachable && !it.is_abstract);
        let concrete = concrete.filter(|(_, it)| matches!(it.kind, Kind::Object(_))).map(|(symbol, _)| symbol);
        let pairs = concrete.sorted().flat_map(|symbol| {
            let bases = self.lineage(&CodeType::Named(symbol.clone())).into_iter().cloned().collect_vec();
            let bases = bases.into_iter().filter(|base| self.classes.get(base).is_some_and(|it| it.is_abstract));
            bases.map(move |base| (base, symbol.clone()))
        });
        self.stand_ins = pairs.into_group_map();
    }

    /// The one of that name that is meant in a package.
    pub fn importable_in(&self, name: &str, package: &str) -> Option<&Home> {
        let homes = self.importable.get(name)?;
        homes.iter().find(|home| home.package == package).or(homes.first().filter(|_| homes.len() == 1))
    }
}
