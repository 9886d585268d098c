//! Builds the index from syntax alone: declarations first, then the values of constants, then what each body uses.

mod fold;
mod halves;
mod interfaces;
mod kept;
mod members;
mod scope;
mod values;
mod walk;

use std::collections::{BTreeMap, HashMap};
use std::mem::take;

use itertools::Itertools;
use proviso_domain::{
    CodeIndex, CodeType, CodeValue, Constant, Extent, Function, FunctionId, Listing, Shape, Symbol, TypeDef, Uses,
};
use rayon::prelude::*;

use super::constraints::is_generated;
use super::module::Module;
use super::render::STANDARD;
use super::syntax::{SourceFile, Syntax, is_exported, likely_name};
use crate::LanguageError;
use halves::outline;
use kept::Shelf;
use scope::{FileScope, TypeNames, base_name};
use values::Global;
use walk::{Meaning, Walker};

const FUNCTIONS: &[&str] = &["function_declaration", "method_declaration"];

type Declared<'a> = (Syntax<'a>, &'a FileScope<'a>);

/// The index as it grows, with the tables that resolve names in bodies.
#[derive(Default)]
struct Declarations<'a> {
    index: CodeIndex,
    types: TypeNames<'a>,
    functions: HashMap<Symbol, FunctionId>,
    /// By name, then by receiver.
    methods: HashMap<String, HashMap<Symbol, FunctionId>>,
    fields: HashMap<Symbol, HashMap<String, CodeType>>,
    values: HashMap<Symbol, Meaning>,
}

pub fn build(module: &Module) -> Result<CodeIndex, LanguageError> {
    let paths = module.paths();
    let listed = paths.iter().flatten().cloned().collect();
    let sources = paths.into_iter().filter(|path| !path.as_ref().is_ok_and(|path| path.ends_with("_test.go")));
    let (mut texts, unread): (Vec<_>, Vec<String>) = module.read(sources.collect()).into_iter().partition_result();
    texts.retain(|(_, text)| !is_generated(text));
    if texts.is_empty() && unread.is_empty() {
        return Err(LanguageError::NoCode(module.root.clone(), "Go"));
    }
    let shelf = Shelf::of(module, &texts);
    let kept = shelf.as_ref().and_then(|shelf| shelf.updated(module, &texts));
    let mut index = kept.unwrap_or_else(|| from_scratch(module, &texts, shelf.as_ref()));
    index.files = listed;
    index.warnings.splice(..0, unread);
    Ok(index)
}

/// A tree takes thirty times the room of its text. So only the outlines' are held, and each file's is dropped once read.
fn from_scratch(module: &Module, texts: &[(String, String)], shelf: Option<&Shelf>) -> CodeIndex {
    let files: Vec<_> = texts.par_iter().map(|(path, text)| outline(path, text)).collect();
    let package_of = |file: &SourceFile| Some((module.import_path(file.folder()), file.package_name()?.into()));
    let packages = files.iter().filter_map(package_of).collect();
    let scopes = FileScope::of_each(module, &files, &packages);
    let of_kind = |kinds: &'static [&str]| {
        let all = scopes.iter().flat_map(|scope| scope.file.declarations().map(move |node| (node, scope)));
        all.filter(|(node, _)| kinds.contains(&node.kind()))
    };
    let mut declarations = Declarations::default();
    declarations.add_types(of_kind(&["type_declaration"]));
    let heads = of_kind(FUNCTIONS).collect_vec().into_par_iter();
    let heads: Vec<_> = heads.filter_map(|(node, scope)| declarations.function(node, scope, module)).collect();
    heads.into_iter().for_each(|function| declarations.add_function(function));
    let globals = of_kind(&["const_declaration", "var_declaration"])
        .flat_map(|(node, scope)| {
            let specs = values::value_specs(node).into_iter().filter(|spec| spec.name != "_");
            specs.map(move |spec| Global { symbol: scope.symbol(spec.name), spec, group: node, scope })
        })
        .collect_vec();
    declarations.add_globals(&globals);

    let uses: Vec<_> = globals.par_iter().map(|it| Walker::new(&declarations, it.scope).value_uses(&it.spec)).collect();
    let warnings = declarations.read_bodies(&scopes, &texts.iter().collect_vec(), module);
    let mut index = CodeIndex { libraries: libraries(&files, &packages), warnings, ..take(&mut declarations.index) };
    for (global, uses) in globals.into_iter().zip(uses) {
        index.constants.entry(global.symbol).and_modify(|constant| constant.uses = uses);
    }
    index.packages = packages.clone();
    shelf.into_iter().for_each(|shelf| shelf.keep(&index, &declarations, &files));
    index
}

/// Common standard packages, and what the module imports from outside, which comes first where a name is shared.
fn libraries(files: &[SourceFile], own: &BTreeMap<String, String>) -> BTreeMap<String, String> {
    let imported = files.iter().flat_map(SourceFile::imports).map(|import| import.path);
    let paths = STANDARD.split(' ').chain(["context", "math", "time"]).chain(imported);
    paths.filter(|path| !own.contains_key(*path)).map(|path| (likely_name(path).into(), path.into())).collect()
}

impl<'a> Declarations<'a> {
    fn add_types(&mut self, declarations: impl Iterator<Item = (Syntax<'a>, &'a FileScope<'a>)>) {
        let specs = declarations.flat_map(|(node, scope)| node.children().map(move |spec| (spec, scope)));
        self.types.specs = specs.map(|(spec, scope)| (scope.symbol(spec.field_text("name")), (spec, scope))).collect();
        for (symbol, &(spec, scope)) in &self.types.specs {
            let (Some(ty), "type_spec") = (spec.field("type"), spec.kind()) else { continue };
            let mut embeds = Vec::new();
            let shape = match (ty.kind(), ty.children().next()) {
                ("interface_type", _) => Shape::Interface(self.types.interface(ty, scope, &mut embeds)),
                ("struct_type", Some(list)) => {
                    let fields = self.types.variables(list, scope);
                    let types = fields.iter().map(|field| (field.name.clone(), field.ty.clone()));
                    self.fields.insert(symbol.clone(), types.collect());
                    let embedded = list.children().filter(|field| field.names().is_empty());
                    embeds.extend(embedded.filter_map(|field| Some(self.types.resolve(field.field("type")?, scope))));
                    Shape::Struct(fields)
                }
                _ => Shape::Wraps(self.types.resolve(ty, scope)),
            };
            let definition = TypeDef {
                doc: spec.doc(),
                extent: extent(spec, scope),
                public: is_exported(&symbol.name),
                shape,
                embeds,
            };
            self.index.types.insert(symbol.clone(), definition);
        }
    }

    fn add_function(&mut self, function: Function) {
        self.name(&function);
        self.index.functions.insert(function.id.clone(), function);
    }

    /// Gives these files' functions their source and what it uses, and returns the files' warnings.
    fn read_bodies(&mut self, scopes: &[FileScope<'_>], texts: &[&(String, String)], module: &Module) -> Vec<String> {
        let read = |(scope, (_, text)): (&FileScope<'_>, &&(String, String))| {
            let bodies = halves::bodies(scope.file, text);
            let nodes =
                scope.file.declarations().chain(bodies.declarations()).filter(|it| FUNCTIONS.contains(&it.kind()));
            // What only the outline has is whole there.
            let named =
                nodes.filter_map(|node| Some((function_id(node, scope, module)?, node))).collect::<HashMap<_, _>>();
            let walked = named.into_iter().map(|(id, node)| {
                (id, node.line(), node.text().to_owned(), Walker::new(self, scope).function_uses(node))
            });
            (walked.collect_vec(), [&scope.file.warnings[..], &bodies.warnings].concat())
        };
        let (functions, warnings): (Vec<_>, Vec<_>) = scopes.par_iter().zip(texts).map(read).unzip();
        for (id, line, source, uses) in functions.into_iter().flatten() {
            if let Some(function) = self.index.functions.get_mut(&id) {
                (function.listing.line, function.listing.source, function.uses) = (line, source, uses);
            }
        }
        warnings.concat()
    }

    /// Lets bodies find the function.
    fn name(&mut self, Function { id, symbol, receiver, .. }: &Function) {
        if receiver.is_none() {
            self.functions.insert(symbol.clone(), id.clone());
        } else if let Some(owner) = id.as_str().rsplit('.').nth(1) {
            let owner = Symbol { package: symbol.package.clone(), name: owner.into() };
            self.methods.entry(symbol.name.clone()).or_default().insert(owner, id.clone());
        }
    }

    fn function(&self, node: Syntax<'_>, scope: &FileScope, module: &Module) -> Option<Function> {
        let (id, name, owner) = (function_id(node, scope, module)?, node.field_text("name"), receiver_type(node));
        let (parameters, variadic, results) = self.types.signature(node, scope);
        let uncallable = if !self.types.can_infer(node, scope) || owner.is_some_and(|ty| ty.text().contains('[')) {
            Some("it has type parameters that its arguments do not settle")
        } else if (name, owner.is_none(), scope.file.package_name()) == ("main", true, Some("main")) {
            Some("it is the program's entry point")
        } else {
            None
        };
        let signature = node.field("body").map_or(node.text(), |body| node.text_before(body));
        Some(Function {
            id,
            symbol: scope.symbol(name),
            receiver: node.field("receiver").and_then(|list| self.types.variables(list, scope).pop()),
            parameters,
            variadic,
            optional: 0,
            results,
            public: is_exported(name),
            doc: node.comment_above(),
            listing: Listing { file: scope.file.path.clone(), ..Listing::default() },
            signature: one_line(signature),
            uncallable: uncallable.map(str::to_owned),
            uses: Uses::default(),
        })
    }

    fn add_globals(&mut self, globals: &[Global]) {
        for Global { symbol, spec, group, scope } in values::in_dependency_order(globals) {
            let meaning = Walker::new(self, scope).value(spec);
            if spec.value.is_some() {
                let (doc, public) = (spec.doc.clone(), is_exported(spec.name));
                let (ty, value) = (self.types.of_global(spec, scope, &meaning), self.value_of(&meaning));
                let constant =
                    Constant { doc, extent: extent(*group, scope), public, ty, value, uses: Uses::default() };
                self.index.constants.insert(symbol.clone(), constant);
            }
            self.values.insert(symbol.clone(), meaning);
        }
        for (ty, members) in values::enumerations(globals, self) {
            self.index.types.entry(ty).and_modify(|definition| definition.shape = Shape::Enum(members));
        }
    }

    fn value_of(&self, meaning: &Meaning) -> Option<CodeValue> {
        meaning.value.as_ref()?.value(meaning.ty.as_ref().map(|ty| self.index.underlying(ty)))
    }
}

/// None for one that nothing can name.
fn function_id(node: Syntax<'_>, scope: &FileScope, module: &Module) -> Option<FunctionId> {
    let (name, owner) = (node.field("name")?.text(), receiver_type(node).map(base_name));
    let mut parts = [Some(package_label(scope.file, module)), owner, Some(name)].into_iter().flatten();
    (name != "_" && (name != "init" || owner.is_some())).then(|| parts.join(".").into())
}

fn receiver_type(function: Syntax<'_>) -> Option<Syntax<'_>> {
    function.list("receiver").first()?.field("type")
}

fn extent(node: Syntax<'_>, scope: &FileScope) -> Extent {
    Extent { file: scope.file.path.clone(), first: node.line(), last: node.last_line() }
}

/// What a function's id starts with: its folder, or for the root its package's name unless a folder has taken that.
fn package_label<'a>(file: &'a SourceFile, module: &'a Module) -> &'a str {
    match file.folder() {
        "" => file.package_name().filter(|name| !module.root.join(name).is_dir()).unwrap_or("_"),
        folder => folder,
    }
}

/// Without comments and line breaks, so that neither makes a binding stale.
fn one_line(signature: &str) -> String {
    let code = signature.lines().map(|line| line.split("//").next().unwrap_or(line));
    code.flat_map(str::split_whitespace).join(" ").replace("( ", "(").replace(", )", ")")
}
