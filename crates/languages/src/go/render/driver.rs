//! A driver as a Go function: `func(parameters) (observed, error)`, less whichever result it does not have.

use itertools::Itertools;
use proviso_domain::{Arguments, CodeType, Driver, DriverBody};
use proviso_plans::typed::Plan;

use super::namespace::Namespace;
use super::plan::{self, Argument, Body};
use super::source;
use super::text::{Names, camel_case};
use crate::go::given::Given;
use crate::go::scalar::Scalar;

pub struct Signature {
    pub inputs: Vec<Input>,
    pub returns: Option<Scalar>,
    pub can_refuse: bool,
    /// `None` for source text.
    pub plan: Option<Plan>,
    /// What no variable may be called.
    pub(super) reserved: Names,
}

pub struct Input {
    /// Its name in `Arguments`.
    pub key: String,
    /// Its name in Go.
    pub name: String,
    pub given: Given,
    /// Its type in Go.
    pub ty: String,
}

pub struct RenderedDriver {
    pub header: String,
    pub body: String,
    /// What goes at the top of the file.
    pub declarations: String,
}

impl Signature {
    pub fn of(namespace: &Namespace, driver: &Driver) -> Result<Self, String> {
        let plan = proviso_plans::plan_of(namespace.index, driver)?;
        let mut reserved = namespace.reserved.clone();
        reserved.0.extend(plan.iter().flat_map(|plan| plan::globals(namespace, plan)));
        let mut names = reserved.clone();
        let inputs = driver.parameters.iter().map(|parameter| {
            let wanted = camel_case(&parameter.name);
            let variant = |number| if number == 2 { format!("{wanted}Arg") } else { format!("{wanted}{number}") };
            let (given, ty) = (Given::of(namespace.index, &parameter.ty)?, namespace.ty(&parameter.ty));
            Ok(Input { key: parameter.name.clone(), name: names.claim_as(&wanted, variant), given, ty })
        });
        Ok(Self {
            inputs: inputs.collect::<Result<_, String>>()?,
            returns: driver.returns.as_ref().map(|ty| Scalar::of(namespace.index, ty)).transpose()?,
            can_refuse: driver.can_refuse,
            plan,
            reserved,
        })
    }

    fn results(&self) -> Vec<CodeType> {
        self.returns.iter().map(|scalar| scalar.ty.clone()).chain(self.can_refuse.then_some(CodeType::Error)).collect()
    }

    /// Renders a plan with the `fixed` arguments written in place, and each other input as `spell` has it.
    pub(super) fn render(
        &self,
        namespace: &Namespace,
        plan: &Plan,
        fixed: &Arguments,
        spell: impl Fn(&Input) -> String,
        top: &mut Names,
    ) -> Result<Body, String> {
        let mut names = self.reserved.clone();
        names.0.extend(self.inputs.iter().map(|input| input.name.clone()));
        let mut arguments = Vec::new();
        for input in &self.inputs {
            arguments.push(match &input.given {
                Given::One(scalar) if fixed.contains_key(&input.key) => {
                    Argument { name: input.name.clone(), fixed: Some((scalar, scalar.argument(&input.key, fixed)?)) }
                }
                _ => Argument { name: spell(input), fixed: None },
            });
        }
        plan::render(namespace, plan, self.results(), arguments, names, top)
    }
}

impl RenderedDriver {
    /// The `fixed` arguments are written into a plan, and are no longer parameters. Source text takes them all.
    /// The declarations' names are claimed from `top`.
    pub fn new(
        namespace: &Namespace,
        driver: &Driver,
        signature: &Signature,
        fixed: &Arguments,
        top: &mut Names,
    ) -> Result<Self, String> {
        let (DriverBody::Plan(text) | DriverBody::Source(text)) = &driver.body;
        let (body, declarations) = match &signature.plan {
            Some(plan) => {
                let body = signature.render(namespace, plan, fixed, |input| input.name.clone(), top)?;
                (body.text, body.declarations.join("\n\n"))
            }
            None => source::split(text, top),
        };
        let parameters = signature.inputs.iter().filter(|it| signature.plan.is_none() || !fixed.contains_key(&it.key));
        let parameters = parameters.map(|input| format!("{} {}", input.name, input.ty)).join(", ");
        let header = format!("func({parameters}){}", namespace.results(&signature.results()));
        namespace.refuse_cycles(&format!("var _ = {header} {{\n{body}\n}}\n{declarations}"))?;
        Ok(Self { header, body, declarations })
    }

    /// As a `DriverBody::Source` holds it.
    pub fn into_source(self) -> String {
        match self.declarations.as_str() {
            "" => self.body,
            declarations => format!("{}\n{}\n{declarations}", self.body, DriverBody::DECLARATIONS),
        }
    }
}
