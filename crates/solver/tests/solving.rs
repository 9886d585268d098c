use proviso_rules::{Grains, OpenKind, Table};
use proviso_solver::Z3;

fn rule(rows: &str) -> Table {
    let inputs =
        "cars: number, vans: number, buses: number, shift: day | night, bays: list of (width: number, free: yes/no)";
    format!("rule Bays\ninputs {inputs}\noutput staff: number\n{rows}").parse().unwrap()
}

#[test]
fn a_row_that_trial_cannot_meet_gets_a_case_from_the_solver_or_says_why_not() {
    let table = rule(
        "a: when 7 * cars + 11 * vans = 10007 and cars - 3 * buses = vans + 17 and shift is night \
         and (sum of bays.width where free) = buses + 1000 then staff = 2",
    );
    let row = &table.rows[0];
    let cases = table.space(&Grains::new()).solved_by(&Z3).cases(row);
    assert!(!cases.is_empty() && cases.iter().all(|case| row.clause.holds(&case.inputs)));
    assert_eq!(
        table.space(&Grains::new()).notes(row),
        ["Row a has no case: none was found by trial, and no solver was asked."]
    );
}

#[test]
fn a_row_that_no_input_meets_is_proved_unreachable() {
    let table = rule("a: when cars > vans and vans > max(buses, 4) and round(buses / 2) * 2 > cars then staff = 1");
    let kinds = |points: Vec<proviso_rules::OpenPoint>| points.into_iter().map(|point| point.kind).collect::<Vec<_>>();
    assert_eq!(kinds(table.space(&Grains::new()).solved_by(&Z3).open_points()), [OpenKind::Unreachable]);
    assert_eq!(kinds(table.open_points()), []);
}

#[test]
fn a_conflict_on_one_narrow_input_is_found() {
    let table = rule(
        "a: when 7 * cars + 11 * vans = 10008 then staff = 1\nb: when 5 * cars - 3 * vans = 4304 then staff = 2\nz: otherwise staff = 0",
    );
    let points = table.space(&Grains::new()).solved_by(&Z3).open_points();
    assert!(points[0].question.starts_with("With cars = 1018, vans = 262,"), "{points:?}");
}
