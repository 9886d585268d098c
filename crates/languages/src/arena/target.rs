//! What search is told of a file: its goals, what can be called, and the values that its code speaks of.

use std::collections::BTreeMap;

use proviso_plans::script::Term;

pub type GoalId = usize;

#[derive(Clone, Debug, Default)]
pub struct Target {
    pub goals: Vec<Goal>,
    /// The functions and constructors of the file, and of those round it.
    pub functions: Vec<Callable>,
    /// Other values that can be named, each with its shape.
    pub values: Vec<(Term, String)>,
    /// By name. It grows as scripts give values of new shapes.
    pub shapes: BTreeMap<String, Shape>,
    /// The fields of each type that is written as a record, and the methods of each interface.
    pub records: BTreeMap<String, Vec<Slot>>,
    pub harvest: Harvest,
    /// Its types stand only in comments, and so are no promise.
    pub is_loosely_typed: bool,
}

#[derive(Clone, Debug)]
pub struct Goal {
    pub line: u32,
    /// The one that it is in, as its first goal and its name.
    pub function: (Option<GoalId>, String),
    /// Source text, and what is to become of it.
    pub condition: String,
    pub outcome: Outcome,
    /// Control dependence: it can be reached only through one of these.
    pub parents: Vec<GoalId>,
    /// Otherwise it is an edge or a side of `min`, which makes tests sharper and counts for no coverage.
    pub is_branch: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Reached,
    True,
    False,
    /// Both sides of `<` and its like are equal.
    Edge,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Callable {
    pub name: String,
    pub slots: Vec<Slot>,
    pub is_variadic: bool,
    /// The shape of what it makes, if it is a constructor.
    pub makes: Option<String>,
    /// It is read and not called.
    pub is_property: bool,
    /// Its code is in the file.
    pub is_inside: bool,
    /// It is a plain function that expects to be some object's method.
    pub needs_owner: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Slot {
    pub name: String,
    pub kind: Kind,
    pub is_optional: bool,
    pub naming: Naming,
}

/// Whether an argument is given by its name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Naming {
    #[default]
    Never,
    Maybe,
    Always,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Kind {
    #[default]
    Any,
    Bool,
    Integer,
    Real,
    Text,
    /// Texts that spell a number, a day, and a day with its time and this ending.
    NumberText,
    DayText,
    InstantText(&'static str),
    OneOf(Vec<Term>),
    Optional(Box<Kind>),
    List(Box<Kind>),
    Map(Box<Kind>, Box<Kind>),
    /// With the kind of its result.
    Function(Box<Kind>),
    /// By the name of its shape or record.
    Object(String),
    /// This call, with one more argument.
    Within(Term, Box<Kind>),
}

/// A class, or objects with the same members, as they are seen at run time.
#[derive(Clone, Debug, Default)]
pub struct Shape {
    pub bases: Vec<String>,
    /// Each with its own shape. A list's first item is the member `0`.
    pub members: Vec<(String, String)>,
    pub methods: Vec<Callable>,
}

#[derive(Clone, Debug, Default)]
pub struct Harvest {
    pub numbers: Vec<f64>,
    pub texts: Vec<String>,
    pub patterns: Vec<String>,
    /// For the name of a variable, the members that the code takes from it, each with whether it is called.
    pub uses: BTreeMap<String, Vec<(String, bool)>>,
}

impl Harvest {
    /// In `uses`, for a variable that is itself called, and for one that is indexed or looped over.
    pub const CALLED: &str = "()";
    pub const INDEXED: &str = "[]";
    /// The name of a function's own object.
    pub const OWNER: &str = "this";
}

impl Goal {
    pub fn description(&self) -> String {
        match self.outcome {
            Outcome::Reached if self.condition.is_empty() => format!("{} is called", self.function.1),
            Outcome::Reached => format!("`{}` is reached", self.condition),
            Outcome::True => format!("`{}` is true", self.condition),
            Outcome::False => format!("`{}` is false", self.condition),
            Outcome::Edge => format!("`{}` is at its limit", self.condition),
        }
    }
}
