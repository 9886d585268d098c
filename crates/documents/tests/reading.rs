use std::fs;

use expect_test::expect;
use proviso_documents::{MAX_DOCUMENT_BYTES, read_document, read_documents, to_markdown};
use proviso_domain::Block;

const SAMPLE: &str = "---\ntitle: x\n---\n# Parking\n\nThe first **twenty\nminutes** are ~~half price~~ free.<!-- draft -->\n\n\
    - [ ] One\n  - Two `b`\n\n3. Three\n\n> Quoted\n\n| Zone | Rate |\n|--|--|\n| A | $2<br>an hour |\n| | |\n";

fn read(name: &str, text: &str) -> String {
    to_markdown(&read_document(name, text.as_bytes()).unwrap())
}

fn refusal(name: &str, bytes: &[u8]) -> String {
    read_document(name, bytes).unwrap_err().to_string()
}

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
    let document = read_document("a.md", SAMPLE.as_bytes()).unwrap();
    let Block::Paragraph(passage) = &document.blocks[1] else { panic!("{:?}", document.blocks[1]) };
    assert_eq!(passage.line_at(passage.text.find("twenty").unwrap()), 6);
    assert_eq!(passage.line_at(passage.text.find("minutes").unwrap()), 7);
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
    assert_eq!(refusal("a.md", &vec![b'a'; MAX_DOCUMENT_BYTES + 1]), "a.md is larger than the limit of 5 MiB");
    assert_eq!(refusal("a.md", ">".repeat(10_000).as_bytes()), "a.md nests lists and quotes more than 32 deep");
    assert!(refusal("a.pdf", b"%PDF").contains("save it as Markdown"));
}

#[test]
fn a_folder_gives_each_of_its_documents_once() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().to_owned();
    assert!(read_documents(std::slice::from_ref(&root)).unwrap_err().to_string().contains("holds no Markdown"));
    fs::create_dir(root.join("old")).unwrap();
    for name in ["b.md", "old/a.TXT", ".hidden.md", "logo.png"] {
        fs::write(root.join(name), "Text.").unwrap();
    }
    let documents = read_documents(&[root.clone(), root.join("b.md")]).unwrap();
    assert_eq!(documents.iter().map(|document| document.name.as_str()).collect::<Vec<_>>(), ["b.md", "old/a.TXT"]);
}
