//! Signing in, and taking up an invitation.

use leptos::prelude::*;
use proviso_records::Account;

use super::outside::alone;
use crate::ui::form::Form;
use crate::ui::{disclosure, heading, note, padded, panel};
use crate::{Action, Assets, Draft};

fn single_sign_on(has_provider: bool) -> AnyView {
    has_provider.then(|| view! { <a class="button primary" href="/sign-in/openid">"Use single sign-on"</a> }).into_any()
}

/// `next` is the page that was asked for.
pub fn sign_in(assets: Assets, has_provider: bool, next: &str, draft: Option<&Draft>) -> String {
    alone(assets, "Sign in", || {
        let form = Form::new("/sign-in".into(), Action::SignIn, String::new(), draft).with("next", next);
        let fields = vec![
            form.email("username"),
            form.password("Password", "password", "current-password"),
            note("If you have lost it, an admin can send you a new link."),
        ];
        let token = view! {
            {note("Open the link that the server printed when it started, or enter the token from its data folder.")}
            <form class="inline" action="/">{form.secret("Token", "token")}<button>"Use the token"</button></form>
        };
        view! {
            {heading("Sign in", (), single_sign_on(has_provider))}
            {panel("With a password", (), padded(form.stacked(fields, "Sign in")))}
            {disclosure("With the server's token", false, padded(token.into_any()))}
        }
        .into_any()
    })
}

pub fn invitation(
    assets: Assets,
    has_provider: bool,
    secret: &str,
    account: &Account,
    draft: Option<&Draft>,
) -> String {
    alone(assets, "Your account", || {
        let form = Form::new(format!("/invitations/{secret}"), Action::Accept, String::new(), draft);
        let name = if account.is_invited { "" } else { &account.name };
        let fields = vec![
            form.input("Your name", "name", name, ""),
            form.password("Password, of 12 characters or more", "password", "new-password"),
        ];
        view! {
            {heading("Your account", note(&account.email), single_sign_on(has_provider))}
            {panel("Choose a password", (), padded(form.stacked(fields, "Save and sign in")))}
        }
        .into_any()
    })
}
