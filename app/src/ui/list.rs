//! A list beside the item that is selected in it.

use leptos::prelude::*;
use proviso_domain::Review;
use proviso_records::{Duty, Topic, Words};

use super::activity::activity;
use super::icon::{self, icon};
use super::paging::{Leaf, PAGE_SIZE};
use super::review::state;
use super::{each, note};
use crate::parts::Tone;
use crate::{Action, Page, Screen};

pub struct Entry {
    pub screen: Screen,
    /// Neighbours with the same group share a heading.
    pub group: String,
    pub title: String,
    pub detail: String,
    /// The colour of its dot, and the same in words.
    pub state: (Tone, String),
}

pub struct List<'a, T> {
    pub noun: &'static str,
    pub items: &'a [T],
    pub selected: Option<usize>,
    /// Only those that are shown or searched are made.
    pub entry: &'a dyn Fn(&T) -> Entry,
}

impl Entry {
    pub fn reviewed(screen: Screen, title: impl ToString, detail: impl ToString, review: &Review) -> Self {
        Self {
            screen,
            group: String::new(),
            title: title.to_string(),
            detail: detail.to_string(),
            state: state(review),
        }
    }

    fn has(&self, words: &Words) -> bool {
        words.are_in(&[&*self.group, &self.title, &self.detail, &self.state.1].join(" ").to_lowercase())
    }
}

impl<T> List<'_, T> {
    pub fn beside(&self, page: &Page, detail: Vec<AnyView>) -> AnyView {
        let (query, filter) = (page.filter.get("q"), page.filter.unpaged());
        let mut places = Vec::from_iter(0..self.items.len());
        if !query.is_empty() {
            let words = Words::of(query);
            places.retain(|at| (self.entry)(&self.items[*at]).has(&words));
        }
        let entry = |at: usize| Some((self.entry)(&self.items[*places.get(at)?]));
        let at = self.selected.and_then(|selected| places.binary_search(&selected).ok());
        let leaf = Leaf::sized(page.filter.page().unwrap_or(at.unwrap_or(0) / PAGE_SIZE), PAGE_SIZE, places.len());
        let shown = Vec::from_iter(leaf.range().filter_map(entry));

        let step = |to: Option<usize>, key: &'static str, label: &'static str, path| {
            let href = to.and_then(entry).map(|entry| page.filtered(&entry.screen, &filter));
            let title = format!("{label} ({key})");
            // Without an address it is no link, unless its role says so.
            let disabled = href.is_none().then_some("true");
            view! { <a class="step" role="link" aria-disabled=disabled href=href data-key=key title=title aria-label=label>{icon(path)}</a> }
        };
        let position = at.map_or(places.len().to_string(), |at| format!("{} of {}", at + 1, places.len()));
        let groups = each(shown.chunk_by(|a, b| a.group == b.group), |group| {
            let heading = (!group[0].group.is_empty()).then(|| view! { <h3>{group[0].group.clone()}</h3> });
            view! { {heading}{each(group, |entry| row(page, entry, page.filtered(&entry.screen, &filter)))} }.into_any()
        });
        view! {
            <div class="split">
                <nav class="list" aria-label=self.noun>
                    <header>
                        <form action=page.href(&page.screen)>
                            <input name="q" value=query.to_owned() placeholder="Filter" aria-label="Filter by words or state" data-key="f" />
                        </form>
                        <span>{position}</span>
                        {step(at.and_then(|at| at.checked_sub(1)), "k", "Previous", icon::UP)}
                        {step(Some(at.map_or(0, |at| at + 1)), "j", "Next", icon::DOWN)}
                    </header>
                    <div class="entries">{groups}{shown.is_empty().then(|| note("None has all of these words."))}</div>
                    <footer>{leaf.pager(page)}{approve_listed(page, &shown)}</footer>
                </nav>
                <div class="pane"><div class="detail stack">{detail}{activity(page)}</div></div>
            </div>
        }
        .into_any()
    }
}

fn row(page: &Page, entry: &Entry, href: String) -> AnyView {
    let (tone, state) = entry.state.clone();
    view! {
        <a href=href aria-current=(entry.screen == page.screen).then_some("true")>
            <span class=format!("dot {}", tone.class()) role="img" title=state.clone() aria-label=state></span>
            <span class="title">{entry.title.clone()}</span>
            <small>{entry.detail.clone()}</small>
        </a>
    }
    .into_any()
}

/// A stale item is left out, because it deserves a look of its own.
fn approve_listed(page: &Page, shown: &[Entry]) -> Option<AnyView> {
    let proposed = shown.iter().filter(|entry| entry.state.1 == "proposed").filter_map(|entry| entry.screen.topic());
    let proposed = Vec::from_iter(proposed);
    let [Topic::Item(first), _, ..] = &proposed[..] else { return None };
    let form = page.form(Action::Bulk, "").with("kind", first.parts().0).with("intent", "approved");
    let form = proposed.iter().fold(form, |form, topic| form.with("item", topic.parts().1));
    page.may(Duty::of_item(first)).then(|| form.only_button(&format!("Approve these {}", proposed.len()), "small"))
}
