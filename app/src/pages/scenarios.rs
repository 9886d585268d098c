//! Scenarios: one behaviour of one focal function each.

use leptos::prelude::*;
use proviso_domain::{ConstraintKind, FunctionId, Item, Scenario, ScenarioId, Template};

use crate::parts::{Tone, badge, text};
use crate::ui::list::{Entry, List};
use crate::ui::review::{requirement_quote, review_heading};
use crate::ui::{case_table, each, facts, needs_a_run, section, verdict};
use crate::{Action, Page, Screen};

pub fn scenarios(page: &Page, selected: Option<&ScenarioId>) -> AnyView {
    let snapshot = &page.snapshot;
    let knowledge = &snapshot.knowledge;
    let Some(selected) = selected else {
        return needs_a_run(
            page,
            "No scenarios yet",
            "A run binds each rule to the code, and writes a scenario for each row.",
        );
    };
    let entry = |it: &Scenario| {
        let verdict = snapshot.scenario_result(&it.id).map_or("not run yet", |result| result.verdict.label());
        Entry {
            group: function_of(page, it),
            ..Entry::reviewed(Screen::Scenarios(Some(it.id.clone())), &it.name, verdict, &it.review)
        }
    };
    let items = &knowledge.scenarios;
    let selected = items.iter().position(|it| it.id == *selected);
    let detail = selected.map_or_else(|| vec![page.missing("scenario")], |at| detail(page, &items[at]));
    List { noun: "Scenarios", items, selected, entry: &entry }.beside(page, detail)
}

pub(super) fn function_of(page: &Page, scenario: &Scenario) -> String {
    focal(page, scenario).map(ToString::to_string).unwrap_or_default()
}

pub(super) fn focal<'p>(page: &'p Page, scenario: &Scenario) -> Option<&'p FunctionId> {
    let bound = page.snapshot.binding(&scenario.binding).map(|binding| &binding.driver.function);
    bound.or_else(|| Some(&template_of(page, scenario)?.function))
}

pub(super) fn template_of<'p>(page: &'p Page, scenario: &Scenario) -> Option<&'p Template> {
    page.snapshot.knowledge.template(&scenario.growth.as_ref()?.template)
}

fn detail(page: &Page, scenario: &Scenario) -> Vec<AnyView> {
    let snapshot = &page.snapshot;
    let id = &scenario.id;
    let result = snapshot.scenario_result(id);
    let binding = page.snapshot.binding(&scenario.binding);
    let functionality = scenario.functionality.as_ref().and_then(|id| page.snapshot.functionality(id));
    let requirement = scenario.requirement.as_ref().and_then(|id| page.snapshot.requirement(id));

    let paragraphs =
        |lines: &[String]| (!lines.is_empty()).then(|| each(lines, |it| view! { <p>{it.clone()}</p> }.into_any()));
    let constraints = each(&scenario.constraints, |constraint| {
        let kind = match constraint.kind {
            ConstraintKind::Parameter => "parameter",
            ConstraintKind::Result => "result",
        };
        view! { <p>{badge(Tone::Neutral, kind)}" "{constraint.description.clone()}</p> }.into_any()
    });
    let rule = binding.map(|it| (it.rule.clone(), format!("{}, row {}", snapshot.rule_name(&it.rule), scenario.row)));
    let about = facts(vec![
        ("Preconditions", paragraphs(&scenario.preconditions)),
        ("Action", Some(text(&scenario.action))),
        ("Expected outcome", Some(text(&scenario.expected_outcome))),
        ("Constraints", (!scenario.constraints.is_empty()).then_some(constraints)),
        ("Extra cases", paragraphs(&scenario.extra_cases)),
        ("Suspected by the model", paragraphs(&scenario.suspected_cases)),
        ("Found to depart", paragraphs(&scenario.found_cases)),
        (
            "Grown from",
            template_of(page, scenario).map(|it| page.link(Screen::Templates(Some(it.id.clone())), &it.test.name)),
        ),
        ("Oracle", Some(page.link(Screen::Oracles(Some(id.clone())), scenario.chosen_oracle().to_string()))),
        ("Rule", rule.map(|(id, name)| page.link(Screen::Rules(Some(id)), name))),
        ("Binding", binding.map(|it| page.link(Screen::Bindings(Some(it.id.clone())), &it.driver.function))),
        ("Functionality", functionality.map(|it| page.link(Screen::Functionalities(Some(it.id.clone())), &it.name))),
    ]);
    let outcome = result.map(|result| verdict(result.verdict)).into_any();
    vec![
        review_heading(page, &scenario.name, Item::Scenario(id.clone()), &scenario.review, outcome),
        requirement.map(|it| requirement_quote(page, it)).into_any(),
        about,
        edit(page, scenario),
        result.map(|result| section("Cases in the last run", case_table(&result.cases))).into_any(),
    ]
}

fn edit(page: &Page, scenario: &Scenario) -> AnyView {
    let form = page.form(Action::EditScenario, &scenario.id);
    let mut fields = vec![
        form.input("Name", "name", &scenario.name, ""),
        form.textarea("Preconditions, one on each line", "preconditions", &scenario.preconditions.join("\n")),
        form.input("Action", "step", &scenario.action, ""),
        form.input(
            "Expected outcome, in words (the oracle sets what the test asserts)",
            "outcome",
            &scenario.expected_outcome,
            "",
        ),
        form.source(
            "Extra cases, one on each line, written like the inputs below",
            "cases",
            &scenario.extra_cases.join("\n"),
        ),
    ];
    // More cases of a grown scenario are instances of its template.
    fields.truncate(fields.len() - usize::from(scenario.growth.is_some()));
    form.folded("Edit", fields, "Save")
}
