//! The table editor's rows. Every picker's further fields are in the page, and the style sheet shows those that apply.

use std::collections::HashSet;

use leptos::prelude::*;
use proviso_domain::{Requirement, RequirementId};
use proviso_records::{Cell, Column, Comparison, GridChange, GridRow, Kind, Picker, Sheet, Spot, Verb};

use super::fields::{IS, IS_NOT, NONE_OF, ONE_OF, word};
use super::{EditorIntent, button, field, hidden, icon_button, mistake, options, origin};
use crate::Page;
use crate::ui::{each, icon, note, small};

/// Every row repeats the list of sources. Past this many entries in all, it starts with the rule's own sections.
const MAX_SOURCES: usize = 2000;
const QUOTE_CHARS: usize = 200;

/// Each in words for an amount, and for a moment.
const COMPARISONS: [(Comparison, &str, &str); 7] = [
    (Comparison::Less, "less than", "before"),
    (Comparison::AtMost, "at most", "until"),
    (Comparison::Equal, "exactly", "exactly"),
    (Comparison::AtLeast, "at least", "from"),
    (Comparison::Greater, "more than", "after"),
    (Comparison::Unequal, "not", "not"),
    (Comparison::MultipleOf, "a multiple of", ""),
];
const EFFECTS: [(Verb, &str); 5] = [
    (Verb::Rises, "rises by"),
    (Verb::Falls, "falls by"),
    (Verb::AtLeast, "is at least"),
    (Verb::AtMost, "is at most"),
    (Verb::Differs, "differs by"),
];
const RELATIONS: [(Verb, &str); 6] = [
    (Verb::Unchanged, "is unchanged"),
    (Verb::UnchangedBy, "is unchanged by"),
    (Verb::ChangesWith, "changes with"),
    (Verb::AnyOrder, "is the same in any order of"),
    (Verb::AnySplit, "is the same in any split of"),
    (Verb::Repeated, "is the same when repeated"),
];

/// One row, while it is drawn.
struct Line<'a> {
    sheet: &'a Sheet,
    at: usize,
    row: &'a GridRow,
}

pub fn rows(page: &Page, sheet: &Sheet) -> AnyView {
    let grid = &sheet.grid;
    let is_machine = has_moves(sheet);
    let title = |name: &str, about: &str| view! { <th scope="col">{name.to_owned()}{small(about)}</th> }.into_any();
    let columns = sheet.columns.iter().enumerate().map(|(at, column)| title(heading(sheet, at), &column.about));
    let (also, outcome) = if is_machine { ("Condition", "To") } else { ("And also", "Then") };
    let about = if is_machine { "" } else { &grid.output.name.known };
    let titles = arranged(sheet, columns.collect(), title(also, ""), title(outcome, about));

    let (sources, widen) = sources(page, sheet);
    let lines = each(grid.rows.iter().enumerate(), |(at, row)| Line { sheet, at, row }.view(page, &sources));
    let events = sheet.columns.iter().flat_map(|column| match &column.picker {
        Picker::Event(events) => events.as_slice(),
        _ => &[],
    });
    view! {
        {each(&sheet.columns, |column| hidden("column".into(), &column.name))}
        <datalist id="events">{options(events.map(|event| (event.clone(), event.clone())), "")}</datalist>
        <div class="table grid">
            <table>
                <thead><tr><th scope="col">"Row"</th>{titles}<td></td></tr></thead>
                {lines}
            </table>
        </div>
        <div class="actions">
            {button("Add row", EditorIntent::Change(GridChange::AddRow), "")}
            {note("A row without a condition holds where no other row does.")}
            {widen}
        </div>
    }
    .into_any()
}

/// A state machine has no columns for its state and event while its declarations are wrong.
fn has_moves(sheet: &Sheet) -> bool {
    matches!(sheet.columns.get(1), Some(Column { picker: Picker::Event(_), .. }))
}

fn heading(sheet: &Sheet, column: usize) -> &str {
    match column {
        0 if has_moves(sheet) => "From",
        1 if has_moves(sheet) => "Event",
        _ => &sheet.columns[column].name,
    }
}

/// A state machine reads from, event, to, and then its conditions.
fn arranged(sheet: &Sheet, mut cells: Vec<AnyView>, also: AnyView, outcome: AnyView) -> Vec<AnyView> {
    cells.push(also);
    cells.insert(if has_moves(sheet) { 2 } else { cells.len() }, outcome);
    cells
}

/// The requirements to choose from, and a box to tick for the rest, if there are too many.
fn sources<'a>(page: &'a Page, sheet: &Sheet) -> (Vec<&'a Requirement>, Option<AnyView>) {
    let knowledge = &page.snapshot.knowledge;
    let cited: HashSet<_> = sheet.grid.rows.iter().flat_map(|row| &row.cites).collect();
    let mut sources =
        Vec::from_iter(knowledge.requirements.iter().filter(|it| !it.review.is_rejected() || cited.contains(&it.id)));
    if sources.len() * sheet.grid.rows.len() <= MAX_SOURCES {
        return (sources, None);
    }
    let wants_all = page.draft.as_ref().is_some_and(|draft| draft.fields.optional("all-sources").is_some());
    if !wants_all {
        let sections = knowledge.functionalities.iter().map(|it| &it.requirements);
        let near: HashSet<_> = sections.filter(|ids| ids.iter().any(|id| cited.contains(id))).flatten().collect();
        sources.retain(|it| cited.contains(&it.id) || near.contains(&it.id));
    }
    let widen = view! {
        <label class="choice">
            <input class="redraws" type="checkbox" name="all-sources" checked=wants_all />
            "Offer sources from every section"
        </label>
    };
    (sources, Some(widen.into_any()))
}

impl Line<'_> {
    fn named(&self, name: &str) -> String {
        format!("row{}.{name}", self.at)
    }

    fn labelled(&self, what: &str) -> String {
        format!("Row {}, {what}", self.row.label)
    }

    fn select(&self, name: &str, what: &str, class: &'static str, options: AnyView) -> AnyView {
        view! { <select class=class name=self.named(name) aria-label=self.labelled(what)>{options}</select> }.into_any()
    }

    fn field(&self, name: &str, what: &str, value: &str, example: &str, class: &'static str) -> AnyView {
        field(self.named(name), self.labelled(what), value, example, class)
    }

    fn view(&self, page: &Page, sources: &[&Requirement]) -> AnyView {
        let Self { sheet, at, row } = *self;
        let cell = |title: &str, spot, body: AnyView| {
            view! { <td data-title=title.to_owned()><div class="cell">{body}</div>{mistake(sheet, spot)}</td> }
                .into_any()
        };
        let cells = (sheet.columns.iter().enumerate())
            .map(|(index, column)| cell(heading(sheet, index), Spot::Cell(at, index), self.cell(index, column)));
        let also = self.field("also", "and also", &row.also, "", "also");
        let (also_title, title) = if has_moves(sheet) { ("Condition", "To") } else { ("And also", "Then") };
        let (also, outcome) = (cell(also_title, Spot::Also(at), also), cell(title, Spot::Outcome(at), self.outcome()));
        let change = |verb: &str, path, change| {
            icon_button(format!("{verb} row {}", row.label), path, EditorIntent::Change(change))
        };
        let kept = sheet.kept_by_row.get(&row.label).into_iter().flatten();
        view! {
            <tbody>
                <tr>
                    <th scope="row" tabindex="-1" autofocus=sheet.focus == Some(Spot::Row(at))>
                        <code>{row.label.clone()}</code>
                        {hidden(self.named("label"), &row.label)}
                        {origin(&format!("row{at}"), &row.origin)}
                    </th>
                    {arranged(sheet, cells.collect(), also, outcome)}
                    <td class="tools">
                        {change("Duplicate", icon::COPY, GridChange::CopyRow(at))}
                        {change("Remove", icon::REMOVE, GridChange::RemoveRow(at))}
                    </td>
                </tr>
                <tr class="under">
                    <td></td>
                    <td colspan=sheet.columns.len() + 3>
                        <div class="cell">{self.sources(page, sources)}{self.overrides()}</div>
                        {each(kept, small)}
                        {mistake(sheet, Spot::Row(at))}
                    </td>
                </tr>
            </tbody>
        }
        .into_any()
    }

    fn cell(&self, index: usize, column: &Column) -> AnyView {
        let (name, cell) = (format!("cell{index}"), self.row.cells.get(&column.name));
        let what = heading(self.sheet, index);
        match &column.picker {
            Picker::YesNo => self.members(&name, what, &["yes".into(), "no".into()], cell),
            Picker::Members(members) => self.members(&name, what, members, cell),
            Picker::Event(_) => {
                let events = if let Some(Cell::OneOf(events)) = cell { events.join(" | ") } else { String::new() };
                let (name, label) = (self.named(&format!("{name}.event")), self.labelled(what));
                view! { <input name=name aria-label=label value=events placeholder="any" list="events" autocomplete="off" /> }
                    .into_any()
            }
            picker => self.comparisons(&name, what, picker, cell),
        }
    }

    fn members(&self, name: &str, what: &str, members: &[String], cell: Option<&Cell>) -> AnyView {
        let (chosen, ticked) = match cell {
            Some(Cell::OneOf(ticked)) if ticked.len() == 1 => (format!("{IS}{}", ticked[0]), ticked.as_slice()),
            Some(Cell::NoneOf(ticked)) if ticked.len() == 1 => (format!("{IS_NOT}{}", ticked[0]), ticked.as_slice()),
            Some(Cell::OneOf(ticked)) => (ONE_OF.into(), ticked.as_slice()),
            Some(Cell::NoneOf(ticked)) => (NONE_OF.into(), ticked.as_slice()),
            _ => Default::default(),
        };
        // A member that was removed stays on offer where it is chosen, so that the row does not change unseen.
        let offered = Vec::from_iter(members.iter().chain(ticked.iter().filter(|member| !members.contains(member))));
        let mut choices = vec![(String::new(), "any".to_owned())];
        choices.extend(offered.iter().map(|member| (format!("{IS}{member}"), member.to_string())));
        let has_more = offered.len() > 2 || choices.iter().all(|(value, _)| *value != chosen);
        if has_more {
            choices.extend(offered.iter().map(|member| (format!("{IS_NOT}{member}"), format!("not {member}"))));
            choices.extend([(ONE_OF.into(), "one of…".into()), (NONE_OF.into(), "none of…".into())]);
        }
        let tick = |member: &String| {
            let (name, checked) = (self.named(&format!("{name}.member")), ticked.contains(member));
            let tick = view! { <input type="checkbox" name=name value=member.clone() checked=checked /> };
            view! { <label class="choice">{tick}{member.clone()}</label> }.into_any()
        };
        let ticks = has_more.then(|| {
            view! { <span class="ticks" role="group" aria-label=self.labelled(&format!("members of {what}"))>{each(offered, tick)}</span> }
        });
        view! { {self.select(&format!("{name}.pick"), what, "pick", options(choices, &chosen))}{ticks} }.into_any()
    }

    fn comparisons(&self, name: &str, what: &str, picker: &Picker, cell: Option<&Cell>) -> AnyView {
        let held = if let Some(Cell::Compares(held)) = cell { held.as_slice() } else { &[] };
        let example = if let Picker::Moment(example) = picker { example } else { "" };
        let offered = COMPARISONS.into_iter().filter_map(|(comparison, of_amount, of_moment)| {
            let words = match picker {
                Picker::Moment(_) => of_moment,
                Picker::Text if !matches!(comparison, Comparison::Equal | Comparison::Unequal) => "",
                _ => of_amount,
            };
            (!words.is_empty()).then_some((comparison, words))
        });
        let part = |at: usize| held.get(at).map_or((String::new(), ""), |(it, value)| (word(it), value.as_str()));
        let ((first, value), (second, upper)) = (part(0), part(1));
        let firsts = offered.clone().map(|(it, words)| (word(it), words.to_owned()));
        let seconds = offered.filter(|(it, _)| it.ends_range()).map(|(it, words)| (word(it), format!("and {words}")));
        let firsts = options([(String::new(), "any".into())].into_iter().chain(firsts), &first);
        let seconds = options([(String::new(), "and…".into())].into_iter().chain(seconds), &second);
        view! {
            <span class="bound">
                {self.select(&format!("{name}.pick"), what, "pick", firsts)}
                {self.field(&format!("{name}.value"), &format!("{what}, value"), value, example, "value")}
            </span>
            <span class="bound upper">
                {self.select(&format!("{name}.upper"), &format!("{what}, upper limit"), "pick", seconds)}
                {self.field(&format!("{name}.upper-value"), &format!("{what}, upper value"), upper, example, "value")}
            </span>
        }
        .into_any()
    }

    fn outcome(&self) -> AnyView {
        let (row, output) = (self.row, &self.sheet.grid.output);
        let mut members = output.choices();
        if row.verb == Verb::Member && !members.contains(&row.object) {
            members.push(row.object.clone());
        }
        let (chosen, object) = match row.verb {
            Verb::Member => (format!("{IS}{}", row.object), ""),
            verb => (word(verb), row.object.as_str()),
        };
        let has_value = !matches!(output.kind, Kind::Verdict | Kind::Any);
        let is_amount = has_value && output.choices().is_empty() && output.kind != Kind::Text;
        let plain = [
            (Verb::Undecided, "choose…", false),
            (Verb::Equals, if members.is_empty() { "is" } else { "a formula" }, has_value),
            (Verb::Accepted, "accepted", true),
            (Verb::Rejected, "rejected", true),
        ];
        let verbs = plain.into_iter().chain(EFFECTS.map(|(verb, words)| (verb, words, is_amount)));
        let verbs = verbs.chain(RELATIONS.map(|(verb, words)| (verb, words, output.kind != Kind::States)));
        let verbs = verbs.filter(|(verb, _, fits)| *fits || *verb == row.verb);
        let choices = (members.iter().map(|member| (format!("{IS}{member}"), member.clone())))
            .chain(verbs.map(|(verb, words, _)| (word(verb), words.to_owned())));
        view! {
            <span class="bound">
                {self.select("verb", "outcome", "verb", options(choices, &chosen))}
                <span class="because">"because"</span>
                {self.field("object", "value or reason", object, "", "object")}
            </span>
        }
        .into_any()
    }

    fn sources(&self, page: &Page, sources: &[&Requirement]) -> AnyView {
        let cites = &self.row.cites;
        each(cites.iter().map(Some).chain([None]).enumerate(), |(at, cite): (_, Option<&RequirementId>)| {
            let (none, class) = match cite {
                Some(_) => ("No source", "source"),
                None if cites.is_empty() => ("Choose the source…", "source"),
                None => ("Add a source…", "more redraws"),
            };
            let gone = cite.filter(|id| page.snapshot.requirement(id).is_none());
            let gone = gone.map(|id| (id.to_string(), format!("{id}, which is no longer in the documents")));
            let chosen = cite.map_or("", RequirementId::as_str);
            let sections = each(sources.chunk_by(|a, b| section(a) == section(b)), |group| {
                let quotes = options(group.iter().map(|it| (it.id.to_string(), shortened(&it.quote))), chosen);
                view! { <optgroup label=section(group[0]).clone()>{quotes}</optgroup> }.into_any()
            });
            let first = options([(String::new(), none.to_owned())].into_iter().chain(gone), chosen);
            let what = format!("source {}", at + 1);
            self.select(&format!("source{at}.pick"), &what, class, vec![first, sections].into_any())
        })
    }

    fn overrides(&self) -> AnyView {
        let others = self.sheet.grid.rows.iter().map(|row| &row.label).filter(|label| **label != self.row.label);
        let chosen = self.row.overrides.iter().map(String::as_str);
        let spare = (self.row.overrides.len() < others.clone().count()).then_some("");
        each(chosen.chain(spare).enumerate(), |(at, chosen)| {
            let (none, class) = if chosen.is_empty() { ("Wins over…", "more redraws") } else { ("No row", "over") };
            let choices = others.clone().map(|label| (label.clone(), format!("Wins over {label}")));
            let choices = options([(String::new(), none.to_owned())].into_iter().chain(choices), chosen);
            self.select(&format!("over{at}.pick"), &format!("wins over {}", at + 1), class, choices)
        })
    }
}

fn section(requirement: &Requirement) -> &String {
    requirement.place.section.last().unwrap_or(&requirement.place.document)
}

fn shortened(quote: &str) -> String {
    match quote.char_indices().nth(QUOTE_CHARS) {
        Some((end, _)) => format!("“{}…”", &quote[..end]),
        None => format!("“{quote}”"),
    }
}
