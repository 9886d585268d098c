//! Finds the figures that a later note replaces.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use proviso_domain::{Decimal, RequirementId};
use proviso_rules::{Operator, Quantity, Unit};
use proviso_words::stems;

use crate::outline::{Purpose, pattern};
use crate::requirements::is_note;
use crate::sentences::{Address, Sentence};
use crate::tokens::{Figure, Role, Token, ends_with};

pattern!(REFERENCE, r"\b\d+(\.\d+)+\b|\b[A-Z]+-\d+\b");
pattern!(EXCLUDED, r"(?i)\b(?:without|except|non-?|other than|excluding) ?(\w+)");

/// What a match must score: about two words that few other sentences use.
const ENOUGH: f64 = 1.0;
/// A runner-up that scores this share of the best may be what the note means.
const TIE: f64 = 0.9;

/// A word in more sentences than this points at none of them.
const MAX_POSTINGS: usize = 100;

#[derive(Clone, Debug)]
pub struct Amendment {
    /// The index of the sentence that makes the change.
    pub note: usize,
    pub target: Address,
    pub figure: Figure,
    /// The note fits no other figure as well.
    pub certain: bool,
}

/// A figure that still stands in its sentence, and that a note overrides.
pub struct Superseded {
    pub requirement: RequirementId,
    pub note: RequirementId,
    pub figure: Quantity,
}

/// In document order, so a figure changed twice ends at the later value.
pub fn find(sentences: &[Sentence<'_>]) -> Vec<Amendment> {
    let words: Vec<HashSet<String>> =
        sentences.iter().map(|sentence| stems(&sentence.requirement.quote).into_iter().collect()).collect();
    let postings: HashMap<&String, Vec<usize>> =
        words.iter().enumerate().flat_map(|(index, own)| own.iter().map(move |word| (word, index))).into_group_map();
    let weight = |word: &String| 1.0 / (postings.get(word).map_or(2, Vec::len).saturating_sub(1).max(1) as f64).sqrt();
    let called =
        sentences.iter().enumerate().flat_map(|(at, it)| names(it).map(move |name| (name, at))).into_group_map();
    let mut amendments = Vec::new();
    for (index, note) in sentences
        .iter()
        .enumerate()
        .filter(|(_, sentence)| !sentence.is_row() && (is_logged(sentence) || is_note(sentence.statement)))
    {
        let excluded: HashSet<String> =
            EXCLUDED.captures_iter(&note.requirement.quote).flat_map(|found| stems(&found[1])).collect();
        let entry = &note.statement.passage().text;
        let references = REFERENCE.find_iter(entry).map(|found| found.as_str()).collect_vec();
        let (old, mut new) = old_and_new(&note.cells[0]);
        new.retain(|it| it.quantity.unit != Unit::Plain || !references.contains(&it.quantity.to_string().as_str()));
        let sharing = words[index]
            .iter()
            .filter_map(|word| postings.get(word))
            .filter(|found| found.len() <= MAX_POSTINGS)
            .flatten();
        let pointed_at = references.iter().filter_map(|reference| called.get(reference)).flatten().copied();
        let plausible = sharing.copied().chain(pointed_at).sorted().dedup().collect_vec();
        for figure in new.iter().filter(|figure| !is_kept(&note.cells[0], figure)) {
            let direction = direction(&note.cells[0], figure);
            let clause =
                note.cells[0].split(|it| it.is(";")).find(|part| part.iter().any(|it| it.figure() == Some(figure)));
            let old = clause.filter(|_| new.len() > 1).map_or(old.clone(), |clause| old_and_new(clause).0);
            let candidates = plausible.iter().map(|other| (*other, &sentences[*other])).filter(|(other, sentence)| {
                *other != index
                    && sentence.statement.section.purpose != Purpose::History
                    && (*other < index || is_logged(note))
            });
            let candidates = candidates.flat_map(|(other, sentence)| {
                sentence
                    .figures()
                    .filter(|(.., stated)| can_replace(figure, stated))
                    // What the note repeats, it leaves as it is.
                    .filter(|(.., stated)| new.iter().all(|other| other == figure || other.quantity != stated.quantity))
                    .filter(|(.., stated)| {
                        direction.is_none_or(|it| stated.quantity.base.cmp(&figure.quantity.base) != it)
                    })
                    .map(move |(cell, at, stated)| ((other, cell, at), stated))
            });
            let score = |((other, cell, at), stated): &(Address, &Figure)| {
                let (target, near) = (&sentences[*other], words_near(&sentences[*other], *cell, *at));
                let carried =
                    if target.cells[0].first().is_some_and(|it| it.is("it|they|this|that")) { 1.0 } else { 0.4 };
                let shared = words[index].iter().filter(|word| word.starts_with(char::is_alphabetic)).map(|word| {
                    let closeness =
                        f64::from(u8::from(words[*other].contains(word)) + u8::from(near.contains(word))) / 2.0;
                    // "Each further one costs $5" has its subject in the sentence before.
                    let before = other.checked_sub(1).filter(|it| sentences[*it].paragraph == target.paragraph);
                    let is_carried = before.is_some_and(|it| words[it].contains(word));
                    closeness.max(if is_carried { carried } else { 0.0 }) * weight(word)
                });
                let pointed_at = names(target).any(|name| references.contains(&name));
                let is_repeated =
                    |it: &Figure| new.iter().any(|own| own != figure && own.quantity.base == it.quantity.base);
                let echoed = target.figures().any(|(.., it)| is_repeated(it));
                let quoted = old.iter().any(|old| is_same(&old.quantity, &stated.quantity));
                let spared =
                    near.iter().any(|word| excluded.contains(word)) && !EXCLUDED.is_match(&target.requirement.quote);
                let same_role = (figure.role == Role::Value) == (stated.role == Role::Value);
                // Summed in order, so that ties do not hang on the order of a hash set.
                shared.sorted_by(f64::total_cmp).sum::<f64>()
                    * likelihood(figure, stated)
                    * if spared {
                        0.3
                    } else if same_role {
                        1.0
                    } else {
                        0.8
                    }
                    + 2.0 * f64::from(u8::from(pointed_at) + u8::from(quoted))
                    + f64::from(u8::from(echoed)) / 2.0
            };
            let ranked = candidates
                .map(|candidate| (score(&candidate), candidate))
                .sorted_by(|a, b| b.0.total_cmp(&a.0))
                .collect_vec();
            let best = ranked.first().map_or(0.0, |(score, _)| *score);
            // A change log is there to change something, so a clear favourite needs less.
            let is_clear = is_logged(note) && ranked.get(1).is_none_or(|(second, _)| *second <= best / 1.5);
            let is_enough = best >= if is_clear { ENOUGH / 2.0 } else { ENOUGH };
            let fitting = ranked.iter().take_while(|(score, _)| is_enough && *score >= best * TIE).collect_vec();
            // A note that repeats a figure changes nothing.
            if fitting.iter().any(|(_, (_, stated))| stated.quantity.base == figure.quantity.base) {
                continue;
            }
            let certain = fitting.iter().map(|(_, (_, stated))| stated.quantity.base).all_equal()
                && (fitting.iter().map(|(_, ((sentence, ..), _))| sentence).all_equal() || !old.is_empty());
            amendments.extend(fitting.iter().map(|(_, (target, stated))| {
                // The note's own wording counts only if it faces the same way: "must not exceed" is not "at most".
                let role = match (figure.role, stated.role) {
                    (Role::Bound { operator: new, .. }, Role::Bound { operator: old, caps: false, .. })
                        if new == old || new.other_edge() == Some(old) =>
                    {
                        figure.role
                    }
                    _ => stated.role,
                };
                Amendment {
                    note: index,
                    target: *target,
                    figure: Figure { quantity: figure.quantity.clone(), role },
                    certain,
                }
            }));
        }
    }
    amendments
}

pub fn superseded(sentences: &[Sentence<'_>], amendments: &[Amendment]) -> Vec<Superseded> {
    let id = |index: usize| sentences[index].requirement.id.clone();
    amendments
        .iter()
        .filter(|amendment| amendment.certain)
        .filter_map(|&Amendment { note, target: (target, cell, at), .. }| {
            let figure = sentences[target].cells[cell][at].figure()?.quantity.clone();
            Some(Superseded { requirement: id(target), note: id(note), figure })
        })
        .collect()
}

fn is_logged(sentence: &Sentence<'_>) -> bool {
    sentence.statement.section.purpose == Purpose::History
}

/// The numbers and ids by which a note may point at it.
fn names<'s>(sentence: &'s Sentence<'_>) -> impl Iterator<Item = &'s str> {
    let opening = sentence.statement.passage().text.split(' ').next();
    let names = [sentence.statement.label, sentence.requirement.id.as_str()].into_iter().chain(opening);
    let names = names.chain(sentence.statement.section.path.last().map(String::as_str));
    names.filter_map(|name| Some(REFERENCE.find(name)?.as_str()))
}

/// "Rather than 24" leaves out its unit.
fn is_same(old: &Quantity, stated: &Quantity) -> bool {
    old.base == stated.base || old.unit == Unit::Plain && old.base == stated.amount()
}

fn can_replace(new: &Figure, stated: &Figure) -> bool {
    new.quantity.unit.goes_with(&stated.quantity.unit)
        && (new.role == Role::Multiple) == (stated.role == Role::Multiple)
}

/// "The deposit stays at $5."
fn is_kept(tokens: &[Token], figure: &Figure) -> bool {
    let before = &tokens[..tokens.iter().position(|token| token.figure() == Some(figure)).unwrap_or(0)];
    ["stay|stays|remain|remains|unchanged|still at", "stay|stays|remain|remains|still"]
        .iter()
        .any(|it| ends_with(before, it).is_some())
}

/// "From $5 to $6", "$6 instead of $5", "$6 (was $5)".
fn old_and_new(tokens: &[Token]) -> (Vec<Figure>, Vec<Figure>) {
    let figures = tokens.iter().enumerate().filter_map(|(at, token)| Some((at, token.figure()?.clone())));
    let (mut old, mut new): (Vec<Figure>, Vec<Figure>) = figures.partition_map(|(at, figure)| {
        let marks = [
            "was|were|previously|formerly|not|proposed|replacing",
            "instead|place of",
            "rather than",
            "the old|former|previous",
            "replacing|replaces the",
        ];
        // "Applies from 6 hours" replaces nothing.
        let is_start = |token: &Token| token.is("apply|applies|applying|run|runs|start|starts|starting");
        let is_left = matches!(&tokens[..at], [.., before, from] if from.is("from") && !is_start(before));
        match is_left || marks.iter().any(|mark| ends_with(&tokens[..at], mark).is_some()) {
            true => itertools::Either::Left(figure),
            false => itertools::Either::Right(figure),
        }
    });
    // "From 5 days to 7" names its unit once.
    if let ([old], [new]) = (&mut old[..], &mut new[..]) {
        let (bare, full) = if old.quantity.unit == Unit::Plain { (old, new) } else { (new, old) };
        if bare.quantity.unit == Unit::Plain {
            bare.quantity = Quantity::new(bare.quantity.amount(), full.quantity.unit.clone());
        }
    }
    (old, new)
}

/// How a new figure compares with the old, going by the last word before it that says.
fn direction(tokens: &[Token], figure: &Figure) -> Option<Ordering> {
    let before = tokens.iter().take_while(|token| token.figure() != Some(figure)).collect_vec();
    before.into_iter().rev().take(6).find_map(|token| match token {
        _ if token.is("raised|raises|increased|increases|extended|lengthened|doubled|rises") => Some(Ordering::Greater),
        _ if token.is("lowered|lowers|reduced|reduces|decreased|shortened|cut|halved|falls") => Some(Ordering::Less),
        _ => None,
    })
}

/// A figure is seldom changed out of all recognition, or from a floor into a ceiling.
fn likelihood(new: &Figure, stated: &Figure) -> f64 {
    let (low, high) = (new.quantity.base.min(stated.quantity.base), new.quantity.base.max(stated.quantity.base));
    let near =
        [(125, 1.2), (200, 1.0), (400, 0.7)].into_iter().find(|(percent, _)| high <= low * Decimal::new(*percent, 2));
    let is_opposite = matches!(
        (new.role, stated.role),
        (Role::Bound { operator: Operator::AtMost, .. }, Role::Bound { operator: Operator::AtLeast, .. })
            | (Role::Bound { operator: Operator::AtLeast, .. }, Role::Bound { operator: Operator::AtMost, .. })
    );
    near.map_or(0.45, |(_, it)| it) * if is_opposite { 0.6 } else { 1.0 }
}

/// The words that speak of this figure rather than of another in the same sentence or row.
fn words_near(sentence: &Sentence<'_>, cell: usize, at: usize) -> HashSet<String> {
    let tokens = &sentence.cells[cell];
    let alone = sentence
        .figures()
        .filter(|(.., other)| tokens[at].figure().is_some_and(|own| own.quantity.unit.goes_with(&other.quantity.unit)))
        .count()
        == 1;
    let text = match sentence.statement.header {
        Some(header) => format!("{} {}", sentence.requirement.quote, header.get(cell).map_or("", |title| &title.text)),
        None if alone => sentence.requirement.quote.clone(),
        None => {
            let divides = |token: &Token| token.is(",|;|and|but");
            let start = tokens[..at].iter().rposition(divides).map_or(0, |found| found + 1);
            tokens[start..].iter().take_while(|token| !divides(token)).map(Token::word).join(" ")
        }
    };
    stems(&text).into_iter().collect()
}
