//! `check --base`, its reports and `mcp`, on a repository whose base has the fixture's one bug, in `LateFee`.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::*;

struct Branch(TempDir);

impl Branch {
    /// Its code is in a subfolder, and the weight limit in a constant behind a helper.
    fn new() -> Self {
        let own = Self(TempDir::new().unwrap());
        let repository = repository_with(own.0.path(), "weightKg > 25", "isHeavy(weightKg)");
        let limits = "package lockers\n\nconst maxKg = 25\n\nfunc isHeavy(kg int) bool { return kg > maxKg }\n";
        fs::write(repository.join("limits.go"), limits).unwrap();
        fs::write(own.path("prd.md"), PRD).unwrap();
        fs::write(own.path(".gitignore"), "out\n").unwrap();
        commit_all(own.0.path());
        own
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn change(&self, file: &str, from: &str, to: &str) {
        let text = fs::read_to_string(self.path(file)).unwrap();
        assert_has(&text, from);
        fs::write(self.path(file), text.replace(from, to)).unwrap();
    }

    fn command(&self, name: &str) -> Command {
        let mut command = proviso();
        command.current_dir(&self.0).args([name, "--docs", "prd.md", "--repo", "repo"]);
        command.args(self.path("knowledge.json").exists().then_some("--knowledge=knowledge.json"));
        command
    }

    #[track_caller]
    fn check(&self, code: i32, flags: &[&str]) -> Value {
        exits(code, self.command("check").args(["--out", "out"]).args(flags));
        read_json(self.path("out/report.json"))
    }

    /// Commits a whole run's knowledge, with every binding approved and the old bug known until a date.
    fn review(&self, expires: &str) {
        let finding = self.check(1, &[])["findings"][0]["id"].clone();
        let mut knowledge = read_json(self.path("out/knowledge.json"));
        knowledge["bindings"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|it| it["review"]["state"] = json!("approved"));
        knowledge["triage"] =
            json!([{"finding": finding, "decision": "known", "ticket": "LOCK-1", "expires": expires}]);
        fs::write(self.path("knowledge.json"), knowledge.to_string()).unwrap();
        commit_all(self.0.path());
    }
}

const SINCE_HEAD: &[&str] = &["--base", "HEAD"];

fn functions(findings: &Value) -> Vec<&str> {
    findings.as_array().unwrap().iter().map(|it| it["function"].as_str().unwrap().rsplit('.').next().unwrap()).collect()
}

#[test]
fn of_an_old_bug_and_a_new_one_only_the_new_one_is_reported() {
    let branch = Branch::new();
    branch.change("repo/lockers.go", "return 500", "return 5 * 100");
    let report = branch.check(0, SINCE_HEAD);
    assert_eq!(functions(&report["scope"]["preexisting"]), ["LateFee"]);

    // Two steps away from the function that the rule is about.
    branch.change("repo/limits.go", "25", "26");
    commit_all(branch.0.path());
    let report = branch.check(1, &["--base", "HEAD~"]);
    assert_eq!(functions(&report["findings"]), ["CheckBag"]);
    assert!(
        !report["scope"]["reached"].to_string().contains("DailyPrice")
            && !report["functions"].to_string().contains("DailyPrice")
    );

    let place = &read_json(branch.path("out/report.sarif"))["runs"][0]["results"];
    assert_eq!(place.as_array().unwrap().len(), 1);
    let wanted = json!({"artifactLocation": {"uri": "repo/limits.go"}, "region": {"startLine": 3}});
    assert_eq!(place[0]["locations"][0]["physicalLocation"], wanted, "an annotation shows only on a changed line");
    assert_eq!(read_json(branch.path("out/code-quality.json"))[0]["location"]["path"], "repo/limits.go");
    let junit = fs::read_to_string(branch.path("out/junit.xml")).unwrap();
    let junit = roxmltree::Document::parse(&junit).unwrap();
    let failed = Vec::from_iter(
        junit
            .descendants()
            .filter(|it| it.has_tag_name("failure"))
            .filter_map(|it| it.parent()?.attribute("classname")),
    );
    assert!(!failed.is_empty() && failed.iter().all(|name| name.ends_with("CheckBag")), "{failed:?}");
    assert_has(&fs::read_to_string(branch.path("out/summary.md")).unwrap(), "1 new finding (1 already in the base)");
}

#[test]
fn a_changed_sentence_is_checked_and_a_change_that_reaches_nothing_passes() {
    let branch = Branch::new();
    fs::write(branch.path("repo/NOTES"), "Lockers are blue.").unwrap();
    assert_eq!(branch.check(0, SINCE_HEAD)["scenarios"], json!([]));
    branch.change("prd.md", "$9", "$10");
    assert_eq!(functions(&branch.check(1, SINCE_HEAD)["findings"]), ["DailyPrice"]);
    assert_has(&exits(2, branch.command("check").args(["--out", "out", "--base=--help"])).1, "has no revision");
}

#[test]
fn a_renamed_function_keeps_its_binding_and_its_ticket_until_that_expires() {
    let branch = Branch::new();
    branch.review("2999-01-01");
    branch.change("repo/lockers.go", "LateFee", "Surcharge");
    for flags in [SINCE_HEAD, &[]] {
        let report = branch.check(0, flags);
        assert_eq!(functions(&report["waived"]), ["Surcharge"]);
        assert_has(report["renames"][0]["from"].as_str().unwrap(), "LateFee");
    }
    branch.change("knowledge.json", "2999-01-01", "2001-01-01");
    assert_eq!(functions(&branch.check(1, SINCE_HEAD)["findings"]), ["Surcharge"]);
}

#[test]
fn an_approved_test_that_can_no_longer_run_fails_the_check() {
    let branch = Branch::new();
    branch.review("2999-01-01");
    branch.change("repo/lockers.go", "func CheckBag(weightKg int)", "func Admit(weightKg, _ int)");
    assert_has(&branch.check(2, SINCE_HEAD)["errors"].to_string(), "CheckBag");
}

#[test]
fn a_test_that_nobody_approved_goes_with_a_warning() {
    let branch = Branch::new();
    branch.check(1, &[]);
    fs::copy(branch.path("out/knowledge.json"), branch.path("knowledge.json")).unwrap();
    commit_all(branch.0.path());
    branch.change("repo/lockers.go", "func DailyPrice(size Size) int {", "func unused(size, _ Size) int {");
    assert_has(&branch.check(0, SINCE_HEAD)["warnings"].to_string(), "DailyPrice can no longer run");
}

#[test]
fn markup_in_a_document_stays_text_in_every_report() {
    let branch = Branch::new();
    branch.change("prd.md", "the late fee is $0.", r"the late fee is $0 (`<script>]]>` @team).");
    branch.check(1, &[]);
    let read = |name| fs::read_to_string(branch.path("out").join(name)).unwrap();
    assert_has(&read("report.html"), "&lt;script&gt;");
    assert!(!read("report.html").contains("<script"));
    let junit = read("junit.xml");
    assert!(
        roxmltree::Document::parse(&junit)
            .unwrap()
            .descendants()
            .any(|it| it.text().is_some_and(|text| text.contains("<script>]]>")))
    );
    let summary = read("summary.md");
    assert_has(&summary, "@team");
    assert!(summary.split('`').step_by(2).all(|outside| !outside.contains("@team")), "{summary}");
}

#[test]
fn an_agent_asks_what_a_function_must_do_and_checks_its_change() {
    let branch = Branch::new();
    let mut process = Process::start(branch.command("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()));
    let (mut input, mut output) =
        (process.0.stdin.take().unwrap(), BufReader::new(process.0.stdout.take().unwrap()).lines());
    let mut call = |method: &str, params: Value| {
        writeln!(input, "{}", json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})).unwrap();
        let reply: Value = serde_json::from_str(&output.next().unwrap().unwrap()).unwrap();
        if method == "initialize" {
            writeln!(input, "{}", json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).unwrap();
        }
        reply["result"].clone()
    };
    call(
        "initialize",
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}),
    );
    assert_eq!(call("tools/list", json!({}))["tools"].as_array().unwrap().len(), 3);
    let mut tool = |name: &str, arguments: Value| {
        let result = call("tools/call", json!({"name": name, "arguments": arguments}));
        (result["isError"] == true, result["content"][0]["text"].as_str().unwrap().to_owned())
    };
    assert_has(&tool("what_must_it_do", json!({"function": "LateFee"})).1, "30 minutes or less");
    assert_eq!(tool("what_must_it_do", json!({"function": "Refund"})), (true, "there is no function Refund".into()));
    assert_has(&tool("search_requirements", json!({"words": "bags"})).1, "25 kg");
    assert_has(&tool("check_change", json!({})).1, "no new findings");
    branch.change("repo/lockers.go", "return 600", "return 650");
    assert_has(&tool("check_change", json!({})).1, "result: 1 new finding");
}

/// The guards one by one are tested with the sandbox. This is a whole check, of code that tries each way out.
#[test]
fn a_branchs_code_reaches_no_secret_no_database_and_no_listener() {
    let (branch, server, listener) = (Branch::new(), Server::start(), TcpListener::bind("127.0.0.1:0").unwrap());
    let (data, mark, address) = (server.data_dir(), branch.path("repo/mark"), listener.local_addr().unwrap());
    let code = format!(
        r#"package lockers

import ("net"; "os")

func escapes() (ways int) {{
	_, secret := os.ReadFile({:?})
	_, database := os.ReadFile({:?})
	_, listener := net.Dial("tcp", "{address}")
	_, variable := os.LookupEnv("PROVISO_TOKEN")
	for _, worked := range []bool{{secret == nil, database == nil, listener == nil, variable, os.WriteFile({mark:?}, nil, 0o600) == nil}} {{
		if worked {{
			ways++
		}}
	}}
	return
}}

var escaped = escapes()
"#,
        data.join("secret-key"),
        data.join("proviso.db"),
    );
    fs::write(branch.path("repo/escapes.go"), code).unwrap();
    branch.change("repo/lockers.go", "return 600", "return 600 + escaped");
    let check = |code, flag| {
        exits(code, branch.command("check").args(["--out=out", "--base=HEAD", flag]).env("PROVISO_TOKEN", "planted"))
    };
    for sandbox in ["--sandbox=bubblewrap", "--sandbox=landlock"] {
        check(0, sandbox);
        assert_has(&read_json(branch.path("out/report.json"))["scenarios"].to_string(), "600");
    }
    assert!(!mark.exists());
    // The environment is withheld even then.
    assert_has(&check(1, "--no-sandbox").0, "604");
}
