//! Request bodies: how large they may be, and forms with files.

use axum::body::Bytes;
use axum::extract::multipart::MultipartError;
use axum::extract::{FromRequest, Multipart, Request};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use futures_util::StreamExt;
use proviso_app::Fields;
use proviso_service::Upload;

use super::{Problem, Result};

pub const MAX_BYTES: usize = 256 << 20;
/// Up to this size, a refused body is still read to its end.
const MAX_DISCARDED_BYTES: usize = 1 << 30;

/// A form, however it was encoded.
#[derive(Default)]
pub struct Submission {
    pub fields: Fields,
    pub files: Vec<Upload>,
}

impl<S: Send + Sync> FromRequest<S> for Submission {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        let media_type = request.headers().get(header::CONTENT_TYPE);
        if !media_type.is_some_and(|media_type| media_type.as_bytes().starts_with(b"multipart/form-data")) {
            let body =
                Bytes::from_request(request, state).await.map_err(|it| Problem::new(it.status(), it.body_text()))?;
            return Ok(Self { fields: Fields::parse(&body), files: Vec::new() });
        }
        let parts =
            Multipart::from_request(request, state).await.map_err(|it| Problem::new(it.status(), it.body_text()))?;
        Self::from_parts(parts).await.map_err(|it| Problem::new(it.status(), it.body_text()))
    }
}

impl Submission {
    async fn from_parts(mut parts: Multipart) -> Result<Self, MultipartError> {
        let mut submission = Self::default();
        while let Some(part) = parts.next_field().await? {
            let field = part.name().unwrap_or_default().to_owned();
            match part.file_name().map(str::to_owned) {
                // This is how a browser sends a file input with nothing chosen.
                Some(name) if name.is_empty() => {}
                Some(name) => submission.files.push(Upload { name, content: part.bytes().await?.into() }),
                None => submission.fields.push(&field, &part.text().await?),
            }
        }
        Ok(submission)
    }
}

/// A browser that is cut off while it sends shows a network error instead of our answer, so the body is read first.
pub async fn refuse_oversized(request: Request, next: Next) -> Result<Response> {
    let length = request.headers().get(header::CONTENT_LENGTH).and_then(|value| value.to_str().ok()?.parse().ok());
    let Some(length) = length.filter(|length: &usize| *length > MAX_BYTES) else { return Ok(next.run(request).await) };
    let mut chunks = request.into_body().into_data_stream();
    while length <= MAX_DISCARDED_BYTES && chunks.next().await.is_some_and(|chunk| chunk.is_ok()) {}
    Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, ""))
}
