//! What a clause says, in a form that is the same for every language.

use std::fmt;

use itertools::Itertools;
use proviso_domain::RequirementId;
use proviso_rules::{Operator, Quantity, Type, Unit};

/// One thing that a requirement lays down: who does what to what, when, and with which result.
#[derive(Clone, Debug, PartialEq)]
pub struct Provision {
    pub actor: Option<Kind>,
    /// For an effect or a value, its name.
    pub action: String,
    /// With none, it holds for the action on any object.
    pub object: Option<String>,
    /// The ways of doing the action that it is about. Each gets a rule of its own.
    pub scope: Vec<Kind>,
    pub when: Vec<Fact>,
    pub result: Consequence,
    pub cite: RequirementId,
}

/// A key with the values that it may have here.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Kind {
    pub key: String,
    pub members: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Consequence {
    /// Otherwise the action is rejected.
    Requires(Fact),
    /// A threshold for a permission. It is most likely required, though the wording only says that it is enough.
    Presumes(Fact),
    Permitted,
    /// "Still", "even if": a permission that does not suggest that its conditions are needed.
    StillPermitted,
    /// With the reason that the document gives.
    Forbidden(Option<String>),
    /// The action comes in these kinds.
    Offers(Kind),
    /// It is rejected if it lacks a part. The key names the input, and its first member is "nothing".
    Includes(Kind),
    Effect(bool),
    Value(Quantity),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fact {
    Flag(String),
    Kind(Kind),
    Compare(String, Operator, Operand),
    Multiple(String, Quantity),
    /// The time of day, an input, is within one of some spans, which the document may have named.
    During {
        input: String,
        name: Option<String>,
        spans: Vec<[Quantity; 2]>,
    },
    Not(Box<Fact>),
    All(Vec<Fact>),
    Any(Vec<Fact>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    Figure(Quantity),
    /// Another input, and the unit that its name suggests.
    Input(String, Unit),
    /// A percentage of another input.
    Share(String, Unit, Quantity),
    /// A date, moved by some days, working days, months or years.
    Shifted(String, Quantity),
}

/// An input as one fact uses it. A figure settles its type; a name only suggests one.
pub struct Use<'a> {
    pub input: &'a str,
    pub ty: Type,
    /// The input that it is compared with, where no figure settles the type.
    pub like: Option<&'a str>,
}

impl Provision {
    pub fn new(action: impl Into<String>, result: Consequence, cite: &RequirementId) -> Self {
        let (action, cite) = (action.into(), cite.clone());
        Self { actor: None, action, object: None, scope: Vec::new(), when: Vec::new(), result, cite }
    }

    /// Everything that must hold for it to apply.
    pub fn conditions(&self) -> Vec<Fact> {
        let stated = self.when.iter().cloned().flat_map(Fact::conjuncts);
        self.actor.clone().map(Fact::Kind).into_iter().chain(stated).collect()
    }

    /// Its conditions and what it demands, down to single facts.
    pub fn atoms(&self) -> Vec<Fact> {
        let demanded = match &self.result {
            Consequence::Requires(fact) | Consequence::Presumes(fact) => Some(fact.clone()),
            Consequence::Offers(kind) | Consequence::Includes(kind) => Some(Fact::Kind(kind.clone())),
            _ => None,
        };
        self.conditions().iter().chain(&demanded).flat_map(Fact::atoms).cloned().collect()
    }

    pub fn atoms_mut(&mut self) -> impl Iterator<Item = &mut Fact> {
        let demanded = match &mut self.result {
            Consequence::Requires(fact) | Consequence::Presumes(fact) => Some(fact),
            _ => None,
        };
        self.when.iter_mut().chain(demanded).flat_map(Fact::atoms_mut)
    }
}

impl Kind {
    pub fn one(key: impl Into<String>, member: impl Into<String>) -> Self {
        Self { key: key.into(), members: vec![member.into()] }
    }
}

impl Fact {
    pub fn all(facts: impl IntoIterator<Item = Self>) -> Option<Self> {
        Self::joined(facts.into_iter().flat_map(Self::conjuncts).collect(), Self::All)
    }

    pub fn any(facts: impl IntoIterator<Item = Self>) -> Option<Self> {
        Self::joined(facts.into_iter().collect(), Self::Any)
    }

    fn joined(facts: Vec<Self>, join: fn(Vec<Self>) -> Self) -> Option<Self> {
        let mut facts = facts.into_iter().unique_by(Self::to_string).collect_vec();
        if facts.len() > 1 { Some(join(facts)) } else { facts.pop() }
    }

    pub fn conjuncts(self) -> Vec<Self> {
        match self {
            Self::All(facts) => facts,
            other => vec![other],
        }
    }

    pub fn disjuncts(self) -> Vec<Self> {
        match self {
            Self::Any(facts) => facts,
            other => vec![other],
        }
    }

    /// The opposite, with `not` on single facts only.
    pub fn negated(self) -> Self {
        match self {
            Self::Not(fact) => *fact,
            Self::All(facts) => Self::Any(facts.into_iter().map(Self::negated).collect()),
            Self::Any(facts) => Self::All(facts.into_iter().map(Self::negated).collect()),
            Self::Compare(input, operator, to) if let Some(opposite) = operator.opposite() => {
                Self::Compare(input, opposite, to)
            }
            other => Self::Not(Box::new(other)),
        }
    }

    pub fn holding(self, holds: bool) -> Self {
        if holds { self } else { self.negated() }
    }

    pub fn atoms(&self) -> Vec<&Self> {
        match self {
            Self::Not(fact) => fact.atoms(),
            Self::All(facts) | Self::Any(facts) => facts.iter().flat_map(Self::atoms).collect(),
            atom => vec![atom],
        }
    }

    fn atoms_mut(&mut self) -> Vec<&mut Self> {
        match self {
            Self::Not(fact) => fact.atoms_mut(),
            Self::All(facts) | Self::Any(facts) => facts.iter_mut().flat_map(Self::atoms_mut).collect(),
            atom => vec![atom],
        }
    }

    /// Whether it compares or counts, and so has a boundary.
    pub fn is_measured(&self) -> bool {
        self.atoms().iter().all(|atom| !matches!(atom, Self::Flag(_) | Self::Kind(_)))
    }

    /// Whether the other holds wherever this one does, as far as single facts show it.
    pub fn implies(&self, other: &Self) -> bool {
        let upward = |operator: &Operator| matches!(operator, Operator::AtLeast | Operator::Greater);
        match (self, other) {
            _ if self == other => true,
            (Self::Kind(some), Self::Kind(all)) => {
                some.key == all.key && some.members.iter().all(|member| all.members.contains(member))
            }
            (Self::Compare(input, a, Operand::Figure(x)), Self::Compare(same, b, Operand::Figure(y))) => {
                let bounds = a.other_edge().and(b.other_edge()).is_some();
                input == same && bounds && x.base != y.base && upward(a) == upward(b) && upward(a) == (x.base > y.base)
            }
            _ => false,
        }
    }

    pub fn uses(&self) -> Vec<Use<'_>> {
        let settled = |input, ty| vec![Use { input, ty, like: None }];
        match self {
            Self::Flag(name) => settled(name, Type::YesNo),
            Self::Kind(kind) => settled(&kind.key, Type::Enumeration(Vec::new())),
            Self::Compare(input, _, Operand::Figure(figure)) | Self::Multiple(input, figure) => {
                settled(input, Type::Amount(figure.unit.clone()))
            }
            Self::During { input, .. } => settled(input, Type::Amount(Unit::Clock)),
            Self::Compare(input, _, Operand::Input(other, unit) | Operand::Share(other, unit, _)) => vec![
                Use { input, ty: Type::Amount(unit.clone()), like: Some(other) },
                Use { input: other, ty: Type::Amount(unit.clone()), like: Some(input) },
            ],
            Self::Compare(input, _, Operand::Shifted(other, _)) => {
                [input, other].into_iter().flat_map(|date| settled(date, Type::Amount(Unit::Date))).collect()
            }
            Self::Not(_) | Self::All(_) | Self::Any(_) => self.atoms().into_iter().flat_map(Self::uses).collect(),
        }
    }
}

/// A name as the rule language takes it, whatever it holds. The printer drops the quotes that it does not need.
pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace(['"', '#', '\\', '\n'], " ").trim())
}

/// In the rule language.
impl fmt::Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let members = |kind: &Kind| kind.members.iter().map(|member| quoted(member)).join(" | ");
        match self {
            Self::Flag(name) | Self::During { name: Some(name), .. } => f.write_str(&quoted(name)),
            Self::Kind(kind) => write!(f, "{} is {}", quoted(&kind.key), members(kind)),
            Self::Compare(input, operator, to) => write!(f, "{} {} {to}", quoted(input), operator.symbol()),
            Self::Multiple(input, step) => write!(f, "{} is a multiple of {step}", quoted(input)),
            Self::During { input, name: None, spans } => {
                let input = quoted(input);
                let spans = spans.iter().map(|[from, to]| {
                    let past_midnight = from.base > to.base;
                    format!("{input} >= {from} {} {input} <= {to}", if past_midnight { "or" } else { "and" })
                });
                write!(f, "({})", spans.format(" or "))
            }
            Self::Not(fact) => write!(f, "not ({fact})"),
            Self::All(facts) => write!(f, "({})", facts.iter().format(" and ")),
            Self::Any(facts) => write!(f, "({})", facts.iter().format(" or ")),
        }
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Figure(figure) => write!(f, "{figure}"),
            Self::Input(name, _) => f.write_str(&quoted(name)),
            Self::Share(name, Unit::Plain, share) => write!(f, "{} * {}", quoted(name), share.base.normalize()),
            Self::Share(name, _, share) => write!(f, "{} * {share}", quoted(name)),
            Self::Shifted(name, by) if by.unit == Unit::Named("workdays".into()) => {
                write!(f, "working days after({}, {})", quoted(name), by.amount())
            }
            Self::Shifted(name, by) if by.base.is_sign_negative() => {
                write!(f, "{} - {}", quoted(name), by.unit.of(-by.base))
            }
            Self::Shifted(name, by) => write!(f, "{} + {by}", quoted(name)),
        }
    }
}
