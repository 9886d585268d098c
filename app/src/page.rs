//! What a page is drawn from.

use std::sync::atomic::{AtomicBool, Ordering};

use leptos::prelude::*;
use proviso_domain::{Changes, Diagnosis, Trial};
use proviso_records::{Activity, Caller, Comment, Duty, Filter, Snapshot};

use crate::ui::form::Form;
use crate::ui::frame;
use crate::{Action, Fields, Screen};

/// Where the server keeps the style sheet and the islands.
#[derive(Clone, Copy, Debug)]
pub struct Assets {
    pub base: &'static str,
    pub has_islands: bool,
}

/// A form that comes back as it was sent.
#[derive(Debug)]
pub struct Draft {
    pub action: Action,
    pub fields: Fields,
    pub outcome: Outcome,
}

#[derive(Debug)]
pub enum Outcome {
    Refused(String),
    Previewed,
    Tried(Trial),
    Diagnosed(Diagnosis),
    Foreseen(Changes),
    /// A secret, which is shown this once.
    Issued(String),
}

/// What the form before this page did.
#[derive(Debug)]
pub struct Notice {
    pub action: Action,
    pub id: String,
}

pub struct Page {
    pub snapshot: Snapshot,
    pub caller: Caller,
    pub screen: Screen,
    pub filter: Filter,
    /// That of the screen's topic.
    pub activity: Activity,
    /// The comments that wait for the caller.
    pub notices: Vec<Comment>,
    pub draft: Option<Draft>,
    pub(crate) notice: Option<Notice>,
    pub(crate) assets: Assets,
    /// Set while the body is drawn, for the frame to act on.
    pub(crate) draft_shown: Flag,
    pub(crate) refreshes: Flag,
    missing: Flag,
}

#[derive(Default)]
pub(crate) struct Flag(AtomicBool);

impl Draft {
    /// Why it was refused, if it was.
    pub fn cause(&self) -> Option<&str> {
        match &self.outcome {
            Outcome::Refused(cause) => Some(cause),
            _ => None,
        }
    }
}

impl Page {
    pub fn new(
        snapshot: Snapshot,
        caller: Caller,
        screen: Screen,
        filter: Filter,
        draft: Option<Draft>,
        notice: Option<Notice>,
        assets: Assets,
    ) -> Self {
        let screen = screen.or_first_item(&snapshot);
        let (activity, notices, draft_shown, refreshes, missing) = Default::default();
        Self {
            snapshot,
            caller,
            screen,
            filter,
            activity,
            notices,
            draft,
            notice,
            assets,
            draft_shown,
            refreshes,
            missing,
        }
    }

    pub fn render(&self, body: impl FnOnce(&Self) -> AnyView) -> String {
        frame::render(|| frame::project(self, body(self)))
    }

    /// Whether the page turned out to be about an item that does not exist.
    pub fn is_missing(&self) -> bool {
        self.missing.is_set()
    }

    pub(crate) fn missing(&self, what: &str) -> AnyView {
        self.gone(&format!("There is no such {what}"), "A later analysis or run may have replaced it.")
    }

    pub(crate) fn gone(&self, title: &str, why: &str) -> AnyView {
        self.missing.set();
        crate::ui::empty(title, why, ())
    }

    pub(crate) fn href(&self, screen: &Screen) -> String {
        screen.href(&self.snapshot.project.id)
    }

    pub(crate) fn filtered(&self, screen: &Screen, filter: &Filter) -> String {
        screen.filtered(&self.snapshot.project.id, filter)
    }

    pub(crate) fn link(&self, screen: Screen, text: impl ToString) -> AnyView {
        view! { <a href=self.href(&screen)>{text.to_string()}</a> }.into_any()
    }

    pub(crate) fn link_button(&self, screen: Screen, text: &str, class: &str) -> AnyView {
        view! { <a class=format!("button {class}") href=self.href(&screen)>{text.to_owned()}</a> }.into_any()
    }

    pub(crate) fn api(&self, rest: &str) -> String {
        format!("/api/v1/projects/{}/{rest}", self.snapshot.project.id)
    }

    /// The form for an action on the item `id`, holding its draft if it has just come back.
    pub(crate) fn form(&self, action: Action, id: impl ToString) -> Form<'_> {
        let form = Form::new(self.filtered(&self.screen, &self.filter), action, id.to_string(), self.draft.as_ref());
        if form.draft.is_some() {
            self.draft_shown.set();
        }
        let current = action.edits().and_then(|kind| kind.version(&self.snapshot.knowledge, &id.to_string()));
        let form = match form.draft.and_then(|draft| draft.fields.optional("seen")).map(String::from).or(current) {
            Some(version) => form.with("seen", version),
            None => form,
        };
        self.gated(form, action.duty())
    }

    /// The form, disabled unless the caller has the duty.
    pub(crate) fn gated<'a>(&self, form: Form<'a>, duty: Duty) -> Form<'a> {
        if self.may(duty) { form } else { form.closed(duty.refusal()) }
    }

    pub(crate) fn may(&self, duty: Duty) -> bool {
        self.caller.may(&self.snapshot.project.id, duty)
    }
}

impl Flag {
    pub fn set(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
