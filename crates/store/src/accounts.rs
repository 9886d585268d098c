use proviso_records::Account;
use sqlx::{query, query_as, query_scalar};

use crate::{Result, Store, new_id};

pub(crate) type Row = (String, String, String, i64, i64);

/// A query for accounts, as `a`.
macro_rules! accounts {
    ($rest:literal) => {
        concat!(
            "SELECT a.id, a.email, a.name, a.is_admin, CAST(CASE WHEN a.password IS NULL AND a.subject IS NULL THEN 1 ELSE 0 END AS BIGINT) ",
            "FROM accounts a ",
            $rest
        )
    };
}
pub(crate) use accounts;

pub(crate) fn account((id, email, name, is_admin, is_invited): Row) -> Account {
    Account { id, email, name, is_admin: is_admin != 0, is_invited: is_invited != 0 }
}

impl Store {
    pub async fn accounts(&self) -> Result<Vec<Account>> {
        Ok(query_as(accounts!("ORDER BY a.email")).fetch_all(&self.pool).await?.into_iter().map(account).collect())
    }

    pub async fn account_of(&self, email: &str) -> Result<Option<Account>> {
        Ok(query_as(accounts!("WHERE a.email = $1")).bind(email).fetch_optional(&self.pool).await?.map(account))
    }

    /// The id of the account with this address, which is made if there is none.
    pub async fn ensure_account(&self, email: &str, is_admin: bool) -> Result<String> {
        let sql = "INSERT INTO accounts (id, email, name, is_admin) VALUES ($1, $2, $2, $3)
                   ON CONFLICT (email) DO UPDATE SET email = $2 RETURNING id";
        Ok(query_scalar(sql).bind(new_id()).bind(email).bind(i64::from(is_admin)).fetch_one(&self.pool).await?)
    }

    pub async fn password_of(&self, account: &str) -> Result<Option<String>> {
        let found = query_scalar("SELECT password FROM accounts WHERE id = $1")
            .bind(account)
            .fetch_optional(&self.pool)
            .await?;
        Ok(found.flatten())
    }

    /// Ends the account's sessions and invitations. With `invitation`, it does nothing unless that still stands.
    pub async fn set_password(&self, account: &str, name: &str, hash: &str, invitation: Option<&str>) -> Result<bool> {
        let mut tx = self.pool.begin().await?;
        let sql = "DELETE FROM secrets WHERE account_id = $1 AND kind <> 'api_token' RETURNING digest";
        let ended: Vec<String> = query_scalar(sql).bind(account).fetch_all(&mut *tx).await?;
        if invitation.is_some_and(|digest| !ended.iter().any(|own| own == digest)) {
            return Ok(false);
        }
        query("UPDATE accounts SET name = $2, password = $3 WHERE id = $1")
            .bind(account)
            .bind(name)
            .bind(hash)
            .execute(&mut *tx)
            .await?;
        tx.commit().await?;
        Ok(true)
    }

    /// The account that the provider's subject signed in to before, or else the one with this address and no subject.
    pub async fn claim_account(
        &self,
        subject: &str,
        email: Option<&str>,
        name: Option<&str>,
    ) -> Result<Option<String>> {
        let known =
            query_scalar("SELECT id FROM accounts WHERE subject = $1").bind(subject).fetch_optional(&self.pool).await?;
        if known.is_some() {
            return Ok(known);
        }
        let sql = "UPDATE accounts SET subject = $1, name = COALESCE($3, name) WHERE email = $2 AND subject IS NULL RETURNING id";
        Ok(query_scalar(sql).bind(subject).bind(email).bind(name).fetch_optional(&self.pool).await?)
    }

    pub async fn set_admin(&self, account: &str, is_admin: bool) -> Result<()> {
        query("UPDATE accounts SET is_admin = $2 WHERE id = $1")
            .bind(account)
            .bind(i64::from(is_admin))
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    pub async fn remove_account(&self, account: &str) -> Result<()> {
        query("DELETE FROM accounts WHERE id = $1").bind(account).execute(&self.pool).await?;
        Ok(())
    }
}
