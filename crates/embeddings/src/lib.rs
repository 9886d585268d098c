//! all-MiniLM-L6-v2 (Reimers and Gurevych), run on this machine. It is slow to compile, so only the binary depends on it.

mod download;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use candle_core::{Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::{BertModel, DTYPE};
use proviso_retrieval::{Embedder, Vector};
use rayon::prelude::*;
use tokenizers::{Tokenizer, TruncationParams};

/// What the model was trained on.
const MAX_TOKENS: usize = 128;

type Failure = Box<dyn std::error::Error + Send + Sync>;

pub enum Source {
    /// It holds `config.json`, `tokenizer.json` and `model.safetensors`.
    Folder(PathBuf),
    /// Downloaded into the cache, once.
    Hub { url: String, cache_dir: PathBuf },
}

/// Loads its weights when they are first needed.
pub struct MiniLm {
    source: Source,
    loaded: Mutex<Option<Arc<Loaded>>>,
}

struct Loaded {
    tokenizer: Tokenizer,
    model: BertModel,
}

impl MiniLm {
    pub fn new(source: Source) -> Self {
        Self { source, loaded: Mutex::default() }
    }

    fn loaded(&self) -> Result<Arc<Loaded>, Failure> {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(loaded) = &*loaded {
            return Ok(loaded.clone());
        }
        let folder = match &self.source {
            Source::Folder(folder) => folder.clone(),
            Source::Hub { url, cache_dir } => download::fetch(url, cache_dir)?,
        };
        Ok(loaded.insert(Arc::new(Loaded::from_folder(&folder)?)).clone())
    }
}

impl Embedder for MiniLm {
    fn embed(&self, texts: &[&str]) -> Result<Vec<Vector>, String> {
        let vectors = self.loaded().and_then(|loaded| texts.par_iter().map(|text| loaded.embed(text)).collect());
        vectors.map_err(|cause| cause.to_string())
    }
}

impl Loaded {
    fn from_folder(folder: &Path) -> Result<Self, Failure> {
        let read = |name: &str| {
            let file = folder.join(name);
            fs::read(&file).map_err(|cause| format!("cannot read {}: {cause}", file.display()))
        };
        let config = serde_json::from_slice(&read("config.json")?)?;
        let mut tokenizer = Tokenizer::from_bytes(read("tokenizer.json")?)?;
        let truncation = TruncationParams { max_length: MAX_TOKENS, ..TruncationParams::default() };
        tokenizer.with_padding(None).with_truncation(Some(truncation))?;
        let weights = VarBuilder::from_buffered_safetensors(read("model.safetensors")?, DTYPE, &Device::Cpu)?;
        Ok(Self { tokenizer, model: BertModel::load(weights, &config)? })
    }

    /// One text at a time: with no padding, a vector does not depend on what was embedded beside it.
    fn embed(&self, text: &str) -> Result<Vector, Failure> {
        let ids = Tensor::new(self.tokenizer.encode(text, true)?.get_ids(), &Device::Cpu)?.unsqueeze(0)?;
        let mean: Vector = self.model.forward(&ids, &ids.zeros_like()?, None)?.mean(1)?.squeeze(0)?.to_vec1()?;
        let length = mean.iter().map(|part| part * part).sum::<f32>().sqrt();
        Ok(mean.iter().map(|part| part / length).collect())
    }
}
