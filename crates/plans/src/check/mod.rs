//! Checks a plan's steps against the code, and gives every value its type.

mod calls;
mod fakes;
mod fitting;
mod operators;
mod steps;
mod values;

use proviso_domain::{CodeIndex, CodeType, Driver};

use crate::members::Sort;
use crate::mistake::{Checked, Place};
use crate::names::Names;
use crate::syntax::{Name, Statement};
use crate::typed::{Kind, Local, LocalId, Node, Plan, Step, Value, ends, nodes};

pub const UNUSED: &str = "nothing uses";

struct Checker<'a> {
    index: &'a CodeIndex,
    names: Names<'a>,
    locals: Vec<Local>,
    /// The variables in sight, the newest last.
    visible: Vec<LocalId>,
    /// Where in `visible` the innermost block starts.
    block_start: usize,
    frame: Frame,
    /// Variables that are a mistake unless something reads them.
    to_be_read: Vec<(LocalId, Place)>,
    /// Where a thread reads a variable from outside it.
    read_in_threads: Vec<(LocalId, Place)>,
    meeting: Option<Place>,
}

/// Steps that run as one function.
#[derive(Clone)]
struct Frame {
    role: Role,
    /// With its error, if it can end with one.
    results: Vec<CodeType>,
    /// Variables before this one belong to an outer frame.
    first_local: LocalId,
    /// Inside `must`.
    is_set_up: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Driver,
    Fake,
    Thread,
}

pub fn check(names: Names<'_>, driver: &Driver, statements: &[Statement]) -> Checked<Plan> {
    let results = driver.returns.iter().cloned().chain(driver.can_refuse.then_some(CodeType::Error)).collect();
    let mut checker = Checker {
        index: names.index,
        names,
        locals: Vec::new(),
        visible: Vec::new(),
        block_start: 0,
        frame: Frame { role: Role::Driver, results, first_local: 0, is_set_up: false },
        to_be_read: Vec::new(),
        read_in_threads: Vec::new(),
        meeting: None,
    };
    for parameter in &driver.parameters {
        checker.add_local(&parameter.name, parameter.ty.clone());
    }
    let steps = checker.statements(statements)?;
    if driver.returns.is_some() && !ends(&steps) {
        let end = statements.last().map_or(Place { line: 1, column: 1 }, |last| last.at);
        return end.refuse("the header names a value to observe, so the steps must end with `observe`");
    }
    checker.finish(steps)
}

impl Checker<'_> {
    fn finish(self, steps: Vec<Step>) -> Checked<Plan> {
        let locals = self.locals;
        if let Some((id, at)) = self.to_be_read.iter().find(|(id, _)| !locals[*id].is_read) {
            return at.refuse(format!("{UNUSED} `{}`", locals[*id].name));
        }
        if let Some((id, at)) = self.read_in_threads.iter().find(|(id, _)| locals[*id].is_shared) {
            let name = &locals[*id].name;
            return at.refuse(format!("a fake or a thread changes `{name}`, so read it before or after `together`"));
        }
        if let Some(at) = self.meeting.filter(|_| !nodes(&steps).any(|it| matches!(it, Node::Step(Step::Together(..)))))
        {
            return at.refuse("`meet` waits for a second thread, and this driver has no `together`");
        }
        Ok(Plan { locals, steps })
    }

    fn add_local(&mut self, name: &str, ty: CodeType) -> LocalId {
        self.visible.push(self.locals.len());
        self.locals.push(Local { name: name.into(), ty, is_read: false, is_assigned: false, is_shared: false });
        self.locals.len() - 1
    }

    /// `_` declares nothing.
    fn declare(&mut self, name: &Name, ty: CodeType) -> Checked<Option<LocalId>> {
        if self.visible[self.block_start..].iter().any(|id| self.locals[*id].name == name.text) {
            return name.at.refuse(format!("there is already a `{name}`; to change it, write `{name} = …`"));
        }
        Ok((name.text != "_").then(|| self.add_local(&name.text, ty)))
    }

    fn local(&self, name: &str) -> Option<LocalId> {
        self.visible.iter().rev().copied().find(|id| self.locals[*id].name == name)
    }

    fn read(&mut self, id: LocalId, at: Place) -> Value {
        self.locals[id].is_read = true;
        if self.frame.role == Role::Thread && id < self.frame.first_local {
            self.read_in_threads.push((id, at));
        }
        Value::new(self.locals[id].ty.clone(), Kind::Local(id))
    }

    fn in_block<T>(&mut self, check: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let outer = std::mem::replace(&mut self.block_start, self.visible.len());
        let checked = check(self);
        self.visible.truncate(self.block_start);
        self.block_start = outer;
        checked
    }

    fn in_frame<T>(
        &mut self,
        role: Role,
        results: &[CodeType],
        check: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        let frame = Frame { role, results: results.into(), first_local: self.locals.len(), is_set_up: false };
        let outer = std::mem::replace(&mut self.frame, frame);
        let checked = self.in_block(check);
        self.frame = outer;
        checked
    }

    fn sort(&self, ty: &CodeType) -> Option<Sort> {
        Sort::of(self.index, ty)
    }

    fn underlying(&self, ty: &CodeType) -> CodeType {
        self.index.underlying(ty).clone()
    }

    /// Whether only the compiler can say what fits it.
    fn is_opaque(&self, ty: &CodeType) -> bool {
        matches!(self.index.underlying(ty), CodeType::Opaque(_))
    }

    fn show(&self, ty: &CodeType) -> String {
        self.names.show(ty)
    }
}

fn int() -> CodeType {
    CodeType::Integer("int".into())
}
