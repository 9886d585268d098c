//! Each kind of claim: it binds to correct code and passes, and with no earlier knowledge it finds a planted bug.

use itertools::Itertools;
use proviso_domain::{Conclusion, Edit};

use crate::project::{Project, findings};

/// The bug is `wrong` in place of `right`.
#[track_caller]
fn finds(prd: &str, code: &str, [right, wrong]: [&str; 2], expected: &str) {
    assert_eq!(code.matches(right).count(), 1);
    let mut correct = Project::new(prd, code);
    let clean = correct.run();
    assert_eq!((findings(&clean), clean.report.conclusion()), (Vec::new(), Conclusion::Clean));

    let mut buggy = Project::new(prd, &code.replace(right, wrong));
    let checked = buggy.run();
    assert_eq!(findings(&checked), [expected]);
    let rule = &checked.report.findings[0].rule;
    assert!(checked.knowledge.rules.iter().any(|it| it.id == *rule && it.is_claim));

    // The test that failed is one that the correct code passes.
    buggy.write(code);
    assert_eq!(buggy.run().report.conclusion(), Conclusion::Clean);
}

#[test]
fn a_figure_that_a_note_replaced_is_seen_in_the_first_step_past_an_allowance() {
    finds(
        "# Garage\n\n## Towing\n\nA towed car is kept free for the first nine days. Each further day in the pound \
         costs $17.\n\n## Revision notes\n\nThe daily cost of the pound goes up from $17 to $19.",
        "func poundCost(days int) int { return max(days-9, 0) * 1900 }",
        ["1900", "1700"],
        "lot.poundCost:  gives $17 (1700)",
    );
}

#[test]
fn a_started_step_counts_in_full() {
    finds(
        "Drivers must pay a parking charge for every 20 minutes or part of 20 minutes.",
        "func parkingCharge(minutes int) int { return (minutes + 19) / 20 * 70 }",
        ["minutes + 19", "minutes"],
        "lot.parkingCharge: applies = yes, only started = yes gives 280 against 350",
    );
}

#[test]
fn what_holds_whatever_else_applies_beats_every_other_switch() {
    finds(
        "An ambulance pays no toll, whatever else applies. Drivers must pay the toll at the barrier.",
        "func toll(ambulance, towing, rush bool) int {
            if ambulance { return 0 }
            if towing { return 900 }
            if rush { return 600 }
            return 400
        }",
        ["if ambulance {", "if ambulance && !rush {"],
        "lot.toll: applies = yes, anything besides = yes gives 600 against 0",
    );
}

#[test]
fn only_the_greater_of_two_counts() {
    finds(
        "Residents and veterans can each claim a rebate. Rebates are never combined, and the larger one applies.",
        "func rebate(resident, veteran bool) int {
            if veteran { return 35 }
            if resident { return 20 }
            return 0
        }",
        ["if veteran {", "if veteran && !resident {"],
        "lot.rebate: applies = yes, the lesser too = yes gives 20 against 35",
    );
}

#[test]
fn a_condition_that_the_code_never_reads_is_missed() {
    finds(
        "An attendant may drive a customer's car only if they are licensed, are trained and are not suspended.",
        "type Attendant struct{ Licensed, Trained, Suspended bool }
        func mayDriveCar(a Attendant) bool { return a.Licensed && a.Trained && !a.Suspended }",
        [" && !a.Suspended", ""],
        "lot.mayDriveCar: applies = yes, another condition = yes gives true against false",
    );
}

#[test]
fn a_day_of_the_month_is_inside_its_period() {
    finds(
        "A season ticket that is ordered on or before the 12th must start in the same month.",
        "func seasonTicketStartsThisMonth(ordered time.Time) bool { return ordered.Day() <= 12 }",
        ["<= 12", "< 12"],
        "lot.seasonTicketStartsThisMonth: applies = yes, on the day itself = yes gives false against true",
    );
}

#[test]
fn a_limit_comes_after_the_steps_before_it() {
    finds(
        "The damage payout is the repair cost, less the wear. The payout must be limited to the cover.",
        "func damagePayout(repair, wear, cover int) int { return min(repair-wear, cover) }",
        ["min(repair-wear, cover)", "min(repair, cover) - wear"],
        "lot.damagePayout: applies = yes, earlier step = yes gives 49980 against 50000",
    );
}

#[test]
fn a_record_that_is_left_out_does_not_end_the_sum() {
    finds(
        "The monthly total must add up all stays. Voided stays are left out of the total.",
        "type Stay struct { Cents int; Voided bool }
        func monthlyTotal(stays []Stay) (total int) {
            for _, stay := range stays { if stay.Voided { continue }; total += stay.Cents }
            return total
        }",
        ["continue", "break"],
        "lot.monthlyTotal: applies = yes, voided stays = yes gives 0 against 2000",
    );
}

const BARRIERS: &str = "
type Role int
const (Driver Role = iota; Warden; Supervisor)
type Person struct { ID, Garage string; Role Role }
type Barrier struct { Garage string }
type Barriers interface { Find(number int) (Barrier, error) }
type Refusal string
func (r Refusal) Error() string { return string(r) }
type Desk struct { Barriers Barriers }
func (d Desk) LiftBarrier(by Person, number int) error {
    barrier, err := d.Barriers.Find(number)
    if err != nil { return err }
    if by.Role == Supervisor || by.Role == Warden && by.Garage == barrier.Garage { return nil }
    return Refusal(\"not yours\")
}";

#[test]
fn a_forgotten_check_of_ownership_is_found_through_a_fake() {
    finds(
        "A barrier may be lifted only by a supervisor, or by a warden of the garage that has the barrier.",
        BARRIERS,
        ["by.Garage == barrier.Garage", "any(barrier) != nil"],
        "lot.Desk.LiftBarrier: own = no gives accepted",
    );
}

#[test]
fn a_claim_that_finds_no_function_leaves_no_rule_and_is_not_tried_again() {
    let prd = "Drivers must pay a parking charge for every 20 minutes or part of 20 minutes.";
    let mut project = Project::new(prd, "func parkingCharge(minutes int) int { return minutes * 20 }");
    let first = project.run();
    assert!(first.knowledge.rules.iter().all(|rule| !rule.is_claim));
    assert!(!first.knowledge.tried.is_empty());
    assert_eq!(project.run().knowledge.tried, first.knowledge.tried);

    project.write("func parkingCharge(minutes int) int { return minutes / 20 * 70 }");
    assert_eq!(project.run().report.findings.len(), 1);
}

#[test]
fn a_claim_leaves_a_dispute_to_the_rule_of_its_sentence() {
    let mut project = Project::new(
        "Drivers must be at least 18 years old to rent a space.",
        "func canRentSpace(ageYears int) bool { return ageYears > 18 }",
    );
    let first = project.run();
    let disputed = first.report.scenarios.iter().filter(|it| it.is_disputed()).exactly_one().ok().unwrap();
    let oracle = disputed.candidates.iter().find(|it| it.agrees).map(|it| it.oracle.clone());
    assert_eq!(first.report.findings.len(), 1);

    project.edit(Edit::ChooseOracle { scenario: disputed.scenario.clone(), oracle });
    assert_eq!(project.run().report.conclusion(), Conclusion::Clean);
}
