//! Processes that die, a database that goes away, and a disk that fills.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use reqwest::Method;
use reqwest::blocking::multipart::{Form, Part};
use reqwest::blocking::{Client, RequestBuilder};
use serde_json::{Value, json};

use crate::harness::*;

const KILLS: usize = 50;
const WORKERS: [&str; 2] = ["first", "second"];

/// Sends numbered requests until it is stopped, wherever the server now listens.
struct Traffic {
    origin: Mutex<String>,
    token: String,
    is_over: AtomicBool,
}

impl Traffic {
    /// Returns the numbers that were acknowledged.
    fn send(&self, path: &str, pause: u64, fill: impl Fn(RequestBuilder, usize) -> RequestBuilder) -> Vec<usize> {
        let client = Client::builder().no_proxy().build().unwrap();
        let is_acknowledged = |number: &usize| {
            thread::sleep(Duration::from_millis(pause));
            let address = format!("{}/api/v1{path}", self.origin.lock().unwrap());
            fill(client.post(address).bearer_auth(&self.token), *number).send().is_ok_and(|it| it.status().is_success())
        };
        (0..).take_while(|_| !self.is_over.load(Ordering::Relaxed)).filter(is_acknowledged).collect()
    }
}

/// Stops the traffic even when the test fails.
struct Stop<'a>(&'a Traffic);

impl Drop for Stop<'_> {
    fn drop(&mut self) {
        self.0.is_over.store(true, Ordering::Relaxed);
    }
}

fn draft(number: usize) -> String {
    PRD.replace("closes too early", &format!("closes too early (draft {number})"))
}

fn runs(server: &Server, project: &str) -> Vec<Value> {
    serde_json::from_value(server.get(&format!("{project}/runs?limit=1000"))).unwrap()
}

#[test]
fn nothing_acknowledged_is_lost_and_every_run_ends_once() {
    let mut server = Server::start_with(&[("PROVISO_RUNS", "0"), ("PROVISO_LOG_LEVEL", "error")]);
    let mut workers = WORKERS.map(|name| Process::start(&mut server.worker(name)));
    let projects = [(); 2].map(|()| server.checked_project(fixture("repo")));
    let traffic = Traffic { origin: server.origin.clone().into(), token: server.token.clone(), is_over: false.into() };
    let mut endings = HashMap::new();
    let mut watch = |server: &Server| {
        let all = Vec::from_iter(projects.iter().flat_map(|project| runs(server, project)));
        for run in &all {
            let earlier = endings.insert(run["id"].to_string(), run.clone());
            assert!(earlier.is_none_or(|it| it["ended_at"].is_null() || it == *run), "it had ended: {run:#}");
        }
        all
    };

    let [terms, drafts, _] = thread::scope(|scope| {
        let _stop = Stop(&traffic);
        let term = |request: RequestBuilder, number| {
            request
                .json(&json!([{"edit": "write_term", "term": {"name": format!("word {number}"), "meaning": "Kept"}}]))
        };
        let upload = |request: RequestBuilder, number| {
            request.multipart(Form::new().part("file", Part::text(draft(number)).file_name("prd.md")))
        };
        let (traffic, [edited, other]) = (&traffic, &projects);
        let senders = [
            scope.spawn(move || traffic.send(&format!("{edited}/edits"), 100, term)),
            scope.spawn(move || traffic.send(&format!("{edited}/documents"), 250, upload)),
            scope.spawn(move || traffic.send(&format!("{other}/runs"), 300, |request, _| request)),
        ];
        let mut random = fastrand::Rng::with_seed(8);
        for kill in 1..=KILLS {
            thread::sleep(Duration::from_millis(random.u64(..1500)));
            match random.usize(..=WORKERS.len()) {
                0 => {
                    server.kill();
                    server.start_again();
                    traffic.origin.lock().unwrap().clone_from(&server.origin);
                }
                number => {
                    workers[number - 1].kill();
                    workers[number - 1] = Process::start(&mut server.worker(WORKERS[number - 1]));
                }
            }
            watch(&server);
            if let Some(postgres) = server.postgres.as_ref().filter(|_| kill % 20 == 0) {
                eventually(|| watch(&server).into_iter().find(|run| run["state"] == "running"));
                postgres.crash();
                postgres.resume();
                eventually(|| server.anonymous(Method::GET, "/healthz").send().unwrap().error_for_status().ok());
            }
        }
        drop(_stop);
        senders.map(|sender| sender.join().unwrap())
    });
    eventually(|| watch(&server).iter().all(|run| !run["ended_at"].is_null()).then_some(()));

    let project = &projects[0];
    let glossary = server.get(&format!("{project}/knowledge"))["glossary"].to_string();
    assert!(terms.len() > 5 && terms.iter().all(|number| glossary.contains(&format!("\"word {number}\""))));
    let document = &server.get(project)["documents"][0];
    let revision = |it: &Value| {
        server.page(&format!(
            "/api/v1{project}/documents/{}/revisions/{}",
            document["id"].as_str().unwrap(),
            it["number"]
        ))
    };
    let revisions = Vec::from_iter(document["revisions"].as_array().unwrap().iter().map(revision));
    assert!(drafts.len() > 5 && drafts.iter().all(|number| revisions.contains(&draft(*number))));

    let [started, ended] =
        ["started", "ended"].map(|message| WORKERS.map(|name| server.logged(name, message)).concat());
    assert!(started.iter().any(|line| line["span"]["attempt"] == 2), "no run was interrupted");
    for project in &projects {
        for run in runs(&server, project) {
            let is_own = |line: &&Value| {
                line["span"]["number"] == run["number"] && project.ends_with(line["span"]["project"].as_str().unwrap())
            };
            assert!(ended.iter().filter(is_own).filter(|line| line["outcome"] == "finished").count() <= 1);
            match run["error"].as_str() {
                Some(error) => {
                    let attempts =
                        started.iter().filter(is_own).filter_map(|line| line["span"]["attempt"].as_u64()).max();
                    let is_ours =
                        ["went down 3 times", "database does not answer"].iter().any(|cause| error.contains(cause));
                    assert!(is_ours && attempts >= Some(3), "{error}, after {attempts:?} attempts");
                }
                None => assert_eq!((&run["state"], &run["summary"]["findings"]), (&json!("finished"), &json!(1))),
            }
        }
        assert_eq!(server.get(&format!("{project}/findings")).as_array().unwrap().len(), 1);
    }
}

#[test]
fn a_full_disk_is_named_and_what_was_stored_stays() {
    let server = Server::start_by(None, |command, data| *command = on_small_disk(command, data, 3 << 20));
    let project = server.analysed_project();
    let before = server.get(&project);
    let padded = format!("{PRD}\n<!-- {} -->\n", "padding ".repeat(500_000));
    assert_has(&refused(server.upload(&project, &[("prd.md", padded.as_bytes())]), 507), "disk is full");
    assert_eq!(server.get(&project), before);
    ok(server.edit(&project, json!([{"edit": "write_conventions", "conventions": ["Small edits still fit."]}])));

    let (mut check, out) = (proviso(), server.folder.path().join("out"));
    check
        .args(["check", "--no-sandbox", "--docs"])
        .arg(fixture("prd.md"))
        .arg("--repo")
        .arg(fixture("repo"))
        .arg("--out")
        .arg(&out);
    assert_has(&exits(2, &mut on_small_disk(&check, &out, 8 << 10)).1, "No space left on device");
}
