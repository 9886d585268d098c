//! Forms that come back, when refused, with the cause and with what was typed.

use leptos::prelude::*;

use super::{callout, disclosure, each, padded};
use crate::parts::{Tone, textarea_html};
use crate::{Action, Draft};

pub struct Form<'a> {
    url: String,
    action: Action,
    id: String,
    hidden: Vec<(&'static str, String)>,
    pub draft: Option<&'a Draft>,
    cause: Option<&'a str>,
    /// Why the caller cannot send it.
    closed: Option<String>,
}

impl<'a> Form<'a> {
    pub fn new(url: String, action: Action, id: String, draft: Option<&'a Draft>) -> Self {
        let draft = draft.filter(|draft| draft.action == action && draft.fields.get("id") == id);
        Self { url, action, id, hidden: Vec::new(), draft, cause: draft.and_then(Draft::cause), closed: None }
    }

    /// The same form and draft, sent for another item.
    pub fn for_item(self, id: &str) -> Self {
        Self { id: id.into(), ..self }
    }

    pub fn closed(self, why: String) -> Self {
        Self { closed: Some(why), ..self }
    }

    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.hidden.push((name, value.to_string()));
        self
    }

    /// What the field held when the form was sent, or else `saved`.
    pub fn value(&self, name: &str, saved: &str) -> String {
        self.draft.map_or(saved, |draft| draft.fields.get(name)).to_owned()
    }

    pub fn input(&self, label: &'static str, name: &'static str, saved: &str, example: &'static str) -> AnyView {
        let value = self.value(name, saved);
        view! {
            <label>
                <span>{label}</span>
                <input name=name value=value placeholder=example autocomplete="off" />
            </label>
        }
        .into_any()
    }

    /// What was typed is never sent back.
    pub fn secret(&self, label: &'static str, name: &'static str) -> AnyView {
        view! { <label><span>{label}</span><input type="password" name=name autocomplete="off" /></label> }.into_any()
    }

    /// `purpose` tells a password manager whether to fill it in or to suggest one.
    pub fn password(&self, label: &'static str, name: &'static str, purpose: &'static str) -> AnyView {
        view! { <label><span>{label}</span><input type="password" name=name autocomplete=purpose required /></label> }
            .into_any()
    }

    pub fn email(&self, purpose: &'static str) -> AnyView {
        let value = self.value("email", "");
        view! { <label><span>"Email"</span><input type="email" name="email" value=value autocomplete=purpose required /></label> }.into_any()
    }

    pub fn textarea(&self, label: &'static str, name: &'static str, saved: &str) -> AnyView {
        self.multiline(label, name, saved, false)
    }

    pub fn source(&self, label: &'static str, name: &'static str, saved: &str) -> AnyView {
        self.multiline(label, name, saved, true)
    }

    fn multiline(&self, label: &'static str, name: &'static str, saved: &str, is_source: bool) -> AnyView {
        let value = self.value(name, saved);
        view! {
            <label>
                <span>{label}</span>
                <textarea
                    name=name
                    aria-label=label
                    class:source=is_source
                    spellcheck=is_source.then_some("false")
                    rows=value.lines().count().max(1) + 1
                    inner_html=textarea_html(&value)
                ></textarea>
            </label>
        }
        .into_any()
    }

    pub fn is_checked(&self, name: &str, value: &str) -> bool {
        self.draft.is_some_and(|draft| draft.fields.all(name).any(|checked| checked == value))
    }

    /// Fields one under another, and a button.
    pub fn stacked(&self, fields: Vec<AnyView>, submit: &'static str) -> AnyView {
        self.view("stack tight", view! { {fields}<div class="actions"><button>{submit}</button></div> }.into_any())
    }

    /// Folded away until it is wanted, or has come back.
    pub fn folded(&self, summary: &str, fields: Vec<AnyView>, submit: &'static str) -> AnyView {
        if self.closed.is_some() && self.draft.is_none() {
            return ().into_any();
        }
        disclosure(summary, self.draft.is_some(), padded(self.stacked(fields, submit)))
    }

    /// A field and its button on one line.
    pub fn inline(&self, field: AnyView, submit: &'static str) -> AnyView {
        self.view("inline", view! { {field}<button>{submit}</button> }.into_any())
    }

    pub fn only_button(&self, label: &str, class: &'static str) -> AnyView {
        self.view("actions", view! { <button class=class>{label.to_owned()}</button> }.into_any())
    }

    pub fn view(&self, class: &'static str, body: AnyView) -> AnyView {
        self.element(None, class, body)
    }

    /// For a form that an island looks for.
    pub fn with_id(&self, id: &'static str, body: AnyView) -> AnyView {
        self.element(Some(id), "stack", body)
    }

    fn element(&self, id: Option<&'static str>, class: &'static str, body: AnyView) -> AnyView {
        let fields = [("action", self.action.name()), ("id", self.id.clone())].into_iter().chain(self.hidden.clone());
        let body = match &self.closed {
            Some(why) => view! { <fieldset class="closed" disabled title=why.clone()>{body}</fieldset> }.into_any(),
            None => body,
        };
        let has_files = matches!(self.action, Action::Upload | Action::Import | Action::ImportGlossary);
        view! {
            <form id=id class=class method="post" action=self.url.clone() enctype=has_files.then_some("multipart/form-data")>
                {each(fields, |(name, value)| view! { <input type="hidden" name=name value=value /> }.into_any())}
                {self.cause.map(refusal)}
                {body}
            </form>
        }
        .into_any()
    }
}

pub fn file_input(label: &'static str, multiple: bool) -> AnyView {
    view! { <input type="file" name="file" aria-label=label multiple=multiple required /> }.into_any()
}

/// A browser takes files that are dropped on a file input, so a large one needs no script.
pub fn drop_zone(label: &'static str, hint: &'static str) -> AnyView {
    view! { <label class="drop"><span>{hint}</span>{file_input(label, true)}</label> }.into_any()
}

/// It takes the focus, which also scrolls it into view.
pub fn refusal(cause: &str) -> AnyView {
    let message = callout(Tone::Bad, "Nothing was changed", cause);
    view! { <div class="refusal" role="alert" tabindex="-1" autofocus>{message}</div> }.into_any()
}
