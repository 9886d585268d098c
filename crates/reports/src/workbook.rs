//! A release, or the coverage of the day, as a workbook.

use itertools::Itertools;
use proviso_cases::{Column, Export, ExportError, XLSX, column, sheet};
use proviso_records::{Departure, Release, SignedFinding, Trace, TracedTest};
use rust_xlsxwriter::Workbook;

const FACTS: [Column<(String, String)>; 2] =
    [column("What", 30, |it| it.0.clone()), column("Value", 90, |it| it.1.clone())];
const REQUIREMENTS: [Column<Trace>; 9] = [
    column("ID", 14, |it| it.id.to_string()),
    column("Functionality", 22, |it| it.functionality.clone()),
    column("Requirement", 70, |it| it.quote.clone()),
    column("Source", 20, |it| it.origin.clone()),
    column("Status", 17, |it| if it.is_removed() { "removed" } else { it.status.label() }.into()),
    column("Reason", 50, |it| it.reason.clone()),
    column("Tests", 60, |it| it.tests.iter().join("\n")),
    column("Strength", 24, |it| it.strength.iter().join("")),
    column("Since the last release", 40, |it| it.movement.iter().join("")),
];
const FINDINGS: [Column<SignedFinding>; 4] = [
    column("ID", 12, |it| it.id.to_string()),
    column("Requirement", 14, |it| it.requirement.to_string()),
    column("Finding", 70, |it| it.title.clone()),
    column("Waiver", 50, |it| it.waiver.clone().unwrap_or("none".into())),
];
const DEPARTURES: [Column<Departure>; 4] = [
    column("Requirement", 14, |it| it.requirement.to_string()),
    column("Test", 60, |it| it.scenario.clone()),
    column("Expects", 50, |it| it.oracle.clone()),
    column("Confirmed", 12, |it| if it.is_confirmed { "yes" } else { "no" }.into()),
];

pub fn workbook(release: &Release, traces: &[Trace]) -> Result<Export, ExportError> {
    let columns: [Column<(&Trace, &TracedTest)>; 6] = [
        column("Requirement", 14, |(trace, _)| trace.id.to_string()),
        column("Test", 60, |(_, it)| it.name.clone()),
        column("Function", 30, |(_, it)| it.function.to_string()),
        column("File", 40, |(_, it)| it.file.clone()),
        column("Result", 14, |(_, it)| it.verdict.label().into()),
        column("Cases that pass", 16, |(_, it)| format!("{} of {}", it.passed, it.cases)),
    ];
    let tests = traces.iter().flat_map(|trace| trace.tests.iter().map(move |test| (trace, test))).collect_vec();
    let mut workbook = Workbook::new();
    sheet(&mut workbook, "Summary", &FACTS, &facts(release))?;
    sheet(&mut workbook, "Requirements", &REQUIREMENTS, traces)?;
    sheet(&mut workbook, "Tests", &columns, &tests)?;
    sheet(&mut workbook, "Findings", &FINDINGS, &release.findings)?;
    sheet(&mut workbook, "Departures", &DEPARTURES, &release.departures)?;
    Ok(Export {
        file_name: format!("{}.xlsx", file_stem(release)),
        media_type: XLSX,
        content: workbook.save_to_buffer()?,
    })
}

pub(crate) fn file_stem(release: &Release) -> String {
    if release.signer.is_empty() { "coverage".into() } else { format!("release-{}", release.number) }
}

/// The record's head, as labels and values.
pub(crate) fn facts(release: &Release) -> Vec<(String, String)> {
    let own = [
        ("Project", release.project.clone()),
        ("Release", release.name.clone()),
        ("Signed by", release.signer.clone()),
        ("Date", release.signed_at.strftime("%Y-%m-%d %H:%M UTC").to_string()),
        ("Note", release.note.clone()),
        ("Run", release.run.iter().join("")),
    ];
    let documents = release.documents.iter();
    let repositories = release.repositories.iter();
    (own.into_iter().filter(|(_, value)| !value.is_empty()).map(|(label, value)| (label.to_owned(), value)))
        .chain(
            documents.map(|it| (format!("Document {}", it.name), format!("revision {} ({})", it.revision, it.digest))),
        )
        .chain(repositories.map(|it| {
            (
                format!("Repository {}", it.name),
                format!("{} at {}", it.location, it.commit.as_deref().unwrap_or("no commit")),
            )
        }))
        .chain(
            release.counts.iter().map(|(status, size)| (format!("Requirements {}", status.label()), size.to_string())),
        )
        .collect()
}
