//! The rule editor: one form with two tabs, a table and the text, above the cases that follow.

mod fields;
mod rows;
mod variables;

pub use fields::{EditorIntent, read_grid};
use leptos::prelude::*;
use proviso_domain::{RequirementId, RuleId, RulePreview};
use proviso_records::{Origin, Sheet, Spot};

use super::rules::consequences;
use crate::islands::LiveForm;
use crate::parts::{Tone, badge, count, mono, table, text, textarea_html};
use crate::ui::diagram::diagram;
use crate::ui::review::requirement_quote;
use crate::ui::{column, disclosure, each, heading, note, section};
use crate::{Action, Page, Screen};

const SYNTAX: [(&str, &str); 12] = [
    ("rule Late fee", "Its name"),
    ("after Rent a locker", "A rule whose action comes first"),
    ("inputs plan: basic | premium, delay: duration in days", "Each input, with its type or its choices"),
    ("inputs bags: list of (weight: number of kg)", "Up to three records"),
    ("output fee: money in $", "What the rule decides"),
    ("let load = sum of bags.weight", "A derived value"),
    ("given load > 0 kg", "What holds in every case"),
    ("a: when delay > 3 days then fee = $5  # FR-12", "A row, and the requirement that it cites"),
    ("b: when plan is premium then fee = $0, overrides a  # FR-13", "A row that wins where both apply"),
    ("formerly when delay > 3 days then fee = $4  # FR-9", "An older reading of the row above, offered as an oracle"),
    ("states free | taken", "In place of the output, for a state machine"),
    ("c: free -> taken on lock when paid  # FR-4", "A move from one state to another"),
];

pub struct Editor {
    pub tab: Tab,
    /// The error is the mistake in the text, which a table shows for itself.
    pub preview: Result<RulePreview, String>,
}

pub enum Tab {
    Table(Box<Sheet>),
    Text(String),
}

pub fn edit_rule(page: &Page, id: &RuleId, editor: &Editor) -> AnyView {
    let is_gone = page.snapshot.rule(id).is_none();
    if is_gone && page.draft.is_none() {
        return column(vec![page.missing("rule")]);
    }
    let mut form = page.form(Action::WriteRule, page.draft.as_ref().map_or(id.as_str(), |it| it.fields.get("id")));
    let mut explanation = "Change it from the documents alone, without looking at the code.";
    if is_gone {
        form = form.for_item("");
        explanation = "A later analysis has replaced this rule. Saving adds yours as a new one.";
    }
    let cancel = Screen::Rules(Some(id.clone()).filter(|_| !is_gone));
    frame(vec![heading("Edit rule", note(explanation), ()), form.with_id("editor", body(page, editor, cancel, false))])
}

pub fn new_rule(page: &Page, id: &RequirementId, editor: &Editor) -> AnyView {
    let Some(requirement) = page.snapshot.requirement(id) else {
        return column(vec![page.missing("requirement")]);
    };
    let body = body(page, editor, Screen::Requirement(id.clone()), true);
    frame(vec![
        heading("New rule", note("Write it from the documents alone, without looking at the code."), ()),
        requirement_quote(page, requirement),
        page.form(Action::WriteRule, "").with_id("editor", body),
    ])
}

fn frame(body: Vec<AnyView>) -> AnyView {
    view! { <div class="pane"><div class="detail stack">{body}</div></div><LiveForm /> }.into_any()
}

fn body(page: &Page, editor: &Editor, cancel: Screen, is_new: bool) -> AnyView {
    let (is_table, inside) = match &editor.tab {
        Tab::Table(sheet) => (true, as_table(page, sheet)),
        Tab::Text(text) => (false, as_text(text, editor.preview.as_ref().err())),
    };
    let tab = |label: &'static str, intent: EditorIntent, is_current: bool| {
        let pressed = is_current.to_string();
        view! { <button class="redraws" name="intent" value=intent.value() aria-pressed=pressed>{label}</button> }
    };
    let preview = editor.preview.as_ref().ok();
    let is_machine = matches!(&editor.tab, Tab::Table(sheet) if sheet.grid.is_machine());
    let restart = (is_new && is_table && !is_machine)
        .then(|| button("Start again as a state machine", EditorIntent::StartMachine, "small quiet"));
    view! {
        // Enter presses a form's first button, which must neither save nor change the tab.
        <button class="redraws unseen" name="intent" value=EditorIntent::Preview.value() tabindex="-1" aria-hidden="true"></button>
        <input type="hidden" name="tab" value=if is_table { "table" } else { "text" } />
        <div class="actions">
            <div class="switch" role="group" aria-label="Edit as">
                {tab("Table", EditorIntent::AsTable, is_table)}
                {tab("Text", EditorIntent::AsText, !is_table)}
            </div>
            {restart}
        </div>
        {inside}
        <div class="actions pinned">
            <button class="primary">"Save rule"</button>
            {button("Update cases", EditorIntent::Preview, "without-islands")}
            {page.link_button(cancel, "Cancel", "")}
            <span id="summary" class="live actions">{summary(editor)}</span>
            <span class="when-unreachable">"The server did not answer, so the cases are not up to date."</span>
        </div>
        <div id="preview" class=if preview.is_some() { "live stack" } else { "live stack faded" }>
            {preview.and_then(|it| it.rule.machine.as_ref()).map(diagram)}
            {preview.map(consequences)}
        </div>
    }
    .into_any()
}

/// The cases are often below the fold, and this is always in sight.
fn summary(editor: &Editor) -> AnyView {
    match (&editor.preview, &editor.tab) {
        (Ok(RulePreview { cases, questions, .. }), _) => {
            let open = (!questions.is_empty()).then(|| badge(Tone::Warn, format!("{} left open", questions.len())));
            view! { <a href="#preview">{count(cases.len(), "case")}</a>{open} }.into_any()
        }
        (Err(_), Tab::Table(sheet)) => badge(Tone::Bad, count(sheet.mistakes.len(), "mistake")),
        (Err(_), Tab::Text(_)) => badge(Tone::Bad, "a mistake"),
    }
}

fn as_table(page: &Page, sheet: &Sheet) -> AnyView {
    let kept = (!sheet.kept.is_empty()).then(|| {
        let lines = view! {
            <pre class="command">{sheet.kept.join("\n")}</pre>
            {note("These lines stay as they are. Change them on the Text tab.")}
        };
        section("Also in this rule", lines.into_any())
    });
    view! {
        {origin("rule", &sheet.grid.origin)}
        <label class="rule-name">
            <span>"Name"</span>
            <input name="name" value=sheet.grid.name.clone() aria-label="Name" autocomplete="off" />
            {mistake(sheet, Spot::Name)}
        </label>
        {variables::variables(sheet)}
        {kept}
        {section("Rows", rows::rows(page, sheet))}
        {mistake(sheet, Spot::Rule)}
    }
    .into_any()
}

fn as_text(source: &str, problem: Option<&String>) -> AnyView {
    let syntax = SYNTAX.iter().map(|(example, meaning)| vec![mono(example), text(meaning)]);
    view! {
        <textarea
            name="text"
            class="source wraps"
            aria-label="Rule text"
            spellcheck="false"
            rows=source.lines().count().max(4) + 2
            inner_html=textarea_html(source)
        ></textarea>
        <div id="problem" class="live" aria-live="polite">
            {problem.map(|problem| view! { <pre class="callout bad">{problem.clone()}</pre> })}
        </div>
        {disclosure("How to write a rule", false, table(&["Line", "Says"], syntax.collect()))}
    }
    .into_any()
}

fn button(label: &'static str, intent: EditorIntent, class: &str) -> AnyView {
    view! { <button class=format!("redraws {class}") name="intent" value=intent.value()>{label}</button> }.into_any()
}

fn icon_button(label: String, path: &'static str, intent: EditorIntent) -> AnyView {
    view! {
        <button class="redraws small quiet" name="intent" value=intent.value() title=label.clone() aria-label=label>
            {crate::ui::icon::icon(path)}
        </button>
    }
    .into_any()
}

/// It is there even when empty, for the island to fill.
fn mistake(sheet: &Sheet, spot: Spot) -> AnyView {
    let id = format!("{spot:?}").replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let message = sheet.mistakes.get(&spot).map(|message| {
        each(message.split('`').enumerate(), |(at, piece)| if at % 2 == 1 { mono(piece) } else { text(piece) })
    });
    view! { <small id=id class="live mistake" aria-live="polite">{message}</small> }.into_any()
}

/// Each choice is a value and its label.
fn options(choices: impl IntoIterator<Item = (String, String)>, chosen: &str) -> AnyView {
    each(choices, |(value, label)| {
        let selected = value == chosen;
        view! { <option value=value selected=selected>{label}</option> }.into_any()
    })
}

fn field(name: String, label: String, value: &str, example: &str, class: &'static str) -> AnyView {
    let (value, example) = (value.to_owned(), example.to_owned());
    view! { <input class=class name=name aria-label=label value=value placeholder=example autocomplete="off" /> }
        .into_any()
}

fn origin(prefix: &str, origin: &Origin) -> AnyView {
    vec![hidden(format!("{prefix}.origin"), &origin.text), hidden(format!("{prefix}.digest"), &origin.digest)]
        .into_any()
}

fn hidden(name: String, value: &str) -> AnyView {
    view! { <input type="hidden" name=name value=value.to_owned() /> }.into_any()
}
