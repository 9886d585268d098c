//! The arguments that a case's inputs stand for.

use std::collections::BTreeMap;

use itertools::Itertools;
use proviso_domain::{Arguments, CodeType, CodeValue, InputBinding, Parameter};
use proviso_rules::{EARLIER_EVENTS, Field, Grains, Inputs, STATE, Type, Value, YES};

use super::{Gap, Translator, later, scaled};

const MAX_TEXT: usize = 5000;

/// The driver's parameters, or the fields of one that is a list, with the words that are bound to them.
#[derive(Clone, Copy)]
struct Level<'a> {
    words: &'a [Field],
    bound: &'a BTreeMap<String, InputBinding>,
    parameters: &'a [Parameter],
    defaults: &'a Arguments,
    /// The list that the words are fields of.
    list: Option<&'a str>,
}

impl Translator<'_> {
    pub fn arguments(&self, inputs: &Inputs) -> Result<Arguments, Gap> {
        self.filled(self.top(), inputs)
    }

    /// The reverse of `arguments`, where every input is a choice or an amount.
    pub fn inputs(&self, arguments: &Arguments) -> Option<Inputs> {
        let value = |word: &Field| match self.binding.inputs.get(&word.name) {
            Some(InputBinding::Choices(choices)) => {
                let met = choices
                    .iter()
                    .filter(|(_, it)| it.sets.iter().all(|(name, value)| arguments.get(name) == Some(value)));
                Some(Value::Choice(met.max_by_key(|(_, it)| it.sets.len())?.0.clone()))
            }
            Some(InputBinding::Scaled { parameter, scale, .. }) => {
                let amount = super::magnitude(arguments.get(parameter)?)?.checked_mul(word.ty.unit()?.size())?;
                Some(Value::Amount(amount.checked_div(*scale)?))
            }
            _ => Some(Value::Choice(word.ty.choices().into_iter().exactly_one().ok()?.into())),
        };
        let inputs =
            self.table.inputs.iter().map(|word| Some((word.name.clone(), value(word)?))).collect::<Option<_>>()?;
        let (again, bound) =
            (self.arguments(&inputs).ok()?, self.binding.inputs.values().flat_map(InputBinding::parameters));
        { bound }.all(|name| again.get(name) == arguments.get(name)).then_some(inputs)
    }

    /// What one input's value sets.
    pub fn settings(&self, input: &Field, value: &Value) -> Result<Arguments, Gap> {
        self.settings_over(input, value, &self.binding.defaults)
    }

    /// The same, from other arguments than the defaults.
    pub(crate) fn settings_over(&self, input: &Field, value: &Value, base: &Arguments) -> Result<Arguments, Gap> {
        self.sets(self.top(), input, value, base)
    }

    /// The finest step of each amount that whole numbers in the code can express.
    pub fn grains(&self) -> Grains {
        let grain = |(level, word): (Level<'_>, &Field)| {
            let InputBinding::Scaled { parameter, scale, .. } = level.bound.get(&word.name)? else { return None };
            let whole = matches!(self.index.underlying(level.type_of(parameter)?), CodeType::Integer(_));
            Some((level.name_of(word), word.ty.unit()?.size().checked_div(*scale).filter(|_| whole)?))
        };
        self.words().filter_map(grain).collect()
    }

    /// The rule's words that meet nothing in the code.
    pub fn unbound(&self) -> Vec<String> {
        let unbound = |(level, word): (Level<'_>, &Field)| match level.bound.get(&word.name) {
            Some(InputBinding::Choices(choices)) => {
                let needed = if word.ty == Type::YesNo { vec![YES] } else { word.ty.choices() };
                let missing = needed.into_iter().filter(|member| !choices.contains_key(*member));
                missing.map(|member| level.word(word, &Value::Choice(member.into()))).collect()
            }
            None if !self.needs_no_binding(level, word) => vec![level.name_of(word)],
            _ => Vec::new(),
        };
        self.words().flat_map(unbound).collect()
    }

    fn top(&self) -> Level<'_> {
        let binding = self.binding;
        Level {
            words: &self.table.inputs,
            bound: &binding.inputs,
            parameters: &binding.driver.parameters,
            defaults: &binding.defaults,
            list: None,
        }
    }

    /// Every input, and every field of a list that is bound.
    fn words(&self) -> impl Iterator<Item = (Level<'_>, &Field)> {
        let top = self.top();
        let levels = [top].into_iter().chain(top.words.iter().filter_map(move |list| top.inside(list)));
        levels.flat_map(|level| level.words.iter().map(move |word| (level, word)))
    }

    /// What never varies says nothing to the code, and a machine's state and history each imply the other.
    fn needs_no_binding(&self, level: Level<'_>, word: &Field) -> bool {
        let twins = [STATE, EARLIER_EVENTS];
        let is_twin = self.table.is_machine && level.list.is_none() && twins.contains(&word.name.as_str());
        word.ty.choices().len() == 1 && !is_twin || is_twin && twins.iter().any(|twin| level.bound.contains_key(*twin))
    }

    fn filled(&self, level: Level<'_>, values: &Inputs) -> Result<Arguments, Gap> {
        let (mut arguments, mut set) = (level.defaults.clone(), Arguments::new());
        // A time of day or a time elapsed builds on the instant that another word may set.
        let stage = |word: &&Field| match level.bound.get(&word.name) {
            Some(InputBinding::ClockOf { .. }) => 1,
            Some(InputBinding::Elapsed { .. }) => 2,
            _ => 0,
        };
        for word in level.words.iter().sorted_by_key(stage) {
            let Some(value) = values.get(&word.name) else { continue };
            for (parameter, value) in self.sets(level, word, value, &arguments)? {
                if set.insert(parameter.clone(), value.clone()).is_some_and(|other| other != value && stage(&word) != 1)
                {
                    return Err(Gap::Inexpressible);
                }
                arguments.insert(parameter, value);
            }
        }
        Ok(arguments)
    }

    fn sets(&self, level: Level<'_>, word: &Field, value: &Value, so_far: &Arguments) -> Result<Arguments, Gap> {
        let unbound = || Gap::Unbound(level.word(word, value));
        let instant = |parameter: &String| match so_far.get(parameter) {
            Some(CodeValue::Instant(instant)) => Some(*instant),
            _ => None,
        };
        let Some(bound) = level.bound.get(&word.name) else {
            return self.needs_no_binding(level, word).then(Arguments::new).ok_or_else(unbound);
        };
        let (parameter, argument) = match (bound, value) {
            (InputBinding::Choices(choices), Value::Choice(choice)) => {
                return Ok(choices.get(choice).ok_or_else(unbound)?.sets.clone());
            }
            (InputBinding::Scaled { parameter, scale, .. }, Value::Amount(base)) => {
                let typed = word.ty.unit().zip(level.type_of(parameter));
                (parameter, typed.and_then(|(unit, ty)| self.number(ty, scaled(*base, unit, *scale)?, unit)))
            }
            (InputBinding::Scaled { parameter, .. }, Value::Text(text)) => {
                (parameter, Some(CodeValue::Text(text.clone())))
            }
            (InputBinding::LengthOf { parameter, .. }, Value::Amount(length)) => {
                // Every class of character, so that only the length can be at fault.
                let length = usize::try_from(*length).ok().filter(|length| *length <= MAX_TEXT);
                (parameter, length.map(|length| CodeValue::Text("Ab1_".chars().cycle().take(length).collect())))
            }
            (InputBinding::ClockOf { parameter, .. }, Value::Amount(seconds)) => {
                (parameter, instant(parameter).and_then(|day| later(day.start_of_day(), *seconds)))
            }
            (InputBinding::Elapsed { from, to, .. }, Value::Amount(seconds)) => {
                (to, instant(from).and_then(|start| later(start, *seconds)))
            }
            (InputBinding::Records { parameter, .. }, Value::List(records)) => {
                let inside = level.inside(word).ok_or_else(unbound)?;
                (
                    parameter,
                    Some(CodeValue::Records(records.iter().map(|record| self.filled(inside, record)).try_collect()?)),
                )
            }
            _ => return Err(unbound()),
        };
        Ok(Arguments::from([(parameter.clone(), argument.ok_or(Gap::Inexpressible)?)]))
    }
}

impl<'a> Level<'a> {
    fn inside(self, list: &'a Field) -> Option<Self> {
        let InputBinding::Records { parameter, fields } = self.bound.get(&list.name)? else { return None };
        let (CodeType::Records(parameters), CodeValue::Records(defaults)) =
            (self.type_of(parameter)?, self.defaults.get(parameter)?)
        else {
            return None;
        };
        Some(Self {
            words: list.ty.fields(),
            bound: fields,
            parameters,
            defaults: defaults.first()?,
            list: Some(&list.name),
        })
    }

    fn type_of(self, parameter: &str) -> Option<&'a CodeType> {
        self.parameters.iter().find(|own| own.name == parameter).map(|own| &own.ty)
    }

    fn name_of(self, word: &Field) -> String {
        self.list.into_iter().chain([word.name.as_str()]).join(".")
    }

    fn word(self, word: &Field, value: &Value) -> String {
        match (&word.ty, value) {
            (Type::Enumeration(_), Value::Choice(member)) => format!("{} is {member}", self.name_of(word)),
            _ => self.name_of(word),
        }
    }
}
