//! Who has which roles in a project, and which of the team's tools hears of it.

use leptos::prelude::*;
use proviso_records::{Duty, Member, Role, Webhook};

use crate::parts::{Tone, badge, count};
use crate::ui::{ago, callout, column, each, empty, facts, note, padded, panel, rows, shown_once};
use crate::{Action, Outcome, Page};

pub fn members(page: &Page, members: &[Member], hook: Option<&Webhook>) -> AnyView {
    let row = |Member { account, roles }: &Member| {
        let roles = match page.may(Duty::Manage) {
            true => page
                .form(Action::SetRoles, &account.email)
                .inline(boxes(&account.name, |role| roles.contains(&role)), "Save"),
            false => each(Role::ALL.into_iter().filter(|role| roles.contains(role)), |role| {
                badge(Tone::Neutral, role.name())
            }),
        };
        view! { <div class="grow">{account.name.clone()}<small>{format!("{} · @{}", account.email, account.handle())}</small></div>{roles} }.into_any()
    };
    let list = match members {
        [] => empty(
            "No members yet",
            "Admins can do everything here. Invite others under People, and then give them roles.",
            view! { <a class="button" href="/people">"People"</a> }.into_any(),
        ),
        _ => panel(count(members.len(), "member"), (), rows(members.iter().map(row).collect())),
    };
    let (add, delete) = (page.form(Action::SetRoles, ""), page.form(Action::DeleteProject, ""));
    let fields = vec![add.email("off"), boxes("the new member", |role| add.is_checked("role", role.name()))];
    let add = page.may(Duty::Manage).then(|| panel("Add a member", (), padded(add.stacked(fields, "Add"))));
    let warning = note("Its documents, knowledge and runs go for good. Its repositories are not touched.");
    let delete = delete.folded(
        "Delete this project",
        vec![warning, delete.input("Type its name", "name", "", "")],
        "Delete for good",
    );
    let duties = facts(Role::ALL.map(|role| (role.name(), Some(duties(role).into_any()))).into());
    column(vec![list, add.into_any(), panel("Roles", (), duties), webhook(page, hook), delete])
}

fn webhook(page: &Page, hook: Option<&Webhook>) -> AnyView {
    let form = page.form(Action::SetWebhook, "");
    let secret = form.draft.and_then(|draft| match &draft.outcome {
        Outcome::Issued(secret) => {
            Some(shown_once("This secret signs each event. Copy it now: it is not shown again.".into(), secret))
        }
        _ => None,
    });
    let state = hook.map(|Webhook { host, last_attempt_at, problem }| {
        view! {
            <div class="actions">
                <span class="grow">"Events go to "<b>{host.clone()}</b>{last_attempt_at.map(|at| view! { ", last "{ago(at)} })}</span>
                {page.form(Action::RemoveWebhook, "").only_button("Stop sending", "small")}
            </div>
            {problem.as_ref().map(|why| callout(Tone::Warn, "The last one was not delivered, and will be tried again", why))}
        }
    });
    let explanation = note(
        "Runs, revisions, comments and sign-offs are posted as JSON, with a text that Slack and its like can show.",
    );
    let form = page
        .may(Duty::Administer)
        .then(|| form.inline(form.input("Webhook URL", "url", "", "https://"), "Set the webhook"));
    panel("Webhook", "An admin sets it", padded(view! { {explanation}{secret}{state}{form} }.into_any()))
}

fn boxes(whose: &str, has: impl Fn(Role) -> bool) -> AnyView {
    let boxes = each(Role::ALL, |role| {
        view! { <label><input type="checkbox" name="role" value=role.name() checked=has(role) />{role.name()}</label> }
            .into_any()
    });
    view! { <div class="roles" role="group" aria-label=format!("Roles of {whose}")>{boxes}</div> }.into_any()
}

fn duties(role: Role) -> &'static str {
    match role {
        Role::QaLead => "Documents, knowledge, scenarios, triage, sign-off and members",
        Role::Developer => "Repositories, rules, bindings, scenarios, oracles and triage",
        Role::ProductManager => "Documents, questions, departures, marks on requirements, and sign-off",
        Role::Viewer => "Reads everything, the code included, and changes nothing",
    }
}
