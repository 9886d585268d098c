use expect_test::{Expect, expect};
use itertools::Itertools;
use proviso_extract::Corpus;

/// The terms of a document, one to a line.
fn check(text: &str, expected: Expect) {
    let documents = [proviso_documents::read_document("prd.md", text.as_bytes()).unwrap()];
    let corpus = Corpus::new(&documents);
    let lines = corpus.glossary().iter().map(|term| {
        let lists = [
            ("kinds", &term.members),
            ("parts", &term.parts),
            ("also", &term.synonyms),
            ("states", &term.states),
            ("events", &term.events),
        ];
        let lists = lists
            .iter()
            .filter(|(_, list)| !list.is_empty())
            .map(|(what, list)| format!(" [{what}: {}]", list.join(", ")));
        format!("L{} {}{}\n", term.place.as_ref().unwrap().at.line().unwrap(), term.name, lists.format(""))
    });
    expected.assert_eq(&lines.collect::<String>());
}

#[test]
fn sentences_give_kinds_parts_and_other_names() {
    check(
        "There are three kinds of permit: resident, trade and visitor.\n\nA blue badge is a kind of permit.\n\n\
         Vans and lorries are types of goods vehicle.\n\nAn appeal must include the ticket number, a reason and a photo.\n\n\
         A penalty notice, also called a fine, is sent by post.\n\nGates use Number Plate Recognition (NPR).\n\n\
         The zone is one of north, south or central.\n\nAn appeal has three states: open, upheld and dismissed.",
        expect![[r#"
            L1 permit kind [kinds: resident, trade, visitor, blue badge]
            L5 goods vehicle [kinds: vans, lorries]
            L7 appeal [parts: ticket number, reason, photo]
            L9 penalty notice [also: fine]
            L11 Number Plate Recognition [also: NPR]
            L13 zone [kinds: north, south, central]
            L15 appeal states [states: open, upheld, dismissed]
        "#]],
    );
}

#[test]
fn a_list_under_a_lead_in_is_read_with_it() {
    check(
        "There are two types of bay:\n\n- **Short stay:** up to an hour. It is marked in white.\n- Loading - for vans\n\n\
         A ticket consists of:\n\n1. a code\n2. the time of entry",
        expect![[r#"
            L1 bay type [kinds: short stay, loading]
            L6 ticket [parts: code, time of entry]
        "#]],
    );
}

#[test]
fn glossary_tables_and_lists_define_terms() {
    check(
        "## Glossary\n\n| Term | Also called | Definition |\n|-|-|-|\n| Bay | space, slot | Where one car stands. |\n\
         | Electric vehicle (EV) | - | A kind of car that plugs in. |\n\n- **Warden:** Someone who patrols. Also called an attendant.\n\
         - Shift: one of early, late or night",
        expect![[r#"
            L5 Bay [also: space, slot]
            L6 Electric vehicle [also: EV]
            L6 car [kinds: electric vehicle]
            L8 Warden [also: attendant]
            L9 Shift [kinds: early, late, night]
        "#]],
    );
}

#[test]
fn chinese_sentences_define_terms() {
    check(
        "本办法所称临时停车，是指停放不超过一天的停车。\n\n车辆分为小型车、中型车和大型车三类。\n\n\
         停车申请应当包括车牌号码、联系电话和停放日期。\n\n城东公共停车场（以下简称“本场”）全天开放。\n\n\
         房车是一种大型车。\n\n缴费可以采用下列方式：\n\n（一）现金；\n\n（二）扫码。",
        expect![[r#"
            L1 临时停车
            L3 车辆 [kinds: 小型车, 中型车, 大型车]
            L5 停车申请 [parts: 车牌号码, 联系电话, 停放日期]
            L7 城东公共停车场 [also: 本场]
            L9 大型车 [kinds: 房车]
            L11 缴费方式 [kinds: 现金, 扫码]
        "#]],
    );
}

#[test]
fn ordinary_sentences_define_nothing() {
    check(
        "Drivers have two hours (or more) to leave. The fee includes tax. It is a kind of magic for us all.\n\nPay online (VAT applies). Signs come in the following order: name, price.\n\n票面显示场地简称、车位。",
        expect![""],
    );
}
