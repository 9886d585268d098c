use std::fs;
use std::path::Path;
use std::process::Command;

use expect_test::expect;
use proviso_domain::{Checked, Knowledge, Report, TestFile};
use proviso_reports::{OutError, patch, prepare_out, terminal, write_out};
use regex::Regex;
use serde_json::{Value, json};
use tempfile::tempdir;

/// A report with one finding of each kind, in which `@` follows every text that comes from users.
fn sample() -> Value {
    let test = json!({"file": "lot/meter_prd_test.go@", "name": "TestCharge/length=20_minutes@"});
    let case = |verdict| {
        json!({"test": test, "inputs": "length = 20 minutes@", "arguments": "minutes = 20@", "expected": "$0@",
            "actual": "$2@", "verdict": verdict})
    };
    let quote = "The first twenty minutes of a day are on us, for every driver, in every one of the town's car parks.@";
    let finding = json!({
        "id": "F-1@", "function": "lot.Charge", "title": "Charge bills a stay of 20 minutes@", "rule": "RU-1",
        "scenarios": [], "tests": [test], "case": case("disagrees"), "failing_cases": 2,
        "quotes": [{"requirement": "FR-3@", "text": quote, "document": "parking.md@", "line": 12}],
        "control": {"inputs": "length = 19 minutes@", "actual": "$0@"},
        "hint": "The boundary is on the wrong side.@", "doubt": "The input `permit` is unbound.@",
    });
    let source = "func Charge(minutes int) Cents {\n\treturn rate(minutes >= 20)@\n}";
    json!({
        "format": 1, "findings": [finding], "unconfirmed": [finding], "waived": [], "bindings": [], "links": [],
        "scenarios": [{"scenario": "S-1", "verdict": "disagrees", "oracle": {"kind": "documented"}, "candidates": [],
            "cases": (["disagrees", "agrees", "flaky", "disagrees"].map(case))}],
        "coverage": [{"requirement": "FR-3", "status": "failing", "reason": "", "cases": 4, "findings": []}],
        "functions": {"lot.Charge": {"file": "lot/meter.go@", "line": 9, "source": source}},
        "errors": [], "warnings": ["lot/old.go does not parse@\nat line 3@"],
    })
}

fn shown(report: &Value, suffix: &str) -> String {
    let report: Report = serde_json::from_str(&report.to_string().replace('@', suffix)).unwrap();
    Regex::new("\x1b\\[[0-9;]*m").unwrap().replace_all(&terminal(&report, &Knowledge::default()), "").into_owned()
}

fn checked(files: &[(&str, &str)]) -> Checked {
    let tests = files.iter().map(|&(path, text)| TestFile { path: path.into(), text: text.into() }).collect();
    Checked { knowledge: Knowledge::default(), report: Report::default(), tests }
}

fn read(folder: &Path, path: &str) -> Option<String> {
    fs::read_to_string(folder.join(path)).ok()
}

#[test]
fn a_finding_reads_like_a_compiler_error() {
    expect![[r#"
        finding[F-1]: Charge bills a stay of 20 minutes
            --> parking.md:12 (FR-3)
          12 | The first twenty minutes of a day are on us, for every driver, in every one of the town's car
             | parks.
             |
            --> lot/meter.go:9 (lot.Charge)
           9 | func Charge(minutes int) Cents {
          10 |     return rate(minutes >= 20)
          11 | }
             |
             = input:    length = 20 minutes (one of 2 failing cases)
             = in code:  minutes = 20
             = expected: $0
             = actual:   $2
             = control:  length = 19 minutes gives $0
             = hint:     The boundary is on the wrong side.
             = test:     TestCharge/length=20_minutes in lot/meter_prd_test.go

        unconfirmed[F-1]: Charge bills a stay of 20 minutes
            --> parking.md:12, lot.Charge
             = case:     length = 20 minutes: expected $0, got $2
             = doubt:    The input `permit` is unbound.

        warning: lot/old.go does not parse
             at line 3

        result: 1 finding (1 unconfirmed)
             = cases:    4 cases: 1 agreed, 2 disagreed, 1 flaky
             = coverage: 1 requirement: 1 failing
    "#]]
    .assert_eq(&shown(&sample(), ""));
}

#[test]
fn an_empty_run_says_why_and_what_to_do() {
    let untested = |reason| {
        json!({"requirement": "R", "status": "untested", "reason": reason, "next_step": "Write a rule.", "cases": 0,
            "findings": []})
    };
    let mut report = serde_json::to_value(Report::default()).unwrap();
    report["coverage"] =
        json!([untested("It has no figure."), untested("No rule covers it."), untested("No rule covers it.")]);
    expect![[r#"
        result: nothing could be checked
             = cases:    none
             = coverage: 3 requirements: 3 untested
             = why:      No rule covers it. (2 requirements)
             = next:     Write a rule.
             = why:      It has no figure. (1 requirement)
             = next:     Write a rule.
    "#]]
    .assert_eq(&shown(&report, ""));
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    let text = shown(&sample(), r"\u001b]0;title\u0007\r\u009b2J\u202e");
    assert!(text.contains("title"));
    assert_eq!(text.chars().find(|&it| it != '\n' && it.is_control() || it == '\u{202e}'), None);
}

#[test]
fn git_applies_the_patch_at_its_top_and_in_a_subfolder() {
    let files = [("lot/a_test.go", "one\n\n+two\n"), ("é \"x\"/b_test.go", "no line end")];
    let folder = tempdir().unwrap();
    assert!(Command::new("git").args(["init", "--quiet"]).current_dir(&folder).status().unwrap().success());
    for repo in [folder.path().to_owned(), folder.path().join("service")] {
        fs::create_dir_all(&repo).unwrap();
        fs::write(repo.join("tests.patch"), patch(&checked(&files).tests)).unwrap();
        assert!(Command::new("git").args(["apply", "tests.patch"]).current_dir(&repo).status().unwrap().success());
        assert_eq!(files.map(|(path, _)| read(&repo, path).unwrap()), files.map(|(_, text)| text));
    }
}

#[test]
fn a_run_replaces_its_own_tests_and_no_others() {
    let folder = tempdir().unwrap();
    let out = folder.path();
    write_out(out, &checked(&[("old/a_test.go", "1"), ("lot/b_test.go", "1")]), "{}").unwrap();
    fs::write(out.join("tests/lot/mine.go"), "mine").unwrap();
    write_out(out, &checked(&[("lot/b_test.go", "2")]), "{}").unwrap();
    assert!(!out.join("tests/old").exists());

    assert!(matches!(write_out(out, &checked(&[("lot/mine.go", "3")]), "{}"), Err(OutError::InTheWay(_))));
    assert!(matches!(write_out(out, &checked(&[("../up.go", "3")]), "{}"), Err(OutError::Escapes(_))));
    assert_eq!(["tests/lot/b_test.go", "tests/lot/mine.go"].map(|path| read(out, path).unwrap()), ["2", "mine"]);
}

#[test]
fn an_unusable_folder_is_refused_before_the_run() {
    let folder = tempdir().unwrap();
    let (repository, out) = (folder.path(), folder.path().join("out"));
    assert!(matches!(prepare_out(&repository.join("."), repository), Err(OutError::IsRepository(_))));

    fs::create_dir(&out).unwrap();
    fs::write(out.join("report.json"), "another tool's").unwrap();
    assert!(matches!(prepare_out(&out.join("report.json"), repository), Err(OutError::Io(..))));
    assert!(matches!(prepare_out(&out, repository), Err(OutError::InTheWay(_))));

    fs::remove_file(out.join("report.json")).unwrap();
    write_out(&out, &checked(&[("a_test.go", "1")]), "{}").unwrap();
    prepare_out(&out, repository).unwrap();
    fs::write(out.join("tests/a_test.go"), "edited").unwrap();
    assert!(matches!(prepare_out(&out, repository), Err(OutError::InTheWay(_))));
}
