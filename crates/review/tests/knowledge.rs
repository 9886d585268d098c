use proviso_domain::{Author, Document, Edit, Item, Knowledge, ReviewState};
use proviso_review::{
    analyse, apply, changes, preview_rule, questions, read_knowledge, rule_template, write_knowledge,
};

const PRD: &str = "# Car park

## Fines

The towing fee is $120 for every vehicle that blocks a lane.

## Stays

A stay must not exceed 12 hours. Engines must be switched off.

## Background

Wardens wear orange.
";

struct Project {
    documents: Vec<Document>,
    knowledge: Knowledge,
}

impl Project {
    fn new() -> Self {
        let mut project = Self { documents: Vec::new(), knowledge: Knowledge::default() };
        project.upload(PRD);
        project
    }

    fn upload(&mut self, text: &str) {
        self.documents = vec![proviso_documents::read_document("prd.md", text.as_bytes()).unwrap()];
        self.knowledge = analyse(&self.documents, &self.knowledge).unwrap();
    }

    fn edit(&mut self, edit: Edit) {
        apply(&mut self.knowledge, &self.documents, edit).unwrap();
    }

    fn refusal(&mut self, edit: Edit) -> String {
        let before = self.knowledge.clone();
        let message = apply(&mut self.knowledge, &self.documents, edit).unwrap_err().to_string();
        assert_eq!(self.knowledge, before);
        message
    }

    fn rewrite_rule(&mut self, index: usize, old: &str, new: &str) {
        let rule = self.knowledge.rules[index].clone();
        self.edit(Edit::WriteRule { id: Some(rule.id), text: rule.text.replace(old, new) });
    }

    fn approve_rule(&mut self, index: usize) {
        self.edit(Edit::Decide {
            item: Item::Rule(self.knowledge.rules[index].id.clone()),
            state: ReviewState::Approved,
        });
    }
}

#[test]
fn analysing_again_changes_nothing() {
    let mut project = Project::new();
    project.rewrite_rule(0, "rule Towing fee", "rule Tow");
    project.approve_rule(1);
    let before = project.knowledge.clone();
    project.upload(PRD);
    assert_eq!(project.knowledge, before);
}

#[test]
fn a_changed_figure_keeps_the_id_and_reopens_only_its_own_rule() {
    let mut project = Project::new();
    project.approve_rule(0);
    project.approve_rule(1);
    let before = project.knowledge.clone();
    project.upload(&PRD.replace("$120", "$150").replace("# Car park", "# Car park\n\n\n"));

    let [towing, stay] = &project.knowledge.rules[..] else { panic!("{:?}", project.knowledge.rules) };
    assert!(
        towing.text.contains("$150") && towing.review.stale.is_some() && towing.review.state == ReviewState::Proposed
    );
    assert!(stay.review.is_approved());
    let changes = changes(&before, &project.knowledge);
    assert_eq!((changes.added.len(), changes.removed.len(), changes.changed.len()), (0, 0, 1));
    assert_eq!(changes.changed[0].0.id, changes.changed[0].1.id);
}

#[test]
fn a_persons_rule_is_kept_and_marked_stale_when_a_note_supersedes_its_sentence() {
    let mut project = Project::new();
    project.rewrite_rule(0, "rule Towing fee", "rule Tow");
    let written = project.knowledge.rules[0].text.clone();
    project.upload(&format!("{PRD}\n## Change log\n\n- The towing fee rises to $140.\n"));

    let rule = &project.knowledge.rules[0];
    assert_eq!((&rule.text, rule.review.author, rule.review.stale.is_some()), (&written, Author::Person, true));
    project.approve_rule(0);
    project.upload(&format!("{PRD}\n## Change log\n\n- The towing fee rises to $140.\n"));
    assert!(project.knowledge.rules[0].review.is_approved());
}

#[test]
fn rejecting_a_requirement_withdraws_its_rule() {
    let mut project = Project::new();
    let item = Item::Requirement(project.knowledge.requirements[0].id.clone());
    project.edit(Edit::Decide { item: item.clone(), state: ReviewState::Rejected });
    assert_eq!(project.knowledge.rules.len(), 1);
    project.edit(Edit::Decide { item, state: ReviewState::Proposed });
    assert_eq!(project.knowledge.rules.len(), 2);
}

#[test]
fn an_added_requirement_outlives_its_sentence_as_stale() {
    let mut project = Project::new();
    let add = |quote: &str| Edit::AddRequirement { document: "prd.md".into(), quote: quote.into() };
    assert!(project.refusal(add("Wardens wear blue.")).contains("not in prd.md"));
    assert!(project.refusal(add("switched off")).contains("already part of requirement"));
    project.edit(add("Wardens wear orange."));
    let added = project.knowledge.requirements.last().unwrap().clone();
    assert_eq!(project.knowledge.functionality_of(&added.id).unwrap().name, "Background");

    project.upload(&PRD.replace("Wardens wear orange.", ""));
    assert!(project.knowledge.requirement(&added.id).unwrap().review.stale.is_some());
}

#[test]
fn merges_and_splits_survive_and_new_sentences_still_arrive() {
    let mut project = Project::new();
    let [fines, stays] = [0, 1].map(|index| project.knowledge.functionalities[index].id.clone());
    let engines = project.knowledge.requirements[2].id.clone();
    project.edit(Edit::MergeFunctionalities { from: fines, into: stays.clone() });
    project.edit(Edit::SplitFunctionality { id: stays, requirements: vec![engines], name: "Air".into() });
    project.upload(&PRD.replace("Engines must", "Trailers must be unhitched. Engines must"));

    let groups: Vec<_> = project
        .knowledge
        .functionalities
        .iter()
        .map(|own| (own.name.as_str(), own.requirements.len(), own.evidence.len()))
        .collect();
    assert_eq!(groups, [("Stays", 3, 2), ("Air", 1, 1)]);
    assert!(project.knowledge.functionalities.iter().all(|own| own.review.stale.is_none()));
}

#[test]
fn a_rule_must_parse_and_cite_what_exists() {
    let mut project = Project::new();
    let template = rule_template(&project.knowledge.requirements[2]);
    let write = |text: String| Edit::WriteRule { id: None, text };
    assert!(project.refusal(write(template.replace("then", "so"))).starts_with("line 4: there is no input"));
    assert!(project.refusal(write(template.replace("# R-", "# X-"))).contains("there is no requirement `X-"));
    assert_eq!(preview_rule(&template).unwrap().cases.len(), 2);
    project.edit(write(template));
    project.upload(PRD);
    assert_eq!(project.knowledge.rules.len(), 3);
}

#[test]
fn an_unclear_limit_becomes_a_question() {
    let mut project = Project::new();
    assert_eq!(questions(&project.knowledge), []);
    project.upload(&PRD.replace("Engines must be switched off.", "A ticket expires after 3 hours."));
    assert!(questions(&project.knowledge)[0].text.contains("3 hours"));
}

#[test]
fn a_document_of_background_alone_is_refused_by_name() {
    let documents = [proviso_documents::read_document("memo.md", b"# Memo\n\n## Background\n\nIt rained.").unwrap()];
    assert!(analyse(&documents, &Knowledge::default()).unwrap_err().to_string().contains("no requirement in memo.md"));
}

#[test]
fn the_knowledge_file_reads_back_whole_and_names_what_is_wrong_with_it() {
    let knowledge = Project::new().knowledge;
    let text = write_knowledge(&knowledge);
    assert_eq!(read_knowledge(format!("\u{feff}{}", text.replace('\n', "\r\n")).as_bytes()).unwrap(), knowledge);

    let refusal = |text: String| read_knowledge(text.as_bytes()).unwrap_err().to_string();
    assert!(refusal(text.replace("\"format\": 1", "\"format\": 9")).contains("upgrade Proviso"));
    assert!(refusal(text.replace("= $120", "= 5 days")).contains("has a mistake at line"));
    assert!(
        refusal(text.replace(knowledge.rules[1].id.as_str(), knowledge.rules[0].id.as_str())).contains("two items")
    );
    assert!(refusal(r#"{"format": 1, "findings": []}"#.into()).contains("missing field `rules`"));
}
