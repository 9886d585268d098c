//! What a thing must include: it is accepted whole, and rejected when any one part is missing.

use itertools::Itertools;
use proviso_domain::Term;
use proviso_rules::written;
use proviso_words::{capitalised, is_chinese};

use super::Book;
use crate::glossary::{said, spelling};
use crate::outline::{Statement, pattern};

pattern!(
    MUST_INCLUDE,
    r"(?i)\b(must|shall|has to) (include|contain|comprise|consist of)\b|(应当?|必须|须)(至少)?(包括|包含)"
);
pattern!(
    MUST_BE_WHOLE,
    r"(?i)\b(must|shall) be complete\b|\bincomplete\b.*\b(rejected|refused|returned|not accepted)|"
    r"\b(rejects?|refuses?)\b.*\bincomplete\b|\ball (of )?(its|the|their) required\b|"
    r"(应当?|必须|须).{0,4}(齐全|完整)|(不齐全|不完整).*(拒绝|不予|无效)"
);

/// Whether the statement is a requirement, though it reads as a definition or only introduces a list.
pub fn demands_parts(statement: &Statement<'_>, following: &[Statement<'_>]) -> Option<Term> {
    let demands = MUST_INCLUDE.is_match(&statement.text());
    demands.then(|| said(statement, following).into_iter().find(|term| !term.parts.is_empty())).flatten()
}

pub fn require_parts(book: &mut Book<'_>) {
    let wholes = book.glossary.iter().filter(|term| !term.parts.is_empty()).collect_vec();
    let citing = book.citing();
    for requirement in book.sentences.iter().map(|sentence| sentence.requirement) {
        let quote = &requirement.quote;
        if !MUST_INCLUDE.is_match(quote) && !MUST_BE_WHOLE.is_match(quote) {
            continue;
        }
        let subject = MUST_INCLUDE.find(quote).map_or(quote.as_str(), |verb| &quote[..verb.start()]);
        let Some(whole) = wholes.iter().filter(|term| names(subject, &term.name)).max_by_key(|term| term.name.len())
        else {
            continue;
        };
        let rivals = citing.get(&requirement.id).into_iter().flatten().map(|at| book.entries[*at].table.to_string());
        if rivals.into_iter().any(|text| whole.parts.iter().all(|part| text.contains(part))) {
            continue;
        }
        let (name, input, output, nothing) = match is_chinese(quote) {
            true => (format!("{}的必备内容", whole.name), "缺少的内容", "结果", "无"),
            false => (format!("{}: required parts", capitalised(&whole.name)), "missing part", "outcome", "nothing"),
        };
        let (parts, id) = (whole.parts.iter().map(|part| written(part)).join(" | "), &requirement.id);
        let text = format!(
            "rule {name}\ninputs {input}: {nothing} | {parts}\noutput {output}: verdict\n\
             a: when {input} is {nothing} then accepted # {id}\nb: when {input} is {parts} then rejected # {id}"
        );
        if let Ok(table) = text.parse() {
            book.add("parts", table);
        }
    }
}

fn names(text: &str, name: &str) -> bool {
    let name = spelling(name);
    match is_chinese(text) {
        true => spelling(text).concat().contains(&name.concat()),
        false => !name.is_empty() && spelling(text).windows(name.len()).any(|words| words == name),
    }
}
