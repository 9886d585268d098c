//! Coverage, for a product manager: which requirements are really checked. It shows no code.

use leptos::prelude::*;
use proviso_domain::{Coverage, CoverageStatus, Functionality, Scenario};
use proviso_records::{CoveragePoint, Filter, tally};

use super::documents::with_rail;
use super::knowledge::needs_documents;
use crate::parts::{count, text};
use crate::ui::document::{Part, marked};
use crate::ui::meter::{bar, meter, passing};
use crate::ui::paging::{Leaf, PAGE_SIZE, rest};
use crate::ui::{
    column, disclosure, each, heading, link_row, note, padded, panel, rows, section, status, status_class,
};
use crate::{Action, Page, Screen};

const RUNS_SHOWN: usize = 8;
/// Functionalities on a page, and requirements in each.
const SHOWN: usize = 25;

pub fn coverage(page: &Page, history: &[CoveragePoint]) -> AnyView {
    let snapshot = &page.snapshot;
    if snapshot.coverage.is_empty() {
        return needs_documents(page, "No requirements yet");
    }
    let passing = snapshot.counts().get(&CoverageStatus::Passing).unwrap_or(&0);
    let title = format!("{passing} of {} passing", count(snapshot.coverage.len(), "requirement"));
    let all = &snapshot.knowledge.functionalities;
    let leaf = Leaf::sized(page.filter.page().unwrap_or(0), SHOWN, all.len());
    let documents =
        each(&snapshot.documents, |it| page.link_button(Screen::CoveredDocument(it.id.clone()), &it.name, ""));
    column(vec![
        heading(title, as_of(page), ()),
        meter(snapshot.counts()),
        drift(page),
        section(
            "By functionality",
            view! { {each(&all[leaf.range()], |it| functionality(page, it))}{leaf.pager(page)} }.into_any(),
        ),
        section("As colour on a document", view! { <div class="actions">{documents}</div> }.into_any()),
        snapshot.reported_run().filter(|run| run.has_code).map(|_| strength(page)).into_any(),
        (!history.is_empty()).then(|| trend(page, history)).into_any(),
    ])
}

pub(super) fn as_of(page: &Page) -> AnyView {
    note(match page.snapshot.reported_run() {
        None => "No run has finished yet.".into(),
        Some(run) if run.project_version == Some(page.snapshot.project.version) => format!("As of run {}.", run.number),
        Some(run) => format!("As of run {}, with the edits since then.", run.number),
    })
}

pub fn covered_document(page: &Page, part: &Part<'_>) -> AnyView {
    let snapshot = &page.snapshot;
    let text = marked(page, part, |requirement| match snapshot.coverage_of(&requirement.id) {
        Some(coverage) => (status_class(coverage.status), format!("{}: {}", coverage.status.label(), coverage.reason)),
        None => ("struck", "not counted".into()),
    });
    let summary = view! { {meter(&snapshot.counts_in(&part.document.name))}{note("Open a sentence to see why it has its colour.")} };
    with_rail(text, vec![panel(&part.document.name, (), padded(summary.into_any()))])
}

fn functionality(page: &Page, functionality: &Functionality) -> AnyView {
    let snapshot = &page.snapshot;
    let covered = Vec::from_iter(functionality.requirements.iter().filter_map(|id| snapshot.coverage_of(id)));
    if covered.is_empty() {
        return ().into_any();
    }
    let counts = tally(covered.iter().copied());
    let row = |coverage: &&Coverage| {
        let quote = snapshot.requirement(&coverage.requirement).map(|it| it.quote.clone());
        let why = [format!("{} {}", coverage.reason, coverage.next_step.as_deref().unwrap_or_default())];
        view! {
            {link_row(page.href(&Screen::Requirement(coverage.requirement.clone())), quote.unwrap_or_default(), why)}
            {status(coverage.status)}
        }
        .into_any()
    };
    let all = page.filtered(&Screen::Matrix, &Filter::default().with("functionality", &functionality.id));
    let all =
        (covered.len() > SHOWN).then(|| link_row(all, format!("All {} in the matrix", covered.len()), None::<&str>));
    view! {
        <details class="panel" open=counts.contains_key(&CoverageStatus::Failing)>
            <summary class="measured">
                <span class="grow">{functionality.name.clone()}</span>
                {bar(&counts)}
                <span class="muted">{passing(&counts)}</span>
            </summary>
            {rows(covered.iter().take(SHOWN).map(row).chain(all).collect())}
        </details>
    }
    .into_any()
}

fn strength(page: &Page) -> AnyView {
    let snapshot = &page.snapshot;
    let start =
        page.form(Action::StartRun, "strength").with("strength", "yes").only_button("Run with a strength check", "");
    let mutants = &snapshot.report.mutants;
    if mutants.is_empty() {
        let explanation = "A strength check makes small changes to the code, and sees which requirements' tests notice. It takes minutes.";
        return section("Would the tests notice a mistake?", view! { {note(explanation)}{start} }.into_any());
    }
    let noticed = mutants.iter().filter(|mutant| !mutant.noticed_by.is_empty()).count();
    let weak = Filter::default().with("only", "weak");
    let blind = match snapshot.requirements_where(&weak).len() {
        0 => text("Every requirement's tests noticed at least one."),
        size => view! { <a href=page.filtered(&Screen::Matrix, &weak)>{format!("The tests of {} noticed none.", count(size, "requirement"))}</a> }.into_any(),
    };
    let result = format!("They noticed {noticed} of {} to the code. ", count(mutants.len(), "small change"));
    section("Would the tests notice a mistake?", view! { <p>{result}{blind}</p>{start} }.into_any())
}

fn drift(page: &Page) -> AnyView {
    let snapshot = &page.snapshot;
    let row = |scenario: &&Scenario| {
        let quote = scenario.requirement.as_ref().and_then(|id| snapshot.requirement(id));
        let chosen = format!("A developer chose: {}", snapshot.choice_in_words(scenario));
        view! {
            <div class="grow">{quote.map_or(&scenario.name, |it| &it.quote).clone()}<small>{chosen}</small></div>
            {page.form(Action::UndoOracle, &scenario.id).only_button("Keep the document", "small")}
            {page.form(Action::ConfirmDrift, &scenario.id).only_button("Confirm drift", "small")}
        }
        .into_any()
    };
    let drifted = snapshot.drifted();
    let list = || {
        let list = panel(
            "Departures from the documents",
            text("For a product manager to confirm"),
            rows(drifted.iter().take(PAGE_SIZE).map(row).collect()),
        );
        view! { {list}{rest(drifted.len(), "which follow as these are settled")} }
    };
    (!drifted.is_empty()).then(list).into_any()
}

fn trend(page: &Page, history: &[CoveragePoint]) -> AnyView {
    let row = |point: &CoveragePoint| {
        view! {
            <div class="trend">
                {page.link(Screen::Runs(Some(point.run)), format!("Run {}", point.run))}
                <span class="muted">{point.at.strftime("%-d %b").to_string()}</span>
                {bar(&point.counts)}
                <span class="muted">{passing(&point.counts)}</span>
            </div>
        }
        .into_any()
    };
    let mut newest_first = Vec::from_iter(history.iter().rev().take(PAGE_SIZE).map(row));
    let older = newest_first.split_off(RUNS_SHOWN.min(history.len()));
    let label = count(older.len(), "earlier run");
    let older = (!older.is_empty()).then(|| disclosure(&label, false, rows(older)));
    section("Over time", view! { <div class="panel">{rows(newest_first)}</div>{older} }.into_any())
}
