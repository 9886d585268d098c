//! Comments, and whose inbox each one reaches.

use itertools::Itertools;
use proviso_records::{Caller, Comment, Duty, Topic};

use crate::webhooks::announce;
use crate::{Error, Result, Service, permit};

const MAX_CHARS: usize = 10_000;

impl Service {
    /// It reaches those whom it names with `@`, and those who have commented before. Returns its id.
    pub async fn comment(&self, caller: &Caller, project: &str, topic: &Topic, text: &str) -> Result<String> {
        let text = text.trim();
        if text.is_empty() || text.chars().count() > MAX_CHARS || text.contains('\0') {
            return Err(Error::refused(format!("a comment is a text of 1 to {MAX_CHARS} characters")));
        }
        let (title, _) = self.snapshot(project).await?.describe(topic).ok_or(Error::NotFound("item"))?;
        let (mut tx, own) = (self.store.write(project).await?, caller.account().map(|account| account.id.as_str()));
        let named = mentions(text);
        let members = tx.members().await?.into_iter().map(|member| member.account);
        let named = members.filter(|it| named.iter().any(|name| [it.handle(), &it.email].contains(&name.as_str())));
        let earlier = tx.comments_on(topic).await?.into_iter().filter_map(|comment| comment.account);
        let readers =
            named.map(|account| account.id).chain(earlier).filter(|id| Some(id.as_str()) != own).collect_vec();

        let id = tx.add_comment(topic, own, caller.name(), text).await?;
        for reader in readers {
            tx.add_notice(&reader, &id).await?;
        }
        tx.remove_notices(own.unwrap_or_default(), topic).await?;
        let details = [("topic", serde_json::json!(topic)), ("comment", text.into())];
        announce(&mut tx, "comment_added", format!("{} on “{title}”: {text}", caller.name()), details).await?;
        self.commit(tx).await.map(|()| id)
    }

    /// Someone else's takes the right to manage the project.
    pub async fn remove_comment(&self, caller: &Caller, project: &str, id: &str) -> Result<()> {
        let mut tx = self.store.write(project).await?;
        if !tx.comment(id).await?.ok_or(Error::NotFound("comment"))?.is_by(caller) {
            permit(caller, project, Duty::Manage)?;
        }
        tx.remove_comment(id).await?;
        self.commit(tx).await
    }

    /// The comments that wait for the caller, oldest first.
    pub async fn notices(&self, caller: &Caller, project: &str) -> Result<Vec<Comment>> {
        let Some(account) = caller.account() else { return Ok(Vec::new()) };
        Ok(self.store.read(project).await?.notices(&account.id).await?)
    }

    pub async fn dismiss(&self, caller: &Caller, project: &str, topic: &Topic) -> Result<()> {
        let mut tx = self.store.write(project).await?;
        tx.remove_notices(caller.account().map_or("", |account| &account.id), topic).await?;
        self.commit(tx).await
    }
}

fn mentions(text: &str) -> Vec<String> {
    let words = text.split(|letter: char| letter.is_whitespace() || ",;:!?()，。：".contains(letter));
    words.filter_map(|word| Some(word.strip_prefix('@')?.trim_end_matches('.').to_ascii_lowercase())).collect()
}
