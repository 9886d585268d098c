//! What can be called. The runtime says what exists, and the index adds the types that the source gives.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use itertools::Itertools;
use proviso_domain::{CodeType, Function, Shape as Declared, Symbol, Variable};
use proviso_plans::script::Term;
use serde::Deserialize;

use super::{Callable, Habitat, Harvest, Kind, Naming, Shape, Slot};
use crate::common::{Catalog, Form, Holder, Kind as ClassKind, Making, Setting};

const MAX_TYPE_DEPTH: usize = 4;

/// A function or a class as the runtime describes it.
#[derive(Deserialize)]
pub struct Reflected {
    pub name: String,
    /// The class that declares it.
    #[serde(default)]
    owner: String,
    /// Each with whether it may be left out.
    parameters: Vec<(String, bool, Naming)>,
    /// Letters: variadic, inside the file, needs an owner, property.
    marks: String,
    pub makes: Option<String>,
}

#[derive(Deserialize)]
pub struct ReflectedShape {
    bases: Vec<String>,
    members: Vec<(String, String)>,
    methods: Vec<Reflected>,
}

pub struct Api<'c> {
    catalog: &'c Catalog,
    habitat: &'c dyn Habitat,
    /// By class and name. A plain function has no class.
    functions: HashMap<(&'c str, &'c str), Vec<&'c Function>>,
    near: &'c [String],
}

impl<'c> Api<'c> {
    /// Of namesakes, the one in the earliest of the `near` files is meant.
    pub fn new(catalog: &'c Catalog, habitat: &'c dyn Habitat, near: &'c [String]) -> Self {
        let own = catalog.index.functions.values().filter(|it| near.contains(&it.listing.file));
        let functions = own.into_group_map_by(|it| (it.receiver.as_ref().map_or("", |it| it.name.as_str()), it.name()));
        Self { catalog, habitat, functions, near }
    }

    fn rank(&self, file: &String) -> usize {
        self.near.iter().position(|it| it == file).unwrap_or(usize::MAX)
    }

    pub fn callable(&self, name: String, reflected: &Reflected) -> Callable {
        let declared = match &reflected.makes {
            Some(class) => self.constructor(class),
            None => None,
        };
        let function = || {
            self.functions
                .get(&(reflected.owner.as_str(), reflected.name.as_str()))?
                .iter()
                .min_by_key(|it| self.rank(&it.listing.file))
                .copied()
        };
        let declared = declared.or_else(|| {
            let (function, slots) = function().map(|it| (it, self.slots(&it.parameters, 0)))?;
            let first_optional = slots.len() - function.optional;
            let patterns = patterns_in(&function.signature);
            Some(
                slots
                    .into_iter()
                    .enumerate()
                    .map(|(at, it)| Slot {
                        is_optional: at >= first_optional,
                        name: patterns.get(at).cloned().flatten().unwrap_or(it.name),
                        ..it
                    })
                    .collect(),
            )
        });
        let seen = reflected.parameters.iter().map(|(name, is_optional, naming)| {
            let kind = declared.iter().flatten().find(|it| it.name == *name).map(|it| it.kind.clone());
            Slot { name: name.clone(), kind: kind.unwrap_or_default(), is_optional: *is_optional, naming: *naming }
        });
        // A transpiler may have rewritten the parameters, but Python's runtime knows them best.
        let slots = declared
            .clone()
            .filter(|own| !self.habitat.spelling().has_named_arguments && own.len() >= reflected.parameters.len());
        let has = |mark: char| reflected.marks.contains(mark);
        let is_variadic = has('v') || function().is_some_and(|it| it.variadic);
        let mut slots = slots.unwrap_or_else(|| seen.collect());
        if let Some(Slot { kind: kind @ Kind::List(_), .. }) = slots.last_mut().filter(|_| is_variadic)
            && let Kind::List(item) = kind.clone()
        {
            *kind = *item;
        }
        Callable {
            name,
            slots,
            is_variadic,
            makes: reflected.makes.clone(),
            is_property: has('p'),
            is_inside: has('i'),
            needs_owner: has('o'),
        }
    }

    pub fn shape(&self, ReflectedShape { bases, members, methods }: ReflectedShape) -> Shape {
        Shape { bases, members, methods: methods.iter().map(|it| self.callable(it.name.clone(), it)).collect() }
    }

    fn constructor(&self, name: &str) -> Option<Vec<Slot>> {
        let namesakes = self
            .catalog
            .classes
            .iter()
            .filter(|(symbol, it)| symbol.name == name && self.near.contains(&it.extent.file));
        let (symbol, class) = namesakes.min_by_key(|(symbol, it)| (self.rank(&it.extent.file), *symbol))?;
        let passed = self
            .members(symbol)
            .into_iter()
            .filter(|it| class.member(&it.name).is_some_and(|it| it.setting == Setting::Constructor));
        Some(passed.collect())
    }

    fn members(&self, symbol: &Symbol) -> Vec<Slot> {
        let has_default = |name: &str| {
            self.catalog.classes.get(symbol).and_then(|it| it.member(name)).is_some_and(|it| it.has_default)
        };
        match self.catalog.index.types.get(symbol).map(|it| &it.shape) {
            Some(Declared::Struct(fields)) => {
                self.slots(fields, 0).into_iter().map(|it| Slot { is_optional: has_default(&it.name), ..it }).collect()
            }
            Some(Declared::Interface(methods)) => {
                let result = |results: &[CodeType]| {
                    self.kind(
                        &CodeType::Function(proviso_domain::Prototype {
                            results: results.into(),
                            ..Default::default()
                        }),
                        0,
                    )
                };
                methods
                    .iter()
                    .map(|it| Slot { name: it.name.clone(), kind: result(&it.prototype.results), ..Slot::default() })
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// Classes are here too, for the kinds of their fields. The runtime's shapes say which have a constructor.
    pub fn records(&self) -> BTreeMap<String, Vec<Slot>> {
        let own = self.catalog.classes.iter().filter(|(_, it)| {
            self.near.contains(&it.extent.file) && matches!(it.kind, ClassKind::Object(_) | ClassKind::Interface)
        });
        let nearest_last = own.sorted_by_key(|(symbol, it)| std::cmp::Reverse((self.rank(&it.extent.file), *symbol)));
        nearest_last.map(|(symbol, _)| (symbol.name.clone(), self.members(symbol))).collect()
    }

    fn slots(&self, variables: &[Variable], depth: usize) -> Vec<Slot> {
        variables
            .iter()
            .map(|it| Slot { name: it.name.clone(), kind: self.kind(&it.ty, depth), ..Slot::default() })
            .collect()
    }

    fn kind(&self, ty: &CodeType, depth: usize) -> Kind {
        let inner = |ty: &CodeType| if depth < MAX_TYPE_DEPTH { self.kind(ty, depth + 1) } else { Kind::Any }.into();
        let held = |holder: Holder, kind| self.habitat.special(&format!("{holder:?}"), kind);
        match self.catalog.form(ty) {
            Form::Bool => Kind::Bool,
            Form::Whole("bigint") => self.habitat.special("bigint", Kind::Integer),
            Form::Whole(_) => Kind::Integer,
            Form::Real(_) => Kind::Real,
            Form::Text => Kind::Text,
            Form::Instant => self.habitat.special("instant", Kind::Any),
            Form::Duration => self.habitat.special("duration", Kind::Integer),
            Form::Special(name, _) => self.habitat.special(name, Kind::Any),
            Form::Enum(symbol, members) => {
                Kind::OneOf(members.iter().map(|it| Term::name(&symbol.name).member(it)).collect())
            }
            Form::Texts(members) => Kind::OneOf(members.iter().map(Term::text).collect()),
            // The index guessed at it from the members that one function takes, and search can guess better.
            Form::Object(_, class) if class.kind == ClassKind::Object(Making::Loose) => Kind::Any,
            Form::Object(symbol, _) | Form::Interface(symbol) => Kind::Object(symbol.name.clone()),
            Form::List(item, holder) => held(holder, Kind::List(inner(item))),
            Form::Map(key, item, holder) => held(holder, Kind::Map(inner(key), inner(item))),
            Form::Optional(target) => Kind::Optional(inner(target)),
            Form::Function(prototype) => Kind::Function(
                prototype
                    .results
                    .iter()
                    .find(|it| **it != CodeType::Error)
                    .map_or(Kind::OneOf(vec![proviso_plans::script::Form::Null.into()]).into(), inner),
            ),
            Form::Record(_) | Form::Records(_) | Form::Error | Form::Unknown(_) => Kind::Any,
        }
    }
}

/// For each parameter, its text if it is an object that is taken apart.
fn patterns_in(signature: &str) -> Vec<Option<String>> {
    let inside = signature.split_once('(').and_then(|(_, rest)| rest.rsplit_once(')')).map_or("", |(inside, _)| inside);
    let pattern = |it: &str| {
        Some(it.trim()).filter(|it| it.starts_with('{')).and_then(|it| Some(it[..=it.find('}')?].to_owned()))
    };
    proviso_plans::expectation::split_outside(inside, ",").into_iter().map(pattern).collect()
}

/// The files of the types that a file's signatures name, or whose methods its code calls, and so on from those.
pub fn files_of_types(catalog: &Catalog, file: &String, harvest: &Harvest) -> Vec<String> {
    fn named<'t>(catalog: &'t Catalog, ty: &'t CodeType, found: &mut Vec<&'t Symbol>, depth: usize) {
        let parts = match catalog.form(ty) {
            Form::Enum(symbol, _) | Form::Object(symbol, _) | Form::Interface(symbol) => return found.push(symbol),
            Form::List(item, _) | Form::Optional(item) => vec![item],
            Form::Map(key, item, _) => vec![key, item],
            Form::Function(prototype) => prototype.results.iter().collect(),
            _ => Vec::new(),
        };
        parts.into_iter().filter(|_| depth < MAX_TYPE_DEPTH).for_each(|it| named(catalog, it, found, depth + 1));
    }
    let by_file = catalog.index.functions.values().into_group_map_by(|it| &it.listing.file);
    let methods = catalog.methods.keys().map(|(class, name)| (class, name.as_str())).into_group_map();
    let fitting =
        harvest.uses.iter().filter(|(name, _)| !["this", "self"].contains(&name.as_str())).filter_map(|(_, uses)| {
            let called: BTreeSet<_> =
                uses.iter().filter(|(_, is_called)| *is_called).map(|(name, _)| name.as_str()).collect();
            let fits = methods
                .iter()
                .filter(|(_, own)| called.iter().any(|it| it.len() > 7) && called.iter().all(|it| own.contains(it)));
            fits.map(|(class, own)| (own.len(), *class)).min().map(|(_, class)| class)
        });
    let (mut files, mut pending, mut seen) = (vec![file.clone()], fitting.collect_vec(), BTreeSet::new());
    let mut next = 0;
    for _ in 0..MAX_TYPE_DEPTH {
        let functions = files[next..].iter().filter_map(|it| by_file.get(it)).flatten();
        let own_classes = catalog
            .classes
            .iter()
            .filter(|(_, it)| next == 0 && it.extent.file == *file)
            .map(|(symbol, _)| symbol)
            .sorted();
        pending.extend(own_classes);
        functions.flat_map(|it| &it.parameters).for_each(|it| named(catalog, &it.ty, &mut pending, 0));
        next = files.len();
        while let Some(symbol) = pending.pop() {
            let Some(definition) = catalog.index.types.get(symbol).filter(|_| seen.insert(symbol)) else { continue };
            let inside = match &definition.shape {
                Declared::Struct(fields) => fields.iter().map(|it| &it.ty).collect(),
                Declared::Interface(methods) => methods.iter().flat_map(|it| &it.prototype.results).collect(),
                _ => Vec::new(),
            };
            inside.into_iter().for_each(|ty| named(catalog, ty, &mut pending, 0));
            pending.extend(catalog.stand_ins.get(symbol).into_iter().flatten().take(3));
            files.extend(Some(definition.extent.file.clone()).filter(|it| !files.contains(it)));
        }
    }
    files
}
