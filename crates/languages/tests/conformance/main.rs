//! One set of scenarios, on every adapter, with the real toolchains and the real sandbox.
//!
//! Each fixture is the same small library under the same names, so the very same call plans drive them all.

mod scenarios;

use std::fs;
use std::path::Path;

use proviso_domain::{CodeIndex, Monitor};
use proviso_languages::{Bench, Codebase, Repositories, Setup};
use proviso_sandbox::Isolation;
use tempfile::TempDir;

pub struct Library {
    pub index: CodeIndex,
    pub bench: Box<dyn Bench>,
    folder: TempDir,
}

impl Library {
    /// A fixture is files, each after a line `-- path`. A later one replaces an earlier of the same path.
    fn of(fixtures: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        for (path, text) in
            fixtures.iter().flat_map(|it| it.split("-- ").skip(1)).map(|file| file.split_once('\n').unwrap())
        {
            let path = folder.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let isolation = match std::env::var("PROVISO_SANDBOX").as_deref() {
            Ok("landlock") => Isolation::Landlock,
            Ok("podman") => Isolation::Podman,
            Ok("docker") => Isolation::Docker,
            _ => Isolation::Sandboxed,
        };
        let setup = Setup { cache_dir: Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"), isolation };
        let (mut code, bench) = Codebase::read(&Repositories::at(&folder))
            .and_then(|codebase| codebase.prepare(&setup, &Monitor::new(|event| println!("{event:?}"))))
            .unwrap_or_else(|error| panic!("{error}"));
        Self { index: code.parts.remove(0), bench, folder }
    }
}

/// `file` is where the tests of `fine` belong, and `words` something that only this kind of test would say.
#[track_caller]
fn conforms(fixtures: &[&str], file: &str, words: &str) {
    let mut library = Library::of(fixtures);
    assert!(library.bench.is_proven(), "{}", library.bench.summary());
    scenarios::the_index_has_what_a_function_uses(&library);
    let files = scenarios::every_case_gets_its_verdict(&mut library);
    let written = files
        .iter()
        .find(|it| it.path == file)
        .unwrap_or_else(|| panic!("{:?}", Vec::from_iter(files.iter().map(|it| &it.path))));
    assert!(written.text.contains(words), "{}", written.text);
    assert!(!library.folder.path().join(file).exists());
    scenarios::a_rewritten_constant_reaches_the_probe(&mut library);
}

const PYTHON: &str = include_str!("python.txt");
const JAVASCRIPT: &str = include_str!("javascript.txt");
const JAVA: &str = include_str!("java.txt");

#[test]
fn go() {
    conforms(&[include_str!("go.txt")], "library_prd_test.go", "t.Run(");
}

#[test]
fn python_with_pytest_in_a_src_layout() {
    let tests = "-- pyproject.toml\n[project]\nname = \"library\"\nversion = \"1\"\ndependencies = [\"six\"]\n\
        -- tests/test_library.py\nimport six\nfrom library.desk import fine\n\ndef test_it():\n    assert six.PY3 and fine\n";
    conforms(
        &[&PYTHON.replace("-- library", "-- src/library"), tests],
        "tests/test_library_desk_prd.py",
        "\n    assert drive_",
    );
}

#[test]
fn python_with_unittest_in_a_flat_layout() {
    let tests = "-- tests/test_library.py\nimport unittest\n\nclass T(unittest.TestCase):\n    def test_it(self):\n        self.assertTrue(self)\n";
    conforms(&[PYTHON, tests], "tests/test_library_desk_prd.py", "self.assertEqual(");
}

#[test]
fn python_with_its_own_commands() {
    let project = r##"-- proviso.toml
[python]
install = "pip install six pytest"
generate = "echo 'READY = True' > library/made.py"
test = "RUN_BY=script python -m pytest"
format = "echo '# Formatted'; cat"
-- pyproject.toml
[tool.pytest.ini_options]
-- tests/test_library.py
import os, six
from library.made import READY

def test_it():
    assert six.PY3 and READY and os.environ["RUN_BY"] == "script"
"##;
    conforms(&[PYTHON, project], "tests/test_library_desk_prd.py", "# Formatted\n");
}

#[test]
fn typescript_with_vitest_in_a_workspace_with_a_path_alias() {
    conforms(&[include_str!("typescript.txt")], "packages/library/src/desk.prd.test.ts", "from \"vitest\"");
}

#[test]
fn commonjs_with_jest() {
    let tests = r#"-- package.json
{"scripts": {"test": "jest"}, "devDependencies": {"jest": "29.7.0"}}
-- __tests__/desk.test.js
test("it", () => expect(require("../lib/desk").fine).toBeDefined());
"#;
    conforms(&[JAVASCRIPT, tests], "__tests__/desk.prd.test.js", "require(\"../lib/desk.js\")");
}

#[test]
fn es_modules_with_mocha() {
    let tests = r#"-- package.json
{"type": "module", "scripts": {"test": "mocha"}, "devDependencies": {"mocha": "10.8.2"}}
-- test/desk.spec.js
import "../lib/desk.js";
it("loads", () => {});
"#;
    conforms(
        &[&JAVASCRIPT.replace("module.exports =", "export"), tests],
        "test/desk.prd.spec.js",
        "import assert from",
    );
}

#[test]
fn commonjs_with_nodes_own_runner() {
    let tests = "-- package.json\n{}\n-- test/desk.test.js\nrequire(\"node:test\")(\"loads\", () => require(\"../lib/desk\"));\n";
    conforms(&[JAVASCRIPT, tests], "test/desk.prd.test.js", "require(\"node:test\")");
}

#[test]
fn java_with_junit_5_in_two_maven_modules() {
    conforms(&[JAVA, include_str!("maven.txt")], "desk/src/test/java/library/LibraryPrdTest.java", "org.junit.jupiter");
}

#[test]
fn java_with_junit_4_in_two_gradle_projects() {
    let java = JAVA.replace("jupiter.api.Test", "Test");
    conforms(
        &[&java, include_str!("gradle.txt")],
        "desk/src/test/java/library/LibraryPrdTest.java",
        "import org.junit.Test;",
    );
}

#[test]
fn go_in_a_workspace_of_two_modules() {
    let library =
        include_str!("go.txt").replace("-- ", "-- desk/").replace("import (", "import (\n\t_ \"example.com/shared\"");
    let rest = "-- go.work\ngo 1.22\n\nuse (\n\t./desk\n\t./shared\n)\n-- shared/go.mod\nmodule example.com/shared\n-- shared/a.go\npackage shared\n";
    conforms(&[&library, rest], "desk/library_prd_test.go", "t.Run(");
}
