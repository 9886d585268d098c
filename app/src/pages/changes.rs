//! What a revision changed, and what a proposed change would.

use leptos::prelude::*;
use proviso_domain::{Changes, Fate, Impact, Requirement};
use proviso_records::DocumentHistory;

use super::documents::{revisions, with_rail};
use crate::parts::{Tone, badge, count, mono, text};
use crate::ui::paging::{Leaf, PAGE_SIZE};
use crate::ui::review::{place, spot};
use crate::ui::{column, each, heading, note, padded, panel, rows};
use crate::{Action, Outcome, Page, Screen};

pub fn changes(page: &Page, history: &DocumentHistory, revision: i64, changes: &Changes) -> AnyView {
    let actions = view! {
        <a class="button" href=page.api(&format!("documents/{}/revisions/{revision}", history.id))>"Download"</a>
        {(revision != history.revisions[0].number).then(|| page.form(Action::RestoreRevision, &history.id).with("revision", revision).only_button("Restore this revision", ""))}
        {page.link_button(Screen::Document(history.id.clone()), "Open the document", "")}
    };
    let body = view! {
        <div class="stack">
            {heading(format!("What revision {revision} changed"), text(&history.name), actions.into_any())}
            {listed(page, changes, "No requirement changed, and nothing was reopened.")}
        </div>
    };
    with_rail(body.into_any(), vec![revisions(page, history)])
}

pub fn impact(page: &Page) -> AnyView {
    let form = page.form(Action::PreviewChange, "");
    let how = "Paste sentences as they would read, or a change-log entry. Write ~~a sentence~~ to remove it. Nothing is saved.";
    let form = form.stacked(vec![form.textarea("Proposed change", "text", ""), note(how)], "Preview");
    column(vec![heading("Preview a change", (), ()), padded_panel(form), foreseen(page).into_any()])
}

fn padded_panel(body: AnyView) -> AnyView {
    view! { <section class="panel">{padded(body)}</section> }.into_any()
}

/// The result of the preview that was just asked for.
pub(super) fn foreseen(page: &Page) -> Option<AnyView> {
    let Outcome::Foreseen(changes) = &page.draft.as_ref()?.outcome else { return None };
    let tests = changes.impact.iter().map(|rule| rule.tests.len()).sum();
    let functions = std::collections::BTreeSet::from_iter(changes.impact.iter().flat_map(|rule| &rule.functions)).len();
    let reach = format!(
        "It would reach {}, {} and {}.",
        count(changes.impact.len(), "rule"),
        count(tests, "test"),
        count(functions, "function")
    );
    let nothing = "No requirement would change. To change one, paste its whole sentence with the new words in it.";
    Some(view! { <div class="stack" role="status"><h2>{reach}</h2>{listed(page, changes, nothing)}</div> }.into_any())
}

fn listed(page: &Page, changes: &Changes, nothing: &str) -> AnyView {
    let Changes { added, changed, removed, superseded, impact } = changes;
    let line = |class: &'static str, words: AnyView| view! { <p class=class>{words}</p> };
    let diff = |old: Option<AnyView>, new: Option<AnyView>, it: &Requirement| {
        let source = place(page, page.snapshot.requirement(&it.id).and_then(spot), &it.place.document, &it.place.at);
        let lines = view! { {old.map(|old| line("removed", old))}{new.map(|new| line("added", new))} };
        view! { <div class="grow diff">{lines}<small>{source}</small></div> }.into_any()
    };
    let pair = |(old, new): &(Requirement, Requirement)| {
        diff(Some(stress(&old.quote, &new.quote)), Some(stress(&new.quote, &old.quote)), new)
    };
    // A preview has no address to turn to, so it is shown whole.
    let longest =
        [added.len(), changed.len(), removed.len(), superseded.len(), impact.len()].into_iter().max().unwrap_or(0);
    let leaf = Leaf::sized(
        page.filter.page().unwrap_or(0),
        if page.draft.is_some() { longest.max(1) } else { PAGE_SIZE },
        longest,
    );
    let overridden =
        |(old, note): &(Requirement, Requirement)| diff(Some(text(&old.quote)), Some(text(&note.quote)), note);
    view! {
        {group("Changed", changed, leaf, pair)}
        {group("Superseded", superseded, leaf, overridden)}
        {group("Rules that rest on it", impact, leaf, |rule| reached(page, rule))}
        {group("Added", added, leaf, |it| diff(None, Some(text(&it.quote)), it))}
        {group("Removed", removed, leaf, |it| diff(Some(text(&it.quote)), None, it))}
        {leaf.pager(page)}
        {(*changes == Changes::default()).then(|| note(nothing))}
    }
    .into_any()
}

fn group<T>(title: &str, items: &[T], leaf: Leaf, row: impl Fn(&T) -> AnyView) -> Option<AnyView> {
    let shown = Vec::from_iter(items.iter().take(leaf.range().end).skip(leaf.range().start).map(row));
    (!shown.is_empty()).then(|| panel(title, text(items.len()), rows(shown)))
}

fn reached(page: &Page, impact: &Impact) -> AnyView {
    let link = |is_there: bool, screen, name: &str| if is_there { page.link(screen, name) } else { text(name) };
    let tests = each(&impact.tests, |test| {
        let name = link(
            page.snapshot.scenario(&test.scenario).is_some(),
            Screen::Scenarios(Some(test.scenario.clone())),
            &test.name,
        );
        view! { <li>"Test: "{name}{test.has_oracle.then_some(", whose oracle reopens")}</li> }.into_any()
    });
    let functions = each(&impact.functions, |function| view! { <li>"Function: "{mono(function)}</li> }.into_any());
    view! {
        <div class="grow">
            {link(page.snapshot.rule(&impact.rule).is_some(), Screen::Rules(Some(impact.rule.clone())), &impact.name)}
            <p>{impact.example.clone()}</p>
            <ul class="muted">{functions}{tests}</ul>
        </div>
        {badge(if impact.fate == Fate::Rewritten { Tone::Accent } else { Tone::Warn }, impact.fate.name())}
    }
    .into_any()
}

/// Picks out the words of `quote` that `other` lacks.
fn stress(quote: &str, other: &str) -> AnyView {
    each(quote.split_inclusive(' '), |word| {
        if other.split(' ').any(|known| known == word.trim_end()) {
            text(word)
        } else {
            view! { <b>{word.to_owned()}</b> }.into_any()
        }
    })
}
