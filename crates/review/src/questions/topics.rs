//! Whether two rows of different rules speak of the same thing. In doubt they do not, to keep false alarms few.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::LazyLock;

use itertools::Itertools;
use proviso_domain::{Requirement, Term};
use proviso_rules::{Expr, Inputs, Row, Table, Type, Value, YES};
use proviso_words::{WordSet, is_chinese, likeness, stems, word_set};
use regex::Regex;

/// Stems that say how a thing is measured, and not which thing.
static MEASURES: WordSet =
    word_set!("amount count durat kind length limit long maximum minimum number outcom period size valu 结果");
/// Stems of headings under which anything may be said.
static NEUTRAL_HEADINGS: WordSet = word_set!(
    "accept appendix behavior behaviour case criteria detail edg error faq function general limit note polici question requir rule \
     summari support term valid"
);
static BASIS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\bper (\w+)|\b(daily|weekly|monthly|yearly|annual|total|first|second|additional)\b|(每\p{Han}|单\p{Han}|累计)").unwrap()
});

/// A sum that is worked out is an example, with inputs of its own.
static WORKED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\d)] ?= ?[$€£]?\d").unwrap());

pub type Words = BTreeSet<String>;

/// Reads names so that synonyms come out alike.
pub struct Namer {
    synonyms: Vec<(Vec<String>, Vec<String>)>,
    /// The same few names are asked for again and again, and stemming is slow.
    keys: RefCell<HashMap<String, Vec<String>>>,
}

impl Namer {
    pub fn new(glossary: &[Term]) -> Self {
        let terms = glossary.iter().filter(|term| !term.review.is_rejected());
        let synonyms = terms.flat_map(|term| term.synonyms.iter().map(|synonym| (stems(synonym), stems(&term.name))));
        Self { synonyms: synonyms.collect(), keys: RefCell::default() }
    }

    pub fn key(&self, name: &str) -> Vec<String> {
        let read = || {
            let own = Some(stems(name)).filter(|own| !own.is_empty()).unwrap_or_else(|| vec![name.to_lowercase()]);
            self.synonyms.iter().find(|(synonym, _)| *synonym == own).map_or(own, |(_, name)| name.clone())
        };
        self.keys.borrow_mut().entry(name.into()).or_insert_with(read).clone()
    }

    pub fn words(&self, name: &str) -> impl Iterator<Item = String> + use<> {
        self.key(name).into_iter().filter(|word| !MEASURES.has(word))
    }

    /// What a row is about on these inputs, and how many amounts it sets bounds on.
    pub fn scope(&self, table: &Table, row: &Row, inputs: &Inputs) -> (Words, usize) {
        // An `otherwise` row depends on all that the others do.
        let rows = table.rows.iter().filter(|other| row.clause.when.is_none() || other.label == row.label);
        let names =
            rows.flat_map(|row| &row.clause.when).flat_map(Expr::names).unique().filter_map(|name| table.input(name));
        let (mut words, mut bounded): (Words, _) = (self.words(&table.output.name).collect(), 0);
        for input in names {
            match (&input.ty, inputs.get(&input.name)) {
                (Type::YesNo, Some(Value::Choice(answer))) if answer != YES => {}
                (Type::Enumeration(_), Some(Value::Choice(member))) => words.extend(self.words(member)),
                (ty, _) => {
                    bounded += usize::from(*ty != Type::YesNo);
                    words.extend(self.words(&input.name));
                }
            }
        }
        (words, bounded)
    }
}

/// Two rows have the same words. Their sentences and sections may still set them apart.
pub fn is_one_topic(words: &Words, a: &Requirement, b: &Requirement) -> bool {
    let basis = |text: &str| -> Words { BASIS.find_iter(text).flat_map(|found| stems(found.as_str())).collect() };
    let said = |text: &str| -> HashSet<String> {
        stems(text).into_iter().filter(|word| !word.starts_with(char::is_numeric)).collect()
    };
    let title = |requirement: &Requirement| {
        let below_title =
            requirement.place.section.iter().skip(1).last().map(|heading| stems(heading)).unwrap_or_default();
        below_title
            .into_iter()
            .filter(|word| !word.starts_with(char::is_numeric) && !NEUTRAL_HEADINGS.has(word))
            .collect_vec()
    };
    let (first, second) = (title(a), title(b));
    let singles_out = |title: &[String]| !title.is_empty() && title.iter().all(|word| !words.contains(word));
    // "Day passes" and "Season passes" each have their own figures.
    let are_variants = first != second && first.len() > 1 && second.len() > 1 && first.last() == second.last();
    let is_specific = words.len() > 1 || words.iter().any(|word| is_chinese(word) && word.chars().count() > 3);
    let alike = likeness(&said(&a.quote), &said(&b.quote));
    match () {
        () if WORKED.is_match(&a.quote) || WORKED.is_match(&b.quote) => false,
        () if are_variants || basis(&a.quote) != basis(&b.quote) => false,
        // Each document has headings of its own for the same thing.
        () if a.place.document != b.place.document && alike >= 0.75 => true,
        () if words.is_empty() => first == second && alike >= 0.6,
        () if first != second && singles_out(&first) && singles_out(&second) => is_specific,
        () => is_specific || alike >= 0.25,
    }
}
