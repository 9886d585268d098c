use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::{Extension, Json};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use proviso_domain::Changes;
use proviso_records::{Caller, DocumentHistory, FollowedPath};
use proviso_service::{Service, Upload};
use serde::Deserialize;
use utoipa::ToSchema;

use crate::http::{Result, Submission};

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

/// List the documents and their revisions
#[utoipa::path(get, path = "/projects/{project}/documents", responses((status = OK, body = Vec<DocumentHistory>)))]
pub async fn list_documents(
    State(service): State<Service>,
    Path(project): Path<String>,
) -> Result<Json<Vec<DocumentHistory>>> {
    Ok(Json(service.project(&project).await?.documents))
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
#[utoipa::path(delete, path = "/projects/{project}/documents/{document}", responses((status = NO_CONTENT)))]
pub async fn remove_document(
    State(service): State<Service>,
    Path((project, document)): Path<(String, String)>,
    Extension(caller): Extension<Caller>,
) -> Result<StatusCode> {
    service.remove_document(&caller, &project, &document, None).await?;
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
    State(service): State<Service>,
    Path(project): Path<String>,
) -> Result<Json<Vec<FollowedPath>>> {
    Ok(Json(service.followed_paths(&project).await?))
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
