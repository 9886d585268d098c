//! Words, marks and figures: the form in which sentences are read.

use proviso_rules::{Operator, Quantity};
use proviso_words::{WordSet, word_set};

use crate::outline::pattern;

/// The verbs that requirements are mostly written with.
pub static VERBS: WordSet = word_set!(
    "add adds affect affects allow allows applies apply attract attracts bear bears become becomes buy buys carries
     carry come comes contain contains costs counts earn earns enjoy enjoys equal equals expire expires extend extends
     get gets give gives go goes include includes incur incurs keep keeps lasts make makes owe owes pay pays
     qualifies qualify receive receives remain remains require requires see sees spend spends take takes"
);

pattern!(PIECE,
    r"\d{1,2}:\d\d\b|\d{4}-\d\d-\d\d|\d+/\d+(?:/\d+)?|\d+(?:\.\d+){2,}|\d+(?:st|nd|rd|th)\b|"
    r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?|[A-Z]+-\d+|[AaPp]\.[Mm]\.?|\p{L}[\p{L}\d]*(?:['’]\p{L}+)?|[<>]=|\S"
);

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    /// In lower case, and then as written.
    Word(String, String),
    Mark(char),
    Figure(Figure),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    pub quantity: Quantity,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Value,
    /// "At least", "under", "or more".
    Bound {
        operator: Operator,
        /// The wording settles on which side the figure itself falls.
        clear: bool,
        /// Worded as a floor or ceiling: "a minimum of", "capped at".
        caps: bool,
    },
    Multiple,
}

impl Token {
    /// Empty for anything but a word.
    pub fn word(&self) -> &str {
        match self {
            Self::Word(lower, _) => lower,
            _ => "",
        }
    }

    pub fn figure(&self) -> Option<&Figure> {
        match self {
            Self::Figure(figure) => Some(figure),
            _ => None,
        }
    }

    /// Whether it is one of these words or marks, which `|` separates.
    pub fn is(&self, alternatives: &str) -> bool {
        alternatives.split('|').any(|alternative| match self {
            Self::Word(lower, _) => lower == alternative,
            Self::Mark(mark) => alternative.chars().eq([*mark]),
            Self::Figure(_) => false,
        })
    }
}

/// Splits text into words and marks. Numbers are words still, and contractions are written out.
pub fn split(text: &str) -> Vec<Token> {
    let word = |text: &str| Token::Word(text.to_lowercase(), text.into());
    let mut tokens = Vec::new();
    for piece in PIECE.find_iter(&crate::numerals::plain(text)).map(|piece| piece.as_str().replace('’', "'")) {
        match (piece.to_lowercase().as_str(), piece.chars().next()) {
            ("can't" | "cannot", _) => tokens.extend([word("can"), word("not")]),
            ("won't", _) => tokens.extend([word("will"), word("not")]),
            (lower, _) if lower.ends_with("n't") => tokens.extend([word(&lower[..lower.len() - 3]), word("not")]),
            ("a.m" | "a.m." | "p.m" | "p.m.", _) => tokens.push(word(&piece.replace('.', ""))),
            (">=", _) => tokens.push(Token::Mark('≥')),
            ("<=", _) => tokens.push(Token::Mark('≤')),
            (_, Some(mark)) if !mark.is_alphanumeric() => tokens.push(Token::Mark(mark)),
            _ => tokens.push(word(piece.strip_suffix("'s").unwrap_or(&piece))),
        }
    }
    tokens
}

/// How many tokens at the start match a phrase such as `no|not more than`.
pub fn starts_with(tokens: &[Token], phrase: &str) -> Option<usize> {
    let mut length = 0;
    for part in phrase.split(' ') {
        tokens.get(length).filter(|token| token.is(part))?;
        length += 1;
    }
    Some(length)
}

pub fn ends_with(tokens: &[Token], phrase: &str) -> Option<usize> {
    starts_with(&tokens[tokens.len().checked_sub(phrase.split(' ').count())?..], phrase)
}

pub fn position(tokens: &[Token], phrase: &str) -> Option<usize> {
    (0..tokens.len()).find(|at| starts_with(&tokens[*at..], phrase).is_some())
}

pub fn has_any(tokens: &[Token], phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| position(tokens, phrase).is_some())
}
