//! A project on a server, as a command calls it.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use clap::Args;
use proviso_engine::Conflict;
use serde::Serialize;
use serde_json::Value;
use ureq::Agent;
use ureq::http::Request;

use super::progress::printable;

/// A merge analyses the documents again.
const TIMEOUT: Duration = Duration::from_mins(10);
const MAX_REPLY_BYTES: u64 = 1 << 30;

#[derive(Args)]
pub struct Remote {
    /// The project's address, as the browser shows it. The API token comes from PROVISO_TOKEN.
    #[arg(long, value_name = "URL", env = "PROVISO_PROJECT")]
    project: String,
}

impl Remote {
    /// The server's address and the project's id.
    pub fn parts(&self) -> Result<(&str, &str)> {
        let parts = self.project.split_once("/projects/").filter(|(server, _)| server.starts_with("http"));
        let (server, rest) =
            parts.context("--project is an address such as https://proviso.example.com/projects/1a2b3c4d5e6f")?;
        Ok((server, rest.split(['/', '?', '#']).next().unwrap_or_default()))
    }

    pub fn get(&self, path: &str) -> Result<Vec<u8>> {
        self.call("GET", path, Vec::new())?.map_err(|_| anyhow!("the server answered with conflicts"))
    }

    pub fn post(&self, path: &str, body: &impl Serialize) -> Result<Result<Vec<u8>, Vec<Conflict>>> {
        self.call("POST", path, serde_json::to_vec(body)?)
    }

    fn call(&self, method: &str, path: &str, body: Vec<u8>) -> Result<Result<Vec<u8>, Vec<Conflict>>> {
        let (server, project) = self.parts()?;
        let token = std::env::var("PROVISO_TOKEN").ok().filter(|token| !token.trim().is_empty());
        let token = token.with_context(|| format!("set PROVISO_TOKEN to an API token, from {server}/account"))?;
        let request = Request::builder().method(method).uri(format!("{server}/api/v1/projects/{project}/{path}"));
        let request = request
            .header("authorization", format!("Bearer {}", token.trim()))
            .header("content-type", "application/json");
        let unreachable = |error| anyhow!("cannot call {server}: {error}");
        let mut response = Agent::from(proviso_net::confiding_client(TIMEOUT).build())
            .run(request.body(body)?)
            .map_err(unreachable)?;
        let reply = response.body_mut().with_config().limit(MAX_REPLY_BYTES).read_to_vec().map_err(unreachable)?;
        if response.status().is_success() {
            return Ok(Ok(reply));
        }
        let error = &serde_json::from_slice::<Value>(&reply).unwrap_or_default()["error"];
        match (serde_json::from_value(error["conflicts"].clone()), error["message"].as_str()) {
            (Ok(conflicts), _) => Ok(Err(conflicts)),
            _ if response.status() == 401 => {
                bail!("{server} does not take PROVISO_TOKEN; it may have expired, or been revoked")
            }
            (_, Some(message)) => bail!("{server} refused: {}", printable(message)),
            (_, None) => bail!("{server} answered {}", response.status()),
        }
    }
}
