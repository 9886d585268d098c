//! Applies a binding: turns a case in the rule's words into a call and an assertion in the code's.

use itertools::Itertools;
use jiff::SignedDuration;
use jiff::civil::DateTime;
use proviso_domain::{
    Arguments, Assertion, Binding, CodeIndex, CodeType, CodeValue, Decimal, InputBinding, Observation, OutputBinding,
};
use proviso_rules::{Case, Expected, Expr, Field, Grains, Inputs, Row, Table, Type, Unit, Value, YES};

const MAX_TEXT: usize = 5000;

pub const ACCEPTED: &str = "accepted";
pub const REJECTED: &str = "rejected";

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub arguments: Arguments,
    pub assertion: Assertion,
}

/// Why a case has no call.
#[derive(Clone, Debug, PartialEq)]
pub enum Gap {
    /// These words of the rule meet nothing in the code.
    Unbound(String),
    /// The code cannot be given this case, or cannot give its answer: two words claim one argument, or a value
    /// falls between two of the code's units.
    Inexpressible,
}

pub struct Translator<'a> {
    pub index: &'a CodeIndex,
    pub table: &'a Table,
    pub binding: &'a Binding,
}

impl Translator<'_> {
    pub fn call(&self, case: &Case) -> Result<Call, Gap> {
        let arguments = self.arguments(&case.inputs)?;
        let assertion = match case.compared_inputs() {
            Some(other) => {
                let other = self.arguments(&other)?;
                (other != arguments).then_some(Assertion::DiffersFrom(other)).ok_or(Gap::Inexpressible)?
            }
            None => self.assertion(&case.expected, &arguments)?,
        };
        Ok(Call { arguments, assertion })
    }

    pub fn arguments(&self, inputs: &Inputs) -> Result<Arguments, Gap> {
        let mut set = Arguments::new();
        for (input, value) in self.table.inputs.iter().filter_map(|input| Some((input, inputs.get(&input.name)?))) {
            for (parameter, value) in self.settings(input, value)? {
                if set.insert(parameter, value.clone()).is_some_and(|other| other != value) {
                    return Err(Gap::Inexpressible);
                }
            }
        }
        Ok(self.binding.defaults.clone().into_iter().chain(set).collect())
    }

    /// What one input's value sets.
    pub fn settings(&self, input: &Field, value: &Value) -> Result<Arguments, Gap> {
        let unbound = || Gap::Unbound(word(input, value));
        let one = |parameter: &String, value: Option<CodeValue>| {
            Ok(Arguments::from([(parameter.clone(), value.ok_or(Gap::Inexpressible)?)]))
        };
        let instant = |parameter: &String| match self.binding.defaults.get(parameter) {
            Some(CodeValue::Instant(instant)) => Some(*instant),
            _ => None,
        };
        match (self.binding.inputs.get(&input.name).ok_or_else(unbound)?, value, input.ty.unit()) {
            (InputBinding::Choices(choices), Value::Choice(choice), _) => {
                Ok(choices.get(choice).ok_or_else(unbound)?.sets.clone())
            }
            (InputBinding::Scaled { parameter, scale, .. }, Value::Amount(base), Some(unit)) => one(
                parameter,
                scaled(*base, unit, *scale).and_then(|amount| self.number(self.type_of(parameter)?, amount)),
            ),
            (InputBinding::LengthOf { parameter, .. }, Value::Amount(length), _) => {
                // Every class of character, so that only the length can be at fault.
                let length = usize::try_from(*length).ok().filter(|length| *length <= MAX_TEXT);
                one(parameter, length.map(|length| CodeValue::Text("Ab1_".chars().cycle().take(length).collect())))
            }
            (InputBinding::ClockOf { parameter, .. }, Value::Amount(seconds), _) => {
                one(parameter, instant(parameter).and_then(|day| later(day.start_of_day(), *seconds)))
            }
            (InputBinding::Elapsed { from, to, .. }, Value::Amount(seconds), _) => {
                one(to, instant(from).and_then(|start| later(start, *seconds)))
            }
            _ => Err(unbound()),
        }
    }

    pub fn assertion(&self, expected: &Expected, arguments: &Arguments) -> Result<Assertion, Gap> {
        let unbound = |what: &str| Gap::Unbound(format!("the outcome `{what}`"));
        let choice = |name: &str| match &self.binding.output {
            OutputBinding::Choices(values) => values.get(name).cloned().map(Assertion::Returns),
            _ => None,
        };
        let refusal = |assertion| self.binding.driver.can_refuse.then_some(assertion);
        match expected {
            Expected::Accepted => choice(ACCEPTED).or(refusal(Assertion::Accepted)).ok_or_else(|| unbound(ACCEPTED)),
            Expected::Rejected(_) => choice(REJECTED).or(refusal(Assertion::Refused)).ok_or_else(|| unbound(REJECTED)),
            Expected::Value(Value::Choice(name))
                if self.binding.output == OutputBinding::Refusal && self.table.output.ty == Type::YesNo =>
            {
                Ok(if name == YES { Assertion::Accepted } else { Assertion::Refused })
            }
            Expected::Value(Value::Choice(name)) => choice(name).ok_or_else(|| unbound(name)),
            Expected::Value(_)
                if matches!(
                    self.binding.output,
                    OutputBinding::Choices(_) | OutputBinding::Refusal | OutputBinding::Opaque
                ) =>
            {
                Err(unbound(&self.table.output.name))
            }
            Expected::Value(Value::Amount(base)) => {
                self.result(*base, arguments).map(Assertion::Returns).ok_or(Gap::Inexpressible)
            }
            _ => Err(Gap::Inexpressible),
        }
    }

    /// The finest step of each input that whole numbers in the code can express.
    pub fn grains(&self) -> Grains {
        let grain = |input: &Field| {
            let InputBinding::Scaled { parameter, scale, .. } = self.binding.inputs.get(&input.name)? else {
                return None;
            };
            let whole = matches!(self.index.underlying(self.type_of(parameter)?), CodeType::Integer(_));
            Some((input.name.clone(), input.ty.unit()?.size().checked_div(*scale).filter(|_| whole)?))
        };
        self.table.inputs.iter().filter_map(grain).collect()
    }

    /// Whether the row asks only for words that set no argument, although the rule has other answers for the same
    /// call: without those words, or by some amount's size.
    pub fn cannot_tell(&self, row: &Row, inputs: &Inputs) -> bool {
        let asked = |row: &Row| {
            let names = row.clause.when.iter().flat_map(Expr::names);
            names.filter_map(|name| self.table.input(name)).collect_vec()
        };
        let sets_nothing = |input: &&Field| {
            inputs.get(&input.name).is_some_and(|value| self.settings(input, value).is_ok_and(|sets| sets.is_empty()))
        };
        let own = asked(row);
        let flags = own.iter().filter(|input| input.ty == Type::YesNo).map(|input| (input.name.clone(), false.into()));
        let without = inputs.clone().into_iter().chain(flags).collect();
        let by_size = self.table.rows.iter().flat_map(asked).any(|input| input.ty.unit().is_some());
        let answers_otherwise = by_size || without != *inputs && self.table.expects(&without).is_some();
        !own.is_empty() && own.iter().all(sets_nothing) && answers_otherwise
    }

    /// A parameter that a count is bound to, if its name says that it holds how many there were before the call.
    /// Such code is right to refuse one short of the limit.
    pub fn running_count(&self) -> Option<&str> {
        let so_far = ["active", "already", "current", "existing", "held", "open", "out", "previous", "prior", "used"];
        let counts =
            self.table.inputs.iter().filter(|input| matches!(input.ty.unit(), Some(Unit::Named(_) | Unit::Plain)));
        let mut parameters =
            counts.filter_map(|input| self.binding.inputs.get(&input.name)).flat_map(InputBinding::parameters);
        parameters.find(|parameter| proviso_words::words(parameter).iter().any(|word| so_far.contains(&word.as_str())))
    }

    /// The rule's words that meet nothing in the code.
    pub fn unbound(&self) -> Vec<String> {
        let mut words = Vec::new();
        for input in &self.table.inputs {
            match self.binding.inputs.get(&input.name) {
                Some(InputBinding::Choices(choices)) if input.ty == Type::YesNo && !choices.contains_key(YES) => {
                    words.push(input.name.clone())
                }
                Some(InputBinding::Choices(choices)) if input.ty != Type::YesNo => {
                    let missing = input.ty.choices().into_iter().filter(|member| !choices.contains_key(*member));
                    words.extend(missing.map(|member| word(input, &Value::Choice(member.into()))));
                }
                Some(_) => {}
                None => words.push(input.name.clone()),
            }
        }
        words
    }

    /// An observation in the rule's words where they apply, with the code's own value beside it.
    pub fn show_observed(&self, observation: &Observation, arguments: &Arguments) -> String {
        match observation {
            Observation::Returned(Some(value)) => self.show_value(value, arguments),
            Observation::Returned(None) => ACCEPTED.into(),
            Observation::Refused(message) => format!("{REJECTED} ({message})"),
            Observation::Crashed { message, .. } => format!("a crash ({})", message.lines().next().unwrap_or_default()),
            Observation::TimedOut => "no answer in time".into(),
            Observation::NotRun => "nothing, as it was not run".into(),
        }
    }

    pub fn show_value(&self, value: &CodeValue, arguments: &Arguments) -> String {
        match self.meaning(value, arguments) {
            Some(meaning) if meaning != value.to_string() && !matches!(value, CodeValue::Seconds(_)) => {
                format!("{meaning} ({value})")
            }
            Some(meaning) => meaning,
            None => value.to_string(),
        }
    }

    /// A value in the rule's words alone.
    pub fn meaning(&self, value: &CodeValue, arguments: &Arguments) -> Option<String> {
        if let OutputBinding::Choices(values) = &self.binding.output {
            return values.iter().find(|(_, own)| *own == value).map(|(name, _)| name.clone());
        }
        // Every form is a straight line, so two points turn it round.
        let unit = self.table.output.ty.unit()?;
        let (zero, one) = (self.raw_result(Decimal::ZERO, arguments)?, self.raw_result(unit.size(), arguments)?);
        let amount = magnitude(value)?.checked_sub(zero)?.checked_div(one - zero)?;
        Some(unit.of(amount.checked_mul(unit.size())?.round_dp(6)).to_string())
    }

    fn result(&self, base: Decimal, arguments: &Arguments) -> Option<CodeValue> {
        self.number(self.binding.driver.returns.as_ref()?, self.raw_result(base, arguments)?)
    }

    fn raw_result(&self, base: Decimal, arguments: &Arguments) -> Option<Decimal> {
        let unit = self.table.output.ty.unit()?;
        let mut factors = self.binding.output.whole().iter().map(|parameter| magnitude(arguments.get(parameter)?));
        let whole = factors.try_fold(Decimal::ONE, |product, factor| product.checked_mul(factor?))?;
        let part = |scale| if *unit == Unit::Percent { whole.checked_mul(base) } else { scaled(base, unit, scale) };
        match self.binding.output {
            OutputBinding::Scaled { scale } => scaled(base, unit, scale),
            OutputBinding::ShareOf { .. } => whole.checked_mul(base),
            OutputBinding::TakenFrom { scale, .. } => whole.checked_sub(part(scale)?),
            OutputBinding::AddedTo { scale, .. } => whole.checked_add(part(scale)?),
            _ => None,
        }
    }

    fn type_of(&self, parameter: &str) -> Option<&CodeType> {
        self.binding.driver.parameters.iter().find(|own| own.name == parameter).map(|own| &own.ty)
    }

    /// `None` when the type cannot hold the amount exactly.
    fn number(&self, ty: &CodeType, amount: Decimal) -> Option<CodeValue> {
        let amount = amount.round_dp(12).normalize();
        match self.index.underlying(ty) {
            CodeType::Integer(_) => amount.is_integer().then_some(CodeValue::Number(amount)),
            CodeType::Float(_) => Some(CodeValue::Number(amount)),
            CodeType::Duration => Some(CodeValue::Seconds(amount)),
            CodeType::Instant => later(DateTime::ZERO, amount),
            _ => None,
        }
    }
}

/// Whether observations satisfy an assertion. `other` is the second call of a comparison.
pub fn meets(assertion: &Assertion, observed: &Observation, other: Option<&Observation>) -> bool {
    let answered =
        |observation: &Observation| matches!(observation, Observation::Returned(_) | Observation::Refused(_));
    match assertion {
        Assertion::Returns(expected) => same(&Observation::Returned(Some(expected.clone())), observed),
        Assertion::Accepted => matches!(observed, Observation::Returned(_)),
        Assertion::Refused => matches!(observed, Observation::Refused(_)),
        Assertion::DiffersFrom(_) => {
            other.is_some_and(|other| answered(observed) && answered(other) && !same(observed, other))
        }
        Assertion::SameAs(_) => other.is_some_and(|other| same(observed, other)),
        Assertion::RefusedWith(part) => matches!(observed, Observation::Refused(message) if message.contains(part)),
        Assertion::AtLeast(bound) => matches!(observed, Observation::Returned(Some(value)) if value >= bound),
        Assertion::AtMost(bound) => matches!(observed, Observation::Returned(Some(value)) if value <= bound),
        Assertion::DiffersBy(_, gap) => match (observed, other) {
            (Observation::Returned(Some(first)), Some(Observation::Returned(Some(second)))) => {
                first.amount().zip(second.amount()).is_some_and(|(a, b)| a.checked_sub(b) == gap.amount())
            }
            _ => false,
        },
    }
}

/// Refusals are alike whatever their message, and fractions may differ by what floating point loses.
pub(crate) fn same(a: &Observation, b: &Observation) -> bool {
    match (a, b) {
        (Observation::Returned(Some(CodeValue::Number(a))), Observation::Returned(Some(CodeValue::Number(b))))
            if !(a.is_integer() && b.is_integer()) =>
        {
            a.checked_sub(*b).is_some_and(|gap| gap.abs() <= a.abs().max(Decimal::ONE) * Decimal::new(1, 9))
        }
        (Observation::Returned(a), Observation::Returned(b)) => a == b,
        (Observation::Refused(_), Observation::Refused(_)) => true,
        _ => false,
    }
}

pub fn show_arguments(arguments: &Arguments) -> String {
    arguments.iter().map(|(name, value)| format!("{name} = {value}")).join(", ")
}

fn word(input: &Field, value: &Value) -> String {
    match (&input.ty, value) {
        (Type::Enumeration(_), Value::Choice(member)) => format!("{} is {member}", input.name),
        _ => input.name.clone(),
    }
}

fn scaled(base: Decimal, unit: &Unit, scale: Decimal) -> Option<Decimal> {
    base.checked_mul(scale)?.checked_div(unit.size())
}

/// An instant counts seconds from the start of the calendar.
fn magnitude(value: &CodeValue) -> Option<Decimal> {
    match value {
        CodeValue::Instant(instant) => Some(instant.duration_since(DateTime::ZERO).as_secs().into()),
        _ => value.amount(),
    }
}

fn later(start: DateTime, seconds: Decimal) -> Option<CodeValue> {
    start.checked_add(SignedDuration::from_secs(seconds.try_into().ok()?)).ok().map(CodeValue::Instant)
}
