use proviso_records::Repository;
use sqlx::{query, query_as};

use crate::{ProjectTx, Result, new_id, now};

/// A repository, with what is never shown.
#[derive(Clone)]
pub struct Connection {
    pub repository: Repository,
    /// `user:password`, sealed.
    pub credentials: Option<String>,
}

impl ProjectTx {
    pub async fn repositories(&mut self) -> Result<Vec<Repository>> {
        Ok(self.connections().await?.into_iter().map(|connection| connection.repository).collect())
    }

    /// In the order in which they were first connected.
    pub async fn connections(&mut self) -> Result<Vec<Connection>> {
        let rows: Vec<(String, String, String, Option<String>, String)> = query_as(
            "SELECT id, name, location, credentials, languages FROM repositories
             WHERE project_id = $1 ORDER BY connected_at, name",
        )
        .bind(&self.project.id)
        .fetch_all(&mut *self.tx)
        .await?;
        let read = |(id, name, location, credentials, languages): (_, _, _, Option<String>, String)| {
            let (languages, has_token) = (serde_json::from_str(&languages)?, credentials.is_some());
            Ok(Connection { repository: Repository { id, name, location, languages, has_token }, credentials })
        };
        rows.into_iter().map(read).collect()
    }

    /// Takes the place of a repository with the same name.
    pub async fn connect_repository(&mut self, Connection { repository, credentials }: &Connection) -> Result<String> {
        let (id,) = query_as(
            "INSERT INTO repositories (id, project_id, name, location, credentials, languages, connected_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7)
             ON CONFLICT (project_id, name) DO UPDATE SET location = $4, credentials = $5, languages = $6
             RETURNING id",
        )
        .bind(new_id())
        .bind(&self.project.id)
        .bind(&repository.name)
        .bind(&repository.location)
        .bind(credentials)
        .bind(serde_json::to_string(&repository.languages)?)
        .bind(now())
        .fetch_one(&mut *self.tx)
        .await?;
        Ok(id)
    }

    pub async fn disconnect_repository(&mut self, id: &str) -> Result<()> {
        let sql = "DELETE FROM repositories WHERE project_id = $1 AND id = $2";
        query(sql).bind(&self.project.id).bind(id).execute(&mut *self.tx).await?;
        Ok(())
    }
}
