//! An item's state of review, the buttons that change it, and the quotes that it rests on.

use leptos::prelude::*;
use proviso_domain::{Author, Certainty, Item, Position, Requirement, RequirementId, Review, ReviewState};

use super::document::anchor;
use super::paging::part_holding;
use super::{callout, heading, key};
use crate::parts::{Tone, badge};
use crate::{Action, Page, Screen};

pub fn state(review: &Review) -> (Tone, String) {
    let tone = match review.state {
        _ if review.stale.is_some() => Tone::Warn,
        ReviewState::Proposed => Tone::Neutral,
        ReviewState::Approved => Tone::Good,
        ReviewState::Rejected => Tone::Bad,
    };
    (tone, review.label().into())
}

/// How sure its author can be. A person needs no such word.
pub fn certainty<'p>(page: &'p Page, item: &Item, review: &Review) -> Option<&'p Certainty> {
    page.snapshot.certainties.get(item).filter(|_| review.author != Author::Person)
}

pub fn state_badge(review: &Review) -> AnyView {
    let (tone, word) = state(review);
    badge(tone, word)
}

/// The top of an item's page: its title, its state and the buttons to decide on it.
pub fn review_heading(
    page: &Page,
    title: impl ToString,
    item: Item,
    review: &Review,
    details: impl IntoAny,
) -> AnyView {
    let writer =
        page.activity.changes.iter().rfind(|it| !it.deed.is_decision).filter(|_| review.author == Author::Person);
    let author = format!("Written by {}", writer.map_or(review.author.label(), |it| &it.author));
    let sure = certainty(page, &item, review).map(|it| format!(", which is {}: {}", it.level.label(), it.reason));
    let details = view! { {state_badge(review)}<span>{author}{sure}</span>{details.into_any()} }.into_any();
    let stale = review.stale.as_ref().map(|why| callout(Tone::Warn, "Needs another look", why));
    view! { {heading(title, details, decide(page, item, review))}{stale} }.into_any()
}

fn decide(page: &Page, item: Item, review: &Review) -> AnyView {
    let duty = proviso_records::Duty::of_item(&item);
    let (kind, id) = item.parts();
    let buttons = if review.is_waiting() {
        view! {
            <button name="state" value="rejected" data-key="x">"Reject"{key("x")}</button>
            <button name="state" value="approved" data-key="a" class="primary">"Approve"{key("a")}</button>
        }
        .into_any()
    } else {
        view! { <button name="state" value="proposed">"Reopen"</button> }.into_any()
    };
    page.gated(page.form(Action::Decide, id), duty).with("kind", kind).view("actions", buttons)
}

pub fn requirement_quote(page: &Page, requirement: &Requirement) -> AnyView {
    quote(page, &requirement.id, &requirement.quote, &requirement.place.document, &requirement.place.at)
}

pub fn quote(page: &Page, id: &RequirementId, text: &str, document: &str, at: &Position) -> AnyView {
    let source = match page.snapshot.knowledge.answer_behind(id) {
        Some(answer) => page.link(Screen::Questions(Some(answer.question.id.clone())), "Answer to a question"),
        None => place(page, page.snapshot.requirement(id).and_then(spot), document, at),
    };
    view! {
        <figure class="quote">
            <blockquote>{text.to_owned()}</blockquote>
            <figcaption>
                {source}
                <a class="id" href=page.href(&Screen::Requirement(id.clone()))>{id.to_string()}</a>
            </figcaption>
        </figure>
    }
    .into_any()
}

/// The passage that a requirement begins in, and its anchor there.
pub fn spot(requirement: &Requirement) -> Option<(u32, String)> {
    Some((requirement.place.spans.first()?.passage, anchor(&requirement.id)))
}

/// A link to a place in a document, if the project has that document.
pub fn place(page: &Page, spot: Option<(u32, String)>, document: &str, at: &Position) -> AnyView {
    let known = page.snapshot.documents.iter().find(|known| known.name == document);
    let href = known.zip(spot).map(|(known, (passage, anchor))| {
        format!("{}#{anchor}", page.filtered(&Screen::Document(known.id.clone()), &part_holding(passage)))
    });
    view! { <a href=href>{at.cite(document)}</a> }.into_any()
}
