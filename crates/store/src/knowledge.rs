//! The knowledge file, taken apart into a row for each item of each of its lists.
//! The rows follow the file's format, so a new list or field needs no migration.

use std::collections::BTreeMap;

use proviso_domain::{KNOWLEDGE_FORMAT, Knowledge};
use serde_json::{Map, Value};
use sqlx::{query, query_as, query_scalar};

use crate::{ProjectTx, Result, StoreError};

/// Position and body, by kind and id.
type Rows = BTreeMap<(String, String), (i64, String)>;

/// An item is known by the first of these fields that it has.
const KEYS: [&str; 6] = ["id", "finding", "name", "rule", "function", "source"];

impl ProjectTx {
    pub async fn knowledge(&mut self) -> Result<Knowledge> {
        let format: i64 = query_scalar("SELECT knowledge_format FROM projects WHERE id = $1")
            .bind(&self.project.id)
            .fetch_one(&mut *self.tx)
            .await?;
        if format > i64::from(KNOWLEDGE_FORMAT) {
            return Err(StoreError::FromNewerRelease);
        }
        let mut lists: BTreeMap<String, Vec<Value>> = BTreeMap::new();
        for (kind, _, _, body) in self.knowledge_rows().await? {
            lists.entry(kind).or_default().push(serde_json::from_str(&body)?);
        }
        let mut file: Map<String, Value> = lists.into_iter().map(|(kind, items)| (kind, items.into())).collect();
        file.insert("format".into(), format.into());
        Ok(serde_json::from_value(file.into())?)
    }

    /// Writes only the rows that differ.
    pub async fn save_knowledge(&mut self, knowledge: &Knowledge) -> Result<()> {
        let stored = self.knowledge_rows().await?;
        let mut stored: Rows = stored.into_iter().map(|(kind, id, at, body)| ((kind, id), (at, body))).collect();
        for (key, row) in take_apart(knowledge)? {
            if stored.remove(&key).as_ref() == Some(&row) {
                continue;
            }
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
        for (kind, id) in stored.into_keys() {
            query("DELETE FROM knowledge_items WHERE project_id = $1 AND kind = $2 AND id = $3")
                .bind(&self.project.id)
                .bind(kind)
                .bind(id)
                .execute(&mut *self.tx)
                .await?;
        }
        Ok(())
    }

    async fn knowledge_rows(&mut self) -> Result<Vec<(String, String, i64, String)>> {
        Ok(query_as("SELECT kind, id, position, body FROM knowledge_items WHERE project_id = $1 ORDER BY position")
            .bind(&self.project.id)
            .fetch_all(&mut *self.tx)
            .await?)
    }
}

fn take_apart(knowledge: &Knowledge) -> Result<Rows> {
    let file: Map<String, Value> = serde_json::from_value(serde_json::to_value(knowledge)?)?;
    let mut rows = Rows::new();
    for (kind, list) in &file {
        for (position, item) in (0..).zip(list.as_array().into_iter().flatten()) {
            let id = item.as_str().or_else(|| KEYS.iter().find_map(|key| item[key].as_str())).unwrap_or_default();
            let mut key = (kind.clone(), id.to_owned());
            // Two documents can define one term, and neither definition may be lost.
            while rows.contains_key(&key) {
                key.1.push('\'');
            }
            rows.insert(key, (position, item.to_string()));
        }
    }
    Ok(rows)
}
