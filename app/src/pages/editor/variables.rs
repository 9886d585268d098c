//! The table editor's inputs and output: a name, a type, and what the type needs.

use leptos::prelude::*;
use proviso_records::{GridChange, Kind, Name, Owner, Sheet, Spot, Variable};

use super::fields::{variable_prefix, word};
use super::{EditorIntent, button, field, hidden, icon_button, mistake, options};
use crate::ui::{each, icon};

const KINDS: [(Kind, &str); 13] = [
    (Kind::YesNo, "Yes or no"),
    (Kind::Choice, "One of a list"),
    (Kind::Money, "Money"),
    (Kind::Percentage, "Percentage"),
    (Kind::Number, "Number"),
    (Kind::Days, "Days"),
    (Kind::Hours, "Hours"),
    (Kind::Minutes, "Minutes"),
    (Kind::Seconds, "Seconds"),
    (Kind::TimeOfDay, "Time of day"),
    (Kind::Date, "Date"),
    (Kind::DateAndTime, "Date and time"),
    (Kind::Text, "Text"),
];
const INPUT_KINDS: [(Kind, &str); 2] = [(Kind::List, "List of records"), (Kind::History, "Earlier events")];
const OUTPUT_KINDS: [(Kind, &str); 2] = [(Kind::Verdict, "Accepted or rejected"), (Kind::Any, "Only compared")];

pub fn variables(sheet: &Sheet) -> AnyView {
    let grid = &sheet.grid;
    let inputs = each(grid.inputs.iter().enumerate(), |(at, input)| variable(sheet, Owner::Input(at), input));
    let blank = variable(sheet, Owner::Input(grid.inputs.len()), &Variable::default());
    view! {
        <div class="variables">
            <h3>"Inputs"</h3>
            <div>{inputs}{blank}</div>
            <h3>{if grid.is_machine() { "States" } else { "Output" }}</h3>
            {variable(sheet, Owner::Output, &grid.output)}
        </div>
    }
    .into_any()
}

fn variable(sheet: &Sheet, owner: Owner, variable: &Variable) -> AnyView {
    let prefix = variable_prefix(owner);
    let named = |name: &str| format!("{prefix}.{name}");
    let is_blank = owner == Owner::Input(sheet.grid.inputs.len());
    let (title, own_kinds) = match owner {
        _ if is_blank => ("new input".to_owned(), INPUT_KINDS),
        Owner::Input(at) => (format!("input {}", at + 1), INPUT_KINDS),
        Owner::Output => ("output".to_owned(), OUTPUT_KINDS),
    };
    let head = if variable.kind == Kind::States {
        vec![hidden(named("name"), &variable.name.typed), hidden(named("kind"), &word(Kind::States))].into_any()
    } else {
        let kinds = KINDS.into_iter().chain(own_kinds).map(|(kind, label)| (word(kind), label.to_owned()));
        view! {
            <input
                class="name"
                name=named("name")
                aria-label=format!("Name of {title}")
                value=variable.name.typed.clone()
                placeholder=is_blank.then_some("Another input")
                autocomplete="off"
                autofocus=sheet.focus == Some(Spot::Variable(owner))
            />
            <select class=if is_blank { "kind" } else { "kind redraws" } name=named("kind") aria-label=format!("Type of {title}")>
                {options(kinds, &word(variable.kind))}
            </select>
        }
        .into_any()
    };
    let remove = match owner {
        Owner::Input(at) if !is_blank => {
            icon_button(format!("Remove {title}"), icon::REMOVE, EditorIntent::Change(GridChange::RemoveInput(at)))
        }
        _ => ().into_any(),
    };
    let fields = "weight: number of kg, fragile: yes/no";
    view! {
        <div class="declaration">
            {hidden(named("known"), &variable.name.known)}
            {head}
            {remove}
            {field(named("currency"), format!("Currency of {title}"), &variable.currency, "$", "currency")}
            {field(named("unit"), format!("Unit of {title}"), &variable.unit, "unit, if any", "unit")}
            {field(named("fields"), format!("Fields of {title}"), &variable.fields, fields, "fields")}
            {if is_blank { button("Add input", EditorIntent::Preview, "") } else { members(sheet, owner, variable, &title) }}
            {mistake(sheet, Spot::Variable(owner))}
        </div>
    }
    .into_any()
}

fn members(sheet: &Sheet, owner: Owner, variable: &Variable, title: &str) -> AnyView {
    let noun = if variable.kind == Kind::States { "State" } else { "Member" };
    let blank = Name::default();
    let members = each(variable.members.iter().chain([&blank]).enumerate(), |(at, member)| {
        let prefix = format!("{}.member{at}", variable_prefix(owner));
        let is_blank = at == variable.members.len();
        let (label, action) = if is_blank {
            let add = icon_button(format!("Add to {title}"), icon::ADD, EditorIntent::Preview);
            (format!("New {} of {title}", noun.to_lowercase()), add)
        } else {
            let remove = EditorIntent::Change(GridChange::RemoveMember(owner, at));
            (
                format!("{noun} {} of {title}", at + 1),
                icon_button(format!("Remove {}", member.typed), icon::REMOVE, remove),
            )
        };
        view! {
            <span class="member">
                {hidden(format!("{prefix}.known"), &member.known)}
                <input
                    name=format!("{prefix}.name")
                    aria-label=label
                    value=member.typed.clone()
                    placeholder=is_blank.then_some("another")
                    size="10"
                    autocomplete="off"
                    autofocus=is_blank && sheet.focus == Some(Spot::Members(owner))
                />
                {action}
            </span>
        }
        .into_any()
    });
    view! { <span class="members">{members}</span> }.into_any()
}
