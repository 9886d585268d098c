//! Edits in the words of the history.

use itertools::Itertools;
use proviso_domain::{Edit, Item, Knowledge, ReviewState, counted};
use proviso_records::{Deed, Duty, Topic};

/// All the edits of one request are one change.
pub fn deed_of(edits: &[Edit], before: &Knowledge, after: &Knowledge) -> Deed {
    let duties = edits.iter().map(Duty::of_edit).sorted_by_key(|duty| *duty as u8).dedup().collect();
    let (summary, topic) = match edits {
        [only] => words(only, before, after),
        _ => match edits.iter().map(ruling).all_equal_value() {
            Ok(Some((verb, "functionality"))) => (format!("{verb} {} functionalities", edits.len()), None),
            Ok(Some((verb, kind))) => (format!("{verb} {}", counted(edits.len(), kind)), None),
            _ => (format!("made {}", counted(edits.len(), "edit")), None),
        },
    };
    let is_decision = edits
        .iter()
        .all(|edit| ruling(edit).is_some() || matches!(edit, Edit::MarkRequirement { .. } | Edit::ConfirmDrift { .. }));
    Deed { summary, topic, is_decision, duties }
}

/// Its verb, and the kind of thing that it rules on.
fn ruling(edit: &Edit) -> Option<(&'static str, &'static str)> {
    match edit {
        Edit::Decide { item, state: ReviewState::Approved } => Some(("approved", item.parts().0)),
        Edit::Decide { item, state: ReviewState::Rejected } => Some(("rejected", item.parts().0)),
        Edit::Decide { item, state: ReviewState::Proposed } => Some(("reopened", item.parts().0)),
        Edit::ChooseOracle { .. } => Some(("chose", "oracle")),
        _ => None,
    }
}

fn words(edit: &Edit, before: &Knowledge, after: &Knowledge) -> (String, Option<Topic>) {
    let on = |summary: &str, item: Item| (summary.to_owned(), Some(item.into()));
    let name = |id| before.functionality(id).map_or("", |it| &it.name);
    match edit {
        Edit::Decide { item, .. } => {
            on(&ruling(edit).map(|(verb, kind)| format!("{verb} a {kind}")).unwrap_or_default(), item.clone())
        }
        Edit::AddRequirement { document, .. } => (format!("added a requirement from {document}"), None),
        Edit::EditFunctionality { id, .. } => on("edited a functionality", Item::Functionality(id.clone())),
        Edit::MergeFunctionalities { from, into } => {
            on(&format!("merged “{}” into “{}”", name(from), name(into)), Item::Functionality(into.clone()))
        }
        Edit::SplitFunctionality { id, name: part, .. } => {
            on(&format!("split “{part}” off “{}”", name(id)), Item::Functionality(id.clone()))
        }
        Edit::MoveRequirements { requirements, into } => {
            let moved = counted(requirements.len(), "requirement");
            on(&format!("moved {moved} into “{}”", name(into)), Item::Functionality(into.clone()))
        }
        Edit::MarkRequirement { requirement, mark, .. } => {
            let summary = mark.map(|mark| format!("marked a requirement as {}", mark.status().label()));
            on(summary.as_deref().unwrap_or("took a requirement's mark off"), Item::Requirement(requirement.clone()))
        }
        Edit::WriteTerm { term, .. } => on("wrote a term", Item::Term(term.name.clone())),
        Edit::RemoveTerm { name } => (format!("removed the term “{name}”"), None),
        Edit::ImportGlossary { name, .. } => (format!("imported the glossary {name}"), None),
        Edit::Answer { question, answer } => (format!("answered “{answer}”"), Some(Topic::Question(question.clone()))),
        Edit::WithdrawAnswer { question } => ("took an answer back".into(), Some(Topic::Question(question.clone()))),
        Edit::WriteRule { id: Some(id), .. } => on("edited a rule", Item::Rule(id.clone())),
        Edit::WriteRule { id: None, .. } => {
            ("wrote a rule".into(), after.rules.last().map(|it| Item::Rule(it.id.clone()).into()))
        }
        Edit::EditScenario { id, .. } => on("edited a scenario", Item::Scenario(id.clone())),
        Edit::EditBinding { id, .. } => on("edited a binding", Item::Binding(id.clone())),
        Edit::EditTemplate { id, .. } => on("edited a template", Item::Template(id.clone())),
        Edit::WriteVariationRules { .. } => ("changed the rules for variation points".into(), None),
        Edit::WriteFixture { package, .. } => (format!("changed the fixture of {package}"), None),
        Edit::ChooseOracle { scenario, oracle } => {
            let summary = oracle.as_ref().map(|oracle| format!("chose the oracle “{oracle}”"));
            on(summary.as_deref().unwrap_or("put an oracle back to the document's"), Item::Scenario(scenario.clone()))
        }
        Edit::ConfirmDrift { scenario } => on("confirmed a departure", Item::Scenario(scenario.clone())),
        Edit::WriteConventions { .. } => ("changed the conventions".into(), None),
        Edit::Triage { finding, decision } => {
            let summary = decision.as_ref().map(|decision| format!("triaged a finding as {decision}"));
            (summary.unwrap_or("cleared a finding's triage".into()), Some(Topic::Finding(finding.clone())))
        }
    }
}
