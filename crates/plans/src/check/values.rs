//! Checks expressions. A hint is the type that the place wants, which literals and bare braces take.

use itertools::Itertools;
use proviso_domain::{CodeType, CodeValue, Shape, Symbol};

use super::{Checker, int};
use crate::members::{Role, Sort, pointee};
use crate::mistake::{Checked, Place, listed};
use crate::names::UNKNOWN;
use crate::syntax::{Collect, Expr, Form, Name, Type};
use crate::typed::{Each, Kind, Value};

pub(super) type Hint<'t> = Option<&'t CodeType>;

impl Checker<'_> {
    pub(super) fn expect(&mut self, expr: &Expr, ty: &CodeType) -> Checked<Value> {
        let value = self.value(expr, Some(ty))?;
        self.fit(value, ty, expr.at)
    }

    pub(super) fn value(&mut self, expr: &Expr, hint: Hint<'_>) -> Checked<Value> {
        let (at, hint) = (expr.at, hint.filter(|ty| **ty != UNKNOWN));
        let (inner_hint, unknown) = (hint.map(pointee), UNKNOWN);
        let untyped = self.index.is_duck_typed.then_some(&unknown);
        match &expr.form {
            Form::Literal(value) => Ok(Value::new(self.literal_type(value, inner_hint), Kind::Literal(value.clone()))),
            Form::Empty => Ok(Value::new(typed(hint.or(untyped), at)?.clone(), Kind::Empty)),
            Form::Name(text) => self.name(&Name { text: text.clone(), at }, inner_hint),
            Form::Member(owner, name) => match self.package_of(owner, name) {
                Some(package) => self.global(Some(package), name, inner_hint),
                None => self.value(owner, None).and_then(|owner| self.field(owner, name)),
            },
            Form::Item(owner, key) => self.item(owner, key),
            Form::Call(callee, arguments) => self.call_value(callee, arguments),
            Form::Composite(ty, entries) => {
                let ty = self.stated(ty.as_ref(), inner_hint.or(untyped), at)?;
                self.composite(ty, entries, at)
            }
            Form::List(items) => self.list(items, inner_hint, at),
            Form::Collect(collect) => self.collect(collect, inner_hint),
            Form::Prefixed(prefix, operand) => self.prefixed(*prefix, operand, hint),
            Form::Binary(operator, left, right) => self.binary(*operator, [left, right], inner_hint, at),
            Form::Choose(parts) => self.choice(parts, hint),
            Form::Fake(ty, methods) => self.fake(self.stated(ty.as_ref(), hint.or(untyped), at)?, methods, at),
            Form::FakeFunction(ty, routine) => self.fake_function(self.stated(ty.as_ref(), hint, at)?, routine, at),
        }
    }

    fn stated(&self, ty: Option<&Type>, hint: Hint<'_>, at: Place) -> Checked<CodeType> {
        ty.map_or_else(|| typed(hint, at).cloned(), |ty| self.names.resolve(ty))
    }

    pub(super) fn literal_type(&self, value: &CodeValue, hint: Hint<'_>) -> CodeType {
        let own = match value {
            CodeValue::Bool(_) => CodeType::Bool,
            CodeValue::Number(number) if number.scale() == 0 => int(),
            CodeValue::Number(_) => CodeType::Float("float64".into()),
            CodeValue::Instant(_) => CodeType::Instant,
            CodeValue::Seconds(_) => CodeType::Duration,
            _ => CodeType::Text,
        };
        let fits = |ty: &&CodeType| match (self.sort(ty), value) {
            (Some(Sort::Integer), CodeValue::Number(number)) => number.is_integer(),
            (Some(Sort::Float), CodeValue::Number(_)) => true,
            (sort, _) => sort == self.sort(&own),
        };
        hint.filter(fits).cloned().unwrap_or(own)
    }

    fn name(&mut self, name: &Name, hint: Hint<'_>) -> Checked<Value> {
        if let Some(id) = self.local(&name.text) {
            return Ok(self.read(id, name.at));
        }
        match (hint, hint.and_then(|ty| self.index.shape(ty))) {
            (Some(ty @ CodeType::Named(symbol)), Some(Shape::Enum(members))) => {
                if members.contains(&name.text) {
                    let member = Symbol { name: name.text.clone(), ..symbol.clone() };
                    let is_visible =
                        self.names.is_home(symbol) || self.index.constants.get(&member).is_some_and(|it| it.public);
                    let kind =
                        if is_visible { Kind::Global(member) } else { Kind::Literal(CodeValue::Member(member.name)) };
                    return Ok(Value::new(ty.clone(), kind));
                }
                if self.names.find(None, name)?.is_none() {
                    return name.at.refuse(format!(
                        "{} has no member {name}; it has {}",
                        self.show(ty),
                        listed(members)
                    ));
                }
            }
            (Some(CodeType::Ambient(_)), _) => return name.at.refuse("a context is supplied for you; leave it out"),
            _ => {}
        }
        self.global(None, name, hint).map_err(|mut mistake| {
            let variables = listed(self.visible.iter().map(|id| &self.locals[*id].name));
            mistake.message = format!("{} (the variables here are {variables})", mistake.message);
            mistake
        })
    }

    /// The package before a dot. A variable of that name comes first, if it has such a member.
    pub(super) fn package_of<'e>(&self, owner: &'e Expr, member: &Name) -> Option<&'e str> {
        // A class with its package before it, as in `rooms.Tariff.rate`.
        if let Form::Member(package, class) = &owner.form
            && self.index.has_classes
            && self.package_of(package, class).is_some()
            && matches!(self.names.find(Some(&class.text), member), Ok(Some(_)))
        {
            return Some(&class.text);
        }
        let name = owner.as_package()?;
        let is_bare = matches!(owner.form, Form::Name(_));
        let is_variable = match self.local(name).filter(|_| is_bare).map(|id| &self.locals[id].ty) {
            Some(ty) => {
                !self.names.is_package(name)
                    || self.names.members(ty).iter().any(|it| it.name == member.text)
                    || self.names.library(name, member).is_none()
                        && matches!(self.names.find(Some(name), member), Ok(None))
            }
            None => {
                let own = Symbol { name: name.into(), ..self.names.focal.symbol.clone() };
                is_bare
                    && self.index.constants.contains_key(&own)
                    && !matches!(self.names.find(Some(name), member), Ok(Some(_)))
            }
        };
        (!is_variable).then_some(name)
    }

    pub(super) fn global(&self, package: Option<&str>, name: &Name, hint: Hint<'_>) -> Checked<Value> {
        let Some(symbol) = self.names.find(package, name)? else {
            let units = [("Hour", 3600), ("Minute", 60), ("Second", 1)];
            if let Some((_, seconds)) =
                units.into_iter().find(|(unit, _)| package == Some("time") && name.text == *unit)
            {
                return Ok(Value::new(CodeType::Duration, Kind::Literal(CodeValue::Seconds(seconds.into()))));
            }
            let foreign = package.and_then(|package| self.names.library(package, name));
            let foreign = foreign.map(|symbol| Value::new(UNKNOWN, Kind::Global(symbol)));
            return foreign.map_or_else(|| self.names.unknown("name", package, name), Ok);
        };
        let constant = self.index.constants.get(&symbol).map(|constant| (&constant.ty, &constant.value));
        let ty = match (constant, self.names.function(&symbol)) {
            (Some((None, Some(value))), _) => {
                return Ok(Value::new(self.literal_type(value, hint), Kind::Untyped(symbol)));
            }
            (Some((ty, _)), _) => ty.clone().unwrap_or(UNKNOWN),
            (_, Some(function)) => match &function.uncallable {
                Some(why) => return name.at.refuse(format!("a plan cannot call {}: {why}", function.id)),
                None => CodeType::Function(function.prototype()),
            },
            _ => return name.at.refuse(format!("{name} is a type; a value of it is `{name}{{…}}` or `{name}(…)`")),
        };
        Ok(Value::new(ty, Kind::Global(symbol)))
    }

    pub(super) fn field(&self, owner: Value, name: &Name) -> Checked<Value> {
        let members = self.names.members(&owner.ty);
        let shown = self.show(pointee(&owner.ty));
        let ty = match members.iter().find(|member| member.name == name.text) {
            Some(member) if !member.is_visible => {
                return name.at.refuse(format!("{name} is private to the package of {shown}"));
            }
            Some(member) => match member.role {
                Role::Field(ty) => ty.clone(),
                Role::Method(function) => CodeType::Function(function.prototype()),
                Role::Promise(prototype) => CodeType::Function(prototype.clone()),
            },
            None if self.names.is_foreign(&owner.ty) => UNKNOWN,
            None => {
                let visible = members.iter().filter(|member| member.is_visible);
                let (fields, methods): (Vec<_>, Vec<_>) = visible.partition(|it| matches!(it.role, Role::Field(_)));
                let [fields, methods] = [fields, methods].map(|members| listed(members.iter().map(|it| it.name)));
                return name
                    .at
                    .refuse(format!("{shown} has no {name}; its fields are {fields}, and its methods {methods}"));
            }
        };
        Ok(Value::new(ty, Kind::Field(owner.into(), name.text.clone())))
    }

    fn item(&mut self, written: &Expr, key: &Expr) -> Checked<Value> {
        let owner = self.value(written, None)?;
        let owner = self.followed(owner);
        let (key, ty) = match (self.parts(&owner.ty), self.underlying(&owner.ty)) {
            (Some((wanted, ty)), CodeType::Map(..)) => (self.expect(key, &wanted)?, ty),
            (Some((wanted, ty)), _) => match self.value(key, None)? {
                position if self.sort(&position.ty) == Some(Sort::Integer) => (position, ty),
                other => (self.fit(other, &wanted, key.at)?, ty),
            },
            (None, CodeType::Opaque(_)) => (self.value(key, None)?, UNKNOWN),
            _ => return written.at.refuse(format!("expected a list or a map, and this is {}", self.show(&owner.ty))),
        };
        Ok(Value::new(ty, Kind::Item(owner.into(), key.into())))
    }

    fn composite(&mut self, ty: CodeType, entries: &[(Expr, Expr)], at: Place) -> Checked<Value> {
        let (underlying, shown) = (self.underlying(&ty), self.show(&ty));
        let declared = match (&underlying, self.index.shape(&underlying)) {
            (CodeType::Map(key, item), _) => {
                let entries = entries.iter().map(|(k, v)| Ok((self.expect(k, key)?, self.expect(v, item)?)));
                return Ok(Value::new(ty, Kind::Map(entries.collect::<Checked<_>>()?)));
            }
            (CodeType::Named(symbol), Some(Shape::Struct(fields))) => {
                Some(fields.iter().filter(|field| field.public || self.names.is_home(symbol)).collect_vec())
            }
            (CodeType::Opaque(_), _) => None,
            (CodeType::List(_), _) => return at.refuse(format!("{shown} is a list; write `[a, b]`")),
            (_, Some(Shape::Interface(_))) => return at.refuse(format!("{shown} is an interface; write `fake {{…}}`")),
            _ => return at.refuse(format!("{shown} is not a struct or a map")),
        };
        let mut fields: Vec<(String, Value)> = Vec::new();
        for (key, value) in entries {
            let Form::Name(name) = &key.form else { return key.at.refuse("expected a field's name") };
            if fields.iter().any(|(earlier, _)| earlier == name) {
                return key.at.refuse(format!("{name} is already set"));
            }
            let wanted = declared.as_ref().map_or(Ok(UNKNOWN), |declared| {
                let found = declared.iter().find(|field| field.name == *name).map(|field| field.ty.clone());
                let names = || listed(declared.iter().map(|field| &field.name));
                found.ok_or_else(|| key.at.mistake(format!("{shown} has no field {name} to set; it has {}", names())))
            })?;
            fields.push((name.clone(), self.expect(value, &wanted)?));
        }
        Ok(Value::new(ty, Kind::Struct(fields)))
    }

    /// The type of the list that a place wants, and of its items.
    fn wanted_list(&self, hint: Hint<'_>) -> Option<(CodeType, CodeType)> {
        if let CodeType::List(item) = self.underlying(hint?) { Some((hint?.clone(), *item)) } else { None }
    }

    /// A value whose type is the one wanted, or else one that can be written down.
    fn element(&mut self, expr: &Expr, wanted: Hint<'_>) -> Checked<Value> {
        let value = self.expect(expr, wanted.unwrap_or(&UNKNOWN))?;
        typed(wanted.or(Some(&value.ty)).filter(|ty| **ty != UNKNOWN || self.index.is_duck_typed), expr.at)?;
        Ok(value)
    }

    fn list(&mut self, written: &[Expr], hint: Hint<'_>, at: Place) -> Checked<Value> {
        let (mut types, mut items) = (self.wanted_list(hint), Vec::new());
        for item in written {
            let item = self.element(item, types.as_ref().map(|(_, item)| item))?;
            types.get_or_insert_with(|| (CodeType::List(item.ty.clone().into()), item.ty.clone()));
            items.push(item);
        }
        Ok(Value::new(typed(types.as_ref().map(|(list, _)| list), at)?.clone(), Kind::List(items)))
    }

    fn collect(&mut self, Collect { item, names, over, filter }: &Collect, hint: Hint<'_>) -> Checked<Value> {
        let (list, wanted) = self.wanted_list(hint).unzip();
        self.in_block(|checker| {
            let turns = checker.turns(names, over)?;
            let filter = filter.as_ref().map(|filter| checker.expect(filter, &CodeType::Bool)).transpose()?;
            let item = checker.element(item, wanted.as_ref())?;
            let ty = list.unwrap_or_else(|| CodeType::List(item.ty.clone().into()));
            Ok(Value::new(ty, Kind::Collect(Each { turns, filter, item }.into())))
        })
    }

    fn choice(&mut self, [when, yes, no]: &[Expr; 3], hint: Hint<'_>) -> Checked<Value> {
        let when = self.expect(when, &CodeType::Bool)?;
        let first = self.value(yes, hint)?;
        let fitted = hint.and_then(|ty| Some((self.fit(first.clone(), ty, yes.at).ok()?, ty.clone())));
        let (first, ty) = fitted.unwrap_or_else(|| (first.clone(), first.ty));
        let second = self.element(no, Some(&ty))?;
        Ok(Value::new(ty, Kind::Choose([when, first, second].into())))
    }
}

fn typed(hint: Hint<'_>, at: Place) -> Checked<&CodeType> {
    hint.ok_or_else(|| at.mistake("nothing here says what type this has; name it, as in `let name: Type = …`"))
}
