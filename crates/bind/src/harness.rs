//! The call plan that reaches a function, with a slot for every value that can move its result.

mod builder;
mod fakes;
mod outputs;
mod slots;
mod steps;

use std::cell::{Cell, OnceCell};

use itertools::Itertools;
use proviso_domain::{
    Arguments, Binding, CodeIndex, CodeType, CodeValue, Driver, DriverBody, Function, InputBinding, Parameter, Variable,
};
use proviso_plans::Names;
use proviso_plans::syntax::Expr;

use self::builder::Builder;
pub use self::outputs::Output;
use self::outputs::Part;
pub(crate) use self::slots::{Kind, Slot, defaults};
use crate::reach::Reach;

#[derive(Clone, Debug)]
pub struct Harness<'a> {
    pub function: &'a Function,
    pub(crate) slots: Vec<Slot>,
    pub outputs: Vec<Output>,
    pub(crate) has_fakes: bool,
    /// A call did not return. It would hang again, and each wait is long.
    pub(crate) has_hung: Cell<bool>,
    pub(crate) reach: Reach<'a>,
    /// The figures that stand in the same file.
    pub(crate) neighbours: Vec<&'a CodeValue>,
    /// The stems of the function's names, each with its weight.
    pub(crate) vocabulary: OnceCell<Vec<(String, usize)>>,
    names: Names<'a>,
    receiver: Option<Expr>,
    arguments: Vec<Expr>,
}

/// A switch whose part in the result is observed, by calling once with each of two values.
#[derive(Clone, Debug)]
pub(crate) struct Contrast {
    pub parameter: Parameter,
    pub greater: CodeValue,
    pub lesser: CodeValue,
}

impl<'a> Harness<'a> {
    /// The error says why no call plan can exercise the function.
    pub fn new(index: &'a CodeIndex, function: &'a Function, callers: &[&'a Function]) -> Result<Self, String> {
        let harness = Self::build(Builder::new(index, function, callers, false))?;
        match harness.outputs.is_empty() {
            true => Err("it returns nothing that a test could compare".into()),
            false => Ok(harness),
        }
    }

    /// With fakes that do nothing, for a person to fill in.
    pub fn lenient(index: &'a CodeIndex, function: &'a Function) -> Result<Self, String> {
        let callers = index.functions.values().filter(|other| other.uses.calls.contains(&function.id)).collect_vec();
        let mut harness = Self::build(Builder::new(index, function, &callers, true))?;
        harness.outputs.extend(harness.outputs.is_empty().then(Output::refusal));
        Ok(harness)
    }

    fn build(mut builder: Builder<'a>) -> Result<Self, String> {
        let function = builder.function;
        if let Some(reason) = &function.uncallable {
            return Err(format!("it cannot be called: {reason}"));
        }
        let mut operand = |variable: &Variable| Expr::from(builder.argument(variable));
        let given = function.parameters.iter().filter(|parameter| !matches!(parameter.ty, CodeType::Ambient(_)));
        let receiver = function.receiver.as_ref().map(&mut operand);
        let arguments = given.map(operand).collect();
        let outputs = builder.outputs();
        let Builder { slots, names, reach, has_fakes, .. } = builder;
        Ok(Self {
            function,
            slots,
            outputs,
            has_fakes,
            has_hung: Cell::new(false),
            reach,
            neighbours: Vec::new(),
            vocabulary: OnceCell::new(),
            names,
            receiver,
            arguments,
        })
    }

    /// The harness in which these slots hold for the first record of their list alone. Each gets a twin for the others.
    pub(crate) fn with_first_apart(&self, apart: &[&Slot]) -> Self {
        let mut harness = self.clone();
        for slot in apart {
            let twin = slot.twin();
            let mut operands = harness.receiver.iter_mut().chain(&mut harness.arguments);
            operands.by_ref().for_each(|operand| steps::set_first_apart(operand, slot.name(), twin.name()));
            harness.slots.push(twin);
        }
        harness.outputs.iter_mut().for_each(|output| output.settings = OnceCell::new());
        harness
    }

    pub fn driver(&self, output: &Output) -> Driver {
        self.finish(output, self.plain_steps(output), None)
    }

    /// Builds the receiver and the arguments, and calls nothing.
    pub fn set_up(&self) -> Driver {
        self.finish(&Output::refusal(), self.building_steps(), None)
    }

    pub fn plain_arguments(&self) -> Arguments {
        defaults(&self.slots)
    }

    pub(crate) fn contrasting_driver(&self, output: &Output, contrast: &Contrast) -> Driver {
        self.finish(output, self.contrasting_steps(output, contrast), Some(&contrast.parameter))
    }

    /// It observes what the last unit of a parameter adds to the result.
    pub(crate) fn marginal_driver(&self, output: &Output, parameter: &str) -> Driver {
        self.finish(output, self.marginal_steps(output, parameter), None)
    }

    /// Takes out the fields that the function does not read and no word sets, which would only clutter the test.
    pub(crate) fn prune(&self, binding: &mut Binding) {
        let set = binding.inputs.values().flat_map(InputBinding::parameters).map(str::to_owned).collect_vec();
        let idle = self.slots.iter().filter(|slot| slot.unread && !set.iter().any(|name| name == slot.name()));
        for name in idle.map(Slot::name) {
            binding.defaults.remove(name);
            binding.driver.parameters.retain(|parameter| parameter.name != name);
            if let DriverBody::Plan(plan) = &mut binding.driver.body {
                *plan = steps::without(plan, name);
            }
        }
    }

    fn finish(&self, output: &Output, body: DriverBody, fixed: Option<&Parameter>) -> Driver {
        Driver {
            function: self.function.id.clone(),
            parameters: self
                .slots
                .iter()
                .map(|slot| &slot.parameter)
                .filter(|own| Some(*own) != fixed)
                .cloned()
                .collect(),
            returns: output.slot.as_ref().map(|slot| slot.parameter.ty.clone()),
            can_refuse: self.function.can_refuse(),
            body,
        }
    }
}
