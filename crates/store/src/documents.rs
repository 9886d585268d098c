use proviso_domain::Changes;
use proviso_records::{DocumentHistory, Revision};
use sqlx::{query, query_as, query_scalar};

use crate::{ProjectTx, Result, new_id, now, timestamp};

/// A revision as it was uploaded.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stored {
    pub name: String,
    pub content: Vec<u8>,
    /// Each with the address at which the document points.
    pub pictures: Vec<(String, Vec<u8>)>,
}

impl ProjectTx {
    pub async fn documents(&mut self) -> Result<Vec<DocumentHistory>> {
        let rows: Vec<(String, String, Option<String>, i64, String, i64)> = query_as(
            "SELECT d.id, d.name, d.followed_id, r.number, r.digest, r.created_at
             FROM documents d JOIN document_revisions r ON r.document_id = d.id
             WHERE d.project_id = $1 AND d.removed_at IS NULL
             ORDER BY d.id, r.number DESC",
        )
        .bind(&self.project.id)
        .fetch_all(&mut *self.tx)
        .await?;

        let mut documents: Vec<DocumentHistory> = Vec::new();
        for (id, name, followed, number, digest, created_at) in rows {
            let revision = Revision { number, digest, created_at: timestamp(created_at) };
            match documents.last_mut() {
                Some(document) if document.id == id => document.revisions.push(revision),
                _ => documents.push(DocumentHistory { id, name, followed, revisions: vec![revision] }),
            }
        }
        // The order bears on the analysis, and each database collates in its own way.
        documents.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(documents)
    }

    pub async fn revision(&mut self, document: &str, number: i64) -> Result<Option<Stored>> {
        let file: Option<(String, Vec<u8>)> = query_as(
            "SELECT r.name, r.content FROM documents d JOIN document_revisions r ON r.document_id = d.id
             WHERE d.project_id = $1 AND d.id = $2 AND r.number = $3",
        )
        .bind(&self.project.id)
        .bind(document)
        .bind(number)
        .fetch_optional(&mut *self.tx)
        .await?;
        let Some((name, content)) = file else { return Ok(None) };
        let pictures = query_as("SELECT name, content FROM revision_pictures WHERE document_id = $1 AND number = $2");
        let pictures = pictures.bind(document).bind(number).fetch_all(&mut *self.tx).await?;
        Ok(Some(Stored { name, content, pictures }))
    }

    /// Its digest and its name.
    pub async fn revision_label(&mut self, document: &str, number: i64) -> Result<Option<(String, String)>> {
        let label = query_as(
            "SELECT r.digest, r.name FROM documents d JOIN document_revisions r ON r.document_id = d.id
             WHERE d.project_id = $1 AND d.id = $2 AND r.number = $3",
        );
        Ok(label.bind(&self.project.id).bind(document).bind(number).fetch_optional(&mut *self.tx).await?)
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

    /// The id of a new document, or of the one that was removed under this name and now comes back.
    pub async fn add_document(&mut self, name: &str) -> Result<String> {
        let removed: Option<String> = query_scalar(
            "SELECT id FROM documents WHERE project_id = $1 AND name = $2 ORDER BY removed_at DESC LIMIT 1",
        )
        .bind(&self.project.id)
        .bind(name)
        .fetch_optional(&mut *self.tx)
        .await?;
        Ok(query_scalar(
            "INSERT INTO documents (id, project_id, name) VALUES ($1, $2, $3)
             ON CONFLICT (id) DO UPDATE SET removed_at = NULL, followed_id = NULL RETURNING id",
        )
        .bind(removed.unwrap_or_else(new_id))
        .bind(&self.project.id)
        .bind(name)
        .fetch_one(&mut *self.tx)
        .await?)
    }

    /// The document takes the revision's name.
    pub async fn add_revision(
        &mut self,
        document: &str,
        stored: &Stored,
        digest: &str,
        changes: &Changes,
    ) -> Result<()> {
        let renamed = query("UPDATE documents SET name = $1 WHERE project_id = $2 AND id = $3");
        renamed.bind(&stored.name).bind(&self.project.id).bind(document).execute(&mut *self.tx).await?;
        let number: i64 = query_scalar(
            "INSERT INTO document_revisions (document_id, number, name, digest, changes, created_at, content)
             VALUES ($1, (SELECT COALESCE(MAX(number), 0) + 1 FROM document_revisions WHERE document_id = $1),
                     $2, $3, $4, $5, $6) RETURNING number",
        )
        .bind(document)
        .bind(&stored.name)
        .bind(digest)
        .bind(serde_json::to_string(changes)?)
        .bind(now())
        .bind(&stored.content)
        .fetch_one(&mut *self.tx)
        .await?;
        for (name, content) in &stored.pictures {
            let insert =
                query("INSERT INTO revision_pictures (document_id, number, name, content) VALUES ($1, $2, $3, $4)");
            insert.bind(document).bind(number).bind(name).bind(content).execute(&mut *self.tx).await?;
        }
        Ok(())
    }

    /// With all its revisions.
    pub async fn erase_document(&mut self, document: &str) -> Result<()> {
        let erase = query("DELETE FROM documents WHERE project_id = $1 AND id = $2");
        erase.bind(&self.project.id).bind(document).execute(&mut *self.tx).await?;
        Ok(())
    }

    /// Takes the document out of the analysis and keeps its revisions.
    pub async fn remove_document(&mut self, document: &str) -> Result<()> {
        let remove = query("UPDATE documents SET removed_at = $1 WHERE project_id = $2 AND id = $3");
        remove.bind(now()).bind(&self.project.id).bind(document).execute(&mut *self.tx).await?;
        Ok(())
    }
}
