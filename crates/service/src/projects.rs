use proviso_records::{Caller, Duty, Project, ProjectOverview};

use crate::{Error, Result, Service};

const MAX_NAME_CHARS: usize = 100;

impl Service {
    pub async fn create_project(&self, name: &str) -> Result<Project> {
        let name = name.trim();
        if name.is_empty() {
            return Err(Error::refused("a project needs a name"));
        }
        if name.chars().count() > MAX_NAME_CHARS || name.contains(char::is_control) {
            return Err(Error::refused(format!("a project's name is one line of at most {MAX_NAME_CHARS} characters")));
        }
        let tx = self.store.create_project(name).await?;
        let project = tx.project().clone();
        tx.commit().await?;
        Ok(project)
    }

    /// For good. `name` is the project's, typed again as a confirmation.
    pub async fn delete_project(&self, project: &str, name: &str) -> Result<()> {
        let mut tx = self.store.write(project).await?;
        if tx.project().name != name.trim() {
            return Err(Error::refused("that is not the project's name"));
        } else if tx.runs().await?.iter().any(|run| run.state.is_active()) {
            return Err(Error::refused("a run is under way; cancel it first"));
        }
        tx.delete().await?;
        self.standings.forget(project);
        tokio::fs::remove_dir_all(self.checkouts.join(project)).await.ok();
        Ok(())
    }

    pub async fn projects(&self, caller: &Caller) -> Result<Vec<ProjectOverview>> {
        let mut projects = Vec::new();
        for id in self.store.project_ids().await?.into_iter().filter(|id| caller.may(id, Duty::Read)) {
            projects.push(self.project(&id).await?);
        }
        Ok(projects)
    }

    pub async fn project(&self, project: &str) -> Result<ProjectOverview> {
        let mut tx = self.store.read(project).await?;
        Ok(ProjectOverview {
            project: tx.project().clone(),
            repositories: tx.repositories().await?,
            documents: tx.documents().await?,
            latest_run: tx.runs().await?.into_iter().next(),
        })
    }
}
