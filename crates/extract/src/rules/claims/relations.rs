//! The claims that compare two calls: something makes no difference, is left out, or gives way to a greater.

use std::ops::Range;

use itertools::Itertools;
use proviso_domain::Decimal;
use proviso_rules::{Gist, Mention, Table, Type, Unit};

use super::super::phrases::phrases;
use super::{NEIGHBOURS, Reader, name, quotes, text};
use crate::tokens::{Figure, Role, Token, has_any, position};

/// What makes no difference follows these.
const WHATEVER: [&str; 7] = [
    "regardless|irrespective|independently of",
    "no matter",
    "whether or not",
    "even if|when|though|where|for|on|during|with",
    "not affected|changed|reduced|increased|extended|altered by",
    "whatever|however|whichever",
    "at any time|hour|age",
];
/// It precedes these, and the result follows.
const NO_EFFECT: [&str; 4] = [
    "makes|make|has|have|plays|play no difference|effect|part|bearing",
    "does|do|will|shall|must not change|affect|alter|extend|restart|reset|reduce|increase|raise|lower|shorten|matter",
    "never changes|affects|alters|extends|restarts|resets|reduces|increases|raises|lowers|shortens|makes",
    "does|do not override|lift",
];
/// The records that are left out precede these.
const LEFT_OUT: [&str; 6] = [
    "is|are|be left out",
    "is|are|be ignored|disregarded|excluded|skipped|free|exempt",
    "is|are not counted|included",
    "does|do not count",
    "never count|counts",
    "count|counts for nothing",
];
const LEAVING_OUT: [&str; 3] = ["leaving out", "excluding|ignoring|skipping|disregarding", "not counting|including"];
const ONLY_THE_BEST: [&str; 7] = [
    "get|gets|receive|receives the earlier|earliest|longer|longest|higher|better|larger|cheaper|lower|bigger|biggest|largest",
    "the highest|higher|best|better|greatest|greater|largest|larger one|single|of|applies|that",
    "never|not add|added|stack|stacked|combine|combined|cumulative",
    "not be added|stacked|combined",
    "not both",
    "not get|receive both",
    "only the highest|higher|best|better|greatest|greater|largest|larger|biggest|bigger",
];
const EFFECTS: &str =
    "changes|affects|alters|extends|restarts|resets|reduces|increases|raises|lowers|shortens|overrides";
const GOVERNING: &str = "with|for|of|by|to|on|from|in|at|and|or|plus|less|is|pay|pays|charge|keep|keeps|get|gets";
const PRONOUNS: &str = "it|this|that|they|these|those|which";

pub fn read(reader: &Reader<'_>) -> Vec<(Gist, Table)> {
    [indifference(reader), exclusion(reader), best(reader)].into_iter().flatten().collect()
}

fn indifference(reader: &Reader<'_>) -> Option<(Gist, Table)> {
    // What stands beyond a semicolon is about another case, unless this part points back at it.
    let is_own = |part: &&[Token]| cue(part, &WHATEVER).is_some_and(|it| it.start > 1) && !part[0].is(PRONOUNS);
    let tokens = reader.prose().split(|token| token.is(";")).find(is_own).unwrap_or(reader.prose());
    let (factor, aside, result) = match (cue(tokens, &NO_EFFECT), cue(tokens, &WHATEVER)) {
        // "No coupon reduces it."
        _ if let Some(at) = (0..tokens.len())
            .find(|at| tokens[*at].is("no") && tokens.get(at + 2).is_some_and(|it| it.is(EFFECTS))) =>
        {
            (at + 1..at + 2, at..at + 3, &tokens[at + 3..clause_end(tokens, at)])
        }
        (Some(cue), _) => {
            let result = &tokens[cue.end..clause_end(tokens, cue.end)];
            let factor = subject_of(tokens, &cue)?;
            (factor.clone(), factor.start..cue.end, result)
        }
        // "With whatever is left" names a thing, and concedes nothing.
        (_, Some(cue)) if !tokens[..cue.start].last().is_some_and(|it| it.is(GOVERNING)) => {
            let end = clause_end(tokens, cue.end);
            let start = if tokens[cue.start].is("even") { cue.end } else { cue.start };
            (start..end, cue.start..end, &[][..])
        }
        _ => return None,
    };
    // "However," and "whichever is lower" concede nothing.
    let label = match has_any(&tokens[factor.clone()], &["else"]) {
        true => Some("anything besides".into()),
        false => name(&tokens[factor.clone()]),
    };
    let label = label.filter(|_| position(&tokens[factor.clone()], "whichever is").is_none())?;
    let is_own = |at: &usize| !(factor.contains(at) || aside.contains(at) && factor.end + 4 >= aside.end);
    let rest = (0..tokens.len()).filter(is_own).map(|at| tokens[at].clone()).collect_vec();
    if rest.iter().any(|token| token.is("unless|except")) {
        return None;
    }
    let is_nil = has_any(&rest, &["pay|pays|owe|owes|charged|carries|attracts no", "no charge|fee|cost"]);
    let nil = is_nil.then(|| Mention { figure: Unit::Plain.of(Decimal::ZERO), operator: None });
    let figures = rest.iter().filter_map(mention).chain(nil).collect();
    // "The count" and "that" are what the sentence before was about.
    let points_back = !result.is_empty() && result.len() <= 2 && result[0].is("the|that|it|this");
    let earlier = reader.previous().filter(|_| points_back).and_then(|it| name(&it.cells[0])).unwrap_or_default();
    let is_for_some = has_any(result, &["for|when|if|while"]);
    let result = if is_for_some { String::new() } else { format!("{} {earlier}", text(result)) };
    let gist = Gist::Indifference { subject: text(&rest), factor: text(&tokens[factor]), result, figures };
    Some((gist, reader.unchanged_by(&format!("{label} makes no difference"), &label, Type::Any)))
}

/// Here "one" and "nothing" are figures too.
fn mention(token: &Token) -> Option<Mention> {
    let plain = |amount: Decimal| Mention { figure: Unit::Plain.of(amount), operator: None };
    match token.figure() {
        Some(Figure { quantity, role: Role::Bound { operator, .. } }) => {
            Some(Mention { figure: quantity.clone(), operator: Some(*operator) })
        }
        Some(figure) => Some(Mention { figure: figure.quantity.clone(), operator: None }),
        None if token.is("one") => Some(plain(Decimal::ONE)),
        None => token.is("nothing|free|waived").then(|| plain(Decimal::ZERO)),
    }
}

fn exclusion(reader: &Reader<'_>) -> Option<(Gist, Table)> {
    let tokens = reader.prose();
    let record = match (cue(tokens, &LEFT_OUT), cue(tokens, &LEAVING_OUT)) {
        (Some(cue), _) => subject_of(tokens, &cue)?,
        (_, Some(cue)) => {
            cue.end..(cue.end..tokens.len()).find(|at| tokens[*at].is(",|;|.|and")).unwrap_or(tokens.len())
        }
        _ => return None,
    };
    let is_hedged = tokens.iter().any(|token| token.figure().is_some() || token.is("unless|except|if"));
    let label = name(&tokens[record.clone()]).filter(|_| !is_hedged)?;
    let table = reader.unchanged_by(&format!("{label} left out"), &label, Type::Any);
    Some((Gist::Exclusion { record: text(&tokens[record]) }, table))
}

fn best(reader: &Reader<'_>) -> Option<(Gist, Table)> {
    cue(reader.prose(), &ONLY_THE_BEST)?;
    let own = reader.sentence();
    let before = reader.earlier().take_while(|it| it.paragraph + 1 >= own.paragraph || it.is_row());
    let among = before.chain([own]).collect_vec();
    let figures = among.iter().flat_map(|it| it.figures()).map(|(.., it)| it.quantity.clone()).collect();
    let among = quotes(among.into_iter());
    let nearby = quotes(reader.sentences[..=reader.at].iter().rev().take(2 * NEIGHBOURS));
    Some((
        Gist::Best { among, nearby, figures },
        reader.unchanged_by("only the greater counts", "the lesser too", Type::Any),
    ))
}

fn cue(tokens: &[Token], cues: &[&str]) -> Option<Range<usize>> {
    cues.iter().find_map(|cue| position(tokens, cue).map(|at| at..at + cue.split(' ').count()))
}

fn clause_end(tokens: &[Token], from: usize) -> usize {
    (from..tokens.len()).find(|at| tokens[*at].is(",|;|:|.")).unwrap_or(tokens.len())
}

/// The subject of the verb at `cue`. Where its clause has only a pronoun or none, that of the sentence.
fn subject_of(tokens: &[Token], cue: &Range<usize>) -> Option<Range<usize>> {
    let is_mark = |at: &usize| tokens[*at].is(",|;|:");
    let start = (0..cue.start).rfind(is_mark).map_or(0, |at| at + 1);
    let own = &tokens[start..cue.start];
    // "Such a fee, whatever its size, is left out."
    if own.is_empty() {
        return Some(0..(0..cue.start).find(is_mark)?);
    }
    let is_borrowed = own.last()?.is("and|but")
        || own.iter().take(2).any(|token| token.is(PRONOUNS)) && phrases(&own[..own.len().min(2)]).is_empty();
    if is_borrowed { phrases(&tokens[..start]).first().map(|it| it.range.clone()) } else { Some(start..cue.start) }
}
