//! Markdown for issue trackers. Users' text goes into code spans and fences, where no tracker makes a link, a mention
//! or markup of it.

use itertools::Itertools;
use proviso_domain::{Finding, Listing, counted};

/// A finding as a ticket. Its first line is the title.
pub fn ticket(finding: &Finding, listing: Option<&Listing>) -> String {
    let case = &finding.case;
    let mut parts = vec![format!("# {}", span(&finding.title))];
    for quote in &finding.quotes {
        let place = span(&format!("{}, {}", quote.at.cite(&quote.document), quote.requirement));
        parts.push(format!("The requirement at {place} says:\n\n{}", fence("text", &textwrap::fill(&quote.text, 100))));
    }
    let site = listing.map(|it| format!(" in {}", span(&format!("{}:{}", it.file, it.line)))).unwrap_or_default();
    let facts = [
        Some(("Function", span(finding.site().as_str()) + &site)),
        Some(("Input", span(&case.inputs))),
        Some(("Expected", span(&case.expected))),
        Some(("Actual", span(&case.actual))),
        finding.hint.as_ref().map(|hint| ("Likely cause", span(hint))),
        finding.doubt.as_ref().map(|doubt| ("Unconfirmed", span(doubt))),
    ];
    parts.push(facts.into_iter().flatten().map(|(label, value)| format!("- **{label}:** {value}")).join("\n"));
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
