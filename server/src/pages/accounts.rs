//! A person's own account, and the admin's list of everyone.

use std::sync::Arc;

use axum::Extension;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::{Html, IntoResponse, Redirect, Response};
use proviso_app::{Action, pages};
use proviso_records::Caller;
use proviso_service::{SESSION_LIFE, Service};

use super::sign_in::refused;
use crate::http::{Access, Problem, Result, Submission, assets, origin};

pub async fn show_own(State(service): State<Service>, Extension(caller): Extension<Caller>) -> Result<Response> {
    let Some(account) = caller.account() else { return Ok(Redirect::to("/people").into_response()) };
    Ok(Html(pages::account(assets(), account, &service.api_tokens(account).await?, None, None)).into_response())
}

pub async fn change_own(
    State(service): State<Service>,
    Extension(access): Extension<Arc<Access>>,
    Extension(caller): Extension<Caller>,
    headers: HeaderMap,
    Submission { fields, .. }: Submission,
) -> Result<Response> {
    let account = caller.account().ok_or_else(|| Problem::no_such("account"))?;
    let action = Action::named(fields.get("action")).ok_or_else(|| Problem::no_such("form"))?;
    let done = match action {
        Action::CreateToken => service.create_token(account, fields.get("name")).await.map(Some),
        Action::RevokeToken => service.revoke_token(account, fields.get("id")).await.map(|()| None),
        Action::ChangePassword => {
            match service.change_password(account, fields.get("old"), fields.get("password")).await {
                Ok(session) => return Ok(access.signed_in(&headers, &session, SESSION_LIFE, "/")),
                Err(error) => Err(error),
            }
        }
        _ => return Err(Problem::no_such("form")),
    };
    let tokens = service.api_tokens(account).await?;
    Ok(match done {
        Ok(new) => Html(pages::account(assets(), account, &tokens, new.as_deref(), None)).into_response(),
        Err(error) => {
            refused(action, &fields, error, |draft| pages::account(assets(), account, &tokens, None, Some(draft)))
        }
    })
}

pub async fn show_people(State(service): State<Service>, Extension(caller): Extension<Caller>) -> Result<Html<String>> {
    Ok(Html(pages::people(assets(), &caller, &service.accounts().await?, None, None)))
}

pub async fn change_people(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    headers: HeaderMap,
    Submission { fields, .. }: Submission,
) -> Result<Response> {
    let action = Action::named(fields.get("action")).ok_or_else(|| Problem::no_such("form"))?;
    let (id, is_first) = (fields.get("id"), service.accounts().await?.is_empty());
    let done = match action {
        Action::Invite => {
            service.invite(fields.get("email")).await.map(|secret| Some(format!("/invitations/{secret}")))
        }
        Action::SetAdmin => service.set_admin(&caller, id, fields.get("state") == "admin").await.map(|()| None),
        Action::RemoveAccount => service.remove_account(&caller, id).await.map(|()| None),
        _ => return Err(Problem::no_such("form")),
    };
    let accounts = service.accounts().await?;
    Ok(match done {
        // The first account is the operator's own.
        Ok(Some(path)) if is_first => Redirect::to(&path).into_response(),
        Ok(path) => {
            let link = path.map(|path| format!("{}{path}", origin(&headers)));
            Html(pages::people(
                assets(),
                &caller,
                &accounts,
                link.as_deref().map(|link| (fields.get("email"), link)),
                None,
            ))
            .into_response()
        }
        Err(error) => {
            refused(action, &fields, error, |draft| pages::people(assets(), &caller, &accounts, None, Some(draft)))
        }
    })
}
