use std::ops::Range;

use proviso_records::{Release, Trace};
use sqlx::{query, query_as, query_scalar};

use crate::{ProjectTx, Result, parsed};

impl ProjectTx {
    /// Their numbers and names, newest first.
    pub async fn releases(&mut self) -> Result<Vec<(i64, String)>> {
        let all = query_as("SELECT number, name FROM releases WHERE project_id = $1 ORDER BY number DESC");
        Ok(all.bind(&self.project.id).fetch_all(&mut *self.tx).await?)
    }

    pub async fn release(&mut self, number: i64) -> Result<Option<Release>> {
        let body = query_scalar("SELECT body FROM releases WHERE project_id = $1 AND number = $2");
        Ok(parsed(body.bind(&self.project.id).bind(number).fetch_all(&mut *self.tx).await?)?.pop())
    }

    /// Some of a release's lines, and how many there are.
    pub async fn traces(&mut self, number: i64, only_moved: bool, wanted: Range<usize>) -> Result<(Vec<Trace>, usize)> {
        let (project, least) = (&self.project.id, i64::from(only_moved));
        let total = query_scalar(
            "SELECT COUNT(*) FROM release_traces WHERE project_id = $1 AND number = $2 AND has_moved >= $3",
        );
        let total: i64 = total.bind(project).bind(number).bind(least).fetch_one(&mut *self.tx).await?;
        let [start, length] = [wanted.start, wanted.len()].map(|size| size.min(total as usize) as i64);
        let bodies = query_scalar(
            "SELECT body FROM release_traces WHERE project_id = $1 AND number = $2 AND has_moved >= $3
             ORDER BY position LIMIT $4 OFFSET $5",
        );
        let bodies = bodies.bind(project).bind(number).bind(least).bind(length).bind(start);
        Ok((parsed(bodies.fetch_all(&mut *self.tx).await?)?, total as usize))
    }

    pub async fn add_release(&mut self, release: &Release, traces: &[Trace]) -> Result<()> {
        let add = query("INSERT INTO releases (project_id, number, name, body) VALUES ($1, $2, $3, $4)");
        let add = add.bind(&self.project.id).bind(release.number).bind(&release.name);
        add.bind(serde_json::to_string(release)?).execute(&mut *self.tx).await?;
        for (trace, position) in traces.iter().zip(0_i64..) {
            query("INSERT INTO release_traces (project_id, number, position, has_moved, body) VALUES ($1, $2, $3, $4, $5)")
                .bind(&self.project.id)
                .bind(release.number)
                .bind(position)
                .bind(i64::from(trace.movement.is_some()))
                .bind(serde_json::to_string(trace)?)
                .execute(&mut *self.tx)
                .await?;
        }
        Ok(())
    }
}
