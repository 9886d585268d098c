//! A signed release. It holds copies, not references, so nothing that happens later can change it.

use std::collections::HashMap;

use jiff::Timestamp;
use proviso_domain::{
    Coverage, CoverageStatus, Finding, FindingId, FunctionId, Oracle, RequirementId, Scenario, ScenarioId, Strength,
    Verdict,
};
use serde::{Deserialize, Serialize};

use crate::{Counts, Snapshot, Standing};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Release {
    /// Counts from 1 in each project.
    pub number: i64,
    pub name: String,
    pub note: String,
    /// Empty in one that only shows how things stand.
    pub signer: String,
    #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
    pub signed_at: Timestamp,
    pub project: String,
    pub run: Option<i64>,
    pub documents: Vec<SignedDocument>,
    pub repositories: Vec<SignedRepository>,
    #[cfg_attr(feature = "openapi", schema(value_type = BTreeMap<String, usize>))]
    pub counts: Counts,
    /// The confirmed ones.
    pub findings: Vec<SignedFinding>,
    pub departures: Vec<Departure>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SignedDocument {
    pub name: String,
    pub revision: i64,
    pub digest: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SignedRepository {
    pub name: String,
    pub location: String,
    pub commit: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SignedFinding {
    pub id: FindingId,
    pub title: String,
    pub requirement: RequirementId,
    /// Why it fails no build.
    pub waiver: Option<String>,
}

/// A test that expects something other than the document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Departure {
    pub requirement: RequirementId,
    pub scenario: String,
    pub oracle: String,
    pub is_confirmed: bool,
}

/// A requirement, its tests and their results: one line of the matrix.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Trace {
    pub id: RequirementId,
    pub quote: String,
    pub origin: String,
    pub functionality: String,
    pub status: CoverageStatus,
    pub reason: String,
    pub strength: Option<Strength>,
    pub tests: Vec<TracedTest>,
    /// How it differs from the release before.
    pub movement: Option<Movement>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TracedTest {
    pub scenario: ScenarioId,
    pub name: String,
    pub function: FunctionId,
    pub file: String,
    pub cases: usize,
    pub passed: usize,
    pub verdict: Verdict,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Movement {
    Added,
    /// Each is what it was, if that has changed.
    Changed {
        status: Option<CoverageStatus>,
        quote: Option<String>,
    },
    /// The line is the earlier release's.
    Removed,
}

impl Release {
    /// How the project stands, with no signer.
    pub fn draft(snapshot: &Snapshot) -> Self {
        let run = snapshot.reported_run();
        let documents = snapshot.documents.iter().map(|it| SignedDocument {
            name: it.name.clone(),
            revision: it.revisions[0].number,
            digest: it.revisions[0].digest.clone(),
        });
        let repositories = snapshot.repositories.iter().map(|it| SignedRepository {
            name: it.name.clone(),
            location: it.location.clone(),
            commit: run.and_then(|run| run.commits.get(&it.name).cloned()),
        });
        let signed = |it: &Finding, waiver| SignedFinding {
            id: it.id.clone(),
            title: it.title.clone(),
            requirement: it.quotes.first().map(|quote| quote.requirement.clone()).unwrap_or_default(),
            waiver,
        };
        let later = |it: &Finding| {
            let coverage = snapshot.coverage_of(&it.quotes.first()?.requirement)?;
            (coverage.status == CoverageStatus::NotInRelease).then(|| coverage.status.label().to_owned())
        };
        let waived = snapshot.report.waived.iter();
        let waived = waived.map(|it| signed(it, later(it).or(it.triage.as_ref().map(ToString::to_string))));
        let departure = |it: &Scenario| {
            let choice =
                it.oracle.as_ref().filter(|own| own.oracle != Oracle::Documented && !it.review.is_rejected())?;
            Some(Departure {
                requirement: it.requirement.clone()?,
                scenario: it.name.clone(),
                oracle: snapshot.choice_in_words(it),
                is_confirmed: choice.confirmed,
            })
        };
        Self {
            number: 0,
            name: "Current coverage".into(),
            note: String::new(),
            signer: String::new(),
            signed_at: Timestamp::now(),
            project: snapshot.project.name.clone(),
            run: run.map(|run| run.number),
            documents: documents.collect(),
            repositories: repositories.collect(),
            counts: snapshot.counts().clone(),
            findings: snapshot.report.findings.iter().map(|it| signed(it, None)).chain(waived).collect(),
            departures: snapshot.knowledge.scenarios.iter().filter_map(departure).collect(),
        }
    }
}

impl Standing {
    /// A scenario's oracle, with an example where the last run has one.
    pub fn choice_in_words(&self, scenario: &Scenario) -> String {
        let mut candidates = self.scenario_result(&scenario.id).into_iter().flat_map(|result| &result.candidates);
        match candidates.find(|it| it.oracle == *scenario.chosen_oracle() && !it.example_expected.is_empty()) {
            Some(it) => format!("{}. For {}, that is {}", it.oracle, it.example_inputs, it.example_expected),
            None => scenario.chosen_oracle().to_string(),
        }
    }

    pub fn traces(&self) -> Vec<Trace> {
        self.coverage.iter().filter_map(|coverage| self.trace(coverage)).collect()
    }

    pub fn trace(&self, coverage: &Coverage) -> Option<Trace> {
        let requirement = self.requirement(&coverage.requirement)?;
        let test = |scenario: &Scenario| {
            let result = self.scenario_result(&scenario.id);
            let cases = result.map_or(&[][..], |it| &it.cases);
            Some(TracedTest {
                scenario: scenario.id.clone(),
                name: scenario.name.clone(),
                function: self.binding(&scenario.binding)?.driver.function.clone(),
                file: cases.first().map(|case| case.test.file.clone()).unwrap_or_default(),
                cases: cases.len(),
                passed: cases.iter().filter(|case| case.verdict == Verdict::Agrees).count(),
                verdict: result.map_or(Verdict::DidNotRun, |it| it.verdict),
            })
        };
        Some(Trace {
            id: requirement.id.clone(),
            quote: requirement.quote.clone(),
            origin: requirement.origin(),
            functionality: self.functionality_of(&requirement.id).map(|it| it.name.clone()).unwrap_or_default(),
            status: coverage.status,
            reason: coverage.reason.clone(),
            strength: coverage.strength,
            tests: self.scenarios_testing(&requirement.id).into_iter().filter_map(test).collect(),
            movement: None,
        })
    }
}

impl Trace {
    /// `now`, each with its movement, and then the lines of `before` that have gone.
    pub fn compared(mut now: Vec<Self>, mut before: Vec<Self>) -> Vec<Self> {
        before.retain(|it| !it.is_removed());
        let mut earlier = HashMap::<_, _>::from_iter(before.iter().map(|it| (&it.id, it)));
        for trace in &mut now {
            trace.movement = match earlier.remove(&trace.id) {
                None => Some(Movement::Added),
                Some(old) if (old.status, &old.quote) == (trace.status, &trace.quote) => None,
                Some(old) => Some(Movement::Changed {
                    status: (old.status != trace.status).then_some(old.status),
                    quote: (old.quote != trace.quote).then(|| old.quote.clone()),
                }),
            };
        }
        let gone = before.iter().filter(|it| earlier.contains_key(&it.id));
        now.extend(gone.map(|it| Self { movement: Some(Movement::Removed), tests: Vec::new(), ..it.clone() }));
        now
    }

    pub fn is_removed(&self) -> bool {
        self.movement == Some(Movement::Removed)
    }
}

impl std::fmt::Display for TracedTest {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {} ({} of {} cases pass)", self.name, self.verdict.label(), self.passed, self.cases)
    }
}

impl std::fmt::Display for Movement {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Added => f.write_str("New"),
            Self::Removed => f.write_str("Removed"),
            Self::Changed { status, quote } => {
                let status = status.map(|status| format!("Was {}.", status.label()));
                let quote = quote.as_ref().map(|quote| format!("Said: {quote}"));
                f.write_str(&Vec::from_iter(status.into_iter().chain(quote)).join(" "))
            }
        }
    }
}
