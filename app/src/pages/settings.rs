//! The server's settings: its model.

use leptos::prelude::*;
use proviso_domain::{Api, ModelChoice};
use proviso_records::ModelStatus;

use super::outside::alone;
use crate::parts::{Tone, mono, text};
use crate::ui::form::Form;
use crate::ui::{callout, each, facts, heading, note, padded, panel, side_by_side};
use crate::{Action, Assets, Draft};

/// `tested` is what the model has just answered, or why it has not.
pub fn settings(
    assets: Assets,
    status: &ModelStatus,
    draft: Option<&Draft>,
    tested: Option<&Result<String, String>>,
) -> String {
    alone(assets, "Settings", || {
        let form = |action| Form::new("/settings".into(), action, String::new(), draft);
        let explanation = note(
            "With a model, Proviso finds far more. A run then sends it the documents, and the code that bears on them. \
             Without one, neither leaves this machine.",
        );
        let tested = tested.map(|tested| match tested {
            Ok(answer) => callout(Tone::Good, "The connection works", answer),
            Err(cause) => callout(Tone::Bad, "The connection does not work", cause),
        });
        let actions = status.model.is_some().then(|| {
            let remove = (!status.is_fixed).then(|| form(Action::RemoveModel).only_button("Remove", "small"));
            view! { <div class="actions">{form(Action::TestModel).only_button("Test connection", "small")}{remove}</div> }
        });
        let choice = status.model.clone().unwrap_or_default();
        let body = if status.is_fixed {
            fixed(&choice, status.has_key)
        } else {
            editable(&form(Action::SetModel), &choice, status.has_key)
        };
        view! {
            {heading("Settings", explanation, view! { <a class="button" href="/">"All projects"</a> }.into_any())}
            <div role="status">{tested}</div>
            {panel("Model", actions.into_any(), body)}
        }
        .into_any()
    })
}

fn editable(form: &Form<'_>, choice: &ModelChoice, has_key: bool) -> AnyView {
    let chosen = form.value("api", choice.api.name());
    let options = each(Api::ALL, |api| {
        view! { <option value=api.name() selected=chosen == api.name()>{label(api)}</option> }.into_any()
    });
    let kept = if has_key { "Stored. It is kept unless the URL's host changes." } else { "None, for a local server" };
    let fields = vec![
        side_by_side(
            view! { <label><span>"API"</span><select name="api">{options}</select></label> }.into_any(),
            form.input("Model name", "name", &choice.name, "As the provider spells it"),
        ),
        form.input("URL", "url", &choice.url, "Empty for the provider's own; for Ollama, http://localhost:11434"),
        view! { <label><span>"Key"</span><input type="password" name="key" placeholder=kept autocomplete="new-password" /></label> }
            .into_any(),
        form.input("Budget, in tokens for each run", "budget", &choice.budget.to_string(), ""),
        side_by_side(
            form.input("Timeout, in seconds", "timeout", &choice.timeout_seconds.to_string(), ""),
            form.input("Calls at once", "concurrency", &choice.concurrency.to_string(), ""),
        ),
    ];
    padded(form.stacked(fields, "Save and test"))
}

fn fixed(choice: &ModelChoice, has_key: bool) -> AnyView {
    facts(vec![
        ("Set by", Some(text("PROVISO_MODEL, in the server's environment"))),
        ("Model name", Some(mono(&choice.name))),
        ("API", Some(text(label(choice.api)))),
        ("URL", (!choice.url.is_empty()).then(|| mono(&choice.url))),
        ("Key", Some(text(if has_key { "Set" } else { "None" }))),
        ("Budget", Some(text(format!("{} tokens for each run", choice.budget)))),
    ])
}

fn label(api: Api) -> &'static str {
    match api {
        Api::OpenAi => "OpenAI or compatible",
        Api::Anthropic => "Anthropic",
    }
}
