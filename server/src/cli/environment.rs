//! What the environment chooses: the cache, the model and the embeddings.

use std::env;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use proviso_domain::Monitor;
use proviso_embeddings::{MiniLm, Source};
use proviso_engine::{Aides, Embedder, ModelSettings};

const HUB: &str = "https://huggingface.co";

pub fn cache_dir() -> Result<PathBuf> {
    let folder = path("PROVISO_CACHE_DIR").or_else(|| Some(dirs::cache_dir()?.join("proviso")));
    Ok(std::path::absolute(folder.context("this account has no cache folder; set PROVISO_CACHE_DIR")?)?)
}

pub fn model() -> Result<Option<ModelSettings>> {
    Ok(ModelSettings::from_variables(|name| env::var(name).ok())?)
}

pub fn embedder() -> Result<Option<Arc<dyn Embedder>>> {
    let source = match path("PROVISO_EMBEDDINGS") {
        Some(off) if off.as_os_str() == "off" => return Ok(None),
        Some(folder) => Source::Folder(folder),
        None => Source::Hub { url: env::var("HF_ENDPOINT").unwrap_or(HUB.into()), cache_dir: cache_dir()? },
    };
    Ok(Some(Arc::new(MiniLm::new(source))))
}

/// For a command that reads no code, and so needs no cache unless there is a model.
pub fn reader(monitor: &Monitor) -> Result<Aides> {
    model()?.map_or(Ok(Aides::default()), |model| Ok(Aides::new(Some(model), None, &cache_dir()?, monitor)))
}

fn path(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|path| !path.is_empty()).map(PathBuf::from)
}
