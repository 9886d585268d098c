//! Acceptance cases. They are worked out from the knowledge and never stored, so they cannot be out of date.

use std::sync::Arc;

use proviso_domain::{Acceptance, CaseFilter, CaseFormat, Combine};
use proviso_engine::Export;

use crate::standings::Kept;
use crate::{Error, Result, Service, blocking};

impl Service {
    pub async fn acceptance(&self, project: &str, combine: Combine) -> Result<Arc<Acceptance>> {
        let mut tx = self.store.read(project).await?;
        let runs = tx.runs().await?;
        let Kept { standing, cases, .. } = self.standings.current(&mut tx, &runs).await?;
        drop(tx);
        let work_out = move || Arc::new(proviso_engine::acceptance(&standing.knowledge, combine));
        blocking(move || Ok(cases[combine as usize].get_or_init(work_out).clone())).await
    }

    /// The filter picks cases. Coverage, questions and notes stay those of the whole project.
    pub async fn export_cases(
        &self,
        project: &str,
        combine: Combine,
        filter: CaseFilter,
        format: CaseFormat,
        part: Option<usize>,
    ) -> Result<Export> {
        let all = self.acceptance(project, combine).await?;
        blocking(move || {
            let mut picked = Acceptance::clone(&all);
            picked.cases.retain(|case| filter.admits(case));
            proviso_engine::export(&picked, format, part).map_err(Error::refused)
        })
        .await
    }
}
