//! A run as one HTML file that needs nothing else: no script, no font, no request.

use std::collections::HashMap;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use proviso_domain::{CoverageStatus, Finding, counted};

use crate::formats::{Subject, coverage, reach, result};

pub fn page(subject: Subject<'_>) -> String {
    let Subject { report, knowledge, .. } = subject;
    let groups = [
        ("Findings", &report.findings[..], true),
        ("Unconfirmed", &report.unconfirmed, false),
        ("Already in the base", report.preexisting(), false),
        ("Waived", &report.waived, false),
    ];
    let quotes: HashMap<_, _> = knowledge.requirements.iter().map(|it| (&it.id, &it.quote)).collect();
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { "Proviso: " (result(report)) }
                style { (PreEscaped(include_str!("report.css"))) }
            }
            body { main {
                h1 { "Proviso: " (result(report)) }
                p.muted {
                    (counted(report.cases().count(), "case")) " ran."
                    @if let Some(reach) = reach(report, knowledge) { " " (reach) "." }
                }
                @for error in &report.errors { pre.bad { "Error: " (error) } }
                @for (title, findings, is_open) in groups.into_iter().filter(|(_, all, _)| !all.is_empty()) {
                    h2 { (title) }
                    @for it in findings { (finding(subject, it, is_open)) }
                }
                h2 { "Coverage" }
                p.muted { (coverage(report)) }
                @if !report.coverage.is_empty() {
                    table {
                        thead { tr { th { "Requirement" } th { "Status" } th { "Why" } } }
                        tbody { @for it in &report.coverage {
                            tr {
                                td { small { (it.requirement) } " " (quotes.get(&it.requirement).map_or("", |quote| quote)) }
                                td.good[it.status == CoverageStatus::Passing].bad[it.status == CoverageStatus::Failing] { (it.status.label()) }
                                td.muted { (it.reason) }
                            }
                        } }
                    }
                }
                @if !report.warnings.is_empty() {
                    h2 { "Warnings" }
                    @for warning in &report.warnings { pre { (warning) } }
                }
            } }
        }
    };
    page.into_string()
}

fn finding(subject: Subject<'_>, finding: &Finding, is_open: bool) -> Markup {
    let case = &finding.case;
    html! {
        details open[is_open] {
            summary { b { (finding.title) } " " small { (finding.id) } }
            @for quote in &finding.quotes {
                blockquote { (quote.text) " " small { (quote.at.cite(&quote.document)) } }
            }
            dl {
                dt { "Input" } dd { (case.inputs) }
                dt { "Expected" } dd.good { (case.expected) }
                dt { "Actual" } dd.bad { (case.actual) }
                @if let Some(hint) = &finding.hint { dt { "Likely cause" } dd { (hint) } }
                @if let Some(doubt) = &finding.doubt { dt { "Doubt" } dd { (doubt) } }
                @if let Some(decision) = &finding.triage { dt { "Triaged as" } dd { (decision) } }
                @if !finding.command.is_empty() { dt { "Reproduce" } dd { code { (finding.command) } } }
            }
            @if let Some(listing) = subject.report.functions.get(finding.site()) {
                small { ((subject.locate)(&listing.file)) ":" (listing.line) }
                pre { (listing.source) }
            }
        }
    }
}
