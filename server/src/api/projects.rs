use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::Response;
use axum::{Extension, Json};
use proviso_domain::Diagnosis;
use proviso_records::{Caller, Project, ProjectOverview, Repository};
use proviso_service::Service;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Paging, Routes};
use crate::http::Result;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_projects, create_project))
        .routes(routes!(get_project, delete_project))
        .routes(routes!(connect_repository))
        .routes(routes!(disconnect_repository))
        .routes(routes!(diagnose))
}

#[derive(Deserialize, ToSchema)]
pub struct NewProject {
    name: String,
}

#[derive(Deserialize, ToSchema)]
pub struct NewRepository {
    /// A folder on the server, or a git URL with an optional `#branch` or `#branch:folder`.
    location: String,
    /// An access token, for a private `https://` URL. It is stored, and never returned.
    token: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Confirmation {
    /// The project's name
    confirm: String,
}

/// List the projects
#[utoipa::path(get, path = "/projects", responses((status = OK, body = Vec<ProjectOverview>)))]
pub async fn list_projects(
    paging: Paging,
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
) -> Result<Response> {
    Ok(paging.of(service.projects(&caller).await?))
}

/// Create a project
#[utoipa::path(post, path = "/projects", responses((status = CREATED, body = Project)))]
pub async fn create_project(
    State(service): State<Service>,
    Json(new): Json<NewProject>,
) -> Result<(StatusCode, Json<Project>)> {
    Ok((StatusCode::CREATED, Json(service.create_project(&new.name).await?)))
}

/// Get a project, with its repositories, documents and latest run
#[utoipa::path(get, path = "/projects/{project}", responses((status = OK, body = ProjectOverview)))]
pub async fn get_project(State(service): State<Service>, Path(project): Path<String>) -> Result<Json<ProjectOverview>> {
    Ok(Json(service.project(&project).await?))
}

/// Delete a project for good
#[utoipa::path(delete, path = "/projects/{project}", params(Confirmation), responses((status = NO_CONTENT)))]
pub async fn delete_project(
    State(service): State<Service>,
    Path(project): Path<String>,
    Query(Confirmation { confirm }): Query<Confirmation>,
) -> Result<StatusCode> {
    service.delete_project(&project, &confirm).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Connect a repository
///
/// A URL that is connected already gets the new branch or token. Queues a run if the project has requirements.
#[utoipa::path(post, path = "/projects/{project}/repositories", responses((status = OK, body = Repository)))]
pub async fn connect_repository(
    State(service): State<Service>,
    Path(project): Path<String>,
    Extension(caller): Extension<Caller>,
    Json(new): Json<NewRepository>,
) -> Result<Json<Repository>> {
    Ok(Json(service.connect_repository(&caller, &project, &new.location, new.token.as_deref()).await?))
}

/// Disconnect a repository, and forget its token
#[utoipa::path(delete, path = "/projects/{project}/repositories/{repository}", responses((status = NO_CONTENT)))]
pub async fn disconnect_repository(
    State(service): State<Service>,
    Path((project, repository)): Path<(String, String)>,
) -> Result<StatusCode> {
    service.disconnect_repository(&project, &repository).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Prepare the repositories, and say what stands in the way of a run
#[utoipa::path(post, path = "/projects/{project}/diagnoses", responses((status = OK, body = Diagnosis)))]
pub async fn diagnose(State(service): State<Service>, Path(project): Path<String>) -> Result<Json<Diagnosis>> {
    Ok(Json(service.diagnose(&project).await?))
}
