//! What has been said of an item and done to it, under its page.

use leptos::prelude::*;
use proviso_records::{Change, Comment, Duty};

use super::{ago, section};
use crate::{Action, Page, Screen};

pub fn activity(page: &Page) -> AnyView {
    let Some(topic) = page.screen.topic().filter(|_| !page.is_missing()) else { return ().into_any() };
    let changes = page.activity.changes.iter().map(|it| (it.created_at, change(page, it)));
    let mut events =
        Vec::from_iter(changes.chain(page.activity.comments.iter().map(|it| (it.created_at, comment(page, it)))));
    events.sort_by_key(|(at, _)| *at);
    let form = page.may(Duty::Discuss).then(|| {
        let (kind, id) = topic.parts();
        let form = page.form(Action::Comment, id).with("kind", kind);
        form.stacked(
            vec![form.textarea("Comment; name a member with @ and the start of their address", "comment", "")],
            "Comment",
        )
    });
    if events.is_empty() && form.is_none() {
        return ().into_any();
    }
    let events = Vec::from_iter(events.into_iter().map(|(_, event)| event));
    section("Activity", view! { <div class="activity stack tight" id="activity">{events}{form}</div> }.into_any())
}

fn change(page: &Page, change: &Change) -> AnyView {
    let summary = page.link(Screen::Change(change.number), &change.deed.summary);
    view! { <p class="muted"><b>{change.author.clone()}</b>" "{summary}" · "{ago(change.created_at)}</p> }.into_any()
}

fn comment(page: &Page, comment: &Comment) -> AnyView {
    let remove = (comment.is_by(&page.caller) || page.may(Duty::Manage)).then(|| {
        let button = page.form(Action::RemoveComment, &comment.id).only_button("Remove for good", "small");
        view! { <details class="confirm"><summary>"Remove"</summary>{button}</details> }
    });
    view! {
        <article class="panel comment">
            <header><span><b>{comment.author.clone()}</b>" "<span class="muted">{ago(comment.created_at)}</span></span>{remove}</header>
            <p class="padded">{comment.text.clone()}</p>
        </article>
    }
    .into_any()
}
