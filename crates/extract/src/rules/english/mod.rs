//! Reads the logic of an English sentence into provisions: conditions, permissions, prohibitions and effects.

mod clauses;
mod results;

use itertools::Itertools;
use proviso_rules::Unit;

use self::clauses::{ARTICLES, condition, is_content, verb_at};
use self::results::results;
use super::elements::{Fact, Operand, Provision};
use crate::outline::pattern;
use crate::sentences::Sentence;
use crate::tokens::{Token, position, starts_with};

pattern!(REASON, r#"(?i)\bwith (?:the |an? )?(?:error|reason|message|code):? ["“']([^"”']{2,40})["”']"#);

const OPENERS: &[(&str, Link)] = &[
    ("if and only if", Link::OnlyIf),
    ("only if|when|after|once|while|where", Link::OnlyIf),
    ("provided|providing that", Link::OnlyIf),
    ("as|so long as", Link::OnlyIf),
    ("on condition that", Link::OnlyIf),
    ("provided", Link::OnlyIf),
    ("except if|when|where", Link::Unless),
    ("unless", Link::Unless),
    ("even if|when", Link::EvenIf),
    ("in the event that", Link::If),
    ("in case", Link::If),
    ("as soon as", Link::If),
    ("if|when|whenever|once|while", Link::If),
];

/// How a condition bears on its result.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    If,
    OnlyIf,
    Unless,
    EvenIf,
}

/// A sentence's conditions, by what follows when they fail.
#[derive(Default)]
struct Conditions {
    /// Nothing is said.
    sufficient: Vec<Fact>,
    /// The opposite holds.
    necessary: Vec<Fact>,
    concessive: bool,
}

/// None if any part of the sentence cannot be read, because a rule without that part would claim too much.
pub fn read(sentence: &Sentence<'_>) -> Vec<Provision> {
    // "A reasonable time" is a figure that is missing, and would pass for an input.
    if crate::vagueness(&sentence.requirement.quote).is_some_and(|vague| vague.kind != crate::VagueKind::Approximate) {
        return Vec::new();
    }
    let reason = REASON.captures(&sentence.requirement.quote).map(|found| found[1].to_owned());
    let tokens = without_asides(&sentence.cells[0], reason.is_some());
    let otherwise = position(&tokens, ",|;|or|and otherwise|else").map_or(tokens.len(), |before| before + 1);
    let (main, alternative) = (&tokens[..otherwise], tokens.get(otherwise + 1..).unwrap_or_default());
    let cite = &sentence.requirement.id;
    let read_part = |part: &[Token]| {
        let (conditions, result) = conditions(trimmed(part))?;
        if trimmed(alternative).is_empty() {
            return results(&conditions, result, cite, reason.as_deref());
        }
        // With an "otherwise", each result holds only on its own side.
        let all = Fact::all([conditions.sufficient, conditions.necessary].concat())?;
        let sides = [(all.clone(), result), (all.negated(), trimmed(alternative))].map(|(fact, result)| {
            results(&Conditions { necessary: vec![fact], ..Conditions::default() }, result, cite, reason.as_deref())
        });
        Some(sides.into_iter().collect::<Option<Vec<_>>>()?.concat())
    };
    let mut provisions = main.split(|token| token.is(";")).filter_map(read_part).flatten().collect_vec();
    for atom in provisions.iter_mut().flat_map(Provision::atoms_mut) {
        if let Fact::Compare(.., Operand::Input(_, unit) | Operand::Share(_, unit, _)) = atom
            && let Unit::Money(currency) = unit
        {
            *currency = sentence.currency.into();
        }
    }
    provisions
}

/// Whether it compares two inputs, which the reader of figures does not.
pub fn compares_inputs(provision: &Provision) -> bool {
    provision.atoms().iter().any(|atom| matches!(atom, Fact::Compare(.., to) if !matches!(to, Operand::Figure(_))))
}

fn without_asides(tokens: &[Token], has_reason: bool) -> Vec<Token> {
    let mut depth = 0_usize;
    let outside = tokens.iter().filter(|token| {
        depth = (depth + usize::from(token.is("("))).saturating_sub(usize::from(token.is(")")));
        depth == 0 && !token.is(")|\"|“|”|'|`")
    });
    let mut tokens = outside.cloned().collect_vec();
    // What follows "regardless" is precisely what makes no difference.
    if let Some(start) = position(&tokens, "regardless|whatever|however").filter(|start| *start > 0) {
        let end = position(&tokens[start..], ",|;").map_or(tokens.len(), |comma| start + comma);
        tokens.drain(start..end);
    }
    // The commas round a relative clause part no list.
    if let Some(start) = position(&tokens, "who|which")
        && let Some(end) = position(&tokens[start..], ", is|are|may|can|must|shall")
    {
        tokens.remove(start + end);
    }
    let reason = ["with the|a|an error|reason|message|code", "with error|reason|message|code"];
    if let Some(start) = reason.iter().find_map(|words| position(&tokens, words)).filter(|_| has_reason) {
        let end = (start..tokens.len()).find(|at| opener(&tokens[*at..]).is_some()).unwrap_or(tokens.len());
        tokens.drain(start..end);
    }
    tokens
}

fn trimmed(tokens: &[Token]) -> &[Token] {
    let idle = |token: &Token| token.is(",|.|!|;|:|then|and|but|or");
    let start = tokens.iter().position(|token| !idle(token)).unwrap_or(tokens.len());
    &tokens[start..tokens.iter().rposition(|token| !idle(token)).map_or(start, |last| last + 1)]
}

fn opener(tokens: &[Token]) -> Option<(Link, usize)> {
    let (link, length) = OPENERS.iter().find_map(|(words, link)| Some((*link, starts_with(tokens, words)?)))?;
    // "Only once" and "provided by" open nothing.
    tokens.get(length).filter(|next| !next.is("by|per|to|in|for|with|,|.")).map(|_| (link, length))
}

/// The conditions before and after the main clause, and that clause.
fn conditions(mut tokens: &[Token]) -> Option<(Conditions, &[Token])> {
    let mut found = Vec::new();
    let leading =
        |tokens: &[Token]| opener(tokens).or(starts_with(tokens, "after|given|where").map(|length| (Link::If, length)));
    while let Some((link, length)) = leading(tokens) {
        let end = length + main_clause_at(&tokens[length..])?;
        found.push((link, &tokens[length..end]));
        tokens = trimmed(&tokens[end..]);
    }
    let mut starts = Vec::new();
    let mut at = 1;
    while at < tokens.len() {
        let opens = opener(&tokens[at..]).filter(|_| starts.is_empty() || !tokens[at - 1].is("and|or"));
        starts.extend(opens.map(|(link, length)| (at, link, length)));
        at += opens.map_or(1, |(_, length)| length);
    }
    let ends = starts.iter().skip(1).map(|(start, ..)| *start).chain([tokens.len()]);
    found.extend(starts.iter().zip(ends).map(|((start, link, length), end)| (*link, &tokens[start + length..end])));
    let main = trimmed(&tokens[..starts.first().map_or(tokens.len(), |(start, ..)| *start)]);
    // "May only be cancelled if" is "may be cancelled only if".
    let only = main.iter().skip(1).any(|word| word.is("only"));
    let mut conditions = Conditions::default();
    for (link, words) in found {
        let fact = condition(trimmed(words))?;
        match link {
            Link::If if only => conditions.necessary.push(fact),
            Link::If | Link::EvenIf => conditions.sufficient.push(fact),
            Link::OnlyIf => conditions.necessary.push(fact),
            Link::Unless => conditions.necessary.push(fact.negated()),
        }
        conditions.concessive |= link == Link::EvenIf;
    }
    Some((conditions, main))
}

/// Where a leading condition ends: at "then", at a comma that no list explains, or where a second clause starts.
fn main_clause_at(tokens: &[Token]) -> Option<usize> {
    let starts_clause = |at: &usize| {
        let end = (*at + 1..tokens.len()).find(|end| tokens[*end].is(",")).unwrap_or(tokens.len());
        let goes_on = tokens.get(end + 1).is_some_and(|next| next.is("and|or"))
            && tokens[end + 1..].iter().any(|word| word.is(","));
        !tokens[*at].is("and|or|but|nor")
            && verb_at(&tokens[..*at]).is_some()
            && !goes_on
            && !tokens[*at..end].is_empty()
            && (verb_at(&tokens[*at..]).is_some() || end == tokens.len())
    };
    let comma = || (1..tokens.len()).filter(|at| tokens[at - 1].is(",")).find(starts_clause);
    let unmarked = || {
        let subjects = (2..tokens.len()).filter(|at| {
            let before = &tokens[at - 1];
            (tokens[*at].is(ARTICLES) || tokens[*at].is("it|they|we"))
                && (is_content(before) || before.is("in|out|on|off|up|down"))
        });
        let has_verb = |at: &usize| {
            let noun = tokens[*at + 1..].iter().take_while(|word| is_content(word) || word.is("-|of")).count();
            let clause = tokens[*at..].split(|word| word.is("and|or|,")).next().unwrap_or_default();
            verb_at(clause).is_some_and(|verb| verb <= noun + 1)
        };
        subjects.filter(starts_clause).find(has_verb)
    };
    position(tokens, "then").or_else(comma).or_else(unmarked)
}
