//! A repository as the pipeline sees it, with nothing that is particular to one language.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;

use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

use crate::{Arguments, Decimal, FunctionId, Parameter};

/// All of a project's code. No two parts have a function of the same id.
#[derive(Clone, Debug, Default)]
pub struct Code {
    pub parts: Vec<CodeIndex>,
}

/// One part: code in one language that is built together.
#[derive(Clone, Debug, Default)]
pub struct CodeIndex {
    /// Such as `Python in api`.
    pub name: String,
    /// What its files' paths start with, and where that is on this machine.
    pub folder: String,
    pub root: PathBuf,
    /// Test code and generated code are left out.
    pub functions: BTreeMap<FunctionId, Function>,
    pub types: BTreeMap<Symbol, TypeDef>,
    pub constants: BTreeMap<Symbol, Constant>,
    /// What each of the repository's packages calls itself, by what other code imports it by.
    pub packages: BTreeMap<String, String>,
    /// The packages from outside that a driver may use, by the name that it knows them by.
    pub libraries: BTreeMap<String, String>,
    /// The language's own names for types, where they are not a plan's.
    pub type_words: BTreeMap<String, CodeType>,
    /// Objects are made by constructors, errors are thrown, and a name that only one package declares needs no other.
    pub has_classes: bool,
    /// Anything with the right methods can stand in for a class.
    pub is_duck_typed: bool,
    /// What a model must know of drivers in this language, besides what holds for all.
    pub guide: &'static str,
    /// Every source file, tests included.
    pub files: BTreeSet<String>,
    /// It could not be prepared, so no driver builds in it.
    pub is_unbuilt: bool,
    /// Files that could not be read whole, each with its cause.
    pub warnings: Vec<String>,
}

/// A name declared at the top of a package or module.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Symbol {
    /// What other code imports it by. It is empty for what the language has built in.
    pub package: String,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CodeType {
    Bool,
    /// The language's own name for the width, such as `int64`.
    Integer(String),
    Float(String),
    Text,
    Instant,
    Duration,
    Error,
    /// A type in the index.
    Named(Symbol),
    List(Box<CodeType>),
    Pointer(Box<CodeType>),
    Map(Box<CodeType>, Box<CodeType>),
    Function(Prototype),
    /// One item of `Records`.
    Record(Vec<Parameter>),
    /// A short list of records of plain values. Only a driver's parameter has this type.
    Records(Vec<Parameter>),
    /// A value that the adapter supplies by itself, such as a request context.
    Ambient(String),
    /// Anything else, as written. Only the compiler can check its use.
    Opaque(String),
}

/// What a function takes and returns.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Prototype {
    /// A variadic parameter is a list.
    pub parameters: Vec<CodeType>,
    pub variadic: bool,
    /// How many at the end may be left out.
    pub optional: usize,
    pub results: Vec<CodeType>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TypeDef {
    pub doc: String,
    pub extent: Extent,
    pub public: bool,
    pub shape: Shape,
    /// The types whose fields and methods it has as its own.
    pub embeds: Vec<CodeType>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    /// Another type under a new name, such as an integer that counts cents.
    Wraps(CodeType),
    /// The names of its constants, in the order of their declaration.
    Enum(Vec<String>),
    Struct(Vec<Variable>),
    /// Without the methods of the interfaces that it embeds.
    Interface(Vec<Method>),
}

/// A method of an interface.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Method {
    pub name: String,
    pub public: bool,
    /// One for each parameter, empty where the code gives none.
    pub parameter_names: Vec<String>,
    pub prototype: Prototype,
}

/// A parameter, a result or a field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    /// Empty when the code gives none.
    pub name: String,
    pub ty: CodeType,
    pub doc: String,
    /// Whether other packages can set it.
    pub public: bool,
}

/// A constant, or a package-level variable that has an initial value.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Constant {
    pub doc: String,
    /// That of its whole group, without which it may mean nothing.
    pub extent: Extent,
    pub public: bool,
    /// Its type, where it has one of its own and syntax tells it.
    pub ty: Option<CodeType>,
    /// The folded value, where it is a single number, duration, text or yes/no.
    pub value: Option<CodeValue>,
    /// What its definition uses: for a table, everything in it.
    pub uses: Uses,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Function {
    pub id: FunctionId,
    pub symbol: Symbol,
    pub receiver: Option<Variable>,
    /// A variadic parameter is a list.
    pub parameters: Vec<Variable>,
    /// Whether the last parameter is variadic.
    pub variadic: bool,
    /// How many at the end may be left out.
    pub optional: usize,
    pub results: Vec<Variable>,
    pub doc: String,
    pub listing: Listing,
    /// The declaration without its body. A binding goes stale when it changes.
    pub signature: String,
    /// Whether other packages can call it.
    pub public: bool,
    /// Why no call plan can call it, such as type parameters.
    pub uncallable: Option<String>,
    pub uses: Uses,
}

/// What a body refers to directly.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Uses {
    pub calls: BTreeSet<FunctionId>,
    pub constants: BTreeSet<Symbol>,
    /// Names of the fields, and of the interfaces' methods, that it selects, on whatever type.
    pub fields: BTreeSet<String>,
    /// Its numbers and durations, with constant expressions folded: `14 * day` is one duration.
    pub figures: BTreeSet<CodeValue>,
    /// Texts that it compares with, switches on, or uses as the key of a table.
    pub texts: BTreeSet<String>,
}

/// The lines of a declaration, from 1 and with both ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extent {
    pub file: String,
    pub first: u32,
    pub last: u32,
}

/// A function's source, for showing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Listing {
    /// Relative to the repository, with forward slashes. Where a project has several, it starts with that one's name.
    pub file: String,
    pub line: u32,
    pub source: String,
}

/// A value in the code's own terms and units.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CodeValue {
    Bool(bool),
    Number(Decimal),
    Text(String),
    /// The name of one of an enumeration's constants.
    Member(String),
    /// In UTC.
    Instant(DateTime),
    Seconds(Decimal),
    /// Each record has a value for every field.
    Records(Vec<Arguments>),
}

impl Code {
    pub fn functions(&self) -> impl Iterator<Item = (&CodeIndex, &Function)> {
        self.parts.iter().flat_map(|index| index.functions.values().map(move |function| (index, function)))
    }

    pub fn function(&self, id: &FunctionId) -> Option<(&CodeIndex, &Function)> {
        self.parts.iter().find_map(|index| Some((index, index.functions.get(id)?)))
    }

    /// By its id, or by as much of the end of that as is unique.
    pub fn find_function(&self, name: &str) -> Option<(&CodeIndex, &Function)> {
        let matching = self.functions().filter(|(_, function)| function.is_called(name));
        self.function(&name.trim().into()).or_else(|| only(matching))
    }
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

impl CodeIndex {
    /// The same within one part.
    pub fn find_function(&self, name: &str) -> Option<&Function> {
        let matching = self.functions.values().filter(|function| function.is_called(name));
        self.functions.get(&name.trim().into()).or_else(|| only(matching))
    }

    /// The function and those that it calls, so many calls deep, nearest first.
    pub fn reach<'i>(&'i self, function: &'i Function, depth: usize) -> Vec<&'i Function> {
        let (mut found, mut seen, mut start) = (vec![function], BTreeSet::from([&function.id]), 0);
        for _ in 0..depth {
            let callees = found[start..].iter().flat_map(|it| &it.uses.calls).filter(|id| seen.insert(id));
            let callees = Vec::from_iter(callees.filter_map(|id| self.functions.get(id)));
            start = found.len();
            found.extend(callees);
        }
        found
    }

    /// Where one of its files is on this machine.
    pub fn path_of(&self, file: &str) -> PathBuf {
        self.root.join(file.strip_prefix(&self.folder).unwrap_or(file).trim_start_matches('/'))
    }

    pub fn shape(&self, ty: &CodeType) -> Option<&Shape> {
        match ty {
            CodeType::Named(symbol) => self.types.get(symbol).map(|def| &def.shape),
            _ => None,
        }
    }

    /// Looks through types that only rename another.
    pub fn underlying<'a>(&'a self, mut ty: &'a CodeType) -> &'a CodeType {
        // Bounded, because code that does not build can hold a cycle.
        for _ in 0..16 {
            let Some(Shape::Wraps(inner)) = self.shape(ty) else { break };
            ty = inner;
        }
        ty
    }
}

impl Symbol {
    /// The package of a class's static members, and of an enumeration's, where they are not its own package's.
    pub fn inside(&self) -> String {
        format!("{}/{}", self.package, self.name)
    }
}

impl Function {
    fn is_called(&self, name: &str) -> bool {
        self.id.as_str().strip_suffix(name.trim()).is_some_and(|start| start.ends_with(['.', '/', ':']))
    }

    /// As the code writes it, without the number that tells overloads apart.
    pub fn name(&self) -> &str {
        let name = self.id.owner_and_name().1;
        let plain = name.rsplit_once('_').filter(|(_, copy)| copy.parse::<u32>().is_ok()).map(|(plain, _)| plain);
        plain.filter(|_| !self.signature.contains(name)).unwrap_or(name)
    }

    pub fn can_refuse(&self) -> bool {
        self.results.iter().any(|result| result.ty == CodeType::Error)
    }

    pub fn prototype(&self) -> Prototype {
        Prototype { optional: self.optional, ..Prototype::of(&self.parameters, self.variadic, &self.results) }
    }
}

impl Prototype {
    pub fn of(parameters: &[Variable], variadic: bool, results: &[Variable]) -> Self {
        let types = |variables: &[Variable]| variables.iter().map(|variable| variable.ty.clone()).collect();
        Self { parameters: types(parameters), variadic, optional: 0, results: types(results) }
    }
}

impl CodeValue {
    /// The magnitude of a number or duration.
    pub fn amount(&self) -> Option<Decimal> {
        match self {
            Self::Number(amount) | Self::Seconds(amount) => Some(*amount),
            _ => None,
        }
    }
}

impl fmt::Display for CodeValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => write!(f, "{value}"),
            Self::Number(amount) => write!(f, "{}", amount.normalize()),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Member(name) => f.write_str(name),
            Self::Instant(instant) => write!(f, "{instant}"),
            Self::Seconds(seconds) => write!(f, "{}s", seconds.normalize()),
            Self::Records(records) => {
                let fields = |record: &Arguments| {
                    record.iter().map(|(name, value)| format!("{name}: {value}")).collect::<Vec<_>>().join(", ")
                };
                let records: Vec<_> = records.iter().map(|record| format!("({})", fields(record))).collect();
                write!(f, "[{}]", records.join(", "))
            }
        }
    }
}
