use std::time::Duration;

use proviso_records::{Account, ApiToken};
use serde::Serialize;
use sqlx::{query, query_as};

use crate::accounts::{account, accounts};
use crate::{Result, Store, new_id, now, timestamp, variant_name};

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SecretKind {
    Session,
    ApiToken,
    Invitation,
}

impl Store {
    pub async fn add_secret(
        &self,
        account: &str,
        kind: SecretKind,
        name: &str,
        digest: &str,
        life: Duration,
    ) -> Result<()> {
        // A new invitation takes the place of the last.
        let sql = "DELETE FROM secrets WHERE expires_at < $1 OR account_id = $2 AND kind = $3 AND kind = 'invitation'";
        query(sql).bind(now()).bind(account).bind(variant_name(kind)?).execute(&self.pool).await?;
        query("INSERT INTO secrets (id, account_id, kind, name, digest, created_at, expires_at) VALUES ($1, $2, $3, $4, $5, $6, $7)")
            .bind(new_id())
            .bind(account)
            .bind(variant_name(kind)?)
            .bind(name)
            .bind(digest)
            .bind(now())
            .bind(now() + life.as_millis() as i64)
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    pub async fn holder_of(&self, kind: SecretKind, digest: &str) -> Result<Option<Account>> {
        let sql = accounts!(
            "JOIN secrets s ON s.account_id = a.id WHERE s.kind = $1 AND s.digest = $2 AND s.expires_at > $3"
        );
        Ok(query_as(sql)
            .bind(variant_name(kind)?)
            .bind(digest)
            .bind(now())
            .fetch_optional(&self.pool)
            .await?
            .map(account))
    }

    pub async fn api_tokens(&self, account: &str) -> Result<Vec<ApiToken>> {
        let sql =
            "SELECT id, name, expires_at FROM secrets WHERE account_id = $1 AND kind = 'api_token' ORDER BY created_at";
        let rows: Vec<(String, String, i64)> = query_as(sql).bind(account).fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(|(id, name, expires)| ApiToken { id, name, expires_at: timestamp(expires) }).collect())
    }

    pub async fn revoke_token(&self, account: &str, id: &str) -> Result<()> {
        query("DELETE FROM secrets WHERE account_id = $1 AND id = $2")
            .bind(account)
            .bind(id)
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    pub async fn remove_secret(&self, digest: &str) -> Result<()> {
        query("DELETE FROM secrets WHERE digest = $1").bind(digest).execute(&self.pool).await?;
        Ok(())
    }
}
