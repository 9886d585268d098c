//! Turns a form into a call to the service.

use proviso_app::{Action, Fields, Outcome, Screen};
use proviso_domain::{Edit, EvolveOptions, GeneralizeOptions, Knowledge, RunOptions};
use proviso_records::{Caller, DocumentHistory, Filter, ProjectOverview, Role, Seen};
use proviso_service::{Error, Result, Service, Upload, permit};

use super::edits::{bulk_edits, edits, topic};

pub enum Acted {
    /// With the screen to go to, if it is not the form's own.
    Done(Option<Screen>),
    /// The form comes back, with something to show.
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
    filter: &Filter,
    files: Vec<Upload>,
) -> Result<Acted> {
    permit(caller, project, action.duty())?;
    let id = form.get("id");
    let stay = Acted::Done(None);
    let go = |screen| Acted::Done(Some(screen));
    let number = |text: &str, what| text.parse::<i64>().map_err(|_| Error::NotFound(what));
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
            service.set_roles(caller, project, email, &roles).await?;
            if roles.is_empty() && caller.account().is_some_and(|own| own.email == email) { Acted::Left } else { stay }
        }
        (Action::DeleteProject, _) => service.delete_project(project, form.get("name")).await.map(|()| Acted::Left)?,
        (Action::Disconnect, _) => service.disconnect_repository(project, id).await.map(|()| stay)?,
        (Action::Upload, "preview") => {
            Acted::Unsaved(Outcome::Foreseen(service.preview_upload(project, files, form.optional("id")).await?))
        }
        (Action::Paste, _) => go(upload(service, caller, project, None, vec![pasted(form)]).await?),
        (Action::PreviewChange, _) => {
            Acted::Unsaved(Outcome::Foreseen(service.preview_change(project, form.get("text").into()).await?))
        }
        (Action::Follow, _) => service.follow(project, form.get("repository"), form.get("path")).await.map(|_| stay)?,
        (Action::Unfollow, _) => service.unfollow(project, id).await.map(|()| stay)?,
        (Action::Upload, _) => go(upload(service, caller, project, form.optional("id"), files).await?),
        (Action::RemoveDocument | Action::DeleteDocument, _) => {
            let confirmation = (action == Action::DeleteDocument).then(|| form.get("name"));
            service.remove_document(caller, project, id, confirmation).await.map(|()| go(Screen::Documents))?
        }
        (Action::RestoreRevision, _) => {
            let before = service.project(project).await?;
            go(after_upload(
                &before,
                service.restore_revision(caller, project, id, number(form.get("revision"), "revision")?).await?,
            )?)
        }
        (Action::Comment, _) => {
            service.comment(caller, project, &topic(form, id)?, form.get("comment")).await.map(|_| stay)?
        }
        (Action::RemoveComment, _) => service.remove_comment(caller, project, id).await.map(|()| stay)?,
        (Action::Dismiss, _) => service.dismiss(caller, project, &topic(form, id)?).await.map(|()| stay)?,
        (Action::Restore, _) => {
            service.restore(caller, project, number(id, "change")?).await.map(|()| go(Screen::History))?
        }
        (Action::SignOff, _) => {
            let release =
                service.sign_off(caller, project, form.get("name"), form.get("note"), form.optional("seen")).await?;
            go(Screen::Releases(Some(release.number)))
        }
        (Action::SetWebhook, _) => {
            Acted::Unsaved(Outcome::Issued(service.set_webhook(caller, project, form.get("url")).await?))
        }
        (Action::RemoveWebhook, _) => service.remove_webhook(caller, project).await.map(|()| stay)?,
        (Action::Bulk | Action::AcceptDocumented, _) => {
            let edits = bulk_edits(action, form, filter, &service.snapshot(project).await?)?;
            service.edit(caller, project, edits, None).await.map(|_| stay)?
        }
        (Action::Analyse, _) => service.analyse(caller, project).await.map(|()| stay)?,
        (Action::Import, _) => {
            let file = files.into_iter().next().ok_or_else(|| Error::refused("choose a knowledge file to import"))?;
            service.import_knowledge(caller, project, file.content).await.map(|_| stay)?
        }
        (Action::Link, _) => {
            let binding = service.link(caller, project, form.get("rule").into(), form.get("function").into()).await?;
            go(Screen::Bindings(Some(binding)))
        }
        (Action::StartRun, _) => go(Screen::Runs(Some(service.start_run(project, &run_options(form)?).await?.number))),
        (Action::CancelRun, _) => service.cancel_run(project, number(id, "run")?).await.map(|_| stay)?,
        (Action::ImportGlossary, _) => {
            service.edit(caller, project, vec![glossary_import(files)?], None).await.map(|_| stay)?
        }
        (Action::WriteRule, intent) if !intent.is_empty() => Acted::Unsaved(Outcome::Previewed),
        (Action::Diagnose, _) => Acted::Unsaved(Outcome::Diagnosed(service.diagnose(project).await?)),
        (Action::EditBinding, "try") => {
            Acted::Unsaved(Outcome::Tried(service.try_binding(project, id.into(), edits(action, form)?).await?))
        }
        _ => {
            let before = service.snapshot(project).await?;
            let seen = action.edits().zip(form.optional("seen")).map(|(kind, version)| Seen { kind, id, version });
            let after = service.edit(caller, project, edits(action, form)?, seen).await?;
            Acted::Done(screen_after(action, form, &before.knowledge, &after))
        }
    })
}

fn run_options(form: &Fields) -> Result<RunOptions> {
    let number = |name: &str, default: u32| {
        let given = form.optional(name).map(|it| it.trim().parse());
        given.unwrap_or(Ok(default)).map_err(|_| Error::refused(format!("give the {name} as a whole number")))
    };
    let search = EvolveOptions {
        files: form.lines("files"),
        seconds: number("seconds", EvolveOptions::SECONDS)?,
        seed: number("seed", 1)?,
        ..EvolveOptions::default()
    };
    Ok(RunOptions {
        strength: form.optional("strength").is_some(),
        generalize: form
            .optional("generalize")
            .map(|_| GeneralizeOptions { tests: form.lines("tests"), mutants: None }),
        evolve: form.optional("evolve").map(|_| search),
    })
}

/// Text with no Markdown heading is read as plain text, whose headings are inferred.
fn pasted(form: &Fields) -> Upload {
    let (name, text) = (form.optional("name").unwrap_or("Pasted text").trim(), form.get("text"));
    let extension = if text.lines().any(|line| line.starts_with(['#', '|'])) { "md" } else { "txt" };
    let has_format = [".md", ".txt", ".csv", ".feature", ".html"].iter().any(|known| name.ends_with(known));
    Upload { name: if has_format { name.into() } else { format!("{name}.{extension}") }, content: text.into() }
}

async fn upload(
    service: &Service,
    caller: &Caller,
    project: &str,
    revises: Option<&str>,
    files: Vec<Upload>,
) -> Result<Screen> {
    let before = service.project(project).await?;
    after_upload(&before, service.upload(caller, project, files, revises).await?)
}

fn after_upload(before: &ProjectOverview, mut documents: Vec<DocumentHistory>) -> Result<Screen> {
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

fn screen_after(action: Action, form: &Fields, before: &Knowledge, after: &Knowledge) -> Option<Screen> {
    match action {
        Action::Merge if form.optional("next").is_none() => {
            Some(Screen::Functionalities(Some(form.get("into").into())))
        }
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
