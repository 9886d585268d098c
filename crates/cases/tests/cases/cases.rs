use itertools::Itertools;
use proviso_cases::{MAX_CASES, Options, acceptance, acceptance_with};
use proviso_domain::{CaseKind, Combine, ReviewState};
use serde_json::json;

use crate::*;

const WIDE: &str = "rule Fit
  inputs door: p | q | r, lock: p | q | r, light: p | q | r, shelf: p | q | r
  output fit: verdict
  a: when door is p | q | r then accepted  # FR-9";

#[test]
fn a_case_says_where_it_comes_from_and_what_it_expects() {
    let all = pairwise(&[PARKING]);
    let case = serde_json::to_value(case_with(&all, &["permit: none", "length: 21 minutes"])).unwrap();
    assert_eq!([&case["functionality"], &case["rule"], &case["row"]], ["Parking", "Parking charge", "b"]);
    assert_eq!(case["title"], "Parking charge: length 21 minutes, permit none → $0.70");
    assert_eq!(case["requirements"][0]["quote"], "Sentence FR-2.");
    assert_eq!(case["inputs"], json!({ "permit": "none", "length": "21 minutes" }));
    assert_eq!(case["expected"], json!({ "charge": "$0.70" }));
    assert_eq!(all, pairwise(&[PARKING]));
}

#[test]
fn kinds_tell_limits_and_overlaps_from_ordinary_values() {
    let all = pairwise(&[PARKING]);
    // At nine hours, the charge meets its ceiling.
    for length in ["length: 19 minutes", "length: 20 minutes", "length: 21 minutes", "length: 9 hours"] {
        assert_eq!(case_with(&all, &["permit: none", length]).kind, CaseKind::Boundary, "{length}");
    }
    let kinds = |row| all.cases.iter().filter(|case| case.origin.row == row).map(|case| case.kind).collect_vec();
    assert_eq!([kinds("a")[0], kinds("b")[0]], [CaseKind::Ordinary; 2]);
    assert!(kinds("c").contains(&CaseKind::Overlap));

    let rounded = pairwise(&[&PARKING.replace("$2 * (length / 1 hour)", "floor($2 * (length / 1 hour))")]);
    assert_eq!(case_with(&rounded, &["permit: none", "length: 9 hours"]).kind, CaseKind::Boundary);
}

#[test]
fn an_id_outlives_a_new_figure_a_new_label_and_other_rules() {
    let id = |rules: &[&str]| case_with(&pairwise(rules), &["permit: none", "length: 21 minutes"]).id.clone();
    assert_eq!(
        id(&[PARKING]),
        id(&[&PARKING.replace("$2", "$3").replace("b:", "k:").replace("overrides b", "overrides k"), WIDE])
    );
    assert!(pairwise(&[PARKING, WIDE]).cases.iter().map(|case| &case.id).all_unique());
}

#[test]
fn an_amount_names_the_class_that_it_stands_for() {
    let all = pairwise(&["rule Wash
  inputs start: time of day, load: number of kg
  output wash: verdict
  a: when (start >= 08:00 and start <= 12:00 or start >= 14:00 and start < 18:00) and load is a multiple of 5 and load <= 30 then accepted  # FR-1
  z: otherwise rejected  # FR-1"]);
    let accepted = &all.cases[0];
    assert_eq!(accepted.classes.get("start").unwrap().text, "08:00 to 12:00, or at least 14:00 and less than 18:00");
    assert_eq!(accepted.classes.get("load").unwrap().text, "at most 30 kg; a multiple of 5 kg");

    let early = all.cases.iter().filter_map(|case| case.classes.get("start").filter(|_| case.origin.row == "z"));
    let early = early.filter(|class| !class.outside.is_empty()).dedup().exactly_one().unwrap();
    assert_eq!(early.outside, accepted.classes.get("start").unwrap().within);
    assert_eq!(early.text, "less than 08:00, or more than 12:00 and less than 14:00, or at least 18:00");
}

#[test]
fn a_class_follows_the_other_inputs_and_is_left_out_where_intervals_cannot_tell_it() {
    let all = pairwise(&["rule Load
  inputs front: number of kg, back: number of kg, spin: number
  output load: verdict
  examples back = 4 kg
  a: when front + 2 * back > 20 kg or floor(spin / 7) = 3 then rejected  # FR-1
  z: otherwise accepted  # FR-1"]);
    let case = all.cases.iter().find(|case| case.origin.row == "z" && case.inputs.to_string().contains("back: 4 kg"));
    assert_eq!(case.unwrap().classes.get("front").unwrap().text, "at most 12 kg");
    assert!(all.cases.iter().all(|case| case.classes.get("spin").is_none()));
}

#[test]
fn lists_are_arrays_and_a_rejection_gives_its_reason() {
    let all = pairwise(&["rule Basket
  inputs items: list of (weight: number of kg)
  output basket: verdict
  a: when sum of items.weight > 9 kg then rejected because too heavy  # FR-1
  z: otherwise accepted  # FR-1"]);
    let case = serde_json::to_value(&all.cases[0]).unwrap();
    assert!(case["inputs"]["items"][0]["weight"].as_str().unwrap().ends_with(" kg"), "{case}");
    assert_eq!(case["expected"], json!({ "basket": "rejected", "because": "too heavy" }));
    assert!(all.cases.iter().any(|case| case.kind == CaseKind::Boundary));
}

#[test]
fn what_is_rejected_gives_no_case_and_counts_for_nothing() {
    let mut knowledge = knowledge(&[PARKING, WIDE]);
    knowledge.requirements[2].review.state = ReviewState::Rejected;
    knowledge.functionalities[1].review.state = ReviewState::Rejected;
    let all = acceptance(&knowledge, Combine::Pairwise);
    assert_eq!(all.cases.iter().map(|case| &case.origin.row).dedup().collect_vec(), ["a", "b"]);
    assert_eq!((all.share().covered, all.share().total), (2, 2));

    knowledge.rules[0].review.state = ReviewState::Rejected;
    assert!(acceptance(&knowledge, Combine::Pairwise).cases.is_empty());
}

#[test]
fn a_duplicate_is_dropped_and_its_requirement_kept() {
    let twice = pairwise(&[PARKING, &PARKING.replace("FR-1", "FR-4")]);
    assert_eq!(twice.cases.len(), pairwise(&[PARKING]).cases.len());
    assert_eq!(
        twice.cases[0].origin.requirements.iter().map(|cited| cited.id.as_str()).collect_vec(),
        ["FR-1", "FR-4"]
    );
    assert_eq!(twice.share().percent(), 100);
}

#[test]
fn past_the_limit_the_full_product_is_reduced_and_then_rows_are_left_out() {
    let knowledge = knowledge(&[PARKING, WIDE]);
    let within = |limit| acceptance_with(&knowledge, Options { combine: Combine::Full, solver: None, limit });
    let (full, paired) = (within(MAX_CASES), acceptance(&knowledge, Combine::Pairwise));
    assert_eq!(full.cases.iter().filter(|case| case.origin.rule == "Fit").count(), 81);
    assert_eq!(within(full.cases.len()), full);

    let reduced = within(full.cases.len() - 1);
    assert_eq!(reduced.cases, paired.cases);
    assert!(notes(&reduced).contains("reduced to pairwise"));

    let cut = within(paired.cases.len() - 1);
    assert!(cut.cases.iter().all(|case| case.origin.rule == "Parking charge"));
    assert_eq!(cut.uncovered().filter(|scenario| scenario.reason.contains("past the limit")).count(), 3);
    assert!(notes(&cut).contains("the last rows have none"));
}

#[test]
fn stale_and_unreadable_rules_are_noted() {
    let mut knowledge = knowledge(&[PARKING, "rule Broken\n  a: when"]);
    knowledge.rules[0].review.stale = Some("A sentence has changed.".into());
    let notes = notes(&acceptance(&knowledge, Combine::Pairwise));
    assert!(
        notes.contains("Parking charge: It needs another look") && notes.contains("RU-2: It has no case"),
        "{notes}"
    );
}

#[test]
fn a_claim_gives_no_cases() {
    let mut knowledge = knowledge(&[PARKING]);
    assert!(!acceptance(&knowledge, Combine::Pairwise).cases.is_empty());
    knowledge.rules[0].is_claim = true;
    assert!(acceptance(&knowledge, Combine::Pairwise).cases.is_empty());
}
