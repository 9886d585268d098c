use expect_test::{Expect, expect};
use proviso_documents::{read_document, to_markdown};

fn check(name: &str, text: &str, expected: Expect) {
    expected.assert_eq(&to_markdown(&read_document(name, text.as_bytes()).unwrap()));
}

fn problem(name: &str, text: &str) -> String {
    read_document(name, text.as_bytes()).unwrap().problems().concat()
}

#[test]
fn mermaid_is_read_through_its_decoration() {
    let text = "# Gate\n\n```mermaid\n---\ntitle: Barrier\nconfig:\n  theme: dark\n---\nstateDiagram-v2\n  direction LR\n\
        classDef alarm fill:#f00\n  %% Shut --> Gone\n  state \"Half open\" as H\n  s3 : Fully open\n  Shut : the arm is down\n\
        [*]-->Shut\n  Shut --> H : ticket [paid] / beep %% remark\n  H --> s3:::alarm\n  note right of H\n    H --> Shut\n\
        end note\n  note left of Shut : resting\n  s3 --> Shut: pass if lane clear\n  s3 --> Broken : hit\n  Broken --> [*]\n```";
    check(
        "prd.md",
        text,
        expect![[r#"
        # Gate

        *State diagram “Barrier”, starting in Shut, ending in Broken:*

        | From | Event | Guard | To |
        | --- | --- | --- | --- |
        | Shut | ticket | paid | Half open |
        | Half open |  |  | Fully open |
        | Fully open | pass | lane clear | Shut |
        | Fully open | hit |  | Broken |
    "#]],
    );
}

#[test]
fn plantuml_is_read_through_its_decoration() {
    let text = "@startuml\ntitle Lift\nskinparam state {\n  BackgroundColor white\n}\nhide empty description\n' Idle --> Gone\n\
        /' Idle --> Lost\n'/\nstate Idle as \"At rest\" #pink\n[*] -> Idle\nIdle : doors shut\nIdle -down-> Moving : call\\nbutton\n\
        Idle <-- Moving : arrive\nMoving -[#red,dashed]-> [*] : scrap\nnote on link\n rare\nend note\n@enduml\n\
        @startuml\n[*] --> 关闭\n关闭 --> 打开 : 开门【已停稳】\n@enduml";
    check(
        "lift.puml",
        text,
        expect![[r#"
        *State diagram “Lift”, starting in At rest:*

        | From | Event | Guard | To |
        | --- | --- | --- | --- |
        | At rest | call button |  | Moving |
        | Moving | arrive |  | At rest |
        | Moving | scrap |  | end |

        *State diagram, starting in 关闭:*

        | From | Event | Guard | To |
        | --- | --- | --- | --- |
        | 关闭 | 开门 | 已停稳 | 打开 |
    "#]],
    );
}

#[test]
fn composite_states_and_choices_leave_plain_moves() {
    let text = "stateDiagram\nstate long <<choice>>\n[*] --> Draft\nDraft --> long : send\nlong --> Review : if pages > 10\n\
        long --> Printed : else\nstate Review {\n[*] --> Reading\nReading --> Checking : read\nChecking --> Reading : recall\n\
        Checking --> [*] : sign\n}\nReview --> Printed\nReview --> Draft : recall\nReview --> Dropped : drop";
    check(
        "paper.mmd",
        text,
        expect![[r#"
        *State diagram, starting in Draft:*

        | From | Event | Guard | To |
        | --- | --- | --- | --- |
        | Draft | send | pages > 10 | Reading |
        | Draft | send | else | Printed |
        | Reading | read |  | Checking |
        | Checking | recall |  | Reading |
        | Checking | sign |  | Printed |
        | Reading | recall |  | Draft |
        | Reading, Checking | drop |  | Dropped |
    "#]],
    );
}

#[test]
fn a_diagram_that_cannot_be_read_says_why() {
    let cases = [
        ("a.md", "Text.\n\n```mermaid\nstateDiagram\nA --> B\nA ==> C\n```", "line 6: “A ==> C” is neither"),
        ("a.mmd", "stateDiagram\nstate f <<fork>>", "line 2: forks and joins"),
        ("a.mmd", "stateDiagram\nstate A {\nB --> C\n--\nD --> E\n}", "line 4: concurrent regions"),
        ("a.puml", "[*] --> A\nA --> B[H]", "line 2: history states"),
        ("a.mmd", "stateDiagram\nstate A {\nB --> C", "line 2: this state is never closed"),
        ("a.mmd", "stateDiagram\nstate c <<choice>>\nA --> c\nc --> c", "line 4: these arrows go round"),
        ("a.mmd", "flowchart LR\nA --> B", "not a state diagram"),
        ("a.mmd", &format!("stateDiagram\n{}", "A --> B\n".repeat(151)), "limit of 150 arrows"),
    ];
    for (name, text, cause) in cases {
        assert!(problem(name, text).contains(cause), "{text}: {}", problem(name, text));
    }
}

#[test]
fn other_diagrams_in_a_document_are_code() {
    let text = "```plantuml\n@startuml\nGate -> Server : ask\n@enduml\n```\n";
    assert_eq!(to_markdown(&read_document("a.md", text.as_bytes()).unwrap()), text);
}
