//! The knowledge file, taken apart into a row for each item of each of its lists.
//! The rows follow the file's format, so a new list or field needs no migration.

use std::collections::BTreeMap;

use proviso_domain::{KNOWLEDGE_FORMAT, Knowledge};
use serde_json::Value;
use sqlx::{query, query_as, query_scalar};

use crate::{ProjectTx, Result, StoreError};

/// Position and body, by kind and id.
pub(crate) type Rows = BTreeMap<(String, String), (i64, String)>;

pub(crate) struct Replaced {
    pub key: (String, String),
    pub old: Option<(i64, String)>,
    pub new: Option<String>,
}

impl ProjectTx {
    /// Counts the changes to the knowledge.
    pub async fn edition(&mut self) -> Result<i64> {
        let edition = query_scalar("SELECT edition FROM projects WHERE id = $1").bind(&self.project.id);
        Ok(edition.fetch_one(&mut *self.tx).await?)
    }

    pub async fn knowledge(&mut self) -> Result<Knowledge> {
        let rows = self.knowledge_rows().await?;
        self.put_together(rows).await
    }

    pub(crate) async fn put_together(&mut self, rows: Rows) -> Result<Knowledge> {
        let format: i64 = query_scalar("SELECT knowledge_format FROM projects WHERE id = $1")
            .bind(&self.project.id)
            .fetch_one(&mut *self.tx)
            .await?;
        if format > i64::from(KNOWLEDGE_FORMAT) {
            return Err(StoreError::FromNewerRelease);
        }
        let mut lists: BTreeMap<String, Vec<(i64, String)>> = BTreeMap::new();
        rows.into_iter().for_each(|((kind, _), row)| lists.entry(kind).or_default().push(row));
        let mut file = format!(r#"{{"format":{format}"#);
        for (kind, mut items) in lists {
            items.sort_by_key(|(position, _)| *position);
            let items = Vec::from_iter(items.into_iter().map(|(_, body)| body)).join(",");
            file += &format!(",{}:[{items}]", Value::from(kind));
        }
        Ok(serde_json::from_str(&(file + "}"))?)
    }

    /// Writes only the rows that differ.
    pub async fn save_knowledge(&mut self, knowledge: &Knowledge) -> Result<()> {
        let (mut stored, mut has_changed) = (self.knowledge_rows().await?, false);
        self.replaced.clear();
        for (key, row) in take_apart(knowledge) {
            let old = stored.remove(&key);
            if old.as_ref() == Some(&row) {
                continue;
            } else if old.as_ref().is_none_or(|(_, body)| *body != row.1) {
                self.replaced.push(Replaced { key: key.clone(), old, new: Some(row.1.clone()) });
            }
            has_changed = true;
            let ((kind, id), (position, body)) = (key, row);
            query(
                "INSERT INTO knowledge_items (project_id, kind, id, position, body) VALUES ($1, $2, $3, $4, $5)
                 ON CONFLICT (project_id, kind, id) DO UPDATE SET position = $4, body = $5",
            )
            .bind(&self.project.id)
            .bind(kind)
            .bind(id)
            .bind(position)
            .bind(body)
            .execute(&mut *self.tx)
            .await?;
        }
        if has_changed || !stored.is_empty() {
            let advance = query("UPDATE projects SET edition = edition + 1 WHERE id = $1");
            advance.bind(&self.project.id).execute(&mut *self.tx).await?;
        }
        for ((kind, id), old) in stored {
            self.replaced.push(Replaced { key: (kind.clone(), id.clone()), old: Some(old), new: None });
            query("DELETE FROM knowledge_items WHERE project_id = $1 AND kind = $2 AND id = $3")
                .bind(&self.project.id)
                .bind(kind)
                .bind(id)
                .execute(&mut *self.tx)
                .await?;
        }
        Ok(())
    }

    pub(crate) async fn knowledge_rows(&mut self) -> Result<Rows> {
        let rows = query_as("SELECT kind, id, position, body FROM knowledge_items WHERE project_id = $1");
        let rows: Vec<(String, String, i64, String)> = rows.bind(&self.project.id).fetch_all(&mut *self.tx).await?;
        Ok(rows.into_iter().map(|(kind, id, position, body)| ((kind, id), (position, body))).collect())
    }
}

fn take_apart(knowledge: &Knowledge) -> Rows {
    let entries = knowledge.entries();
    let lists = entries.chunk_by(|a, b| a.list == b.list).flat_map(|list| list.iter().zip(0..));
    lists
        .map(|(entry, position)| ((entry.list.clone(), entry.key.clone()), (position, entry.item.to_string())))
        .collect()
}
