//! Turns users' text into Go's strings, comments and names, in such a way that it stays text.

use itertools::Itertools;

use crate::text::{INVISIBLE, comment_with};
pub use crate::text::{Names, camel_case, pascal_case};

const MAX_SUBTEST_CHARS: usize = 120;

pub fn quote(text: &str) -> String {
    let escaped = text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n").replace('\t', r"\t");
    let code = |found: &regex::Captures| {
        let escape = |code| if code > 0xffff { format!(r"\U{code:08x}") } else { format!(r"\u{code:04x}") };
        found[0].chars().map(u32::from).map(escape).join("")
    };
    format!("\"{}\"", INVISIBLE.replace_all(&escaped, code))
}

/// The old form of a build constraint has a space after the slashes, as every comment here does.
pub fn comment(text: &str) -> String {
    comment_with("//", &text.replace("+build", "+ build"))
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
