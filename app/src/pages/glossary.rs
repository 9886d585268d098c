//! The glossary: every term at a glance, and a page to change one.

use leptos::prelude::*;
use proviso_domain::{Author, Item, MachineView, Move, ReviewState, Term, TransitionView};
use proviso_records::Words;

use crate::parts::{count, table, text};
use crate::ui::activity::activity;
use crate::ui::diagram::diagram;
use crate::ui::document::passage_anchor;
use crate::ui::form::file_input;
use crate::ui::paging::Leaf;
use crate::ui::review::{place, review_heading, state_badge};
use crate::ui::{column, each, empty, facts, heading, key, note, section};
use crate::{Action, Page, Screen};

/// A term's lists: each one's heading, its field in the form, and its items.
fn lists(term: &Term) -> [(&'static str, &'static str, &[String]); 5] {
    [
        ("Kinds", "members", &term.members),
        ("Parts", "parts", &term.parts),
        ("Also called", "synonyms", &term.synonyms),
        ("States", "states", &term.states),
        ("Events", "events", &term.events),
    ]
}

pub fn glossary(page: &Page, query: &str) -> AnyView {
    let terms = &page.snapshot.knowledge.glossary;
    let add = view! {
        <a class="button primary" href=page.href(&Screen::Term(None)) data-key="n">"Add a term"{key("n")}</a>
    };
    let import = page.form(Action::ImportGlossary, "");
    let formats = "CSV with the column “term”, and any of “meaning”, “members”, “is a”, “parts”, “synonyms”, “states” \
                   and “events”; or JSON. Its terms replace those with the same names.";
    let import = import.folded("Import a file", vec![note(formats), file_input("Glossary file", false)], "Import");
    if terms.is_empty() {
        let explanation = "The terms that the documents define appear here. Add or import those that they assume.";
        return column(vec![empty("No defined terms yet", explanation, add.into_any()), import]);
    }

    let words = Words::of(query);
    let mut shown = Vec::from_iter(terms.iter().filter(|term| words.are_in(&term.words().to_lowercase())));
    shown.sort_by_cached_key(|term| (term.review.is_rejected(), Term::key(&term.name)));
    let filter = view! {
        <form class="inline" role="search" aria-label="Glossary" action=page.href(&Screen::Glossary(String::new()))>
            <label><input name="q" value=query.to_owned() placeholder="Find a term" aria-label="Find a term" data-key="f" /></label>
            <button>"Find"</button>
        </form>
    };
    let leaf = Leaf::of(page, shown.len());
    let list = match shown.as_slice() {
        [] => note(format!("None of the {} has all of these words.", count(terms.len(), "term"))),
        _ => {
            table(&["Term", "Meaning", "Defined in"], shown[leaf.range()].iter().map(|term| row(page, term)).collect())
        }
    };
    let explanation = "Kinds and synonyms turn phrases such as “any other locker” into rows of a rule.";
    column(vec![
        heading("Glossary", note(explanation), add.into_any()),
        filter.into_any(),
        view! { <div class="terms">{list}</div> }.into_any(),
        leaf.pager(page),
        import,
    ])
}

fn row(page: &Page, term: &Term) -> Vec<AnyView> {
    let is_plain = term.review.state == ReviewState::Proposed && term.review.stale.is_none();
    let name = page.link(Screen::Term(Some(term.name.clone())), &term.name);
    vec![
        view! { {name}" "{(!is_plain).then(|| state_badge(&term.review))} }.into_any(),
        view! { <p>{term.meaning.clone()}</p>{facts(relations(term))} }.into_any(),
        origin(page, term),
    ]
}

fn relations(term: &Term) -> Vec<(&'static str, Option<AnyView>)> {
    let chips = |items: &[String]| {
        let chips = each(items, |item| view! { <span class="variable"><b>{item.clone()}</b></span> }.into_any());
        (!items.is_empty()).then(|| view! { <span class="signature">{chips}</span> }.into_any())
    };
    lists(term).map(|(title, _, items)| (title, chips(items))).into()
}

fn origin(page: &Page, term: &Term) -> AnyView {
    match &term.place {
        Some(at) => {
            place(page, at.spans.first().map(|span| (span.passage, passage_anchor(span.passage))), &at.document, &at.at)
        }
        None => view! { <span class="muted">"Added by hand"</span> }.into_any(),
    }
}

/// Without a name, the page for a new term.
pub fn term(page: &Page, name: Option<&str>) -> AnyView {
    let knowledge = &page.snapshot.knowledge;
    let Some(name) = name else { return column(vec![heading("New term", (), ()), editor(page, &Term::default())]) };
    let Some(term) = knowledge.term(name) else { return column(vec![page.missing("term")]) };

    let key = Term::key(name);
    let naming = |list: fn(&Term) -> &[String]| {
        let others = knowledge.glossary.iter().filter(|other| list(other).iter().any(|item| Term::key(item) == key));
        let links = Vec::from_iter(others.map(|other| page.link(Screen::Term(Some(other.name.clone())), &other.name)));
        (!links.is_empty()).then(|| view! { <span class="actions">{links}</span> }.into_any())
    };
    let about = facts(vec![
        ("Defined in", Some(origin(page, term))),
        ("A kind of", naming(|other| &other.members)),
        ("A part of", naming(|other| &other.parts)),
        ("Used in", Some(page.link(Screen::Search(term.name.clone()), "Search the project"))),
    ]);
    let is_defined = term.review.author != Author::Person || !term.review.basis.is_empty();
    let consequence = match is_defined {
        true => "The documents define it, so it stays in the list as rejected, and no rule uses it.",
        false => "Rules that the engine wrote with it are written again.",
    };
    let remove = page.form(Action::RemoveTerm, &term.name);
    column(vec![
        review_heading(page, &term.name, Item::Term(term.name.clone()), &term.review, ()),
        about,
        (!term.moves.is_empty()).then(|| section("Moves", diagram(&machine(term)))).into_any(),
        editor(page, term),
        (!term.review.is_rejected())
            .then(|| remove.folded("Remove", vec![text(consequence)], "Remove this term"))
            .into_any(),
        activity(page),
    ])
}

fn machine(term: &Term) -> MachineView {
    let transition = |Move { from, to, event }| TransitionView { from, to, event, guard: None };
    MachineView { states: term.states.clone(), transitions: term.moves.iter().cloned().map(transition).collect() }
}

fn editor(page: &Page, term: &Term) -> AnyView {
    let form = page.form(Action::WriteTerm, &term.name);
    let lists = each(lists(term), |(title, field, items)| form.textarea(title, field, &items.join("\n")));
    let fields = vec![
        form.input("Name", "name", &term.name, ""),
        form.textarea("Meaning", "meaning", &term.meaning),
        view! { <div class="lists">{lists}</div> }.into_any(),
        note("One on each line. The first state is the one that it starts in."),
    ];
    form.stacked(fields, "Save term")
}
