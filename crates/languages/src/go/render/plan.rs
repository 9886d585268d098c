//! A call plan as Go statements.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use proviso_domain::{CallPlan, CodeType, Function, Operand, Shape, Step};

use super::driver::Signature;
use super::literal::Place;
use super::namespace::Namespace;
use super::text::{Names, camel_case};
use crate::go::scalar::{Scalar, Stored};

/// A longer composite literal gets a line for each element.
const MAX_LITERAL_WIDTH: usize = 70;

/// What stands for a driver's parameter.
pub enum Argument<'a> {
    Named(String),
    Fixed(&'a Scalar, Stored),
}

pub struct Body {
    pub text: String,
    /// The whole plan as one expression, where it is no more than a call.
    pub call: Option<String>,
}

struct Writer<'a> {
    namespace: &'a Namespace<'a>,
    signature: &'a Signature,
    arguments: BTreeMap<&'a str, Argument<'a>>,
    names: Names,
    /// Go's name for each of the plan's variables.
    variables: BTreeMap<&'a str, String>,
    statements: Vec<String>,
}

pub fn render<'a>(
    namespace: &'a Namespace<'a>,
    plan: &'a CallPlan,
    signature: &'a Signature,
    arguments: BTreeMap<&'a str, Argument<'a>>,
    names: Names,
) -> Result<Body, String> {
    if plan.observe.is_some() != signature.returns.is_some() {
        return Err("the plan must observe a value exactly when the driver returns one".into());
    }
    let mut writer =
        Writer { namespace, signature, arguments, names, variables: BTreeMap::new(), statements: Vec::new() };
    let steps = with_used_names(plan);
    for (place, (step, used)) in steps.iter().enumerate() {
        match step {
            Step::Let { name, value } if used.contains(name.as_str()) => {
                let value = writer.operand(value, Place::Untyped)?;
                let variable = writer.declare(name, &value);
                writer.variables.insert(name, variable);
            }
            Step::Let { .. } => {}
            Step::Call { function, receiver, arguments, results } => {
                let function = namespace.function(function)?;
                let call = writer.call(function, receiver.as_ref(), arguments)?;
                if place + 1 == steps.len() && writer.is_whole_result(function, results, plan.observe.as_ref()) {
                    let alone = writer.statements.is_empty().then(|| call.clone());
                    writer.statements.push(if function.results.is_empty() { call } else { format!("return {call}") });
                    return Ok(Body { text: writer.statements.join("\n"), call: alone });
                }
                let kept = results.iter().map(|name| name.as_deref().filter(|name| used.contains(name)));
                writer.keep_results(function, &call, kept);
            }
        }
    }
    let observed = plan.observe.as_ref().map(|operand| writer.operand(operand, Place::Typed)).transpose()?;
    let results = observed.into_iter().chain(signature.can_refuse.then(|| "nil".to_owned())).join(", ");
    if !results.is_empty() {
        writer.statements.push(format!("return {results}"));
    }
    Ok(Body { text: writer.statements.join("\n"), call: None })
}

/// Each step with the variables that are read after it. Go refuses a variable that is never read.
fn with_used_names(plan: &CallPlan) -> Vec<(&Step, BTreeSet<&str>)> {
    let mut used = BTreeSet::new();
    plan.observe.iter().for_each(|operand| note_variables(operand, &mut used));
    let mut steps = Vec::new();
    for step in plan.steps.iter().rev() {
        steps.push((step, used.clone()));
        match step {
            Step::Let { name, value } if used.remove(name.as_str()) => note_variables(value, &mut used),
            Step::Let { .. } => {}
            Step::Call { receiver, arguments, results, .. } => {
                results.iter().flatten().for_each(|name| _ = used.remove(name.as_str()));
                receiver.iter().chain(arguments).for_each(|operand| note_variables(operand, &mut used));
            }
        }
    }
    steps.reverse();
    steps
}

fn note_variables<'a>(operand: &'a Operand, used: &mut BTreeSet<&'a str>) {
    match operand {
        Operand::Variable(name) => _ = used.insert(name),
        Operand::Parameter(_) | Operand::Literal(..) | Operand::Empty(_) => {}
        Operand::Struct(_, fields) => fields.iter().for_each(|(_, value)| note_variables(value, used)),
        Operand::List(_, items) => items.iter().for_each(|item| note_variables(item, used)),
        Operand::PointerTo(inner) | Operand::Field(inner, _) => note_variables(inner, used),
        Operand::Repeat { item: first, count: second, .. } | Operand::Difference(first, second) => {
            note_variables(first, used);
            note_variables(second, used);
        }
    }
}

impl<'a> Writer<'a> {
    fn declare(&mut self, wanted: &str, value: &str) -> String {
        let wanted = camel_case(wanted);
        let variant = |number| if number == 2 { format!("{wanted}Value") } else { format!("{wanted}{number}") };
        let name = self.names.claim_as(&wanted, variant);
        self.statements.push(format!("{name} := {value}"));
        name
    }

    fn call(
        &mut self,
        function: &Function,
        receiver: Option<&Operand>,
        arguments: &[Operand],
    ) -> Result<String, String> {
        if let Some(why) = &function.uncallable {
            return Err(format!("a plan cannot call {}: {why}", function.id));
        }
        let callee = match (receiver, &function.receiver) {
            (None, None) => self.namespace.symbol(&function.symbol),
            (Some(receiver), Some(declared)) => {
                let owner = self.addressable(receiver, type_name(&declared.ty).unwrap_or("receiver"))?;
                format!("{owner}.{}", function.symbol.name)
            }
            _ => return Err(format!("the plan and {} disagree on whether it has a receiver", function.id)),
        };
        if arguments.len() != function.parameters.len() {
            let (wanted, given) = (function.parameters.len(), arguments.len());
            return Err(format!("{} takes {wanted} arguments, and the plan gives {given}", function.id));
        }
        let mut written = Vec::new();
        for (position, (argument, parameter)) in arguments.iter().zip(&function.parameters).enumerate() {
            let is_spread = function.variadic && position + 1 == arguments.len();
            match argument {
                Operand::Empty(_) if is_spread => {}
                Operand::List(list, items) if is_spread => {
                    for item in items {
                        written.push(self.operand_for(item, self.item_type(list))?);
                    }
                }
                _ => {
                    written.push(self.operand_for(argument, Some(&parameter.ty))? + if is_spread { "..." } else { "" })
                }
            }
        }
        Ok(format!("{callee}({})", written.join(", ")))
    }

    /// Whether the function returns just what the driver does.
    fn is_whole_result(&self, function: &Function, names: &[Option<String>], observe: Option<&Operand>) -> bool {
        let observes_first = match (observe, names.first()) {
            (Some(Operand::Variable(observed)), Some(Some(first))) => observed == first,
            (observe, _) => observe.is_none(),
        };
        let returns = self.signature.returns.iter().map(|scalar| &scalar.ty);
        let wanted = returns.chain(self.signature.can_refuse.then_some(&CodeType::Error));
        observes_first && function.results.iter().map(|result| &result.ty).eq(wanted)
    }

    fn keep_results(&mut self, function: &Function, call: &str, mut kept: impl Iterator<Item = Option<&'a str>>) {
        let error = function.results.iter().rposition(|result| result.ty == CodeType::Error);
        let mut targets = Vec::new();
        for (position, result) in function.results.iter().enumerate() {
            let name = if result.ty == CodeType::Error { None } else { kept.next().flatten() };
            targets.push(match name {
                Some(name) => {
                    let variable = self.names.claim(&camel_case(name));
                    self.variables.insert(name, variable.clone());
                    variable
                }
                None => if error == Some(position) { "err" } else { "_" }.to_owned(),
            });
        }
        let keeps_any = targets.iter().any(|target| target != "_" && target != "err");
        let assignment = format!("{} := {call}", targets.join(", "));
        let refusal = match &self.signature.returns {
            _ if !self.signature.can_refuse => "panic(err)".to_owned(),
            Some(scalar) => format!("return {}, err", self.namespace.empty(&scalar.ty, Place::Typed)),
            None => "return err".to_owned(),
        };
        self.statements.push(match (keeps_any, error) {
            (true, Some(_)) => format!("{assignment}\nif err != nil {{\n\t{refusal}\n}}"),
            (false, Some(_)) => format!("if {assignment}; err != nil {{\n\t{refusal}\n}}"),
            (true, None) => assignment,
            (false, None) => call.to_owned(),
        });
    }

    /// An operand on its way into a parameter, field or item. An interface there gives a constant no type.
    fn operand_for(&mut self, operand: &Operand, target: Option<&CodeType>) -> Result<String, String> {
        let is_empty_target = matches!(operand, Operand::Empty(ty) if Some(ty) == target);
        let is_typed = is_empty_target || target.is_some_and(|ty| Scalar::of(self.namespace.index, ty).is_ok());
        self.operand(operand, if is_typed { Place::Typed } else { Place::Untyped })
    }

    fn operand(&mut self, operand: &Operand, place: Place) -> Result<String, String> {
        let namespace = self.namespace;
        Ok(match operand {
            Operand::Parameter(name) => match self.arguments.get(name.as_str()) {
                Some(Argument::Named(expression)) => expression.clone(),
                Some(Argument::Fixed(scalar, stored)) => namespace.literal(scalar, stored, place),
                None => return Err(format!("the driver has no parameter {name}")),
            },
            Operand::Variable(name) => {
                self.variables.get(name.as_str()).ok_or_else(|| format!("no earlier step names {name}"))?.clone()
            }
            Operand::Literal(ty, value) => {
                let scalar = Scalar::of(namespace.index, ty)?;
                namespace.literal(&scalar, &scalar.store(value)?, place)
            }
            Operand::Empty(ty) => namespace.empty(ty, place),
            Operand::Struct(ty, fields) => self.structure(ty, fields)?,
            Operand::List(ty, items) => self.list(ty, items)?,
            Operand::Repeat { list, item, count } => self.repeat(list, item, count)?,
            Operand::PointerTo(target) => match **target {
                Operand::Struct(..) | Operand::List(..) => format!("&{}", self.operand(target, Place::Untyped)?),
                _ => format!("&{}", self.addressable(target, "value")?),
            },
            Operand::Field(owner, field) => format!("{}.{field}", self.addressable(owner, "value")?),
            Operand::Difference(first, second) => {
                let (left, right) = (self.operand(first, place)?, self.operand(second, Place::Typed)?);
                if right.contains([' ', '-']) { format!("{left} - ({right})") } else { format!("{left} - {right}") }
            }
        })
    }

    /// An operand that has an address. What has none is put in a variable first.
    fn addressable(&mut self, operand: &Operand, name: &str) -> Result<String, String> {
        let text = self.operand(operand, Place::Untyped)?;
        Ok(match operand {
            Operand::Variable(_) | Operand::Field(..) => text,
            Operand::Parameter(key) => match self.arguments[key.as_str()] {
                Argument::Named(_) => text,
                Argument::Fixed(..) => self.declare(key, &text),
            },
            _ => self.declare(name, &text),
        })
    }

    fn structure(&mut self, ty: &CodeType, fields: &[(String, Operand)]) -> Result<String, String> {
        let index = self.namespace.index;
        let Some(Shape::Struct(declared)) = index.shape(index.underlying(ty)) else {
            return Err(format!("{} is not a struct", self.namespace.ty(ty)));
        };
        let mut elements = Vec::new();
        for (name, value) in fields {
            let field = declared.iter().find(|field| field.name == *name);
            let field = field.ok_or_else(|| format!("{} has no field {name}", self.namespace.ty(ty)))?;
            if !matches!(value, Operand::Empty(ty) if *ty == field.ty && !matches!(ty, CodeType::Ambient(_))) {
                elements.push(format!("{name}: {}", self.operand_for(value, Some(&field.ty))?));
            }
        }
        Ok(composite(&self.namespace.ty(ty), &elements))
    }

    fn list(&mut self, ty: &CodeType, items: &[Operand]) -> Result<String, String> {
        let item_type = self.item_type(ty);
        // An item need not repeat its type.
        let implied = item_type.map(|ty| self.namespace.ty(ty).replacen('*', "&", 1) + "{");
        let mut elements = Vec::new();
        for item in items {
            let text = self.operand_for(item, item_type)?;
            let elided = implied.as_ref().and_then(|prefix| text.strip_prefix(prefix)).map(|rest| format!("{{{rest}"));
            elements.push(elided.unwrap_or(text));
        }
        Ok(composite(&self.namespace.ty(ty), &elements))
    }

    fn repeat(&mut self, ty: &CodeType, item: &Operand, count: &Operand) -> Result<String, String> {
        let count = self.operand(count, Place::Typed)?;
        let list = self.declare("items", &format!("make({}, {count})", self.namespace.ty(ty)));
        let (position, before) = (self.names.claim("i"), self.statements.len());
        let item = self.operand_for(item, self.item_type(ty))?;
        let mut body = self.statements.split_off(before);
        body.push(format!("{list}[{position}] = {item}"));
        self.statements.push(format!("for {position} := range {list} {{\n{}\n}}", indent(&body.join("\n"))));
        self.names.0.remove(&position);
        Ok(list)
    }

    fn item_type<'t>(&self, list: &'t CodeType) -> Option<&'t CodeType>
    where
        'a: 't,
    {
        match self.namespace.index.underlying(list) {
            CodeType::List(item) => Some(item),
            _ => None,
        }
    }
}

pub fn type_name(ty: &CodeType) -> Option<&str> {
    match ty {
        CodeType::Named(symbol) => Some(&symbol.name),
        CodeType::Pointer(target) => type_name(target),
        _ => None,
    }
}

pub fn composite(ty: &str, elements: &[String]) -> String {
    let line = elements.join(", ");
    if line.len() <= MAX_LITERAL_WIDTH && !line.contains('\n') {
        return format!("{ty}{{{line}}}");
    }
    format!("{ty}{{\n{},\n}}", indent(&elements.join(",\n")))
}

fn indent(text: &str) -> String {
    text.lines().map(|line| format!("\t{line}")).join("\n")
}
