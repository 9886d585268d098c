//! Inputs and the output: from a rule's types to pickers, and back to declarations.

use itertools::Itertools;
use proviso_records::{Kind, Name, Variable};
use proviso_rules::{EARLIER_EVENTS, EVENT, Field, STATE, Table, TimeUnit, Type, Unit, written};

use crate::{lines, typed};

/// The kinds whose type needs no more words.
const PLAIN: [(Kind, Type); 12] = [
    (Kind::YesNo, Type::YesNo),
    (Kind::Percentage, Type::Amount(Unit::Percent)),
    (Kind::Days, Type::Amount(Unit::Time(TimeUnit::Day))),
    (Kind::Hours, Type::Amount(Unit::Time(TimeUnit::Hour))),
    (Kind::Minutes, Type::Amount(Unit::Time(TimeUnit::Minute))),
    (Kind::Seconds, Type::Amount(Unit::Time(TimeUnit::Second))),
    (Kind::TimeOfDay, Type::Amount(Unit::Clock)),
    (Kind::Date, Type::Amount(Unit::Date)),
    (Kind::DateAndTime, Type::Amount(Unit::Moment)),
    (Kind::Text, Type::Text),
    (Kind::Verdict, Type::Verdict),
    (Kind::Any, Type::Any),
];

/// The inputs that a person can change, and the output.
pub fn of(table: &Table, preamble: &str) -> (Vec<Variable>, Variable) {
    let declarations = preamble.lines().filter(|line| lines::is_declaration(line));
    let lists_events = declarations.flat_map(|line| line.split(',')).any(|part| {
        part.split_once(':').is_some_and(|(name, _)| name.trim().trim_start_matches("inputs").trim() == EVENT)
    });
    let is_machines_own = |name: &str| [STATE, EARLIER_EVENTS].contains(&name) || name == EVENT && !lists_events;
    let inputs = table.inputs.iter().filter(|input| !(table.is_machine && is_machines_own(&input.name)));
    let output = variable(&table.output);
    (inputs.map(variable).collect(), if table.is_machine { Variable { kind: Kind::States, ..output } } else { output })
}

fn variable(Field { name, ty }: &Field) -> Variable {
    let named = Variable { name: Name::new(name), fields: ty.fields().iter().join(", "), ..Variable::default() };
    match ty {
        Type::Enumeration(members) => {
            Variable { kind: Kind::Choice, members: members.iter().map(|it| Name::new(it)).collect(), ..named }
        }
        Type::Amount(Unit::Money(currency)) => Variable { kind: Kind::Money, currency: currency.clone(), ..named },
        Type::Amount(Unit::Named(unit)) => Variable { kind: Kind::Number, unit: unit.clone(), ..named },
        Type::List(_) => Variable { kind: Kind::List, ..named },
        Type::History(_) => Variable { kind: Kind::History, ..named },
        _ => {
            let kind = PLAIN.iter().find(|(_, plain)| plain == ty).map_or(Kind::Number, |(kind, _)| *kind);
            Variable { kind, ..named }
        }
    }
}

/// The variable as the parser reads it, or what is wrong with it.
pub fn field(variable: &Variable) -> Result<Field, String> {
    let named = |ty| Field { name: variable.name.known.clone(), ty };
    let parsed = |ty: String| {
        let table = format!("rule r\ninputs x: {ty}\noutput y: verdict\nz: otherwise accepted").parse::<Table>();
        table.map(|table| table.inputs).map_err(|error| error.message)
    };
    let only = |fields: Vec<Field>| fields.into_iter().exactly_one().ok().map(|field| field.ty);
    let ty = match variable.kind {
        Kind::Choice | Kind::States if variable.choices().is_empty() => return Err("add its first member".into()),
        Kind::Choice | Kind::States => Type::Enumeration(variable.choices()),
        Kind::Money if variable.currency.is_empty() => Type::Amount(Unit::Money("$".into())),
        Kind::Money => (parsed(format!("money in {}", typed::plain(&variable.currency).to_uppercase())).ok())
            .and_then(only)
            .filter(|ty| ty.unit().is_some())
            .ok_or("a currency is a sign such as `$` or a code such as `CHF`")?,
        Kind::Number if variable.unit.is_empty() => Type::Amount(Unit::Plain),
        Kind::Number => (parsed(format!("number of {}", variable.unit)).ok().and_then(only))
            .filter(|ty| ty.unit().is_some())
            .ok_or("a unit is one word, such as `kg`")?,
        Kind::List | Kind::History if variable.fields.is_empty() => {
            return Err("name the fields of its records, as in `weight: number of kg, fragile: yes/no`".into());
        }
        Kind::List | Kind::History => {
            let word = if variable.kind == Kind::List { "list" } else { "history" };
            only(parsed(format!("{word} of ({})", typed::plain(&variable.fields)))?)
                .ok_or("a bracket is out of place")?
        }
        kind => PLAIN.into_iter().find(|(plain, _)| *plain == kind).map_or(Type::YesNo, |(_, ty)| ty),
    };
    Ok(named(ty))
}

/// The `inputs` lines, and the `output` or `states` line.
pub fn declarations(inputs: &[Field], output: &Field, is_machine: bool) -> Vec<String> {
    let inputs = Table::new(String::new(), inputs.to_vec(), output.clone(), Vec::new()).to_string();
    let mut lines = inputs.lines().skip(1).map(str::to_owned).collect_vec();
    if let Some(last) = lines.last_mut().filter(|_| is_machine) {
        *last = format!("  states  {}", output.ty.choices().into_iter().map(written).join(" | "));
    }
    lines
}
