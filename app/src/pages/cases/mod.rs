//! The Cases screen: acceptance cases from the documents alone, under how much of the documents they cover.

mod coverage;
mod listing;

use leptos::prelude::*;
use proviso_domain::{Acceptance, CaseFilter, CaseFormat, CaseKind, Combine};

use super::knowledge::needs_documents;
use crate::parts::count;
use crate::ui::filters::{functionalities, select};
use crate::ui::{each, empty, heading, note};
use crate::{CaseQuery, Page, Screen};

const PAGE_SIZE: usize = 100;

pub fn cases(page: &Page, query: &CaseQuery, acceptance: &Acceptance) -> AnyView {
    if page.snapshot.knowledge.requirements.is_empty() {
        return needs_documents(page, "No cases yet");
    }
    let share = acceptance.share();
    let title = format!("{} of {} covered", share.covered, count(share.total, "business scenario"));
    let basis = note("A business scenario is one path through the rules. The cases come from the documents alone.");
    let picked = acceptance.picked(&query.filter);
    let (total, pages) = (picked.len(), picked.len().div_ceil(PAGE_SIZE));
    let query = &CaseQuery { page: query.page.min(pages.saturating_sub(1)), ..query.clone() };
    let listed = match picked.chunks(PAGE_SIZE).nth(query.page) {
        Some(shown) => view! {
            <div class="case-bar">{pager(page, query, total, true)}{downloads(page, query, total)}</div>
            {listing::listing(page, shown)}
            {(pages > 1).then(|| view! { <div class="case-bar">{pager(page, query, total, false)}</div> })}
        }
        .into_any(),
        None if query.filter == CaseFilter::default() => {
            let rules = page.link_button(Screen::Functionalities(None), "See the requirements", "primary");
            empty("No cases yet", "Cases come from rules. Open a requirement to write one.", rules)
        }
        None => empty("No case fits", "None passes all of these filters.", ()),
    };
    view! {
        <div class="pane">
            <div class="column stack acceptance">
                {heading(title, basis, ())}
                {coverage::coverage(page, query, acceptance)}
                {filters(page, query)}
                {listed}
            </div>
        </div>
    }
    .into_any()
}

fn filters(page: &Page, query: &CaseQuery) -> AnyView {
    let filter = &query.filter;
    let own = page.snapshot.functionality(&filter.functionality).map(|it| page.snapshot.rules_citing(&it.requirements));
    let rules = own.unwrap_or_else(|| page.snapshot.knowledge.rules.iter().collect());
    let rules =
        rules.into_iter().filter_map(|it| Some((it.id.as_str(), page.snapshot.rules.get(&it.id)?.name.as_str())));
    let (all, kinds) = (|| [("", "All")].into_iter(), CaseKind::ALL.map(|kind| (kind.label(), kind.label())));
    let combine = if query.combine == Combine::Full { "full" } else { "" };
    let cleared = Screen::Cases(CaseQuery { combine: query.combine, ..CaseQuery::default() });
    view! {
        <form class="inline case-filters" role="search" aria-label="Cases" action=page.href(&Screen::cases())>
            {select("Functionality", "functionality", all().chain(functionalities(page)), filter.functionality.as_str())}
            {select("Rule", "rule", all().chain(rules), filter.rule.as_str())}
            {select("Kind", "kind", all().chain(kinds), filter.kind.map_or("", CaseKind::label))}
            {select("Combinations", "combine", [("", "Pairwise"), ("full", "Full product")], combine)}
            <label><span>"Words"</span><input name="q" value=filter.words.clone() placeholder="Id, quote or value" /></label>
            <button>"Show"</button>
            {(*filter != CaseFilter::default()).then(|| page.link_button(cleared, "Clear", ""))}
        </form>
    }
    .into_any()
}

fn pager(page: &Page, query: &CaseQuery, total: usize, has_keys: bool) -> AnyView {
    if total <= PAGE_SIZE {
        return view! { <h3>{count(total, "case")}</h3> }.into_any();
    }
    let (first, last) = (query.page * PAGE_SIZE + 1, total.min((query.page + 1) * PAGE_SIZE));
    let turn = |to: Option<usize>, rel: &'static str, label: &'static str, key: &'static str| {
        let href = page.href(&Screen::Cases(CaseQuery { page: to?, ..query.clone() }));
        Some(view! { <a class="button small" rel=rel href=href data-key=has_keys.then_some(key)>{label}</a> })
    };
    view! {
        <div class="actions">
            <h3>{format!("{first}–{last} of {total} cases")}</h3>
            {turn(query.page.checked_sub(1), "prev", "Previous", "k")}
            {turn((last < total).then_some(query.page + 1), "next", "Next", "j")}
        </div>
    }
    .into_any()
}

/// Each holds every page of the cases that the filters pick.
fn downloads(page: &Page, query: &CaseQuery, total: usize) -> AnyView {
    let picked = CaseQuery { page: 0, ..query.clone() }.encoded();
    let formats = [
        (CaseFormat::Xlsx, "Excel"),
        (CaseFormat::Csv, "CSV"),
        (CaseFormat::TestRail, "TestRail"),
        (CaseFormat::Xray, "Xray"),
        (CaseFormat::Gherkin, "Gherkin"),
        (CaseFormat::Json, "JSON"),
    ];
    let links = each(formats, |(format, label)| {
        let (href, parts) = (page.api(&format!("cases/downloads/{}{picked}", format.name())), format.parts(total));
        each(1..=parts, |part| {
            let joint = if picked.is_empty() { '?' } else { '&' };
            let (href, label) = match parts {
                1 => (href.clone(), label.to_owned()),
                _ => (format!("{href}{joint}part={part}"), format!("{label} {part}/{parts}")),
            };
            view! { <a class="button small" href=href download>{label}</a> }.into_any()
        })
    });
    view! { <div class="actions" role="group" aria-label="Download"><span class="muted">"Download"</span>{links}</div> }
        .into_any()
}
