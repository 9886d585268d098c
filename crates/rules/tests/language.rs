use expect_test::{Expect, expect};
use itertools::Itertools;
use proviso_rules::{Expected, Grains, Ruling, Table};

const PARKING: &str = "\
rule Parking charge
  inputs  permit: none | resident, length: duration in minutes
  output  charge: money in $
  a: when length <= 20 minutes then charge = $0  # R-1
  b: when length > 20 minutes then charge = min($2 * ceil(length / 1 hour), $18)  # R-2, R-3
     formerly when length > 20 minutes then charge = $1.50  # R-4
  c: when permit is resident then charge = $0, overrides b  # R-5";

fn check_cases(text: &str, expected: Expect) {
    let table: Table = text.parse().unwrap();
    let space = table.space(&Grains::new());
    let cases = table.rows.iter().flat_map(|row| space.cases(row).into_iter().map(move |case| (row, case)));
    let mut lines = cases.map(|(row, case)| {
        format!("{}: {} -> {}\n", row.label, table.show_inputs(&case.inputs), table.show_expected(&case.expected))
    });
    expected.assert_eq(&lines.join(""));
}

fn mistake(row: &str) -> String {
    format!("{PARKING}\n{row}").parse::<Table>().unwrap_err().to_string()
}

#[test]
fn a_rule_prints_as_it_was_written() {
    assert_eq!(PARKING.parse::<Table>().unwrap().to_string(), PARKING);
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

#[test]
fn mistakes_are_pointed_at() {
    let rows = [
        "d: when length > $5 then charge = $1",
        "d: when permit is visitor then rejected",
        "d: when colour then rejected",
        "d: when length > 5 days charge = $1",
        "d: otherwise charge = $1, overrides z",
        "c: otherwise rejected",
    ];
    expect![[r#"
        line 8: expected duration in minutes, but `$5` is money in $
        d: when length > $5 then charge = $1
                         ^
        line 8: `visitor` is not one of none, resident
        d: when permit is visitor then rejected
                          ^
        line 8: there is no input `colour`
        d: when colour then rejected
                ^
        line 8: expected `then`
        d: when length > 5 days charge = $1
                                ^
        line 8: there is no row `z`
        d: otherwise charge = $1, overrides z
                                  ^
        line 8: there is already a row `c`
        c: otherwise rejected
        ^"#]]
    .assert_eq(&rows.map(mistake).join("\n"));
    assert!(mistake(&format!("d: when {} then rejected", "(".repeat(500))).contains("nests at most"));
    assert!(PARKING.replace("# R-2", ", overrides c #").parse::<Table>().unwrap_err().message.contains("each other"));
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
fn another_reading_wins_where_it_reaches_further() {
    let table: Table = PARKING.parse().unwrap();
    let inclusive = table.reading("b", &table.rows[1].clause.with_boundaries_flipped()[0]);
    let charge =
        |table: &Table, inputs| table.show_expected(&table.expects(&table.parse_inputs(inputs).unwrap()).unwrap());
    assert_eq!(charge(&table, "length = 20 min"), "$0");
    assert_eq!(charge(&inclusive, "length = 20 min"), "$2");
    assert_eq!(charge(&inclusive, "length = 20 min, permit = resident"), "$0");
}

fn random_rule(random: &mut fastrand::Rng) -> String {
    let mut text =
        "rule R\ninputs n: number of kg, \"a or b\": yes/no, k: x | y y | \"3\"\noutput o: money in EUR".to_owned();
    for label in 0..random.usize(1..5) {
        let mut atom = || match random.u8(..5) {
            0 => format!(
                "n {} {}.{} kg",
                ["<", "<=", "=", ">=", ">"][random.usize(..5)],
                random.u8(..),
                random.u8(..2) * 5
            ),
            1 => format!("n is not a multiple of {}", random.u8(2..20)),
            2 => "not \"a or b\"".into(),
            3 => "k is not y y".into(),
            _ => "k is x | \"3\"".into(),
        };
        let when = format!("({} or {}) and {}", atom(), atom(), atom());
        let formula = format!("max({} EUR, round((n - 1) * 0.35 EUR / 3, 0.01 EUR))", random.u8(..40));
        text += &format!("\nr{label}: when {when} then o = {formula}");
        if label > 0 && random.bool() {
            text += &format!(", overrides r{}", label - 1);
        }
    }
    text
}

#[test]
fn random_rules_print_and_parse_alike_and_every_case_satisfies_its_row() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut cases = 0;
    for _ in 0..60 {
        let table: Table = random_rule(&mut random).parse().unwrap();
        assert_eq!(table.to_string().parse::<Table>().unwrap(), table);
        let space = table.space(&Grains::new());
        for (row, case) in table.rows.iter().flat_map(|row| space.cases(row).into_iter().map(move |case| (row, case))) {
            assert!(row.clause.holds(&case.inputs) && matches!(case.expected, Expected::Value(_)));
            assert_eq!(table.decide(&case.inputs), Ruling::Decided(row, case.expected));
            assert_eq!(table.parse_inputs(&table.show_inputs(&case.inputs)).unwrap(), case.inputs);
            cases += 1;
        }
    }
    assert!(cases > 500, "{cases}");
}

#[test]
fn damaged_text_is_an_error_and_never_a_panic() {
    let mut random = fastrand::Rng::with_seed(11);
    let pieces = ["\"", "é", "(", "999999999999999999", ":", "\n", "-", "0", " / 0", "#", "%", "0.0000000000000001"];
    let mut refused = 0;
    for _ in 0..400 {
        let mut text = PARKING.to_owned();
        for _ in 0..random.usize(1..3) {
            let at = text.floor_char_boundary(random.usize(..text.len()));
            text.insert_str(at, pieces[random.usize(..pieces.len())]);
        }
        match text.parse::<Table>() {
            Ok(table) => drop((table.open_points(), table.space(&Grains::new()).cases(&table.rows[0]))),
            Err(error) => refused += usize::from(error.to_string().ends_with('^')),
        }
    }
    assert!(refused > 200, "{refused}");
}
