use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use proviso_domain::{BindingId, Edit, Knowledge, RuleId, RulePreview, Trial};
use proviso_engine::{Ancestor, Side};
use proviso_records::Caller;
use proviso_service::Service;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::http::{Problem, Result, conflicting};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(export_knowledge, import_knowledge))
        .routes(routes!(merge_knowledge))
        .routes(routes!(apply_edits))
        .routes(routes!(analyse))
        .routes(routes!(link))
        .routes(routes!(get_binding))
        .routes(routes!(try_binding))
        .routes(routes!(preview_rule))
}

#[derive(Deserialize, ToSchema)]
pub struct RuleText {
    text: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Merge {
    #[schema(value_type = Object)]
    pub knowledge: serde_json::Value,
    /// The `items` of the lock file.
    #[serde(default)]
    #[schema(value_type = std::collections::BTreeMap<String, String>)]
    pub ancestor: Ancestor,
    /// `file` or `server`: which wins where both have changed an item.
    #[schema(value_type = Option<String>)]
    pub prefer: Option<Side>,
}

#[derive(Deserialize, ToSchema)]
pub struct NewBinding {
    rule: RuleId,
    /// Its id, or as much of the end of that as is unique.
    function: String,
}

#[derive(Serialize, ToSchema)]
pub struct BindingText {
    id: BindingId,
    text: String,
    driver: String,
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
        content = Vec<Edit>,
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

/// Merge a knowledge file into the project's, as `proviso push` does
///
/// Each change takes the role that it would take on the pages. With conflicts, nothing is stored.
#[utoipa::path(post, path = "/projects/{project}/knowledge/merges", responses((status = OK, description = "The knowledge after the merge", body = Object)))]
pub async fn merge_knowledge(
    State(service): State<Service>,
    Path(project): Path<String>,
    Extension(caller): Extension<Caller>,
    Json(Merge { knowledge, ancestor, prefer }): Json<Merge>,
) -> Result<Response> {
    let merged = service.merge_knowledge(&caller, &project, knowledge, ancestor, prefer).await?;
    Ok(merged.map_or_else(conflicting, |merged| file(&merged).into_response()))
}

/// Read the documents again
#[utoipa::path(post, path = "/projects/{project}/analyses", responses((status = NO_CONTENT)))]
pub async fn analyse(
    State(service): State<Service>,
    Path(project): Path<String>,
    Extension(caller): Extension<Caller>,
) -> Result<StatusCode> {
    service.analyse(&caller, &project).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Draft a binding between a rule and a function
#[utoipa::path(post, path = "/projects/{project}/bindings", responses((status = CREATED, body = BindingText)))]
pub async fn link(
    State(service): State<Service>,
    Path(project): Path<String>,
    Extension(caller): Extension<Caller>,
    Json(NewBinding { rule, function }): Json<NewBinding>,
) -> Result<(StatusCode, Json<BindingText>)> {
    let id = service.link(&caller, &project, rule, function).await?;
    Ok((StatusCode::CREATED, get_binding(State(service), Path((project, id.to_string()))).await?))
}

/// Get a binding as the texts that `edit_binding` takes
#[utoipa::path(get, path = "/projects/{project}/bindings/{binding}", responses((status = OK, body = BindingText)))]
pub async fn get_binding(
    State(service): State<Service>,
    Path((project, binding)): Path<(String, String)>,
) -> Result<Json<BindingText>> {
    let snapshot = service.snapshot(&project).await?;
    let binding = snapshot.binding(&binding.into()).ok_or_else(|| Problem::no_such("binding"))?;
    let (text, driver) = (proviso_engine::binding_text(binding), proviso_engine::editable_driver(&binding.driver));
    Ok(Json(BindingText { id: binding.id.clone(), text, driver }))
}

/// Call the code through a binding, as some edits would leave it
///
/// Stores nothing.
#[utoipa::path(post, path = "/projects/{project}/bindings/{binding}/trials", responses((status = OK, body = Trial)))]
pub async fn try_binding(
    State(service): State<Service>,
    Path((project, binding)): Path<(String, String)>,
    Json(unsaved): Json<Vec<Edit>>,
) -> Result<Json<Trial>> {
    Ok(Json(service.try_binding(&project, binding.into(), unsaved).await?))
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
