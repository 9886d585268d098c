//! A line in the log and a count in the metrics for each request. Neither holds the address, which can hold a secret.

use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::Method;
use axum::middleware::Next;
use axum::response::Response;
use proviso_service::Service;
use tracing::{Instrument, debug, info, info_span};

const METHODS: [Method; 5] = [Method::GET, Method::HEAD, Method::POST, Method::PUT, Method::DELETE];

pub async fn observe(State(service): State<Service>, request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().map_or("none", MatchedPath::as_str).to_owned();
    // Anyone can make up a method, and each would be a series of its own.
    let method = METHODS.iter().find(|known| *known == request.method()).map_or("other".into(), Method::to_string);
    let project = request.uri().path().split('/').skip_while(|part| *part != "projects").nth(1);
    let (span, is_safe, began) =
        (info_span!("request", method, route, project), request.method().is_safe(), Instant::now());
    let response = next.run(request).instrument(span.clone()).await;
    let (status, took) = (response.status().as_u16(), began.elapsed());
    service.metrics().count_request(&method, &route, status, took);
    let milliseconds = took.as_millis() as u64;
    match is_safe {
        true => debug!(parent: &span, status, milliseconds, "answered"),
        false => info!(parent: &span, status, milliseconds, "answered"),
    }
    response
}
