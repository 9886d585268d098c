//! The claims of days in the calendar: "on or before the 10th", "from 1 June".

use proviso_rules::{CalendarEdge, Gist, Table, Type};

use super::Reader;
use crate::figures::{month, ordinal};
use crate::tokens::{Token, ends_with, has_any};

const LAST: [&str; 4] = ["on or before", "up to and including", "no|not later than", "through|by"];
const FIRST: [&str; 3] = ["on or after", "start|starts|starting|begin|begins|beginning on", "from"];

pub fn read(reader: &Reader<'_>) -> Vec<(Gist, Table)> {
    let tokens = reader.prose();
    let is_inclusive = has_any(tokens, &["inclusive|included"]);
    let claim = |at: usize| {
        let (month, day) = date(&tokens[at..])?;
        let before = &tokens[..at - ends_with(&tokens[..at], "the").unwrap_or(0)];
        let follows = |cues: &[&str]| cues.iter().any(|cue| ends_with(before, cue).is_some());
        let is_last = follows(&LAST) || is_inclusive && follows(&["to|until|and"]);
        let name = format!("day {day} is the {} of its period", if is_last { "last" } else { "first" });
        let table = reader.unchanged_by(&name, "on the day itself", Type::Any);
        (is_last || follows(&FIRST)).then_some((Gist::Calendar(CalendarEdge { month, day, is_last }), table))
    };
    (0..tokens.len()).filter_map(claim).collect()
}

/// "10th", "10 June", "10th of June", "June 10".
fn date(tokens: &[Token]) -> Option<(Option<i8>, i8)> {
    let day = |token: &Token| {
        let number = token.word().parse().ok().or_else(|| i8::try_from(ordinal(token)?).ok());
        number.filter(|day| (1..=31).contains(day))
    };
    match tokens {
        [name, number, ..] if month(name).is_some() => Some((month(name), day(number)?)),
        [number, name, ..] | [number, _, name, ..] if month(name).is_some() => Some((month(name), day(number)?)),
        // "The 10th visit" is no date.
        [number, rest @ ..] if number.word().starts_with(char::is_numeric) && ordinal(number).is_some() => {
            let ends = rest.first().is_none_or(|it| {
                it.word().is_empty() || proviso_words::FUNCTION_WORDS.has(it.word()) || it.is("onward|onwards")
            });
            ends.then_some((None, day(number)?))
        }
        _ => None,
    }
}
