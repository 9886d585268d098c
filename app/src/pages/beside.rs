//! A document beside what was read from it. A click on either side brings the other to the same place.

use leptos::prelude::*;
use proviso_domain::{Requirement, RowView, Rule};
use proviso_records::Duty;

use super::documents::look;
use crate::islands::InStep;
use crate::parts::{Tone, badge};
use crate::ui::document::{Part, anchor, item_anchor, marked};
use crate::ui::review::state_badge;
use crate::ui::{each, note, small};
use crate::{Action, Page, Screen};

pub fn beside(page: &Page, part: &Part<'_>) -> AnyView {
    let snapshot = &page.snapshot;
    let requirements = snapshot.requirements_in(&part.document.name, &part.passages);
    let home = |it: &Requirement| snapshot.functionality_of(&it.id);
    let groups = each(requirements.chunk_by(|a, b| home(a).map(|it| &it.id) == home(b).map(|it| &it.id)), |group| {
        let title = home(group[0]).map(|it| page.link(Screen::Functionalities(Some(it.id.clone())), &it.name));
        view! { <section class="panel"><header><h3>{title}</h3></header><ul class="rows">{each(group, |it| item(page, it))}</ul></section> }
            .into_any()
    });
    let form = page.form(Action::Bulk, "").with("kind", "requirement");
    let bar = page.may(Duty::Curate).then(|| {
        view! {
            <div class="bulk">
                <span class="muted grow">"Those that you tick"</span>
                <button name="intent" value="rejected">"Reject"</button>
                <button name="intent" value="approved" class="primary">"Approve"</button>
            </div>
        }
    });
    let nothing = requirements.is_empty().then(|| note("No requirement was found in this part."));
    view! {
        <div class="beside">
            <div class="pane" tabindex="0"><div class="detail">{marked(page, part, look)}</div></div>
            <div class="pane">{form.view("detail stack tight", view! { {bar}{groups}{nothing} }.into_any())}</div>
        </div>
        <InStep />
    }
    .into_any()
}

fn item(page: &Page, requirement: &Requirement) -> AnyView {
    let id = &requirement.id;
    let rules = page.snapshot.rules_citing(std::slice::from_ref(id));
    let rows = each(rules.iter().filter(|rule| !rule.review.is_rejected()), |rule: &&Rule| {
        let rows = page.snapshot.rules[&rule.id].rows.iter().filter(|row| row.cites.contains(id));
        let said = |row: &RowView| format!("{} → {}", row.when, row.then);
        small(Vec::from_iter(rows.map(said)).join("; "))
    });
    let label = format!("Choose {id}");
    let tick = page
        .may(Duty::Curate)
        .then(|| view! { <input type="checkbox" name="item" value=id.to_string() aria-label=label /> });
    let state = match requirement.review.label() {
        "proposed" => rules.is_empty().then(|| badge(Tone::Neutral, "no rule")),
        _ => Some(state_badge(&requirement.review)),
    };
    view! {
        <li id=item_anchor(id)>
            {tick}
            <div class="grow"><a class="twin" href=format!("#{}", anchor(id))>{requirement.quote.clone()}</a>{rows}</div>
            {state}
            <a class="id" href=page.href(&Screen::Requirement(id.clone()))>{id.to_string()}</a>
        </li>
    }
    .into_any()
}
