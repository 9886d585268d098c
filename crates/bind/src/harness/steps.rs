//! Writes a harness's calls as the steps of a call plan.

use proviso_domain::{CodeType, CodeValue, DriverBody};
use proviso_plans::syntax::{Action, Collect, Expr, Form, Name, Operator, Prefix, Routine, Statement};
use proviso_plans::{parse_steps, print_steps};

use super::slots::identifier;
use super::{Contrast, Harness, Output, Part};

/// What a list's items are counted by, where the first is unlike the rest.
const POSITION: &str = "position";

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
        let literal = |value: &CodeValue| match value {
            CodeValue::Member(name) => Form::Name(name.clone()),
            _ => Form::Literal(value.clone()),
        };
        self.difference(output, &contrast.parameter.name, [&contrast.greater, &contrast.lesser].map(literal))
    }

    pub(super) fn marginal_steps(&self, output: &Output, parameter: &str) -> DriverBody {
        let one = Expr::from(Form::Literal(CodeValue::Number(1.into())));
        let fewer = Form::Binary(Operator::Subtract, Expr::name(parameter).into(), one.into());
        self.difference(output, parameter, [Form::Name(parameter.into()), fewer])
    }

    /// The result with the first value for a parameter, less that with the second.
    fn difference(&self, output: &Output, parameter: &str, [first, second]: [Form; 2]) -> DriverBody {
        let mut steps = Vec::new();
        let [greater, lesser] = [("greater", first), ("lesser", second)].map(|(name, value)| {
            let mut own = Vec::new();
            let call = self.call(name, &mut own);
            let observed = self.kept(output, call, name, &mut own);
            substitute(&mut own, parameter, &value);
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
        let mut name = identifier(words);
        while self.slots.iter().any(|slot| slot.name() == name) {
            name += "Value";
        }
        name
    }
}

impl Output {
    fn within(&self, result: Expr) -> Expr {
        match &self.part {
            Part::Whole => result,
            Part::Field(field) => result.member(field),
            Part::Length => Form::Call(Expr::name("len").into(), vec![result]).into(),
            Part::Presence => Form::Binary(Operator::Unequal, result.into(), Expr::from(Form::Empty).into()).into(),
        }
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
    if matches!(&expr.form, Form::Name(name) if name == parameter) {
        expr.form = value.clone();
        return;
    }
    inner(expr).into_iter().for_each(|inner| replace(inner, parameter, value));
    if let Form::Composite(_, fields) = &mut expr.form {
        fields.retain(|(_, field)| field.form != Form::Empty);
    }
}

/// Has `parameter` stand only in the first item of the innermost list that it is in, and `twin` in the others.
pub(super) fn set_first_apart(expr: &mut Expr, parameter: &str, twin: &str) {
    inner(expr).into_iter().for_each(|inner| set_first_apart(inner, parameter, twin));
    let Form::Collect(collect) = &mut expr.form else { return };
    let name = |name: &str| Form::Name(name.into());
    if mentions(&mut collect.item, &|form| *form == name(parameter))
        && !mentions(&mut collect.item, &|form| *form == name(twin))
    {
        let zero = Expr::from(Form::Literal(CodeValue::Number(0.into())));
        let is_first = Form::Binary(Operator::Equal, Expr::name(POSITION).into(), zero.into());
        let either = Form::Choose([is_first.into(), Expr::name(parameter), Expr::name(twin)].into());
        replace(&mut collect.item, parameter, &either);
        collect.names = vec![POSITION.into()];
    }
}

pub(super) fn has_fake(expr: &Expr) -> bool {
    mentions(&mut expr.clone(), &|form| matches!(form, Form::Fake(..) | Form::FakeFunction(..)))
}

fn mentions(expr: &mut Expr, is_wanted: &dyn Fn(&Form) -> bool) -> bool {
    is_wanted(&expr.form) || inner(expr).into_iter().any(|inner| mentions(inner, is_wanted))
}

/// The values directly inside one that a harness builds.
fn inner(expr: &mut Expr) -> Vec<&mut Expr> {
    fn returned(routine: &mut Routine) -> impl Iterator<Item = &mut Expr> {
        routine.body.iter_mut().flat_map(|step| match &mut step.action {
            Action::Return(values) => &mut values[..],
            _ => &mut [],
        })
    }
    match &mut expr.form {
        Form::Composite(_, fields) => fields.iter_mut().map(|(_, field)| field).collect(),
        Form::Call(callee, arguments) => arguments.iter_mut().chain([&mut **callee]).collect(),
        Form::Collect(collect) => vec![&mut collect.item],
        Form::Choose(parts) => parts.iter_mut().collect(),
        Form::Binary(_, left, right) => vec![left, right],
        Form::Member(inner, _) | Form::Prefixed(_, inner) => vec![inner],
        Form::Fake(_, methods) => methods.iter_mut().flat_map(|(_, routine)| returned(routine)).collect(),
        Form::FakeFunction(_, routine) => returned(routine).collect(),
        _ => Vec::new(),
    }
}

/// A list that holds `item` as many times as `count` says.
pub(super) fn repeated(item: Form, count: Form) -> Form {
    Form::Collect(Collect { item: item.into(), names: vec!["_".into()], over: count.into(), filter: None }.into())
}
