//! The router, and what every request passes through.

mod access;
mod assets;
mod body;
mod duties;
mod observe;
mod openid;
mod problem;

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderName, HeaderValue, header};
use axum::middleware::{from_fn, from_fn_with_state};
use axum::routing::get;
use axum::{Extension, Router};
use proviso_service::Service;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::set_header::SetResponseHeaderLayer;

pub use access::{Access, cookie, origin, set_cookie};
pub use assets::assets;
pub use body::Submission;
pub use openid::{CALLBACK, Provider};
pub use problem::{Problem, ProblemBody, Result, conflicting};

use crate::{api, pages};

const HEADERS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    // Under `no-referrer`, browsers would send our own forms with `Origin: null`.
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

pub fn router(service: Service, access: Access) -> Router {
    let access = Arc::new(access);
    let (api, description) = api::routes();
    let guarded = Router::new()
        .merge(api)
        .merge(pages::routes())
        .route_layer(from_fn(duties::authorise))
        .fallback(async || Problem::no_such("address"))
        .layer(DefaultBodyLimit::max(body::MAX_BYTES))
        .layer(from_fn(body::refuse_oversized))
        .layer(from_fn_with_state(service.clone(), access::identify));
    let router = Router::new()
        .route("/api/v1/openapi.json", get(axum::Json(description)))
        .route("/assets/{version}/{*name}", get(assets::serve))
        .merge(pages::open_routes())
        .merge(guarded)
        .layer(Extension(access.clone()))
        .layer(from_fn_with_state(access, access::check_host_and_origin))
        // Outside the check of Host, because a load balancer asks under any name.
        .route("/healthz", get(health))
        .layer(CatchPanicLayer::new())
        .layer(from_fn(problem::present))
        .layer(from_fn_with_state(service.clone(), observe::observe))
        .with_state(service);
    HEADERS.into_iter().fold(router, |router, (name, value)| {
        router.layer(SetResponseHeaderLayer::if_not_present(name, HeaderValue::from_static(value)))
    })
}

/// It has an address of its own, so that a scraper needs no token and the public sees none of it.
pub fn metrics_router(service: Service) -> Router {
    let media_type = [(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")];
    let metrics = async move |State(service): State<Service>| (media_type, service.scrape().await);
    Router::new().route("/metrics", get(metrics)).route("/healthz", get(health)).with_state(service)
}

async fn health(State(service): State<Service>) -> Result<&'static str> {
    service.check_health().await?;
    Ok("ok\n")
}
