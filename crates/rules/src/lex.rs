//! Splits one line of a rule into tokens, and points at mistakes.

use std::fmt;

use proviso_domain::{Decimal, RequirementId};

/// Words that end a name. A name that holds one is written in quotes.
pub const KEYWORDS: [&str; 9] = ["and", "changes", "is", "not", "or", "otherwise", "overrides", "then", "when"];
const CURRENCY_SYMBOLS: &str = "$€£¥₹₩";
const SYMBOLS: [&str; 15] = ["<=", ">=", "<", ">", "=", "+", "-", "*", "/", "(", ")", ",", ":", "|", "%"];
const MAX_LINE: usize = 4000;
const MAX_DIGITS: usize = 18;

/// A mistake in a rule's text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleError {
    pub message: String,
    /// Both count from 1.
    pub line: usize,
    pub column: usize,
    pub source: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Word(String),
    Quoted(String),
    Number(Decimal),
    Clock(u32, u32),
    Currency(char),
    Symbol(&'static str),
}

/// A line's tokens, read from left to right.
pub struct Line<'a> {
    number: usize,
    source: &'a str,
    /// Each with its byte offset.
    tokens: Vec<(usize, Token)>,
    end: usize,
    next: usize,
}

impl<'a> Line<'a> {
    pub fn new(number: usize, source: &'a str) -> Result<Self, RuleError> {
        let mut line = Self { number, source, tokens: Vec::new(), end: 0, next: 0 };
        if source.len() > MAX_LINE {
            line.source = &source[..source.floor_char_boundary(60)];
            return Err(line.error(format!("this line is longer than the limit of {MAX_LINE} bytes")));
        }
        loop {
            let rest = source[line.end..].trim_start();
            line.end = source.len() - rest.len();
            if rest.is_empty() || rest.starts_with('#') {
                return Ok(line);
            }
            let (token, length) = token(rest).map_err(|message| line.error_at(line.end, message))?;
            line.tokens.push((line.end, token));
            line.end += length;
        }
    }

    /// The ids after `#`. A quoted sentence may follow them, for the reader.
    pub fn cites(&self) -> Vec<RequirementId> {
        let comment = self.source[self.end..].trim_start_matches('#').split('"').next().unwrap_or_default();
        comment.split([',', ' ']).filter(|id| !id.is_empty()).map(RequirementId::from).collect()
    }

    pub fn peek(&self, ahead: usize) -> Option<&Token> {
        self.tokens.get(self.next + ahead).map(|(_, token)| token)
    }

    pub fn advance(&mut self) {
        self.next += 1;
    }

    /// Takes these words and symbols if they all come next.
    pub fn eat(&mut self, phrase: &str) -> bool {
        let found = phrase.split(' ').enumerate().all(|(ahead, part)| match self.peek(ahead) {
            Some(Token::Word(word)) => word == part,
            Some(Token::Symbol(symbol)) => *symbol == part,
            _ => false,
        });
        if found {
            self.next += phrase.split(' ').count();
        }
        found
    }

    pub fn expect(&mut self, phrase: &str) -> Result<(), RuleError> {
        if self.eat(phrase) { Ok(()) } else { Err(self.error(format!("expected `{phrase}`"))) }
    }

    pub fn finish(&self) -> Result<(), RuleError> {
        self.peek(0).map_or(Ok(()), |_| Err(self.error("expected the end of the line")))
    }

    /// A run of words, or anything in quotes.
    pub fn name(&mut self, what: &str) -> Result<String, RuleError> {
        if let Some(Token::Quoted(name)) = self.peek(0).cloned() {
            self.advance();
            return Ok(name);
        }
        let mut words = Vec::new();
        while let Some(Token::Word(word)) = self.peek(0).filter(|token| !token.is_keyword()) {
            words.push(word.clone());
            self.advance();
        }
        if words.is_empty() { Err(self.error(format!("expected {what}"))) } else { Ok(words.join(" ")) }
    }

    /// Points at the next token.
    pub fn error(&self, message: impl Into<String>) -> RuleError {
        self.error_at(self.tokens.get(self.next).map_or(self.end, |(offset, _)| *offset), message)
    }

    /// Points at `culprit`, or at the line's start when it is not there as written.
    pub fn error_about(&self, culprit: &str, message: String) -> RuleError {
        let mut starts = self.tokens.iter().map(|(offset, _)| *offset);
        let first = starts.clone().next().unwrap_or(0);
        self.error_at(starts.find(|start| self.source[*start..].starts_with(culprit)).unwrap_or(first), message)
    }

    fn error_at(&self, offset: usize, message: impl Into<String>) -> RuleError {
        let column = self.source[..offset].chars().count() + 1;
        RuleError { message: message.into(), line: self.number, column, source: self.source.into() }
    }
}

impl Token {
    pub fn is_keyword(&self) -> bool {
        matches!(self, Self::Word(word) if KEYWORDS.contains(&word.as_str()))
    }
}

pub fn is_word(text: &str) -> bool {
    text.starts_with(char::is_alphabetic) && text.chars().all(is_word_character)
}

fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '\''
}

fn token(text: &str) -> Result<(Token, usize), String> {
    let run = |keep: fn(char) -> bool| &text[..text.find(|c| !keep(c)).unwrap_or(text.len())];
    let first = text.chars().next().unwrap_or_default();
    if first.is_alphabetic() {
        let word = run(is_word_character);
        Ok((Token::Word(word.into()), word.len()))
    } else if first.is_ascii_digit() {
        let digits = run(|c| c.is_ascii_digit() || c == '.' || c == '_');
        let minutes = text[digits.len()..].strip_prefix(':').and_then(|rest| rest.get(..2));
        if let (Ok(hour), Some(Ok(minute))) = (digits.parse(), minutes.map(str::parse)) {
            return Ok((Token::Clock(hour, minute), digits.len() + 3));
        }
        let number = Decimal::from_str_exact(digits).ok().filter(|_| digits.len() <= MAX_DIGITS);
        Ok((Token::Number(number.ok_or(format!("expected a number of at most {MAX_DIGITS} digits"))?), digits.len()))
    } else if first == '"' {
        let (name, _) = text[1..].split_once('"').ok_or("this quote is never closed")?;
        Ok((Token::Quoted(name.into()), name.len() + 2))
    } else if CURRENCY_SYMBOLS.contains(first) {
        Ok((Token::Currency(first), first.len_utf8()))
    } else {
        let symbol = SYMBOLS.into_iter().find(|symbol| text.starts_with(symbol));
        symbol.map(|symbol| (Token::Symbol(symbol), symbol.len())).ok_or(format!("`{first}` has no meaning here"))
    }
}

impl fmt::Display for RuleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { message, line, column, source } = self;
        write!(f, "line {line}: {message}\n{source}\n{:>column$}", "^")
    }
}

impl std::error::Error for RuleError {}
