//! The pages that belong to no project.

use leptos::prelude::*;
use proviso_records::{Caller, ProjectOverview};

use crate::parts::{badge, count, run_outcome};
use crate::ui::form::Form;
use crate::ui::{ago, empty, frame, heading, note, padded, panel, rows};
use crate::{Action, Assets, Draft, Screen};

pub fn projects(assets: Assets, caller: &Caller, projects: &[ProjectOverview], draft: Option<&Draft>) -> String {
    alone(assets, "Projects", || {
        let form = Form::new("/".into(), Action::CreateProject, String::new(), draft);
        let create = form.inline(form.input("Name", "name", "", "The product or service"), "Create project");
        let list = (!projects.is_empty())
            .then(|| view! { <div class="panel">{rows(projects.iter().map(row).collect())}</div> });
        let explanation = note("A project checks one product's code against its requirement documents.");
        let links = view! {
            {caller.is_admin().then(|| view! { <a class="button" href="/people">"People"</a><a class="button" href="/settings">"Settings"</a> })}
            {caller.account().map(|_| view! { <a class="button" href="/account">"Account"</a> })}
        };
        let nothing =
            || empty("No projects yet", "Ask an admin, or a project's QA lead, to give you a role in it.", ());
        view! {
            {heading("Projects", explanation, links.into_any())}
            {list}
            {if caller.is_admin() { Some(panel("New project", (), padded(create))) } else { projects.is_empty().then(nothing) }}
        }
        .into_any()
    })
}

fn row(overview: &ProjectOverview) -> AnyView {
    let names = Vec::from_iter(overview.repositories.iter().map(|it| it.name.as_str()));
    let repositories = if names.is_empty() { "no repository".into() } else { names.join(", ") };
    let run = overview.latest_run.as_ref().map(|run| {
        let (tone, outcome) = run_outcome(run);
        view! { <span class="muted">{ago(run.created_at)}</span>{badge(tone, outcome)} }
    });
    view! {
        <div class="grow">
            <a class="covers" href=Screen::Overview.href(&overview.project.id)>{overview.project.name.clone()}</a>
            <small>{format!("{} · {repositories}", count(overview.documents.len(), "document"))}</small>
        </div>
        {run}
    }
    .into_any()
}

pub fn problem(assets: Assets, title: &str, message: &str) -> String {
    alone(assets, title, || empty(title, message, view! { <a class="button" href="/">"All projects"</a> }.into_any()))
}

pub(super) fn alone(assets: Assets, title: &str, body: impl FnOnce() -> AnyView) -> String {
    frame::render(|| {
        let body = view! { <main class="alone stack">{frame::brand(assets)}{body()}</main> };
        frame::html(assets, format!("{title} · Proviso"), false, body.into_any())
    })
}
