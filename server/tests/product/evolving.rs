//! `proviso evolve`, and the same as an option of a run.

use std::fs;
use std::process::Command;

use proviso_fake_model::{Answer, FakeModel};
use serde_json::{Value, json};

use crate::harness::*;

const PACKAGE: (&str, &str) =
    ("package.json", r#"{"name": "shed", "type": "module", "scripts": {"test": "node --test"}}"#);
const PROJECT: (&str, &str) = ("pyproject.toml", "[project]\nname = \"shed\"\nversion = \"1\"\n");
const SHELF_JS: &str = r#"export class Shelf {
  #boxes = new Map();

  put(label, weight) {
    if (weight > 750) throw new RangeError("too heavy");
    this.#boxes.set(label, weight);
  }

  take(label) {
    if (!this.#boxes.has(label)) return "absent";
    if (this.#boxes.size >= 3 && this.#boxes.get(label) * 2 === 622) return "wobbly";
    return "taken";
  }
}
"#;
const SHELF_PY: &str = r#"class Shelf:
    def __init__(self) -> None:
        self._boxes: dict[str, int] = {}

    def put(self, label: str, *, weight: int) -> None:
        if weight > 750:
            raise ValueError("too heavy")
        self._boxes[label] = weight

    def take(self, label: str) -> str:
        if label not in self._boxes:
            return "absent"
        if len(self._boxes) >= 3 and self._boxes[label] * 2 == 622:
            return "wobbly"
        return "taken"
"#;
/// No distance leads to the one text that opens it.
const SAFE: &str = r#"import { createHash } from "node:crypto";

export class Safe {
  constructor(dial) {
    this.turns = [dial.start];
  }

  turn(read) {
    this.turns.push(read());
    return this;
  }

  open({ key }) {
    const digest = createHash("md5").update(this.turns.join("") + key).digest("hex");
    return digest.startsWith("DIGEST") ? "open" : "shut";
  }
}
"#;
const DIAL: &str = "export class Dial {\n  constructor(start) {\n    this.start = start;\n  }\n}\n";
const SAFE_TEST: &str = r#"import assert from "node:assert";
import { beforeEach, describe, it } from "node:test";
import { Dial } from "../lib/dial.js";
import { Safe } from "../lib/safe.js";

describe("a safe", () => {
  let safe;
  beforeEach(() => {
    safe = new Safe(new Dial("The quick "));
  });

  it("opens", () => {
    for (const word of ["brown ", "fox "]) safe.turn(() => word);
    assert.equal(safe.turn(() => "jumps over ").open({ key: "the lazy dog" }), "open");
  });
});
"#;

fn safe() -> Scratch {
    Scratch::of(&[PACKAGE, ("lib/safe.js", &SAFE.replace("DIGEST", "9e107d9d372b")), ("lib/dial.js", DIAL)])
}

fn descriptions(branches: &Value) -> Vec<&str> {
    branches.as_array().unwrap().iter().map(|it| it["description"].as_str().unwrap()).collect()
}

#[test]
fn a_sequence_is_found_again_from_its_seed_and_its_tests_notice_a_change() {
    let runners = [&["node", "--test"][..], &["python3", "-m", "unittest", "discover", "-s", "tests"]];
    let some_test = ("tests/test_nothing.py", "import unittest\n");
    for (files, runner) in [vec![("lib/shelf.js", SHELF_JS), PACKAGE], vec![("shelf.py", SHELF_PY), PROJECT, some_test]]
        .iter()
        .zip(runners)
    {
        let scratch = Scratch::of(files);
        let search = || {
            exits(0, &mut scratch.command("evolve --evaluations 20000 --seed 3"));
            scratch.tests()
        };
        let tests = search();
        assert_eq!(descriptions(&scratch.report()["evolved"][0]["uncovered"]), [""; 0]);
        assert_has(&tests, "311)");
        assert_has(&tests, "\"wobbly\"");
        assert!(tests.lines().count() < 160, "{tests}");
        assert_eq!(search(), tests);

        git(&scratch.repo(), &["apply", scratch.out("tests.patch").to_str().unwrap()]);
        let run = |code| exits(code, Command::new(runner[0]).args(&runner[1..]).current_dir(scratch.repo()));
        run(0);
        scratch.write(files[0].0, &files[0].1.replace("weight > 750", "weight >= 750"));
        run(1);
    }
}

#[test]
fn the_worker_outlives_what_the_code_does_and_no_state_is_carried_over() {
    let js = r#"let calls = 0;
export function count() {
  return ++calls > 200 ? "leaked" : "fresh";
}
export function act(mode) {
  if (mode === 4101) for (;;);
  if (mode === 4102) process.exit(3);
  if (mode === 4103) for (const all = []; ; ) all.push(new Array(1e7).fill(1));
  if (mode === 4104) Promise.reject(new Error("nobody waits for this"));
  if (mode === 4105) return new Promise(() => {});
  return mode === 4106 ? `${Date.now()} ${Math.random()}` : "calm";
}
"#;
    let python = r#"import os
import random
import time

CALLS = []


def count() -> str:
    CALLS.append(1)
    return "leaked" if len(CALLS) > 200 else "fresh"


def act(mode: int) -> str:
    while mode == 4101:
        pass
    if mode == 4102:
        os._exit(3)
    if mode == 4103:
        return "x" * 10**13
    return f"{time.time()} {random.random()}" if mode == 4106 else "calm"
"#;
    for files in [[PACKAGE, ("lib/wild.js", js)], [PROJECT, ("wild.py", python)]] {
        let scratch = Scratch::of(&files);
        exits(0, &mut scratch.command("evolve --evaluations 400"));
        let (tests, report) = (scratch.tests(), scratch.report());
        assert!(tests.contains("\"calm\"") && tests.contains("\"fresh\""), "{tests}");
        assert!(
            ["leaked", "act(4101)", "act(4102)", "act(4104)", " 0."].iter().all(|it| !tests.contains(it)),
            "{tests}"
        );
        assert_has(&descriptions(&report["evolved"][0]["uncovered"]).concat(), "> 200` is true");
    }
}

#[test]
fn a_seed_keeps_its_coverage_through_hooks_chains_callbacks_and_loops() {
    let scratch = safe();
    scratch.write("test/safe.test.js", SAFE_TEST);
    let missed = |options: &str| {
        exits(0, &mut scratch.command(&format!("evolve --file lib/safe.js --evaluations 200{options}")));
        descriptions(&scratch.report()["evolved"][0]["uncovered"]).len()
    };
    assert_eq!([missed(" --without-own-tests"), missed("")], [1, 0]);
    assert_has(&scratch.tests(), "\"open\"");
}

#[test]
fn a_model_writes_reflects_and_refines_seeds() {
    let model = FakeModel::start(|asked| match asked.message(1) {
        text if text.contains("<feedback>") => Answer::text(json!({ "tests": SAFE_TEST })),
        text if text.contains("<tests>") => Answer::text(json!({"feedback": ["Nothing opens it."]})),
        _ => Answer::text(json!({"tests": "it('does not parse', ("})),
    });
    let scratch = safe();
    scratch.write("test/other.test.js", "import { it } from \"node:test\";\nit(\"runs\", () => {});\n");
    let mut command = scratch.command("evolve --file lib/safe.js --evaluations 200");
    command.envs([("PROVISO_MODEL", model.url.replace([':', '/'], "-")), ("PROVISO_MODEL_URL", model.url.clone())]);
    exits(0, &mut command);
    let result = &scratch.report()["evolved"][0];
    assert_eq!((&result["seeds"], &result["covered"]), (&json!(1), &result["branches"]));
    let asked = model.take();
    assert_eq!(asked.len(), 3);
    assert_has(asked[2].message(1), "Nothing opens it.");
}

#[test]
fn a_case_that_breaks_a_rule_is_a_finding_and_its_branch_is_undocumented() {
    let code = "export function deliveryFee(distanceKm) {\n  if (distanceKm * 2 === 146) return 0;\n  return distanceKm <= 15 ? 4 : 12;\n}\n";
    let (scratch, docs) =
        (Scratch::of(&[PACKAGE, ("lib/delivery.js", code)]), fixture("../../examples/plant-nursery/docs"));
    exits(0, scratch.command("check").arg("--docs").arg(&docs));
    exits(1, scratch.command("evolve --evaluations 500").arg("--docs").arg(&docs));
    let report = scratch.report();
    assert_has(report["findings"][0]["case"]["inputs"].as_str().unwrap(), "73 km");
    assert_eq!(descriptions(&report["evolved"][0]["undocumented"]), ["`distanceKm * 2 === 146` is true"]);

    // The case stays with its scenario, so a plain check proves it from then on.
    let knowledge = scratch.0.path().join("knowledge.json");
    fs::copy(scratch.out("knowledge.json"), &knowledge).unwrap();
    exits(1, scratch.command("check").arg("--knowledge").arg(knowledge));
}

#[test]
fn what_cannot_be_searched_is_refused_or_named() {
    let scratch = Scratch::of(&[
        PACKAGE,
        ("lib/shelf.js", SHELF_JS),
        ("lib/bad.js", "throw new Error(\"no disk\");\nexport function f() {}\n"),
    ]);
    assert_has(
        &exits(2, &mut scratch.command("evolve --file src")).1,
        "“src” has no JavaScript, TypeScript or Python function",
    );
    assert_has(&exits(2, &mut scratch.command("evolve --seconds 0")).1, "must be from 1 to 3600");
    assert_has(&exits(2, &mut scratch.command_on(&fixture("repo"), "evolve")).1, "the repository has no JavaScript");
    assert_has(
        &exits(0, &mut scratch.command("evolve --evaluations 100")).0,
        "lib/bad.js was not searched, because it does not load",
    );
}

#[test]
fn a_run_with_the_option_shows_what_it_reached() {
    let (server, scratch) = (Server::start(), safe());
    let project = server.create_project();
    ok(server.connect(&project, scratch.repo()));
    let form = |seconds| {
        [
            ("action", "start-run"),
            ("id", "options"),
            ("evolve", "yes"),
            ("files", "lib/safe.js"),
            ("seconds", seconds),
            ("seed", "4"),
        ]
    };
    assert_has(&server.refusal(&format!("{project}/runs"), &form("0")), "must be from 1 to 3600");
    server.act(&format!("{project}/runs"), &form("1"));
    server.wait_for(&project, 1, "finished");
    let page = server.page(&format!("{project}/runs/1"));
    assert_has(&page, "with seed 4");
    assert_has(&page, "Not reached (");
}
