//! Knowledge by hand: sheets, trials, and a driver's text through the API.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::*;

const PRD: &str = "# Lockers\n\nThe desk closes at night.\n\n## Late collection\n
FR-1: If the delay is more than 30 minutes, the late fee is $5.\n
FR-2: If the delay is 30 minutes or less, the late fee is $0.\n
FR-3: A bag that weighs more than 25 kg must be rejected.\n";

const SHEET: &str = "# A block may stand before the rule that it needs.
bind Fee to pay to LateFee
  wait -> minutes
  output -> result * 100

  driver(minutes: int, isRushed: bool) observes int
  observe LateFee(minutes * 1min)

reject engine rules

rule Fee to pay
  inputs  wait: duration in minutes
  output  fee: money in $
  a: when wait > 30 minutes then fee = $5  # FR-1
  b: when wait <= 30 minutes then fee = $0  # FR-2
";

struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("prd.md"), PRD).unwrap();
        Self(folder)
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = proviso();
        command.current_dir(&self.0).args(arguments).args(["--knowledge", "k.json", "--repo"]).arg(fixture("repo"));
        command
    }

    fn write(&self, sheet: &str) -> Command {
        fs::write(self.0.path().join("a.sheet"), sheet).unwrap();
        self.command(&["write", "--docs", "prd.md", "a.sheet"])
    }

    fn file(&self) -> String {
        fs::read_to_string(self.0.path().join("k.json")).unwrap()
    }
}

#[test]
fn a_sheet_is_written_tried_and_checked_and_writing_it_again_changes_nothing() {
    let desk = Desk::new();
    assert_has(&exits(0, &mut desk.write(SHEET)).0, "binding of Fee to pay to lockers.LateFee");
    let first = desk.file();
    assert_has(&first, "\"observe LateFee(minutes * 1min)\"");
    let as_saved_elsewhere = format!("\u{feff}{}", SHEET.replace('\n', "\r\n"));
    assert_has(&exits(0, &mut desk.write(&as_saved_elsewhere)).0, "k.json is unchanged");
    assert_has(&exits(0, &mut desk.write(&SHEET.replace('\n', "\r"))).0, "rule Fee to pay");
    assert_eq!(desk.file(), first);

    let tried = exits(0, &mut desk.command(&["try"])).0;
    assert_has(&tried, "wait = 30 minutes\n    with isRushed = false, minutes = 30\n    observed $5");
    assert!(!tried.contains("expect"), "{tried}");

    exits(1, &mut desk.command(&["check", "--docs", "prd.md", "--out", "out"]));
    let checked: Value = serde_json::from_slice(&fs::read(desk.0.path().join("out/knowledge.json")).unwrap()).unwrap();
    assert_eq!(checked["bindings"].as_array().unwrap().len(), 1, "the engine's rules are set aside");
    assert_eq!(checked["bindings"][0]["review"]["stale"], Value::Null);

    exits(0, &mut desk.write(&SHEET.replace("$5", "$6")));
    assert_eq!(desk.file().matches("rule Fee to pay").count(), 1);
    assert_has(&desk.file(), "fee = $6");
}

#[test]
fn every_mistake_is_placed_in_its_sheet_and_nothing_is_written() {
    let desk = Desk::new();
    exits(0, &mut desk.write(SHEET));
    let before = desk.file();
    for (from, to, message) in [
        ("LateFee(minutes", "LateFees(minutes", "a.sheet:7: there is no name `LateFees`"),
        ("wait -> minutes", "wait -> hours", "a.sheet:3: the driver has no parameter `hours`"),
        ("when wait <=", "when delay <=", "a.sheet:15: "),
        ("FR-2", "FR-9", "a.sheet:11: there is no requirement `FR-9`"),
        ("bind Fee to pay", "bind Fees", "a.sheet:2: no rule is called `Fees`; did you mean"),
        ("to LateFee", "to Fee", "a.sheet:2: `Fee` names no single function"),
        ("  output -> result", "output -> result", "a.sheet:4: a block starts at the margin"),
        ("reject engine rules", "reject all", "a.sheet:9: after `reject` comes `engine rules`"),
    ] {
        let stderr = exits(2, &mut desk.write(&SHEET.replace("$5", "$7").replace(from, to))).1;
        assert_has(&stderr, message);
        assert_has(&stderr, "because of 1 mistake:");
    }
    assert_has(&exits(2, &mut desk.write(&SHEET.repeat(2))).1, "a.sheet:26: rule Fee to pay is written twice");
    let two = SHEET.replace("to LateFee", "to Fee").replace("engine rules", "all");
    assert_has(&exits(2, &mut desk.write(&two)).1, "because of 2 mistakes:");
    assert_has(&exits(2, &mut desk.write("")).1, "this sheet has no `rule`");
    assert_eq!(desk.file(), before);
}

#[test]
fn a_draft_is_a_sheet_and_a_trial_shows_what_does_not_build() {
    let desk = Desk::new();
    let rule = &SHEET[SHEET.find("rule Fee").unwrap()..];
    let draft = exits(0, desk.write(rule).args(["--draft", "Fee to pay", "--to", "LateFee"])).0;
    assert_has(&draft, "  driver(delay: duration) observes int\n  observe LateFee(delay)");
    assert!(!desk.0.path().join("k.json").exists());

    let broken = draft.replace("observe LateFee(delay)", "source\n  return nope");
    let added = "requirement in prd.md\n  The desk closes\n  at night.\n";
    let sheet = format!("{rule}{added}{broken}");
    assert_has(&exits(0, &mut desk.write(&sheet)).0, ": The desk closes at night.");
    assert_has(&exits(0, &mut desk.write(&sheet)).0, "is unchanged");
    assert_has(&exits(2, &mut desk.command(&["try", "--rule", "Fee to pay"])).0, "line 1: undefined: nope");

    exits(0, &mut desk.write("reject binding of Fee to pay to LateFee"));
    assert_has(&exits(2, &mut desk.command(&["try"])).1, "there is no binding to try");
}

#[test]
fn the_api_edits_a_driver_as_text_and_a_new_parameter_gets_a_default() {
    let desk = Desk::new();
    exits(0, &mut desk.write(SHEET));
    let server = Server::start();
    let project = server.create_project();
    ok(server.upload(&project, &[("prd.md", PRD.as_bytes())]));
    ok(server.connect(&project, fixture("repo")));
    let knowledge = ok(server.api(reqwest::Method::PUT, &format!("{project}/knowledge")).body(desk.file()));
    let id = knowledge["bindings"][0]["id"].as_str().unwrap();
    let edit = |driver: &str| {
        let text = "wait -> minutes\ndefault isRushed = false\noutput -> result * 100";
        server.edit(&project, json!([{ "edit": "edit_binding", "id": id, "text": text, "driver": driver }]))
    };

    let driver = "driver(minutes: int, size: Size) observes int\nobserve LateFee(minutes * 1min) + DailyPrice(size)";
    assert_has(&refused(edit(&driver.replace("(size)", "(minutes)")), 422), "line 2, column 46: expected Size");
    let binding = &ok(edit(driver))["bindings"][0];
    assert_eq!(binding["defaults"], json!({ "minutes": { "number": "1" }, "size": { "member": "Small" } }));
    assert_has(&server.page(&format!("{project}/bindings/{id}")), "driver(minutes: int, size: lockers.Size)");
}

#[test]
fn drivers_share_a_set_up_and_its_mistakes_point_at_the_line_that_uses_it() {
    let sheet = SHEET.replace("  observe LateFee(minutes * 1min)", "  use clock\n  observe LateFee(minutes * unit)");
    let desk = Desk::new();
    let setup = "setup clock\n  let unit = 1min\n  let spare = 2h\n\nreject requirement FR-3\n";
    assert!(desk.write(&format!("{sheet}\n{setup}")).output().unwrap().status.success());
    let knowledge: Value = serde_json::from_slice(&fs::read(desk.0.path().join("k.json")).unwrap()).unwrap();
    let steps = json!(["let unit = 1min", "let spare = 2h", "let _ = spare", "observe LateFee(minutes * unit)"]);
    assert_eq!(knowledge["bindings"][0]["driver"]["body"]["plan"], steps);
    assert_eq!(knowledge["requirements"].as_array().unwrap().last().unwrap()["review"]["state"], "rejected");
    let tried = String::from_utf8(desk.command(&["try"]).output().unwrap().stdout).unwrap();
    assert!(tried.ends_with("1 driver: 1 called, 0 with one result only, 0 with unbound words\n"), "{tried}");

    let refused = desk.write(&format!("{sheet}\nsetup clock\n  let unit = nothing\n")).output().unwrap();
    let message = String::from_utf8(refused.stderr).unwrap();
    assert!(message.contains("a.sheet:7: ") && message.contains("let unit = nothing"), "{message}");
}
