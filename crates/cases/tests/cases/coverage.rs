use expect_test::expect;
use itertools::Itertools;
use proviso_cases::{MAX_CASES, Options, acceptance, acceptance_with, coverage_summary};
use proviso_domain::{Edit, Requirement, ScenarioStatus};

use crate::*;

fn scenarios(all: &Acceptance) -> String {
    all.scenarios.iter().map(|it| format!("{:12} {}\n", it.status.label(), it.name)).collect()
}

#[test]
fn each_member_and_branch_is_a_path_and_one_that_is_overridden_is_not_counted() {
    let all = pairwise(&["rule Entry
  inputs vehicle: car | van | bus, booked: yes/no, height: number of cm
  output entry: verdict
  let waved through = booked or height < 150 cm
  a: when vehicle is not bus and waved through then accepted  # FR-1
  b: when vehicle is van and height < 150 cm then rejected, overrides a  # FR-2
  z: otherwise rejected  # FR-3"]);
    expect![[r#"
        covered      when vehicle is car and booked then accepted
        covered      when vehicle is car and height < 150 cm then accepted
        covered      when vehicle is van and booked then accepted
        cannot occur when vehicle is van and height < 150 cm then accepted
        covered      when vehicle is van and height < 150 cm then rejected
        covered      otherwise rejected
    "#]]
    .assert_eq(&scenarios(&all));
    assert_eq!((all.share().covered, all.share().total), (5, 5));
    for scenario in all.scenarios.iter().filter(|it| it.name.contains("vehicle is car and booked")) {
        let cases = all.cases.iter().filter(|case| case.inputs.to_string().starts_with("vehicle: car, booked: yes"));
        assert_eq!(scenario.cases, cases.map(|case| case.id.clone()).collect_vec());
    }
}

#[test]
fn what_pairwise_leaves_out_is_uncovered_until_the_full_product_is_asked_for() {
    let knowledge = knowledge(&["rule Fit
  inputs door: p | q | r, lock: p | q | r, light: p | q | r
  output fit: verdict
  a: when door is p | q | r and lock is p | q | r and light is p | q | r then accepted  # FR-1"]);
    let paired = acceptance(&knowledge, Combine::Pairwise);
    assert_eq!((paired.share().covered, paired.share().total), (paired.cases.len(), 27));
    assert!(paired.cases.len() < 27 && paired.uncovered().all(|it| it.reason.contains("Pairwise")));
    assert_eq!(acceptance(&knowledge, Combine::Full).share().covered, 27);
}

#[test]
fn a_row_with_too_many_paths_counts_each_alternative_once_and_says_so() {
    let names = ["p", "q", "r", "s", "t", "u"];
    let inputs = names.map(|name| format!("{name} part: x | y | z")).join(", ");
    let when = names.map(|name| format!("{name} part is x | y | z")).join(" and ");
    let all =
        pairwise(&[&format!("rule Fit\n inputs {inputs}\n output fit: verdict\n a: when {when} then accepted # FR-1")]);
    assert_eq!((all.share().covered, all.share().total), (18, 18));
    assert!(notes(&all).contains("more than 256 paths"));
}

#[test]
fn gaps_conflicts_dead_rows_and_sentences_with_no_rule_count_against_it() {
    let mut knowledge = knowledge(&[
        "rule Wash price
  inputs load: number of kg
  output price: money in $
  a: when load <= 5 kg then price = $3  # FR-1
  b: when load >= 5 kg and load < 9 kg then price = $4  # FR-2
  c: when load > 20 kg and load < 10 kg then price = $9  # FR-3",
        "rule Gate\n  inputs paid: yes/no\n  output exit: verdict\n  a: when paid then accepted # FR-9\n  z: otherwise rejected",
    ]);
    let sentence =
        Requirement { id: "FR-8".into(), quote: "Doors must lock.".into(), ..knowledge.requirements[0].clone() };
    knowledge.requirements.push(sentence);
    let all = acceptance(&knowledge, Combine::Pairwise);
    let uncovered = all.uncovered().map(|it| it.status).collect_vec();
    for status in [ScenarioStatus::NoCase, ScenarioStatus::Conflict, ScenarioStatus::Gap, ScenarioStatus::NoRule] {
        assert!(uncovered.contains(&status), "{status:?}");
    }
    assert!(all.uncovered().all(|it| !it.reason.is_empty() && it.cases.is_empty()));
    assert!(all.cases.iter().all(|case| case.inputs.to_string() != "load: 5 kg"), "a conflict gets no case");
    let shares = all.by_functionality().into_iter().map(|it| (it.name, it.share.percent())).collect_vec();
    assert_eq!(shares, [("Parking".into(), 40), ("Gates".into(), 100), ("Other".into(), 0)]);
    assert!(coverage_summary(&all).contains("cases cover 4 of 8 business scenarios (50%)"));
    assert!(notes(&all).contains("ow c"), "{}", notes(&all));
}

#[test]
fn a_row_that_agrees_with_an_earlier_one_is_covered_by_its_cases() {
    let all = pairwise(&["rule Height
  inputs height: number of cm
  output entry: verdict
  a: when height > 200 cm then rejected  # FR-1
  b: when height > 300 cm then rejected  # FR-2
  z: otherwise accepted  # FR-1"]);
    assert_eq!((all.share().covered, all.share().total), (3, 3));
}

#[test]
fn without_a_solver_a_row_that_needs_one_says_so() {
    let knowledge = knowledge(&["rule Mix
  inputs sand: number of kg, lime: number of kg, clay: number of kg
  output mix: verdict
  a: when 7 * sand + 3 * lime = 1013 kg and sand - lime = 59 kg and 11 * clay = sand + lime + 8 kg then accepted  # FR-1
  z: otherwise rejected  # FR-1"]);
    let alone = acceptance_with(&knowledge, Options { combine: Combine::Pairwise, solver: None, limit: MAX_CASES });
    assert!(alone.uncovered().any(|it| it.reason.contains("solver")), "{}", scenarios(&alone));
    assert!(notes(&alone).contains("solver"));
    case_with(&acceptance(&knowledge, Combine::Pairwise), &["sand: 119 kg", "lime: 60 kg", "clay: 17 kg"]);
}

#[test]
fn an_answer_that_leaves_the_rule_as_it_was_does_not_raise_coverage() {
    let mut knowledge = knowledge(&["rule Wash price
  inputs load: small | large | bulky
  output price: money in $
  a: when load is small then price = $3  # FR-1
  b: when load is large then price = $4  # FR-2"]);
    let before = acceptance(&knowledge, Combine::Pairwise);
    let answer = Edit::Answer { question: before.questions[0].id.clone(), answer: "Ask at the desk.".into() };
    proviso_review::apply(&mut knowledge, &[], answer).unwrap();
    let after = acceptance(&knowledge, Combine::Pairwise);
    assert!(after.questions.is_empty());
    assert!(after.uncovered().any(|it| it.name == "load = bulky" && it.reason.contains("answered")));
    assert!(after.share().percent() <= before.share().percent());
}
