//! The Documents screen: uploads, the marked-up text, and what each revision changed.

use leptos::prelude::*;
use proviso_domain::{Changes, Document, Place, Requirement};
use proviso_records::DocumentHistory;

use crate::islands::QuotePicker;
use crate::parts::{count, text};
use crate::ui::document::{anchor, marked};
use crate::ui::form::file_input;
use crate::ui::review::{place, state};
use crate::ui::{ago, column, each, empty, heading, note, padded, panel, rows};
use crate::{Action, Page, Screen};

pub fn documents(page: &Page) -> AnyView {
    let documents = &page.snapshot.documents;
    let row = |document: &DocumentHistory| {
        let latest = &document.revisions[0];
        view! {
            <div class="grow">
                <a class="covers" href=page.href(&Screen::Document(document.id.clone()))>{document.name.clone()}</a>
                <small>{count(requirements_in(page, &document.name), "requirement")}</small>
            </div>
            <span class="muted">{format!("Revision {}, ", latest.number)}{ago(latest.created_at)}</span>
        }
        .into_any()
    };
    let list = if documents.is_empty() {
        empty("No documents yet", "Upload the PRD. Proviso reads it at once, and marks what it promises.", ())
    } else {
        let again = page.form(Action::Analyse, "").only_button("Analyse again", "small");
        panel(count(documents.len(), "document"), again, rows(documents.iter().map(row).collect()))
    };
    column(vec![list, panel("Upload", (), padded(upload_form(page)))])
}

pub(super) fn upload_form(page: &Page) -> AnyView {
    view! {
        {page.form(Action::Upload, "").inline(file_input("Documents to upload", true), "Upload")}
        {note("Markdown or plain text. A file with a known name becomes its next revision.")}
    }
    .into_any()
}

pub fn document(page: &Page, history: &DocumentHistory, document: &Document, knowledge: &[Place]) -> AnyView {
    let text = marked(page, document, knowledge, |requirement| {
        let review = &requirement.review;
        let (class, state) = match &requirement.superseded_by {
            _ if review.is_rejected() => ("struck", "rejected".to_owned()),
            _ if review.stale.is_some() => ("warn", "stale".to_owned()),
            Some(later) => ("neutral", format!("superseded by {later}")),
            None => ("accent", state(review).1),
        };
        (class, format!("{}, {state}", requirement.id))
    });
    let add = page.form(Action::AddRequirement, &history.name);
    let revise = page.form(Action::Upload, &history.name);
    let remove = page.form(Action::RemoveDocument, &history.id);
    let removal = note("Its requirements and rules go. What people edited or approved is kept, and marked stale.");
    let found = count(requirements_in(page, &history.name), "requirement");
    let defining = count(knowledge.len(), "sentence");
    let summary = view! {
        <p><span class="mark accent">{found}</span>" found."</p>
        {(!knowledge.is_empty()).then(|| view! { <p><span class="mark knowledge">{defining}</span>" of domain knowledge."</p> })}
        <p>"The dimmed text is background."</p>
        <p class="muted with-islands">"Select a sentence to add one that was missed."</p>
    };
    let rail = vec![
        panel(&history.name, (), padded(summary.into_any())),
        revisions(page, history),
        add.folded("Add a missed requirement", vec![add.textarea("Its words, as they stand", "quote", "")], "Add"),
        revise.folded("Upload a new revision", vec![file_input("New revision", false)], "Upload"),
        remove.folded("Remove", vec![removal], "Remove this document"),
    ];
    let document_name = history.name.clone();
    view! { {with_rail(text, rail)}<QuotePicker document_name /> }.into_any()
}

pub(super) fn with_rail(body: AnyView, rail: Vec<AnyView>) -> AnyView {
    view! { <div class="pane"><div class="railed">{body}<aside class="stack tight">{rail}</aside></div></div> }
        .into_any()
}

fn revisions(page: &Page, history: &DocumentHistory) -> AnyView {
    let revisions = history.revisions.iter().map(|revision| {
        let href = page.href(&Screen::Changes(history.id.clone(), revision.number));
        view! {
            <a class="grow covers" href=href>{format!("Revision {}", revision.number)}</a>
            <span class="muted">{ago(revision.created_at)}</span>
        }
        .into_any()
    });
    panel("What changed", (), rows(revisions.collect()))
}

pub fn changes(page: &Page, history: &DocumentHistory, revision: i64, changes: &Changes) -> AnyView {
    let Changes { added, changed, removed } = changes;
    let source = |it: &Requirement| view! { <small>{place(page, Some(anchor(&it.id)), &it.place.document, &it.place.at)}</small> };
    let line = |class: &'static str, words: AnyView| view! { <p class=class>{words}</p> };
    let group =
        |title: &str, items: Vec<AnyView>| (!items.is_empty()).then(|| panel(title, text(items.len()), rows(items)));

    let changed = changed.iter().map(|(before, after)| {
        let (old, new) = (stress(&before.quote, &after.quote), stress(&after.quote, &before.quote));
        view! { <div class="grow diff">{line("removed", old)}{line("added", new)}{source(after)}</div> }.into_any()
    });
    let added = added
        .iter()
        .map(|it| view! { <div class="grow diff">{line("added", text(&it.quote))}{source(it)}</div> }.into_any());
    let removed =
        removed.iter().map(|it| view! { <div class="grow diff">{line("removed", text(&it.quote))}</div> }.into_any());
    let actions = view! {
        <a class="button" href=page.api(&format!("documents/{}/revisions/{revision}", history.id))>"Download"</a>
        {page.link_button(Screen::Document(history.id.clone()), "Open the document", "")}
    };
    let body = view! {
        <div class="stack">
            {heading(format!("What revision {revision} changed"), text(&history.name), actions.into_any())}
            {group("Changed", changed.collect())}
            {group("Added", added.collect())}
            {group("Removed", removed.collect())}
            {(*changes == Changes::default()).then(|| note("No requirement changed: only the background did."))}
        </div>
    };
    with_rail(body.into_any(), vec![revisions(page, history)])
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

fn requirements_in(page: &Page, document: &str) -> usize {
    let requirements = page.snapshot.knowledge.requirements.iter();
    requirements.filter(|it| it.place.document == document && !it.review.is_rejected()).count()
}
