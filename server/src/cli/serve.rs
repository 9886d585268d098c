//! `proviso serve`.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::stdout;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use clap::Args;
use proviso_records::Caller;
use proviso_service::{Config, Service, Upload};
use tokio::net::TcpListener;
use tokio::sync::watch;

use super::{Running, asked_to_stop, environment, print, warn};
use crate::http::{self, Access, Provider};

/// How long requests and the run under way get to wind up.
const GRACE: Duration = Duration::from_secs(10);

#[derive(Args)]
pub struct Serve {
    /// 0 picks a free port
    #[arg(long, value_name = "N", env = "PROVISO_PORT", default_value_t = 7420)]
    port: u16,
    /// The address to listen on
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    host: IpAddr,
    /// A name that the server is reached by, besides localhost; may repeat
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// Where the database, the token and checkouts are kept [default: the platform's data folder]
    #[arg(long, value_name = "DIR", env = "PROVISO_DATA_DIR")]
    data_dir: Option<PathBuf>,
    /// An SQLite database to use, as sqlite:PATH?mode=rwc [default: proviso.db in the data folder]
    #[arg(long, value_name = "URL")]
    database_url: Option<String>,
    /// Load DIR/docs and DIR/repo as a project named after DIR; may repeat, and the link opens the first
    #[arg(long, value_name = "DIR")]
    example: Vec<PathBuf>,
    #[command(flatten)]
    running: Running,
}

impl Serve {
    pub async fn run(self) -> Result<()> {
        let data_dir = self.data_dir.or_else(|| Some(dirs::data_dir()?.join("proviso")));
        let data_dir = std::path::absolute(data_dir.context("this account has no data folder; pass --data-dir")?)?;
        let _lock = lock(&data_dir)?;
        let access = Access::open(&data_dir.join("token"), self.allow_host, Provider::from_environment()?)?;
        let wanted = SocketAddr::new(self.host, self.port);
        let listener = TcpListener::bind(wanted).await;
        let listener = listener.map_err(|error| anyhow!("cannot listen on {wanted}: {error}; try another --port"))?;
        let mut address = listener.local_addr()?;
        if !self.host.is_loopback() {
            warn("this is plain HTTP, and whoever has the token can run code here: put a TLS proxy in front");
        }
        if self.host.is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }

        let setup = self.running.setup()?;
        let (model, embedder) = (environment::model()?, environment::embedder()?);
        let service = Service::open(Config {
            data_dir: data_dir.clone(),
            database_url: self.database_url,
            setup,
            model,
            embedder,
        })
        .await?;
        let mut pages = Vec::new();
        for folder in &self.example {
            pages.push(format!("projects/{}", load_example(&service, folder).await?));
        }
        let page = pages.first().map_or("", String::as_str);

        let (stop, mut stopping) = watch::channel(false);
        let asked_to_stop = asked_to_stop()?;
        let worker = tokio::spawn(service.clone().work(stopping.clone()));
        tokio::spawn(service.clone().deliver(stopping.clone()));
        let link = format!("http://{address}/{page}?token={}", access.token());
        let server = axum::serve(listener, http::router(service, access))
            .with_graceful_shutdown(async move { drop(stopping.changed().await) });
        let server = tokio::spawn(server.into_future());
        print(stdout(), &format!("Proviso is ready, with its data in {}. Open\n\n  {link}", data_dir.display()))?;

        asked_to_stop.await;
        stop.send_replace(true);
        if tokio::time::timeout(GRACE, async { tokio::join!(worker, server) }).await.is_err() {
            // The runtime would wait for the engine's thread. Nothing is lost: the run resumes at the next start.
            std::process::exit(0);
        }
        Ok(())
    }
}

/// A second server would take this one's runs for interrupted ones.
fn lock(data_dir: &Path) -> Result<File> {
    let shown = data_dir.display();
    let file = DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(data_dir)
        .and_then(|()| File::create(data_dir.join("lock")));
    let file = file.map_err(|error| anyhow!("cannot use {shown} as the data folder: {error}"))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => {
            bail!("another Proviso is serving {shown}; stop it, or pass another --data-dir")
        }
        Err(TryLockError::Error(error)) => bail!("cannot lock {shown}: {error}"),
    }
}

/// Does what a user would do, and only what is not done yet, so their work on the example survives a restart.
async fn load_example(service: &Service, folder: &Path) -> Result<String> {
    let unreadable = |error| anyhow!("cannot load the example in {}: {error}", folder.display());
    let file_name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let folder = folder.canonicalize().map_err(unreadable)?;
    let mut uploads = Vec::new();
    for entry in fs::read_dir(folder.join("docs")).map_err(unreadable)? {
        let path = entry.map_err(unreadable)?.path();
        uploads.push(Upload { name: file_name(&path), content: fs::read(&path).map_err(unreadable)? });
    }

    let name = file_name(&folder);
    let known = service.projects(&Caller::Operator).await?.into_iter().find(|known| known.project.name == name);
    let known = match known {
        Some(known) => known,
        None => service.project(&service.create_project(&name).await?.id).await?,
    };
    let id = known.project.id;
    if known.documents.is_empty() {
        service.upload(&Caller::Operator, &id, uploads, None).await?;
    }
    // An absolute path that is gone means that the checkout has moved.
    let is_gone = |location: &str| Path::new(location).is_absolute() && !Path::new(location).exists();
    for repository in known.repositories.iter().filter(|it| is_gone(&it.location)) {
        service.disconnect_repository(&id, &repository.id).await?;
    }
    if known.repositories.iter().all(|it| is_gone(&it.location)) {
        service.connect_repository(&Caller::Operator, &id, &folder.join("repo").to_string_lossy(), None).await?;
    }
    Ok(id)
}
