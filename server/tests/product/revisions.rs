//! Revisions, previews and followed paths, on a project whose every item a person has approved.

use std::fs;

use reqwest::Method;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::*;

struct Reviewed {
    server: Server,
    project: String,
}

const LISTS: [(&str, &str); 5] = [
    ("requirements", "requirement"),
    ("functionalities", "functionality"),
    ("rules", "rule"),
    ("bindings", "binding"),
    ("scenarios", "scenario"),
];

impl Reviewed {
    fn new() -> Self {
        let server = Server::start();
        let project = server.analysed_project();
        ok(server.connect(&project, fixture("repo")));
        server.wait_for(&project, 1, "finished");
        let reviewed = Self { server, project };
        let knowledge = reviewed.knowledge();
        let approvals = LISTS.iter().flat_map(|(list, kind)| {
            let items = knowledge[list].as_array().unwrap().iter();
            items.map(move |it| json!({"edit": "decide", "item": {"kind": kind, "id": it["id"]}, "state": "approved"}))
        });
        ok(reviewed.server.edit(&reviewed.project, approvals.collect()));
        reviewed
    }

    fn knowledge(&self) -> Value {
        self.server.get(&format!("{}/knowledge", self.project))
    }

    /// The kind and name of each item that needs another look, once a run has seen the revision too.
    fn reopened_by(&self, name: &str, text: &str) -> Vec<String> {
        ok(self.server.upload(&self.project, &[(name, text.as_bytes())]));
        let last = self.server.get(&format!("{}/runs", self.project))[0]["number"].as_u64().unwrap();
        self.server.wait_for(&self.project, last as u32, "finished");
        let knowledge = self.knowledge();
        let stale = LISTS.iter().flat_map(|(list, kind)| {
            let items = knowledge[list]
                .as_array()
                .unwrap()
                .iter()
                .filter(|it| it["review"]["state"] != "approved" || it["review"]["stale"].is_string());
            items.map(move |it| {
                format!(
                    "{kind} {}",
                    it["name"]
                        .as_str()
                        .or(it["text"][0].as_str())
                        .or(it["quote"].as_str())
                        .unwrap()
                        .trim_start_matches("rule ")
                )
            })
        });
        stale.collect()
    }

    fn preview(&self, text: &str) -> Value {
        ok(self.server.api(Method::POST, &format!("{}/impact", self.project)).json(&json!({ "text": text })))
    }
}

#[test]
fn one_new_figure_reopens_one_rule_and_its_own_test() {
    let reopened = Reviewed::new().reopened_by("prd.md", &PRD.replace("$6", "$7"));
    assert_eq!(reopened, ["rule Daily price", "scenario Daily price, when locker size is medium"]);
}

#[test]
fn a_change_log_entry_reopens_a_rule_that_a_person_wrote() {
    let project = Reviewed::new();
    let rule = &project.knowledge()["rules"][1];
    let lines = rule["text"].as_array().unwrap().iter().map(|line| line.as_str().unwrap());
    let text = Vec::from_iter(lines).join("\n").replace("rule Late", "rule Our late");
    ok(project.server.edit(
        &project.project,
        json!([
            {"edit": "write_rule", "id": rule["id"], "text": text},
            {"edit": "decide", "item": {"kind": "rule", "id": rule["id"]}, "state": "approved"},
        ]),
    ));
    let entry = "The late fee rises from $5 to $8.";
    let reopened = project.reopened_by("prd.md", &format!("{PRD}\n## Change log\n\n- {entry}\n"));
    assert_eq!(
        reopened,
        [&format!("requirement {entry}"), "rule Our late fee", "scenario Our late fee, when delay > 30 minutes"]
    );

    let document = project.server.get(&format!("{}/documents", project.project))[0]["id"].clone();
    let changes = project.server.get(&format!(
        "{}/documents/{}/revisions/2/changes",
        project.project,
        document.as_str().unwrap()
    ));
    assert_eq!(
        (&changes["superseded"][0][1]["quote"], &changes["impact"][0]["fate"]),
        (&json!(entry), &json!("reopened"))
    );
}

#[test]
fn another_format_with_moved_and_reflowed_text_reopens_nothing() {
    let project = Reviewed::new();
    let page = "<h1>Lockers, second edition</h1><h2>1. Weight limit</h2><p>A bag that weighs\nmore than 25&nbsp;kg must be rejected.\
        <h2>2. Daily price</h2><p>The daily price depends on the size of the locker.</p>\
        <table><tr><th>Locker size<th>Daily price<tr><td>Small<td>$4<tr><td>Medium<td>$6<tr><td>Large<td>$9</table>\
        <h2>3. Late collection</h2><ul><li>If the delay is more than 30 minutes, the late fee is $5.\
        <li>If the delay is 30 minutes or less, the late fee is $0.</ul>";
    assert_eq!(project.reopened_by("PRD v2.html", page), [""; 0]);
    let documents = project.server.get(&format!("{}/documents", project.project));
    assert_eq!((documents.as_array().unwrap().len(), &documents[0]["revisions"][0]["number"]), (1, &json!(2)));
    assert_has(&project.server.page(&format!("{}/findings", project.project)), "PRD v2.html, paragraph");
}

#[test]
fn a_preview_names_the_rule_its_test_and_its_function_and_stores_nothing() {
    let project = Reviewed::new();
    let before = project.knowledge();
    for proposal in
        ["A bag that weighs more than 20 kg must be rejected.", "The weight limit for a bag drops from 25 kg to 20 kg."]
    {
        let impact = project.preview(proposal)["impact"].clone();
        let [rule] = &impact.as_array().unwrap()[..] else { panic!("{impact}") };
        assert_eq!(rule["fate"], "rewritten");
        assert_has(rule["example"].as_str().unwrap(), "from accepted to rejected");
        assert!(rule["functions"][0].is_string() && rule["tests"][0]["name"].is_string(), "{rule}");
    }
    assert_eq!(project.preview("Medium | $7")["impact"][0]["tests"].as_array().unwrap().len(), 1);
    assert_eq!(
        project.preview("~~A bag that weighs more than 25 kg must be rejected.~~")["impact"][0]["fate"],
        "removed"
    );
    assert_eq!(project.knowledge(), before);
}

#[test]
fn two_documents_that_disagree_are_quoted_side_by_side() {
    let server = Server::start();
    let project = server.analysed_project();
    ok(server.upload(
        &project,
        &[("rules.csv", b"ID;Requirement\nW-1;A bag that weighs more than 20 kg must be rejected.\n")],
    ));
    let page = server.page(&format!("{project}/documents"));
    for part in ["Where documents disagree", "more than 25 kg", "more than 20 kg", "rules.csv, cell B2"] {
        assert_has(&page, part);
    }
}

#[test]
fn a_picture_is_stored_shown_and_listed_as_unread() {
    let server = Server::start();
    let project = server.create_project();
    let (text, png) =
        (format!("{PRD}\n![Hall](hall.png) ![Far](https://example.com/a.png)"), b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
    let documents = ok(server.upload(&project, &[("prd.md", text.as_bytes()), ("hall.png", png)]));
    assert_has(&refused(server.upload(&project, &[("prd.pdf", b"%PDF-1.4 and no more")]), 422), "prd.pdf is damaged");
    let mut server = server;
    server.kill();
    server.start_again();

    let page = server.page(&format!("{project}/documents/{}", documents[0]["id"].as_str().unwrap()));
    assert!(page.contains("Unread figures") && !page.contains("example.com"));
    let address = page.rsplit_once("<img src=\"").unwrap().1.split('"').next().unwrap();
    assert_eq!(server.request(Method::GET, address).send().unwrap().bytes().unwrap(), png[..]);
}

#[test]
fn a_followed_folder_gives_revisions_and_keeps_them_when_a_file_breaks() {
    let (server, folder) = (Server::start(), TempDir::new().unwrap());
    let (project, repository) = (server.create_project(), repository_with(folder.path(), "", ""));
    let write = |name: &str, text: &str| fs::write(repository.join("docs").join(name), text).unwrap();
    fs::create_dir(repository.join("docs")).unwrap();
    write("prd.md", PRD);
    write("thanks.md", "Thanks to everyone.");
    write("keys.md", "A key must be returned within 2 days.");
    let (id, paths) = (ok(server.connect(&project, &repository))["id"].clone(), format!("{project}/followed-paths"));
    let follow = |path: &str| server.api(Method::POST, &paths).json(&json!({ "repository": id, "path": path }));
    assert_has(&refused(follow("../"), 422), "leads out of the repository");
    ok(follow("docs"));
    server.wait_for(&project, 1, "finished");
    let revisions_after_run = |number| {
        ok(server.api(Method::POST, &format!("{project}/runs")));
        server.wait_for(&project, number, "finished");
        let documents = server.get(&format!("{project}/documents"));
        Vec::from_iter(
            documents
                .as_array()
                .unwrap()
                .iter()
                .map(|it| format!("{} {}", it["name"].as_str().unwrap(), it["revisions"][0]["number"])),
        )
    };
    assert_eq!(revisions_after_run(2), ["keys.md 1", "prd.md 1"]);

    write("prd.md", &PRD.replace("$9", "$10"));
    fs::remove_file(repository.join("docs/keys.md")).unwrap();
    assert_eq!(revisions_after_run(3), ["prd.md 2"]);

    write("prd.md", "\0");
    assert_eq!(revisions_after_run(4), ["prd.md 2"]);
    assert_eq!(server.get(&paths)[0]["problem"], "prd.md is a binary file, not text");
}
