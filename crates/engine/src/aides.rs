//! What a run may call on besides the built-in engine.

use std::path::Path;
use std::sync::Arc;

use proviso_author::ModelAuthor;
use proviso_domain::{
    Checked, Document, Estimate, Knowledge, Monitor, REPORT_FORMAT, Report, RunEvent, Spending, Stage, counted,
};
use proviso_languages::LanguageError;
use proviso_llm::{Model, Settings};
use proviso_retrieval::Embedder;

use crate::{EngineError, Repositories, analyse, index_code};

/// For one run, whose budget the model's calls share.
#[derive(Default)]
pub struct Aides {
    pub(crate) author: Option<ModelAuthor>,
    pub(crate) embedder: Option<Arc<dyn Embedder>>,
}

impl Aides {
    pub fn new(
        model: Option<Settings>,
        embedder: Option<Arc<dyn Embedder>>,
        cache_dir: &Path,
        monitor: &Monitor,
    ) -> Self {
        let author =
            |settings| ModelAuthor::new(Model::new(settings, Some(cache_dir), monitor.clone()), monitor.clone());
        Self { author: model.map(author), embedder }
    }

    /// What a run would cost, if there is a model. It makes no call.
    pub fn estimate(
        &self,
        documents: &[Document],
        knowledge: &Knowledge,
        repositories: Option<&Repositories>,
    ) -> Result<Option<Estimate>, EngineError> {
        let Some(author) = &self.author else { return Ok(None) };
        Ok(Some(author.estimate(documents, knowledge, repositories.map(index_code).transpose()?.as_ref())))
    }

    /// Analysis, with the model reading whatever it has not read yet.
    pub fn read(
        &self,
        documents: &[Document],
        previous: &Knowledge,
        monitor: &Monitor,
    ) -> Result<Knowledge, EngineError> {
        let Some(author) = &self.author else { return analyse(documents, previous) };
        monitor.emit(RunEvent::Started { stage: Stage::Read });
        let knowledge = author.read(documents, previous)?;
        if monitor.is_cancelled() {
            return Err(LanguageError::Cancelled.into());
        }
        let rules = knowledge.rules.iter().filter(|rule| rule.review.is_by_model()).count();
        let summary = format!("{} by the model; {}", counted(rules, "rule"), author.model.spent());
        monitor.emit(RunEvent::Finished { stage: Stage::Read, summary });
        Ok(knowledge)
    }

    /// What has been asked of the model, if there is one.
    pub fn spent(&self) -> Option<Spending> {
        self.author.as_ref().map(|author| author.model.spent())
    }

    /// The result of a run that only read the documents.
    pub fn without_code(&self, knowledge: Knowledge) -> Checked {
        let (coverage, warnings) = (crate::coverage(&knowledge, None), self.warnings());
        let report = Report { format: REPORT_FORMAT, coverage, warnings, model: self.spent(), ..Report::default() };
        Checked { knowledge, report, tests: Vec::new() }
    }

    /// Where the model failed, and what was done instead.
    pub fn warnings(&self) -> Vec<String> {
        self.author.iter().flat_map(ModelAuthor::warnings).collect()
    }
}
