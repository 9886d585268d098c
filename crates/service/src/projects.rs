use proviso_engine::view_rule;
use proviso_records::{Caller, Duty, Project, ProjectOverview, RunProgress, Snapshot};

use crate::{Error, Result, Service, blocking};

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

    pub async fn snapshot(&self, project: &str) -> Result<Snapshot> {
        let mut tx = self.store.read(project).await?;
        let project = tx.project().clone();
        let repositories = tx.repositories().await?;
        let documents = tx.documents().await?;
        let followed = tx.followed_paths().await?;
        let knowledge = tx.knowledge().await?;
        let runs = tx.runs().await?;
        let mut report = match runs.iter().find(|run| run.summary.is_some()) {
            Some(run) => tx.run_report(&run.id).await?,
            None => None,
        };
        let active = match runs.iter().rfind(|run| run.state.is_active()) {
            Some(run) => Some(RunProgress::replay(run.clone(), tx.run_events(&run.id).await?)),
            None => None,
        };
        drop(tx);

        let has_model = self.has_model();
        blocking(move || {
            if let Some(report) = &mut report {
                proviso_engine::retriage(report, &knowledge, proviso_engine::today());
            }
            let rules = knowledge.rules.iter();
            Ok(Snapshot {
                rules: rules.filter_map(|rule| Some((rule.id.clone(), view_rule(&rule.text).ok()?))).collect(),
                active: active.map(|progress| RunProgress { log: Vec::new(), ..progress }),
                questions: proviso_engine::questions(&knowledge),
                coverage: proviso_engine::coverage(&knowledge, report.as_ref()),
                report: report.unwrap_or_default(),
                project,
                repositories,
                documents,
                followed,
                knowledge,
                runs,
                has_model,
            })
        })
        .await
    }
}
