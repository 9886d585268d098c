//! The sidebar's sections, and the tabs of each.

use super::icon;
use crate::pages::waiting_on_caller;
use crate::{Page, Screen};

pub struct Section {
    pub label: &'static str,
    pub icon: &'static str,
    pub home: Screen,
    /// How much waits there.
    pub waiting: usize,
}

pub fn sections(page: &Page) -> [Section; 13] {
    let snapshot = &page.snapshot;
    [
        ("Project", icon::PROJECT, Screen::Overview, 0),
        ("Inbox", icon::INBOX, Screen::Inbox, waiting_on_caller(page)),
        ("Documents", icon::DOCUMENTS, Screen::Documents, 0),
        ("Knowledge", icon::KNOWLEDGE, Screen::Functionalities(None), snapshot.questions.len()),
        ("Cases", icon::CASES, Screen::cases(), 0),
        ("Scenarios", icon::SCENARIOS, Screen::Scenarios(None), 0),
        ("Oracles", icon::ORACLES, Screen::Oracles(None), snapshot.disputed().len()),
        ("Runs", icon::RUNS, Screen::Runs(None), 0),
        ("Findings", icon::FINDINGS, Screen::Findings(None), snapshot.report.findings.len()),
        ("Coverage", icon::COVERAGE, Screen::Coverage, 0),
        ("Releases", icon::RELEASES, Screen::Releases(None), 0),
        ("History", icon::HISTORY, Screen::History, 0),
        ("Members", icon::MEMBERS, Screen::Members, 0),
    ]
    .map(|(label, icon, home, waiting)| Section { label, icon, home, waiting })
}

/// The first page of the tab that a screen belongs to.
pub fn tab_of(screen: &Screen) -> Screen {
    match screen {
        Screen::Document(_) | Screen::Beside(_) | Screen::Changes(..) | Screen::Impact => Screen::Documents,
        Screen::Functionalities(_) => Screen::Functionalities(None),
        Screen::Requirement(_) => Screen::Requirements,
        Screen::Rules(_) | Screen::EditRule(_) | Screen::NewRule(_) => Screen::Rules(None),
        Screen::Glossary(_) | Screen::Term(_) => Screen::Glossary(String::new()),
        Screen::Questions(_) => Screen::Questions(None),
        Screen::Cases(_) => Screen::cases(),
        Screen::Scenarios(_) => Screen::Scenarios(None),
        Screen::Bindings(_) => Screen::Bindings(None),
        Screen::Templates(_) => Screen::Templates(None),
        Screen::Oracles(_) => Screen::Oracles(None),
        Screen::Doctor => Screen::Overview,
        Screen::Runs(_) | Screen::Transcript(..) | Screen::TestFile(..) => Screen::Runs(None),
        Screen::Findings(_) => Screen::Findings(None),
        Screen::Releases(_) => Screen::Releases(None),
        Screen::Change(_) => Screen::History,
        Screen::CoveredDocument(_) => Screen::Coverage,
        other => other.clone(),
    }
}

/// The first page of the section that a screen belongs to.
pub fn home_of(screen: &Screen) -> Screen {
    match tab_of(screen) {
        Screen::Requirements
        | Screen::Duplicates
        | Screen::Rules(_)
        | Screen::Glossary(_)
        | Screen::Questions(_)
        | Screen::Conventions
        | Screen::KnowledgeFile => Screen::Functionalities(None),
        Screen::Bindings(_) | Screen::Templates(_) => Screen::Scenarios(None),
        Screen::Matrix => Screen::Coverage,
        other => other,
    }
}

/// Each with how many items it has.
pub fn tabs(page: &Page, home: &Screen) -> Vec<(&'static str, Screen, usize)> {
    let snapshot = &page.snapshot;
    let knowledge = &snapshot.knowledge;
    match home {
        Screen::Functionalities(_) => vec![
            ("Functionalities", Screen::Functionalities(None), knowledge.functionalities.len()),
            ("Requirements", Screen::Requirements, knowledge.requirements.len()),
            ("Rules", Screen::Rules(None), knowledge.rules.len()),
            ("Glossary", Screen::Glossary(String::new()), knowledge.glossary.len()),
            ("Questions", Screen::Questions(None), snapshot.questions.len()),
            ("Duplicates", Screen::Duplicates, snapshot.duplicates.len()),
            ("Conventions", Screen::Conventions, knowledge.conventions.len()),
            ("File", Screen::KnowledgeFile, 0),
        ],
        Screen::Scenarios(_) => vec![
            ("Scenarios", Screen::Scenarios(None), knowledge.scenarios.len()),
            ("Bindings", Screen::Bindings(None), knowledge.bindings.len()),
            ("Templates", Screen::Templates(None), knowledge.templates.len()),
        ],
        Screen::Coverage => vec![("Summary", Screen::Coverage, 0), ("Matrix", Screen::Matrix, 0)],
        _ => Vec::new(),
    }
}
