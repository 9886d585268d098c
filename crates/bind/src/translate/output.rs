//! The assertion that an expected outcome stands for, and what a result means in the rule's words.

use proviso_domain::{Arguments, Assertion, CodeType, CodeValue, Decimal, Observation, OutputBinding};
use proviso_rules::{Expected, Type, Unit, Value, YES};

use super::{ACCEPTED, Gap, REJECTED, Translator, magnitude, scaled};

impl Translator<'_> {
    pub fn assertion(&self, expected: &Expected, arguments: &Arguments) -> Result<Assertion, Gap> {
        let (binding, output) = (self.binding, &self.table.output);
        let unbound = |what: &str| Gap::Unbound(format!("the outcome `{what}`"));
        let choice = |name: &str| match &binding.output {
            OutputBinding::Choices(values) => values.get(name).cloned().map(Assertion::Returns),
            _ => None,
        };
        let refusal = |assertion| binding.driver.can_refuse.then_some(assertion);
        let result = |base: &Decimal| self.result(*base, arguments).ok_or(Gap::Inexpressible);
        let is_inverted = matches!(binding.output, OutputBinding::TakenFrom { .. });
        match expected {
            Expected::Accepted => choice(ACCEPTED).or(refusal(Assertion::Accepted)).ok_or_else(|| unbound(ACCEPTED)),
            Expected::Rejected(reason) => {
                let message = reason.as_ref().and_then(|reason| binding.reasons.get(reason));
                let refused = message.cloned().map_or(Assertion::Refused, Assertion::RefusedWith);
                reason
                    .as_deref()
                    .and_then(choice)
                    .or(choice(REJECTED))
                    .or(refusal(refused))
                    .ok_or_else(|| unbound(REJECTED))
            }
            Expected::Value(Value::Choice(name))
                if binding.output == OutputBinding::Refusal && output.ty == Type::YesNo =>
            {
                Ok(if name == YES { Assertion::Accepted } else { Assertion::Refused })
            }
            Expected::Value(Value::Choice(name)) => choice(name).ok_or_else(|| unbound(name)),
            _ if matches!(
                binding.output,
                OutputBinding::Choices(_) | OutputBinding::Refusal | OutputBinding::Opaque
            ) =>
            {
                Err(unbound(&output.name))
            }
            Expected::Value(Value::Text(text)) => Ok(Assertion::Returns(CodeValue::Text(text.clone()))),
            Expected::Value(Value::Amount(base)) if self.splits_a_cent(*base) => Err(Gap::Inexpressible),
            Expected::Value(Value::Amount(base)) if self.shares_out_a_cent(*base, arguments) => Err(Gap::Inexpressible),
            Expected::Value(Value::Amount(base)) => result(base).map(Assertion::Returns),
            Expected::Change(by) => self.difference(*by).map(Assertion::Returns),
            Expected::AtLeast(bound) => {
                result(bound).map(if is_inverted { Assertion::AtMost } else { Assertion::AtLeast })
            }
            Expected::AtMost(bound) => {
                result(bound).map(if is_inverted { Assertion::AtLeast } else { Assertion::AtMost })
            }
            _ => Err(Gap::Inexpressible),
        }
    }

    /// Code that counts in decimals could hold such an amount, but is right to round it where the rule has no finer figure.
    fn splits_a_cent(&self, amount: Decimal) -> bool {
        let is_fine = |amount: &Decimal| amount.normalize().scale() > 2;
        let outcomes = self.table.rows.iter().filter_map(|row| row.clause.then.expression()).flat_map(|it| it.parts());
        let mut figures = outcomes.filter_map(|part| part.literal()).filter(|it| matches!(it.unit, Unit::Money(_)));
        matches!(self.table.output.ty.unit(), Some(Unit::Money(_)))
            && is_fine(&amount)
            && !figures.any(|figure| is_fine(&figure.base))
    }

    /// The same, for a percentage of an amount.
    fn shares_out_a_cent(&self, rate: Decimal, arguments: &Arguments) -> bool {
        let share = self.raw_result(rate, arguments).filter(|_| !self.binding.output.whole().is_empty());
        self.table.output.ty.unit() == Some(&Unit::Percent) && share.is_some_and(|it| it.normalize().scale() > 2)
    }

    /// The difference between two results, for this one between two outputs.
    pub(super) fn difference(&self, by: Decimal) -> Result<CodeValue, Gap> {
        let difference = || {
            let OutputBinding::Scaled { scale } = self.binding.output else { return None };
            let returns =
                self.binding.driver.returns.as_ref().filter(|ty| *self.index.underlying(ty) != CodeType::Instant)?;
            self.number(returns, scaled(by, self.table.output.ty.unit()?, scale)?, &Unit::Plain)
        };
        difference().ok_or(Gap::Inexpressible)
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
            Some(meaning)
                if meaning != value.to_string() && !matches!(value, CodeValue::Seconds(_) | CodeValue::Instant(_)) =>
            {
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
        self.number(
            self.binding.driver.returns.as_ref()?,
            self.raw_result(base, arguments)?,
            self.table.output.ty.unit()?,
        )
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
}
