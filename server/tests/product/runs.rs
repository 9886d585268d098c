use std::fs;
use std::path::PathBuf;

use reqwest::Method;
use serde_json::json;

use crate::harness::*;

/// Connects a new git repository with the fixture's code, by URL.
fn connect_by_url(server: &Server, project: &str) -> PathBuf {
    let repository = repository_with(server.folder.path(), "", "");
    commit_all(&repository);
    ok(server.connect(project, format!("file://{}", repository.display())));
    repository
}

/// A project whose first run is under way, and stays so while git is held.
pub fn held_run(server: &Server) -> String {
    let project = server.create_project();
    connect_by_url(server, &project);
    server.hold_git(true);
    ok(server.upload(&project, &[("prd.md", PRD.as_bytes())]));
    server.wait_for(&project, 1, "running");
    project
}

#[test]
fn a_project_finds_its_bug_unasked_and_sees_the_fix_at_the_next_run() {
    let server = Server::start();
    let project = server.analysed_project();
    assert_has(&refused(server.api(Method::POST, &format!("{project}/runs")), 422), "connect a repository");
    let repository = connect_by_url(&server, &project);

    let first = server.wait_for(&project, 1, "finished");
    assert_eq!(first["summary"]["findings"], 1);
    assert_has(server.get(&format!("{project}/runs/1/report"))["findings"][0]["function"].as_str().unwrap(), "LateFee");
    let patch = server.api(Method::GET, &format!("{project}/runs/1/tests.patch")).send().unwrap().text().unwrap();
    fs::write(server.folder.path().join("tests.patch"), patch).unwrap();
    git(&repository, &["apply", "--check", "../tests.patch"]);

    repository_with(server.folder.path(), "delay >= 30", "delay > 30");
    git(&repository, &["commit", "--all", "--message", "Let the thirtieth minute go free"]);
    ok(server.api(Method::POST, &format!("{project}/runs")));
    let second = server.wait_for(&project, 2, "finished");
    assert_eq!(second["summary"]["conclusion"], "clean");
    assert_ne!(second["commits"]["repo"], first["commits"]["repo"]);
}

#[test]
fn interrupted_and_queued_runs_finish_after_a_crash() {
    let mut server = Server::start();
    let project = held_run(&server);
    assert_eq!(ok(server.api(Method::POST, &format!("{project}/runs")))["state"], "queued");

    server.kill();
    server.hold_git(false);
    server.start_again();
    let resumed = server.wait_for(&project, 1, "finished");
    assert_eq!(resumed["summary"]["findings"], 1);
    assert_has(&resumed["log"].to_string(), "started again");
    assert_eq!(server.wait_for(&project, 2, "finished")["summary"], resumed["summary"]);
}

#[test]
fn a_run_that_is_interrupted_again_and_again_fails() {
    let mut server = Server::start();
    let project = held_run(&server);
    let run = format!("{project}/runs/1");
    for attempt in 1..=3 {
        let before = server.get(&run)["started_at"].clone();
        server.kill();
        server.start_again();
        while attempt < 3 && server.wait_for(&project, 1, "running")["started_at"] == before {}
    }
    assert_has(server.wait_for(&project, 1, "failed")["error"].as_str().unwrap(), "went down 3 times");
}

#[test]
fn a_run_can_be_cancelled_waiting_or_under_way() {
    let server = Server::start();
    let project = held_run(&server);
    let start = || ok(server.api(Method::POST, &format!("{project}/runs")))["number"].clone();
    assert_eq!([start(), start()], [json!(2), json!(2)], "one waiting run serves both requests");

    for number in [2, 1] {
        ok(server.api(Method::POST, &format!("{project}/runs/{number}/cancel")));
        server.wait_for(&project, number, "cancelled");
        refused(server.api(Method::GET, &format!("{project}/runs/{number}/report")), 404);
    }
}

#[test]
fn a_repository_that_does_not_build_fails_its_run_with_the_compilers_message() {
    let server = Server::start();
    let project = server.analysed_project();
    let before = server.get(&format!("{project}/knowledge"));
    ok(server.connect(&project, repository_with(server.folder.path(), "return 500", "return undeclaredFee")));

    assert_has(server.wait_for(&project, 1, "failed")["error"].as_str().unwrap(), "undeclaredFee");
    assert_has(&server.page(&project), "undeclaredFee");
    assert_eq!(server.get(&format!("{project}/knowledge")), before);
}

#[test]
fn a_folder_of_a_remote_is_checked_and_none_outside_it() {
    let server = Server::start();
    let (project, remote) = (server.analysed_project(), server.folder.path().join("remote"));
    repository_with(&remote, "", "");
    std::os::unix::fs::symlink(fixture("repo"), remote.join("elsewhere")).unwrap();
    commit_all(&remote);
    for folder in ["elsewhere", "..", "missing"] {
        assert_has(
            &refused(server.connect(&project, format!("file://{}#:{folder}", remote.display())), 422),
            "has no folder",
        );
    }
    ok(server.connect(&project, format!("file://{}#:repo", remote.display())));
    assert_eq!(server.wait_for(&project, 1, "finished")["summary"]["findings"], 1);
    let diagnosis = ok(server.api(Method::POST, &format!("{project}/diagnoses")));
    assert_has(diagnosis["checks"][4]["finding"].as_str().unwrap(), "3 of 3 public functions");
}
