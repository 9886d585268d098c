//! Reads values as people type them, into the rule language's own spelling.

use proviso_domain::Decimal;
use proviso_rules::{Quantity, Unit};

const SIGNS: [char; 6] = ['$', '€', '£', '¥', '₹', '₩'];
/// Words for a unit that the language spells another way.
const UNITS: [(&str, &str); 10] = [
    ("dollar dollars 美元", "$"),
    ("euro euros 欧元", "€"),
    ("yuan 元 块", "¥"),
    ("percent", "%"),
    ("秒 秒钟", "seconds"),
    ("分钟", "minutes"),
    ("小时 个小时", "hours"),
    ("天 日", "days"),
    ("个月", "months"),
    ("个工作日 工作日", "working days"),
];

/// With ASCII for the signs of a word processor or a Chinese keyboard. What stands in quotes is left alone.
pub fn plain(text: &str) -> String {
    let mut quote = None;
    let mut plain = String::new();
    for c in text.trim().chars() {
        match c {
            '\'' | '"' if quote.is_none_or(|open| open == c) => {
                quote = quote.xor(Some(c));
                plain.push(c);
            }
            _ if quote.is_some() => plain.push(c),
            '！'..='～' => plain.extend(char::from_u32(c as u32 - 0xFEE0)),
            '￥' => plain.push('¥'),
            '−' | '–' => plain.push('-'),
            '×' => plain.push('*'),
            '÷' => plain.push('/'),
            '≤' => plain.push_str("<="),
            '≥' => plain.push_str(">="),
            '≠' => plain.push_str("!="),
            _ => plain.push(c),
        }
    }
    plain
}

/// One figure, in `unit` if it names none. Anything else is taken for a formula.
pub fn amount(text: &str, unit: &Unit) -> String {
    let text = plain(text);
    let read = match unit {
        Unit::Clock => time(&text),
        Unit::Date | Unit::Moment => date(&text),
        _ => figure(&text, unit),
    };
    read.unwrap_or(text)
}

fn figure(text: &str, unit: &Unit) -> Option<String> {
    let (minus, text) = text.strip_prefix('-').map_or(("", text), |rest| ("-", rest));
    let start = text.find(|c: char| c.is_ascii_digit() || c == '.')?;
    let length = text[start..].find(|c: char| !c.is_ascii_digit() && !".,".contains(c)).unwrap_or(text.len() - start);
    let (before, after) = (text[..start].trim(), text[start + length..].trim());
    let number = number(&text[start..start + length])?;
    let own = if let Unit::Named(name) | Unit::Money(name) = unit { name.as_str() } else { "" };
    let named = match (before, after) {
        ("", "") => return Some(format!("{minus}{}", Quantity::new(number, unit.clone()))),
        (sign, "") if sign.starts_with(SIGNS) || sign == own => sign,
        ("", word) => word,
        _ => return None,
    };
    let is_listed = |words: &str| words.split(' ').any(|word| word.eq_ignore_ascii_case(named));
    Some(match UNITS.iter().find(|(words, _)| is_listed(words)).map_or(named, |(_, spelled)| spelled) {
        _ if named.eq_ignore_ascii_case(own) => format!("{minus}{}", Quantity::new(number, unit.clone())),
        sign if sign.starts_with(SIGNS) => format!("{minus}{sign}{number}"),
        word => format!("{minus}{number} {word}"),
    })
}

/// Commas only separate thousands: `1,5` might be either, and is not guessed at.
fn number(digits: &str) -> Option<Decimal> {
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let is_grouped = whole.split(',').skip(1).all(|group| group.len() == 3) && !whole.starts_with("0,");
    let number = format!("0{}.{fraction}0", whole.replace(',', ""));
    let is_number = is_grouped && digits != "." && digits.len() <= 18;
    Decimal::from_str_exact(&number).ok().filter(|_| is_number).map(|number| number.normalize())
}

/// `9`, `9am`, `5:30 pm`
fn time(text: &str) -> Option<String> {
    let text = text.to_lowercase().replace(' ', "");
    let half = [("am", 0), ("pm", 12)].into_iter().find_map(|(mark, hours)| Some((text.strip_suffix(mark)?, hours)));
    let clock = half.map_or(&*text, |(clock, _)| clock);
    let (hour, minute) = clock.split_once(':').unwrap_or((clock, "00"));
    let hour = hour.parse::<u8>().ok().filter(|hour| half.is_none() || (1..=12).contains(hour))?;
    Some(format!("{:02}:{minute}", half.map_or(hour, |(_, hours)| hour % 12 + hours))).filter(|_| minute.len() == 2)
}

/// `2025/3/14`, `2025年3月14日`. With the year last, the order of the rest would be a guess.
fn date(text: &str) -> Option<String> {
    let parts = text.trim_end_matches('日').split(['-', '/', '.', '年', '月']).map(|part| part.parse::<u16>().ok());
    match parts.collect::<Option<Vec<_>>>()?[..] {
        [year @ 1000..=9999, month, day] => Some(format!("{year}-{month:02}-{day:02}")),
        _ => None,
    }
}

/// The parser's message, unless that speaks of a line or a bracket which the person never typed.
pub fn explained(message: String, text: &str, unit: Option<&Unit>) -> String {
    let example = match unit {
        None => return message,
        Some(Unit::Clock) => "09:30".into(),
        Some(Unit::Date) => "2025-03-14".into(),
        Some(Unit::Moment) => "2025-03-14 09:30".into(),
        Some(unit) => Quantity::new(Decimal::from(20), unit.clone()).to_string(),
    };
    let is_about_syntax =
        ["expected `)`", "expected the end", "expected a value"].iter().any(|it| message.starts_with(it));
    let is_not_a_date = unit.is_some_and(Unit::is_on_calendar) && !text.contains(char::is_alphabetic);
    if is_about_syntax || is_not_a_date && message.starts_with("expected") {
        return format!("`{text}` is neither a value such as `{example}` nor a formula");
    }
    message
}
