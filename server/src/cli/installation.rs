//! What `serve`, `worker`, `backup` and `restore` share: the data folder, the database, logs and metrics.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{ErrorKind, Write};
use std::net::SocketAddr;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::{Args, ValueEnum};
use proviso_domain::digest;
use proviso_service::{Config, Service, Store, Worker};
use tokio::net::TcpListener;
use tokio::sync::watch;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::{Running, asked_to_stop, environment};
use crate::http;

/// How long requests and runs get to wind up.
const GRACE: Duration = Duration::from_secs(10);
const MIN_KEY_CHARS: usize = 32;

#[derive(Args)]
pub struct Storage {
    /// Where keys, checkouts and the default database are kept [default: the platform's data folder]
    #[arg(long, value_name = "DIR", env = "PROVISO_DATA_DIR")]
    data_dir: Option<PathBuf>,
    /// postgres://USER:PASSWORD@HOST/NAME, or sqlite:PATH?mode=rwc [default: proviso.db in the data folder]
    #[arg(long, value_name = "URL", env = "PROVISO_DATABASE_URL", hide_env_values = true)]
    pub database_url: Option<String>,
}

#[derive(Args)]
pub struct Installation {
    #[command(flatten)]
    pub storage: Storage,
    /// How many runs this process carries out at once; 0 leaves them to `proviso worker`
    #[arg(long, value_name = "N", env = "PROVISO_RUNS", default_value_t = 1)]
    pub runs: u8,
    /// How long this process may be silent before its runs go to another
    #[arg(long, value_name = "SECONDS", env = "PROVISO_LEASE", default_value_t = 60, value_parser = clap::value_parser!(u16).range(2..))]
    lease: u16,
    /// Serve /metrics and /healthz here, without a token
    #[arg(long, value_name = "ADDRESS:PORT", env = "PROVISO_METRICS")]
    metrics: Option<SocketAddr>,
    #[arg(long, value_name = "FORMAT", env = "PROVISO_LOG_FORMAT", default_value = "text")]
    log_format: LogFormat,
    /// error, warn, info or debug
    #[arg(long, value_name = "LEVEL", env = "PROVISO_LOG_LEVEL", default_value = "info")]
    log_level: Level,
    #[command(flatten)]
    running: Running,
}

#[derive(Clone, Copy, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

/// A process that is up.
pub struct Started {
    pub service: Service,
    pub data_dir: PathBuf,
    pub stopping: watch::Receiver<bool>,
    worker: Worker,
    _lock: File,
}

impl Storage {
    /// Creates it, for its owner alone.
    pub fn data_dir(&self) -> Result<PathBuf> {
        let folder = self.data_dir.clone().or_else(|| Some(dirs::data_dir()?.join("proviso")));
        let folder = std::path::absolute(folder.context("this account has no data folder; pass --data-dir")?)?;
        let created = DirBuilder::new().recursive(true).mode(0o700).create(&folder);
        created.map_err(|error| anyhow!("cannot use {} as the data folder: {error}", folder.display()))?;
        Ok(folder)
    }

    pub fn url(&self) -> Result<String> {
        self.database_url.clone().map_or_else(|| Ok(Store::file_url(&self.data_dir()?.join("proviso.db"))), Ok)
    }
}

impl Installation {
    pub async fn start(&self) -> Result<Started> {
        let data_dir = self.storage.data_dir()?;
        let lock = lock(&data_dir)?;
        self.log();
        let secret_key = match std::env::var("PROVISO_SECRET_KEY").ok().filter(|key| !key.is_empty()) {
            Some(key) => key,
            None => kept_secret(&data_dir.join("secret-key"))?,
        };
        ensure!(
            secret_key.len() >= MIN_KEY_CHARS,
            "the secret key needs {MIN_KEY_CHARS} random characters; try `openssl rand -hex 32`"
        );
        let (setup, model, embedder) = (self.running.setup()?, environment::model()?, environment::embedder()?);
        let (database_url, data) = (self.storage.url()?, data_dir.clone());
        let service =
            Service::open(Config { data_dir: data, database_url, secret_key, setup, model, embedder }).await?;
        if let Some(address) = self.metrics {
            let listener = listen(address, "--metrics").await?;
            tracing::info!(address = %listener.local_addr()?, "serving metrics");
            tokio::spawn(axum::serve(listener, http::metrics_router(service.clone())).into_future());
        }

        let ((stop, stopping), asked_to_stop) = (watch::channel(false), asked_to_stop()?);
        tokio::spawn(async move {
            asked_to_stop.await;
            tracing::info!("stopping");
            stop.send_replace(true);
            tokio::time::sleep(GRACE).await;
            // The runtime would wait for the engine's thread. Nothing is lost: the run's lease runs out.
            std::process::exit(0);
        });
        let name = digest([kept_secret(&data_dir.join("worker"))?]);
        let lease = Duration::from_secs(self.lease.into());
        let worker = Worker { name, slots: self.runs.into(), lease, stopping: stopping.clone() };
        Ok(Started { service, data_dir, stopping, worker, _lock: lock })
    }

    fn log(&self) {
        let layer = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
        let layer = match self.log_format {
            LogFormat::Text => layer.boxed(),
            LogFormat::Json => layer.json().flatten_event(true).with_span_list(false).boxed(),
        };
        tracing_subscriber::registry().with(layer).with(Targets::new().with_target("proviso", self.log_level)).init();
    }
}

impl Started {
    /// Until the process is asked to stop.
    pub async fn work(&self) -> Result<()> {
        if self.worker.slots > 0 {
            tracing::info!(worker = self.worker.name, runs = self.worker.slots, "taking runs");
            self.service.clone().work(self.worker.clone()).await?;
        }
        Ok(())
    }
}

pub async fn listen(address: SocketAddr, flag: &str) -> Result<TcpListener> {
    TcpListener::bind(address).await.map_err(|error| anyhow!("cannot listen on {address}: {error}; try another {flag}"))
}

/// Read from its file, which is made whole or not at all on first use.
pub fn kept_secret(path: &Path) -> Result<String> {
    let create = || -> Result<String> {
        let (secret, mut file) =
            (proviso_service::new_secret()?, tempfile::NamedTempFile::new_in(path.with_file_name(""))?);
        writeln!(file, "{secret}")?;
        file.as_file().sync_all()?;
        file.persist_noclobber(path)?;
        Ok(secret)
    };
    let secret = match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => create(),
        read => read.map_err(Into::into),
    };
    let secret = secret.map_err(|error| anyhow!("cannot use {}: {error}", path.display()))?.trim().to_owned();
    let is_fit = secret.len() >= 16 && secret.bytes().all(|byte| byte.is_ascii_alphanumeric());
    ensure!(is_fit, "{} must hold at least 16 letters and digits; delete it to get a new one", path.display());
    Ok(secret)
}

/// Two processes would spoil each other's checkouts, and take each other's runs for interrupted ones.
fn lock(data_dir: &Path) -> Result<File> {
    let shown = data_dir.display();
    let file = File::create(data_dir.join("lock"))
        .map_err(|error| anyhow!("cannot use {shown} as the data folder: {error}"))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => {
            bail!("another Proviso is serving {shown}; stop it, or pass another --data-dir")
        }
        Err(TryLockError::Error(error)) => bail!("cannot lock {shown}: {error}"),
    }
}
