use std::os::unix::fs::symlink;

use expect_test::{Expect, expect};
use proviso_domain::Monitor;
use proviso_languages::{Codebase, LanguageError, Repositories};
use tempfile::TempDir;

use crate::fixture::{prepare, repository, setup};

fn check(root: &TempDir, expected: Expect) {
    let said = prepare(root).map_or_else(|error| error.to_string(), |bench| bench.summary());
    let installed = regex::Regex::new(r"Go 1\.\d\d\b\S*").unwrap();
    expected.assert_eq(&installed.replace(&said.replace(root.path().to_str().unwrap(), "REPO"), "Go N"));
}

const GOOD: &str = "-- lot/a.go --\npackage lot\n";

#[test]
fn an_existing_test_is_run() {
    let with_test = |body| {
        repository(&format!(
            "{GOOD}-- lot/a_test.go --\npackage lot_test\nimport \"testing\"\nfunc TestGate(t *testing.T) {{ {body} }}"
        ))
    };
    check(&with_test(""), expect!["Go N built the package; the existing test TestGate passes"]);
    check(&with_test("t.Fail()"), expect!["Go N built the package; the existing test TestGate fails"]);
}

#[test]
fn a_repository_that_does_not_build_is_refused_unless_part_of_it_does() {
    let broken = "-- bad/a.go --\npackage bad\nvar x int = \"one\"\n";
    check(
        &repository(broken),
        expect![[r#"
        the repository does not build:
        bad/a.go:2:13: cannot use "one" (untyped string constant) as int value in variable declaration"#]],
    );
    check(
        &repository(&format!("{broken}{GOOD}")),
        expect!["Go N built 1 of 2 packages; there is no existing test to run"],
    );
}

#[test]
fn what_cannot_be_prepared_says_why() {
    check(&repository(""), expect!["REPO holds no Go code to check, apart from tests and generated files"]);
    check(
        &repository(&format!("{GOOD}-- go.mod --\ngo 1.20")),
        expect!["REPO/go.mod is not valid: it has no `module` line"],
    );
    check(
        &repository(&format!("{GOOD}-- go.mod --\nmodule a\ngo 1.999")),
        expect!["the repository needs Go 1.999, but Go N is installed: put a newer one on PATH"],
    );
    let absent = "-- go.mod --\nmodule a\ngo 1.20\nrequire example.test/b v1.0.0\nreplace example.test/b => ./absent";
    let error = prepare(&repository(&format!("{GOOD}{absent}"))).err().unwrap();
    assert!(matches!(&error, LanguageError::Dependencies(message) if message.contains("absent")), "{error}");
}

#[test]
fn links_are_followed_only_within_the_repository() {
    let root = repository(
        "-- a.go --\npackage town\nvar _, _ = inside, outside\n-- inside.txt --\npackage town\nvar inside int",
    );
    let other = repository("-- outside.go --\npackage town\nvar outside int");
    symlink("inside.txt", root.path().join("inside.go")).unwrap();
    symlink(other.path().join("outside.go"), root.path().join("outside.go")).unwrap();
    check(
        &root,
        expect![[r#"
        the repository does not build:
        ./a.go:2:20: undefined: outside"#]],
    );
}

#[test]
fn a_cancelled_run_stops() {
    let (root, monitor) = (repository(GOOD), Monitor::silent());
    monitor.cancel();
    let prepared = Codebase::read(&Repositories::at(&root)).unwrap().prepare(&setup(), &monitor);
    assert!(matches!(prepared, Err(LanguageError::Cancelled)));
}

#[test]
fn a_missing_toolchain_is_named() {
    // PATH belongs to the whole process, so the test runs itself again in one that has none.
    if std::env::var_os("PATH").is_some_and(|path| !path.is_empty()) {
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        let output = again.arg("a_missing_toolchain_is_named").env("PATH", "").output().unwrap();
        return assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
    }
    let error = prepare(&repository(GOOD)).err().unwrap().to_string();
    assert!(error.contains("`go` is not on PATH"), "{error}");
}

#[test]
fn vendored_dependencies_need_no_download() {
    let root = repository(
        "-- go.mod --\nmodule a\ngo 1.20\nrequire example.test/b v1.0.0
-- a.go --\npackage a\nimport _ \"example.test/b\"
-- vendor/modules.txt --\n# example.test/b v1.0.0\n## explicit\nexample.test/b
-- vendor/example.test/b/b.go --\npackage b",
    );
    check(&root, expect!["Go N built the package; there is no existing test to run"]);
}
