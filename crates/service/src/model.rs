//! The server's model. Its key stays in a file of its own, so that no copy of the database and no export holds it.

use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::{fs, mem};

use proviso_domain::{Estimate, ModelChoice, Monitor};
use proviso_engine::{Aides, ModelSettings};
use proviso_records::ModelStatus;
use serde::{Deserialize, Serialize};

use crate::documents::current_documents;
use crate::{Error, Result, Service, blocking};

#[derive(Clone)]
pub(crate) enum ModelSource {
    Environment(ModelSettings),
    File(PathBuf),
}

/// As it is sent and stored.
#[derive(Serialize, Deserialize)]
pub struct ModelForm {
    #[serde(flatten)]
    pub choice: ModelChoice,
    #[serde(default)]
    pub key: String,
}

impl Service {
    pub fn model_status(&self) -> Result<ModelStatus> {
        let (settings, is_fixed) = (self.model()?, matches!(self.model, ModelSource::Environment(_)));
        Ok(ModelStatus {
            has_key: settings.as_ref().is_some_and(ModelSettings::has_key),
            model: settings.map(|it| it.choice),
            is_fixed,
        })
    }

    /// Without a key it keeps the stored one, but only for the same server: a key must not follow a changed address.
    pub fn set_model(&self, mut form: ModelForm) -> Result<()> {
        let (file, settings) = (self.model_file()?, form.settings()?);
        if let Ok(Some(mut old)) = self.stored_model()
            && form.key.trim().is_empty()
        {
            let server = |settings: &ModelSettings| {
                (settings.endpoint().scheme().cloned(), settings.endpoint().authority().cloned())
            };
            if old.settings().is_ok_and(|old| server(&old) == server(&settings)) {
                form.key = mem::take(&mut old.key);
            }
        }
        // A temporary file is its owner's alone, and takes the old one's place whole.
        let write = || -> io::Result<()> {
            let mut new = tempfile::NamedTempFile::new_in(file.with_file_name(""))?;
            new.write_all(&serde_json::to_vec_pretty(&form)?)?;
            Ok(new.persist(file).map(drop)?)
        };
        write().map_err(|cause| Error::refused(format!("cannot write {}: {cause}", file.display())))
    }

    pub fn remove_model(&self) -> Result<()> {
        match fs::remove_file(self.model_file()?) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => {
                Err(Error::refused(format!("cannot remove the model: {cause}")))
            }
            _ => Ok(()),
        }
    }

    pub async fn test_model(&self) -> Result<String> {
        let settings = self.model()?.ok_or_else(|| Error::refused("no model is set"))?;
        blocking(move || proviso_engine::test_connection(&settings).map_err(Error::refused)).await
    }

    /// What the project's next run should cost, if a model is set.
    pub async fn estimate(&self, project: &str) -> Result<Option<Estimate>> {
        if self.model()?.is_none() {
            return Ok(None);
        }
        let mut tx = self.store.read(project).await?;
        let (documents, knowledge) = (current_documents(&mut tx).await?, tx.knowledge().await?);
        let has_code = !tx.repositories().await?.is_empty();
        drop(tx);
        let code = if has_code { Some(self.repositories(project).await?) } else { None };
        let aides = self.aides(&Monitor::silent())?;
        blocking(move || aides.estimate(&documents, &knowledge, code.as_ref()).map_err(Error::refused)).await
    }

    pub(crate) fn has_model(&self) -> bool {
        !matches!(self.model(), Ok(None))
    }

    pub(crate) fn aides(&self, monitor: &Monitor) -> Result<Aides> {
        Ok(Aides::new(self.model()?, self.embedder.clone(), &self.setup.cache_dir, monitor))
    }

    fn model(&self) -> Result<Option<ModelSettings>> {
        match &self.model {
            ModelSource::Environment(settings) => Ok(Some(settings.clone())),
            ModelSource::File(_) => self.stored_model()?.as_ref().map(ModelForm::settings).transpose(),
        }
    }

    fn stored_model(&self) -> Result<Option<ModelForm>> {
        let file = self.model_file()?;
        let damaged =
            || Error::refused(format!("{} cannot be read; remove it, and set the model again", file.display()));
        match fs::read(file) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            read => read.ok().and_then(|json| serde_json::from_slice(&json).ok()).map(Some).ok_or_else(damaged),
        }
    }

    fn model_file(&self) -> Result<&PathBuf> {
        match &self.model {
            ModelSource::File(file) => Ok(file),
            ModelSource::Environment(_) => {
                Err(Error::refused("PROVISO_MODEL sets this server's model; change it there"))
            }
        }
    }
}

impl ModelForm {
    fn settings(&self) -> Result<ModelSettings> {
        ModelSettings::new(self.choice.clone(), &self.key).map_err(Error::refused)
    }
}
