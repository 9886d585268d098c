//! Turns "as in section 4" into rows that cite both sentences.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use itertools::Itertools;
use proviso_domain::RequirementId;
use proviso_rules::{Expr, Field, OTHER, Row, Table, Type};
use proviso_words::{FUNCTION_WORDS, capitalised, is_chinese, narrowed, stems};

use super::kinds::set_members;
use super::{Book, conjuncts, enumerations, free_label, narrow, rewrite_row};
use crate::glossary::spelling;
use crate::outline::pattern;
use crate::sentences::Sentence;

/// A sentence that borrows more rules than this points at a chapter, not at a rule.
const MAX_BORROWED: usize = 12;

pattern!(
    TARGET,
    r"(?i:\b(?:section|article|clause|paragraph|chapter|rule) |§ ?)(?<number>\d+(?:\.\d+)*)|"
    r"\b(?<id>[A-Z]{1,8}(?:-[A-Z]{1,8})?[-_]?\d+(?:[.-]\d+)*)\b|"
    r"第(?<dotted>\d+(?:\.\d+)+)条|(?<article>第[零〇一二三四五六七八九十百0-9]+[条章节])"
);
pattern!(
    BORROWS,
    r"(?i)(\bas (in|for|per|under|(set out|described|specified|stated|given) in)|\bsame\b[\w ]{0,40}\b(as|in|for)|"
    r"\b(follows?|subject to|governed by)( the [\w ]{1,30} (in|of))?|\baccording to)[ (]*$|"
    r"(参照|比照|适用|按照|依照|同)(本\p{Han}{1,3})?$"
);
pattern!(
    LENDS,
    r"(?i)^\)? (?:also )?appl(?:y|ies) (?:also |equally )?to (?:all |any )?([\w -]+)|^[^,]{0,6}?(?:同样|也)适用于([^,。]+)"
);
pattern!(
    SAME_AS,
    r"(?i)\b(?:the same\b[\w ]{0,20}? as|same as|as for) (?:for )?(?:an? |the )?([\w-]+(?: [\w-]+)?)|与(\p{Han}{2,8}?)(?:的.{1,6})?(?:相同|一致)"
);
pattern!(DENIED, r"(?i)\b(not|never|except|unlike)\b|不|除");
pattern!(
    SUBJECT,
    r"(?i)^(?:for|in the case of) (?:an? |the |all )?([\w -]+),|^the [\w -]+? (?:for|of|on) (?:an? |the )?([\w -]+?) (?:is|are|shall|must|follows?)\b|"
    r"^(?:an? |the |all |any |every )?([\w -]+?) (?:is|are|shall|must|will|may|can|ha(?:ve|s)|(?:follow|pay|get|use|cost|earn)s?)\b|"
    r"^(\p{Han}{2,12}?)(?:的\p{Han}{1,8}?)?,?(?:应当?|也|同样)?(?:参照|比照|适用|按照|依照|与)"
);
pattern!(
    HEADING_NUMBER,
    r"(?i)^\W*(?:(?:section|article|clause|chapter|rule) )?(\d+(?:\.\d+)*)|^(第[零〇一二三四五六七八九十百0-9]+[条章节])"
);

/// A sentence that says that its subject is treated as something else is.
struct Borrowing {
    subject: String,
    source: Source,
}

enum Source {
    /// A requirement's id, or the number of a section or an article.
    Place(String),
    /// A member of some rule's enumeration.
    Kind(String),
}

/// Whether a sentence takes its content from another place, which makes it a requirement however little it says.
pub fn borrows(text: &str) -> bool {
    matches!(borrowing(text, None), Some(Borrowing { source: Source::Place(_), .. }))
}

/// A table row's subject is its first cell.
fn borrowing_in(sentence: &Sentence<'_>) -> Option<Borrowing> {
    borrowing(&sentence.requirement.quote, sentence.statement.cells().next().filter(|_| sentence.is_row()))
}

fn borrowing(text: &str, first_cell: Option<&str>) -> Option<Borrowing> {
    let text = if is_chinese(text) { narrowed(text) } else { text.to_owned() };
    let group = |found: regex::Captures<'_>| found.iter().skip(1).flatten().next().map(|part| part.as_str().to_owned());
    let by_place = TARGET.captures_iter(&text).find_map(|found| {
        let (before, after) = (&text[..found.get(0)?.start()], &text[found.get(0)?.end()..]);
        let lent = LENDS.captures(after).and_then(group);
        (lent.is_some() || BORROWS.is_match(before)).then_some((Source::Place(group(found)?), lent))
    });
    let (source, lent) = by_place.or_else(|| Some((Source::Kind(group(SAME_AS.captures(&text)?)?), None)))?;
    // A sentence with a figure of its own departs from its source in a way that only a person can tell.
    if DENIED.is_match(&text) || crate::figures::has_figure(&TARGET.replace_all(&text, "")) {
        return None;
    }
    let subject = lent.or(first_cell.map(str::to_owned)).or_else(|| group(SUBJECT.captures(&text)?))?.to_lowercase();
    let words = subject.split(' ').take_while(|word| !FUNCTION_WORDS.has(word)).collect_vec();
    (1..=4).contains(&words.len()).then(|| Borrowing { subject: words.join(" "), source })
}

pub fn resolve(book: &mut Book<'_>) {
    let mut numbered = None;
    for sentence in book.sentences {
        let Some(Borrowing { subject, source }) = borrowing_in(sentence) else { continue };
        let sources = match &source {
            Source::Place(name) => {
                rows_at(book, numbered.get_or_insert_with(|| numbers(book.sentences)), name, sentence)
            }
            Source::Kind(name) => rows_about(book, name, sentence),
        };
        // "The length limit in section 4" picks among that section's rules.
        let said: HashSet<String> = stems(&sentence.requirement.quote).into_iter().collect();
        let fit = |(at, _): &(usize, Vec<Row>)| {
            let table = &book.entries[*at].table;
            table
                .inputs
                .iter()
                .chain([&table.output])
                .flat_map(|field| stems(&field.name))
                .any(|word| said.contains(&word))
        };
        let sources = sources.into_iter().max_set_by_key(fit);
        if sources.len() <= MAX_BORROWED {
            sources
                .into_iter()
                .for_each(|(at, rows)| lend(book, at, rows, &subject, &source, &sentence.requirement.id));
        }
    }
}

/// The sentences under each number: those of its headings, its article and its paragraph.
fn numbers<'s, 'a>(sentences: &'s [Sentence<'a>]) -> HashMap<String, Vec<&'s Sentence<'a>>> {
    let mut found = Vec::new();
    let mut article = None;
    for (at, sentence) in sentences.iter().enumerate() {
        let statement = sentence.statement;
        let continues = at > 0 && Rc::ptr_eq(&sentences[at - 1].statement.section, &statement.section);
        article = statement.article.or(article.filter(|_| continues));
        let opening = Some(statement.passage().text.as_str())
            .filter(|text| !sentence.is_row() && !text.starts_with(&sentence.requirement.quote));
        let labels = statement
            .section
            .path
            .iter()
            .map(String::as_str)
            .chain(opening)
            .filter_map(|text| HEADING_NUMBER.captures(text));
        let numbers = labels.filter_map(|number| Some(number.get(1).or(number.get(2))?.as_str())).chain(article);
        let with_parents =
            numbers.flat_map(|number| number.match_indices('.').map(|(end, _)| &number[..end]).chain([number]));
        found.extend(
            with_parents.chain([sentence.requirement.id.as_str()]).unique().map(|number| (number.to_owned(), sentence)),
        );
    }
    found.into_iter().into_group_map()
}

/// Each rule with its rows that rest on the sentences at a place. A number means the sentence's own document.
fn rows_at(
    book: &Book<'_>,
    numbered: &HashMap<String, Vec<&Sentence<'_>>>,
    name: &str,
    from: &Sentence<'_>,
) -> Vec<(usize, Vec<Row>)> {
    let is_meant = |other: &&&Sentence<'_>| {
        let is_id = other.requirement.id.as_str() == name && name.starts_with(|c: char| c.is_ascii_uppercase());
        (is_id || std::ptr::eq(other.statement.document, from.statement.document))
            && other.requirement.id != from.requirement.id
    };
    let ids: HashSet<_> =
        numbered.get(name).into_iter().flatten().filter(is_meant).map(|other| &other.requirement.id).collect();
    // A row that was itself borrowed rests on its borrower, and is not found again under its source.
    let is_source =
        |id: &&RequirementId| book.positions.get(id).is_none_or(|at| borrowing_in(&book.sentences[*at]).is_none());
    rows_where(book, |row| {
        let cites = &row.clause.cites;
        cites.iter().any(|id| ids.contains(id))
            && !cites.contains(&from.requirement.id)
            && cites.iter().take_while_inclusive(is_source).any(|id| ids.contains(id))
    })
}

/// The rows of the sentence's own section that ask for a kind.
fn rows_about(book: &Book<'_>, kind: &str, from: &Sentence<'_>) -> Vec<(usize, Vec<Row>)> {
    let is_near = |id: &RequirementId| {
        book.positions
            .get(id)
            .is_some_and(|at| Rc::ptr_eq(&book.sentences[*at].statement.section, &from.statement.section))
    };
    rows_where(book, |row| {
        row.clause.cites.iter().any(is_near)
            && !row.clause.cites.contains(&from.requirement.id)
            && conjuncts(row).iter().any(|part| asks_for(part, kind))
    })
}

fn asks_for(condition: &Expr, kind: &str) -> bool {
    let is_kind =
        |name: &String| spelling(kind).starts_with(&spelling(name)) || spelling(name).starts_with(&spelling(kind));
    matches!(condition, Expr::Name(flag) if is_kind(flag))
        || condition.membership().is_some_and(|(_, members)| members.iter().any(is_kind))
}

fn rows_where(book: &Book<'_>, wanted: impl Fn(&Row) -> bool) -> Vec<(usize, Vec<Row>)> {
    let tables = book.entries.iter().map(|entry| &entry.table).enumerate().filter(|(_, table)| !table.is_machine);
    let rows = tables.map(|(at, table)| (at, table.rows.iter().filter(|row| wanted(row)).cloned().collect_vec()));
    rows.filter(|(_, rows)| !rows.is_empty()).collect()
}

fn lend(book: &mut Book<'_>, at: usize, mut rows: Vec<Row>, subject: &str, source: &Source, citing: &RequirementId) {
    let table = book.entries[at].table.clone();
    let own_words: HashSet<String> =
        table.inputs.iter().chain([&table.output]).flat_map(|field| spelling(&field.name)).collect();
    if spelling(subject).iter().all(|word| own_words.contains(word)) {
        // "The fee is as in section 4" only points the reader there.
        return;
    }
    // The kind that all the rows are about is what the new subject takes the place of.
    let is_subject = |part: &&Expr| match source {
        Source::Kind(kind) => asks_for(part, kind),
        Source::Place(_) => {
            (matches!(part, Expr::Name(_)) || part.membership().is_some())
                && rows.iter().all(|row| conjuncts(row).contains(part))
        }
    };
    let old =
        rows.iter().flat_map(conjuncts).filter(is_subject).min_by_key(|part| part.membership().is_none()).cloned();
    for row in &mut rows {
        let clauses = [&mut row.clause].into_iter().chain(row.readings.iter_mut().map(|reading| &mut reading.clause));
        clauses.for_each(|clause| clause.cites.insert(0, citing.clone()));
    }
    let labels = rows.iter().map(|row| row.label.clone()).collect_vec();
    rows.iter_mut().for_each(|row| row.overrides.retain(|label| labels.contains(label)));

    let input = old.as_ref().and_then(Expr::membership).map(|(input, _)| input.clone());
    let (field, condition) = match &input {
        Some(input) => (
            Field { name: input.clone(), ty: Type::Enumeration(vec![subject.into()]) },
            Expr::is(input, vec![subject.into()]),
        ),
        None => (Field { name: subject.into(), ty: Type::YesNo }, Expr::Name(subject.into())),
    };
    let is_old = |part: &Expr| {
        Some(part) == old.as_ref() || part.membership().is_some_and(|(name, _)| Some(name) == input.as_ref())
    };
    for row in &mut rows {
        match &old {
            Some(_) => rewrite_row(row, &|part| is_old(part).then(|| condition.clone())),
            None if row.clause.when.is_none() && labels.len() > 1 => {}
            None => narrow(row, &condition),
        }
    }
    if input.is_some_and(|input| book.entries[at].change(|table| join(table, &input, subject, rows.clone()))) {
        return;
    }
    let is_used = |own: &&Field| {
        own.name != field.name
            && rows
                .iter()
                .flat_map(Row::clauses)
                .flat_map(|clause| clause.parts())
                .any(|part| part.names().contains(&own.name.as_str()))
    };
    let inputs = [&field].into_iter().chain(table.inputs.iter().filter(is_used)).cloned().collect();
    let name = format!("{} ({subject})", capitalised(&table.name));
    let origin = book.entries[at].id.to_string();
    book.add(&origin, Table { derived: table.derived.clone(), ..Table::new(name, inputs, table.output.clone(), rows) });
}

/// The subject becomes one more member of the source's own enumeration.
fn join(table: &mut Table, input: &str, subject: &str, rows: Vec<Row>) {
    let members = enumerations(table)
        .into_iter()
        .filter(|(name, _)| name == input)
        .flat_map(|(_, members)| members)
        .collect_vec();
    let member = members
        .iter()
        .find(|own| *own != OTHER && spelling(own) == spelling(subject))
        .map_or(subject, String::as_str)
        .to_owned();
    set_members(table, input, [members, vec![member.clone()]].concat());
    let (first, mut labels) = (table.rows.len(), HashMap::new());
    for mut row in rows {
        let (old, new) = (row.label.clone(), free_label(table));
        rewrite_row(&mut row, &|part| {
            part.membership().filter(|(name, _)| *name == input).map(|_| Expr::is(input, vec![member.clone()]))
        });
        // An exception to the source that names no kind is one to the borrower too.
        let exceptions = table.rows[..first]
            .iter_mut()
            .filter(|own| own.overrides.contains(&old) && super::asked(own, input).is_empty());
        exceptions.for_each(|own| own.overrides.push(new.clone()));
        table.rows.push(Row { label: new.clone(), ..row });
        labels.insert(old, new);
    }
    for label in table.rows[first..].iter_mut().flat_map(|row| &mut row.overrides) {
        *label = labels[label].clone();
    }
}
