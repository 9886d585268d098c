//! Rules: as a table, as text to edit, and as the cases that follow.

use leptos::prelude::*;
use proviso_domain::{Item, RequirementId, Rule, RuleId, RuleView};

use super::bindings::links;
use super::knowledge::needs_documents;
use crate::islands::RuleEditor;
use crate::parts::{count, mono, table, text};
use crate::ui::list::{Entry, with_list};
use crate::ui::review::{requirement_quote, review_heading, state, state_badge};
use crate::ui::{column, disclosure, each, heading, note, section, small};
use crate::{Action, Page, Screen};

const SYNTAX: [(&str, &str); 6] = [
    ("rule Late fee", "Its name"),
    ("inputs plan: basic | premium, delay: duration", "Each input, with its type or its choices"),
    ("output fee: money", "What the rule decides"),
    ("a: when delay > 3 days then fee = $5   # FR-12", "A row, and the requirement that it cites"),
    ("b: when plan is premium then fee = $0, overrides a   # FR-13", "A row that wins where both apply"),
    ("formerly when delay > 3 days then fee = $4   # FR-9", "An older reading of the row above, offered as an oracle"),
];

/// `draft` is the text that came back from the form, read as a rule.
pub fn rules(page: &Page, selected: Option<&RuleId>, draft: Option<Result<RuleView, String>>) -> AnyView {
    let snapshot = &page.snapshot;
    let Some(selected) = selected else { return needs_documents(page, "No rules yet") };
    let entry = |rule: &Rule| {
        let view = snapshot.rules.get(&rule.id);
        let size = view.map(|view| format!("{} · {}", count(view.rows.len(), "row"), count(view.cases.len(), "case")));
        Entry {
            screen: Screen::Rules(Some(rule.id.clone())),
            group: String::new(),
            title: snapshot.rule_name(&rule.id),
            detail: size.unwrap_or_else(|| "cannot be read".into()),
            state: state(&rule.review),
        }
    };
    let detail =
        snapshot.knowledge.rule(selected).map_or_else(|| vec![page.missing("rule")], |it| detail(page, it, draft));
    with_list(page, "Rules", &Vec::from_iter(snapshot.knowledge.rules.iter().map(entry)), detail)
}

fn detail(page: &Page, rule: &Rule, draft: Option<Result<RuleView, String>>) -> Vec<AnyView> {
    let snapshot = &page.snapshot;
    let view = snapshot.rules.get(&rule.id);
    let is_cited = |id| view.is_some_and(|view| view.rows.iter().any(|row| row.cites.contains(id)));
    let cited = snapshot.knowledge.requirements.iter().filter(|it| is_cited(&it.id));
    let preview = draft.unwrap_or_else(|| view.cloned().ok_or_else(|| "This text is not a valid rule.".into()));
    vec![
        review_heading(page, snapshot.rule_name(&rule.id), Item::Rule(rule.id.clone()), &rule.review, ()),
        each(cited, |it| requirement_quote(page, it)),
        view! { <div class="stack tight">{view.map(|view| rule_table(page, view))}</div> }.into_any(),
        section("As text", editor(page, rule.id.as_str(), &rule.text, preview)),
        links(page, &rule.id),
    ]
}

/// `preview` reads the draft if there is one, or else `template`.
pub fn new_rule(
    page: &Page,
    requirement: &RequirementId,
    template: &str,
    preview: Result<RuleView, String>,
) -> AnyView {
    let Some(requirement) = page.snapshot.knowledge.requirement(requirement) else {
        return column(vec![page.missing("requirement")]);
    };
    column(vec![
        heading("New rule", note("Write it from the document alone, without looking at the code."), ()),
        requirement_quote(page, requirement),
        editor(page, "", template, preview),
    ])
}

fn editor(page: &Page, id: &str, saved: &str, preview: Result<RuleView, String>) -> AnyView {
    let mut form = page.form(Action::WriteRule, id);
    let text_now = form.value("text", saved);
    // The editor points at a mistake in the text itself, so the form need not repeat it.
    if preview.is_err() {
        form = form.refused_as("the rule has a mistake, shown under its text");
    }
    let syntax = SYNTAX.iter().map(|(example, meaning)| vec![mono(example), text(meaning)]);
    view! {
        {form.view("stack tight", view! { <RuleEditor text=text_now preview /> }.into_any())}
        {disclosure("How to write a rule", id.is_empty(), table(&["Line", "Says"], syntax.collect()))}
    }
    .into_any()
}

pub(super) fn rule_summary(page: &Page, rule: &Rule) -> AnyView {
    let snapshot = &page.snapshot;
    view! {
        <section class="panel">
            <header>
                <h3>{page.link(Screen::Rules(Some(rule.id.clone())), snapshot.rule_name(&rule.id))}</h3>
                {state_badge(&rule.review)}
            </header>
            {snapshot.rules.get(&rule.id).map(|view| rule_table(page, view))}
        </section>
    }
    .into_any()
}

/// A rule as a product manager reads it.
fn rule_table(page: &Page, rule: &RuleView) -> AnyView {
    let variable =
        |(name, ty): &(String, String)| view! { <span class="variable"><b>{name.clone()}</b>" "{ty.clone()}</span> };
    let rows = rule.rows.iter().map(|row| {
        let overrides = (!row.overrides.is_empty()).then(|| format!("overrides {}", row.overrides.join(", ")));
        let notes = overrides.into_iter().chain(row.readings.clone()).map(small);
        let cites = row.cites.iter().map(|id| {
            let quote = page.snapshot.knowledge.requirement(id).map(|it| it.quote.clone());
            let href = page.href(&Screen::Requirement(id.clone()));
            view! { <a class="id" href=href title=quote>{id.to_string()}</a>" " }
        });
        vec![
            mono(&row.label),
            text(if row.when.is_empty() { "always" } else { &row.when }),
            view! { <b>{row.then.clone()}</b>{notes.collect_view()} }.into_any(),
            cites.collect_view().into_any(),
        ]
    });
    view! {
        <p class="signature">
            {rule.inputs.iter().map(variable).collect_view()}
            <span class="muted" aria-label="give">"→"</span>
            {variable(&rule.output)}
        </p>
        {table(&["Row", "When", "Then", "Source"], rows.collect())}
    }
    .into_any()
}
