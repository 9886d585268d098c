//! The report as `proviso check` prints it.

use std::cmp::Reverse;

use itertools::Itertools;
use proviso_domain::{Conclusion, Evolution, Finding, Knowledge, Listing, Report, TemplateResult, Verdict, counted};

use crate::formats::{breakdown, coverage, reach, result, tally};
use crate::page::{BOLD, GREEN, PLAIN, Page, RED, YELLOW};

const EXCERPT_LINES: usize = 25;
const MAX_REASONS: usize = 3;

/// With ANSI styles, which the printer strips where they are not wanted.
pub fn terminal(report: &Report, knowledge: &Knowledge) -> String {
    let mut page = Page::default();
    for finding in &report.findings {
        confirmed(&mut page, finding, report.functions.get(finding.site()));
        page.gap();
    }
    for finding in &report.unconfirmed {
        unconfirmed(&mut page, finding);
        page.gap();
    }
    for (style, kind, messages) in [(RED, "error", &report.errors), (YELLOW, "warning", &report.warnings)] {
        messages.iter().for_each(|message| page.heading(style, kind, message));
    }
    if !(report.errors.is_empty() && report.warnings.is_empty()) {
        page.gap();
    }
    summary(&mut page, report, knowledge);
    page.0
}

fn confirmed(page: &mut Page, finding: &Finding, listing: Option<&Listing>) {
    page.heading(RED, &format!("finding[{}]", finding.id), &finding.title);
    for quote in &finding.quotes {
        page.place(&format!("{} ({})", quote.at.cite(&quote.document), quote.requirement));
        page.prose(quote.at.line(), &quote.text);
        page.source(None, "");
    }
    if let Some(listing) = listing {
        page.place(&format!("{}:{} ({})", listing.file, listing.line, finding.site()));
        let mut lines = (listing.line..).zip(listing.source.lines());
        lines.by_ref().take(EXCERPT_LINES).for_each(|(number, line)| page.source(Some(number), line));
        page.source(None, if lines.next().is_some() { "…" } else { "" });
    }
    let case = &finding.case;
    match finding.failing_cases {
        0 | 1 => page.note("input", PLAIN, &case.inputs),
        count => page.note("input", PLAIN, &format!("{} (one of {count} failing cases)", case.inputs)),
    }
    if !case.arguments.is_empty() && case.arguments != case.inputs {
        page.note("in code", PLAIN, &case.arguments);
    }
    page.note("expected", GREEN, &case.expected);
    page.note("actual", RED, &case.actual);
    if let Some(control) = &finding.control {
        page.note("control", PLAIN, &format!("{} gives {}", control.inputs, control.actual));
    }
    if let Some(hint) = &finding.hint {
        page.note("hint", PLAIN, hint);
    }
    for test in &finding.tests {
        page.note("test", PLAIN, &format!("{} in {}", test.name, test.file));
    }
    page.command("run", &finding.command);
}

fn unconfirmed(page: &mut Page, finding: &Finding) {
    let case = &finding.case;
    page.heading(YELLOW, &format!("unconfirmed[{}]", finding.id), &finding.title);
    let quoted = finding.quotes.first().map(|quote| quote.at.cite(&quote.document));
    page.place(&quoted.into_iter().chain([finding.function.to_string()]).join(", "));
    page.note("case", PLAIN, &format!("{}: expected {}, got {}", case.inputs, case.expected, case.actual));
    if let Some(doubt) = &finding.doubt {
        page.note("doubt", PLAIN, doubt);
    }
}

fn summary(page: &mut Page, report: &Report, knowledge: &Knowledge) {
    let style = match report.conclusion() {
        Conclusion::Clean => GREEN,
        Conclusion::Findings | Conclusion::Error => RED,
        Conclusion::NothingChecked => YELLOW,
    };
    page.heading(style, "result", &result(report));
    reach(report, knowledge).into_iter().for_each(|reach| page.note("change", PLAIN, &reach));
    let verdicts = report.cases().map(|case| case.verdict).sorted_by_key(|it| (*it != Verdict::Agrees, Reverse(*it)));
    let verdicts = tally(verdicts.map(past_tense).dedup_with_count());
    let has_documents = !knowledge.requirements.is_empty() || report.templates.is_empty() && report.evolved.is_empty();
    if has_documents || report.cases().next().is_some() {
        page.note("cases", PLAIN, &breakdown(report.cases().count(), "case", &verdicts));
    }
    if has_documents {
        page.note("coverage", PLAIN, &coverage(report));
    }
    growth(report).into_iter().for_each(|line| page.note("grown", PLAIN, &line));
    report.evolved.iter().for_each(|file| page.note("evolved", PLAIN, &evolution(file)));
    if !report.mutants.is_empty() {
        let noticed = report.mutants.iter().filter(|mutant| !mutant.noticed_by.is_empty()).count();
        let blind = report.coverage.iter().filter(|it| it.strength.is_some_and(|it| it.noticed == 0));
        let blind = blind.map(|it| &it.requirement).join(", ");
        let blind = if blind.is_empty() { blind } else { format!("; the tests of {blind} noticed none") };
        page.note(
            "strength",
            PLAIN,
            &format!("{noticed} of {} noticed{blind}", counted(report.mutants.len(), "change")),
        );
    }
    if let Some(spent) = report.model {
        page.note("model", PLAIN, &spent.to_string());
    }
    if report.conclusion() == Conclusion::NothingChecked && has_documents && report.skipped.is_empty() {
        explain_nothing_checked(page, report, knowledge);
    }
}

fn growth(report: &Report) -> Option<String> {
    let sum = |count: fn(&TemplateResult) -> usize| report.templates.iter().map(count).sum::<usize>();
    let (kept, tests) = (counted(sum(|it| it.kept), "test"), counted(report.templates.len(), "existing one"));
    let (before, after, all) = (sum(|it| it.noticed_before), sum(|it| it.noticed_after), sum(|it| it.mutants));
    let noticed =
        format!("with them, {after} of {} to the code are noticed, against {before} before", counted(all, "change"));
    (!report.templates.is_empty())
        .then(|| format!("{kept} from {tests}, out of {} tried; {noticed}", sum(|it| it.tried)))
}

fn evolution(file: &Evolution) -> String {
    let Evolution { covered, branches, evaluations, seed, .. } = file;
    let undocumented = if file.undocumented.is_empty() {
        String::new()
    } else {
        format!(", {} undocumented", file.undocumented.len())
    };
    let tests = counted(file.tests.len(), "test");
    format!(
        "{}: {covered} of {branches} branches{undocumented}, {tests} (--seed {seed} --evaluations {evaluations})",
        file.file
    )
}

/// The commonest reasons why requirements have no passing test, each with its remedy.
fn explain_nothing_checked(page: &mut Page, report: &Report, knowledge: &Knowledge) {
    let reasons = report.coverage.iter().counts_by(|coverage| (&coverage.reason, &coverage.next_step));
    let commonest = reasons.into_iter().sorted_by_key(|&(reason, count)| (Reverse(count), reason));
    for ((reason, next_step), count) in commonest.take(MAX_REASONS) {
        page.note("why", PLAIN, &format!("{reason} ({})", counted(count, "requirement")));
        if let Some(next_step) = next_step {
            page.note("next", BOLD, next_step);
        }
    }
    let problems = report.bindings.iter().filter_map(|binding| binding.problem.as_ref());
    problems.unique().take(MAX_REASONS).for_each(|problem| page.note("problem", PLAIN, problem));
    if report.coverage.is_empty() {
        let why = if knowledge.requirements.is_empty() { "The documents hold" } else { "Review has left" };
        page.note("why", PLAIN, &format!("{why} no requirement to check."));
        page.note("next", BOLD, "Run `proviso extract` to see what Proviso reads in the documents.");
    }
}

fn past_tense(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Agrees => "agreed",
        Verdict::Disagrees => "disagreed",
        other => other.label(),
    }
}
