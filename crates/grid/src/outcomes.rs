//! Outcomes, as a verb from a picker and what follows it.

use proviso_records::{GridRow, Verb};
use proviso_rules::{Expr, Outcome, Table, TimeUnit, Type, Unit, written};

use crate::typed;

/// What follows the output's name. Where one begins with another, the longer comes first.
const PHRASES: [(Verb, &str); 12] = [
    (Verb::Equals, "="),
    (Verb::Rises, "rises by"),
    (Verb::Falls, "falls by"),
    (Verb::UnchangedBy, "is unchanged by"),
    (Verb::Unchanged, "is unchanged"),
    (Verb::AtLeast, "is at least"),
    (Verb::AtMost, "is at most"),
    (Verb::Differs, "differs by"),
    (Verb::AnyOrder, "is the same in any order of"),
    (Verb::AnySplit, "is the same in any split of"),
    (Verb::Repeated, "is the same when repeated"),
    (Verb::ChangesWith, "changes with"),
];

pub fn split(table: &Table, outcome: &Outcome) -> (Verb, String) {
    match outcome {
        Outcome::Accepted => (Verb::Accepted, String::new()),
        Outcome::Rejected(reason) => (Verb::Rejected, reason.clone().unwrap_or_default()),
        Outcome::Is(Expr::Member(member)) => (Verb::Member, member.clone()),
        _ => {
            let shown = table.show_outcome(outcome);
            let said = shown.strip_prefix(&*written(&table.output.name)).unwrap_or(&shown).trim();
            let parts = PHRASES.iter().find_map(|(verb, phrase)| Some((*verb, said.strip_prefix(phrase)?.trim())));
            parts.map_or((Verb::Undecided, said.into()), |(verb, object)| (verb, object.into()))
        }
    }
}

/// The outcome in the rule's words, right or wrong.
pub fn words(table: &Table, verb: Verb, object: &str) -> String {
    let output = written(&table.output.name);
    match verb {
        Verb::Accepted => "accepted".into(),
        Verb::Rejected if object.is_empty() => "rejected".into(),
        Verb::Rejected => format!("rejected because {}", written(object)),
        Verb::Member => format!("{output} = {}", written(object)),
        _ => {
            let phrase = PHRASES.iter().find(|(own, _)| *own == verb).map_or("=", |(_, phrase)| phrase);
            format!("{output} {phrase} {object}").trim_end().into()
        }
    }
}

pub fn read(table: &Table, row: &GridRow) -> Result<Outcome, String> {
    let GridRow { verb, object, .. } = row;
    let parse = |object: &str| table.parse_outcome(&words(table, *verb, object)).map_err(|error| error.message);
    let unit = table.output.ty.unit();
    let amount = |unit: Option<&Unit>| {
        let formula = unit.map_or_else(|| typed::plain(object), |unit| typed::amount(object, unit));
        parse(&formula).map_err(|message| typed::explained(message, object, unit))
    };
    match verb {
        Verb::Undecided => Err("choose what happens".into()),
        Verb::Member | Verb::Accepted | Verb::Rejected | Verb::Unchanged | Verb::Repeated => parse(object),
        Verb::Differs if !object.contains("against") => {
            Err("say by how much and against what, as in `$2 against size = small`".into())
        }
        Verb::UnchangedBy | Verb::ChangesWith | Verb::AnyOrder | Verb::AnySplit => {
            parse(object).or_else(|message| parse(&written(object)).map_err(|_| message))
        }
        _ if object.is_empty() => Err("give a value or a formula".into()),
        Verb::Equals if table.output.ty == Type::Text => {
            parse(object).or_else(|_| parse(&Expr::Text(object.clone()).to_string()))
        }
        // A date rises by days, not by a date.
        Verb::Rises | Verb::Falls if unit == Some(&Unit::Date) => amount(Some(&Unit::Time(TimeUnit::Day))),
        Verb::Rises | Verb::Falls if matches!(unit, Some(Unit::Clock | Unit::Moment)) => amount(None),
        _ => amount(unit),
    }
}
