use expect_test::{Expect, expect};
use itertools::Itertools;
use proviso_extract::Corpus;

/// Each sentence with its kind, its section and, if it is a requirement, the id that the document gives it.
fn check(name: &str, text: &str, expected: &Expect) {
    let documents = [proviso_documents::read_document(name, text.as_bytes()).unwrap()];
    let corpus = Corpus::new(&documents);
    let requirements = corpus.requirements();
    let lines = corpus.filtered().into_iter().map(|found| {
        let requirement = requirements.iter().find(|requirement| requirement.place == found.place);
        let id = requirement.map(|requirement| requirement.id.as_str()).filter(|id| !id.starts_with("R-"));
        format!("{} [{}] {} {}\n", found.kind.name(), found.place.section.join("/"), id.unwrap_or("-"), found.quote)
    });
    expected.assert_eq(&lines.into_iter().join(""));
}

#[test]
fn english_sentences_are_testable_knowledge_or_neither() {
    check(
        "prd.md",
        "We hope to cut queues. A tray means one main dish and one side. Staff must show a badge.\n\n\
         There are three kinds of meal: breakfast, lunch and dinner.",
        &expect![[r#"
            neither [] - We hope to cut queues.
            knowledge [] - A tray means one main dish and one side.
            testable [] - Staff must show a badge.
            knowledge [] - There are three kinds of meal: breakfast, lunch and dinner.
        "#]],
    );
}

#[test]
fn chinese_plain_text_has_headings_articles_and_sentences() {
    let text = "员工食堂管理办法\n第一章 总则\n第一条 为规范食堂管理，制定本办法。\n第二条 工作餐是指食堂在工作日供应的午餐。\
                食堂应当加强卫生管理。\n第二章 订餐\n第三条 每人每日订餐不得超过 ２ 份。已出餐的订单不得取消。\n\
                3.2 订单应当包括工号、菜品等内容。\n第四条 本办法自发布之日起施行。";
    let expected = expect![[r#"
        neither [员工食堂管理办法/第一章 总则] - 为规范食堂管理，制定本办法。
        knowledge [员工食堂管理办法/第一章 总则] - 工作餐是指食堂在工作日供应的午餐。
        neither [员工食堂管理办法/第一章 总则] - 食堂应当加强卫生管理。
        testable [员工食堂管理办法/第二章 订餐] 第三条 每人每日订餐不得超过 ２ 份。
        testable [员工食堂管理办法/第二章 订餐] 第三条-2 已出餐的订单不得取消。
        knowledge [员工食堂管理办法/第二章 订餐] 3.2 订单应当包括工号、菜品等内容。
        neither [员工食堂管理办法/第二章 订餐] - 本办法自发布之日起施行。
    "#]];
    check("rules.txt", text, &expected);
    check("rules.txt", &format!("\u{feff}{}", text.replace('\n', "\r\n")), &expected);
}
