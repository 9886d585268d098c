//! The ways in for a document: files, pasted text, and a path in a repository.

use leptos::prelude::*;

use crate::parts::{Tone, count};
use crate::ui::form::drop_zone;
use crate::ui::{callout, each, note, padded, panel, rows};
use crate::{Action, Page};

pub fn upload_form(page: &Page) -> AnyView {
    let zone = drop_zone("Documents to upload", "Drop files here, or choose them");
    let formats =
        note("Word, PDF, HTML, Markdown, text, Excel, CSV, ReqIF or Gherkin, or a ZIP of them with their pictures.");
    page.form(Action::Upload, "").stacked(vec![zone, formats], "Upload")
}

pub fn ways_in(page: &Page) -> Vec<AnyView> {
    let paste = page.form(Action::Paste, "");
    let fields = vec![paste.input("Name", "name", "", "Pasted text"), paste.textarea("Text or Markdown", "text", "")];
    let revisions = note("A new version of a known document becomes its next revision, in any format.");
    let upload = panel("Upload", (), padded(view! { {upload_form(page)}{revisions} }.into_any()));
    [Some(upload), Some(paste.folded("Paste text", fields, "Add")), followed(page), follow_form(page)]
        .into_iter()
        .flatten()
        .collect()
}

fn followed(page: &Page) -> Option<AnyView> {
    let snapshot = &page.snapshot;
    let paths = snapshot.followed.iter().map(|followed| {
        let repository = snapshot.repositories.iter().find(|it| it.id == followed.repository).map_or("", |it| &it.name);
        let documents = snapshot.documents.iter().filter(|it| it.followed.as_ref() == Some(&followed.id)).count();
        view! {
            <div class="grow">
                <span class="mono">{followed.path.clone()}</span>
                <small>{format!("{} from {repository}", count(documents, "document"))}</small>
                {followed.problem.as_ref().map(|why| callout(Tone::Warn, "The last revisions stand", why))}
            </div>
            {page.form(Action::Unfollow, &followed.id).only_button("Stop following", "small")}
        }
        .into_any()
    });
    (!snapshot.followed.is_empty()).then(|| panel("Followed", (), rows(paths.collect())))
}

fn follow_form(page: &Page) -> Option<AnyView> {
    let (form, repositories) = (page.form(Action::Follow, ""), &page.snapshot.repositories);
    let options = each(repositories, |it| {
        view! { <option value=it.id.clone() selected=form.is_checked("repository", &it.id)>{it.name.clone()}</option> }
            .into_any()
    });
    let fields = vec![
        view! { <label><span>"Repository"</span><select name="repository">{options}</select></label> }.into_any(),
        form.input("File or folder", "path", "", "docs/requirements"),
        note("It is read again before each run, and every two minutes."),
    ];
    (!repositories.is_empty()).then(|| form.folded("Follow a path in a repository", fields, "Follow"))
}
