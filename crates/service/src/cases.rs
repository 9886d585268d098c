//! Acceptance cases. They are worked out for each request and never stored, so they cannot be out of date.

use proviso_domain::{Acceptance, CaseFilter, CaseFormat, Combine};
use proviso_engine::Export;

use crate::{Error, Result, Service, blocking};

impl Service {
    /// The filter picks cases. Coverage, questions and notes stay those of the whole project.
    pub async fn acceptance(&self, project: &str, combine: Combine, filter: CaseFilter) -> Result<Acceptance> {
        let knowledge = self.knowledge(project).await?;
        blocking(move || {
            let mut acceptance = proviso_engine::acceptance(&knowledge, combine);
            acceptance.cases.retain(|case| filter.admits(case));
            Ok(acceptance)
        })
        .await
    }

    pub async fn export_cases(
        &self,
        project: &str,
        combine: Combine,
        filter: CaseFilter,
        format: CaseFormat,
        part: Option<usize>,
    ) -> Result<Export> {
        let acceptance = self.acceptance(project, combine, filter).await?;
        blocking(move || proviso_engine::export(&acceptance, format, part).map_err(Error::refused)).await
    }
}
