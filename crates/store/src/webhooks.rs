//! Each project's webhook, and the events that are still to be delivered to it.

use std::time::Duration;

use proviso_records::Webhook;
use sqlx::{query, query_as};

use crate::{ProjectTx, Result, Store, new_id, now, timestamp};

pub struct Delivery {
    pub id: String,
    pub project: String,
    pub url: String,
    pub secret: String,
    pub body: String,
    /// Counts from 1.
    pub attempt: i64,
}

impl ProjectTx {
    pub async fn webhook(&mut self) -> Result<Option<Webhook>> {
        let row = query_as("SELECT host, last_attempt_at, problem FROM webhooks WHERE project_id = $1");
        let row: Option<(_, Option<i64>, _)> = row.bind(&self.project.id).fetch_optional(&mut *self.tx).await?;
        Ok(row.map(|(host, at, problem)| Webhook { host, last_attempt_at: at.map(timestamp), problem }))
    }

    /// What was still to be delivered to the former one is dropped.
    pub async fn set_webhook(&mut self, host: &str, url: &str, secret: &str) -> Result<()> {
        self.remove_webhook().await?;
        let add = query("INSERT INTO webhooks (project_id, host, url, secret) VALUES ($1, $2, $3, $4)");
        add.bind(&self.project.id).bind(host).bind(url).bind(secret).execute(&mut *self.tx).await?;
        Ok(())
    }

    pub async fn remove_webhook(&mut self) -> Result<()> {
        query("DELETE FROM webhooks WHERE project_id = $1").bind(&self.project.id).execute(&mut *self.tx).await?;
        Ok(())
    }

    /// Does nothing in a project without a webhook.
    pub async fn queue_delivery(&mut self, body: &str) -> Result<()> {
        let add = query(
            "INSERT INTO deliveries (id, project_id, body, attempts, due_at)
             SELECT $1, project_id, $2, 0, $3 FROM webhooks WHERE project_id = $4",
        );
        add.bind(new_id()).bind(body).bind(now()).bind(&self.project.id).execute(&mut *self.tx).await?;
        Ok(())
    }
}

impl Store {
    /// The delivery that is longest due. Unless it is ended, it is due again after a pause that grows.
    pub async fn claim_delivery(&self, pause: Duration) -> Result<Option<Delivery>> {
        let due = query_as(
            "SELECT d.id, d.project_id, w.url, w.secret, d.body, d.attempts
             FROM deliveries d JOIN webhooks w ON w.project_id = d.project_id WHERE d.due_at <= $1 ORDER BY d.due_at LIMIT 1",
        );
        let due: Option<(String, _, _, _, _, i64)> = due.bind(now()).fetch_optional(&self.pool).await?;
        let Some((id, project, url, secret, body, attempts)) = due else { return Ok(None) };
        let claim = query("UPDATE deliveries SET attempts = $1 + 1, due_at = $2 WHERE id = $3 AND attempts = $1");
        let again = now() + ((pause.as_millis() as i64) << (2 * attempts.min(8)));
        let is_ours = claim.bind(attempts).bind(again).bind(&id).execute(&self.pool).await?.rows_affected() > 0;
        Ok(is_ours.then_some(Delivery { id, project, url, secret, body, attempt: attempts + 1 }))
    }

    pub async fn note_attempt(&self, delivery: &Delivery, problem: Option<&str>, is_last: bool) -> Result<()> {
        let note = query("UPDATE webhooks SET last_attempt_at = $1, problem = $2 WHERE project_id = $3");
        note.bind(now()).bind(problem).bind(&delivery.project).execute(&self.pool).await?;
        if is_last {
            query("DELETE FROM deliveries WHERE id = $1").bind(&delivery.id).execute(&self.pool).await?;
        }
        Ok(())
    }
}
