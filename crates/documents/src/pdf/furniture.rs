//! Removes what belongs to the page and not to the text: running headers and footers, page numbers and line numbers.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::lines::{Fragment, Line};
use super::page::Page;

/// The share of a page's height, at each end, in which headers and footers stand.
const MARGIN: f64 = 0.15;
/// The share in which no body text does.
const EDGE: f64 = 0.06;

static NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[0-9]+").unwrap());
static PAGE_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^(?:[-–— ]*(?:\d{1,4}|[ivx]{1,5})[-–— ]*|\d+ ?(?:/|of) ?\d+|第 ?\d+ ?页.{0,12})$|(?:^|[|·–-] )page \d+(?: ?(?:of|/) ?\d+)?$").unwrap()
});

/// `size` is that of the body text.
pub fn remove(pages: &mut [Page], size: f64) {
    let mut lines = pages.iter_mut().map(|page| Line::all(std::mem::take(&mut page.fragments))).collect_vec();
    let outer = pages.iter().zip(&lines).map(|(page, lines)| outer(page, lines)).collect_vec();
    for (at, (page, lines)) in pages.iter_mut().zip(&mut lines).enumerate() {
        let is_running = |own: &Outer| {
            let mut near = (at.saturating_sub(2)..outer.len().min(at + 3)).filter(|other| *other != at);
            near.any(|other| outer[other].iter().any(|twin| own.is_twin(twin, other as i64 - at as i64)))
        };
        let furniture = outer[at].iter().filter(|own| {
            let line = &lines[own.index];
            let at_edge = line.bounds.bottom < EDGE * page.height || line.bounds.top > (1.0 - EDGE) * page.height;
            let is_numbered = line.fragments.iter().any(|it| PAGE_NUMBER.is_match(&it.text()));
            let stands_apart = own.gap > 0.7
                && (line.fragments.len() == 1 || line.size < size || own.text.to_lowercase().contains("page"));
            line.size < 1.15 * size
                && (is_running(own) || is_numbered && stands_apart || at_edge && (line.size < size || own.gap > 2.0))
        });
        for index in furniture.map(|own| own.index).sorted().rev().collect_vec() {
            lines.remove(index);
        }
        remove_line_numbers(lines);
        page.fragments = lines.drain(..).flat_map(|line| line.fragments).collect();
    }
}

/// One of a page's first or last lines.
struct Outer {
    index: usize,
    top: f64,
    text: String,
    /// To the nearest other line, as a share of its size.
    gap: f64,
}

fn outer(page: &Page, lines: &[Line]) -> Vec<Outer> {
    let ends = lines.iter().enumerate().filter(|(index, line)| {
        *index < 3 && line.bounds.top < MARGIN * page.height
            || index + 3 >= lines.len() && line.bounds.bottom > (1.0 - MARGIN - 0.05) * page.height
    });
    let ends = ends.map(|(index, line)| {
        let gaps = [
            index.checked_sub(1).map(|above| line.gap_under(&lines[above])),
            lines.get(index + 1).map(|below| below.gap_under(line)),
        ];
        let gap = gaps.into_iter().flatten().reduce(f64::min).unwrap_or(1.0);
        Outer { index, top: line.bounds.top, text: line.text(), gap }
    });
    ends.collect()
}

impl Outer {
    /// The same words in the same place, with numbers that stay or that count the pages.
    fn is_twin(&self, other: &Self, pages_on: i64) -> bool {
        let numbers =
            |text: &str| NUMBER.find_iter(text).map(|it| it.as_str().parse::<i64>().unwrap_or(0)).collect_vec();
        (self.top - other.top).abs() < 3.0
            && NUMBER.split(&self.text).eq(NUMBER.split(&other.text))
            && numbers(&self.text).into_iter().zip(numbers(&other.text)).all(|(a, b)| a == b || b - a == pages_on)
    }
}

/// Contracts and transcripts count their lines in the left margin.
fn remove_line_numbers(lines: &mut [Line]) {
    let number = |fragment: &Fragment| fragment.text().parse::<u32>().ok();
    let numbers = lines.iter().filter_map(|line| number(&line.fragments[0])).collect_vec();
    let counts_up = numbers.iter().tuple_windows().all(|(a, b)| b.checked_sub(*a) == Some(1));
    if counts_up && numbers.len() >= 10 && numbers.len() * 5 >= lines.len() * 4 {
        for line in lines.iter_mut().filter(|line| number(&line.fragments[0]).is_some()) {
            line.fragments.remove(0);
        }
    }
}
