//! Every list is served a page at a time.

use std::ops::Range;

use axum::Json;
use axum::extract::{FromRequestParts, OriginalUri, Query};
use axum::http::request::Parts;
use axum::http::{StatusCode, Uri};
use axum::response::{AppendHeaders, IntoResponse, Response};
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

use crate::http::{Problem, Result};

const DEFAULT_LIMIT: usize = 100;
const MAX_LIMIT: usize = 1000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Wanted {
    /// How many items to return
    #[param(minimum = 1, maximum = 1000, default = 100)]
    limit: Option<usize>,
    /// How many to skip
    offset: Option<u32>,
}

pub struct Paging {
    pub range: Range<usize>,
    address: Uri,
}

impl<S: Sync + Send> FromRequestParts<S> for Paging {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let Query(Wanted { limit, offset }) =
            Query::try_from_uri(&parts.uri).map_err(|it| Problem::new(it.status(), it.body_text()))?;
        let (limit, offset) = (limit.unwrap_or(DEFAULT_LIMIT), offset.unwrap_or(0) as usize);
        if !(1..=MAX_LIMIT).contains(&limit) {
            return Err(Problem::new(StatusCode::BAD_REQUEST, format!("the limit is from 1 to {MAX_LIMIT}")));
        }
        let Ok(OriginalUri(address)) = OriginalUri::from_request_parts(parts, state).await;
        Ok(Self { range: offset..offset + limit, address })
    }
}

impl Paging {
    pub fn of<T: Serialize>(&self, all: impl IntoIterator<Item = T>) -> Response {
        self.described(&Vec::from_iter(all), Some)
    }

    /// Only the page's items are described, since that can be costly.
    pub fn described<'a, T, D: Serialize>(&self, all: &'a [T], describe: impl FnMut(&'a T) -> Option<D>) -> Response {
        self.within(all.iter().take(self.range.end).skip(self.range.start).filter_map(describe).collect(), all.len())
    }

    /// For a page that is already cut out.
    pub fn within<T: Serialize>(&self, page: Vec<T>, total: usize) -> Response {
        let others = form_urlencoded::parse(self.address.query().unwrap_or_default().as_bytes())
            .filter(|(name, _)| name != "offset");
        let mut query = form_urlencoded::Serializer::new(String::new());
        let query = query.extend_pairs(others).append_pair("offset", &self.range.end.to_string()).finish();
        let next =
            (self.range.end < total).then(|| ("link", format!("<{}?{query}>; rel=\"next\"", self.address.path())));
        (AppendHeaders([("x-total-count", total.to_string())].into_iter().chain(next)), Json(page)).into_response()
    }
}
