//! JUnit XML, with a suite for each function and a test for each scenario. It fails where `proviso check` does.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use proviso_domain::{Finding, ScenarioResult, Verdict};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::formats::{Subject, mismatch};

pub fn junit(Subject { report, knowledge, .. }: Subject<'_>) -> String {
    // The last that names a scenario decides it.
    let groups = [
        (&report.unconfirmed[..], Some("Unconfirmed")),
        (&report.waived, Some("Waived")),
        (report.preexisting(), Some("Already in the base")),
        (&report.findings, None),
    ];
    let findings = groups.into_iter().flat_map(|(all, excuse)| all.iter().map(move |finding| (finding, excuse)));
    let findings: HashMap<_, _> = findings.flat_map(|it| it.0.scenarios.iter().map(move |id| (id, it))).collect();
    let scenarios: HashMap<_, _> = knowledge.scenarios.iter().map(|it| (&it.id, it)).collect();
    let functions: HashMap<_, _> = knowledge.bindings.iter().map(|it| (&it.id, it.driver.function.as_str())).collect();

    let mut suites = BTreeMap::<&str, Vec<TestCase>>::new();
    for result in &report.scenarios {
        let scenario = scenarios.get(&result.scenario);
        let function = scenario.and_then(|it| functions.get(&it.binding).copied()).unwrap_or("Proviso");
        // GitLab shows no properties and drops a repeated name, so both ids go into it.
        let words =
            scenario.into_iter().flat_map(|it| it.requirement.iter().map(ToString::to_string).chain([it.name.clone()]));
        let name = words.chain([format!("[{}]", result.scenario)]).join(" ");
        let mut case = TestCase::new(name, status(result, findings.get(&result.scenario).copied()));
        case.set_classname(function);
        suites.entry(function).or_default().push(case);
    }
    for (error, number) in report.errors.iter().zip(1..) {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_type("error").set_message(error.as_str());
        let mut case = TestCase::new(format!("Error {number}"), status);
        case.set_classname("Proviso");
        suites.entry("Proviso").or_default().push(case);
    }
    let mut xml = Report::new("Proviso");
    for (function, cases) in suites {
        let mut suite = TestSuite::new(function);
        suite.add_test_cases(cases);
        xml.add_test_suite(suite);
    }
    // Jenkins's schema allows this count on a suite, but not on the root.
    xml.to_string().expect("a string takes any text").replacen(&format!(" skipped=\"{}\"", xml.skipped), "", 1)
}

fn status(result: &ScenarioResult, finding: Option<(&Finding, Option<&str>)>) -> TestCaseStatus {
    let mut status = TestCaseStatus::skipped();
    match finding {
        Some((finding, None)) => {
            let quotes = finding.quotes.iter().map(|it| format!("{}: {}", it.at.cite(&it.document), it.text));
            let details = quotes.chain([mismatch(finding), finding.command.clone()]).join("\n");
            status = TestCaseStatus::non_success(NonSuccessKind::Failure);
            status.set_type("finding").set_message(finding.title.as_str()).set_description(details)
        }
        Some((finding, Some(excuse))) => status.set_message(format!("{excuse}: {}", finding.title)),
        None if result.verdict == Verdict::Agrees => return TestCaseStatus::success(),
        None => status.set_message(result.verdict.label()),
    };
    status
}
