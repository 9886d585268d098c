//! The REST API. Each handler carries its own description, and `routes` makes both the router and OpenAPI of them.

mod accounts;
mod cases;
mod documents;
mod knowledge;
mod model;
mod paging;
mod projects;
mod releases;
mod review;
mod runs;
mod teamwork;

use axum::Router;
use axum::http::header;
use axum::response::IntoResponse;
use proviso_engine::Export;
use proviso_service::Service;
use utoipa::openapi::header::HeaderBuilder;
use utoipa::openapi::path::Operation;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, Ref, RefOr, ResponseBuilder, Schema};
use utoipa::{IntoParams, OpenApi};
use utoipa_axum::router::OpenApiRouter;

use crate::http::ProblemBody;
pub use knowledge::Merge;
use paging::{Paging, Wanted};

type Routes = OpenApiRouter<Service>;

#[derive(OpenApi)]
#[openapi(info(title = "Proviso"), components(schemas(ProblemBody)), security(("token" = [])))]
struct Api;

pub fn routes() -> (Router<Service>, utoipa::openapi::OpenApi) {
    let v1 = OpenApiRouter::new()
        .merge(accounts::routes())
        .merge(cases::routes())
        .merge(documents::routes())
        .merge(knowledge::routes())
        .merge(model::routes())
        .merge(projects::routes())
        .merge(releases::routes())
        .merge(review::routes())
        .merge(runs::routes())
        .merge(teamwork::routes());
    let (router, mut description) = OpenApiRouter::with_openapi(Api::openapi()).nest("/api/v1", v1).split_for_parts();

    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    description.components.get_or_insert_default().add_security_scheme("token", bearer);
    let problem = Content::new(Some(Ref::from_schema_name("Problem")));
    let problem = ResponseBuilder::new().description("An error").content("application/json", problem).build();
    for path in description.paths.paths.values_mut() {
        for operation in [&mut path.get, &mut path.post, &mut path.put, &mut path.delete].into_iter().flatten() {
            describe_paging(operation);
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

/// An operation that answers 200 with an array takes a [`Paging`].
fn describe_paging(operation: &mut Operation) {
    let Some(RefOr::T(response)) = operation.responses.responses.get_mut("200") else { return };
    let is_array = |content: &RefOr<Content>| {
        matches!(content, RefOr::T(Content { schema: Some(RefOr::T(Schema::Array(_))), .. }))
    };
    if response.content.values().any(is_array) {
        for (name, meaning) in
            [("X-Total-Count", "How many there are in all"), ("Link", "The next page, if there is one")]
        {
            response.headers.insert(name.into(), HeaderBuilder::new().description(Some(meaning)).build().into());
        }
        operation.parameters.get_or_insert_default().extend(Wanted::into_params(|| None).into_iter().map(Into::into));
    }
}

fn attachment(file: Export) -> impl IntoResponse {
    let disposition = format!("attachment; filename=\"{}\"", file.file_name);
    ([(header::CONTENT_TYPE, file.media_type.to_owned()), (header::CONTENT_DISPOSITION, disposition)], file.content)
}
