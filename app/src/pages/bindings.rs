//! Bindings and their drivers: how each rule meets the code, or why it does not.

use leptos::prelude::*;
use proviso_domain::{Binding, BindingId, DriverBody, Item, Link, RuleId, Trial};

use crate::parts::{Tone, count, mono, table, text};
use crate::ui::code::{code, function};
use crate::ui::list::{Entry, List};
use crate::ui::review::{certainty, review_heading, state_badge};
use crate::ui::{callout, disclosure, each, key, needs_a_run, note, padded, panel, rows, section, side_by_side, small};
use crate::{Action, Outcome, Page, Screen};

const PRIMER: &str = r#"driver(guests: list of (age: int), isDown: bool) observes int or refusal
let saved: list of Booking
let store = fake Store {              # other methods return empty values
  Save(booking) {
    if isDown { fail "store is down" }
    saved += booking
  }
}
let desk = must NewDesk(store)        # a refusal here is a failed set-up
for i, guest in guests {
  try desk.Book("guest" + i, guest.age)   # a refusal here is passed over
}
desk.Close()                          # a refusal here is observed
observe len(saved)

# In place of steps: a line that says `source`, and then source text."#;

/// `text` and `driver` are the selected binding as a person edits it.
pub fn bindings(page: &Page, selected: Option<&BindingId>, text: &str, driver: &str) -> AnyView {
    let snapshot = &page.snapshot;
    let knowledge = &snapshot.knowledge;
    if selected.is_none() && snapshot.reported_run().is_none() {
        return needs_a_run(
            page,
            "No bindings yet",
            "A run finds the functions that implement each rule, and how to call them.",
        );
    }
    let bound = knowledge.bindings.iter().map(|binding| (&binding.rule, Some(binding)));
    let items = Vec::from_iter(bound.chain(snapshot.unbound_rules().into_iter().map(|rule| (&rule.id, None))));
    let entry = |&(rule, binding): &(&RuleId, Option<&Binding>)| match binding {
        Some(it) => {
            let sure =
                certainty(page, &Item::Binding(it.id.clone()), &it.review).map(|it| format!("{} · ", it.level.label()));
            let detail = format!("{}{}", sure.unwrap_or_default(), it.driver.function);
            Entry::reviewed(Screen::Bindings(Some(it.id.clone())), snapshot.rule_name(rule), detail, &it.review)
        }
        None => {
            let obstacle =
                snapshot.report.links.iter().filter(|link| link.rule == *rule).find_map(|link| link.obstacle.clone());
            Entry {
                screen: Screen::Rules(Some(rule.clone())),
                group: "Rules without a binding".into(),
                title: snapshot.rule_name(rule),
                detail: obstacle.unwrap_or_else(|| "no function found".into()),
                state: (Tone::Warn, "not bound".into()),
            }
        }
    };
    let detail = match selected.map(|id| snapshot.binding(id)) {
        Some(Some(binding)) => detail(page, binding, text, driver),
        Some(None) => vec![page.missing("binding")],
        None => vec![note("The run bound no rule to a function. Open a rule to see why, and to link it yourself.")],
    };
    let selected = knowledge.bindings.iter().position(|it| Some(&it.id) == selected);
    List { noun: "Bindings", items: &items, selected, entry: &entry }.beside(page, detail)
}

fn detail(page: &Page, binding: &Binding, saved: &str, driver: &str) -> Vec<AnyView> {
    let snapshot = &page.snapshot;
    let result = snapshot.binding_result(&binding.id);
    let form = page.form(Action::EditBinding, &binding.id);
    let trial =
        form.draft.and_then(|draft| if let Outcome::Tried(trial) = &draft.outcome { Some(trial) } else { None });
    let source = trial.map(|it| &it.driver_source).or(result.map(|it| &it.driver_source));
    // The server replaces the driver only if it comes back different from how it was shown.
    let shown = form.value("shown", driver);
    let form = form.with("shown", shown);
    let fields = view! {
        {form.source("The rule's words, and what each is in the code", "text", saved)}
        {form.source("Driver", "driver", driver)}
        {disclosure("How to write a driver", false, padded(code(PRIMER)))}
        <div class="actions">
            <button name="intent" value="try" data-key="t">"Try it"{key("t")}</button>
            <button>"Save binding"</button>
        </div>
    };

    let rule = page.link(Screen::Rules(Some(binding.rule.clone())), snapshot.rule_name(&binding.rule));
    let unbound = trial.map(|it| &it.unbound).or(result.map(|it| &it.unbound));
    let unbound = unbound.map(|words| words.join(", ")).filter(|words| !words.is_empty());
    let is_plan = matches!(binding.driver.body, DriverBody::Plan(_));
    let driver =
        source.filter(|source| is_plan && !source.is_empty()).map(|source| panel("As source text", (), code(source)));
    vec![
        review_heading(page, &binding.driver.function, Item::Binding(binding.id.clone()), &binding.review, rule),
        result
            .and_then(|it| it.problem.as_ref())
            .map(|problem| callout(Tone::Bad, "It gave no test", problem))
            .into_any(),
        unbound.map(|words| callout(Tone::Warn, "These words meet nothing in the code", &words)).into_any(),
        side_by_side(
            view! { {form.view("stack tight", fields.into_any())}{trial.map(observed)} }.into_any(),
            view! { {driver}{function(page, &binding.driver.function)} }.into_any(),
        ),
        fixture(page, binding.driver.function.package()),
        unnoticed(page, binding).into_any(),
    ]
}

fn fixture(page: &Page, package: &str) -> AnyView {
    let (form, saved) = (page.form(Action::WriteFixture, package), page.snapshot.knowledge.fixture(package));
    let fields = vec![
        note(
            "Steps that any driver of this package takes with the line “use fixture”. Saving changes all that do, or none.",
        ),
        form.source("Fixture", "steps", saved.map_or("", |it| &it.steps)),
    ];
    form.folded(
        &format!("{} fixture of {package}", if saved.is_some() { "The" } else { "Write a" }),
        fields,
        "Save fixture",
    )
}

/// What the last strength check changed without any test failing.
fn unnoticed(page: &Page, binding: &Binding) -> Option<AnyView> {
    let own = page.snapshot.report.mutants.iter().filter(|it| it.function == binding.driver.function);
    let rows = Vec::from_iter(
        own.filter(|it| it.noticed_by.is_empty())
            .map(|it| vec![mono(format!("{}:{}", it.file, it.line)), mono(&it.before), mono(&it.after)]),
    );
    (!rows.is_empty())
        .then(|| section("Changes that no test noticed", table(&["Where", "The code", "Changed to"], rows)))
}

/// No expected value is shown: a binding is judged by its meaning, not by whether the code then agrees.
fn observed(trial: &Trial) -> AnyView {
    let calls = trial.calls.iter().map(|call| {
        vec![view! { {call.inputs.clone()}<small>{mono(&call.arguments)}</small> }.into_any(), mono(&call.observed)]
    });
    let body = match &trial.problem {
        Some(problem) => padded(callout(Tone::Bad, "It did not run", problem)),
        None => table(&["Inputs", "Observed"], calls.collect()),
    };
    panel("What it observes", text(format!("{}; nothing saved", count(trial.calls.len(), "call"))), body)
}

/// The functions that a rule is bound to, those that it might be, and a form to link another.
pub(super) fn links(page: &Page, rule: &RuleId) -> AnyView {
    let snapshot = &page.snapshot;
    if snapshot.repositories.is_empty() {
        return ().into_any();
    }
    let bindings = snapshot.bindings_of(rule);
    let bound = bindings.iter().map(|binding| {
        let href = page.href(&Screen::Bindings(Some(binding.id.clone())));
        view! { <a class="grow covers" href=href>{mono(&binding.driver.function)}</a>{state_badge(&binding.review)} }
            .into_any()
    });
    let is_open = |link: &&Link| link.rule == *rule && !bindings.iter().any(|it| it.driver.function == link.function);
    let candidates = snapshot.report.links.iter().filter(is_open).map(|link| {
        let why = each(link.obstacle.iter().chain([&link.reason]), small);
        if link.function.as_str().is_empty() {
            return view! { <div class="grow">"No function"{why}</div> }.into_any();
        }
        let form = page.form(Action::Link, &link.function).with("rule", rule).with("function", &link.function);
        view! { <div class="grow">{mono(&link.function)}{why}</div>{form.only_button("Link anyway", "small")} }
            .into_any()
    });
    let listed = Vec::from_iter(bound.chain(candidates));
    let form = page.form(Action::Link, "").with("rule", rule);
    let body = view! {
        {(!listed.is_empty()).then(|| view! { <div class="panel">{rows(listed)}</div> })}
        {form.inline(form.input("Link it to a function", "function", "", "package.Function"), "Link")}
    };
    section("Functions", body.into_any())
}
