//! One crate, so that it links once.

mod cases;
mod coverage;
mod exports;
mod steps;

use itertools::Itertools;
use proviso_domain::{Acceptance, AcceptanceCase, Combine, Knowledge};
use serde_json::json;

const PARKING: &str = "rule Parking charge
  inputs permit: none | resident, length: duration in minutes
  output charge: money in $
  a: when length <= 20 minutes then charge = $0  # FR-1
  b: when length > 20 minutes then charge = min($2 * (length / 1 hour), $18)  # FR-2
  c: when permit is resident then charge = $0, overrides b  # FR-3";

/// The rules, with a requirement for each id that they cite. `FR-9` has a functionality of its own.
fn knowledge(rules: &[&str]) -> Knowledge {
    let ids = (1..=9).map(|number| format!("FR-{number}")).filter(|id| rules.iter().any(|rule| rule.contains(id)));
    let (gates, parking): (Vec<_>, Vec<_>) = ids.partition(|id| id == "FR-9");
    let requirements = parking.iter().chain(&gates).map(|id| json!({ "id": id, "quote": format!("Sentence {id}.") }));
    let rules =
        rules.iter().zip(1..).map(|(text, at)| json!({ "id": format!("RU-{at}"), "text": text.lines().collect_vec() }));
    let knowledge = json!({
        "format": 1,
        "requirements": requirements.collect_vec(),
        "functionalities": [
            { "id": "FN-1", "name": "Parking", "intent": "", "requirements": parking },
            { "id": "FN-2", "name": "Gates", "intent": "", "requirements": gates },
        ],
        "rules": rules.collect_vec(),
    });
    serde_json::from_value(knowledge).unwrap()
}

fn pairwise(rules: &[&str]) -> Acceptance {
    rules.iter().for_each(|text| drop(text.parse::<proviso_rules::Table>().unwrap()));
    proviso_cases::acceptance(&knowledge(rules), Combine::Pairwise)
}

/// The first case whose inputs include all of `values`, each as `name: value`.
#[track_caller]
fn case_with<'a>(acceptance: &'a Acceptance, values: &[&str]) -> &'a AcceptanceCase {
    let has =
        |case: &AcceptanceCase, wanted| case.inputs.0.iter().any(|(name, value)| format!("{name}: {value}") == wanted);
    let found = acceptance.cases.iter().find(|case| values.iter().all(|wanted| has(case, *wanted)));
    found.unwrap_or_else(|| panic!("no {values:?} in:\n{}", acceptance.cases.iter().map(|case| &case.title).join("\n")))
}

fn notes(acceptance: &Acceptance) -> String {
    acceptance.notes.iter().join("\n")
}
