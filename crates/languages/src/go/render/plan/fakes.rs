//! Fakes and threads. A fake is a struct with a function for each method that the plan gives, so that its state is
//! the test's own variables.

use itertools::Itertools;
use proviso_domain::{CodeType, Method};
use proviso_plans::interface_methods;
use proviso_plans::typed::{Kind, Node, Routine, Step, Value, nodes};

use super::{Guard, Writer, Written, braced, composite, type_name};
use crate::go::render::literal::Place;
use crate::go::render::text::{Names, camel_case, pascal_case};

/// What a test panics with when its threads pass their deadline.
pub const DEADLOCK: &str = "deadlock: the two threads did not finish within 3 seconds";

impl Writer<'_> {
    /// A name for the top of the package that no variable here hides.
    fn top_name(&mut self, wanted: &str) -> String {
        let mut candidates = std::iter::repeat_with(|| self.top.claim(wanted));
        candidates.find(|name| self.names.0.insert(name.clone())).expect("the candidates never end")
    }

    /// Gives the statement that makes the variable.
    pub(super) fn declare_threads(&mut self) -> String {
        let name = self.top_name("twoThreads");
        let mut text = include_str!("threads.go.txt").replace("$name", &name).replace("$deadlock", DEADLOCK);
        for package in ["context", "time"] {
            text = text.replace(&format!("${package}."), &self.namespace.qualify(package, ""));
        }
        self.declarations.push(text.trim_end().into());
        self.threads = self.names.claim("threads");
        format!("var {} {name}", self.threads)
    }

    pub(super) fn together(&mut self, when: &Value, threads: &[Vec<Step>; 2]) -> Written {
        let when = self.argument(when, Some(&CodeType::Bool))?;
        let mut thread = |steps| self.in_function(&[], Guard::Thread, |writer| writer.block(|it| it.steps(steps)));
        let (first, second) = (thread(&threads[0])?, thread(&threads[1])?);
        Ok(format!("{}.run({when}, func() {first}, func() {second})", self.threads))
    }

    fn in_function(&mut self, results: &[CodeType], guard: Guard, write: impl FnOnce(&mut Self) -> Written) -> Written {
        let outer = (std::mem::replace(&mut self.results, results.into()), std::mem::replace(&mut self.guard, guard));
        let written = write(self);
        (self.results, self.guard) = outer;
        written
    }

    pub(super) fn closure(&mut self, Routine { prototype, parameters, steps }: &Routine) -> Written {
        let is_shared =
            |node| matches!(node, Node::Value(Value { kind: Kind::Local(id), .. }) if self.plan.locals[*id].is_shared);
        let needs_lock = nodes(steps).any(is_shared);
        let (meetings, rest) = steps.split_at(steps.iter().take_while(|step| **step == Step::Meet).count());
        self.in_function(&prototype.results, Guard::Free, |writer| {
            let (statements, names) = writer.apart(|writer| {
                let names = parameters.iter().map(|id| writer.name(*id)).collect_vec();
                writer.steps(meetings)?;
                if needs_lock {
                    writer.guard = Guard::Held;
                    writer.push(format!("{0}.Lock()\ndefer {0}.Unlock()", writer.lock));
                }
                writer.function_body(rest).map(|_| names)
            })?;
            Ok(format!("func{} {}", writer.namespace.signature(prototype, &names), compact(&statements)))
        })
    }

    pub(super) fn fake(&mut self, ty: &CodeType, routines: &[(String, Routine)]) -> Written {
        let (namespace, interface) = (self.namespace, self.ty(ty));
        let methods =
            interface_methods(namespace.index, ty, &namespace.package.path).ok_or("only an interface can be faked")?;
        let name = self.top_name(&format!("fake{}", pascal_case(type_name(ty).unwrap_or_default())));
        let mut members = Names(methods.known.iter().map(|method| method.name.clone()).collect());
        // Embedding the interface supplies the methods that cannot be written here.
        let mut fields = Vec::from_iter(methods.is_partial.then(|| interface.clone()));
        let (mut elements, mut written) = (Vec::new(), Vec::new());
        for method in methods.known {
            let routine = routines.iter().find(|(name, _)| *name == method.name).map(|(_, routine)| routine);
            let field = routine.map(|_| members.claim(&format!("on{}", pascal_case(&method.name))));
            if let Some((field, routine)) = field.as_ref().zip(routine) {
                fields.push(format!("{field} func{}", namespace.signature(&method.prototype, &[])));
                elements.push(format!("{field}: {}", self.closure(routine)?));
            }
            written.push(self.method(&name, method, field.as_deref()));
        }
        let about = format!("// {name} stands in for {interface}.");
        self.declarations.push(format!("{about}\ntype {name} struct {}", braced(&fields)));
        self.declarations.extend(written);
        Ok(composite(&format!("&{name}"), &elements))
    }

    fn method(
        &self,
        owner: &str,
        Method { name, parameter_names, prototype, .. }: &Method,
        field: Option<&str>,
    ) -> String {
        let namespace = self.namespace;
        let lead = if prototype.results.is_empty() { "" } else { "return " };
        let Some(field) = field else {
            let empties = prototype.results.iter().map(|ty| namespace.empty(ty, Place::Typed)).join(", ");
            let body = Vec::from_iter((!empties.is_empty()).then(|| format!("{lead}{empties}")));
            return format!("func (*{owner}) {name}{} {}", namespace.signature(prototype, &[]), compact(&body));
        };
        let mut names = namespace.reserved.clone();
        let receiver = names.claim("f");
        let names = parameter_names.iter().map(|name| Some(names.claim(&camel_case(name)))).collect_vec();
        let arguments = names.iter().flatten().join(", ") + if prototype.variadic { "..." } else { "" };
        let body = compact(&[format!("{lead}{receiver}.{field}({arguments})")]);
        format!("func ({receiver} *{owner}) {name}{} {body}", namespace.signature(prototype, &names))
    }
}

/// A function's body, on one line if it is one short statement.
fn compact(statements: &[String]) -> String {
    match statements {
        [only] if only.len() <= 40 && !only.contains('\n') => format!("{{ {only} }}"),
        _ => braced(statements),
    }
}
