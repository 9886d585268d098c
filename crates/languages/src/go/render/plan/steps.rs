//! A plan's steps.

use itertools::Itertools;
use proviso_domain::{CodeType, CodeValue, Decimal};
use proviso_plans::Sort;
use proviso_plans::typed::{Kind, LocalId, Loop, Node, Operator, Step, Value, ends, nodes};

use super::{Guard, Writer, Written, braced};
use crate::go::render::literal::Place;

impl Writer<'_> {
    /// Writes a function's statements. If the last only hands on what a call returns, it gives that call.
    pub(super) fn function_body(&mut self, steps: &[Step]) -> Written<Option<String>> {
        if let Some((last, earlier)) = steps.split_last()
            && let Some(call) = self.whole_result(last)
        {
            self.steps(earlier)?;
            let text = self.invocation(call)?;
            self.push(if call.results.is_empty() { text.clone() } else { format!("return {text}") });
            return Ok(Some(text));
        }
        self.steps(steps)?;
        if !ends(steps) && !self.results.is_empty() {
            self.push(self.returning(Vec::new(), None));
        }
        Ok(None)
    }

    pub(super) fn steps(&mut self, steps: &[Step]) -> Written<()> {
        steps.iter().try_for_each(|step| self.step(step))
    }

    fn step(&mut self, step: &Step) -> Written<()> {
        let statement = match step {
            Step::Let(id, value) => return self.declaration(*id, value),
            Step::Keep(value) => format!("_ = {}", self.value(value, Place::Typed)?),
            Step::Call(call, kept) => return self.call_step(call, kept),
            Step::Assign(target, value) => return self.change(target, |writer| writer.assignment(target, value)),
            Step::Delete(map, key) => {
                return self.change(map, |writer| {
                    Ok(format!("delete({}, {})", writer.value(map, Place::Typed)?, writer.value(key, Place::Typed)?))
                });
            }
            Step::For(turns, body) => {
                let has_fakes = nodes(body).any(is_fake);
                return self.each(turns, has_fakes, |writer| writer.steps(body));
            }
            Step::If(when, then, otherwise) => self.condition(when, then, otherwise)?,
            Step::Together(when, threads) => self.together(when, threads)?,
            Step::Meet => self.unlocked(format!("{}.meet()", self.threads)),
            Step::Return(values) => match self.whole_result(step) {
                Some(call) => format!("return {}", self.invocation(call)?),
                None => {
                    let wanted = self.results.iter().filter(|ty| **ty != CodeType::Error).cloned().collect_vec();
                    let values = self.arguments(values.iter().zip(wanted.iter().map(Some)))?;
                    self.returning(values, None)
                }
            },
            Step::Fail(error) => {
                let error = self.value(error, Place::Typed)?;
                self.returning(Vec::new(), Some(&error))
            }
        };
        self.push(statement);
        Ok(())
    }

    /// A return statement. The values that are missing are empty.
    pub(super) fn returning(&self, values: Vec<String>, error: Option<&str>) -> String {
        let mut values = values.into_iter();
        let results = self.results.iter().map(|ty| match ty {
            CodeType::Error => error.unwrap_or("nil").to_owned(),
            ty => values.next().unwrap_or_else(|| self.namespace.empty(ty, Place::Typed)),
        });
        format!("return {}", { results }.join(", ")).trim_end().to_owned()
    }

    fn declaration(&mut self, id: LocalId, value: &Value) -> Written<()> {
        let local = &self.plan.locals[id];
        let is_narrower = local.ty != value.ty || local.is_assigned && is_fake(Node::Value(value));
        let text = self.value(value, Place::Untyped)?;
        // The value's own statements have already put it in a variable that nothing else has.
        if matches!(value.kind, Kind::Collect(_) | Kind::Sum(_) | Kind::Choose(_)) && !is_narrower {
            self.variables.insert(id, text);
            return Ok(());
        }
        let (name, ty) = (self.name(Some(id)).unwrap_or_default(), self.ty(&local.ty));
        self.push(match value.kind {
            Kind::Empty if !matches!(local.ty, CodeType::Ambient(_)) => format!("var {name} {ty}"),
            _ if is_narrower => format!("var {name} {ty} = {text}"),
            _ => format!("{name} := {text}"),
        });
        Ok(())
    }

    /// A statement that changes `target`: under the lock in a thread, and undone at the end if it is a package's.
    fn change(&mut self, target: &Value, write: impl FnOnce(&mut Self) -> Written) -> Written<()> {
        if matches!(target.root().kind, Kind::Global(_)) {
            let place = self.value(target, Place::Typed)?;
            let original = self.declare("original", &place);
            self.push(format!("defer func() {{ {place} = {original} }}()"));
        }
        let is_shared = matches!(target.root().kind, Kind::Local(id) if self.plan.locals[id].is_shared);
        if self.guard != Guard::Thread || !is_shared {
            return write(self).map(|statement| self.push(statement));
        }
        self.guard = Guard::Wanted;
        let statement = write(self);
        self.guard = Guard::Thread;
        self.push(format!("{0}.Lock()\n{1}\n{0}.Unlock()", self.lock, statement?));
        Ok(())
    }

    fn assignment(&mut self, target: &Value, value: &Value) -> Written {
        let place = self.value(target, Place::Typed)?;
        let is_instant = Sort::of(self.namespace.index, &target.ty) == Some(Sort::Instant);
        Ok(match &value.kind {
            Kind::Binary(operator @ (Operator::Add | Operator::Subtract), left, right)
                if **left == *target && !is_instant =>
            {
                let sign = operator.sign();
                if right.kind == Kind::Literal(CodeValue::Number(Decimal::ONE)) {
                    format!("{place}{sign}{sign}")
                } else {
                    format!("{place} {sign}= {}", self.value(right, Place::Typed)?)
                }
            }
            _ => format!("{place} = {}", self.argument(value, Some(&target.ty))?),
        })
    }

    fn condition(&mut self, when: &Value, then: &[Step], otherwise: &[Step]) -> Written {
        let head = format!("if {} {}", self.value(when, Place::Typed)?, self.block(|writer| writer.steps(then))?);
        Ok(match (otherwise, &self.apart(|writer| writer.steps(otherwise))?.0[..]) {
            ([], _) => head,
            ([Step::If(..)], [chained]) => format!("{head} else {chained}"),
            (_, statements) => format!("{head} else {}", braced(statements)),
        })
    }

    /// A loop. Before Go 1.22 all turns share its variables, so a fake that outlives its turn needs copies.
    pub(super) fn each(
        &mut self,
        turns: &Loop,
        has_fakes: bool,
        body: impl FnOnce(&mut Self) -> Written<()>,
    ) -> Written<()> {
        let Loop { key, item, over } = turns;
        let shape = self.underlying(&over.ty);
        let source = match over.kind {
            Kind::Local(id) if !self.plan.locals[id].is_assigned => self.argument(over, Some(&over.ty))?,
            Kind::Literal(_) => self.value(over, Place::Typed)?,
            _ if matches!(shape, CodeType::List(_) | CodeType::Records(_) | CodeType::Map(..)) => {
                self.addressable(over, "items")?
            }
            _ => self.value(over, Place::Untyped).map(|count| self.declare("count", &count))?,
        };
        let keys = if let CodeType::Map(key, _) = &shape { Some(self.sorted_keys(&source, key)) } else { None };
        let (statements, head) = self.apart(|writer| {
            let (key, item) = (writer.name(*key), writer.name(*item));
            let copies = key.iter().chain(item.iter().filter(|_| keys.is_none())).filter(|_| has_fakes);
            writer.statements.extend(copies.map(|name| format!("{name} := {name}")));
            let head = match (&shape, keys, key, item) {
                (CodeType::Map(..), Some(keys), None, None) => format!("range {keys}"),
                (_, Some(keys), key, item) => {
                    let key = key.unwrap_or_else(|| writer.fresh("key"));
                    writer.statements.extend(item.map(|item| format!("{item} := {source}[{key}]")));
                    format!("_, {key} := range {keys}")
                }
                (CodeType::List(_) | CodeType::Records(_), _, key, item) => match (key, item) {
                    (None, None) => format!("range {source}"),
                    (Some(key), None) => format!("{key} := range {source}"),
                    (key, Some(item)) => format!("{}, {item} := range {source}", key.as_deref().unwrap_or("_")),
                },
                (.., item) => {
                    let turn = item.unwrap_or_else(|| writer.names.claim("i"));
                    let zero =
                        if writer.ty(&over.ty) == "int" { "0".into() } else { format!("{}(0)", writer.ty(&over.ty)) };
                    format!("{turn} := {zero}; {turn} < {source}; {turn}++")
                }
            };
            body(writer).map(|()| head)
        })?;
        self.push(format!("for {head} {}", braced(&statements)));
        Ok(())
    }

    /// Go takes a map in a new order each time, which would make a test flaky.
    fn sorted_keys(&mut self, map: &str, key: &CodeType) -> String {
        let (keys, sort) = (self.fresh("keys"), self.namespace.qualify("sort", "Slice"));
        self.push(format!("var {keys} []{}", self.ty(key)));
        self.push(format!("for key := range {map} {{\n\t{keys} = append({keys}, key)\n}}"));
        self.push(format!("{sort}({keys}, func(i, j int) bool {{ return {keys}[i] < {keys}[j] }})"));
        keys
    }
}

pub(super) fn is_fake(node: Node<'_>) -> bool {
    matches!(node, Node::Value(Value { kind: Kind::Fake(_) | Kind::Function(_), .. }))
}
