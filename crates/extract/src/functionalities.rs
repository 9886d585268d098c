//! Groups requirements under the business intent of their section.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use proviso_domain::{Evidence, Functionality, FunctionalityId, Review, Term};
use proviso_words::{capitalised, stems};

use crate::amendments::Amendment;
use crate::outline::{Purpose, Statement, UNTITLED, bare_title, pattern};
use crate::requirements::is_story;
use crate::sentences::Sentence;

pattern!(SEQUENCE, r"(?i)\b(first|then|next|finally|afterwards)\b");

/// A section's document and its headings, down to the last that names a topic.
type Key<'a> = (&'a str, Vec<String>);

fn key<'a>(statement: &Statement<'a>) -> Key<'a> {
    let title = statement.section.title();
    let mut path: Vec<String> = statement.section.path.iter().map(|heading| bare_title(heading)).collect();
    path.truncate(path.iter().rposition(|heading| *heading == title).map_or(0, |last| last + 1));
    (&statement.document.name, path)
}

pub fn group(
    sentences: &[Sentence<'_>],
    amendments: &[Amendment],
    statements: &[Statement<'_>],
    glossary: &[Term],
) -> Vec<Functionality> {
    // A note belongs with what it changes, not with the other notes.
    let homes: HashMap<usize, usize> =
        amendments.iter().map(|amendment| (amendment.note, amendment.target.0)).collect();
    let keys = (0..sentences.len())
        .map(|index| key(sentences[homes.get(&index).copied().unwrap_or(index)].statement))
        .collect_vec();
    let groups = keys.iter().zip(sentences).into_group_map();
    let stories = statements.iter().rev().filter(|statement| is_story(&statement.text()));
    let stories: HashMap<Key<'_>, String> = stories.map(|story| (key(story), story.text())).collect();
    let glossary = glossary.iter().map(|term| (&term.name, stems(&term.name))).collect_vec();

    let functionality = |key: &Key<'_>| {
        let (members, (document, path)) = (&groups[key], key);
        let conventions = members[0].statement.section.purpose == Purpose::Glossary;
        let name = if conventions {
            "Conventions".into()
        } else {
            path.last().map_or(UNTITLED.into(), |title| capitalised(title))
        };
        let story = (1..=path.len()).rev().find_map(|depth| stories.get(&(*document, path[..depth].to_vec())));
        let used: HashSet<String> = members.iter().flat_map(|sentence| stems(&sentence.requirement.quote)).collect();
        let terms =
            glossary.iter().filter(|(_, words)| !words.is_empty() && words.iter().all(|word| used.contains(word)));
        Functionality {
            id: FunctionalityId::derive([*document].into_iter().chain(path.iter().map(String::as_str))),
            intent: match story {
                _ if conventions => "What holds wherever the document gives a figure, a time or a defined term.".into(),
                Some(story) => story.clone(),
                None => plain_intent(path, &members[0].requirement.quote),
            },
            name,
            requirements: members.iter().map(|sentence| sentence.requirement.id.clone()).collect(),
            evidence: members.iter().map(|sentence| evidence(sentence.statement)).dedup().collect(),
            terms: terms.map(|(name, _)| (*name).clone()).collect(),
            workflow: workflow(members),
            review: Review::proposed_by_engine(),
        }
    };
    keys.iter().unique().map(functionality).collect()
}

/// With no user story to quote, the section's place in the document is the best account of its purpose.
fn plain_intent(path: &[String], first_quote: &str) -> String {
    match path {
        [_, .., parent, title] => format!("What the product promises about “{title}”, within “{parent}”."),
        [.., title] => format!("What the product promises about “{title}”."),
        [] => first_quote.to_owned(),
    }
}

fn evidence(statement: &Statement<'_>) -> Evidence {
    const MAX_EXCERPT: usize = 1200;
    let passage = statement.passage();
    let whole = statement.header.is_none() && passage.text.len() <= MAX_EXCERPT;
    let (at, excerpt) =
        if whole { (passage.at.clone(), passage.text.clone()) } else { (statement.place().at, statement.text()) };
    Evidence { document: statement.document.name.clone(), at, excerpt }
}

/// The moves of a from/to table, or the items of a numbered list that speaks of an order.
fn workflow(members: &[&Sentence<'_>]) -> Vec<String> {
    let moves = members.iter().filter_map(|sentence| {
        let column =
            |name: &str| sentence.statement.header?.iter().position(|cell| cell.text.eq_ignore_ascii_case(name));
        let cells = sentence.statement.cells().collect_vec();
        Some(format!("{} → {}", cells.get(column("from")?)?, cells.get(column("to")?)?))
    });
    let items =
        members.iter().filter(|sentence| sentence.statement.numbered).map(|sentence| &sentence.requirement.quote);
    let ordered = items.clone().filter(|quote| SEQUENCE.is_match(quote)).count() >= 2;
    moves.chain(items.filter(|_| ordered).cloned()).collect()
}
