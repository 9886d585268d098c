//! Copies a whole database into an empty one of either kind. A backup, a restore and a move are each such a copy.

use futures_util::TryStreamExt;
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, AssertSqlSafe, Column, Row, ValueRef, query, query_scalar};

use crate::{MIGRATIONS, Result, Store, StoreError};

impl Store {
    /// Takes the source as it is at one moment, and upgrades neither side. The target gets all the rows or none.
    /// Returns how many there were.
    pub async fn copy(from: &str, to: &str) -> Result<usize> {
        let source = Self::connect(from).await?;
        let applied = query_scalar("SELECT COUNT(*) FROM _sqlx_migrations").fetch_one(&source.pool).await;
        let applied: i64 = applied.map_err(|_| StoreError::Foreign)?;
        let migrations = MIGRATIONS.get(..applied as usize).ok_or(StoreError::FromNewerRelease)?;
        let target = Self::connect(to).await?;
        match target.migrate(migrations.len()).await {
            Err(StoreError::FromNewerRelease) => return Err(StoreError::NotEmpty),
            other => other?,
        }

        let (mut reading, mut writing, mut copied) = (source.snapshot().await?, target.pool.begin().await?, 0);
        // A table is created after those that it refers to.
        let created = migrations.iter().flat_map(|(_, sql)| sql.split("CREATE TABLE ").skip(1));
        let tables = Vec::from_iter(created.filter_map(|rest| rest.split(' ').next()));
        for table in tables {
            let any = query(AssertSqlSafe(format!("SELECT 1 FROM {table} LIMIT 1")));
            if any.fetch_optional(&mut *writing).await?.is_some() {
                return Err(StoreError::NotEmpty);
            }
            let mut rows = query(AssertSqlSafe(format!("SELECT * FROM {table}"))).fetch(&mut *reading);
            while let Some(row) = rows.try_next().await? {
                insert(&mut writing, table, &row).await?;
                copied += 1;
            }
        }
        writing.commit().await?;
        drop(reading);
        // Closing folds SQLite's log into its one file.
        target.pool.close().await;
        source.pool.close().await;
        Ok(copied)
    }
}

/// Nulls are left out, because PostgreSQL wants a type for each and SQLite gives none.
async fn insert(connection: &mut AnyConnection, table: &str, row: &AnyRow) -> Result<()> {
    let is_set = |at: usize| row.try_get_raw(at).is_ok_and(|value| !value.is_null());
    let columns = Vec::from_iter(row.columns().iter().filter(|column| is_set(column.ordinal())));
    let names = Vec::from_iter(columns.iter().map(|column| format!("\"{}\"", column.name().replace('"', "\"\""))));
    let places = Vec::from_iter((1..=columns.len()).map(|number| format!("${number}")));
    let mut insert =
        query(AssertSqlSafe(format!("INSERT INTO {table} ({}) VALUES ({})", names.join(", "), places.join(", "))));
    for at in columns.iter().map(|column| column.ordinal()) {
        insert = match (row.try_get::<i64, _>(at), row.try_get::<String, _>(at)) {
            (Ok(number), _) => insert.bind(number),
            (_, Ok(text)) => insert.bind(text),
            _ => insert.bind(row.try_get::<Vec<u8>, _>(at)?),
        };
    }
    insert.execute(connection).await?;
    Ok(())
}
