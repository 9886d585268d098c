//! What surrounds every page: the document, the sidebar and the top bar.

use leptos::prelude::*;

use super::form::{Form, refusal};
use super::icon::{self, icon};
use super::navigation::{self, Section, home_of, sections, tab_of};
use super::{each, key};
use crate::islands::{Palette, Shortcuts};
use crate::parts::textarea_html;
use crate::{Action, Assets, Page, Screen};

pub fn render(view: impl FnOnce() -> AnyView) -> String {
    // Islands keep their signals in an owner, even on the server.
    Owner::new().with(|| format!("<!DOCTYPE html>{}", view().to_html()))
}

pub fn html(assets: Assets, title: String, refreshes: bool, body: AnyView) -> AnyView {
    let Assets { base, has_islands } = assets;
    let refresh = || view! { <meta http-equiv="refresh" content="2" /> };
    view! {
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <title>{title}</title>
                <link rel="icon" href=format!("{base}/logo.svg") />
                <link rel="stylesheet" href=format!("{base}/app.css") />
                {has_islands.then(|| view! { <script type="module" src=format!("{base}/start.js")></script> })}
                {(refreshes && has_islands).then(|| view! { <noscript>{refresh()}</noscript> })}
                {(refreshes && !has_islands).then(refresh)}
            </head>
            <body>{body}</body>
        </html>
    }
    .into_any()
}

pub fn brand(assets: Assets) -> AnyView {
    let logo = format!("{}/logo.svg", assets.base);
    view! { <a class="brand" href="/" title="All projects"><img src=logo alt="" />"Proviso"</a> }.into_any()
}

pub fn project(page: &Page, body: AnyView) -> AnyView {
    let sections = sections(page);
    let home = home_of(&page.screen);
    let title = sections.iter().find(|section| section.home == home).map_or("Search", |section| section.label);
    let name = page.snapshot.project.name.clone();
    let words = if let Screen::Search(words) = &page.screen { words.clone() } else { String::new() };
    let links = each(&sections, |section| {
        view! {
            <a href=page.href(&section.home) aria-current=(section.home == home).then_some("page")>
                {icon(section.icon)}
                {section.label}
                {(section.waiting > 0).then(|| view! { <span class="count">{section.waiting}</span> })}
            </a>
        }
        .into_any()
    });
    let settings = page.caller.is_admin().then(|| view! { <a href="/settings">{icon(icon::SETTINGS)}"Settings"</a> });
    let account =
        page.caller.account().map(|own| view! { <a href="/account">{icon(icon::ACCOUNT)}{own.name.clone()}</a> });
    let bar = view! {
        <header class="bar"><h1>{title}</h1>{tabs(page)}<div class="actions">{run_control(page)}</div></header>
    };
    let body = view! {
        <a class="skip" href="#main">"Skip to the content"</a>
        <div class="app">
            <aside class="sidebar">
                {brand(page.assets)}
                <div class="project" title=name.clone()>{name.clone()}</div>
                <form class="search" role="search" action=page.href(&Screen::Search(String::new()))>
                    {icon(icon::SEARCH)}
                    <input name="q" value=words placeholder="Search" aria-label="Search" data-key="/" />
                    {key("/")}
                </form>
                <nav aria-label="Screens">{links}{settings}{account}</nav>
                {palette(page, &sections)}
            </aside>
            <main id="main">{bar}{stranded_draft(page)}{toast(page)}{body}</main>
        </div>
        <Shortcuts />
    };
    // Reloading would send a form again.
    let refreshes = page.refreshes.is_set() && page.draft.is_none();
    html(page.assets, format!("{title} · {name} · Proviso"), refreshes, body.into_any())
}

fn tabs(page: &Page) -> AnyView {
    let tabs = navigation::tabs(page, &home_of(&page.screen));
    if tabs.is_empty() {
        return ().into_any();
    }
    let current = tab_of(&page.screen);
    let tabs = each(tabs, |(label, screen, size)| {
        view! {
            <a href=page.href(&screen) aria-current=(screen == current).then_some("page")>
                {label.to_owned()}
                {(size > 0).then(|| view! { <span class="count">{size}</span> })}
            </a>
        }
        .into_any()
    });
    view! { <nav class="tabs" aria-label="Tabs">{tabs}</nav> }.into_any()
}

/// Every section, tab and document.
fn palette(page: &Page, sections: &[Section]) -> AnyView {
    let mut places = Vec::new();
    for Section { label, home, .. } in sections {
        places.push((label.to_string(), page.href(home)));
        places.extend(
            navigation::tabs(page, home).iter().skip(1).map(|tab| (format!("{label} › {}", tab.0), page.href(&tab.1))),
        );
    }
    let documents = page.snapshot.documents.iter();
    places
        .extend(documents.map(|it| (format!("Documents › {}", it.name), page.href(&Screen::Document(it.id.clone())))));
    places.push(("All projects".into(), "/".into()));
    let search = page.href(&Screen::Search(String::new()));
    view! { <Palette places search /> }.into_any()
}

fn run_control(page: &Page) -> AnyView {
    let snapshot = &page.snapshot;
    if let Some(active) = &snapshot.active {
        let number = active.run.number;
        return page.link_button(Screen::Runs(Some(number)), &format!("Run {number} in progress"), "busy");
    }
    let form = page.form(Action::StartRun, "");
    match snapshot.reported_run() {
        _ if !snapshot.can_run() => ().into_any(),
        Some(run) if snapshot.is_report_outdated() => {
            let changed = format!("Changed since run {}", run.number);
            view! { <span class="muted wide-only">{changed}</span>{form.only_button("Run again", "primary")} }
                .into_any()
        }
        Some(_) => form.only_button("Run again", ""),
        None => form.only_button("Start a run", ""),
    }
}

/// A refused form whose item has gone has no place on the page, but its text must not be lost.
fn stranded_draft(page: &Page) -> Option<AnyView> {
    let draft = page.draft.as_ref().filter(|_| !page.draft_shown.is_set())?;
    let typed = draft.fields.typed().join("\n\n");
    let typed = (!typed.is_empty()).then(|| {
        view! { <textarea aria-label="What you sent" readonly rows="6" inner_html=textarea_html(&typed)></textarea> }
    });
    Some(view! { <div class="padded stack tight">{draft.cause().map(refusal)}{typed}</div> }.into_any())
}

fn toast(page: &Page) -> Option<AnyView> {
    let notice = page.notice.as_ref()?;
    let message = notice.action.confirmation()?;
    let undo = notice.action.undo(&notice.id).map(|(action, screen)| {
        let button = view! { <button data-key="u">"Undo"{key("u")}</button> };
        Form::new(page.href(&screen), action, notice.id.clone(), None).view("actions", button.into_any())
    });
    let stays = undo.is_some();
    Some(view! { <div class="toast" class:stays=stays role="status">{message}{undo}</div> }.into_any())
}
