//! Functionalities, beside the evidence for them.

use leptos::prelude::*;
use proviso_domain::{Document, Functionality, FunctionalityId, Item, Requirement};
use proviso_records::Filter;

use super::knowledge::needs_documents;
use super::requirements::requirement_row;
use super::rules::rule_summary;
use crate::parts::{count, text};
use crate::ui::document::excerpt;
use crate::ui::filters::{self, select};
use crate::ui::list::{Entry, List};
use crate::ui::paging::PAGE_SIZE;
use crate::ui::review::review_heading;
use crate::ui::{each, facts, note, padded, panel, rows, section, side_by_side, small};
use crate::{Action, Page, Screen};

pub fn functionalities(page: &Page, selected: Option<&FunctionalityId>, documents: &[Document]) -> AnyView {
    let knowledge = &page.snapshot.knowledge;
    let Some(selected) = selected else { return needs_documents(page, "No functionalities yet") };
    let entry = |it: &Functionality| {
        Entry::reviewed(
            Screen::Functionalities(Some(it.id.clone())),
            &it.name,
            count(it.requirements.len(), "requirement"),
            &it.review,
        )
    };
    let items = &knowledge.functionalities;
    let selected = items.iter().position(|it| it.id == *selected);
    let detail = selected.map_or_else(|| vec![page.missing("functionality")], |at| detail(page, &items[at], documents));
    List { noun: "Functionalities", items, selected, entry: &entry }.beside(page, detail)
}

fn detail(page: &Page, functionality: &Functionality, documents: &[Document]) -> Vec<AnyView> {
    let snapshot = &page.snapshot;
    let Functionality { id, name, intent, terms, workflow, review, .. } = functionality;
    let shown = &functionality.requirements[..functionality.requirements.len().min(PAGE_SIZE)];
    let requirements = Vec::from_iter(shown.iter().filter_map(|id| snapshot.requirement(id)));
    let all = page.filtered(&Screen::Requirements, &Filter::default().with("functionality", id));
    let all = view! { <a href=all>{format!("Approve or move any of the {}", functionality.requirements.len())}</a> };

    let steps = view! { <ol>{each(workflow, |step| view! { <li>{step.clone()}</li> }.into_any())}</ol> };
    let term_links =
        view! { <span class="actions">{each(terms, |term| page.link(Screen::Term(Some(term.clone())), term))}</span> };
    let about = facts(vec![
        ("Intent", Some(text(intent))),
        ("Workflow", (!workflow.is_empty()).then(|| steps.into_any())),
        ("Terms", (!terms.is_empty()).then(|| term_links.into_any())),
    ]);
    let rules = snapshot.rules_citing(shown);
    let rules = if rules.is_empty() {
        note("None of these requirements has a rule yet. Open one to write it.")
    } else {
        each(rules, |rule| rule_summary(page, rule))
    };
    vec![
        review_heading(page, name, Item::Functionality(id.clone()), review, ()),
        about,
        side_by_side(
            panel(
                "Requirements",
                all.into_any(),
                rows(requirements.iter().map(|it| requirement_row(page, it)).collect()),
            ),
            evidence(page, functionality, &requirements, documents),
        ),
        section("Rules", rules),
        section("Change", vec![edit(page, functionality), merge(page, id), split(page, id, &requirements)].into_any()),
    ]
}

fn evidence(
    page: &Page,
    functionality: &Functionality,
    requirements: &[&Requirement],
    documents: &[Document],
) -> AnyView {
    let in_place = |document: &Document| {
        Some(panel("Evidence", text(&document.name), padded(excerpt(page, document, requirements)?)))
    };
    let panels = Vec::from_iter(documents.iter().filter_map(in_place));
    if !panels.is_empty() {
        return panels.into_any();
    }
    // The documents are gone, or were never uploaded, so what the knowledge file recorded stands in.
    let recorded = functionality.evidence.iter().take(PAGE_SIZE).map(|evidence| {
        let source = small(evidence.at.cite(&evidence.document));
        view! { <div class="grow muted">{evidence.excerpt.clone()}{source}</div> }.into_any()
    });
    panel("Evidence", (), rows(recorded.collect()))
}

fn edit(page: &Page, functionality: &Functionality) -> AnyView {
    let form = page.form(Action::EditFunctionality, &functionality.id);
    let fields = vec![
        form.input("Name", "name", &functionality.name, ""),
        form.textarea("Intent", "purpose", &functionality.intent),
        form.textarea("Workflow, one step on each line", "workflow", &functionality.workflow.join("\n")),
    ];
    form.folded("Edit", fields, "Save")
}

fn merge(page: &Page, id: &FunctionalityId) -> AnyView {
    if page.snapshot.knowledge.functionalities.len() < 2 {
        return ().into_any();
    }
    let (form, others) =
        (page.form(Action::Merge, id), filters::functionalities(page).filter(|(other, _)| *other != id.as_str()));
    form.folded(
        "Merge into another",
        vec![select("Move all its requirements into", "into", others, &form.value("into", ""))],
        "Merge",
    )
}

fn split(page: &Page, id: &FunctionalityId, requirements: &[&Requirement]) -> AnyView {
    if requirements.len() < 2 {
        return ().into_any();
    }
    let form = page.form(Action::Split, id);
    let choices = each(requirements, |requirement| {
        let checked = form.is_checked("requirement", requirement.id.as_str());
        view! {
            <label class="choice">
                <input type="checkbox" name="requirement" value=requirement.id.to_string() checked=checked />
                {requirement.quote.clone()}
            </label>
        }
        .into_any()
    });
    form.folded(
        "Split some requirements off",
        vec![choices, form.input("Name of the new functionality", "name", "", "")],
        "Split",
    )
}
