//! The names in force inside one package: what generated code calls other packages, and what it must not shadow.
//!
//! They depend on the package alone, so a rendered plan means the same when it comes back as source text.

use std::collections::BTreeMap;

use itertools::Itertools;
use proviso_domain::{CodeIndex, CodeType, Driver, Function, FunctionId, Prototype, Shape, Symbol};

use super::text::{Names, camel_case, field_name};
use crate::go::survey::{ASSERT, Package, Survey};
use crate::go::syntax::{is_exported, likely_name};

/// Keywords, and the predeclared names that generated code uses.
const RESERVED: &str = "break case chan const continue default defer else fallthrough for func go goto if import \
    interface map package range return select struct switch type var any append bool byte delete len error false float32 float64 int \
    int8 int16 int32 int64 make new nil panic rune string true uint uint8 uint16 uint32 uint64 err";
/// What generated code imports by itself.
const ESSENTIAL: [&str; 9] = ["context", "errors", "fmt", "math", "sort", "strings", "sync", "testing", "time"];
/// What a hand-written driver may use although the package does not.
pub const STANDARD: &str = "bufio bytes cmp database/sql encoding/base64 encoding/csv encoding/hex encoding/json errors \
    fmt io io/fs log log/slog maps math/big math/rand net/http net/http/httptest net/url os path path/filepath \
    reflect regexp slices sort strconv strings sync sync/atomic unicode unicode/utf8";

pub struct Namespace<'a> {
    pub index: &'a CodeIndex,
    pub package: &'a Package,
    pub(super) survey: &'a Survey,
    /// By import path.
    pub(super) qualifiers: BTreeMap<&'a str, Qualifier<'a>>,
    /// What a new variable may not be called.
    pub(super) reserved: Names,
}

pub(super) struct Qualifier<'a> {
    pub name: String,
    /// The name that the package gives itself.
    pub own_name: &'a str,
    pub is_standard: bool,
}

impl<'a> Namespace<'a> {
    /// That of the focal function's package.
    pub fn of_driver(index: &'a CodeIndex, survey: &'a Survey, driver: &Driver) -> Result<Self, String> {
        let missing = || format!("the repository has no function {}", driver.function);
        let function = index.functions.get(&driver.function).ok_or_else(missing)?;
        let package = survey.0.get(&function.symbol.package).ok_or_else(missing)?;
        let mut namespace = Self { index, package, survey, qualifiers: BTreeMap::new(), reserved: Names::default() };

        let mut taken = Names(package.declared.clone());
        let reachable = survey.reachable(package);
        let is_own = |path: &&str| survey.0.contains_key(*path);
        let is_near = |path: &&str| is_own(path) || package.imports.contains_key(*path);
        // What the package itself imports keeps its name, even if that is `errors`.
        let imported = package.imports.keys().map(String::as_str);
        for path in imported.chain(ESSENTIAL).chain(reachable.iter().copied().filter(is_near)) {
            namespace.add_qualifier(path, survey, &mut taken);
        }
        if package.uses_testify {
            namespace.add_qualifier(ASSERT, survey, &mut taken);
        }
        namespace.reserve();
        let others = survey.0.keys().map(String::as_str).filter(|path| *path != package.path);
        for path in
            STANDARD.split(' ').chain(others).chain(reachable).chain(index.libraries.values().map(String::as_str))
        {
            namespace.add_qualifier(path, survey, &mut taken);
        }
        Ok(namespace)
    }

    fn add_qualifier(&mut self, path: &'a str, survey: &'a Survey, taken: &mut Names) {
        let own = survey.0.get(path);
        let own_name = own.map_or(likely_name(path), |package| &package.name);
        if self.qualifiers.contains_key(path) || matches!(own_name, "" | "main") {
            return;
        }
        let alias = self.package.imports.get(path).and_then(Option::as_deref);
        let parent = camel_case(path.rsplit('/').nth(1).unwrap_or("std")).to_lowercase();
        let name = taken.claim_as(alias.unwrap_or(own_name), |number| match number {
            2 => format!("{parent}{own_name}"),
            _ => format!("{own_name}{number}"),
        });
        let is_standard = own.is_none() && !path.split('/').next().unwrap_or(path).contains('.');
        self.qualifiers.insert(path, Qualifier { name, own_name, is_standard });
    }

    /// Other constants may be shadowed: a plan reserves those that it uses, and a hand-written driver that names a
    /// parameter must get the parameter.
    fn reserve(&mut self) {
        let names = &mut self.reserved.0;
        names.extend(RESERVED.split(' ').map(str::to_owned));
        names.extend(self.qualifiers.values().map(|qualifier| qualifier.name.clone()));
        for (symbol, definition) in self.index.types.iter().filter(|(symbol, _)| symbol.package == self.package.path) {
            names.insert(symbol.name.clone());
            if let Shape::Enum(members) = &definition.shape {
                names.extend(members.iter().cloned());
            }
        }
        let functions = self.index.functions.values().filter(|function| function.receiver.is_none());
        let own = functions.map(|function| &function.symbol).filter(|symbol| symbol.package == self.package.path);
        names.extend(own.map(|symbol| symbol.name.clone()));
    }

    pub fn function(&self, id: &FunctionId) -> Result<&'a Function, String> {
        self.index.functions.get(id).ok_or_else(|| format!("the repository has no function {id}"))
    }

    pub(super) fn qualify(&self, path: &str, name: &str) -> String {
        if path == self.package.path {
            return name.to_owned();
        }
        format!("{}.{name}", self.qualifiers.get(path).map_or(likely_name(path), |qualifier| &qualifier.name))
    }

    pub(super) fn symbol(&self, symbol: &Symbol) -> String {
        self.qualify(&symbol.package, &symbol.name)
    }

    pub(super) fn can_see(&self, symbol: &Symbol) -> bool {
        symbol.package == self.package.path || is_exported(&symbol.name)
    }

    pub(super) fn ty(&self, ty: &CodeType) -> String {
        match ty {
            CodeType::Bool => "bool".into(),
            CodeType::Text => "string".into(),
            CodeType::Error => "error".into(),
            CodeType::Instant => self.qualify("time", "Time"),
            CodeType::Duration => self.qualify("time", "Duration"),
            CodeType::Ambient(_) => self.qualify("context", "Context"),
            CodeType::Named(symbol) => self.symbol(symbol),
            CodeType::List(item) => format!("[]{}", self.ty(item)),
            CodeType::Map(key, item) => format!("map[{}]{}", self.ty(key), self.ty(item)),
            CodeType::Function(prototype) => format!("func{}", self.signature(prototype, &[])),
            CodeType::Records(fields) => format!("[]{}", self.ty(&CodeType::Record(fields.clone()))),
            CodeType::Record(fields) => {
                let fields = fields.iter().map(|field| format!("{} {}", field_name(&field.name), self.ty(&field.ty)));
                format!("struct{{ {} }}", { fields }.join("; "))
            }
            CodeType::Pointer(target) => format!("*{}", self.ty(target)),
            CodeType::Integer(text) | CodeType::Float(text) | CodeType::Opaque(text) => text.clone(),
        }
    }

    pub(super) fn conversion(&self, ty: &CodeType, value: &str) -> String {
        match ty {
            CodeType::Pointer(_) | CodeType::Function(_) => format!("({})({value})", self.ty(ty)),
            _ => format!("{}({value})", self.ty(ty)),
        }
    }

    /// What follows a function's name. If one parameter has a name, those without are `_`.
    pub(super) fn signature(&self, prototype: &Prototype, names: &[Option<String>]) -> String {
        let parameters = prototype.parameters.iter().enumerate().map(|(at, ty)| {
            let is_spread = prototype.variadic && at + 1 == prototype.parameters.len();
            let ty = if is_spread { self.ty(ty).replacen("[]", "...", 1) } else { self.ty(ty) };
            if names.iter().all(Option::is_none) { ty } else { format!("{} {ty}", names[at].as_deref().unwrap_or("_")) }
        });
        format!("({}){}", { parameters }.join(", "), self.results(&prototype.results))
    }

    pub(super) fn results(&self, results: &[CodeType]) -> String {
        match results {
            [] => String::new(),
            [only] => format!(" {}", self.ty(only)),
            several => format!(" ({})", several.iter().map(|ty| self.ty(ty)).join(", ")),
        }
    }

    /// The names that a new declaration at the top of the package may not have.
    pub fn top_names(&self) -> Names {
        Names(self.package.declared.iter().chain(self.qualifiers.values().map(|it| &it.name)).cloned().collect())
    }
}
