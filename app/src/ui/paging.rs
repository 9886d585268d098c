//! No page grows with the project: a long list is shown a page at a time, or cut short with a way to the rest.

use std::ops::Range;

use leptos::prelude::*;
use proviso_records::Filter;

use super::note;
use crate::Page;

pub const PAGE_SIZE: usize = 50;
/// Of a document, in passages: about twenty printed pages.
const PART_SIZE: u32 = 400;

/// One page of a list.
#[derive(Clone, Copy)]
pub struct Leaf {
    /// From 0.
    pub number: usize,
    size: usize,
    total: usize,
}

impl Leaf {
    pub fn of(page: &Page, total: usize) -> Self {
        Self::sized(page.filter.page().unwrap_or(0), PAGE_SIZE, total)
    }

    pub fn sized(number: usize, size: usize, total: usize) -> Self {
        Self { number: number.min(total.saturating_sub(1) / size), size, total }
    }

    pub fn range(self) -> Range<usize> {
        self.number * self.size..self.total.min((self.number + 1) * self.size)
    }

    /// Nothing where the list has one page.
    pub fn pager(self, page: &Page) -> AnyView {
        let Range { start, end } = self.range();
        self.turner(page, format!("{}–{end} of {}", start + 1, self.total))
    }

    fn turner(self, page: &Page, position: String) -> AnyView {
        let turn = |to: Option<usize>, rel: &'static str, label: &'static str| {
            let href = page.filtered(&page.screen, &page.filter.at_page(to?));
            Some(view! { <a class="button small" rel=rel href=href>{label}</a> })
        };
        let next = (self.range().end < self.total).then_some(self.number + 1);
        let pager = || {
            view! {
                <div class="actions pager">
                    <span class="muted grow">{position}</span>
                    {turn(self.number.checked_sub(1), "prev", "Previous page")}
                    {turn(next, "next", "Next page")}
                </div>
            }
        };
        (self.total > self.size).then(pager).into_any()
    }
}

/// Under a list that shows its first page only.
pub fn rest(total: usize, whereabouts: &str) -> AnyView {
    (total > PAGE_SIZE).then(|| note(format!("And {} more, {whereabouts}.", total - PAGE_SIZE))).into_any()
}

/// The part of a document of this length that is asked for.
pub fn passages(filter: &Filter, length: u32) -> Range<u32> {
    let start = Leaf::sized(filter.page().unwrap_or(0), PART_SIZE as usize, length as usize).range().start as u32;
    start..start + PART_SIZE
}

pub fn part_holding(passage: u32) -> Filter {
    if passage < PART_SIZE { Filter::default() } else { Filter::default().at_page((passage / PART_SIZE) as usize) }
}

pub fn part_pager(page: &Page, length: u32) -> AnyView {
    let leaf = Leaf::sized(page.filter.page().unwrap_or(0), PART_SIZE as usize, length as usize);
    leaf.turner(page, format!("Part {} of {}", leaf.number + 1, length.div_ceil(PART_SIZE)))
}
