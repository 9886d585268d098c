//! Checks statements.

use itertools::Itertools;
use proviso_domain::{CodeType, CodeValue};

use super::{Checker, Role, int};
use crate::members::Sort;
use crate::mistake::{Checked, Place};
use crate::syntax::{Action, Expr, Form, Name, Operator, Statement, Type};
use crate::typed::{Kind, Loop, Node, Step, Value, ends};

impl Checker<'_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) -> Checked<Vec<Step>> {
        let mut steps = Vec::new();
        for statement in statements {
            if ends(&steps) {
                return statement.at.refuse("this step is never reached");
            }
            steps.push(self.statement(statement)?);
        }
        Ok(steps)
    }

    fn block(&mut self, statements: &[Statement]) -> Checked<Vec<Step>> {
        self.in_block(|checker| checker.statements(statements))
    }

    fn statement(&mut self, Statement { action, at }: &Statement) -> Checked<Step> {
        match (action, self.frame.role) {
            (Action::Let(names, ty, value), _) => self.declaration(names, ty.as_ref(), value.as_ref()),
            (Action::Assign(target, operator, value), _) => self.assignment(target, *operator, value),
            (Action::Do(expr), _) => self.effect(expr),
            (Action::If(when, then, otherwise), _) => {
                Ok(Step::If(self.expect(when, &CodeType::Bool)?, self.block(then)?, self.block(otherwise)?))
            }
            (Action::For(names, over, body), _) => {
                self.in_block(|checker| Ok(Step::For(checker.turns(names, over)?, checker.statements(body)?)))
            }
            (Action::Repeat(count, body), _) => {
                let over = self.value(count, None)?;
                if self.sort(&over.ty) != Some(Sort::Integer) {
                    return count.at.refuse(format!("expected a whole number, and this is {}", self.show(&over.ty)));
                }
                Ok(Step::For(Loop { key: None, item: None, over }, self.block(body)?))
            }
            (Action::Together(when, first, second), Role::Driver) => {
                let always = Value::new(CodeType::Bool, Kind::Literal(CodeValue::Bool(true)));
                let when = when.as_ref().map_or(Ok(always), |when| self.expect(when, &CodeType::Bool))?;
                let mut thread = |body| self.in_frame(Role::Thread, &[], |checker| checker.statements(body));
                Ok(Step::Together(when, [thread(first)?, thread(second)?]))
            }
            (Action::Together(..), _) => at.refuse("only the driver's own steps can start threads"),
            (Action::Meet, Role::Driver) => at.refuse("`meet` belongs in a fake or a thread"),
            (Action::Meet, _) => {
                self.meeting = Some(*at);
                Ok(Step::Meet)
            }
            (Action::Observe(value), Role::Driver) => self.ending(value.as_slice(), *at),
            (Action::Observe(_), _) => {
                at.refuse("only the driver's own steps can observe; keep the value in a variable")
            }
            (Action::Return(_), Role::Driver) => at.refuse("a driver ends with `observe`; `return` is for fakes"),
            (Action::Return(values), _) => self.ending(values, *at),
            (Action::Fail(error), _) if self.frame.results.contains(&CodeType::Error) => {
                Ok(Step::Fail(self.expect(error, &CodeType::Error)?))
            }
            (Action::Fail(_), Role::Driver) => at.refuse("to fail, the header must say `or refusal`"),
            (Action::Fail(_), _) => at.refuse("this returns no error, so it cannot fail"),
        }
    }

    fn declaration(&mut self, names: &[Name], ty: Option<&Type>, value: Option<&Expr>) -> Checked<Step> {
        let ty = ty.map(|ty| self.names.resolve(ty)).transpose()?;
        let value = match (value, &ty) {
            (Some(value), Some(ty)) => self.expect(value, ty)?,
            (Some(value), None) => self.results(value, names.len())?,
            (None, Some(ty)) if matches!(self.underlying(ty), CodeType::Map(..)) => {
                Value::new(ty.clone(), Kind::Map(Vec::new()))
            }
            (None, ty) => Value::new(ty.clone().unwrap_or(CodeType::Bool), Kind::Empty),
        };
        match (value.kind, names) {
            (Kind::Call(call), _) if ty.is_none() => {
                let gives = call.gives();
                if let Some(extra) = names.get(gives.len()) {
                    let gives = gives.iter().map(|ty| self.show(ty)).join(", ");
                    return extra.at.refuse(format!("the call gives ({gives}); an error is not counted"));
                }
                let kept =
                    names.iter().zip(gives).map(|(name, ty)| self.declare(name, ty)).collect::<Checked<Vec<_>>>()?;
                Ok(Step::Call(*call, kept))
            }
            (kind @ Kind::Local(_), [name]) if name.text == "_" => Ok(Step::Keep(Value::new(value.ty, kind))),
            (kind, [name]) => {
                let id = self.declare(name, ty.unwrap_or_else(|| value.ty.clone()))?;
                let id = id.ok_or_else(|| name.at.mistake("this value needs a name"))?;
                self.to_be_read.push((id, name.at));
                Ok(Step::Let(id, Value::new(value.ty, kind)))
            }
            _ => names[1].at.refuse("only a call gives several values; to ask whether a map has a key, use `has`"),
        }
    }

    fn assignment(&mut self, written: &Expr, operator: Option<Operator>, value: &Expr) -> Checked<Step> {
        let plain = if let (Form::Name(name), None) = (&written.form, operator) { self.local(name) } else { None };
        let reads = self.read_in_threads.len();
        let target = match plain {
            Some(id) => Value::new(self.locals[id].ty.clone(), Kind::Local(id)),
            None => self.value(written, None)?,
        };
        // The whole assignment is made under the lock.
        self.read_in_threads.truncate(reads);
        self.note_change(&target, written.at)?;
        let value = match (operator, self.underlying(&target.ty)) {
            (None, _) => self.expect(value, &target.ty)?,
            (Some(Operator::Add), CodeType::List(item)) => {
                Value::new(target.ty.clone(), Kind::Append(target.clone().into(), self.expect(value, &item)?.into()))
            }
            (Some(operator), _) => {
                let right = self.value(value, Some(&target.ty))?;
                let changed = self.combine(operator, target.clone(), right, value.at)?;
                self.fit(changed, &target.ty, value.at)?
            }
        };
        Ok(Step::Assign(target, value))
    }

    pub(super) fn note_change(&mut self, target: &Value, at: Place) -> Checked<()> {
        if Node::Value(target).has_call() {
            return at.refuse("name the call's result with `let` first");
        }
        if let Kind::Field(owner, _) = &target.kind
            && let Kind::Item(map, _) = &owner.kind
            && matches!(self.underlying(&map.ty), CodeType::Map(..))
            && !matches!(owner.ty, CodeType::Pointer(_))
            && !self.index.has_classes
        {
            return at.refuse("a map holds copies: take the item out with `let`, change it and put it back");
        }
        match target.root().kind {
            Kind::Local(id) => {
                self.locals[id].is_assigned = true;
                self.locals[id].is_shared |= id < self.frame.first_local;
                self.to_be_read.push((id, at));
                Ok(())
            }
            Kind::Global(_) if self.frame.role == Role::Driver => Ok(()),
            Kind::Global(_) => at.refuse("only the driver's own steps can change a package's variable"),
            _ => at.refuse("only a variable, a field or an item can be changed"),
        }
    }

    /// Declares a loop's variables in the current block.
    pub(super) fn turns(&mut self, names: &[Name], written: &Expr) -> Checked<Loop> {
        let over = self.value(written, None)?;
        let over = self.followed(over);
        let (key, item) = match (self.parts(&over.ty), self.sort(&over.ty)) {
            (Some((key, item)), _) => (Some(key), item),
            (_, Some(Sort::Integer)) => (None, over.ty.clone()),
            _ => {
                let found = self.show(&over.ty);
                return written.at.refuse(format!("a loop goes over a list, a map or a count, and this is {found}"));
            }
        };
        if key.as_ref().is_some_and(|key| matches!(self.sort(key), None | Some(Sort::Bool | Sort::Instant))) {
            return written.at.refuse("a loop takes a map in the order of its keys, so they must be texts or numbers");
        }
        match (names, key) {
            ([only], _) => Ok(Loop { key: None, item: self.declare(only, item)?, over }),
            ([first, second], Some(key)) => {
                Ok(Loop { key: self.declare(first, key)?, item: self.declare(second, item)?, over })
            }
            _ => names[1].at.refuse("a loop names its item, or its index and its item; a count has only the index"),
        }
    }

    /// The types of the keys and the items of a list or a map.
    pub(super) fn parts(&self, ty: &CodeType) -> Option<(CodeType, CodeType)> {
        match self.underlying(ty) {
            CodeType::List(item) => Some((int(), *item)),
            CodeType::Records(fields) => Some((int(), CodeType::Record(fields))),
            CodeType::Map(key, item) => Some((*key, *item)),
            _ => None,
        }
    }

    fn ending(&mut self, values: &[Expr], at: Place) -> Checked<Step> {
        let wanted = self.frame.results.iter().filter(|ty| **ty != CodeType::Error).cloned().collect_vec();
        if values.len() != wanted.len() {
            let types = wanted.iter().map(|ty| self.show(ty)).join(", ");
            return at.refuse(match self.frame.role {
                Role::Driver if wanted.is_empty() => "the header names no value to observe".into(),
                Role::Driver => format!("the header says that this observes {types}"),
                _ => format!("this returns ({types}); an error is left out, and is returned with `fail`"),
            });
        }
        let results = values.iter().zip(&wanted).map(|(written, ty)| {
            let value = self.value(written, Some(ty))?;
            let is_pointed_at = matches!(ty, CodeType::Pointer(target) if **target == value.ty);
            // As from a database: code that changes what it fetched must still save it.
            if is_pointed_at && matches!(value.root().kind, Kind::Local(id) if id < self.frame.first_local) {
                return Ok(value.within(ty.clone(), Kind::PointerToCopy));
            }
            self.fit(value, ty, written.at)
        });
        Ok(Step::Return(results.try_collect()?))
    }
}
