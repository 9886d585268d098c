//! State machines, operationalisation and the order of rules.

use expect_test::{Expect, expect};
use itertools::Itertools;
use proviso_extract::Corpus;

/// The rules of a document, with each citation shown as its line.
fn rules(text: &str) -> String {
    let documents = [proviso_documents::read_document("prd.md", text.as_bytes()).unwrap()];
    let corpus = Corpus::new(&documents);
    let requirements = corpus.requirements();
    let rules = corpus.propose(&requirements).rules.iter().map(|rule| format!("{}\n", rule.text)).join("");
    let derived = requirements.iter().filter(|requirement| requirement.id.as_str().starts_with("R-"));
    derived
        .fold(rules, |rules, cited| rules.replace(cited.id.as_str(), &format!("L{}", cited.place.at.line().unwrap())))
}

fn check(text: &str, expected: Expect) {
    expected.assert_eq(&rules(text));
}

/// Only the names of the rules, and what they come after.
fn check_order(text: &str, expected: Expect) {
    let rules = rules(text);
    let lines = rules.lines().filter(|line| line.starts_with("rule ") || line.starts_with("  after "));
    expected.assert_eq(&lines.map(|line| format!("{line}\n")).join(""));
}

const APPEALS: &str = "```mermaid\nstateDiagram-v2\n[*] --> Draft\nDraft --> Lodged : lodge\nLodged --> Upheld : uphold\n\
    Lodged --> Withdrawn : withdraw\nUpheld --> [*]\n```\n";

#[test]
fn a_diagram_is_a_machine_whose_guards_are_inputs() {
    check(
        "# Barrier\n\n```mermaid\nstateDiagram-v2\nstate Size <<choice>>\n[*] --> Shut\nShut --> Size : scanTicket [paid]\n\
         Size --> HalfOpen : height <= 2 m\nSize --> Open : else\nOpen --> Shut : test [sound]\nOpen --> Locked : test [bent]\n\
         HalfOpen --> Shut\nLocked --> [*]\n```",
        expect![[r#"
            rule Barrier states
              inputs  paid: yes/no, height: number of m, test result: sound | bent
              states  shut | half open | open | locked
              a: shut -> half open on scan ticket when paid and height <= 2 m  # L8, L7, L6
              b: shut -> open on scan ticket when paid and height > 2 m  # L9, L7, L6
              c: open -> shut on test when test result is sound  # L10
              d: open -> locked on test when test result is bent  # L11
              e: half open -> shut on move to shut  # L12
              f: when state is locked then rejected  # L13
              g: otherwise rejected  # L6
        "#]],
    );
}

#[test]
fn a_diagram_that_is_said_to_be_partial_refuses_only_what_follows_an_end() {
    check(
        &format!("# Appeals\n\nThis is a simplified picture.\n\n{APPEALS}"),
        expect![[r#"
        rule Appeals states
          states  draft | lodged | upheld | withdrawn
          a: draft -> lodged on lodge  # L8, L7
          b: lodged -> upheld on uphold  # L9
          c: lodged -> withdrawn on withdraw  # L10
          d: when state is upheld then rejected  # L11
    "#]],
    );
}

#[test]
fn tables_of_moves_are_machines_and_fares_are_not() {
    check(
        "## Bay status\n\n| From | Event | To | Condition |\n|-|-|-|-|\n| Free | enter | Taken | |\n| Taken | leave | Free | paid |\n\
         | Any | block | Blocked | |\n\n## Gate\n\n| State \\ Event | push | coin |\n|-|-|-|\n| Locked | - | Free |\n| Free | Locked | Free |",
        expect![[r#"
            rule Bay status
              inputs  paid: yes/no
              states  free | taken | blocked
              a: free -> taken on enter  # L5
              b: taken -> free on leave when paid  # L6
              c: free | taken -> blocked on block  # L7
              d: otherwise rejected  # L5
            rule Gate states
              states  locked | free
              a: locked -> free on coin  # L13
              b: free -> locked on push  # L14
              c: free -> free on coin  # L14
              d: otherwise rejected  # L13
        "#]],
    );
    let fares = rules("| From | To | Fare |\n|-|-|-|\n| North | South | $2 |\n| South | North | $3 |");
    assert!(fares.contains("$3") && !fares.contains("states"), "{fares}");
}

#[test]
fn sentences_that_chain_are_a_machine() {
    check(
        "## Appeals\n\nA draft can be submitted; only a submitted appeal can be approved or dismissed. An approved appeal \
         cannot be withdrawn. A submitted appeal can be withdrawn. A receipt can be printed.",
        expect![[r#"
            rule Appeals states
              inputs  event: submit | approve | dismiss | withdraw
              states  draft | submitted | approved | dismissed | withdrawn
              a: draft -> submitted on submit  # L3
              b: submitted -> approved on approve  # L3
              c: submitted -> dismissed on dismiss  # L3
              d: when state is approved and event is withdraw then rejected  # L3
              e: submitted -> withdrawn on withdraw  # L3
              f: when state is not submitted and event is approve then rejected  # L3
              g: when state is not submitted and event is dismiss then rejected  # L3
        "#]],
    );
    check(
        "## 申诉\n\n草稿可以提交。只有已提交的申诉才可以批准。已批准的申诉不得提交。",
        expect![[r#"
        rule 申诉状态
          inputs  event: 提交 | 批准
          states  草稿 | 已提交 | 已批准
          a: 草稿 -> 已提交 on 提交  # L3
          b: 已提交 -> 已批准 on 批准  # L3
          c: when state is 已批准 and event is 提交 then rejected  # L3
          d: when state is not 已提交 and event is 批准 then rejected  # L3
    "#]],
    );
}

const PERMITS: &str = "There are four permit types: resident, trade, visitor and staff.\n\n";

#[test]
fn any_other_kind_is_the_members_not_named() {
    check(
        &format!("{PERMITS}The fee is $2 for residents, $3 for staff and $9 for any other permit type."),
        expect![[r#"
            rule Fee
              inputs  permit types: resident | staff | trade | visitor
              output  fee: money in $
              a: when permit types is resident then fee = $2  # L3
              b: when permit types is staff then fee = $3  # L3
              c: when permit types is trade | visitor then fee = $9  # L3
        "#]],
    );
    check(
        &format!(
            "{PERMITS}For residents, a stay must not exceed 12 hours. For any other permit type, a stay must not exceed 3 hours."
        ),
        expect![[r#"
            rule Permit types stay limit
              inputs  permit types: other | resident, stay: duration in hours
              output  outcome: verdict
              a: when permit types is resident and stay > 12 hours then rejected  # L3
              b: when permit types is resident and stay = 12 hours then accepted  # L3
            rule Stay limit
              inputs  permit types: trade | visitor | staff, stay: duration in hours
              output  outcome: verdict
              a: when permit types is trade | visitor | staff and stay > 3 hours then rejected  # L3
              b: when permit types is trade | visitor | staff and stay = 3 hours then accepted  # L3
        "#]],
    );
}

#[test]
fn a_parent_stands_for_its_members_and_synonyms_are_one() {
    check(
        "Vans and lorries are kinds of goods vehicle. A motorbike is also called a motorcycle.\n\n\
         | Vehicle | Toll |\n|-|-|\n| Goods vehicle | $9 |\n| Van | $6 |\n| Motorbike | $1 |\n\n\
         | Vehicle | Wash price |\n|-|-|\n| Motorcycle | $4 |\n| Car | $7 |",
        expect![[r#"
            rule Toll
              inputs  vehicle: van | lorries | motorbike
              output  toll: money in $
              a: when vehicle is van | lorries then toll = $9  # L5
              b: when vehicle is van then toll = $6, overrides a  # L6
              c: when vehicle is motorbike then toll = $1  # L7
            rule Wash price
              inputs  vehicle: motorbike | car
              output  wash price: money in $
              a: when vehicle is motorbike then wash price = $4  # L11
              b: when vehicle is car then wash price = $7  # L12
        "#]],
    );
}

#[test]
fn required_parts_are_each_missed_once() {
    check(
        "An appeal must include:\n\n- the ticket number\n- a reason",
        expect![[r#"
        rule Appeal: required parts
          inputs  missing part: nothing | ticket number | reason
          output  outcome: verdict
          a: when missing part is nothing then accepted  # L1
          b: when missing part is ticket number | reason then rejected  # L1
    "#]],
    );
}

#[test]
fn a_reference_becomes_rows_that_cite_both_sentences() {
    check(
        "## 4 Top-ups\n\nFR-3: Top-ups under $5 are rejected.\n\n## 5 Gift cards\n\nGift cards follow the limits in section 4.\n\n\
         FR-9: For vouchers, the limit is the same as FR-3.\n\nSee section 4 for details.",
        expect![[r#"
            rule Top-ups: top ups amount limit
              inputs  top ups: yes/no, amount: money in $
              output  outcome: verdict
              a: when top ups and amount < $5 then rejected  # FR-3
              b: when top ups and amount = $5 then accepted  # FR-3
            rule Top-ups: top ups amount limit (gift cards)
              inputs  gift cards: yes/no, amount: money in $
              output  outcome: verdict
              a: when gift cards and amount < $5 then rejected  # L7, FR-3
              b: when gift cards and amount = $5 then accepted  # L7, FR-3
            rule Top-ups: top ups amount limit (vouchers)
              inputs  vouchers: yes/no, amount: money in $
              output  outcome: verdict
              a: when vouchers and amount < $5 then rejected  # FR-9, FR-3
              b: when vouchers and amount = $5 then accepted  # FR-9, FR-3
        "#]],
    );
    check(
        "The levy is 2% for cars and 5% for vans. Minibuses pay the same as vans.",
        expect![[r#"
        rule Levy
          inputs  kind: cars | vans | minibuses
          output  levy: percentage
          a: when kind is cars then levy = 2%  # L1
          b: when kind is vans then levy = 5%  # L1
          c: when kind is minibuses then levy = 5%  # L1, L1
    "#]],
    );
}

#[test]
fn words_of_order_chain_rules_and_never_in_a_circle() {
    check_order(
        "A booking must not exceed 12 hours.\n\nAfter the booking is made, an extension must not exceed 2 hours.\n\n\
         A payment must be at least $1 before leaving.\n\nDrivers must leave within 15 minutes.\n\n\
         Nobody can book until an extension is made.",
        expect![[r#"
            rule Duration limit
            rule Extension limit
              after Duration limit
            rule Payment limit
            rule Drivers duration threshold
              after Payment limit
        "#]],
    );
}

#[test]
fn a_diagram_orders_the_rules_about_its_events() {
    check_order(
        &format!(
            "# Appeals\n\n{APPEALS}\nTo lodge an appeal, the deposit must be at least $5.\n\nAn appeal must be withdrawn within 7 days."
        ),
        expect![[r#"
            rule Appeals: deposit limit
            rule Appeals: appeal duration threshold
              after Appeals: deposit limit
            rule Appeals states
        "#]],
    );
}
