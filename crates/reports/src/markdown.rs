//! Markdown for issue trackers and merge requests. Users' text goes into code spans and fences, where no tracker makes a link, a mention
//! or markup of it.

use itertools::Itertools;
use proviso_domain::{Finding, Line, Listing, counted};

use crate::formats::{Subject, coverage, reach, result};

/// A comment on GitHub holds 65,536 characters.
const MAX_SUMMARY_BYTES: usize = 60_000;

/// A finding as a ticket. Its first line is the title.
pub fn ticket(finding: &Finding, listing: Option<&Listing>) -> String {
    described(finding, "#", listing.map(|it| Line { file: it.file.clone(), line: it.line }))
}

/// A run, for a merge request.
pub(crate) fn summary(subject: Subject<'_>) -> String {
    let Subject { report, knowledge, .. } = subject;
    let facts = [reach(report, knowledge).map(|it| ("Change", span(&it))), Some(("Coverage", coverage(report)))];
    let mut text = format!("## Proviso: {}\n\n{}\n", result(report), listed(facts));
    let errors = report.errors.iter().map(|error| format!("### Error\n\n{}\n", fence("text", error)));
    let findings = report.findings.iter().map(|it| described(it, "###", Some(subject.line_of(it))));
    let renames = report.renames.iter().map(|it| {
        format!(
            "{} is now {}. Commit the run's knowledge file, to keep its tests.\n",
            span(it.from.as_str()),
            span(it.to.as_str())
        )
    });
    let unconfirmed = report.unconfirmed.iter().map(|it| format!("- Unconfirmed: {}\n", span(&it.title)));
    let mut parts = errors.chain(findings).chain(renames).chain(unconfirmed);
    while let Some(part) = parts.next() {
        if text.len() + part.len() > MAX_SUMMARY_BYTES {
            return format!("{text}\n`report.html` has {} more.\n", parts.count() + 1);
        }
        text += &format!("\n{part}");
    }
    text
}

fn listed<const N: usize>(facts: [Option<(&str, String)>; N]) -> String {
    facts.into_iter().flatten().map(|(label, value)| format!("- **{label}:** {value}")).join("\n")
}

fn described(finding: &Finding, heading: &str, line: Option<Line>) -> String {
    let case = &finding.case;
    let mut parts = vec![format!("{heading} {}", span(&finding.title))];
    for quote in &finding.quotes {
        let place = span(&format!("{}, {}", quote.at.cite(&quote.document), quote.requirement));
        parts.push(format!("The requirement at {place} says:\n\n{}", fence("text", &textwrap::fill(&quote.text, 100))));
    }
    let site = line.map(|it| format!(" in {}", span(&format!("{}:{}", it.file, it.line)))).unwrap_or_default();
    let facts = [
        Some(("Function", span(finding.site().as_str()) + &site)),
        Some(("Input", span(&case.inputs))),
        Some(("Expected", span(&case.expected))),
        Some(("Actual", span(&case.actual))),
        finding.hint.as_ref().map(|hint| ("Likely cause", span(hint))),
        finding.doubt.as_ref().map(|doubt| ("Unconfirmed", span(doubt))),
    ];
    parts.push(listed(facts));
    if !finding.command.is_empty() {
        parts.push(format!("To reproduce, add the run's tests and run:\n\n{}", fence("sh", &finding.command)));
    }
    parts.push(format!("Proviso finding {}, with {}.", finding.id, counted(finding.failing_cases, "failing case")));
    parts.join("\n\n") + "\n"
}

/// More backticks than any run of them in the text.
fn ticks(text: &str, least: usize) -> String {
    "`".repeat(text.split(|letter| letter != '`').map(|run| run.len() + 1).max().unwrap_or(0).max(least))
}

pub fn span(text: &str) -> String {
    let text = Some(text.split_whitespace().join(" ")).filter(|text| !text.is_empty()).unwrap_or("none".into());
    let (ticks, gap) = (ticks(&text, 1), if text.contains('`') { " " } else { "" });
    format!("{ticks}{gap}{text}{gap}{ticks}")
}

fn fence(language: &str, text: &str) -> String {
    let ticks = ticks(text, 3);
    format!("{ticks}{language}\n{text}\n{ticks}")
}
