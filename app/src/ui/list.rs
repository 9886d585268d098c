//! A list beside the item that is selected in it.

use leptos::prelude::*;

use super::each;
use super::icon::{self, icon};
use crate::parts::Tone;
use crate::{Page, Screen};

pub struct Entry {
    pub screen: Screen,
    /// Neighbours with the same group share a heading.
    pub group: String,
    pub title: String,
    pub detail: String,
    /// The colour of its dot, and the same in words.
    pub state: (Tone, String),
}

pub fn with_list(page: &Page, noun: &'static str, entries: &[Entry], detail: Vec<AnyView>) -> AnyView {
    let at = entries.iter().position(|entry| entry.screen == page.screen);
    let step = |to: Option<usize>, key: &'static str, label: &'static str, path| {
        let href = to.and_then(|to| entries.get(to)).map(|entry| page.href(&entry.screen));
        let title = format!("{label} ({key})");
        // Without an address it is no link, unless its role says so.
        let disabled = href.is_none().then_some("true");
        view! { <a class="step" role="link" aria-disabled=disabled href=href data-key=key title=title aria-label=label>{icon(path)}</a> }
    };
    let position = match at {
        Some(at) => format!("{} of {}", at + 1, entries.len()),
        None => entries.len().to_string(),
    };
    let groups = each(entries.chunk_by(|a, b| a.group == b.group), |group| {
        let heading = (!group[0].group.is_empty()).then(|| view! { <h3>{group[0].group.clone()}</h3> });
        view! { {heading}{each(group, |entry| row(page, entry))} }.into_any()
    });
    view! {
        <div class="split">
            <nav class="list" aria-label=noun>
                <header>
                    <span>{position}</span>
                    {step(at.and_then(|at| at.checked_sub(1)), "k", "Previous", icon::UP)}
                    {step(Some(at.map_or(0, |at| at + 1)), "j", "Next", icon::DOWN)}
                </header>
                <div class="entries">{groups}</div>
            </nav>
            <div class="pane"><div class="detail stack">{detail}</div></div>
        </div>
    }
    .into_any()
}

fn row(page: &Page, entry: &Entry) -> AnyView {
    let (tone, state) = entry.state.clone();
    view! {
        <a href=page.href(&entry.screen) aria-current=(entry.screen == page.screen).then_some("true")>
            <span class=format!("dot {}", tone.class()) role="img" title=state.clone() aria-label=state></span>
            <span class="title">{entry.title.clone()}</span>
            <small>{entry.detail.clone()}</small>
        </a>
    }
    .into_any()
}
