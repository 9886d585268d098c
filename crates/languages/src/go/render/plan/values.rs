//! A plan's values as Go expressions. One that Go cannot write as an expression is put in a variable first.

use itertools::Itertools;
use proviso_domain::{CodeType, Shape};
use proviso_plans::typed::{Each, Kind, Node, Value};

use super::steps::is_fake;
use super::{Guard, Writer, Written, composite};
use crate::go::render::literal::Place;
use crate::go::render::text::field_name;
use crate::go::scalar::Scalar;

/// How tightly an expression holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Level {
    /// A composite literal, whose brace would end the head of an `if`.
    Braced,
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Prefixed,
    Primary,
}

pub struct Code {
    pub text: String,
    level: Level,
}

impl Code {
    pub fn new(level: Level, text: String) -> Self {
        Self { text, level }
    }

    /// A constant, which for a duration can be a sum or a product.
    fn constant(text: String) -> Self {
        let level = match text.chars().next_back() {
            Some('}') => Level::Braced,
            Some(')' | '"') if !text.starts_with('*') => Level::Primary,
            _ if text.contains(' ') => Level::Sum,
            _ if text.contains('*') => Level::Product,
            _ if text.starts_with('-') => Level::Prefixed,
            _ => Level::Primary,
        };
        Self { text, level }
    }

    pub fn at_least(self, level: Level) -> String {
        if self.level >= level { self.text } else { format!("({})", self.text) }
    }

    pub fn above(self, level: Level) -> String {
        if self.level > level { self.text } else { format!("({})", self.text) }
    }
}

impl From<String> for Code {
    fn from(text: String) -> Self {
        Self { text, level: Level::Primary }
    }
}

pub fn makes_calls(value: &Value) -> bool {
    !is_fake(Node::Value(value)) && Node::Value(value).has_call()
}

impl Writer<'_> {
    pub(super) fn value(&mut self, value: &Value, place: Place) -> Written {
        Ok(self.code(value, place)?.text)
    }

    /// A value on its way into a parameter, field or item. An interface there gives a constant no type.
    pub(super) fn argument(&mut self, value: &Value, wanted: Option<&CodeType>) -> Written {
        let place = if wanted == Some(&value.ty) { Place::Typed } else { Place::Untyped };
        match value.kind {
            Kind::Local(id) if self.fixed.contains_key(&id) && !self.plan.locals[id].is_assigned => {
                let (scalar, stored) = &self.fixed[&id];
                Ok(self.namespace.literal(scalar, stored, place))
            }
            _ => self.value(value, place),
        }
    }

    /// Values that are worked out from left to right, which Go promises only for calls.
    pub(super) fn arguments<'v>(
        &mut self,
        values: impl Iterator<Item = (&'v Value, Option<&'v CodeType>)>,
    ) -> Written<Vec<String>> {
        let values = values.collect_vec();
        let last_calling = values.iter().rposition(|(value, _)| makes_calls(value)).unwrap_or(0);
        let argument = |(at, (value, wanted)): (usize, (&Value, _))| {
            let text = self.argument(value, wanted)?;
            Ok(if at < last_calling { self.before_calls(value, text.into()).text } else { text })
        };
        values.into_iter().enumerate().map(argument).collect()
    }

    /// Keeps what a value is now, if a call could change that.
    pub(super) fn before_calls(&mut self, value: &Value, code: Code) -> Code {
        let can_change = |node| match node {
            Node::Value(Value { kind: Kind::Local(id), .. }) => self.plan.locals[*id].is_shared,
            node => matches!(node, Node::Call(_) | Node::Value(Value { kind: Kind::Field(..) | Kind::Item(..), .. })),
        };
        let is_kept = matches!(&value.kind, Kind::Call(call) if self.needs_statements(call));
        let is_settled = is_kept || self.guard == Guard::Wanted || is_fake(Node::Value(value));
        if is_settled || !Node::Value(value).all().any(can_change) {
            code
        } else {
            self.declare("before", &code.text).into()
        }
    }

    pub(super) fn code(&mut self, value: &Value, place: Place) -> Written<Code> {
        let (namespace, ty) = (self.namespace, &value.ty);
        let prefixed = |sign: &str, operand: String| Code::new(Level::Prefixed, format!("{sign}{operand}"));
        Ok(match &value.kind {
            Kind::Local(id) => {
                self.spelled_out.extend(self.fixed.contains_key(id).then_some(id));
                self.variables[id].clone().into()
            }
            Kind::Literal(literal) => {
                let scalar = Scalar::of(namespace.index, ty)?;
                Code::constant(namespace.literal(&scalar, &scalar.store(literal)?, place))
            }
            Kind::Empty => Code::constant(namespace.empty(ty, place)),
            Kind::Untyped(symbol) if place == Place::Untyped && !matches!(ty, CodeType::Text | CodeType::Bool) => {
                namespace.conversion(ty, &namespace.symbol(symbol)).into()
            }
            Kind::Global(symbol) | Kind::Untyped(symbol) => namespace.symbol(symbol).into(),
            Kind::Field(owner, name) => {
                let name = if matches!(owner.ty, CodeType::Record(_)) { field_name(name) } else { name.clone() };
                format!("{}.{name}", self.receiver(owner, "value")?).into()
            }
            Kind::Item(owner, key) => {
                format!("{}[{}]", self.receiver(owner, "items")?, self.value(key, Place::Typed)?).into()
            }
            Kind::Struct(fields) => Code::new(Level::Braced, self.structure(ty, fields)?),
            Kind::List(items) => Code::new(Level::Braced, self.list(ty, items)?),
            Kind::Map(entries) => Code::new(Level::Braced, self.map(ty, entries)?),
            Kind::Collect(each) => {
                let list = self.declare("items", &format!("{}{{}}", self.ty(ty)));
                let wanted = self.item_type(ty);
                self.gather(each, wanted.as_ref(), |item| format!("{list} = append({list}, {item})"))?;
                list.into()
            }
            Kind::Sum(each) => {
                let total = self.variable("total", ty);
                self.gather(each, Some(ty), |item| format!("{total} += {item}"))?;
                total.into()
            }
            Kind::Append(list, item) => {
                let wanted = self.item_type(ty);
                format!("append({}, {})", self.value(list, Place::Untyped)?, self.argument(item, wanted.as_ref())?)
                    .into()
            }
            Kind::Length(inner) => format!("len({})", self.value(inner, Place::Untyped)?).into(),
            Kind::Has(map, key) => {
                let lookup = format!("{}[{}]", self.receiver(map, "items")?, self.value(key, Place::Typed)?);
                let found = self.fresh("found");
                self.push(format!("_, {found} := {lookup}"));
                found.into()
            }
            Kind::PointerTo(target) if matches!(target.kind, Kind::Struct(_) | Kind::List(_) | Kind::Map(_)) => {
                Code::new(Level::Braced, format!("&{}", self.value(target, Place::Untyped)?))
            }
            Kind::PointerTo(target) => prefixed("&", self.addressable(target, "value")?),
            Kind::PointerToCopy(target) => {
                let text = self.value(target, Place::Untyped)?;
                prefixed("&", self.declare("copied", &text))
            }
            Kind::Target(pointer) => prefixed("*", self.code(pointer, Place::Untyped)?.at_least(Level::Prefixed)),
            Kind::Convert(inner) => namespace.conversion(ty, &self.value(inner, Place::Typed)?).into(),
            Kind::Spelled(inner) => {
                format!("{}({})", namespace.qualify("fmt", "Sprint"), self.value(inner, Place::Untyped)?).into()
            }
            Kind::Error(text) => {
                format!("{}({})", namespace.qualify("errors", "New"), self.value(text, Place::Typed)?).into()
            }
            Kind::Not(inner) => prefixed("!", self.code(inner, place)?.at_least(Level::Primary)),
            Kind::Negative(inner) => prefixed("-", self.code(inner, place)?.at_least(Level::Primary)),
            Kind::Binary(operator, left, right) => self.binary(*operator, left, right, ty)?,
            Kind::Choose(parts) => self.choice(ty, parts)?.into(),
            Kind::Call(call) => self.call_value(call)?,
            Kind::Fake(methods) => Code::new(Level::Braced, self.fake(ty, methods)?),
            Kind::Function(routine) if place == Place::Untyped && matches!(ty, CodeType::Named(_)) => {
                namespace.conversion(ty, &self.closure(routine)?).into()
            }
            Kind::Function(routine) => Code::new(Level::Braced, self.closure(routine)?),
        })
    }

    fn variable(&mut self, wanted: &str, ty: &CodeType) -> String {
        let name = self.fresh(wanted);
        self.push(format!("var {name} {}", self.ty(ty)));
        name
    }

    /// What stands before a dot or an index. A method may need its address.
    pub(super) fn receiver(&mut self, owner: &Value, name: &str) -> Written {
        let is_pointer = matches!(owner.ty, CodeType::Pointer(_) | CodeType::Opaque(_));
        let is_plain = Scalar::of(self.namespace.index, &owner.ty).is_ok();
        match owner.kind {
            Kind::Global(_) | Kind::Field(..) | Kind::Item(..) | Kind::Target(_) => {}
            Kind::Call(_) if is_pointer || is_plain => {}
            _ => return self.addressable(owner, name),
        }
        Ok(self.code(owner, Place::Untyped)?.at_least(Level::Primary))
    }

    /// A value that has an address. What has none is put in a variable first.
    pub(super) fn addressable(&mut self, value: &Value, name: &str) -> Written {
        let code = self.code(value, Place::Untyped)?;
        Ok(if self.has_address(value) { code.at_least(Level::Primary) } else { self.declare(name, &code.text) })
    }

    fn has_address(&self, value: &Value) -> bool {
        match &value.kind {
            Kind::Local(_) | Kind::Target(_) | Kind::Collect(_) | Kind::Sum(_) | Kind::Choose(_) => true,
            Kind::Call(call) => self.needs_statements(call),
            Kind::Field(owner, _) => {
                matches!(owner.ty, CodeType::Pointer(_))
                    || !matches!(owner.kind, Kind::Item(..))
                    || self.has_address(owner)
            }
            Kind::Item(owner, _) => !matches!(self.underlying(&owner.ty), CodeType::Map(..)),
            _ => false,
        }
    }

    fn structure(&mut self, ty: &CodeType, fields: &[(String, Value)]) -> Written {
        let index = self.namespace.index;
        let wanted = |name: &str| match index.shape(index.underlying(ty)) {
            Some(Shape::Struct(declared)) => declared.iter().find(|it| it.name == name).map(|it| &it.ty),
            _ => None,
        };
        let is_set =
            |(_, value): &&(String, Value)| value.kind != Kind::Empty || matches!(value.ty, CodeType::Ambient(_));
        let fields = fields.iter().filter(is_set).collect_vec();
        let values = self.arguments(fields.iter().map(|(name, value)| (value, wanted(name))))?;
        let elements = fields.iter().zip(values).map(|((name, _), value)| format!("{name}: {value}"));
        Ok(composite(&self.ty(ty), &elements.collect_vec()))
    }

    fn list(&mut self, ty: &CodeType, items: &[Value]) -> Written {
        let wanted = self.item_type(ty);
        let items = self.arguments(items.iter().map(|item| (item, wanted.as_ref())))?;
        Ok(composite(&self.ty(ty), &items.into_iter().map(|item| self.elided(item, wanted.as_ref())).collect_vec()))
    }

    fn map(&mut self, ty: &CodeType, entries: &[(Value, Value)]) -> Written {
        let wanted = self.item_type(ty);
        let parts =
            self.arguments(entries.iter().flat_map(|(key, item)| [(key, Some(&key.ty)), (item, wanted.as_ref())]))?;
        let entries =
            parts.into_iter().tuples().map(|(key, item)| format!("{key}: {}", self.elided(item, wanted.as_ref())));
        Ok(composite(&self.ty(ty), &entries.collect_vec()))
    }

    /// An item need not repeat its type.
    fn elided(&self, item: String, ty: Option<&CodeType>) -> String {
        let implied = ty.map(|ty| match ty {
            CodeType::Pointer(target) => format!("&{}{{", self.ty(target)),
            ty => format!("{}{{", self.ty(ty)),
        });
        let rest = implied.and_then(|prefix| item.strip_prefix(&prefix).map(|rest| format!("{{{rest}")));
        rest.unwrap_or(item)
    }

    fn item_type(&self, collection: &CodeType) -> Option<CodeType> {
        match self.underlying(collection) {
            CodeType::List(item) | CodeType::Map(_, item) => Some(*item),
            _ => None,
        }
    }

    fn gather(&mut self, each: &Each, wanted: Option<&CodeType>, take: impl Fn(String) -> String) -> Written<()> {
        let take = |writer: &mut Self| writer.argument(&each.item, wanted).map(|item| writer.push(take(item)));
        self.each(&each.turns, Node::Value(&each.item).all().any(is_fake), |writer| {
            let Some(filter) = &each.filter else { return take(writer) };
            let statement = format!("if {} {}", writer.value(filter, Place::Typed)?, writer.block(take)?);
            writer.push(statement);
            Ok(())
        })
    }

    fn choice(&mut self, ty: &CodeType, [when, yes, no]: &[Value; 3]) -> Written {
        let when = self.value(when, Place::Typed)?;
        let chosen = self.variable("chosen", ty);
        let mut branch =
            |value| self.block(|it| it.argument(value, Some(ty)).map(|text| it.push(format!("{chosen} = {text}"))));
        let statement = format!("if {when} {} else {}", branch(yes)?, branch(no)?);
        self.push(statement);
        Ok(chosen)
    }
}
