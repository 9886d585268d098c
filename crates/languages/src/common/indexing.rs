//! Turns outlines into the catalog.

use std::collections::HashMap;

use itertools::Itertools;
use proviso_domain::{
    CodeIndex, CodeType, CodeValue, Constant, Extent, Function, FunctionId, Method, Prototype, Shape, Symbol, TypeDef,
    Uses, Variable,
};

use super::types::Declared;
use super::{Catalog, Class, Global, Home, Kind, Making, Member, Outline, Routine, Setting, Vocabulary, Written};
use crate::text::name_of;

const MAX_FIXTURES: usize = 60;
const MAX_BASES: usize = 8;

pub struct Indexer<'a> {
    pub catalog: Catalog,
    pub classes: Declared,
    pub functions: Declared,
    pub constants: Declared,
    /// For each name that is called, the types of the arguments that callers give it.
    given: HashMap<&'a str, Vec<&'a [Written]>>,
    /// What is still to be told its uses, once everything is declared.
    pub bodies: Vec<Body<'a>>,
}

pub struct Body<'a> {
    pub outline: &'a Outline,
    pub class: Option<Symbol>,
    pub mentions: &'a super::Mentions,
    pub of: Result<FunctionId, Symbol>,
}

impl Catalog {
    pub fn build(outlines: &[Outline], warnings: Vec<String>, vocabulary: &Vocabulary) -> Self {
        let routines =
            outlines.iter().flat_map(|it| it.routines.iter().chain(it.classes.iter().flat_map(|class| &class.methods)));
        let given = routines
            .flat_map(|it| &it.mentions.arguments)
            .map(|(name, types)| (name.as_str(), &types[..]))
            .into_group_map();
        let (classes, functions, constants, bodies) = Default::default();
        let catalog = Self { index: prelude(vocabulary, warnings), ..Self::default() };
        let mut indexer = Indexer { catalog, classes, functions, constants, given, bodies };
        outlines.iter().for_each(|outline| indexer.announce(outline));
        let sources = outlines.iter().filter(|outline| !outline.is_test).collect_vec();
        let classes = sources.iter().flat_map(|outline| {
            outline.classes.iter().map(move |class| (symbol_in(&outline.package, &class.name), (*outline, class)))
        });
        let classes = classes.unique_by(|(symbol, _)| symbol.clone()).collect_vec();
        let by_symbol: HashMap<_, _> = classes.iter().cloned().collect();
        for (symbol, (outline, class)) in &classes {
            let whole = indexer.inheriting(class, outline, &by_symbol, 0);
            indexer.define(symbol, &whole, outline);
            indexer.catalog.classes.insert(symbol.clone(), whole);
            indexer.add_inside(symbol, class, outline);
        }
        for outline in sources {
            outline.routines.iter().for_each(|routine| indexer.add_routine(routine, outline, None));
            outline.values.iter().for_each(|global| indexer.add_global(global, outline, None));
        }
        indexer.link_uses();
        indexer.catalog.find_stand_ins();
        indexer.catalog
    }
}

fn prelude(vocabulary: &Vocabulary, warnings: Vec<String>) -> CodeIndex {
    let Vocabulary { plain, special, libraries, is_duck_typed, guide } = vocabulary;
    let mut index =
        CodeIndex { has_classes: true, is_duck_typed: *is_duck_typed, guide, warnings, ..CodeIndex::default() };
    index.type_words.extend(plain.iter().map(|(name, ty)| (name.to_string(), ty.clone())));
    index.libraries.extend(libraries.iter().map(|(name, path)| (name.to_string(), path.to_string())));
    for (name, ty) in special {
        let (symbol, extent) = (symbol_in("", name), Extent { file: String::new(), first: 1, last: 0 });
        index.type_words.insert(name.to_string(), CodeType::Named(symbol.clone()));
        index.types.insert(
            symbol,
            TypeDef { doc: String::new(), extent, public: true, shape: Shape::Wraps(ty.clone()), embeds: Vec::new() },
        );
    }
    index
}

fn symbol_in(package: &str, name: &str) -> Symbol {
    Symbol { package: package.into(), name: name.into() }
}

impl<'a> Indexer<'a> {
    /// Makes its names known before any type is resolved.
    fn announce(&mut self, outline: &Outline) {
        let Catalog { index, importable, fixtures, homes, .. } = &mut self.catalog;
        index.files.insert(outline.file.clone());
        let name = name_of(&outline.file).to_lowercase();
        if outline.is_test && ["test", ".spec."].iter().any(|mark| name.contains(mark)) {
            return;
        }
        let classes = outline
            .classes
            .iter()
            .filter(|it| it.is_reachable)
            .map(|it| (&it.name, format!("{}{}", it.outer, it.name)));
        let routines = outline.routines.iter().filter(|it| it.uncallable.is_none()).collect_vec();
        let others = routines
            .iter()
            .map(|it| &it.name)
            .chain(outline.values.iter().filter(|it| it.is_reachable).map(|it| &it.name));
        for (name, path) in classes.chain(others.map(|name| (name, name.clone()))) {
            importable.entry(name.clone()).or_default().push(Home::of(outline, &path));
            homes.entry(symbol_in(&outline.package, name)).or_insert(Home::of(outline, &path));
        }
        if outline.is_test {
            let class = |class: &Class| {
                let (parts, methods) =
                    (class.members.iter().map(|it| &it.name).join(", "), class.methods.iter().map(|it| &it.signature));
                format!("class {}{}({parts}): {}", class.outer, class.name, { methods }.join("; "))
            };
            fixtures.extend(outline.classes.iter().map(class).chain(routines.iter().map(|it| it.signature.clone())));
            return fixtures.truncate(MAX_FIXTURES);
        }
        index.packages.insert(outline.package.clone(), name_of(&outline.package).into());
        outline.classes.iter().for_each(|class| self.classes.add(&symbol_in(&outline.package, &class.name)));
    }

    /// The class with the members of its bases.
    fn inheriting(
        &self,
        class: &Class,
        outline: &Outline,
        all: &HashMap<Symbol, (&Outline, &Class)>,
        depth: usize,
    ) -> Class {
        let mut whole = class.clone();
        for base in class.bases.iter().filter(|_| depth < MAX_BASES) {
            let Written::Name(name) = base else { continue };
            let CodeType::Named(symbol) = self.named(name, outline) else { continue };
            let Some((home, base)) = all.get(&symbol).filter(|(_, base)| base.name != class.name) else { continue };
            let base = self.inheriting(base, home, all, depth + 1);
            let inherited =
                base.members.iter().filter(|member| whole.member(&member.name).is_none()).cloned().collect_vec();
            if base.has_constructor && !class.has_constructor && !class.is_record {
                let passed = whole.members.iter_mut().filter(|it| it.setting == Setting::Constructor && it.is_named);
                passed.filter(|it| class.member(&it.name).is_some()).for_each(|it| it.setting = Setting::Assignment);
            }
            if class.has_constructor {
                let unset = |it: Member| {
                    if it.setting == Setting::Constructor { Member { setting: Setting::Never, ..it } } else { it }
                };
                whole.members.extend(inherited.into_iter().map(unset));
            } else {
                whole.members.splice(..0, inherited);
                whole.has_constructor |= base.has_constructor;
            }
            if base.kind == Kind::Interface && whole.kind == Kind::Object(Making::Literal) && whole.members.is_empty() {
                whole.kind = Kind::Interface;
            }
        }
        whole
    }

    pub(super) fn define(&mut self, symbol: &Symbol, class: &Class, outline: &Outline) {
        let shape = match &class.kind {
            Kind::Enum(members) | Kind::Texts(members) => Shape::Enum(members.clone()),
            Kind::Alias(written) => Shape::Wraps(self.resolve(written, outline, &class.name, &class.extent)),
            Kind::Object(_) => Shape::Struct(self.variables(&class.members, outline, &class.name, &class.extent)),
            Kind::Interface => {
                let (mut methods, mut copies) = (Vec::new(), HashMap::new());
                for routine in class.methods.iter().filter(|it| it.is_abstract) {
                    let name = overload(&mut copies, &routine.name);
                    let (parameters, results) = self.signature(routine, outline, &class.extent);
                    let parameter_names = parameters.iter().map(|it| it.name.clone()).collect();
                    let prototype = Prototype {
                        optional: optional(routine),
                        ..Prototype::of(&parameters, routine.is_variadic, &results)
                    };
                    self.catalog.methods.insert((symbol.clone(), name.clone()), routine.clone());
                    methods.push(Method { name, public: true, parameter_names, prototype });
                }
                Shape::Interface(methods)
            }
        };
        let embeds = class.bases.iter().map(|base| self.resolve(base, outline, &class.name, &class.extent)).collect();
        let definition = TypeDef { doc: class.doc.clone(), extent: class.extent.clone(), public: true, shape, embeds };
        self.catalog.index.types.insert(symbol.clone(), definition);
    }

    /// A class is also a package, of its static methods, its constants and an enumeration's members.
    fn add_inside(&mut self, symbol: &Symbol, class: &'a Class, outline: &'a Outline) {
        let inside = symbol.inside();
        self.catalog.index.packages.insert(inside.clone(), class.name.clone());
        if let Kind::Enum(members) | Kind::Texts(members) = &class.kind {
            for name in members {
                let (ty, value) = (Some(CodeType::Named(symbol.clone())), Some(CodeValue::Text(name.clone())));
                let member = Constant {
                    doc: String::new(),
                    extent: class.extent.clone(),
                    public: true,
                    ty,
                    value,
                    uses: Uses::default(),
                };
                self.constants.add(&symbol_in(&inside, name));
                self.catalog.index.constants.insert(symbol_in(&inside, name), member);
            }
        }
        class.values.iter().for_each(|global| self.add_global(global, outline, Some((symbol, class))));
        class
            .methods
            .iter()
            .filter(|it| !it.is_abstract)
            .for_each(|it| self.add_routine(it, outline, Some((symbol, class))));
    }

    fn add_routine(&mut self, routine: &'a Routine, outline: &'a Outline, owner: Option<(&Symbol, &Class)>) {
        let prefix =
            format!("{}.{}", outline.package, owner.map_or(String::new(), |(_, class)| format!("{}.", class.name)));
        let id_of = |name: &str| FunctionId::from(format!("{prefix}{name}").trim_start_matches('.'));
        let mut copies = HashMap::new();
        let mut names = std::iter::repeat_with(|| overload(&mut copies, &routine.name));
        let name =
            names.find(|name| !self.catalog.index.functions.contains_key(&id_of(name))).expect("the names never end");
        let symbol = match owner.filter(|_| routine.is_static) {
            Some((class, _)) => symbol_in(&class.inside(), &name),
            None => symbol_in(&outline.package, &name),
        };
        let extent = Extent { file: outline.file.clone(), first: routine.listing.line, last: routine.listing.line };
        let (parameters, results) = self.signature(routine, outline, &extent);
        let receiver = owner
            .filter(|_| !routine.is_static)
            .map(|(class, _)| variable(&class.name, CodeType::Named(class.clone())));
        match owner {
            Some((class, _)) if receiver.is_some() => {
                _ = self.catalog.methods.insert((class.clone(), name.clone()), routine.clone())
            }
            _ => {
                self.functions.add(&symbol);
                self.catalog.routines.insert(symbol.clone(), routine.clone());
                self.catalog.homes.insert(symbol.clone(), Home::of(outline, &path_of(owner, &routine.name)));
            }
        }
        let hidden = owner.filter(|(_, class)| !class.is_reachable).map(|_| "a test cannot name its class");
        let function = Function {
            id: id_of(&name),
            symbol,
            receiver,
            parameters,
            variadic: routine.is_variadic,
            optional: optional(routine),
            results,
            doc: routine.doc.clone(),
            listing: routine.listing.clone(),
            signature: routine.signature.clone(),
            public: routine.is_public && hidden.is_none(),
            uncallable: routine.uncallable.or(hidden).map(str::to_owned),
            uses: Uses::default(),
        };
        self.bodies.push(Body {
            outline,
            class: owner.map(|(class, _)| class.clone()),
            mentions: &routine.mentions,
            of: Ok(function.id.clone()),
        });
        self.catalog.index.functions.insert(function.id.clone(), function);
    }

    fn add_global(&mut self, global: &'a Global, outline: &'a Outline, owner: Option<(&Symbol, &Class)>) {
        let symbol = symbol_in(&owner.map_or(outline.package.clone(), |(class, _)| class.inside()), &global.name);
        let ty = (global.written != Written::Unknown)
            .then(|| self.resolve(&global.written, outline, &global.name, &global.extent));
        let Global { doc, extent, is_reachable: public, value, .. } = global.clone();
        self.constants.add(&symbol);
        self.catalog.homes.insert(symbol.clone(), Home::of(outline, &path_of(owner, &global.name)));
        self.bodies.push(Body {
            outline,
            class: owner.map(|(class, _)| class.clone()),
            mentions: &global.mentions,
            of: Err(symbol.clone()),
        });
        self.catalog.index.constants.insert(symbol, Constant { doc, extent, public, ty, value, uses: Uses::default() });
    }

    /// Anything may throw, so everything can refuse.
    fn signature(&mut self, routine: &Routine, outline: &Outline, extent: &Extent) -> (Vec<Variable>, Vec<Variable>) {
        let mut parameters = routine.parameters.clone();
        for (at, parameter) in parameters.iter_mut().enumerate().filter(|(_, it)| it.written == Written::Unknown) {
            let mut given =
                self.given.get(routine.name.as_str()).into_iter().flatten().filter_map(|types| types.get(at));
            parameter.written = given.find(|ty| **ty != Written::Unknown).cloned().unwrap_or_default();
        }
        let result =
            (routine.result != Written::Nothing).then(|| self.resolve(&routine.result, outline, &routine.name, extent));
        let results = result.into_iter().chain([CodeType::Error]).map(|ty| variable("", ty)).collect();
        (self.variables(&parameters, outline, &routine.name, extent), results)
    }

    fn variables(&mut self, members: &[Member], outline: &Outline, owner: &str, extent: &Extent) -> Vec<Variable> {
        let resolved = members.iter().map(|member| {
            let ty = self.resolve(&member.written, outline, &format!("{owner} {}", member.name), extent);
            Variable { doc: member.doc.clone(), ..variable(&member.name, ty) }
        });
        resolved.collect()
    }
}

fn variable(name: &str, ty: CodeType) -> Variable {
    Variable { name: name.into(), ty, doc: String::new(), public: true }
}

fn path_of(owner: Option<(&Symbol, &Class)>, name: &str) -> String {
    owner.map_or(name.into(), |(_, class)| format!("{}{}.{name}", class.outer, class.name))
}

fn optional(routine: &Routine) -> usize {
    if routine.is_variadic { 0 } else { routine.parameters.iter().rev().take_while(|it| it.has_default).count() }
}

/// The second method of a name is `name_2`.
fn overload(copies: &mut HashMap<String, usize>, name: &str) -> String {
    match *copies.entry(name.into()).and_modify(|count| *count += 1).or_insert(1) {
        1 => name.into(),
        copy => format!("{name}_{copy}"),
    }
}
