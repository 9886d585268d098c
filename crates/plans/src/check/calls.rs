//! Checks calls: of the code, of conversions and of the few functions that the language has itself.

use itertools::Itertools;
use proviso_domain::{CodeType, CodeValue, Prototype, Shape};

use super::values::Hint;
use super::{Checker, Role, int};
use crate::members::{self, Sort, pointee};
use crate::mistake::{Checked, Place};
use crate::names::UNKNOWN;
use crate::syntax::{Expr, Form, Name, Prefix, Type};
use crate::typed::{Call, Callee, Each, Kind, Loop, Refusal, Step, Value};

impl Checker<'_> {
    /// A call that stands as a step.
    pub(super) fn effect(&mut self, expr: &Expr) -> Checked<Step> {
        if let Form::Call(callee, arguments) = &expr.form
            && self.built_in(callee) == Some("delete")
        {
            let reads = self.read_in_threads.len();
            let (map, key) = self.map_and_key("delete", arguments, expr.at)?;
            self.read_in_threads.truncate(reads);
            self.note_change(&map, expr.at)?;
            return Ok(Step::Delete(map, key));
        }
        match self.results(expr, 0)? {
            Value { kind: Kind::Call(call), .. } => Ok(Step::Call(*call, Vec::new())),
            property @ Value { kind: Kind::Field(..), .. } if matches!(expr.form, Form::Call(..)) => {
                Ok(Step::Keep(property))
            }
            _ => expr
                .at
                .refuse("this value is not used; a step is a call, an assignment, or starts with a word such as `let`"),
        }
    }

    /// A value of which, if it is a call, `count` results are wanted.
    pub(super) fn results(&mut self, expr: &Expr, count: usize) -> Checked<Value> {
        let (prefix, inner) = match &expr.form {
            Form::Prefixed(prefix @ (Prefix::Try | Prefix::Must), inner) => (Some(*prefix), &**inner),
            _ => (None, expr),
        };
        let Form::Call(callee, arguments) = &inner.form else { return self.value(expr, None) };
        self.marked_call(prefix, callee, arguments, count)
    }

    pub(super) fn call_value(&mut self, callee: &Expr, arguments: &[Expr]) -> Checked<Value> {
        self.marked_call(None, callee, arguments, 1)
    }

    pub(super) fn tried(&mut self, operand: &Expr) -> Checked<Value> {
        let Form::Call(callee, arguments) = &operand.form else { return operand.at.refuse("`try` goes before a call") };
        self.marked_call(Some(Prefix::Try), callee, arguments, 1)
    }

    /// `must` covers every call in what follows it.
    pub(super) fn setting_up(&mut self, operand: &Expr, hint: Hint<'_>) -> Checked<Value> {
        match &operand.form {
            Form::Call(callee, arguments) => self.marked_call(Some(Prefix::Must), callee, arguments, 1),
            _ => self.as_set_up(true, |checker| checker.value(operand, hint)),
        }
    }

    fn as_set_up(&mut self, is_set_up: bool, check: impl FnOnce(&mut Self) -> Checked<Value>) -> Checked<Value> {
        let outer = self.frame.is_set_up;
        self.frame.is_set_up |= is_set_up;
        let checked = check(self);
        self.frame.is_set_up = outer;
        checked
    }

    fn marked_call(
        &mut self,
        prefix: Option<Prefix>,
        callee: &Expr,
        arguments: &[Expr],
        count: usize,
    ) -> Checked<Value> {
        let at = callee.at;
        self.as_set_up(prefix == Some(Prefix::Must), |checker| {
            let is_tried = prefix == Some(Prefix::Try);
            let never_refused = || at.refuse("this is never refused, so it needs no `try`");
            if let Some(value) = checker.own_call(callee, arguments)? {
                return if is_tried { never_refused() } else { Ok(value) };
            }
            // A library's results are not known, so they are taken to be what the plan asks of them.
            let mut assumed = vec![UNKNOWN; count.saturating_sub(is_tried.into())];
            assumed.extend(prefix.map(|_| CodeType::Error));
            let function = checker.function(callee, !arguments.is_empty())?;
            // A record's accessor and a property are fields, with brackets or without.
            let is_callable = matches!(checker.underlying(&function.ty), CodeType::Function(_) | CodeType::Opaque(_));
            if checker.index.has_classes && arguments.is_empty() && !is_callable && !is_tried {
                return Ok(function);
            }
            let mut call = checker.call(function, at, arguments, assumed)?;
            call.refusal = match (call.can_refuse(), &checker.frame) {
                (false, _) if is_tried => return never_refused(),
                (true, _) if is_tried => Refusal::Kept,
                (true, frame) if !frame.is_set_up && frame.role == Role::Thread => {
                    return at.refuse("a refusal cannot end a thread; write `try` or `must` before this call");
                }
                (_, frame) if !frame.is_set_up && frame.results.contains(&CodeType::Error) => Refusal::Ends,
                _ => Refusal::SetUp,
            };
            match call.gives().into_iter().next() {
                None if count > 0 && call.can_refuse() => {
                    at.refuse("this call gives no value; with `try` before it, it gives whether it was accepted")
                }
                None if count > 0 => at.refuse("this call gives no value"),
                ty => Ok(Value::new(ty.unwrap_or(UNKNOWN), Kind::Call(call.into()))),
            }
        })
    }

    fn function(&mut self, written: &Expr, has_arguments: bool) -> Checked<Value> {
        match &written.form {
            Form::Name(text) if self.callable_local(text).is_none() => {
                self.global(None, &Name { text: text.clone(), at: written.at }, None)
            }
            _ => self.value(written, None).map(|mut value| {
                // A class can have a method and a field of one name.
                if let (Kind::Field(owner, name), true) = (&value.kind, has_arguments)
                    && let Some(method) = self.names.method(&owner.ty, name).filter(|_| self.index.has_classes)
                {
                    value.ty = CodeType::Function(method);
                }
                value
            }),
        }
    }

    fn call(&mut self, function: Value, at: Place, arguments: &[Expr], assumed: Vec<CodeType>) -> Checked<Call> {
        let prototype = match self.underlying(&function.ty) {
            CodeType::Function(prototype) => prototype,
            CodeType::Opaque(_) => {
                Prototype { parameters: vec![UNKNOWN; arguments.len()], results: assumed, ..Prototype::default() }
            }
            _ => return at.refuse(format!("this is {}, which cannot be called", self.show(&function.ty))),
        };
        let (callee, reenters) = self.callee(function, at)?;
        let (arguments, spreads) = self.arguments(&prototype, arguments, at)?;
        let Prototype { mut parameters, results, .. } = prototype;
        if let Some(CodeType::List(item)) = parameters.pop_if(|_| prototype.variadic && !spreads) {
            parameters.resize(arguments.len(), *item);
        }
        Ok(Call { callee, arguments, parameters, spreads, results, refusal: Refusal::SetUp, reenters })
    }

    /// With whether the call may come back into a fake.
    fn callee(&self, function: Value, at: Place) -> Checked<(Callee, bool)> {
        let Kind::Field(owner, name) = &function.kind else {
            let reenters = !matches!(function.kind, Kind::Global(_));
            return Ok((Callee::Function(function), reenters));
        };
        let members = self.names.members(&owner.ty);
        let reenters = match members.iter().find(|member| member.name == name).map(|member| &member.role) {
            Some(members::Role::Field(_)) if self.index.has_classes && self.names.method(&owner.ty, name).is_some() => {
                true
            }
            Some(members::Role::Field(_)) => return Ok((Callee::Function(function.clone()), true)),
            Some(members::Role::Method(method)) => {
                if let Some(why) = &method.uncallable {
                    return at.refuse(format!("a plan cannot call {}: {why}", method.id));
                }
                self.names.focal.receiver.as_ref().is_some_and(|focal| pointee(&focal.ty) == pointee(&owner.ty))
            }
            promise => promise.is_some(),
        };
        Ok((Callee::Method((**owner).clone(), name.clone()), reenters))
    }

    fn arguments(&mut self, prototype: &Prototype, written: &[Expr], at: Place) -> Checked<(Vec<Value>, bool)> {
        let (fixed, rest) =
            prototype.parameters.split_at(prototype.parameters.len().saturating_sub(prototype.variadic.into()));
        let is_supplied = |ty: &&CodeType| matches!(ty, CodeType::Ambient(_));
        let needed = fixed.iter().filter(|ty| !is_supplied(ty)).count();
        let gives_all = rest.is_empty() && written.len() == fixed.len();
        if !gives_all && (written.len() + prototype.optional < needed || rest.is_empty() && written.len() > needed) {
            let types = prototype.parameters.iter().filter(|ty| !is_supplied(ty)).map(|ty| self.show(ty)).join(", ");
            return at.refuse(format!("this takes ({types}), and is given {}", written.len()));
        }
        let (mut written, mut values) = (written.iter(), Vec::new());
        for ty in fixed {
            let argument = if gives_all || !is_supplied(&ty) { written.next() } else { None };
            values.push(argument.map_or(Ok(Value::new(ty.clone(), Kind::Empty)), |it| self.expect(it, ty))?);
        }
        let [list @ CodeType::List(item)] = rest else { return Ok((values, false)) };
        let is_alone = written.len() == 1;
        for argument in written {
            let is_list = is_alone && matches!(argument.form, Form::List(_) | Form::Collect(_) | Form::Empty);
            let value = self.value(argument, Some(if is_list { list } else { item }))?;
            match (is_alone && self.underlying(&value.ty) == *list, value) {
                (true, Value { kind: Kind::Empty, .. }) => {}
                (true, Value { kind: Kind::List(items), .. }) => values.extend(items),
                (true, all) => return Ok(([values, vec![all]].concat(), true)),
                (false, one) => values.push(self.fit(one, item, argument.at)?),
            }
        }
        Ok((values, false))
    }

    /// Before brackets, a variable hides a function only if it can be called itself.
    fn callable_local(&self, name: &str) -> Option<usize> {
        let can_be_called = |ty| matches!(self.index.underlying(ty), CodeType::Function(_) | CodeType::Opaque(_));
        self.local(name).filter(|id| can_be_called(&self.locals[*id].ty))
    }

    fn built_in(&self, callee: &Expr) -> Option<&'static str> {
        let Form::Name(name) = &callee.form else { return None };
        let built_in = ["len", "sum", "has", "delete"].into_iter().find(|known| known == name)?;
        (self.callable_local(name).is_none() && !self.is_function(name)).then_some(built_in)
    }

    fn is_function(&self, name: &str) -> bool {
        matches!(self.names.find(None, &name.into()), Ok(Some(symbol)) if self.names.function(&symbol).is_some())
    }

    /// A conversion or a built-in function, if the callee is one.
    fn own_call(&mut self, callee: &Expr, arguments: &[Expr]) -> Checked<Option<Value>> {
        let at = callee.at;
        let names_type = match &callee.form {
            Form::Name(name) => self.callable_local(name).is_none() && !self.is_function(name),
            Form::Member(owner, name) => self.package_of(owner, name).is_some(),
            _ => false,
        };
        let ty = match callee.as_type().filter(|_| names_type) {
            Some(Type::Named(package, name)) => self.names.named_type(package.as_deref(), &name)?,
            _ => None,
        };
        Ok(Some(match (ty, self.built_in(callee), arguments) {
            (None, None, _) => return Ok(None),
            (Some(ty), ..)
                if let (Some(Shape::Struct(fields)), true) = (self.index.shape(&ty), self.index.has_classes) =>
            {
                if let Some(extra) = arguments.get(fields.len()) {
                    return extra.at.refuse(format!(
                        "{} takes ({})",
                        self.show(&ty),
                        fields.iter().map(|it| &it.name).join(", ")
                    ));
                }
                let given = fields
                    .iter()
                    .zip(arguments)
                    .map(|(field, it)| Ok((field.name.clone(), self.expect(it, &field.ty)?)));
                Value::new(ty, Kind::Struct(given.collect::<Checked<_>>()?))
            }
            (Some(ty), _, [argument]) => self.conversion(ty, argument)?,
            (None, Some("has"), _) => {
                let (map, key) = self.map_and_key("has", arguments, at)?;
                Value::new(CodeType::Bool, Kind::Has(map.into(), key.into()))
            }
            (None, Some("delete"), _) => return at.refuse("`delete` is a step, and gives no value"),
            (None, Some("sum"), [list]) => self.sum(list)?,
            (None, _, [argument]) => {
                let value = self.value(argument, None)?;
                let value = self.followed(value);
                if self.parts(&value.ty).is_none()
                    && self.sort(&value.ty) != Some(Sort::Text)
                    && !self.is_opaque(&value.ty)
                {
                    return argument.at.refuse(format!("{} has no length", self.show(&value.ty)));
                }
                value.within(int(), Kind::Length)
            }
            _ => return at.refuse("this takes one value"),
        }))
    }

    fn conversion(&mut self, ty: CodeType, argument: &Expr) -> Checked<Value> {
        let is_plain = self.sort(&ty).is_some();
        let value = self.value(argument, (!is_plain || matches!(argument.form, Form::Literal(_))).then_some(&ty))?;
        let value = if is_plain { self.followed(value) } else { value };
        // `Decimal("2.50")`, as the code would write it.
        if let (Kind::Literal(CodeValue::Text(text)), Some(Sort::Float)) = (&value.kind, self.sort(&ty))
            && let Ok(number) = text.parse()
        {
            return Ok(Value::new(ty, Kind::Literal(CodeValue::Number(number))));
        }
        if !self.can_convert(&value.ty, &ty) {
            let is_time = [&value.ty, &ty].iter().any(|ty| self.sort(ty) == Some(Sort::Duration));
            return self.fit(value, &ty, argument.at).map_err(|mut mistake| {
                mistake.message += if is_time { "; give the unit, as in `count * 1h` or `length / 1min`" } else { "" };
                mistake
            });
        }
        let is_spelled = self.sort(&ty) == Some(Sort::Text) && !matches!(self.sort(&value.ty), Some(Sort::Text) | None);
        let value = if is_spelled { self.as_text(value) } else { value };
        Ok(if value.ty == ty { value } else { value.within(ty, Kind::Convert) })
    }

    fn sum(&mut self, written: &Expr) -> Checked<Value> {
        let list = self.value(written, None)?;
        let item = self.parts(&list.ty).map(|(_, item)| item);
        let Some(ty) = item.filter(|ty| matches!(self.sort(ty), Some(Sort::Integer | Sort::Float | Sort::Duration)))
        else {
            let found = self.show(&list.ty);
            return written
                .at
                .refuse(format!("`sum` takes amounts, as in `sum([x.Size for x in xs])`, and this is {found}"));
        };
        let each = match list.kind {
            Kind::Collect(each) => each,
            _ => self.in_block(|checker| {
                let id = checker.add_local("amount", ty.clone());
                let turns = Loop { key: None, item: Some(id), over: list };
                Ok(Each { turns, filter: None, item: checker.read(id, written.at) }.into())
            })?,
        };
        Ok(Value::new(ty, Kind::Sum(each)))
    }

    fn map_and_key(&mut self, function: &str, arguments: &[Expr], at: Place) -> Checked<(Value, Value)> {
        if let [map, key] = arguments {
            let map = self.value(map, None)?;
            if let CodeType::Map(wanted, _) = self.underlying(&map.ty) {
                return Ok((map, self.expect(key, &wanted)?));
            }
        }
        at.refuse(format!("`{function}` takes a map and a key"))
    }
}
