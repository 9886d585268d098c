use expect_test::expect;
use proviso_rules::Table;

use crate::{BARRIER, PARKING, STAYS};

fn mistake(row: &str) -> String {
    format!("{PARKING}\n{row}").parse::<Table>().unwrap_err().to_string()
}

#[test]
fn a_rule_prints_as_it_was_written() {
    for text in [PARKING, STAYS, BARRIER] {
        assert_eq!(text.parse::<Table>().unwrap().to_string(), text);
    }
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
fn mistakes_with_lists_dates_and_effects_say_what_to_write() {
    let head = "rule R\ninputs day: date, code: text, stays: list of (zone: north | south, fee: money in $, late: yes/no)\noutput due: money in $";
    let lines = [
        "a: when count of stays where late > 1 then rejected",
        "a: when fee > $5 then rejected",
        "a: when stays > 1 then rejected",
        "a: when any of stays grouped by zone where fee > $5 then rejected",
        "a: when day + 2 working days > day then rejected",
        "a: when weekday(day) is caturday then rejected",
        "a: when day > 2025-02-30 then rejected",
        "a: when code = AB then rejected",
        "a: otherwise due = total(day)",
        "a: otherwise due is the same in any split of stays.zone",
        "a: otherwise due rises by 5 minutes",
        "examples stays.fee = $5, 7 days",
    ];
    let mistakes = lines.map(|line| format!("{head}\n{line}").parse::<Table>().unwrap_err().to_string());
    expect![[r#"
        line 4: expected an amount, but `late` is yes/no; to compare a list formula that has `where`, put brackets round it
        a: when count of stays where late > 1 then rejected
                                     ^
        line 4: `fee` is a field of `stays`; use it after `sum of stays` or the like
        a: when fee > $5 then rejected
                ^
        line 4: `stays` is a list; write `sum of stays.…`, `count of stays` or the like
        a: when stays > 1 then rejected
                ^
        line 4: a group has many of `fee`; write `sum of stays.fee` or the like
        a: when any of stays grouped by zone where fee > $5 then rejected
                                                   ^
        line 4: a date takes + or - with a duration, months or years; see also `working days after`
        a: when day + 2 working days > day then rejected
                      ^
        line 4: `caturday` is not one of monday, tuesday, wednesday, thursday, friday, saturday, sunday
        a: when weekday(day) is caturday then rejected
                                ^
        line 4: there is no such day
        a: when day > 2025-02-30 then rejected
                      ^
        line 4: there is no input `AB`
        a: when code = AB then rejected
                       ^
        line 4: there is no function `total`
        a: otherwise due = total(day)
                           ^
        line 4: north | south cannot be split
        a: otherwise due is the same in any split of stays.zone
                                                           ^
        line 4: expected money in $, but `5 minutes` is duration in minutes
        a: otherwise due rises by 5 minutes
                                  ^
        line 4: expected money in $, but `7 days` is duration in days
        examples stays.fee = $5, 7 days
                                 ^"#]].assert_eq(&mistakes.join("\n"));
}

#[test]
fn derived_values_that_double_each_other_are_refused() {
    let doubling: String = (1..40).map(|n| format!("\nlet v{n} = v{0} + v{0}", n - 1)).collect();
    let error = format!("rule R\ninputs v0: number\noutput o: number{doubling}").parse::<Table>().unwrap_err();
    assert!(error.message.contains("at most 2000 parts"), "{error}");
}
