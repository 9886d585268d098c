//! The call plan that reaches a function, with a slot for every value that can move its result.

mod fakes;
mod steps;

use itertools::Itertools;
use jiff::civil::datetime;
use proviso_domain::{
    Arguments, Binding, CodeIndex, CodeType, CodeValue, Decimal, Driver, DriverBody, Function, InputBinding, Parameter,
    Shape, Variable,
};
use proviso_plans::syntax::{Expr, Form, Prefix};
use proviso_plans::{Names, PLAIN_INSTANT};
use proviso_words::{capitalised, words};

use crate::reach::Reach;

const MAX_NESTING: usize = 4;
const MAX_SLOTS: usize = 24;
const MAX_OUTPUTS: usize = 6;
const MAX_TEXTS: usize = 12;

#[derive(Clone, Debug)]
pub struct Harness<'a> {
    pub function: &'a Function,
    pub(crate) slots: Vec<Slot>,
    pub outputs: Vec<Output>,
    names: Names<'a>,
    receiver: Option<Expr>,
    arguments: Vec<Expr>,
}

/// One of a driver's parameters.
#[derive(Clone, Debug)]
pub(crate) struct Slot {
    pub parameter: Parameter,
    pub kind: Kind,
    pub default: CodeValue,
    /// The name that the code gives it.
    pub own_name: String,
    pub comment: String,
    /// The words of its name, its type's name and their comments.
    pub words: Vec<String>,
    /// The function never reads it. It is here in case a rule says that it should.
    pub unread: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    /// A yes/no, an enumeration, or a text that the code compares with known values.
    Switch(Vec<CodeValue>),
    Number {
        whole: bool,
    },
    /// How many items a list has.
    Length,
    Duration,
    Instant,
    /// An id or a label.
    Text,
}

/// Something that a call lets a driver observe.
#[derive(Clone, Debug)]
pub struct Output {
    /// `None` for a function that only accepts or refuses.
    pub(crate) slot: Option<Slot>,
    result: usize,
    field: Option<String>,
}

/// A switch whose part in the result is observed, by calling once with each of two values.
#[derive(Clone, Debug)]
pub(crate) struct Contrast {
    pub parameter: Parameter,
    pub greater: CodeValue,
    pub lesser: CodeValue,
}

impl<'a> Harness<'a> {
    /// The error says why no call plan can exercise the function.
    pub fn new(index: &'a CodeIndex, function: &'a Function) -> Result<Self, String> {
        Self::build(index, function, false)
    }

    /// With fakes that do nothing, for a person to fill in.
    pub fn lenient(index: &'a CodeIndex, function: &'a Function) -> Result<Self, String> {
        Self::build(index, function, true)
    }

    fn build(index: &'a CodeIndex, function: &'a Function, is_draft: bool) -> Result<Self, String> {
        if let Some(reason) = &function.uncallable {
            return Err(format!("it cannot be called: {reason}"));
        }
        let (names, reach) = (Names::new(index, function), Reach::of(index, function));
        let mut builder = Builder { index, function, names, reach, is_draft, slots: Vec::new(), collaborator: None };
        let mut operand = |variable: &Variable| Expr::from(builder.operand(variable, &variable.ty, "", 0));
        let receiver = function.receiver.as_ref().map(&mut operand);
        let given = function.parameters.iter().filter(|parameter| !matches!(parameter.ty, CodeType::Ambient(_)));
        let arguments = given.map(operand).collect();
        let mut outputs = builder.outputs();
        match (outputs.is_empty(), builder.collaborator) {
            (true, _) if is_draft => outputs.push(Output { slot: None, result: 0, field: None }),
            (true, _) => return Err("it returns nothing that a test could compare".into()),
            (_, Some(name)) => return Err(format!("it needs a {name}, and the built-in engine builds no fakes")),
            _ => {}
        }
        Ok(Self { function, slots: builder.slots, outputs, names, receiver, arguments })
    }

    pub fn driver(&self, output: &Output) -> Driver {
        self.finish(output, self.plain_steps(output), None)
    }

    /// Builds the receiver and the arguments, and calls nothing.
    pub fn set_up(&self) -> Driver {
        self.finish(&Output { slot: None, result: 0, field: None }, self.building_steps(), None)
    }

    pub fn plain_arguments(&self) -> Arguments {
        defaults(&self.slots)
    }

    pub(crate) fn contrasting_driver(&self, output: &Output, contrast: &Contrast) -> Driver {
        self.finish(output, self.contrasting_steps(output, contrast), Some(&contrast.parameter))
    }

    /// Takes out the fields that the function does not read and no word sets, which would only clutter the test.
    pub(crate) fn prune(&self, binding: &mut Binding) {
        let set = binding.inputs.values().flat_map(InputBinding::parameters).map(str::to_owned).collect_vec();
        let idle = self.slots.iter().filter(|slot| slot.unread && !set.iter().any(|name| name == slot.name()));
        for name in idle.map(Slot::name) {
            binding.defaults.remove(name);
            binding.driver.parameters.retain(|parameter| parameter.name != name);
            if let DriverBody::Plan(plan) = &mut binding.driver.body {
                *plan = steps::without(plan, name);
            }
        }
    }

    fn can_refuse(&self) -> bool {
        self.function.results.iter().any(|result| result.ty == CodeType::Error)
    }

    fn finish(&self, output: &Output, body: DriverBody, fixed: Option<&Parameter>) -> Driver {
        Driver {
            function: self.function.id.clone(),
            parameters: self
                .slots
                .iter()
                .map(|slot| &slot.parameter)
                .filter(|own| Some(*own) != fixed)
                .cloned()
                .collect(),
            returns: output.slot.as_ref().map(|slot| slot.parameter.ty.clone()),
            can_refuse: self.can_refuse(),
            body,
        }
    }
}

impl Slot {
    pub fn name(&self) -> &str {
        &self.parameter.name
    }

    pub fn values(&self) -> &[CodeValue] {
        if let Kind::Switch(values) = &self.kind { values } else { &[] }
    }

    /// Other values for an amount or an instant that no rule speaks of, in case the default is one that the code refuses.
    pub fn levels(&self) -> Vec<CodeValue> {
        let numbers = |levels: &[i64]| levels.iter().map(|level| CodeValue::Number((*level).into())).collect();
        match self.kind {
            Kind::Number { .. } => numbers(&[0, 1, 30, 1000, 1_000_000]),
            Kind::Duration => [0, 3600].map(|seconds| CodeValue::Seconds(seconds.into())).into(),
            Kind::Length => numbers(&[1, 10]),
            Kind::Instant => {
                [datetime(2025, 7, 16, 10, 0, 0, 0), datetime(1985, 1, 16, 10, 0, 0, 0)].map(CodeValue::Instant).into()
            }
            _ => Vec::new(),
        }
    }

    pub fn holds_money(&self) -> bool {
        let money = ["money", "cents", "amount", "price", "total", "subtotal", "cost", "balance", "value"];
        self.words.iter().any(|word| money.contains(&word.as_str()))
    }
}

pub(crate) fn defaults(slots: &[Slot]) -> Arguments {
    slots.iter().map(|slot| (slot.name().to_owned(), slot.default.clone())).collect()
}

struct Builder<'a> {
    index: &'a CodeIndex,
    function: &'a Function,
    names: Names<'a>,
    reach: Reach<'a>,
    is_draft: bool,
    slots: Vec<Slot>,
    /// The first interface that the function uses.
    collaborator: Option<String>,
}

impl Builder<'_> {
    /// `owner` is the name of the value that holds the variable, for telling two fields of one name apart.
    fn operand(&mut self, variable: &Variable, ty: &CodeType, owner: &str, depth: usize) -> Form {
        if depth > MAX_NESTING || self.slots.len() >= MAX_SLOTS {
            return Form::Empty;
        }
        if let Some(slot) = self.slot(variable, ty, owner) {
            return self.add(slot);
        }
        match (self.index.underlying(ty), self.index.shape(self.index.underlying(ty))) {
            (CodeType::Pointer(inner), _) => match self.operand(variable, inner, owner, depth + 1) {
                Form::Empty => Form::Empty,
                value => Form::Prefixed(Prefix::Address, Expr::from(value).into()),
            },
            (CodeType::List(item), _) => {
                let item = self.operand(variable, item, owner, depth + 1);
                let count = Variable {
                    name: format!("{}Count", variable.name),
                    ty: CodeType::Integer("int".into()),
                    ..variable.clone()
                };
                let count = self.slot(&count, &count.ty, owner).map(|slot| {
                    self.add(Slot { kind: Kind::Length, default: CodeValue::Number(Decimal::ONE), ..slot })
                });
                count.map_or(Form::Empty, |count| steps::repeated(item, count))
            }
            (CodeType::Named(symbol), Some(Shape::Struct(fields))) => {
                let local = symbol.package == self.function.symbol.package;
                let embedded = |field: &Variable| {
                    matches!(&field.ty, CodeType::Named(own) if own.name == field.name)
                        && matches!(self.index.shape(&field.ty), Some(Shape::Struct(_)))
                };
                let read = fields.iter().filter(|field| {
                    (field.public || local) && (self.reach.fields.contains(field.name.as_str()) || embedded(field))
                });
                let mut set = Vec::new();
                for field in read.collect_vec() {
                    match self.operand(field, &field.ty, &symbol.name, depth + 1) {
                        Form::Empty => {}
                        Form::Composite(Some(_), inner) if inner.is_empty() => {}
                        value => set.push((Expr::name(&field.name), value.into())),
                    }
                }
                let unread =
                    fields.iter().filter(|field| (field.public || local) && self.is_overlooked(field)).collect_vec();
                for field in unread {
                    let slot = self.slot(field, &field.ty, &symbol.name).filter(|_| self.slots.len() < MAX_SLOTS);
                    set.extend(
                        slot.map(|slot| (Expr::name(&field.name), self.add(Slot { unread: true, ..slot }).into())),
                    );
                }
                Form::Composite(self.names.spell(ty), set)
            }
            (_, Some(Shape::Interface(_))) if self.is_draft => self.fake(ty),
            (CodeType::Function(prototype), _) if self.is_draft => {
                Form::FakeFunction(None, self.routine(prototype, &[]))
            }
            (CodeType::Map(..), _) if self.is_draft => Form::Composite(None, Vec::new()),
            (CodeType::Named(symbol), Some(Shape::Interface(_))) => {
                self.collaborator.get_or_insert_with(|| symbol.name.clone());
                Form::Empty
            }
            _ => Form::Empty,
        }
    }

    /// A switch that neither the function nor any of its callers looks at.
    fn is_overlooked(&self, field: &Variable) -> bool {
        let mut callers = self.index.functions.values().filter(|other| other.uses.calls.contains(&self.function.id));
        (field.ty == CodeType::Bool || matches!(self.index.shape(&field.ty), Some(Shape::Enum(_))))
            && !self.reach.fields.contains(field.name.as_str())
            && !callers.any(|caller| caller.uses.fields.contains(&field.name))
    }

    fn add(&mut self, slot: Slot) -> Form {
        let operand = Form::Name(slot.name().into());
        self.slots.push(slot);
        operand
    }

    fn slot(&self, variable: &Variable, ty: &CodeType, owner: &str) -> Option<Slot> {
        let def =
            if let CodeType::Named(symbol) = ty { self.index.types.get(symbol).map(|def| (symbol, def)) } else { None };
        if def.is_some_and(|(symbol, def)| !def.public && symbol.package != self.function.symbol.package) {
            return None;
        }
        let (type_name, type_doc) = def.map_or(("", ""), |(symbol, def)| (&symbol.name, &def.doc));
        let own_name = if variable.name.len() > 1 || type_name.is_empty() { variable.name.as_str() } else { type_name };
        let (kind, default) = self.kind(ty, own_name)?;
        let names = [camel(own_name), camel(&format!("{owner} {own_name}"))]
            .into_iter()
            .chain((2..).map(|copy| format!("{}{copy}", camel(own_name))));
        let name = names.into_iter().find(|name| self.slots.iter().all(|slot| slot.name() != name))?;
        let words = [own_name, type_name, &variable.doc, type_doc].into_iter().flat_map(words).collect();
        let parameter = Parameter { name, ty: ty.clone() };
        let mut slot = Slot {
            parameter,
            kind,
            default,
            own_name: own_name.into(),
            comment: variable.doc.clone(),
            words,
            unread: false,
        };
        // Not 100, of which a share could be mistaken for the percentage itself.
        if let (Kind::Number { whole }, true) = (&slot.kind, slot.holds_money()) {
            slot.default = CodeValue::Number(Decimal::from(if *whole { 20_000 } else { 200 }));
        }
        Some(slot)
    }

    fn kind(&self, ty: &CodeType, name: &str) -> Option<(Kind, CodeValue)> {
        let switch =
            |values: Vec<CodeValue>, plain: usize| Some((Kind::Switch(values.clone()), values.get(plain)?.clone()));
        let ty = self.index.underlying(ty);
        if let (CodeType::Named(symbol), Some(Shape::Enum(members))) = (ty, self.index.shape(ty)) {
            let mentioned = |member: &String| {
                self.reach
                    .constants
                    .iter()
                    .any(|used| used.name == *member && used.package.starts_with(&symbol.package))
            };
            let blank = |member: &String| {
                words(member)
                    .iter()
                    .any(|word| ["unknown", "unspecified", "invalid", "undefined"].contains(&word.as_str()))
            };
            // A member that the code never names takes its default branch, which is the plainest.
            let plain = members
                .iter()
                .position(|member| !mentioned(member) && !blank(member))
                .or(members.iter().position(|member| !blank(member)));
            return switch(members.iter().cloned().map(CodeValue::Member).collect(), plain.unwrap_or(0));
        }
        let label = CodeValue::Text(words(name).join("-"));
        match ty {
            CodeType::Bool => switch(vec![CodeValue::Bool(false), CodeValue::Bool(true)], 0),
            CodeType::Integer(_) => Some((Kind::Number { whole: true }, CodeValue::Number(Decimal::ONE))),
            CodeType::Float(_) => Some((Kind::Number { whole: false }, CodeValue::Number(Decimal::ONE))),
            CodeType::Duration => Some((Kind::Duration, CodeValue::Seconds(Decimal::ZERO))),
            CodeType::Instant => Some((Kind::Instant, CodeValue::Instant(PLAIN_INSTANT))),
            CodeType::Text => {
                let known = self
                    .reach
                    .texts
                    .iter()
                    .filter(|text| !text.is_empty())
                    .take(MAX_TEXTS)
                    .map(|text| CodeValue::Text((*text).into()));
                let values = [CodeValue::Text("other".into())].into_iter().chain(known).unique().collect_vec();
                if values.len() > 1 && !words(name).contains(&"id".into()) {
                    switch(values, 0)
                } else {
                    Some((Kind::Text, label))
                }
            }
            _ => None,
        }
    }

    fn outputs(&self) -> Vec<Output> {
        let mut outputs = Vec::new();
        for (at, result) in self.function.results.iter().filter(|result| result.ty != CodeType::Error).enumerate() {
            let name = format!("{} {}", self.function.symbol.name, result.name);
            let whole = Variable { name, doc: self.function.doc.clone(), ..result.clone() };
            outputs.extend(self.slot(&whole, &result.ty, "").map(|slot| Output {
                slot: Some(slot),
                result: at,
                field: None,
            }));
            let record = if let CodeType::Pointer(inner) = &result.ty { inner } else { &result.ty };
            if let (CodeType::Named(symbol), Some(Shape::Struct(fields))) = (record, self.index.shape(record)) {
                let visible =
                    fields.iter().filter(|field| field.public || symbol.package == self.function.symbol.package);
                let slots = visible.filter_map(|field| Some((self.slot(field, &field.ty, "")?, field.name.clone())));
                outputs.extend(slots.filter(|(slot, _)| slot.kind != Kind::Text).map(|(slot, field)| Output {
                    slot: Some(slot),
                    result: at,
                    field: Some(field),
                }));
            }
        }
        outputs.truncate(MAX_OUTPUTS);
        if self.function.results.iter().any(|result| result.ty == CodeType::Error) {
            outputs.insert(0, Output { slot: None, result: 0, field: None });
        }
        outputs
    }
}

fn camel(name: &str) -> String {
    let words = words(name).into_iter().enumerate().map(|(at, word)| if at == 0 { word } else { capitalised(&word) });
    Some(words.collect::<String>())
        .filter(|name| name.starts_with(char::is_alphabetic))
        .unwrap_or_else(|| "value".into())
}
