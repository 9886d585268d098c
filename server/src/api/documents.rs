use axum::Json;
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use proviso_domain::Changes;
use proviso_records::DocumentHistory;
use proviso_service::{Service, Upload};
use utoipa::ToSchema;

use crate::http::{Result, Submission};

#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes the form")]
struct Files {
    /// May repeat. The file's name becomes the document's.
    #[schema(format = Binary)]
    file: String,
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
    form: Submission,
) -> Result<(StatusCode, Json<Vec<DocumentHistory>>)> {
    Ok((StatusCode::CREATED, Json(service.upload(&project, form.files).await?)))
}

/// Take a document out of the project
#[utoipa::path(delete, path = "/projects/{project}/documents/{document}", responses((status = NO_CONTENT)))]
pub async fn remove_document(
    State(service): State<Service>,
    Path((project, document)): Path<(String, String)>,
) -> Result<StatusCode> {
    service.remove_document(&project, &document).await?;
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

/// Get the requirements that a revision added, changed and removed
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
