//! Other values for a literal, taken from what the focal function compares with.

use std::collections::BTreeSet;

use itertools::Itertools;
use jiff::ToSpan;
use jiff::civil::Date;
use proviso_domain::{CodeIndex, CodeValue, Decimal, Function};

/// The figures nearest to a value are the likeliest to be about it.
const MAX_FIGURES: usize = 8;
const LARGEST: i64 = 2_000_000_000;

#[derive(Default)]
pub struct Landmarks {
    figures: BTreeSet<Decimal>,
    pub texts: BTreeSet<String>,
}

impl Landmarks {
    pub fn of(index: &CodeIndex, functions: &[&Function]) -> Self {
        let constants =
            functions.iter().flat_map(|it| &it.uses.constants).filter_map(|symbol| index.constants.get(symbol));
        let mut landmarks = Self::default();
        for uses in functions.iter().map(|it| &it.uses).chain(constants.clone().map(|it| &it.uses)) {
            uses.figures.iter().for_each(|figure| landmarks.add(figure));
            landmarks.texts.extend(uses.texts.iter().cloned());
        }
        constants.filter_map(|it| it.value.as_ref()).for_each(|value| landmarks.add(value));
        // Exact decimals are often written as text.
        let quoted = functions.iter().flat_map(|it| it.listing.source.split('"').skip(1).step_by(2));
        landmarks.figures.extend(quoted.filter_map(|it| it.parse::<Decimal>().ok()));
        landmarks
    }

    fn add(&mut self, value: &CodeValue) {
        match value {
            CodeValue::Number(number) => _ = self.figures.insert(*number),
            CodeValue::Seconds(seconds) => {
                let counts = [60, 3600, 86_400].map(|unit| (seconds / Decimal::from(unit)).normalize());
                self.figures.extend(counts.into_iter().filter(|it| it.is_integer() && *it < Decimal::from(1000)));
            }
            _ => {}
        }
    }

    /// In the same form as `written`: whole if that is, and with its suffix.
    pub fn numbers(&self, written: &str) -> Vec<String> {
        let digits = written.trim_end_matches(['L', 'l', 'f', 'F', 'd', 'D', 'n']);
        let Ok(own) = digits.replace('_', "").parse::<Decimal>() else { return Vec::new() };
        let (step, size) = (Decimal::new(1, own.scale()), |it: Decimal| f64::try_from(it.abs()).unwrap_or(0.0).ln_1p());
        let nearest = self
            .figures
            .iter()
            .sorted_by(|a, b| (size(**a) - size(own)).abs().total_cmp(&(size(**b) - size(own)).abs()));
        let edges = nearest.take(MAX_FIGURES).flat_map(|it| [Some(*it), it.checked_sub(step), it.checked_add(step)]);
        let spread = [20, 5, 100, 1, 1000].map(|tenths| own.checked_mul(Decimal::new(tenths, 1)));
        let near =
            [Some(Decimal::ZERO), own.checked_add(step), own.checked_sub(step), own.checked_div(Decimal::ONE_HUNDRED)];
        let all = edges.chain(spread).chain(near).flatten().map(|it| it.round_dp(own.scale()));
        let all = all.filter(|it| *it != own && it.abs() < LARGEST.into()).unique();
        all.map(|it| format!("{it:.0$}{1}", own.scale() as usize, &written[digits.len()..])).collect()
    }

    /// A few, for a number that the test does not give.
    pub fn amounts(&self) -> Vec<String> {
        let whole = self
            .figures
            .iter()
            .filter(|it| it.is_integer() && **it > Decimal::ONE && **it < LARGEST.into())
            .collect_vec();
        let spread = (0..4).filter_map(|at| whole.get(at * whole.len() / 4)).map(|it| it.normalize().to_string());
        ["1", "500"].map(String::from).into_iter().chain(spread).unique().collect()
    }

    /// Either side of it, at each number of days that the code knows from it and from the test's other days, and where
    /// months and weeks end.
    pub fn days(&self, own: Date, others: &[Date]) -> Vec<Date> {
        let counts =
            self.figures.iter().filter_map(|it| i64::try_from(*it).ok()).filter(|days| (2..=400).contains(days));
        let counts = counts.take(MAX_FIGURES / 2).collect_vec();
        let starts = [own].into_iter().chain(others.iter().copied()).unique().take(3);
        let edges = starts
            .cartesian_product(counts)
            .flat_map(|(start, days)| [days, days + 1, -days, -days - 1].map(|it| (start, it)));
        let near = [1, -1, 45, -45, 365, -365, -1200, -2500, 2, 3, 4, 5, 6, 100].map(|days| (own, days));
        let moved = near.into_iter().chain(edges).filter_map(|(start, days)| start.checked_add(days.days()).ok());
        [own.last_of_month(), own.first_of_month()]
            .into_iter()
            .chain(moved)
            .filter(|it| *it != own)
            .unique()
            .take(32)
            .collect()
    }
}
