//! Who has which roles in a project.

use leptos::prelude::*;
use proviso_records::{Duty, Member, Role};

use crate::parts::{Tone, badge, count};
use crate::ui::{column, each, empty, facts, note, padded, panel, rows};
use crate::{Action, Page};

pub fn members(page: &Page, members: &[Member]) -> AnyView {
    let row = |Member { account, roles }: &Member| {
        let roles = match page.may(Duty::Manage) {
            true => page
                .form(Action::SetRoles, &account.email)
                .inline(boxes(&account.name, |role| roles.contains(&role)), "Save"),
            false => each(Role::ALL.into_iter().filter(|role| roles.contains(role)), |role| {
                badge(Tone::Neutral, role.name())
            }),
        };
        view! { <div class="grow">{account.name.clone()}<small>{account.email.clone()}</small></div>{roles} }.into_any()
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
    column(vec![list, add.into_any(), panel("Roles", (), duties), delete])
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
        Role::QaLead => "Documents, knowledge, scenarios, runs, triage and members",
        Role::Developer => "Repositories, rules, bindings, scenarios, oracles, runs and triage",
        Role::ProductManager => "Documents, questions, and departures from the documents",
        Role::Viewer => "Reads everything, the code included, and changes nothing",
    }
}
