//! Who changed what, and putting back what a change replaced.

use proviso_records::{Activity, Caller, Change, Deed, Difference, Topic};
use proviso_store::ProjectTx;

use crate::documents::reanalyse;
use crate::{Error, Result, Service, permit};

const MAX_ON_A_TOPIC: i64 = 30;

impl Service {
    /// Newest first, with how many there are in all.
    pub async fn history(&self, project: &str, skipped: usize, limit: usize) -> Result<(Vec<Change>, usize)> {
        let mut tx = self.store.read(project).await?;
        let total = tx.count_changes().await? as usize;
        Ok((tx.changes(total.saturating_sub(skipped) as i64, limit as i64).await?, total))
    }

    pub async fn change(&self, project: &str, number: i64, limit: usize) -> Result<(Change, Vec<Difference>)> {
        let mut tx = self.store.read(project).await?;
        Ok((find(&mut tx, number).await?, tx.differences(number, limit as i64).await?))
    }

    pub async fn activity(&self, project: &str, topic: &Topic) -> Result<Activity> {
        let mut tx = self.store.read(project).await?;
        Ok(Activity { comments: tx.comments_on(topic).await?, changes: tx.changes_to(topic, MAX_ON_A_TOPIC).await? })
    }

    /// Puts the items that a change touched back as they were before it. That is a change too, so nothing is lost.
    pub async fn restore(&self, caller: &Caller, project: &str, number: i64) -> Result<()> {
        let mut tx = self.store.write(project).await?;
        let Change { author, deed, .. } = find(&mut tx, number).await?;
        if deed.duties.is_empty() {
            return Err(Error::refused("this change is only on record; a document's revisions are on its own page"));
        }
        deed.duties.iter().try_for_each(|duty| permit(caller, project, *duty))?;
        let (before, mut restored) = (tx.knowledge().await?, tx.knowledge_without(number).await?);
        // Of two functionalities that now name one requirement, the first keeps it.
        restored.functionalities.sort_by_cached_key(|it| before.functionality(&it.id) == Some(it));
        let after = reanalyse(&mut tx, restored).await?;
        if after == before {
            return Err(Error::refused("it is already as it was before that change"));
        }
        let summary = format!("restored what stood before change {number}, by {author}");
        self.save(tx, &before, &after, caller, Deed { summary, is_decision: true, ..deed }).await
    }
}

async fn find(tx: &mut ProjectTx, number: i64) -> Result<Change> {
    tx.changes(number, 1).await?.pop().filter(|change| change.number == number).ok_or(Error::NotFound("change"))
}
