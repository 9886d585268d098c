//! What people changed, with the rows of the knowledge that each change replaced.

use proviso_domain::Knowledge;
use proviso_records::{Change, Deed, Difference, Topic};
use sqlx::any::AnyRow;
use sqlx::{Row, query, query_as, query_scalar};

use crate::{ProjectTx, Result, now, timestamp};

impl ProjectTx {
    /// A deed that can be restored takes with it what this transaction last saved, and without that it is no change.
    pub async fn record(&mut self, author: &str, deed: &Deed) -> Result<()> {
        let replaced = if deed.duties.is_empty() { Vec::new() } else { std::mem::take(&mut self.replaced) };
        if replaced.is_empty() && !deed.duties.is_empty() {
            return Ok(());
        }
        let (kind, id) = deed.topic.as_ref().map(Topic::parts).unwrap_or_default();
        let number: i64 = query_scalar(
            "INSERT INTO changes (project_id, number, author, summary, topic_kind, topic_id, is_decision, duties, created_at)
             SELECT $1, COALESCE(MAX(number), 0) + 1, $2, $3, $4, $5, $6, $7, $8 FROM changes WHERE project_id = $1
             RETURNING number",
        )
        .bind(&self.project.id)
        .bind(author)
        .bind(deed.summary.replace('\0', ""))
        .bind(kind)
        .bind(id)
        .bind(i64::from(deed.is_decision))
        .bind(serde_json::to_string(&deed.duties)?)
        .bind(now())
        .fetch_one(&mut *self.tx)
        .await?;
        for row in replaced {
            let (position, body) = row.old.unzip();
            query(
                "INSERT INTO differences (project_id, number, kind, id, old_position, old_body, new_body)
                 VALUES ($1, $2, $3, $4, $5, $6, $7)",
            )
            .bind(&self.project.id)
            .bind(number)
            .bind(row.key.0)
            .bind(row.key.1)
            .bind(position)
            .bind(body)
            .bind(row.new)
            .execute(&mut *self.tx)
            .await?;
        }
        Ok(())
    }

    pub async fn count_changes(&mut self) -> Result<i64> {
        let last = query_scalar("SELECT COALESCE(MAX(number), 0) FROM changes WHERE project_id = $1");
        Ok(last.bind(&self.project.id).fetch_one(&mut *self.tx).await?)
    }

    /// From `newest` backwards.
    pub async fn changes(&mut self, newest: i64, limit: i64) -> Result<Vec<Change>> {
        let rows = query("SELECT * FROM changes WHERE project_id = $1 AND number <= $2 ORDER BY number DESC LIMIT $3");
        rows.bind(&self.project.id)
            .bind(newest)
            .bind(limit)
            .fetch_all(&mut *self.tx)
            .await?
            .iter()
            .map(change)
            .collect()
    }

    /// The latest that were about it or touched it, oldest first.
    pub async fn changes_to(&mut self, topic: &Topic, limit: i64) -> Result<Vec<Change>> {
        let rows = query(
            "SELECT * FROM changes WHERE project_id = $1 AND number IN (
                 SELECT number FROM differences WHERE project_id = $1 AND id = $2
                 UNION SELECT number FROM changes WHERE project_id = $1 AND topic_id = $2)
             ORDER BY number DESC LIMIT $3",
        );
        let rows = rows.bind(&self.project.id).bind(topic.parts().1).bind(limit).fetch_all(&mut *self.tx).await?;
        rows.iter().rev().map(change).collect()
    }

    pub async fn differences(&mut self, number: i64, limit: i64) -> Result<Vec<Difference>> {
        let rows = query_as(
            "SELECT kind, id, old_body, new_body FROM differences WHERE project_id = $1 AND number = $2
             ORDER BY kind, id LIMIT $3",
        );
        let rows = rows.bind(&self.project.id).bind(number).bind(limit).fetch_all(&mut *self.tx).await?;
        Ok(rows.into_iter().map(|(kind, id, before, after)| Difference { kind, id, before, after }).collect())
    }

    /// Today's knowledge, with the items that a change touched as they were before it.
    pub async fn knowledge_without(&mut self, number: i64) -> Result<Knowledge> {
        let old =
            query_as("SELECT kind, id, old_position, old_body FROM differences WHERE project_id = $1 AND number = $2");
        let old: Vec<(String, String, Option<i64>, Option<String>)> =
            old.bind(&self.project.id).bind(number).fetch_all(&mut *self.tx).await?;
        let mut rows = self.knowledge_rows().await?;
        for (kind, id, position, body) in old {
            match position.zip(body) {
                Some(row) => rows.insert((kind, id), row),
                None => rows.remove(&(kind, id)),
            };
        }
        self.put_together(rows).await
    }
}

fn change(row: &AnyRow) -> Result<Change> {
    let text = |column| row.try_get::<String, _>(column);
    Ok(Change {
        number: row.try_get("number")?,
        author: text("author")?,
        deed: Deed {
            summary: text("summary")?,
            topic: Topic::from_parts(&text("topic_kind")?, &text("topic_id")?),
            is_decision: row.try_get::<i64, _>("is_decision")? != 0,
            duties: serde_json::from_str(&text("duties")?)?,
        },
        created_at: timestamp(row.try_get("created_at")?),
    })
}
