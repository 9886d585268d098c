//! Writes a plan's values and calls.

use itertools::Itertools;
use proviso_domain::{CodeType, CodeValue, Decimal, Prototype, Shape, Symbol};
use proviso_plans::typed::{self, Call, Callee, Kind, Operator, Refusal, Value};
use proviso_plans::{PLAIN_INSTANT, Sort, UNKNOWN, interface_methods};
use proviso_words::words;

use super::{Form, Setting, Writer, grouped, literal_text};

/// How deep objects that nobody gave a value are filled in.
const MAX_FILLING: usize = 4;

impl Writer<'_> {
    pub fn value(&mut self, value: &Value) -> String {
        let (dialect, catalog, ty) = (self.dialect, self.catalog, &value.ty);
        match &value.kind {
            Kind::Local(id) if self.boxed.contains(id) => format!("{}.get()", self.locals[*id].0),
            Kind::Local(id) => self.locals[*id].0.clone(),
            Kind::Literal(literal) => self.literal(literal, ty),
            Kind::Empty if dialect.is_nullable(catalog.form(ty)) => dialect.null(self, ty),
            Kind::Empty => self.filler(ty),
            Kind::Global(symbol) | Kind::Untyped(symbol) => self.named(symbol, ty),
            Kind::Field(owner, name) => {
                let text = self.operand(owner);
                match catalog
                    .method(&owner.ty, name)
                    .filter(|it| !it.is_property && it.parameters.iter().all(|it| it.has_default))
                {
                    Some(method) => format!("{text}.{}()", method.name),
                    None => dialect.field(self, (&text, &owner.ty), name),
                }
            }
            Kind::Struct(fields) => {
                let fields = fields.iter().map(|(name, value)| (name.as_str(), self.value(value))).collect();
                self.object(ty, fields)
            }
            Kind::List(items) => {
                let items = items.iter().map(|item| self.value(item)).collect();
                dialect.list(self, items, ty)
            }
            Kind::Map(entries) => {
                let entries = entries.iter().map(|(key, item)| (self.value(key), self.value(item))).collect();
                dialect.map(self, entries, ty)
            }
            Kind::Convert(inner) => self.converted(inner, ty),
            Kind::Binary(operator, left, right) => self.binary(left, *operator, right),
            Kind::Call(call) => self.call(call, true),
            Kind::Fake(methods) => self.fake(ty, methods),
            Kind::Function(routine) => {
                let closure = self.closure("fake", routine, None);
                dialect.function(self, closure)
            }
            _ => dialect.expression(self, value),
        }
    }

    pub fn operand(&mut self, value: &Value) -> String {
        grouped(&self.value(value))
    }

    /// Inside a comprehension, where nothing can be awaited.
    pub fn without_awaiting(&mut self, value: &Value) -> String {
        let outer = std::mem::replace(&mut self.can_await, false);
        let text = self.value(value);
        self.can_await = outer;
        text
    }

    pub fn literal(&mut self, value: &CodeValue, ty: &CodeType) -> String {
        match (value, self.catalog.form(ty)) {
            (CodeValue::Records(records), Form::Records(fields)) => {
                let record = CodeType::Record(fields.into());
                let records = records.iter().map(|values| {
                    let values = fields
                        .iter()
                        .filter_map(|it| Some((it.name.clone(), self.literal(values.get(&it.name)?, &it.ty))))
                        .collect();
                    self.dialect.record(self, values, &record)
                });
                let records = records.collect();
                self.dialect.list(self, records, ty)
            }
            (CodeValue::Member(name) | CodeValue::Text(name), Form::Enum(symbol, members)) => {
                match members.iter().find(|it| *it == name).or(members.iter().find(|it| it.eq_ignore_ascii_case(name)))
                {
                    Some(member) => format!("{}.{member}", self.global(symbol)),
                    None => {
                        self.problem.get_or_insert(format!(
                            "{} has no member {name}; it has {}",
                            symbol.name,
                            members.join(", ")
                        ));
                        String::new()
                    }
                }
            }
            _ => self.dialect.literal(self, value, ty),
        }
    }

    /// A harmless value of the type.
    pub fn filler(&mut self, ty: &CodeType) -> String {
        let zero = Decimal::ZERO;
        let plain = match (self.catalog.form(ty), Sort::of(&self.catalog.index, ty)) {
            (Form::Enum(_, [first, ..]) | Form::Texts([first, ..]), _) => CodeValue::Member(first.clone()),
            (_, Some(Sort::Bool)) => CodeValue::Bool(false),
            (_, Some(Sort::Integer | Sort::Float)) => CodeValue::Number(zero),
            (_, Some(Sort::Duration)) => CodeValue::Seconds(zero),
            (_, Some(Sort::Instant)) => CodeValue::Instant(PLAIN_INSTANT),
            (Form::Text, _) => CodeValue::Text(String::new()),
            (Form::List(..) | Form::Records(_), _) => return self.dialect.list(self, Vec::new(), ty),
            (Form::Map(..), _) => return self.dialect.map(self, Vec::new(), ty),
            (Form::Object(symbol, _) | Form::Interface(symbol), _)
                if self.filling.len() < MAX_FILLING && !self.filling.contains(symbol) =>
            {
                self.filling.push(symbol.clone());
                let had_problem = self.problem.is_some();
                let text = if let (Form::Interface(_), None) = (self.catalog.form(ty), self.stand_in(ty, &[])) {
                    self.fake(ty, &[])
                } else {
                    self.object(ty, Vec::new())
                };
                self.filling.pop();
                // What nobody asked for is no reason to fail.
                return if !had_problem && self.problem.take().is_some() { self.dialect.null(self, ty) } else { text };
            }
            (Form::Function(prototype), _) => {
                let closure = self.closure("fake", &idle(prototype), None);
                return self.dialect.function(self, closure);
            }
            _ => return self.dialect.null(self, ty),
        };
        self.literal(&plain, ty)
    }

    /// For what a constructor looks at, and would refuse if it were zero or blank.
    pub fn plausible(&mut self, name: &str, ty: &CodeType) -> String {
        match self.catalog.form(ty) {
            Form::Unknown("") if self.catalog.index.is_duck_typed => literal_text(name),
            Form::Text => literal_text(name),
            Form::List(item, _) if self.catalog.form(item).is_plain() || self.is_new_object(item) => {
                let only = self.plausible(name, item);
                self.dialect.list(self, vec![only], ty)
            }
            Form::Whole(_) | Form::Real(_) => self.literal(&CodeValue::Number(Decimal::ONE), ty),
            _ => self.filler(ty),
        }
    }

    fn named(&mut self, symbol: &Symbol, ty: &CodeType) -> String {
        let catalog = self.catalog;
        match catalog.form(ty) {
            Form::Enum(_, members) | Form::Texts(members)
                if members.contains(&symbol.name) && !catalog.homes.contains_key(symbol) =>
            {
                self.literal(&CodeValue::Member(symbol.name.clone()), ty)
            }
            _ => match catalog.index.libraries.iter().find(|(_, path)| **path == symbol.package) {
                Some((name, _)) => format!("{name}.{}", symbol.name),
                None => self.global(symbol),
            },
        }
    }

    fn object(&mut self, ty: &CodeType, mut given: Vec<(&str, String)>) -> String {
        let (catalog, dialect, concrete) = (self.catalog, self.dialect, self.stand_in(ty, &given));
        let ty = concrete.as_ref().unwrap_or(ty);
        let (Form::Object(symbol, class), Some(Shape::Struct(fields))) =
            (catalog.form(ty), catalog.index.shape(catalog.index.underlying(ty)))
        else {
            return dialect.record(self, given.into_iter().map(|(name, text)| (name.into(), text)).collect(), ty);
        };
        let settable = class.members.iter().zip(fields).filter(|(member, _)| member.setting != Setting::Never);
        let values = settable.filter_map(|(member, field)| {
            let own = given.iter().position(|(name, _)| *name == member.name).map(|at| given.remove(at).1);
            Some((member, own.or_else(|| dialect.omitted(self, member, &field.ty))?))
        });
        let values = values.collect();
        dialect.construct(self, symbol, class, values)
    }

    fn is_new_object(&self, ty: &CodeType) -> bool {
        matches!(self.catalog.form(ty), Form::Object(symbol, _) if !self.filling.contains(symbol))
    }

    /// A subclass in place of an abstract class. It takes all that is given and does not hide the focal method. Of
    /// those, the one that is named most like the focal function's class, and then the simplest.
    fn stand_in(&self, ty: &CodeType, given: &[(&str, String)]) -> Option<CodeType> {
        let catalog = self.catalog;
        let (Form::Object(base, _) | Form::Interface(base)) = catalog.form(ty) else { return None };
        let focal = |ty: &CodeType| catalog.method(ty, &self.focal.symbol.name).map(|it| &it.listing);
        let is_receiver = self.focal.receiver.as_ref().is_some_and(|it| it.ty == *ty);
        let fits = |symbol: &&Symbol| {
            let takes = |name| catalog.classes[*symbol].member(name).is_some_and(|it| it.setting != Setting::Never);
            given.iter().all(|(name, _)| takes(name))
                && !self.filling.contains(symbol)
                && (!is_receiver || focal(&CodeType::Named((*symbol).clone())) == focal(ty))
        };
        let wanted = words(self.focal.id.as_str().rsplit('/').next()?);
        let rank = |symbol: &&Symbol| {
            let members = catalog.classes[*symbol].members.iter();
            let needed = members.filter(|it| it.setting == Setting::Constructor && !it.has_default).count();
            (!words(&symbol.name).iter().all(|word| wanted.contains(word)), needed)
        };
        catalog.stand_ins.get(base)?.iter().filter(fits).min_by_key(rank).cloned().map(CodeType::Named)
    }

    fn converted(&mut self, inner: &Value, ty: &CodeType) -> String {
        // A date and a duration give a date, with no way round through an instant.
        if let Kind::Binary(operator @ (Operator::Add | Operator::Subtract), left, right) = &inner.kind
            && let Some(left) = before_conversion(left).filter(|left| left.ty == *ty && inner.ty == CodeType::Instant)
        {
            let (a, b) = (self.operand(left), self.operand(right));
            return self.dialect.binary(self, (&a, ty), *operator, (&b, &right.ty));
        }
        let text = self.value(inner);
        self.dialect.convert(self, (&text, &inner.ty), ty)
    }

    fn binary(&mut self, left: &Value, operator: Operator, right: &Value) -> String {
        let form = self.catalog.form(&left.ty);
        if right.kind == Kind::Empty
            && matches!(operator, Operator::Equal | Operator::Unequal)
            && (!form.is_plain() || self.dialect.is_nullable(form))
        {
            if let Form::List(..) | Form::Map(..) | Form::Records(_) = form {
                let count = CodeType::Integer("int".into());
                let length = self.value(&Value { ty: count.clone(), kind: Kind::Length(left.clone().into()) });
                return self.dialect.binary(self, (&length, &count), operator, ("0", &count));
            }
            let text = self.operand(left);
            return self.dialect.is_null(self, (&text, &left.ty), operator == Operator::Equal);
        }
        let both = before_conversion(left).zip(before_conversion(right));
        let (left, right) = both.filter(|(a, b)| a.ty == b.ty && left.ty == CodeType::Instant).unwrap_or((left, right));
        let (a, b) = (self.operand(left), self.operand(right));
        self.dialect.binary(self, (&a, &left.ty), operator, (&b, &right.ty))
    }

    /// As a value, a call under `try` is whether it was accepted.
    pub(super) fn call(&mut self, call: &Call, is_value: bool) -> String {
        let has_result = call.results.iter().any(|ty| *ty != CodeType::Error);
        let text = self.bare_call(call);
        match call.refusal {
            Refusal::Kept => {
                let refusal = self.dialect.guarded(self, "refusal", &text, false);
                if is_value { self.dialect.is_null(self, (&grouped(&refusal), &CodeType::Text), true) } else { refusal }
            }
            Refusal::SetUp if self.observes_refusal && call.can_refuse() && self.can_await == self.dialect.awaits() => {
                self.dialect.guarded(self, "must", &text, has_result && is_value)
            }
            _ => text,
        }
    }

    pub(super) fn bare_call(&mut self, call: &Call) -> String {
        let catalog = self.catalog;
        let (callee, ty, routine) = match &call.callee {
            Callee::Function(function) => {
                let routine =
                    if let Kind::Global(symbol) = &function.kind { catalog.routines.get(symbol) } else { None };
                // What is known by its name is called by it, whatever its type.
                (
                    self.operand(function),
                    if let Kind::Global(_) = function.kind { &UNKNOWN } else { &function.ty },
                    routine,
                )
            }
            Callee::Method(owner, name) => {
                let (routine, text) = (catalog.method(&owner.ty, name), self.operand(owner));
                let text = match catalog.form(&owner.ty) {
                    Form::Optional(target) if routine.is_some() => {
                        self.operand(&Value { ty: target.clone(), kind: Kind::Target(owner.clone().into()) })
                    }
                    _ => text,
                };
                (format!("{text}.{}", routine.map_or(name, |it| &it.name)), &UNKNOWN, routine)
            }
        };
        if routine.is_some_and(|it| it.is_property) {
            return callee;
        }
        let has_default = |at: usize| routine.and_then(|it| it.parameters.get(at)).is_some_and(|it| it.has_default);
        let arguments = call
            .arguments
            .iter()
            .enumerate()
            .map(|(at, it)| (it.kind != Kind::Empty || !has_default(at)).then(|| self.value(it)));
        let mut arguments = arguments.collect_vec();
        if let (true, Some(Some(list)), Some(last)) = (call.spreads, arguments.last_mut(), call.arguments.last()) {
            *list = self.dialect.spread(self, (&grouped(list), &last.ty));
        }
        self.dialect.call(self, (&callee, ty), routine, arguments)
    }

    fn fake(&mut self, ty: &CodeType, given: &[(String, typed::Routine)]) -> String {
        let catalog = self.catalog;
        let known = interface_methods(&catalog.index, ty, "").into_iter().flat_map(|methods| methods.known);
        let idle = known
            .filter(|it| given.iter().all(|(name, _)| *name != it.name))
            .map(|it| (it.name.clone(), idle(&it.prototype)));
        let all = given.iter().cloned().chain(idle).collect_vec();
        let methods =
            all.iter().map(|(name, routine)| self.closure(name, routine, catalog.method(ty, name))).collect_vec();
        self.dialect.fake(self, ty, methods)
    }
}

fn idle(prototype: &Prototype) -> typed::Routine {
    typed::Routine {
        prototype: prototype.clone(),
        parameters: vec![None; prototype.parameters.len()],
        steps: Vec::new(),
    }
}

fn before_conversion(value: &Value) -> Option<&Value> {
    if let Kind::Convert(inner) = &value.kind { Some(inner) } else { None }
}
