use expect_test::expect;
use itertools::Itertools;

use crate::fixture::{Prepared, suite, verdicts};

#[test]
fn a_case_that_misbehaves_costs_only_itself() {
    let mut prepared = Prepared::new(
        r#"
-- a.go --
package town
import ("fmt"; "os")
var calls int
func Act(n int) int {
    calls++
    switch n {
    case 1: panic("jammed")
    case 2: for {}
    case 3: for { fmt.Printf("%9999d", n) }
    case 4: os.Exit(0)
    case 5: return calls
    case 6: fmt.Print("--- PASS: TestAct/noisy (0.00s)")
    }
    return 0
}"#,
    );
    let table = "panics | n=1 | 0\nloops | n=2 | 0\nfirst | n=0 | 0\nfloods | n=3 | 0\nexits | n=4 | 0
        second | n=0 | 0\nneeds a new process | n=5 | 1\nnoisy | n=6 | 1\nwrong | n=0 | 7\nmisfit | n=0 | 0.5";
    let faulty = prepared.source_driver("town.Act", "return Act([]int{}[n])");
    let run = prepared.run(&[suite("", prepared.driver("town.Act"), table), suite("set-up", faulty, "a | n=0 | 0")]);
    expect![[r#"
        TestAct/panics crashed: panic: jammed
        TestAct/loops timed out: the process ran out of time
        TestAct/first agrees
        TestAct/floods crashed: the process flooded its output
        TestAct/exits crashed: the process exited with status 0
        TestAct/second agrees
        TestAct/needs_a_new_process flaky: a_prd_test.go:27: Act(5) = 2, want 1
        TestAct/noisy disagrees: --- PASS: TestAct/noisy (0.00s)    a_prd_test.go:27: Act(6) = 0, want 1
        TestAct/wrong disagrees: a_prd_test.go:27: Act(0) = 0, want 7
        TestAct/misfit failed in set-up: the expected value 0.5 does not fit int
        TestAct_SetUp/a failed in set-up: panic: runtime error: index out of range [0] with length 0
    "#]]
    .assert_eq(&verdicts(&run));
}

#[test]
fn every_assertion_can_fail() {
    let mut prepared = Prepared::new(
        r#"
-- a.go --
package town
import ("errors"; "time")
func Half(n int) (int, error) { if n < 0 { return 0, errors.New("negative") }; return n / 2, nil }
func Admit(n int) error { _, err := Half(n); return err }
func Ratio(n float64) float64 { return n / n }
func Same(at time.Time) time.Time { return at }"#,
    );
    let half = "a | n=2 | refused\nb | n=-1 | 0\nc | n=-1 | accepted\nd | n=2 | unlike n=3\ne | n=-1 | unlike n=-2
        f | n=0 | like n=-1\ng | n=0 | like n=2";
    let run = prepared.run(&[
        suite("", prepared.driver("town.Half"), half),
        suite("", prepared.driver("town.Admit"), "a | n=1 | refused\nb | n=1 | unlike n=2\nc | n=1 | like n=-1"),
        suite("", prepared.driver("town.Ratio"), "a | n=0 | 1\nb | n=1 | 1.00001\nc | n=1 | unlike n=2"),
        suite("", prepared.driver("town.Same"), "a | at=2030-01-01T00:00 | 2030-01-01T00:01"),
    ]);
    expect![[r#"
        TestHalf/a disagrees: a_prd_test.go:26: Half(2) = 1, want an error
        TestHalf/b disagrees: a_prd_test.go:31: Half(-1) failed: negative
        TestHalf/c disagrees: a_prd_test.go:49: Half(-1) failed: negative
        TestHalf/d disagrees: a_prd_test.go:67: Half(2) = 1, <nil> and Half(3) = 1, <nil>; want them to differ
        TestHalf/e disagrees: a_prd_test.go:67: Half(-1) = 0, negative and Half(-2) = 0, negative; want them to differ
        TestHalf/f disagrees: a_prd_test.go:85: Half(0) = 0, <nil> and Half(-1) = 0, negative; want the same
        TestHalf/g disagrees: a_prd_test.go:85: Half(0) = 0, <nil> and Half(2) = 1, <nil>; want the same
        TestAdmit/a disagrees: a_prd_test.go:102: Admit(1) succeeded, want an error
        TestAdmit/b disagrees: a_prd_test.go:119: Admit(1) = <nil> and Admit(2) = <nil>; want them to differ
        TestAdmit/c disagrees: a_prd_test.go:136: Admit(1) = <nil> and Admit(-1) = negative; want the same
        TestRatio/a disagrees: a_prd_test.go:155: Ratio(0) = NaN, want 1
        TestRatio/b disagrees: a_prd_test.go:155: Ratio(1) = 1, want 1.00001
        TestRatio/c disagrees: a_prd_test.go:172: Ratio(1) = 1 and Ratio(2) = 1; want them to differ
        TestSame/a disagrees: a_prd_test.go:189: Same(time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)) = 2030-01-01 00:00:00 +0000 UTC, want 2030-01-01 00:01:00 +0000 UTC
    "#]].assert_eq(&verdicts(&run));
}

#[test]
fn what_does_not_build_is_left_out() {
    let mut prepared = Prepared::new(
        "-- lot/a.go --\npackage lot\nfunc One(n int) int { return 1 }
-- broken/a.go --\npackage broken\nfunc Get(n int) int { return missing }",
    );
    let run = prepared.run(&[
        suite("types", prepared.source_driver("lot.One", "return Two(n)"), "a | n=0 | 1"),
        suite("syntax", prepared.source_driver("lot.One", "return One(n"), "a | n=0 | 1"),
        suite("sound", prepared.driver("lot.One"), "a | n=0 | 1"),
        suite("", prepared.driver("broken.Get"), "a | n=0 | 1"),
    ]);
    expect![[r#"
        TestOne_Types/a did not build: undefined: Two
        TestOne_Syntax/a did not build: missing ',' before newline in argument list
        TestOne_Sound/a agrees
        TestGet/a did not build: broken/a.go:2:30: undefined: missing
    "#]]
    .assert_eq(&verdicts(&run));
    let tests = run.files.iter().flat_map(|file| file.text.lines()).filter(|line| line.starts_with("func "));
    assert_eq!(tests.collect_vec(), ["func TestOne_Sound(t *testing.T) {"]);
}

#[test]
fn existing_tests_take_part_unless_they_are_in_the_way() {
    let package = |name: &str, main: &str| {
        format!(
            "-- {name}/a.go --\npackage {name}\nvar ready bool\nfunc Ready() bool {{ return ready }}
-- {name}/a_test.go --\npackage {name}\nimport \"testing\"\nfunc TestMain(m *testing.M) {{ {main} }}\n"
        )
    };
    let packages = [("helps", "ready = true; m.Run()"), ("skips", ""), ("stale", "gone()"), ("dies", "")];
    let fixture = packages.iter().map(|(name, main)| package(name, main)).join("");
    let mut prepared =
        Prepared::new(&(fixture + "-- dies/b.go --\npackage dies\nimport \"os\"\nfunc init() { os.Exit(0) }"));
    let suites = packages.map(|(name, _)| suite(name, prepared.driver(&format!("{name}.Ready")), "a | | true"));
    expect![[r#"
        TestReady_Helps/a agrees
        TestReady_Skips/a disagrees: a_prd_test.go:19: Ready() = false, want true
        TestReady_Stale/a disagrees: a_prd_test.go:19: Ready() = false, want true
        TestReady_Dies/a did not run: the test never started: the process exited with status 0
    "#]]
    .assert_eq(&verdicts(&prepared.run(&suites)));
}
