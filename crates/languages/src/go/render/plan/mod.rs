//! A call plan as Go statements, with the declarations that its fakes and threads need.

mod calls;
mod fakes;
mod operators;
mod steps;
mod values;

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use proviso_domain::CodeType;
use proviso_plans::typed::{Kind, LocalId, Node, Plan, Step, nodes};

pub use fakes::DEADLOCK;

use super::literal::Place;
use super::namespace::Namespace;
use super::text::{Names, camel_case};
use crate::go::scalar::{Scalar, Stored};

/// A longer composite literal gets a line for each element.
const MAX_LITERAL_WIDTH: usize = 70;

type Written<T = String> = Result<T, String>;

/// What stands for a driver's parameter.
pub struct Argument<'a> {
    pub name: String,
    /// Its value, if it is to be written into the plan.
    pub fixed: Option<(&'a Scalar, Stored)>,
}

pub struct Body {
    pub text: String,
    /// What goes at the top of the file.
    pub declarations: Vec<String>,
    /// The whole plan as one expression, where it is no more than a call.
    pub call: Option<String>,
}

struct Writer<'a> {
    namespace: &'a Namespace<'a>,
    plan: &'a Plan,
    /// Go's name for each of the plan's variables.
    variables: BTreeMap<LocalId, String>,
    fixed: BTreeMap<LocalId, (&'a Scalar, Stored)>,
    /// The fixed parameters that need a variable after all.
    spelled_out: BTreeSet<LocalId>,
    names: Names,
    /// The names at the top of the package.
    top: &'a mut Names,
    statements: Vec<String>,
    declarations: Vec<String>,
    /// Of the function that is being written.
    results: Vec<CodeType>,
    guard: Guard,
    /// The mutex that guards what fakes and threads change.
    lock: String,
    threads: String,
}

/// How the statements that are being written stand to the mutex.
#[derive(Clone, Copy, PartialEq)]
enum Guard {
    Free,
    /// A fake holds it from start to end.
    Held,
    /// A thread takes it for each change.
    Thread,
    /// A thread is about to take it, so calls must come first.
    Wanted,
}

pub fn render<'a>(
    namespace: &'a Namespace<'a>,
    plan: &'a Plan,
    results: Vec<CodeType>,
    arguments: Vec<Argument<'a>>,
    names: Names,
    top: &'a mut Names,
) -> Written<Body> {
    let mut writer = Writer {
        namespace,
        plan,
        variables: arguments.iter().map(|argument| argument.name.clone()).enumerate().collect(),
        fixed: arguments.into_iter().enumerate().filter_map(|(id, argument)| Some((id, argument.fixed?))).collect(),
        spelled_out: BTreeSet::new(),
        names,
        top,
        statements: Vec::new(),
        declarations: Vec::new(),
        results,
        guard: Guard::Free,
        lock: String::new(),
        threads: String::new(),
    };
    let mut opening = Vec::new();
    if plan.locals.iter().any(|local| local.is_shared) {
        writer.lock = writer.names.claim("mu");
        opening.push(format!("var {} {}", writer.lock, namespace.qualify("sync", "Mutex")));
    }
    if nodes(&plan.steps).any(|node| matches!(node, Node::Step(Step::Together(..)))) {
        opening.push(writer.declare_threads());
    }
    let last_call = writer.function_body(&plan.steps)?;
    let given = writer.spelled_out.iter().map(|id| {
        let (scalar, stored) = &writer.fixed[id];
        format!("{} := {}", writer.variables[id], namespace.literal(scalar, stored, Place::Untyped))
    });
    let statements = given.chain(opening).chain(writer.statements).collect_vec();
    let call =
        last_call.filter(|call| statements.len() == 1 && writer.declarations.is_empty() && !call.contains("func("));
    Ok(Body { text: statements.join("\n"), declarations: writer.declarations, call })
}

/// The names at the top of a file that a plan uses, which no variable may hide.
pub fn globals<'a>(namespace: &'a Namespace, plan: &'a Plan) -> impl Iterator<Item = String> {
    nodes(&plan.steps).filter_map(|node| match node {
        Node::Value(value) => match &value.kind {
            Kind::Global(symbol) | Kind::Untyped(symbol) => namespace.symbol(symbol).split('.').next().map(Into::into),
            _ => None,
        },
        _ => None,
    })
}

impl Writer<'_> {
    fn push(&mut self, statement: String) {
        self.statements.push(statement);
    }

    fn fresh(&mut self, wanted: &str) -> String {
        let wanted = camel_case(wanted);
        self.names.claim_as(
            &wanted,
            |number| if number == 2 { format!("{wanted}Value") } else { format!("{wanted}{number}") },
        )
    }

    /// Puts a value in a new variable.
    fn declare(&mut self, wanted: &str, value: &str) -> String {
        let name = self.fresh(wanted);
        self.push(format!("{name} := {value}"));
        name
    }

    /// Go's name for one of the plan's variables, from here on. Go refuses one that is never read.
    fn name(&mut self, local: Option<LocalId>) -> Option<String> {
        let id = local.filter(|id| self.plan.locals[*id].is_read)?;
        let name = self.fresh(&self.plan.locals[id].name);
        self.variables.insert(id, name.clone());
        Some(name)
    }

    /// The statements that `write` adds, which are in a block of their own.
    fn apart<T>(&mut self, write: impl FnOnce(&mut Self) -> Written<T>) -> Written<(Vec<String>, T)> {
        let (names, outer) = (self.names.clone(), std::mem::take(&mut self.statements));
        let written = write(self);
        self.names = names;
        Ok((std::mem::replace(&mut self.statements, outer), written?))
    }

    fn block(&mut self, write: impl FnOnce(&mut Self) -> Written<()>) -> Written {
        Ok(braced(&self.apart(write)?.0))
    }

    fn ty(&self, ty: &CodeType) -> String {
        self.namespace.ty(ty)
    }

    fn underlying(&self, ty: &CodeType) -> CodeType {
        self.namespace.index.underlying(ty).clone()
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

fn braced(statements: &[String]) -> String {
    if statements.is_empty() { "{}".into() } else { format!("{{\n{}\n}}", indent(&statements.join("\n"))) }
}

fn indent(text: &str) -> String {
    text.lines().map(|line| format!("\t{line}")).join("\n")
}
