use expect_test::expect;
use itertools::Itertools;
use proviso_rules::Table;

fn questions(text: &str) -> String {
    let points = text.parse::<Table>().unwrap().open_points();
    points.iter().map(|point| format!("{:?}: {}", point.kind, point.question)).join("\n")
}

#[test]
fn what_is_left_open_is_asked_with_an_example() {
    let table: Table = "rule Fine
        inputs repeat: yes/no, overstay: duration in hours
        output fine: money in £
        a: when overstay >= 2 hours then fine = £40
           or when overstay > 2 hours then fine = £40
        b: when repeat then fine = £60"
        .parse()
        .unwrap();
    expect![[r#"
        With repeat = yes, overstay = 4 hours, is the fine £40 or £60? Both are stated, and neither is said to come first.
        Does the sentence apply with exactly repeat = no, overstay = 2 hours? Its wording allows either answer.
        What is the fine with repeat = no, overstay = 1 hour? No sentence covers it."#]].assert_eq(&table.open_points().iter().map(|point| &point.question).join("\n"));
}

#[test]
fn a_row_that_never_decides_is_asked_about() {
    let text = "rule Fine
        inputs overstay: duration in hours
        output fine: money in £
        a: when overstay > 5 hours and overstay < 3 hours then fine = £10
        b: when overstay > 8 hours then fine = £80
        c: when overstay > 2 hours then fine = £40, overrides b
        z: otherwise fine = £0";
    expect![[r#"
        Unreachable: When does “when overstay > 5 hours and overstay < 3 hours then fine = £10” apply? No input has overstay > 5 hours and overstay < 3 hours.
        Unreachable: When does “when overstay > 8 hours then fine = £80” apply? Wherever it holds, another comes first: with overstay = 20 hours, “when overstay > 2 hours then fine = £40” does."#]].assert_eq(&questions(text));
}

#[test]
fn limits_have_a_gap_only_between_values_that_they_settle() {
    let limits = |second| {
        format!(
            "rule Height\ninputs height: number of cm\noutput o: verdict\na: when height > 200 cm then rejected\nb: when {second} then accepted"
        )
    };
    expect!["Gap: What is the o with height = 200 cm? No sentence covers it."]
        .assert_eq(&questions(&limits("height < 200 cm")));
    assert_eq!(questions(&limits("height = 200 cm")), "");
}

#[test]
fn a_machine_is_asked_about_moves_with_no_arrow_and_states_with_no_way_in() {
    let text =
        "rule Barrier\nstates closed | open | broken\na: closed -> open on ticket\nb: open | broken -> closed on pass";
    expect![[r#"
        Gap: What is the state with state = closed, event = pass? No sentence covers it.
        Unreachable: How is the state “broken” reached? No events lead to it from “closed”."#]]
    .assert_eq(&questions(text));
}

#[test]
fn inputs_that_break_a_given_are_no_gap() {
    let rule = |given| {
        format!(
            "rule Change\ninputs paid: money in $, price: money in $\noutput change: money in $\n{given}\na: when paid > price then change = paid - price\nb: when paid = price then change = $0"
        )
    };
    assert!(questions(&rule("")).starts_with("Gap"));
    assert_eq!(questions(&rule("given paid >= price")), "");
}
