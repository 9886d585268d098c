//! Workers, configuration, metrics, secrets, and backups.

use std::fs;

use proviso_test_database::Postgres;
use reqwest::Method;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use tempfile::TempDir;

use crate::harness::*;
use crate::runs::held_run;

#[test]
fn a_worker_that_is_asked_to_stop_hands_its_run_to_another() {
    let server = Server::start_with(&[("PROVISO_RUNS", "0")]);
    let mut first = Process::start(&mut server.worker("first"));
    let project = held_run(&server);
    kill_process(Pid::from_child(&first.0), Signal::TERM).unwrap();
    assert!(first.0.wait().unwrap().success());
    assert_eq!(server.get(&format!("{project}/runs/1"))["state"], "queued");
    assert_eq!(server.logged("first", "ended")[0]["outcome"], "handed_back");

    server.hold_git(false);
    let _second = Process::start(server.worker("second").args(["--metrics", "127.0.0.1:0"]));
    assert_eq!(server.wait_for(&project, 1, "finished")["summary"]["findings"], 1);
    assert_eq!(eventually(|| server.logged("second", "ended").pop())["span"]["attempt"], 1);
    let address =
        format!("http://{}/metrics", server.logged("second", "serving metrics")[0]["address"].as_str().unwrap());
    let client = reqwest::blocking::Client::builder().no_proxy().build().unwrap();
    assert_has(
        &client.get(address).send().unwrap().text().unwrap(),
        "proviso_run_attempts_total{outcome=\"finished\"} 1",
    );
}

#[test]
fn a_run_whose_fetch_fails_is_tried_again() {
    let server = Server::start();
    let project = held_run(&server);
    // The held git fails as it is let go, and the next one works.
    eventually(|| server.folder.path().join("held").exists().then_some(()));
    server.hold_git(false);
    assert_has(&server.wait_for(&project, 1, "finished")["log"].to_string(), "started again");
}

#[test]
fn a_backup_of_a_live_server_opens_whole_on_another_and_its_secrets_need_the_key() {
    let key = [("PROVISO_SECRET_KEY", "0123456789abcdef0123456789abcdef")];
    let old = Server::start_by(None, |command, _| _ = command.envs(key));
    let project = old.checked_project(fixture("repo"));
    let (hook, webhook) = (format!("{}/never-to-be-shown", old.origin), format!("{project}/webhook"));
    let secret = ok(old.api(Method::PUT, &webhook).json(&json!({"url": hook})))["secret"].clone();
    ok(old.api(Method::PUT, "/model").json(&json!({"name": "fake", "url": old.origin, "key": "never-to-be-shown"})));
    assert!(old.stores("LateFee") && !old.stores("never-to-be-shown") && !old.stores(secret.as_str().unwrap()));
    let file = old.folder.path().join("backup.db");
    let backup = |code| exits(code, proviso().arg("backup").arg(&file).arg("--data-dir").arg(old.data_dir()));
    backup(0);
    assert_has(&backup(2).1, "exists already");

    let restored = |variables: &[(&str, &str)]| {
        Server::start_by(Postgres::if_chosen(), |command, data| {
            let mut restore = proviso();
            restore.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
            exits(0, restore.arg("restore").arg(&file).arg("--data-dir").arg(data));
            assert_has(&exits(2, &mut restore).1, "in use already");
            command.envs(variables.iter().copied());
        })
    };
    let new = restored(&key);
    for path in ["", "/knowledge", "/runs/1", "/runs/1/report", "/coverage", "/history"] {
        assert_eq!(new.get(&format!("{project}{path}")), old.get(&format!("{project}{path}")), "{path}");
    }
    // The stand-in for the model turns the key down, so it was sent.
    assert_has(&refused(new.api(Method::POST, "/model/test"), 422), "401");
    assert_has(&refused(restored(&[]).api(Method::POST, "/model/test"), 422), "PROVISO_SECRET_KEY");
}

#[test]
fn a_file_configures_a_command_and_a_mistake_in_it_is_named() {
    let folder = TempDir::new().unwrap();
    let worker = |text: &str, flags: &[&str]| {
        fs::write(folder.path().join("proviso.env"), text).unwrap();
        exits(2, proviso().current_dir(&folder).args(["worker", "--config=proviso.env", "--data-dir=data"]).args(flags))
            .1
    };
    let settings = "PROVISO_DATABASE_URL=mysql://x\r\n# Nothing to do\r\nPROVISO_RUNS=0\r\n";
    assert_has(&worker(settings, &[]), "with --runs 0");
    assert_has(&worker(&format!("\u{feff}{settings}"), &["--runs=1"]), "must start with `sqlite:` or `postgres://`");
    assert_has(&worker("PROVISO_RUN=1", &[]), "PROVISO_RUN, which is not a setting");
    assert!(!worker("PROVISO_SECRET_KEY=hunter 2", &[]).contains("hunter"));
    assert_has(&exits(0, proviso().args(["completions", "bash"])).0, "--database-url");
}
