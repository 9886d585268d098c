//! Acceptance cases. They are worked out from the knowledge and never stored, so they cannot be out of date.

use std::sync::{Arc, Mutex, PoisonError};

use proviso_domain::{Acceptance, CaseFilter, CaseFormat, Combine, Knowledge};
use proviso_engine::Export;

use crate::{Error, Result, Service, blocking};

/// The cases that were last asked for, so that turning a page does not work them all out again.
#[derive(Default)]
pub struct LastCases(Mutex<Option<(Knowledge, Combine, Arc<Acceptance>)>>);

impl LastCases {
    fn of(&self, knowledge: Knowledge, combine: Combine) -> Arc<Acceptance> {
        let last = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((.., known)) = last().as_ref().filter(|last| last.0 == knowledge && last.1 == combine) {
            return known.clone();
        }
        let acceptance = Arc::new(proviso_engine::acceptance(&knowledge, combine));
        *last() = Some((knowledge, combine, acceptance.clone()));
        acceptance
    }
}

impl Service {
    /// The filter picks cases. Coverage, questions and notes stay those of the whole project.
    pub async fn acceptance(&self, project: &str, combine: Combine, filter: CaseFilter) -> Result<Acceptance> {
        let (knowledge, last) = (self.knowledge(project).await?, self.last_cases.clone());
        blocking(move || {
            let mut acceptance = Acceptance::clone(&last.of(knowledge, combine));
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
