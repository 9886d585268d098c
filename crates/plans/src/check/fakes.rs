//! Checks fakes of interfaces and of functions.

use itertools::Itertools;
use proviso_domain::{CodeType, Prototype};

use super::{Checker, Role};
use crate::members::interface_methods;
use crate::mistake::{Checked, Place, listed};
use crate::names::UNKNOWN;
use crate::syntax::{self, Name};
use crate::typed::{Kind, Routine, Value};

impl Checker<'_> {
    pub(super) fn fake(&mut self, ty: CodeType, written: &[(Name, syntax::Routine)], at: Place) -> Checked<Value> {
        let shown = self.show(&ty);
        if let (CodeType::Pointer(target), true) = (&ty, self.index.has_classes) {
            return self.fake((**target).clone(), written, at);
        }
        let Some(methods) = interface_methods(self.index, &ty, &self.names.focal.symbol.package) else {
            if self.index.is_duck_typed && self.sort(&ty).is_none() {
                return self.duck(ty, written);
            }
            return at.refuse(match self.underlying(&ty) {
                CodeType::Function(_) => format!("the type wanted is {shown}; write `fake (…) {{…}}`"),
                _ => format!("{shown} is not one of the repository's interfaces, so it cannot be faked"),
            });
        };
        if let Some(name) = written.iter().map(|(name, _)| name).duplicates_by(|name| &name.text).next() {
            return name.at.refuse(format!("this fake already has {name}"));
        }
        let mut routines = Vec::new();
        for (name, routine) in written {
            let Some(method) = methods.known.iter().find(|method| method.name == name.text) else {
                let known = listed(methods.known.iter().map(|method| &method.name));
                return name.at.refuse(format!("{shown} has no method {name}; it has {known}"));
            };
            routines.push((name.text.clone(), self.routine(&method.prototype, routine, name.at)?));
        }
        routines.retain(|(_, routine)| !routine.steps.is_empty());
        Ok(Value::new(ty, Kind::Fake(routines)))
    }

    /// A stand-in for a class, or for something of no known type. It has only the methods that are given.
    fn duck(&mut self, ty: CodeType, written: &[(Name, syntax::Routine)]) -> Checked<Value> {
        let routines = written.iter().map(|(name, routine)| {
            let own = self.field(Value::new(ty.clone(), Kind::Empty), name).map(|method| self.underlying(&method.ty));
            let prototype = match own {
                Ok(CodeType::Function(prototype)) => prototype,
                _ => Prototype {
                    parameters: vec![UNKNOWN; routine.parameters.len()],
                    results: vec![UNKNOWN, CodeType::Error],
                    ..Prototype::default()
                },
            };
            Ok((name.text.clone(), self.routine(&prototype, routine, name.at)?))
        });
        let routines = routines.collect::<Checked<_>>()?;
        Ok(Value::new(ty, Kind::Fake(routines)))
    }

    pub(super) fn fake_function(&mut self, ty: CodeType, written: &syntax::Routine, at: Place) -> Checked<Value> {
        let CodeType::Function(prototype) = self.underlying(&ty) else {
            let shown = self.show(&ty);
            return at
                .refuse(format!("{shown} is not a function; an interface's fake is `fake {{ Method(…) {{…}} }}`"));
        };
        Ok(Value::new(ty, Kind::Function(self.routine(&prototype, written, at)?)))
    }

    /// It names all its parameters, all but the contexts, or none.
    fn routine(&mut self, prototype: &Prototype, written: &syntax::Routine, at: Place) -> Checked<Routine> {
        let names_all = written.parameters.len() == prototype.parameters.len();
        let is_named = |ty: &&CodeType| names_all || !matches!(ty, CodeType::Ambient(_));
        let named = prototype.parameters.iter().filter(is_named).collect_vec();
        if !written.parameters.is_empty() && written.parameters.len() != named.len() {
            let types = named.iter().map(|ty| self.show(ty)).join(", ");
            return at.refuse(format!("this takes ({types}); name each of them, or none"));
        }
        self.in_frame(Role::Fake, &prototype.results, |checker| {
            let (mut names, mut parameters) = (written.parameters.iter(), Vec::new());
            for ty in &prototype.parameters {
                let name = if is_named(&ty) { names.next() } else { None };
                parameters.push(name.map(|name| checker.declare(name, ty.clone())).transpose()?.flatten());
            }
            Ok(Routine { prototype: prototype.clone(), parameters, steps: checker.statements(&written.body)? })
        })
    }
}
