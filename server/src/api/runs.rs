use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use proviso_domain::{Report, RunOptions, TestFile};
use proviso_engine::Export;
use proviso_records::{Caller, Run, RunProgress};
use proviso_reports::{Format, Subject};
use proviso_service::{Error, Results, Service};
use utoipa_axum::routes;

use super::{Paging, Routes, attachment};
use crate::http::{Problem, Result};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_runs, start_run))
        .routes(routes!(get_run))
        .routes(routes!(cancel_run))
        .routes(routes!(get_report))
        .routes(routes!(download_report))
        .routes(routes!(list_tests))
        .routes(routes!(download_tests))
        .routes(routes!(upload_results))
}

/// List the runs, newest first
#[utoipa::path(get, path = "/projects/{project}/runs", responses((status = OK, body = Vec<Run>)))]
pub async fn list_runs(
    paging: Paging,
    State(service): State<Service>,
    Path(project): Path<String>,
) -> Result<Response> {
    Ok(paging.of(service.runs(&project).await?))
}

/// Queue a run, or get the one that is already waiting
#[utoipa::path(
    post,
    path = "/projects/{project}/runs",
    request_body(content = Option<RunOptions>, example = json!({ "strength": true })),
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
#[utoipa::path(get, path = "/projects/{project}/runs/{run}/report", responses((status = OK, body = Report)))]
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

/// Download a finished run's report for another tool
#[utoipa::path(
    get,
    path = "/projects/{project}/runs/{run}/reports/{file}",
    params(
        ("project" = String, Path), ("run" = i64, Path),
        ("file" = String, Path, description = "`junit.xml`, `report.sarif`, `code-quality.json`, `summary.md` or `report.html`")
    ),
    responses((status = OK, content(("application/xml"), ("application/sarif+json"), ("application/json"), ("text/markdown"), ("text/html"))))
)]
pub async fn download_report(
    State(service): State<Service>,
    Path((project, run, file)): Path<(String, i64, String)>,
) -> Result<impl IntoResponse> {
    let format = Format::ALL.into_iter().find(|it| it.file_name() == file).ok_or_else(|| Problem::no_such("format"))?;
    let (report, snapshot) = (service.report(&project, run).await?, service.snapshot(&project).await?);
    let write =
        move || format.write(Subject { report: &report, knowledge: &snapshot.knowledge, locate: &str::to_owned });
    let content = tokio::task::spawn_blocking(write).await.map_err(Error::from)?.into();
    Ok(attachment(Export { file_name: file, media_type: format.media_type(), content }))
}

/// List a run's test files
#[utoipa::path(get, path = "/projects/{project}/runs/{run}/tests", responses((status = OK, body = Vec<TestFile>)))]
pub async fn list_tests(
    paging: Paging,
    State(service): State<Service>,
    Path((project, run)): Path<(String, i64)>,
) -> Result<Response> {
    Ok(paging.of(service.tests(&project, run).await?))
}

/// Store the results of `proviso check` as a finished run, as `proviso upload` does
///
/// The body has the `report` and the `knowledge` that it wrote, its `tests`, and `commits` by repository.
#[utoipa::path(post, path = "/projects/{project}/results", request_body = Object, responses((status = CREATED, body = Run)))]
pub async fn upload_results(
    State(service): State<Service>,
    Path(project): Path<String>,
    Extension(caller): Extension<Caller>,
    Json(results): Json<Results>,
) -> Result<(StatusCode, Json<Run>)> {
    Ok((StatusCode::CREATED, Json(service.upload_results(&caller, &project, results).await?)))
}
