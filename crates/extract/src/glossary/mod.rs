//! The words that the documents define, their kinds, their parts and their other names.

mod chinese;
mod english;
mod families;

use std::collections::HashMap;

pub use families::{Families, spelling};
use itertools::Itertools;
use proviso_domain::{Review, Term};
use proviso_words::{is_chinese, narrowed, stems};

use crate::outline::{Purpose, Statement, pattern};

/// A longer run of text is a dump of data.
const MAX_BYTES: usize = 1500;
const MAX_ITEMS: usize = 40;

pattern!(NAME_COLUMN, r"(?i)^(terms?|word|acronym|abbreviation|术语|名词)$");
pattern!(MEANING_COLUMN, r"(?i)meaning|definition|description|stands for|定义|含义|释义|说明|解释");
pattern!(SYNONYM_COLUMN, r"(?i)synonym|also|alias|abbreviation|同义|简称|别名");
pattern!(MEMBER_COLUMN, r"(?i)^(kinds|types|members|values|种类|类型|取值)$");
pattern!(ALL_BUT, r"(?i)^(?:all|any|every)\b.*?\b(?:except|but|other than|apart from) ([\w -]+)");
pattern!(ITEM_NUMBER, r"^[(（][一二三四五六七八九十0-9]+[)）]\s*");
pattern!(ITEM_HEAD, r"^[^:：(（,，;；.。–—]*");

pub fn terms(statements: &[Statement<'_>]) -> Vec<Term> {
    let mut terms: Vec<Term> = Vec::new();
    for (at, statement) in statements.iter().enumerate() {
        if statement.section.purpose == Purpose::History {
            continue;
        }
        let mut found = said(statement, &statements[at + 1..]);
        // The later sentences of a glossary entry go on about its term.
        let entry =
            terms.iter().rev().take(2).find(|term| !term.meaning.is_empty() && is_defined_beside(term, statement));
        if let Some(entry) = entry.filter(|_| found.is_empty()) {
            found = defined(&entry.name, &statement.text());
        }
        for mut term in found {
            if let Some(left_out) = ALL_BUT.captures(&term.meaning).map(|found| stems(&found[1])) {
                let is_left_out = |member: &String| stems(member) == left_out;
                let family = terms.iter().rev().find(|family| family.members.iter().any(is_left_out));
                let members = family.into_iter().flat_map(|family| &family.members);
                term.members = members.filter(|member| !is_left_out(member)).cloned().collect();
            }
            terms.push(Term { place: Some(statement.place()), review: Review::proposed_by_engine(), ..term });
        }
    }
    Term::merged(under_one_name(terms))
}

fn is_defined_beside(term: &Term, statement: &Statement<'_>) -> bool {
    let mut places = term.place.iter().filter(|place| place.document == statement.document.name);
    statement.section.purpose == Purpose::Glossary
        && places.any(|place| place.spans.iter().any(|span| span.passage == statement.passage().id))
}

/// What one statement says of any term. A list that it introduces is among those that follow.
pub fn said(statement: &Statement<'_>, following: &[Statement<'_>]) -> Vec<Term> {
    if statement.header.is_some() {
        return row(statement);
    }
    let text = statement.text();
    if text.len() > MAX_BYTES {
        return Vec::new();
    }
    let items = if text.ends_with([':', '：']) { list_items(statement, following) } else { Vec::new() };
    let in_glossary = statement.section.purpose == Purpose::Glossary;
    let opens_passage = statement.parts[0].1.start <= statement.label.len() + 3;
    let label = statement.label.trim_end_matches(['.', ':', '：']);
    match is_chinese(&text) {
        _ if in_glossary && opens_passage && !label.is_empty() && !label.contains(|c: char| c.is_ascii_digit()) => {
            defined(label, &text)
        }
        true => chinese::said(&narrowed(&(text + &items.join("、"))), in_glossary),
        false => english::said([text, items.join(", ")].join(" ").trim_end(), in_glossary, opens_passage),
    }
}

/// A term with its meaning, and whatever more the meaning says of it.
fn defined(name: &str, meaning: &str) -> Vec<Term> {
    let name = name.trim().trim_matches(['"', '“', '”']);
    let (name, bracketed) = name.split_once(['(', '（']).unwrap_or((name, ""));
    let short = bracketed.trim_end_matches([')', '）']).trim_start_matches("以下简称");
    let is_name = short.len() > 1 && short.split(' ').count() <= 4 && !short.contains([',', '，']);
    let synonyms = is_name.then(|| short.to_owned()).into_iter().collect();
    let term = Term { meaning: meaning.into(), synonyms, ..Term::named(name.trim()) };
    match is_chinese(meaning) {
        _ if term.name.is_empty() => Vec::new(),
        true => chinese::in_meaning(term),
        false => english::in_meaning(term),
    }
}

fn row(statement: &Statement<'_>) -> Vec<Term> {
    let (header, cells) = (statement.header.unwrap_or_default(), statement.cells().collect_vec());
    let column =
        |wanted: &regex::Regex, from: usize| (from..header.len()).find(|at| wanted.is_match(&header[*at].text));
    let (name, meaning) = match (column(&NAME_COLUMN, 0), column(&MEANING_COLUMN, 1)) {
        (Some(name), Some(meaning)) => (name, meaning),
        (name, meaning) if statement.section.purpose == Purpose::Glossary => (name.unwrap_or(0), meaning.unwrap_or(1)),
        _ => return Vec::new(),
    };
    let cell = |at: usize| cells.get(at).copied().unwrap_or_default();
    let listed = |wanted: &regex::Regex| {
        let items = column(wanted, name + 1).map_or("", cell).split([',', ';', '、', '，', '；']);
        items.filter(|item| item.contains(char::is_alphanumeric)).map(str::to_owned).collect_vec()
    };
    let mut terms = defined(cell(name), cell(meaning));
    if let Some(term) = terms.first_mut() {
        term.synonyms.extend(listed(&SYNONYM_COLUMN));
        term.members.extend(listed(&MEMBER_COLUMN));
    }
    terms
}

/// The words that open each item of the list after a lead-in.
fn list_items(lead_in: &Statement<'_>, following: &[Statement<'_>]) -> Vec<String> {
    let near = following.iter().take(4 * MAX_ITEMS);
    let near = near.take_while(|item| std::rc::Rc::ptr_eq(&item.section, &lead_in.section) && item.header.is_none());
    let firsts = near.dedup_by(|a, b| a.passage().id == b.passage().id);
    let items = firsts.take_while(|item| match ITEM_NUMBER.is_match(&following[0].passage().text) {
        true => ITEM_NUMBER.is_match(&item.passage().text),
        false => item.block == following[0].block,
    });
    let head = |item: &Statement<'_>| {
        let text = if item.label.is_empty() { item.text() } else { item.label.into() };
        let text = ITEM_NUMBER.replace(text.split(" - ").next().unwrap_or_default(), "");
        ITEM_HEAD.find(&text).map_or("", |head| head.as_str()).trim().to_owned()
    };
    Some(items.map(head).collect_vec()).filter(|heads| (2..=MAX_ITEMS).contains(&heads.len())).unwrap_or_default()
}

/// "A blue badge is a kind of permit" adds to the "permit types" that another sentence lists.
fn under_one_name(mut terms: Vec<Term>) -> Vec<Term> {
    let listed = terms.iter().rev().filter(|term| term.members.len() > 1);
    let names: HashMap<_, _> = listed.map(|term| (families::topic(&term.name), term.name.clone())).collect();
    for term in terms.iter_mut().filter(|term| term.members.len() == 1 && term.meaning.is_empty()) {
        if let Some(name) = names.get(&families::topic(&term.name)) {
            term.name.clone_from(name);
        }
    }
    terms
}

fn kinds(family: &str, members: Vec<String>) -> Term {
    Term { members, ..Term::named(family) }
}
