//! Seeded rules that use every kind of cell, of outcome and of line that has no cell.

use fastrand::Rng;
use proviso_grid::{open, work_out};
use proviso_records::Grid;
use proviso_rules::{Inputs, Table};

const DECLARATIONS: &str = r#"  inputs  size: small | large | "half and half", paid: yes/no  # FR-1
  inputs  wait: duration in minutes, limit: duration in hours, code: text, day: date, 重量: number of kg
  inputs  bags: list of (weight: number of kg, fragile: yes/no)"#;
const LINES: [&str; 6] = [
    "  let load = sum of bags.weight  # FR-2 \"It's # all of them\"",
    "  let heavy = load > 重量",
    "  given wait >= 0 min",
    "  examples size = large, small",
    "  # A comment",
    "  after Rent a locker: it's #1",
];
const CONDITIONS: [&str; 24] = [
    "paid",
    "not paid",
    "paid is not yes",
    "heavy",
    "size is small",
    "size is not large | small",
    "size is \"half and half\" | large",
    "size = large",
    "wait > 20 min",
    "wait <= 2 h",
    "wait != 30 minutes",
    "wait < limit * 2",
    "wait is a multiple of 15 minutes",
    "wait is not a multiple of 2 hours",
    "20 minutes < wait",
    "code = 'A#''1'",
    "code != ''",
    "code = upper(code)",
    "day >= 2025-03-14",
    "重量 >= 2.5 kg",
    "load < 10 kg",
    "(paid or size is small)",
    "(any of bags where fragile and weight > 5 kg)",
    "(if paid then wait else limit) > 1 hour",
];
const OUTCOMES: [&str; 15] = [
    "fee = $5",
    "fee = min($2 * ceil(wait / 1 hour), $18)",
    "fee = if paid then 0 else $1.50",
    "accepted",
    "rejected",
    "rejected because \"full and closed\"",
    "fee rises by $1",
    "fee is unchanged",
    "fee is at most $9",
    "fee is unchanged by size",
    "fee differs by -$2 against size = small",
    "fee is the same in any order of bags",
    "fee is the same in any split of bags.weight",
    "fee is the same when repeated",
    "fee changes with wait",
];
const VALUES: [&[&str]; 8] = [
    &["size = small", "size = large", "size = \"half and half\""],
    &["paid = yes", "paid = no"],
    &["wait = 20 min", "wait = 30 min", "wait = 45 min", "wait = 2 h", "wait = 121 min"],
    &["limit = 0 h", "limit = 2 h"],
    &["code = ''", "code = 'A#''1'", "code = 'b'"],
    &["day = 2025-03-13", "day = 2025-03-14"],
    &["重量 = 2 kg", "重量 = 2.5 kg"],
    &["bags = []", "bags = [(weight = 10 kg, fragile = yes)]"],
];

fn pick<'a>(random: &mut Rng, from: &[&'a str]) -> &'a str {
    from[random.usize(..from.len())]
}

fn rule(random: &mut Rng) -> String {
    let is_machine = random.u8(..4) == 0;
    let output = if is_machine { "  states  free | \"in use\" | broken" } else { "  output  fee: money" };
    let mut lines = vec!["rule Lockers".to_owned(), DECLARATIONS.into(), output.into()];
    lines.extend(LINES.iter().enumerate().filter(|(at, _)| *at < 2 || random.bool()).map(|(_, line)| line.to_string()));
    for number in 0..random.usize(1..5) {
        let condition = Vec::from_iter((0..random.usize(1..5)).map(|_| pick(random, &CONDITIONS))).join(" and ");
        let clause = match random.u8(..6) {
            0 if number > 0 => "otherwise rejected".into(),
            _ if is_machine => {
                let (from, event) = (pick(random, &["free", "free | in use"]), pick(random, &["lock", "kick | drop"]));
                format!("{from} -> {} on {event} when {condition}", pick(random, &["in use", "broken"]))
            }
            _ => format!("when {condition} then {}", pick(random, &OUTCOMES)),
        };
        let overrides = if number > 0 && random.bool() { ", overrides r0" } else { "" };
        lines.push(format!(
            "  r{number}: {clause}{overrides}  # FR-3{}",
            pick(random, &["", ", FR-4", " \"So it says\""])
        ));
        if random.u8(..3) == 0 {
            lines.push(format!("     {} when {condition} then rejected  # FR-5", pick(random, &["formerly", "or"])));
        }
    }
    lines.join("\n")
}

fn each_rule(check: impl Fn(&str, Grid, &mut Rng)) {
    for seed in 0..80 {
        let mut random = Rng::with_seed(seed);
        let text = rule(&mut random);
        let sheet = open(&text).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        check(&text, sheet.grid, &mut random);
    }
}

#[track_caller]
fn text_of(grid: Grid) -> String {
    let sheet = work_out(grid, None);
    assert!(sheet.mistakes.is_empty(), "{:?}\n{}", sheet.mistakes, sheet.text);
    sheet.text
}

#[test]
fn an_untouched_table_gives_the_same_text() {
    each_rule(|text, grid, _| assert_eq!(text_of(grid), text));
}

fn assert_alike(before: &str, after: &str, random: &mut Rng) {
    let [old, new] = [before, after].map(|text| text.parse::<Table>().unwrap());
    let without_conditions = |table: &Table| {
        let mut table = table.clone();
        table.rows.iter_mut().for_each(|row| row.clause.when = None);
        table
    };
    assert_eq!(without_conditions(&new), without_conditions(&old), "{before}\n{after}");
    for _ in 0..30 {
        let mut settings = Vec::from(VALUES.map(|values| pick(random, values).to_owned()));
        if let Some(machine) = old.machine() {
            let arrow = &machine.transitions[random.usize(..machine.transitions.len())];
            settings.push(format!("state = {}, event = {}", arrow.from, arrow.event));
        }
        let inputs: Inputs = old.parse_inputs(&settings.join(", ")).unwrap();
        let holding = |table: &Table| {
            Vec::from_iter(table.rows.iter().map(|row| row.clause.when.as_ref().map(|when| when.holds(&inputs))))
        };
        assert_eq!(holding(&new), holding(&old), "{before}\n{after}\n{settings:?}");
    }
    assert_eq!(after.matches("So it says").count(), before.matches("So it says").count());
}

#[test]
fn a_rule_written_from_its_cells_alone_means_the_same() {
    each_rule(|text, mut grid, random| {
        grid.origin.digest.clear();
        grid.rows.iter_mut().for_each(|row| row.origin.digest.clear());
        assert_alike(text, &text_of(grid), random);
    });
}

#[test]
fn renaming_everything_and_back_means_the_same() {
    let renamed = |mut grid: Grid, change: fn(&str) -> String| {
        let is_machine = grid.is_machine();
        for variable in grid.inputs.iter_mut().chain([&mut grid.output]) {
            let own = (!is_machine || variable.name.known != "state").then_some(&mut variable.name);
            variable.members.iter_mut().chain(own).for_each(|name| name.typed = change(&name.known));
        }
        text_of(grid)
    };
    each_rule(|text, mut grid, random| {
        grid.inputs.retain(|input| input.name.known != "repeated");
        let there = renamed(grid, |name| format!("{name} is new"));
        assert!(there.contains("\"wait is new\": duration"), "{there}");
        let mut grid = open(&there).unwrap().grid;
        grid.inputs.retain(|input| input.name.known != "repeated");
        assert_alike(text, &renamed(grid, |name| name.replace(" is new", "")), random);
    });
}
