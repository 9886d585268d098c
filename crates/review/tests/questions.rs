use expect_test::{Expect, expect};
use proviso_domain::{Document, Edit, Item, Knowledge, Question, QuestionKind, ReviewState};
use proviso_review::{analyse, apply, questions, read_knowledge, write_knowledge};

struct Project {
    documents: Vec<Document>,
    knowledge: Knowledge,
}

impl Project {
    fn new(texts: &[&str]) -> Self {
        let mut project = Self { documents: Vec::new(), knowledge: Knowledge::default() };
        project.revise(texts);
        project
    }

    /// Goes through the knowledge file, as a project in CI does.
    fn revise(&mut self, texts: &[&str]) {
        let read = |(text, name): (&&str, &str)| proviso_documents::read_document(name, text.as_bytes()).unwrap();
        self.documents = texts.iter().zip(["a.md", "b.md"]).map(read).collect();
        let previous = read_knowledge(write_knowledge(&self.knowledge).as_bytes()).unwrap();
        self.knowledge = analyse(&self.documents, &previous).unwrap();
    }

    fn edit(&mut self, edit: Edit) {
        apply(&mut self.knowledge, &self.documents, edit).unwrap();
    }

    fn only_question(&self) -> Question {
        let mut open = questions(&self.knowledge);
        assert_eq!(open.len(), 1, "{open:#?}\n{}", self.rules());
        open.remove(0)
    }

    fn answer(&mut self, text: &str) -> Question {
        let question = self.only_question();
        self.edit(Edit::Answer { question: question.id.clone(), answer: text.into() });
        question
    }

    /// With each citation shown as its place.
    fn rules(&self) -> String {
        let rules: String = self.knowledge.rules.iter().map(|rule| format!("{}\n", rule.text)).collect();
        self.knowledge
            .requirements
            .iter()
            .fold(rules, |rules, cited| rules.replace(cited.id.as_str(), &cited.place.to_string()))
    }
}

/// Answers the one question, and checks that it closes, outlives re-analysis, and can be taken back.
fn settle(texts: &[&str], answer: &str, expected: Expect) {
    let shown = [false, true].map(|is_approved| {
        let mut project = Project::new(texts);
        for rule in project.knowledge.rules.clone().into_iter().filter(|_| is_approved) {
            project.edit(Edit::Decide { item: Item::Rule(rule.id), state: ReviewState::Approved });
        }
        let before = project.knowledge.clone();
        let question = project.answer(answer);
        let shown = format!("{}: {}\n{:?}\n{}", question.kind.name(), question.text, question.answers, project.rules());
        assert_eq!(questions(&project.knowledge), []);

        let answered = project.knowledge.clone();
        project.revise(texts);
        assert_eq!(project.knowledge, answered);
        project.edit(Edit::WithdrawAnswer { question: question.id });
        assert_eq!(project.knowledge, before);
        shown
    });
    assert_eq!(shown[0], shown[1]);
    expected.assert_eq(&shown[0]);
}

const OVERLAP: &str = "| Length | Fee |\n|-|-|\n| up to 2 hours | $3 |\n| 2 hours or more | $5 |";

#[test]
fn a_conflict_is_settled_by_precedence_or_by_a_new_row() {
    settle(
        &[OVERLAP],
        "It costs $5.",
        expect![[r#"
        conflict: With length = 2 hours, is the fee $3 or $5? Both are stated, and neither is said to come first.
        ["fee = $3", "fee = $5"]
        rule Fee
          inputs  length: duration in hours
          output  fee: money in $
          a: when length <= 2 hours then fee = $3  # a.md:3
          b: when length >= 2 hours then fee = $5, overrides a  # a.md:4, Answers:1
    "#]],
    );
    settle(
        &[OVERLAP],
        "4",
        expect![[r#"
        conflict: With length = 2 hours, is the fee $3 or $5? Both are stated, and neither is said to come first.
        ["fee = $3", "fee = $5"]
        rule Fee
          inputs  length: duration in hours
          output  fee: money in $
          a: when length <= 2 hours then fee = $3  # a.md:3
          b: when length >= 2 hours then fee = $5  # a.md:4
          c: when length = 2 hours then fee = $4, overrides a, b  # Answers:1
    "#]],
    );
}

#[test]
fn a_gap_gets_a_row_for_its_whole_stretch() {
    settle(
        &["| Length | Fee |\n|-|-|\n| under 1 hour | $1 |\n| 1 to 2 hours | $3 |\n| over 4 hours | $5 |"],
        "$4",
        expect![[r#"
            gap: What is the fee with length = 3 hours? No sentence covers it.
            ["fee = $1", "fee = $3", "fee = $5", "rejected"]
            rule Fee
              inputs  length: duration in hours
              output  fee: money in $
              a: when length < 1 hour then fee = $1  # a.md:3
              b: when length >= 1 hour and length <= 2 hours then fee = $3  # a.md:4
              c: when length > 4 hours then fee = $5  # a.md:5
              d: when length > 2 hours and length <= 4 hours then fee = $4  # Answers:1
        "#]],
    );
}

#[test]
fn a_kind_that_only_the_glossary_names_is_a_gap() {
    let text =
        "There are three zones: north, south and central.\n\n| Zone | Fee |\n|-|-|\n| North | $3 |\n| South | $5 |";
    settle(
        &[text],
        "Free",
        expect![[r#"
        gap: What is the fee with zone = central? No sentence covers it.
        ["fee = $3", "fee = $5", "rejected"]
        rule Fee
          inputs  zone: north | south | central
          output  fee: money in $
          a: when zone is north then fee = $3  # a.md:5
          b: when zone is south then fee = $5  # a.md:6
          c: when zone is central then fee = $0  # Answers:1
    "#]],
    );
}

#[test]
fn an_unclear_edge_is_settled_either_way() {
    settle(
        &["A ticket expires after two hours."],
        "Yes",
        expect![[r#"
        unclear: Does the sentence apply with exactly ticket = yes, duration = 2 hours? Its wording allows either answer.
        ["No, it does not apply", "Yes, it applies"]
        rule Ticket duration threshold
          inputs  ticket: yes/no, duration: duration in hours
          output  outcome: any
          a: when ticket and duration >= 2 hours then outcome changes with duration  # Answers:1, a.md:1
    "#]],
    );
    settle(
        &["A ticket expires after two hours."],
        "No, it does not apply",
        expect![[r#"
        unclear: Does the sentence apply with exactly ticket = yes, duration = 2 hours? Its wording allows either answer.
        ["No, it does not apply", "Yes, it applies"]
        rule Ticket duration threshold
          inputs  ticket: yes/no, duration: duration in hours
          output  outcome: any
          a: when ticket and duration > 2 hours then outcome changes with duration  # a.md:1, Answers:1
    "#]],
    );
}

#[test]
fn two_documents_contradict_each_other() {
    settle(
        &["The towing fee is $120.", "The towing fee is $150."],
        "$150",
        expect![[r#"
        conflict: Is the towing fee $120, as a.md:1 says, or $150, as b.md:1 says?
        ["$120", "$150"]
        rule Towing fee
          output  towing fee: money in $
          a: otherwise towing fee = $150  # Answers:1, a.md:1
        rule Towing fee
          output  towing fee: money in $
          a: otherwise towing fee = $150  # b.md:1
    "#]],
    );
    settle(
        &["A stay must not exceed 12 hours.", "Stays over 10 hours are rejected."],
        "accepted",
        expect![[r#"
        conflict: With stay = 12 hours, is the outcome accepted, as a.md:1 says, or rejected, as b.md:1 says?
        ["accepted", "rejected"]
        rule Stay limit
          inputs  stay: duration in hours
          output  outcome: verdict
          a: when stay > 12 hours then rejected  # a.md:1
          b: when stay = 12 hours then accepted  # a.md:1
        rule Stays duration limit
          inputs  stays: yes/no, duration: duration in hours
          output  outcome: verdict
          a: when stays and duration > 12 hours then rejected  # Answers:1, b.md:1
          b: when stays and duration = 12 hours then accepted  # Answers:1, b.md:1
    "#]],
    );
}

#[test]
fn a_sentence_contradicts_a_diagram() {
    let text = "# Appeals\n\n```mermaid\nstateDiagram\n[*] --> Draft\nDraft --> Lodged : lodge\nLodged --> Withdrawn : withdraw\n```\n\n\
        A lodged appeal cannot be withdrawn.";
    settle(
        &[text],
        "rejected",
        expect![[r#"
        conflict: With state = lodged, event = withdraw, is the state withdrawn or rejected? Both are stated, and neither is said to come first.
        ["state = withdrawn", "rejected"]
        rule Appeals states
          inputs  event: lodge | withdraw
          states  draft | lodged | withdrawn
          a: draft -> lodged on lodge  # a.md:6, a.md:5
          b: lodged -> withdrawn on withdraw  # a.md:7
          c: when state is lodged and event is withdraw then rejected, overrides b  # a.md:10, Answers:1
          d: otherwise rejected  # a.md:5
    "#]],
    );
}

#[test]
fn a_vague_figure_becomes_a_rule() {
    settle(
        &["A stay must not exceed a reasonable time."],
        "12 hours",
        expect![[r#"
        vague: How long is “a reasonable time”? A test cannot tell between 1 hour later, and 3 days later.
        []
        rule Stay limit
          inputs  stay: duration in hours
          output  outcome: verdict
          a: when stay > 12 hours then rejected  # Answers:1
          b: when stay = 12 hours then accepted  # Answers:1
    "#]],
    );
    settle(
        &["The towing fee is TBD."],
        "$120",
        expect![[r#"
        vague: What takes the place of “TBD”? Until then, no test can be written from the sentence.
        []
        rule Towing fee
          output  towing fee: money in $
          a: otherwise towing fee = $120  # Answers:1
    "#]],
    );
    settle(
        &["The towing fee is about $100."],
        "$95",
        expect![[r#"
        vague: Is “about $100” exact? A test cannot tell whether $110 would do.
        ["$100"]
        rule Towing fee
          output  towing fee: money in $
          a: otherwise towing fee = $95  # Answers:1
    "#]],
    );
}

#[test]
fn vague_wording_is_found_in_both_languages() {
    for text in [
        "Appeals must be heard within a reasonable time.",
        "Large vehicles must use the east gate.",
        "The gate must lock after too many attempts.",
        "Drivers must leave promptly.",
        "管理员应当及时处理申诉。",
        "系统应当收取适当的押金。",
    ] {
        assert_eq!(Project::new(&[text]).only_question().kind, QuestionKind::Vague, "{text}");
    }
}

#[test]
fn what_only_looks_open_is_not_asked_about() {
    for text in [
        "Drivers must leave promptly, within 15 minutes.",
        "Large vehicles (over 3 m) must pay $9.",
        "# P\n\n## Sums\n\nThe towing fee is $2 x 3 = $6.\n\n## Notes\n\nThe towing fee is $4 x 2 = $8.",
        "The sign must give information about parking.",
        "# P\n\n## Day passes\n\nThe renewal fee is $4.\n\n## Season passes\n\nThe renewal fee is $9.",
        "# P\n\n## Towing\n\nThe fee is $120.\n\n## Washing\n\nThe fee is $9.",
        "A stay must not exceed 12 hours.\n\nAn extension must not exceed 2 hours.",
    ] {
        let open = questions(&Project::new(&[text]).knowledge);
        assert!(open.iter().all(|question| question.kind == QuestionKind::Unclear), "{text}: {open:#?}");
    }
}

#[test]
fn an_answer_goes_stale_with_its_sentences_and_returns_when_approved() {
    let mut project = Project::new(&[OVERLAP]);
    let question = project.answer("$4");
    project.revise(&[&OVERLAP.replace("$5", "$5.00")]);
    let requirement = project.knowledge.answers[0].requirement.clone();
    assert!(project.knowledge.requirement(&requirement).unwrap().review.stale.is_some());
    assert!(!project.rules().contains("$4"));
    assert_eq!(project.only_question().id, question.id);

    project.edit(Edit::Decide { item: Item::Requirement(requirement), state: ReviewState::Approved });
    assert!(project.rules().contains("$4"));
    assert_eq!(questions(&project.knowledge), []);
}

#[test]
fn an_answer_with_no_outcome_is_only_on_record() {
    let mut project = Project::new(&[OVERLAP]);
    let rules = project.rules();
    project.answer("Not $5, but ask the council.");
    assert_eq!((project.rules(), questions(&project.knowledge)), (rules, vec![]));
    assert!(project.knowledge.requirements.last().unwrap().quote.ends_with("ask the council."));
}

#[test]
fn an_unreachable_row_of_a_persons_rule_can_be_put_first_and_keeps_its_remarks() {
    let mut project = Project::new(&["FR-1: Vans must pay $5.\n\nFR-2: Long vans must pay $8."]);
    for rule in project.knowledge.rules.clone() {
        project.edit(Edit::Decide { item: Item::Rule(rule.id), state: ReviewState::Rejected });
    }
    let text = "rule Toll\n  inputs  van: yes/no, long: yes/no\n  output  toll: money in $\n  # From the sign\n  \
        a: when van then toll = $5, overrides b  # FR-1 \"All of them.\"\n  b: when van and long then toll = $8  # FR-2";
    project.edit(Edit::WriteRule { id: None, text: text.into() });
    let question = project.answer("It comes first");
    let written = |project: &Project| project.knowledge.rules.last().unwrap().text.clone();
    assert!(written(&project).contains("toll = $8, overrides a"));
    project.edit(Edit::WithdrawAnswer { question: question.id });
    assert_eq!(written(&project), text);
}
