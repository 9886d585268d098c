use std::collections::BTreeMap;

use proviso_records::{Member, Role};
use sqlx::{query, query_as};

use crate::accounts::{Row, account, accounts};
use crate::{ProjectTx, Result, Store, variant_name, variant_named};

fn grouped(rows: Vec<(String, String)>) -> Result<BTreeMap<String, Vec<Role>>> {
    let mut roles: BTreeMap<_, Vec<Role>> = BTreeMap::new();
    for (key, role) in rows {
        roles.entry(key).or_default().push(variant_named(role)?);
    }
    Ok(roles)
}

impl Store {
    /// By project.
    pub async fn roles_of(&self, account: &str) -> Result<BTreeMap<String, Vec<Role>>> {
        grouped(
            query_as("SELECT project_id, role FROM roles WHERE account_id = $1")
                .bind(account)
                .fetch_all(&self.pool)
                .await?,
        )
    }
}

impl ProjectTx {
    pub async fn members(&mut self) -> Result<Vec<Member>> {
        let roles = query_as("SELECT account_id, role FROM roles WHERE project_id = $1").bind(&self.project.id);
        let mut roles = grouped(roles.fetch_all(&mut *self.tx).await?)?;
        let sql = accounts!("WHERE a.id IN (SELECT account_id FROM roles WHERE project_id = $1) ORDER BY a.email");
        let rows: Vec<Row> = query_as(sql).bind(&self.project.id).fetch_all(&mut *self.tx).await?;
        Ok(rows
            .into_iter()
            .map(account)
            .map(|account| Member { roles: roles.remove(&account.id).unwrap_or_default(), account })
            .collect())
    }

    pub async fn set_roles(&mut self, account: &str, roles: &[Role]) -> Result<()> {
        let project = &self.project.id;
        query("DELETE FROM roles WHERE project_id = $1 AND account_id = $2")
            .bind(project)
            .bind(account)
            .execute(&mut *self.tx)
            .await?;
        for role in roles {
            let insert =
                query("INSERT INTO roles (project_id, account_id, role) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING");
            insert.bind(project).bind(account).bind(variant_name(role)?).execute(&mut *self.tx).await?;
        }
        Ok(())
    }
}
