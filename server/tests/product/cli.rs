use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::*;

fn check(folder: &TempDir, docs: &Path, repository: &Path) -> Command {
    let mut command = proviso();
    command.current_dir(folder).args(["check", "--out", "out", "--docs"]).arg(docs).arg("--repo").arg(repository);
    command
}

#[test]
fn a_finding_exits_with_1_until_the_knowledge_file_waives_it() {
    let folder = TempDir::new().unwrap();
    let check = || check(&folder, &fixture("prd.md"), &fixture("repo"));
    let (stdout, stderr) = exits(1, &mut check());
    assert_has(&stdout, "LateFee");
    assert_has(&stderr, "Running the tests");
    assert!(!stdout.contains('\x1b') && !stderr.contains('\x1b'), "a pipe gets no colour");
    let finding = &read_json(folder.path().join("out/report.json"))["findings"][0];
    assert!(folder.path().join("out/tests").join(finding["tests"][0]["file"].as_str().unwrap()).is_file());

    let mut knowledge = read_json(folder.path().join("out/knowledge.json"));
    knowledge["triage"] = json!([{ "finding": finding["id"], "decision": "intended", "reason": "Agreed with sales" }]);
    fs::write(folder.path().join("knowledge.json"), knowledge.to_string()).unwrap();
    exits(0, check().args(["--knowledge", "knowledge.json"]));
    assert_eq!(read_json(folder.path().join("out/report.json"))["waived"][0]["id"], finding["id"]);
}

#[test]
fn correct_code_exits_with_0_and_no_sandbox_is_announced() {
    let folder = TempDir::new().unwrap();
    let fixed = repository_with(folder.path(), "delay >= 30", "delay > 30");
    assert_has(&exits(0, check(&folder, &fixture("prd.md"), &fixed).arg("--no-sandbox")).1, "without a sandbox");
}

#[test]
fn nothing_to_check_exits_with_3() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("notes.md"), "# Notes\n\n## Background\n\nThanks to everyone for coming.\n").unwrap();
    assert_has(&exits(3, &mut check(&folder, Path::new("notes.md"), &fixture("repo"))).1, "notes.md");

    let unrelated = repository_with(folder.path(), "", "");
    fs::write(unrelated.join("lockers.go"), "package lockers\n\nfunc Greeting() string { return \"hello\" }\n")
        .unwrap();
    exits(3, &mut check(&folder, &fixture("prd.md"), &unrelated));
}

#[test]
fn bad_input_exits_with_2_and_names_its_cause() {
    let folder = TempDir::new().unwrap();
    let (prd, repository) = (fixture("prd.md"), fixture("repo"));
    let complaint = |command: &mut Command| {
        let (stdout, stderr) = exits(2, command);
        assert_eq!(stdout, "");
        stderr
    };
    fs::write(folder.path().join("empty.md"), "").unwrap();
    fs::write(folder.path().join("binary.md"), b"\x89PNG\r\n\x1a\n\0\0\0\r").unwrap();
    for name in ["empty.md", "binary.md", "missing.md"] {
        assert_has(&complaint(&mut check(&folder, Path::new(name), &repository)), name);
        assert_has(&complaint(proviso().current_dir(&folder).args(["read", name])), name);
        assert_has(&complaint(check(&folder, &prd, &repository).args(["--knowledge", name])), name);
    }
    assert_has(&complaint(&mut check(&folder, &prd, folder.path())), "no code that Proviso supports");
    assert_has(&complaint(check(&folder, &prd, &repository).env("PATH", folder.path())).to_lowercase(), "install");
    let broken = repository_with(folder.path(), "return 500", "return undeclaredFee");
    assert_has(&complaint(&mut check(&folder, &prd, &broken)), "undeclaredFee");
}

#[test]
fn read_and_extract_print_only_their_result() {
    let (markdown, _) = exits(0, proviso().arg("read").arg(fixture("prd.md")));
    assert!(markdown.starts_with("# Left-luggage lockers\n"), "{markdown}");

    let extract = || exits(0, proviso().args(["extract", "--docs"]).arg(fixture("prd.md"))).0;
    let knowledge: Value = serde_json::from_str(&extract()).unwrap();
    assert_eq!(knowledge["format"], 1);
    assert_has(&knowledge["requirements"].to_string(), "A bag that weighs more than 25 kg must be rejected.");
    assert!(!knowledge["requirements"].to_string().contains("Travellers"), "background is set aside");
    assert_eq!(extract(), extract());
}

#[test]
fn the_doctor_stops_at_what_stands_in_the_way_and_says_what_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let repository = repository_with(folder.path(), "return 400", "return four");
    let (stdout, _) = exits(2, proviso().args(["doctor", "--repo"]).arg(&repository));
    assert_has(&stdout, "Language: Go");
    assert_has(&stdout, "undefined: four");
    assert!(!stdout.contains("Drivers"), "{stdout}");
}

#[test]
fn each_small_example_gives_its_one_finding() {
    let examples = [("launderette", "14 kg"), ("cinema", "12"), ("plant-nursery", "15 km"), ("car-wash", "230")];
    for (name, limit) in examples {
        let (folder, example) = (tempfile::tempdir().unwrap(), fixture("../../examples").join(name));
        let (stdout, _) = exits(1, &mut check(&folder, &example.join("docs"), &example.join("repo")));
        assert_has(&stdout, "result: 1 finding\n");
        assert_has(stdout.lines().find(|line| line.contains("= input:")).unwrap(), limit);
    }
}
