//! Loads what a screen needs beyond the snapshot, and has the app draw it.

use std::sync::Arc;

use proviso_app::pages::Record;
use proviso_app::{Action, PAGE_SIZE, Page, Part, Screen, pages, passages};
use proviso_domain::{Document, Estimate, FunctionalityId};
use proviso_records::{DocumentHistory, Release, RunNotes};
use proviso_service::{Error, Reading, Result, Service};

use super::rule_editor::{editor, preview};

pub async fn html(service: &Service, page: &mut Page) -> Result<String> {
    page.notices = service.notices(&page.caller, &page.snapshot.project.id).await?;
    if let Some(topic) = page.screen.topic() {
        page.activity = service.activity(&page.snapshot.project.id, &topic).await?;
    }
    let (page, snapshot) = (&*page, &page.snapshot);
    let project = &snapshot.project.id;
    let rule_draft = page.draft.as_ref().filter(|it| it.action == Action::WriteRule).map(|it| &it.fields);
    let rule_text = |id| snapshot.rule(id).map_or("", |rule| &rule.text);
    Ok(match &page.screen {
        Screen::Overview => {
            let estimate = estimate(service, page).await;
            page.render(|page| pages::overview(page, estimate.as_ref()))
        }
        Screen::Members => {
            let (members, webhook) = (service.members(project).await?, service.webhook(project).await?);
            page.render(|page| pages::members(page, &members, webhook.as_ref()))
        }
        Screen::Doctor => page.render(pages::doctor),
        Screen::Conventions => page.render(pages::conventions),
        &Screen::Transcript(number, call) => {
            let exchanges = service.transcript(project, number).await?;
            page.render(|page| pages::transcript(page, number, &exchanges, call))
        }
        Screen::Documents => page.render(pages::documents),
        Screen::Impact => page.render(pages::impact),
        Screen::Inbox => page.render(pages::inbox),
        Screen::Requirements => page.render(pages::requirements),
        Screen::Duplicates => page.render(pages::duplicates),
        Screen::Matrix => page.render(pages::matrix),
        Screen::History => {
            let (changes, total) = service.history(project, first_wanted(page), PAGE_SIZE).await?;
            page.render(|page| pages::history(page, &changes, total))
        }
        &Screen::Change(number) => {
            let (change, differences) = service.change(project, number, PAGE_SIZE + 1).await?;
            page.render(|page| pages::change(page, &change, &differences))
        }
        &Screen::Releases(number) => {
            let signed = service.releases(project).await?;
            let record = record(service, page, number, signed.len() as i64).await?;
            page.render(|page| pages::releases(page, &signed, &record))
        }
        Screen::TestFile(run, path) => {
            let file = service.test_file(project, *run, path).await?.ok_or(Error::NotFound("test file"))?;
            page.render(|page| pages::test_file(page, *run, &file))
        }
        Screen::Document(id) | Screen::Beside(id) | Screen::CoveredDocument(id) => {
            let (history, reading) = current_revision(service, page, id).await?;
            let length = reading.document.length();
            let passages = passages(&page.filter, length);
            let document = reading.document.part(&passages).described(&snapshot.knowledge.figures);
            let part = Part { history, document, passages, length, definitions: &[] };
            match page.screen {
                Screen::CoveredDocument(_) => page.render(|page| pages::covered_document(page, &part)),
                Screen::Beside(_) => page.render(|page| pages::beside(page, &part)),
                _ => page.render(|page| pages::document(page, &Part { definitions: reading.definitions(), ..part })),
            }
        }
        Screen::Changes(id, revision) => {
            let (history, changes) = (history(page, id)?, service.changes(project, id, *revision).await?);
            page.render(|page| pages::changes(page, history, *revision, &changes))
        }
        Screen::Requirement(id) => page.render(|page| pages::requirement(page, id)),
        Screen::Functionalities(id) => {
            let documents = evidence(service, page, id.as_ref()).await?;
            page.render(|page| pages::functionalities(page, id.as_ref(), &documents))
        }
        Screen::Rules(id) => {
            let preview = preview(id.as_ref().map_or("", rule_text)).await;
            page.render(|page| pages::rules(page, id.as_ref(), &preview))
        }
        Screen::EditRule(id) => {
            let editor = editor(rule_text(id), rule_draft, None).await;
            page.render(|page| pages::edit_rule(page, id, &editor))
        }
        Screen::NewRule(id) => {
            let requirement = snapshot.knowledge.requirement(id);
            let template = requirement.map(proviso_engine::rule_template).unwrap_or_default();
            let editor = editor(&template, rule_draft, requirement).await;
            page.render(|page| pages::new_rule(page, id, &editor))
        }
        Screen::Glossary(words) => page.render(|page| pages::glossary(page, words)),
        Screen::Term(name) => page.render(|page| pages::term(page, name.as_deref())),
        Screen::Questions(id) => page.render(|page| pages::questions(page, id.as_ref())),
        Screen::KnowledgeFile => page.render(pages::knowledge_file),
        Screen::Search(words) => page.render(|page| pages::search(page, words)),
        Screen::Cases(query) => {
            let acceptance = service.acceptance(project, query.combine).await?;
            page.render(|page| pages::cases(page, query, &acceptance))
        }
        Screen::Scenarios(id) => page.render(|page| pages::scenarios(page, id.as_ref())),
        Screen::Bindings(id) => {
            let binding = id.as_ref().and_then(|id| snapshot.knowledge.binding(id));
            let text = binding.map(proviso_engine::binding_text).unwrap_or_default();
            let driver = binding.map(|binding| proviso_engine::editable_driver(&binding.driver)).unwrap_or_default();
            page.render(|page| pages::bindings(page, id.as_ref(), &text, &driver))
        }
        Screen::Templates(id) => page.render(|page| pages::templates(page, id.as_ref())),
        Screen::Oracles(id) => page.render(|page| pages::oracles(page, id.as_ref())),
        Screen::Runs(None) => page.render(|page| pages::runs(page, None, &RunNotes::default())),
        &Screen::Runs(Some(number)) => {
            let (progress, notes) =
                (service.progress(project, number).await?, service.run_notes(project, number).await?);
            page.render(|page| pages::runs(page, Some(&progress), &notes))
        }
        Screen::Findings(id) => {
            let finding = id.as_ref().and_then(|id| snapshot.finding(id));
            let test = match finding.zip(snapshot.reported_run()) {
                Some((finding, run)) => service.test_file(project, run.number, &finding.case.test.file).await?,
                None => None,
            };
            let ticket = finding.map(|it| proviso_reports::ticket(it, snapshot.report.functions.get(it.site())));
            page.render(|page| pages::findings(page, id.as_ref(), test.as_ref(), &ticket.unwrap_or_default()))
        }
        Screen::Coverage => {
            let history = service.coverage_history(project).await?;
            page.render(|page| pages::coverage(page, &history))
        }
    })
}

/// Only where a run could start. Whatever keeps it from being worked out, the run itself will report.
async fn estimate(service: &Service, page: &Page) -> Option<Estimate> {
    let snapshot = &page.snapshot;
    if snapshot.can_run() && snapshot.active.is_none() {
        service.estimate(&snapshot.project.id).await.ok()?
    } else {
        None
    }
}

fn history<'a>(page: &'a Page, id: &str) -> Result<&'a DocumentHistory> {
    page.snapshot.documents.iter().find(|document| document.id == id).ok_or(Error::NotFound("document"))
}

/// The revision that the snapshot's requirements point into, even if another has come since.
async fn current_revision<'a>(
    service: &Service,
    page: &'a Page,
    id: &str,
) -> Result<(&'a DocumentHistory, Arc<Reading>)> {
    let history = history(page, id)?;
    Ok((history, service.reading(&page.snapshot.project.id, id, history.revisions[0].number).await?))
}

/// Of each document, the stretch that holds the functionality's first requirements.
async fn evidence(service: &Service, page: &Page, id: Option<&FunctionalityId>) -> Result<Vec<Document>> {
    let snapshot = &page.snapshot;
    let own =
        id.and_then(|id| snapshot.functionality(id)).into_iter().flat_map(|it| it.requirements.iter().take(PAGE_SIZE));
    let places = Vec::from_iter(own.filter_map(|id| Some(&snapshot.requirement(id)?.place)));
    let mut documents = Vec::new();
    for history in &snapshot.documents {
        let spans = places.iter().filter(|place| place.document == history.name).flat_map(|place| &place.spans);
        let passages = Vec::from_iter(spans.map(|span| span.passage));
        if let Some((first, last)) = passages.iter().min().zip(passages.iter().max()) {
            let (_, reading) = current_revision(service, page, &history.id).await?;
            documents.push(reading.document.part(&(*first..last + 1)).described(&snapshot.knowledge.figures));
        }
    }
    Ok(documents)
}

fn first_wanted(page: &Page) -> usize {
    page.filter.page().unwrap_or(0).saturating_mul(PAGE_SIZE)
}

/// Without a number, the release that would follow the `last`.
async fn record(service: &Service, page: &Page, number: Option<i64>, last: i64) -> Result<Record> {
    let project = &page.snapshot.project.id;
    let (release, traces) = match number {
        None => (Release::draft(&page.snapshot), Default::default()),
        Some(number) => {
            let (only, first) = (page.filter.get("only"), first_wanted(page));
            let wanted = if only == "print" { 0..usize::MAX } else { first..first.saturating_add(PAGE_SIZE) };
            (service.release(project, number).await?, service.traces(project, number, only == "changed", wanted).await?)
        }
    };
    let previous = match number.map_or(last, |number| number - 1) {
        0 => None,
        before => Some(service.release(project, before).await?),
    };
    Ok(Record { release, previous, traces })
}
