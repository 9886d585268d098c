//! Forms that narrow a list. They are sent as a query, so the address keeps what they ask for.

use html_escape::{encode_double_quoted_attribute, encode_text};
use leptos::prelude::*;
use proviso_records::Filter;

use crate::Page;

/// Each option is a value and its words. A project can have thousands, which is too many to build as views.
pub fn select<'a>(
    label: &'static str,
    name: &'static str,
    options: impl IntoIterator<Item = (&'a str, &'a str)>,
    chosen: &str,
) -> AnyView {
    let mut html = String::new();
    for (value, words) in options {
        let end = if value == chosen { "\" selected>" } else { "\">" };
        html.extend([
            "<option value=\"",
            &encode_double_quoted_attribute(value),
            end,
            &encode_text(words),
            "</option>",
        ]);
    }
    view! { <label><span>{label}</span><select name=name aria-label=label inner_html=html></select></label> }.into_any()
}

pub fn picker<'a>(
    page: &Page,
    label: &'static str,
    name: &'static str,
    values: impl IntoIterator<Item = &'a str>,
) -> AnyView {
    select(label, name, [("", "All")].into_iter().chain(values.into_iter().map(|it| (it, it))), page.filter.get(name))
}

pub fn functionalities(page: &Page) -> impl Iterator<Item = (&str, &str)> {
    page.snapshot.knowledge.functionalities.iter().map(|it| (it.id.as_str(), it.name.as_str()))
}

/// Words, a document and a functionality, and then the pickers that the screen adds.
pub fn requirement_filters(page: &Page, pickers: Vec<AnyView>) -> AnyView {
    let (filter, documents) = (&page.filter, &page.snapshot.documents);
    let clear = view! { <a class="button" href=page.filtered(&page.screen, &Filter::default())>"Clear"</a> };
    view! {
        <form class="inline filters" role="search" aria-label="Filters" action=page.href(&page.screen)>
            <label><span>"Words"</span><input name="q" value=filter.get("q").to_owned() data-key="f" /></label>
            {(documents.len() > 1).then(|| picker(page, "Document", "document", documents.iter().map(|it| it.name.as_str())))}
            {select("Functionality", "functionality", [("", "All")].into_iter().chain(functionalities(page)), filter.get("functionality"))}
            {pickers}
            <button>"Show"</button>
            {filter.narrows().then_some(clear)}
        </form>
    }
    .into_any()
}
