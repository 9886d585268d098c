//! Runs: their progress, their log and the tests that they wrote.

use leptos::prelude::*;
use proviso_domain::{Report, Stage, TestFile};
use proviso_records::{Run, RunProgress};

use crate::parts::{Tone, count, mono, run_outcome};
use crate::ui::code::code;
use crate::ui::list::{Entry, with_list};
use crate::ui::{ago, callout, disclosure, each, heading, needs_a_run, note, padded, panel, run_watch, section};
use crate::{Action, Page, Screen};

/// `report` is empty unless the selected run has finished.
pub fn runs(page: &Page, selected: Option<&RunProgress>, report: &Report, tests: &[TestFile]) -> AnyView {
    let Some(progress) = selected else {
        return needs_a_run(
            page,
            "No runs yet",
            "A run writes tests from the rules, and runs them on a copy of the code.",
        );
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
    with_list(
        page,
        "Runs",
        &Vec::from_iter(page.snapshot.runs.iter().map(entry)),
        detail(page, progress, report, tests),
    )
}

fn detail(page: &Page, progress: &RunProgress, report: &Report, tests: &[TestFile]) -> Vec<AnyView> {
    let run = &progress.run;
    let number = run.number;
    let took = run.started_at.zip(run.ended_at).map(|(start, end)| end.duration_since(start).as_secs_f64());
    let details = view! {
        {ago(run.created_at)}
        {took.map(|seconds| view! { <span>{format!("took {seconds:.1} s")}</span> })}
        {run.summary.as_ref().map(|summary| view! { <span>{count(summary.cases, "case")}</span> })}
        {Vec::from_iter(run.commits.iter().map(|(name, commit)| mono(format!("{name}@{commit:.10}"))))}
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
            {(!tests.is_empty()).then(|| download("tests.patch", "tests.patch", "Download tests as a patch"))}
            {has_findings.then(|| page.link_button(Screen::Findings(None), "Read the findings", "primary"))}
        }
        .into_any()
    };
    let files = each(tests, |file| disclosure(&file.path, false, code(&file.text)));
    vec![
        heading(format!("Run {number}"), details.into_any(), actions),
        each(run.error.iter().chain(&report.errors), |error| callout(Tone::Bad, "Error", error)),
        run_watch(page, progress, true),
        progress
            .plan()
            .any(Stage::needs_model)
            .then(|| {
                let spent = report.model.map(|spent| spent.to_string());
                panel(
                    "Model",
                    page.link(Screen::Transcript(number, 1), "Transcript"),
                    spent.map(|it| padded(note(it))).into_any(),
                )
            })
            .into_any(),
        each(&report.warnings, |warning| callout(Tone::Warn, "Warning", warning)),
        (!tests.is_empty()).then(|| section(count(tests.len(), "test file"), files)).into_any(),
    ]
}
