//! Release sign-off: the record that is to be signed, and those that have been.

use leptos::prelude::*;
use proviso_domain::CoverageStatus;
use proviso_records::{Departure, Filter, Release, SignedFinding, Trace};

use super::matrix::{MAX_TESTS, downloads, outcome, tests};
use crate::parts::{Tone, badge, count, mono, table, text};
use crate::ui::list::{Entry, List};
use crate::ui::meter::{meter, passing};
use crate::ui::paging::{Leaf, PAGE_SIZE, rest};
use crate::ui::{callout, each, facts, heading, note, padded, panel, section, small, status};
use crate::{Action, Page, Screen};

/// A release beside the one before it.
pub struct Record {
    pub release: Release,
    pub previous: Option<Release>,
    /// The lines that the address asks for, and how many there are on all pages.
    pub traces: (Vec<Trace>, usize),
}

/// `signed` has each release's number and name.
pub fn releases(page: &Page, signed: &[(i64, String)], record: &Record) -> AnyView {
    let all = Vec::from_iter([None].into_iter().chain(signed.iter().map(Some)));
    let entry = |release: &Option<&(i64, String)>| {
        let (title, tone, state) =
            release.map_or(("Next release", Tone::Neutral, "not signed"), |it| (&it.1, Tone::Good, "signed"));
        let screen = Screen::Releases(release.map(|it| it.0));
        Entry { screen, group: String::new(), title: title.into(), detail: state.into(), state: (tone, state.into()) }
    };
    let selected = all.iter().position(|it| Screen::Releases(it.map(|it| it.0)) == page.screen);
    let detail = if record.release.signer.is_empty() { next(page, record) } else { frozen(page, record) };
    List { noun: "Releases", items: &all, selected, entry: &entry }.beside(page, detail)
}

fn next(page: &Page, record: &Record) -> Vec<AnyView> {
    let form = page.form(Action::SignOff, "").with("seen", &page.snapshot.stamp);
    let sign = match page.snapshot.run_to_sign() {
        Err(why) if form.draft.is_none() => callout(Tone::Warn, "It cannot be signed yet", why),
        _ => {
            let fields = vec![
                form.input("Name", "name", "", "2.4.0"),
                form.textarea("Note; it is needed while a finding or a departure is open", "note", ""),
                note(
                    "Signing freezes this page and the matrix under your name. Nobody can change the record afterwards.",
                ),
            ];
            panel("Sign off", (), padded(form.stacked(fields, "Sign off")))
        }
    };
    let title = heading("Next release", page.link(Screen::Matrix, "See every requirement"), ());
    [title].into_iter().chain(contents(page, record)).chain([sign]).collect()
}

fn frozen(page: &Page, record: &Record) -> Vec<AnyView> {
    let Record { release, previous, traces: (traces, total) } = record;
    let view_of = |only: &str, label: &'static str| {
        let href = page.filtered(&page.screen, &Filter::default().with("only", only));
        view! { <a href=href aria-current=(page.filter.get("only") == only).then_some("page")>{label}</a> }
    };
    let row = |trace: &Trace| {
        let requirement = view! { {trace.quote.clone()}{small(format!("{} · {}", trace.id, trace.origin))} }.into_any();
        let movement = trace.movement.as_ref().map(|it| view! { <p><b>{it.to_string()}</b></p> });
        vec![
            requirement,
            tests(None, &trace.tests, if is_for_print(page) { usize::MAX } else { MAX_TESTS }),
            view! { {(!trace.is_removed()).then(|| outcome(trace))}{movement} }.into_any(),
        ]
    };
    let lines = view! {
        <nav class="tabs" aria-label="Requirements shown">
            {view_of("", "By page")}{previous.is_some().then(|| view_of("changed", "Changed"))}{view_of("print", "All, to print")}
        </nav>
        <div class="chooser">{table(&[&count(*total, "requirement"), "Tests", "Result"], traces.iter().map(row).collect())}</div>
        {(!is_for_print(page)).then(|| Leaf::of(page, *total).pager(page))}
    };
    let signature = format!(
        "{} · signed by {} on {}",
        release.project,
        release.signer,
        release.signed_at.strftime("%-d %b %Y, %H:%M UTC")
    );
    let title = heading(&release.name, text(signature), downloads(page, &format!("releases/{}", release.number)));
    let remark =
        (!release.note.is_empty()).then(|| view! { <p class="callout accent remark">{release.note.clone()}</p> });
    [title, remark.into_any()]
        .into_iter()
        .chain(contents(page, record))
        .chain([section("Requirements", lines.into_any())])
        .collect()
}

fn is_for_print(page: &Page) -> bool {
    page.filter.get("only") == "print"
}

fn contents(page: &Page, Record { release, previous, .. }: &Record) -> Vec<AnyView> {
    let previous = previous.as_ref();
    let closed =
        previous.iter().flat_map(|it| &it.findings).filter(|old| release.findings.iter().all(|it| it.id != old.id));
    let finding = |it: &SignedFinding| {
        let is_new = previous.is_some_and(|old| old.findings.iter().all(|old| old.id != it.id));
        let title =
            view! { {it.title.clone()}" "{is_new.then(|| badge(Tone::Accent, "new"))}{small(&it.id)} }.into_any();
        vec![title, mono(&it.requirement), it.waiver.as_ref().map_or(badge(Tone::Bad, "open"), text)]
    };
    let departure = |it: &Departure| {
        let consent = if it.is_confirmed { badge(Tone::Good, "confirmed") } else { badge(Tone::Warn, "open") };
        vec![view! { {it.scenario.clone()}{small(&it.oracle)} }.into_any(), mono(&it.requirement), consent]
    };
    let closed = Vec::from_iter(closed);
    vec![
        section(format!("{} requirements passing", passing(&release.counts)), meter(&release.counts)),
        basis(release, previous),
        previous.map(|previous| comparison(release, previous)).into_any(),
        listed(page, "Findings", ["Finding", "Requirement", "Waiver"], &release.findings, finding),
        listed(page, "Departures from the documents", ["Test", "Requirement", "State"], &release.departures, departure),
        listed(page, "Findings that have gone", ["Finding", "Requirement"], &closed, |it| {
            vec![text(&it.title), mono(&it.requirement)]
        }),
    ]
}

fn listed<T, const N: usize>(
    page: &Page,
    title: &str,
    headings: [&str; N],
    items: &[T],
    row: impl Fn(&T) -> Vec<AnyView>,
) -> AnyView {
    let shown = if is_for_print(page) { items.len() } else { PAGE_SIZE };
    let more = (shown < items.len()).then(|| rest(items.len(), "which the downloads list"));
    let list =
        || section(title, view! { {table(&headings, items.iter().take(shown).map(row).collect())}{more} }.into_any());
    (!items.is_empty()).then(list).into_any()
}

/// What was checked against what, with what it was last time.
fn basis(release: &Release, previous: Option<&Release>) -> AnyView {
    let line = |name: &str, now: String, before: Option<String>| {
        let change = match (previous, before) {
            (Some(_), None) => Some("new".to_owned()),
            (_, before) => before.filter(|before| *before != now).map(|before| format!("was {before}")),
        };
        view! { <p>{format!("{name}: ")}{mono(now)}" "<span class="muted">{change}</span></p> }.into_any()
    };
    let documents = each(&release.documents, |it| {
        let before = previous.and_then(|old| old.documents.iter().find(|old| old.name == it.name));
        let shown = |it: &proviso_records::SignedDocument| format!("revision {} ({})", it.revision, it.digest);
        line(&it.name, shown(it), before.map(shown))
    });
    let repositories = each(&release.repositories, |it| {
        let before = previous.and_then(|old| old.repositories.iter().find(|old| old.name == it.name));
        let shown =
            |it: &proviso_records::SignedRepository| it.commit.clone().unwrap_or("a folder with no commit".into());
        line(&it.name, shown(it), before.map(shown))
    });
    facts(vec![("Documents", Some(documents)), ("Code", Some(repositories)), ("Run", release.run.map(text))])
}

fn comparison(release: &Release, previous: &Release) -> AnyView {
    let row = |own: CoverageStatus| {
        let [before, now] = [previous, release].map(|it| it.counts.get(&own).copied().unwrap_or(0) as i64);
        let change = if now == before { String::new() } else { format!("{:+}", now - before) };
        (before + now > 0).then(|| vec![status(own), text(before), text(now), text(change)])
    };
    let rows = CoverageStatus::ALL.into_iter().filter_map(row).collect();
    section(format!("Against {}", previous.name), table(&["Status", "Then", "Now", "Change"], rows))
}
