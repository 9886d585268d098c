//! The smaller pages of the Knowledge screen: a requirement, and the file.

use leptos::prelude::*;
use proviso_domain::{Decision, Item, Requirement, RequirementId, ReviewState};

use super::rules::rule_summary;
use crate::parts::{Tone, badge, count, text};
use crate::ui::form::file_input;
use crate::ui::review::{origin, requirement_quote, review_heading, state_badge};
use crate::ui::{column, each, empty, facts, heading, link_row, note, padded, panel, rows, section, status};
use crate::{Action, Page, Screen};

pub(super) fn needs_documents(page: &Page, title: &str) -> AnyView {
    let explanation = "They come from the documents, as soon as one that has any is uploaded.";
    column(vec![empty(title, explanation, page.link_button(Screen::Documents, "Upload a document", "primary"))])
}

pub(super) fn requirement_row(page: &Page, requirement: &Requirement) -> AnyView {
    let review = &requirement.review;
    let has_rule = !page.snapshot.rules_citing(std::slice::from_ref(&requirement.id)).is_empty();
    view! {
        {link_row(page.href(&Screen::Requirement(requirement.id.clone())), &requirement.quote, [origin(requirement)])}
        {(review.state != ReviewState::Proposed || review.stale.is_some()).then(|| state_badge(review))}
        {requirement.superseded_by.is_some().then(|| badge(Tone::Neutral, "superseded"))}
        {(!has_rule && !review.is_rejected()).then(|| badge(Tone::Neutral, "no rule"))}
    }
    .into_any()
}

pub fn requirement(page: &Page, id: &RequirementId) -> AnyView {
    let snapshot = &page.snapshot;
    let Some(requirement) = snapshot.knowledge.requirement(id) else {
        return column(vec![page.missing("requirement")]);
    };
    let coverage = snapshot.coverage_of(id);
    let findings = Vec::from_iter(coverage.iter().flat_map(|it| &it.findings).filter_map(|id| snapshot.finding(id)));
    let finding_links =
        each(&findings, |it| view! { <p>{page.link(Screen::Findings(Some(it.id.clone())), &it.title)}</p> }.into_any());
    let functionality = snapshot.knowledge.functionality_of(id);
    let later = requirement.superseded_by.as_ref().and_then(|later| snapshot.knowledge.requirement(later));
    let question = snapshot.knowledge.answer_behind(id).map(|answer| &answer.question);
    let about = facts(vec![
        ("Answers", question.map(|it| page.link(Screen::Questions(Some(it.id.clone())), &it.text))),
        ("Section", Some(requirement.place.section.join(" › ")).filter(|it| !it.is_empty()).map(text)),
        ("Functionality", functionality.map(|it| page.link(Screen::Functionalities(Some(it.id.clone())), &it.name))),
        ("Superseded by", later.map(|it| page.link(Screen::Requirement(it.id.clone()), &it.quote))),
        ("Coverage", coverage.map(|it| view! { {status(it.status)}" "{it.reason.clone()} }.into_any())),
        ("Next step", coverage.and_then(|it| it.next_step.as_ref()).map(text)),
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
        section("Rules", rules.into_any()),
    ])
}

pub fn conventions(page: &Page) -> AnyView {
    let knowledge = &page.snapshot.knowledge;
    let form = page.form(Action::WriteConventions, "");
    let field = form.textarea(
        "One on each line, such as “The gateway checks who is signed in”",
        "conventions",
        &knowledge.conventions.join("\n"),
    );
    let intended = knowledge.triage.iter().filter_map(|triage| match (&triage.decision, &triage.subject) {
        (Decision::Intended { reason }, Some(subject)) => {
            Some(link_row(page.href(&Screen::Requirement(subject.requirement.clone())), reason, [&subject.function]))
        }
        _ => None,
    });
    let intended = Vec::from_iter(intended);
    let explanation = "What the team takes for granted, and no document says. The model is told of it, so that it raises no \
                       finding there. After a change it writes its rules again.";
    column(vec![
        heading("Conventions", note(explanation), ()),
        panel("Team conventions", (), padded(form.stacked(vec![field], "Save"))),
        (!intended.is_empty()).then(|| panel("Findings triaged as intended", (), rows(intended))).into_any(),
    ])
}

pub fn knowledge_file(page: &Page) -> AnyView {
    let knowledge = &page.snapshot.knowledge;
    let contents = [
        count(knowledge.requirements.len(), "requirement"),
        count(knowledge.rules.len(), "rule"),
        count(knowledge.bindings.len(), "binding"),
        count(knowledge.scenarios.len(), "scenario"),
        count(knowledge.triage.len(), "triage decision"),
    ];
    let download = view! {
        <p>"Commit it beside the code, and CI checks what you reviewed here:"</p>
        <pre class="command">"proviso check --docs docs --repo . --knowledge knowledge.json --out proviso-out"</pre>
        <div class="actions">
            <a class="button primary" href=page.api("knowledge") download="knowledge.json">"Download knowledge.json"</a>
        </div>
    };
    let import = view! {
        <p>"The file replaces everything that was reviewed here. Download first, to keep a copy."</p>
        {page.form(Action::Import, "").inline(file_input("Knowledge file", false), "Import")}
    };
    column(vec![
        heading("Knowledge file", note(contents.join(" · ")), ()),
        panel("Download", (), padded(download.into_any())),
        panel("Import", (), padded(import.into_any())),
    ])
}
