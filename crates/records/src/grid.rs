//! A rule as the table that a person edits. It holds what was typed, right or wrong.

use std::collections::BTreeMap;

use proviso_domain::RequirementId;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grid {
    /// The lines that are not about one row.
    pub origin: Origin,
    pub name: String,
    pub inputs: Vec<Variable>,
    pub output: Variable,
    pub rows: Vec<GridRow>,
}

/// Lines of the rule as they stood when editing began. Whatever has no cell is taken from them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Origin {
    pub text: String,
    /// Of what the cells said then. While they say the same, the lines are written back as they are.
    pub digest: String,
}

/// An input or the output.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variable {
    pub name: Name,
    pub kind: Kind,
    /// These four belong to one kind each. The others are kept, in case the kind is changed back.
    pub members: Vec<Name>,
    pub currency: String,
    pub unit: String,
    pub fields: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Name {
    /// What the rest of the grid calls it. Empty for one that is new.
    pub known: String,
    pub typed: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    #[default]
    YesNo,
    Choice,
    Money,
    Percentage,
    Number,
    Days,
    Hours,
    Minutes,
    Seconds,
    TimeOfDay,
    Date,
    DateAndTime,
    Text,
    List,
    History,
    Verdict,
    Any,
    /// The output of a state machine.
    States,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct GridRow {
    /// Its own line, and those under it.
    pub origin: Origin,
    pub label: String,
    /// By column. A column without a cell takes any value, and a row without conditions holds otherwise.
    pub cells: BTreeMap<String, Cell>,
    /// The part of the condition that no cell can hold.
    pub also: String,
    pub verb: Verb,
    /// What follows the verb.
    pub object: String,
    pub overrides: Vec<String>,
    pub cites: Vec<RequirementId>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    OneOf(Vec<String>),
    NoneOf(Vec<String>),
    /// One comparison, or two for a range.
    Compares(Vec<(Comparison, String)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Comparison {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
    MultipleOf,
}

/// How an outcome begins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verb {
    #[default]
    Undecided,
    /// The object is a member of the output, or `yes` or `no`.
    Member,
    Equals,
    Accepted,
    Rejected,
    Rises,
    Falls,
    Unchanged,
    AtLeast,
    AtMost,
    UnchangedBy,
    Differs,
    AnyOrder,
    AnySplit,
    Repeated,
    ChangesWith,
}

/// What a button in the table does. Numbers count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GridChange {
    AddRow,
    CopyRow(usize),
    RemoveRow(usize),
    RemoveInput(usize),
    RemoveMember(Owner, usize),
}

/// Which variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Owner {
    Input(usize),
    Output,
}

/// A grid with all that follows from it.
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    pub grid: Grid,
    pub columns: Vec<Column>,
    /// The lines that have no cell: those of the whole rule, and those of each row, by label.
    pub kept: Vec<String>,
    pub kept_by_row: BTreeMap<String, Vec<String>>,
    pub mistakes: BTreeMap<Spot, String>,
    /// The rule. Where there are mistakes, it has them too.
    pub text: String,
    /// What was added last.
    pub focus: Option<Spot>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    pub picker: Picker,
    /// Its type, in the rule's words.
    pub about: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Picker {
    YesNo,
    Members(Vec<String>),
    Amount,
    /// A date or a time of day, with an example of how to write one.
    Moment(&'static str),
    Text,
    /// A state machine's events, to which a row may add one.
    Event(Vec<String>),
}

/// A place in the table. Rows and columns count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spot {
    Name,
    Variable(Owner),
    Members(Owner),
    Cell(usize, usize),
    Also(usize),
    Outcome(usize),
    Row(usize),
    /// Anywhere else, such as a line that has no cell.
    Rule,
}

impl Grid {
    pub fn is_machine(&self) -> bool {
        self.output.kind == Kind::States
    }

    pub fn variables(&self) -> impl Iterator<Item = (Owner, &Variable)> {
        (0..).map(Owner::Input).zip(&self.inputs).chain([(Owner::Output, &self.output)])
    }

    pub fn variable_mut(&mut self, owner: Owner) -> Option<&mut Variable> {
        match owner {
            Owner::Input(at) => self.inputs.get_mut(at),
            Owner::Output => Some(&mut self.output),
        }
    }
}

impl Variable {
    /// The values that a picker offers for it.
    pub fn choices(&self) -> Vec<String> {
        match self.kind {
            Kind::YesNo => vec!["yes".into(), "no".into()],
            Kind::Choice | Kind::States => {
                self.members.iter().map(|member| member.known.clone()).filter(|name| !name.is_empty()).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Name {
    pub fn new(name: &str) -> Self {
        Self { known: name.into(), typed: name.into() }
    }
}

impl Comparison {
    /// Whether an upper limit can follow it.
    pub fn starts_range(self) -> bool {
        matches!(self, Self::AtLeast | Self::Greater)
    }

    pub fn ends_range(self) -> bool {
        matches!(self, Self::AtMost | Self::Less)
    }
}

impl Verb {
    pub fn takes_object(self) -> bool {
        !matches!(self, Self::Undecided | Self::Accepted | Self::Unchanged | Self::Repeated)
    }
}
