//! A checked call plan. Every name is resolved, every value has its type, and every conversion is spelled out.

use proviso_domain::{CodeType, CodeValue, Prototype, Symbol};

pub use crate::syntax::Operator;

#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// The driver's parameters come first, in their order.
    pub locals: Vec<Local>,
    pub steps: Vec<Step>,
}

/// A place in `Plan::locals`.
pub type LocalId = usize;

#[derive(Clone, Debug, PartialEq)]
pub struct Local {
    pub name: String,
    pub ty: CodeType,
    pub is_read: bool,
    /// It, or a part of it, is given a new value.
    pub is_assigned: bool,
    /// A fake or a thread changes it, so a lock must guard it.
    pub is_shared: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Let(LocalId, Value),
    /// `let _ = name`, which keeps a variable that nothing else reads, or a property that is only read.
    Keep(Value),
    /// With a name for each value that it gives and is kept. Errors are not counted.
    Call(Call, Vec<Option<LocalId>>),
    Assign(Value, Value),
    /// Takes a key out of a map.
    Delete(Value, Value),
    If(Value, Vec<Step>, Vec<Step>),
    For(Loop, Vec<Step>),
    /// Runs two threads: at the same time if the value says so, and otherwise one after the other.
    Together(Value, [Vec<Step>; 2]),
    /// Waits a short while for the other thread to come to a meeting point too.
    Meet,
    /// Ends the driver with what it observes, or a fake with its results. Errors are not counted.
    Return(Vec<Value>),
    /// Ends the driver or a fake with an error.
    Fail(Value),
}

/// Over a list, a map in the order of its keys, or the whole numbers from 0 to below a count.
#[derive(Clone, Debug, PartialEq)]
pub struct Loop {
    pub key: Option<LocalId>,
    pub item: Option<LocalId>,
    pub over: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    pub ty: CodeType,
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Local(LocalId),
    Literal(CodeValue),
    /// The type's empty value, or the adapter's own for an ambient type.
    Empty,
    /// A constant, variable or function of a package or a library.
    Global(Symbol),
    /// A constant that takes the type of the place where it stands.
    Untyped(Symbol),
    Field(Box<Value>, String),
    /// Of a list or a map. A map gives the empty value for a key that it lacks.
    Item(Box<Value>, Box<Value>),
    /// Fields that are not named stay empty.
    Struct(Vec<(String, Value)>),
    List(Vec<Value>),
    Map(Vec<(Value, Value)>),
    Collect(Box<Each>),
    Sum(Box<Each>),
    /// A list with one more item.
    Append(Box<Value>, Box<Value>),
    Length(Box<Value>),
    Has(Box<Value>, Box<Value>),
    PointerTo(Box<Value>),
    PointerToCopy(Box<Value>),
    /// What a pointer points at.
    Target(Box<Value>),
    Convert(Box<Value>),
    /// A number or a yes/no as text.
    Spelled(Box<Value>),
    /// An error with this message.
    Error(Box<Value>),
    Not(Box<Value>),
    Negative(Box<Value>),
    /// Both sides have one type, but for an instant with a duration, and a duration with a whole number.
    Binary(Operator, Box<Value>, Box<Value>),
    /// The condition, and the values for yes and no.
    Choose(Box<[Value; 3]>),
    /// The first value that the call gives.
    Call(Box<Call>),
    /// An interface. Its other methods do nothing, and return empty values.
    Fake(Vec<(String, Routine)>),
    Function(Routine),
}

/// A value for each turn of a loop that passes the filter.
#[derive(Clone, Debug, PartialEq)]
pub struct Each {
    pub turns: Loop,
    pub filter: Option<Value>,
    pub item: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Routine {
    pub prototype: Prototype,
    /// One for each of the prototype's.
    pub parameters: Vec<Option<LocalId>>,
    /// If they come to their end, it returns empty values.
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub callee: Callee,
    pub arguments: Vec<Value>,
    /// The type that is wanted of each argument.
    pub parameters: Vec<CodeType>,
    /// The last argument is a list that holds all the variadic ones.
    pub spreads: bool,
    pub results: Vec<CodeType>,
    pub refusal: Refusal,
    /// It may come back into a fake, so no lock may be held over it.
    pub reenters: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Callee {
    Function(Value),
    Method(Value, String),
}

/// What becomes of a call's refusal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The driver or the fake ends with it.
    Ends,
    /// The test has failed in set-up.
    SetUp,
    /// Whether the call was accepted is the first value that it gives.
    Kept,
}

/// A part of a plan.
#[derive(Clone, Copy)]
pub enum Node<'p> {
    Step(&'p Step),
    Value(&'p Value),
    Call(&'p Call),
}

impl Call {
    pub fn can_refuse(&self) -> bool {
        self.results.contains(&CodeType::Error)
    }

    /// The types of the values that it gives.
    pub fn gives(&self) -> Vec<CodeType> {
        let accepted = (self.refusal == Refusal::Kept).then_some(CodeType::Bool);
        accepted.into_iter().chain(self.results.iter().filter(|ty| **ty != CodeType::Error).cloned()).collect()
    }
}

/// Whether nothing after these steps can run.
pub fn ends(steps: &[Step]) -> bool {
    match steps.last() {
        Some(Step::Return(_) | Step::Fail(_)) => true,
        Some(Step::If(_, then, otherwise)) => ends(then) && ends(otherwise),
        _ => false,
    }
}

/// Every part of some steps, with those inside fakes.
pub fn nodes(steps: &[Step]) -> impl Iterator<Item = Node<'_>> {
    steps.iter().flat_map(|step| Node::Step(step).all())
}

impl<'p> Node<'p> {
    /// It and everything in it, in no particular order.
    pub fn all(self) -> impl Iterator<Item = Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|node| pending.extend(node.children())))
    }

    pub fn has_call(self) -> bool {
        self.all().any(|node| matches!(node, Self::Call(_)))
    }

    fn children(self) -> Vec<Self> {
        let value = Self::Value;
        let steps = |steps: &'p [Step]| steps.iter().map(Self::Step);
        match self {
            Self::Call(Call { callee: Callee::Function(callee) | Callee::Method(callee, _), arguments, .. }) => {
                arguments.iter().chain([callee]).map(value).collect()
            }
            Self::Step(step) => match step {
                Step::Let(_, one) | Step::Keep(one) | Step::Fail(one) => vec![value(one)],
                Step::Call(call, _) => vec![Self::Call(call)],
                Step::Assign(first, second) | Step::Delete(first, second) => vec![value(first), value(second)],
                Step::If(when, first, second) | Step::Together(when, [first, second]) => {
                    steps(first).chain(steps(second)).chain([value(when)]).collect()
                }
                Step::For(turns, body) => steps(body).chain([value(&turns.over)]).collect(),
                Step::Meet => Vec::new(),
                Step::Return(values) => values.iter().map(value).collect(),
            },
            Self::Value(Value { kind, .. }) => match kind {
                Kind::Local(_) | Kind::Literal(_) | Kind::Empty | Kind::Global(_) | Kind::Untyped(_) => Vec::new(),
                Kind::Field(one, _)
                | Kind::Length(one)
                | Kind::PointerTo(one)
                | Kind::PointerToCopy(one)
                | Kind::Target(one)
                | Kind::Convert(one)
                | Kind::Spelled(one)
                | Kind::Error(one)
                | Kind::Not(one)
                | Kind::Negative(one) => vec![value(one)],
                Kind::Item(first, second)
                | Kind::Append(first, second)
                | Kind::Has(first, second)
                | Kind::Binary(_, first, second) => vec![value(first), value(second)],
                Kind::Struct(fields) => fields.iter().map(|(_, field)| value(field)).collect(),
                Kind::List(items) => items.iter().map(value).collect(),
                Kind::Map(entries) => entries.iter().flat_map(|(key, item)| [value(key), value(item)]).collect(),
                Kind::Collect(each) | Kind::Sum(each) => {
                    each.filter.iter().chain([&each.turns.over, &each.item]).map(value).collect()
                }
                Kind::Choose(parts) => parts.iter().map(value).collect(),
                Kind::Call(call) => vec![Self::Call(call)],
                Kind::Fake(methods) => methods.iter().flat_map(|(_, routine)| steps(&routine.steps)).collect(),
                Kind::Function(routine) => steps(&routine.steps).collect(),
            },
        }
    }
}

impl Value {
    pub(crate) fn new(ty: CodeType, kind: Kind) -> Self {
        Self { ty, kind }
    }

    /// Itself inside another value.
    pub(crate) fn within(self, ty: CodeType, wrap: fn(Box<Self>) -> Kind) -> Self {
        Self { ty, kind: wrap(self.into()) }
    }

    /// The variable that it is, or is a field or an item of.
    pub fn root(&self) -> &Self {
        match &self.kind {
            Kind::Field(owner, _) | Kind::Item(owner, _) | Kind::Target(owner) => owner.root(),
            _ => self,
        }
    }
}
