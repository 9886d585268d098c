use std::io::{Cursor, Read};

use expect_test::expect;
use itertools::Itertools;
use proviso_cases::export;
use proviso_domain::{CaseFormat, Shown};

use crate::*;

const BOOKING: [&str; 2] = [
    "rule Book\n inputs size: small | large\n output booking: verdict\n a: when size is small | large then accepted # FR-1",
    "rule Cancel\n after Book\n inputs size: small | large\n output fee: money in $
     a: when size is small | large then fee = $1 # FR-2",
];

fn text(all: &Acceptance, format: CaseFormat) -> String {
    String::from_utf8(export(all, format, None).unwrap().content).unwrap()
}

fn records(all: &Acceptance, format: CaseFormat) -> Vec<Vec<String>> {
    let text = text(all, format);
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
    reader.records().map(|record| record.unwrap().iter().map(str::to_owned).collect()).collect()
}

/// The booking cases, with `text` in every place that a user's words reach.
fn filled_with(text: &str) -> Acceptance {
    let mut all = pairwise(&BOOKING);
    for case in &mut all.cases {
        let origin = &mut case.origin;
        [case.title, case.statement, origin.functionality, origin.rule, origin.row] = [text; 5].map(String::from);
        (origin.requirements[0].id, origin.requirements[0].quote) = (text.into(), text.into());
        case.expected.0[0].0 = text.into();
        for step in &mut case.steps {
            step.action = text.into();
            step.inputs.0.push((text.into(), Shown::Text(text.into())));
            step.inputs.0.reverse();
        }
    }
    all
}

#[test]
fn each_csv_has_the_shape_that_its_reader_wants() {
    let all = pairwise(&BOOKING);
    let last = |format, rows: usize| {
        let records = records(&all, format);
        let shown =
            |row: &Vec<String>| records[0].iter().zip(row).map(|(name, cell)| format!("{name}: {cell:?}\n")).join("");
        (records.len() - 1, records[records.len() - rows..].iter().map(shown).join("\n"))
    };
    let [plain, testrail, xray] = [last(CaseFormat::Csv, 1), last(CaseFormat::TestRail, 1), last(CaseFormat::Xray, 2)];
    assert_eq!([plain.0, testrail.0, xray.0], [4, 4, 6]);
    expect![[r#"
        ID: "TC-5b4b7314"
        Functionality: "Parking"
        Rule: "Cancel"
        Row: "a"
        Title: "Cancel: size large → $1"
        Kind: "ordinary"
        Earlier steps: "1. Book, with size: large → booking: accepted"
        Inputs: "size: large"
        Expected: "fee: $1"
        Stands for: ""
        Requirements: "FR-2: “Sentence FR-2.”"
        Remark: ""
    "#]]
    .assert_eq(&plain.1);
    expect![[r#"
        Title: "TC-5b4b7314 Cancel: size large → $1"
        Section: "Parking > Cancel"
        Type: "Acceptance"
        Preconditions: "FR-2: “Sentence FR-2.”\n\n1. Book, with size: large → booking: accepted"
        Steps: "1. Cancel, with size: large"
        Expected Result: "fee: $1"
        References: "FR-2"
    "#]]
    .assert_eq(&testrail.1);
    expect![[r#"
        Test ID: "TC-5b4b7314"
        Summary: "TC-5b4b7314 Cancel: size large → $1"
        Test Type: "Manual"
        Description: "FR-2: “Sentence FR-2.”"
        Labels: "FR-2;ordinary"
        Action: "Book"
        Data: "size: large"
        Result: "booking: accepted"

        Test ID: "TC-5b4b7314"
        Summary: "TC-5b4b7314 Cancel: size large → $1"
        Test Type: "Manual"
        Description: ""
        Labels: ""
        Action: "Cancel"
        Data: "size: large"
        Result: "fee: $1"
    "#]]
    .assert_eq(&xray.1);
    assert!(text(&all, CaseFormat::Csv).starts_with('\u{feff}'), "Excel needs the mark to read UTF-8");
}

#[test]
fn no_csv_cell_is_a_formula_or_too_long() {
    let long = "洗😀".repeat(20_000);
    for text in ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "＝1", "a\",\"=1\n=2", &long] {
        for format in [CaseFormat::Csv, CaseFormat::TestRail, CaseFormat::Xray] {
            let records = records(&filled_with(text), format);
            for cell in records.iter().flatten() {
                assert!(!cell.trim_start().starts_with(['=', '+', '-', '@', '＝']), "{format:?}: {cell}");
                assert!(cell.encode_utf16().count() <= 32_767);
            }
            assert!(text == long || records.iter().flatten().any(|cell| cell.contains(text)), "{format:?}: {text}");
            let title = match format {
                CaseFormat::TestRail => &records[1][0],
                CaseFormat::Xray => &records[1][1],
                _ => continue,
            };
            assert!(title.encode_utf16().count() <= 250 && !title.contains('\n'));
        }
    }
}

#[test]
fn a_workbook_holds_strings_under_frozen_headings() {
    let part = |all: &Acceptance, name: &str| {
        let content = export(all, CaseFormat::Xlsx, None).unwrap().content;
        let (mut archive, mut text) = (zip::ZipArchive::new(Cursor::new(content)).unwrap(), String::new());
        archive.by_name(name).unwrap().read_to_string(&mut text).unwrap();
        text
    };
    let all = filled_with("=洗衣机+1");
    for name in ["Cases", "Coverage", "Scenarios", "Questions"] {
        assert!(part(&all, "xl/workbook.xml").contains(&format!("name=\"{name}\"")), "{name}");
    }
    let sheet = part(&all, "xl/worksheets/sheet1.xml");
    assert!(sheet.contains("state=\"frozen\"") && !sheet.contains("<f>"));
    assert!(part(&all, "xl/sharedStrings.xml").contains("<t>=洗衣机+1</t>"));
    assert!(part(&filled_with(&"😀".repeat(20_000)), "xl/sharedStrings.xml").contains("😀…</t>"));
}

#[test]
fn gherkin_has_an_outline_for_each_row() {
    expect![[r#"
        Feature: Acceptance cases

          # Functionality: Parking
          Rule: Book

            # FR-1: “Sentence FR-1.”
            @FR-1
            Scenario Outline: <case> when size is small | large then accepted
              When "Book" is done with:
                | size | <size> |
              Then "booking" is "<booking>"

              Examples:
                | case        | kind     | size  | booking  |
                | TC-a9794184 | ordinary | small | accepted |
                | TC-9a45f59e | ordinary | large | accepted |

          # Functionality: Parking
          Rule: Cancel

            # FR-2: “Sentence FR-2.”
            @FR-2
            Scenario Outline: <case> when size is small | large then fee = $1
              Given "Book" was done with:
                | size | <earlier size> |
              And "booking" is "accepted"
              When "Cancel" is done with:
                | size | <size> |
              Then "fee" is "<fee>"

              Examples:
                | case        | kind     | earlier size | size  | fee |
                | TC-59a049b9 | ordinary | small        | small | $1  |
                | TC-5b4b7314 | ordinary | large        | large | $1  |
    "#]]
    .assert_eq(&text(&pairwise(&BOOKING), CaseFormat::Gherkin));
}

#[test]
fn gherkin_keeps_users_text_as_text() {
    let mut all = filled_with("a|b\\ <size> @x #y\nScenario: z");
    all.cases.truncate(1);
    expect![[r#"
        Feature: Acceptance cases

          # Functionality: a|b\ <size> @x #y Scenario: z
          Rule: a|b\ <size> @x #y Scenario: z

            # a|b\ <size> @x #y Scenario: z: “a|b\ <size> @x #y Scenario: z”
            @a_b___size___x__y_Scenario__z
            Scenario Outline: <case> a|b\ <size> @x #y Scenario: z
              When "a|b\ <size> @x #y Scenario: z" is done with:
                | a\|b\\ <size> @x #y\nScenario: z | <a b size x y Scenario z> |
                | size                             | <size 2>                  |
              Then "booking" is "<booking>"

              Examples:
                | case        | kind     | a b size x y Scenario z          | size 2 | booking  |
                | TC-a9794184 | ordinary | a\|b\\ <size> @x #y\nScenario: z | small  | accepted |
    "#]]
    .assert_eq(&text(&all, CaseFormat::Gherkin));
}
