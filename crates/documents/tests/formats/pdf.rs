use expect_test::expect;

use crate::{cited, read, refusal};

/// Each page is its drawing commands, from the bottom left of an A4 sheet.
fn pdf(pages: &[String]) -> Vec<u8> {
    let stream = |keys: &str, data: &str| format!("<<{keys}/Length {}>>\nstream\n{data}\nendstream", data.len());
    let chinese = |encoding| {
        let glyphs = "/Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 0>>";
        format!("<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/{encoding}/DescendantFonts[<<{glyphs}>>]>>")
    };
    let kids: String = (0..pages.len()).map(|at| format!("{} 0 R ", 8 + 2 * at)).collect();
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".into(),
        format!("<</Type/Pages/Kids[{kids}]/Count {}>>", pages.len()),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>".into(),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica-Bold/Encoding/WinAnsiEncoding>>".into(),
        stream("/Subtype/Image/Width 1/Height 1/ColorSpace/DeviceRGB/BitsPerComponent 8", "abc"),
        chinese("UniGB-UCS2-H"),
        chinese("GBK-EUC-H"),
    ];
    for page in pages {
        let resources = "/Resources<</Font<</R 3 0 R/B 4 0 R/U 6 0 R/G 7 0 R>>/XObject<</I 5 0 R>>>>";
        objects.push(format!(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]{resources}/Contents {} 0 R>>",
            objects.len() + 2
        ));
        objects.push(stream("", page));
    }
    let (mut file, mut table) = ("%PDF-1.4\n".to_owned(), "0000000000 65535 f \n".to_owned());
    for (object, number) in objects.iter().zip(1..) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let size = objects.len() + 1;
    format!("{file}xref\n0 {size}\n{table}trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{}\n%%EOF", file.len())
        .into()
}

fn set(font: &str, x: u32, y: u32, text: &str) -> String {
    format!("BT /{font} Tf {x} {y} Td ({text}) Tj ET\n")
}

fn lines(x: u32, top: u32, lines: &[&str]) -> String {
    lines.iter().zip(0..).map(|(line, at)| set("R 10", x, top - 12 * at, line)).collect()
}

fn rule(x0: u32, y0: u32, x1: u32, y1: u32) -> String {
    format!("{x0} {y0} m {x1} {y1} l S\n")
}

#[test]
fn prose_runs_across_pages_without_their_furniture() {
    let furniture = |page: u32| {
        set("R 10", 70, 790, "Staff must not share this") + &set("R 10", 280, 50, &format!("Page {page} of 2"))
    };
    let first = [
        furniture(1),
        set("B 16", 70, 740, "Parking"),
        lines(70, 710, &["Vans pay $3."]) + &set("R 6", 130, 714, "1"),
        lines(70, 690, &["Buses are free."]) + &rule(70, 693, 140, 693),
        lines(80, 670, &["1. Take a ticket.", "2. Pay before you leave."]),
        lines(
            70,
            130,
            &[
                "A ticket that is lost costs as much as the longest stay that the car park al-",
                "lows, and a warden allows no discount on it, whoever asks and however",
            ],
        ),
        set("R 8", 70, 90, "1 Up to 3 tonnes."),
    ];
    let file = pdf(&[
        first.concat(),
        furniture(2) + &lines(70, 740, &["they ask. Nobody is exempt."]) + "q 90 0 0 90 70 500 cm /I Do Q",
    ]);
    expect![[r#"
        # Parking

        Vans pay $3.

        [^1]: Up to 3 tonnes.

        1. Take a ticket.
        2. Pay before you leave.

        A ticket that is lost costs as much as the longest stay that the car park allows, and a warden allows no discount on it, whoever asks and however they ask. Nobody is exempt.

        ![](1ebe921882080fcc)
    "#]].assert_eq(&read("a.pdf", &file));
    assert_eq!(
        [cited("a.pdf", &file, "A ticket"), cited("a.pdf", &file, "Nobody")],
        ["a.pdf, page 1", "a.pdf, page 2"]
    );
}

#[test]
fn columns_are_read_down_even_if_they_were_drawn_across() {
    let left = [
        "The first hour is free for every car",
        "that enters before noon, and each",
        "further hour costs two dollars until",
        "the gates close. A van pays twice as",
    ];
    let right = ["much as a car does, at any hour of", "the day, and a bus may not enter."];
    let rows = (0..4).map(|at| {
        lines(70, 700 - 12 * at as u32, &left[at..=at])
            + &lines(250, 700 - 12 * at as u32, right.get(at..=at).unwrap_or_default())
    });
    assert_eq!(read("a.pdf", pdf(&[rows.collect()])), format!("{} {}\n", left.join(" "), right.join(" ")));
}

#[test]
fn a_table_is_found_with_rules_or_without() {
    let rows = [["Zone", "Day", "Rate"], ["A", "Weekday", "$2"], ["", "Sunday", "$1"]];
    let text = rows
        .iter()
        .zip(0..)
        .flat_map(|(row, y)| row.iter().zip(0..).map(move |(cell, x)| set("R 10", 75 + 100 * x, 700 - 20 * y, cell)));
    let text: String = text.collect();
    let across = [(70, 714), (70, 694), (170, 674), (70, 654)].map(|(x, y)| rule(x, y, 370, y)).concat();
    let down = [70, 170, 270, 370].map(|x| rule(x, 654, x, 714)).concat();
    let table = "| Zone | Day | Rate |\n| --- | --- | --- |\n| A | Weekday | $2 |\n| A | Sunday | $1 |\n";
    assert_eq!(read("a.pdf", pdf(&[format!("{text}{across}{down}")])), table);
    assert_eq!(read("a.pdf", pdf(&[text])), table);
}

#[test]
fn bad_files_are_refused_with_the_cause() {
    assert!(refusal("a.pdf", pdf(&["595 0 0 842 0 0 cm /I Do".into()])).starts_with("a.pdf is a scan"));
    assert!(refusal("a.pdf", &pdf(&[lines(70, 700, &["Text."])])[..200]).starts_with("a.pdf is damaged"));
    assert_eq!(refusal("a.pdf", pdf(&vec![String::new(); 2001])), "a.pdf is past the limit of 2000 pages");
}

#[test]
fn a_page_reads_alike_at_any_rotation() {
    let page = lines(70, 400, &["Vans pay $3."]) + &lines(70, 380, &["Cars pay $2."]);
    for turn in ["0 1 -1 0 595 0", "-1 0 0 -1 595 842", "0 -1 1 0 0 842"] {
        assert_eq!(read("a.pdf", pdf(&[format!("{turn} cm {page}")])), "Vans pay $3.\n\nCars pay $2.\n", "{turn}");
    }
}

#[test]
fn chinese_is_decoded_from_unicode_and_from_gbk() {
    for (font, codes) in [("U", "505C8F668D39"), ("G", "CDA3B3B5B7D1")] {
        assert_eq!(read("a.pdf", pdf(&[format!("BT /{font} 10 Tf 70 700 Td <{codes}> Tj ET")])), "停车费\n");
    }
}
