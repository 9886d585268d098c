use expect_test::{Expect, expect};
use itertools::Itertools;
use proviso_domain::{CodeValue, Driver, Observation};

use crate::fixture::{Prepared, arguments};

/// Builds the drivers together, and calls each with its lists of arguments, which `;` separates.
fn check(prepared: &mut Prepared, trials: &[(Driver, &str)], expected: Expect) {
    let drivers = trials.iter().map(|(driver, _)| driver.clone()).collect_vec();
    let probes = prepared.bench.build_probes(&drivers).unwrap();
    let mut lines = String::new();
    for ((driver, calls), probe) in trials.iter().zip(probes) {
        let observed = probe.map(|probe| prepared.bench.observe(probe, &calls.split(';').map(arguments).collect_vec()));
        let shown =
            observed.map_or_else(|message| vec![message], |observed| observed.unwrap().iter().map(show).collect());
        lines += &format!("{}: {}\n", driver.function, shown.join("; "));
    }
    expected.assert_eq(&lines);
}

fn show(observation: &Observation) -> String {
    match observation {
        Observation::Returned(Some(value)) => value.to_string(),
        Observation::Crashed { message, in_focal } => {
            format!("{message} ({})", if *in_focal { "focal" } else { "set-up" })
        }
        other => format!("{other:?}"),
    }
}

#[test]
fn every_kind_of_value_goes_in_and_comes_back() {
    let mut prepared = Prepared::new(
        r#"
-- main.go --
package main
import ("errors"; "time")
type (Permit int8; Surface string; Stamp time.Time)
const (Visitor Permit = iota; Resident)
const (Paved Surface = "paved"; Gravel Surface = "gravel")
func main() {}
func next(permit Permit) Permit { return permit + 1 }
func lay(surface Surface) Surface { return surface }
func double(n uint8) uint64 { return 2 * uint64(n) }
func share(part, whole float32) float32 { return part / whole }
func until(from Stamp, span time.Duration) time.Time { return time.Time(from).Add(span) }
func since(from, to time.Time) time.Duration { return to.Sub(from) }
func enter(plate string, open bool) error { if !open { return errors.New("shut to " + plate) }; return nil }"#,
    );
    let trials = [
        ("next", "permit=Visitor; permit=Resident; permit=Staff; permit=300"),
        ("lay", "surface=Gravel; surface='sand'"),
        ("double", "n=255; n=256; n=-1; n=1.5; ; n=2"),
        ("share", "part=1 whole=10; part=0 whole=0"),
        ("until", "from=2030-01-31T23:00 span=5400.5s"),
        ("since", "from=2030-01-31T23:00 to=2030-01-31T22:59:30"),
        ("enter", "plate='Ä\"1' open=false; plate='' open=true"),
    ]
    .map(|(name, calls)| (prepared.driver(&format!("main.{name}")), calls));
    check(
        &mut prepared,
        &trials,
        expect![[r#"
        main.next: Resident; 2; permit: Staff does not fit Permit (set-up); 300 does not fit Permit (set-up)
        main.lay: Gravel; "sand"
        main.double: 510; n: 256 does not fit uint8 (set-up); n: -1 does not fit uint8 (set-up); n: 1.5 does not fit uint8 (set-up); no value was given for n (set-up); 4
        main.share: 0.1; "NaN"
        main.until: 2030-02-01T00:30:00.5
        main.since: -30s
        main.enter: Refused("shut to Ä\"1"); Returned(None)
    "#]],
    );
}

#[test]
fn a_call_that_misbehaves_costs_only_itself() {
    let mut prepared = Prepared::new(
        r#"
-- lot/lot.go --
package lot
import ("fmt"; "os")
var out, hoard = os.Stdout, []byte{}
func Divide(n int) int { return 6 / n }
func Exit(n int) int { if n == 0 { os.Exit(0) }; return n }
func Recurse(n int) int { if n == 0 { return Recurse(n) + 1 }; return n }
func Hoard(n int) int { if n == 0 { hoard = make([]byte, 1<<34) }; return n }
func Flood(n int) int { for n == 0 { fmt.Fprintf(out, "%9999d", n) }; fmt.Fprint(out, "no line end"); return n }
func Spin(n int) int { for n == 0 {}; return n }
-- early/early.go --
package early
func init() { panic("no settings") }
func Get(n int) int { return n }"#,
    );
    let names = ["lot.Divide", "lot.Exit", "lot.Recurse", "lot.Hoard", "lot.Flood", "lot.Spin"];
    let mut trials = names.map(|name| (prepared.driver(name), "n=1; n=0; n=2")).to_vec();
    trials.push((prepared.source_driver("lot.Divide", "return Divide([]int{}[n])"), "n=0"));
    trials.push((prepared.driver("early.Get"), "n=0"));
    check(
        &mut prepared,
        &trials,
        expect![[r#"
            lot.Divide: 6; panic: runtime error: integer divide by zero (focal); 3
            lot.Exit: 1; the process exited with status 0 (focal); 2
            lot.Recurse: 1; fatal error: stack overflow (focal); 2
            lot.Hoard: 1; fatal error: runtime: out of memory (focal); 2
            lot.Flood: 1; the process flooded its output (focal); 2
            lot.Spin: 1; TimedOut; NotRun
            lot.Divide: panic: runtime error: index out of range [0] with length 0 (set-up)
            early.Get: the package failed as it started: panic: no settings (set-up)
        "#]],
    );
}

#[test]
fn a_driver_that_does_not_build_costs_only_itself() {
    let mut prepared = Prepared::new(
        r#"
-- lot/lot.go --
package lot
var testing, fmt = 1, 2
func Half(n int) int { return n / 2 }
-- lot/lot_test.go --
package lot
func TestMain() { this does not parse }
-- money/money.go --
package money
const Dollar = 100
-- broken/broken.go --
package broken
func Get(n int) int { return missing }"#,
    );
    let source = |text| (prepared.source_driver("lot.Half", text), "n=4");
    let trials = [
        source("n++\nreturn Third(n)"),
        source("if n > 0 {"),
        source("strings := strings.Repeat(\"x\", n*money.Dollar)\nreturn Half(len(strings))"),
        (prepared.driver("broken.Get"), "n=4"),
        (Driver { function: "lot.Gone".into(), ..prepared.driver("lot.Half") }, "n=4"),
        (prepared.driver("lot.Half"), "n=4"),
    ];
    check(
        &mut prepared,
        &trials,
        expect![[r#"
        lot.Half: line 2: undefined: Third
        lot.Half: line 2: expected statement, found ')'
        lot.Half: 200
        broken.Get: broken/broken.go:2:30: undefined: missing
        lot.Gone: the repository has no function lot.Gone
        lot.Half: 2
    "#]],
    );
}

#[test]
fn a_probe_outlives_later_builds_and_takes_thousands_of_calls() {
    let mut prepared = Prepared::new(
        "-- a.go --\npackage town\nfunc Up(n int) int { return n + 1 }\nfunc Zero(n int) int { return 0 }",
    );
    let [first, _] = [prepared.driver("town.Up"), prepared.driver("town.Zero")]
        .map(|driver| prepared.bench.build_probes(&[driver]).unwrap().remove(0).unwrap());
    let calls = (0..5000).map(|n| arguments(&format!("n={n}"))).collect_vec();
    let expected = (1..=5000).map(|n| Observation::Returned(Some(CodeValue::Number(n.into())))).collect_vec();
    assert_eq!(prepared.bench.observe(first, &calls).unwrap(), expected);
}

#[test]
fn running_code_reaches_neither_the_checkout_nor_the_build_cache() {
    let mut prepared = Prepared::new(
        "-- a.go --\npackage town\nimport \"os\"
func Sees(path string) bool { _, err := os.Stat(path); return err == nil }
func Writes(path string) bool { return os.WriteFile(path, nil, 0o600) == nil }",
    );
    let (checkout, cache) = (prepared.root.path().display(), crate::fixture::setup().cache_dir);
    let paths = format!("path='a.go'; path='{checkout}'; path='{}'", cache.display());
    let trials =
        [(prepared.driver("town.Sees"), &*paths), (prepared.driver("town.Writes"), "path='a.go'; path='/tmp/a'")];
    check(
        &mut prepared,
        &trials,
        expect![[r#"
        town.Sees: true; false; false
        town.Writes: false; true
    "#]],
    );
}

#[test]
fn a_generic_function_is_called_with_a_type_that_its_constraint_allows() {
    let mut town = Prepared::new(
        "-- a.go --\npackage town\ntype Number interface{ ~int64 | ~float64 }
func Half[T Number](n T) T { return n / 2 }\nfunc Zero[T any]() (zero T) { return }",
    );
    assert!(town.index.functions[&"town.Zero".into()].uncallable.is_some());
    let probe = town.bench.build_probes(&[town.driver("town.Half")]).unwrap().remove(0).unwrap();
    let number = |text: &str| CodeValue::Number(text.parse().unwrap());
    let seen = town.bench.observe(probe, &[[("n".to_owned(), number("3"))].into()]).unwrap();
    assert_eq!(seen, [Observation::Returned(Some(number("1.5")))]);
}
