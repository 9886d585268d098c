use expect_test::{expect, expect_file};
use itertools::Itertools;
use proviso_domain::{CodeValue, Driver, DriverBody, Verdict};

use crate::fixture::{Prepared, suite, verdicts};

const LOT: &str = r#"
-- money/money.go --
package money
type Cents int64
-- lot/meter.go --
package lot
import ("context"; "errors"; "time"; "example.test/town/money")
type Permit int
const (Visitor Permit = iota; Resident)
type Stay struct { Length time.Duration; Permit *Permit }
type Bill struct { Total money.Cents }
type Meter struct { Rate money.Cents; stays []Stay }
func Charge(permit Permit, length time.Duration, rate money.Cents) (money.Cents, error) {
    if length > 14*24*time.Hour { return 0, errors.New("too long") }
    if permit == Resident { return 0, nil }
    return rate * money.Cents(length / time.Hour), nil
}
func (m *Meter) Add(stays ...Stay) error {
    if len(stays) > 3 { return errors.New("full") }
    m.stays = append(m.stays, stays...)
    return nil
}
func (m *Meter) bill(ctx context.Context, notes map[string]string) (int, *Bill) {
    return len(m.stays), &Bill{m.Rate * money.Cents(len(m.stays))}
}
func Expiry(from time.Time, length time.Duration) time.Time { return from.Add(length) }
func Occupancy(taken, bays int) float64 { return float64(taken) / float64(bays) }"#;

/// Adds some stays to a meter, and observes what they add to its bill.
const METER_DRIVER: &str = "driver(rate: money.Cents, length: duration, count: int) observes money.Cents or refusal
    let meter = Meter{Rate: rate}
    meter.Add([empty])
    let unread, before = meter.bill(empty)
    meter.Add([Stay{Length: length, Permit: Visitor} for _ in count])
    let _, after = meter.bill(empty)
    observe after.Total - before.Total";

#[test]
fn suites_read_as_a_reviewer_would_write_them() {
    let mut prepared = Prepared::new(LOT);
    let run = prepared.run(&[
        suite(
            "Parking charge",
            prepared.driver("lot.Charge"),
            r#"# "A full hour costs $2." (parking.md:4)
            length = 1 h 45 min | permit=Visitor length=6300s rate=200 | 200
            length = 14 days | permit=Visitor length=1209600s rate=200 | 67200
            # "No stay is longer than two weeks." (parking.md:5)
            length = 14 days 1 s | permit=Visitor length=1209601s rate=200 | refused
            length = 0 | permit=Resident length=0s rate=200 | accepted
            # "Residents pay less." (parking.md:6)
            permit = visitor | permit=Visitor length=3600s rate=200 | unlike permit=Resident
            permit = resident | permit=Resident length=3600s rate=200 | like length=7200s"#,
        ),
        suite(
            "Each stay is billed",
            prepared.written("lot.Meter.bill", METER_DRIVER),
            "two | rate=50 length=60s count=2 | 100\nfour | rate=50 length=60s count=4 | refused",
        ),
        suite(
            "Expiry",
            prepared.driver("lot.Expiry"),
            "overnight | from=2030-01-31T23:00 length=7200s | 2030-02-01T01:00",
        ),
        suite(
            "",
            prepared.driver("lot.Occupancy"),
            "a third | taken=1 bays=3 | 0.33333333333\nfull | taken=3 bays=3 | 1",
        ),
    ]);
    expect_file!["meter_prd_test.go.txt"].assert_eq(&run.files.iter().map(|file| &file.text).join(""));
    assert!(run.outcomes.iter().flatten().all(|outcome| outcome.verdict == Verdict::Agrees), "{}", verdicts(&run));
    assert_eq!(prepared.adopt(&run, &["vet"]), (true, String::new()));
}

#[test]
fn a_plan_behaves_the_same_as_its_source() {
    let mut prepared = Prepared::new(LOT);
    let source = prepared.bench.driver_source(&prepared.written("lot.Meter.bill", METER_DRIVER)).unwrap();
    let table = "a | rate=50 length=60s count=2 | 100\nb | rate=50 length=60s count=4 | refused\nc | rate=50 length=60s count=1 | 49";
    let run = prepared.run(&[
        suite("plan", prepared.written("lot.Meter.bill", METER_DRIVER), table),
        suite(
            "source",
            Driver { body: DriverBody::Source(source), ..prepared.written("lot.Meter.bill", METER_DRIVER) },
            table,
        ),
    ]);
    expect![[r#"
        TestMeterBill_Plan/a agrees
        TestMeterBill_Plan/b agrees
        TestMeterBill_Plan/c disagrees: meter_prd_test.go:56: Meter.bill(count: 1) = 50, want 49
        TestMeterBill_Source/a agrees
        TestMeterBill_Source/b agrees
        TestMeterBill_Source/c disagrees: meter_prd_test.go:105: Meter.bill(count: 1) = 50, want 49
    "#]]
    .assert_eq(&verdicts(&run));
}

#[test]
fn names_never_clash() {
    let mut prepared = Prepared::new(
        r#"
-- old/unit/unit.go --
package unit
type Feet int
-- new/unit/unit.go --
package unit
type Metres int
-- new/unit/unit_test.go --
package unit
import "testing"
func TestFits(*testing.T) {}
-- lot/size.go --
package lot
import clock "time"
import "example.test/town/old/unit"
var time, testing = 0, 0
func Fits(t, name, want, tt, err int, unit unit.Feet, span clock.Duration, metres Metres) bool { return t < name }
-- lot/alias.go --
package lot
import "example.test/town/new/unit"
type Metres = unit.Metres"#,
    );
    let table = "a | t=1 name=2 want=1 tt=1 err=1 unit=1 span=1s metres=1 | true
                 a | t=2 name=1 want=2 tt=2 err=2 unit=2 span=2s metres=2 | false";
    let suites = [suite("", prepared.driver("lot.Fits"), table)];
    let first = prepared.run(&suites);
    assert_eq!(prepared.adopt(&first, &["vet"]), (true, String::new()));

    let mut again = Prepared::at(prepared.root);
    let source = again.bench.driver_source(&suites[0].driver).unwrap();
    let second = again.run(&[suites[0].clone(), suite("", again.source_driver("lot.Fits", &source), table)]);
    assert_eq!(again.adopt(&second, &["vet"]), (true, String::new()));
    let shown = [first, second].map(|run| format!("{}\n{}", run.files[0].path, verdicts(&run)));
    expect![[r#"
        lot/size_prd_test.go
        TestFits_2/a agrees
        TestFits_2/a_(2) agrees
        lot/size_prd2_test.go
        TestFits_3/a agrees
        TestFits_3/a_(2) agrees
        TestFits_4/a agrees
        TestFits_4/a_(2) agrees
    "#]]
    .assert_eq(&shown.concat());
}

#[test]
fn users_text_stays_text_and_names_are_what_go_prints() {
    let mut prepared =
        Prepared::new("-- a.go --\npackage town\nfunc Length(text string, n int) int { return len(text) }");
    let hostile =
        "a/b #01 \"q\" `r` 5%d */ \\ (é [x|y\n//go:build ignore\r\n+build x\u{0}\u{feff}\u{202e}\u{2028}\u{1b}[0m";
    let table = ["a b", "a_b", "", "", "a b (2)", "車 $1.50+"].map(|label| format!("{label} | n=1 | 0")).join("\n");
    let mut suite = suite(hostile, prepared.driver("town.Length"), &table);
    suite.groups[0].comments = vec![hostile.into(), "+build ignore".into(), "go:generate true".into()];
    suite.groups[0].cases[3].label = hostile.into();
    for case in &mut suite.groups[0].cases {
        case.arguments.insert("text".into(), CodeValue::Text(hostile.into()));
        case.assertion = proviso_domain::Assertion::Returns(CodeValue::Number(hostile.len().into()));
    }
    let run = prepared.run(&[suite]);
    expect![[r#"
        TestLength_AB01QR5DÉ/a_b agrees
        TestLength_AB01QR5DÉ/a_b_(2) agrees
        TestLength_AB01QR5DÉ/case agrees
        TestLength_AB01QR5DÉ/a_b_01_q_r_5%d_(é_x_y_go:build_ignore_+build_x_0m agrees
        TestLength_AB01QR5DÉ/a_b_(2)_(2) agrees
        TestLength_AB01QR5DÉ/車_$1.50+ agrees
    "#]]
    .assert_eq(&verdicts(&run));
    assert_eq!(prepared.adopt(&run, &["vet"]), (true, String::new()));

    let events = prepared.adopt(&run, &["test", "-json", "-count=1"]).1;
    let events = events.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let passed =
        events.filter(|event| event["Action"] == "pass").filter_map(|event| Some(event["Test"].as_str()?.to_owned()));
    let names = run.outcomes[0].iter().map(|outcome| outcome.test.name.clone());
    assert_eq!(passed.filter(|name| name.contains('/')).collect_vec(), names.collect_vec());
}
