//! What each route takes. A route that is not named here is for admins alone.

use axum::Extension;
use axum::extract::{MatchedPath, Request};
use axum::http::Method;
use axum::middleware::Next;
use axum::response::Response;
use proviso_records::{Caller, Duty};
use proviso_service::permit;

use super::Result;

pub async fn authorise(
    Extension(caller): Extension<Caller>,
    route: MatchedPath,
    request: Request,
    next: Next,
) -> Result<Response> {
    let method = request.method();
    let (route, path) =
        (route.as_str().trim_start_matches("/api/v1"), request.uri().path().trim_start_matches("/api/v1"));
    match route.strip_prefix("/projects/{") {
        // An id that is spelled another way matches no role, so decoding it could only let more through.
        Some(rest) => permit(&caller, path.split('/').nth(2).unwrap_or_default(), in_project(method, rest))?,
        None if is_for_anyone(method, route) => {}
        None => permit(&caller, "", Duty::Administer)?,
    }
    Ok(next.run(request).await)
}

fn is_for_anyone(method: &Method, route: &str) -> bool {
    matches!(route, "/account" | "/rule-previews") || method.is_safe() && matches!(route, "/" | "/projects")
}

fn in_project(method: &Method, route: &str) -> Duty {
    match route.split('/').nth(1).unwrap_or(route) {
        _ if method.is_safe() => Duty::Read,
        // Each form and each edit is checked by itself, and a preview stores nothing.
        "*screen}" | "edits" | "impact" => Duty::Read,
        "documents" | "followed-paths" => Duty::Specify,
        "runs" => Duty::Run,
        "repositories" | "diagnoses" => Duty::Bind,
        "knowledge" => Duty::Manage,
        _ => Duty::Administer,
    }
}
