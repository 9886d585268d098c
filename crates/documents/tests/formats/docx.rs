use expect_test::expect;
use proviso_documents::read_document;

use crate::{PNG, cited, read, refusal, zipped};

const STYLES: &str = r#"<style styleId="T"><name val="Title"/></style>
<style styleId="Ueberschrift1"><name val="heading 1"/><pPr><numPr><numId val="1"/></numPr></pPr></style>
<style styleId="Own"><name val="Our heading"/><basedOn val="Ueberschrift1"/></style>
<style styleId="Gone"><name val="Withdrawn"/><rPr><strike/></rPr></style>"#;
const NUMBERING: &str = r#"<abstractNum abstractNumId="0">
<lvl ilvl="0"><start val="3"/><numFmt val="decimal"/><lvlText val="%1."/></lvl>
<lvl ilvl="1"><start val="1"/><numFmt val="decimal"/><lvlText val="%1.%2"/></lvl>
<lvl ilvl="2"><start val="1"/><numFmt val="lowerRoman"/><lvlText val="(%3)"/></lvl></abstractNum>
<num numId="1"><abstractNumId val="0"/></num>"#;

fn docx(body: &str) -> Vec<u8> {
    let related = |all: &[(&str, &str)]| {
        let each = all
            .iter()
            .map(|(kind, target)| format!(r#"<Relationship Id="{kind}" Type="x/{kind}" Target="{target}"/>"#));
        format!("<Relationships>{}</Relationships>", each.collect::<String>())
    };
    let parts = [("styles", "s.xml"), ("numbering", "n.xml"), ("footnotes", "f.xml"), ("image", "media/a.png")];
    zipped(&[
        ("_rels/.rels", related(&[("officeDocument", "word/document.xml")]).as_bytes()),
        ("word/_rels/document.xml.rels", related(&parts).as_bytes()),
        ("word/document.xml", format!(r#"<document xmlns="urn:w"><body>{body}</body></document>"#).as_bytes()),
        ("word/s.xml", format!("<styles>{STYLES}</styles>").as_bytes()),
        ("word/n.xml", format!("<numbering>{NUMBERING}</numbering>").as_bytes()),
        (
            "word/f.xml",
            format!(r#"<footnotes><footnote id="7">{}</footnote></footnotes>"#, p("", "Up to 3 tonnes.")).as_bytes(),
        ),
        ("word/media/a.png", PNG),
    ])
}

fn r(text: &str) -> String {
    format!("<r><t>{text}</t></r>")
}

fn p(properties: &str, text: &str) -> String {
    format!("<p><pPr>{properties}</pPr>{}</p>", r(text))
}

#[test]
fn numbers_are_those_that_word_shows() {
    let level = |level, text| p(&format!(r#"<numPr><ilvl val="{level}"/><numId val="1"/></numPr>"#), text);
    let body = [
        p(r#"<pStyle val="T"/>"#, "Parking"),
        p(r#"<pStyle val="Ueberschrift1"/>"#, "Fees"),
        level(1, "These pay:"),
        level(2, "cars;"),
        level(2, "vans."),
        p("", "A remark."),
        level(1, "Bicycles are free."),
        p(r#"<pStyle val="Own"/>"#, "Fines"),
        level(1, "Towing costs $120."),
    ];
    expect![[r#"
        # Parking

        ## 3. Fees

        3.1 These pay:

            (i) cars;
            (ii) vans.

        A remark.

        3.2 Bicycles are free.

        ## 4. Fines

        4.1 Towing costs $120.
    "#]]
    .assert_eq(&read("a.docx", docx(&body.concat())));
    assert_eq!(cited("a.docx", docx(&body.concat()), "Towing"), "a.docx, paragraph 9");
}

#[test]
fn tracked_changes_read_as_accepted_and_struck_text_is_gone() {
    let body = [
        format!(
            "<p>{}<del><r><delText>$2</delText></r></del><ins>{}</ins><commentReference/></p>",
            r("Cars pay "),
            r("$3.")
        ),
        p("<rPr><del/></rPr>", "Vans pay "),
        p("", "$4."),
        format!("<p><moveFrom>{}</moveFrom><r><rPr><strike/></rPr><t>No buses.</t></r></p>", r("Moved.")),
        p(r#"<pStyle val="Gone"/>"#, "No lorries."),
        format!("<p><moveTo>{}</moveTo><r><instrText>PAGE</instrText></r></p>", r("Moved.")),
    ];
    assert_eq!(read("a.docx", docx(&body.concat())), "Cars pay $3.\n\nVans pay $4.\n\nMoved.\n");
}

#[test]
fn a_merged_value_is_on_every_row() {
    let cell = |properties: &str, text: &str| format!("<tc><tcPr>{properties}</tcPr>{}</tc>", p("", text));
    let rows = [
        cell(r#"<gridSpan val="3"/>"#, "Tariff"),
        cell("", "Zone") + &cell("", "Day") + &cell("", "Rate"),
        cell(r#"<vMerge val="restart"/>"#, "A") + &cell("", "Weekday") + &cell(r#"<vMerge val="restart"/>"#, "$2"),
        cell("<vMerge/>", "") + &cell("", "Sunday") + &cell("<vMerge/>", ""),
        "<trPr><del/></trPr>".to_owned() + &cell("", "B") + &cell("", "Any") + &cell("", "$9"),
    ];
    let table = format!("<tbl><tr>{}</tr></tbl>", rows.join("</tr><tr>"));
    expect![[r#"
        Tariff

        | Zone | Day | Rate |
        | --- | --- | --- |
        | A | Weekday | $2 |
        | A | Sunday | $2 |
    "#]]
    .assert_eq(&read("a.docx", docx(&table)));
}

#[test]
fn footnotes_and_pictures_follow_their_paragraph() {
    let anchors =
        r#"<r><footnoteReference id="7"/><drawing><docPr descr="The gate"/><blip embed="image"/></drawing></r>"#;
    let file = docx(&format!("<p>{}{anchors}</p>", r("Vans pay $3.")));
    assert!(read("a.docx", &file).starts_with("Vans pay $3.\n\n[^1]: Up to 3 tonnes.\n\n![The gate]("));
    assert_eq!(&*read_document("a.docx", &file).unwrap().figures()[0].image.clone().unwrap().bytes, PNG);
}

#[test]
fn bad_files_are_refused_with_the_cause() {
    let file = docx(&p("", "Text."));
    assert!(refusal("a.docx", &file[..file.len() / 2]).starts_with("a.docx is damaged: it is cut short"));
    assert_eq!(refusal("a.docx", zipped(&[("a", b"")])), "a.docx is damaged: it holds no Word document");
    assert_eq!(refusal("a.docx", docx(&"<sdt>".repeat(100_000))), "a.docx is past the limit of 200 levels of markup");
    let mut office = b"\xd0\xcf\x11\xe0".to_vec();
    assert!(refusal("a.doc", &office).ends_with("save it as DOCX"));
    office.extend("EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes));
    assert!(refusal("a.docx", &office).starts_with("a.docx is encrypted"));
}
