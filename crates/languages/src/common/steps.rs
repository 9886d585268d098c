//! Writes a driver, and the steps of its plan.

use std::collections::BTreeSet;

use itertools::Itertools;
use proviso_domain::{CodeType, Driver, DriverBody};
use proviso_plans::typed::{self, Call, Kind, LocalId, Node, Plan, Refusal, Step, Value, ends, nodes};
use proviso_plans::{UNKNOWN, plan_of};

use super::{Closure, Form, Routine, Signature, Writer, words_in};
use crate::text::Names;

/// The variable through which two threads meet.
const THREADS: &str = "threads";

impl Writer<'_> {
    pub fn driver(&mut self, name: &str, driver: &Driver) -> Result<Closure, String> {
        (self.names, self.declared, self.observes_refusal) = (Names::default(), BTreeSet::new(), driver.can_refuse);
        let (names, body) = match (plan_of(&self.catalog.index, driver)?, &driver.body) {
            (Some(plan), _) => self.planned(&plan, driver.parameters.len()),
            (_, DriverBody::Source(text) | DriverBody::Plan(text)) => {
                (driver.parameters.iter().map(|it| it.name.clone()).collect(), self.source(text, driver))
            }
        };
        let parameters = names.into_iter().zip(driver.parameters.iter().map(|it| it.ty.clone())).collect();
        let signature = Signature { parameters, result: driver.returns.clone(), is_async: self.dialect.awaits() };
        self.problem.take().map_or(Ok(Closure { name: name.into(), signature, body }), Err)
    }

    /// Its declarations go inside it, where they can meet no other driver's.
    fn source(&mut self, text: &str, driver: &Driver) -> String {
        let lines = text.lines().collect_vec();
        let at = lines.iter().position(|line| line.trim() == DriverBody::DECLARATIONS).unwrap_or(lines.len());
        let text = lines.iter().skip(at + 1).chain(&lines[..at]).join("\n");
        let (catalog, package) = (self.catalog, &self.focal.symbol.package);
        let package = package
            .rsplit_once('/')
            .filter(|_| !catalog.importable.values().flatten().any(|it| it.package == *package))
            .map_or(&**package, |it| it.0);
        for word in words_in(&text).iter().filter(|word| driver.parameters.iter().all(|it| it.name != **word)) {
            let is_declared = ["class", "def", "function", "const", "let"]
                .iter()
                .any(|keyword| text.contains(&format!("{keyword} {word}")));
            if let Some(home) = catalog.importable_in(word, package).filter(|_| !is_declared) {
                self.import(home, true);
            }
        }
        text
    }

    /// The names of its parameters, and its body.
    fn planned(&mut self, plan: &Plan, parameters: usize) -> (Vec<String>, String) {
        self.has_threads = nodes(&plan.steps).any(|node| matches!(node, Node::Step(Step::Together(..))));
        self.names.claim(THREADS);
        self.locals = plan.locals.iter().map(|local| (self.fresh(&local.name), local.clone())).collect();
        self.boxed =
            if self.dialect.boxes() { &reassigned(&plan.steps) & &captured(&plan.steps) } else { BTreeSet::new() };
        let mut names = Vec::new();
        let body = self.apart(|w| {
            for id in 0..parameters {
                names.push(if w.boxed.contains(&id) {
                    w.fresh(&format!("given {}", plan.locals[id].name))
                } else {
                    w.locals[id].0.clone()
                });
                w.declared.insert(id);
                if w.boxed.contains(&id) {
                    w.declare(id, names[id].clone());
                }
            }
            if w.has_threads {
                let (ty, made) = (
                    CodeType::Opaque("TwoThreads".into()),
                    if w.dialect.has_braces() { "new TwoThreads()" } else { "TwoThreads()" },
                );
                let line = w.dialect.declare(w, THREADS, &ty, made.into(), false);
                w.statement(&line);
            }
            w.steps(&plan.steps);
        });
        (names, body)
    }

    /// `declared` is the method that it stands in for, if that is known.
    pub(super) fn closure(&mut self, name: &str, routine: &typed::Routine, declared: Option<&Routine>) -> Closure {
        let outer =
            reassigned(&routine.steps).intersection(&self.declared).map(|id| self.locals[*id].0.clone()).collect_vec();
        let parameters =
            routine.parameters.iter().zip(&routine.prototype.parameters).enumerate().map(|(at, (id, ty))| {
                self.declared.extend(*id);
                let own = declared.and_then(|it| it.parameters.get(at)).map_or("argument", |it| &it.name);
                (id.map(|id| self.locals[id].0.clone()).unwrap_or_else(|| self.fresh(own)), ty.clone())
            });
        let (parameters, result) =
            (parameters.collect(), routine.prototype.results.iter().find(|ty| **ty != CodeType::Error).cloned());
        let is_async = declared.map_or(self.dialect.awaits() && name == THREADS, |it| it.is_async);
        let could_await = std::mem::replace(&mut self.can_await, is_async && self.dialect.awaits());
        let body = self.apart(|w| {
            w.lines.extend(w.dialect.capture(&outer));
            w.steps(&routine.steps);
            if let Some(ty) = result.as_ref().filter(|_| !ends(&routine.steps)) {
                let filler = w.filler(ty);
                w.statement(&format!("return {filler}"));
            }
        });
        self.can_await = could_await;
        Closure { name: name.into(), signature: Signature { parameters, result, is_async }, body }
    }

    fn steps(&mut self, steps: &[Step]) {
        for step in steps {
            match step {
                Step::Let(id, value) => {
                    let text = self.value(value);
                    self.declare(*id, text);
                }
                Step::Keep(Value { kind: Kind::Local(id), .. }) => {
                    self.lines.extend(self.dialect.keep(&self.locals[*id].0))
                }
                Step::Keep(property) => {
                    let (name, text) = (self.fresh("read"), self.value(property));
                    let line = self.dialect.declare(self, &name, &property.ty, text, false);
                    self.statement(&line);
                }
                Step::Call(call, kept) => {
                    let is_used = |id: &LocalId| self.locals[*id].1.is_read || self.locals[*id].1.is_assigned;
                    self.called(call, &kept.iter().map(|id| id.filter(is_used)).collect_vec());
                }
                Step::Assign(place, value) => {
                    let text = self.value(value);
                    self.assign(place, Some(text));
                }
                Step::Delete(map, key) => {
                    self.assign(&Value { ty: UNKNOWN, kind: Kind::Item(map.clone().into(), key.clone().into()) }, None)
                }
                Step::If(when, then, otherwise) => self.branch(when, then, otherwise),
                Step::For(turns, body) => {
                    self.declared.extend(turns.key.into_iter().chain(turns.item));
                    let (head, first) = self.dialect.turns(self, turns);
                    let body = self.apart(|w| {
                        first.into_iter().for_each(|(id, text)| w.declare(id, text));
                        w.steps(body);
                    });
                    self.line(self.block(&head, &body));
                }
                Step::Together(when, threads) => {
                    let mut arguments = vec![self.value(when)];
                    for steps in threads {
                        let thread = typed::Routine {
                            prototype: Default::default(),
                            parameters: Vec::new(),
                            steps: steps.clone(),
                        };
                        let closure = self.closure(THREADS, &thread, None);
                        arguments.push(self.dialect.function(self, Closure { name: "thread".into(), ..closure }));
                    }
                    self.statement(&format!(
                        "{}{THREADS}.run({})",
                        if self.can_await { "await " } else { "" },
                        arguments.join(", ")
                    ));
                }
                // Coroutines can only take turns where one awaits.
                Step::Meet if self.dialect.awaits() && !self.can_await => {}
                Step::Meet => {
                    self.statement(&format!("{}{THREADS}.meet()", if self.can_await { "await " } else { "" }))
                }
                Step::Return(values) => {
                    let text = values.first().map(|value| self.value(value)).unwrap_or_default();
                    self.statement(format!("return {text}").trim_end());
                }
                Step::Fail(error) => {
                    let text = self.value(error);
                    self.statement(&self.dialect.throw(&text));
                }
            }
        }
    }

    fn declare(&mut self, id: LocalId, value: String) {
        let (name, local) = self.locals[id].clone();
        let is_changed = if self.dialect.boxes() { self.boxed.contains(&id) } else { local.is_assigned };
        let line = self.dialect.declare(self, &name, &local.ty, value, is_changed);
        self.declared.insert(id);
        self.statement(&line);
    }

    fn called(&mut self, call: &Call, kept: &[Option<LocalId>]) {
        match (kept, call.refusal) {
            ([accepted, Some(result), ..], Refusal::Kept) => {
                let (text, name) = (self.bare_call(call), self.fresh("outcome"));
                let attempt = self.dialect.guarded(self, "attempt", &text, true);
                let ty = CodeType::Opaque("Attempt".into());
                let line = self.dialect.declare(self, &name, &ty, attempt, false);
                self.statement(&line);
                let parts = [*accepted, Some(*result)].into_iter().zip(self.dialect.attempted(&name));
                parts.filter_map(|(id, text)| Some((id?, text))).for_each(|(id, text)| self.declare(id, text));
            }
            ([Some(id), ..], _) => {
                let text = self.call(call, true);
                self.declare(*id, text);
            }
            _ => {
                let text = self.call(call, false);
                self.statement(&text);
            }
        }
    }

    fn assign(&mut self, place: &Value, value: Option<String>) {
        let line = match (&place.kind, value) {
            (Kind::Local(id), Some(value)) if self.boxed.contains(id) => format!("{}.set({value})", self.locals[*id].0),
            (Kind::Local(id), Some(value)) => format!("{} = {value}", self.locals[*id].0),
            (Kind::Target(optional), value) if !self.dialect.boxes() => return self.assign(optional, value),
            (Kind::Field(owner, name), Some(value)) if matches!(self.catalog.form_within(&owner.ty), Form::Object(_, class) if class.is_immutable) =>
            {
                let text = self.operand(owner);
                let copy = self.dialect.replaced(self, (&text, &owner.ty), name, value);
                return self.assign(owner, Some(copy));
            }
            (Kind::Field(..) | Kind::Item(..), value) => self.dialect.store(self, place, value),
            _ => self.cannot("change a module's variable"),
        };
        // Python and JavaScript run one statement at a time.
        let is_guarded = self.has_threads && self.dialect.boxes();
        self.statement(&if is_guarded {
            self.block(&format!("synchronized ({THREADS})"), &format!("{line};"))
        } else {
            line
        });
    }

    fn branch(&mut self, when: &Value, then: &[Step], otherwise: &[Step]) {
        let when = self.value(when);
        let [then, otherwise] = [then, otherwise].map(|steps| self.apart(|w| w.steps(steps)));
        let (head, between) =
            if self.dialect.has_braces() { (format!("if ({when})"), " ") } else { (format!("if {when}"), "\n") };
        let rest = (!otherwise.is_empty()).then(|| self.block("else", &otherwise));
        self.line([self.block(&head, &then)].into_iter().chain(rest).join(between));
    }
}

/// Variables that may be given a new value, and not only a new item.
fn reassigned(steps: &[Step]) -> BTreeSet<LocalId> {
    fn variable(place: &Value) -> Option<LocalId> {
        match &place.kind {
            Kind::Local(id) => Some(*id),
            Kind::Field(owner, _) | Kind::Target(owner) => variable(owner),
            _ => None,
        }
    }
    nodes(steps)
        .filter_map(|node| if let Node::Step(Step::Assign(place, _)) = node { variable(place) } else { None })
        .collect()
}

/// Variables that something written as a lambda names. A clock is one, and a conversion makes it.
fn captured(steps: &[Step]) -> BTreeSet<LocalId> {
    let is_lambda = |node: &Node| match node {
        Node::Value(value) => {
            matches!(value.kind, Kind::Fake(_) | Kind::Function(_) | Kind::Collect(_) | Kind::Sum(_) | Kind::Convert(_))
        }
        Node::Call(call) => call.refusal != Refusal::Ends,
        Node::Step(step) => matches!(step, Step::Together(..)),
    };
    let inside = nodes(steps).filter(is_lambda).flat_map(Node::all);
    inside
        .filter_map(|node| if let Node::Value(Value { kind: Kind::Local(id), .. }) = node { Some(*id) } else { None })
        .collect()
}
