//! The pages' routes. A GET shows a screen; a POST acts, then redirects or shows the form again.

mod accounts;
mod act;
mod edits;
mod rule_editor;
mod settings;
mod show;
mod sign_in;

use std::mem::discriminant;

use axum::extract::State;
use axum::http::{StatusCode, Uri};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Extension, Router};
use proviso_app::{Action, Draft, Fields, Notice, Outcome, Page, Screen, pages, with_query};
use proviso_records::Caller;
use proviso_service::{Service, without_credentials};

use crate::http::{CALLBACK, Problem, Result, Submission, assets};
use act::Acted;

pub fn routes() -> Router<Service> {
    Router::new()
        .route("/", get(projects).post(create_project))
        .route("/settings", get(settings::show).post(settings::submit))
        .route("/account", get(accounts::show_own).post(accounts::change_own))
        .route("/people", get(accounts::show_people).post(accounts::change_people))
        .route("/projects/{*screen}", get(screen).post(submit))
}

/// For those who are not signed in.
pub fn open_routes() -> Router<Service> {
    Router::new()
        .route("/sign-in", get(sign_in::show).post(sign_in::submit))
        .route("/sign-in/openid", get(sign_in::begin_openid))
        .route(CALLBACK, get(sign_in::finish_openid))
        .route("/sign-out", post(sign_in::sign_out))
        .route("/invitations/{secret}", get(sign_in::invitation).post(sign_in::accept))
}

async fn projects(State(service): State<Service>, Extension(caller): Extension<Caller>) -> Result<Html<String>> {
    Ok(Html(pages::projects(assets(), &caller, &service.projects(&caller).await?, None)))
}

async fn create_project(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Submission { fields, .. }: Submission,
) -> Result<Response> {
    match service.create_project(fields.get("name")).await.map_err(Problem::from) {
        Ok(project) => Ok(Redirect::to(&Screen::Overview.href(&project.id)).into_response()),
        Err(Problem { status, message }) => {
            let draft = Draft { action: Action::CreateProject, fields, outcome: Outcome::Refused(message) };
            Ok((status, Html(pages::projects(assets(), &caller, &service.projects(&caller).await?, Some(&draft))))
                .into_response())
        }
    }
}

async fn screen(State(service): State<Service>, Extension(caller): Extension<Caller>, uri: Uri) -> Result<Response> {
    let (project, screen, query) = locate(&uri)?;
    let notice = Action::named(query.get("done")).map(|action| Notice { action, id: query.get("id").to_owned() });
    let (snapshot, filter) = (service.snapshot(&project).await?, screen.filter(&query));
    let mut page = Page::new(snapshot, caller, screen, filter, None, notice, assets());
    let html = show::html(&service, &mut page).await?;
    Ok((if page.is_missing() { StatusCode::NOT_FOUND } else { StatusCode::OK }, Html(html)).into_response())
}

async fn submit(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    uri: Uri,
    submission: Submission,
) -> Result<Response> {
    let (project, screen, query) = locate(&uri)?;
    let filter = screen.filter(&query);
    let Submission { mut fields, files } = submission;
    let action = Action::named(fields.get("action"));
    let action = action.ok_or_else(|| Problem::new(StatusCode::BAD_REQUEST, "the form names no known action"))?;

    let (status, outcome) =
        match act::act(&service, &caller, &project, action, &fields, &filter, files).await.map_err(Problem::from) {
            Ok(Acted::Done(next)) => {
                let next = match next {
                    None => screen.filtered(&project, &filter),
                    Some(next) if discriminant(&next) == discriminant(&screen) => {
                        next.filtered(&project, &filter.unpaged())
                    }
                    Some(next) => next.href(&project),
                };
                return Ok(Redirect::to(&with_notice(next, action, fields.get("id"))).into_response());
            }
            Ok(Acted::Left) => return Ok(Redirect::to("/").into_response()),
            Ok(Acted::Unsaved(outcome)) => (StatusCode::OK, outcome),
            Err(Problem { status, message }) => (status, Outcome::Refused(message)),
        };
    if status == StatusCode::CONFLICT {
        // The page shows the other edit, so the form now begins from that.
        fields.replace("seen", "");
    }
    if action == Action::Connect {
        fields.replace("location", &without_credentials(fields.get("location")));
    }
    let draft = Some(Draft { action, fields, outcome });
    let mut page = Page::new(service.snapshot(&project).await?, caller, screen, filter, draft, None, assets());
    Ok((status, Html(show::html(&service, &mut page).await?)).into_response())
}

fn locate(uri: &Uri) -> Result<(String, Screen, Fields)> {
    let query = Fields::parse(uri.query().unwrap_or_default().as_bytes());
    let (project, screen) = Screen::parse(uri.path(), &query).ok_or_else(|| Problem::no_such("page"))?;
    Ok((project, screen, query))
}

fn with_notice(href: String, action: Action, id: &str) -> String {
    if action.confirmation().is_none() {
        return href;
    }
    let undo = action.undo(id).map(|_| ("id", id));
    let href = with_query(href, [("done", action.name().as_str())].into_iter().chain(undo));
    if matches!(action, Action::Comment | Action::RemoveComment) { href + "#activity" } else { href }
}
