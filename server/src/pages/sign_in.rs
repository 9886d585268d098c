//! The pages for someone who is not signed in.

use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use proviso_app::{Action, Draft, Fields, Outcome, pages};
use proviso_service::{Error, SESSION_LIFE, Service};

use crate::http::{Access, Problem, Provider, Result, Submission, assets, cookie, origin, set_cookie};

const OPENID_COOKIE: &str = "proviso_openid";
const OPENID_LIFE: Duration = Duration::from_mins(10);

type Shared = Extension<Arc<Access>>;

pub async fn show(Extension(access): Shared) -> Html<String> {
    Html(pages::sign_in(assets(), access.provider.is_some(), "/", None))
}

pub async fn submit(
    State(service): State<Service>,
    Extension(access): Shared,
    headers: HeaderMap,
    form: Submission,
) -> Response {
    let (fields, next) = (&form.fields, form.fields.get("next"));
    match service.sign_in(fields.get("email"), fields.get("password")).await {
        Ok(session) => access.signed_in(&headers, &session, SESSION_LIFE, next),
        Err(error) => refused(Action::SignIn, fields, error, |draft| {
            pages::sign_in(assets(), access.provider.is_some(), next, Some(draft))
        }),
    }
}

pub async fn sign_out(
    State(service): State<Service>,
    Extension(access): Shared,
    headers: HeaderMap,
) -> Result<Response> {
    service.sign_out(access.session(&headers).unwrap_or_default()).await?;
    Ok(access.signed_in(&headers, "", Duration::ZERO, "/sign-in"))
}

pub async fn invitation(
    State(service): State<Service>,
    Extension(access): Shared,
    Path(secret): Path<String>,
) -> Result<Html<String>> {
    Ok(Html(pages::invitation(assets(), access.provider.is_some(), &secret, &service.invited(&secret).await?, None)))
}

pub async fn accept(
    State(service): State<Service>,
    Extension(access): Shared,
    Path(secret): Path<String>,
    headers: HeaderMap,
    Submission { fields, .. }: Submission,
) -> Result<Response> {
    let account = service.invited(&secret).await?;
    Ok(match service.accept(&secret, fields.get("name"), fields.get("password")).await {
        Ok(session) => access.signed_in(&headers, &session, SESSION_LIFE, "/"),
        Err(error) => refused(Action::Accept, &fields, error, |draft| {
            pages::invitation(assets(), access.provider.is_some(), &secret, &account, Some(draft))
        }),
    })
}

pub async fn begin_openid(Extension(access): Shared, headers: HeaderMap) -> Result<Response> {
    let origin = origin(&headers);
    let (url, kept) = with_provider(&access, move |provider| provider.begin(&origin)).await?;
    Ok(([(header::SET_COOKIE, set_cookie(&headers, OPENID_COOKIE, &kept, OPENID_LIFE))], Redirect::to(&url))
        .into_response())
}

pub async fn finish_openid(
    State(service): State<Service>,
    Extension(access): Shared,
    headers: HeaderMap,
    uri: Uri,
) -> Result<Response> {
    let query = Fields::parse(uri.query().unwrap_or_default().as_bytes());
    if query.optional("error").is_some() {
        return Err(Problem::new(StatusCode::FORBIDDEN, "the provider did not sign you in"));
    }
    let (origin, kept) = (origin(&headers), cookie(&headers, OPENID_COOKIE).unwrap_or_default().to_owned());
    let who =
        with_provider(&access, move |provider| provider.finish(&origin, &kept, query.get("state"), query.get("code")))
            .await?;
    let session = service.sign_in_as(&who.subject, who.email.as_deref(), who.name.as_deref()).await?;
    Ok(access.signed_in(&headers, &session, SESSION_LIFE, "/"))
}

async fn with_provider<T: Send + 'static>(
    access: &Access,
    work: impl FnOnce(Provider) -> anyhow::Result<T> + Send + 'static,
) -> Result<T> {
    let provider = access.provider.clone().ok_or_else(|| Problem::no_such("provider"))?;
    let done = tokio::task::spawn_blocking(|| work(provider)).await.map_err(Error::from)?;
    done.map_err(|error| Error::refused(format!("single sign-on failed: {error:#}")).into())
}

/// The page again, with the cause and with what was typed.
pub fn refused(action: Action, fields: &Fields, error: Error, page: impl FnOnce(&Draft) -> String) -> Response {
    let Problem { status, message } = error.into();
    (status, Html(page(&Draft { action, fields: fields.clone(), outcome: Outcome::Refused(message) }))).into_response()
}
