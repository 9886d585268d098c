//! Numbers, texts and dates as they stand in scripts: reading them, moving them, and sampling a pattern.

use fastrand::Rng;
use jiff::civil::{Date, DateTime};
use proviso_plans::script::{Form, Term};
use regex_syntax::hir::{Class, Hir, HirKind};

const MAX_NUMBER: f64 = 1e13;
const DAY: f64 = 86_400.0;
const DAY_CHARS: usize = "2025-01-01".len();
const INSTANT_CHARS: usize = "2025-01-01T00:00:00".len();

pub fn is_literal(term: &Term) -> bool {
    matches!(term.form, Form::Number(_) | Form::Text(_) | Form::Bool(_))
}

/// A number, or a text that spells one.
pub fn amount(term: &Term) -> Option<f64> {
    match &term.form {
        Form::Text(text) => text.parse().ok().filter(|it: &f64| it.is_finite()),
        _ => term.as_number(),
    }
}

/// Likely to be a part of a date, where only a near one makes sense.
pub fn is_year(term: &Term) -> bool {
    term.as_number().is_some_and(|it| it.fract() == 0.0 && (1901.0..2099.0).contains(&it) && it != 2000.0)
}

/// In the same form as `like`, and with few digits.
pub fn with_amount(like: &Term, amount: f64) -> Term {
    let scale = if amount.abs() < 10.0 { 1e4 } else { 1e2 };
    // Adding zero turns a negative zero into the plain one.
    let short = if amount.abs() < MAX_NUMBER { (amount * scale).round() / scale + 0.0 } else { 0.0 };
    if let Form::Text(_) = like.form { Term::text(short.to_string()) } else { Term::number(short) }
}

/// A text that starts with a day or an instant, this many days later.
pub fn later(term: &Term, days: f64) -> Option<Term> {
    let Form::Text(text) = &term.form else { return None };
    let span = jiff::SignedDuration::try_from_secs_f64((days * DAY).round()).ok()?;
    let moved = match text.get(..INSTANT_CHARS).and_then(|it| it.parse::<DateTime>().ok()) {
        Some(instant) => format!("{}{}", instant.checked_add(span).ok()?, &text[INSTANT_CHARS..]),
        None => {
            Some(text).filter(|it| it.len() == DAY_CHARS)?.parse::<Date>().ok()?.checked_add(span).ok()?.to_string()
        }
    };
    (moved.starts_with("19") || moved.starts_with("20")).then(|| Term::text(moved))
}

pub fn is_date(term: &Term) -> bool {
    matches!(&term.form, Form::Text(text) if text.len() >= DAY_CHARS && text.as_bytes()[4] == b'-')
        && later(term, 0.0).is_some()
}

/// How unlike a value that a person would write it is.
pub fn oddity(term: &Term) -> usize {
    match (&term.form, amount(term)) {
        (Form::Number(text) | Form::Text(text), Some(number)) => {
            // Nothing and one hide a wrong sum or factor.
            let blandness =
                [(0.0, 8), (1.0, 3), (9.0, 1)].iter().find(|(most, _)| number <= *most).map_or(0, |it| it.1);
            text.trim_end_matches('0').len() / 4 + blandness
        }
        (Form::List(..), _) if term.parts.is_empty() => 2,
        (Form::Text(text), _) if text.is_empty() => 4,
        (Form::Text(text), _) => text.chars().filter(|it| !it.is_alphanumeric() && !" -:_".contains(*it)).count(),
        (Form::Null, _) => 4,
        (Form::Name(name), _) if name == "undefined" => 6,
        (Form::Bool(_), _) => 1,
        _ => 0,
    }
}

/// A text that the pattern is likely to match. Nothing if it uses what Rust's syntax lacks.
pub fn sample(pattern: &str, rng: &mut Rng) -> Option<String> {
    fn write(part: &Hir, rng: &mut Rng, text: &mut String) {
        match part.kind() {
            HirKind::Literal(bytes) => *text += &String::from_utf8_lossy(&bytes.0),
            HirKind::Class(Class::Unicode(class)) => {
                let allowed = |it: &char| class.iter().any(|range| (range.start()..=range.end()).contains(it));
                text.extend(rng.choice((' '..='~').filter(allowed).collect::<Vec<_>>()));
            }
            HirKind::Repetition(repeated) => {
                let least = repeated.min.min(40);
                let count = rng.u32(least..=repeated.max.unwrap_or(u32::MAX).min(least + 2));
                for _ in 0..count {
                    if text.len() < 200 {
                        write(&repeated.sub, rng, text);
                    }
                }
            }
            HirKind::Capture(group) => write(&group.sub, rng, text),
            HirKind::Concat(parts) => parts.iter().for_each(|it| write(it, rng, text)),
            HirKind::Alternation(parts) => write(&parts[rng.usize(..parts.len())], rng, text),
            HirKind::Empty | HirKind::Look(_) | HirKind::Class(_) => {}
        }
    }
    let mut text = String::new();
    write(&regex_syntax::parse(pattern).ok()?, rng, &mut text);
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_keeps_its_form_when_it_moves() {
        let moved = |text: &str, days| later(&Term::text(text), days);
        assert_eq!(moved("2024-02-28", 2.0), Some(Term::text("2024-03-01")));
        assert_eq!(moved("2024-02-28T10:00:00.000Z", -0.5), Some(Term::text("2024-02-27T22:00:00.000Z")));
        assert_eq!((moved("2024-02-28", 1e300), moved("twenty-two", 1.0)), (None, None));
    }

    #[test]
    fn a_sample_has_the_parts_of_its_pattern() {
        let rng = &mut Rng::with_seed(1);
        for _ in 0..50 {
            let text = sample(r"^(ab|c)-\d{2,}$", rng).unwrap();
            let (head, digits) = text.split_once('-').unwrap();
            assert!(["ab", "c"].contains(&head) && digits.len() >= 2 && digits.parse::<u32>().is_ok(), "{text}");
        }
        assert_eq!(sample("(?<=a)b", rng), None);
    }
}
