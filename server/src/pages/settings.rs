//! The settings page.

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use proviso_app::{Action, Draft, Fields, Outcome, pages};
use proviso_domain::{Api, ModelChoice};
use proviso_service::{Error, ModelForm, Service};

use crate::http::{Problem, Result, Submission, assets};

pub async fn show(State(service): State<Service>) -> Result<Html<String>> {
    Ok(Html(pages::settings(assets(), &service.model_status().await?, None, None)))
}

pub async fn submit(State(service): State<Service>, Submission { mut fields, .. }: Submission) -> Result<Response> {
    let action = Action::named(fields.get("action")).unwrap_or(Action::TestModel);
    let done = match action {
        Action::SetModel => async { service.set_model(form(&fields)?).await }.await,
        Action::RemoveModel => service.remove_model().await,
        _ => Ok(()),
    };
    let status = service.model_status().await?;
    if let Err(Problem { status: code, message }) = done.map_err(Problem::from) {
        // The key is never sent back, and nor is an address that was refused for holding one.
        fields.replace("key", "");
        if fields.get("url").contains(['@', '?']) {
            fields.replace("url", "");
        }
        let draft = Draft { action, fields, outcome: Outcome::Refused(message) };
        return Ok((code, Html(pages::settings(assets(), &status, Some(&draft), None))).into_response());
    }
    let tested = match status.model {
        Some(_) => Some(service.test_model().await.map_err(|error| error.to_string())),
        None => None,
    };
    Ok((StatusCode::OK, Html(pages::settings(assets(), &status, None, tested.as_ref()))).into_response())
}

fn form(fields: &Fields) -> proviso_service::Result<ModelForm> {
    let defaults = ModelChoice::default();
    let number = |name: &str, default: u64| {
        let typed = fields.optional(name).map(|typed| typed.replace([',', ' ', '_'], "").parse());
        typed.unwrap_or(Ok(default)).map_err(|_| Error::refused(format!("the {name} must be a whole number")))
    };
    let choice = ModelChoice {
        name: fields.get("name").into(),
        api: Api::named(fields.get("api")).unwrap_or(defaults.api),
        url: fields.get("url").into(),
        timeout_seconds: number("timeout", defaults.timeout_seconds)?,
        concurrency: number("concurrency", defaults.concurrency)?,
        budget: number("budget", defaults.budget)?,
    };
    Ok(ModelForm { choice, key: fields.get("key").into() })
}
