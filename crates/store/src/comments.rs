use proviso_records::{Comment, Topic};
use sqlx::{query, query_as};

use crate::{ProjectTx, Result, new_id, now, timestamp};

type Row = (String, String, String, Option<String>, String, String, i64);

macro_rules! comments {
    ($condition:literal) => {
        query_as(concat!(
            "SELECT id, topic_kind, topic_id, account_id, author, text, created_at FROM comments WHERE project_id = $1 AND ",
            $condition,
            " ORDER BY created_at"
        ))
    };
}

fn comments(rows: Vec<Row>) -> Vec<Comment> {
    let comment = |(id, kind, topic, account, author, text, at): Row| {
        Some(Comment { id, topic: Topic::from_parts(&kind, &topic)?, author, account, text, created_at: timestamp(at) })
    };
    rows.into_iter().filter_map(comment).collect()
}

impl ProjectTx {
    pub async fn comments_on(&mut self, topic: &Topic) -> Result<Vec<Comment>> {
        let (rows, (kind, id)) = (comments!("topic_kind = $2 AND topic_id = $3"), topic.parts());
        Ok(comments(rows.bind(&self.project.id).bind(kind).bind(id).fetch_all(&mut *self.tx).await?))
    }

    pub async fn comment(&mut self, id: &str) -> Result<Option<Comment>> {
        Ok(comments(comments!("id = $2").bind(&self.project.id).bind(id).fetch_all(&mut *self.tx).await?).pop())
    }

    /// Those that wait in the account's inbox.
    pub async fn notices(&mut self, account: &str) -> Result<Vec<Comment>> {
        let rows = comments!("id IN (SELECT comment_id FROM notices WHERE account_id = $2)");
        Ok(comments(rows.bind(&self.project.id).bind(account).fetch_all(&mut *self.tx).await?))
    }

    /// Returns its id.
    pub async fn add_comment(
        &mut self,
        topic: &Topic,
        account: Option<&str>,
        author: &str,
        text: &str,
    ) -> Result<String> {
        let (id, (kind, topic)) = (new_id(), topic.parts());
        query(
            "INSERT INTO comments (id, project_id, topic_kind, topic_id, account_id, author, text, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
        )
        .bind(&id)
        .bind(&self.project.id)
        .bind(kind)
        .bind(topic)
        .bind(account)
        .bind(author)
        .bind(text)
        .bind(now())
        .execute(&mut *self.tx)
        .await?;
        Ok(id)
    }

    pub async fn remove_comment(&mut self, id: &str) -> Result<()> {
        let remove = query("DELETE FROM comments WHERE project_id = $1 AND id = $2");
        remove.bind(&self.project.id).bind(id).execute(&mut *self.tx).await?;
        Ok(())
    }

    pub async fn add_notice(&mut self, account: &str, comment: &str) -> Result<()> {
        let add = query("INSERT INTO notices (account_id, comment_id) VALUES ($1, $2) ON CONFLICT DO NOTHING");
        add.bind(account).bind(comment).execute(&mut *self.tx).await?;
        Ok(())
    }

    pub async fn remove_notices(&mut self, account: &str, topic: &Topic) -> Result<()> {
        let remove = query(
            "DELETE FROM notices WHERE account_id = $1 AND comment_id IN
                 (SELECT id FROM comments WHERE project_id = $2 AND topic_kind = $3 AND topic_id = $4)",
        );
        let (kind, id) = topic.parts();
        remove.bind(account).bind(&self.project.id).bind(kind).bind(id).execute(&mut *self.tx).await?;
        Ok(())
    }
}
