//! Who changed what, and the way back.

use leptos::prelude::*;
use proviso_records::{Change, Difference};
use serde_json::Value;

use crate::parts::mono;
use crate::ui::paging::{Leaf, PAGE_SIZE};
use crate::ui::{ago, column, each, empty, heading, link_row, note, padded, panel, rows};
use crate::{Action, Page, Screen};

/// What Proviso works out by itself says nothing of what a person did.
const DERIVED: [&str; 5] = ["basis", "spans", "evidence", "subject", "defaults"];

pub fn history(page: &Page, changes: &[Change], total: usize) -> AnyView {
    if total == 0 {
        return column(vec![empty(
            "No changes yet",
            "Each upload, edit and decision appears here, with who made it.",
            (),
        )]);
    }
    let row = |change: &Change| {
        let about = change.deed.topic.as_ref().and_then(|topic| page.snapshot.describe(topic)).map(|(title, _)| title);
        let href = page.href(&Screen::Change(change.number));
        view! { {link_row(href, sentence(change), about)}<span class="muted">{ago(change.created_at)}</span> }
            .into_any()
    };
    let list = view! { <div class="panel">{rows(changes.iter().map(row).collect())}</div> };
    column(vec![list.into_any(), Leaf::of(page, total).pager(page)])
}

fn sentence(change: &Change) -> String {
    format!("{} {}", change.author, change.deed.summary)
}

/// `differences` has one more than is shown, if there are more.
pub fn change(page: &Page, change: &Change, differences: &[Difference]) -> AnyView {
    let deed = &change.deed;
    let about =
        deed.topic.as_ref().and_then(|it| Some(page.link(Screen::of(it.clone()), page.snapshot.describe(it)?.0)));
    let details = view! { <span>{format!("Change {}", change.number)}</span>{ago(change.created_at)}{about} };
    let form = deed.duties.iter().fold(page.form(Action::Restore, change.number), |form, duty| page.gated(form, *duty));
    let advice = match deed.duties.is_empty() {
        true => "This change is only on record. A document's earlier revisions can be restored from its own page.",
        false => {
            "Restoring puts each item below back as it was, over any later edit of it. That can be restored in turn."
        }
    };
    let restore = (!deed.duties.is_empty()).then(|| form.only_button("Restore what it replaced", ""));
    column(vec![
        heading(sentence(change), details.into_any(), restore),
        note(advice),
        each(differences.iter().take(PAGE_SIZE), difference),
        (differences.len() > PAGE_SIZE)
            .then(|| note(format!("It changed more than these {PAGE_SIZE} items.")))
            .into_any(),
    ])
}

fn difference(Difference { kind, id, before, after }: &Difference) -> AnyView {
    let [before, after] = [before, after].map(|json| {
        let mut lines = Vec::new();
        flatten("", &json.as_deref().and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default(), &mut lines);
        lines
    });
    let only = |own: &[String], other: &[String], class: &'static str| {
        Vec::from_iter(
            own.iter().filter(|line| !other.contains(line)).map(|line| view! { <p class=class>{line.clone()}</p> }),
        )
    };
    let (removed, added) = (only(&before, &after, "removed"), only(&after, &before, "added"));
    let is_shown = !removed.is_empty() || !added.is_empty();
    let body = view! { <div class="diff">{removed}{added}</div> };
    is_shown.then(|| panel(format!("In the {kind}"), mono(id), padded(body.into_any()))).into_any()
}

fn flatten(name: &str, value: &Value, lines: &mut Vec<String>) {
    match value {
        Value::Null => {}
        Value::Array(items) => items.iter().for_each(|item| flatten(name, item, lines)),
        Value::Object(fields) => {
            for (key, value) in fields.iter().filter(|(key, _)| !DERIVED.contains(&key.as_str())) {
                flatten(format!("{name} {key}").trim_start(), value, lines);
            }
        }
        plain => {
            let shown = plain.as_str().map_or_else(|| plain.to_string(), |text| text.trim().to_owned());
            lines.push(if name.is_empty() { shown } else { format!("{name}: {shown}") });
        }
    }
}
