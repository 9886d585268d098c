//! One form for every error: JSON under `/api`, and a page elsewhere.

use axum::Json;
use axum::body::to_bytes;
use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Response};
use proviso_app::pages;
use proviso_engine::Conflict;
use proviso_service::{Error, StoreError};
use serde::Serialize;
use utoipa::ToSchema;

use super::assets;
use super::body::MAX_BYTES;

pub type Result<T, E = Problem> = std::result::Result<T, E>;

/// It leaves a handler as plain text, like Axum's own rejections, and `present` gives them all their form.
#[derive(Debug)]
pub struct Problem {
    pub status: StatusCode,
    pub message: String,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Problem)]
pub struct ProblemBody {
    #[schema(inline)]
    error: Detail,
}

#[derive(Serialize, ToSchema)]
struct Detail {
    /// The HTTP status.
    status: u16,
    /// What went wrong, for a person to read.
    message: String,
    /// Only from a merge: each `item` that both sides changed, as the `file` and the `server` have it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<Object>>)]
    conflicts: Option<Vec<Conflict>>,
}

pub fn conflicting(conflicts: Vec<Conflict>) -> Response {
    let (status, message) = (StatusCode::CONFLICT, "the file and the server have both changed some items".into());
    let error = Detail { status: status.as_u16(), message, conflicts: Some(conflicts) };
    (status, Json(ProblemBody { error })).into_response()
}

impl Problem {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }

    pub fn no_such(what: &'static str) -> Self {
        Error::NotFound(what).into()
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::NotFound(_) => StatusCode::NOT_FOUND,
            Error::Refused(_) | Error::Setback(_) => StatusCode::UNPROCESSABLE_ENTITY,
            Error::Forbidden(_) => StatusCode::FORBIDDEN,
            Error::Conflict(_) => StatusCode::CONFLICT,
            Error::Throttled => StatusCode::TOO_MANY_REQUESTS,
            Error::Store(StoreError::Full) => StatusCode::INSUFFICIENT_STORAGE,
            Error::Store(StoreError::Unavailable(_)) => StatusCode::SERVICE_UNAVAILABLE,
            Error::Store(_) | Error::Panicked(_) => StatusCode::INTERNAL_SERVER_ERROR,
        };
        if status.is_server_error() {
            tracing::error!(%error, "a request failed");
        }
        Self::new(status, error.to_string())
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.status, self.message).into_response()
    }
}

pub async fn present(request: Request, next: Next) -> Response {
    let is_api = request.uri().path().starts_with("/api/");
    let response = next.run(request).await;
    let status = response.status();
    let media_type = response.headers().get(header::CONTENT_TYPE).map_or(&[][..], |it| it.as_bytes());
    if status.as_u16() < 400 || media_type.starts_with(b"text/html") || media_type == b"application/json" {
        return response;
    }

    let (mut parts, body) = response.into_parts();
    parts.headers.remove(header::CONTENT_TYPE);
    parts.headers.remove(header::CONTENT_LENGTH);
    let title = status.canonical_reason().unwrap_or("Error");
    let message = match to_bytes(body, usize::MAX).await.unwrap_or_default() {
        _ if status == StatusCode::PAYLOAD_TOO_LARGE => {
            format!("a request can hold at most {} MiB, so nothing was stored", MAX_BYTES >> 20)
        }
        text if text.is_empty() => title.to_lowercase(),
        text => String::from_utf8_lossy(&text).into_owned(),
    };
    if is_api {
        (parts, Json(ProblemBody { error: Detail { status: status.as_u16(), message, conflicts: None } }))
            .into_response()
    } else {
        (parts, Html(pages::problem(assets(), title, &message))).into_response()
    }
}
