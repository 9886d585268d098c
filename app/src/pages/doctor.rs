//! Whether the repository can be checked on this server.

use leptos::prelude::*;
use proviso_domain::{Checkup, Health};

use crate::parts::Tone;
use crate::ui::{callout, column, disclosure, heading, note};
use crate::{Action, Outcome, Page};

pub fn doctor(page: &Page) -> AnyView {
    let form = page.form(Action::Diagnose, "");
    let checks = match form.draft.map(|draft| &draft.outcome) {
        Some(Outcome::Diagnosed(diagnosis)) => &diagnosis.checks[..],
        _ => &[],
    };
    let explanation = "It fetches the dependencies, runs one existing test in the sandbox and calls a few functions. \
                       The first time can take minutes.";
    let button = form.only_button(if checks.is_empty() { "Check the set-up" } else { "Check again" }, "primary");
    column([heading("Set-up", note(explanation), button)].into_iter().chain(checks.iter().map(checkup)).collect())
}

fn checkup(Checkup { subject, health, finding, details }: &Checkup) -> AnyView {
    let (tone, title) = match health {
        Health::Ok => (Tone::Good, subject.to_string()),
        Health::Warning => (Tone::Warn, format!("{subject}, with a warning")),
        Health::Failure => (Tone::Bad, format!("{subject} failed")),
    };
    let said = view! { <pre class="said">{details.join("\n")}</pre> }.into_any();
    let details = (!details.is_empty()).then(|| disclosure("Details", *health != Health::Ok, said));
    view! { {callout(tone, &title, finding)}{details} }.into_any()
}
