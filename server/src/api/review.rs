//! What the review screens show. It is all read from one snapshot, under the choices and triage made so far.

use axum::Json;
use axum::extract::{Path, Query, RawQuery, State};
use axum::response::Response;
use proviso_app::Fields;
use proviso_domain::{Coverage, Finding, Item, Question, Requirement, ScenarioResult};
use proviso_records::{CoveragePoint, Filter, Topic, Trace};
use proviso_service::Service;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Paging, Routes};
use crate::http::{Problem, Result};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_requirements))
        .routes(routes!(list_questions))
        .routes(routes!(list_duplicates))
        .routes(routes!(list_oracles))
        .routes(routes!(list_findings))
        .routes(routes!(get_ticket))
        .routes(routes!(get_coverage))
        .routes(routes!(get_trend))
        .routes(routes!(get_matrix))
        .routes(routes!(search))
}

/// Each takes the words that the page's own filter shows.
#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "it only describes the query")]
struct Narrowing {
    /// Words that must all stand in it
    q: Option<String>,
    /// A document's name
    document: Option<String>,
    /// A functionality's id
    functionality: Option<String>,
    /// `proposed`, `approved`, `rejected` or `stale`
    state: Option<String>,
    /// `the engine`, `the model` or `a person`
    author: Option<String>,
    /// `sure`, `fairly sure` or `unsure`
    certainty: Option<String>,
    /// Its coverage, such as `failing` or `partly checked`
    status: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Search {
    /// Words that must all stand in it
    q: String,
}

#[derive(Serialize, ToSchema)]
pub struct Weighed<'a> {
    #[serde(flatten)]
    #[schema(value_type = Object)]
    requirement: &'a Requirement,
    /// How much speaks for it, until someone has reviewed it.
    certainty: Option<&'a str>,
}

#[derive(Serialize, ToSchema)]
pub struct Judged<'a> {
    #[serde(flatten)]
    finding: &'a Finding,
    /// `confirmed`, `unconfirmed` or `waived`.
    standing: &'a str,
}

#[derive(Serialize, ToSchema)]
pub struct Found<'a> {
    /// Its `kind` and `id`.
    #[schema(value_type = Object)]
    topic: &'a Topic,
    title: String,
    detail: String,
}

#[derive(Serialize, ToSchema)]
pub struct Ticket {
    markdown: String,
}

/// List the requirements
#[utoipa::path(get, path = "/projects/{project}/requirements", params(Narrowing), responses((status = OK, body = Vec<Weighed<'_>>)))]
pub async fn list_requirements(
    paging: Paging,
    State(service): State<Service>,
    Path(project): Path<String>,
    RawQuery(query): RawQuery,
) -> Result<Response> {
    let snapshot = service.snapshot(&project).await?;
    let certainty =
        |it: &Requirement| snapshot.certainties.get(&Item::Requirement(it.id.clone())).map(|own| own.level.label());
    Ok(paging.of(snapshot
        .requirements_where(&filter(query))
        .into_iter()
        .map(|it| Weighed { requirement: it, certainty: certainty(it) })))
}

/// List the open questions
#[utoipa::path(get, path = "/projects/{project}/questions", responses((status = OK, body = Vec<Question>)))]
pub async fn list_questions(
    paging: Paging,
    State(service): State<Service>,
    Path(project): Path<String>,
) -> Result<Response> {
    Ok(paging.of(&service.snapshot(&project).await?.questions))
}

/// List the pairs of requirements, and of functionalities, that seem to be one
#[utoipa::path(get, path = "/projects/{project}/duplicates", responses((status = OK, body = Vec<Vec<Item>>)))]
pub async fn list_duplicates(
    paging: Paging,
    State(service): State<Service>,
    Path(project): Path<String>,
) -> Result<Response> {
    Ok(paging.of(service.snapshot(&project).await?.duplicates.iter().map(|pair| [&pair.0, &pair.1])))
}

/// List the scenarios that wait for an oracle, those where the choice changes a verdict first
#[utoipa::path(get, path = "/projects/{project}/oracles", responses((status = OK, body = Vec<ScenarioResult>)))]
pub async fn list_oracles(
    paging: Paging,
    State(service): State<Service>,
    Path(project): Path<String>,
) -> Result<Response> {
    let snapshot = service.snapshot(&project).await?;
    Ok(paging.of(snapshot.oracle_queue().iter().filter(|entry| entry.is_waiting()).map(|entry| entry.result)))
}

/// List the last run's findings
#[utoipa::path(get, path = "/projects/{project}/findings", responses((status = OK, body = Vec<Judged<'_>>)))]
pub async fn list_findings(
    paging: Paging,
    State(service): State<Service>,
    Path(project): Path<String>,
) -> Result<Response> {
    let snapshot = service.snapshot(&project).await?;
    let report = &snapshot.report;
    let groups = [("confirmed", &report.findings), ("unconfirmed", &report.unconfirmed), ("waived", &report.waived)];
    Ok(paging
        .of(groups.into_iter().flat_map(|(standing, all)| all.iter().map(move |finding| Judged { finding, standing }))))
}

/// Get a finding as text for an issue tracker
#[utoipa::path(get, path = "/projects/{project}/findings/{finding}/ticket", responses((status = OK, body = Ticket)))]
pub async fn get_ticket(
    State(service): State<Service>,
    Path((project, finding)): Path<(String, String)>,
) -> Result<Json<Ticket>> {
    let snapshot = service.snapshot(&project).await?;
    let finding = snapshot.finding(&finding.into()).ok_or_else(|| Problem::no_such("finding"))?;
    Ok(Json(Ticket { markdown: proviso_reports::ticket(finding, snapshot.report.functions.get(finding.site())) }))
}

/// List each requirement's coverage
#[utoipa::path(get, path = "/projects/{project}/coverage", params(Narrowing), responses((status = OK, body = Vec<Coverage>)))]
pub async fn get_coverage(
    paging: Paging,
    State(service): State<Service>,
    Path(project): Path<String>,
    RawQuery(query): RawQuery,
) -> Result<Response> {
    let snapshot = service.snapshot(&project).await?;
    Ok(paging.of(snapshot.counted_where(&filter(query)).into_iter().map(|it| snapshot.coverage_of(&it.id))))
}

/// List the coverage after each run, oldest first
#[utoipa::path(get, path = "/projects/{project}/coverage/history", responses((status = OK, body = Vec<CoveragePoint>)))]
pub async fn get_trend(
    paging: Paging,
    State(service): State<Service>,
    Path(project): Path<String>,
) -> Result<Response> {
    Ok(paging.of(service.coverage_history(&project).await?))
}

/// List the requirements, with their tests and results
#[utoipa::path(get, path = "/projects/{project}/matrix", params(Narrowing), responses((status = OK, body = Vec<Trace>)))]
pub async fn get_matrix(
    paging: Paging,
    State(service): State<Service>,
    Path(project): Path<String>,
    RawQuery(query): RawQuery,
) -> Result<Response> {
    let snapshot = service.snapshot(&project).await?;
    Ok(paging.described(&snapshot.counted_where(&filter(query)), |it| snapshot.trace(snapshot.coverage_of(&it.id)?)))
}

/// Search the knowledge and the findings
#[utoipa::path(get, path = "/projects/{project}/search", params(Search), responses((status = OK, body = Vec<Found<'_>>)))]
pub async fn search(
    paging: Paging,
    State(service): State<Service>,
    Path(project): Path<String>,
    Query(Search { q }): Query<Search>,
) -> Result<Response> {
    let snapshot = service.snapshot(&project).await?;
    Ok(paging.described(&snapshot.search(&q), |topic| {
        snapshot.describe(topic).map(|(title, detail)| Found { topic, title, detail })
    }))
}

fn filter(query: Option<String>) -> Filter {
    let fields = Fields::parse(query.unwrap_or_default().as_bytes());
    Filter::read(|name| fields.get(name))
}
