//! The matrix: each requirement, its tests, and their results. It shows no code.

use leptos::prelude::*;
use proviso_domain::{Coverage, CoverageStatus, Requirement};
use proviso_records::{Duty, Trace, TracedTest};

use super::coverage::as_of;
use super::knowledge::needs_documents;
use super::requirements::{bulk_form, chooser, mark_fields};
use crate::parts::{Tone, badge, count};
use crate::ui::filters::{picker, requirement_filters, select};
use crate::ui::{download, each, heading, note, small, status, verdict_tone, wide};
use crate::{Page, Screen};

pub(super) const MAX_TESTS: usize = 6;

pub fn matrix(page: &Page) -> AnyView {
    let snapshot = &page.snapshot;
    if snapshot.coverage.is_empty() {
        return needs_documents(page, "No requirements yet");
    }
    let mut filters = vec![picker(page, "Status", "status", CoverageStatus::ALL.map(CoverageStatus::label))];
    if !snapshot.report.mutants.is_empty() {
        filters.push(select("Strength", "only", [("", "All"), ("weak", "noticed no change")], page.filter.get("only")));
    }
    let (found, form) = (snapshot.counted_where(&page.filter), bulk_form(page));
    let cells = |it: &Requirement| {
        let trace = snapshot.coverage_of(&it.id).and_then(|coverage| snapshot.trace(coverage));
        trace.map(|trace| vec![tests(Some(page), &trace.tests, MAX_TESTS), outcome(&trace)]).unwrap_or_default()
    };
    let controls = page
        .may(Duty::Accept)
        .then(|| view! { {mark_fields(&form, None, "")}<button name="intent" value="mark">"Mark"</button> }.into_any());
    wide(vec![
        heading("Requirements, tests and results", as_of(page), downloads(page, "coverage")),
        requirement_filters(page, filters),
        chooser(page, &form, &found, &["Tests", "Result"], cells, controls),
    ])
}

/// `source` is the route that has them.
pub(super) fn downloads(page: &Page, source: &str) -> AnyView {
    each([("xlsx", "Excel"), ("reqif", "ReqIF")], |(format, label)| {
        download(page.api(&format!("{source}/downloads/{format}")), label)
    })
}

/// With a page, each leads to its scenario.
pub(super) fn tests(page: Option<&Page>, tests: &[TracedTest], shown: usize) -> AnyView {
    let test = |it: &TracedTest| {
        let href = page.map(|page| page.href(&Screen::Scenarios(Some(it.scenario.clone()))));
        let (dot, verdict) = (format!("dot {}", verdict_tone(it.verdict).class()), it.verdict.label());
        let passed =
            if it.cases == 0 { "not run".into() } else { format!("{} of {} pass", it.passed, count(it.cases, "case")) };
        view! { <p class="traced"><span class=dot role="img" aria-label=verdict></span><span><a href=href>{it.name.clone()}</a>{small(passed)}</span></p> }
            .into_any()
    };
    let more = (tests.len() > shown).then(|| small(format!("and {} more", tests.len() - shown)));
    view! { {each(tests.iter().take(shown), test)}{more}{tests.is_empty().then(|| note("None"))} }.into_any()
}

pub(super) fn outcome(trace: &Trace) -> AnyView {
    let strength =
        trace.strength.map(|it| badge(if it.noticed == 0 { Tone::Warn } else { Tone::Neutral }, it.to_string()));
    let reason = (trace.reason != Coverage::AS_WRITTEN).then(|| small(&trace.reason));
    view! { {status(trace.status)}" "{strength}{reason} }.into_any()
}
