//! The words that the documents define, and the kinds that they stand for.

use itertools::Itertools;
use proviso_domain::{Review, Term};
use proviso_words::{FUNCTION_WORDS, stems};

use crate::outline::{Purpose, Statement, pattern};

pattern!(QUOTED, r#"["“]([^"”]{2,40})["”] (?:means|is|are|refers to) (.+)"#);
pattern!(LABELLED, r"^([\w -]{2,40}?)(?::| [-–—]| means) (.+)");
pattern!(LISTED, r"(?i)\b(?:two|three|four|five|six|seven|eight|\d) ((?:[\w-]+ ){0,2}[\w-]+)(?::| [-–—]| \() ?(.+)");
pattern!(ALL_BUT, r"(?i)^(?:all|any|every)\b.*?\b(?:except|but|other than|apart from) ([\w -]+)");
pattern!(SEPARATOR, r",? \b(?:and|or)\b |, ");
pattern!(ARTICLE, r"(?i)^(?:(?:and|or|a|an|the|either|one of) )+");

pub fn terms(statements: &[Statement<'_>]) -> Vec<Term> {
    let mut terms: Vec<Term> = Vec::new();
    for statement in statements.iter().filter(|statement| statement.section.purpose != Purpose::History) {
        let Some(mut term) = enumeration(statement).or_else(|| definition(statement)) else { continue };
        if let Some(left_out) = ALL_BUT.captures(&term.meaning).map(|found| stems(&found[1])) {
            let family =
                terms.iter().rev().find(|family| family.members.iter().any(|member| stems(member) == left_out));
            let members = family.into_iter().flat_map(|family| &family.members);
            term.members = members.filter(|member| stems(member) != left_out).cloned().collect();
        }
        terms.push(Term { place: Some(statement.place()), review: Review::proposed_by_engine(), ..term });
    }
    terms.into_iter().unique_by(|term| term.name.to_lowercase()).collect()
}

fn definition(statement: &Statement<'_>) -> Option<Term> {
    let text = statement.text();
    let in_glossary = statement.section.purpose == Purpose::Glossary;
    let opens_passage = statement.parts[0].1.start <= statement.label.len() + 3;
    let (name, meaning) = match (statement.cells().collect_tuple(), QUOTED.captures(&text), LABELLED.captures(&text)) {
        (Some((name, meaning)), ..) if in_glossary => (name.to_owned(), meaning.to_owned()),
        (_, Some(found), _) if in_glossary || found[0].contains(" means ") => {
            (found[1].to_owned(), found[2].to_owned())
        }
        _ if !in_glossary || !opens_passage => return None,
        _ if !statement.label.is_empty() && !statement.label.contains(|c: char| c.is_ascii_digit()) => {
            (statement.label.trim_end_matches(['.', ':']).to_owned(), text.clone())
        }
        (.., Some(found)) => (found[1].to_owned(), found[2].to_owned()),
        _ => return None,
    };
    // Only alternatives that are all named like the term are surely kinds of it.
    let head = stems(&name).pop();
    let members = members(&meaning).filter(|members| members.iter().all(|member| stems(member).pop() == head));
    Some(Term { meaning, members: members.unwrap_or_default(), ..Term::named(name.trim()) })
}

/// "There are three kinds of permit: resident, trade and visitor."
fn enumeration(statement: &Statement<'_>) -> Option<Term> {
    let text = statement.text();
    let found = LISTED.captures(&text).filter(|_| statement.header.is_none())?;
    Some(Term { members: members(&found[2])?, meaning: text.clone(), ..Term::named(&found[1]) })
}

/// The items of a list of short names. With semicolons, each item may be followed by a remark.
fn members(list: &str) -> Option<Vec<String>> {
    let list = list.split(['.', ')']).next()?;
    let items: Vec<&str> = match list.contains(';') {
        true => list.split(';').filter_map(|item| item.split(',').next()).collect(),
        false => SEPARATOR.split(list).collect(),
    };
    let names: Vec<String> = items.iter().map(|item| ARTICLE.replace(item.trim(), "").to_lowercase()).collect();
    let is_name = |name: &String| {
        (1..=3).contains(&name.split_whitespace().count())
            && name.split(' ').all(|word| !FUNCTION_WORDS.has(word) && word.starts_with(char::is_alphabetic))
    };
    (names.len() >= 2 && names.iter().all(is_name)).then_some(names)
}
