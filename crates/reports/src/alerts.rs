//! Findings as annotations on a line of code: SARIF for GitHub, and Code Quality for GitLab.

use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use proviso_domain::{Finding, Line, Report};
use serde_json::{Value, json};

use crate::formats::{Subject, mismatch};
use crate::markdown::span;

/// GitHub refuses a longer description.
const MAX_DESCRIPTION_CHARS: usize = 1024;
const IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// Each with whether it is confirmed. GitHub would show a waived one as open, so those are left out.
fn open(report: &Report) -> impl Iterator<Item = (&Finding, bool)> {
    report.findings.iter().map(|it| (it, true)).chain(report.unconfirmed.iter().map(|it| (it, false)))
}

/// A tool's "rule" is the requirement that the finding is about.
fn check_name(finding: &Finding) -> &str {
    finding.quotes.first().map_or(finding.rule.as_str(), |quote| quote.requirement.as_str())
}

fn message(finding: &Finding) -> String {
    let quote = finding.quotes.first().map(|it| format!("{} says: “{}”", it.at.cite(&it.document), it.text));
    [Some(format!("{}. {}", finding.title, mismatch(finding))), quote, finding.doubt.clone()]
        .into_iter()
        .flatten()
        .join(" ")
}

pub fn sarif(subject: Subject<'_>) -> Value {
    let rules = open(subject.report).map(|(it, _)| it).unique_by(|it| check_name(it)).map(|finding| {
        let quote = finding.quotes.first().map_or(&finding.title, |quote| &quote.text);
        let description = json!({ "text": format!("{quote:.MAX_DESCRIPTION_CHARS$}") });
        let advice = "Change the code to match this requirement, or triage the finding in Proviso.";
        json!({
            "id": check_name(finding),
            "shortDescription": description,
            "fullDescription": description,
            "help": { "text": format!("{quote}\n\n{advice}"), "markdown": format!("{}\n\n{advice}", span(quote)) },
        })
    });
    let results = open(subject.report).map(|(finding, is_confirmed)| {
        let Line { file, line } = subject.line_of(finding);
        // In a message, square brackets would make a link and curly ones a placeholder.
        let text = message(finding).replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
        json!({
            "ruleId": check_name(finding),
            "level": if is_confirmed { "error" } else { "note" },
            "message": { "text": text.replace('{', "{{").replace('}', "}}") },
            "locations": [{ "physicalLocation": {
                "artifactLocation": { "uri": utf8_percent_encode(&file, IN_A_PATH).to_string() },
                "region": { "startLine": line },
            } }],
            "partialFingerprints": { "primaryLocationLineHash": finding.id },
        })
    });
    let errors = subject.report.errors.iter().map(|error| json!({ "level": "error", "message": { "text": error } }));
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "Proviso", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect_vec() } },
            "invocations": [{
                "executionSuccessful": subject.report.errors.is_empty(),
                "toolExecutionNotifications": errors.unique().collect_vec(),
            }],
            "results": results.collect_vec(),
        }],
    })
}

/// GitLab compares with the target branch's report itself, and would take an old finding that is missing for mended.
pub fn code_quality(subject: Subject<'_>) -> Value {
    let all = open(subject.report).chain(subject.report.preexisting().iter().map(|it| (it, true)));
    Value::from_iter(all.map(|(finding, is_confirmed)| {
        let Line { file, line } = subject.line_of(finding);
        json!({
            "description": message(finding),
            "check_name": check_name(finding),
            "fingerprint": finding.id,
            "severity": if is_confirmed { "major" } else { "info" },
            "location": { "path": file, "lines": { "begin": line } },
        })
    }))
}
