use expect_test::expect;
use itertools::Itertools;
use proviso_domain::{CaseKind, StepRole};

use crate::*;

const REGISTER: &str = "rule Register
  inputs vehicle: car | van | bus
  output registration: verdict
  a: when vehicle is bus then rejected  # FR-1
  z: otherwise accepted  # FR-1";
const BOOK: &str = "rule Book a space
  after Register
  inputs vehicle: car | van | bus, nights: number
  output booking: verdict
  a: when nights > 7 then rejected  # FR-2
  z: otherwise accepted  # FR-2";
const CANCEL: &str = "rule Cancel
  after book a space
  after Register
  inputs vehicle: car | van | bus, nights: number
  output refund: money in $
  examples nights = 5, 30
  a: when vehicle is car | van | bus then refund = $2 * nights  # FR-3";
const BARRIER: &str = "rule Barrier
  inputs paid: yes/no
  states closed | open | held
  a: closed -> open on ticket when paid  # FR-1
  b: open -> held on button  # FR-2
  c: held -> closed on release  # FR-3
  z: otherwise rejected  # FR-4";

fn steps(case: &AcceptanceCase) -> String {
    case.steps.iter().map(|it| format!("{:?} {} [{}] [{}]\n", it.role, it.action, it.inputs, it.expected)).collect()
}

#[test]
fn earlier_rules_come_once_each_in_order_and_agree_with_the_case() {
    let all = pairwise(&[CANCEL, BOOK, REGISTER]);
    expect![[r#"
        Earlier Register [vehicle: van] [registration: accepted]
        Earlier Book a space [vehicle: van, nights: 5] [booking: accepted]
        Action Cancel [vehicle: van, nights: 5] [refund: $10]
    "#]]
    .assert_eq(&steps(case_with(&all, &["vehicle: van", "nights: 5"])));
}

#[test]
fn an_earlier_step_is_accepted_even_where_it_cannot_agree() {
    let all = pairwise(&[CANCEL, BOOK, REGISTER]);
    let booking = &case_with(&all, &["vehicle: van", "nights: 30"]).steps[1];
    assert!(booking.inputs.to_string().starts_with("vehicle: van") && !booking.inputs.to_string().ends_with("30"));
    let earlier = all.cases.iter().flat_map(|case| &case.steps).filter(|step| step.role == StepRole::Earlier);
    assert_eq!(earlier.map(|step| step.expected.0[0].1.to_string()).unique().collect_vec(), ["accepted"]);
    assert!(notes(&all).contains("“nights” differs between steps, because “Book a space” does not accept"));
}

#[test]
fn unknown_names_and_cycles_are_reported_and_the_cases_kept() {
    let all = pairwise(&[BOOK, &REGISTER.replace("\n  inputs", "\n  after Book a space\n  after Sign in\n  inputs")]);
    expect![[r#"
        Book a space: The earlier step “Book a space” is left out: the order is a cycle, “Book a space” after “Register” after “Book a space”.
        Book a space: The earlier step “Sign in” is left out: no rule in force has that name.
        Book a space: In some cases “vehicle” differs between steps, because “Register” does not accept the later value.
        Register: The earlier step “Register” is left out: the order is a cycle, “Register” after “Book a space” after “Register”.
        Register: The earlier step “Sign in” is left out: no rule in force has that name."#]].assert_eq(&notes(&all));
    assert!(!all.cases.is_empty() && all.cases.iter().all(|case| case.steps.len() == 2));
}

#[test]
fn a_long_chain_stops_at_its_limit_and_says_so() {
    let rule = |at: usize| REGISTER.replace("rule Register", &format!("rule Stage {at}\n  after Stage {}", at + 1));
    let rules = (0..25).map(rule).collect_vec();
    let all = pairwise(&rules.iter().map(String::as_str).collect_vec());
    assert_eq!(all.cases[0].steps.len(), 21);
    assert!(notes(&all).starts_with("Stage 0: The earlier step “Stage 21” is left out: a case follows at most 20"));
}

#[test]
fn a_machine_is_led_to_its_state_with_the_values_that_guards_need() {
    let all = pairwise(&[BARRIER]);
    let case = case_with(&all, &["state: held", "event: release"]);
    expect![[r#"
        Earlier Barrier [event: ticket, paid: yes] [state: open]
        Earlier Barrier [event: button] [state: held]
        Action Barrier [state: held, event: release, paid: yes] [state: closed]
    "#]]
    .assert_eq(&steps(case));
    assert_eq!(case.kind, CaseKind::Transition);
    // Three states by three events, and the guarded move both ways.
    assert_eq!((all.share().covered, all.share().total), (10, 10));
    let firsts = all.cases.iter().filter(|case| case.steps.len() > 1).map(|case| case.steps[0].inputs.to_string());
    assert!(firsts.unique().exactly_one().unwrap().contains("paid: yes"));
}

#[test]
fn each_record_of_a_history_is_an_earlier_step() {
    let all = pairwise(&["rule Unlock
  inputs attempts: history of (correct: yes/no)
  output unlock: verdict
  a: when (count of attempts where not correct) >= 2 then rejected  # FR-1
  z: otherwise accepted  # FR-1"]);
    for case in &all.cases {
        let records = serde_json::to_value(&case.inputs).unwrap()["attempts"].take();
        let (action, earlier) = case.steps.split_last().unwrap();
        assert_eq!(serde_json::to_value(earlier.iter().map(|step| &step.inputs).collect_vec()).unwrap(), records);
        assert!(action.inputs.is_empty());
    }
    assert!(all.cases[0].steps.len() > 2);
}

#[test]
fn a_relation_is_two_actions_and_a_comparison() {
    let all = pairwise(&["rule Discount
  inputs permit: none | resident
  output charge: money in $
  a: when permit is resident then charge differs by -$2 against permit = none  # FR-1"]);
    expect![[r#"
        Action Discount [permit: resident] []
        Action Discount [permit: none] []
        Comparison Compare the first result with the second [] [charge: $2 less than with permit = none]
    "#]]
    .assert_eq(&steps(&all.cases[0]));
    assert_eq!(all.cases[0].kind, CaseKind::Relation);
}
