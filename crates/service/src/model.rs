//! The model that every project uses. It is stored in the database, where workers find it, with its key sealed.

use proviso_domain::{Estimate, ModelChoice, Monitor};
use proviso_engine::{Aides, ModelSettings};
use proviso_records::ModelStatus;
use proviso_store::{ProjectTx, StoreError};
use serde::{Deserialize, Serialize};

use crate::documents::current_documents;
use crate::{Error, Result, Service, blocking};

/// As it is sent and stored.
#[derive(Serialize, Deserialize)]
pub struct ModelForm {
    #[serde(flatten)]
    pub choice: ModelChoice,
    #[serde(default)]
    pub key: String,
}

impl Service {
    pub async fn model_status(&self) -> Result<ModelStatus> {
        if let Some(fixed) = &self.fixed_model {
            return Ok(ModelStatus { model: Some(fixed.choice.clone()), has_key: fixed.has_key(), is_fixed: true });
        }
        let status = |stored: ModelForm| ModelStatus {
            has_key: !stored.key.is_empty(),
            model: Some(stored.choice),
            is_fixed: false,
        };
        Ok(self.stored_model().await?.map(status).unwrap_or_default())
    }

    /// Without a key it keeps the stored one, but only for the same server: a key must not follow a changed address.
    pub async fn set_model(&self, ModelForm { choice, key }: ModelForm) -> Result<()> {
        self.check_not_fixed()?;
        let server = |choice: &ModelChoice| {
            settings(choice, "").ok().map(|it| (it.endpoint().scheme().cloned(), it.endpoint().authority().cloned()))
        };
        let key = match settings(&choice, &key)?.has_key() {
            true => self.vault.seal(&key)?,
            false => {
                let old = self.stored_model().await?.filter(|old| server(&old.choice) == server(&choice));
                old.map(|old| old.key).unwrap_or_default()
            }
        };
        Ok(self.store.set_model(&serde_json::to_string(&ModelForm { choice, key }).map_err(StoreError::from)?).await?)
    }

    pub async fn remove_model(&self) -> Result<()> {
        self.check_not_fixed()?;
        Ok(self.store.remove_model().await?)
    }

    pub async fn test_model(&self) -> Result<String> {
        let settings = self.model().await?.ok_or_else(|| Error::refused("no model is set"))?;
        blocking(move || proviso_engine::test_connection(&settings).map_err(Error::refused)).await
    }

    /// What the project's next run should cost, if a model is set.
    pub async fn estimate(&self, project: &str) -> Result<Option<Estimate>> {
        if self.model().await?.is_none() {
            return Ok(None);
        }
        let mut tx = self.store.read(project).await?;
        let (documents, knowledge) = (current_documents(&mut tx).await?, tx.knowledge().await?);
        let has_code = !tx.repositories().await?.is_empty();
        drop(tx);
        let code = if has_code { Some(self.repositories(project).await?) } else { None };
        let aides = self.aides(&Monitor::silent()).await?;
        blocking(move || aides.estimate(&documents, &knowledge, code.as_ref()).map_err(Error::refused)).await
    }

    pub(crate) async fn has_model(&self, tx: &mut ProjectTx) -> Result<bool> {
        Ok(self.fixed_model.is_some() || tx.has_model().await?)
    }

    pub(crate) async fn aides(&self, monitor: &Monitor) -> Result<Aides> {
        Ok(Aides::new(self.model().await?, self.embedder.clone(), &self.setup.cache_dir, monitor))
    }

    async fn model(&self) -> Result<Option<ModelSettings>> {
        if self.fixed_model.is_some() {
            return Ok(self.fixed_model.clone());
        }
        let Some(ModelForm { choice, key }) = self.stored_model().await? else { return Ok(None) };
        let key = if key.is_empty() { key } else { self.vault.open(&key, "the model's key")? };
        settings(&choice, &key).map(Some)
    }

    async fn stored_model(&self) -> Result<Option<ModelForm>> {
        Ok(self.store.model().await?.as_deref().map(serde_json::from_str).transpose().map_err(StoreError::from)?)
    }

    fn check_not_fixed(&self) -> Result<()> {
        match self.fixed_model {
            Some(_) => Err(Error::refused("PROVISO_MODEL sets this server's model; change it there")),
            None => Ok(()),
        }
    }
}

fn settings(choice: &ModelChoice, key: &str) -> Result<ModelSettings> {
    ModelSettings::new(choice.clone(), key).map_err(Error::refused)
}
