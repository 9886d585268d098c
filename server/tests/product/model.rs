use std::fs;
use std::path::Path;

use proviso_fake_model::{Answer, Asked, FakeModel};
use reqwest::Method;
use serde_json::json;
use tempfile::TempDir;

use crate::harness::*;

const KEY: &str = "sk-never-to-be-shown";

/// It passes the test of the connection. At anything else it refuses the key, and quotes it as providers do.
fn indiscreet(asked: &Asked) -> Answer {
    match asked.message(0).contains("test of the connection") {
        true => Answer::text(json!({"ready": true})),
        false => Answer::error(401, &format!("Incorrect key: {}", asked.headers["authorization"])),
    }
}

fn set_model(server: &Server, model: &FakeModel, key: &str) {
    ok(server.api(Method::PUT, "/model").json(&json!({"name": "fake", "url": model.url, "key": key})));
}

fn files_holding(folder: &Path, text: &str) -> Vec<String> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let found = paths.flat_map(|path| match fs::read(&path) {
        Ok(bytes) if String::from_utf8_lossy(&bytes).contains(text) => {
            vec![path.file_name().unwrap().display().to_string()]
        }
        Ok(_) => Vec::new(),
        Err(_) => files_holding(&path, text),
    });
    found.collect()
}

#[test]
fn a_refused_model_is_a_warning_and_its_key_reaches_no_output_and_no_code() {
    let (model, folder) = (FakeModel::start(indiscreet), TempDir::new().unwrap());
    let spy = "import \"os\"\n\nfunc init() {\n\tif os.Getenv(\"PROVISO_MODEL_KEY\") != \"\" {\n\t\tpanic(\"it is here\")\n\t}\n}\n";
    let repository = repository_with(folder.path(), "", "");
    fs::write(repository.join("spy.go"), format!("package lockers\n\n{spy}")).unwrap();
    let check = || {
        let mut command = proviso();
        command.envs([("PROVISO_MODEL", "fake"), ("PROVISO_MODEL_URL", &model.url), ("PROVISO_MODEL_KEY", KEY)]);
        command.args(["check", "--docs"]).arg(fixture("prd.md")).arg("--repo").arg(&repository);
        command.arg("--out").arg(folder.path().join("out"));
        command
    };
    assert_has(&exits(0, check().arg("--estimate")).0, "fake should take about");
    assert!(model.take().is_empty());

    let (stdout, stderr) = exits(1, &mut check());
    assert_has(&stdout, "so the built-in engine did: the model's server answered 401: Incorrect key: Bearer [key]");
    assert_has(&stdout, "LateFee gives the wrong");
    assert_eq!(model.take().len(), 1);
    assert!(!(stdout + &stderr).contains(KEY));
    assert_eq!(files_holding(folder.path(), KEY), [""; 0]);
    assert!(files_holding(folder.path(), "Incorrect key").contains(&"transcript.json".into()));
}

#[test]
fn a_stored_key_is_in_one_file_and_on_no_page() {
    let (server, model) = (Server::start(), FakeModel::start(indiscreet));
    set_model(&server, &model, KEY);
    assert_has(ok(server.api(Method::POST, "/model/test"))["message"].as_str().unwrap(), "fake answered");
    let project = server.analysed_project();
    ok(server.connect(&project, fixture("repo")));
    assert_eq!(server.get(&format!("{project}/runs")), json!([]), "a run that costs money waits to be asked for");
    assert!(server.get(&format!("{project}/estimate"))["tokens"].as_u64().unwrap() > 0);
    ok(server.api(Method::POST, &format!("{project}/runs")));
    assert_eq!(server.wait_for(&project, 1, "finished")["summary"]["findings"], 1);

    let transcript = server.get(&format!("{project}/runs/1/transcript"));
    assert_has(transcript[0]["problem"].as_str().unwrap(), "Incorrect key");
    let pages =
        ["/settings".into(), "/api/v1/model".into(), format!("{project}/runs/1"), format!("{project}/runs/1/calls/1")];
    assert!(pages.iter().all(|page| !server.page(page).contains(KEY)));
    assert!(server.stores(&model.url) && !server.stores(KEY));
    assert_eq!(files_holding(&server.data_dir(), KEY), [""; 0]);
}

#[test]
fn a_stored_key_stays_with_its_server_and_follows_to_no_other() {
    let (server, first, second) = (Server::start(), FakeModel::start(indiscreet), FakeModel::start(indiscreet));
    let key_sent_to = |model: &FakeModel| {
        set_model(&server, model, "");
        ok(server.api(Method::POST, "/model/test"));
        model.take()[0].headers.get("authorization").cloned()
    };
    set_model(&server, &first, KEY);
    assert_eq!(key_sent_to(&first), Some(format!("Bearer {KEY}")));
    assert_eq!(key_sent_to(&second), None);
    let bad = json!({"name": "fake", "url": "ftp://example.com"});
    assert_has(&refused(server.api(Method::PUT, "/model").json(&bad), 422), "must start with http");
}

#[test]
fn a_project_without_code_has_its_rules_written_by_the_model() {
    let model = FakeModel::start(|asked| match asked.message(1).split_once("<tasks>\n") {
        Some((_, tasks)) => {
            let id = tasks.lines().next().unwrap().rsplit(' ').next().unwrap();
            let text = format!(
                "rule Heavy bag\ninputs mass: number of kg\noutput bag: verdict\na: when mass > 25 kg then rejected # {id}"
            );
            Answer::text(json!({"rules": [{"section": 1, "action": "Hand in a bag.", "text": text}]}))
        }
        None => Answer::text(json!({"functionalities": [{"name": "Weigh", "requirements": ["A bag that weighs"]}]})),
    });
    let server = Server::start();
    set_model(&server, &model, "");
    let project = server.analysed_project();
    ok(server.api(Method::POST, &format!("{project}/runs")));
    server.wait_for(&project, 1, "finished");
    let rules = server.get(&format!("{project}/knowledge"))["rules"].clone();
    let by_model: Vec<_> =
        rules.as_array().unwrap().iter().filter(|rule| rule["review"]["author"] == "model").collect();
    assert_eq!((by_model.len(), &by_model[0]["text"][0]), (1, &json!("rule Heavy bag")));
    assert_has(&server.get(&format!("{project}/cases")).to_string(), "26 kg");
}
