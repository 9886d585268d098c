//! Turns a form into a call to the service.

use proviso_app::{Action, Fields, Outcome, Screen};
use proviso_domain::{Decision, Edit, Item, Knowledge, Oracle, ReviewState, Term};
use proviso_records::{Caller, Role, Seen};
use proviso_service::{Error, Result, Service, Upload, permit};

use super::rule_editor::text_to_save;

pub enum Acted {
    /// With the screen to go to, if it is not the form's own.
    Done(Option<Screen>),
    /// The form asked only to see what would happen.
    Unsaved(Outcome),
    /// The caller has no more access to the project.
    Left,
}

pub async fn act(
    service: &Service,
    caller: &Caller,
    project: &str,
    action: Action,
    form: &Fields,
    files: Vec<Upload>,
) -> Result<Acted> {
    permit(caller, project, action.duty())?;
    let id = form.get("id");
    let stay = Acted::Done(None);
    let go = |screen| Acted::Done(Some(screen));
    Ok(match (action, form.get("intent")) {
        (Action::Connect, _) => service
            .connect_repository(caller, project, form.get("location"), form.optional("token"))
            .await
            .map(|_| stay)?,
        (Action::SetRoles, _) => {
            let roles =
                Vec::from_iter(Role::ALL.into_iter().filter(|role| form.all("role").any(|name| name == role.name())));
            let email = form.optional("id").unwrap_or(form.get("email"));
            if id.is_empty() && roles.is_empty() {
                return Err(Error::refused("choose at least one role"));
            }
            service.set_roles(project, email, &roles).await?;
            if roles.is_empty() && caller.account().is_some_and(|own| own.email == email) { Acted::Left } else { stay }
        }
        (Action::DeleteProject, _) => service.delete_project(project, form.get("name")).await.map(|()| Acted::Left)?,
        (Action::Disconnect, _) => service.disconnect_repository(project, id).await.map(|()| stay)?,
        (Action::Upload, "preview") => {
            Acted::Unsaved(Outcome::Foreseen(service.preview_upload(project, files, form.optional("id")).await?))
        }
        (Action::Paste, _) => go(upload(service, project, None, vec![pasted(form)]).await?),
        (Action::PreviewChange, _) => {
            Acted::Unsaved(Outcome::Foreseen(service.preview_change(project, form.get("text").into()).await?))
        }
        (Action::Follow, _) => service.follow(project, form.get("repository"), form.get("path")).await.map(|_| stay)?,
        (Action::Unfollow, _) => service.unfollow(project, id).await.map(|()| stay)?,
        (Action::Upload, _) => go(upload(service, project, form.optional("id"), files).await?),
        (Action::RemoveDocument, _) => service.remove_document(project, id).await.map(|()| go(Screen::Documents))?,
        (Action::Analyse, _) => service.analyse(project).await.map(|()| stay)?,
        (Action::Import, _) => {
            let file = files.into_iter().next().ok_or_else(|| Error::refused("choose a knowledge file to import"))?;
            service.import_knowledge(project, file.content).await.map(|_| stay)?
        }
        (Action::Link, _) => {
            let binding = service.link(project, form.get("rule").into(), form.get("function").into()).await?;
            go(Screen::Bindings(Some(binding)))
        }
        (Action::StartRun, _) => go(Screen::Runs(Some(service.start_run(project).await?.number))),
        (Action::CancelRun, _) => {
            service.cancel_run(project, id.parse().map_err(|_| Error::NotFound("run"))?).await.map(|_| stay)?
        }
        (Action::ImportGlossary, _) => {
            service.edit(caller, project, vec![glossary_import(files)?], None).await.map(|_| stay)?
        }
        (Action::WriteRule, intent) if !intent.is_empty() => Acted::Unsaved(Outcome::Previewed),
        (Action::Diagnose, _) => Acted::Unsaved(Outcome::Diagnosed(service.diagnose(project).await?)),
        (Action::EditBinding, "try") => {
            Acted::Unsaved(Outcome::Tried(service.try_binding(project, id.into(), edits(action, form)?).await?))
        }
        _ => {
            let before = service.knowledge(project).await?;
            let seen = action.edits().zip(form.optional("seen")).map(|(kind, version)| Seen { kind, id, version });
            let after = service.edit(caller, project, edits(action, form)?, seen).await?;
            Acted::Done(screen_after(action, form, &before, &after))
        }
    })
}

/// Text with no Markdown heading is read as plain text, whose headings are inferred.
fn pasted(form: &Fields) -> Upload {
    let (name, text) = (form.optional("name").unwrap_or("Pasted text").trim(), form.get("text"));
    let extension = if text.lines().any(|line| line.starts_with(['#', '|'])) { "md" } else { "txt" };
    let has_format = [".md", ".txt", ".csv", ".feature", ".html"].iter().any(|known| name.ends_with(known));
    Upload { name: if has_format { name.into() } else { format!("{name}.{extension}") }, content: text.into() }
}

async fn upload(service: &Service, project: &str, revises: Option<&str>, files: Vec<Upload>) -> Result<Screen> {
    let before = service.project(project).await?;
    let mut documents = service.upload(project, files, revises).await?;
    documents.retain(|document| !before.documents.contains(document));
    Ok(match documents.as_slice() {
        [] => return Err(Error::refused("the text is the same as in the last revision")),
        [only] if only.revisions.len() > 1 => Screen::Changes(only.id.clone(), only.revisions[0].number),
        _ if before.repositories.is_empty() => Screen::Overview,
        [only] => Screen::Document(only.id.clone()),
        _ => Screen::Documents,
    })
}

fn glossary_import(files: Vec<Upload>) -> Result<Edit> {
    let Upload { name, content } = files.into_iter().next().ok_or_else(|| Error::refused("choose a file to import"))?;
    // A byte-order mark, if there is one, overrides UTF-8.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&content);
    if is_malformed {
        return Err(Error::refused(format!(
            "cannot import {name}: it is not UTF-8; save it as “CSV UTF-8” or as JSON"
        )));
    }
    Ok(Edit::ImportGlossary { text: text.into_owned(), name })
}

fn edits(action: Action, form: &Fields) -> Result<Vec<Edit>> {
    let id = form.get("id");
    let text = |name| form.get(name).trim().to_owned();
    let choose = |scenario: &str, oracle| Edit::ChooseOracle { scenario: scenario.into(), oracle };
    Ok(vec![match action {
        Action::Decide => Edit::Decide { item: item(form)?, state: state(form)? },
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
        Action::AcceptDocumented => {
            return Ok(form.all("scenario").map(|scenario| choose(scenario, Some(Oracle::Documented))).collect());
        }
        Action::ConfirmDrift => Edit::ConfirmDrift { scenario: id.into() },
        Action::Triage => Edit::Triage { finding: form.get("finding").into(), decision: decision(form)? },
        _ => return Err(malformed()),
    }])
}

fn screen_after(action: Action, form: &Fields, before: &Knowledge, after: &Knowledge) -> Option<Screen> {
    match action {
        Action::Merge => Some(Screen::Functionalities(Some(form.get("into").into()))),
        Action::Split => {
            let new = after.functionalities.iter().find(|it| before.functionality(&it.id).is_none())?;
            Some(Screen::Functionalities(Some(new.id.clone())))
        }
        Action::WriteRule => {
            let new = || Some(after.rules.iter().find(|it| before.rule(&it.id).is_none())?.id.clone());
            Some(Screen::Rules(form.optional("id").map(Into::into).or_else(new)))
        }
        Action::WriteTerm | Action::RemoveTerm => Some(Screen::Glossary(String::new())),
        _ => Screen::parse(form.get("next"), &Fields::default()).map(|(_, screen)| screen),
    }
}

fn item(form: &Fields) -> Result<Item> {
    serde_json::from_value(serde_json::json!({ "kind": form.get("kind"), "id": form.get("id") }))
        .map_err(|_| malformed())
}

fn state(form: &Fields) -> Result<ReviewState> {
    serde_json::from_value(form.get("state").into()).map_err(|_| malformed())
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
