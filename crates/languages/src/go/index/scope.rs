//! What names mean at the top of a file, and the types that they spell.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use proviso_domain::{CodeType, Prototype, Symbol, Variable};

use crate::go::module::Module;
use crate::go::syntax::{SourceFile, Syntax, is_exported, likely_name};

/// Bounds aliases of aliases, which can form a cycle in code that does not build.
const MAX_TYPE_DEPTH: usize = 32;

/// A file's package and imports.
pub struct FileScope<'a> {
    pub file: &'a SourceFile,
    pub package: String,
    /// Import paths by qualifier.
    imports: HashMap<&'a str, &'a str>,
    dot_imports: Vec<&'a str>,
}

/// Every type specification and alias in the module.
#[derive(Default)]
pub struct TypeNames<'a> {
    pub specs: HashMap<Symbol, (Syntax<'a>, &'a FileScope<'a>)>,
    /// Those of the packages that were not parsed again, each alias with what it stands for.
    pub kept: HashMap<Symbol, Option<CodeType>>,
}

impl<'a> FileScope<'a> {
    /// `names` is what each package calls itself.
    pub fn of_each(module: &Module, files: &'a [SourceFile], names: &'a BTreeMap<String, String>) -> Vec<Self> {
        let package = |file: &SourceFile| module.import_path(file.folder());
        let scope = |file: &'a SourceFile| {
            let (mut imports, mut dot_imports) = (HashMap::new(), Vec::new());
            for import in file.imports() {
                match import.alias.or(names.get(import.path).map(String::as_str)).unwrap_or(likely_name(import.path)) {
                    "." => dot_imports.push(import.path),
                    qualifier => _ = imports.insert(qualifier, import.path),
                }
            }
            Self { file, package: package(file), imports, dot_imports }
        };
        files.iter().map(scope).collect()
    }

    pub fn symbol(&self, name: &str) -> Symbol {
        Symbol { package: self.package.clone(), name: name.to_owned() }
    }

    /// What a bare name may stand for.
    pub fn unqualified(&self, name: &str) -> impl Iterator<Item = Symbol> {
        let packages = std::iter::once(self.package.as_str()).chain(self.dot_imports.iter().copied());
        packages.map(move |package| Symbol { package: package.to_owned(), name: name.to_owned() })
    }

    pub fn qualified(&self, qualifier: &str, name: &str) -> Option<Symbol> {
        self.imports.get(qualifier).map(|&package| Symbol { package: package.to_owned(), name: name.to_owned() })
    }
}

impl TypeNames<'_> {
    pub fn resolve(&self, node: Syntax, scope: &FileScope) -> CodeType {
        self.resolve_within(node, scope, MAX_TYPE_DEPTH)
    }

    /// The type that a node names, if it names one. In a conversion the grammar takes it for an expression.
    pub fn named(&self, node: Syntax, scope: &FileScope) -> Option<CodeType> {
        self.named_within(node, scope, MAX_TYPE_DEPTH)
    }

    /// The variables of a list of parameters, results or fields.
    pub fn variables(&self, list: Syntax, scope: &FileScope) -> Vec<Variable> {
        self.variables_within(list, scope, MAX_TYPE_DEPTH)
    }

    /// The parameters and the results of a function, a method or a function's type, and whether it is variadic.
    pub fn signature(&self, node: Syntax, scope: &FileScope) -> (Vec<Variable>, bool, Vec<Variable>) {
        self.signature_within(node, scope, MAX_TYPE_DEPTH)
    }

    pub fn prototype(&self, node: Syntax, scope: &FileScope) -> Prototype {
        let (parameters, variadic, results) = self.signature(node, scope);
        Prototype::of(&parameters, variadic, &results)
    }

    fn signature_within(&self, node: Syntax, scope: &FileScope, depth: usize) -> (Vec<Variable>, bool, Vec<Variable>) {
        let variables = |field| match node.field(field) {
            Some(list) if list.kind() == "parameter_list" => self.variables_within(list, scope, depth),
            Some(ty) => {
                let ty = self.resolve_within(ty, scope, depth);
                vec![Variable { name: String::new(), ty, doc: String::new(), public: true }]
            }
            None => Vec::new(),
        };
        let variadic = node.list("parameters").last().is_some_and(|last| last.kind().starts_with("variadic"));
        (variables("parameters"), variadic, variables("result"))
    }

    fn variables_within(&self, list: Syntax, scope: &FileScope, depth: usize) -> Vec<Variable> {
        let mut variables = Vec::new();
        for declaration in list.children() {
            let Some(written) = declaration.field("type") else { continue };
            let is_field = declaration.kind() == "field_declaration";
            let mut ty = self.resolve_within(written, scope, depth);
            let mut names = declaration.names();
            if names.is_empty() {
                names.push(if is_field { base_name(written) } else { "" });
            }
            if declaration.kind() == "variadic_parameter_declaration" {
                ty = CodeType::List(ty.into());
            } else if declaration.has_token("*") {
                ty = CodeType::Pointer(ty.into());
            }
            // Comments around the line on which a list opens belong to the declaration that holds the list.
            let doc = if declaration.line() > list.line() { declaration.doc() } else { String::new() };
            variables.extend(names.into_iter().map(|name| Variable {
                name: if name == "_" { "" } else { name }.to_owned(),
                ty: ty.clone(),
                doc: doc.clone(),
                public: !is_field || is_exported(name),
            }));
        }
        variables
    }

    fn resolve_within(&self, node: Syntax, scope: &FileScope, depth: usize) -> CodeType {
        let inner = || Some(self.resolve_within(node.children().next()?, scope, depth.checked_sub(1)?));
        // A type with several parts halves the depth, or an alias that holds itself would take for ever.
        let part = |field| Some(Box::new(self.resolve_within(node.field(field)?, scope, depth.checked_sub(1)? / 2)));
        let known = match node.kind() {
            "map_type" => part("key").zip(part("value")).map(|(key, item)| CodeType::Map(key, item)),
            "function_type" => depth.checked_sub(1).map(|depth| {
                let (parameters, variadic, results) = self.signature_within(node, scope, depth / 2);
                CodeType::Function(Prototype::of(&parameters, variadic, &results))
            }),
            "pointer_type" => inner().map(|ty| CodeType::Pointer(ty.into())),
            "slice_type" => inner().map(|ty| CodeType::List(ty.into())),
            "parenthesized_type" => inner(),
            _ => self.named_within(node, scope, depth),
        };
        known.unwrap_or_else(|| CodeType::Opaque(node.text().lines().map(str::trim).join("\n")))
    }

    /// The type that a call gives a type parameter: `int` where that is allowed, as Go infers it from a literal.
    fn instance(&self, constraint: Syntax, scope: &FileScope, depth: usize) -> Option<CodeType> {
        let int = CodeType::Integer("int".into());
        let parts = match constraint.kind() {
            "type_constraint" | "type_elem" | "negated_type" | "interface_type" => constraint.children().collect_vec(),
            "method_elem" => return None,
            _ if let Some((spec, home)) = self.specs.get(&scope.symbol(constraint.text())) => {
                return self.instance(
                    spec.field("type").filter(|it| it.kind() == "interface_type")?,
                    home,
                    depth.checked_sub(1)? / 2,
                );
            }
            _ => match constraint.text().trim_start_matches("constraints.") {
                "any" | "comparable" | "cmp.Ordered" | "Ordered" | "Integer" | "Signed" => return Some(int),
                _ => return Some(self.resolve_within(constraint, scope, depth)),
            },
        };
        let allowed: Vec<_> = parts.into_iter().map(|part| self.instance(part, scope, depth)).collect::<Option<_>>()?;
        let usual = [int.clone(), CodeType::Float("float64".into())].into_iter().find(|ty| allowed.contains(ty));
        usual.or(allowed.into_iter().next()).or(Some(int)).filter(|ty| !matches!(ty, CodeType::Opaque(_)))
    }

    /// Whether the arguments of a call settle each of a function's type parameters.
    pub fn can_infer(&self, function: Syntax, scope: &FileScope) -> bool {
        let (declared, parameters) = (function.list("type_parameters"), function.list("parameters"));
        if declared.is_empty() {
            return true;
        }
        let places = parameters.iter().chain(&declared).filter_map(|it| it.field("type"));
        let used = places.flat_map(Syntax::descendants).map(Syntax::text).collect_vec();
        let is_known = |it: &Syntax| it.field("type").and_then(|it| self.instance(it, scope, MAX_TYPE_DEPTH)).is_some();
        declared.iter().all(|it| is_known(it) && it.names().iter().all(|name| used.contains(name)))
    }

    fn named_within(&self, node: Syntax, scope: &FileScope, depth: usize) -> Option<CodeType> {
        let symbol = match node.kind() {
            "type_identifier" | "identifier" => {
                let declared = scope
                    .unqualified(node.text())
                    .find(|symbol| self.specs.contains_key(symbol) || self.kept.contains_key(symbol));
                let Some(symbol) = declared else {
                    return predeclared(node.text())
                        .or_else(|| self.instance(constraint_of(node)?, scope, depth.checked_sub(1)?));
                };
                symbol
            }
            "qualified_type" => scope.qualified(node.field_text("package"), node.field_text("name"))?,
            "selector_expression" => {
                let qualifier = node.field("operand").filter(|operand| operand.kind() == "identifier")?;
                scope.qualified(qualifier.text(), node.field_text("field"))?
            }
            _ => return None,
        };
        match (symbol.package.as_str(), symbol.name.as_str()) {
            ("time", "Time") => Some(CodeType::Instant),
            ("time", "Duration") => Some(CodeType::Duration),
            ("context", "Context") => Some(CodeType::Ambient("context.Context".into())),
            _ if let Some(alias) = self.kept.get(&symbol) => Some(alias.clone().unwrap_or(CodeType::Named(symbol))),
            _ => match self.specs.get(&symbol)? {
                (alias, scope) if alias.kind() == "type_alias" => {
                    Some(self.resolve_within(alias.field("type")?, scope, depth.checked_sub(1)?))
                }
                _ => Some(CodeType::Named(symbol)),
            },
        }
    }
}

/// Of the enclosing function's type parameter of this name.
fn constraint_of(name: Syntax<'_>) -> Option<Syntax<'_>> {
    let function =
        std::iter::successors(name.parent(), |it| it.parent()).find(|it| it.kind() == "function_declaration")?;
    function.list("type_parameters").into_iter().find(|it| it.names().contains(&name.text()))?.field("type")
}

/// `Queue` for `*jobs.Queue[T]`.
pub fn base_name(ty: Syntax<'_>) -> &str {
    let name = ty.text().split('[').next().unwrap_or_default();
    name.rsplit(['.', '*', '(']).next().unwrap_or(name).trim_matches([' ', ')'])
}

fn predeclared(name: &str) -> Option<CodeType> {
    Some(match name {
        "bool" => CodeType::Bool,
        "string" => CodeType::Text,
        "error" => CodeType::Error,
        "float32" | "float64" => CodeType::Float(name.to_owned()),
        "int" | "int8" | "int16" | "int32" | "int64" | "uint" | "uint8" | "uint16" | "uint32" | "uint64" | "byte"
        | "rune" => CodeType::Integer(name.to_owned()),
        _ => return None,
    })
}
