use expect_test::expect;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

use crate::{cited, read, refusal};

const CLEAN: &str = "Zone,Note,Rate\nA,\"Near, and lit\",$2\nB,Far,$1\n";

#[test]
fn csv_as_spreadsheets_save_it_gives_the_same_table() {
    let table = read("a.csv", CLEAN);
    for saved in [
        "\u{feff}Zone;Note;Rate\r\nA;Near, and lit;$2\r\nB;Far;$1",
        "sep=|\nZone|Note|Rate\nA|Near, and lit|$2\nB|Far|$1",
        "Zone\tNote\tRate\n\nA\tNear, and lit\t$2\n\t\t\nB\tFar\t$1\n\n",
        ",Zone,,Note,Rate,\n,A,,\"Near, and lit\",$2,\n,B,,Far,$1,\n",
    ] {
        assert_eq!(read("a.csv", saved), table, "{saved}");
    }
    for title in ["Tariff\n", "Tariff,,\n,,\n"] {
        assert_eq!(read("a.csv", format!("{title}{CLEAN}")), format!("Tariff\n\n{table}"));
    }
    assert_eq!(cited("a.csv", format!("Tariff\n\n{CLEAN}"), "Far"), "a.csv, cell B5");
    assert!(refusal("a.csv", "a,b\n1,\"2\n3,4\n").ends_with("opens on line 2 is never closed"));
}

#[test]
fn a_workbook_reads_as_it_looks() {
    let (plain, bold, struck) = (Format::new(), Format::new().set_bold(), Format::new().set_font_strikethrough());
    let shown = |code| Format::new().set_num_format(code);
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().set_name("Fees").unwrap();
    sheet.merge_range(0, 0, 0, 2, "Tariff", &bold).unwrap();
    sheet.write_row_with_format(1, 0, ["Zone", "Rate", "Discount"], &bold).unwrap();
    sheet.merge_range(2, 0, 3, 0, "A", &plain).unwrap();
    for (row, rate, discount) in [(2, 1200.5, 0.15), (3, 2.0, 0.07)] {
        sheet.write_with_format(row, 1, rate, &shown("\"$\"#,##0.00")).unwrap();
        sheet.write_with_format(row, 2, discount, &shown("0%")).unwrap();
    }
    sheet.write_row_with_format(4, 0, ["B", "$9", "0%"], &struck).unwrap();
    sheet.write_row_with_format(6, 0, ["From", "Rule"], &bold).unwrap();
    sheet
        .write_with_format(7, 0, ExcelDateTime::from_ymd(2030, 1, 2).unwrap(), &Format::new().set_num_format_index(14))
        .unwrap();
    sheet.write_rich_string(7, 1, &[(&plain, "Vans pay "), (&struck, "$2"), (&plain, "$3")]).unwrap();
    workbook.add_worksheet().set_hidden(true).write(0, 0, "Old").unwrap();
    let file = workbook.save_to_buffer().unwrap();
    expect![[r#"
        # Fees

        Tariff

        | Zone | Rate | Discount |
        | --- | --- | --- |
        | A | $1,200.50 | 15% |
        | A | $2.00 | 7% |

        | From | Rule |
        | --- | --- |
        | 2030-01-02 | Vans pay $3 |
    "#]]
    .assert_eq(&read("a.xlsx", &file));
    assert_eq!(cited("a.xlsx", &file, "7%"), "a.xlsx, cell Fees!C4");
}
