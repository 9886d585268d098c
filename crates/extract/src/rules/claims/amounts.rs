//! The claims of figures: thresholds, floors and ceilings, and what a note changed.

use itertools::Itertools;
use proviso_domain::Decimal;
use proviso_rules::{Gist, Operator, Outcome, Quantity, Reading, ReadingKind, Table, Type, Unit};
use proviso_words::{stem, stems, words};

use super::super::draft::Condition;
use super::{Reader, literal, name, quotes, text};
use crate::figures;
use crate::tokens::{Figure, Role, Token, has_any, position};

/// Wording that puts a bound above whatever else applies.
const ABSOLUTE: [&str; 4] = [
    "whatever|regardless|irrespective|however|never|always|combination|combined|together|overall",
    "in no|any|all|every case|cases|event|circumstances|total",
    "no matter",
    "between them",
];
const EXCEPTIONS: &str = "unless|except|though|although|apart|save|otherwise";
const IN_PARTS: [&str; 3] = ["several|multiple|across|together|combined", "in total|all", "more than one"];
const LIMITING: [&str; 5] = [
    "limited|capped|restricted to|at",
    "held down to",
    "never|not exceed|exceeds",
    "never|no|not more than",
    "up to the|its|their|what|whatever",
];

const STARTED: [&str; 3] =
    ["or part|fraction of|thereof", "or any part|fraction", "any|each|every started|begun|commenced"];
/// With one of each, a sentence says the same.
const PART_AS_WHOLE: [&str; 2] =
    ["part|partial|fraction|started", "count|counts|counting|charged|billed as a whole|full"];
const DROPPED: [&str; 2] =
    ["drop|drops|dropping|dropped|ignored|ignoring|disregarded|disregarding|down|lost", "not count|counted|charged"];

pub fn read(reader: &Reader<'_>) -> Vec<(Gist, Table)> {
    let mut claims = Vec::new();
    for (cell, at, stated) in reader.sentence().figures().filter(|(.., it)| it.quantity.base > Decimal::ZERO) {
        let own = |figure: &Figure| of_figure(reader, (cell, at), figure);
        match reader.amended.get(&(reader.at, cell, at)) {
            None => claims.extend(own(stated)),
            Some(amendment) if amendment.certain => {
                let note = &reader.sentences[amendment.note].requirement.id;
                let both =
                    |figure: &Figure| [value(reader, figure)].into_iter().chain(own(&as_bound(figure))).collect_vec();
                for ((gist, mut table), (_, former)) in both(&amendment.figure).into_iter().zip(both(stated)) {
                    for (row, former) in table.rows.iter_mut().zip(former.rows) {
                        let is_changed = row.clause != former.clause;
                        row.clause.cites.insert(0, note.clone());
                        row.readings
                            .extend(is_changed.then_some(Reading { kind: ReadingKind::Former, clause: former.clause }));
                    }
                    claims.push((gist, table));
                }
            }
            Some(_) => {}
        }
    }
    claims.extend(limit_by_input(reader).into_iter().chain(margin(reader)).chain(rounding(reader)));
    claims
}

/// "Kept for 30 days" is no bound by its wording, but code that still has the old figure steps far from the new.
fn as_bound(figure: &Figure) -> Figure {
    let unclear = Role::Bound { operator: Operator::AtMost, clear: false, caps: false };
    Figure { role: if figure.role == Role::Value { unclear } else { figure.role }, ..figure.clone() }
}

fn value(reader: &Reader<'_>, figure: &Figure) -> (Gist, Table) {
    let (subject, ty) =
        (name(&reader.sentence().cells[0]).unwrap_or_default(), Type::Amount(figure.quantity.unit.clone()));
    (Gist::Figure, reader.table(&format!("{subject} figure"), ty, vec![(Vec::new(), Outcome::Is(literal(figure)))]))
}

fn of_figure(reader: &Reader<'_>, (cell, at): (usize, usize), figure: &Figure) -> Vec<(Gist, Table)> {
    let Role::Bound { operator, clear, .. } = figure.role else { return Vec::new() };
    let (sentence, is_amended) = (reader.sentence(), reader.amended.contains_key(&(reader.at, cell, at)));
    // "Less than $5 is charged as $5" is a floor, and nothing changes at it.
    let is_repeated = |(.., other): (_, _, &Figure)| other.quantity == figure.quantity && other.role == Role::Value;
    let is_a_floor = has_any(reader.prose(), &["as"]) && sentence.figures().any(is_repeated);
    if !clear && !is_amended || is_a_floor {
        return Vec::new();
    }
    let title = sentence.statement.header.and_then(|header| name(&crate::tokens::split(&header.get(cell)?.text)));
    let stated = sentence.cells[cell][at].figure().unwrap_or(figure);
    let input = title.unwrap_or_else(|| reader.lexicon.measure(&sentence.cells[cell], at, stated).0);
    let threshold = |what: &str| {
        let bound = Condition::Bound { input: input.clone(), operator, figure: figure.quantity.clone(), clear };
        let row = (vec![bound], Outcome::ChangesWith(input.clone()));
        reader.table(&format!("{input} {what}"), Type::Any, vec![row])
    };
    let mut claims = vec![(Gist::Threshold, threshold("threshold"))];
    if clear && !is_amended {
        let other = if matches!(operator, Operator::AtMost | Operator::Greater) { -Decimal::ONE } else { Decimal::ONE };
        let name = format!("{input} at its threshold");
        claims.push((Gist::Edge, level(reader, &name, &input, &figure.quantity, [Decimal::ZERO, other])));
    }
    let next = reader.later().next().filter(|it| it.paragraph == sentence.paragraph && it.figures().next().is_none());
    if let Some(about) = [sentence].into_iter().chain(next).find(|it| !it.is_row() && has_any(&it.cells[0], &IN_PARTS))
    {
        let mut table = threshold("in two parts");
        table.rows[0].clause.cites =
            [about, sentence].map(|it| it.requirement.id.clone()).into_iter().unique().collect();
        claims.push((Gist::Total, table));
    }
    claims.extend(bounds(reader, at, figure, operator));
    claims
}

/// The result is the same at two neighbouring values, which are so many steps from the figure.
fn level(reader: &Reader<'_>, name: &str, input: &str, figure: &Quantity, steps: [Decimal; 2]) -> Table {
    let step = if matches!(figure.unit, Unit::Money(_)) { Decimal::new(1, 2) } else { figure.unit.size() };
    let bound = |own: Decimal, other: Decimal| {
        let operator = if own < other { Operator::AtLeast } else { Operator::AtMost };
        Condition::Bound {
            input: input.into(),
            operator,
            figure: figure.unit.of(figure.base + step * own),
            clear: true,
        }
    };
    let conditions = vec![bound(steps[0], steps[1]), bound(steps[1], steps[0])];
    reader.table(name, Type::Any, vec![(conditions, Outcome::UnchangedBy(input.into()))])
}

/// "Each page over 20", "every page after the twentieth".
fn margin(reader: &Reader<'_>) -> Option<(Gist, Table)> {
    let tokens = reader.prose();
    let (at, count) = tokens.iter().positions(|token| token.is("each|every")).find_map(|at| {
        let count = match &tokens[at + 1..] {
            [_, Token::Figure(Figure { quantity, role: Role::Bound { operator: Operator::Greater, .. } }), ..] => {
                quantity.amount()
            }
            [_, after, the, ordinal, ..] if after.is("after|beyond") && the.is("the") => {
                figures::ordinal(ordinal)?.into()
            }
            _ => return None,
        };
        Some((at, count))
    })?;
    let (noun, steps) = (tokens[at + 1].word(), [Decimal::ONE, Decimal::TWO]);
    let mut table = level(reader, &format!("each further {noun}"), noun, &Unit::Plain.of(count), steps);
    table.output.name = "what the last one adds".into();
    Some((Gist::Margin { figure: Unit::Plain.of(count) }, table))
}

/// "For each hour or part of one".
fn rounding(reader: &Reader<'_>) -> Option<(Gist, Table)> {
    let (tokens, figures) = (reader.prose(), reader.figures());
    let table = reader.unchanged_by("a started step counts in full", "only started", Type::Any);
    let is_said = has_any(tokens, &STARTED) || PART_AS_WHOLE.iter().all(|cue| has_any(tokens, &[cue]));
    (is_said && !has_any(tokens, &DROPPED)).then_some((Gist::Rounding { figures }, table))
}

/// The figure as a floor or a ceiling on a result.
fn bounds(reader: &Reader<'_>, at: usize, figure: &Figure, operator: Operator) -> Vec<(Gist, Table)> {
    let (tokens, unit) = (reader.prose(), &figure.quantity.unit);
    // "By at most" limits a change, and not the result.
    if tokens.is_empty()
        || tokens[..at].last().is_some_and(|it| it.is("by"))
        || *unit == Unit::Clock
        || tokens.iter().any(|token| token.is(EXCEPTIONS))
    {
        return Vec::new();
    }
    let is_negated = tokens[..at].iter().any(|token| token.is("not|never|no|nobody|nothing"));
    let is_floor = match operator {
        Operator::AtLeast | Operator::AtMost => operator == Operator::AtLeast,
        _ if is_negated => operator == Operator::Less,
        _ => return Vec::new(),
    };
    let (before, after) = steps_around(reader, at);
    let (subject, ty) = (name(&tokens[..at]).unwrap_or_default(), Type::Amount(unit.clone()));
    let bound = if is_floor { Outcome::AtLeast(literal(figure)) } else { Outcome::AtMost(literal(figure)) };
    let table = reader.table(
        &format!("{subject} {}", if is_floor { "floor" } else { "ceiling" }),
        ty.clone(),
        vec![(Vec::new(), bound)],
    );
    let mut last = reader.unchanged_by(&format!("{subject} limited last"), "earlier step", ty);
    last.rows.push(proviso_rules::Row { label: "b".into(), ..table.rows[0].clone() });
    let gist = match has_any(tokens, &ABSOLUTE) {
        true => Gist::Bound { before: None, after: String::new() },
        false => Gist::Bound { before: Some(before.clone()), after: after.clone() },
    };
    [(gist, table)]
        .into_iter()
        .chain((!is_floor).then_some((Gist::Limit { limit: None, before, after }, last)))
        .collect()
}

/// "Limited to the deposit", "that or the deposit, whichever is lower".
fn limit_by_input(reader: &Reader<'_>) -> Option<(Gist, Table)> {
    let tokens = reader.prose();
    let either = position(tokens, "whichever is less|lower|smaller");
    let either = either.and_then(|end| Some(tokens[..end].iter().rposition(|token| token.is("or"))? + 1..end));
    let range = either.or_else(|| {
        let start = LIMITING.iter().find_map(|cue| Some(position(tokens, cue)? + cue.split(' ').count()))?;
        Some(start..(start..tokens.len()).find(|at| tokens[*at].is(",|;|.|and|where|when|if")).unwrap_or(tokens.len()))
    })?;
    let limit = &tokens[range.clone()];
    let ((before, after), subject) = (steps_around(reader, range.start), name(limit)?);
    let table = reader.unchanged_by(&format!("{subject} limits last"), "earlier step", Type::Any);
    let gist = Gist::Limit { limit: Some(text(limit)), before, after };
    limit.iter().all(|token| token.figure().is_none()).then_some((gist, table))
}

/// What the section says before a limit, and what after it.
fn steps_around(reader: &Reader<'_>, at: usize) -> (String, String) {
    let tokens = reader.prose();
    let own = stems(&text(&tokens[..at]));
    let is_close = |it: &&crate::sentences::Sentence<'_>| it.paragraph <= reader.sentence().paragraph + 1;
    let after = format!("{} {}", text(&tokens[at..]), quotes(reader.later().filter(is_close).take(2)));
    // What the sentence itself puts first stays first, however often it is spoken of again.
    let after = words(&after).into_iter().filter(|word| !own.contains(&stem(word))).join(" ");
    (format!("{} {}", text(&tokens[..at]), quotes(reader.earlier())), after)
}
