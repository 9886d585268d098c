//! `proviso generalize` and `proviso tune`, and the same flow in the web app.

use std::fs;
use std::process::Command;

use proviso_fake_model::{Answer, Asked, FakeModel};
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::*;

const PROJECT: (&str, &str) = ("pyproject.toml", "[project]\nname = \"postage\"\nversion = \"1\"\n");
const CODE: &str = r#"import random
import time
from dataclasses import dataclass
from enum import Enum


class Speed(Enum):
    SLOW = 1
    FAST = 2


@dataclass
class Extra:
    is_waived: bool


def base(speed: Speed) -> int:
    return 9 if speed is Speed.FAST else 4


def postage(grams: int, speed: Speed, extras: list[Extra]) -> int:
    if grams > 2000:
        raise ValueError("too heavy")
    return base(speed) + sum(30 for extra in extras if not extra.is_waived)


def receipt(speed: Speed) -> dict:
    return {"price": base(speed), "at": time.time(), "number": random.randrange(10**9)}
"#;

fn with_tests(tests: &str) -> Scratch {
    let head = "import os\nimport unittest\n\nfrom postage import Speed, base, postage, receipt\n\n\n";
    let file = format!("{head}class Postage(unittest.TestCase):\n{tests}");
    Scratch::of(&[PROJECT, ("postage.py", CODE), ("tests/test_postage.py", &file)])
}

const LETTER: &str = "    def test_letter(self):\n        self.assertEqual(postage(20, Speed.SLOW, []), 4)\n";

/// Each case's settings, and what it expects.
fn cases(report: &Value) -> String {
    let cases = report["scenarios"].as_array().unwrap().iter().flat_map(|it| it["cases"].as_array().unwrap());
    let line = |it: &Value| format!("{} => {}\n", it["inputs"].as_str().unwrap(), it["expected"].as_str().unwrap());
    cases.map(line).collect()
}

fn with_model<'c>(command: &'c mut Command, model: &FakeModel) -> &'c mut Command {
    // A cache of its own, or a second run of this test would ask nothing.
    command.envs([("PROVISO_MODEL", model.url.replace([':', '/'], "-")), ("PROVISO_MODEL_URL", model.url.clone())])
}

#[test]
fn a_test_grows_to_its_functions_limits_in_every_language() {
    let go_test = "package lockers\n\nimport \"testing\"\n\nfunc TestLight(t *testing.T) {\n\t\
                   for _, kg := range []int{3, 4} {\n\t\tif err := CheckBag(kg); err != nil {\n\t\t\tt.Error(err)\n\t\t}\n\t}\n}\n";
    let scratch = Scratch::of(&[("lockers_test.go", go_test)]);
    let example = |name: &str| fixture("../../examples").join(name).join("repo");
    for (repository, wanted) in [
        (repository_with(scratch.0.path(), "", ""), "26 => refused with \"the bag is too heavy\""),
        (example("launderette"), "13 => "),
        (example("cinema"), "seat type box => result is 2200"),
        (example("plant-nursery"), "distance km 15 => result is 12"),
        (example("car-wash"), "height cm 229 => accepted"),
    ] {
        exits(0, &mut scratch.command_on(&repository, "generalize --mutants 6"));
        let report = scratch.report();
        assert_has(&cases(&report), wanted);
        let result = &report["templates"][0];
        assert!(result["noticed_after"].as_u64() > result["noticed_before"].as_u64(), "{result}");
        assert!(result["kept"].as_u64() < Some(9), "{result}");
    }
}

#[test]
fn an_empty_list_gets_an_item_whose_fields_vary_and_a_later_run_tests_the_same() {
    let scratch = with_tests(LETTER);
    exits(0, &mut scratch.command("generalize --mutants 8"));
    let first = cases(&scratch.report());
    assert_has(&first, "extras given => result is 34");
    assert_has(&first, "extras given, is waived True => result is 4");
    assert_has(&first, "speed FAST => result is 9");

    let knowledge = scratch.0.path().join("knowledge.json");
    fs::copy(scratch.out("knowledge.json"), &knowledge).unwrap();
    exits(0, scratch.command("check").arg("--knowledge").arg(knowledge));
    assert_eq!(cases(&scratch.report()), first);
}

#[test]
fn a_failing_or_flaky_test_is_named_and_one_without_assertions_grows_without_clocks_or_chance() {
    let scratch = with_tests(
        "    def test_wrong(self):\n        self.assertEqual(base(Speed.SLOW), 5)\n\n    \
         def test_moody(self):\n        was_there = os.path.exists(\"mark\")\n        open(\"mark\", \"w\").close()\n        \
         self.assertEqual(base(Speed.SLOW), 5 if was_there else 4)\n\n    \
         def test_receipt(self):\n        receipt(Speed.SLOW)\n",
    );
    let (said, _) = exits(0, &mut scratch.command("generalize --mutants 2"));
    assert_has(&said, "“test_wrong” in tests/test_postage.py was not grown, because it fails");
    assert_has(&said, "“test_moody” in tests/test_postage.py was not grown, because it is flaky");
    let tests = scratch.tests();
    assert_has(&tests, "[\"price\"], 9)");
    assert!(!tests.contains("[\"at\"]") && !tests.contains("[\"number\"]"), "{tests}");

    assert_has(&exits(2, &mut scratch.command("generalize --test test_nothing")).1, "there is no test “test_nothing”");
    assert_has(&exits(2, &mut scratch.command("generalize --mutants 0")).1, "must be from 1 to");
}

#[test]
fn a_linked_requirement_is_the_default_oracle_and_a_difference_is_a_finding() {
    let (scratch, example) = (Scratch::of(&[]), fixture("../../examples/plant-nursery"));
    exits(
        1,
        scratch.command_on(&example.join("repo"), "generalize --mutants 4").arg("--docs").arg(example.join("docs")),
    );
    let (report, knowledge) = (scratch.report(), read_json(scratch.out("knowledge.json")));
    let scenarios = knowledge["scenarios"].as_array().unwrap();
    let edge = scenarios.iter().find(|it| it["name"].as_str().unwrap().ends_with("distance km 15")).unwrap();
    let result = report["scenarios"].as_array().unwrap().iter().find(|it| it["scenario"] == edge["id"]).unwrap();
    assert!(edge["requirement"].is_string());
    assert_eq!((&result["verdict"], &result["candidates"][0]["title"]), (&json!("disagrees"), &json!("As documented")));
    assert_eq!(report["findings"].as_array().unwrap().len(), 1);
    assert!(!scratch.tests().contains("distance km 15"), "no test may pin what the document forbids");
}

fn template_with(setting: &str) -> Answer {
    Answer::text(json!({
        "definitions": [],
        "actions": ["Price a letter"],
        "points": [{"name": "speed", "step": 1, "text": "Speed.SLOW", "settings": [setting], "needs_point": "", "needs_setting": ""}],
        "instances": [{"name": "in a hurry", "settings": [{"point": "speed", "setting": setting}], "alternatives": ["result is 8"]}],
    }))
}

/// It asks for one definition in the exam, and first names a member that does not exist.
fn student(asked: &Asked) -> Answer {
    let (instructions, text) = (asked.message(0), asked.message(1));
    match text.lines().find(|line| line.contains(". self.assertEqual(") && line.ends_with(", 4)")) {
        _ if text.contains("<problems>") => template_with("Speed.FAST"),
        _ if instructions.contains("variation points") => template_with("Speed.QUICK"),
        Some(right) if text.contains("return 9 if") => Answer::text(
            json!({"choices": [right.split('.').next().unwrap().parse::<u8>().unwrap()], "definitions": []}),
        ),
        _ => Answer::text(json!({"choices": [0], "definitions": ["base"]})),
    }
}

#[test]
fn a_model_is_examined_writes_the_template_and_mends_it() {
    let (scratch, model) = (with_tests(LETTER), FakeModel::start(student));
    exits(0, with_model(&mut scratch.command("generalize --mutants 2"), &model));
    let report = scratch.report();
    assert_eq!(
        report["templates"][0]["exam"],
        json!({"questions": 1, "right": 1, "rounds": 2, "definitions": ["base"]})
    );
    assert_eq!(cases(&report), "in a hurry => result is 9\n");
    let candidates = report["scenarios"][0]["candidates"].as_array().unwrap();
    assert_eq!(
        (&candidates[0]["title"], &candidates[1]["example_expected"]),
        (&json!("As implemented"), &json!("result is 8"))
    );
    assert_has(model.take().last().unwrap().message(1), "in a hurry");
}

#[test]
fn tuning_stores_the_rules_of_the_epoch_that_does_best_on_templates_kept_apart() {
    const RULE: &str = "Vary every member of an enumeration.";
    let model = FakeModel::start(|asked| match (asked.message(0), asked.message(1)) {
        (_, text) if text.contains("<corrected>") => Answer::text(json!({"advice": ["It missed the enumeration."]})),
        (_, text) if text.contains("<advice>") => Answer::text(json!({"rules": [RULE]})),
        (_, text) if text.contains(RULE) => template_with("Speed.FAST"),
        _ => Answer::text(json!({"definitions": [], "actions": [], "points": [], "instances": []})),
    });
    let test = |name| format!("    def test_{name}(self):\n        self.assertEqual(base(Speed.SLOW), 4)\n\n");
    let scratch = with_tests(&["a", "b", "c"].map(test).concat());
    exits(0, &mut scratch.command("generalize --mutants 2"));
    let path = scratch.out("knowledge.json");
    let tune = || {
        let mut command = proviso();
        with_model(&mut command, &model).args(["tune", "--epochs", "2", "--knowledge"]).arg(&path);
        command.arg("--repo").arg(scratch.repo());
        command
    };
    assert_has(&exits(2, &mut tune()).1, "tuning needs 3 templates that a person has edited or approved");

    let mut knowledge = read_json(&path);
    knowledge["templates"].as_array_mut().unwrap().iter_mut().for_each(|it| it["review"]["state"] = json!("approved"));
    fs::write(&path, knowledge.to_string()).unwrap();
    let (said, _) = exits(0, &mut tune());
    assert_has(&said, "Learnt from 2 templates, and scored on 1 kept apart");
    assert_has(&said, "0.00\n    1       1.00    1.00  1.00  best");
    assert_eq!(read_json(&path)["variation_rules"], json!([RULE]));
}

#[test]
fn a_developer_edits_a_template_and_chooses_an_oracle_that_the_code_fails() {
    let (server, scratch) = (Server::start(), with_tests(LETTER));
    let project = server.create_project();
    ok(server.connect(&project, scratch.repo()));
    let grow = || server.act(&project, &[("action", "start-run"), ("generalize", "yes")]);
    assert_has(&server.page(&format!("{project}/templates")), "Grow the existing tests");
    grow();
    server.wait_for(&project, 1, "finished");

    let id = server.id(&project, "templates", "test_letter");
    let text = "call result = postage(«grams», Speed.SLOW, [])\nwatch result\npoint grams: 20\n  or 0\n\
                instance <b>nothing</b> to send\n  set grams: 0";
    let page = format!("{project}/templates/{id}");
    let (wrong, edit) =
        (text.replace("set grams", "set ounces"), |text| [("action", "edit-template"), ("id", &id), ("text", text)]);
    assert_has(&server.refusal(&page, &edit(&wrong)), "there is no point `ounces`");
    server.act(&page, &edit(text));
    grow();
    server.wait_for(&project, 2, "finished");
    assert_has(&server.page(&page), "&lt;b&gt;nothing&lt;/b&gt; to send");

    let scenario = server.id(&project, "scenarios", "to send");
    let choice = |outcome| json!([{"edit": "choose_oracle", "scenario": scenario, "oracle": {"kind": "custom", "outcome": outcome}}]);
    assert_has(&refused(server.edit(&project, choice("it should not")), 422), "is no outcome");
    ok(server.edit(&project, choice("refused")));
    ok(server.api(Method::POST, &format!("{project}/runs")));
    assert_eq!(server.wait_for(&project, 3, "finished")["summary"]["findings"], 1);
    assert_has(&server.page(&format!("{project}/oracles/{scenario}")), "As implemented");
}
