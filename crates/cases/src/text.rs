//! Fits users' text into a place that has limits.

use std::borrow::Cow;

use itertools::Itertools;

/// At most `limit` UTF-16 units, the last an ellipsis if anything was cut.
pub fn clipped(text: &str, limit: usize) -> Cow<'_, str> {
    if text.encode_utf16().nth(limit).is_none() {
        return text.into();
    }
    let mut used = 1;
    let fits = |letter: &char| {
        used += letter.len_utf16();
        used <= limit
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

pub fn one_line(text: &str) -> String {
    text.split(|letter: char| letter.is_whitespace() || letter.is_control()).filter(|word| !word.is_empty()).join(" ")
}

/// As a tag or a label, which ends at a space and at some punctuation.
pub fn one_word(text: &str) -> String {
    text.replace(|letter: char| !letter.is_alphanumeric() && !"-_.".contains(letter), "_")
}
