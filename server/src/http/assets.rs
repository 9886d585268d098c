//! The files that `build.rs` embedded.

use axum::extract::Path;
use axum::http::header;
use axum::response::IntoResponse;
use proviso_app::Assets;

use super::{Problem, Result};

include!(concat!(env!("OUT_DIR"), "/assets.rs"));

pub fn assets() -> Assets {
    Assets { base: BASE, has_islands: FILES.iter().any(|(name, _)| name.ends_with(".wasm")) }
}

/// The address changes whenever any file does, so a browser can keep them for good.
pub async fn serve(Path((version, name)): Path<(String, String)>) -> Result<impl IntoResponse> {
    let file = FILES.iter().find(|(known, _)| *known == name && BASE.strip_prefix("/assets/") == Some(&version));
    let (_, content) = file.ok_or_else(|| Problem::no_such("file"))?;
    let media_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("wasm") => "application/wasm",
        _ => "application/octet-stream",
    };
    Ok(([(header::CONTENT_TYPE, media_type), (header::CACHE_CONTROL, "max-age=31536000, immutable")], *content))
}
