//! An item's state of review, the buttons that change it, and the quotes that it rests on.

use leptos::prelude::*;
use proviso_domain::{Author, Item, Knowledge, Position, Requirement, RequirementId, Review, ReviewState};

use super::document::anchor;
use super::{callout, heading, key};
use crate::parts::{Tone, badge};
use crate::{Action, Page, Screen};

const ANSWERED: &str = "Answer to a question";

pub fn state(review: &Review) -> (Tone, String) {
    let (tone, word) = match review.state {
        _ if review.stale.is_some() => (Tone::Warn, "stale"),
        ReviewState::Proposed => (Tone::Neutral, "proposed"),
        ReviewState::Approved => (Tone::Good, "approved"),
        ReviewState::Rejected => (Tone::Bad, "rejected"),
    };
    (tone, word.to_owned())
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
    let author = match review.author {
        Author::Engine => "Written by the engine",
        Author::Model => "Written by the model",
        Author::Person => "Written by a person",
    };
    let details = view! { {state_badge(review)}<span>{author}</span>{details.into_any()} }.into_any();
    let stale = review.stale.as_ref().map(|why| callout(Tone::Warn, "Needs another look", why));
    view! { {heading(title, details, decide(page, item, review))}{stale} }.into_any()
}

fn decide(page: &Page, item: Item, review: &Review) -> AnyView {
    let duty = proviso_records::Duty::of_item(&item);
    let (kind, id) = match item {
        Item::Requirement(id) => ("requirement", id.to_string()),
        Item::Functionality(id) => ("functionality", id.to_string()),
        Item::Term(name) => ("term", name),
        Item::Rule(id) => ("rule", id.to_string()),
        Item::Binding(id) => ("binding", id.to_string()),
        Item::Scenario(id) => ("scenario", id.to_string()),
    };
    let buttons = if review.state == ReviewState::Proposed || review.stale.is_some() {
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

/// Every item that rests on something that has changed, with the reason.
pub fn stale_items(knowledge: &Knowledge) -> Vec<(Item, &str)> {
    let Knowledge { requirements, functionalities, glossary, rules, bindings, scenarios, .. } = knowledge;
    (requirements.iter().map(|it| (Item::Requirement(it.id.clone()), &it.review)))
        .chain(functionalities.iter().map(|it| (Item::Functionality(it.id.clone()), &it.review)))
        .chain(glossary.iter().map(|it| (Item::Term(it.name.clone()), &it.review)))
        .chain(rules.iter().map(|it| (Item::Rule(it.id.clone()), &it.review)))
        .chain(bindings.iter().map(|it| (Item::Binding(it.id.clone()), &it.review)))
        .chain(scenarios.iter().map(|it| (Item::Scenario(it.id.clone()), &it.review)))
        .filter_map(|(item, review)| Some((item, review.stale.as_deref()?)))
        .collect()
}

pub fn requirement_quote(page: &Page, requirement: &Requirement) -> AnyView {
    quote(page, &requirement.id, &requirement.quote, &requirement.place.document, &requirement.place.at)
}

/// Where a requirement comes from, in words.
pub fn origin(requirement: &Requirement) -> String {
    if requirement.is_answer() { ANSWERED.into() } else { requirement.place.to_string() }
}

pub fn quote(page: &Page, id: &RequirementId, text: &str, document: &str, at: &Position) -> AnyView {
    let source = match page.snapshot.knowledge.answer_behind(id) {
        Some(answer) => page.link(Screen::Questions(Some(answer.question.id.clone())), ANSWERED),
        None => place(page, Some(anchor(id)), document, at),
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

/// A link to a place in a document, if the project has that document.
pub fn place(page: &Page, anchor: Option<String>, document: &str, at: &Position) -> AnyView {
    let known = page.snapshot.documents.iter().find(|known| known.name == document);
    let href =
        known.zip(anchor).map(|(known, anchor)| format!("{}#{anchor}", page.href(&Screen::Document(known.id.clone()))));
    view! { <a href=href>{at.cite(document)}</a> }.into_any()
}
