use proviso_records::FollowedPath;
use sqlx::{query, query_as, query_scalar};

use crate::{ProjectTx, Result, Store, new_id};

impl Store {
    pub async fn projects_that_follow(&self) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT r.project_id FROM followed_paths f JOIN repositories r ON r.id = f.repository_id";
        Ok(query_scalar(sql).fetch_all(&self.pool).await?)
    }
}

impl ProjectTx {
    pub async fn followed_paths(&mut self) -> Result<Vec<FollowedPath>> {
        let rows: Vec<(String, String, String, Option<String>)> = query_as(
            "SELECT f.id, f.repository_id, f.path, f.problem
             FROM followed_paths f JOIN repositories r ON r.id = f.repository_id WHERE r.project_id = $1 ORDER BY f.path",
        )
        .bind(&self.project.id)
        .fetch_all(&mut *self.tx)
        .await?;
        Ok(rows
            .into_iter()
            .map(|(id, repository, path, problem)| FollowedPath { id, repository, path, problem })
            .collect())
    }

    /// Returns its id, whether or not it was followed already.
    pub async fn follow(&mut self, repository: &str, path: &str) -> Result<String> {
        let sql = "INSERT INTO followed_paths (id, repository_id, path, stamp) VALUES ($1, $2, $3, '')
                   ON CONFLICT (repository_id, path) DO UPDATE SET stamp = '' RETURNING id";
        Ok(query_scalar(sql).bind(new_id()).bind(repository).bind(path).fetch_one(&mut *self.tx).await?)
    }

    pub async fn unfollow(&mut self, followed: &str) -> Result<()> {
        query("DELETE FROM followed_paths WHERE id = $1").bind(followed).execute(&mut *self.tx).await?;
        Ok(())
    }

    pub async fn followed_stamp(&mut self, followed: &str) -> Result<Option<String>> {
        let sql = "SELECT stamp FROM followed_paths WHERE id = $1";
        Ok(query_scalar(sql).bind(followed).fetch_optional(&mut *self.tx).await?)
    }

    pub async fn record_reading(&mut self, followed: &str, stamp: &str, problem: Option<&str>) -> Result<()> {
        let sql = "UPDATE followed_paths SET stamp = $2, problem = $3 WHERE id = $1";
        query(sql).bind(followed).bind(stamp).bind(problem).execute(&mut *self.tx).await?;
        Ok(())
    }

    pub async fn mark_followed(&mut self, document: &str, followed: &str) -> Result<()> {
        query("UPDATE documents SET followed_id = $2 WHERE id = $1")
            .bind(document)
            .bind(followed)
            .execute(&mut *self.tx)
            .await?;
        Ok(())
    }
}
