use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::Response;
use axum::{Extension, Json};
use proviso_records::{Caller, Change, Comment, Difference, Topic, Webhook};
use proviso_service::Service;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Paging, Routes};
use crate::http::{Problem, Result};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_comments, add_comment))
        .routes(routes!(remove_comment))
        .routes(routes!(list_notices, dismiss))
        .routes(routes!(list_changes))
        .routes(routes!(list_differences))
        .routes(routes!(restore))
        .routes(routes!(get_webhook, set_webhook, remove_webhook))
}

#[derive(Deserialize, IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
pub struct About {
    /// `requirement`, `functionality`, `term`, `rule`, `binding`, `scenario`, `question` or `finding`
    kind: String,
    id: String,
}

#[derive(Deserialize, ToSchema)]
pub struct NewComment {
    topic: About,
    text: String,
}

#[derive(Serialize, ToSchema)]
pub struct Created {
    id: String,
}

#[derive(Deserialize, ToSchema)]
pub struct NewWebhook {
    url: String,
}

#[derive(Serialize, ToSchema)]
pub struct Signing {
    /// It is not shown again.
    secret: String,
}

impl About {
    fn topic(&self) -> Result<Topic> {
        Topic::from_parts(&self.kind, &self.id).ok_or_else(|| Problem::no_such("kind of item"))
    }
}

/// List the comments on an item, oldest first
#[utoipa::path(get, path = "/projects/{project}/comments", params(About), responses((status = OK, body = Vec<Comment>)))]
pub async fn list_comments(
    paging: Paging,
    State(service): State<Service>,
    Path(project): Path<String>,
    Query(about): Query<About>,
) -> Result<Response> {
    Ok(paging.of(service.activity(&project, &about.topic()?).await?.comments))
}

/// Comment on an item
#[utoipa::path(post, path = "/projects/{project}/comments", responses((status = CREATED, body = Created)))]
pub async fn add_comment(
    State(service): State<Service>,
    Path(project): Path<String>,
    Extension(caller): Extension<Caller>,
    Json(NewComment { topic, text }): Json<NewComment>,
) -> Result<(StatusCode, Json<Created>)> {
    Ok((StatusCode::CREATED, Json(Created { id: service.comment(&caller, &project, &topic.topic()?, &text).await? })))
}

/// Remove a comment
#[utoipa::path(delete, path = "/projects/{project}/comments/{comment}", responses((status = NO_CONTENT)))]
pub async fn remove_comment(
    State(service): State<Service>,
    Path((project, comment)): Path<(String, String)>,
    Extension(caller): Extension<Caller>,
) -> Result<StatusCode> {
    service.remove_comment(&caller, &project, &comment).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List the comments that wait for you
#[utoipa::path(get, path = "/projects/{project}/inbox", responses((status = OK, body = Vec<Comment>)))]
pub async fn list_notices(
    paging: Paging,
    State(service): State<Service>,
    Path(project): Path<String>,
    Extension(caller): Extension<Caller>,
) -> Result<Response> {
    Ok(paging.of(service.notices(&caller, &project).await?))
}

/// Take an item's comments out of your inbox
#[utoipa::path(delete, path = "/projects/{project}/inbox", params(About), responses((status = NO_CONTENT)))]
pub async fn dismiss(
    State(service): State<Service>,
    Path(project): Path<String>,
    Extension(caller): Extension<Caller>,
    Query(about): Query<About>,
) -> Result<StatusCode> {
    service.dismiss(&caller, &project, &about.topic()?).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List who changed what, newest first
#[utoipa::path(get, path = "/projects/{project}/history", responses((status = OK, body = Vec<Change>)))]
pub async fn list_changes(
    paging: Paging,
    State(service): State<Service>,
    Path(project): Path<String>,
) -> Result<Response> {
    let (page, total) = service.history(&project, paging.range.start, paging.range.len()).await?;
    Ok(paging.within(page, total))
}

/// List the items that a change touched, before and after
#[utoipa::path(get, path = "/projects/{project}/history/{change}", responses((status = OK, body = Vec<Difference>)))]
pub async fn list_differences(
    paging: Paging,
    State(service): State<Service>,
    Path((project, change)): Path<(String, i64)>,
) -> Result<Response> {
    Ok(paging.of(service.change(&project, change, u32::MAX as usize).await?.1))
}

/// Put back what a change replaced
#[utoipa::path(post, path = "/projects/{project}/history/{change}/restore", responses((status = NO_CONTENT)))]
pub async fn restore(
    State(service): State<Service>,
    Path((project, change)): Path<(String, i64)>,
    Extension(caller): Extension<Caller>,
) -> Result<StatusCode> {
    service.restore(&caller, &project, change).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Get the webhook; null if there is none
#[utoipa::path(get, path = "/projects/{project}/webhook", responses((status = OK, body = Option<Webhook>)))]
pub async fn get_webhook(State(service): State<Service>, Path(project): Path<String>) -> Result<Json<Option<Webhook>>> {
    Ok(Json(service.webhook(&project).await?))
}

/// Set the webhook
#[utoipa::path(put, path = "/projects/{project}/webhook", responses((status = OK, body = Signing)))]
pub async fn set_webhook(
    State(service): State<Service>,
    Path(project): Path<String>,
    Extension(caller): Extension<Caller>,
    Json(NewWebhook { url }): Json<NewWebhook>,
) -> Result<Json<Signing>> {
    Ok(Json(Signing { secret: service.set_webhook(&caller, &project, &url).await? }))
}

/// Remove the webhook
#[utoipa::path(delete, path = "/projects/{project}/webhook", responses((status = NO_CONTENT)))]
pub async fn remove_webhook(
    State(service): State<Service>,
    Path(project): Path<String>,
    Extension(caller): Extension<Caller>,
) -> Result<StatusCode> {
    service.remove_webhook(&caller, &project).await?;
    Ok(StatusCode::NO_CONTENT)
}
