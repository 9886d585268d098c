//! The Project screen: where things stand, and what to do next.

use leptos::prelude::*;
use proviso_domain::{Conclusion, Estimate, Item, ReviewState};
use proviso_records::Duty;
use proviso_records::{Repository, RunState};

use super::inbox::{Task, tasks};
use super::intake::upload_form;
use crate::parts::{Tone, count, mono, run_outcome, text};
use crate::ui::meter::meter;
use crate::ui::paging::{PAGE_SIZE, rest};
use crate::ui::{callout, column, each, heading, link_row, note, padded, panel, rows, run_watch, side_by_side};
use crate::{Action, Page, Screen};

pub fn overview(page: &Page, estimate: Option<&Estimate>) -> AnyView {
    let snapshot = &page.snapshot;
    let roles = page.caller.roles(&snapshot.project.id);
    let (own, others): (Vec<_>, Vec<_>) = tasks(page).into_iter().partition(|task| roles.contains(&task.who));
    // An admin with no role here stands in for all of them.
    let first = if roles.is_empty() { others.first() } else { own.first() };
    let mut body = vec![heading(&snapshot.project.name, (), ()), steps(page)];
    body.push(next_action(page, first, estimate.is_some_and(|estimate| estimate.tokens > 0)));
    body.extend(estimate.map(|estimate| note(format!("In the next run, {estimate}."))));
    let groups = [("Waiting on you", &own), (if roles.is_empty() { "Waiting" } else { "Waiting on others" }, &others)];
    for (title, tasks) in groups.into_iter().filter(|(_, tasks)| !tasks.is_empty()) {
        let row = |task: &Task| {
            view! {
                <a class="grow covers" href=page.href(&task.screen)>{task.what.clone()}</a>
                <span class="muted">{task.who.name()}</span>
            }
            .into_any()
        };
        body.push(panel(title, (), rows(tasks.iter().map(row).collect())));
    }
    body.push(stale(page));
    if snapshot.reported_run().is_some() {
        body.push(panel("Coverage", page.link(Screen::Coverage, "Details"), padded(meter(snapshot.counts()))));
    }
    body.push(side_by_side(documents(page), repositories(page)));
    column(body)
}

fn steps(page: &Page) -> AnyView {
    let snapshot = &page.snapshot;
    let knowledge = &snapshot.knowledge;
    let done = |is_done: bool| if is_done { Tone::Good } else { Tone::Neutral };
    let approved = knowledge.functionalities.iter().filter(|it| it.review.state != ReviewState::Proposed).count();
    let queue = snapshot.oracle_queue();
    let chosen = queue.iter().filter(|entry| !entry.is_waiting()).count();
    let share = |part: usize, whole: usize, verb: &str| match whole {
        0 => (Tone::Neutral, "none yet".to_owned()),
        _ => (done(part == whole), format!("{part} of {whole} {verb}")),
    };
    let run = snapshot.runs.first().map_or((Tone::Neutral, "none yet".into()), |run| match &run.summary {
        Some(summary) if summary.cases > 0 => (Tone::Good, count(summary.cases, "case")),
        _ => run_outcome(run),
    });
    let findings = match (snapshot.reported_run(), snapshot.report.findings.len()) {
        (None, _) => (Tone::Neutral, "none yet".into()),
        (Some(_), 0) => (done(snapshot.report.conclusion() == Conclusion::Clean), "none open".into()),
        (Some(_), open) => (Tone::Bad, format!("{open} open")),
    };
    let requirements = knowledge.requirements.len();
    let steps = [
        ("Documents", Screen::Documents, (done(requirements > 0), count(requirements, "requirement"))),
        ("Knowledge", Screen::Functionalities(None), share(approved, knowledge.functionalities.len(), "reviewed")),
        ("Oracles", Screen::Oracles(None), share(chosen, queue.len(), "chosen")),
        ("Run", Screen::Runs(None), run),
        ("Findings", Screen::Findings(None), findings),
    ];
    let steps = each(steps, |(label, screen, (tone, detail))| {
        view! {
            <a href=page.href(&screen)>
                <span><span class=format!("dot {}", tone.class())></span>{label}</span>
                <b>{detail}</b>
            </a>
        }
        .into_any()
    });
    view! { <nav class="steps" aria-label="Steps">{steps}</nav> }.into_any()
}

fn next_action(page: &Page, task: Option<&Task>, has_unread: bool) -> AnyView {
    let snapshot = &page.snapshot;
    let run = |label| page.form(Action::StartRun, "next").only_button(label, "primary");
    if let Some(progress) = &snapshot.active {
        // Without islands a refresh would empty the forms below, so only the wait for a first result gets one.
        if snapshot.reported_run().is_none() {
            page.refreshes.set();
        }
        return run_watch(page, progress, false);
    }
    let (title, action) = match (snapshot.runs.first(), task) {
        _ if snapshot.knowledge.requirements.is_empty() => {
            ("Upload a requirement document, below".into(), ().into_any())
        }
        _ if snapshot.repositories.is_empty() && has_unread => (
            "Have the model read the documents, or connect the repository, below, first".into(),
            run("Read the documents"),
        ),
        _ if snapshot.repositories.is_empty() => {
            let cases = page.link_button(Screen::cases(), "See the cases", "primary");
            ("Take the acceptance cases, or connect the repository, below, to test the code".into(), cases)
        }
        (Some(last), _) if last.state == RunState::Failed => {
            let failure =
                callout(Tone::Bad, &format!("Run {} failed", last.number), last.error.as_deref().unwrap_or_default());
            return view! { {failure}{next("Mend the cause, then run again".into(), run("Run again"))} }.into_any();
        }
        _ if snapshot.reported_run().is_none_or(|run| !run.has_code) => {
            ("Check the code against the documents".into(), run("Start a run"))
        }
        _ if snapshot.is_report_outdated() => ("Run again, to test what has changed".into(), run("Run again")),
        _ if has_unread && snapshot.report.model.is_none() => {
            ("Run again, now with the model".into(), run("Run again"))
        }
        _ if snapshot.report.conclusion() == Conclusion::NothingChecked => {
            ("Nothing could be checked yet".into(), page.link_button(Screen::Coverage, "See why", "primary"))
        }
        (_, Some(task)) => (task.what.clone(), page.link_button(task.screen.clone(), task.button, "primary")),
        (_, None) => ("Nothing waits for your review".into(), page.link_button(Screen::Coverage, "See coverage", "")),
    };
    next(title, action)
}

fn next(title: String, action: AnyView) -> AnyView {
    view! { <section class="next"><div class="grow"><small>"Next"</small><h3>{title}</h3></div>{action}</section> }
        .into_any()
}

fn stale(page: &Page) -> AnyView {
    let stale = page.snapshot.stale();
    let row = |(item, why): &(Item, String)| {
        let (name, _) = page.snapshot.describe(&item.clone().into()).unwrap_or_default();
        link_row(page.href(&Screen::of(item.clone())), name, [why])
    };
    let list = || {
        let rows = rows(stale.iter().take(PAGE_SIZE).map(row).collect());
        let more = rest(stale.len(), "which follow as these are reviewed");
        view! { {panel("Stale", text("Kept, but what they rest on has changed"), rows)}{more} }
    };
    (!stale.is_empty()).then(list).into_any()
}

fn documents(page: &Page) -> AnyView {
    let documents = &page.snapshot.documents;
    let names =
        each(documents, |it| view! { <p>{page.link(Screen::Document(it.id.clone()), &it.name)}</p> }.into_any());
    panel("Documents", (), padded(view! { {names}{upload_form(page)} }.into_any()))
}

fn repositories(page: &Page) -> AnyView {
    let repositories = &page.snapshot.repositories;
    let row = |it: &Repository| {
        let token = if it.has_token { " · with a token" } else { "" };
        view! {
            <div class="grow">
                <b>{it.name.clone()}</b>{format!(" · {}{token}", it.languages.join(", "))}
                <small>{mono(&it.location)}</small>
            </div>
            {page.form(Action::Disconnect, &it.id).only_button("Disconnect", "small")}
        }
        .into_any()
    };
    let form = page.form(Action::Connect, "");
    let fields = vec![
        form.input(
            if page.may(Duty::Administer) {
                "Folder on the server, or git URL"
            } else {
                "Git URL; an admin can also connect a folder"
            },
            "location",
            "",
            "https://example.com/team/service.git#main",
        ),
        form.secret("Access token, if the URL is private", "token"),
        note(
            "Proviso never writes to it. A git URL is fetched again for each run; add #branch:folder for a part of it.",
        ),
    ];
    if repositories.is_empty() {
        return panel("Repositories", (), padded(form.stacked(fields, "Connect")));
    }
    view! {
        {panel("Repositories", page.link(Screen::Doctor, "Check the set-up"), rows(repositories.iter().map(row).collect()))}
        {form.folded("Connect another, or change a branch or token", fields, "Connect")}
    }
    .into_any()
}
