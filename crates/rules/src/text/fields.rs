//! Reads `name: type`.

use itertools::Itertools;

use super::Parsed;
use super::lex::{Line, Token};
use crate::{Field, TimeUnit, Type, Unit};

const MAX_FIELDS: usize = 12;

pub fn field(line: &mut Line<'_>) -> Parsed<Field> {
    let name = line.name("a name")?;
    line.expect(":")?;
    let ty = match () {
        () if line.eat("list of (") => Type::List(record(line)?),
        () if line.eat("history of (") => Type::History(record(line)?),
        () => plain_type(line)?,
    };
    Ok(Field { name, ty })
}

pub fn members(line: &mut Line<'_>, what: &str) -> Parsed<Vec<String>> {
    Ok(line.separated("|", |line| line.name(what))?.into_iter().unique().collect())
}

pub fn unit(word: &str) -> Unit {
    match TimeUnit::from_word(word) {
        Some(unit) => Unit::Time(unit),
        None if word.len() == 3 && word.chars().all(|c| c.is_ascii_uppercase()) => Unit::Money(word.into()),
        None => Unit::Named(word.into()),
    }
}

fn record(line: &mut Line<'_>) -> Parsed<Vec<Field>> {
    let mut fields: Vec<Field> = Vec::new();
    line.separated(",", |line| {
        let (start, name) = (line.position(), line.name("a field's name")?);
        line.expect(":")?;
        if line.sees("list of (") || line.sees("history of (") {
            return Err(line.error("lists do not nest; write one list, with a field to group it by"));
        }
        let problem = match plain_type(line)? {
            Type::Verdict | Type::Any => "only an output can have this type".into(),
            _ if fields.iter().any(|field| field.name == name) => format!("there is already a field `{name}`"),
            _ if fields.len() == MAX_FIELDS => format!("a list has at most {MAX_FIELDS} fields"),
            ty => {
                fields.push(Field { name, ty });
                return Ok(());
            }
        };
        Err(line.error_from(start, problem))
    })?;
    line.expect(")").map(|()| fields)
}

fn plain_type(line: &mut Line<'_>) -> Parsed<Type> {
    let unknown = line.error(
        "expected a type: yes/no, money in $, percentage, duration in days, time of day, date, date and time, number, \
         number of …, text, list of (…), history of (…), verdict, any, or members such as `small | large`",
    );
    if line.eat("yes / no") {
        return Ok(Type::YesNo);
    } else if line.eat("date and time") {
        return Ok(Type::Amount(Unit::Moment));
    } else if line.eat("one of") {
        return members(line, "a member").map(Type::Enumeration);
    }
    let words = members(line, "a type")?;
    Ok(match (words.len(), words[0].as_str()) {
        (2.., _) => Type::Enumeration(words),
        (_, "verdict") => Type::Verdict,
        (_, "any") => Type::Any,
        (_, "text") => Type::Text,
        (_, "money") => Type::Amount(Unit::Money("$".into())),
        (_, "percentage") => Type::Amount(Unit::Percent),
        (_, "time of day") => Type::Amount(Unit::Clock),
        (_, "date") => Type::Amount(Unit::Date),
        (_, "number") => Type::Amount(Unit::Plain),
        (_, "number of working days" | "number of working day") => Type::Amount(unit("working days")),
        (_, "money in") => {
            let Some(Token::Currency(symbol)) = line.peek(0).cloned() else { return Err(unknown) };
            line.advance();
            Type::Amount(Unit::Money(symbol.into()))
        }
        (_, words) => match words.rsplit_once(' ').map(|(kind, word)| (kind, unit(word))) {
            Some(("money in", unit @ Unit::Money(_)) | ("duration in", unit @ Unit::Time(_))) => Type::Amount(unit),
            Some(("number of", unit)) => Type::Amount(unit),
            _ => return Err(unknown),
        },
    })
}
