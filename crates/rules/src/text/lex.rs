//! Splits one line of a rule into tokens, and points at mistakes.

use std::fmt;

use jiff::civil::Date;
use proviso_domain::{Decimal, RequirementId};

/// Words that end a name. A name that holds one is written in quotes.
pub const KEYWORDS: [&str; 19] = [
    "against",
    "and",
    "because",
    "changes",
    "differs",
    "else",
    "falls",
    "grouped",
    "have",
    "if",
    "is",
    "not",
    "or",
    "otherwise",
    "overrides",
    "rises",
    "then",
    "when",
    "where",
];
const CURRENCY_SYMBOLS: &str = "$€£¥₹₩";
const SYMBOLS: [&str; 20] =
    ["<=", ">=", "!=", "->", "<", ">", "=", "+", "-", "*", "/", "(", ")", "[", "]", ",", ":", "|", "%", "."];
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
    Text(String),
    Number(Decimal),
    /// Hour, minute and second.
    Clock(u32, u32, u32),
    Date(Date),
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
        let found = self.sees(phrase);
        if found {
            self.next += phrase.split(' ').count();
        }
        found
    }

    pub fn sees(&self, phrase: &str) -> bool {
        phrase.split(' ').enumerate().all(|(ahead, part)| match self.peek(ahead) {
            Some(Token::Word(word)) => word == part,
            Some(Token::Symbol(symbol)) => *symbol == part,
            _ => false,
        })
    }

    /// The index of the next token, to come back to or to point at.
    pub fn position(&self) -> usize {
        self.next
    }

    pub fn rewind(&mut self, position: usize) {
        self.next = position;
    }

    pub fn expect(&mut self, phrase: &str) -> Result<(), RuleError> {
        if self.eat(phrase) { Ok(()) } else { Err(self.error(format!("expected `{phrase}`"))) }
    }

    pub fn finish(&self) -> Result<(), RuleError> {
        self.peek(0).map_or(Ok(()), |_| Err(self.error("expected the end of the line")))
    }

    /// A run of words, or anything in quotes.
    pub fn name(&mut self, what: &str) -> Result<String, RuleError> {
        self.name_before("", what)
    }

    /// A name that also ends at the word `stop`, unless that is its first.
    pub fn name_before(&mut self, stop: &str, what: &str) -> Result<String, RuleError> {
        if let Some(Token::Quoted(name)) = self.peek(0).cloned() {
            self.advance();
            return Ok(name);
        }
        let mut words = Vec::new();
        while let Some(Token::Word(word)) = self.peek(0).filter(|token| !token.is_keyword()) {
            if word == stop && !words.is_empty() {
                break;
            }
            words.push(word.clone());
            self.advance();
        }
        if words.is_empty() { Err(self.error(format!("expected {what}"))) } else { Ok(words.join(" ")) }
    }

    /// One or more of what `item` reads, with `separator` between them.
    pub fn separated<T>(
        &mut self,
        separator: &str,
        mut item: impl FnMut(&mut Self) -> Result<T, RuleError>,
    ) -> Result<Vec<T>, RuleError> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Points at the next token.
    pub fn error(&self, message: impl Into<String>) -> RuleError {
        let mut message = message.into();
        if let Some(Token::Word(word)) =
            self.peek(0).filter(|token| self.source.trim_start().starts_with("inputs") && token.is_keyword())
        {
            message += &format!("; `{word}` is a word of the language, so a name that holds it goes in double quotes");
        }
        self.error_from(self.next, message)
    }

    pub fn error_from(&self, position: usize, message: impl Into<String>) -> RuleError {
        self.error_at(self.tokens.get(position).map_or(self.end, |(offset, _)| *offset), message)
    }

    /// Points at the first `culprit` from `position` on, or at `position` when it is not there as written.
    pub fn error_about(&self, position: usize, culprit: &str, message: impl Into<String>) -> RuleError {
        let stands_at =
            |index: &usize| self.source[self.tokens[*index].0..].trim_start_matches('"').starts_with(culprit);
        self.error_from((position..self.tokens.len()).find(stands_at).unwrap_or(position), message)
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
        figure(text)
    } else if first == '\'' {
        quoted_text(text).ok_or("this quote is never closed".into())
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

/// A number, a time of day or a date.
fn figure(text: &str) -> Result<(Token, usize), String> {
    let has_shape = |shape: &str| {
        let fits = |(byte, wanted): (u8, u8)| if wanted == b'0' { byte.is_ascii_digit() } else { byte == wanted };
        text.len() >= shape.len() && text.bytes().zip(shape.bytes()).all(fits)
    };
    if has_shape("0000-00-00") {
        let date = text[..10].parse().map_err(|_| "there is no such day")?;
        return Ok((Token::Date(date), 10));
    }
    if let Some(shape) = ["00:00:00", "0:00:00", "00:00", "0:00"].into_iter().find(|shape| has_shape(shape)) {
        let mut parts = text[..shape.len()].split(':').flat_map(str::parse);
        let [hour, minute, second] = [(); 3].map(|()| parts.next().unwrap_or(0));
        return Ok((Token::Clock(hour, minute, second), shape.len()));
    }
    let digits = &text[..text.find(|c: char| !c.is_ascii_digit() && c != '.' && c != '_').unwrap_or(text.len())];
    let number = Decimal::from_str_exact(digits).ok().filter(|_| digits.len() <= MAX_DIGITS);
    Ok((Token::Number(number.ok_or(format!("expected a number of at most {MAX_DIGITS} digits"))?), digits.len()))
}

/// A quote inside a text is written twice.
fn quoted_text(text: &str) -> Option<(Token, usize)> {
    let mut end = 0;
    while text[end..].starts_with('\'') {
        end += text[end + 1..].find('\'')? + 2;
    }
    Some((Token::Text(text[1..end - 1].replace("''", "'")), end))
}

impl fmt::Display for RuleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { message, line, column, source } = self;
        write!(f, "line {line}: {message}\n{source}\n{:>column$}", "^")
    }
}

impl std::error::Error for RuleError {}
