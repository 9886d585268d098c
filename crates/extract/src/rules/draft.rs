//! Assembles rows that were read one by one into a table with declared inputs.

use itertools::Itertools;
use proviso_domain::RequirementId;
use proviso_rules::{
    Clause, Expr, Field, Grains, OTHER, Operator, Outcome, Quantity, Reading, ReadingKind, Row, Table, Type, Unit,
};
use proviso_words::capitalised;

#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    /// A yes/no input, and whether it must hold.
    Flag(String, bool),
    /// An input that is one of some members.
    Kind(String, Vec<String>),
    Bound {
        input: String,
        operator: Operator,
        figure: Quantity,
        clear: bool,
    },
    NotMultiple(String, Quantity),
}

#[derive(Clone, Debug)]
pub struct DraftRow {
    pub conditions: Vec<Condition>,
    pub outcome: Outcome,
    /// Indices of other rows.
    pub overrides: Vec<usize>,
    pub cites: Vec<RequirementId>,
}

#[derive(Clone)]
pub struct Draft {
    pub name: String,
    pub output: Field,
    /// Inputs that only formulas use.
    pub operands: Vec<Field>,
    pub rows: Vec<DraftRow>,
}

impl DraftRow {
    pub fn new(conditions: Vec<Condition>, outcome: Outcome, cites: Vec<RequirementId>) -> Self {
        Self { conditions, outcome, overrides: Vec::new(), cites }
    }

    /// Adds the conditions that it does not already imply.
    pub fn narrow(&mut self, conditions: &[Condition]) {
        let new = conditions.iter().filter(|new| !self.conditions.iter().any(|own| own.implies(new)));
        self.conditions.extend(new.cloned().collect_vec());
    }

    /// Whether it speaks of a strict part of what `other` speaks of.
    fn narrows(&self, other: &Self) -> bool {
        let within =
            |a: &Self, b: &Self| b.conditions.iter().all(|wide| a.conditions.iter().any(|narrow| narrow.implies(wide)));
        within(self, other) && !within(other, self)
    }
}

impl Condition {
    pub fn input(&self) -> &str {
        match self {
            Self::Flag(input, _) | Self::Kind(input, _) | Self::Bound { input, .. } | Self::NotMultiple(input, _) => {
                input
            }
        }
    }

    /// The input's name with the members that it asks for.
    pub fn wording(&self) -> String {
        match self {
            Self::Kind(input, members) => format!("{} {input}", members.join(" ")),
            _ => self.input().into(),
        }
    }

    pub fn excludes(&self, other: &Self) -> bool {
        match (self, other) {
            _ if self.input() != other.input() => false,
            (Self::Kind(_, some), Self::Kind(_, others)) => !some.iter().any(|member| others.contains(member)),
            (Self::Flag(_, a), Self::Flag(_, b)) => a != b,
            _ => false,
        }
    }

    fn implies(&self, other: &Self) -> bool {
        let upward = |operator: &Operator| matches!(operator, Operator::AtLeast | Operator::Greater);
        match (self, other) {
            _ if self.input() != other.input() => false,
            (Self::Kind(_, some), Self::Kind(_, all)) => some.iter().all(|member| all.contains(member)),
            (Self::Bound { operator: a, figure: x, .. }, Self::Bound { operator: b, figure: y, .. })
                if x.base != y.base =>
            {
                upward(a) == upward(b)
                    && a.other_edge().is_some()
                    && b.other_edge().is_some()
                    && upward(a) == (x.base > y.base)
            }
            _ => self == other,
        }
    }

    /// `other_reading` puts the figure of an unclear bound on the other side.
    fn expr(&self, other_reading: bool) -> Expr {
        let name = || Expr::Name(self.input().into());
        match self {
            Self::Flag(_, true) => name(),
            Self::Flag(_, false) => Expr::Not(Box::new(name())),
            Self::Kind(input, members) => Expr::is(input, members.clone()),
            Self::Bound { operator, figure, clear, .. } => {
                let operator = operator.other_edge().filter(|_| other_reading && !clear).unwrap_or(*operator);
                Expr::binary(operator, name(), Expr::Literal(figure.clone()))
            }
            Self::NotMultiple(_, step) => {
                Expr::Not(Box::new(Expr::binary(Operator::MultipleOf, name(), Expr::Literal(step.clone()))))
            }
        }
    }
}

impl Draft {
    /// Where no row says what holds just outside a bound, it can still be checked that something changes there.
    pub fn with_open_edges(mut self) -> Self {
        let stated = self.rows.len();
        // An exemption changes nothing for those who were not going to pay.
        let gives_something =
            |row: &DraftRow| !matches!(&row.outcome, Outcome::Is(Expr::Literal(value)) if value.base.is_zero());
        for row in self.rows.clone().into_iter().filter(gives_something) {
            let bounds = row.conditions.iter().filter(|condition| matches!(condition, Condition::Bound { .. }));
            // The first band of a scale starts at zero for want of anything lower.
            let opens_a_scale = |bound: &Condition| {
                matches!(bound, Condition::Bound { figure, .. } if figure.base.is_zero())
                    && bounds.clone().any(|other| other != bound && other.input() == bound.input())
            };
            for bound in bounds.clone().filter(|bound| !opens_a_scale(bound)) {
                let conditions =
                    row.conditions.iter().filter(|other| *other == bound || other.input() != bound.input());
                let edge = Outcome::ChangesWith(bound.input().into());
                self.rows.push(DraftRow::new(conditions.cloned().collect(), edge, row.cites[..1].to_vec()));
            }
        }
        let table = self.clone().finish();
        let space = table.space(&Grains::new());
        let mut open = table.rows.iter().enumerate().map(|(index, row)| {
            index < stated
                || space
                    .cases(row)
                    .first()
                    .is_some_and(|case| case.compared_inputs().is_some_and(|outside| table.expects(&outside).is_none()))
        });
        self.rows.retain(|_| open.next().unwrap_or_default());
        self
    }

    pub fn finish(self) -> Table {
        let inputs = self.inputs();
        let decides = |row: &DraftRow| !row.conditions.is_empty() && !matches!(row.outcome, Outcome::ChangesWith(_));
        let rows = self.rows.iter().enumerate().map(|(index, row)| {
            let clause = |other_reading| Clause {
                when: Expr::all(row.conditions.iter().map(|condition| condition.expr(other_reading))),
                then: row.outcome.clone(),
                cites: row.cites.iter().unique().cloned().collect(),
            };
            let other = Some(clause(true)).filter(|other| *other != clause(false));
            let beaten = self.rows.iter().enumerate().filter(|(at, wider)| {
                let stated = row.overrides.contains(at) && !wider.narrows(row);
                decides(row) && decides(wider) && wider.outcome != row.outcome && (stated || row.narrows(wider))
            });
            Row {
                label: label(index),
                clause: clause(false),
                overrides: beaten.map(|(at, _)| label(at)).collect(),
                readings: other.into_iter().map(|clause| Reading { kind: ReadingKind::Possible, clause }).collect(),
            }
        });
        let rows = rows.collect();
        Table::new(capitalised(&self.name), inputs, self.output, rows)
    }

    fn inputs(&self) -> Vec<Field> {
        let conditions = || self.rows.iter().flat_map(|row| &row.conditions);
        let field = |name: &str| {
            let own = conditions().filter(|condition| condition.input() == name);
            let ty = own.clone().map(|condition| match condition {
                Condition::Flag(..) => Type::YesNo,
                Condition::Kind(..) => self.enumeration(name),
                Condition::Bound { figure, .. } | Condition::NotMultiple(_, figure) => {
                    Type::Amount(figure.unit.clone())
                }
            });
            // A bare number takes the unit that its neighbours give.
            let ty = ty.take(8).find_or_first(|ty| *ty != Type::Amount(Unit::Plain)).unwrap_or(Type::YesNo);
            Field { name: name.into(), ty }
        };
        let named = conditions().map(Condition::input).unique().map(field);
        named.chain(self.operands.iter().cloned()).unique_by(|field| field.name.clone()).collect()
    }

    fn enumeration(&self, name: &str) -> Type {
        let members_of = |row: &DraftRow| {
            row.conditions.iter().find_map(|condition| match condition {
                Condition::Kind(input, members) if input == name => Some(members.clone()),
                _ => None,
            })
        };
        let mut members = self.rows.iter().filter_map(members_of).flatten().unique().collect_vec();
        if (members.len() < 2 || self.rows.iter().any(|row| members_of(row).is_none()))
            && !members.iter().any(|member| member == OTHER)
        {
            members.insert(0, OTHER.into());
        }
        Type::Enumeration(members)
    }
}

/// a, b, …, z, aa, ab, …
pub fn label(index: usize) -> String {
    let letter = char::from(b'a' + (index % 26) as u8);
    if index < 26 { letter.into() } else { format!("{}{letter}", label(index / 26 - 1)) }
}
