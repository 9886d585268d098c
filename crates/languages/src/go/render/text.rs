//! Turns users' text into Go's strings, comments and names, in such a way that it stays text.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

const COMMENT_WIDTH: usize = 90;
const MAX_SUBTEST_CHARS: usize = 120;

static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\p{L}\p{Nd}]+").expect("a valid pattern"));
/// Control characters, and those that hide or reorder others.
static INVISIBLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\p{C}\p{Zl}\p{Zp}]").expect("a valid pattern"));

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

pub fn quote(text: &str) -> String {
    let escaped = text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n").replace('\t', r"\t");
    let code = |found: &regex::Captures| {
        let escape = |code| if code > 0xffff { format!(r"\U{code:08x}") } else { format!(r"\u{code:04x}") };
        found[0].chars().map(u32::from).map(escape).join("")
    };
    format!("\"{}\"", INVISIBLE.replace_all(&escaped, code))
}

/// Line comments. The space after the slashes keeps any of them from being a directive.
pub fn comment(text: &str) -> String {
    let visible = INVISIBLE.replace_all(text, " ");
    let mut lines: Vec<String> = Vec::new();
    // The old form of a build constraint does have a space.
    for word in visible.split_whitespace().map(|word| word.replace("+build", "+ build")) {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < COMMENT_WIDTH => *line += &format!(" {word}"),
            _ => lines.push(format!("// {word}")),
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

/// A record's field is exported, so that no keyword is in its way and a message shows it in full.
pub fn field_name(text: &str) -> String {
    let name = pascal_case(text);
    if name.starts_with(char::is_uppercase) { name } else { format!("Field{name}") }
}

/// A subtest's name that `go test` prints unchanged, but for `_` in place of each space.
pub fn subtest(label: &str) -> String {
    let is_plain = |character: char| {
        character.is_alphanumeric() && !INVISIBLE.is_match(character.encode_utf8(&mut [0; 4]))
            || "=,.:$€£¥%<>+-()".contains(character)
    };
    let label = label.replace(" = ", "=").replace(['\'', '’'], "");
    let words = label.split(|character| !is_plain(character)).filter(|word| !word.is_empty()).join(" ");
    let name: String = words.chars().take(MAX_SUBTEST_CHARS).collect();
    if name.is_empty() { "case".to_owned() } else { name.trim_end().to_owned() }
}
