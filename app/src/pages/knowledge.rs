//! The smaller pages of the Knowledge screen: the conventions, and the file.

use leptos::prelude::*;
use proviso_domain::Decision;

use crate::parts::count;
use crate::ui::form::file_input;
use crate::ui::{column, empty, heading, link_row, note, padded, panel, rows};
use crate::{Action, Page, Screen};

pub(super) fn needs_documents(page: &Page, title: &str) -> AnyView {
    let explanation = "They come from the documents, as soon as one that has any is uploaded.";
    column(vec![empty(title, explanation, page.link_button(Screen::Documents, "Upload a document", "primary"))])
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
    let tuned = page.form(Action::WriteVariationRules, "");
    let rules = tuned.textarea(
        "A line for each rule that the model follows in a template. The command “proviso tune” learns them",
        "rules",
        &knowledge.variation_rules.join("\n"),
    );
    column(vec![
        heading("Conventions", note(explanation), ()),
        panel("Team conventions", (), padded(form.stacked(vec![field], "Save"))),
        panel("Rules for variation points", (), padded(tuned.stacked(vec![rules], "Save the rules"))),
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
        <p>"The file replaces everything that was reviewed here. History can restore it."</p>
        {page.form(Action::Import, "").inline(file_input("Knowledge file", false), "Import")}
    };
    column(vec![
        heading("Knowledge file", note(contents.join(" · ")), ()),
        panel("Download", (), padded(download.into_any())),
        panel("Import", (), padded(import.into_any())),
    ])
}
