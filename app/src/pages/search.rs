//! Search across everything in a project.

use leptos::prelude::*;

use super::glossary::related_words;
use crate::parts::{count, text};
use crate::ui::review::origin;
use crate::ui::{column, empty, heading, link_row, note, panel, rows};
use crate::{Page, Screen};

struct Hit {
    screen: Screen,
    title: String,
    detail: String,
    /// Searched, and not shown.
    more: String,
}

pub fn search(page: &Page, query: &str) -> AnyView {
    let words = Vec::from_iter(query.split_whitespace().map(str::to_lowercase));
    let matches = |hit: &Hit| {
        let text = format!("{} {} {}", hit.title, hit.detail, hit.more).to_lowercase();
        !words.is_empty() && words.iter().all(|word| text.contains(word))
    };
    let row = |hit: Hit| link_row(page.href(&hit.screen), hit.title, [hit.detail]);
    let mut total = 0;
    let mut panels = Vec::new();
    for (kind, hits) in everything(page) {
        let hits = Vec::from_iter(hits.into_iter().filter(matches).map(row));
        total += hits.len();
        if !hits.is_empty() {
            panels.push(panel(kind, text(hits.len()), rows(hits)));
        }
    }
    if total == 0 {
        let explanation = "Search looks for all your words in requirements, functionalities, rules, terms, questions, scenarios and findings.";
        return column(vec![empty("Nothing found", explanation, ())]);
    }
    column(vec![heading(format!("“{query}”"), note(count(total, "result")), ()), panels.into_any()])
}

fn everything(page: &Page) -> [(&'static str, Vec<Hit>); 7] {
    let snapshot = &page.snapshot;
    let knowledge = &snapshot.knowledge;
    let hit = |screen, title: &str, detail: &str, more: &str| Hit {
        screen,
        title: title.into(),
        detail: detail.into(),
        more: more.into(),
    };
    let requirements = (knowledge.requirements.iter())
        .map(|it| hit(Screen::Requirement(it.id.clone()), &it.quote, &origin(it), it.id.as_str()));
    let functionalities = (knowledge.functionalities.iter())
        .map(|it| hit(Screen::Functionalities(Some(it.id.clone())), &it.name, &it.intent, &it.workflow.join(" ")));
    let rules = (knowledge.rules.iter())
        .map(|it| hit(Screen::Rules(Some(it.id.clone())), &snapshot.rule_name(&it.id), it.id.as_str(), &it.text));
    let terms = knowledge
        .glossary
        .iter()
        .map(|it| hit(Screen::Term(Some(it.name.clone())), &it.name, &it.meaning, &related_words(it)));
    let questions = (snapshot.questions.iter().map(|it| (it, "Open")))
        .chain(knowledge.answers.iter().map(|it| (&it.question, it.text.as_str())))
        .map(|(it, answer)| hit(Screen::Questions(Some(it.id.clone())), &it.text, answer, &it.example));
    let scenarios = (knowledge.scenarios.iter())
        .map(|it| hit(Screen::Scenarios(Some(it.id.clone())), &it.name, &it.action, &it.expected_outcome));
    let findings = (snapshot.findings())
        .map(|it| hit(Screen::Findings(Some(it.id.clone())), &it.title, it.function.as_str(), it.id.as_str()));
    [
        ("Requirements", requirements.collect()),
        ("Functionalities", functionalities.collect()),
        ("Rules", rules.collect()),
        ("Glossary", terms.collect()),
        ("Questions", questions.collect()),
        ("Scenarios", scenarios.collect()),
        ("Findings", findings.collect()),
    ]
}
