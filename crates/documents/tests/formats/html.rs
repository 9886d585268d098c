use expect_test::expect;
use proviso_documents::read_document;

use crate::{read, refusal};

#[test]
fn confluence_loses_what_is_around_the_page() {
    let page = r#"<ol id="breadcrumbs"><li>Space</ol><h1><span id="title-text">Space : Parking</span></h1>
        <div id="main-content"><div class="toc-macro"><ul><li>Fees</ul></div><h1>Fees</h1><script>steal()</script>
        <div class="confluence-information-macro"><p>Cars pay <s>$2</s> <b>$3</b>.</p></div>
        <table><tr><th rowspan=2>Zone<th colspan=2>Rate<tr><th>Day<th>Night
        <tr><td>A<td rowspan=2>$2<td>$1<tr><td>B<td><ul><li>$3<li>Free on Sundays</ul></table>
        <ol type="a" start="2"><li>Pay on entry<li>Show the ticket</ol></div><div id="footer">Generated</div>"#;
    expect![[r#"
        # Parking

        ## Fees

        > Cars pay **$3**.

        | Zone | Rate Day | Rate Night |
        | --- | --- | --- |
        | A | $2 | $1 |
        | B | $2 | • $3 • Free on Sundays |

        b. Pay on entry
        c. Show the ticket
    "#]]
    .assert_eq(&read("a.html", page));
}

#[test]
fn google_docs_says_it_all_with_classes() {
    let page = r##"<style>@import url('https://example.com/f;g');.c1{color:#000;text-decoration:line-through}.c2{font-weight:700}
        @media print{.c2{display:none}}</style><p class="title">Parking</p>
        <ul class="lst-kix_a-0"><li><span class="c2">Cars</span> pay <span class="c1">$2</span>$3.<sup><a href="#cmnt1">[a]</a></sup></ul>
        <ul class="lst-kix_a-1"><li>Vans too.<sup><a href="#ftnt1" id="ftnt_ref1">[1]</a></sup></ul>
        <div><p><a href="#ftnt_ref1" id="ftnt1">[1]</a> Up to 3 tonnes.</p></div>
        <div><p><a href="#cmnt_ref1" id="cmnt1">[a]</a>It must be $4!</p></div>"##;
    expect![[r#"
        # Parking

        - **Cars** pay $3.

          - Vans too.

            [^1]: Up to 3 tonnes.
    "#]]
    .assert_eq(&read("a.html", page));
}

#[test]
fn notion_writes_a_list_for_each_item() {
    let page = r#"<h1 class="page-title">Parking</h1><ol start="1"><li>Enter</ol><ol start="2"><li>Pay</ol>
        <figure class="callout"><span class="icon">!</span><div>Keep the ticket.</div></figure>"#;
    assert_eq!(read("a.html", page), "# Parking\n\n1. Enter\n2. Pay\n\n> Keep the ticket.\n");
}

#[test]
fn a_mime_export_brings_its_pictures_and_a_remote_one_stays_unread() {
    let export = "Subject: Exported From Confluence\r\nMIME-Version: 1.0\r\nContent-Type: multipart/related; boundary=\"b\"\r\n\r\n\
        --b\r\nContent-Type: text/html; charset=UTF-8\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n\
        <p>Cars pay =E2=82=AC3 an=\r\n hour.</p><img src=3D\"abc\"><img src=3D\"https://example.com/x.png\">\r\n\
        --b\r\nContent-Type: application/octet-stream\r\nContent-Transfer-Encoding: base64\r\nContent-Location: file:///C:/abc\r\n\r\n\
        iVBORw0KGgoAAAANSUhEUg==\r\n--b--\r\n";
    assert!(read("a.doc", export).starts_with("Cars pay €3 an hour.\n"));
    let document = read_document("a.doc", export.as_bytes()).unwrap();
    let [held, remote] = document.figures()[..] else { panic!("{document:?}") };
    assert!(held.image.is_ok() && remote.image.clone().unwrap_err().contains("nothing is fetched"));
}

#[test]
fn a_page_is_decoded_as_it_says_and_bounded() {
    assert_eq!(read("a.htm", b"<meta charset=windows-1252><p>\xa33"), "£3\n");
    assert_eq!(refusal("a.html", "<div>".repeat(100_000)), "a.html is past the limit of 200 levels of markup");
    let wide = format!("<table><tr><td rowspan=999>{}<td>b{}", "a ".repeat(10_000), "<tr><td>c".repeat(999));
    assert_eq!(refusal("a.html", wide), "a.html is past the limit of 5 MiB of text");
}
