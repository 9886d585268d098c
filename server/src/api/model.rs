use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::Response;
use proviso_domain::Estimate;
use proviso_records::ModelStatus;
use proviso_service::{ModelForm, Service};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{Paging, Routes};
use crate::http::Result;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_model, set_model, remove_model))
        .routes(routes!(test_model))
        .routes(routes!(get_estimate))
        .routes(routes!(get_transcript))
}

#[derive(Serialize, ToSchema)]
pub struct Tested {
    message: String,
}

/// Get the server's model, without its key
#[utoipa::path(get, path = "/model", responses((status = OK, body = ModelStatus)))]
pub async fn get_model(State(service): State<Service>) -> Result<Json<ModelStatus>> {
    Ok(Json(service.model_status().await?))
}

/// Set the model: the fields that GET gives under `model`, and `key`
#[utoipa::path(put, path = "/model", request_body = Object, responses((status = OK, body = ModelStatus)))]
pub async fn set_model(State(service): State<Service>, Json(form): Json<ModelForm>) -> Result<Json<ModelStatus>> {
    service.set_model(form).await?;
    Ok(Json(service.model_status().await?))
}

/// Remove the model and its key
#[utoipa::path(delete, path = "/model", responses((status = NO_CONTENT)))]
pub async fn remove_model(State(service): State<Service>) -> Result<StatusCode> {
    service.remove_model().await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Ask the model one small question
#[utoipa::path(post, path = "/model/test", responses((status = OK, body = Tested)))]
pub async fn test_model(State(service): State<Service>) -> Result<Json<Tested>> {
    Ok(Json(Tested { message: service.test_model().await? }))
}

/// Get what the next run should cost; null without a model
#[utoipa::path(get, path = "/projects/{project}/estimate", responses((status = OK, body = Option<Estimate>)))]
pub async fn get_estimate(
    State(service): State<Service>,
    Path(project): Path<String>,
) -> Result<Json<Option<Estimate>>> {
    Ok(Json(service.estimate(&project).await?))
}

/// Get every call that a run made to the model
#[utoipa::path(get, path = "/projects/{project}/runs/{run}/transcript", responses((status = OK, body = Vec<Object>)))]
pub async fn get_transcript(
    paging: Paging,
    State(service): State<Service>,
    Path((project, run)): Path<(String, i64)>,
) -> Result<Response> {
    Ok(paging.of(service.transcript(&project, run).await?))
}
