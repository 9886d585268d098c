use proviso_domain::Changes;
use proviso_records::{DocumentHistory, Revision};
use sqlx::{query, query_as, query_scalar};

use crate::{ProjectTx, Result, new_id, now, timestamp};

impl ProjectTx {
    pub async fn documents(&mut self) -> Result<Vec<DocumentHistory>> {
        let rows: Vec<(String, String, i64, String, i64)> = query_as(
            "SELECT d.id, d.name, r.number, r.digest, r.created_at
             FROM documents d JOIN document_revisions r ON r.document_id = d.id
             WHERE d.project_id = $1 AND d.removed_at IS NULL
             ORDER BY d.name, r.number DESC",
        )
        .bind(&self.project.id)
        .fetch_all(&mut *self.tx)
        .await?;

        let mut documents: Vec<DocumentHistory> = Vec::new();
        for (id, name, number, digest, created_at) in rows {
            let revision = Revision { number, digest, created_at: timestamp(created_at) };
            match documents.last_mut() {
                Some(document) if document.id == id => document.revisions.push(revision),
                _ => documents.push(DocumentHistory { id, name, revisions: vec![revision] }),
            }
        }
        Ok(documents)
    }

    /// The name and newest content of each document.
    pub async fn current_contents(&mut self) -> Result<Vec<(String, Vec<u8>)>> {
        Ok(query_as(
            "SELECT d.name, r.content
             FROM documents d JOIN document_revisions r ON r.document_id = d.id
             WHERE d.project_id = $1 AND d.removed_at IS NULL
               AND r.number = (SELECT MAX(number) FROM document_revisions WHERE document_id = d.id)
             ORDER BY d.name",
        )
        .bind(&self.project.id)
        .fetch_all(&mut *self.tx)
        .await?)
    }

    /// The document's name, and the revision as it was uploaded.
    pub async fn revision_content(&mut self, document: &str, number: i64) -> Result<Option<(String, Vec<u8>)>> {
        Ok(query_as(
            "SELECT d.name, r.content FROM documents d JOIN document_revisions r ON r.document_id = d.id
             WHERE d.project_id = $1 AND d.id = $2 AND r.number = $3",
        )
        .bind(&self.project.id)
        .bind(document)
        .bind(number)
        .fetch_optional(&mut *self.tx)
        .await?)
    }

    pub async fn revision_changes(&mut self, document: &str, number: i64) -> Result<Option<Changes>> {
        let json: Option<String> = query_scalar(
            "SELECT r.changes FROM documents d JOIN document_revisions r ON r.document_id = d.id
             WHERE d.project_id = $1 AND d.id = $2 AND r.number = $3",
        )
        .bind(&self.project.id)
        .bind(document)
        .bind(number)
        .fetch_optional(&mut *self.tx)
        .await?;
        Ok(json.as_deref().map(serde_json::from_str).transpose()?)
    }

    /// Adds to the document of that name, which is created or brought back if need be.
    pub async fn add_revision(&mut self, name: &str, content: &[u8], digest: &str, changes: &Changes) -> Result<()> {
        let document: String = query_scalar(
            "INSERT INTO documents (id, project_id, name) VALUES ($1, $2, $3)
             ON CONFLICT (project_id, name) DO UPDATE SET removed_at = NULL RETURNING id",
        )
        .bind(new_id())
        .bind(&self.project.id)
        .bind(name)
        .fetch_one(&mut *self.tx)
        .await?;
        query(
            "INSERT INTO document_revisions (document_id, number, digest, changes, created_at, content)
             VALUES ($1, (SELECT COALESCE(MAX(number), 0) + 1 FROM document_revisions WHERE document_id = $1),
                     $2, $3, $4, $5)",
        )
        .bind(document)
        .bind(digest)
        .bind(serde_json::to_string(changes)?)
        .bind(now())
        .bind(content)
        .execute(&mut *self.tx)
        .await?;
        Ok(())
    }

    /// Takes the document out of the analysis and keeps its revisions. Says whether there was one.
    pub async fn remove_document(&mut self, document: &str) -> Result<bool> {
        let done =
            query("UPDATE documents SET removed_at = $1 WHERE project_id = $2 AND id = $3 AND removed_at IS NULL")
                .bind(now())
                .bind(&self.project.id)
                .bind(document)
                .execute(&mut *self.tx)
                .await?;
        Ok(done.rows_affected() > 0)
    }
}
