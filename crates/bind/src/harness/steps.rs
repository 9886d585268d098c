//! Writes a harness's calls as the steps of a call plan.

use proviso_domain::{CodeType, CodeValue, DriverBody};
use proviso_plans::syntax::{Action, Collect, Expr, Form, Name, Operator, Prefix, Statement};
use proviso_plans::{parse_steps, print_steps};

use super::{Contrast, Harness, Output, camel};

impl Harness<'_> {
    pub(super) fn plain_steps(&self, output: &Output) -> DriverBody {
        let mut steps = Vec::new();
        let call = self.call("", &mut steps);
        let last = match (&output.slot, output.result) {
            (None, _) => Action::Do(call),
            (_, 0) => Action::Observe(Some(output.within(call))),
            _ => Action::Observe(Some(self.kept(output, call, "result", &mut steps))),
        };
        steps.push(last.into());
        DriverBody::Plan(print_steps(&steps))
    }

    pub(super) fn building_steps(&self) -> DriverBody {
        let objects =
            self.receiver.iter().chain(&self.arguments).filter(|it| matches!(it.form, Form::Composite(Some(_), _)));
        let steps = objects.enumerate().flat_map(|(at, object)| {
            let name = self.free_name(&format!("built {at}"));
            [(name.as_str(), object.clone()), ("_", Expr::name(&name))]
                .map(|(name, value)| Action::Let(vec![name.into()], None, Some(value)).into())
        });
        DriverBody::Plan(print_steps(&Vec::from_iter(steps)))
    }

    pub(super) fn contrasting_steps(&self, output: &Output, contrast: &Contrast) -> DriverBody {
        let mut steps = Vec::new();
        let [greater, lesser] = [("greater", &contrast.greater), ("lesser", &contrast.lesser)].map(|(name, value)| {
            let mut own = Vec::new();
            let call = self.call(name, &mut own);
            let observed = self.kept(output, call, name, &mut own);
            let literal = if let CodeValue::Member(name) = value {
                Form::Name(name.clone())
            } else {
                Form::Literal(value.clone())
            };
            substitute(&mut own, &contrast.parameter.name, &literal);
            steps.extend(own);
            observed
        });
        steps
            .push(Action::Observe(Some(Form::Binary(Operator::Subtract, greater.into(), lesser.into()).into())).into());
        DriverBody::Plan(print_steps(&steps))
    }

    /// The call, after a step that makes its receiver.
    fn call(&self, label: &str, steps: &mut Vec<Statement>) -> Expr {
        let own = &self.function.symbol.name;
        let callee = match self.receiver.clone().zip(self.function.receiver.as_ref()) {
            Some((value, declared)) => {
                let value = if let Form::Prefixed(Prefix::Address, target) = value.form { *target } else { value };
                let ty = if let CodeType::Pointer(target) = &declared.ty { target } else { &declared.ty };
                let type_name = if let CodeType::Named(symbol) = ty { symbol.name.as_str() } else { "receiver" };
                let name = self.free_name(&format!("{label} {type_name}"));
                let ty = self.names.spell(ty).filter(|_| !matches!(value.form, Form::Composite(Some(_), _)));
                steps.push(Action::Let(vec![name.as_str().into()], ty, Some(value)).into());
                Expr::name(&name).member(own)
            }
            None => Expr::name(own),
        };
        Form::Call(callee.into(), self.arguments.clone()).into()
    }

    fn kept(&self, output: &Output, call: Expr, name: &str, steps: &mut Vec<Statement>) -> Expr {
        let name = self.free_name(&format!("{name} outcome"));
        let names = std::iter::repeat_n("_", output.result).chain([name.as_str()]).map(Name::from);
        steps.push(Action::Let(names.collect(), None, Some(call)).into());
        output.within(Expr::name(&name))
    }

    fn free_name(&self, words: &str) -> String {
        let mut name = camel(words);
        while self.slots.iter().any(|slot| slot.name() == name) {
            name += "Value";
        }
        name
    }
}

impl Output {
    fn within(&self, result: Expr) -> Expr {
        self.field.iter().fold(result, |result, field| result.member(field))
    }
}

/// The plan with a parameter left empty.
pub(super) fn without(plan: &str, parameter: &str) -> String {
    let mut steps = parse_steps(plan).expect("the harness printed it");
    substitute(&mut steps, parameter, &Form::Empty);
    print_steps(&steps)
}

fn substitute(steps: &mut [Statement], parameter: &str, value: &Form) {
    for step in steps {
        if let Action::Let(_, _, Some(expr)) | Action::Do(expr) | Action::Observe(Some(expr)) = &mut step.action {
            replace(expr, parameter, value);
        }
    }
}

fn replace(expr: &mut Expr, parameter: &str, value: &Form) {
    match &mut expr.form {
        Form::Name(name) if name == parameter => expr.form = value.clone(),
        Form::Composite(_, fields) => {
            fields.iter_mut().for_each(|(_, field)| replace(field, parameter, value));
            fields.retain(|(_, field)| field.form != Form::Empty);
        }
        Form::Call(_, arguments) => arguments.iter_mut().for_each(|argument| replace(argument, parameter, value)),
        Form::Collect(collect) => replace(&mut collect.item, parameter, value),
        Form::Member(inner, _) | Form::Prefixed(_, inner) => replace(inner, parameter, value),
        _ => {}
    }
}

/// A list that holds `item` as many times as `count` says.
pub(super) fn repeated(item: Form, count: Form) -> Form {
    Form::Collect(Collect { item: item.into(), names: vec!["_".into()], over: count.into(), filter: None }.into())
}
