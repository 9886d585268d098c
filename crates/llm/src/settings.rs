//! Which model to call, and how.

use std::fmt;
use std::ops::RangeInclusive;
use std::time::Duration;

use proviso_domain::{Api, ModelChoice};
use ureq::http::{HeaderValue, Uri};

const HIDDEN: &str = "[key]";

/// A choice of model that has been checked, with its key.
#[derive(Clone)]
pub struct Settings {
    pub choice: ModelChoice,
    key: String,
    endpoint: Uri,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct SettingsError(String);

impl Settings {
    pub fn new(choice: ModelChoice, key: &str) -> Result<Self, SettingsError> {
        let choice = ModelChoice { name: choice.name.trim().into(), url: choice.url.trim().into(), ..choice };
        if choice.name.is_empty() {
            return Err(invalid("name the model"));
        }
        if HeaderValue::from_str(key.trim()).is_err() {
            return Err(invalid("the key holds a character that no key has"));
        }
        within("timeout", choice.timeout_seconds, 1..=86_400)?;
        within("number of calls at once", choice.concurrency, 1..=64)?;
        within("budget", choice.budget, 1..=1_000_000_000)?;
        Ok(Self { endpoint: endpoint(&choice)?, choice, key: key.trim().into() })
    }

    /// From `PROVISO_MODEL` and its companions, if it is set.
    pub fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Result<Option<Self>, SettingsError> {
        let read = |end: &str| variable(&format!("PROVISO_MODEL{end}")).filter(|value| !value.trim().is_empty());
        let Some(name) = read("") else {
            return read("_URL")
                .map_or(Ok(None), |_| Err(invalid("PROVISO_MODEL_URL is set, but PROVISO_MODEL is not")));
        };
        let number = |end: &str, default: u64| {
            let unreadable = |_| invalid(format!("PROVISO_MODEL{end} must be a whole number"));
            read(end).map_or(Ok(default), |value| value.trim().parse().map_err(unreadable))
        };
        let defaults = ModelChoice::default();
        let api = read("_API").map_or(Some(defaults.api), |name| Api::named(&name));
        let choice = ModelChoice {
            name,
            api: api.ok_or_else(|| invalid("PROVISO_MODEL_API must be openai or anthropic"))?,
            url: read("_URL").unwrap_or_default(),
            timeout_seconds: number("_TIMEOUT", defaults.timeout_seconds)?,
            concurrency: number("_CONCURRENCY", defaults.concurrency)?,
            budget: number("_BUDGET", defaults.budget)?,
        };
        Self::new(choice, &read("_KEY").unwrap_or_default()).map(Some)
    }

    pub fn endpoint(&self) -> &Uri {
        &self.endpoint
    }

    pub fn has_key(&self) -> bool {
        !self.key.is_empty()
    }

    pub(crate) fn timeout(&self) -> Duration {
        Duration::from_secs(self.choice.timeout_seconds)
    }

    pub(crate) fn headers(&self) -> Vec<(&'static str, String)> {
        let is_azure = self.endpoint.host().is_some_and(|host| host.ends_with(".azure.com"))
            || self.endpoint.query().is_some_and(|query| query.contains("api-version="));
        let key = match self.choice.api {
            Api::Anthropic => ("x-api-key", self.key.clone()),
            Api::OpenAi if is_azure => ("api-key", self.key.clone()),
            Api::OpenAi => ("authorization", format!("Bearer {}", self.key)),
        };
        let version = (self.choice.api == Api::Anthropic).then(|| ("anthropic-version", "2023-06-01".to_owned()));
        self.has_key().then_some(key).into_iter().chain(version).collect()
    }

    /// Servers quote a key that they refuse. One too short to be a secret is a placeholder, and may be a common word.
    pub(crate) fn without_key(&self, text: &str) -> String {
        if self.key.len() < 8 { text.into() } else { text.replace(&self.key, HIDDEN) }
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Settings").field("choice", &self.choice).finish_non_exhaustive()
    }
}

/// Takes the address in any of the forms that providers print: the host, its `/v1`, or the whole route.
fn endpoint(choice: &ModelChoice) -> Result<Uri, SettingsError> {
    let unreadable = || invalid("the model's URL must start with http:// or https://, and name a host");
    let (home, route) = match choice.api {
        Api::OpenAi => ("https://api.openai.com", "/chat/completions"),
        Api::Anthropic => ("https://api.anthropic.com", "/messages"),
    };
    let url: Uri = if choice.url.is_empty() { home } else { &choice.url }.parse().map_err(|_| unreadable())?;
    let (Some(scheme @ ("http" | "https")), Some(authority)) = (url.scheme_str(), url.authority()) else {
        return Err(unreadable());
    };
    let has_other_query = url.query().is_some_and(|query| query.split('&').any(|it| !it.starts_with("api-version=")));
    if authority.as_str().contains('@') || has_other_query {
        return Err(invalid(
            "the model's URL is shown and logged, so it can hold no password and no query but api-version",
        ));
    }
    let base = url.path().trim_end_matches('/').trim_end_matches(route);
    let version = if base.is_empty() || choice.api == Api::Anthropic && !base.ends_with("/v1") { "/v1" } else { "" };
    let query = url.query().map(|query| format!("?{query}")).unwrap_or_default();
    format!("{scheme}://{authority}{base}{version}{route}{query}").parse().map_err(|_| unreadable())
}

fn within(what: &str, value: u64, range: RangeInclusive<u64>) -> Result<(), SettingsError> {
    let outside = || invalid(format!("the model's {what} must be from {} to {}", range.start(), range.end()));
    range.contains(&value).then_some(()).ok_or_else(outside)
}

fn invalid(message: impl Into<String>) -> SettingsError {
    SettingsError(message.into())
}
