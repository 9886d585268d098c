//! A driver as it is written, before any name in it is looked up.

use proviso_domain::CodeValue;

pub use crate::mistake::Place;

#[derive(Clone, Debug, PartialEq)]
pub struct Header {
    pub parameters: Vec<(Name, Type)>,
    pub observes: Option<Type>,
    pub can_refuse: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: String,
    pub at: Place,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// With its package's name, or the end of its package's path.
    Named(Option<String>, Name),
    List(Box<Type>),
    Map(Box<Type>, Box<Type>),
    Pointer(Box<Type>),
    Records(Vec<(Name, Type)>),
}

pub type Block = Vec<Statement>;

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub action: Action,
    pub at: Place,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Let(Vec<Name>, Option<Type>, Option<Expr>),
    /// With the operator of `+=` or `-=`.
    Assign(Expr, Option<Operator>, Expr),
    Do(Expr),
    If(Expr, Block, Block),
    For(Vec<Name>, Expr, Block),
    Repeat(Expr, Block),
    Together(Option<Expr>, Block, Block),
    Meet,
    Observe(Option<Expr>),
    Return(Vec<Expr>),
    Fail(Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub form: Form,
    pub at: Place,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// Never negative, and never a member or records.
    Literal(CodeValue),
    Empty,
    Name(String),
    Member(Box<Expr>, Name),
    Item(Box<Expr>, Box<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    /// A struct or a map.
    Composite(Option<Type>, Vec<(Expr, Expr)>),
    List(Vec<Expr>),
    Collect(Box<Collect>),
    Prefixed(Prefix, Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    /// `if … then … else …`
    Choose(Box<[Expr; 3]>),
    Fake(Option<Type>, Vec<(Name, Routine)>),
    FakeFunction(Option<Type>, Routine),
}

/// `[item for names in over if filter]`
#[derive(Clone, Debug, PartialEq)]
pub struct Collect {
    pub item: Expr,
    pub names: Vec<Name>,
    pub over: Expr,
    pub filter: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Routine {
    pub parameters: Vec<Name>,
    pub body: Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefix {
    Not,
    Minus,
    Address,
    Try,
    Must,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// How tightly `not` binds: between `and` and the comparisons.
pub(crate) const NOT_LEVEL: u8 = 3;
pub(crate) const PREFIX_LEVEL: u8 = 7;

impl Operator {
    pub const ALL: [Self; 13] = {
        use Operator::*;
        [Or, And, Equal, Unequal, Less, AtMost, Greater, AtLeast, Add, Subtract, Multiply, Divide, Remainder]
    };

    pub fn sign(self) -> &'static str {
        ["or", "and", "==", "!=", "<", "<=", ">", ">=", "+", "-", "*", "/", "%"][self as usize]
    }

    /// The higher, the tighter it binds.
    pub fn level(self) -> u8 {
        match self {
            Self::Or => 1,
            Self::And => 2,
            Self::Add | Self::Subtract => 5,
            Self::Multiply | Self::Divide | Self::Remainder => 6,
            _ => 4,
        }
    }

    pub fn compares(self) -> bool {
        self.level() == Self::Equal.level()
    }
}

impl Prefix {
    pub const ALL: [Self; 5] = [Self::Not, Self::Minus, Self::Address, Self::Try, Self::Must];

    pub fn sign(self) -> &'static str {
        ["not", "-", "&", "try", "must"][self as usize]
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self { text: text.into(), at: Place::default() }
    }
}

impl From<Form> for Expr {
    fn from(form: Form) -> Self {
        Self { form, at: Place::default() }
    }
}

impl From<Action> for Statement {
    fn from(action: Action) -> Self {
        Self { action, at: Place::default() }
    }
}

impl Expr {
    pub fn name(name: &str) -> Self {
        Form::Name(name.into()).into()
    }

    pub fn member(self, name: &str) -> Self {
        Form::Member(self.into(), name.into()).into()
    }

    /// The package that it would stand for before a dot.
    pub(crate) fn as_package(&self) -> Option<&str> {
        match &self.form {
            Form::Name(name) | Form::Literal(CodeValue::Text(name)) => Some(name),
            _ => None,
        }
    }

    /// The type that it would stand for before a bracket.
    pub(crate) fn as_type(&self) -> Option<Type> {
        match &self.form {
            Form::Name(name) => Some(Type::Named(None, Name { text: name.clone(), at: self.at })),
            Form::Member(owner, name) => Some(Type::Named(Some(owner.as_package()?.into()), name.clone())),
            _ => None,
        }
    }
}

impl Type {
    pub(crate) fn place(&self) -> Place {
        match self {
            Self::Named(_, name) => name.at,
            Self::List(inner) | Self::Map(inner, _) | Self::Pointer(inner) => inner.place(),
            Self::Records(fields) => fields.first().map(|(name, _)| name.at).unwrap_or_default(),
        }
    }
}
