//! `proviso serve`.

use std::fs;
use std::io::stdout;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::Args;
use proviso_records::Caller;
use proviso_service::{Service, Upload};

use super::installation::{Installation, kept_secret, listen};
use super::print;
use crate::http::{self, Access, Provider};

#[derive(Args)]
pub struct Serve {
    /// 0 picks a free port
    #[arg(long, value_name = "N", env = "PROVISO_PORT", default_value_t = 7420)]
    port: u16,
    /// The address to listen on
    #[arg(long, value_name = "ADDRESS", env = "PROVISO_HOST", default_value_t = Ipv4Addr::LOCALHOST.into())]
    host: IpAddr,
    /// A name that the server is reached by, besides localhost; may repeat
    #[arg(long, value_name = "NAME", env = "PROVISO_ALLOW_HOST", value_delimiter = ',')]
    allow_host: Vec<String>,
    /// Load DIR/docs and DIR/repo as a project named after DIR; may repeat, and the link opens the first
    #[arg(long, value_name = "DIR")]
    example: Vec<PathBuf>,
    #[command(flatten)]
    installation: Installation,
}

impl Serve {
    pub async fn run(self) -> Result<()> {
        let started = self.installation.start().await?;
        let (service, data_dir) = (&started.service, &started.data_dir);
        let access = Access::new(kept_secret(&data_dir.join("token"))?, self.allow_host, Provider::from_environment()?);
        let listener = listen(SocketAddr::new(self.host, self.port), "--port").await?;
        let mut address = listener.local_addr()?;
        if !self.host.is_loopback() {
            tracing::warn!("this is plain HTTP, and whoever has the token can run code here: put a TLS proxy in front");
        }
        if self.host.is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        let mut pages = Vec::new();
        for folder in &self.example {
            pages.push(format!("projects/{}", load_example(service, folder).await?));
        }

        tokio::spawn(service.clone().deliver(started.stopping.clone()));
        tokio::spawn(service.clone().keep_following());
        let link = format!("http://{address}/{}?token={}", pages.first().map_or("", String::as_str), access.token());
        let mut stopping = started.stopping.clone();
        let server = axum::serve(listener, http::router(service.clone(), access))
            .with_graceful_shutdown(async move { drop(stopping.wait_for(|stopping| *stopping).await) });
        let server = tokio::spawn(server.into_future());
        print(stdout(), &format!("Proviso is ready, with its data in {}. Open\n\n  {link}", data_dir.display()))?;
        started.work().await?;
        Ok(server.await??)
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
