use axum::Json;
use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Response};
use proviso_domain::{
    BusinessScenario, CaseFilter, CaseFormat, CaseKind, CaseNote, Combine, FunctionalityShare, OpenQuestion, Share,
};
use proviso_service::Service;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Paging, Routes, attachment};
use crate::http::{Problem, Result};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_cases)).routes(routes!(get_scenario_coverage)).routes(routes!(download_cases))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Combination {
    /// `pairwise`, the default, or `full`
    #[param(value_type = Option<String>)]
    combine: Option<Combine>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Selection {
    /// A functionality's id
    functionality: Option<String>,
    /// A rule's id
    rule: Option<String>,
    /// `ordinary`, `boundary`, `overlap`, `rejection`, `transition` or `relation`
    #[param(value_type = Option<String>)]
    kind: Option<CaseKind>,
    /// Words that must all stand in a case's id, title, requirements or values
    q: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Part {
    /// Which thousand cases, from 1. Xray needs it where there are more than a thousand.
    part: Option<usize>,
}

#[derive(Serialize, ToSchema)]
pub struct ScenarioCoverage {
    /// How many business scenarios have a case.
    covered: usize,
    total: usize,
    #[schema(value_type = Vec<Object>)]
    functionalities: Vec<FunctionalityShare>,
    /// Each with its `status`, and its `cases` or the `reason` that it has none.
    #[schema(value_type = Vec<Object>)]
    scenarios: Vec<BusinessScenario>,
    #[schema(value_type = Vec<Object>)]
    questions: Vec<OpenQuestion>,
    /// Where the cases are fewer or poorer than was asked for, and why.
    #[schema(value_type = Vec<Object>)]
    notes: Vec<CaseNote>,
}

/// List the acceptance cases
///
/// They come from the documents alone, so the project needs no repository.
#[utoipa::path(
    get,
    path = "/projects/{project}/cases",
    params(("project" = String, Path), Combination, Selection),
    responses((status = OK, body = Vec<Object>))
)]
pub async fn list_cases(
    paging: Paging,
    State(service): State<Service>,
    Path(project): Path<String>,
    Query(Combination { combine }): Query<Combination>,
    Query(selection): Query<Selection>,
) -> Result<Response> {
    let (all, filter) = (service.acceptance(&project, combine.unwrap_or_default()).await?, CaseFilter::from(selection));
    Ok(paging.of(all.picked(&filter)))
}

/// Get the business scenario coverage of the cases, with notes and open questions
#[utoipa::path(
    get,
    path = "/projects/{project}/cases/coverage",
    params(("project" = String, Path), Combination),
    responses((status = OK, body = ScenarioCoverage))
)]
pub async fn get_scenario_coverage(
    State(service): State<Service>,
    Path(project): Path<String>,
    Query(Combination { combine }): Query<Combination>,
) -> Result<Json<ScenarioCoverage>> {
    let acceptance = service.acceptance(&project, combine.unwrap_or_default()).await?;
    let (Share { covered, total }, functionalities) = (acceptance.share(), acceptance.by_functionality());
    let (scenarios, questions, notes) =
        (acceptance.scenarios.clone(), acceptance.questions.clone(), acceptance.notes.clone());
    Ok(Json(ScenarioCoverage { covered, total, functionalities, scenarios, questions, notes }))
}

/// Download the cases
#[utoipa::path(
    get,
    path = "/projects/{project}/cases/downloads/{format}",
    params(
        ("project" = String, Path),
        ("format" = String, Path, description = "`json`, `csv`, `testrail`, `xray`, `xlsx` or `gherkin`"),
        Combination, Selection, Part
    ),
    responses((status = OK, content(
        ("application/json"), ("text/csv"), ("text/plain"),
        ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet")
    )))
)]
pub async fn download_cases(
    State(service): State<Service>,
    Path((project, format)): Path<(String, String)>,
    Query(Combination { combine }): Query<Combination>,
    Query(selection): Query<Selection>,
    Query(Part { part }): Query<Part>,
) -> Result<impl IntoResponse> {
    let format = CaseFormat::named(&format).ok_or_else(|| Problem::no_such("format"))?;
    let file = service.export_cases(&project, combine.unwrap_or_default(), selection.into(), format, part).await?;
    Ok(attachment(file))
}

impl From<Selection> for CaseFilter {
    fn from(Selection { functionality, rule, kind, q }: Selection) -> Self {
        let [functionality, rule, words] = [functionality, rule, q].map(Option::unwrap_or_default);
        Self { functionality: functionality.into(), rule: rule.into(), kind, words }
    }
}
