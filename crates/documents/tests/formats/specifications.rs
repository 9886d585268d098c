use expect_test::expect;

use crate::{cited, read, refusal};

#[test]
fn reqif_follows_its_hierarchy() {
    let value = |kind: &str, name: &str, attribute: &str, inner: &str| {
        format!(
            "<ATTRIBUTE-VALUE-{kind} {attribute}><DEFINITION><REF>{name}</REF></DEFINITION>{inner}</ATTRIBUTE-VALUE-{kind}>"
        )
    };
    let object =
        |id: &str, values: String| format!("<SPEC-OBJECT IDENTIFIER='{id}'><VALUES>{values}</VALUES></SPEC-OBJECT>\n");
    let text = "<THE-VALUE><x:div>Cars <x:b>shall</x:b> pay <x:del>$2</x:del>$3.</x:div></THE-VALUE>";
    let file = [
        "<REQ-IF xmlns:x='http://www.w3.org/1999/xhtml'><D IDENTIFIER='t' LONG-NAME='ReqIF.Text'/>\n".into(),
        "<D IDENTIFIER='i' LONG-NAME='ReqIF.ForeignID'/><D IDENTIFIER='h' LONG-NAME='ReqIF.ChapterName'/>\n".into(),
        object("b", value("INTEGER", "i", "THE-VALUE='12'", "") + &value("XHTML", "t", "", text)),
        object("a", value("STRING", "h", "THE-VALUE='Fees'", "")),
        object("c", value("STRING", "t", "THE-VALUE='Nobody placed this.'", "")),
        "<SPECIFICATION LONG-NAME='Parking'><CHILDREN><SPEC-HIERARCHY><OBJECT><REF>a</REF></OBJECT><CHILDREN><SPEC-HIERARCHY>\
         <OBJECT><REF>b</REF></OBJECT></SPEC-HIERARCHY></CHILDREN></SPEC-HIERARCHY></CHILDREN></SPECIFICATION></REQ-IF>"
            .into(),
    ]
    .concat();
    expect![[r#"
        # Parking

        ## Fees

        **ID-12:** Cars **shall** pay $3.

        Nobody placed this.
    "#]]
    .assert_eq(&read("a.reqif", &file));
    assert_eq!(cited("a.reqif", &file, "Cars"), "a.reqif:3");
    assert_eq!(refusal("a.reqif", "<html/>"), "a.reqif is damaged: it is XML, but not ReqIF");
}

#[test]
fn a_gherkin_scenario_is_one_sentence() {
    let feature = "# A comment\nFeature: Parking\n\n  @FR-7\n  Scenario Outline: Paying\n    Given a <vehicle>\n    And no permit\n    \
        When it leaves\n    Then it pays <fee>\n\n    Examples:\n      | vehicle | fee |\n      | car | $2 |\n";
    expect![[r#"
        # Parking

        ## Paying

        **FR-7:** Given a <vehicle> and no permit, when it leaves, then it pays <fee>.

        | vehicle | fee |
        | --- | --- |
        | car | $2 |
    "#]]
    .assert_eq(&read("a.feature", feature));
    assert_eq!(
        [cited("a.feature", feature, "it leaves"), cited("a.feature", feature, "$2")],
        ["a.feature:8", "a.feature:13"]
    );
    assert!(refusal("a.feature", "Fees\n").starts_with("a.feature is damaged"));
}
