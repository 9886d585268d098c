use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::*;

fn rename(functionality: &Value, name: &str) -> Value {
    json!({ "edit": "edit_functionality", "id": functionality["id"], "name": name, "intent": "Why", "workflow": [] })
}

#[test]
fn every_error_has_one_form() {
    let server = Server::start();
    let create = || server.api(Method::POST, "/projects");
    assert_has(&refused(create().json(&json!({ "name": " " })), 422), "needs a name");
    assert_has(&refused(create().json(&json!({})), 422), "missing field `name`");
    refused(create().header("content-type", "application/json").body("{"), 400);
    refused(create().body("name"), 415);
    refused(server.api(Method::DELETE, "/projects"), 405);
    refused(server.api(Method::GET, "/nothing"), 404);
    assert_has(&refused(server.api(Method::GET, "/projects/none"), 404), "no such project");
    refused(server.api(Method::GET, "/projects/none/runs/first"), 400);
}

#[test]
fn a_bad_upload_is_refused_by_name_and_changes_nothing() {
    let server = Server::start();
    let project = server.analysed_project();
    let state = || (server.get(&project), server.get(&format!("{project}/knowledge")));
    let before = state();

    let revised = PRD.replace("$9", "$10");
    let chatter = b"# Notes\n\n## Background\n\nThanks to everyone for coming.\n";
    for bad in [("empty.md", &b" \n"[..]), ("binary.md", b"\x89PNG\r\n\x1a\n\0\0\0\r"), ("notes.md", chatter)] {
        assert_has(&refused(server.upload(&project, &[("prd.md", revised.as_bytes()), bad]), 422), bad.0);
    }
    assert_has(&refused(server.upload(&project, &[("prd.md", chatter)]), 422), "prd.md");
    assert_has(
        &refused(server.upload(&project, &[("huge.md", &vec![b'a'; 6 << 20])]), 422),
        "huge.md is past the limit of 5 MiB",
    );
    assert_has(&refused(server.upload(&project, &[("huge.pdf", &vec![0; 257 << 20])]), 413), "256 MiB");
    assert_eq!(state(), before);
}

#[test]
fn a_revision_keeps_edits_and_the_original_bytes_and_says_what_changed() {
    let server = Server::start();
    let project = server.analysed_project();
    let knowledge = server.get(&format!("{project}/knowledge"));
    ok(server.edit(&project, json!([rename(&knowledge["functionalities"][0], "Prices")])));

    let unchanged = ok(server.upload(&project, &[("prd.md", PRD.as_bytes())]));
    assert_eq!(unchanged[0]["revisions"].as_array().unwrap().len(), 1);
    let revised = PRD.replace("25 kg", "30 kg").replace('\n', "\r\n");
    let documents = ok(server.upload(&project, &[("prd.md", revised.as_bytes())]));

    let revision = format!("{project}/documents/{}/revisions/2", documents[0]["id"].as_str().unwrap());
    assert_eq!(server.api(Method::GET, &revision).send().unwrap().text().unwrap(), revised);
    let changes = server.get(&format!("{revision}/changes"));
    assert_has(changes["changed"][0][0]["quote"].as_str().unwrap(), "25 kg");
    assert_has(changes["changed"][0][1]["quote"].as_str().unwrap(), "30 kg");
    assert_has(&server.get(&format!("{project}/knowledge"))["functionalities"].to_string(), "\"Prices\"");
}

#[test]
fn removing_a_document_removes_what_the_engine_took_from_it() {
    let server = Server::start();
    let project = server.analysed_project();
    let document = format!("{project}/documents/{}", server.get(&project)["documents"][0]["id"].as_str().unwrap());
    refused(server.api(Method::DELETE, &document.replace(&project, &server.create_project())), 404);

    ok(server.api(Method::DELETE, &document));
    assert_eq!(server.get(&project)["documents"], json!([]));
    assert_eq!(server.get(&format!("{project}/knowledge"))["rules"], json!([]));
}

#[test]
fn a_list_of_edits_is_applied_whole_or_not_at_all() {
    let server = Server::start();
    let project = server.analysed_project();
    let before = server.get(&format!("{project}/knowledge"));
    let broken = json!({ "edit": "write_rule", "id": before["rules"][0]["id"], "text": "when whenever" });
    refused(server.edit(&project, json!([rename(&before["functionalities"][0], "Prices"), broken])), 422);
    assert_eq!(server.get(&format!("{project}/knowledge")), before);
}

#[test]
fn simultaneous_edits_all_land() {
    let server = Server::start();
    let project = server.analysed_project();
    let before = server.get(&format!("{project}/knowledge"));
    std::thread::scope(|scope| {
        for requirement in before["requirements"].as_array().unwrap() {
            let item = json!({ "kind": "requirement", "id": requirement["id"] });
            let request = server.edit(&project, json!([{ "edit": "decide", "item": item, "state": "approved" }]));
            scope.spawn(|| ok(request));
        }
    });
    let after = server.get(&format!("{project}/knowledge"));
    let states = Vec::from_iter(after["requirements"].as_array().unwrap().iter().map(|it| &it["review"]["state"]));
    assert!(states.len() > 3 && states.iter().all(|state| *state == "approved"), "{states:?}");
}

#[test]
fn the_knowledge_file_moves_between_projects_and_a_bad_one_changes_nothing() {
    let server = Server::start();
    let (first, second) = (server.analysed_project(), server.analysed_project());
    let untouched = server.get(&format!("{second}/knowledge"));
    let file = ok(server.edit(&first, json!([rename(&untouched["functionalities"][0], "Prices")])));
    let import = |body: String| server.api(Method::PUT, &format!("{second}/knowledge")).body(body);

    let mut broken_rule = file.clone();
    broken_rule["rules"][0]["text"] = json!(["when whenever"]);
    for bad in ["".into(), "[1]".into(), json!({ "format": 999 }).to_string(), broken_rule.to_string()] {
        refused(import(bad), 422);
    }
    assert_eq!(server.get(&format!("{second}/knowledge")), untouched);
    assert_eq!(ok(import(file.to_string())), file);
}

#[test]
fn a_bad_repository_is_refused_and_the_good_one_stays() {
    let server = Server::start();
    let project = server.create_project();
    let connected = ok(server.connect(&project, fixture("repo")));
    let refusal = |location: &str| refused(server.connect(&project, location), 422);
    let folder = server.folder.path().display();

    assert_has(&refusal(&format!("{folder}/missing")), "cannot be opened");
    assert_has(&refusal(&folder.to_string()), "no code that Proviso supports");
    assert_has(&refusal(&format!("file://{folder}/missing")), "could not be fetched");
    assert_has(&refusal("ext::true"), "a git URL starts with");
    assert_has(&refusal("--version"), "neither");
    assert_eq!(server.get(&project)["repositories"], json!([connected]));
}

#[test]
fn a_url_that_asks_for_a_password_fails_without_showing_the_one_it_has() {
    let server = Server::start();
    let project = server.create_project();
    // The server under test is a handy one that answers 401.
    let location = format!("{}/lockers.git", server.origin.replace("://", "://ci:hunter2@"));
    let page = server.submit(&project, &[("action", "connect"), ("location", &location)]).text().unwrap();
    assert_has(&page, "could not be fetched");
    assert!(!page.contains("hunter2"));
}

#[test]
fn a_list_comes_a_page_at_a_time() {
    let server = Server::start();
    let list = format!("{}/requirements?state=proposed", server.analysed_project());
    let (all, mut seen, mut next) = (server.get(&list), Vec::new(), Some(format!("/api/v1{list}&limit=2")));
    while let Some(path) = next {
        let response = server.request(Method::GET, &path).send().unwrap();
        assert_eq!(response.headers()["x-total-count"], all.as_array().unwrap().len().to_string());
        next =
            response.headers().get("link").map(|link| link.to_str().unwrap().split(['<', '>']).nth(1).unwrap().into());
        seen.push(response.json::<Vec<Value>>().unwrap());
    }
    assert!(seen.len() > 1);
    assert_eq!(json!(seen.concat()), all);
    assert_has(&refused(server.api(Method::GET, &format!("{list}&limit=0")), 400), "from 1 to 1000");
}
