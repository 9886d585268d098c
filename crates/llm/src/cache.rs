//! Replies, and what was made of them, in files that are named by what was asked.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use proviso_domain::digest;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Settings;

pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// Each model has a folder of its own.
    pub fn new(cache_dir: &Path, settings: &Settings) -> Self {
        let model = digest([settings.choice.name.clone(), settings.endpoint().to_string()]);
        Self { folder: cache_dir.join("replies").join(model) }
    }

    /// An entry that cannot be read is as good as none.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_slice(&fs::read(self.folder.join(key)).ok()?).ok()
    }

    /// The file is whole or absent, and only its owner can read it: it quotes documents and code.
    pub fn put(&self, key: &str, value: &impl Serialize) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(&serde_json::to_vec(value)?)?;
        Ok(file.persist(self.folder.join(key)).map(drop)?)
    }
}
