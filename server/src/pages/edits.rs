//! The edits that a form asks for.

use proviso_app::{Action, Fields};
use proviso_domain::{Decision, Edit, Item, Mark, Oracle, ReviewState, Term};
use proviso_records::{Filter, OracleEntry, Snapshot, Topic};
use proviso_service::{Error, Result};

use super::rule_editor::text_to_save;

pub fn edits(action: Action, form: &Fields) -> Result<Vec<Edit>> {
    let id = form.get("id");
    let text = |name| form.get(name).trim().to_owned();
    let choose = |scenario: &str, oracle| Edit::ChooseOracle { scenario: scenario.into(), oracle };
    Ok(vec![match action {
        Action::Decide => Edit::Decide { item: item(form, id)?, state: state(form.get("state"))? },
        Action::AddRequirement => Edit::AddRequirement { document: id.into(), quote: text("quote") },
        Action::EditFunctionality => Edit::EditFunctionality {
            id: id.into(),
            name: text("name"),
            intent: text("purpose"),
            workflow: form.lines("workflow"),
        },
        Action::Merge => Edit::MergeFunctionalities { from: id.into(), into: form.get("into").into() },
        Action::Split => Edit::SplitFunctionality {
            id: id.into(),
            requirements: form.all("requirement").map(Into::into).collect(),
            name: text("name"),
        },
        Action::WriteRule => Edit::WriteRule { id: form.optional("id").map(Into::into), text: text_to_save(form)? },
        Action::WriteTerm => {
            let term = Term {
                meaning: text("meaning"),
                members: form.lines("members"),
                parts: form.lines("parts"),
                synonyms: form.lines("synonyms"),
                states: form.lines("states"),
                events: form.lines("events"),
                ..Term::named(text("name"))
            };
            Edit::WriteTerm { replaces: form.optional("id").map(Into::into), term: term.into() }
        }
        Action::WriteConventions => Edit::WriteConventions { conventions: form.lines("conventions") },
        Action::EditTemplate => Edit::EditTemplate { id: id.into(), text: text("text") },
        Action::WriteVariationRules => Edit::WriteVariationRules { rules: form.lines("rules") },
        Action::RemoveTerm => Edit::RemoveTerm { name: id.into() },
        Action::Answer => Edit::Answer {
            question: id.into(),
            answer: form.optional("suggestion").unwrap_or(form.get("answer")).into(),
        },
        Action::WithdrawAnswer => Edit::WithdrawAnswer { question: id.into() },
        Action::EditScenario => Edit::EditScenario {
            id: id.into(),
            name: text("name"),
            preconditions: form.lines("preconditions"),
            action: text("step"),
            expected_outcome: text("outcome"),
            extra_cases: form.lines("cases"),
        },
        Action::EditBinding => Edit::EditBinding {
            id: id.into(),
            text: text("text"),
            // An untouched driver needs no repository.
            driver: Some(text("driver")).filter(|driver| !driver.is_empty() && *driver != text("shown")),
        },
        Action::ChooseOracle => choose(id, Some(serde_json::from_str(form.get("oracle")).map_err(|_| malformed())?)),
        Action::CustomOracle => choose(id, Some(Oracle::Custom { outcome: text("outcome") })),
        Action::UndoOracle => choose(id, None),
        Action::WriteFixture => Edit::WriteFixture { package: id.into(), steps: form.get("steps").into() },
        Action::MarkRequirement => marking(form, id),
        Action::ConfirmDrift => Edit::ConfirmDrift { scenario: id.into() },
        Action::Triage => Edit::Triage { finding: form.get("finding").into(), decision: decision(form)? },
        _ => return Err(malformed()),
    }])
}

/// Those on many items at once.
pub fn bulk_edits(action: Action, form: &Fields, filter: &Filter, snapshot: &Snapshot) -> Result<Vec<Edit>> {
    if action == Action::AcceptDocumented {
        let default = |it: OracleEntry| Edit::ChooseOracle {
            scenario: it.scenario.id.clone(),
            oracle: it.result.candidates.first().map(|candidate| candidate.oracle.clone()),
        };
        return Ok(snapshot.undisputed().into_iter().map(default).collect());
    }
    let ids: Vec<&str> = match (form.optional("all"), form.get("intent")) {
        (None, _) => form.all("item").collect(),
        (_, "mark") => snapshot.counted_where(filter).into_iter().map(|it| it.id.as_str()).collect(),
        _ => snapshot.requirements_where(filter).into_iter().map(|it| it.id.as_str()).collect(),
    };
    match form.get("intent") {
        _ if ids.is_empty() => Err(Error::refused("tick at least one")),
        "move" => {
            let requirements = ids.into_iter().map(Into::into).collect();
            Ok(vec![Edit::MoveRequirements { requirements, into: form.get("into").into() }])
        }
        "mark" => Ok(ids.into_iter().map(|id| marking(form, id)).collect()),
        ruling => ids.into_iter().map(|id| Ok(Edit::Decide { item: item(form, id)?, state: state(ruling)? })).collect(),
    }
}

pub fn topic(form: &Fields, id: &str) -> Result<Topic> {
    Topic::from_parts(form.get("kind"), id).ok_or_else(malformed)
}

fn item(form: &Fields, id: &str) -> Result<Item> {
    if let Topic::Item(item) = topic(form, id)? { Ok(item) } else { Err(malformed()) }
}

fn marking(form: &Fields, id: &str) -> Edit {
    let mark = Mark::ALL.into_iter().find(|mark| mark.status().label() == form.get("mark"));
    Edit::MarkRequirement { requirement: id.into(), mark, note: form.get("note").into() }
}

fn state(name: &str) -> Result<ReviewState> {
    serde_json::from_value(name.into()).map_err(|_| malformed())
}

fn decision(form: &Fields) -> Result<Option<Decision>> {
    let required =
        |name, message| form.optional(name).map(|it| it.trim().to_owned()).ok_or_else(|| Error::refused(message));
    Ok(Some(match form.get("state") {
        "none" => return Ok(None),
        "bug" => Decision::Bug,
        "outdated_document" => Decision::OutdatedDocument,
        "intended" => Decision::Intended { reason: required("reason", "say why it is intended")? },
        "known" => Decision::Known {
            ticket: required("ticket", "a known finding needs a ticket")?,
            expires: (form.get("expires").parse())
                .map_err(|_| Error::refused("a known finding needs the date until which it is waived"))?,
        },
        _ => return Err(malformed()),
    }))
}

fn malformed() -> Error {
    Error::refused("the form was incomplete; reload the page and try again")
}
