//! A driver as a Go function: `func(parameters) (observed, error)`, less whichever result it does not have.

use std::collections::BTreeMap;

use itertools::Itertools;
use proviso_domain::{Arguments, CallPlan, Driver, DriverBody};

use super::namespace::Namespace;
use super::plan::{self, Argument, Body};
use super::text::{Names, camel_case};
use crate::go::scalar::Scalar;

pub struct Signature {
    pub inputs: Vec<Input>,
    pub returns: Option<Scalar>,
    pub can_refuse: bool,
}

pub struct Input {
    /// Its name in `Arguments`.
    pub key: String,
    /// Its name in Go.
    pub name: String,
    pub scalar: Scalar,
}

pub struct RenderedDriver {
    pub signature: Signature,
    pub header: String,
    pub body: String,
}

impl Signature {
    pub fn of(namespace: &Namespace, driver: &Driver) -> Result<Self, String> {
        let mut names = namespace.reserved.clone();
        let inputs = driver.parameters.iter().map(|parameter| {
            let wanted = camel_case(&parameter.name);
            let variant = |number| if number == 2 { format!("{wanted}Arg") } else { format!("{wanted}{number}") };
            let scalar = Scalar::of(namespace.index, &parameter.ty)?;
            Ok(Input { key: parameter.name.clone(), name: names.claim_as(&wanted, variant), scalar })
        });
        Ok(Self {
            inputs: inputs.collect::<Result<_, String>>()?,
            returns: driver.returns.as_ref().map(|ty| Scalar::of(namespace.index, ty)).transpose()?,
            can_refuse: driver.can_refuse,
        })
    }

    /// Renders a plan with the `fixed` arguments written in place, and each other input as `spell` has it.
    pub(super) fn render(
        &self,
        namespace: &Namespace,
        plan: &CallPlan,
        fixed: &Arguments,
        spell: impl Fn(&Input) -> String,
    ) -> Result<Body, String> {
        let mut names: Names = namespace.reserved.clone();
        let mut arguments = BTreeMap::new();
        for input in &self.inputs {
            let argument = if fixed.contains_key(&input.key) {
                Argument::Fixed(&input.scalar, input.scalar.argument(&input.key, fixed)?)
            } else {
                names.0.insert(input.name.clone());
                Argument::Named(spell(input))
            };
            arguments.insert(input.key.as_str(), argument);
        }
        plan::render(namespace, plan, self, arguments, names)
    }
}

impl RenderedDriver {
    /// The `fixed` arguments are written into a plan, and are no longer parameters. Source text takes them all.
    pub fn new(namespace: &Namespace, driver: &Driver, fixed: &Arguments) -> Result<Self, String> {
        let signature = Signature::of(namespace, driver)?;
        let (body, is_plan) = match &driver.body {
            DriverBody::Plan(plan) => {
                (signature.render(namespace, plan, fixed, |input| input.name.clone())?.text, true)
            }
            DriverBody::Source(text) => (text.trim_end().to_owned(), false),
        };
        let parameters = signature.inputs.iter().filter(|input| !(is_plan && fixed.contains_key(&input.key)));
        let parameters =
            parameters.map(|input| format!("{} {}", input.name, namespace.ty(&input.scalar.ty))).join(", ");
        let results = match (driver.returns.as_ref().map(|ty| namespace.ty(ty)), driver.can_refuse) {
            (Some(observed), true) => format!(" ({observed}, error)"),
            (Some(observed), false) => format!(" {observed}"),
            (None, true) => " error".to_owned(),
            (None, false) => String::new(),
        };
        Ok(Self { signature, header: format!("func({parameters}){results}"), body })
    }
}
