//! The fakes of a draft, for a person to fill in.

use proviso_domain::{CodeType, Prototype, Variable};
use proviso_plans::interface_methods;
use proviso_plans::syntax::{Action, Form, Routine};

use super::Builder;

impl Builder<'_> {
    /// It names every method, so that the draft shows what there is to fake.
    pub(super) fn fake(&mut self, ty: &CodeType) -> Form {
        let methods = interface_methods(self.index, ty, &self.function.symbol.package).map(|methods| methods.known);
        let methods = methods
            .into_iter()
            .flatten()
            .map(|method| (method.name.as_str().into(), self.routine(&method.prototype, &method.parameter_names)));
        Form::Fake(None, methods.collect())
    }

    /// A clock reads a parameter, and anything else does nothing.
    pub(super) fn routine(&mut self, prototype: &Prototype, names: &[String]) -> Routine {
        let given = names.iter().zip(&prototype.parameters).filter(|(_, ty)| !matches!(ty, CodeType::Ambient(_)));
        let parameters = given.map(|(name, _)| if name.is_empty() { "_" } else { name }.into()).collect();
        let is_lone = prototype.results.iter().filter(|ty| **ty != CodeType::Error).count() == 1;
        let is_clock =
            is_lone && prototype.parameters.is_empty() && prototype.results.first() == Some(&CodeType::Instant);
        let now = Variable { name: "now".into(), ty: CodeType::Instant, doc: String::new(), public: true };
        let slot = self.slot(&now, &now.ty, "clock").filter(|_| is_clock);
        let body = slot.map(|slot| Action::Return(vec![self.add(slot).into()]).into());
        Routine { parameters, body: body.into_iter().collect() }
    }
}
