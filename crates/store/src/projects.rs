use proviso_domain::KNOWLEDGE_FORMAT;
use proviso_records::Project;
use sqlx::{Any, Transaction, query, query_as, query_scalar};

use crate::{ProjectTx, Result, Store, StoreError, new_id, now, timestamp};

impl Store {
    pub async fn create_project(&self, name: &str) -> Result<ProjectTx> {
        let id = new_id();
        let mut tx = self.pool.begin().await?;
        query("INSERT INTO projects (id, name, version, edition, knowledge_format, created_at) VALUES ($1, $2, 0, 0, $3, $4)")
            .bind(&id)
            .bind(name)
            .bind(i64::from(KNOWLEDGE_FORMAT))
            .bind(now())
            .execute(&mut *tx)
            .await?;
        ProjectTx::load(tx, &id).await
    }

    pub async fn project_ids(&self) -> Result<Vec<String>> {
        Ok(query_scalar("SELECT id FROM projects ORDER BY LOWER(name), created_at").fetch_all(&self.pool).await?)
    }
}

impl ProjectTx {
    pub(crate) async fn load(mut tx: Transaction<'static, Any>, id: &str) -> Result<Self> {
        let (name, version, created_at) = query_as("SELECT name, version, created_at FROM projects WHERE id = $1")
            .bind(id)
            .fetch_optional(&mut *tx)
            .await?
            .ok_or(StoreError::NoProject)?;
        let project = Project { id: id.to_owned(), name, version, created_at: timestamp(created_at) };
        Ok(Self { tx, project, replaced: Vec::new() })
    }

    /// With all that belongs to it.
    pub async fn delete(mut self) -> Result<()> {
        query("DELETE FROM projects WHERE id = $1").bind(&self.project.id).execute(&mut *self.tx).await?;
        self.commit().await
    }

    /// Records that the results of earlier runs may no longer hold.
    pub async fn advance_version(&mut self) -> Result<()> {
        self.project.version += 1;
        query("UPDATE projects SET version = $1 WHERE id = $2")
            .bind(self.project.version)
            .bind(&self.project.id)
            .execute(&mut *self.tx)
            .await?;
        Ok(())
    }
}
