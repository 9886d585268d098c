//! Requirements: all of them in one table, to be filtered and ruled on together, and each by itself.

use leptos::prelude::*;
use proviso_domain::{Author, Item, Level, Mark, Requirement, RequirementId, Review, ReviewState};
use proviso_records::Duty;

use super::knowledge::needs_documents;
use super::rules::rule_summary;
use crate::parts::{Tone, badge, count, mono, table, text};
use crate::ui::activity::activity;
use crate::ui::filters::{functionalities, picker, requirement_filters, select};
use crate::ui::form::Form;
use crate::ui::paging::Leaf;
use crate::ui::review::{certainty, requirement_quote, review_heading, state_badge};
use crate::ui::{column, disclosure, each, empty, facts, link_row, section, small, status, wide};
use crate::{Action, Page, Screen};

pub fn requirements(page: &Page) -> AnyView {
    let snapshot = &page.snapshot;
    if snapshot.knowledge.requirements.is_empty() {
        return needs_documents(page, "No requirements yet");
    }
    let filters = vec![
        picker(page, "State", "state", Review::LABELS),
        picker(page, "Written by", "author", Author::ALL.map(Author::label)),
        picker(page, "How sure", "certainty", Level::ALL.map(Level::label)),
    ];
    let (found, form) = (snapshot.requirements_where(&page.filter), bulk_form(page));
    let cells = |it: &Requirement| {
        let home = snapshot.functionality_of(&it.id);
        let sure = certainty(page, &Item::Requirement(it.id.clone()), &it.review);
        let sure = sure.map(|it| view! { <small title=it.reason>{it.level.label()}</small> });
        vec![
            home.map(|home| page.link(Screen::Functionalities(Some(home.id.clone())), &home.name)).into_any(),
            view! { {it.review.author.label()}{sure} }.into_any(),
            state_badge(&it.review),
        ]
    };
    let controls = page.may(Duty::Curate).then(|| {
        view! {
            <button name="intent" value="approved" class="primary">"Approve"</button>
            <button name="intent" value="rejected">"Reject"</button>
            {select("Move to", "into", functionalities(page), &form.value("into", ""))}
            <button name="intent" value="move">"Move"</button>
        }
        .into_any()
    });
    let table = chooser(page, &form, &found, &["Functionality", "Written by", "State"], cells, controls);
    wide(vec![requirement_filters(page, filters), table])
}

pub(super) fn bulk_form(page: &Page) -> Form<'_> {
    page.form(Action::Bulk, "").with("kind", "requirement")
}

/// A page of requirements, each with more cells. With `controls`, they can be ticked.
pub(super) fn chooser(
    page: &Page,
    form: &Form<'_>,
    found: &[&Requirement],
    headings: &[&str],
    cells: impl Fn(&Requirement) -> Vec<AnyView>,
    controls: Option<AnyView>,
) -> AnyView {
    if found.is_empty() {
        return empty("No requirement fits", "None passes all of these filters. Clear one of them.", ());
    }
    let leaf = Leaf::of(page, found.len());
    let row = |it: &&Requirement| {
        let (id, label) = (it.id.to_string(), format!("Choose {}", it.id));
        let is_ticked = form.is_checked("item", &id);
        let tick = controls
            .is_some()
            .then(|| view! { <input type="checkbox" name="item" value=id aria-label=label checked=is_ticked /> });
        let (quote, source) =
            (page.link(Screen::Requirement(it.id.clone()), &it.quote), small(format!("{} · {}", it.id, it.origin())));
        [view! { <div class="ticked">{tick}<div>{quote}{source}</div></div> }.into_any()]
            .into_iter()
            .chain(cells(it))
            .collect()
    };
    let table = table(
        &[&[&*count(found.len(), "requirement")], headings].concat(),
        found[leaf.range()].iter().map(row).collect(),
    );
    let bar = controls.map(|controls| {
        let all = format!("All {}", found.len());
        view! { <div class="bulk"><label class="choice"><input type="checkbox" name="all" value="yes" />{all}</label>{controls}</div> }
    });
    form.view("stack tight chooser", view! { {bar}{table}{leaf.pager(page)} }.into_any())
}

/// The fields that mark requirements.
pub(super) fn mark_fields(form: &Form<'_>, mark: Option<Mark>, note: &str) -> AnyView {
    let labels = Mark::ALL.map(|mark| mark.status().label());
    let options = labels.map(|label| (label, label)).into_iter().chain([("", "none of these")]);
    let chosen = form.value("mark", mark.unwrap_or(Mark::VerifiedByHand).status().label());
    view! { {select("Mark as", "mark", options, &chosen)}{form.input("How, by whom, or when", "note", note, "")} }
        .into_any()
}

fn marking(page: &Page, id: &RequirementId) -> AnyView {
    let (form, marking) = (page.form(Action::MarkRequirement, id), page.snapshot.knowledge.marking(id));
    let fields = mark_fields(&form, marking.map(|it| it.mark), marking.map_or("", |it| &it.note));
    let title = marking.map(|it| format!("Marked as {}", it.mark.status().label()));
    form.folded(title.as_deref().unwrap_or("No test here is meant to settle it"), vec![fields], "Mark")
}

/// The changes to its functions that no requirement's tests noticed.
fn unnoticed(page: &Page, id: &RequirementId) -> AnyView {
    let snapshot = &page.snapshot;
    let bindings = snapshot.scenarios_testing(id).into_iter().filter_map(|it| snapshot.binding(&it.binding));
    let functions = Vec::from_iter(bindings.map(|it| &it.driver.function));
    let mutants =
        snapshot.report.mutants.iter().filter(|it| it.noticed_by.is_empty() && functions.contains(&&it.function));
    let rows = Vec::from_iter(
        mutants.map(|it| vec![mono(format!("{}:{}", it.file, it.line)), mono(&it.before), mono(&it.after)]),
    );
    let label = format!("{} to the code that no test noticed", count(rows.len(), "change"));
    (!rows.is_empty())
        .then(|| disclosure(&label, false, table(&["Line", "As it is", "As it was changed"], rows)))
        .into_any()
}

pub(super) fn requirement_row(page: &Page, requirement: &Requirement) -> AnyView {
    let review = &requirement.review;
    let has_rule = !page.snapshot.rules_citing(std::slice::from_ref(&requirement.id)).is_empty();
    view! {
        {link_row(page.href(&Screen::Requirement(requirement.id.clone())), &requirement.quote, [requirement.origin()])}
        {(review.state != ReviewState::Proposed || review.stale.is_some()).then(|| state_badge(review))}
        {requirement.superseded_by.is_some().then(|| badge(Tone::Neutral, "superseded"))}
        {(!has_rule && !review.is_rejected()).then(|| badge(Tone::Neutral, "no rule"))}
    }
    .into_any()
}

pub fn requirement(page: &Page, id: &RequirementId) -> AnyView {
    let snapshot = &page.snapshot;
    let Some(requirement) = snapshot.requirement(id) else {
        return column(vec![page.missing("requirement")]);
    };
    let coverage = snapshot.coverage_of(id);
    let findings = Vec::from_iter(coverage.iter().flat_map(|it| &it.findings).filter_map(|id| snapshot.finding(id)));
    let finding_links =
        each(&findings, |it| view! { <p>{page.link(Screen::Findings(Some(it.id.clone())), &it.title)}</p> }.into_any());
    let functionality = snapshot.functionality_of(id);
    let later = requirement.superseded_by.as_ref().and_then(|later| snapshot.requirement(later));
    let question = snapshot.knowledge.answer_behind(id).map(|answer| &answer.question);
    let about = facts(vec![
        ("Answers", question.map(|it| page.link(Screen::Questions(Some(it.id.clone())), &it.text))),
        ("Section", Some(requirement.place.section.join(" › ")).filter(|it| !it.is_empty()).map(text)),
        ("Functionality", functionality.map(|it| page.link(Screen::Functionalities(Some(it.id.clone())), &it.name))),
        ("Superseded by", later.map(|it| page.link(Screen::Requirement(it.id.clone()), &it.quote))),
        ("Coverage", coverage.map(|it| view! { {status(it.status)}" "{it.reason.clone()} }.into_any())),
        ("Next step", coverage.and_then(|it| it.next_step.as_ref()).map(text)),
        ("Strength", coverage.and_then(|it| it.strength).map(|it| text(format!("Its tests {it} to the code.")))),
        ("Findings", (!findings.is_empty()).then_some(finding_links)),
    ]);
    let rules = view! {
        {each(snapshot.rules_citing(std::slice::from_ref(id)), |rule| rule_summary(page, rule))}
        <div class="actions">{page.link_button(Screen::NewRule(id.clone()), "Write a rule", "")}</div>
    };
    column(vec![
        review_heading(page, format!("Requirement {id}"), Item::Requirement(id.clone()), &requirement.review, ()),
        requirement_quote(page, requirement),
        about,
        unnoticed(page, id),
        section("Rules", rules.into_any()),
        coverage.map(|_| marking(page, id)).into_any(),
        activity(page),
    ])
}
