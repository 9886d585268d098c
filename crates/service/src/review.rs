//! People's changes to the knowledge.

use proviso_domain::{BindingId, Code, Diagnosis, Edit, Item, Knowledge, Monitor, RuleId, RulePreview, Trial};
use proviso_records::{Caller, Deed, Duty, Editable, Seen};
use proviso_store::ProjectTx;

use crate::deeds::deed_of;
use crate::documents::{current_documents, reanalyse};
use crate::{Error, Result, Service, blocking, permit};

impl Service {
    pub async fn knowledge(&self, project: &str) -> Result<Knowledge> {
        Ok(self.store.read(project).await?.knowledge().await?)
    }

    /// Applies all the edits or none, and returns the knowledge after them.
    pub async fn edit(
        &self,
        caller: &Caller,
        project: &str,
        edits: Vec<Edit>,
        seen: Option<Seen<'_>>,
    ) -> Result<Knowledge> {
        edits.iter().try_for_each(|edit| permit(caller, project, Duty::of_edit(edit)))?;
        let code = self.code_for(project, &edits).await?;
        let mut tx = self.store.write(project).await?;
        let before = tx.knowledge().await?;
        seen.map_or(Ok(()), |seen| check_unchanged(&before, &seen))?;
        let after = edited(&mut tx, before.clone(), code, edits.clone()).await?;
        self.save(tx, &before, &after, caller, deed_of(&edits, &before, &after)).await?;
        Ok(after)
    }

    /// Reads the documents again. What people curated stays.
    pub async fn analyse(&self, caller: &Caller, project: &str) -> Result<()> {
        let mut tx = self.store.write(project).await?;
        let before = tx.knowledge().await?;
        let after = reanalyse(&mut tx, before.clone()).await?;
        self.save(tx, &before, &after, caller, Deed::noted("analysed the documents again".into())).await
    }

    /// Replaces the knowledge with a knowledge file, checked against the project's documents.
    pub async fn import_knowledge(&self, caller: &Caller, project: &str, file: Vec<u8>) -> Result<Knowledge> {
        let imported = blocking(move || proviso_engine::read_knowledge(&file).map_err(Error::refused)).await?;
        let mut tx = self.store.write(project).await?;
        let before = tx.knowledge().await?;
        let after = reanalyse(&mut tx, imported).await?;
        let deed =
            Deed { duties: vec![Duty::Manage], is_decision: true, ..Deed::noted("imported a knowledge file".into()) };
        self.save(tx, &before, &after, caller, deed).await?;
        Ok(after)
    }

    /// Drafts a binding between a rule and a function, given by its id or bare name.
    pub async fn link(&self, caller: &Caller, project: &str, rule: RuleId, function: String) -> Result<BindingId> {
        let repositories = self.repositories(project).await?;
        let mut tx = self.store.write(project).await?;
        let before = tx.knowledge().await?;
        let mut after = before.clone();
        let (after, binding) = blocking(move || {
            let binding = proviso_engine::draft_binding(&mut after, &rule, function.trim(), &repositories);
            Ok((after, binding.map_err(Error::refused)?))
        })
        .await?;
        let topic = Some(Item::Binding(binding.clone()).into());
        let deed = Deed { topic, duties: vec![Duty::Bind], ..Deed::noted("linked a rule to a function".into()) };
        self.save(tx, &before, &after, caller, deed).await?;
        Ok(binding)
    }

    /// Calls the code through a binding as `unsaved` would leave it, and stores nothing.
    pub async fn try_binding(&self, project: &str, binding: BindingId, unsaved: Vec<Edit>) -> Result<Trial> {
        let repositories = self.repositories(project).await?;
        let code = self.code_for(project, &unsaved).await?;
        let mut tx = self.store.read(project).await?;
        let knowledge = tx.knowledge().await?;
        let knowledge = edited(&mut tx, knowledge, code, unsaved).await?;
        drop(tx);

        let (setup, monitor) = (self.setup.clone(), Monitor::silent());
        let _abandoned = CancelOnDrop(monitor.clone());
        blocking(move || {
            proviso_engine::try_binding(&knowledge, &binding, &repositories, &setup, &monitor).map_err(Error::refused)
        })
        .await
    }

    /// Whether the project's repositories can be checked on this server.
    pub async fn diagnose(&self, project: &str) -> Result<Diagnosis> {
        let (repositories, setup, monitor) = (self.repositories(project).await?, self.setup.clone(), Monitor::silent());
        let _abandoned = CancelOnDrop(monitor.clone());
        blocking(move || Ok(proviso_engine::diagnose(&repositories, &setup, proviso_engine::SAMPLE, &monitor))).await
    }

    /// The code's index, if an edit changes a driver. It is read before any transaction starts.
    async fn code_for(&self, project: &str, edits: &[Edit]) -> Result<Option<Code>> {
        if !edits.iter().any(Edit::needs_code) {
            return Ok(None);
        }
        let repositories = self.repositories(project).await?;
        blocking(move || proviso_engine::index_code(&repositories).map(Some).map_err(Error::refused)).await
    }

    pub(crate) async fn save(
        &self,
        mut tx: ProjectTx,
        before: &Knowledge,
        after: &Knowledge,
        caller: &Caller,
        deed: Deed,
    ) -> Result<()> {
        tx.save_knowledge(after).await?;
        tx.record(caller.name(), &deed).await?;
        if !tests_alike(before, after) {
            tx.advance_version().await?;
        }
        self.commit(tx).await
    }
}

pub async fn preview_rule(text: String) -> Result<RulePreview> {
    blocking(move || proviso_engine::preview_rule(&text).map_err(Error::refused)).await
}

async fn edited(
    tx: &mut ProjectTx,
    mut knowledge: Knowledge,
    code: Option<Code>,
    edits: Vec<Edit>,
) -> Result<Knowledge> {
    let documents = current_documents(tx).await?;
    blocking(move || {
        proviso_engine::apply_all(&mut knowledge, &documents, code.as_ref(), edits).map_err(Error::refused)?;
        Ok(knowledge)
    })
    .await
}

/// Whether a run would test the same things. Renaming, triage and most approvals call for no new run.
pub(crate) fn tests_alike(a: &Knowledge, b: &Knowledge) -> bool {
    fn tested(knowledge: &Knowledge) -> impl PartialEq + '_ {
        let Knowledge { requirements, functionalities, rules, bindings, scenarios, templates, .. } = knowledge;
        (
            Vec::from_iter(requirements.iter().map(|item| (&item.quote, item.review.is_rejected()))),
            Vec::from_iter(functionalities.iter().filter(|item| item.review.is_rejected()).map(|item| &item.id)),
            Vec::from_iter(rules.iter().map(|item| (&item.text, item.review.is_rejected()))),
            // Approving a binding can confirm a finding.
            bindings,
            Vec::from_iter(templates.iter().map(|item| (&item.text, item.review.is_rejected()))),
            Vec::from_iter(
                scenarios.iter().map(|item| (item.chosen_oracle(), &item.extra_cases, item.review.is_rejected())),
            ),
        )
    }
    tested(a) == tested(b)
}

/// Stops the engine when the request that waits for it goes away.
struct CancelOnDrop(Monitor);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

fn check_unchanged(knowledge: &Knowledge, Seen { kind, id, version }: &Seen<'_>) -> Result<()> {
    if kind.version(knowledge, id).is_none_or(|current| current == *version) {
        return Ok(());
    }
    let binding = knowledge.binding(&(*id).into()).filter(|_| *kind == Editable::Binding);
    let binding = binding
        .map(|it| format!("{}\n{}", proviso_engine::binding_text(it), proviso_engine::editable_driver(&it.driver)));
    Err(Error::Conflict(binding.or_else(|| kind.words(knowledge, id)).unwrap_or_default()))
}
