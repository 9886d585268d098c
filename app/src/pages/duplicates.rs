//! Requirements and functionalities that seem to be there twice.

use leptos::prelude::*;
use proviso_domain::{Duplicate, Item};
use proviso_records::{Duty, Topic};

use crate::parts::count;
use crate::ui::paging::Leaf;
use crate::ui::review::requirement_quote;
use crate::ui::{column, each, empty, heading, note, padded, side_by_side, small};
use crate::{Action, Page, Screen};

pub fn duplicates(page: &Page) -> AnyView {
    let all = &page.snapshot.duplicates;
    if all.is_empty() {
        let explanation =
            "Two requirements with the same words and figures appear here, and two functionalities of one name.";
        return column(vec![empty("No duplicates", explanation, ())]);
    }
    let leaf = Leaf::of(page, all.len());
    let advice = note("Each pair has the same words and figures. One that stands twice is counted and tested twice.");
    column(vec![
        heading(count(all.len(), "likely duplicate"), advice, ()),
        each(&all[leaf.range()], |it| pair(page, it)),
        leaf.pager(page),
    ])
}

fn pair(page: &Page, Duplicate(first, second): &Duplicate) -> AnyView {
    let (kind, later) = second.parts();
    let form = |id: String, intent| {
        page.gated(page.form(Action::Bulk, id), Duty::Curate).with("kind", kind).with("intent", intent)
    };
    let both = form(format!("keep {later}"), "approved").with("item", first.parts().1).with("item", later);
    let settle = match first {
        Item::Functionality(into) => page
            .form(Action::Merge, later)
            .with("into", into)
            .with("next", page.href(&page.screen))
            .only_button("Merge them", "small"),
        _ => form(format!("reject {later}"), "rejected").with("item", later).only_button("Reject the second", "small"),
    };
    let actions = view! { <div class="actions">{settle}{both.only_button("Keep both", "small")}</div> };
    view! { <section class="panel">{padded(view! { {side_by_side(side(page, first), side(page, second))}{actions} }.into_any())}</section> }
        .into_any()
}

fn side(page: &Page, item: &Item) -> AnyView {
    if let Item::Requirement(id) = item {
        return page.snapshot.requirement(id).map(|it| requirement_quote(page, it)).into_any();
    }
    let (name, intent) = page.snapshot.describe(&Topic::Item(item.clone())).unwrap_or_default();
    view! { <div>{page.link(Screen::of(item.clone()), name)}{small(intent)}</div> }.into_any()
}
