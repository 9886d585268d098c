//! Rules, as a product manager reads them, and the cases that follow.

use leptos::prelude::*;
use proviso_domain::{Item, LineView, RequirementId, RowView, Rule, RuleId, RulePreview, RuleView};

use super::bindings::links;
use super::knowledge::needs_documents;
use crate::parts::{Tone, badge, count, mono, table, text};
use crate::ui::diagram::diagram;
use crate::ui::list::{Entry, List};
use crate::ui::review::{certainty, requirement_quote, review_heading, state_badge};
use crate::ui::{callout, each, facts, key, note, section, small};
use crate::{Page, Screen};

/// `preview` is that of the selected rule.
pub fn rules(page: &Page, selected: Option<&RuleId>, preview: &Result<RulePreview, String>) -> AnyView {
    let snapshot = &page.snapshot;
    let Some(selected) = selected else { return needs_documents(page, "No rules yet") };
    let size = |view: &RuleView| match &view.machine {
        Some(machine) => format!("{} · {}", count(machine.states.len(), "state"), count(view.rows.len(), "row")),
        None => format!("{} · {}", count(view.inputs.len(), "input"), count(view.rows.len(), "row")),
    };
    let entry = |rule: &Rule| {
        let detail = snapshot.rules.get(&rule.id).map_or_else(|| "cannot be read".into(), size);
        let sure =
            certainty(page, &Item::Rule(rule.id.clone()), &rule.review).map(|it| format!(" · {}", it.level.label()));
        Entry::reviewed(
            Screen::Rules(Some(rule.id.clone())),
            snapshot.rule_name(&rule.id),
            detail + &sure.unwrap_or_default(),
            &rule.review,
        )
    };
    let items = &snapshot.knowledge.rules;
    let selected = items.iter().position(|it| it.id == *selected);
    let detail = selected.map_or_else(|| vec![page.missing("rule")], |at| detail(page, &items[at], preview));
    List { noun: "Rules", items, selected, entry: &entry }.beside(page, detail)
}

fn detail(page: &Page, rule: &Rule, preview: &Result<RulePreview, String>) -> Vec<AnyView> {
    let snapshot = &page.snapshot;
    let view = snapshot.rules.get(&rule.id);
    let cited = view.iter().flat_map(|view| &view.cites).filter_map(|id| snapshot.requirement(id));
    let edit = page.href(&Screen::EditRule(rule.id.clone()));
    let edit = view! { <a class="button small" href=edit data-key="e">"Edit rule"{key("e")}</a> };
    vec![
        review_heading(page, snapshot.rule_name(&rule.id), Item::Rule(rule.id.clone()), &rule.review, ()),
        each(cited, |it| requirement_quote(page, it)),
        (!rule.action.is_empty()).then(|| note(&rule.action)).into_any(),
        view! { <section class="panel"><header><h3>"Rule"</h3>{edit}</header>{view.map(|it| rule_table(page, it))}</section> }
            .into_any(),
        match preview {
            Ok(preview) => consequences(preview),
            Err(mistake) => callout(Tone::Bad, "This text is not a valid rule", mistake),
        },
        suspicions(page, &rule.id),
        links(page, &rule.id),
    ]
}

fn suspicions(page: &Page, rule: &RuleId) -> AnyView {
    let own = page.snapshot.knowledge.suspicions.iter().filter(|it| it.rule == *rule);
    let rows = Vec::from_iter(own.map(|it| {
        vec![
            mono(&it.function),
            text(&it.reason),
            text(if it.case.is_empty() { "The rule was written for it" } else { &it.case }),
        ]
    }));
    (!rows.is_empty())
        .then(|| section("What the model suspected", table(&["Function", "Why", "Case"], rows)))
        .into_any()
}

/// What a rule leads to: its cases, and what it leaves open.
pub(super) fn consequences(preview: &RulePreview) -> AnyView {
    let cases = preview.cases.iter().map(|case| vec![mono(&case.row), text(&case.inputs), text(&case.expected)]);
    view! {
        <div class="stack tight cases">
            {each(&preview.questions, |question| callout(Tone::Warn, "Left open", question))}
            <h3>{count(preview.cases.len(), "case")}</h3>
            {each(&preview.notes, note)}
            {(!preview.cases.is_empty()).then(|| table(&["Row", "Inputs", "Expected"], cases.collect()))}
        </div>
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

fn rule_table(page: &Page, rule: &RuleView) -> AnyView {
    let variable =
        |(name, ty): &(String, String)| view! { <span class="variable"><b>{name.clone()}</b>" "{ty.clone()}</span> };
    let row = |row: &RowView| {
        let overrides = (!row.overrides.is_empty()).then(|| format!("wins over {}", row.overrides.join(", ")));
        let notes = each(overrides.into_iter().chain(row.readings.clone()), small);
        let relation = row.is_relation.then(|| badge(Tone::Neutral, "relation"));
        let then = view! { <b>{row.then.clone()}</b>" "{relation}{notes} }.into_any();
        vec![mono(&row.label), text(&row.when), then, cites(page, &row.cites)]
    };
    view! {
        {rule.machine.as_ref().map(diagram)}
        <p class="signature">
            {rule.inputs.iter().map(variable).collect_view()}
            {rule.machine.is_none().then(|| view! { <span class="muted" aria-label="give">"→"</span>{variable(&rule.output)} })}
        </p>
        {preamble(page, rule)}
        {table(&["Row", "When", "Then", "Source"], rule.rows.iter().map(row).collect())}
    }
    .into_any()
}

/// What a rule says before its rows.
fn preamble(page: &Page, rule: &RuleView) -> AnyView {
    let lines = |lines: &[LineView]| {
        let line = |line: &LineView| view! { <p>{line.text.clone()}" "{cites(page, &line.cites)}</p> }.into_any();
        (!lines.is_empty()).then(|| each(lines, line))
    };
    let earlier = |name: &String| {
        let known = page.snapshot.rules.iter().find(|(_, other)| other.name == *name);
        view! { <p>{known.map_or_else(|| text(name), |(id, _)| page.link(Screen::Rules(Some(id.clone())), name))}</p> }
            .into_any()
    };
    let preamble = vec![
        ("After", (!rule.after.is_empty()).then(|| each(&rule.after, earlier))),
        ("Derived values", lines(&rule.derived)),
        ("Given", lines(&rule.givens)),
        ("Examples", lines(&rule.examples)),
    ];
    preamble.iter().any(|(_, lines)| lines.is_some()).then(|| facts(preamble)).into_any()
}

fn cites(page: &Page, ids: &[RequirementId]) -> AnyView {
    each(ids, |id| {
        let quote = page.snapshot.requirement(id).map(|it| it.quote.clone());
        let href = page.href(&Screen::Requirement(id.clone()));
        view! { <a class="id" href=href title=quote>{id.to_string()}</a>" " }.into_any()
    })
}
