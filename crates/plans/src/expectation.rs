//! What a grown test asserts, in the words of its language: `total is 12; len(lines) is 2`, or `refused with "full"`.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Expectation {
    pub refusal: Option<Refusal>,
    pub facts: Vec<Fact>,
}

/// Either may be empty, and then any will do.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Refusal {
    /// The exception's class.
    pub kind: String,
    /// A part of the message, as a string literal.
    pub message: String,
}

/// An expression and the literal that it equals, both as source text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fact {
    pub subject: String,
    pub literal: String,
}

impl Fact {
    /// Stands in a subject for a value that has no name.
    pub const UNNAMED: &str = "\u{0}";

    pub fn about(&self, value: &str) -> Self {
        Self { subject: self.subject.replace(Self::UNNAMED, value), literal: self.literal.clone() }
    }
}

impl Expectation {
    pub fn literal_of(&self, subject: &str) -> Option<&str> {
        self.facts.iter().find(|fact| fact.subject == subject).map(|fact| fact.literal.as_str())
    }

    /// Whether a test of it could not fail but by a refusal.
    pub fn is_empty(&self) -> bool {
        self.refusal.is_none() && self.facts.is_empty()
    }

    /// Whether what was observed bears it out. A subject that was not observed is not borne out.
    pub fn is_met_by(&self, observed: &Self) -> bool {
        let bare = |literal: &str| literal.trim_matches(['"', '\'']).to_owned();
        let ends_alike = match (&self.refusal, &observed.refusal) {
            (Some(own), Some(seen)) => {
                (own.kind.is_empty() || own.kind == seen.kind) && seen.message.contains(&bare(&own.message))
            }
            (own, seen) => own.is_none() && seen.is_none(),
        };
        ends_alike && self.facts.iter().all(|it| observed.literal_of(&it.subject).map(bare) == Some(bare(&it.literal)))
    }
}

impl fmt::Display for Expectation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = |word: &str, text: &String| if text.is_empty() { String::new() } else { format!(" {word} {text}") };
        let ending = match &self.refusal {
            Some(Refusal { kind, message }) => Some(format!("refused{}{}", part("as", kind), part("with", message))),
            None => self.facts.is_empty().then(|| "accepted".into()),
        };
        let facts = self.facts.iter().map(|Fact { subject, literal }| format!("{subject} is {literal}"));
        f.write_str(&ending.into_iter().chain(facts).join("; "))
    }
}

impl FromStr for Expectation {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut expectation = Self::default();
        for clause in split_outside(text, ";").into_iter().map(str::trim) {
            let words = split_outside(clause, " ").into_iter().filter(|word| !word.is_empty()).collect_vec();
            let refusal = |kind: &str, message: &str| Some(Refusal { kind: kind.into(), message: message.into() });
            match (&words[..], &split_outside(clause, " is ")[..]) {
                (["accepted"], _) => {}
                (["refused"], _) => expectation.refusal = refusal("", ""),
                (["refused", "as", kind], _) => expectation.refusal = refusal(kind, ""),
                (["refused", "with", message], _) => expectation.refusal = refusal("", message),
                (["refused", "as", kind, "with", message], _) => expectation.refusal = refusal(kind, message),
                (_, [subject, literal]) if !clause.contains('\n') => {
                    expectation.facts.push(Fact { subject: subject.trim().into(), literal: literal.trim().into() })
                }
                _ => {
                    return Err(format!(
                        "`{clause}` is no outcome; write `accepted`, `refused`, `refused with \"words\"` or \
                         `EXPRESSION is VALUE`, with `;` between several"
                    ));
                }
            }
        }
        Ok(expectation)
    }
}

/// Splits source text at a separator that is in no string and no brackets.
pub fn split_outside<'t>(text: &'t str, separator: &str) -> Vec<&'t str> {
    let (mut parts, mut start, mut depth, mut quote, mut is_escaped) = (Vec::new(), 0, 0, None, false);
    for (at, letter) in text.char_indices() {
        match (quote, letter) {
            (Some(_), _) if is_escaped || letter == '\\' => is_escaped = !is_escaped,
            (Some(open), _) => quote = Some(open).filter(|open| *open != letter),
            (_, '"' | '\'' | '`') => quote = Some(letter),
            (_, '(' | '[' | '{') => depth += 1,
            (_, ')' | ']' | '}') => depth -= 1,
            _ if depth == 0 && at >= start && text[at..].starts_with(separator) => {
                parts.push(&text[start..at]);
                start = at + separator.len();
            }
            _ => {}
        }
    }
    parts.push(&text[start..]);
    parts
}
