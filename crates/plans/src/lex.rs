//! Cuts a driver's text into tokens.

use jiff::civil::DateTime;
use proviso_domain::{CodeValue, Decimal};

use crate::mistake::{Checked, Place};

const WORDS: [&str; 21] = [
    "and", "else", "empty", "fail", "fake", "for", "if", "in", "let", "meet", "must", "not", "observe", "or", "repeat",
    "return", "then", "together", "try", "true", "false",
];
/// The longer ones first.
const SIGNS: [&str; 26] = [
    ":=", "==", "!=", "<=", ">=", "+=", "-=", "(", ")", "[", "]", "{", "}", ",", ":", ".", "=", "<", ">", "+", "-",
    "*", "/", "%", "&", ";",
];
/// What a programmer's fingers type for some of the words.
const HABITS: [(&str, &str); 4] = [("&&", "and"), ("||", "or"), ("!", "not"), ("nil", "empty")];
/// With their length in milliseconds, the longest first.
pub const UNITS: [(&str, i64); 5] = [("d", 86_400_000), ("h", 3_600_000), ("min", 60_000), ("s", 1000), ("ms", 1)];

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Name(String),
    Literal(CodeValue),
    /// Punctuation, or a word of the language.
    Sign(&'static str),
    LineEnd,
    End,
}

pub fn is_word(text: &str) -> bool {
    WORDS.contains(&text) || text == "nil"
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_numeric()) && text.chars().all(is_letter)
}

fn is_letter(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The tokens of numbered lines. The last is `End`.
pub fn tokens<'t>(lines: impl Iterator<Item = (usize, &'t str)>) -> Checked<Vec<(Token, Place)>> {
    let (mut tokens, mut at) = (Vec::new(), Place { line: 1, column: 1 });
    for (line, mut rest) in lines {
        at = Place { line, column: 1 };
        loop {
            let start = rest.trim_start();
            at.column += rest[..rest.len() - start.len()].chars().count();
            if start.is_empty() || start.starts_with('#') || start.starts_with("//") {
                break;
            }
            let (token, length) = token(start).map_err(|message| at.mistake(message))?;
            tokens.push((token, at));
            at.column += start[..length].chars().count();
            rest = &start[length..];
        }
        tokens.push((Token::LineEnd, at));
    }
    tokens.push((Token::End, at));
    Ok(tokens)
}

/// The token that the text starts with, and its length in bytes.
fn token(text: &str) -> Result<(Token, usize), String> {
    let word = leading(text, is_letter);
    if text.starts_with(|first: char| first.is_ascii_digit()) {
        return figure(text).map(|(value, length)| (Token::Literal(value), length));
    }
    if text.starts_with('"') {
        let mut texts = serde_json::Deserializer::from_str(text).into_iter();
        let value = texts.next().and_then(Result::ok).ok_or("this text has no closing quote, or an unknown escape")?;
        return Ok((Token::Literal(CodeValue::Text(value)), texts.byte_offset()));
    }
    if let Some(rest) = text.strip_prefix('`') {
        let name = rest.split_once('`').map(|(name, _)| name).filter(|name| is_name(name));
        return name
            .map(|name| (Token::Name(name.into()), name.len() + 2))
            .ok_or("expected a name between ` and `".into());
    }
    let starts = |sign: &str| if word.is_empty() { text.starts_with(sign) } else { word == sign };
    let habit = HABITS.into_iter().find(|(habit, _)| starts(habit) && !text.starts_with("!="));
    match habit.or(WORDS.into_iter().chain(SIGNS).find(|sign| starts(sign)).map(|sign| (sign, sign))) {
        Some((_, ";")) => Ok((Token::LineEnd, 1)),
        Some((_, ":=")) => Err("write `let name = value`".into()),
        Some((_, truth @ ("true" | "false"))) => Ok((Token::Literal(CodeValue::Bool(truth == "true")), truth.len())),
        Some((written, sign)) => Ok((Token::Sign(sign), written.len())),
        None if is_name(word) => Ok((Token::Name(word.into()), word.len())),
        None if text.starts_with('\'') => Err("a text goes in double quotes".into()),
        None => Err(format!("`{}` has no meaning here", text.chars().next().unwrap_or_default().escape_debug())),
    }
}

fn figure(text: &str) -> Result<(CodeValue, usize), String> {
    let shape = text.bytes().take(10).map(|byte| if byte.is_ascii_digit() { b'0' } else { byte });
    if shape.eq(*b"0000-00-00") {
        let has_time = text[10..].starts_with('T');
        let time = leading(&text[10..], |it| has_time && (it.is_ascii_digit() || "T:.".contains(it)));
        let written = text[..10 + time.len()].trim_end_matches([':', '.']);
        let instant = written.parse::<DateTime>().map_err(|_| format!("{written} is no date or time"))?;
        return Ok((CodeValue::Instant(instant), written.len()));
    }
    let run = |text| leading(text, |it| it.is_ascii_digit() || it == '_').len();
    let fraction = text[run(text)..].strip_prefix('.').filter(|rest| rest.starts_with(|it: char| it.is_ascii_digit()));
    let digits = &text[..run(text) + fraction.map_or(0, |rest| 1 + run(rest))];
    let number = Decimal::from_str_exact(digits).map_err(|_| format!("{digits} is no number of up to 28 digits"))?;
    let unit = leading(&text[digits.len()..], is_letter);
    if unit.is_empty() {
        return Ok((CodeValue::Number(number), digits.len()));
    }
    let size = UNITS.into_iter().find(|(name, _)| *name == unit).map(|(_, size)| Decimal::new(size, 3).normalize());
    let size = size.ok_or_else(|| format!("`{unit}` is no unit; write 250ms, 90s, 15min, 2h or 3d"))?;
    let seconds = number.checked_mul(size).ok_or("this duration is too long")?;
    Ok((CodeValue::Seconds(seconds.normalize()), digits.len() + unit.len()))
}

fn leading(text: &str, wanted: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|character| !wanted(character)).unwrap_or(text.len())]
}
