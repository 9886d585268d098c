//! Several languages and repositories in one project, `proviso.toml`, and private URLs.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use reqwest::Method;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::*;

/// The kiosk weighs bags too, and gets the limit wrong.
const KIOSK: [(&str, &str); 2] = [
    ("kiosk/pyproject.toml", "[project]\nname = \"kiosk\"\nversion = \"1\"\n"),
    (
        "kiosk/scale.py",
        "def check_bag(weight_kg: int) -> None:\n    if weight_kg >= 25:\n        raise ValueError('too heavy')\n",
    ),
];

fn with_files(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    repository_with(folder.path(), "", "");
    for (path, text) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn check(folder: &TempDir, repositories: &[&str]) -> Command {
    let mut command = proviso();
    command.current_dir(folder).args(["check", "--out", "out", "--docs"]).arg(fixture("prd.md"));
    command.args(repositories.iter().flat_map(|repository| ["--repo", repository]));
    command
}

/// The test file of each finding.
fn found(folder: &TempDir) -> Vec<String> {
    let report: Value = serde_json::from_slice(&fs::read(folder.path().join("out/report.json")).unwrap()).unwrap();
    let file = |finding: &Value| finding["tests"][0]["file"].as_str().unwrap().to_owned();
    let mut files = Vec::from_iter(report["findings"].as_array().unwrap().iter().map(file));
    assert!(files.iter().all(|file| folder.path().join("out/tests").join(file).is_file()));
    files.sort();
    files
}

#[test]
fn two_languages_are_checked_together_in_one_repository_or_in_two() {
    let folder = with_files(&KIOSK);
    exits(1, &mut check(&folder, &["repo", "kiosk"]));
    let apart = found(&folder);
    assert!(
        matches!(&apart[..], [py, go] if py.starts_with("kiosk/") && go == "repo/lockers_prd_test.go"),
        "{apart:?}"
    );
    fs::remove_dir_all(folder.path().join("out")).unwrap();
    exits(1, &mut check(&folder, &["."]));
    assert_eq!(found(&folder), apart);
}

#[test]
fn a_part_that_does_not_build_costs_the_others_nothing() {
    let folder = with_files(&KIOSK);
    repository_with(folder.path(), "return 500", "return undeclaredFee");
    let (stdout, stderr) = exits(1, &mut check(&folder, &["repo", "kiosk"]));
    assert_has(&(stdout + &stderr), "The Go in repo was not checked");
    assert_eq!(found(&folder).len(), 1);
}

#[test]
fn settings_turn_on_build_tags_and_leave_folders_out() {
    let folder = with_files(&KIOSK);
    repository_with(folder.path(), "// Package lockers", "//go:build station\n\n// Package lockers");
    fs::write(folder.path().join("proviso.toml"), "ignore = [\"kiosk\"]\n\n[go]\ntags = [\"station\"]\n").unwrap();
    exits(1, &mut check(&folder, &["."]));
    assert_eq!(found(&folder), ["repo/lockers_prd_test.go"]);
}

#[test]
fn settings_can_generate_code_and_set_variables() {
    let scale = format!("import os\nimport generated\nos.environ['STATION']\n{}", KIOSK[1].1);
    let settings = "[python]\ngenerate = \"touch generated.py\"\nenv = { STATION = \"north\" }\n";
    let folder = with_files(&[KIOSK[0], ("kiosk/scale.py", &scale), ("kiosk/proviso.toml", settings)]);
    exits(1, &mut check(&folder, &["kiosk"]));
    assert!(!folder.path().join("kiosk/generated.py").exists());
}

#[test]
fn a_mistake_in_the_settings_is_named() {
    let mistakes = [
        ("[go]\ntag = []", "[go] has no `tag`; it takes"),
        ("[rust]", "there is no `rust`"),
        ("[go]\nfolders = [\"../kiosk\"]", "does not lie inside the repository"),
        ("[go]\ntags = [\"a -toolexec\"]", "where a name has only letters"),
        ("ignore = ", "line 1"),
    ];
    for (text, cause) in mistakes {
        let folder = with_files(&[("repo/proviso.toml", text)]);
        let (_, stderr) = exits(2, &mut check(&folder, &["repo"]));
        assert_has(&stderr, "proviso.toml");
        assert_has(&stderr, cause);
    }
}

#[test]
fn a_sandbox_that_cannot_start_is_named_with_the_way_round_it() {
    let folder = with_files(&[]);
    let mut doctor = proviso();
    doctor.current_dir(&folder).args(["doctor", "--sandbox", "podman"]).env("PATH", folder.path());
    let (stdout, _) = exits(2, &mut doctor);
    assert_has(&stdout.to_lowercase(), "podman");
    assert_has(&stdout, "--no-sandbox");
}

#[test]
fn a_project_has_several_repositories_until_one_is_disconnected() {
    let (server, folder) = (Server::start(), with_files(&KIOSK));
    let project = server.create_project();
    let kiosk = ok(server.connect(&project, folder.path().join("kiosk")));
    ok(server.connect(&project, folder.path().join("repo")));
    assert_eq!(ok(server.connect(&project, folder.path().join("kiosk"))), kiosk);
    assert_eq!((&kiosk["name"], &kiosk["languages"]), (&json!("kiosk"), &json!(["Python"])));
    ok(server.upload(&project, &[("prd.md", PRD.as_bytes())]));
    assert_eq!(server.wait_for(&project, 1, "finished")["summary"]["findings"], 2);

    ok(server.api(Method::DELETE, &format!("{project}/repositories/{}", kiosk["id"].as_str().unwrap())));
    ok(server.api(Method::POST, &format!("{project}/runs")));
    assert_eq!(server.wait_for(&project, 2, "finished")["summary"]["findings"], 1);
}

/// Serves a repository over git's HTTP protocol, to `git:open-sesame` alone.
fn serve_privately(repository: &Path) -> String {
    let (http, repository) = (tiny_http::Server::http("127.0.0.1:0").unwrap(), repository.to_owned());
    let url = format!("http://{}/lockers.git", http.server_addr());
    let header = |text: &str| text.parse::<tiny_http::Header>().unwrap();
    std::thread::spawn(move || {
        for mut request in http.incoming_requests() {
            if !request.headers().iter().any(|it| it.value == "Basic Z2l0Om9wZW4tc2VzYW1l") {
                let challenge = tiny_http::Response::empty(401).with_header(header("WWW-Authenticate: Basic"));
                request.respond(challenge).unwrap();
                continue;
            }
            let (flags, start, kind) = match request.url().contains("info/refs") {
                true => (&["--advertise-refs"][..], &b"001e# service=git-upload-pack\n0000"[..], "advertisement"),
                false => (&[][..], &b""[..], "result"),
            };
            let mut git = Command::new("git");
            git.args(["upload-pack", "--stateless-rpc"]).args(flags).arg(&repository);
            let mut git = git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
            std::io::copy(request.as_reader(), &mut git.stdin.take().unwrap()).unwrap();
            let body = tiny_http::Response::from_data([start, &git.wait_with_output().unwrap().stdout].concat());
            request
                .respond(body.with_header(header(&format!("Content-Type: application/x-git-upload-pack-{kind}"))))
                .unwrap();
        }
    });
    url
}

#[test]
fn a_private_url_is_fetched_with_its_stored_token_which_is_never_shown() {
    let (server, folder) = (Server::start(), with_files(&[]));
    let repository = folder.path().join("repo");
    for step in [&["init"][..], &["add", "."], &["commit", "--message", "Add the lockers"]] {
        git(&repository, step);
    }
    let (project, url) = (server.create_project(), serve_privately(&repository));
    let connect = |token: &str| {
        server.api(Method::POST, &format!("{project}/repositories")).json(&json!({ "location": url, "token": token }))
    };
    assert_has(&refused(connect(""), 422), "give an access token");
    assert_has(&refused(connect("wrong"), 422), "Authentication failed");
    assert_eq!(ok(connect("open-sesame"))["has_token"], true);

    ok(server.upload(&project, &[("prd.md", PRD.as_bytes())]));
    let run = server.wait_for(&project, 1, "finished");
    assert!(run["commits"]["lockers"].is_string());
    let shown = [run.to_string(), server.get(&project).to_string(), server.page(&project)];
    assert!(!shown.concat().contains("sesame"));
}
