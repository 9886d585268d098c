//! What waits on whom.

use std::collections::HashSet;

use leptos::prelude::*;
use proviso_domain::{Decision, Finding, Item, ReviewState};
use proviso_records::{Comment, Duty, Role, Topic};

use crate::parts::{count, text};
use crate::ui::{ago, column, each, empty, link_row, panel, rows};
use crate::{Action, Page, Screen};

const SHOWN: usize = 5;

/// Some things of one kind that wait on someone.
pub(super) struct Task {
    pub who: Role,
    pub what: String,
    pub button: &'static str,
    pub screen: Screen,
    size: usize,
    /// The pages of the first few.
    first: Vec<Screen>,
}

impl Task {
    /// The noun is counted, and the rest follows it.
    fn of<T>(
        who: Role,
        items: &[T],
        [noun, rest, button]: [&'static str; 3],
        screen: impl Fn(&T) -> Screen,
    ) -> Option<Self> {
        let first = Vec::from_iter(items.iter().take(SHOWN).map(screen));
        let what = format!("{} {rest}", count(items.len(), noun));
        Some(Self { who, what, button, screen: first.first()?.clone(), size: items.len(), first })
    }
}

/// The most pressing first.
pub(super) fn tasks(page: &Page) -> Vec<Task> {
    use Role::{Developer, ProductManager, QaLead};
    let (snapshot, report) = (&page.snapshot, &page.snapshot.report);
    let untriaged = Vec::from_iter(report.findings.iter().filter(|it| it.triage != Some(Decision::Bug)));
    let unconfirmed = Vec::from_iter(report.unconfirmed.iter().filter(|it| it.triage.is_none()));
    let proposed =
        Vec::from_iter(snapshot.knowledge.functionalities.iter().filter(|it| it.review.state == ReviewState::Proposed));
    let is_of_code = |item: &&Item| Duty::of_item(item) == Duty::Bind || matches!(item, Item::Scenario(_));
    let (of_code, of_text): (Vec<_>, Vec<_>) = snapshot.stale().iter().map(|(item, _)| item).partition(is_of_code);
    let (finding, item) =
        (|it: &&Finding| Screen::Findings(Some(it.id.clone())), |it: &&Item| Screen::of((*it).clone()));
    // Triage has settled what the code should do there.
    let triaged = report.findings.iter().filter(|it| it.triage == Some(Decision::Bug)).chain(&report.waived);
    let settled: HashSet<_> = triaged.flat_map(|it| &it.scenarios).collect();
    let disputed = Vec::from_iter(snapshot.disputed().into_iter().filter(|it| !settled.contains(&it.scenario.id)));
    let at = |screen: Screen| move |task| Task { screen, ..task };
    let tasks = [
        Task::of(Developer, &untriaged, ["finding", "to triage", "Read the findings"], finding),
        Task::of(Developer, &disputed, ["disputed oracle", "to choose", "Open the queue"], |it| {
            Screen::Oracles(Some(it.scenario.id.clone()))
        }),
        Task::of(Developer, &unconfirmed, ["unconfirmed finding", "to look at", "Take a look"], finding),
        Task::of(Developer, &of_code, ["stale test", "to look at again", "Take a look"], item),
        Task::of(ProductManager, &snapshot.drifted(), ["departure", "from the documents to confirm", "Review"], |it| {
            Screen::Oracles(Some(it.id.clone()))
        })
        .map(at(Screen::Coverage)),
        Task::of(ProductManager, &snapshot.questions, ["question", "left open by the documents", "Answer"], |it| {
            Screen::Questions(Some(it.id.clone()))
        }),
        Task::of(QaLead, &of_text, ["stale item", "to look at again", "Take a look"], item),
        Task::of(QaLead, &snapshot.duplicates, ["likely duplicate", "to settle", "Compare"], |it| {
            Screen::of(it.1.clone())
        })
        .map(at(Screen::Duplicates)),
        Task::of(QaLead, &proposed, ["functionality", "to review", "Review"], |it| {
            Screen::Functionalities(Some(it.id.clone()))
        }),
    ];
    tasks.into_iter().flatten().collect()
}

/// An admin with no role here stands in for all of them.
fn own_tasks(page: &Page) -> Vec<Task> {
    let roles = page.caller.roles(&page.snapshot.project.id);
    tasks(page).into_iter().filter(|task| roles.is_empty() || roles.contains(&task.who)).collect()
}

pub(crate) fn waiting_on_caller(page: &Page) -> usize {
    page.notices.len() + own_tasks(page).iter().map(|task| task.size).sum::<usize>()
}

pub fn inbox(page: &Page) -> AnyView {
    let tasks = own_tasks(page);
    if tasks.is_empty() && page.notices.is_empty() {
        let explanation =
            "What your roles are asked to decide appears here, and comments that name you or answer yours.";
        return column(vec![empty(
            "Nothing waits on you",
            explanation,
            page.link_button(Screen::Coverage, "See coverage", ""),
        )]);
    }
    let task = |task: &Task| {
        let row = |screen: &Screen| {
            let (title, detail) = page.snapshot.describe(&screen.topic()?)?;
            Some(link_row(page.href(screen), title, [detail]))
        };
        let first = rows(task.first.iter().filter_map(row).collect());
        panel(&task.what, page.link_button(task.screen.clone(), task.button, "small"), first)
    };
    let notices = Vec::from_iter(page.notices.iter().map(|it| notice(page, it)));
    column(vec![
        (!notices.is_empty()).then(|| panel("Comments", text(notices.len()), rows(notices))).into_any(),
        each(&tasks, task),
    ])
}

fn notice(page: &Page, comment: &Comment) -> AnyView {
    let topic: &Topic = &comment.topic;
    let title = page.snapshot.describe(topic).map_or("something that has gone".into(), |(title, _)| title);
    let (href, (kind, id)) = (format!("{}#activity", page.href(&Screen::of(topic.clone()))), topic.parts());
    view! {
        {link_row(href, &comment.text, [format!("{}, on {title}", comment.author)])}
        <span class="muted">{ago(comment.created_at)}</span>
        {page.form(Action::Dismiss, id).with("kind", kind).only_button("Done", "small")}
    }
    .into_any()
}
