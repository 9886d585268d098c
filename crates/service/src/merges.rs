//! Takes in the changes that were made to a committed knowledge file.

use itertools::Itertools;
use proviso_domain::{Knowledge, counted};
use proviso_engine::{Ancestor, Conflict, Side, Taken};
use proviso_records::{Caller, Deed, Duty};

use crate::documents::reanalyse;
use crate::{Error, Result, Service, blocking, permit};

impl Service {
    /// Returns the knowledge after the merge, or the conflicts that kept it from being made.
    pub async fn merge_knowledge(
        &self,
        caller: &Caller,
        project: &str,
        file: serde_json::Value,
        ancestor: Ancestor,
        prefer: Option<Side>,
    ) -> Result<Result<Knowledge, Vec<Conflict>>> {
        let mut tx = self.store.write(project).await?;
        let before = tx.knowledge().await?;
        let (before, merged) = blocking(move || {
            let file = proviso_engine::read_knowledge(file.to_string().as_bytes()).map_err(Error::refused)?;
            let merged = proviso_engine::merge(&file, &before, &ancestor, prefer);
            Ok((before, merged))
        })
        .await?;
        let merged = match merged {
            Ok(merged) if merged.from_file.is_empty() => return Ok(Ok(before)),
            Ok(merged) => merged,
            Err(conflicts) => return Ok(Err(conflicts)),
        };
        let duties = merged.from_file.iter().flat_map(duties).sorted_by_key(|duty| *duty as u8).dedup().collect_vec();
        // Whoever may replace the whole file may change any part of it.
        if !caller.may(project, Duty::Manage) {
            duties.iter().try_for_each(|duty| permit(caller, project, *duty))?;
        }
        let after = reanalyse(&mut tx, merged.knowledge).await?;
        let summary = format!("pushed {} from a knowledge file", counted(merged.from_file.len(), "change"));
        self.save(tx, &before, &after, caller, Deed { duties, ..Deed::noted(summary) }).await?;
        Ok(Ok(after))
    }
}

/// What it would take to make the same change on the pages. Whoever runs a model stores its proposals.
fn duties(Taken { list, item, replaced }: &Taken) -> Vec<Duty> {
    let is_models = |it: &serde_json::Value| {
        it.is_null() || it["review"]["author"] == "model" && it["review"]["state"] == "proposed"
    };
    let is_proposal = is_models(item) && is_models(replaced);
    match list.as_str() {
        "bindings" | "fixtures" | "templates" => vec![Duty::Bind],
        "figures" | "intents" | "suspicions" | "obstacles" | "consulted" | "tried" => vec![Duty::Test],
        "requirements" | "functionalities" | "glossary" if is_proposal => vec![Duty::Test],
        "requirements" | "functionalities" | "glossary" | "conventions" => vec![Duty::Curate],
        "scenarios" if item["oracle"] == replaced["oracle"] => vec![Duty::Test],
        "scenarios" if item["oracle"]["confirmed"] == true => vec![Duty::Bind, Duty::Accept],
        "scenarios" => vec![Duty::Bind],
        "rules" | "triage" | "variation_rules" => vec![Duty::Test],
        "answers" => vec![Duty::Specify],
        "markings" => vec![Duty::Accept],
        _ => vec![Duty::Manage],
    }
}
