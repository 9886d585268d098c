//! The reports that a merge request and its tools take.

use itertools::Itertools;
use proviso_domain::{Conclusion, CoverageStatus, Finding, Knowledge, Line, Report, counted};

use crate::{alerts, html, junit, markdown};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Junit,
    Sarif,
    CodeQuality,
    Summary,
    Html,
}

/// What they are all written from.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub report: &'a Report,
    pub knowledge: &'a Knowledge,
    /// Turns a path of the report into one from the top of its git repository.
    pub locate: &'a dyn Fn(&str) -> String,
}

impl Format {
    pub const ALL: [Self; 5] = [Self::Junit, Self::Sarif, Self::CodeQuality, Self::Summary, Self::Html];

    pub fn file_name(self) -> &'static str {
        match self {
            Self::Junit => "junit.xml",
            Self::Sarif => "report.sarif",
            Self::CodeQuality => "code-quality.json",
            Self::Summary => "summary.md",
            Self::Html => "report.html",
        }
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Junit => "application/xml",
            Self::Sarif => "application/sarif+json",
            Self::CodeQuality => "application/json",
            Self::Summary => "text/markdown; charset=utf-8",
            Self::Html => "text/html; charset=utf-8",
        }
    }

    pub fn write(self, subject: Subject<'_>) -> String {
        match self {
            Self::Junit => junit::junit(subject),
            Self::Sarif => format!("{:#}\n", alerts::sarif(subject)),
            Self::CodeQuality => format!("{:#}\n", alerts::code_quality(subject)),
            Self::Summary => markdown::summary(subject),
            Self::Html => html::page(subject),
        }
    }
}

impl Subject<'_> {
    pub(crate) fn line_of(&self, finding: &Finding) -> Line {
        let Line { file, line } =
            self.report.line_of(finding).unwrap_or(Line { file: finding.case.test.file.clone(), line: 1 });
        Line { file: (self.locate)(&file), line: line.max(1) }
    }
}

/// `2 new findings (1 waived)`.
pub(crate) fn result(report: &Report) -> String {
    let noun = if report.scope.is_some() { "new finding" } else { "finding" };
    let findings = counted(report.findings.len(), noun);
    let result = match report.conclusion() {
        Conclusion::Clean => format!("no {noun}s"),
        Conclusion::Findings => findings,
        Conclusion::Error => format!("{}, {findings}", counted(report.errors.len(), "error")),
        Conclusion::NothingChecked => "nothing could be checked".into(),
    };
    let others = [(report.unconfirmed.len(), "unconfirmed"), (report.waived.len(), "waived")];
    match tally(others.into_iter().chain([(report.preexisting().len(), "already in the base")])) {
        others if others.is_empty() => result,
        others => format!("{result} ({others})"),
    }
}

/// `12 requirements: 9 passing, 3 untested`.
pub(crate) fn coverage(report: &Report) -> String {
    let with_status = |status| report.coverage.iter().filter(|coverage| coverage.status == status).count();
    let statuses = tally(CoverageStatus::ALL.map(|status| (with_status(status), status.label())));
    breakdown(report.coverage.len(), "requirement", &statuses)
}

/// Only for the check of a change. It says how much of that went untested.
pub(crate) fn reach(report: &Report, knowledge: &Knowledge) -> Option<String> {
    let scope = report.scope.as_ref()?;
    let bound =
        report.bindings.iter().filter(|it| it.problem.is_none()).filter_map(|it| knowledge.binding(&it.binding));
    let tested = bound.map(|it| &it.driver.function).unique().filter(|id| scope.reached.contains_key(id)).count();
    Some(format!(
        "{} reached since {:.10}, {tested} of them with a rule",
        counted(scope.reached.len(), "function"),
        scope.base
    ))
}

/// One line that says what went wrong.
pub(crate) fn mismatch(finding: &Finding) -> String {
    let case = &finding.case;
    let with = if case.inputs.is_empty() { "It".into() } else { format!("With {} it", case.inputs) };
    format!("{with} should give {}, and gives {}.", case.expected, case.actual)
}

pub(crate) fn tally<'a>(counts: impl IntoIterator<Item = (usize, &'a str)>) -> String {
    counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, label)| format!("{count} {label}")).join(", ")
}

pub(crate) fn breakdown(total: usize, noun: &str, parts: &str) -> String {
    if total == 0 { "none".to_owned() } else { format!("{}: {parts}", counted(total, noun)) }
}
