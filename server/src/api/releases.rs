use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use proviso_records::{Caller, Release, Trace};
use proviso_service::{Error, Service};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Paging, Routes, attachment};
use crate::http::{Problem, Result};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_releases, sign_off))
        .routes(routes!(get_release))
        .routes(routes!(get_release_matrix))
        .routes(routes!(download_release))
        .routes(routes!(download_coverage))
}

#[derive(Deserialize, ToSchema)]
pub struct NewRelease {
    name: String,
    /// Required while findings or departures are open.
    #[serde(default)]
    note: String,
}

#[derive(Serialize, ToSchema)]
pub struct ReleaseName {
    number: i64,
    name: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Moved {
    /// Only the lines that differ from the release before
    changed: Option<bool>,
}

/// List the signed releases, newest first
#[utoipa::path(get, path = "/projects/{project}/releases", responses((status = OK, body = Vec<ReleaseName>)))]
pub async fn list_releases(
    paging: Paging,
    State(service): State<Service>,
    Path(project): Path<String>,
) -> Result<Response> {
    Ok(paging.of(service.releases(&project).await?.into_iter().map(|(number, name)| ReleaseName { number, name })))
}

/// Sign a release off
#[utoipa::path(post, path = "/projects/{project}/releases", responses((status = CREATED, body = Release)))]
pub async fn sign_off(
    State(service): State<Service>,
    Path(project): Path<String>,
    Extension(caller): Extension<Caller>,
    Json(NewRelease { name, note }): Json<NewRelease>,
) -> Result<(StatusCode, Json<Release>)> {
    Ok((StatusCode::CREATED, Json(service.sign_off(&caller, &project, &name, &note, None).await?)))
}

/// Get a signed release
#[utoipa::path(get, path = "/projects/{project}/releases/{release}", responses((status = OK, body = Release)))]
pub async fn get_release(
    State(service): State<Service>,
    Path((project, release)): Path<(String, i64)>,
) -> Result<Json<Release>> {
    Ok(Json(service.release(&project, release).await?))
}

/// List a release's requirements, with their tests and results
#[utoipa::path(get, path = "/projects/{project}/releases/{release}/matrix", params(Moved), responses((status = OK, body = Vec<Trace>)))]
pub async fn get_release_matrix(
    paging: Paging,
    State(service): State<Service>,
    Path((project, release)): Path<(String, i64)>,
    Query(Moved { changed }): Query<Moved>,
) -> Result<Response> {
    service.release(&project, release).await?;
    let (page, total) = service.traces(&project, release, changed.unwrap_or(false), paging.range.clone()).await?;
    Ok(paging.within(page, total))
}

/// Download a signed release
#[utoipa::path(
    get,
    path = "/projects/{project}/releases/{release}/downloads/{format}",
    params(("project" = String, Path), ("release" = i64, Path), ("format" = String, Path, description = "`xlsx` or `reqif`")),
    responses((status = OK, content(("application/xml"), ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"))))
)]
pub async fn download_release(
    State(service): State<Service>,
    Path((project, number, format)): Path<(String, i64, String)>,
) -> Result<impl IntoResponse> {
    let release = service.release(&project, number).await?;
    export(release, service.traces(&project, number, false, 0..usize::MAX).await?.0, format).await
}

/// Download the matrix of requirements, tests and results, as it stands
#[utoipa::path(
    get,
    path = "/projects/{project}/coverage/downloads/{format}",
    params(("project" = String, Path), ("format" = String, Path, description = "`xlsx` or `reqif`")),
    responses((status = OK, content(("application/xml"), ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"))))
)]
pub async fn download_coverage(
    State(service): State<Service>,
    Path((project, format)): Path<(String, String)>,
) -> Result<impl IntoResponse> {
    let snapshot = service.snapshot(&project).await?;
    export(Release::draft(&snapshot), snapshot.traces(), format).await
}

async fn export(release: Release, traces: Vec<Trace>, format: String) -> Result<impl IntoResponse> {
    let write = move || match format.as_str() {
        "xlsx" => Ok(proviso_reports::workbook(&release, &traces).map_err(Error::refused)?),
        "reqif" => Ok(proviso_reports::reqif(&release, &traces)),
        _ => Err(Problem::no_such("format")),
    };
    tokio::task::spawn_blocking(write).await.map_err(Error::from)?.map(attachment)
}
