//! Who may use the server. It runs people's code, so even on loopback no web page or other local user may.

use std::io::{ErrorKind, Write};
use std::net::IpAddr;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use anyhow::{anyhow, ensure};
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use proviso_app::Fields;
use proviso_domain::digest;
use subtle::ConstantTimeEq;

use super::{Problem, Result};

const COOKIE_SECONDS: u32 = 90 * 24 * 60 * 60;

pub struct Access {
    token: String,
    /// Cookies ignore the port, so each installation's has a name of its own.
    cookie: String,
    hosts: Vec<String>,
}

impl Access {
    /// Reads the token from its file, which is made on first use.
    pub fn open(path: &Path, hosts: Vec<String>) -> anyhow::Result<Self> {
        let token = match fs::read_to_string(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => create_token(path),
            read => read,
        };
        let token = token.map_err(|error| anyhow!("cannot use {}: {error}", path.display()))?.trim().to_owned();
        ensure!(
            token.len() >= 16 && token.bytes().all(|byte| byte.is_ascii_alphanumeric()),
            "{} must hold at least 16 letters and digits; delete it to get a new token",
            path.display()
        );
        Ok(Self { cookie: format!("proviso_{}", &digest([&token])[..6]), token, hosts })
    }

    pub fn token(&self) -> &str {
        &self.token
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

fn create_token(path: &Path) -> io::Result<String> {
    let mut bytes = [0; 20];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    let token: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    writeln!(fs::File::options().write(true).create_new(true).mode(0o600).open(path)?, "{token}")?;
    Ok(token)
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

pub async fn require_token(State(access): State<Arc<Access>>, request: Request, next: Next) -> Result<Response> {
    let query = Fields::parse(request.uri().query().unwrap_or_default().as_bytes());
    if request.method() == Method::GET && access.accepts(query.get("token").trim()) {
        // The redirect takes the token out of the address bar. Two leading slashes would name another site.
        let path = format!("/{}", request.uri().path().trim_start_matches(['/', '\\']));
        let cookie =
            format!("{}={}; Path=/; Max-Age={COOKIE_SECONDS}; HttpOnly; SameSite=Lax", access.cookie, access.token);
        return Ok(([(header::SET_COOKIE, cookie)], Redirect::to(&path)).into_response());
    }
    let headers = request.headers();
    let bearer = text(headers, "authorization").and_then(|value| value.split_once(' '));
    let bearer = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    let cookies = text(headers, "cookie").unwrap_or_default().split(';').filter_map(|pair| pair.trim().split_once('='));
    if cookies.filter(|(name, _)| *name == access.cookie).chain(bearer).any(|(_, token)| access.accepts(token)) {
        return Ok(next.run(request).await);
    }
    let problem = Problem::new(StatusCode::UNAUTHORIZED, "send the server's token as `Authorization: Bearer TOKEN`");
    Ok(([(header::WWW_AUTHENTICATE, "Bearer")], problem).into_response())
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}
