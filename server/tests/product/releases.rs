//! Marks, the strength check and sign-off: what a product manager relies on.

use std::fs;

use reqwest::Method;
use serde_json::json;

use crate::harness::*;

#[test]
fn a_mark_stands_in_for_tests_and_hides_no_failure() {
    let server = Server::start();
    let project = server.checked_project(fixture("repo"));
    let doors =
        |text: &str| ok(server.upload(&project, &[("doors.md", format!("# Doors\n\nFR-9: {text}").as_bytes())]));
    let mark = |id: &str, mark, note| {
        server.submit(&project, &[("action", "mark-requirement"), ("id", id), ("mark", mark), ("note", note)]).status()
    };
    let failing = server.id(&project, "requirements", "30 minutes or less");
    mark(&failing, "verified by hand", "Tried at the station");
    assert_eq!(server.coverage(&project, &failing)["status"], "failing");
    mark(&failing, "not in this release", "");
    assert_eq!(server.coverage(&project, &failing)["status"], "not_in_release");
    assert_has(&server.page(&format!("{project}/findings")), "Waived");
    mark(&failing, "", "");
    assert_eq!(server.coverage(&project, &failing)["status"], "failing");

    doors("The door must close softly at night.");
    assert_eq!([mark("FR-9", "verified by hand", " "), mark("FR-9", "verified by hand", "Heard it")], [422, 303]);
    let coverage = server.coverage(&project, "FR-9");
    assert_eq!((&coverage["status"], &coverage["reason"]), (&json!("verified_by_hand"), &json!("Heard it")));
    doors("The door must close silently at night.");
    assert_eq!(server.coverage(&project, "FR-9")["status"], "awaiting_review");
}

#[test]
fn a_strength_check_says_whose_tests_notice_each_change() {
    let server = Server::start();
    let project = server.checked_project(fixture("repo"));
    ok(server.api(Method::POST, &format!("{project}/runs")).json(&json!({ "strength": true })));
    server.wait_for(&project, 2, "finished");
    let report = server.get(&format!("{project}/runs/2/report"));
    let noticed_by = |line: &str| {
        let mut mutants = report["mutants"].as_array().unwrap().iter();
        mutants.find(|it| it["after"] == line).unwrap_or_else(|| panic!("{line}: {}", report["mutants"]))["noticed_by"]
            .clone()
    };
    let [medium, bag] = ["Medium", "25 kg"].map(|words| server.id(&project, "requirements", words));
    assert_eq!(noticed_by("return 601"), json!([medium]));
    assert_eq!(noticed_by("if weightKg >= 25 {"), json!([bag]));
    // This one mends the bug, and a case that already fails notices nothing.
    assert_eq!(noticed_by("if delay > 30*time.Minute {"), json!([]));
    assert_eq!(server.coverage(&project, &bag)["strength"], json!({ "noticed": 2, "tried": 2 }));
    assert_eq!(report["findings"], server.get(&format!("{project}/runs/1/report"))["findings"]);
}

#[test]
fn a_release_is_frozen_and_compared_with_the_one_before() {
    let server = Server::start();
    let repository = repository_with(server.folder.path(), "delay >=", "delay >=");
    for step in [&["init"][..], &["add", "."], &["commit", "-m", "First"]] {
        git(&repository, step);
    }
    let sign = |name, note, seen| [("action", "sign-off"), ("name", name), ("note", note), ("seen", seen)];
    assert_has(&server.refusal(&server.analysed_project(), &sign("1.0", "", "")), "no run has checked");
    let project = server.checked_project(&repository);
    assert_has(&server.refusal(&project, &sign("1.0", "", "")), "say in the note why");
    assert_has(&server.refusal(&project, &sign("1.0", "Late fees are off", "0.0")), "changed while you were reading");
    server.act(&project, &sign("1.0", "Late fees are off", ""));
    assert_has(&server.refusal(&project, &sign("1.0", "Again", "")), "signed already");
    let download = |path: &str| server.api(Method::GET, &format!("{project}/{path}")).send().unwrap().bytes().unwrap();
    let first = download("releases/1/downloads/reqif");

    repository_with(server.folder.path(), "delay >=", "delay >");
    let revised =
        PRD.replace("A bag that weighs more than 25 kg must be rejected.", "A door must close =softly & <5 N.");
    ok(server.upload(&project, &[("prd.md", revised.as_bytes())]));
    server.wait_for(&project, 2, "finished");
    server.act(&project, &sign("1.1", "", ""));
    assert_eq!(download("releases/1/downloads/reqif"), first);
    let page = server.page(&format!("{project}/releases/2?only=changed"));
    for words in
        ["Was failing.", "Removed", "New", "was revision 1", "-modified", "Findings that have gone", "3 requirements"]
    {
        assert_has(&page, words);
    }
    assert!(!page.contains("Medium"));

    // Proviso's own readers take both files back.
    for (format, words) in [("reqif", "Late collection"), ("xlsx", "Was failing.")] {
        let file = server.folder.path().join(format!("release.{format}"));
        fs::write(&file, download(&format!("releases/2/downloads/{format}"))).unwrap();
        let (text, _) = exits(0, proviso().arg("read").arg(file));
        assert_has(&text, words);
        assert_has(&text.replace('\\', ""), "close =softly & <5 N");
        assert_eq!(text.contains("25 kg"), format == "xlsx", "only the workbook lists what was removed");
    }
}
