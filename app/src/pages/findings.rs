//! Findings: a failing test, beside the sentence that it checks and the code that fails it.

use leptos::prelude::*;
use proviso_domain::{Conclusion, Decision, Finding, FindingId, TestFile};

use crate::parts::{Tone, badge, count, mono};
use crate::ui::code::{code, function, test_case};
use crate::ui::form::Form;
use crate::ui::list::{Entry, List};
use crate::ui::review::quote;
use crate::ui::{callout, column, copy_button, each, empty, heading, key, needs_a_run, padded, panel, side_by_side};
use crate::{Action, Page, Screen};

/// `test` and `ticket` are the selected finding's.
pub fn findings(page: &Page, selected: Option<&FindingId>, test: Option<&TestFile>, ticket: &str) -> AnyView {
    let report = &page.snapshot.report;
    let Some(selected) = selected else { return none(page) };
    let groups = [
        ("Confirmed", Tone::Bad, &report.findings),
        ("Unconfirmed", Tone::Warn, &report.unconfirmed),
        ("Waived", Tone::Neutral, &report.waived),
    ];
    let all = groups.iter().flat_map(|&(group, tone, findings)| findings.iter().map(move |it| (group, tone, it)));
    let items = Vec::from_iter(all);
    let entry = |&(group, tone, finding): &(&str, Tone, &Finding)| Entry {
        screen: Screen::Findings(Some(finding.id.clone())),
        group: group.into(),
        title: finding.title.clone(),
        detail: finding.quotes.first().map(|quote| quote.text.clone()).unwrap_or_default(),
        state: (tone, finding.triage.as_ref().map_or("not triaged".into(), ToString::to_string)),
    };
    let selected = items.iter().position(|(.., finding)| finding.id == *selected);
    let detail = match selected.map(|at| items[at]) {
        Some((group, tone, finding)) => detail(page, finding, badge(tone, group.to_lowercase()), test, ticket),
        None => {
            vec![page.gone("The last run has no such finding", "The code may have been fixed, or its test changed.")]
        }
    };
    List { noun: "Findings", items: &items, selected, entry: &entry }.beside(page, detail)
}

fn none(page: &Page) -> AnyView {
    let snapshot = &page.snapshot;
    let Some(run) = snapshot.reported_run() else {
        return needs_a_run(
            page,
            "No findings yet",
            "A run tests the code against the documents, and lists where they disagree.",
        );
    };
    let coverage = page.link_button(Screen::Coverage, "See coverage", "");
    column(vec![match snapshot.report.conclusion() {
        Conclusion::NothingChecked => {
            empty("Nothing could be checked", "Coverage gives the reason for each requirement.", coverage)
        }
        Conclusion::Error => {
            let run = page.link_button(Screen::Runs(Some(run.number)), "See the run", "");
            empty("The run ended with errors", "It has no findings, but not everything was checked.", run)
        }
        Conclusion::Clean | Conclusion::Findings => {
            let cases = count(snapshot.report.cases().count(), "case");
            empty("No findings", &format!("Run {} found no disagreement in {cases}.", run.number), coverage)
        }
    }])
}

fn detail(page: &Page, finding: &Finding, state: AnyView, test: Option<&TestFile>, ticket: &str) -> Vec<AnyView> {
    let scenario = finding.scenarios.first().cloned();
    let own = scenario.as_ref().and_then(|id| page.snapshot.scenario(id));
    let template = own.and_then(|it| super::scenarios::template_of(page, it));
    let details = view! {
        {state}
        {finding.triage.as_ref().map(|decision| decision_badge(decision, page.snapshot.report.findings.contains(finding)))}
        {(finding.triage.is_none() && page.snapshot.report.waived.contains(finding)).then(|| badge(Tone::Neutral, "not in this release"))}
        <span>{count(finding.failing_cases, "failing case")}</span>
        {match template {
            Some(template) => page.link(Screen::Templates(Some(template.id.clone())), "Template"),
            None => view! {
                {page.link(Screen::Rules(Some(finding.rule.clone())), "Rule")}
                {page.link(Screen::Bindings(own.map(|it| it.binding.clone())), "Binding")}
            }.into_any(),
        }}
        {page.link(Screen::Oracles(scenario), "Oracle")}
    };
    let name = &finding.case.test;
    let test = test.map(|file| {
        let output = Some(finding.case.output.trim_end()).filter(|output| !output.is_empty());
        let body = view! {
            {test_case(file, &name.name)}
            <pre class="log"><b>{name.name.clone()}</b>{output.map(|output| format!("\n{output}"))}</pre>
        };
        let run = page.snapshot.reported_run().map_or(0, |run| run.number);
        panel("Failing test", page.link(Screen::TestFile(run, file.path.clone()), &file.path), body.into_any())
    });
    let quotes = each(&finding.quotes, |it| quote(page, &it.requirement, &it.text, &it.document, &it.at));
    let claim = match template.filter(|_| finding.quotes.is_empty()) {
        Some(template) => panel("Initial test", (), code(&template.source)),
        None => panel("Document", (), padded(quotes)),
    };
    let claims = side_by_side(claim, function(page, finding.site()));
    vec![
        heading(&finding.title, details, quick_triage(page, finding)),
        finding.doubt.as_ref().map(|doubt| callout(Tone::Warn, "Unconfirmed", doubt)).into_any(),
        view! { <div class="claims">{claims}</div> }.into_any(),
        evidence(finding),
        finding.hint.as_ref().map(|hint| callout(Tone::Accent, "Likely cause", hint)).into_any(),
        test.into_any(),
        hand_over(page, finding, ticket),
        waivers(page, finding),
    ]
}

/// What someone needs who has not opened Proviso.
fn hand_over(page: &Page, finding: &Finding, ticket: &str) -> AnyView {
    let patch = page.api(&format!("runs/{}/tests.patch", page.snapshot.reported_run().map_or(0, |run| run.number)));
    let copy = view! { <div class="actions">{copy_button("Copy the command", "command")}{copy_button("Copy as an issue", "ticket")}</div> };
    let body = view! {
        <p>"Add the run's tests with "<code>"git apply "<a href=patch download="tests.patch">"tests.patch"</a></code>", and run:"</p>
        <pre class="command" id="command" tabindex="0">{finding.command.clone()}</pre>
        <details class="confirm"><summary>"Text for an issue tracker"</summary><pre class="said" id="ticket">{ticket.to_owned()}</pre></details>
    };
    panel("Reproduce it", copy.into_any(), padded(body.into_any()))
}

fn evidence(finding: &Finding) -> AnyView {
    let case = &finding.case;
    let control = finding.control.as_ref().map(|control| {
        view! {
            <p class="control">
                {badge(Tone::Good, "control passes")}
                <span>{control.inputs.clone()}" gives "<b>{control.actual.clone()}</b></span>
            </p>
        }
    });
    view! {
        <section class="panel" aria-label="Simplest failing case">
            <dl class="evidence">
                <div><dt>"Input"</dt><dd>{case.inputs.clone()}<small>{mono(&case.arguments)}</small></dd></div>
                <div class="good"><dt>"Expected"</dt><dd>{case.expected.clone()}</dd></div>
                <div class="bad"><dt>"Actual"</dt><dd>{case.actual.clone()}</dd></div>
            </dl>
            {control}
        </section>
    }
    .into_any()
}

fn decision_badge(decision: &Decision, fails_build: bool) -> AnyView {
    match decision {
        Decision::Bug => badge(Tone::Bad, "bug"),
        Decision::Known { expires, .. } if fails_build => badge(Tone::Bad, format!("waiver expired on {expires}")),
        Decision::Known { expires, .. } => badge(Tone::Warn, format!("known until {expires}")),
        Decision::Intended { .. } => badge(Tone::Good, "intended"),
        Decision::OutdatedDocument => badge(Tone::Warn, "outdated document"),
    }
}

/// The page has several triage forms, and a refusal must come back in the right one.
fn triage_form<'a>(page: &'a Page, finding: &Finding, name: &str) -> Form<'a> {
    page.form(Action::Triage, format!("{} {name}", finding.id)).with("finding", &finding.id)
}

/// The decisions that need no words.
fn quick_triage(page: &Page, finding: &Finding) -> AnyView {
    let buttons = match finding.triage {
        Some(_) => view! { <button name="state" value="none">"Clear triage"</button> }.into_any(),
        None => view! {
            <button name="state" value="outdated_document">"Outdated document"</button>
            <button name="state" value="bug" data-key="b">"It's a bug"{key("b")}</button>
        }
        .into_any(),
    };
    triage_form(page, finding, "quick").view("actions", buttons)
}

fn waivers(page: &Page, finding: &Finding) -> AnyView {
    let (ticket, expires, reason) = match &finding.triage {
        Some(Decision::Known { ticket, expires }) => (ticket.as_str(), expires.to_string(), ""),
        Some(Decision::Intended { reason }) => ("", String::new(), reason.as_str()),
        _ => Default::default(),
    };
    let known = triage_form(page, finding, "known").with("state", "known");
    let known_fields = view! {
        {known.input("Known, with ticket", "ticket", ticket, "")}
        <label class="narrow">
            <span>"Until"</span>
            <input type="date" name="expires" value=known.value("expires", &expires) />
        </label>
    };
    let intended = triage_form(page, finding, "intended").with("state", "intended");
    let forms = side_by_side(
        known.inline(known_fields.into_any(), "Mark as known"),
        intended.inline(intended.input("Intended, because", "reason", reason, ""), "Mark as intended"),
    );
    panel("Waive it", "A waived finding fails no build", padded(forms))
}
