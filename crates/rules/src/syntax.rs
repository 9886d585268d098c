//! A rule as a tree. `str::parse` reads one and `Display` writes it.

use proviso_domain::RequirementId;

use crate::{Quantity, Unit};

pub const YES: &str = "yes";
pub const NO: &str = "no";
/// By convention, the member of an enumeration that stands for every kind that the rule does not name.
pub const OTHER: &str = "other";

/// A rule's decision table.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub name: String,
    pub inputs: Vec<Field>,
    pub output: Field,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    YesNo,
    Enumeration(Vec<String>),
    Amount(Unit),
    /// Accepted or rejected. Only an output has this type.
    Verdict,
    /// An output of which the documents say only where it changes.
    Any,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub label: String,
    pub clause: Clause,
    pub overrides: Vec<String>,
    pub readings: Vec<Reading>,
}

/// `when … then …`, with the requirements that say so, the decisive one first.
#[derive(Clone, Debug, PartialEq)]
pub struct Clause {
    /// `None` is `otherwise`: it holds where no other row does.
    pub when: Option<Expr>,
    pub then: Outcome,
    pub cites: Vec<RequirementId>,
}

/// Another way to take a row's sentence.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    pub kind: ReadingKind,
    pub clause: Clause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadingKind {
    /// Before a later note changed it.
    Former,
    /// The wording allows this too, so a case on which the two differ proves nothing.
    Possible,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Is(Expr),
    Accepted,
    Rejected,
    /// The output on the row's edge is not the output one step of this input outside it.
    ChangesWith(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Literal(Quantity),
    /// An input, a member of the output's enumeration, `yes` or `no`.
    Name(String),
    Is(String, Vec<String>),
    Not(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Call(Builtin, Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Less,
    AtMost,
    Equal,
    AtLeast,
    Greater,
    MultipleOf,
    Add,
    Subtract,
    Multiply,
    Divide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Min,
    Max,
    Floor,
    Ceil,
    /// Halves go up.
    Round,
}

impl Table {
    pub fn input(&self, name: &str) -> Option<&Field> {
        self.inputs.iter().find(|input| input.name == name)
    }

    pub fn row(&self, label: &str) -> Option<&Row> {
        self.rows.iter().find(|row| row.label == label)
    }

    /// Every requirement that a row or a reading cites, once each.
    pub fn cites(&self) -> Vec<RequirementId> {
        let cited = self.rows.iter().flat_map(Row::clauses).flat_map(|clause| &clause.cites);
        itertools::Itertools::unique(cited).cloned().collect()
    }

    /// Every figure in the rows and their readings.
    pub fn figures(&self) -> Vec<&Quantity> {
        self.rows.iter().flat_map(Row::clauses).flat_map(Clause::figures).collect()
    }

    /// The table with one row read another way. Where the new reading reaches further, it wins.
    pub fn reading(&self, label: &str, clause: &Clause) -> Self {
        let mut table = self.clone();
        let beaten = self.rows.iter().filter(|row| row.label != label && !self.beats(row, label));
        let beaten: Vec<String> = beaten.map(|row| row.label.clone()).collect();
        if let Some(row) = table.rows.iter_mut().find(|row| row.label == label) {
            if clause.when != row.clause.when {
                row.overrides = beaten;
            }
            row.clause.when.clone_from(&clause.when);
            row.clause.then = clause.then.clone();
            row.readings.retain(|reading| reading.kind == ReadingKind::Former);
        }
        table
    }
}

impl Row {
    pub fn possible_readings(&self) -> impl Iterator<Item = &Clause> {
        self.readings.iter().filter(|reading| reading.kind == ReadingKind::Possible).map(|reading| &reading.clause)
    }

    pub fn clauses(&self) -> impl Iterator<Item = &Clause> {
        std::iter::once(&self.clause).chain(self.readings.iter().map(|reading| &reading.clause))
    }
}

impl Clause {
    pub fn formula(&self) -> Option<&Expr> {
        match &self.then {
            Outcome::Is(formula) => Some(formula),
            _ => None,
        }
    }

    /// Every part of the condition and the formula.
    pub fn parts(&self) -> Vec<&Expr> {
        self.when.iter().chain(self.formula()).flat_map(Expr::parts).collect()
    }

    pub fn figures(&self) -> Vec<&Quantity> {
        self.parts().into_iter().filter_map(Expr::literal).collect()
    }

    pub fn is_relation(&self) -> bool {
        matches!(self.then, Outcome::ChangesWith(_))
    }

    /// The clause with one limit moved to the other side of its boundary, for each limit that it has.
    pub fn with_boundaries_flipped(&self) -> Vec<Self> {
        let conjuncts = self.when.iter().flat_map(Expr::conjuncts).cloned().collect::<Vec<_>>();
        let flip = |(index, conjunct): (usize, &Expr)| {
            let Expr::Binary(operator, left, right) = conjunct else { return None };
            let mut flipped = conjuncts.clone();
            flipped[index] = Expr::Binary(operator.other_edge()?, left.clone(), right.clone());
            Some(Self { when: Expr::all(flipped), ..self.clone() })
        };
        conjuncts.iter().enumerate().filter_map(flip).collect()
    }
}

impl Type {
    /// The values of a yes/no or an enumeration, the plainest first.
    pub fn choices(&self) -> Vec<&str> {
        match self {
            Self::YesNo => vec![NO, YES],
            Self::Enumeration(members) => members.iter().map(String::as_str).collect(),
            _ => Vec::new(),
        }
    }

    pub fn unit(&self) -> Option<&Unit> {
        match self {
            Self::Amount(unit) => Some(unit),
            _ => None,
        }
    }
}

impl Expr {
    pub fn binary(operator: Operator, left: Self, right: Self) -> Self {
        Self::Binary(operator, Box::new(left), Box::new(right))
    }

    pub fn all(conjuncts: impl IntoIterator<Item = Self>) -> Option<Self> {
        conjuncts.into_iter().reduce(|left, right| Self::binary(Operator::And, left, right))
    }

    pub fn conjuncts(&self) -> Vec<&Self> {
        match self {
            Self::Binary(Operator::And, left, right) => [left.conjuncts(), right.conjuncts()].concat(),
            _ => vec![self],
        }
    }

    /// Itself and everything inside it.
    pub fn parts(&self) -> Vec<&Self> {
        let mut parts = vec![self];
        let mut next = 0;
        while let Some(&part) = parts.get(next) {
            match part {
                Self::Not(inner) => parts.push(inner),
                Self::Binary(_, left, right) => parts.extend([&**left, &**right]),
                Self::Call(_, arguments) => parts.extend(arguments),
                Self::Literal(_) | Self::Name(_) | Self::Is(..) => {}
            }
            next += 1;
        }
        parts
    }

    pub fn names(&self) -> Vec<&str> {
        let names = self.parts().into_iter().filter_map(|part| match part {
            Self::Name(name) | Self::Is(name, _) => Some(name.as_str()),
            _ => None,
        });
        itertools::Itertools::unique(names).collect()
    }

    /// The same expression with one figure in the place of another.
    pub fn replacing(&self, old: &Quantity, new: &Quantity) -> Self {
        let replaced = |inner: &Self| inner.replacing(old, new);
        match self {
            Self::Literal(figure) if figure == old => Self::Literal(new.clone()),
            Self::Not(inner) => Self::Not(Box::new(replaced(inner))),
            Self::Binary(operator, left, right) => Self::binary(*operator, replaced(left), replaced(right)),
            Self::Call(builtin, arguments) => Self::Call(*builtin, arguments.iter().map(replaced).collect()),
            _ => self.clone(),
        }
    }

    pub fn literal(&self) -> Option<&Quantity> {
        match self {
            Self::Literal(quantity) => Some(quantity),
            _ => None,
        }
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
            Self::AtLeast => ">=",
            Self::Greater => ">",
            Self::MultipleOf => "is a multiple of",
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
        }
    }

    pub fn compares(self) -> bool {
        self == Self::Equal || self.other_edge().is_some()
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

impl Builtin {
    pub const ALL: [Self; 5] = [Self::Min, Self::Max, Self::Floor, Self::Ceil, Self::Round];

    pub fn word(self) -> &'static str {
        match self {
            Self::Min => "min",
            Self::Max => "max",
            Self::Floor => "floor",
            Self::Ceil => "ceil",
            Self::Round => "round",
        }
    }
}
