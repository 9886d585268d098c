//! The oracle queue: what should each scenario expect?

use leptos::prelude::*;
use proviso_domain::{Candidate, Oracle, ScenarioId};
use proviso_records::{Duty, OracleEntry};

use super::scenarios::{focal, function_of};
use crate::parts::{Tone, badge, count};
use crate::ui::code::function;
use crate::ui::list::{Entry, List};
use crate::ui::review::requirement_quote;
use crate::ui::{callout, case_table, each, heading, key, needs_a_run, panel, small};
use crate::{Action, Page, Screen};

pub fn oracles(page: &Page, selected: Option<&ScenarioId>) -> AnyView {
    let Some(selected) = selected else {
        return needs_a_run(
            page,
            "No oracles to choose yet",
            "A run probes the code, and lists what each scenario could expect.",
        );
    };
    let queue = page.snapshot.oracle_queue();
    let entry = |entry: &OracleEntry| Entry {
        screen: Screen::Oracles(Some(entry.scenario.id.clone())),
        group: match (entry.result.is_disputed(), entry.scenario.growth.is_some()) {
            (true, _) => "The choice changes the verdict",
            (_, true) => "Grown from existing tests",
            _ => "Code and document agree",
        }
        .into(),
        title: entry.scenario.name.clone(),
        detail: if entry.is_waiting() {
            function_of(page, entry.scenario)
        } else {
            entry.scenario.chosen_oracle().to_string()
        },
        state: state(entry),
    };
    let selected = queue.iter().position(|entry| entry.scenario.id == *selected);
    let detail = selected.map_or_else(|| vec![page.missing("scenario in the last run")], |at| detail(page, &queue, at));
    List { noun: "Oracle queue", items: &queue, selected, entry: &entry }.beside(page, detail)
}

fn state(entry: &OracleEntry) -> (Tone, String) {
    let (tone, word) = match (entry.is_waiting(), entry.result.is_disputed()) {
        _ if entry.scenario.review.stale.is_some() => (Tone::Warn, "stale"),
        (true, true) => (Tone::Bad, "disputed"),
        (true, false) => (Tone::Neutral, "not chosen"),
        (false, _) if entry.scenario.is_drifted() => (Tone::Warn, "drifted"),
        (false, _) => (Tone::Good, "chosen"),
    };
    (tone, word.into())
}

fn detail(page: &Page, queue: &[OracleEntry], at: usize) -> Vec<AnyView> {
    let entry @ OracleEntry { scenario, result } = queue[at];
    let following = queue[at + 1..].iter().chain(&queue[..at]).find(|entry| entry.is_waiting()).unwrap_or(&entry);
    let next = page.href(&Screen::Oracles(Some(following.scenario.id.clone())));

    let offered = result.candidates.iter().filter(|candidate| !matches!(candidate.oracle, Oracle::Custom { .. }));
    let cards = each(offered.zip(1..), |(candidate, number)| card(page, entry, candidate, number, &next));
    let (tone, word) = state(&entry);
    let details = view! { {badge(tone, word)}{page.link(Screen::Scenarios(Some(scenario.id.clone())), "Scenario")} };
    let undo = scenario.oracle.is_some().then(|| {
        let button = view! { <button data-key="u">"Undo choice"</button> };
        page.form(Action::UndoOracle, &scenario.id).view("actions", button.into_any())
    });
    let confirm = (scenario.is_drifted() && page.may(Duty::Accept))
        .then(|| page.form(Action::ConfirmDrift, &scenario.id).only_button("Confirm drift", "primary"));
    let requirement = scenario.requirement.as_ref().and_then(|id| page.snapshot.requirement(id));
    let untested = (*scenario.chosen_oracle() != result.oracle).then(|| {
        callout(
            Tone::Accent,
            "Not tested yet",
            "the cases below were written before this choice. Run again to test it.",
        )
    });
    let code = focal(page, scenario).map(|id| function(page, id));
    vec![
        heading(&scenario.name, details.into_any(), view! { {undo}{confirm}{accept_all(page)} }.into_any()),
        scenario.review.stale.as_ref().map(|why| callout(Tone::Warn, "Needs another look", why)).into_any(),
        requirement.map(|it| requirement_quote(page, it)).into_any(),
        view! { <div class="stack tight"><div class="candidates">{cards}</div>{custom(page, entry, &next)}</div> }
            .into_any(),
        untested.into_any(),
        code.into_any(),
        panel("Cases in the last run", (), case_table(&result.cases)),
    ]
}

fn card(page: &Page, entry: OracleEntry, candidate: &Candidate, number: usize, next: &str) -> AnyView {
    let is_chosen = entry.scenario.oracle.as_ref().is_some_and(|choice| choice.oracle == candidate.oracle);
    let oracle = serde_json::json!(candidate.oracle);
    let form = page.form(Action::ChooseOracle, &entry.scenario.id).with("oracle", oracle).with("next", next);
    let outcome = if candidate.agrees { badge(Tone::Good, "code agrees") } else { badge(Tone::Bad, "code disagrees") };
    let example = (!candidate.example_expected.is_empty()).then(|| {
        view! { <p class="example">{small(&candidate.example_inputs)}<b>{candidate.example_expected.clone()}</b></p> }
    });
    let body = view! {
        <header><h3>{candidate.title.clone()}</h3>{outcome}</header>
        {example}
        <p class="muted grow">{candidate.reason.clone()}</p>
        <button data-key=number aria-label=format!("Choose {}", candidate.title) aria-pressed=is_chosen.to_string()>
            {if is_chosen { "Chosen" } else { "Choose" }}
            {key(&number.to_string())}
        </button>
    };
    form.view(if is_chosen { "candidate chosen" } else { "candidate" }, body.into_any())
}

fn custom(page: &Page, entry: OracleEntry, next: &str) -> AnyView {
    let saved = if let Oracle::Custom { outcome } = entry.scenario.chosen_oracle() { outcome.as_str() } else { "" };
    let rule = page.snapshot.binding(&entry.scenario.binding).and_then(|it| page.snapshot.rules.get(&it.rule));
    let row = rule.and_then(|rule| rule.rows.iter().find(|row| row.label == entry.scenario.row));
    let form = page.form(Action::CustomOracle, &entry.scenario.id).with("next", next);
    let body = view! {
        <h3>"Or your own"</h3>
        {key("c")}
        <input
            name="outcome"
            aria-label="Custom outcome"
            data-key="c"
            autocomplete="off"
            required
            value=form.value("outcome", saved)
            placeholder=row.map_or(&entry.scenario.expected_outcome, |row| &row.then).clone()
        />
        <button>"Choose custom"</button>
    };
    form.view(if saved.is_empty() { "candidate custom" } else { "candidate custom chosen" }, body.into_any())
}

/// Only where the choice changes nothing: a disputed scenario deserves a look of its own.
fn accept_all(page: &Page) -> Option<AnyView> {
    let agreed = Some(page.snapshot.undisputed().len()).filter(|agreed| *agreed > 0)?;
    Some(
        page.form(Action::AcceptDocumented, "")
            .only_button(&format!("Approve {}", count(agreed, "undisputed oracle")), ""),
    )
}
