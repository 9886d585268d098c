//! Who is asking. The server runs people's code, so even on loopback it trusts no web page and no other local user.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Redirect, Response};
use proviso_app::{Fields, pages};
use proviso_domain::digest;
use proviso_records::Caller;
use proviso_service::Service;
use subtle::ConstantTimeEq;

use super::{Problem, Provider, Result, assets};

const OPERATOR_LIFE: Duration = Duration::from_hours(90 * 24);

pub struct Access {
    token: String,
    /// Cookies ignore the port, so each installation's has a name of its own.
    cookie: String,
    hosts: Vec<String>,
    pub provider: Option<Provider>,
}

impl Access {
    pub fn new(token: String, hosts: Vec<String>, provider: Option<Provider>) -> Self {
        Self { cookie: format!("proviso_{}", &digest([&token])[..6]), token, hosts, provider }
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    /// Signs a browser in. Its one cookie holds a session, or the server's token.
    pub fn signed_in(&self, request: &HeaderMap, secret: &str, life: Duration, next: &str) -> Response {
        // Two leading slashes would name another site.
        let path =
            next.trim_start_matches(['/', '\\']).split(|c: char| !c.is_ascii_graphic()).next().unwrap_or_default();
        ([(header::SET_COOKIE, set_cookie(request, &self.cookie, secret, life))], Redirect::to(&format!("/{path}")))
            .into_response()
    }

    pub fn session<'h>(&self, request: &'h HeaderMap) -> Option<&'h str> {
        cookie(request, &self.cookie)
    }

    fn accepts(&self, token: &str) -> bool {
        self.token.as_bytes().ct_eq(token.as_bytes()).into()
    }

    /// DNS rebinding needs a name that someone else controls, so addresses are safe and names must be known.
    fn knows(&self, host: &str) -> bool {
        let Ok(authority) = host.parse::<Authority>() else { return false };
        let name = authority.host();
        name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
            || self.hosts.iter().map(String::as_str).chain(["localhost"]).any(|known| known.eq_ignore_ascii_case(name))
    }
}

pub async fn check_host_and_origin(
    State(access): State<Arc<Access>>,
    request: Request,
    next: Next,
) -> Result<Response> {
    let headers = request.headers();
    let host = text(headers, "host").unwrap_or_default();
    if !access.knows(host) {
        let message = "this server does not answer to that host name; start it with --allow-host NAME to add one";
        return Err(Problem::new(StatusCode::FORBIDDEN, message));
    }
    // A client that is not a browser sends neither header.
    let is_own = match text(headers, "origin") {
        Some(origin) => origin.split_once("://").is_some_and(|(_, origin)| origin.eq_ignore_ascii_case(host)),
        None => matches!(text(headers, "sec-fetch-site"), None | Some("same-origin" | "none")),
    };
    if !is_own && !request.method().is_safe() {
        return Err(Problem::new(StatusCode::FORBIDDEN, "the request came from another site's page"));
    }
    Ok(next.run(request).await)
}

/// Gives the request its [`Caller`].
pub async fn identify(
    State(service): State<Service>,
    Extension(access): Extension<Arc<Access>>,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    let (headers, path) = (request.headers(), request.uri().path());
    let query = Fields::parse(request.uri().query().unwrap_or_default().as_bytes());
    if request.method() == Method::GET && access.accepts(query.get("token").trim()) {
        // The redirect takes the token out of the address bar.
        return Ok(access.signed_in(headers, &access.token, OPERATOR_LIFE, path));
    }
    let bearer = text(headers, "authorization").and_then(|value| value.split_once(' '));
    let bearer = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token);
    let is_api = path.starts_with("/api/");
    let caller = match (bearer, access.session(headers)) {
        (Some(token), _) | (None, Some(token)) if access.accepts(token) => Some(Caller::Operator),
        // Not for pages, or a token that leaked could make others that outlive it.
        (Some(token), _) if is_api => service.caller_of_token(token).await?,
        (None, Some(session)) => service.caller_of_session(session).await?,
        _ => None,
    };
    let Some(caller) = caller else {
        let page = || Html(pages::sign_in(assets(), access.provider.is_some(), path, None)).into_response();
        let body = if is_api { "send a token as `Authorization: Bearer TOKEN`".into_response() } else { page() };
        return Ok((StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], body).into_response());
    };
    request.extensions_mut().insert(caller);
    Ok(next.run(request).await)
}

pub fn cookie<'h>(request: &'h HeaderMap, name: &str) -> Option<&'h str> {
    let pairs = request.get_all(header::COOKIE).into_iter().flat_map(|all| all.to_str().unwrap_or_default().split(';'));
    pairs.filter_map(|pair| pair.trim().split_once('=')).find(|(own, _)| *own == name).map(|(_, value)| value)
}

pub fn set_cookie(request: &HeaderMap, name: &str, value: &str, life: Duration) -> String {
    let secure = if origin(request).starts_with("https") { "; Secure" } else { "" };
    format!("{name}={value}; Path=/; Max-Age={}; HttpOnly; SameSite=Lax{secure}", life.as_secs())
}

/// As the browser sees it, which behind a TLS proxy is not as the server does.
pub fn origin(request: &HeaderMap) -> String {
    let is_secure = text(request, "x-forwarded-proto") == Some("https")
        || text(request, "origin").is_some_and(|it| it.starts_with("https:"));
    format!("{}://{}", if is_secure { "https" } else { "http" }, text(request, "host").unwrap_or_default())
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}
