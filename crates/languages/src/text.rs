//! Turns users' text into names and comments, in such a way that it stays text.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use itertools::Itertools;
use proviso_domain::Decimal;
use regex::Regex;

const COMMENT_WIDTH: usize = 90;
const MAX_CASE_CHARS: usize = 90;

static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\p{L}\p{Nd}]+").expect("a valid pattern"));
/// Control characters, and those that hide or reorder others.
pub static INVISIBLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\p{C}\p{Zl}\p{Zp}]").expect("a valid pattern"));

/// Hands out each name once.
#[derive(Clone, Default)]
pub struct Names(pub BTreeSet<String>);

impl Names {
    /// The first of `wanted`, `variant(2)`, `variant(3)` and so on that is free.
    pub fn claim_as(&mut self, wanted: &str, variant: impl Fn(usize) -> String) -> String {
        let mut candidates = std::iter::once(wanted.to_owned()).chain((2..).map(variant));
        candidates.find(|name| self.0.insert(name.clone())).expect("the candidates never end")
    }

    pub fn claim(&mut self, wanted: &str) -> String {
        self.claim_as(wanted, |number| format!("{wanted}{number}"))
    }
}

/// Line comments. Java reads `\u` even there, and test runners look for `@` words, so those two are broken up.
pub fn comment_with(marker: &str, text: &str) -> String {
    let visible = INVISIBLE.replace_all(text, " ").replace("\\u", "\\ u").replace(" @", " @ ");
    let mut lines: Vec<String> = Vec::new();
    for word in visible.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < COMMENT_WIDTH => *line += &format!(" {word}"),
            _ => lines.push(format!("{marker} {word}")),
        }
    }
    lines.into_iter().map(|line| line + "\n").collect()
}

pub fn pascal_case(text: &str) -> String {
    let capitalise =
        |word: &str| word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).join("");
    WORD.find_iter(&text.replace(['\'', '’'], "")).take(8).map(|word| capitalise(word.as_str())).collect()
}

/// A name for a variable: `urlCount` for `URLCount`.
pub fn camel_case(text: &str) -> String {
    let letters = pascal_case(text).chars().collect_vec();
    let capitals = letters.iter().take_while(|letter| letter.is_uppercase()).count();
    let keeps_last = capitals > 1 && letters.get(capitals).is_some_and(|next| next.is_lowercase());
    let (head, tail) = letters.split_at(capitals - usize::from(keeps_last));
    let name: String = head.iter().flat_map(|letter| letter.to_lowercase()).chain(tail.iter().copied()).collect();
    if name.starts_with(char::is_alphabetic) { name } else { format!("value{name}") }
}

pub fn snake_case(text: &str) -> String {
    proviso_words::words(&camel_case(text)).join("_")
}

/// The words of a test's name, where that must be an identifier. `copy` counts from 1.
pub fn case_words(title: &str, label: &str, copy: usize) -> Vec<String> {
    let (text, mut length) = (format!("{title} {label}").to_lowercase(), 0);
    let words = WORD.find_iter(&text).map(|word| word.as_str().chars().take(MAX_CASE_CHARS).collect::<String>());
    let fitting = words.take_while_inclusive(|word| {
        length += word.len() + 1;
        length < MAX_CASE_CHARS
    });
    fitting.chain((copy > 1).then(|| format!("case{copy}"))).collect()
}

/// A count, and the largest of days, hours, minutes and seconds that makes it whole.
pub fn in_largest_unit(seconds: Decimal) -> (Decimal, &'static str) {
    let counts = [("days", 86_400), ("hours", 3600), ("minutes", 60)]
        .map(|(unit, size)| ((seconds / Decimal::from(size)).normalize(), unit));
    counts.into_iter().find(|(count, _)| count.is_integer()).unwrap_or((seconds.normalize(), "seconds"))
}

pub fn in_folder(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.into() } else { format!("{folder}/{name}") }
}

/// The last part of a path.
pub fn name_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The greater, the nearer a test is to a source file: by the folders that they share, and then by how high it lies.
pub fn nearness(test: &str, source: &str) -> (usize, Reverse<usize>) {
    (test.split('/').zip(source.split('/')).take_while(|(a, b)| a == b).count(), Reverse(test.matches('/').count()))
}

/// Words as a shell reads them back, to be run in a folder.
pub fn command_in(folder: &str, words: &[&str]) -> String {
    after_changing_to(folder, &shell_words::join(words))
}

pub fn after_changing_to(folder: &str, command: &str) -> String {
    if folder.is_empty() { command.into() } else { format!("cd {} && {command}", shell_words::quote(folder)) }
}

/// The reverse of `in_folder`.
pub fn below<'p>(folder: &str, path: &'p str) -> &'p str {
    path.strip_prefix(folder).unwrap_or(path).trim_start_matches('/')
}

/// A pattern for this text alone. It escapes only what JavaScript's strictest mode lets be escaped.
pub fn literally(text: &str) -> String {
    text.chars().flat_map(|it| r"\^$.|?*+()[]{}".contains(it).then_some('\\').into_iter().chain([it])).collect()
}
