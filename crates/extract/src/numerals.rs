//! Numbers as other countries write them: 1 000,50, 1.000,50 and 1'000.50 are all 1000.50.

use std::borrow::Cow;

use regex::Captures;

use crate::figures::POINTERS;
use crate::outline::pattern;

pattern!(NUMERAL, r"(?<word>\p{L}+ )?\b(?<digits>[0-9]+(?:[ .,'’][0-9]+)+)");
pattern!(SPACED, r"^[1-9][0-9]{0,2}(?:[ '’][0-9]{3})+(?:[.,][0-9]+)?$");
pattern!(DOTTED, r"^[1-9][0-9]{0,2}(?:(?:\.[0-9]{3})+,[0-9]+|(?:\.[0-9]{3}){2,})$");
pattern!(DECIMAL_COMMA, r"^(?:[0-9]+,[0-9]{1,2}|0,[0-9]+)$");

/// Rewrites only what cannot be English. "1,000" and "1.000" stay as they are.
pub fn plain(text: &str) -> Cow<'_, str> {
    NUMERAL.replace_all(text, |found: &Captures<'_>| {
        let (word, digits) = (found.name("word").map_or("", |word| word.as_str()), &found["digits"]);
        let digits = match digits {
            // "Tier 2 100 points" is two numbers.
            _ if POINTERS.has(&word.trim().to_lowercase()) => digits.into(),
            _ if SPACED.is_match(digits) => digits.replace([' ', '\'', '’'], "").replace(',', "."),
            _ if DOTTED.is_match(digits) || DECIMAL_COMMA.is_match(digits) => digits.replace('.', "").replace(',', "."),
            _ => digits.into(),
        };
        format!("{word}{digits}")
    })
}
