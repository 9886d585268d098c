//! The REST API. Each handler carries its own description, and `routes` makes both the router and OpenAPI of them.

mod cases;
mod documents;
mod knowledge;
mod model;
mod projects;
mod releases;
mod runs;

use axum::Router;
use axum::http::header;
use axum::response::IntoResponse;
use proviso_engine::Export;
use proviso_service::Service;
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, Ref, RefOr, ResponseBuilder};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::http::ProblemBody;

#[derive(OpenApi)]
#[openapi(info(title = "Proviso"), components(schemas(ProblemBody)), security(("token" = [])))]
struct Api;

pub fn routes() -> (Router<Service>, utoipa::openapi::OpenApi) {
    let v1 = OpenApiRouter::new()
        .routes(routes!(projects::list_projects, projects::create_project))
        .routes(routes!(projects::get_project))
        .routes(routes!(projects::connect_repository))
        .routes(routes!(projects::disconnect_repository))
        .routes(routes!(projects::diagnose))
        .routes(routes!(documents::list_documents, documents::upload_documents))
        .routes(routes!(documents::remove_document))
        .routes(routes!(documents::download_revision))
        .routes(routes!(documents::get_changes))
        .routes(routes!(documents::upload_revision))
        .routes(routes!(documents::download_figure))
        .routes(routes!(documents::preview_change))
        .routes(routes!(documents::list_followed, documents::follow))
        .routes(routes!(documents::unfollow))
        .routes(routes!(knowledge::export_knowledge, knowledge::import_knowledge))
        .routes(routes!(knowledge::apply_edits))
        .routes(routes!(knowledge::get_coverage))
        .routes(routes!(knowledge::preview_rule))
        .routes(routes!(cases::list_cases))
        .routes(routes!(cases::get_scenario_coverage))
        .routes(routes!(cases::download_cases))
        .routes(routes!(releases::download_release))
        .routes(routes!(releases::download_coverage))
        .routes(routes!(runs::list_runs, runs::start_run))
        .routes(routes!(runs::get_run))
        .routes(routes!(runs::cancel_run))
        .routes(routes!(runs::get_report))
        .routes(routes!(runs::download_tests))
        .routes(routes!(model::get_transcript))
        .routes(routes!(model::get_estimate))
        .routes(routes!(model::get_model, model::set_model, model::remove_model))
        .routes(routes!(model::test_model));
    let (router, mut description) = OpenApiRouter::with_openapi(Api::openapi()).nest("/api/v1", v1).split_for_parts();

    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    description.components.get_or_insert_default().add_security_scheme("token", bearer);
    let problem = Content::new(Some(Ref::from_schema_name("Problem")));
    let problem = ResponseBuilder::new().description("An error").content("application/json", problem).build();
    for path in description.paths.paths.values_mut() {
        for operation in [&mut path.get, &mut path.post, &mut path.put, &mut path.delete].into_iter().flatten() {
            let responses = &mut operation.responses.responses;
            for response in responses.values_mut() {
                // OpenAPI requires one, and most successes need no more words than this.
                if let RefOr::T(response) = response
                    && response.description.is_empty()
                {
                    response.description = "Done".into();
                }
            }
            responses.insert("default".into(), problem.clone().into());
        }
    }
    (router, description)
}

fn attachment(file: Export) -> impl IntoResponse {
    let disposition = format!("attachment; filename=\"{}\"", file.file_name);
    ([(header::CONTENT_TYPE, file.media_type.to_owned()), (header::CONTENT_DISPOSITION, disposition)], file.content)
}
