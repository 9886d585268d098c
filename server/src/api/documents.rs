use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use proviso_domain::Changes;
use proviso_records::{Caller, DocumentHistory, FollowedPath};
use proviso_service::{Service, Upload};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Paging, Routes};
use crate::http::{Result, Submission};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_documents, upload_documents))
        .routes(routes!(remove_document))
        .routes(routes!(download_revision))
        .routes(routes!(get_changes))
        .routes(routes!(upload_revision))
        .routes(routes!(restore_revision))
        .routes(routes!(preview_upload))
        .routes(routes!(download_figure))
        .routes(routes!(preview_change))
        .routes(routes!(list_followed, follow))
        .routes(routes!(unfollow))
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes the form")]
struct Files {
    /// May repeat: documents, their pictures, and ZIP files of both.
    #[schema(format = Binary)]
    file: String,
}

#[derive(Deserialize, ToSchema)]
pub struct Proposal {
    /// Markdown: reworded or new sentences, or change-log entries. A `~~struck~~` sentence is removed.
    text: String,
}

#[derive(Deserialize, ToSchema)]
pub struct NewFollowedPath {
    /// The id of a connected repository.
    repository: String,
    /// A file or folder in it.
    path: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Erasure {
    /// The document's name. With it, its revisions are deleted for good.
    confirm: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Revised {
    /// The id of the document that the file would revise
    document: Option<String>,
}

/// List the documents and their revisions
#[utoipa::path(get, path = "/projects/{project}/documents", responses((status = OK, body = Vec<DocumentHistory>)))]
pub async fn list_documents(
    paging: Paging,
    State(service): State<Service>,
    Path(project): Path<String>,
) -> Result<Response> {
    Ok(paging.of(service.project(&project).await?.documents))
}

/// Upload and analyse documents
///
/// Stores all of them or none. A known name makes a new revision. Queues a run if a repository is connected.
#[utoipa::path(
    post,
    path = "/projects/{project}/documents",
    request_body(content = inline(Files), content_type = "multipart/form-data"),
    responses((status = CREATED, body = Vec<DocumentHistory>))
)]
pub async fn upload_documents(
    State(service): State<Service>,
    Path(project): Path<String>,
    Extension(caller): Extension<Caller>,
    form: Submission,
) -> Result<(StatusCode, Json<Vec<DocumentHistory>>)> {
    Ok((StatusCode::CREATED, Json(service.upload(&caller, &project, form.files, None).await?)))
}

/// Take a document out of the project
#[utoipa::path(delete, path = "/projects/{project}/documents/{document}", params(Erasure), responses((status = NO_CONTENT)))]
pub async fn remove_document(
    State(service): State<Service>,
    Path((project, document)): Path<(String, String)>,
    Extension(caller): Extension<Caller>,
    Query(Erasure { confirm }): Query<Erasure>,
) -> Result<StatusCode> {
    service.remove_document(&caller, &project, &document, confirm.as_deref()).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Download a revision as it was uploaded
#[utoipa::path(
    get,
    path = "/projects/{project}/documents/{document}/revisions/{revision}",
    responses((status = OK, content_type = "application/octet-stream"))
)]
pub async fn download_revision(
    State(service): State<Service>,
    Path((project, document, revision)): Path<(String, String, i64)>,
) -> Result<impl IntoResponse> {
    let Upload { name, content } = service.original(&project, &document, revision).await?;
    let disposition = format!("attachment; filename*=UTF-8''{}", utf8_percent_encode(&name, NON_ALPHANUMERIC));
    Ok(([(header::CONTENT_DISPOSITION, disposition)], content))
}

/// Get what a revision changed, and the rules and tests that rest on that
#[utoipa::path(
    get,
    path = "/projects/{project}/documents/{document}/revisions/{revision}/changes",
    responses((status = OK, body = Object))
)]
pub async fn get_changes(
    State(service): State<Service>,
    Path((project, document, revision)): Path<(String, String, i64)>,
) -> Result<Json<Changes>> {
    Ok(Json(service.changes(&project, &document, revision).await?))
}

/// Upload a document's next revision, under any name and in any format
#[utoipa::path(
    post,
    path = "/projects/{project}/documents/{document}/revisions",
    request_body(content = inline(Files), content_type = "multipart/form-data"),
    responses((status = CREATED, body = DocumentHistory))
)]
pub async fn upload_revision(
    State(service): State<Service>,
    Path((project, document)): Path<(String, String)>,
    Extension(caller): Extension<Caller>,
    form: Submission,
) -> Result<(StatusCode, Json<Option<DocumentHistory>>)> {
    Ok((StatusCode::CREATED, Json(service.upload(&caller, &project, form.files, Some(&document)).await?.pop())))
}

/// Make an earlier revision the next one
#[utoipa::path(
    post,
    path = "/projects/{project}/documents/{document}/revisions/{revision}/restore",
    responses((status = CREATED, body = DocumentHistory))
)]
pub async fn restore_revision(
    State(service): State<Service>,
    Path((project, document, revision)): Path<(String, String, i64)>,
    Extension(caller): Extension<Caller>,
) -> Result<(StatusCode, Json<Option<DocumentHistory>>)> {
    Ok((StatusCode::CREATED, Json(service.restore_revision(&caller, &project, &document, revision).await?.pop())))
}

/// Preview what an upload would change
///
/// Stores nothing.
#[utoipa::path(
    post,
    path = "/projects/{project}/upload-previews",
    params(Revised),
    request_body(content = inline(Files), content_type = "multipart/form-data"),
    responses((status = OK, body = Object))
)]
pub async fn preview_upload(
    State(service): State<Service>,
    Path(project): Path<String>,
    Query(Revised { document }): Query<Revised>,
    form: Submission,
) -> Result<Json<Changes>> {
    Ok(Json(service.preview_upload(&project, form.files, document.as_deref()).await?))
}

/// Download a figure's picture
#[utoipa::path(
    get,
    path = "/projects/{project}/documents/{document}/revisions/{revision}/figures/{digest}",
    responses((status = OK, content_type = "image/*"))
)]
pub async fn download_figure(
    State(service): State<Service>,
    Path((project, document, revision, digest)): Path<(String, String, i64, String)>,
) -> Result<impl IntoResponse> {
    let image = service.picture(&project, &document, revision, &digest).await?;
    Ok(([(header::CONTENT_TYPE, image.media_type)], image.bytes.to_vec()))
}

/// Preview what a proposed change would do
///
/// Stores nothing.
#[utoipa::path(post, path = "/projects/{project}/impact", responses((status = OK, body = Object)))]
pub async fn preview_change(
    State(service): State<Service>,
    Path(project): Path<String>,
    Json(proposal): Json<Proposal>,
) -> Result<Json<Changes>> {
    Ok(Json(service.preview_change(&project, proposal.text).await?))
}

/// List the followed paths
#[utoipa::path(get, path = "/projects/{project}/followed-paths", responses((status = OK, body = Vec<FollowedPath>)))]
pub async fn list_followed(
    paging: Paging,
    State(service): State<Service>,
    Path(project): Path<String>,
) -> Result<Response> {
    Ok(paging.of(service.followed_paths(&project).await?))
}

/// Follow a path in a connected repository
///
/// Its documents are read now, before each run and every two minutes.
#[utoipa::path(post, path = "/projects/{project}/followed-paths", responses((status = OK, body = FollowedPath)))]
pub async fn follow(
    State(service): State<Service>,
    Path(project): Path<String>,
    Json(new): Json<NewFollowedPath>,
) -> Result<Json<FollowedPath>> {
    Ok(Json(service.follow(&project, &new.repository, &new.path).await?))
}

/// Stop following a path, and keep its documents
#[utoipa::path(delete, path = "/projects/{project}/followed-paths/{followed}", responses((status = NO_CONTENT)))]
pub async fn unfollow(
    State(service): State<Service>,
    Path((project, followed)): Path<(String, String)>,
) -> Result<StatusCode> {
    service.unfollow(&project, &followed).await?;
    Ok(StatusCode::NO_CONTENT)
}
