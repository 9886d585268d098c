//! Documents and Go code in, findings out, with the real toolchain and sandbox.

mod claims;
mod project;

use std::path::Path;

use itertools::Itertools;
use proviso_domain::{Checked, Conclusion, CoverageStatus, Decision, Edit, Knowledge, Monitor, Oracle, Verdict};
use proviso_engine::{
    Repositories, analyse, apply, apply_with_code, binding_text, check, draft_binding, index_code, try_binding,
};

use crate::project::{Project, check_with, findings, setup};

fn statuses(checked: &Checked) -> Vec<CoverageStatus> {
    checked.report.coverage.iter().map(|coverage| coverage.status).collect()
}

const BONUS_PRD: &str = "Deposits under $50 earn a 0% bonus. Deposits of $50 or more earn a 5% bonus. Deposits of $100 or more earn a 12% bonus.";
const BONUS: &str = "
func depositBonus(cents int) int {
    if cents >= 10000 { return cents * 12 / 100 }
    if cents >= 5000 { return cents * 5 / 100 }
    return 0
}";

#[test]
fn the_example_has_exactly_its_four_bugs() {
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/bike-share");
    let documents = proviso_engine::read_documents(&[example.join("docs")]).unwrap();
    let checked = check_with(&documents, &analyse(&documents, &Knowledge::default()).unwrap(), &example.join("repo"));
    let functions = checked.report.findings.iter().map(|finding| finding.function.as_str()).collect_vec();
    assert_eq!(functions, ["members.CancellationFee", "pricing.Included", "pricing.RecoveryFee", "rides.CheckUnlock"]);
    assert_eq!(checked.report.unconfirmed, []);
    assert!(checked.report.findings.iter().all(|finding| finding.control.is_some()));

    // Saving a binding's text untouched changes who wrote it, and nothing that it means.
    let mut saved = checked.knowledge.clone();
    for binding in &checked.knowledge.bindings {
        let edit = Edit::EditBinding { id: binding.id.clone(), text: binding_text(binding), driver: None };
        apply(&mut saved, &[], edit).unwrap();
    }
    assert_eq!(
        check(&saved, &Repositories::at(example.join("repo")), &setup(), &Monitor::silent()).unwrap().tests,
        checked.tests
    );

    let again =
        check(&checked.knowledge, &Repositories::at(example.join("repo")), &setup(), &Monitor::silent()).unwrap();
    assert_eq!(
        (again.report.findings, again.tests, again.knowledge),
        (checked.report.findings, checked.tests, checked.knowledge)
    );
}

#[test]
fn correct_code_is_clean_and_a_planted_off_by_one_is_caught_by_the_frozen_binding() {
    let mut project = Project::new(BONUS_PRD, BONUS);
    let clean = project.run();
    assert_eq!(clean.report.conclusion(), Conclusion::Clean);
    assert_eq!(statuses(&clean), [CoverageStatus::Passing; 3]);

    project.write(&BONUS.replace(">= 10000", "> 10000"));
    let broken = project.run();
    assert_eq!(findings(&broken), ["lot.depositBonus: deposit amount = $100 gives 5% (500)"]);
    assert_eq!(statuses(&broken)[2], CoverageStatus::Failing);

    // Nothing of the rule is left to recognise it by, and it is still held to it.
    project.write("func depositBonus(cents int) int { if cents < 5000 { return 0 }; return 7 }");
    project.approve_binding();
    assert_eq!(project.run().report.findings.len(), 2);
}

#[test]
fn another_oracle_changes_the_test_and_drifts_the_requirement_until_confirmed() {
    let mut project = Project::new(BONUS_PRD, &BONUS.replace(">= 10000", "> 10000"));
    let first = project.run();
    let disputed = first.report.scenarios.iter().find(|scenario| scenario.is_disputed()).unwrap();
    let agreeing = disputed.candidates.iter().filter(|candidate| candidate.agrees).collect_vec();
    assert_eq!(
        agreeing.iter().map(|candidate| candidate.title.as_str()).collect_vec(),
        ["The limit on the other side", "As implemented"]
    );
    assert_eq!(
        (agreeing[0].example_inputs.as_str(), agreeing[0].example_expected.as_str()),
        ("deposit amount = $100", "5%")
    );

    let scenario = disputed.scenario.clone();
    for candidate in agreeing {
        project.edit(Edit::ChooseOracle { scenario: scenario.clone(), oracle: Some(candidate.oracle.clone()) });
        let chosen = project.run();
        assert_eq!((chosen.report.conclusion(), statuses(&chosen)[2]), (Conclusion::Clean, CoverageStatus::Drifted));
        assert!(chosen.tests[0].text.contains("A reviewer chose") && !first.tests[0].text.contains("A reviewer chose"));
    }
    project.edit(Edit::ConfirmDrift { scenario: scenario.clone() });
    let confirmed = &project.run().report.coverage[2];
    assert_eq!(
        (confirmed.status, confirmed.next_step.as_deref()),
        (CoverageStatus::Passing, Some("Update the document."))
    );

    // "As implemented" is a snapshot, so mending the code now fails it.
    project.write(BONUS);
    assert_eq!(findings(&project.run()), ["lot.depositBonus: deposit amount = $100 gives 12% (1200)"]);
    project.edit(Edit::ChooseOracle { scenario, oracle: Some(Oracle::Custom { outcome: "bonus = 20%".into() }) });
    assert!(project.run().report.findings[0].case.expected.starts_with("20%"));
}

#[test]
fn a_known_finding_is_waived_until_it_expires() {
    let mut project = Project::new(BONUS_PRD, &BONUS.replace(">= 10000", "> 10000"));
    let finding = project.run().report.findings[0].id.clone();
    for (year, conclusion) in [(2999, Conclusion::Clean), (2001, Conclusion::Findings)] {
        let decision = Decision::Known { ticket: "LOT-1".into(), expires: jiff::civil::date(year, 1, 1) };
        project.edit(Edit::Triage { finding: finding.clone(), decision: Some(decision) });
        assert_eq!(project.run().report.conclusion(), conclusion);
    }
}

#[test]
fn structs_slices_enums_times_and_errors_are_driven() {
    let mut project = Project::new(
        "A booking may have at most 6 cars.\n\nFor vans, a stay must not exceed 12 hours.\n\nThe gate is shut from 21:30.",
        r#"
        type Kind int
        const ( Saloon Kind = iota; Van )
        type Car struct{ Kind Kind }
        type Booking struct { Cars []Car }
        type Stay struct { Car *Car; From, To time.Time }
        type refusal string
        func (r refusal) Error() string { return string(r) }
        const maxCars = 6
        func (b *Booking) validate() error { if len(b.Cars) >= maxCars { return refusal("full") }; return nil }
        func CheckStay(s Stay) error { if s.Car.Kind == Van && s.To.Sub(s.From) >= 12*time.Hour { return refusal("long") }; return nil }
        func GateShut(clock time.Duration) bool { return clock > 21*time.Hour+30*time.Minute }"#,
    );
    assert_eq!(
        findings(&project.run()),
        [
            "lot.Booking.validate: booking = yes, cars = 6 cars gives rejected (full)",
            "lot.CheckStay: vans = yes, stay = 12 hours gives rejected (long)",
            "lot.GateShut: gate = yes, time = 21:30 gives false on both",
        ]
    );
}

#[test]
fn a_fee_inside_a_total_is_observed_as_a_difference() {
    let mut project = Project::new(
        "Trailers carry a $7 surcharge.\n\nUpdate: the surcharge for trailers is now $9.",
        "const trailerSurcharge = 700\nfunc Total(hours int, trailer bool) int { t := 150 + 250*hours; if trailer { t += trailerSurcharge }; return t }",
    );
    let checked = project.run();
    assert_eq!(findings(&checked), ["lot.Total: trailers = yes gives $7 (700)"]);
    assert!(checked.report.findings[0].hint.as_ref().unwrap().contains("prd.md:3 replaced"));
}

#[test]
fn an_unclear_limit_is_no_finding_on_either_side() {
    for operator in [">", ">="] {
        let code = format!("func TicketExpired(age time.Duration) bool {{ return age {operator} 2*time.Hour }}");
        let checked = Project::new("A ticket expires after 2 hours.", &code).run();
        assert_eq!(
            (checked.report.conclusion(), statuses(&checked)),
            (Conclusion::Clean, vec![CoverageStatus::PartlyChecked])
        );
    }
}

#[test]
fn a_disagreement_that_an_unspoken_parameter_explains_is_unconfirmed() {
    let code = "func Levy(kind string, x bool) int {
        switch { case kind == \"car\": return 250; case kind == \"van\": return 450; case kind == \"lorry\" && x: return 850 }
        return 10 }";
    let mut project = Project::new("The levy is $2.50 for cars, $4.50 for vans and $8.50 for lorries.", code);
    project.run();
    let binding = project.knowledge.bindings[0].clone();
    project.knowledge.bindings[0].defaults.insert("x".into(), proviso_domain::CodeValue::Bool(false));
    let text = binding_text(&project.knowledge.bindings[0]);
    let checked = project.run();
    assert_eq!(checked.report.findings, [], "{text}");
    assert!(checked.report.unconfirmed[0].doubt.as_ref().unwrap().contains("x = true"), "{text}");

    project.edit(Edit::EditBinding { id: binding.id, text, driver: None });
    assert_eq!(project.run().report.findings.len(), 1);
}

#[test]
fn a_threshold_that_needs_another_argument_raised_is_not_blamed_on_the_code() {
    let code = "func NeedsWarden(cars int, stay time.Duration) bool {
        return stay < 45*time.Minute || cars > 700 && stay < 6*time.Hour }";
    let prd = "A warden is needed for a stay under 45 minutes or under 6 hours on busy days.";
    let checked = Project::new(prd, code).run();
    assert_eq!((checked.report.conclusion(), checked.report.unconfirmed), (Conclusion::Clean, Vec::new()));
    assert!(checked.knowledge.bindings.iter().any(|it| it.defaults["cars"].amount() > Some(700.into())));
}

#[test]
fn a_crash_on_documented_input_is_a_finding() {
    let checked = Project::new(
        BONUS_PRD,
        &BONUS.replace("    if cents >= 10000", "if cents == 5000 { panic(\"boom\") }\nif cents >= 10000"),
    )
    .run();
    assert_eq!(checked.report.findings[0].case.verdict, Verdict::Crashed);
    assert_eq!(findings(&checked), ["lot.depositBonus: deposit amount = $50 gives a crash (panic: boom)"]);
}

#[test]
fn an_endless_loop_is_a_finding_and_costs_no_other_case_its_verdict() {
    let checked =
        Project::new(BONUS_PRD, &BONUS.replace("    if cents >= 10000", "for cents == 5000 {}\nif cents >= 10000"))
            .run();
    assert_eq!(findings(&checked), ["lot.depositBonus: deposit amount = $50 gives no answer in time"]);
    assert_eq!(checked.report.cases().filter(|case| case.verdict != Verdict::Agrees).count(), 1);
    assert_eq!(checked.report.findings[0].hint, None);
}

#[test]
fn unrelated_code_is_never_success_and_says_why() {
    let checked = Project::new(BONUS_PRD, "func Area(width, height int) int { return width * height * 5 / 100 }").run();
    assert_eq!((checked.report.conclusion(), checked.tests.len()), (Conclusion::NothingChecked, 0));
    assert!(checked.report.coverage.iter().all(|coverage| coverage.reason.contains("No code was found")));
}

#[test]
fn an_approved_test_that_no_longer_builds_is_an_error() {
    let mut project = Project::new(BONUS_PRD, BONUS);
    project.run();
    project.approve_binding();
    project.write("func depositBonus(cents, fee int) int { return cents - fee }");
    let checked = project.run();
    assert_eq!(checked.report.conclusion(), Conclusion::Error);
    assert!(
        checked.report.errors[0].contains("no longer builds") && project.knowledge.bindings[0].review.stale.is_some()
    );
}

#[test]
fn a_person_binds_what_the_engine_cannot_and_tries_it_first() {
    let code = "type Rates interface{ Of(cents int) int }
        type fixed struct{}
        func (fixed) Of(cents int) int { if cents >= 10000 { return 12 }; if cents >= 5000 { return 4 }; return 0 }
        func Credit(rates Rates, cents int) int { return cents * rates.Of(cents) / 100 }";
    let mut project = Project::new(BONUS_PRD, code);
    let (rule, repository) = (project.knowledge.rules[0].id.clone(), project.folder.path().to_owned());
    assert!(
        draft_binding(&mut project.knowledge, &rule, "Credits", &Repositories::at(&repository))
            .unwrap_err()
            .to_string()
            .contains("lot.Credit?")
    );
    let id = draft_binding(&mut project.knowledge, &rule, "Credit", &Repositories::at(&repository)).unwrap();

    let code = index_code(&Repositories::at(&repository)).unwrap();
    let mut edit = |text: &str, source: &str| {
        let edit = Edit::EditBinding {
            id: id.clone(),
            text: text.into(),
            driver: Some(format!("driver(cents: int) observes int\nsource\n{source}")),
        };
        apply_with_code(&mut project.knowledge, &project.documents, Some(&code), edit)
            .map_err(|error| error.to_string())?;
        Ok::<_, String>(
            try_binding(&project.knowledge, &id, &Repositories::at(&repository), &setup(), &Monitor::silent()).unwrap(),
        )
    };
    let text = "deposit amount -> cents * 100\noutput -> share of cents";
    assert!(
        edit("deposit amount -> pence", "return 0")
            .unwrap_err()
            .contains("no parameter `pence` to set here; it has cents")
    );
    assert!(edit(text, "return Credit(nope{}, cents)").unwrap().problem.unwrap().contains("undefined: nope"));
    let trial = edit(text, "return Credit(fixed{}, cents)").unwrap();
    assert!(
        trial.calls.iter().any(|call| call.inputs == "deposit amount = $50" && call.observed == "4% (200)"),
        "{trial:?}"
    );
    assert_eq!(project.run().report.findings[0].function.as_str(), "lot.Credit");
}
