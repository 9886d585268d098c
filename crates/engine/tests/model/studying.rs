use proviso_domain::{Decision, Edit};

use super::*;

fn suspecting(suspicion: serde_json::Value) -> Option<Answer> {
    say(json!({"suspicions": [suspicion]}))
}

#[test]
fn a_suspicion_adds_inputs_and_the_rule_says_what_to_expect() {
    let mut project = Project::with(|step, _| {
        let suspicion = json!({
            "function": "Fine", "reason": "It forgives day 41.", "situation": "Very late",
            "rule": "Late fine", "inputs": "days = 41", "expected": "$0"
        });
        (step == Step::Suspicions).then(|| suspecting(suspicion))?
    });
    project.write("library.go", &CODE.replace("days >= graceDays", "days > graceDays && days != 41"));
    let checked = project.run();
    assert_eq!(findings(&checked), [BOTH_BUGS[0], "library.Fine: days = 41"]);
    let found = checked.report.findings.iter().find(|it| it.case.inputs == "days = 41").unwrap();
    assert_has(&found.case.expected, "$2");
    assert_has(found.hint.as_ref().unwrap(), "It forgives day 41.");
    assert_eq!(findings(&project.run_with(&Aides::default())), findings(&checked));
}

#[test]
fn a_situation_that_fits_no_rule_gets_its_expectation_from_a_call_that_sees_no_code() {
    let mut project = Project::with(|step, asked| match step {
        Step::Rules => say(json!({"rules": [{"section": number(asked, "tasks", "Fines"), "text": FINE}]})),
        Step::Suspicions => suspecting(json!({
            "function": "Desk.Lend", "reason": "Move is never undone.", "situation": "The loan cannot be saved."
        })),
        Step::Situations => say(json!({"rules": [{"section": 1, "text": DEPOSIT}]})),
        _ => None,
    });
    assert_eq!(findings(&project.run()), BOTH_BUGS);
    let asked = &project.asked(Step::Situations)[0];
    assert_has(inside(asked, "tasks"), "The loan cannot be saved.");
    assert!(!asked.message(1).contains("Move"));
}

#[test]
fn a_repair_is_told_the_error_and_cannot_touch_what_is_expected() {
    let mut project = Project::with(|step, asked| match step {
        Step::Bindings => {
            say(bindings(asked, "rules", "driver(days: int) observes int\nsource\nreturn fine(days)", DEPOSIT_DRIVER))
        }
        Step::Repair => {
            let mut reply = bindings(asked, "drivers", FINE_DRIVER, "");
            reply["rules"] = json!([{"section": 1, "text": FINE.replace("days > 3", "days >= 3")}]);
            say(reply)
        }
        _ => None,
    });
    project.read();
    let rules = project.knowledge.rules.clone();
    assert_eq!(findings(&project.run()), BOTH_BUGS);
    assert_eq!(project.knowledge.rules, rules);
    let [asked] = &project.asked(Step::Repair)[..] else { panic!("one repair is enough") };
    assert_has(asked.message(1), "undefined: fine");
    assert!(!asked.message(1).contains("$2") && !asked.message(1).contains("FR-1"));
}

#[test]
fn a_driver_that_never_builds_is_given_up_after_three_repairs_and_shown_with_its_errors() {
    const BROKEN: &str = "driver(days: int) observes int\nobserve Penalty(days)";
    let mut project = Project::with(|step, asked| match step {
        Step::Bindings => say(bindings(asked, "rules", BROKEN, DEPOSIT_DRIVER)),
        Step::Repair => say(bindings(asked, "drivers", BROKEN, "")),
        _ => None,
    });
    let checked = project.run();
    assert_eq!(project.asked(Step::Repair).len(), 3);
    assert_eq!(findings(&checked), BOTH_BUGS[..1]);
    assert_has(&checked.report.warnings.join("\n"), "Penalty");
    assert_has(project.run_with(&Aides::default()).report.links[0].obstacle.as_ref().unwrap(), "Penalty");
}

#[test]
fn the_agents_tools_see_the_source_and_nothing_beside_it() {
    let calls = [
        ("view", json!({"path": "library.go", "line": 3}), "3 const graceDays = 3"),
        ("view", json!({"path": "secret.env"}), "no source file"),
        ("view", json!({"path": "../../etc/passwd"}), "no source file"),
        ("search", json!({"pattern": "hunter2|Move\\(1"}), "library.go:24: d.wallet.Move(1000)"),
        ("constants", json!({"name": "Fine"}), "graceDays = 3"),
        ("variable_types", json!({"name": "Desk.Lend"}), "wallet Wallet"),
        ("call_chain", json!({"name": "Fine"}), "func Fine(days int) int"),
        ("signature", json!({"name": "Lend"}), "(library.go:23)"),
        ("struct", json!({"name": "Desk"}), "library.Desk.Lend"),
        ("shell", json!({"command": "cat *.env; grep -c func library.go; touch new"}), "Read-only file system"),
    ];
    let script = calls.clone();
    let mut project = Project::with(move |step, asked| {
        let (tool, arguments, _) = script.get(asked.body["messages"].as_array()?.len() / 2 - 1)?;
        (step == Step::Bindings).then(|| Answer::call(tool, arguments.to_string()))
    });
    project.write("secret.env", "PASSWORD=hunter2");
    assert_eq!(findings(&project.run()), BOTH_BUGS);
    let last = project.asked(Step::Bindings).pop().unwrap();
    for (at, (_, _, wanted)) in calls.iter().enumerate() {
        assert_has(last.message(2 * at + 3), wanted);
    }
    assert!(!last.body.to_string().contains("PASSWORD"));
}

#[test]
fn a_driver_may_reuse_the_fakes_of_the_repositorys_tests() {
    const DRIVER: &str = "driver(saveFails: bool) observes int\nsource
w := &purse{}
_ = Desk{store: shelf{full: saveFails}, wallet: w}.Lend(\"a\")
return w.cents";
    let mut project = Project::with(|step, asked| {
        (step == Step::Bindings).then(|| say(bindings(asked, "rules", FINE_DRIVER, DRIVER)))?
    });
    let fakes = "package library

import \"errors\"

type purse struct{ cents int }

func (p *purse) Move(cents int) { p.cents += cents }

type shelf struct{ full bool }

func (s shelf) Save(string) error {
	if s.full {
		return errors.New(\"full\")
	}
	return nil
}
";
    project.write("fakes_test.go", fakes);
    assert_eq!(findings(&project.run()), BOTH_BUGS);
    assert_has(inside(&project.asked(Step::Bindings)[0], "in_the_repositorys_tests"), "type purse struct");
}

#[test]
fn conventions_and_intended_findings_are_applied_to_later_runs() {
    let mut project = Project::with(|step, asked| {
        let renamed = FINE.replace("Late fine", "Late fine anew");
        (step == Step::Rules && asked.message(1).contains("team_conventions"))
            .then(|| say(rules(asked, &renamed, DEPOSIT)))?
    });
    let first = project.run();
    let finding = first.report.findings.iter().find(|it| it.case.inputs == "days = 3").unwrap().id.clone();
    let decision = Some(Decision::Intended { reason: "The day of return counts.".into() });
    let conventions = vec!["Stores never lose a write.".into()];
    for edit in [Edit::Triage { finding, decision }, Edit::WriteConventions { conventions }] {
        proviso_engine::apply(&mut project.knowledge, &project.documents, edit).unwrap();
    }
    project.model.take();

    let second = project.run();
    assert_has(&project.model_rules().join("\n"), "Late fine anew");
    assert_eq!((findings(&second), second.report.waived.len()), (vec![BOTH_BUGS[0].to_owned()], 1));
    let review = &project.asked(Step::Suspicions)[0];
    assert_has(inside(review, "team_conventions"), "Stores never lose a write.");
    assert_has(inside(review, "accepted_as_intended"), "The day of return counts.");
}

#[test]
fn two_faults_under_one_sentence_are_two_findings_that_are_triaged_apart() {
    const RULE: &str = "rule Late fine
inputs days: number, shelf: open | rare | new | other
output fine: money in $
a: when days > 3 then fine = $2 # FR-1
b: when days <= 3 then fine = $0 # FR-2";
    const DRIVER: &str = "driver(days: int, shelf: text) observes int\nobserve Fine(days, shelf)";
    let mut project = Project::with(|step, asked| match step {
        Step::Rules => say(json!({"rules": [{"section": number(asked, "tasks", "Fines"), "text": RULE}]})),
        Step::Suspicions => suspecting(json!({
            "function": "Fine", "situation": "", "rule": "Late fine", "inputs": "days = 9, shelf = new"
        })),
        Step::Bindings => say(bindings(asked, "rules", DRIVER, "")),
        _ => None,
    });
    let code = CODE.replace("Fine(days int)", "Fine(days int, shelf string)");
    project.write("library.go", &code.replace(">= graceDays", r#"> graceDays && shelf != "rare" && shelf != "new""#));
    let checked = project.run();
    let [suspected, other] =
        [true, false].map(|is| checked.report.findings.iter().find(|it| it.suspect.is_some() == is).unwrap());
    assert_eq!((checked.report.findings.len(), suspected.case.inputs.as_str()), (2, "days = 9, shelf = new"));
    assert_has(&other.case.inputs, "shelf = rare");

    let decision = Some(Decision::Intended { reason: "Rare books are never fined.".into() });
    proviso_engine::apply(
        &mut project.knowledge,
        &project.documents,
        Edit::Triage { finding: other.id.clone(), decision },
    )
    .unwrap();
    assert_eq!(findings(&project.run()), ["library.Fine: days = 9, shelf = new"]);
}

#[test]
fn tests_use_the_assertion_library_that_the_package_uses() {
    // A stand-in with testify's signature, so that the test needs no download.
    const ASSERT: &str = "package assert

import \"testing\"

func Equalf(t *testing.T, want, got any, format string, operands ...any) bool {
	if want != got {
		t.Errorf(format, operands...)
	}
	return want == got
}
";
    let mut project = Project::new();
    fs::create_dir_all(project.repository.path().join("testify/assert")).unwrap();
    let replaced = "require github.com/stretchr/testify v1.9.0\n\nreplace github.com/stretchr/testify => ./testify";
    project.write("go.mod", &format!("module example.com/library\n\ngo 1.22\n\n{replaced}\n"));
    project.write("testify/go.mod", "module github.com/stretchr/testify\n\ngo 1.22\n");
    project.write("testify/assert/assert.go", ASSERT);
    project.write("own_test.go", "package library\n\nimport _ \"github.com/stretchr/testify/assert\"\n");
    let checked = project.run();
    assert_eq!(findings(&checked), BOTH_BUGS);
    assert_has(&checked.tests[0].text, "assert.Equalf(t, tt.want, got, ");
}

#[test]
fn the_engines_rule_on_a_sentence_that_the_model_passed_over_fails_no_build() {
    let mut project = Project::with(|step, asked| {
        let only_deposits = json!({"rules": [{"section": 1, "text": DEPOSIT}]});
        (step == Step::Rules && inside(asked, "tasks").contains("Desk")).then(|| say(only_deposits))?
    });
    let fines =
        "If the delay is more than 3 days, the fine must be $2. If the delay is 3 days or less, the fine must be $0.";
    project.upload(&format!("# Library\n\n## Desk\n\n{fines}\n{}", PRD.split_once("## Deposits").unwrap().1));
    let checked = project.run();
    assert_eq!(findings(&checked), BOTH_BUGS[..1]);
    assert_has(checked.report.unconfirmed[0].doubt.as_ref().unwrap(), "none from this sentence");
}
