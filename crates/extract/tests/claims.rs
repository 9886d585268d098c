use itertools::Itertools;
use proviso_extract::Corpus;
use proviso_rules::{CalendarEdge, Claim, Gist};

fn claims(text: &str) -> Vec<Claim> {
    let text = format!("# Car park\n\n## Paying\n\nDrivers must pay.\n\n{text}");
    let documents = [proviso_documents::read_document("prd.md", text.as_bytes()).unwrap()];
    let corpus = Corpus::new(&documents);
    corpus.claims(&corpus.requirements())
}

fn gists(text: &str) -> Vec<Gist> {
    claims(text).into_iter().map(|claim| claim.gist).collect()
}

/// Each figure that a note changed, and then the one that it replaced.
fn changes(text: &str) -> Vec<String> {
    let figures = claims(text).into_iter().filter(|claim| claim.gist == Gist::Figure);
    figures
        .map(|it| it.rule.text.lines().filter_map(|line| line.split(['=', '#']).nth(1)).map(str::trim).join(" for "))
        .collect()
}

#[test]
fn a_part_counts_in_full_only_where_the_sentence_says_so() {
    let rounds = |text| gists(text).iter().any(|gist| matches!(gist, Gist::Rounding { .. }));
    assert!(rounds("A stay costs $2 for each hour or part of one."));
    assert!(rounds("A fraction of an hour counts as a whole hour."));
    assert!(!rounds("We bill each hour or part of one, ignoring the last."));
    assert!(!rounds("The last day counts as a whole day."));
}

#[test]
fn whatever_concedes_nothing_after_a_preposition() {
    let concedes = |text| gists(text).iter().any(|gist| matches!(gist, Gist::Indifference { .. }));
    assert!(concedes("A lost ticket costs a full day, whatever the weather."));
    assert!(!concedes("A lost ticket is charged with whatever the meter shows."));
}

#[test]
fn a_checklist_leaves_out_a_condition_with_alternatives() {
    let [Gist::Checklist { conditions, needed: true }] =
        &gists("A van may enter only if it is clean, is white or blue, and is not towing.")[..]
    else {
        panic!("it is no checklist");
    };
    assert_eq!(conditions.iter().map(|it| &it.words).collect_vec(), ["it is clean", "is not towing"]);
}

#[test]
fn a_date_is_an_edge_only_where_the_wording_includes_it() {
    let edge = |month, day, is_last| Gist::Calendar(CalendarEdge { month, day, is_last });
    assert_eq!(
        gists("The roof is shut from 15 November to March 20 inclusive."),
        [edge(Some(11), 15, false), edge(Some(3), 20, true)]
    );
    assert_eq!(gists("Permits are renewed by the 12th."), [edge(None, 12, true)]);
    assert_eq!(gists("The roof is shut until 20 March. A driver is greeted by the 12th camera."), []);
}

#[test]
fn a_note_changes_the_figure_that_its_own_clause_names() {
    let rules = "A booking may be moved with at least 6 hours of notice. A bay is held for 2 hours.";
    let note = "Moving a booking now needs 8 hours rather than 6; the hold on a bay applies from 2 hours.";
    assert_eq!(changes(&format!("{rules}\n\n## Revision notes\n\n{note}")), ["8 hours for 6 hours"]);
}

#[test]
fn a_change_that_was_not_agreed_changes_nothing() {
    let log = |outcome: &str| {
        let row = format!("| 1 | {outcome} | The towing fee is raised to $90 for every car. |");
        changes(&format!("The towing fee is $70.\n\n## Decision log\n\n| No | Outcome | Note |\n|-|-|-|\n{row}"))
    };
    assert_eq!(log("Agreed"), ["$90 for $70"]);
    assert_eq!(log("Deferred"), [""; 0]);
}
