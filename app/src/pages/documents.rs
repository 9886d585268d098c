//! The Documents screen: the list, and each document's marked-up text.

use leptos::prelude::*;
use proviso_domain::{Document, Figure, QuestionKind, Requirement};
use proviso_records::DocumentHistory;

use super::changes::foreseen;
use super::intake::ways_in;
use crate::islands::QuotePicker;
use crate::parts::{count, text};
use crate::ui::document::{Part, marked, passage_anchor, why_unread};
use crate::ui::form::drop_zone;
use crate::ui::paging::PAGE_SIZE;
use crate::ui::review::requirement_quote;
use crate::ui::{ago, column, disclosure, each, empty, link_row, note, padded, panel, rows};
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
        let actions =
            view! { <div class="actions">{page.link_button(Screen::Impact, "Preview a change", "small")}{again}</div> };
        panel(count(documents.len(), "document"), actions, rows(documents.iter().map(row).collect()))
    };
    column([list].into_iter().chain(conflicts(page)).chain(ways_in(page)).collect())
}

/// A requirement's class and tooltip in a document.
pub(super) fn look(requirement: &Requirement) -> (&'static str, String) {
    let review = &requirement.review;
    let (class, state) = match &requirement.superseded_by {
        _ if review.is_rejected() => ("struck", "rejected".to_owned()),
        _ if review.stale.is_some() => ("warn", "stale".to_owned()),
        Some(later) => ("neutral", format!("superseded by {later}")),
        None => ("accent", review.label().into()),
    };
    (class, format!("{}, {state}", requirement.id))
}

pub fn document(page: &Page, part: &Part<'_>) -> AnyView {
    let Part { history, document, definitions: knowledge, .. } = part;
    let text = marked(page, part, look);
    let add = page.form(Action::AddRequirement, &history.name);
    let revise = page.form(Action::Upload, &history.id);
    let fields = view! {
        {drop_zone("New revision", "In any format, with its pictures")}
        <div class="actions"><button>"Upload"</button><button name="intent" value="preview">"Preview"</button></div>
    };
    let remove = page.form(Action::RemoveDocument, &history.id);
    let removal = note("Its requirements and rules go. What people edited or approved is kept, and marked stale.");
    let delete = page.form(Action::DeleteDocument, &history.id);
    let deletion = vec![
        note(
            "As with removing it, but its files and revisions go for good. Quotes stay in past runs, releases and the history.",
        ),
        delete.input("Type its name", "name", "", ""),
    ];
    let found = count(requirements_in(page, &history.name), "requirement");
    let defining = count(knowledge.len(), "sentence");
    let summary = view! {
        <p><span class="mark accent">{found}</span>" found."</p>
        {(!knowledge.is_empty()).then(|| view! { <p><span class="mark knowledge">{defining}</span>" of domain knowledge."</p> })}
        <p>"The dimmed text is background."</p>
        <p class="muted with-islands">"Select a sentence to add one that was missed."</p>
        <a class="button" href=page.filtered(&Screen::Beside(history.id.clone()), &page.filter)>"Beside the knowledge"</a>
    };
    let rail = vec![
        panel(&history.name, (), padded(summary.into_any())),
        unread_figures(page, document).into_any(),
        revisions(page, history),
        add.folded("Add a missed requirement", vec![add.textarea("Its words, as they stand", "quote", "")], "Add"),
        disclosure(
            "Upload a new revision",
            revise.draft.is_some(),
            padded(revise.view("stack tight", fields.into_any())),
        ),
        remove.folded("Remove", vec![removal], "Remove this document"),
        delete.folded("Delete", deletion, "Delete for good"),
    ];
    let document_name = history.name.clone();
    view! { {with_rail(foreseen(page).unwrap_or(text), rail)}<QuotePicker document_name /> }.into_any()
}

pub(super) fn with_rail(body: AnyView, rail: Vec<AnyView>) -> AnyView {
    view! { <div class="pane"><div class="railed">{body}<aside class="stack tight">{rail}</aside></div></div> }
        .into_any()
}

pub(super) fn revisions(page: &Page, history: &DocumentHistory) -> AnyView {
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

/// The questions that two documents answer differently, each with both quotes.
fn conflicts(page: &Page) -> Option<AnyView> {
    let conflicts =
        page.snapshot.questions.iter().filter(|it| it.kind == QuestionKind::Conflict).filter_map(|question| {
            let quoted = Vec::from_iter(
                question
                    .requirements
                    .iter()
                    .filter_map(|id| page.snapshot.requirement(id))
                    .filter(|it| !it.is_answer()),
            );
            quoted.iter().find(|other| other.place.document != quoted[0].place.document)?;
            let quotes = each(quoted, |it| requirement_quote(page, it));
            let decide = page.link_button(Screen::Questions(Some(question.id.clone())), "Decide", "small");
            Some(view! { <div class="grow stack tight">{quotes}</div>{decide} }.into_any())
        });
    let conflicts = Vec::from_iter(conflicts.take(PAGE_SIZE));
    (!conflicts.is_empty()).then(|| panel("Where documents disagree", text(conflicts.len()), rows(conflicts)))
}

fn unread_figures(page: &Page, document: &Document) -> Option<AnyView> {
    let unread = document.figures().into_iter().filter(|figure| figure.description.text.is_empty()).map(|figure| {
        let Figure { caption, description, .. } = figure;
        let name = if caption.is_empty() { format!("Figure at {}", description.at) } else { caption.clone() };
        link_row(format!("#{}", passage_anchor(description.id)), name, [why_unread(page, figure)])
    });
    let unread = Vec::from_iter(unread);
    (!unread.is_empty()).then(|| panel("Unread figures", text(unread.len()), rows(unread)))
}

fn requirements_in(page: &Page, document: &str) -> usize {
    page.snapshot.counts_in(document).values().sum()
}
