//! Conditions and formulas.

use std::sync::Arc;

use itertools::Itertools;
use proviso_domain::RequirementId;

use crate::{Builtin, Quantity, Type};

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Literal(Quantity),
    /// A member of an enumeration, `yes` or `no`.
    Member(String),
    Text(String),
    /// An input.
    Name(String),
    /// A field of the record in hand, inside a formula over `list`.
    Field {
        list: String,
        name: String,
    },
    /// It carries its definition, so an expression can be evaluated without its table.
    Derived(Arc<Derived>),
    Is(Box<Expr>, Vec<String>),
    Not(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Call(Builtin, Vec<Expr>),
    /// The condition, then the value if it holds, then the value if not.
    If(Box<[Expr; 3]>),
    Over(Box<Over>),
}

/// `let name = formula`
#[derive(Clone, Debug, PartialEq)]
pub struct Derived {
    pub name: String,
    pub ty: Type,
    pub formula: Expr,
    pub cites: Vec<RequirementId>,
}

/// `sum of stays grouped by zone.(each) where filter`
#[derive(Clone, Debug, PartialEq)]
pub struct Over {
    pub fold: Fold,
    pub list: String,
    pub grouped_by: Option<String>,
    pub each: Option<Expr>,
    /// For `all of`, what every record must have.
    pub filter: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    Sum,
    Min,
    Max,
    First,
    Last,
    /// The values themselves, as days off.
    Each,
    Count,
    Any,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Less,
    AtMost,
    Equal,
    NotEqual,
    AtLeast,
    Greater,
    MultipleOf,
    Add,
    Subtract,
    Multiply,
    Divide,
    /// Moves a date by this many months for each one on the right: `- 2 years` is -12.
    Shift(i8),
}

impl Expr {
    pub fn binary(operator: Operator, left: Self, right: Self) -> Self {
        Self::Binary(operator, Box::new(left), Box::new(right))
    }

    /// `input is a | b`
    pub fn is(input: &str, members: Vec<String>) -> Self {
        Self::Is(Box::new(Self::Name(input.into())), members)
    }

    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    pub fn all(conjuncts: impl IntoIterator<Item = Self>) -> Option<Self> {
        conjuncts.into_iter().reduce(|left, right| Self::binary(Operator::And, left, right))
    }

    pub fn conjuncts(&self) -> Vec<&Self> {
        self.operands_of(Operator::And)
    }

    pub fn disjuncts(&self) -> Vec<&Self> {
        self.operands_of(Operator::Or)
    }

    fn operands_of(&self, wanted: Operator) -> Vec<&Self> {
        match self {
            Self::Binary(operator, left, right) if *operator == wanted => {
                [left.operands_of(wanted), right.operands_of(wanted)].concat()
            }
            _ => vec![self],
        }
    }

    pub(crate) fn children(&self) -> Vec<&Self> {
        match self {
            Self::Literal(_) | Self::Member(_) | Self::Text(_) | Self::Name(_) | Self::Field { .. } => Vec::new(),
            Self::Derived(derived) => vec![&derived.formula],
            Self::Is(inner, _) | Self::Not(inner) => vec![inner],
            Self::Binary(_, left, right) => vec![left, right],
            Self::Call(_, arguments) => arguments.iter().collect(),
            Self::If(parts) => parts.iter().collect(),
            Self::Over(over) => over.each.iter().chain(&over.filter).collect(),
        }
    }

    /// Itself and everything inside it, derived values included.
    pub fn parts(&self) -> Vec<&Self> {
        let mut parts = vec![self];
        let mut next = 0;
        while let Some(&part) = parts.get(next) {
            parts.extend(part.children());
            next += 1;
        }
        parts
    }

    /// The inputs that it depends on.
    pub fn names(&self) -> Vec<&str> {
        let names = self.parts().into_iter().filter_map(|part| match part {
            Self::Name(name) | Self::Field { list: name, .. } => Some(name.as_str()),
            Self::Over(over) => Some(over.list.as_str()),
            _ => None,
        });
        names.unique().collect()
    }

    /// The input and the members of `input is a | b`.
    pub fn membership(&self) -> Option<(&String, &Vec<String>)> {
        match self {
            Self::Is(subject, members) => match &**subject {
                Self::Name(input) => Some((input, members)),
                _ => None,
            },
            _ => None,
        }
    }

    /// The same expression with each outermost part that `change` answers for replaced by its answer.
    pub fn rewritten(&self, change: &dyn Fn(&Self) -> Option<Self>) -> Self {
        let inside = |inner: &Self| inner.rewritten(change);
        change(self).unwrap_or_else(|| match self {
            Self::Literal(_) | Self::Member(_) | Self::Text(_) | Self::Name(_) | Self::Field { .. } => self.clone(),
            Self::Derived(derived) => {
                Self::Derived(Arc::new(Derived { formula: inside(&derived.formula), ..Derived::clone(derived) }))
            }
            Self::Is(subject, members) => Self::Is(Box::new(inside(subject)), members.clone()),
            Self::Not(inner) => inside(inner).negated(),
            Self::Binary(operator, left, right) => Self::binary(*operator, inside(left), inside(right)),
            Self::Call(builtin, arguments) => Self::Call(*builtin, arguments.iter().map(inside).collect()),
            Self::If(parts) => Self::If(Box::new(parts.each_ref().map(inside))),
            Self::Over(over) => Self::Over(Box::new(Over {
                each: over.each.as_ref().map(inside),
                filter: over.filter.as_ref().map(inside),
                ..Over::clone(over)
            })),
        })
    }

    /// The same expression with one figure in the place of another.
    pub fn replacing(&self, old: &Quantity, new: &Quantity) -> Self {
        self.rewritten(&|part| (part.literal() == Some(old)).then(|| Self::Literal(new.clone())))
    }

    pub fn literal(&self) -> Option<&Quantity> {
        match self {
            Self::Literal(quantity) => Some(quantity),
            _ => None,
        }
    }
}

impl Fold {
    pub const WORDS: [(Self, &str); 9] = [
        (Self::Sum, "sum of"),
        (Self::Min, "min of"),
        (Self::Max, "max of"),
        (Self::First, "first of"),
        (Self::Last, "last of"),
        (Self::Each, "each of"),
        (Self::Count, "count of"),
        (Self::Any, "any of"),
        (Self::All, "all of"),
    ];

    pub fn word(self) -> &'static str {
        Self::WORDS.iter().find(|(fold, _)| *fold == self).map_or("", |(_, word)| word)
    }

    /// Whether it takes a value from each record.
    pub fn takes_values(self) -> bool {
        !matches!(self, Self::Count | Self::Any | Self::All)
    }
}

impl Operator {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Or => "or",
            Self::And => "and",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Equal => "=",
            Self::NotEqual => "!=",
            Self::AtLeast => ">=",
            Self::Greater => ">",
            Self::MultipleOf => "is a multiple of",
            Self::Add | Self::Shift(1..) => "+",
            Self::Subtract | Self::Shift(_) => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
        }
    }

    pub fn compares(self) -> bool {
        matches!(self, Self::Equal | Self::NotEqual) || self.other_edge().is_some()
    }

    /// The same comparison with the boundary itself on the other side.
    pub fn other_edge(self) -> Option<Self> {
        Some(match self {
            Self::Less => Self::AtMost,
            Self::AtMost => Self::Less,
            Self::AtLeast => Self::Greater,
            Self::Greater => Self::AtLeast,
            _ => return None,
        })
    }

    /// The comparison that holds exactly where this one does not.
    pub fn opposite(self) -> Option<Self> {
        Some(match self {
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::AtLeast => Self::Less,
            Self::Greater => Self::AtMost,
            _ => return None,
        })
    }
}
