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
    route.starts_with("/account") || route == "/rule-previews" || method.is_safe() && matches!(route, "/" | "/projects")
}

fn in_project(method: &Method, route: &str) -> Duty {
    match route.split_once('/').map_or(route, |(_, rest)| rest) {
        _ if method.is_safe() => Duty::Read,
        "knowledge/merges" => Duty::Run,
        rest => match rest.split('/').next().unwrap_or_default() {
            // Each form, edit and restore is checked by itself, a preview stores nothing, and an inbox is its owner's.
            "*screen}" | "edits" | "history" | "impact" | "inbox" => Duty::Read,
            "comments" => Duty::Discuss,
            "analyses" | "documents" | "followed-paths" | "upload-previews" => Duty::Specify,
            "runs" => Duty::Run,
            "bindings" | "diagnoses" | "repositories" | "results" => Duty::Bind,
            "releases" => Duty::SignOff,
            "project}" | "knowledge" | "members" => Duty::Manage,
            _ => Duty::Administer,
        },
    }
}
