//! A person's own account, and the admin's list of everyone.

use leptos::prelude::*;
use proviso_records::{Account, ApiToken, Caller};

use super::outside::alone;
use crate::parts::{Tone, badge, count};
use crate::ui::form::Form;
use crate::ui::{heading, note, padded, panel, rows, shown_once};
use crate::{Action, Assets, Draft};

fn all_projects() -> AnyView {
    view! { <a class="button" href="/">"All projects"</a> }.into_any()
}

/// A secret, the one time that it is shown.
pub fn account(
    assets: Assets,
    own: &Account,
    tokens: &[ApiToken],
    new_token: Option<&str>,
    draft: Option<&Draft>,
) -> String {
    alone(assets, "Account", || {
        let form = |action, id: &str| Form::new("/account".into(), action, id.into(), draft);
        let sign_out = Form::new("/sign-out".into(), Action::SignOut, String::new(), None).only_button("Sign out", "");
        let token = |it: &ApiToken| {
            view! {
                <div class="grow">{it.name.clone()}<small>{format!("Until {}", it.expires_at.strftime("%Y-%m-%d"))}</small></div>
                {form(Action::RevokeToken, &it.id).only_button("Revoke", "small")}
            }
            .into_any()
        };
        let (create, change) = (form(Action::CreateToken, ""), form(Action::ChangePassword, ""));
        let create = create.inline(create.input("What it is for", "name", "", "CI"), "Create token");
        let passwords = vec![
            change.password("Current password", "old", "current-password"),
            change.password("New password", "password", "new-password"),
        ];
        view! {
            {heading(&own.name, note(&own.email), view! { {all_projects()}{sign_out} }.into_any())}
            {new_token.map(|token| shown_once("Copy the token now: it is not shown again.".into(), token))}
            {panel("API tokens", "They act with your roles", view! { {rows(tokens.iter().map(token).collect())}{padded(create)} }.into_any())}
            {change.folded("Change the password", passwords, "Change")}
        }
        .into_any()
    })
}

/// `invited` is an address, and the link that was just made for it.
pub fn people(
    assets: Assets,
    caller: &Caller,
    accounts: &[Account],
    invited: Option<(&str, &str)>,
    draft: Option<&Draft>,
) -> String {
    alone(assets, "People", || {
        let form = |action, id: &str| Form::new("/people".into(), action, id.into(), draft);
        let row = |it: &Account| {
            let (state, label) = if it.is_admin { ("member", "Take admin away") } else { ("admin", "Make admin") };
            let actions = caller.account().is_none_or(|own| own.id != it.id).then(|| {
                view! {
                    {form(Action::SetAdmin, &it.id).with("state", state).only_button(label, "small")}
                    <details class="confirm"><summary>"Remove"</summary>{form(Action::RemoveAccount, &it.id).only_button("Remove for good", "small")}</details>
                }
            });
            view! {
                <div class="grow">{it.name.clone()}<small>{(it.name != it.email).then(|| it.email.clone())}</small></div>
                {it.is_invited.then(|| badge(Tone::Warn, "invited"))}{it.is_admin.then(|| badge(Tone::Accent, "admin"))}{actions}
            }
            .into_any()
        };
        let invite = form(Action::Invite, "");
        let (title, explanation, submit) = match accounts {
            [] => ("Your own account", "The first account is an admin, and can invite the team.", "Continue"),
            _ => (
                "Invite",
                "You get a link to pass on. For someone who has an account, it sets a new password.",
                "Make a link",
            ),
        };
        view! {
            {heading("People", note("An admin can do everything. Others get roles on each project's Members page."), all_projects())}
            {invited.map(|(email, link)| shown_once(format!("Send this link to {email}. It works once, within a week."), link))}
            {(!accounts.is_empty()).then(|| panel(count(accounts.len(), "account"), (), rows(accounts.iter().map(row).collect())))}
            {panel(title, (), padded(view! { {note(explanation)}{invite.inline(invite.email("off"), submit)} }.into_any()))}
        }
        .into_any()
    })
}
