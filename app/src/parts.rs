//! The smallest views. Islands use some of them too.

use leptos::prelude::*;
use proviso_domain::Conclusion;
use proviso_records::{Run, RunState};

/// What a colour means, everywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Neutral,
    Accent,
    Good,
    Warn,
    Bad,
}

impl Tone {
    pub fn class(self) -> &'static str {
        match self {
            Self::Neutral => "neutral",
            Self::Accent => "accent",
            Self::Good => "good",
            Self::Warn => "warn",
            Self::Bad => "bad",
        }
    }
}

pub fn badge(tone: Tone, text: impl Into<String>) -> AnyView {
    view! { <span class=format!("badge {}", tone.class())>{text.into()}</span> }.into_any()
}

pub fn count(number: usize, noun: &str) -> String {
    match (number, noun.strip_suffix('y')) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{number} {stem}ies"),
        (_, None) => format!("{number} {noun}s"),
    }
}

pub fn run_outcome(run: &Run) -> (Tone, String) {
    match (run.state, &run.summary) {
        (RunState::Queued, _) => (Tone::Neutral, "queued".into()),
        (RunState::Running, _) if run.cancel_requested => (Tone::Neutral, "stopping".into()),
        (RunState::Running, _) => (Tone::Accent, "running".into()),
        (RunState::Cancelled, _) => (Tone::Neutral, "cancelled".into()),
        (RunState::Failed, _) | (RunState::Finished, None) => (Tone::Bad, "failed".into()),
        (RunState::Finished, _) if !run.has_code => (Tone::Good, "documents read".into()),
        (RunState::Finished, Some(summary)) => match summary.conclusion {
            Conclusion::Clean => (Tone::Good, "no findings".into()),
            Conclusion::Findings => (Tone::Bad, count(summary.findings, "finding")),
            Conclusion::Error => (Tone::Bad, "ended with errors".into()),
            Conclusion::NothingChecked => (Tone::Warn, "nothing checked".into()),
        },
    }
}

/// Leptos does not escape the children of a `<textarea>`, so its text goes in as escaped HTML.
/// The parser drops a first newline, and this one stands in for it.
#[cfg(feature = "ssr")]
pub fn textarea_html(text: &str) -> String {
    format!("\n{}", html_escape::encode_text(text))
}

#[cfg(feature = "ssr")]
pub fn table(headings: &[&str], rows: Vec<Vec<AnyView>>) -> AnyView {
    let headings = headings.iter().map(|heading| view! { <th scope="col">{heading.to_string()}</th> }).collect_view();
    let cell = |cell: AnyView| view! { <td>{cell}</td> };
    let row = |cells: Vec<AnyView>| view! { <tr>{cells.into_iter().map(cell).collect_view()}</tr> };
    view! {
        <div class="table">
            <table>
                <thead><tr>{headings}</tr></thead>
                <tbody>{rows.into_iter().map(row).collect_view()}</tbody>
            </table>
        </div>
    }
    .into_any()
}

#[cfg(feature = "ssr")]
pub fn text(text: impl ToString) -> AnyView {
    text.to_string().into_any()
}

#[cfg(feature = "ssr")]
pub fn mono(text: impl ToString) -> AnyView {
    view! { <code>{text.to_string()}</code> }.into_any()
}
