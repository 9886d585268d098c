//! Templates: an existing test, the places at which it varies, and the scenarios that grew from it.

use leptos::prelude::*;
use proviso_domain::{Item, Scenario, Template, TemplateId, TemplateResult};

use crate::parts::{count, mono, table, text};
use crate::ui::code::{code, function};
use crate::ui::list::{Entry, List};
use crate::ui::review::review_heading;
use crate::ui::{column, empty, facts, note, padded, panel, run_watch, section, side_by_side, small, verdict};
use crate::{Action, Page, Screen};

pub fn templates(page: &Page, selected: Option<&TemplateId>) -> AnyView {
    let items = &page.snapshot.knowledge.templates;
    let Some(selected) = selected else {
        let action = match &page.snapshot.active {
            Some(progress) => {
                page.refreshes.set();
                run_watch(page, progress, false)
            }
            None if page.snapshot.repositories.is_empty() => {
                page.link_button(Screen::Overview, "Connect a repository", "primary")
            }
            None => grow(page, None),
        };
        let about =
            "Proviso can grow each existing test into the other scenarios that its author meant. It needs no document.";
        return column(vec![empty("No templates yet", about, action)]);
    };
    let entry = |it: &Template| Entry {
        group: it.test.file.clone(),
        ..Entry::reviewed(
            Screen::Templates(Some(it.id.clone())),
            &it.test.name,
            count(grown(page, it).count(), "scenario"),
            &it.review,
        )
    };
    let selected = items.iter().position(|it| it.id == *selected);
    let detail = selected.map_or_else(|| vec![page.missing("template")], |at| detail(page, &items[at]));
    List { noun: "Templates", items, selected, entry: &entry }.beside(page, detail)
}

/// One test, or all.
fn grow(page: &Page, template: Option<&Template>) -> AnyView {
    let form = page.form(Action::StartRun, template.map_or("all", |it| it.id.as_str())).with("generalize", "yes");
    match template {
        Some(it) => form.with("tests", format!("{}::{}", it.test.file, it.test.name)).only_button("Grow it again", ""),
        None => form.only_button("Grow the existing tests", "primary"),
    }
}

fn grown<'p>(page: &'p Page, template: &'p Template) -> impl Iterator<Item = &'p Scenario> {
    let is_own = |it: &&Scenario| it.growth.as_ref().is_some_and(|growth| growth.template == template.id);
    page.snapshot.knowledge.scenarios.iter().filter(is_own)
}

fn detail(page: &Page, template: &Template) -> Vec<AnyView> {
    let row = |it: &Scenario| {
        let name = it.name.strip_prefix(&format!("{}: ", template.test.name)).unwrap_or(&it.name);
        let adds = it.constraints.first().map(|it| small(&it.description));
        vec![
            view! { {page.link(Screen::Scenarios(Some(it.id.clone())), name)}{adds} }.into_any(),
            mono(&it.expected_outcome),
            page.link(Screen::Oracles(Some(it.id.clone())), it.chosen_oracle().to_string()),
            page.snapshot.scenario_result(&it.id).map(|result| verdict(result.verdict)).into_any(),
        ]
    };
    let rows = Vec::from_iter(grown(page, template).map(row));
    let scenarios = match rows.is_empty() {
        true => note("No instance added anything to the initial test. Give it another point or setting, below."),
        false => table(&["Scenario", "Expects", "Oracle", "Verdict"], rows),
    };
    let form = page.form(Action::EditTemplate, &template.id);
    let field = form.source("Steps, variation points and instances", "text", &template.text);
    let help = note(
        "A «marker» in a step is a point. Under a point, `or` gives another setting and `needs` a setting of another \
         point. An `instance` is always kept, with a `set POINT: SETTING` line for each departure.",
    );
    let result = page.snapshot.report.templates.iter().find(|it| it.template == template.id);
    vec![
        review_heading(
            page,
            &template.test.name,
            Item::Template(template.id.clone()),
            &template.review,
            mono(&template.test.file),
        ),
        side_by_side(panel("Initial test", (), code(&template.source)), function(page, &template.function)),
        result.map(measures).into_any(),
        section("Scenarios", scenarios),
        panel("Template", grow(page, Some(template)), padded(form.stacked(vec![field, help], "Save"))),
    ]
}

fn measures(result: &TemplateResult) -> AnyView {
    let TemplateResult { tried, kept, mutants, noticed_before, noticed_after, .. } = result;
    let coverage = result.coverage.map(|it| {
        let others = count(it.others, "other test");
        text(format!(
            "{:.0}% of the function's {others}; the initial test alone covers {:.0}%",
            it.together * 100.0,
            it.initial * 100.0
        ))
    });
    let exam = result.exam.as_ref().map(|it| {
        let fetched = if it.definitions.is_empty() {
            String::new()
        } else {
            format!(", after reading {}", it.definitions.join(", "))
        };
        text(format!("{} of {} right in {}{fetched}", it.right, it.questions, count(it.rounds, "round")))
    });
    facts(vec![
        ("Instances", Some(text(format!("{kept} kept of {tried} that ran")))),
        (
            "Changes noticed",
            Some(text(format!("{noticed_after} of {mutants}; the initial test alone notices {noticed_before}"))),
        ),
        ("Scenario coverage", coverage),
        ("The model's exam", exam),
    ])
}
