//! Working on many items at once, long lists, fixtures, and handing a finding over.

use std::fs;
use std::process::Command;

use reqwest::Method;

use crate::harness::*;

/// Each sentence is a passage, so it takes two parts of a document, and ten pages of a list.
fn long_project(server: &Server) -> String {
    let project = server.create_project();
    let sentence =
        |number| format!("FR-{number}: Door {number} must be {}.", if number % 2 == 0 { "red" } else { "blue" });
    let sentences = Vec::from_iter((1..=460).map(sentence)).join("\n\n");
    ok(server.upload(&project, &[("doors.md", format!("# Doors\n\n{sentences}").as_bytes())]));
    project
}

#[test]
fn a_filter_stays_in_the_address_and_a_bulk_edit_takes_all_that_it_finds() {
    let server = Server::start();
    let project = long_project(&server);
    let path = format!("{project}/requirements?page=2&q=blue");
    let page = server.page(&path);
    assert!(page.contains("51–100 of 230") && page.contains("Door 101 must") && !page.contains("Door 99 must"));

    let all = [("action", "bulk"), ("kind", "requirement"), ("intent", "approved"), ("all", "yes")];
    assert_eq!(server.submit(&path, &all).headers()["location"], format!("{path}&done=bulk"));
    assert_has(&server.page(&format!("{project}/requirements?state=approved&q=blue")), "230 requirements");
    assert_has(&server.page(&format!("{project}/requirements?state=approved&q=red")), "No requirement fits");
    assert_has(&server.page(&format!("{project}/history")), "approved 230 requirements");
    assert_has(&server.refusal(&path, &all[..3]), "tick at least one");
}

#[test]
fn a_quote_leads_to_the_part_of_a_long_document_that_holds_it() {
    let server = Server::start();
    let project = long_project(&server);
    let page = server.page(&format!("{project}/requirements/FR-450"));
    let link = after(page.split_once("<figcaption>").unwrap().1, "href=\"");
    assert!(link.ends_with("?page=2#at-FR-450"), "{link}");
    let [first, second] = [link.replace("page=2", "page=1"), link.into()].map(|link| server.page(&link));
    for number in 1..=460 {
        let anchor = format!("id=\"at-FR-{number}\"");
        assert_ne!(first.contains(&anchor), second.contains(&anchor), "{anchor}");
    }
    assert_has(&second, "id=\"at-FR-450\"");
}

#[test]
fn a_moved_requirement_stays_moved_and_a_duplicate_goes_once_settled() {
    let server = Server::start();
    let project = server.analysed_project();
    let (large, weight) =
        (server.id(&project, "requirements", "Large"), server.id(&project, "functionalities", "Weight"));
    server.act(&project, &[("action", "bulk"), ("intent", "move"), ("item", &large), ("into", &weight)]);
    let other = "# Bags\n\nFR-1: Any bag that weighs more than 25 kg must be rejected.\n\n\
                 FR-2: A bag that weighs less than 25 kg must be rejected.\n\nFR-3: A box that weighs more than 25 kg must be rejected.";
    ok(server.upload(&project, &[("rules.md", other.as_bytes())]));
    assert_eq!(server.id(&project, "functionalities", &large), weight);

    let duplicates = format!("{project}/duplicates");
    let page = server.page(&duplicates);
    assert!(page.contains("1 likely duplicate<") && page.contains("Any bag"), "{page}");
    server.act(&duplicates, &[("action", "bulk"), ("kind", "requirement"), ("intent", "rejected"), ("item", "FR-1")]);
    assert_has(&server.page(&duplicates), "No duplicates");
}

#[test]
fn a_fixture_changes_every_driver_that_uses_it_or_none() {
    let server = Server::start();
    let project = server.checked_project(fixture("repo"));
    let binding = server.id(&project, "bindings", "CheckBag");
    let page = format!("{project}/bindings/{binding}");
    let write = |steps| [("action", "write-fixture"), ("id", "lockers"), ("steps", steps)];
    let shown = server.page(&page);
    let field = |name: &str| {
        let element = shown.split_once(&format!("<textarea name=\"{name}\"")).unwrap().1;
        element.split_once('>').unwrap().1.split_once("</textarea>").unwrap().0.replace("&gt;", ">")
    };
    let (lines, driver) = (field("text"), &*field("driver").replace("CheckBag(", "use fixture\nCheckBag(strap + "));
    let edit = [("action", "edit-binding"), ("id", &binding), ("text", &lines), ("driver", driver)];
    assert_has(&server.refusal(&page, &edit), "its package has none");
    server.act(&page, &write("let strap = 0\r\nlet spare = 1"));
    server.act(&page, &edit);
    assert_has(&server.page(&page), "use fixture\nCheckBag(strap + ");

    assert_has(&server.refusal(&page, &write("let belt = 2")), "lockers.CheckBag would break");
    assert_has(&server.refusal(&page, &write("")), "lockers.CheckBag would break");
    server.act(&page, &write("let strap = 2"));
    ok(server.api(Method::POST, &format!("{project}/runs")));
    assert_eq!(server.wait_for(&project, 2, "finished")["summary"]["findings"], 2);
}

#[test]
fn a_findings_command_runs_its_one_test() {
    let server = Server::start();
    let repository = repository_with(&server.folder.path().join("it's here"), "delay >=", "delay >=");
    let project = server.checked_project(repository.parent().unwrap());
    let patch = server.page(&format!("/api/v1{project}/runs/1/tests.patch"));
    fs::write(server.folder.path().join("tests.patch"), patch).unwrap();
    git(repository.parent().unwrap(), &["init"]);
    git(repository.parent().unwrap(), &["apply", "../tests.patch"]);

    let finding = server.get(&format!("{project}/runs/1/report"))["findings"][0].clone();
    let command = finding["command"].as_str().unwrap();
    let (said, _) =
        exits(1, Command::new("sh").args(["-c", &format!("{command} -v")]).current_dir(repository.parent().unwrap()));
    assert_has(&said, &format!("--- FAIL: {}", finding["tests"][0]["name"].as_str().unwrap()));
    assert_eq!(said.matches("=== RUN").count(), 2, "{said}");
    let page = server.page(&format!("{project}/findings"));
    assert_has(page.split_once("id=\"ticket\"").unwrap().1, "- **Actual:** `$5");
}
