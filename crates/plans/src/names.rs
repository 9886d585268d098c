//! What names mean to a driver, which lives in its focal function's package.

use itertools::Itertools;
use proviso_domain::{CodeIndex, CodeType, Function, Parameter, Prototype, Symbol};

use crate::mistake::{Checked, listed};
use crate::syntax::{Name, Type};

const INTEGERS: &str = "int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 byte rune";

/// The type of what only the compiler knows, such as a library's results.
pub const UNKNOWN: CodeType = CodeType::Opaque(String::new());

#[derive(Clone, Copy, Debug)]
pub struct Names<'a> {
    pub(crate) index: &'a CodeIndex,
    pub(crate) focal: &'a Function,
}

impl<'a> Names<'a> {
    pub fn new(index: &'a CodeIndex, focal: &'a Function) -> Self {
        Self { index, focal }
    }

    /// How a driver writes a type, if it can.
    pub fn spell(&self, ty: &CodeType) -> Option<Type> {
        spell(ty, &|symbol| self.qualifier(symbol))
    }

    /// What a driver writes before a symbol: nothing, its package's name, or where that is not enough its path.
    pub fn qualifier(&self, symbol: &Symbol) -> Option<String> {
        if self.index.has_classes && (symbol.package.is_empty() || self.anywhere(&symbol.name).eq([symbol.clone()])) {
            return None;
        }
        let short = short_name(&symbol.package);
        let is_plain = || self.symbols(Some(short), &symbol.name).filter(|it| self.declares(it)).eq([symbol.clone()]);
        (!self.is_home(symbol)).then(|| if is_plain() { short.into() } else { symbol.package.clone() })
    }

    pub(crate) fn show(&self, ty: &CodeType) -> String {
        let types = |types: &[CodeType]| types.iter().map(|ty| self.show(ty)).join(", ");
        match (self.spell(ty), ty) {
            (Some(written), _) => written.to_string(),
            (_, CodeType::Function(Prototype { parameters, results, .. })) => {
                format!("a function of ({}) that returns ({})", types(parameters), types(results))
            }
            (_, CodeType::List(item)) => format!("list of {}", self.show(item)),
            (_, CodeType::Map(key, item)) => format!("map of {} to {}", self.show(key), self.show(item)),
            (_, CodeType::Pointer(target)) => format!("*{}", self.show(target)),
            (_, CodeType::Ambient(text) | CodeType::Opaque(text)) if !text.is_empty() => text.clone(),
            (_, CodeType::Record(_)) => "a record".into(),
            _ => "a library's value".into(),
        }
    }

    pub(crate) fn is_home(&self, symbol: &Symbol) -> bool {
        symbol.package == self.focal.symbol.package
    }

    pub(crate) fn is_package(&self, qualifier: &str) -> bool {
        self.packages(qualifier).next().is_some() || self.index.libraries.contains_key(qualifier)
    }

    fn packages(&self, qualifier: &str) -> impl Iterator<Item = &'a String> {
        let fits = move |path: &str, name: &str| {
            let is_end = path.strip_suffix(qualifier).is_some_and(|start| start.is_empty() || start.ends_with('/'));
            name == qualifier || is_end || short_name(path) == qualifier
        };
        self.index.packages.iter().filter(move |(path, name)| fits(path, name)).map(|(path, _)| path)
    }

    fn symbols(&self, qualifier: Option<&str>, name: &str) -> impl Iterator<Item = Symbol> {
        let packages = qualifier.map_or(vec![&self.focal.symbol.package], |it| self.packages(it).collect());
        packages.into_iter().map(|package| Symbol { package: package.clone(), name: name.into() })
    }

    /// Every package's of that name. What a class holds is named with the class.
    fn anywhere(&self, name: &str) -> impl Iterator<Item = Symbol> {
        let modules = self.index.packages.iter().filter(|(path, own)| {
            let package = path.strip_suffix(own.as_str()).unwrap_or(path).trim_end_matches('/');
            !self.index.types.contains_key(&Symbol { package: package.into(), name: (*own).clone() })
        });
        let symbols = modules.map(move |(package, _)| Symbol { package: package.clone(), name: name.into() });
        let (named, others): (Vec<_>, Vec<_>) =
            symbols.partition(|it| self.index.types.contains_key(it) || self.index.constants.contains_key(it));
        let functions = self.index.functions.values().filter(move |it| it.symbol.name == name && it.receiver.is_none());
        named.into_iter().chain(functions.map(|it| it.symbol.clone()).filter(move |it| others.contains(it)))
    }

    fn declares(&self, symbol: &Symbol) -> bool {
        self.is_public(symbol).is_some()
    }

    fn is_public(&self, symbol: &Symbol) -> Option<bool> {
        let ty = self.index.types.get(symbol).map(|ty| ty.public);
        let constant = || self.index.constants.get(symbol).map(|constant| constant.public);
        ty.or_else(constant).or_else(|| self.function(symbol).map(|function| function.public))
    }

    pub(crate) fn function(&self, symbol: &Symbol) -> Option<&'a Function> {
        let is_it = |function: &&Function| function.symbol.name == symbol.name && function.symbol == *symbol;
        [self.focal].into_iter().chain(self.index.functions.values()).filter(is_it).find(|it| it.receiver.is_none())
    }

    /// The type, constant or function of the repository that a name stands for.
    pub(crate) fn find(&self, qualifier: Option<&str>, name: &Name) -> Checked<Option<Symbol>> {
        let found = self.symbols(qualifier, &name.text).filter(|symbol| self.declares(symbol)).collect_vec();
        // A nested class is declared in its package, and may be written with the class round it.
        let is_meant =
            |it: &Symbol| qualifier.is_none_or(|outer| self.packages(outer).any(|own| own.starts_with(&it.package)));
        let is_open = found.is_empty() && self.index.has_classes;
        let found = if is_open { self.anywhere(&name.text).filter(is_meant).collect() } else { found };
        match &found[..] {
            [symbol] if !self.is_home(symbol) && self.is_public(symbol) == Some(false) => {
                name.at.refuse(format!("{name} is private to its package, and the driver lives in another"))
            }
            [] | [_] => Ok(found.into_iter().next()),
            several => {
                let paths = several.iter().map(|symbol| format!("\"{}\".{name}", symbol.package)).join(" or ");
                name.at.refuse(format!("more than one package fits; write {paths}"))
            }
        }
    }

    pub(crate) fn library(&self, qualifier: &str, name: &Name) -> Option<Symbol> {
        self.index.libraries.get(qualifier).map(|path| Symbol { package: path.clone(), name: name.text.clone() })
    }

    /// Says that a name stands for nothing, and what may have been meant.
    pub(crate) fn unknown<T>(&self, what: &str, qualifier: Option<&str>, name: &Name) -> Checked<T> {
        if let Some(qualifier) = qualifier.filter(|qualifier| !self.is_package(qualifier)) {
            let packages = listed(self.index.packages.values());
            return name
                .at
                .refuse(format!("there is no variable or package `{qualifier}`; the packages are {packages}"));
        }
        let functions = self.index.functions.values().filter(|it| it.receiver.is_none()).map(|it| &it.symbol);
        let all = self.index.types.keys().chain(functions).chain(self.index.constants.keys()).collect_vec();
        let spelled = |symbol: &&Symbol| Type::Named(self.qualifier(symbol), symbol.name.as_str().into());
        let alike = all.iter().filter(|symbol| symbol.name.eq_ignore_ascii_case(&name.text)).map(spelled).collect_vec();
        let packages = self.symbols(qualifier, "").map(|symbol| symbol.package).collect_vec();
        let advice = if alike.is_empty() {
            let there = all.iter().filter(|symbol| packages.contains(&symbol.package));
            format!("the package has {}", listed(there.map(|symbol| &symbol.name)))
        } else {
            format!("did you mean {}?", listed(alike))
        };
        name.at
            .refuse(format!("there is no {what} `{}`; {advice}", Type::Named(qualifier.map(Into::into), name.clone())))
    }

    pub(crate) fn resolve(&self, ty: &Type) -> Checked<CodeType> {
        let inner = |ty: &Type| self.resolve(ty).map(Box::new);
        Ok(match ty {
            Type::Named(qualifier, name) => match (self.named_type(qualifier.as_deref(), name)?, qualifier) {
                (Some(ty), _) => ty,
                (None, Some(library)) if self.library(library, name).is_some() => CodeType::Opaque(ty.to_string()),
                (None, _) => return self.unknown("type", qualifier.as_deref(), name),
            },
            Type::List(item) => CodeType::List(inner(item)?),
            Type::Map(key, item) => CodeType::Map(inner(key)?, inner(item)?),
            Type::Pointer(target) => CodeType::Pointer(inner(target)?),
            Type::Records(_) => return ty.place().refuse("only a driver's parameter can be a list of records"),
        })
    }

    fn is_own_type(&self, name: &str) -> bool {
        self.anywhere(name).any(|symbol| self.index.types.contains_key(&symbol))
    }

    /// The language's own types come first, so the package's `text` is written with its package.
    pub(crate) fn named_type(&self, qualifier: Option<&str>, name: &Name) -> Checked<Option<CodeType>> {
        Ok(Some(match (qualifier, name.text.as_str()) {
            (None, "bool") => CodeType::Bool,
            (None, "text" | "string") => CodeType::Text,
            (None, "instant") | (Some("time"), "Time") => CodeType::Instant,
            (None, "duration") | (Some("time"), "Duration") => CodeType::Duration,
            (None, "error") => CodeType::Error,
            (None, "any") => CodeType::Opaque("any".into()),
            (None, width @ ("float32" | "float64")) => CodeType::Float(width.into()),
            (None, width) if INTEGERS.split(' ').any(|known| known == width) => CodeType::Integer(width.into()),
            (None, word) if self.index.type_words.contains_key(word) && !self.is_own_type(word) => {
                self.index.type_words[word].clone()
            }
            _ => {
                return Ok(self
                    .find(qualifier, name)?
                    .filter(|it| self.index.types.contains_key(it))
                    .map(CodeType::Named));
            }
        }))
    }
}

/// The end of a package's path, without a version.
pub fn short_name(path: &str) -> &str {
    let is_version = |part: &&str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    path.rsplit('/').find(|part| !is_version(part)).unwrap_or(path)
}

/// Without packages.
pub fn show_type(ty: &CodeType) -> String {
    spell(ty, &|_| None).map_or("any".into(), |ty| ty.to_string())
}

pub fn spell(ty: &CodeType, qualifier: &dyn Fn(&Symbol) -> Option<String>) -> Option<Type> {
    let inner = |ty: &CodeType| spell(ty, qualifier).map(Box::new);
    let plain = |name: &str| Type::Named(None, name.into());
    Some(match ty {
        CodeType::Bool => plain("bool"),
        CodeType::Text => plain("text"),
        CodeType::Instant => plain("instant"),
        CodeType::Duration => plain("duration"),
        CodeType::Error => plain("error"),
        CodeType::Integer(width) | CodeType::Float(width) => plain(width),
        CodeType::Named(symbol) => {
            let is_taken = ["text", "instant", "duration"].contains(&symbol.name.as_str());
            let package = qualifier(symbol).or_else(|| is_taken.then(|| short_name(&symbol.package).into()));
            Type::Named(package, symbol.name.as_str().into())
        }
        CodeType::List(item) => Type::List(inner(item)?),
        CodeType::Map(key, item) => Type::Map(inner(key)?, inner(item)?),
        CodeType::Pointer(target) => Type::Pointer(inner(target)?),
        CodeType::Records(fields) => {
            let field = |Parameter { name, ty }: &Parameter| Some((name.as_str().into(), spell(ty, qualifier)?));
            Type::Records(fields.iter().map(field).collect::<Option<_>>()?)
        }
        CodeType::Function(_) | CodeType::Record(_) | CodeType::Ambient(_) | CodeType::Opaque(_) => return None,
    })
}
