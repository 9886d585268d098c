use std::fs;

use expect_test::expect;
use proviso_documents::{MAX_TEXT_BYTES, read_document, read_documents};

use crate::{cited, read, refusal};

const SAMPLE: &str = "---\ntitle: x\n---\n# Parking\n\nThe first **twenty\nminutes** are ~~half price~~ free.<!-- draft -->\n\n\
    - [ ] One\n  - Two `b`\n\n3. Three\n\n> Quoted\n\n| Zone | Rate |\n|--|--|\n| A | $2<br>an hour |\n| | |\n";

#[test]
fn markdown_keeps_structure_and_drops_what_a_reader_does_not_see() {
    expect![[r#"
        # Parking

        The first **twenty minutes** are free.

        - One

          - Two `b`

        3. Three

        > Quoted

        | Zone | Rate |
        | --- | --- |
        | A | $2 an hour |
    "#]]
    .assert_eq(&read("a.md", SAMPLE));
}

#[test]
fn a_wrapped_passage_knows_the_line_of_each_word() {
    assert_eq!([cited("a.md", SAMPLE, "twenty"), cited("a.md", SAMPLE, "minutes")], ["a.md:6", "a.md:7"]);
}

#[test]
fn line_ends_and_byte_order_marks_change_nothing() {
    let clean = read_document("a.md", SAMPLE.as_bytes()).unwrap();
    let utf16 = format!("\u{feff}{SAMPLE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n")).into_bytes();
    for bytes in [utf16, windows, SAMPLE.replace('\n', "\r").into_bytes()] {
        assert_eq!(read_document("a.md", &bytes).unwrap(), clean);
    }
}

#[test]
fn plain_text_gets_its_headings_and_lists() {
    let text = "PARKING\nRules for the car park.\n\n1.1 Charges\n\n    Stays of <20 minutes are free.\n\n  • Cars pay $2.\n  \
        • Vans pay $3.\n\n2. Permits\n----------\n\nResidents never pay.\n";
    expect![[r#"
        # PARKING

        Rules for the car park.

        ### 1.1 Charges

        Stays of <20 minutes are free.

        - Cars pay $2.
        - Vans pay $3.

        ## 2. Permits

        Residents never pay.
    "#]]
    .assert_eq(&read("a.txt", text));
}

#[test]
fn bad_files_are_refused_with_the_cause() {
    assert_eq!(refusal("a.md", b" \n\n"), "a.md is empty");
    assert_eq!(refusal("a.md", b"PK\x03\x04\0\0"), "a.md is a binary file, not text");
    assert_eq!(refusal("a.txt", b"Fees\n\xa35"), "a.txt is not UTF-8 (first at line 2); save it as UTF-8");
    assert_eq!(refusal("a.md", vec![b'a'; MAX_TEXT_BYTES + 1]), "a.md is past the limit of 5 MiB of text");
    assert_eq!(refusal("a.md", ">".repeat(10_000)), "a.md is past the limit of 32 levels of lists and quotes");
    assert!(refusal("a.odt", b"PK").contains("save it as Markdown"));
}

#[test]
fn a_folder_gives_each_of_its_documents_once() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().to_owned();
    assert!(read_documents(std::slice::from_ref(&root)).unwrap_err().to_string().contains("holds no document"));
    fs::create_dir(root.join("old")).unwrap();
    for name in ["b.md", "old/a.TXT", ".hidden.md", "logo.png"] {
        fs::write(root.join(name), "Text.").unwrap();
    }
    let documents = read_documents(&[root.clone(), root.join("b.md")]).unwrap();
    assert_eq!(documents.iter().map(|document| document.name.as_str()).collect::<Vec<_>>(), ["b.md", "old/a.TXT"]);
}

#[test]
fn markdown_has_footnotes_definitions_and_cells_that_mean_as_above() {
    let text = "---\ntitle: Parking\n---\n# Fees\n\nVans pay $3.[^v] <del>Cars too.</del>\n\n| Zone | Day | Rate |\n|-|-|-|\n| A | Weekday | $2 |\n\
        | | Sunday | $1 |\n\n# Terms\n\nBay\n: One marked space.\n\n[^v]: Up to 3 tonnes.\n";
    expect![[r#"
        # Parking

        ## Fees

        Vans pay $3.

        [^v]: Up to 3 tonnes.

        | Zone | Day | Rate |
        | --- | --- | --- |
        | A | Weekday | $2 |
        | A | Sunday | $1 |

        ## Terms

        **Bay:** One marked space.
    "#]]
    .assert_eq(&read("a.md", text));
}
