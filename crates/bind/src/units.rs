//! The ways in which code writes a document's figure: $7.25 as 725, 8% as 800, 14:00 as 14.

use proviso_domain::{CodeValue, Decimal};
use proviso_rules::{Quantity, TimeUnit, Unit};

/// How many of the code's units one of the document's may be, the likeliest first.
pub fn scales(unit: &Unit) -> Vec<Decimal> {
    let whole = |scales: &[i64]| scales.iter().copied().map(Decimal::from).collect::<Vec<_>>();
    match unit {
        Unit::Money(_) => whole(&[100, 1, 1000]),
        Unit::Percent => [whole(&[1, 100, 10_000]), vec![Decimal::new(1, 2)]].concat(),
        Unit::Clock => whole(&[1, 60]),
        Unit::Date | Unit::Moment => whole(&[1]),
        Unit::Time(own) => TimeUnit::ALL
            .into_iter()
            .rev()
            .filter(|other| other <= own)
            .map(|other| own.seconds() / other.seconds())
            .collect(),
        Unit::Named(name) if matches!(name.as_str(), "kg" | "km" | "l" | "kilos" | "kilograms" | "litres") => {
            whole(&[1, 1000])
        }
        Unit::Named(name) if name == "years" => whole(&[1, 12]),
        Unit::Named(_) | Unit::Plain => whole(&[1]),
    }
}

/// The scale that words in a name or comment announce.
pub fn announced_scale(unit: &Unit, words: &[String]) -> Option<Decimal> {
    let scale = |word: &str| match (unit, word) {
        (Unit::Money(_), "cent" | "cents" | "pence" | "pennies" | "minor") => Some(Decimal::ONE_HUNDRED),
        (Unit::Money(_), "dollars" | "euros" | "pounds") | (Unit::Percent, "percent" | "pct") => Some(Decimal::ONE),
        (Unit::Percent, "bps" | "basis") => Some(Decimal::ONE_HUNDRED),
        (Unit::Time(_) | Unit::Clock, word) if word.len() > 3 => {
            Some(unit.size() / TimeUnit::from_word(word)?.seconds())
        }
        _ => None,
    };
    words.iter().find_map(|word| scale(word)).filter(|scale| scale.scale() < 10)
}

/// Every value that could stand for the figure in code.
pub fn spellings(figure: &Quantity) -> Vec<CodeValue> {
    let mut amounts = vec![figure.amount()];
    if figure.unit == Unit::Percent {
        amounts.extend([Decimal::ONE_HUNDRED - figure.amount(), Decimal::ONE_HUNDRED + figure.amount()]);
    }
    let scales = scales(&figure.unit);
    let numbers = amounts.iter().flat_map(|amount| scales.iter().filter_map(|scale| amount.checked_mul(*scale)));
    let seconds = matches!(figure.unit, Unit::Time(_) | Unit::Clock).then_some(CodeValue::Seconds(figure.base));
    numbers.map(|number| CodeValue::Number(number.round_dp(9).normalize())).chain(seconds).collect()
}

/// Code is full of 1, 2 and 100 that stand for nothing in any document.
pub fn is_everyday(value: &CodeValue) -> bool {
    matches!(value, CodeValue::Number(number) if [0, 1, 2, 3, 10, 100].map(Decimal::from).contains(number))
}

/// What a figure in code would mean in the unit of `like`, if that is of about the same size.
pub fn read_as(value: &CodeValue, like: &Quantity) -> Option<Quantity> {
    let readings: Vec<Quantity> = match (value, &like.unit) {
        (CodeValue::Seconds(seconds), Unit::Time(_) | Unit::Clock) => vec![like.unit.of(*seconds)],
        (CodeValue::Number(number), unit) => scales(unit)
            .into_iter()
            .filter_map(|scale| Some(Quantity::new(number.checked_div(scale)?, unit.clone())))
            .collect(),
        _ => Vec::new(),
    };
    let spread = Decimal::from(3);
    readings.into_iter().find(|reading| reading.base / spread <= like.base && like.base / spread <= reading.base)
}
