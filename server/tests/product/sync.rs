//! `pull`, `push` and `upload`.

use std::fs;
use std::process::Command;

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::*;
use crate::roles::Team;

fn command(server: &Server, project: &str, name: &str) -> Command {
    let mut command = proviso();
    command.current_dir(&server.folder).arg(name).env("PROVISO_TOKEN", &server.token);
    command.env("PROVISO_PROJECT", format!("{}{project}/coverage", server.origin));
    command
}

fn change_file(server: &Server, change: impl FnOnce(&mut Value)) {
    let path = server.folder.path().join("knowledge.json");
    let mut knowledge = read_json(&path);
    change(&mut knowledge);
    fs::write(path, knowledge.to_string()).unwrap();
}

#[test]
fn changes_on_both_sides_are_merged_and_a_conflict_changes_nothing() {
    let server = Server::start();
    let project = server.analysed_project();
    let run = |code, name, flags: &[&str]| exits(code, command(&server, &project, name).args(flags)).0;
    let both = || [read_json(server.folder.path().join("knowledge.json")), server.get(&format!("{project}/knowledge"))];
    let decide = |index: usize, state| {
        let item = json!({"kind": "rule", "id": both()[1]["rules"][index]["id"]});
        ok(server.edit(&project, json!([{"edit": "decide", "item": item, "state": state}])));
    };
    let states = |knowledge: Value| [0, 1].map(|index| knowledge["rules"][index]["review"]["state"].clone());
    run(0, "pull", &[]);
    decide(0, "approved");
    change_file(&server, |it| it["rules"][1]["review"]["state"] = json!("rejected"));
    assert_has(&run(0, "pull", &[]), "Took 1 change from the server. The file has 1 change to push.");
    run(0, "push", &[]);
    assert_eq!(both().map(states), [["approved", "rejected"]; 2]);

    decide(1, "approved");
    change_file(&server, |it| it["rules"][1]["review"]["state"] = json!("proposed"));
    let before = both();
    for name in ["pull", "push"] {
        assert_has(&run(1, name, &[]), "-    \"state\": \"approved\"");
    }
    assert_eq!(both(), before);
    run(0, "push", &["--prefer", "file"]);
    assert_eq!(both().map(states), [["approved", "proposed"]; 2]);
    assert_has(
        &exits(2, command(&server, &project, "pull").env("PROVISO_TOKEN", "wrong")).1,
        "does not take PROVISO_TOKEN",
    );
}

#[test]
fn a_push_takes_the_roles_of_what_it_changes() {
    let server = Server::start();
    let Team { project, people } = Team::of(&server);
    let mut knowledge = server.get(&format!("{project}/knowledge"));
    knowledge["requirements"][0]["review"]["state"] = json!("rejected");
    let push = |person: usize| {
        let request = people[person].1.request(Method::POST, &format!("/api/v1{project}/knowledge/merges"));
        request.json(&json!({"knowledge": knowledge, "ancestor": {}})).send().unwrap().status()
    };
    assert_eq!([push(1), push(0)], [403, 200]);
}

#[test]
fn results_from_ci_show_on_a_server_that_has_no_repository() {
    let server = Server::start();
    let project = server.analysed_project();
    commit_all(&repository_with(server.folder.path(), "", ""));
    exits(0, &mut command(&server, &project, "pull"));
    let check = || {
        let mut check = command(&server, &project, "check");
        check.args(["--repo=repo", "--knowledge=knowledge.json", "--out=out", "--docs"]).arg(fixture("prd.md"));
        check
    };
    let upload = |code| exits(code, command(&server, &project, "upload").args(["--out=out", "--repo=repo"]));
    exits(1, &mut check());
    let (stdout, stderr) = upload(0);
    assert_has(&stdout, "Uploaded as run 1");
    assert_eq!(stderr, "");
    assert_eq!(server.get(&format!("{project}/coverage?status=failing")).as_array().unwrap().len(), 1);
    assert_has(&server.page(&format!("{project}/findings")), "LateFee");
    assert_has(&server.page(&format!("/api/v1{project}/runs/1/reports/junit.xml")), "<failure");
    assert_eq!(server.get(&format!("{project}/runs/1"))["commits"]["repo"].as_str().unwrap().len(), 40);

    exits(0, check().arg("--base=HEAD"));
    assert_has(&upload(2).1, "covers only a change");
}
