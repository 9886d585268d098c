use std::fs;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::harness::*;

fn command(folder: &TempDir, name: &str) -> Command {
    let mut command = proviso();
    command.current_dir(folder).args([name, "--docs", "prd.md", "--glossary", "words.csv"]);
    command
}

#[test]
fn a_glossary_shows_a_gap_and_its_answer_gives_a_case() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("prd.md"), "| Zone | Fee |\n|-|-|\n| North | $3 |\n| South | $5 |").unwrap();
    fs::write(folder.path().join("words.csv"), "term,members\nzone,north; south; central").unwrap();
    let (listed, _) = exits(0, &mut command(&folder, "questions"));
    for part in ["(gap)", "zone = central", "prd.md:3  “North | $3”", "1 open question"] {
        assert_has(&listed, part);
    }

    let open: Value = serde_json::from_str(&exits(0, command(&folder, "questions").arg("--json")).0).unwrap();
    let answer = format!("{}=$7", open[0]["id"].as_str().unwrap());
    let (knowledge, _) = exits(0, command(&folder, "questions").args(["--answer", &answer]));
    fs::write(folder.path().join("k.json"), knowledge).unwrap();
    assert_has(&exits(0, command(&folder, "questions").args(["--knowledge", "k.json"])).0, "No open questions");
    assert_has(&exits(0, command(&folder, "cases").args(["--knowledge", "k.json", "--format", "json"])).0, "$7");
    assert_has(&exits(2, command(&folder, "questions").args(["--answer", "Q-1=$7"])).1, "cannot answer Q-1");
}

#[test]
fn a_diagram_that_cannot_be_read_is_a_warning_with_its_line() {
    let folder = TempDir::new().unwrap();
    let text = "A stay must not exceed 12 hours.\n\n```mermaid\nstateDiagram\nstate both <<fork>>\n```";
    fs::write(folder.path().join("prd.md"), text).unwrap();
    let (_, warnings) = exits(0, proviso().current_dir(&folder).args(["extract", "--docs", "prd.md"]));
    assert_has(&warnings, "a diagram in prd.md was not read: line 5: forks and joins");
}
