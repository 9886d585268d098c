//! What holds for every project. So far, that is the model.

use sqlx::{query, query_scalar};

use crate::{ProjectTx, Result, Store};

const MODEL: &str = "SELECT value FROM settings WHERE name = 'model'";

impl Store {
    pub async fn model(&self) -> Result<Option<String>> {
        Ok(query_scalar(MODEL).fetch_optional(&self.pool).await?)
    }

    pub async fn set_model(&self, json: &str) -> Result<()> {
        let sql = "INSERT INTO settings (name, value) VALUES ('model', $1) ON CONFLICT (name) DO UPDATE SET value = $1";
        query(sql).bind(json).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn remove_model(&self) -> Result<()> {
        query("DELETE FROM settings WHERE name = 'model'").execute(&self.pool).await?;
        Ok(())
    }
}

impl ProjectTx {
    pub async fn has_model(&mut self) -> Result<bool> {
        Ok(query(MODEL).fetch_optional(&mut *self.tx).await?.is_some())
    }
}
