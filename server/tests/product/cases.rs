use std::fs;
use std::process::Command;

use reqwest::Method;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::*;

const FORMATS: [&str; 6] = ["json", "csv", "testrail", "xray", "xlsx", "gherkin"];

fn cases(folder: &TempDir) -> Command {
    let mut command = proviso();
    command.current_dir(folder).args(["cases", "--docs"]).arg(fixture("prd.md"));
    command
}

/// A rule with 3 × 3 × 3 × 3 × 3 × 3 = 729 combinations.
fn wide_rule(name: &str, cite: &Value) -> String {
    let inputs = ["floor level", "door", "lock", "light", "shelf", "payment"].map(|name| format!("{name}: p | q | r"));
    let (inputs, cite) = (inputs.join(", "), cite.as_str().unwrap());
    format!(
        "rule {name}\n  inputs {inputs}\n  output fit: verdict\n  a: when door is p | q | r then accepted  # {cite}"
    )
}

#[test]
fn the_command_prints_cases_and_says_what_they_cover() {
    let folder = TempDir::new().unwrap();
    let (stdout, stderr) = exits(0, cases(&folder).args(["--format", "json"]));
    let listed: Vec<Value> = serde_json::from_str(&stdout).unwrap();
    let with = |value: &str| {
        listed.iter().find(|case| case["inputs"].as_object().unwrap().values().any(|own| own == value)).unwrap()
    };
    assert_eq!(with("30 minutes")["expected"], json!({ "late fee": "$0" }));
    assert_eq!(with("31 minutes")["expected"], json!({ "late fee": "$5" }));
    assert_has(with("31 minutes")["requirements"][0]["quote"].as_str().unwrap(), "more than 30 minutes");
    assert_has(&stderr, &format!("{} cases cover", listed.len()));
    assert_has(&stderr, "Late collection");
    assert_eq!(exits(0, &mut cases(&folder)).0, stdout);
}

#[test]
fn the_command_and_the_api_write_the_same_files() {
    let (folder, server) = (TempDir::new().unwrap(), Server::start());
    let project = server.analysed_project();
    for format in FORMATS {
        assert_eq!(exits(0, cases(&folder).args(["--format", format, "--out", "file"])).0, "");
        let response = server.api(Method::GET, &format!("{project}/cases/downloads/{format}")).send().unwrap();
        assert_has(response.headers()["content-disposition"].to_str().unwrap(), "attachment; filename=\"cases");
        assert_eq!(response.bytes().unwrap(), fs::read(folder.path().join("file")).unwrap(), "{format}");
    }
    exits(0, cases(&folder).args(["--out", "lockers.feature"]));
    assert!(fs::read_to_string(folder.path().join("lockers.feature")).unwrap().starts_with("Feature:"));
}

#[test]
fn no_case_exits_with_3_and_a_bad_target_with_2() {
    let folder = TempDir::new().unwrap();
    let prose = "# Lockers\n\n## Doors\n\nThe door must feel sturdy.\n";
    fs::write(folder.path().join("prose.md"), prose).unwrap();
    let command = || {
        let mut command = proviso();
        command.current_dir(&folder).args(["cases", "--docs", "prose.md"]);
        command
    };
    let (stdout, stderr) = exits(3, &mut command());
    assert_eq!(stdout, "[]\n");
    assert_has(&stderr, "The door must feel sturdy.");

    assert_has(&exits(2, command().args(["--out", "./prose.md"])).1, "is an input");
    let in_folder = ["cases", "--docs", ".", "--out", "prose.md"];
    assert_has(&exits(2, proviso().current_dir(&folder).args(in_folder)).1, "is an input");
    assert_eq!(fs::read_to_string(folder.path().join("prose.md")).unwrap(), prose);
    assert_has(&exits(2, cases(&folder).args(["--out", "missing/cases.csv"])).1, "missing/cases.csv");
}

#[test]
fn a_project_with_no_repository_leads_to_its_cases() {
    let server = Server::start();
    let project = server.analysed_project();
    assert_has(&server.page(&project), "See the cases");
    let listed = server.get(&format!("{project}/cases"));
    let coverage = server.get(&format!("{project}/cases/coverage"));
    let page = server.page(&format!("{project}/cases"));
    assert_has(&page, &format!("{} of {} business scenarios covered", coverage["covered"], coverage["total"]));

    let rule = &listed[0]["rule_id"];
    let query = format!("cases?rule={}", rule.as_str().unwrap());
    let (picked, narrowed) = (server.get(&format!("{project}/{query}")), server.page(&format!("{project}/{query}")));
    assert_ne!(picked, listed);
    for case in listed.as_array().unwrap() {
        let id = case["id"].as_str().unwrap();
        assert_has(&page, id);
        assert_eq!(narrowed.contains(id), case["rule_id"] == *rule);
        assert_eq!(picked.as_array().unwrap().contains(case), case["rule_id"] == *rule);
    }
    assert_has(&server.page(&format!("{project}/cases?q=zebra")), "No case fits");
    assert_has(&refused(server.api(Method::GET, &format!("{project}/cases?kind=odd")), 400), "boundary");
    refused(server.api(Method::GET, &format!("{project}/cases/downloads/pdf")), 404);

    let rejection = json!({ "edit": "decide", "item": { "kind": "rule", "id": rule }, "state": "rejected" });
    ok(server.edit(&project, json!([rejection])));
    assert_eq!(server.get(&format!("{project}/{query}")), json!([]));
}

#[test]
fn many_cases_come_in_pages_and_in_parts_for_xray() {
    let server = Server::start();
    let project = server.analysed_project();
    let cite = &server.get(&format!("{project}/knowledge"))["requirements"][0]["id"];
    let rules = ["Fit", "Refit"].map(|name| json!({ "edit": "write_rule", "text": wide_rule(name, cite) }));
    ok(server.edit(&project, json!(rules)));
    let size = |query: &str| {
        let response = server.api(Method::GET, &format!("{project}/cases{query}")).send().unwrap();
        response.headers()["x-total-count"].to_str().unwrap().parse::<usize>().unwrap()
    };
    let total = size("?combine=full");
    assert!(size("") < 100 && total > 2 * 729, "{total}");

    let page = server.page(&format!("{project}/cases?combine=full&page=2"));
    assert_has(&page, &format!("101–200 of {total} cases"));
    assert_has(&page, "cases/downloads/xray?combine=full&amp;part=2");
    assert_has(&server.page(&format!("{project}/cases?combine=full&page=999")), &format!("–{total} of {total}"));

    let xray = |part: &str| server.api(Method::GET, &format!("{project}/cases/downloads/xray?combine=full{part}"));
    assert_has(&refused(xray(""), 422), "from 1 to 2");
    let tests = |part| xray(part).send().unwrap().text().unwrap().matches("\"Manual\"").count();
    assert_eq!([tests("&part=1"), tests("&part=2")], [1000, total - 1000]);
    refused(xray("&part=3"), 422);
}
