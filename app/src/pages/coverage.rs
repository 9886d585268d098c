//! Coverage, for a product manager: which requirements are really checked. It shows no code.

use std::collections::BTreeMap;

use leptos::prelude::*;
use proviso_domain::{Coverage, CoverageStatus, Document, Functionality, Scenario};
use proviso_records::{CoveragePoint, tally};

use super::documents::with_rail;
use super::knowledge::needs_documents;
use super::oracles::oracle_name;
use crate::parts::{count, text};
use crate::ui::document::marked;
use crate::ui::{
    column, disclosure, each, heading, link_row, note, padded, panel, rows, section, status, status_class,
};
use crate::{Action, Page, Screen};

type Counts = BTreeMap<CoverageStatus, usize>;

/// From best to worst, so that progress grows from the start of a bar.
const ORDER: [CoverageStatus; 6] = [
    CoverageStatus::Passing,
    CoverageStatus::PartlyChecked,
    CoverageStatus::AwaitingReview,
    CoverageStatus::Drifted,
    CoverageStatus::Failing,
    CoverageStatus::Untested,
];
const RUNS_SHOWN: usize = 8;

pub fn coverage(page: &Page, history: &[CoveragePoint]) -> AnyView {
    let snapshot = &page.snapshot;
    if snapshot.coverage.is_empty() {
        return needs_documents(page, "No requirements yet");
    }
    let counts = tally(&snapshot.coverage);
    let passing = counts.get(&CoverageStatus::Passing).copied().unwrap_or(0);
    let title = format!("{passing} of {} passing", count(snapshot.coverage.len(), "requirement"));
    let basis =
        snapshot.reported_run().map_or("No run has finished yet.".into(), |run| format!("As of run {}.", run.number));
    column(vec![
        heading(title, note(basis), ()),
        view! { <div class="stack tight">{bar(&counts)}{legend(&counts)}</div> }.into_any(),
        drift(page),
        section("By functionality", each(&snapshot.knowledge.functionalities, |it| functionality(page, it))),
        (!history.is_empty()).then(|| trend(page, history)).into_any(),
    ])
}

pub fn covered_document(page: &Page, document: &Document) -> AnyView {
    let snapshot = &page.snapshot;
    let text = marked(page, document, &[], |requirement| match snapshot.coverage_of(&requirement.id) {
        Some(coverage) => (status_class(coverage.status), format!("{}: {}", coverage.status.label(), coverage.reason)),
        None => ("struck", "not counted".into()),
    });
    let here = snapshot.knowledge.requirements.iter().filter(|it| it.place.document == document.name);
    let counts = tally(here.filter_map(|it| snapshot.coverage_of(&it.id)));
    let summary = view! { {bar(&counts)}{legend(&counts)}{note("Open a sentence to see why it has its colour.")} };
    with_rail(text, vec![panel(&document.name, (), padded(summary.into_any()))])
}

/// Drawn as SVG, because the content security policy allows no inline style.
pub(super) fn bar(counts: &Counts) -> AnyView {
    let mut x = 0;
    let parts = each(present(counts), |(status, size)| {
        x += size;
        view! { <rect class=status_class(status) x=x - size width=size height="1" /> }.into_any()
    });
    let label = Vec::from_iter(present(counts).map(|(status, size)| format!("{size} {}", status.label()))).join(", ");
    let frame = format!("0 0 {} 1", x.max(1));
    view! { <svg class="meter" role="img" aria-label=label viewBox=frame preserveAspectRatio="none">{parts}</svg> }
        .into_any()
}

pub(super) fn legend(counts: &Counts) -> AnyView {
    let items = each(present(counts), |(status, size)| {
        view! { <li><span class=format!("dot {}", status_class(status))></span><b>{size}</b>{status.label()}</li> }
            .into_any()
    });
    view! { <ul class="legend">{items}</ul> }.into_any()
}

fn present(counts: &Counts) -> impl Iterator<Item = (CoverageStatus, usize)> {
    ORDER.into_iter().filter_map(|status| Some((status, *counts.get(&status)?)))
}

fn functionality(page: &Page, functionality: &Functionality) -> AnyView {
    let snapshot = &page.snapshot;
    let covered = Vec::from_iter(functionality.requirements.iter().filter_map(|id| snapshot.coverage_of(id)));
    if covered.is_empty() {
        return ().into_any();
    }
    let counts = tally(covered.iter().copied());
    let passing = format!("{} of {}", counts.get(&CoverageStatus::Passing).unwrap_or(&0), covered.len());
    let row = |coverage: &&Coverage| {
        let quote = snapshot.knowledge.requirement(&coverage.requirement).map(|it| it.quote.clone());
        let why = [format!("{} {}", coverage.reason, coverage.next_step.as_deref().unwrap_or_default())];
        view! {
            {link_row(page.href(&Screen::Requirement(coverage.requirement.clone())), quote.unwrap_or_default(), why)}
            {status(coverage.status)}
        }
        .into_any()
    };
    view! {
        <details class="panel" open=counts.contains_key(&CoverageStatus::Failing)>
            <summary class="measured">
                <span class="grow">{functionality.name.clone()}</span>
                {bar(&counts)}
                <span class="muted">{passing}</span>
            </summary>
            {rows(covered.iter().map(row).collect())}
        </details>
    }
    .into_any()
}

fn drift(page: &Page) -> AnyView {
    let snapshot = &page.snapshot;
    let row = |scenario: &Scenario| {
        let quote = scenario.requirement.as_ref().and_then(|id| snapshot.knowledge.requirement(id));
        let candidates = snapshot.scenario_result(&scenario.id).into_iter().flat_map(|result| &result.candidates);
        let example = (candidates.into_iter())
            .find(|it| it.oracle == *scenario.chosen_oracle() && !it.example_expected.is_empty())
            .map(|it| format!(". For {}, that is {}", it.example_inputs, it.example_expected));
        let chosen =
            format!("A developer chose: {}{}", oracle_name(scenario.chosen_oracle()), example.unwrap_or_default());
        view! {
            <div class="grow">{quote.map_or(&scenario.name, |it| &it.quote).clone()}<small>{chosen}</small></div>
            {page.form(Action::UndoOracle, &scenario.id).only_button("Keep the document", "small")}
            {page.form(Action::ConfirmDrift, &scenario.id).only_button("Confirm drift", "small")}
        }
        .into_any()
    };
    let drifted = Vec::from_iter(snapshot.drifted().map(row));
    (!drifted.is_empty())
        .then(|| panel("Departures from the documents", text("Yours to confirm"), rows(drifted)))
        .into_any()
}

fn trend(page: &Page, history: &[CoveragePoint]) -> AnyView {
    let row = |point: &CoveragePoint| {
        let passing = point.counts.get(&CoverageStatus::Passing).unwrap_or(&0);
        view! {
            <div class="trend">
                {page.link(Screen::Runs(Some(point.run)), format!("Run {}", point.run))}
                <span class="muted">{point.at.strftime("%-d %b").to_string()}</span>
                {bar(&point.counts)}
                <span class="muted">{format!("{passing} of {}", point.counts.values().sum::<usize>())}</span>
            </div>
        }
        .into_any()
    };
    let mut newest_first = Vec::from_iter(history.iter().rev().map(row));
    let older = newest_first.split_off(RUNS_SHOWN.min(history.len()));
    let label = count(older.len(), "earlier run");
    let older = (!older.is_empty()).then(|| disclosure(&label, false, rows(older)));
    section("Over time", view! { <div class="panel">{rows(newest_first)}</div>{older} }.into_any())
}
