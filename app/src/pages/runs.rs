//! Runs: their progress, their log and the tests that they wrote.

use leptos::prelude::*;
use proviso_domain::{Stage, TestFile};
use proviso_records::{Run, RunNotes, RunProgress};

use super::evolution::{evolved, run_options};
use crate::parts::{Tone, count, mono, run_outcome};
use crate::ui::code::code_from;
use crate::ui::list::{Entry, List};
use crate::ui::paging::{Leaf, PAGE_SIZE, rest};
use crate::ui::{
    ago, callout, column, each, heading, link_row, no_run_yet, note, padded, panel, rows, run_watch, section, wide,
};
use crate::{Action, Page, Screen};

/// Of a test file, on one page.
const LINES: usize = 250;

/// `notes` are empty unless the selected run has finished.
pub fn runs(page: &Page, selected: Option<&RunProgress>, notes: &RunNotes) -> AnyView {
    let Some(progress) = selected else {
        let about = "A run writes tests from the rules, and runs them on a copy of the code.";
        return column(vec![no_run_yet(page, "No runs yet", about), run_options(page)]);
    };
    let entry = |run: &Run| {
        let state = run_outcome(run);
        Entry {
            screen: Screen::Runs(Some(run.number)),
            group: String::new(),
            title: format!("Run {}", run.number),
            detail: format!("{} · {}", state.1, run.created_at.strftime("%-d %b, %H:%M UTC")),
            state,
        }
    };
    let items = &page.snapshot.runs;
    let selected = items.iter().position(|run| run.number == progress.run.number);
    List { noun: "Runs", items, selected, entry: &entry }.beside(page, detail(page, progress, notes))
}

pub fn test_file(page: &Page, run: i64, file: &TestFile) -> AnyView {
    let lines = Vec::from_iter(file.text.lines());
    let leaf = Leaf::sized(page.filter.page().unwrap_or(0), LINES, lines.len());
    let code = code_from(&lines[leaf.range()].join("\n"), leaf.range().start + 1);
    wide(vec![
        heading(&file.path, page.link(Screen::Runs(Some(run)), format!("Written by run {run}")), ()),
        view! { <div class="panel whole">{code}</div> }.into_any(),
        leaf.pager(page),
    ])
}

fn detail(page: &Page, progress: &RunProgress, notes: &RunNotes) -> Vec<AnyView> {
    let (run, tests) = (&progress.run, &notes.files);
    let number = run.number;
    let took = run.started_at.zip(run.ended_at).map(|(start, end)| end.duration_since(start).as_secs_f64());
    let details = view! {
        {ago(run.created_at)}
        {took.map(|seconds| view! { <span>{format!("took {seconds:.1} s")}</span> })}
        {run.summary.as_ref().map(|summary| view! { <span>{count(summary.cases, "case")}</span> })}
        {Vec::from_iter(run.commits.iter().map(|(name, commit)| mono(format!("{name}@{commit:.10}{}", commit.find('-').map_or("", |at| &commit[at..])))))}
    };
    let actions = if run.state.is_active() {
        page.refreshes.set();
        page.form(Action::CancelRun, number).only_button("Cancel run", "")
    } else {
        let download = |file: &str, name: &'static str, label: &'static str| {
            view! { <a class="button" href=page.api(&format!("runs/{number}/{file}")) download=name>{label}</a> }
        };
        let is_current = page.snapshot.reported_run().is_some_and(|reported| reported.number == number);
        let has_findings = is_current && page.snapshot.findings().next().is_some();
        view! {
            {run.summary.is_some().then(|| download("report", "report.json", "report.json"))}
            {run.summary.is_some().then(|| download("reports/report.html", "report.html", "report.html"))}
            {(!tests.is_empty()).then(|| download("tests.patch", "tests.patch", "Download tests as a patch"))}
            {(is_current && run.options.generalize.is_some()).then(|| page.link_button(Screen::Templates(None), "See the templates", ""))}
            {has_findings.then(|| page.link_button(Screen::Findings(None), "Read the findings", "primary"))}
        }
        .into_any()
    };
    let file = |path: &String| link_row(page.href(&Screen::TestFile(number, path.clone())), path, None::<&str>);
    let files = view! { <div class="panel">{rows(tests.iter().take(PAGE_SIZE).map(file).collect())}</div>{rest(tests.len(), "which the patch holds")} }.into_any();
    vec![
        heading(format!("Run {number}"), details.into_any(), actions),
        each(run.error.iter().chain(&notes.errors), |error| callout(Tone::Bad, "Error", error)),
        run_watch(page, progress, true),
        progress
            .plan()
            .any(Stage::needs_model)
            .then(|| {
                let spent = notes.model.map(|spent| spent.to_string());
                panel(
                    "Model",
                    page.link(Screen::Transcript(number, 1), "Transcript"),
                    spent.map(|it| padded(note(it))).into_any(),
                )
            })
            .into_any(),
        evolved(&notes.evolved),
        each(notes.warnings.iter().take(PAGE_SIZE), |warning| callout(Tone::Warn, "Warning", warning)),
        rest(notes.warnings.len(), "which report.json lists"),
        (!tests.is_empty()).then(|| section(count(tests.len(), "test file"), files)).into_any(),
        run_options(page),
    ]
}
