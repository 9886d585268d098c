use proviso_rules::Table;

use crate::PARKING;

const INPUTS: &str = "day: date, at: date and time, code: text, closures: list of (on: date, whole: yes/no), \
                      stays: list of (zone: north | south, fee: money in $)";
const VALUES: &str = "day = 2025-01-31, at = 2025-02-03 14:30, code = ' ab-1', \
                      closures = [(on = 2025-02-03, whole = no), (on = 2025-02-04, whole = yes)], \
                      stays = [(zone = north, fee = $3), (zone = south, fee = $4), (zone = north, fee = $2.50)]";

fn answer(ty: &str, outcome: &str) -> Option<String> {
    let text = format!("rule R\ninputs {INPUTS}\noutput o: {ty}\na: otherwise o {outcome}");
    let table: Table = text.parse().unwrap_or_else(|mistake| panic!("{mistake}"));
    table.expects(&table.parse_inputs(VALUES).unwrap()).map(|expected| table.show_expected(&expected))
}

fn check(ty: &str, rows: &[(&str, &str)]) {
    for (formula, expected) in rows {
        assert_eq!(answer(ty, &format!("= {formula}")).as_deref(), Some(*expected), "{formula}");
    }
}

#[test]
fn lists_are_summed_filtered_and_grouped() {
    check(
        "money in $",
        &[
            ("sum of stays.fee", "$9.50"),
            ("last of stays.fee where fee > $2.50", "$4"),
            ("min of stays.(fee * 2)", "$5"),
            ("max of stays grouped by zone.(sum of stays.fee)", "$5.50"),
            ("sum of stays grouped by zone.(min(sum of stays.fee, $5)) where zone is north", "$5"),
            ("if (count of stays grouped by zone) = 2 then $1 else 0", "$1"),
        ],
    );
    check("yes/no", &[("all of stays have fee > $2.50", "no"), ("any of stays where zone != north", "yes")]);
    assert_eq!(answer("money in $", "= first of stays.fee where fee > $9"), None);
}

#[test]
fn rounding_is_exact_and_explicit() {
    check(
        "money in $",
        &[
            ("round($0.125, $0.01)", "$0.13"),
            ("round even($0.125, $0.01)", "$0.12"),
            ("round(-$0.125, $0.01)", "-$0.13"),
            ("floor($1 / 3 * 3)", "$1"),
            ("ceil($7.01, $0.05)", "$7.05"),
            ("abs($1 - $3)", "$2"),
        ],
    );
}

#[test]
fn calendars_know_months_and_working_days() {
    check(
        "date",
        &[
            ("day + 1 month", "2025-02-28"),
            ("2024-02-29 - 1 year", "2023-02-28"),
            ("end of month(at)", "2025-02-28"),
            ("working days after(day, 2)", "2025-02-04"),
            ("working days after(day, 2, each of closures.on where whole)", "2025-02-05"),
            ("working days after(day, 1, friday, saturday)", "2025-02-02"),
            ("working days after(at, -1)", "2025-01-31"),
        ],
    );
    check(
        "number",
        &[
            ("working days between(day, at, 2025-02-03)", "0"),
            ("years between(2007-02-01, day)", "17"),
            ("months between(2024-10-31, day)", "3"),
            ("(date(at) - day) / 1 day", "3"),
        ],
    );
    check("yes/no", &[("weekday(day) is friday and time(at) >= 14:30", "yes"), ("at > day + 3 days + 14:30", "no")]);
}

#[test]
fn texts_are_compared_and_measured() {
    check("yes/no", &[("upper(trim(code)) = 'AB-1'", "yes"), ("starts with(code, 'ab') or length(code) != 5", "no")]);
}

#[test]
fn an_effect_gives_the_state_after_or_else_the_change() {
    assert_eq!(answer("money in $", "falls by sum of stays.fee").unwrap(), "down by $9.50");
    let table: Table = "rule R\ninputs credit: money in $\noutput credit: money in $\na: otherwise credit falls by $2"
        .parse()
        .unwrap();
    assert_eq!(table.show_expected(&table.expects(&table.parse_inputs("credit = $5").unwrap()).unwrap()), "$3");
}

#[test]
fn two_reasons_to_reject_are_no_conflict_and_neither_is_expected() {
    let text = "rule R\ninputs tall: yes/no, wide: yes/no\noutput o: verdict\na: when tall then rejected because height\nb: when wide then rejected because width";
    let table: Table = text.parse().unwrap();
    let answer = |inputs| table.show_expected(&table.expects(&table.parse_inputs(inputs).unwrap()).unwrap());
    assert_eq!([answer("wide = yes"), answer("wide = yes, tall = yes")], ["rejected because width", "rejected"]);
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
