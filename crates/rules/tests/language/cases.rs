use expect_test::{Expect, expect};
use itertools::Itertools;
use proviso_rules::{Case, Combining, Grains, MAX_CASES, Table};

use crate::{BARRIER, PARKING, STAYS};

fn check_cases(text: &str, expected: Expect) {
    let table: Table = text.parse().unwrap();
    let space = table.space(&Grains::new());
    let cases = table.rows.iter().flat_map(|row| space.cases(row).into_iter().map(move |case| (row, case)));
    let mut lines = cases.map(|(row, case)| {
        format!("{}: {} -> {}\n", row.label, table.show_inputs(&case.inputs), table.show_expected(&case.expected))
    });
    expected.assert_eq(&lines.join(""));
}

#[test]
fn cases_cover_boundaries_formula_turns_and_overlaps() {
    check_cases(
        PARKING,
        expect![[r#"
            a: permit = none, length = 10 minutes -> $0
            a: permit = none, length = 20 minutes -> $0
            a: permit = none, length = 19 minutes -> $0
            a: permit = resident, length = 10 minutes -> $0
            a: permit = resident, length = 20 minutes -> $0
            a: permit = resident, length = 19 minutes -> $0
            b: permit = none, length = 40 minutes -> $2
            b: permit = none, length = 21 minutes -> $2
            b: permit = none, length = 5 hours -> $10
            b: permit = none, length = 1 day -> $18
            b: permit = none, length = 9 hours -> $18
            b: permit = none, length = 539 minutes -> $18
            b: permit = none, length = 541 minutes -> $18
            b: permit = none, length = 8 hours -> $16
            c: permit = resident, length = 40 minutes -> $0
            c: permit = resident, length = 21 minutes -> $0
        "#]],
    );
}

#[test]
fn a_relation_compares_the_two_sides_of_each_edge() {
    let text = "rule Gate\ninputs time: time of day\noutput state: any\na: when time >= 07:30 and time < 22:00 then state changes with time";
    check_cases(
        text,
        expect![[r#"
        a: time = 07:30 -> a different state than with time = 07:29
        a: time = 21:59 -> a different state than with time = 22:00
    "#]],
    );
}

#[test]
fn a_coarse_grain_moves_the_neighbours_of_a_boundary() {
    let table: Table =
        "rule Gate\ninputs time: time of day\noutput o: any\na: when time < 22:00 then o changes with time"
            .parse()
            .unwrap();
    let cases = table.space(&Grains::from([("time".into(), 3600.into())])).cases(&table.rows[0]);
    assert_eq!(cases.iter().map(|case| table.show_inputs(&case.inputs)).collect_vec(), ["time = 21:00"]);
}

fn all_cases(table: &Table) -> Vec<Case> {
    let space = table.space(&Grains::new());
    table.rows.iter().flat_map(|row| space.cases(row)).collect()
}

/// Whether some case of the rule fails on code that does `instead` in the place of `part`.
fn catches(text: &str, part: &str, instead: &str) -> bool {
    assert!(text.contains(part));
    let [rule, code] = [text, &text.replace(part, instead)].map(|text| text.parse::<Table>().unwrap());
    all_cases(&rule)
        .iter()
        .any(|case| rule.expects(&case.inputs).zip(code.expects(&case.inputs)).is_some_and(|(a, b)| a != b))
}

#[test]
fn cases_of_a_list_catch_wrong_sums_and_filters() {
    for instead in [
        "sum of stays.length",
        "max of stays.length where not overnight",
        "(sum of stays.length where not overnight) + 1 minute",
    ] {
        assert!(catches(STAYS, "sum of stays.length where not overnight", instead), "{instead}");
    }
    let zones = "rule Zones\ninputs stays: list of (zone: north | south, length: duration in hours)\noutput o: verdict
        a: when any of stays grouped by zone where sum of stays.length > 4 hours then rejected\nz: otherwise accepted";
    for instead in [
        "any of stays where length",
        "sum of stays.length",
        "any of stays grouped by zone where 1 hour + sum of stays.length",
    ] {
        assert!(catches(zones, "any of stays grouped by zone where sum of stays.length", instead), "{instead}");
    }
}

#[test]
fn cases_of_dates_and_rounding_catch_near_misses() {
    let due = "rule Due\ninputs issued: date and time, closures: list of (day: date, whole: yes/no)\noutput due: date
        a: otherwise due = working days after(issued, if time(issued) < 16:00 then 2 else 3, each of closures.day where whole)";
    assert!(
        catches(due, " where whole", "")
            && catches(due, "< 16:00", "<= 16:00")
            && catches(due, ", each", ", sunday, each")
    );
    let age = "rule Age\ninputs born: date, today: date\noutput o: verdict\na: when years between(born, today) >= 17 then accepted\nz: otherwise rejected";
    assert!(
        catches(age, "born, today)", "born, today + 1 day)") && catches(age, "born, today)", "born + 1 day, today)")
    );
    let tax = "rule Tax\ninputs fee: money in $\noutput tax: money in $\na: otherwise tax = round(fee * 6%, $0.01)";
    assert!(["floor", "ceil", "round even"].iter().all(|instead| catches(tax, "round", instead)));
}

#[test]
fn a_boundary_is_tried_in_the_setting_where_it_counts() {
    let text = "rule Height\ninputs deck: roof | upper | lower | basement, height: number of cm, trailer: yes/no\noutput o: verdict
        a: when deck is upper and height > 210 cm or deck is basement and height > 190 cm then rejected\nz: otherwise accepted";
    assert!(catches(text, "> 190", ">= 190") && catches(text, "> 190", "> 191") && catches(text, "> 210", ">= 210"));
}

#[test]
fn a_machine_s_cases_carry_the_events_that_come_first() {
    check_cases(
        &BARRIER.replace("  inputs  paid: yes/no\n", "").replace(" when paid", ""),
        expect![[r#"
        a: state = closed, event = ticket, earlier events = [] -> open
        b: state = open, event = pass, earlier events = [(event = ticket)] -> closed
        c: state = open, event = alarm, earlier events = [(event = ticket)] -> locked
        z: state = closed, event = pass, earlier events = [] -> rejected because wrong move
        z: state = closed, event = alarm, earlier events = [] -> rejected because wrong move
        z: state = open, event = ticket, earlier events = [(event = ticket)] -> rejected because wrong move
        z: state = locked, event = pass, earlier events = [(event = ticket), (event = alarm)] -> rejected because wrong move
        z: state = locked, event = ticket, earlier events = [(event = ticket), (event = alarm)] -> rejected because wrong move
        z: state = locked, event = alarm, earlier events = [(event = ticket), (event = alarm)] -> rejected because wrong move
    "#]],
    );
    assert!(
        all_cases(&BARRIER.parse().unwrap())
            .iter()
            .all(|case| case.inputs["earlier events"].records().is_empty() || case.inputs["paid"] == true.into())
    );
}

#[test]
fn relations_name_their_second_call_and_leave_out_what_is_rejected() {
    check_cases(
        "rule Charge\ninputs permit: none | staff | lapsed\noutput charge: money in $
        a: when permit is lapsed then rejected
        b: when permit is staff then charge differs by -$2 against permit = none
        c: otherwise charge is at most $18
        d: otherwise charge is the same when repeated",
        expect![[r#"
            a: permit = lapsed, repeated = no -> rejected
            b: permit = staff, repeated = no -> $2 less than with permit = none
            c: permit = none, repeated = no -> at most $18
            c: permit = staff, repeated = no -> at most $18
            d: permit = none, repeated = yes -> the same charge as with repeated = no
            d: permit = staff, repeated = yes -> the same charge as with repeated = no
        "#]],
    );
    let table: Table = STAYS.parse().unwrap();
    let splits = table.space(&Grains::new()).cases(&table.rows[3]);
    assert!(splits.len() > 3);
    for case in splits {
        let other = case.compared_inputs().unwrap();
        assert_eq!(other["stays"].records().len(), case.inputs["stays"].records().len() + 1);
        assert_eq!(table.expects(&other), table.expects(&case.inputs));
    }
}

#[test]
fn a_product_past_the_limit_is_reduced_to_pairwise_and_says_so() {
    let rule = |count| {
        let inputs = (0..count).map(|n| format!("k{n}: a | b | c")).join(", ");
        format!("rule R\ninputs {inputs}\noutput o: verdict\na: otherwise accepted").parse::<Table>().unwrap()
    };
    let expand = |table: &Table| {
        let space = table.space(&Grains::new()).combining(Combining::Full);
        (space.cases(&table.rows[0]).len(), space.notes(&table.rows[0]))
    };
    assert_eq!(expand(&rule(6)), (729, vec![]));
    let (count, notes) = expand(&rule(20));
    assert!(count < 100, "{count}");
    assert_eq!(notes, [format!("Row a has more than {MAX_CASES} combinations, so it is reduced to pairwise.")]);
}

#[test]
fn inputs_that_the_last_one_switches_off_are_combined_without_a_note() {
    let inputs = (0..8).map(|n| format!("k{n}: off | a | b | c")).join(", ");
    let off = (0..8).map(|n| format!("k{n} is off")).join(" and ");
    let text = format!(
        "rule R\ninputs {inputs}, enabled: yes/no\noutput o: verdict\ngiven enabled or {off}\na: otherwise accepted"
    );
    let table: Table = text.parse().unwrap();
    let space = table.space(&Grains::new());
    assert_eq!(space.notes(&table.rows[0]), [""; 0]);
    assert_eq!(space.cases(&table.rows[0]).iter().filter(|case| case.inputs["enabled"] == false.into()).count(), 1);
}

#[test]
fn each_of_many_limits_across_inputs_gets_a_case_without_a_solver() {
    let inputs = (0..12).map(|n| format!("n{n}: number")).join(", ");
    let row = |n| {
        format!("r{n}: when n{n} + n{} > 900 and (count of days where not working day(day)) = 2 then rejected", n + 1)
    };
    let text = format!(
        "rule R\ninputs {inputs}, days: list of (day: date)\noutput o: verdict\n{}",
        (0..11).map(row).join("\n")
    );
    let table: Table = text.parse().unwrap();
    let space = table.space(&Grains::new());
    assert!(table.rows.iter().all(|row| space.example(row).is_some()));
}

#[test]
fn a_limit_that_depends_on_a_member_is_tried_for_each_member() {
    let table: Table = "rule Height
        inputs zone: cellar | roof, staff: yes/no, height: number of cm
        output entry: verdict
        let limit = if staff then 400 cm else (if zone is cellar then 190 cm else 260 cm)
        a: when height > limit then rejected
        z: otherwise accepted"
        .parse()
        .unwrap();
    let shown = table
        .space(&Grains::new())
        .cases(&table.rows[0])
        .iter()
        .map(|case| table.show_inputs(&case.inputs))
        .collect_vec();
    for edge in ["cellar, staff = no, height = 191", "roof, staff = no, height = 261", "staff = yes, height = 401"] {
        assert!(shown.iter().any(|case| case.contains(edge)), "{edge} is not among {shown:#?}");
    }
}
