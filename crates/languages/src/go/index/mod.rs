//! Builds the index from syntax alone: declarations first, then the values of constants, then what each body uses.

mod fold;
mod interfaces;
mod members;
mod scope;
mod values;
mod walk;

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use proviso_domain::{
    CodeIndex, CodeType, CodeValue, Constant, Extent, Function, FunctionId, Listing, Shape, Symbol, TypeDef, Uses,
};
use rayon::prelude::*;

use super::module::Module;
use super::render::STANDARD;
use super::syntax::{SourceFile, Syntax, is_exported, likely_name};
use crate::LanguageError;
use scope::{FileScope, TypeNames, base_name};
use values::Global;
use walk::{Meaning, Walker};

/// The index as it grows, with the tables that resolve names in bodies.
#[derive(Default)]
struct Declarations<'a> {
    index: CodeIndex,
    types: TypeNames<'a>,
    functions: HashMap<Symbol, FunctionId>,
    /// By name, then by receiver.
    methods: HashMap<&'a str, HashMap<Symbol, FunctionId>>,
    fields: HashMap<Symbol, HashMap<String, CodeType>>,
    values: HashMap<Symbol, Meaning>,
}

pub fn build(module: &Module) -> Result<CodeIndex, LanguageError> {
    let parsed = module.parse(|path| !path.ends_with("_test.go"));
    let (mut files, mut warnings): (Vec<SourceFile>, Vec<String>) = parsed.into_iter().partition_result();
    files.retain(|file| !file.is_generated());
    if files.is_empty() && warnings.is_empty() {
        return Err(LanguageError::NoCode(module.root.clone(), "Go"));
    }
    warnings.extend(files.iter().flat_map(|file| file.warnings.clone()));

    let scopes = FileScope::of_each(module, &files);
    let of_kind = |kinds: &'static [&str]| {
        let all = scopes.iter().flat_map(|scope| scope.file.declarations().map(move |node| (node, scope)));
        all.filter(|(node, _)| kinds.contains(&node.kind()))
    };
    let mut declarations = Declarations::default();
    declarations.add_types(of_kind(&["type_declaration"]));
    let bodies = of_kind(&["function_declaration", "method_declaration"])
        .filter_map(|(node, scope)| Some((declarations.add_function(node, scope, module)?, node, scope)))
        .collect_vec();
    let globals = of_kind(&["const_declaration", "var_declaration"])
        .flat_map(|(node, scope)| {
            let specs = values::value_specs(node).into_iter().filter(|spec| spec.name != "_");
            specs.map(move |spec| Global { symbol: scope.symbol(spec.name), spec, group: node, scope })
        })
        .collect_vec();
    declarations.add_globals(&globals);

    let walker = |scope| Walker::new(&declarations, scope);
    let of_bodies: Vec<Uses> = bodies.par_iter().map(|(_, node, scope)| walker(scope).function_uses(*node)).collect();
    let of_globals: Vec<Uses> = globals.par_iter().map(|it| walker(it.scope).value_uses(&it.spec)).collect();
    let packages =
        scopes.iter().filter_map(|scope| Some((scope.package.clone(), scope.file.package_name()?.into()))).collect();
    let libraries = libraries(&files, &packages);
    let mut index = CodeIndex {
        packages,
        libraries,
        files: module.paths().into_iter().flatten().collect(),
        warnings,
        ..declarations.index
    };
    for ((id, ..), uses) in bodies.into_iter().zip(of_bodies) {
        index.functions.entry(id).and_modify(|function| function.uses = uses);
    }
    for (global, uses) in globals.into_iter().zip(of_globals) {
        index.constants.entry(global.symbol).and_modify(|constant| constant.uses = uses);
    }
    Ok(index)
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
        self.types.0 = specs.map(|(spec, scope)| (scope.symbol(spec.field_text("name")), (spec, scope))).collect();
        for (symbol, &(spec, scope)) in &self.types.0 {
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

    fn add_function(&mut self, node: Syntax<'a>, scope: &FileScope, module: &Module) -> Option<FunctionId> {
        let name = node.field("name")?.text();
        let owner = node.list("receiver").first().and_then(|receiver| receiver.field("type"));
        if name == "_" || (name == "init" && owner.is_none()) {
            return None;
        }
        let package = package_label(scope.file, module);
        let id = FunctionId::from([Some(package), owner.map(base_name), Some(name)].into_iter().flatten().join("."));
        match owner {
            Some(owner) => self.methods.entry(name).or_default().insert(scope.symbol(base_name(owner)), id.clone()),
            None => self.functions.insert(scope.symbol(name), id.clone()),
        };
        let (parameters, variadic, results) = self.types.signature(node, scope);
        let uncallable = if !self.types.can_infer(node, scope) || owner.is_some_and(|ty| ty.text().contains('[')) {
            Some("it has type parameters that its arguments do not settle")
        } else if (name, owner.is_none(), scope.file.package_name()) == ("main", true, Some("main")) {
            Some("it is the program's entry point")
        } else {
            None
        };
        let signature = node.field("body").map_or(node.text(), |body| node.text_before(body));
        let function = Function {
            id: id.clone(),
            symbol: scope.symbol(name),
            receiver: node.field("receiver").and_then(|list| self.types.variables(list, scope).pop()),
            parameters,
            variadic,
            optional: 0,
            results,
            public: is_exported(name),
            doc: node.comment_above(),
            listing: Listing { file: scope.file.path.clone(), line: node.line(), source: node.text().to_owned() },
            signature: one_line(signature),
            uncallable: uncallable.map(str::to_owned),
            uses: Uses::default(),
        };
        self.index.functions.insert(id.clone(), function);
        Some(id)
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
