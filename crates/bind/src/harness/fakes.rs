//! Stands in for a function's collaborators. What a fake returns has slots, like any argument.

use itertools::Itertools;
use proviso_domain::{CodeType, CodeValue, Prototype, Variable};
use proviso_plans::interface_methods;
use proviso_plans::syntax::{Action, Expr, Form, Routine};

use super::Builder;

/// What is left of the nesting for a fake's results.
const DEPTH: usize = 2;

impl Builder<'_> {
    /// A draft names every method, so that it shows what there is to fake.
    pub(super) fn fake(&mut self, ty: &CodeType) -> Form {
        let methods = interface_methods(self.index, ty, &self.function.symbol.package).map(|methods| methods.known);
        let wanted = methods.into_iter().flatten();
        let wanted = wanted.filter(|it| self.is_draft || self.reach.fields.contains(it.name.as_str())).collect_vec();
        let routines = wanted.into_iter().filter_map(|method| {
            let routine = self.routine(&method.name, &method.prototype, &method.parameter_names);
            (self.is_draft || !routine.body.is_empty()).then(|| (method.name.as_str().into(), routine))
        });
        let routines = routines.collect();
        self.has_fakes = true;
        Form::Fake(None, routines)
    }

    /// In a draft only a clock answers, and the rest is for a person to fill in.
    pub(super) fn routine(&mut self, name: &str, prototype: &Prototype, names: &[String]) -> Routine {
        self.has_fakes = true;
        let results = prototype.results.iter().filter(|ty| **ty != CodeType::Error).collect_vec();
        let is_clock = prototype.parameters.is_empty() && results == [&CodeType::Instant];
        let given = names.iter().zip(&prototype.parameters).filter(|(_, ty)| !matches!(ty, CodeType::Ambient(_)));
        let given = given.map(|(name, _)| if name.is_empty() { "_" } else { name }.into());
        let parameters = given.filter(|_| self.is_draft).collect();
        if self.is_draft && !is_clock {
            return Routine { parameters, body: Vec::new() };
        }
        let result = |(at, ty): (usize, &CodeType)| match ty {
            // A second result that is a yes/no says that the first was found.
            CodeType::Bool if at > 0 => Expr::from(Form::Literal(CodeValue::Bool(true))),
            _ => {
                let name = if is_clock { "now" } else { name }.into();
                let variable = Variable { name, ty: ty.clone(), doc: String::new(), public: true };
                self.operand(&variable, ty, if is_clock { "clock" } else { "" }, DEPTH).into()
            }
        };
        let values = results.into_iter().enumerate().map(result).collect_vec();
        let answers = values.iter().any(|value| value.form != Form::Empty);
        Routine { parameters, body: answers.then(|| Action::Return(values).into()).into_iter().collect() }
    }
}
