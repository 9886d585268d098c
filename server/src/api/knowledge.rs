use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::header;
use axum::response::IntoResponse;
use axum::{Extension, Json};
use proviso_domain::{Coverage, Edit, Knowledge, RulePreview};
use proviso_records::Caller;
use proviso_service::Service;
use serde::Deserialize;
use utoipa::ToSchema;

use crate::http::Result;

#[derive(Deserialize, ToSchema)]
pub struct RuleText {
    text: String,
}

/// Get the knowledge file
#[utoipa::path(get, path = "/projects/{project}/knowledge", responses((status = OK, body = Object)))]
pub async fn export_knowledge(
    State(service): State<Service>,
    Path(project): Path<String>,
) -> Result<impl IntoResponse> {
    Ok(file(&service.knowledge(&project).await?))
}

/// Replace the knowledge with a knowledge file
#[utoipa::path(
    put,
    path = "/projects/{project}/knowledge",
    request_body(content = Object, content_type = "application/json"),
    responses((status = OK, description = "The knowledge, checked against the documents", body = Object))
)]
pub async fn import_knowledge(
    State(service): State<Service>,
    Path(project): Path<String>,
    Extension(caller): Extension<Caller>,
    body: Bytes,
) -> Result<impl IntoResponse> {
    Ok(file(&service.import_knowledge(&caller, &project, body.into()).await?))
}

/// Apply a list of edits: all of them, or none
#[utoipa::path(
    post,
    path = "/projects/{project}/edits",
    request_body(
        content = Vec<Object>,
        example = json!([{ "edit": "decide", "item": { "kind": "rule", "id": "RU-1a2b3c4d" }, "state": "approved" }])
    ),
    responses((status = OK, description = "The knowledge after the edits", body = Object))
)]
pub async fn apply_edits(
    State(service): State<Service>,
    Path(project): Path<String>,
    Extension(caller): Extension<Caller>,
    Json(edits): Json<Vec<Edit>>,
) -> Result<impl IntoResponse> {
    Ok(file(&service.edit(&caller, &project, edits, None).await?))
}

/// Get each requirement's coverage, under the choices and triage made so far
#[utoipa::path(get, path = "/projects/{project}/coverage", responses((status = OK, body = Vec<Object>)))]
pub async fn get_coverage(State(service): State<Service>, Path(project): Path<String>) -> Result<Json<Vec<Coverage>>> {
    Ok(Json(service.snapshot(&project).await?.coverage.clone()))
}

/// Read a rule's text, and get its rows, cases and open questions
#[utoipa::path(post, path = "/rule-previews", responses((status = OK, body = Object)))]
pub async fn preview_rule(Json(rule): Json<RuleText>) -> Result<Json<RulePreview>> {
    Ok(Json(proviso_service::preview_rule(rule.text).await?))
}

/// The same bytes as `proviso check` writes, so that a committed file shows only real changes.
fn file(knowledge: &Knowledge) -> impl IntoResponse + use<> {
    ([(header::CONTENT_TYPE, "application/json")], proviso_engine::write_knowledge(knowledge))
}
