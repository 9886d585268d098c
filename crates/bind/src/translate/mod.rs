//! Applies a binding: turns a case in the rule's words into a call and an assertion in the code's.

mod inputs;
mod observed;
mod output;

use itertools::Itertools;
use jiff::SignedDuration;
use jiff::civil::DateTime;
pub use observed::meets;
pub(crate) use observed::same;
use proviso_domain::{Arguments, Assertion, Binding, CodeIndex, CodeType, CodeValue, Decimal, InputBinding};
use proviso_rules::{Case, Expected, Expr, Field, Inputs, Quantity, Row, Table, Type, Unit};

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
        let assertion = match (case.compared_inputs().map(|other| self.arguments(&other)).transpose()?, &case.expected)
        {
            (None, expected) => self.assertion(expected, &arguments)?,
            (Some(other), _) if other == arguments => return Err(Gap::Inexpressible),
            (Some(other), Expected::SameAs(..)) => Assertion::SameAs(other),
            (Some(other), Expected::DiffersBy(.., by)) => Assertion::DiffersBy(other, self.difference(*by)?),
            (Some(other), _) => Assertion::DiffersFrom(other),
        };
        Ok(Call { arguments, assertion })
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

    /// `None` when the type cannot hold the amount exactly.
    fn number(&self, ty: &CodeType, amount: Decimal, unit: &Unit) -> Option<CodeValue> {
        let amount = amount.round_dp(12).normalize();
        match self.index.underlying(ty) {
            CodeType::Integer(_) | CodeType::Float(_) | CodeType::Duration if unit.is_on_calendar() => None,
            CodeType::Integer(_) => amount.is_integer().then_some(CodeValue::Number(amount)),
            CodeType::Float(_) => Some(CodeValue::Number(amount)),
            CodeType::Duration => Some(CodeValue::Seconds(amount)),
            CodeType::Instant => later(DateTime::ZERO, amount),
            CodeType::Text if *unit == Unit::Date => {
                Some(CodeValue::Text(Quantity::moment(amount)?.date().to_string()))
            }
            _ => None,
        }
    }
}

pub fn show_arguments(arguments: &Arguments) -> String {
    arguments.iter().map(|(name, value)| format!("{name} = {value}")).join(", ")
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

pub(crate) fn later(start: DateTime, seconds: Decimal) -> Option<CodeValue> {
    start.checked_add(SignedDuration::from_secs(seconds.try_into().ok()?)).ok().map(CodeValue::Instant)
}
