//! Business scenario coverage: in all, by functionality, and what has no case.

use leptos::prelude::*;
use proviso_domain::{Acceptance, BusinessScenario, CaseFilter, CaseNote, FunctionalityShare, ScenarioStatus};

use crate::parts::{Tone, badge, count};
use crate::ui::meter::stripes;
use crate::ui::{disclosure, each, link_row, note, rows};
use crate::{CaseQuery, Page, Screen};

/// The workbook and the API have them all.
const MAX_LISTED: usize = 50;

pub fn coverage(page: &Page, query: &CaseQuery, acceptance: &Acceptance) -> AnyView {
    let sizes = ScenarioStatus::COUNTED
        .map(|status| (status, acceptance.scenarios.iter().filter(|scenario| scenario.status == status).count()));
    let sizes = Vec::from_iter(sizes.into_iter().filter(|(_, size)| *size > 0));
    let legend = each(&sizes, |&(status, size)| {
        view! { <li><span class=format!("dot {}", tone(status).class())></span><b>{size}</b>{status.label()}</li> }
            .into_any()
    });
    let meter = meter(sizes.iter().map(|&(status, size)| (tone(status), size)), acceptance.share().percent());

    let shares = acceptance.by_functionality().into_iter().map(|share| move || functionality(page, query, share));
    let uncovered = acceptance.uncovered().filter(|scenario| query.filter.reaches(&scenario.origin));
    let uncovered = Vec::from_iter(uncovered.map(|scenario| move || without_a_case(page, scenario)));
    let notes = Vec::from_iter(acceptance.notes.iter().map(|note| move || noted(page, note)));
    let is_narrowed = !query.filter.functionality.as_str().is_empty() || !query.filter.rule.as_str().is_empty();
    let title =
        format!("{} without a case{}", count(uncovered.len(), "scenario"), if is_narrowed { " here" } else { "" });
    view! {
        <div class="stack tight">{meter}<ul class="legend">{legend}</ul></div>
        <div class="stack tight">
            {listed("By functionality", false, shares.collect())}
            {listed(&title, acceptance.cases.is_empty(), uncovered)}
            {listed(&count(notes.len(), "note"), notes.len() <= 3, notes)}
        </div>
    }
    .into_any()
}

fn listed(title: &str, is_open: bool, items: Vec<impl FnOnce() -> AnyView>) -> Option<AnyView> {
    let more = items.len().saturating_sub(MAX_LISTED);
    let mut shown = Vec::from_iter(items.into_iter().take(MAX_LISTED).map(|item| item()));
    shown.extend((more > 0).then(|| note(format!("And {more} more, which the Excel download lists."))));
    (!shown.is_empty()).then(|| disclosure(title, is_open, rows(shown)))
}

fn functionality(
    page: &Page,
    query: &CaseQuery,
    FunctionalityShare { id, name, share }: FunctionalityShare,
) -> AnyView {
    let filter = CaseFilter { functionality: id, ..CaseFilter::default() };
    let href = page.href(&Screen::Cases(CaseQuery { filter, combine: query.combine, page: 0 }));
    let parts = [(Tone::Good, share.covered), (Tone::Neutral, share.total - share.covered)];
    view! {
        <a class="grow covers" href=href>{name}</a>
        {meter(parts, share.percent())}
        <span class="muted share">{format!("{} of {}", share.covered, share.total)}</span>
    }
    .into_any()
}

/// It leads to where the cause can be removed.
fn without_a_case(page: &Page, scenario: &BusinessScenario) -> AnyView {
    let origin = &scenario.origin;
    let screen = match (scenario.status, origin.requirements.first()) {
        (ScenarioStatus::NoRule, Some(cited)) => Screen::Requirement(cited.id.clone()),
        (ScenarioStatus::Gap | ScenarioStatus::Conflict, _) => {
            let mut questions = page.snapshot.questions.iter();
            Screen::Questions(questions.find(|it| it.rule.as_ref() == Some(&origin.rule_id)).map(|it| it.id.clone()))
        }
        _ => Screen::Rules(Some(origin.rule_id.clone())),
    };
    let owner = if origin.rule.is_empty() { &origin.functionality } else { &origin.rule };
    view! {
        {link_row(page.href(&screen), &scenario.name, [format!("{owner} · {}", scenario.reason)])}
        {badge(tone(scenario.status), scenario.status.label())}
    }
    .into_any()
}

fn noted(page: &Page, note: &CaseNote) -> AnyView {
    let rule = (!note.rule.is_empty()).then(|| page.link(Screen::Rules(Some(note.rule_id.clone())), &note.rule));
    let joint = rule.is_some().then_some(": ");
    view! { <p>{rule}{joint}{note.text.clone()}</p> }.into_any()
}

/// Drawn as SVG, because the content security policy allows no inline style.
fn meter(parts: impl IntoIterator<Item = (Tone, usize)>, percent: usize) -> AnyView {
    stripes(parts.into_iter().map(|(tone, size)| (tone.class(), size)), format!("{percent}% covered"))
}

fn tone(status: ScenarioStatus) -> Tone {
    match status {
        ScenarioStatus::Covered => Tone::Good,
        ScenarioStatus::NoCase => Tone::Accent,
        ScenarioStatus::Conflict => Tone::Bad,
        ScenarioStatus::Gap => Tone::Warn,
        ScenarioStatus::NoRule | ScenarioStatus::Impossible => Tone::Neutral,
    }
}
