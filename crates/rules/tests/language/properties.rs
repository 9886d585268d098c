use fastrand::Rng;
use itertools::Itertools;
use proviso_rules::{Grains, Inputs, Ruling, Table, Value};

use crate::{BARRIER, PARKING, STAYS};

const HEAD: &str = "rule R
    inputs n: number of kg, m: number of kg, \"a or b\": yes/no, k: x | y y | \"3\", 日: date, code: text
    inputs items: list of (w: number of kg, kind: x | y y)
    output o: money in EUR
    let total = sum of items.w where kind is x";

fn pick<'a>(random: &mut Rng, texts: &[&'a str]) -> &'a str {
    texts[random.usize(..texts.len())]
}

fn weight(random: &mut Rng, depth: u8) -> String {
    let (choice, mut inner) = (random.u8(..if depth == 0 { 3 } else { 9 }), random.fork());
    let mut part = || weight(&mut inner, depth.saturating_sub(1));
    match choice {
        0 => format!("{}.{} kg", random.u8(..), random.u8(..2) * 5),
        1 | 2 => pick(random, &["n", "m", "total", "sum of items.w"]).into(),
        3 => format!("({} {} {})", part(), pick(random, &["+", "-"]), part()),
        4 => format!("{}({}, {})", pick(random, &["min", "max"]), part(), part()),
        5 => format!("{}({} * 35% / 3, 0.5 kg)", pick(random, &["floor", "ceil", "round", "round even"]), part()),
        6 => format!("(if {} then {} else {})", condition(random, depth - 1), part(), part()),
        7 => format!("(sum of items.(w * 2) where {} and kind = k)", condition(random, 0)),
        _ => "sum of items grouped by kind.(max of items.w)".into(),
    }
}

fn condition(random: &mut Rng, depth: u8) -> String {
    match random.u8(..if depth == 0 { 3 } else { 7 }) {
        0 => format!("{} {} {}", weight(random, depth), pick(random, &["<", "<=", "!=", ">=", ">"]), weight(random, 0)),
        1 => pick(random, &["not \"a or b\"", "k is not y y", "k is x | \"3\"", "n is not a multiple of 5"]).into(),
        2 => pick(random, &["working day(日 + 1 month)", "日 < 2025-06-01", "not contains(code, 'it''s')"]).into(),
        3 => format!("(all of items have w > 2 kg or {})", condition(random, 0)),
        4 => format!("not ({})", condition(random, depth - 1)),
        _ => format!(
            "({} {} {})",
            condition(random, depth - 1),
            pick(random, &["and", "or"]),
            condition(random, depth - 1)
        ),
    }
}

fn random_rule(random: &mut Rng) -> Table {
    let mut text = HEAD.to_owned();
    for label in 0..random.usize(1..4) {
        let amount = format!("{} * 0.35 EUR", weight(random, 2));
        let outcome = match random.u8(..8) {
            0 => "rejected because too heavy".into(),
            1 => format!("o falls by {amount}"),
            2 => format!("o differs by {amount} against k = \"3\""),
            3 => format!(
                "o {}",
                pick(random, &["is the same in any order of items", "is unchanged by n", "is at least 1 EUR"])
            ),
            _ => format!("o = {amount}"),
        };
        text += &format!("\nr{label}: when {} then {outcome}", condition(random, 2));
        if label > 0 && random.bool() {
            text += &format!(", overrides r{}", label - 1);
        }
    }
    text.parse().unwrap_or_else(|mistake| panic!("{mistake}"))
}

#[test]
fn print_then_parse_is_the_identity() {
    let mut random = Rng::with_seed(7);
    for _ in 0..500 {
        let table = random_rule(&mut random);
        assert_eq!(table.to_string().parse::<Table>().as_ref(), Ok(&table), "{table}");
    }
}

#[test]
fn every_case_satisfies_its_row_and_is_the_same_each_time() {
    let (mut random, mut count) = (Rng::with_seed(8), 0);
    for round in 0..12 {
        let table = random_rule(&mut random);
        let space = table.space(&Grains::new());
        for (row, case) in table.rows.iter().flat_map(|row| space.cases(row).into_iter().map(move |case| (row, case))) {
            assert!(row.clause.holds(&case.inputs), "{table}");
            assert!(row.clause.is_relation() || table.decide(&case.inputs) == Ruling::Decided(row, case.expected));
            assert_eq!(table.parse_inputs(&table.show_inputs(&case.inputs)).unwrap(), case.inputs);
            count += 1;
        }
        assert!(round > 2 || table.space(&Grains::new()).cases(&table.rows[0]) == space.cases(&table.rows[0]));
    }
    assert!(count > 500, "{count}");
}

#[test]
fn every_feasible_pair_is_covered() {
    let (mut random, mut feasible) = (Rng::with_seed(9), 0);
    let pairs = |inputs: &Inputs| {
        inputs.clone().into_iter().collect_vec().into_iter().tuple_combinations::<(_, _)>().collect_vec()
    };
    let settings = (0..5).map(|n| ["a", "b", "c"].map(|member| (format!("k{n}"), Value::Choice(member.into()))));
    let all = settings.multi_cartesian_product().map(Inputs::from_iter).collect_vec();
    for _ in 0..40 {
        let mut test = || format!("k{} is {}", random.u8(..5), pick(&mut random, &["a", "b", "not c", "a | c"]));
        let inputs = (0..5).map(|n| format!("k{n}: a | b | c")).join(", ");
        let mut either = || format!("{} or {} and {}", test(), test(), test());
        let (given, a, b) = (either(), either(), either());
        let text = format!(
            "rule R\ninputs {inputs}\noutput o: number\ngiven {given}\na: when {a} then o = 1\nb: when {b} then o = 2, overrides a\nz: otherwise rejected"
        );
        let table: Table = text.parse().unwrap();
        let space = table.space(&Grains::new());
        for row in &table.rows {
            let covered =
                space.cases(row).iter().flat_map(|case| pairs(&case.inputs)).collect::<std::collections::HashSet<_>>();
            let decided =
                all.iter().filter(|inputs| matches!(table.decide(inputs), Ruling::Decided(own, _) if own == row));
            for pair in decided.flat_map(pairs).unique() {
                assert!(covered.contains(&pair), "{pair:?} of row {} in {table}", row.label);
                feasible += 1;
            }
        }
    }
    assert!(feasible > 5000, "{feasible}");
}

/// `FUZZ_ROUNDS` makes a long run of it.
#[test]
fn damaged_text_is_an_error_or_a_rule_and_never_a_panic() {
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(1500, |rounds| rounds.parse().unwrap());
    let mut random = Rng::with_seed(11);
    let odd = [
        "\"",
        "'",
        "é",
        "(",
        "999999999999999999",
        ":",
        "\n",
        "-",
        "0",
        " / 0",
        "#",
        "%",
        "0.0000000000000001",
        "9999-12-31",
        "\"\"",
        ".",
    ];
    let mut texts = vec![PARKING.to_owned(), STAYS.into(), BARRIER.into()];
    texts.extend((0..20).map(|_| random_rule(&mut random).to_string()));
    let words = texts.iter().flat_map(|text| text.split_inclusive([' ', '\n'])).unique().chain(odd).collect_vec();
    let (mut refused, mut read) = (0, 0);
    for _ in 0..rounds {
        let source = if random.bool() { &texts[random.usize(..3)] } else { &texts[random.usize(..texts.len())] };
        let mut parts = source.split_inclusive([' ', '\n']).collect_vec();
        for _ in 0..random.usize(1..3) {
            let (at, from) = (random.usize(..parts.len()), if random.bool() { &odd[..] } else { &words });
            parts.splice(
                at..at + random.usize(..2),
                (0..random.usize(..3)).map(|_| pick(&mut random, from)).collect_vec(),
            );
        }
        let text = parts.concat();
        match text.parse::<Table>() {
            Ok(table) => {
                assert_eq!(table.to_string().parse::<Table>().as_ref(), Ok(&table), "{text}");
                read += 1;
                if read % 40 == 0 {
                    let space = table.space(&Grains::new());
                    drop((space.open_points(), space.cases(&table.rows[table.rows.len() - 1])));
                }
            }
            Err(error) => refused += usize::from(error.to_string().ends_with('^')),
        }
    }
    assert!(refused > rounds / 3 && read > rounds / 20, "{refused} and {read}");
}
