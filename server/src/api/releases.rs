use axum::extract::{Path, State};
use axum::response::IntoResponse;
use proviso_records::{Release, Trace};
use proviso_service::{Error, Service};

use super::attachment;
use crate::http::{Problem, Result};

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
