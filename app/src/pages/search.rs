//! Search across everything in a project.

use leptos::prelude::*;
use proviso_records::{Filter, Topic};

use crate::parts::count;
use crate::ui::paging::Leaf;
use crate::ui::{column, each, empty, heading, link_row, note, panel, rows};
use crate::{Page, Screen};

/// Of each kind, until that kind alone is asked for.
const SHOWN: usize = 10;

pub fn search(page: &Page, query: &str) -> AnyView {
    let found = if query.is_empty() { Vec::new() } else { page.snapshot.search(query) };
    if found.is_empty() {
        let explanation = "Search looks for all your words in requirements, functionalities, rules, terms, questions, bindings, scenarios and findings.";
        return column(vec![empty("Nothing found", explanation, ())]);
    }
    let row = |topic: &&Topic| {
        let (title, detail) = page.snapshot.describe(topic)?;
        Some(link_row(page.href(&Screen::of((*topic).clone())), title, [detail]))
    };
    let kinds =
        found.chunk_by(|a, b| a.parts().0 == b.parts().0).filter(|hits| page.filter.admits("only", hits[0].parts().0));
    let panels = each(kinds, |hits| {
        let (kind, leaf) = (hits[0].parts().0, Leaf::of(page, hits.len()));
        let list = |hits: &[&Topic]| rows(hits.iter().filter_map(row).collect());
        if page.filter.narrows() || hits.len() <= SHOWN {
            return view! { {panel(count(hits.len(), kind), (), list(&hits[leaf.range()]))}{leaf.pager(page)} }
                .into_any();
        }
        let all =
            view! { <a href=page.filtered(&page.screen, &Filter::default().with("only", kind))>"See them all"</a> };
        panel(count(hits.len(), kind), all.into_any(), list(&hits[..SHOWN]))
    });
    column(vec![heading(format!("“{query}”"), note(count(found.len(), "result")), ()), panels])
}
