use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use proviso_domain::{Report, RunOptions};
use proviso_records::{Run, RunProgress};
use proviso_service::Service;

use crate::http::Result;

/// List the runs, newest first
#[utoipa::path(get, path = "/projects/{project}/runs", responses((status = OK, body = Vec<Run>)))]
pub async fn list_runs(State(service): State<Service>, Path(project): Path<String>) -> Result<Json<Vec<Run>>> {
    Ok(Json(service.runs(&project).await?))
}

/// Queue a run, or get the one that is already waiting
#[utoipa::path(
    post,
    path = "/projects/{project}/runs",
    request_body(content = Option<Object>, example = json!({ "strength": true })),
    responses((status = ACCEPTED, body = Run))
)]
pub async fn start_run(
    State(service): State<Service>,
    Path(project): Path<String>,
    options: Option<Json<RunOptions>>,
) -> Result<(StatusCode, Json<Run>)> {
    Ok((StatusCode::ACCEPTED, Json(service.start_run(&project, &options.unwrap_or_default()).await?)))
}

/// Get a run, with its stages and log
#[utoipa::path(get, path = "/projects/{project}/runs/{run}", responses((status = OK, body = RunProgress)))]
pub async fn get_run(
    State(service): State<Service>,
    Path((project, run)): Path<(String, i64)>,
) -> Result<Json<RunProgress>> {
    Ok(Json(service.progress(&project, run).await?))
}

/// Cancel a run
#[utoipa::path(post, path = "/projects/{project}/runs/{run}/cancel", responses((status = OK, body = Run)))]
pub async fn cancel_run(
    State(service): State<Service>,
    Path((project, run)): Path<(String, i64)>,
) -> Result<Json<Run>> {
    Ok(Json(service.cancel_run(&project, run).await?))
}

/// Get a finished run's report.json
#[utoipa::path(get, path = "/projects/{project}/runs/{run}/report", responses((status = OK, body = Object)))]
pub async fn get_report(
    State(service): State<Service>,
    Path((project, run)): Path<(String, i64)>,
) -> Result<Json<Report>> {
    Ok(Json(service.report(&project, run).await?))
}

/// Get a run's tests as a patch for `git apply`
#[utoipa::path(get, path = "/projects/{project}/runs/{run}/tests.patch", responses((status = OK, body = String)))]
pub async fn download_tests(
    State(service): State<Service>,
    Path((project, run)): Path<(String, i64)>,
) -> Result<String> {
    Ok(proviso_reports::patch(&service.tests(&project, run).await?))
}
