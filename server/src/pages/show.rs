//! Loads what a screen needs beyond the snapshot, and has the app draw it.

use proviso_app::{Action, Page, Screen, pages};
use proviso_domain::{Document, Estimate, Report};
use proviso_engine::SentenceKind;
use proviso_records::DocumentHistory;
use proviso_service::{Error, Result, Service};

use super::rule_editor::{editor, preview};

pub async fn html(service: &Service, page: &Page) -> Result<String> {
    let snapshot = &page.snapshot;
    let project = &snapshot.project.id;
    let rule_draft = page.draft.as_ref().filter(|it| it.action == Action::WriteRule).map(|it| &it.fields);
    let rule_text = |id| snapshot.knowledge.rule(id).map_or("", |rule| &rule.text);
    Ok(match &page.screen {
        Screen::Overview => {
            let estimate = estimate(service, page).await;
            page.render(|page| pages::overview(page, estimate.as_ref()))
        }
        Screen::Members => {
            let members = service.members(project).await?;
            page.render(|page| pages::members(page, &members))
        }
        Screen::Doctor => page.render(pages::doctor),
        Screen::Conventions => page.render(pages::conventions),
        &Screen::Transcript(number, call) => {
            let exchanges = service.transcript(project, number).await?;
            page.render(|page| pages::transcript(page, number, &exchanges, call))
        }
        Screen::Documents => page.render(pages::documents),
        Screen::Impact => page.render(pages::impact),
        Screen::Document(id) => {
            let (history, document) = current_revision(service, page, id).await?;
            let sentences = proviso_engine::filter_sentences(std::slice::from_ref(&document)).into_iter();
            let knowledge =
                Vec::from_iter(sentences.filter(|it| it.kind == SentenceKind::Knowledge).map(|it| it.place));
            page.render(|page| pages::document(page, history, &document, &knowledge))
        }
        Screen::Changes(id, revision) => {
            let (history, changes) = (history(page, id)?, service.changes(project, id, *revision).await?);
            page.render(|page| pages::changes(page, history, *revision, &changes))
        }
        Screen::Requirement(id) => page.render(|page| pages::requirement(page, id)),
        Screen::Functionalities(id) => {
            let mut documents = Vec::new();
            for history in &snapshot.documents {
                documents.push(current_revision(service, page, &history.id).await?.1);
            }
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
            let acceptance = service.acceptance(project, query.combine, query.filter.clone()).await?;
            page.render(|page| pages::cases(page, query, &acceptance))
        }
        Screen::Scenarios(id) => page.render(|page| pages::scenarios(page, id.as_ref())),
        Screen::Bindings(id) => {
            let binding = id.as_ref().and_then(|id| snapshot.knowledge.binding(id));
            let text = binding.map(proviso_engine::binding_text).unwrap_or_default();
            let driver = binding.map(|binding| proviso_engine::driver_text(&binding.driver)).unwrap_or_default();
            page.render(|page| pages::bindings(page, id.as_ref(), &text, &driver))
        }
        Screen::Oracles(id) => page.render(|page| pages::oracles(page, id.as_ref())),
        Screen::Runs(None) => page.render(|page| pages::runs(page, None, &Report::default(), &[])),
        &Screen::Runs(Some(number)) => {
            let progress = service.progress(project, number).await?;
            let (report, tests) = match progress.run.summary {
                Some(_) => (service.report(project, number).await?, service.tests(project, number).await?),
                None => Default::default(),
            };
            page.render(|page| pages::runs(page, Some(&progress), &report, &tests))
        }
        Screen::Findings(id) => {
            let tests = match snapshot.reported_run() {
                Some(run) => service.tests(project, run.number).await?,
                None => Vec::new(),
            };
            page.render(|page| pages::findings(page, id.as_ref(), &tests))
        }
        Screen::Coverage => {
            let history = service.coverage_history(project).await?;
            page.render(|page| pages::coverage(page, &history))
        }
        Screen::CoveredDocument(id) => {
            let (_, document) = current_revision(service, page, id).await?;
            page.render(|page| pages::covered_document(page, &document))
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
async fn current_revision<'a>(service: &Service, page: &'a Page, id: &str) -> Result<(&'a DocumentHistory, Document)> {
    let history = history(page, id)?;
    Ok((history, service.document(&page.snapshot.project.id, id, history.revisions[0].number).await?))
}
