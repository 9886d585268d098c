//! Cases by functionality, rule and row, each row under its quotes.

use leptos::prelude::*;
use proviso_domain::{AcceptanceCase, CaseKind, CaseStep, Named, Shown, ValueClass};

use crate::parts::{Tone, badge};
use crate::ui::review::quote;
use crate::ui::{each, panel, section};
use crate::{Page, Screen};

pub fn listing(page: &Page, cases: &[&AcceptanceCase]) -> AnyView {
    each(cases.chunk_by(|a, b| a.origin.functionality_id == b.origin.functionality_id), |cases| {
        let rules = each(cases.chunk_by(|a, b| a.origin.rule_id == b.origin.rule_id), |cases| {
            let origin = &cases[0].origin;
            let rows = each(cases.chunk_by(|a, b| a.origin.row == b.origin.row), |cases| row(page, cases));
            panel(&origin.rule, page.link(Screen::Rules(Some(origin.rule_id.clone())), "Open the rule"), rows)
        });
        section(&cases[0].origin.functionality, rules)
    })
}

fn row(page: &Page, cases: &[&AcceptanceCase]) -> AnyView {
    let mut cited = Vec::new();
    for citation in cases.iter().flat_map(|case| &case.origin.requirements) {
        if !cited.contains(&citation) {
            cited.push(citation);
        }
    }
    view! {
        <div class="case-row">
            <div class="padded stack tight">
                {each(cited, |it| quote(page, &it.id, &it.quote, &it.document, &it.at))}
                <code class="muted">{format!("{}: {}", cases[0].origin.row, cases[0].statement)}</code>
            </div>
            <ul>{each(cases.iter().copied(), case)}</ul>
        </div>
    }
    .into_any()
}

fn case(case: &AcceptanceCase) -> AnyView {
    let tone = match case.kind {
        CaseKind::Ordinary => Tone::Neutral,
        CaseKind::Rejection => Tone::Bad,
        CaseKind::Boundary | CaseKind::Overlap | CaseKind::Transition | CaseKind::Relation => Tone::Accent,
    };
    let doing = match &case.steps[..] {
        [only] => values(&only.inputs, &case.classes),
        [before @ .., last] => {
            let before = each(before, |it| step(it, &it.expected));
            // The last step's result has a column of its own.
            view! { <ol>{before}{step(last, &Named::default())}</ol> }.into_any()
        }
        [] => ().into_any(),
    };
    let unclear = case.unclear.then(|| {
        view! { <span class="badge warn" title="The wording allows another reading, with another result">"unclear"</span> }
    });
    view! {
        <li id=case.id.to_string()>
            <span class="id muted">{case.id.to_string()}</span>
            <div class="doing">{doing}</div>
            <div class="outcome">{values(&case.expected, &Named::default())}</div>
            <div class="kinds">{unclear}{badge(tone, case.kind.label())}</div>
        </li>
    }
    .into_any()
}

fn step(step: &CaseStep, result: &Named<Shown>) -> AnyView {
    let result = (!result.is_empty()).then(|| view! { <span class="muted">{format!("→ {result}")}</span> });
    view! { <li><span class="act">{step.action.clone()}</span>{values(&step.inputs, &Named::default())}{result}</li> }
        .into_any()
}

fn values(values: &Named<Shown>, classes: &Named<ValueClass>) -> AnyView {
    each(&values.0, |(name, value)| {
        let title = classes.get(name).map(|class| format!("Stands for: {}", class.text));
        view! { <span class="value" title=title>{name.clone()}" "<b>{value.to_string()}</b></span> }.into_any()
    })
}
