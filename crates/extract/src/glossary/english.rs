//! Definitions, kinds, parts and other names in English sentences.

use itertools::Itertools;
use proviso_domain::Term;
use proviso_words::{FUNCTION_WORDS, stems};

use super::{defined, kinds};
use crate::outline::pattern;

pattern!(QUOTED, r#"["“]([^"”]{2,40})["”] (means|refers to|is defined as|is|are) (.+)"#);
pattern!(PLAIN, r"^(?:An? |The )?((?:[\w-]+ ){0,3}[\w-]+) (?:is|are) defined as (.+)");
pattern!(LABELLED, r"^([\w ()/-]{2,60}?)(?::| [-–—]| means| refers to) (.+)");
pattern!(DESCRIBED, r"^(?:An? |The )?((?:[\w-]+ ){0,2}[\w-]+) is ((?:an?|the|any) .+)");
pattern!(
    COUNTED,
    r"(?i)\b(?:two|three|four|five|six|seven|eight|nine|ten|\d|following) ((?:[\w-]+ ){0,3}?[\w-]+)"
    r"(?::| [-–—]| \(|, (?:namely|i\.e\.),?) ?(.+)"
);
pattern!(
    NAMED,
    r"(?i)^(?:the )?((?:[\w-]+ ){1,2}(?:kinds|types|categories|classes|tiers|levels|states|statuses)|(?:kinds|types) of [\w -]{2,30}?)"
    r" (?:are|include):? (.+)"
);
pattern!(
    ONE_OF,
    r"(?i)^(?:an? |the |each |every )?((?:[\w'’-]+ ){0,2}[\w-]+) (?:is|can be) (?:either|one of(?: the following)?:?) (.+)"
);
pattern!(
    CLASSIFIED,
    r"(?i)\b(kinds|types|categories|classes|tiers|states|statuses|parts|fields|components|elements)\b"
);
pattern!(CLASSES_OF, r"(?i)^(kind|type|sort|class|tier|level|categor)(?:s|es|ies) of (.+)");
pattern!(OWNER, r"(?i)^(?:an? |the |each |every )?((?:[\w-]+ ){0,2}?[\w-]+) (?:has|have|can|is|passes|goes|moves)\b");
pattern!(
    IS_A,
    r"(?i)^([\w ,-]{2,80}?) (?:is an? (?:kind|type|sort)|are (?:all |both )?(?:kinds|types|sorts)) of ([\w -]+)"
);
pattern!(A_KIND_OF, r"(?i)^(?:an? )?(?:kind|type|sort) of ([\w -]+)");
pattern!(
    HAS_A,
    r"(?i)^([\w -]*?) ?\b(?:consists? of|comprises?|(?:is|are) (?:made up|composed) of|(?:must|shall|has to) (?:include|contain))"
    r"(?: (?:all of )?the following(?: \w+)?)?:? (.+)"
);
pattern!(
    ALSO_CALLED,
    r#"(?i)(?:,| \(| is| are|^)\s*(?:(?:also|sometimes) (?:called|known as|referred to as)|a\.k\.a\.|aka|hereinafter:?(?: referred to as)?)"#
    r#" ([\w "“”-]+)"#
);
pattern!(ABBREVIATION, r" \(([A-Z]{2,8})s?\)");
pattern!(SEPARATOR, r",? \b(?:and|or)\b |, ");
pattern!(ARTICLE, r"(?i)^(?:(?:and|or|a|an|the|its|their|each|every|all|either|one of) )+");

pub fn said(text: &str, in_glossary: bool, opens_passage: bool) -> Vec<Term> {
    let listed = enumeration(text).map(|term| Term { meaning: text.into(), ..term });
    let mut terms = match listed {
        Some(term) => vec![term],
        None => {
            definition(text, in_glossary, opens_passage).map_or(Vec::new(), |(name, meaning)| defined(name, meaning))
        }
    };
    if let Some(found) = IS_A.captures(text) {
        terms.extend(names(&found[1], 3).zip(opening_name(&found[2])).map(|(members, family)| kinds(&family, members)));
    }
    if let Some(found) = HAS_A.captures(text) {
        let whole = names(&found[1], 3).and_then(|names| names.into_iter().exactly_one().ok());
        terms.extend(whole.zip(list(&found[2], 5)).map(|(name, parts)| Term { parts, ..Term::named(name) }));
    }
    if let Some(found) = ALSO_CALLED.captures(text) {
        let name = closing_name(&text[..found.get(0).map_or(0, |all| all.start())]);
        terms.extend(name.zip(other_names(&found[1])).map(|(name, synonyms)| Term { synonyms, ..Term::named(name) }));
    }
    terms.extend(
        ABBREVIATION.captures_iter(text).filter_map(|found| abbreviated(&text[..found.get(0)?.start()], &found[1])),
    );
    terms
}

/// The term first, then the family that it belongs to.
pub fn in_meaning(mut term: Term) -> Vec<Term> {
    // Only alternatives that are all named like the term are surely kinds of it.
    let head = stems(&term.name).pop();
    let is_choice = ["one of", "either"].iter().any(|opening| term.meaning.to_lowercase().starts_with(opening));
    let members = list(&term.meaning.replace("of:", "of"), 3)
        .filter(|all| is_choice || all.iter().all(|member| stems(member).pop() == head));
    term.members = members.unwrap_or_default();
    let parts = HAS_A.captures(&term.meaning).filter(|found| found[1].is_empty()).and_then(|found| list(&found[2], 5));
    term.parts = parts.unwrap_or_default();
    let sentences = term.meaning.split(". ").filter_map(|sentence| other_names(&ALSO_CALLED.captures(sentence)?[1]));
    term.synonyms.extend(sentences.flatten().collect_vec());
    let family = A_KIND_OF.captures(&term.meaning).and_then(|found| opening_name(&found[1]));
    let family = family.map(|family| kinds(&family, vec![term.name.to_lowercase()]));
    [term].into_iter().chain(family).collect()
}

fn definition(text: &str, in_glossary: bool, opens_passage: bool) -> Option<(&str, &str)> {
    let quoted = QUOTED.captures(text).filter(|found| in_glossary || !["is", "are"].contains(&&found[2]));
    let entry =
        || LABELLED.captures(text).or_else(|| DESCRIBED.captures(text)).filter(|_| in_glossary && opens_passage);
    let found = quoted.or_else(|| PLAIN.captures(text)).or_else(entry)?;
    Some((found.get(1)?.as_str(), found.get(found.len() - 1)?.as_str()))
}

/// "There are three kinds of permit: resident, trade and visitor."
fn enumeration(text: &str) -> Option<Term> {
    // "In the following order: …" and "on two levels: …" name no family.
    let counted = COUNTED.captures(text).filter(|found| match found[0].to_lowercase().starts_with("following") {
        true => CLASSIFIED.is_match(&found[1]),
        false => !["levels", "ways", "things", "reasons", "steps"].contains(&&found[1]),
    });
    let found = counted.or_else(|| NAMED.captures(text)).or_else(|| ONE_OF.captures(text))?;
    let (name, items) = (found[1].to_lowercase().replace("'s ", " ").replace("’s ", " "), list(&found[2], 3)?);
    if let Some(classes) = CLASSES_OF.captures(&name) {
        let class = classes[1].replace("categor", "category");
        return Some(kinds(&format!("{} {class}", opening_name(&classes[2])?), items));
    }
    if name.split(' ').any(|word| FUNCTION_WORDS.has(word) && word != "of") {
        return None;
    }
    let owner = OWNER.captures(text).and_then(|found| closing_name(&found[1]));
    Some(match name.rsplit(' ').next()? {
        "states" | "statuses" | "status" | "state" => {
            let name = owner.filter(|_| !name.contains(' ')).map_or(name.clone(), |owner| format!("{owner} {name}"));
            Term { states: items, ..Term::named(name) }
        }
        "parts" | "fields" | "components" | "elements" => Term { parts: items, ..Term::named(owner?) },
        _ if HAS_A.is_match(text) => return None,
        _ => kinds(&name, items),
    })
}

/// "Number plate recognition (NPR)": the words before the bracket, if they have those initials.
fn abbreviated(before: &str, short: &str) -> Option<Term> {
    let mut initials = short.chars().rev().peekable();
    let mut start = before.len();
    for word in before.rsplit([' ', '-']) {
        let Some(initial) = initials.peek() else { break };
        match word.starts_with([*initial, initial.to_ascii_lowercase()]) {
            true => drop(initials.next()),
            false if ["of", "and", "to", "for", "the"].contains(&word) => {}
            false => return None,
        }
        start = before[..start].rfind(word)?;
    }
    initials
        .next()
        .is_none()
        .then(|| Term { synonyms: vec![short.into()], ..Term::named(before[start..].trim_end_matches(['"', '”'])) })
}

fn other_names(text: &str) -> Option<Vec<String>> {
    let text = text.replace(['"', '“', '”'], "");
    Some(text.split(" or ").filter_map(opening_name).collect_vec()).filter(|names| !names.is_empty())
}

/// The short name that a text opens with.
fn opening_name(text: &str) -> Option<String> {
    let text = ARTICLE.replace(text.trim(), "").to_lowercase();
    let words = text.split(' ').take_while(|word| !FUNCTION_WORDS.has(word) && *word != "used").collect_vec();
    (1..=3).contains(&words.len()).then(|| words.join(" "))
}

fn closing_name(text: &str) -> Option<String> {
    let text = text.to_lowercase().replace(['"', '“', '”'], "");
    let is_word = |word: &&str| word.ends_with(char::is_alphanumeric) && !FUNCTION_WORDS.has(word);
    let words = text.rsplit(' ').take_while(is_word).collect_vec();
    (1..=4).contains(&words.len()).then(|| words.iter().rev().join(" "))
}

fn list(text: &str, most_words: usize) -> Option<Vec<String>> {
    names(text, most_words).filter(|names| names.len() >= 2)
}

/// The items of a list of short names. With semicolons, each item may be followed by a remark.
fn names(list: &str, most_words: usize) -> Option<Vec<String>> {
    let list = list.split(['.', ')']).next()?.trim_end_matches(", etc");
    let items: Vec<&str> = match list.contains(';') {
        true => list.split(';').filter_map(|item| item.split(',').next()).collect(),
        false => SEPARATOR.split(list).collect(),
    };
    let names = items
        .iter()
        .map(|item| ARTICLE.replace(item.trim(), "").to_lowercase().replace(['"', '“', '”'], ""))
        .collect_vec();
    let is_word = |word: &str| (word == "of" || !FUNCTION_WORDS.has(word)) && word.starts_with(char::is_alphabetic);
    let is_name = |name: &String| name.split(' ').count() <= most_words && name.split(' ').all(is_word);
    names.iter().all(is_name).then_some(names)
}
