//! The pieces that pages are made of.

pub mod activity;
pub mod code;
pub mod diagram;
pub mod document;
pub mod filters;
pub mod form;
pub mod frame;
pub mod icon;
pub mod list;
pub mod meter;
pub mod navigation;
pub mod paging;
pub mod review;

use jiff::Timestamp;
use leptos::prelude::*;
use proviso_domain::{CaseResult, CoverageStatus, Verdict};
use proviso_records::RunProgress;

use crate::islands::RunWatch;
use crate::parts::{Tone, badge, mono, table, text};
use crate::{Action, Page, Screen};

pub fn each<T>(items: impl IntoIterator<Item = T>, view: impl FnMut(T) -> AnyView) -> AnyView {
    items.into_iter().map(view).collect::<Vec<_>>().into_any()
}

pub fn column(body: Vec<AnyView>) -> AnyView {
    view! { <div class="pane"><div class="column stack">{body}</div></div> }.into_any()
}

pub fn wide(body: Vec<AnyView>) -> AnyView {
    view! { <div class="pane"><div class="detail stack">{body}</div></div> }.into_any()
}

pub fn heading(title: impl ToString, details: impl IntoAny, actions: impl IntoAny) -> AnyView {
    view! {
        <header class="heading">
            <div>
                <h2>{title.to_string()}</h2>
                <div class="details">{details.into_any()}</div>
            </div>
            <div class="actions">{actions.into_any()}</div>
        </header>
    }
    .into_any()
}

pub fn section(title: impl ToString, body: AnyView) -> AnyView {
    view! { <section class="stack tight"><h3>{title.to_string()}</h3>{body}</section> }.into_any()
}

pub fn panel(title: impl ToString, aside: impl IntoAny, body: AnyView) -> AnyView {
    view! {
        <section class="panel">
            <header><h3>{title.to_string()}</h3><div class="muted">{aside.into_any()}</div></header>
            {body}
        </section>
    }
    .into_any()
}

pub fn padded(body: AnyView) -> AnyView {
    view! { <div class="padded stack tight">{body}</div> }.into_any()
}

pub fn side_by_side(left: AnyView, right: AnyView) -> AnyView {
    view! { <div class="pair"><div class="stack">{left}</div><div class="stack">{right}</div></div> }.into_any()
}

pub fn disclosure(summary: &str, is_open: bool, body: AnyView) -> AnyView {
    view! { <details class="panel" open=is_open><summary>{summary.to_owned()}</summary>{body}</details> }.into_any()
}

pub fn rows(rows: Vec<AnyView>) -> AnyView {
    view! { <ul class="rows">{each(rows, |row| view! { <li>{row}</li> }.into_any())}</ul> }.into_any()
}

/// The body of a row that leads somewhere.
pub fn link_row(href: String, title: impl ToString, details: impl IntoIterator<Item: ToString>) -> AnyView {
    view! { <div class="grow"><a class="covers" href=href>{title.to_string()}</a>{each(details, small)}</div> }
        .into_any()
}

/// Labelled values. One without a value is left out.
pub fn facts(facts: Vec<(&'static str, Option<AnyView>)>) -> AnyView {
    let facts = facts.into_iter().filter_map(|(label, value)| Some(view! { <dt>{label}</dt><dd>{value?}</dd> }));
    view! { <dl class="facts">{facts.collect_view()}</dl> }.into_any()
}

pub fn small(text: impl ToString) -> AnyView {
    view! { <small>{text.to_string()}</small> }.into_any()
}

pub fn note(text: impl ToString) -> AnyView {
    view! { <p class="muted">{text.to_string()}</p> }.into_any()
}

/// Several lines are a tool's output, and keep their layout.
pub fn callout(tone: Tone, title: &str, message: &str) -> AnyView {
    let class = format!("callout {}", tone.class());
    let message = match message.trim_end() {
        lines if lines.contains('\n') => view! { <pre>{lines.to_owned()}</pre> }.into_any(),
        line => text(line),
    };
    view! { <div class=class><b>{format!("{title}: ")}</b>{message}</div> }.into_any()
}

pub fn empty(title: &str, explanation: &str, action: impl IntoAny) -> AnyView {
    let action = action.into_any();
    view! { <div class="empty"><h2>{title.to_owned()}</h2><p>{explanation.to_owned()}</p>{action}</div> }.into_any()
}

/// Stands in for a screen that only a run can fill, and says how to get one.
pub fn needs_a_run(page: &Page, title: &str, explanation: &str) -> AnyView {
    column(vec![no_run_yet(page, title, explanation)])
}

pub fn no_run_yet(page: &Page, title: &str, explanation: &str) -> AnyView {
    let action = match (&page.snapshot.active, page.snapshot.runs.first()) {
        (Some(progress), _) => {
            page.refreshes.set();
            run_watch(page, progress, false)
        }
        _ if !page.snapshot.can_run() => page.link_button(Screen::Overview, "Finish setting up", "primary"),
        (None, Some(run)) => page.link_button(Screen::Runs(Some(run.number)), "See the last run", ""),
        (None, None) => page.form(Action::StartRun, "empty").only_button("Start a run", "primary"),
    };
    empty(title, explanation, action)
}

pub fn run_watch(page: &Page, progress: &RunProgress, with_log: bool) -> AnyView {
    let (url, progress) = (page.api(&format!("runs/{}", progress.run.number)), progress.clone());
    view! { <RunWatch url progress with_log /> }.into_any()
}

pub fn shown_once(label: String, secret: &str) -> AnyView {
    view! { <label class="callout good" role="status"><span>{label}</span><input readonly autofocus value=secret.to_owned() /></label> }.into_any()
}

/// `source` is the id of the element whose text it copies.
pub fn copy_button(label: &'static str, source: &'static str) -> AnyView {
    view! { <button type="button" class="small with-islands" data-copy=source>{label}</button> }.into_any()
}

pub fn download(href: String, label: &'static str) -> AnyView {
    view! { <a class="button" href=href download>{label}</a> }.into_any()
}

pub fn key(name: &str) -> AnyView {
    view! { <kbd aria-hidden="true">{name.to_uppercase()}</kbd> }.into_any()
}

pub fn ago(then: Timestamp) -> AnyView {
    let words = match Timestamp::now().duration_since(then).as_mins() {
        ..1 => "just now".to_owned(),
        minutes @ 1..60 => format!("{minutes} min ago"),
        minutes @ 60..1440 => format!("{} h ago", minutes / 60),
        _ => then.strftime("%-d %b %Y").to_string(),
    };
    let exact = then.strftime("%Y-%m-%d %H:%M UTC").to_string();
    view! { <time datetime=format!("{then:.0}") title=exact>{words}</time> }.into_any()
}

pub fn verdict_tone(verdict: Verdict) -> Tone {
    match verdict {
        Verdict::Agrees => Tone::Good,
        Verdict::Disagrees | Verdict::Crashed => Tone::Bad,
        Verdict::DidNotRun => Tone::Neutral,
        Verdict::Flaky | Verdict::TimedOut | Verdict::FailedInSetUp | Verdict::DidNotBuild => Tone::Warn,
    }
}

pub fn verdict(verdict: Verdict) -> AnyView {
    badge(verdict_tone(verdict), verdict.label())
}

pub fn case_table(cases: &[CaseResult]) -> AnyView {
    let row = |case: &CaseResult| {
        let call = view! { {case.inputs.clone()}<small>{mono(&case.arguments)}</small> }.into_any();
        vec![call, text(&case.expected), text(&case.actual), verdict(case.verdict)]
    };
    // A long table shows its failures first, or they might be cut off.
    let mut shown = Vec::from_iter(cases);
    if shown.len() > paging::PAGE_SIZE {
        shown.sort_by_key(|case| case.verdict == Verdict::Agrees);
    }
    let rows = shown.into_iter().take(paging::PAGE_SIZE).map(row).collect();
    view! { {table(&["Inputs", "Expected", "Actual", "Verdict"], rows)}{paging::rest(cases.len(), "which report.json lists")} }
        .into_any()
}

pub fn status_class(status: CoverageStatus) -> &'static str {
    match status {
        CoverageStatus::Failing => "bad",
        CoverageStatus::Drifted => "warn",
        CoverageStatus::AwaitingReview => "accent",
        CoverageStatus::PartlyChecked => "partial",
        CoverageStatus::Passing => "good",
        CoverageStatus::VerifiedByHand => "manual",
        CoverageStatus::OwnedElsewhere | CoverageStatus::NotInRelease => "aside",
        CoverageStatus::Untested => "neutral",
    }
}

pub fn status(status: CoverageStatus) -> AnyView {
    view! { <span class=format!("badge {}", status_class(status))>{status.label()}</span> }.into_any()
}
