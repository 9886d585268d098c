//! One form for every error: JSON under `/api`, and a page elsewhere.

use axum::Json;
use axum::body::to_bytes;
use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Response};
use proviso_app::pages;
use proviso_service::Error;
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
            Error::Refused(_) => StatusCode::UNPROCESSABLE_ENTITY,
            Error::Forbidden(_) => StatusCode::FORBIDDEN,
            Error::Conflict(_) => StatusCode::CONFLICT,
            Error::Throttled => StatusCode::TOO_MANY_REQUESTS,
            Error::Store(_) | Error::Panicked(_) => {
                eprintln!("error: {error}");
                StatusCode::INTERNAL_SERVER_ERROR
            }
        };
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
    let is_page =
        response.headers().get(header::CONTENT_TYPE).is_some_and(|it| it.as_bytes().starts_with(b"text/html"));
    if status.as_u16() < 400 || is_page {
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
        (parts, Json(ProblemBody { error: Detail { status: status.as_u16(), message } })).into_response()
    } else {
        (parts, Html(pages::problem(assets(), title, &message))).into_response()
    }
}
