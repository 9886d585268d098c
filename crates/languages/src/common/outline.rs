//! One file's declarations, with their types as they are written.

use std::collections::HashMap;

use proviso_domain::{CodeType, CodeValue, Extent, Listing};

use super::Mentions;
use crate::syntax::{SourceFile, Syntax};

#[derive(Default)]
pub struct Outline {
    pub file: String,
    /// The module or package, with slashes.
    pub package: String,
    pub is_test: bool,
    /// By local name: the module that it comes from, with slashes, and its name there.
    pub imports: HashMap<String, (String, String)>,
    pub classes: Vec<Class>,
    pub routines: Vec<Routine>,
    pub values: Vec<Global>,
    /// The name that is the module's whole export.
    pub default_export: Option<String>,
}

/// A class, an interface, an enumeration or an alias.
#[derive(Clone)]
pub struct Class {
    pub name: String,
    /// The classes round it, each with a dot after it.
    pub outer: String,
    pub kind: Kind,
    pub doc: String,
    pub extent: Extent,
    /// Whether a test can name it.
    pub is_reachable: bool,
    pub is_immutable: bool,
    /// A test cannot make a new one, except of a subclass.
    pub is_abstract: bool,
    /// Its fields become its constructor's parameters, even if a base has a constructor.
    pub is_record: bool,
    pub bases: Vec<Written>,
    /// The constructor's parameters come first, in their order.
    pub members: Vec<Member>,
    /// Otherwise it is built as its base is.
    pub has_constructor: bool,
    pub methods: Vec<Routine>,
    pub values: Vec<Global>,
}

#[derive(Clone, PartialEq)]
pub enum Kind {
    Object(Making),
    Interface,
    Enum(Vec<String>),
    /// A union of string literals.
    Texts(Vec<String>),
    Alias(Written),
}

#[derive(Clone, PartialEq)]
pub enum Making {
    Constructor,
    /// A dictionary or an object literal.
    Literal,
    /// Any object with these attributes will do.
    Loose,
    /// `Type.builder()`, a call for each member, and `build()`.
    Builder,
    /// A static method of this name.
    Factory(String),
    /// It has one instance, in a constant of this name.
    Constant(String),
}

/// A parameter or a field.
#[derive(Clone, Default, PartialEq)]
pub struct Member {
    pub name: String,
    pub written: Written,
    /// Its type in the code's own words, where a fake must repeat them.
    pub spelled: String,
    pub doc: String,
    pub has_default: bool,
    /// It can only be passed by its name.
    pub is_named: bool,
    /// The constructor looks at it, so null may not do.
    pub is_checked: bool,
    pub setting: Setting,
    /// The method that reads it, where it is no plain field.
    pub getter: Option<String>,
}

#[derive(Clone, Default, PartialEq)]
pub enum Setting {
    #[default]
    Constructor,
    Assignment,
    Setter(String),
    Never,
}

#[derive(Clone, Default)]
pub struct Routine {
    pub name: String,
    pub doc: String,
    pub listing: Listing,
    pub signature: String,
    pub parameters: Vec<Member>,
    pub is_variadic: bool,
    pub result: Written,
    pub spelled_result: String,
    pub is_async: bool,
    pub is_static: bool,
    /// It is called by naming it.
    pub is_property: bool,
    pub is_abstract: bool,
    pub is_public: bool,
    pub uncallable: Option<&'static str>,
    pub mentions: Mentions,
}

#[derive(Clone)]
pub struct Global {
    pub name: String,
    pub doc: String,
    pub extent: Extent,
    pub is_reachable: bool,
    pub written: Written,
    pub value: Option<CodeValue>,
    pub mentions: Mentions,
}

#[derive(Clone, Default, PartialEq)]
pub enum Written {
    #[default]
    Unknown,
    Nothing,
    Known(CodeType),
    Name(String),
    List(Box<Written>, Holder),
    Map(Box<Written>, Box<Written>, Holder),
    Optional(Box<Written>),
    Function(Vec<Written>, Box<Written>),
    /// A type without a name.
    Object(Vec<Member>, Making),
    Texts(Vec<String>),
}

/// Which of the language's collections holds a list or a map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Holder {
    Plain,
    Tuple,
    Set,
    FrozenSet,
    Array,
    /// JavaScript's `Map`, where the plain map is an object.
    Keyed,
}

impl Outline {
    pub fn of(file: &SourceFile, package: String, is_test: bool) -> Self {
        Self { file: file.path.clone(), package, is_test, ..Self::default() }
    }
}

impl Class {
    pub fn new(name: &str, kind: Kind, extent: Extent) -> Self {
        let (outer, doc, bases, members, methods, values) = Default::default();
        let (name, is_reachable, is_immutable, has_constructor) = (name.into(), true, false, false);
        Self {
            name,
            outer,
            kind,
            doc,
            extent,
            is_reachable,
            is_immutable,
            is_abstract: false,
            is_record: false,
            bases,
            members,
            has_constructor,
            methods,
            values,
        }
    }

    pub fn member(&self, name: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.name == name)
    }

    /// Adds it, unless there is one of that name.
    pub fn add(&mut self, member: Member) {
        if self.member(&member.name).is_none() {
            self.members.push(member);
        }
    }

    /// Its methods are shown by themselves, so its own text ends before the first.
    pub fn finished(mut self) -> Self {
        let first = self.methods.iter().filter(|it| !it.is_abstract).map(|it| it.listing.line).min();
        if let (Some(line), Kind::Object(_) | Kind::Enum(_)) = (first, &self.kind) {
            self.extent.last = (line - 1).max(self.extent.first);
        }
        self
    }
}

impl Member {
    pub fn new(name: &str, written: Written) -> Self {
        Self { name: name.into(), written, ..Self::default() }
    }
}

impl Routine {
    /// `whole` has its decorators or its `export` too.
    pub fn at(name: &str, whole: Syntax, body: Option<Syntax>) -> Self {
        let head = body.map_or(whole.text(), |body| whole.text_before(body));
        Self {
            name: name.into(),
            doc: whole.comment_above(),
            listing: Listing { file: whole.path().into(), line: whole.line(), source: whole.dedented() },
            signature: head.split_whitespace().collect::<Vec<_>>().join(" "),
            is_abstract: body.is_none(),
            is_public: true,
            ..Self::default()
        }
    }
}

impl Written {
    pub fn list(item: Self, holder: Holder) -> Self {
        Self::List(item.into(), holder)
    }

    pub fn map(key: Self, item: Self, holder: Holder) -> Self {
        Self::Map(key.into(), item.into(), holder)
    }

    pub fn optional(self) -> Self {
        if matches!(self, Self::Optional(_) | Self::Unknown) { self } else { Self::Optional(self.into()) }
    }

    /// Literals become one set of texts, and objects one object. Of anything else, the first stands for all.
    pub fn union(mut parts: Vec<Self>) -> Self {
        let is_optional = parts.iter().any(|part| matches!(part, Self::Nothing | Self::Optional(_)));
        parts.retain(|part| *part != Self::Nothing);
        let parts = parts.into_iter().map(|part| if let Self::Optional(inner) = part { *inner } else { part });
        let merged = parts.reduce(|all, next| match (all, next) {
            (Self::Texts(all), Self::Texts(next)) => Self::Texts([all, next].concat()),
            (Self::Object(mut all, making), Self::Object(next, _)) => {
                all.iter_mut().for_each(|own| own.has_default |= next.iter().all(|it| it.name != own.name));
                for member in next {
                    match all.iter_mut().find(|own| own.name == member.name) {
                        Some(own) => own.written = Self::union(vec![own.written.clone(), member.written]),
                        None => all.push(Member { has_default: true, ..member }),
                    }
                }
                Self::Object(all, making)
            }
            (first, _) => first,
        });
        merged.map_or(Self::Nothing, |merged| if is_optional { merged.optional() } else { merged })
    }
}

/// Whether a constructor's body does more with a parameter than keep it.
pub fn is_checked(body: &str, name: &str) -> bool {
    let is_kept = |line: &&str| {
        line.trim_start().starts_with(['t', 's'])
            && line.trim_end().trim_end_matches(';').ends_with(&format!("= {name}"))
    };
    let lines = body.lines().filter(|line| !is_kept(line) && !line.trim_start().starts_with([':', '#', '/', '"']));
    lines.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_')).any(|word| word == name)
}
